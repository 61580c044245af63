"""What is already known of each point, to check a report against: the project, and earlier files of the same import."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Readings, Status
from settlement_gui.importing.places import Flags, Indices

Keys = NDArray[np.complex128]
Side = Literal["at", "before", "after"]
_MERGED_AT_ONCE = 8  # runs
_SOUGHT_AT_ONCE = 100_000  # readings, which bounds the memory that a search takes
_ID_BITS_DROPPED = 12  # of a point's 63, so that a float holds the rest exactly with a depth in mm added
_NEVER = np.datetime64("NaT", "s")


def keys_of(readings: Readings) -> Keys:
    """NumPy sorts and searches complex numbers by their real part first: here the series, then the time."""
    keys = np.empty(len(readings), np.complex128)
    keys.real = (readings.point_id >> _ID_BITS_DROPPED) + np.fmax(np.rint(readings.depth_m * 1000), -1)
    keys.imag = readings.time.view(np.int64)
    return keys


class _Run(Struct, frozen=True, eq=False, dict=True):
    """Readings that are sorted only when they are first searched. The later of two with one key stands."""

    readings: Readings

    @cached_property
    def index(self) -> tuple[Keys, Indices]:
        """The keys in order, and the row of each."""
        keys = keys_of(self.readings)
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        is_last = np.append(keys[1:] != keys[:-1], True)
        return (keys, order) if is_last.all() else (keys[is_last], order[is_last])

    @cached_property
    def usable_index(self) -> tuple[Keys, Indices]:
        keys, rows = self.index
        has_value = self.readings.status[rows] == Status.OK.value
        return (keys, rows) if has_value.all() else (keys[has_value], rows[has_value])

    @cached_property
    def _span(self) -> tuple[int, int]:
        seconds = self.readings.time.view(np.int64)
        return int(seconds.min()), int(seconds.max())

    def meets(self, earliest: float, latest: float) -> bool:
        first, last = self._span
        return first <= latest and earliest <= last


class History(Struct, frozen=True):
    """A few runs. Those of a size are merged, so that adding a day does not sort the year again."""

    runs: tuple[_Run, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.runs)

    def including(self, readings: Readings) -> "History":
        if not len(readings):
            return self
        runs = [*self.runs, _Run(readings)]
        count = _MERGED_AT_ONCE
        while len(runs) >= count and len(runs[-count].readings) <= 2 * len(runs[-1].readings):
            runs[-count:] = [_Run(Readings.joined([run.readings for run in runs[-count:]]))]
        return History(tuple(runs))

    def reaches(self, time: np.datetime64) -> bool:
        """Whether it has anything of then or later."""
        return any(run.meets(int(time.astype(np.int64)), np.inf) for run in self.runs)

    def at(self, wanted: Readings) -> Readings:
        """The reading that each would replace. Where there is none, its time is NaT."""
        return self._nearest(wanted, "at")

    def before(self, wanted: Readings) -> Readings:
        """The latest earlier value of each point."""
        return self._nearest(wanted, "before")

    def after(self, wanted: Readings) -> Readings:
        return self._nearest(wanted, "after")

    def _nearest(self, wanted: Readings, where: Side) -> Readings:
        found = None
        for start in range(0, len(wanted) if self.runs else 0, _SOUGHT_AT_ONCE):
            keys = keys_of(wanted[start : start + _SOUGHT_AT_ONCE])
            for is_better, readings, rows in self._ever_nearer(keys, where):
                found = found or Readings(*map(np.array, _nothing(wanted).columns))
                for target, source in zip(found.columns, readings.columns, strict=True):
                    target[start : start + _SOUGHT_AT_ONCE][is_better] = source[rows]
        return found or _nothing(wanted)

    def _ever_nearer(self, keys: Keys, where: Side) -> Iterator[tuple[Flags, Readings, Indices]]:
        """Run by run: the keys that it has a nearer reading for, with its readings and the row of each."""
        gaps = np.full(len(keys), np.inf)
        reach = _reach(keys.imag, gaps, where)
        for run in reversed(self.runs):  # the newest stands where two have one key
            if not run.meets(*reach):
                continue
            held, rows = run.index if where == "at" else run.usable_index
            if not len(held):
                continue
            places = held.searchsorted(keys, "right" if where == "after" else "left")
            places = np.minimum(places - 1 if where == "before" else places, len(held) - 1)
            apart = held[places] - keys
            gap = -apart.imag if where == "before" else apart.imag
            is_better = (apart.real == 0) & (gap == 0 if where == "at" else gap > 0) & (gap < gaps)
            if is_better.any():
                gaps[is_better] = gap[is_better]
                reach = _reach(keys.imag, gaps, where)
                yield is_better, run.readings, rows[places[is_better]]


def _reach(times: Floats, gaps: Floats, where: Side) -> tuple[float, float]:
    """The span of time in which a nearer reading could lie."""
    earliest = times - gaps if where == "before" else times
    latest = times + gaps if where == "after" else times
    return float(earliest.min()), float(latest.max())


def _nothing(wanted: Readings) -> Readings:
    blank, time, status = _blank_columns(len(wanted))
    return Readings(wanted.point_id, time, blank, blank, status, blank, blank)


@lru_cache(maxsize=64)
def _blank_columns(count: int) -> list[NDArray[Any]]:
    """They take no memory, and cannot be written to."""
    return [np.broadcast_to(blank, count) for blank in (np.nan, _NEVER, np.int8(Status.NOT_MEASURED))]
