"""The daily rate, for any number of series at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

DAY_S = 86400
_Floats = NDArray[np.float64]
Rows = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Timeline:
    """The times of several series, laid end to end. Each series is in time order, and none is empty."""

    time_s: NDArray[np.int64]
    counts: NDArray[np.int64]  # of each series' rows

    @classmethod
    def of_one(cls, time: NDArray[np.datetime64]) -> Self:
        return cls(time.astype("datetime64[s]").view(np.int64), np.array([len(time)]))

    @cached_property
    def lasts(self) -> Rows:
        """Each series' last row."""
        return np.cumsum(self.counts) - 1

    @cached_property
    def firsts(self) -> Rows:
        return self.lasts + 1 - self.counts

    def spread(self, by_series: Any) -> NDArray[Any]:
        """One value for each series, repeated down its rows."""
        return np.repeat(by_series, self.counts, axis=0)

    @cached_property
    def first_of_row(self) -> Rows:
        return self.spread(self.firsts)

    @cached_property
    def _axis_s(self) -> NDArray[np.int64]:
        """The times, with each series moved to start just after the one before, so that one search serves all."""
        starts_s = self.time_s[self.firsts]
        spans_s = self.time_s[self.lasts] - starts_s + 1
        return self.time_s + self.spread(np.cumsum(spans_s) - spans_s - starts_s)

    def _earlier_s(self, seconds: int) -> NDArray[np.int64]:
        return np.maximum(self._axis_s - seconds, self._axis_s[self.first_of_row])

    def first_within(self, seconds: int) -> Rows:
        """For each row, the first of its series that is at most this much earlier."""
        return self._axis_s.searchsorted(self._earlier_s(seconds))

    def before(self, values: _Floats, rows: int = 1) -> _Floats:
        """The value that many rows earlier in the same series, or NaN."""
        earlier = np.arange(len(values)) - rows
        return np.where(earlier >= self.first_of_row, values[np.maximum(earlier, 0)], np.nan)

    def rates_per_day(self, values: _Floats, baseline: _Floats | None = None) -> _Floats:
        """At each row, the movement over the last 24 hours; NaN at a series' first.

        Across a longer gap this is the change divided by the days between. 1 mm in 4 hours is not 6 mm a day.
        `baseline` stands in for the values of a day before, where those are noisy.
        """
        if not len(values):
            return values
        rates = values - np.interp(
            self._earlier_s(DAY_S), self._axis_s, values if baseline is None else baseline
        )
        rates[self.firsts] = np.nan
        return rates
