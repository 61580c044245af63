"""What is already known of each point, to check a report against: the project, and earlier files of the same import."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Readings, Status

_MERGED_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class _Run:
    keys: NDArray[np.complex128]
    readings: Readings

    @classmethod
    def of(cls, readings: Readings) -> "_Run":
        """Sorted. The later of two with one key stands."""
        keys = keys_of(readings)
        order = np.argsort(keys, kind="stable")
        order = order[np.append(np.diff(keys[order]) != 0, True)]
        return cls(keys[order], readings[order])

    @cached_property
    def usable(self) -> "_Run":
        has_value = self.readings.status == Status.OK
        return self if has_value.all() else _Run(self.keys[has_value], self.readings[has_value])

    @cached_property
    def _span(self) -> tuple[float, float]:
        return self.keys.imag.min(initial=np.inf), self.keys.imag.max(initial=-np.inf)

    def meets(self, earliest: float, latest: float) -> bool:
        first, last = self._span
        return first <= latest and earliest <= last


def keys_of(readings: Readings) -> NDArray[np.complex128]:
    """NumPy sorts and searches complex numbers by their real part first: here the series, then the time."""
    series = (readings.point_id >> 12) + np.fmax(np.rint(readings.depth_m * 1000), -1)
    return series + 1j * readings.time.astype(np.int64)


@dataclass(frozen=True)
class History:
    """A few sorted runs. Those of a size are merged, so that adding a day does not sort the year again."""

    runs: tuple[_Run, ...] = ()

    def including(self, readings: Readings) -> "History":
        if not len(readings):
            return self
        runs, count = [*self.runs, _Run.of(readings)], _MERGED_AT_ONCE
        while len(runs) >= count and len(runs[-count].keys) <= 2 * len(runs[-1].keys):
            runs[-count:] = [_Run.of(Readings.joined([run.readings for run in runs[-count:]]))]
        return History(tuple(runs))

    def at(self, wanted: Readings) -> Readings:
        """The reading that each would replace. Where there is none, its time is NaT."""
        return self._nearest(wanted, "at")

    def before(self, wanted: Readings) -> Readings:
        """The latest earlier value of each point."""
        return self._nearest(wanted, "before")

    def after(self, wanted: Readings) -> Readings:
        return self._nearest(wanted, "after")

    def _nearest(self, wanted: Readings, where: Literal["at", "before", "after"]) -> Readings:
        found = _nothing(wanted)
        if not self.runs:
            return found
        keys = keys_of(wanted)
        gaps = np.full(len(keys), np.inf)
        reach = _reach(keys.imag, 0 if where == "at" else gaps)
        for whole in reversed(self.runs):  # the newest stands where two have one key
            run = whole if where == "at" else whole.usable
            if not len(run.keys) or not run.meets(*reach):
                continue
            places = run.keys.searchsorted(keys, "right" if where == "after" else "left") - (
                where == "before"
            )
            rows = np.minimum(places, len(run.keys) - 1)
            apart = run.keys[rows] - keys
            gap = -apart.imag if where == "before" else apart.imag
            is_better = (apart.real == 0) & (gap == 0 if where == "at" else gap > 0) & (gap < gaps)
            if is_better.any():
                gaps[is_better], rows = gap[is_better], rows[is_better]
                for target, source in zip(found.columns, run.readings.columns, strict=True):
                    target[is_better] = source[rows]
                reach = reach if where == "at" else _reach(keys.imag, gaps)
        return found


def _reach(times: Floats, gaps: Floats | float) -> tuple[float, float]:
    """The span of time in which a nearer reading could lie."""
    return (times - gaps).min(initial=np.inf), (times + gaps).max(initial=-np.inf)


def _nothing(wanted: Readings) -> Readings:
    count = len(wanted)
    depth_m, value, level_m, initial_m = np.full((4, count), np.nan)
    time, status = np.full(count, "NaT", "datetime64[s]"), np.full(count, Status.NOT_MEASURED.value, np.int8)
    return Readings(wanted.point_id.copy(), time, depth_m, value, status, level_m, initial_m)
