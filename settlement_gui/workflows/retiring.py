"""Ending the monitoring of pits and points, and taking that back."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from settlement_gui.alerts.assessment import Assessment
from settlement_gui.domain.alert import Level, Rule
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.retirement import Retirement
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot

_FINISHED_AFTER = timedelta(30)  # three times the longest interval that the standard allows


def retired(pits: Sequence[Pit], points: Sequence[Point], start: date, reason: str, author: str) -> Edit:
    scopes = [*((pit.id, None) for pit in pits), *((None, point.id) for point in points)]
    retirements = [Retirement(pit_id, point_id, start, reason.strip(), author) for pit_id, point_id in scopes]
    return Edit(_("Retire"), retirements)


def resumed(site: Snapshot, pits: Sequence[Pit], points: Sequence[Point]) -> Edit:
    pit_ids = {pit.id for pit in pits}
    point_ids = {point.id for point in points}
    withdrawn = [
        retirement
        for retirement in site.retirements
        if retirement.pit_id in pit_ids or retirement.point_id in point_ids
    ]
    if not withdrawn:
        raise Refusal(
            _(
                "None of these has a retirement of its own. A point that was retired with its pit resumes with it."
            )
        )
    return Edit(_("Resume monitoring"), remove=withdrawn)


def last_days(site: Snapshot, pits: Sequence[Pit], points: Sequence[Point]) -> dict[Point, date]:
    """When each of these points, and each point of these pits, was last read."""
    pit_ids = {pit.id for pit in pits}
    concerned = [*points, *(point for point in site.points.values() if point.pit_id in pit_ids)]
    return {point: day for point in concerned if (day := site.last_read(point.id))}


def read_later_note(last_read: Mapping[Point, date], start: date) -> str:
    """Names the points that a retirement from that day would not end."""
    later = {point: day for point, day in last_read.items() if day > start}
    if not later:
        return ""
    words = _(
        "These were read after {start}, the last on {last}, so they are still assessed ({count}): {names}"
    )
    names = listed([point.name for point in later])
    return words.format(start=start, last=max(later.values()), count=len(later), names=names)


class FinishedPit(NamedTuple):
    pit: Pit
    silent_count: int  # of its points
    last_day: date  # on which any of those was read


def finished_pits(assessment: Assessment) -> list[FinishedPit]:
    """Those where most points have long gone unread while the site was read. A building beside one may live on."""
    site = assessment.site
    silent_times = defaultdict(list)
    for alert in assessment.alerts:
        is_long_overdue = alert.key.rule is Rule.OVERDUE and alert.level is Level.ORANGE
        if is_long_overdue and site.last_day and site.last_day - alert.time.date() > _FINISHED_AFTER:
            silent_times[site.points[alert.key.point_id].pit_id].append(alert.time)
    counts = Counter(series.point.pit_id for series in assessment.conditions.monitored)
    return [
        FinishedPit(site.pits[pit_id], len(times), max(times).date())
        for pit_id, times in silent_times.items()
        if 2 * len(times) > counts[pit_id]
    ]
