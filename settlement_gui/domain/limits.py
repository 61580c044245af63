"""Control values: what the designer allows, for which points, from which day."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.record import Record


@dataclass(frozen=True)
class ControlValue(
    Record,
    kind="control_value",
    identity=("item", "pit_id", "point_id", "start"),
    credits=("source", "author"),
):
    """Positive amounts in the item's limit unit. A blank leaves an earlier or wider value in force."""

    item: Item
    pit_id: int | None = None  # with no pit and no point, the whole site
    point_id: int | None = None
    start: date | None = None  # none: from the first reading on
    total: float | None = None
    rate_per_day: float | None = None
    heave_total: float | None = None  # none: `total` applies both ways
    heave_rate_per_day: float | None = None
    depth_percent: float | None = None  # of the pit's design depth; the lesser total applies
    differential_mm: float | None = None  # between two points of one structure
    tilt_mm_per_m: float | None = None  # computed from those points
    source: str = ""
    author: str = ""


AMOUNTS = (
    "total",
    "rate_per_day",
    "heave_total",
    "heave_rate_per_day",
    "depth_percent",
    "differential_mm",
    "tilt_mm_per_m",
)


class Bounds(NamedTuple):
    """How far a value may go below and above zero, both as positive amounts. Infinity means no limit."""

    below: float = np.inf
    above: float = np.inf

    @property
    def is_set(self) -> bool:
        return min(self) < np.inf

    def facing(self, value: float) -> float:
        """The limit on the side of zero where `value` lies."""
        return self.above if value > 0 else self.below

    def share(self, values: Any) -> Floats:
        """How much of the limit is used, rounded so that 21.0 of 30 is exactly 70%."""
        return np.round(np.maximum(-values / self.below, values / self.above), 9)


@dataclass(frozen=True)
class Limit:
    """The control values in force for one point on one day. Infinity means no limit."""

    total: Bounds
    rate_per_day: Bounds
    differential_mm: float = np.inf
    tilt_mm_per_m: float = np.inf


_Scoped = tuple[tuple[bool, bool], float]  # how narrow a scope is, and its amount


def limit_in_force(applicable: Iterable[ControlValue], day: date, depth_m: float | None) -> Limit:
    """Each amount comes from the narrowest scope that sets it, then the latest start, then the strictest."""
    started = [value for value in applicable if (value.start or date.min) <= day]

    def ranked(name: str) -> _Scoped:
        narrowness, _start, least = max(
            (
                ((value.point_id is not None, value.pit_id is not None), value.start or date.min, -given)
                for value in started
                if (given := getattr(value, name)) is not None
            ),
            default=((False, False), date.min, -np.inf),
        )
        return narrowness, -least

    def bounds(both_ways: _Scoped, heave: _Scoped) -> Bounds:
        """A wider scope's value for heave never loosens a narrower scope's limit."""
        is_overruled = heave[1] == np.inf or both_ways[0] > heave[0]
        return Bounds(both_ways[1], min(both_ways[1], heave[1]) if is_overruled else heave[1])

    total, rate, heave_total, heave_rate, depth_percent, differential, tilt = map(ranked, AMOUNTS)
    if depth_m and depth_percent[1] * depth_m * 10 < total[1]:
        total = depth_percent[0], depth_percent[1] * depth_m * 10
    return Limit(bounds(total, heave_total), bounds(rate, heave_rate), differential[1], tilt[1])
