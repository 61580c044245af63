"""Readings that the project does not yet stand by: those of a report that waits, and a merged copy's rivals.

Whatever they would raise is raised at once.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.breaches import has_grown
from settlement_gui.alerts.history import History
from settlement_gui.alerts.measured import breaches_of, judge_last_day, last_days
from settlement_gui.alerts.quality import data_alerts
from settlement_gui.alerts.uneven import Structures
from settlement_gui.domain.alert import Alert, AlertKey, Kind
from settlement_gui.domain.edit import Edit, ReadingConflict
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.site import Pit, Point, PointKey
from settlement_gui.domain.snapshot import Snapshot


class WaitingReport(NamedTuple):
    """A file in the watched folder that needs a look before it is imported."""

    name: str
    candidate: Edit | None  # all that could be read of it


class Stranger(NamedTuple):
    """An alert on a point that only a waiting report knows, and that the register therefore cannot hold."""

    point: PointKey
    alert: Alert


def rival_alerts(site: Snapshot) -> Iterator[Alert]:
    """While merged copies disagree on a reading, an alert under either value stands."""
    disputes = [conflict.versions for conflict in site.conflicts if isinstance(conflict, ReadingConflict)]
    for version in range(1, max(map(len, disputes), default=0)):
        rivals = Readings.joined([versions[version : version + 1] for versions in disputes])
        yield from (
            alert for alert in _would_raise(_with(site, rivals), rivals) if alert.key.kind is Kind.MEASURED
        )


def waiting_alerts(
    site: Snapshot, reports: Sequence[WaitingReport], holding: Mapping[AlertKey, Alert]
) -> tuple[list[Alert], list[Stranger]]:
    """Those that would be new, or worse than what holds. Each report is taken alone, lest a wrong one hide another."""
    alerts = []
    strangers: dict[AlertKey, Stranger] = {}
    for name, candidate in reports:
        if not candidate or not candidate.batches:
            continue
        readings = Readings.joined([batch.readings for batch in candidate.batches])
        proposed = _with(site, readings, candidate.put)
        words = _("Unconfirmed, from {file}, which waits for a look: {reason}")
        for alert in _would_raise(proposed, readings):
            key = alert.key
            unconfirmed = replace(
                alert, reason=words.format(file=name, reason=alert.reason), is_unconfirmed=True
            )
            if key.point_id in site.points:
                if _is_worse(alert, holding.get(key)):
                    alerts.append(unconfirmed)
            elif key.kind is Kind.MEASURED and (
                key not in strangers or _is_worse(alert, strangers[key].alert)
            ):
                strangers[key] = Stranger(proposed.key_of(key.point_id), unconfirmed)
    return alerts, list(strangers.values())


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


def _would_raise(proposed: Snapshot, readings: Readings) -> Iterator[Alert]:
    """What would hold, and any breach among these readings themselves, though it had eased by the last of them."""
    history = History().of(proposed)
    monitored = [series for point_id, series in history.series.items() if proposed.is_monitored(point_id)]
    if not monitored:
        return
    stretch = last_days(monitored)
    structures = Structures().of(proposed)
    yield from judge_last_day(proposed, history, stretch).alerts
    yield from data_alerts(proposed, stretch)
    yield from structures.holding(proposed)
    for key, breaches in [*breaches_of(proposed, history), *structures.breaches(proposed).items()]:
        times = readings.time[readings.point_id == key.point_id]
        if reading := breaches.readings.worst_red_among(times):
            yield breaches.worded(reading)
