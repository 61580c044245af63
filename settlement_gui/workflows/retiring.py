"""Ending the monitoring of pits and points, and taking that back."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from settlement_gui.alerts.assessment import Assessment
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


def read_later_note(site: Snapshot, pits: Sequence[Pit], points: Sequence[Point], start: date) -> str:
    """Names the points that a retirement from that day would not end."""
    later = {point: day for point, day in last_days(site, pits, points).items() if day > start}
    if not later:
        return ""
    words = _(
        "These were read after {start}, the last on {last}, so they are still assessed ({count}): {names}"
    )
    names = listed([point.name for point in later])
    return words.format(start=start, last=max(later.values()), count=len(later), names=names)


def finished_pits(assessment: Assessment) -> dict[Pit, date]:
    """Those that have long gone unread while the rest of the site was read, each with its last day."""
    site = assessment.site
    last_times: dict[int, datetime] = {}
    for point_id, latest in assessment.latest.items():
        pit_id = site.points[point_id].pit_id
        last_times[pit_id] = max(latest.time, last_times.get(pit_id, datetime.min))
    newest = max(last_times.values(), default=datetime.min)
    return {
        site.pits[pit_id]: time.date()
        for pit_id, time in last_times.items()
        if newest - time > _FINISHED_AFTER
    }
