"""Control values: what the designer allows, for which points, from which day."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from settlement_gui.domain.alert import Level
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Point

# Of a strut's or an anchor's steady load. Real struts lose and regain half of theirs with the weather.
USUAL_LOSS_PERCENT = 75.0
_SHARE_DECIMALS = 9  # so that 21.0 of 30 is exactly 70%


class Scope(NamedTuple):
    """The points of an item that a control value is for. With nothing given, the whole site's."""

    pit_id: int | None = None
    point_id: int | None = None
    structure: str = ""
    strut_level: int | None = None

    @property
    def narrowness(self) -> tuple[bool, bool, bool]:
        """A point comes before a structure or strut level, that before a pit, and that before the site."""
        is_group = bool(self.structure) or self.strut_level is not None
        return self.point_id is not None, is_group, self.pit_id is not None

    def covers(self, point: Point) -> bool:
        if self.point_id is not None:
            return self.point_id == point.id
        return (
            self.pit_id in (None, point.pit_id)
            and self.structure in ("", point.structure)
            and self.strut_level in (None, point.strut_level)
        )


@dataclass(frozen=True)
class ControlValue(
    Record,
    kind="control_value",
    identity=("item", "pit_id", "point_id", "start"),
    later_identity=("structure", "strut_level"),
    credits=("source", "author"),
    together=(
        ("total", "yellow_total", "orange_total"),
        ("rate_per_day", "yellow_rate_per_day", "orange_rate_per_day"),
    ),
):
    """Positive amounts in the item's limit unit. A blank leaves an earlier or wider value in force."""

    item: Item
    pit_id: int | None = None
    point_id: int | None = None
    start: date | None = None  # none: from the first reading on
    total: float | None = None  # where red starts
    rate_per_day: float | None = None
    heave_total: float | None = None  # none: `total` applies both ways
    heave_rate_per_day: float | None = None
    depth_percent: float | None = None  # of the pit's design depth; the lesser total applies
    differential_mm: float | None = None  # between two points of one structure
    tilt_mm_per_m: float | None = None  # computed from those points
    source: str = ""
    author: str = ""
    structure: str = ""
    strut_level: int | None = None
    # The lower trigger levels go with this value's own total and rate. With neither, the project's shares apply.
    yellow_total: float | None = None
    orange_total: float | None = None
    yellow_rate_per_day: float | None = None
    orange_rate_per_day: float | None = None
    minimum: float | None = None  # a least force or a lowest water level, signed and in the unit of a reading
    maximum: float | None = None  # a highest water level, likewise
    loss_percent: float | None = None  # of a force's steady load

    @property
    def scope(self) -> Scope:
        return Scope(self.pit_id, self.point_id, self.structure, self.strut_level)

    def with_levels(self, totals: Iterable[float]) -> Self:
        yellow, orange, red = _three_levels(totals)
        return replace(self, yellow_total=yellow, orange_total=orange, total=red)

    def with_rate_levels(self, rates: Iterable[float]) -> Self:
        yellow, orange, red = _three_levels(rates)
        return replace(self, yellow_rate_per_day=yellow, orange_rate_per_day=orange, rate_per_day=red)

    def over(self, old: Self) -> Self:
        """With its blanks filled from the value that it replaces. Old levels stay only below the new red."""
        filled: dict[str, Any] = {name: getattr(old, name) for name in AMOUNTS if getattr(self, name) is None}
        for red, lower_levels in LOWER_LEVELS.items():
            if getattr(self, red) is None:
                continue
            is_restated = any(getattr(self, name) for name in lower_levels)
            is_overtaken = any((getattr(old, name) or 0) >= getattr(self, red) for name in lower_levels)
            if is_restated or is_overtaken:
                filled = {name: amount for name, amount in filled.items() if name not in lower_levels}
        return replace(self, **filled)


LOWER_LEVELS = {
    "total": ("yellow_total", "orange_total"),
    "rate_per_day": ("yellow_rate_per_day", "orange_rate_per_day"),
}
AMOUNTS = (
    "yellow_total",
    "orange_total",
    "total",
    "yellow_rate_per_day",
    "orange_rate_per_day",
    "rate_per_day",
    "heave_total",
    "heave_rate_per_day",
    "depth_percent",
    "differential_mm",
    "tilt_mm_per_m",
    "minimum",
    "maximum",
    "loss_percent",
)


def _three_levels(amounts: Iterable[float]) -> tuple[float | None, float | None, float]:
    """The greatest of one, two or three amounts is red. The lesser of two is yellow."""
    *lower, red = sorted(set(amounts))
    yellow = lower[0] if lower else None
    orange = lower[-1] if len(lower) > 1 else None
    return yellow, orange, red


def share_of(amounts: Any, limits: Any) -> Any:
    """How much of a limit is used."""
    return np.round(amounts / limits, _SHARE_DECIMALS)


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
        return np.maximum(share_of(-values, self.below), share_of(values, self.above))


class Triggers(NamedTuple):
    """The share of a control value at which each level starts. Infinity leaves a level out."""

    yellow: float = np.inf
    orange: float = np.inf
    red: float = 1.0

    def level_at(self, share: float) -> Level | None:
        return next((level for level in reversed(Level) if share >= self[level.rank]), None)

    def levels_of(self, bounds: Bounds) -> dict[Level, Bounds]:
        if not bounds.is_set:
            return {}
        # Six decimals undo the rounding of a share: 12 of 27 comes back as 12.
        return {
            level: Bounds(round(bounds.below * share, 6), round(bounds.above * share, 6))
            for level, share in zip(Level, self, strict=True)
            if share < np.inf
        }


@dataclass(frozen=True)
class Limit:
    """The control values in force for one point on one day. Infinity means no limit."""

    total: Bounds
    rate_per_day: Bounds
    differential_mm: float = np.inf
    tilt_mm_per_m: float = np.inf
    minimum: float = -np.inf
    maximum: float = np.inf
    loss_percent: float = USUAL_LOSS_PERCENT
    total_triggers: Triggers = Triggers()
    rate_triggers: Triggers = Triggers()
    has_own_levels: bool = False  # the total's were given as amounts, and are not the project's shares

    @cached_property
    def total_levels(self) -> dict[Level, Bounds]:
        """Lowest first, without those that are not in use."""
        return self.total_triggers.levels_of(self.total)

    @cached_property
    def rate_levels(self) -> dict[Level, Bounds]:
        return self.rate_triggers.levels_of(self.rate_per_day)

    def guards(self, total: float) -> bool:
        """Whether anything limits a point that stands there. A limit on heave says nothing of settlement."""
        return self.total.facing(total) < np.inf or self.minimum > -np.inf or self.maximum < np.inf
