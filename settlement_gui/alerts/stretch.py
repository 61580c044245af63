"""The latest rows of many points, laid end to end, so that each rule is one array operation for them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.series import Series
from settlement_gui.domain.items import Item
from settlement_gui.domain.rates import DAY_S, Rows, Timeline
from settlement_gui.domain.readings import Floats, Track

Flags = NDArray[np.bool_]

# An instrument is automated where this many readings in a row come within this long. That takes one every four
# hours, day and night, which no crew keeps up.
AUTOMATED_READINGS = 12
_AUTOMATED_SPAN_S = 45 * 3600
_LONE_GAP_S = (
    6 * 3600
)  # a reading with no other this near may be a crew's check of an instrument that is down
_BASELINE_READINGS = 5  # their median passes over two bad shots

# What the rules look back on. A sustained rate goes back three readings or three days, and each rate a day
# more. Those readings must in turn be known to be automated or not.
_RULE_READINGS = 3
_RULE_SPAN_S = 4 * DAY_S
_CONTEXT_READINGS = AUTOMATED_READINGS + _BASELINE_READINGS // 2


def first_row_needed(series: Series, row: int) -> int:
    """Where a stretch must start, if the rules are to be right from `row` on."""
    earliest_s = series.time_s[max(row - _RULE_READINGS, 0)] - _RULE_SPAN_S
    return max(int(series.time_s.searchsorted(earliest_s)) - _CONTEXT_READINGS, 0)


def automated(timeline: Timeline) -> Flags:
    """Which readings are a logger's or a robotic total station's."""
    gaps = AUTOMATED_READINGS - 1
    time_s = timeline.time_s
    is_dense = time_s[gaps:] - time_s[:-gaps] <= _AUTOMATED_SPAN_S
    run_starts = np.flatnonzero(is_dense)
    run_starts = run_starts[run_starts >= timeline.first_of_row[run_starts + gaps]]
    edges = np.zeros(len(time_s) + 1, np.int8)
    edges[run_starts] += 1
    edges[run_starts + AUTOMATED_READINGS] -= 1
    is_in_run = np.cumsum(edges, dtype=np.int8)[:-1] > 0
    is_near = np.diff(time_s) <= _LONE_GAP_S
    is_near[timeline.lasts[:-1]] = False
    return is_in_run & (np.append(False, is_near) | np.append(is_near, False))


def steadied(track: Track) -> Track:
    """With each automated reading replaced by the median of the last three, which one bad shot cannot move."""
    if len(track.time) < AUTOMATED_READINGS:
        return track
    rows = np.flatnonzero(automated(Timeline.of_one(track.time)))
    values = track.value.copy()
    values[rows] = np.median(track.value[np.maximum(rows - 2, 0)[:, None] + np.arange(3)], axis=1)
    return Track(track.time, values)


@dataclass(frozen=True, eq=False)
class Stretch:
    series: Sequence[Series]
    starts: Sequence[int]  # the row of each series at which its stretch begins
    timeline: Timeline

    @classmethod
    def of(cls, points: Sequence[Series], starts: Sequence[int]) -> Self:
        times = [series.time_s[start:] for series, start in zip(points, starts, strict=True)]
        return cls(points, starts, Timeline(np.concatenate(times), np.array(list(map(len, times)))))

    def _joined(self, columns: Iterable[Floats]) -> Floats:
        return np.concatenate([column[start:] for column, start in zip(columns, self.starts, strict=True)])

    def _put(self, place: int, column: Floats, into: Floats) -> None:
        into[self.timeline.firsts[place] : self.timeline.lasts[place] + 1] = column[self.starts[place] :]

    def by_point(self, values: Iterable[Any]) -> NDArray[Any]:
        return self.timeline.spread(list(values))

    def by_item(self, pick: Callable[[Item], Any]) -> NDArray[Any]:
        """For each row, something of its point's item."""
        return np.array(list(map(pick, Item)))[self._item_ranks]

    @cached_property
    def _item_ranks(self) -> Rows:
        return self.by_point(series.point.item.rank for series in self.series)

    @cached_property
    def place(self) -> Rows:
        """Of each row's series."""
        return self.by_point(range(len(self.series)))

    @cached_property
    def row(self) -> Rows:
        """Each row's number in its own series."""
        shifts = np.array(self.starts) - self.timeline.firsts
        return np.arange(len(self.timeline.time_s)) + self.timeline.spread(shifts)

    @cached_property
    def total(self) -> Floats:
        return self._joined(series.total for series in self.series)

    @cached_property
    def value(self) -> Floats:
        return self._joined(series.value for series in self.series)

    @cached_property
    def is_automated(self) -> Flags:
        return automated(self.timeline)

    @cached_property
    def is_of_last_day(self) -> Flags:
        days = self.timeline.time_s // DAY_S
        return days == self.timeline.spread(days[self.timeline.lasts])

    @cached_property
    def rates(self) -> tuple[Floats, Floats]:
        """The daily rate; and the same without what a hole's missed depths last had."""
        held = self.timeline.rates_per_day(self.total, self._baseline())
        fresh = held.copy()
        for place, series in enumerate(self.series):
            if series.hole:
                for column, into in zip(series.hole_rates(series.hole), (held, fresh), strict=True):
                    self._put(place, column, into)
        return held, fresh

    def _baseline(self) -> Floats:
        """Yesterday's bad shot must not come back as today's rate."""
        rows = np.flatnonzero(self.is_automated)
        if not len(rows):
            return self.total
        first = self.timeline.first_of_row[rows]
        last = self.timeline.lasts[self.place[rows]]
        starts = np.clip(rows - _BASELINE_READINGS // 2, first, last + 1 - _BASELINE_READINGS)
        baseline = self.total.copy()
        baseline[rows] = np.median(self.total[starts[:, None] + np.arange(_BASELINE_READINGS)], axis=1)
        return baseline

    @cached_property
    def steady_loads(self) -> tuple[Floats, Floats]:
        """See `Series.steady_load`. NaN where the point is not a force."""
        recent, best = np.full((2, len(self.total)), np.nan)
        for place, series in enumerate(self.series):
            if series.point.item.is_force:
                for column, into in zip(series.steady_load(), (recent, best), strict=True):
                    self._put(place, column, into)
        return recent, best
