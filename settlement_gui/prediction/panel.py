"""What every model starts from: points on a grid of days."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.items import Direction
from settlement_gui.domain.readings import Floats, Readings, Status, Times, end_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
_SECONDS_A_DAY = 86_400


class Groups:
    """Points that belong together, such as those of one levelling loop. `of` is each point's group."""

    def __init__(self, labels: Sequence[Any]) -> None:
        codes: dict[Any, int] = {}
        self.of = np.array([codes.setdefault(label, len(codes)) for label in labels], np.int64)
        self.labels = list(codes)
        self.count = len(codes)
        is_in_order = (np.diff(self.of) >= 0).all()
        self._order = slice(None) if is_in_order else np.argsort(self.of, kind="stable")
        self._starts = np.searchsorted(self.of[self._order], np.arange(self.count))

    def __deepcopy__(self, memo: object) -> "Groups":
        """It never changes, so the copies of a tracker share it."""
        return self

    def sum(self, values: NDArray[Any]) -> Floats:
        """Over the last axis, from points to groups."""
        kind = np.promote_types(values.dtype, np.float32)
        return np.add.reduceat(values[..., self._order], self._starts, axis=-1, dtype=kind)

    def mean(self, values: Floats, chosen: Flags) -> Floats:
        """Of the chosen points; zero for a group with none."""
        return self.sum(np.where(chosen, values, 0)) / np.maximum(self.sum(chosen), 1)

    def mean_of_others(self, values: Floats, chosen: Flags) -> Floats:
        """For each point, over the chosen points of its group but itself; zero where there are none."""
        counted = values * chosen
        return (self.sum(counted)[self.of] - counted) / np.maximum(self.sum(chosen)[self.of] - chosen, 1)


@dataclass(frozen=True, eq=False)
class Panel:
    points: Sequence[Point]
    days: Times  # consecutive, from the first reading
    values: Floats  # points by days: each day's last value, NaN where there is none

    @classmethod
    def of(cls, site: Snapshot, points: Sequence[Point], last_day: date) -> "Panel":
        """A hole has one value a day. See `_hole_values`."""
        readings = site.readings
        is_used = (readings.status == Status.OK) & (readings.time <= end_of(last_day))
        point_ids = readings.point_id[is_used]
        day_numbers = readings.time.view(np.int64)[is_used] // _SECONDS_A_DAY
        end = int(np.datetime64(last_day).astype(np.int64))
        first = int(day_numbers.min(initial=end))
        days = np.arange(first, end + 1).astype("datetime64[D]")

        # Readings are sorted by point and time. Those of other points go to one spare row.
        row_of = {point.id: row for row, point in enumerate(points)}
        starts = np.flatnonzero(np.diff(point_ids, prepend=-1))
        rows = np.array([row_of.get(point_id, len(points)) for point_id in point_ids[starts].tolist()], int)
        cells = np.repeat(rows * len(days), np.diff(starts, append=len(point_ids))) + day_numbers - first
        is_last_of_day = np.diff(cells, append=-1) != 0
        values = np.full((len(points) + 1, len(days)), np.nan)
        values.ravel()[cells[is_last_of_day]] = readings.value[is_used][is_last_of_day]

        for row, point in enumerate(points):
            if point.item.is_by_depth:
                values[row] = _hole_values(point, site.readings_of(point.id), days)
        return cls(points, days, values[:-1])

    @cached_property
    def loops(self) -> Groups:
        """The points of one pit and item, which are surveyed together and move together."""
        return Groups([(point.pit_id, point.item) for point in self.points])

    def column_of(self, day: date) -> int:
        return int((np.datetime64(day) - self.days[0]).astype(int))


def _hole_values(point: Point, readings: Readings, days: Times) -> Floats:
    """The greatest deflection into the pit, or else the greatest movement either way.

    A survey that could not reach the depth of the last peak says nothing of the peak, and is left out.
    """
    by_day = np.full(len(days), np.nan)
    is_used = (readings.status == Status.OK) & (readings.time < days[-1] + 1)
    time = readings.time[is_used]
    if not len(time):
        return by_day
    value = readings.value[is_used]
    depth_m = np.nan_to_num(readings.depth_m[is_used], nan=np.inf)  # a value with no depth is the peak itself
    size = value if point.item.direction is Direction.INTO_PIT else np.abs(value)
    starts = np.flatnonzero(np.append(True, time[1:] != time[:-1]))
    is_peak = size == np.repeat(np.maximum.reduceat(size, starts), np.diff(starts, append=len(time)))
    peaks = np.minimum.reduceat(np.where(is_peak, np.arange(len(time)), len(time)), starts)
    columns = (time[starts].astype("datetime64[D]") - days[0]).astype(int)
    reached_m = np.maximum.reduceat(depth_m, starts)

    needed_m = 0.0
    greatest = -np.inf
    surveys = np.column_stack([columns, reached_m, depth_m[peaks], size[peaks], value[peaks]])
    for column, reach_m, peak_m, peak_size, peak in surveys.tolist():
        if reach_m >= needed_m or peak_size >= greatest:
            by_day[int(column)] = peak
            needed_m = peak_m if peak_m < np.inf else 0.0
            greatest = peak_size
    return by_day


def carried(values: Floats) -> Floats:
    """Each gap along the last axis filled with the value before it."""
    last = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(values.shape[-1])), axis=-1)
    return np.take_along_axis(values, last, axis=-1)
