"""Every point's usable values, one for each time, in columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.rates import DAY_S
from settlement_gui.domain.readings import Floats, Readings, Status, Times, Track, day_of

_NO_ROWS = slice(0)


def rows_by_point(point_ids: NDArray[np.int64]) -> dict[int, slice]:
    """A lookup. Searching the array for each point releases the GIL so often that the window's thread starves."""
    if not len(point_ids):
        return {}
    starts = [0, *(np.flatnonzero(point_ids[1:] != point_ids[:-1]) + 1).tolist()]
    stops = [*starts[1:], len(point_ids)]
    return dict(zip(point_ids[starts].tolist(), map(slice, starts, stops), strict=True))


@dataclass(frozen=True, eq=False)
class Tracks:
    rows: dict[int, slice]  # by point id
    time: Times
    value: Floats

    @classmethod
    def of(cls, readings: Readings) -> Self:
        """Down a hole, the value at each time is the one furthest from zero."""
        is_read = readings.status == Status.OK
        point_id = readings.point_id[is_read]
        time = readings.time[is_read]
        value = readings.value[is_read]
        time_s = time.view(np.int64)
        is_first = np.ones(len(time), bool)
        is_first[1:] = (point_id[1:] != point_id[:-1]) | (time_s[1:] != time_s[:-1])
        if is_first.all():
            return cls(rows_by_point(point_id), time, value)
        firsts = np.flatnonzero(is_first)
        greatest = value[firsts]
        # Only the times with several depths need reducing, and most sites have few of those.
        is_shared = ~(is_first & np.append(is_first[1:], True))
        shared_firsts = np.flatnonzero(is_first[is_shared])
        high = np.maximum.reduceat(value[is_shared], shared_firsts)
        low = np.minimum.reduceat(value[is_shared], shared_firsts)
        greatest[is_shared[firsts]] = np.where(high >= -low, high, low)
        return cls(rows_by_point(point_id[firsts]), time[firsts], greatest)

    def of_point(self, point_id: int) -> Track:
        rows = self.rows.get(point_id, _NO_ROWS)
        return Track(self.time[rows], self.value[rows])

    def last_day(self) -> date | None:
        return day_of(self.time[[rows.stop - 1 for rows in self.rows.values()]].max()) if self.rows else None

    def days(self) -> list[date]:
        if not self.rows:
            return []
        days = self.time.view(np.int64) // DAY_S
        first = days.min()
        return (first + np.flatnonzero(np.bincount(days - first))).astype("datetime64[D]").tolist()

    def daily(self, point_ids: Sequence[int]) -> tuple[Times, Floats]:
        """Consecutive days; and points by days, with each day's last value, or NaN."""
        spans = [self.rows.get(point_id, _NO_ROWS) for point_id in point_ids]
        time_s = [self.time.view(np.int64)[rows] for rows in spans]
        counts = list(map(len, time_s))
        if not any(counts):
            return np.array([], "datetime64[D]"), np.empty((len(spans), 0))
        days = np.concatenate(time_s) // DAY_S
        first = days.min()
        width = days.max() - first + 1
        cells = np.repeat(np.arange(len(spans)) * width - first, counts) + days
        is_last_of_day = np.append(cells[1:] != cells[:-1], True)
        values = np.full(len(spans) * width, np.nan)
        values[cells[is_last_of_day]] = np.concatenate([self.value[rows] for rows in spans])[is_last_of_day]
        return (first + np.arange(width)).astype("datetime64[D]"), values.reshape(len(spans), width)
