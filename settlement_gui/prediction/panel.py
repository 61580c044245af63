"""What every forecaster starts from: the settlement points on a grid of days."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

Integers = NDArray[np.int64]


class Tracker(Protocol):
    """Fed one day at a time, so it cannot see its own future."""

    def observe(self, values_mm: Floats) -> None:
        """The next day's value of each point, NaN where it was not read."""

    def predict(self, lead_days: int) -> Floats:
        """Each point's value, that many days after the day last observed."""


class Groups:
    """Points that belong together, such as those of one levelling loop."""

    def __init__(self, labels: Sequence[object]) -> None:
        codes: dict[object, int] = {}
        self.of = np.array([codes.setdefault(label, len(codes)) for label in labels], np.int64)
        self.count = len(codes)
        is_in_order = (np.diff(self.of) >= 0).all()
        self._order = slice(None) if is_in_order else np.argsort(self.of, kind="stable")
        self._starts = np.searchsorted(self.of[self._order], np.arange(self.count))

    def sum(self, values: NDArray[np.generic]) -> Floats:
        """Over the last axis, from points to groups."""
        return np.add.reduceat(values[..., self._order], self._starts, axis=-1, dtype=float)

    def mean(self, values: Floats, chosen: NDArray[np.bool_]) -> Floats:
        """Of the chosen points; zero for a group with none."""
        return self.sum(np.where(chosen, values, 0)) / np.maximum(self.sum(chosen), 1)


@dataclass(frozen=True, eq=False)
class Panel:
    points: Sequence[Point]
    days: Times
    values_mm: Floats  # points by days, NaN where not read

    @classmethod
    def of(cls, site: Snapshot, last_day: date) -> "Panel":
        points = site.settlement_points
        read_days, read = site.daily(point.id for point in points)
        end = np.datetime64(last_day)
        days = np.arange(min([end, *read_days[:1]]), end + 1)
        values = np.full((len(points), len(days)), np.nan)
        width = int((read_days <= end).sum())
        values[:, :width] = read[:, :width]
        return cls(points, days, values)

    @property
    def loops(self) -> Groups:
        return Groups([(point.pit_id, point.item) for point in self.points])


def carried(values: Floats) -> Floats:
    """Each gap along the last axis filled with the value before it."""
    last = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(values.shape[-1])), axis=-1)
    return np.take_along_axis(values, last, axis=-1)
