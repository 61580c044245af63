"""What is already known of each point, to check a report against: the project, and earlier files of the same import."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Readings, Status


@dataclass(frozen=True, eq=False)
class _Run:
    keys: NDArray[np.complex128]
    readings: Readings

    @cached_property
    def usable(self) -> "_Run":
        has_value = self.readings.status == Status.OK
        return self if has_value.all() else _Run(self.keys[has_value], self.readings[has_value])


def keys_of(readings: Readings) -> NDArray[np.complex128]:
    """NumPy sorts and searches complex numbers by their real part first: here the series, then the time."""
    series = (readings.point_id >> 12) + np.nan_to_num(np.round(readings.depth_m * 1000), nan=-1)
    return series + 1j * readings.time.astype(np.int64)


@dataclass(frozen=True)
class History:
    """A few sorted runs, each at least twice the next, so that adding a day does not sort the year again."""

    runs: tuple[_Run, ...] = ()

    def including(self, readings: Readings) -> "History":
        runs = list(self.runs)
        while runs and len(runs[-1].keys) <= 2 * len(readings):
            readings = Readings.joined([runs.pop().readings, readings])
        keys, latest = np.unique(keys_of(readings)[::-1], return_index=True)
        return History(
            (*runs, _Run(keys, readings[len(readings) - 1 - latest])) if len(keys) else tuple(runs)
        )

    def at(self, wanted: Readings) -> Readings:
        """The reading that each would replace. Where there is none, its time is NaT."""
        return self._nearest(wanted, "at")

    def before(self, wanted: Readings) -> Readings:
        """The latest earlier value of each point."""
        return self._nearest(wanted, "before")

    def after(self, wanted: Readings) -> Readings:
        return self._nearest(wanted, "after")

    def _nearest(self, wanted: Readings, where: Literal["at", "before", "after"]) -> Readings:
        keys = keys_of(wanted)
        found = Readings.of(wanted.point_id, "NaT", np.nan, Status.NOT_MEASURED)
        gaps = np.full(len(keys), np.inf)
        for run in self.runs if where == "at" else [run.usable for run in self.runs if len(run.usable.keys)]:
            places = run.keys.searchsorted(keys, "right" if where == "after" else "left") - (
                where == "before"
            )
            rows = places.clip(0, len(run.keys) - 1)
            gap = (run.keys[rows].imag - keys.imag) * (-1 if where == "before" else 1)
            better = (
                (run.keys[rows].real == keys.real) & (gap == 0 if where == "at" else gap > 0) & (gap <= gaps)
            )
            gaps[better] = gap[better]
            for target, source in zip(found.columns, run.readings.columns, strict=True):
                target[better] = source[rows[better]]
        return found
