"""Readings that the project does not yet stand by: those of a report that waits, and a merged copy's rivals.

Whatever they would raise is raised at once.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.breaches import LEVELS, has_grown
from settlement_gui.alerts.conditions import Conditions
from settlement_gui.domain.alert import Action, Alert, AlertEvent, AlertKey, Kind, Level, Rule
from settlement_gui.domain.edit import Edit, ReadingConflict
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.site import Pit, Point, PointKey
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.tracks import rows_by_point


class WaitingReport(NamedTuple):
    """A file in the watched folder that needs a look before it is imported."""

    name: str
    candidate: Edit | None  # all that could be read of it


class Stranger(NamedTuple):
    """An alert on a point that only a waiting report knows, and that the register therefore cannot hold."""

    point: PointKey
    alert: Alert


def rival_alerts(site: Snapshot, known: Conditions) -> Iterator[Alert]:
    """While merged copies disagree on a reading, an alert under either value stands."""
    disputes = [conflict.versions for conflict in site.conflicts if isinstance(conflict, ReadingConflict)]
    for version in range(1, max(map(len, disputes), default=0)):
        rivals = Readings.joined([versions[version : version + 1] for versions in disputes])
        alerts = _would_raise(_with(site, rivals), rivals, known)
        yield from (alert for alert in alerts if alert.key.kind is Kind.MEASURED)


def waiting_alerts(
    site: Snapshot, known: Conditions, reports: Sequence[WaitingReport], holding: Mapping[AlertKey, Alert]
) -> tuple[list[Alert], list[Stranger]]:
    """Those that would be new, or worse than what holds. Each report is taken alone, lest a wrong one hide another."""
    alerts = []
    strangers: dict[AlertKey, Stranger] = {}
    for report in reports:
        for point, alert in _raised_by(report, site, known):
            key = alert.key
            if key.point_id in site.points:
                alerts.append(alert)
            elif key.kind is Kind.MEASURED and (
                key not in strangers or _is_worse(alert, strangers[key].alert)
            ):
                strangers[key] = Stranger(point, alert)
    alerts += _never_imported(site, {(alert.key, alert.level) for alert in [*holding.values(), *alerts]})
    return [alert for alert in alerts if _is_worse(alert, holding.get(alert.key))], list(strangers.values())


def _raised_by(report: WaitingReport, site: Snapshot, known: Conditions) -> Iterator[tuple[PointKey, Alert]]:
    if not report.candidate or not report.candidate.batches:
        return
    readings = Readings.joined([batch.readings for batch in report.candidate.batches])
    proposed = _with(site, readings, report.candidate.put)
    words = _("Unconfirmed, from {file}, which waits for a look: {reason}")
    for alert in _would_raise(proposed, readings, known):
        reason = words.format(file=report.name, reason=alert.reason)
        yield proposed.key_of(alert.key.point_id), replace(alert, reason=reason, is_unconfirmed=True)


def _never_imported(site: Snapshot, shown: Collection[tuple[AlertKey, Level]]) -> Iterator[Alert]:
    """What a waiting report once raised stands until the point has an entry as late, or a person closes it.

    So the commands, a report and another computer show it too, though none of them sees the watched folder.
    A level that the point's last reading falls short of, as when a reissue waits, is a question while it is open.
    """
    for raising in _open_unconfirmed(site.alert_events):
        alert = replace(raising.alert, reason=not_held(raising.text))
        last_entry = site.readings_of(raising.key.point_id).time[-1:].tolist()
        if last_entry < [alert.time]:
            yield alert
        elif last_entry == [alert.time] and alert.key.kind is Kind.MEASURED:
            if any((alert.key, level) in shown for level in LEVELS[alert.level.rank :]):
                continue
            key = AlertKey(alert.key.point_id, Kind.DATA, Rule.CONFLICT)
            yield Alert(key, Level.ORANGE, alert.reason, alert.time)


def _open_unconfirmed(events: Sequence[AlertEvent]) -> list[AlertEvent]:
    raisings = [event for event in events if event.is_unconfirmed and event.action is Action.RAISED]
    if not raisings:
        return []
    shut_at_step: dict[tuple[AlertKey, bool], int] = {}  # an alarm and its lower levels are closed apart
    for event in events:
        if event.action in (Action.CLOSED, Action.ENDED):
            case = event.key, event.is_of_alarm
            shut_at_step[case] = max(event.step, shut_at_step.get(case, 0))
    return [event for event in raisings if event.step >= shut_at_step.get((event.key, event.is_of_alarm), 0)]


def not_held(reason: str) -> str:
    """The reason for an unconfirmed alert, where its report is no longer in sight."""
    caveat = _(" That reading has not been imported.")
    return reason.removesuffix(caveat) + caveat


def _is_worse(alert: Alert, held: Alert | None) -> bool:
    if held is None or alert.level.rank > held.level.rank:
        return True
    return alert.is_alarm and has_grown(alert.share, held.share)


def _with(site: Snapshot, readings: Readings, records: Iterable[object] = ()) -> Snapshot:
    """Only the points that these readings bear on, as they would be with them."""
    records = list(records)
    pits = {record.id: record for record in records if isinstance(record, Pit)} | dict(site.pits)
    points = {record.id: record for record in records if isinstance(record, Point)} | dict(site.points)
    point_ids = set(readings.point_id.tolist()) & points.keys()
    for members in site.structures.values():
        if any(point.id in point_ids for point in members):
            point_ids.update(point.id for point in members)
    held = Readings.joined([site.readings_of(point_id) for point_id in point_ids])
    corrected = replace(readings, value=readings.value + site.offsets(readings))
    wanted = {point_id: point for point_id, point in points.items() if point_id in point_ids}
    return replace(
        site, pits=pits, points=wanted, readings=_latest_of_each(Readings.joined([held, corrected]))
    )


def _latest_of_each(readings: Readings) -> Readings:
    """In order, and of two for one point, time and depth, the one that was given later."""
    ordered = readings.in_order()
    is_superseded = (
        (ordered.point_id[:-1] == ordered.point_id[1:])
        & (ordered.time[:-1] == ordered.time[1:])
        & (np.nan_to_num(ordered.depth_m[:-1], nan=-1) == np.nan_to_num(ordered.depth_m[1:], nan=-1))
    )
    return ordered[np.append(~is_superseded, True)]


def _would_raise(proposed: Snapshot, readings: Readings, known: Conditions) -> Iterator[Alert]:
    """What would hold, and any breach among these readings themselves, though it had eased by the last of them."""
    conditions = known.of(proposed)
    yield from conditions.alerts
    ordered = readings.in_order()
    rows = rows_by_point(ordered.point_id)
    for key, breaches in conditions.breaches.items():
        if key.point_id not in rows or not proposed.is_monitored(key.point_id):
            continue
        if reading := breaches.readings.worst_red_among(ordered.time[rows[key.point_id]]):
            yield breaches.worded(reading)
