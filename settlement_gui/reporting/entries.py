"""A point's readings as a form gives them: each with the one before, its change and its rate."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.readings import Floats, Readings, Status, Track, end_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

_MM_PER_M = 1000
_ROUNDING_PLACES = 7  # clears the dust of binary arithmetic, and nothing that was measured


class Entry(NamedTuple):
    """Amounts are in the item's limit unit and the stored sign. None means that there is none."""

    point: Point
    time: datetime
    status: Status
    previous_time: datetime | None  # of the last usable reading at this depth
    depth_m: float | None
    total: float | None  # of a force, a crack or a tilt, the reading itself
    previous_total: float | None
    change: float | None
    previous_change: float | None
    rate_per_day: float | None
    level_m: float | None
    previous_level_m: float | None
    initial_level_m: float | None
    correction: float | None  # what the total includes


def entries_of(site: Snapshot, point: Point, first: date, last: date) -> list[Entry]:
    """In order of time and depth."""
    own = site.readings_of(point.id)
    start = own.time.searchsorted(np.datetime64(first))
    stop = own.time.searchsorted(end_of(last), "right")
    if start == stop:
        return []
    totals, levels_m, initial_m = _totals_and_levels(site, point, own)
    rows = np.arange(start, stop)
    is_usable = own.status == Status.OK
    # One place past the end holds "none", and -1 points to it.
    before = np.full(len(own) + 1, -1)
    rates = np.full(len(own), np.nan)
    for series in _series(own):
        usable = series[is_usable[series]]
        before[series] = np.append(usable, -1)[usable.searchsorted(series) - 1]
        rates[usable] = Track(own.time[usable], totals[usable]).rates_per_day()
    totals = np.append(totals, np.nan)
    previous = before[rows]
    amounts = [
        own.depth_m[rows],
        totals[rows],
        totals[previous],
        np.where(is_usable[rows], totals[rows] - totals[previous], np.nan),
        totals[previous] - totals[before[previous]],
        rates[rows],
        levels_m[rows],
        np.append(levels_m, np.nan)[previous],
        initial_m[rows],
        site.offsets(own[start:stop]),
    ]
    return list(
        map(
            Entry,
            [point] * len(rows),
            own.time[rows].tolist(),
            map(Status, own.status[rows].tolist()),
            np.where(previous >= 0, own.time[previous], np.datetime64("NaT")).tolist(),
            *_with_nones(np.array(amounts)),
        )
    )


def _series(own: Readings) -> Iterator[np.ndarray]:
    """The rows of each depth, in time order."""
    depths_m = np.nan_to_num(own.depth_m, nan=-1)
    order = np.argsort(depths_m, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(depths_m[order])) + 1)


def _totals_and_levels(site: Snapshot, point: Point, own: Readings) -> tuple[Floats, Floats, Floats]:
    """Water is read as a level, and its total is the change from its datum."""
    if not point.item.is_limited_by_change:
        return own.value, own.level_m, own.initial_level_m
    totals = np.full(len(own), np.nan)
    totals[own.status == Status.OK] = site.movement(point.id).value
    return totals, own.value, own.value - totals / _MM_PER_M


def _with_nones(amounts: Floats) -> list[list[float | None]]:
    rounded = (amounts.round(_ROUNDING_PLACES) + 0.0).astype(object)  # adding zero turns -0.0 into 0.0
    rounded[np.isnan(amounts)] = None
    return rounded.tolist()
