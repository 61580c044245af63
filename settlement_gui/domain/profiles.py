"""The surveys of one hole, such as an inclinometer, as a table of times by depths."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.rates import Timeline
from settlement_gui.domain.readings import Floats, Readings, Status, Times

# A depth that a survey omits is covered by one this near: a probe is read every half metre or every metre.
_COVERED_WITHIN_M = 0.5
_NO_DEPTH_M = -1.0  # stands for a report that gives only the hole's greatest value


@dataclass(frozen=True, eq=False)
class Profiles:
    time: Times  # of each survey in which any depth was read
    depths_m: Floats
    values: Floats  # times by depths; NaN where there is none
    is_marked: NDArray[np.bool_]  # the report says that it was not read, or could not be understood

    @classmethod
    def of(cls, readings: Readings) -> Self:
        """From one point's readings, in order."""
        is_new_time = np.diff(readings.time.view(np.int64), prepend=np.iinfo(np.int64).max // 2) != 0
        rows = np.cumsum(is_new_time) - 1
        depth_m = np.nan_to_num(readings.depth_m, nan=_NO_DEPTH_M)
        depths_m = np.unique(depth_m)
        columns = depths_m.searchsorted(depth_m)
        values = np.full((is_new_time.sum(), len(depths_m)), np.nan)
        values[rows, columns] = np.where(readings.status == Status.OK, readings.value, np.nan)
        is_marked = np.zeros(values.shape, bool)
        is_marked[rows, columns] = (readings.status != Status.OK) & (readings.status != Status.EXCLUDED)
        is_survey = ~np.isnan(values).all(axis=1)
        return cls(readings.time[is_new_time][is_survey], depths_m, values[is_survey], is_marked[is_survey])

    @cached_property
    def rates_per_day(self) -> Floats:
        """Times by depths."""
        columns, rows = np.nonzero(~np.isnan(self.values.T))
        counts = np.bincount(columns)
        timeline = Timeline(self.time.view(np.int64)[rows], counts[counts > 0])
        rates = np.full(self.values.shape, np.nan)
        rates[rows, columns] = timeline.rates_per_day(self.values[rows, columns])
        return rates

    @cached_property
    def is_missed(self) -> NDArray[np.bool_]:
        """Times by depths: read in an earlier survey, and not covered by this one."""
        is_read = ~np.isnan(self.values)
        was_read = np.logical_or.accumulate(is_read, axis=0)
        is_missed = was_read & ~is_read
        if not is_missed.any():
            return is_missed
        is_near = np.abs(self.depths_m[:, None] - self.depths_m) <= _COVERED_WITHIN_M
        is_whole_hole = self.depths_m == _NO_DEPTH_M
        is_near |= is_whole_hole | is_whole_hole[:, None]
        return is_missed & (self.is_marked | ~(is_read @ is_near))

    def held(self, table: Floats) -> Floats:
        """A table of times by depths, in which a missed depth keeps what it last had."""
        if not self.is_missed.any():
            return table
        rows = np.where(np.isnan(self.values), 0, np.arange(len(table))[:, None])
        last_read = np.take_along_axis(table, np.maximum.accumulate(rows, axis=0), axis=0)
        return np.where(self.is_missed, last_read, table)


def extremes(table: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest of each row. NaN only where the whole row is."""
    return np.fmin.reduce(table, axis=1, initial=np.nan), np.fmax.reduce(table, axis=1, initial=np.nan)


def greatest(table: Floats) -> Floats:
    """The value of each row that is furthest from zero."""
    low, high = extremes(table)
    return np.where(high >= -low, high, low)
