"""The latest rows of many points, laid end to end, so that each rule is one array operation for them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.automated import AUTOMATED_READINGS, BASELINE_READINGS, Flags, automated, baseline
from settlement_gui.alerts.series import Series
from settlement_gui.domain.items import Item
from settlement_gui.domain.rates import DAY_S, Rows, Timeline
from settlement_gui.domain.readings import Floats

# What the rules look back on. A sustained rate goes back three readings or three days, and each rate a day
# more. Those readings must in turn be known to be automated or not.
_RULE_READINGS = 3
_RULE_SPAN_S = 4 * DAY_S
_CONTEXT_READINGS = AUTOMATED_READINGS + BASELINE_READINGS // 2


def first_row_needed(series: Series, row: int) -> int:
    """Where a stretch must start, if the rules are to be right from `row` on."""
    earliest_s = series.time_s[max(row - _RULE_READINGS, 0)] - _RULE_SPAN_S
    return max(int(series.time_s.searchsorted(earliest_s)) - _CONTEXT_READINGS, 0)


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
        held = self.timeline.rates_per_day(self.total, baseline(self.timeline, self.total, self.is_automated))
        fresh = held.copy()
        for place, series in enumerate(self.series):
            if series.hole:
                for column, into in zip(series.hole_rates(series.hole), (held, fresh), strict=True):
                    self._put(place, column, into)
        return held, fresh

    @cached_property
    def steady_loads(self) -> tuple[Floats, Floats]:
        """See `Series.steady_load`. NaN where the point is not a force."""
        recent, best = np.full((2, len(self.total)), np.nan)
        for place, series in enumerate(self.series):
            if series.point.item.is_force:
                for column, into in zip(series.steady_load(), (recent, best), strict=True):
                    self._put(place, column, into)
        return recent, best
