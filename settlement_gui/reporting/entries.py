"""Readings as a form gives them: each with the one before, its change and its rate."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import MM_PER_M
from settlement_gui.domain.rates import Rows, Timeline
from settlement_gui.domain.readings import Floats, Readings, Status, end_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.tracks import rows_by_point

ROUNDING_PLACES = 7  # clears the dust of binary arithmetic, and nothing that was measured


class FormEntry(NamedTuple):
    """Amounts are in the item's limit unit and the stored sign. None means that there is none."""

    point: Point
    time: datetime
    status: Status
    previous_time: datetime | None  # of the last usable reading at this depth
    depth_m: float | None
    total: float | None  # of a force, a crack or a tilt, the reading itself
    previous_total: float | None
    change: float | None
    rate_per_day: float | None
    level_m: float | None
    previous_level_m: float | None
    initial_level_m: float | None
    correction: float | None  # what the total includes


def entries_of(
    site: Snapshot, points: Sequence[Point], first: date, last: date
) -> dict[int, list[FormEntry]]:
    """By point id, in order of time and depth."""
    entries: dict[int, list[FormEntry]] = {point.id: [] for point in points}
    held = site.readings
    is_within = (held.time >= np.datetime64(first)) & (held.time <= end_of(last))
    read_ids = entries.keys() & set(held.point_id[is_within].tolist())
    is_own = np.isin(held.point_id, list(read_ids))
    own = held if is_own.all() else held[is_own]
    rows = np.flatnonzero(is_within[is_own])
    totals, levels_m, initial_m = _totals_and_levels(site, own)
    before, rates = _previous_rows_and_rates(own, totals)
    previous = before[rows]
    has_previous = previous >= 0
    previous_totals = np.where(has_previous, totals[previous], np.nan)
    amounts = [
        own.depth_m[rows],
        totals[rows],
        previous_totals,
        np.where(own.status[rows] == Status.OK, totals[rows] - previous_totals, np.nan),
        rates[rows],
        levels_m[rows],
        np.where(has_previous, levels_m[previous], np.nan),
        initial_m[rows],
        site.offsets(own[rows]),
    ]
    for entry in map(
        FormEntry,
        map(site.points.__getitem__, own.point_id[rows].tolist()),
        own.time[rows].tolist(),
        map(Status, own.status[rows].tolist()),
        np.where(has_previous, own.time[previous], np.datetime64("NaT")).tolist(),
        *map(_with_nones, amounts),
    ):
        entries[entry.point.id].append(entry)
    return entries


def _previous_rows_and_rates(readings: Readings, totals: Floats) -> tuple[Rows, Floats]:
    """For each reading, the last usable one before it at its point and depth, or -1; and its rate."""
    depths_m = np.nan_to_num(readings.depth_m, nan=-np.inf)
    point_places = np.cumsum(np.diff(readings.point_id, prepend=0) != 0)
    order = np.lexsort((depths_m, point_places))  # stable, so each series stays in time order
    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(point_places[order]) != 0) | (depths_m[order][1:] != depths_m[order][:-1])
    series = np.cumsum(is_first)
    is_usable = readings.status[order] == Status.OK

    latest = np.maximum.accumulate(np.where(is_usable, np.arange(len(order)), -1))[:-1]
    before = np.full(len(order), -1)
    before[order[1:]] = np.where((latest >= 0) & (series[latest] == series[1:]), order[latest], -1)

    usable = order[is_usable]
    counts = np.bincount(series[is_usable])
    timeline = Timeline(readings.time[usable].view(np.int64), counts[counts > 0])
    rates = np.full(len(order), np.nan)
    rates[usable] = timeline.rates_per_day(totals[usable])
    return before, rates


def _totals_and_levels(site: Snapshot, own: Readings) -> tuple[Floats, Floats, Floats]:
    """With the initial levels. Water is read as a level, and its total is the change from its datum."""
    totals = own.value.copy()
    levels_m = own.level_m.copy()
    initial_m = own.initial_level_m.copy()
    for point_id, rows in rows_by_point(own.point_id).items():
        if site.points[point_id].item.is_limited_by_change:
            totals[rows] = np.nan
            totals[rows][own.status[rows] == Status.OK] = site.movement(point_id).value
            levels_m[rows] = own.value[rows]
            initial_m[rows] = levels_m[rows] - totals[rows] / MM_PER_M
    return totals, levels_m, initial_m


def _with_nones(amounts: Floats) -> list[float | None]:
    rounded = (amounts.round(ROUNDING_PLACES) + 0.0).astype(object)  # adding zero turns -0.0 into 0.0
    rounded[np.isnan(amounts)] = None
    return rounded.tolist()
