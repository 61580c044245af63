"""Which control values are in force for a point, on each day of the job."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import (
    LOWER_LEVELS,
    USUAL_LOSS_PERCENT,
    Bounds,
    ControlValue,
    Limit,
    Scope,
    Triggers,
    share_of,
)
from settlement_gui.domain.site import Pit, Point

_MOST_REMEMBERED = 50_000  # schedules: a large site may give each of its points a control value of its own


class Schedule(NamedTuple):
    """A point's limits through the job."""

    starts: tuple[date, ...]  # the first is date.min
    limits: tuple[Limit, ...]

    def on(self, day: date) -> Limit:
        if len(self.starts) == 1:
            return self.limits[0]
        return self.limits[sum(start <= day for start in self.starts) - 1]


class Schedules:
    """Looks up the schedules of one snapshot's points."""

    def __init__(self, values: Iterable[ControlValue], pits: Mapping[int, Pit], usual: Triggers) -> None:
        self._pits = pits
        self._usual = usual
        # By item, and by point where the value is one point's own.
        self._values: dict[tuple[Item, int | None], list[ControlValue]] = defaultdict(list)
        for value in values:
            self._values[value.item, value.point_id].append(value)
        self._by_point: dict[int, Schedule] = {}
        self._by_kind_of_point: dict[tuple[object, ...], Schedule] = {}

    def applicable(self, point: Point) -> list[ControlValue]:
        wider = (value for value in self._values.get((point.item, None), ()) if value.scope.covers(point))
        return [*wider, *self._values.get((point.item, point.id), ())]

    def replaced_by(self, value: ControlValue) -> ControlValue | None:
        rivals = self._values.get((value.item, value.point_id), ())
        return next((old for old in rivals if (old.scope, old.start) == (value.scope, value.start)), None)

    def of_point(self, point: Point) -> Schedule:
        if schedule := self._by_point.get(point.id):
            return schedule
        own_id = point.id if (point.item, point.id) in self._values else None
        kind = point.item, point.pit_id, point.structure, point.strut_level, own_id
        if kind not in self._by_kind_of_point:
            depth_m = self._pits[point.pit_id].depth_m
            self._by_kind_of_point[kind] = _schedule(tuple(self.applicable(point)), depth_m, self._usual)
        self._by_point[point.id] = self._by_kind_of_point[kind]
        return self._by_point[point.id]


@lru_cache(maxsize=_MOST_REMEMBERED)
def _schedule(applicable: tuple[ControlValue, ...], depth_m: float | None, usual: Triggers) -> Schedule:
    starts = (date.min, *sorted({value.start for value in applicable if value.start}))
    return _shared(Schedule(starts, tuple(limit_in_force(applicable, day, depth_m, usual) for day in starts)))


@lru_cache(maxsize=_MOST_REMEMBERED)
def _shared(schedule: Schedule) -> Schedule:
    """Equal schedules become one object, so that what is worked out for one serves all its points."""
    return schedule


class _Chosen(NamedTuple):
    amount: float = np.inf
    value: ControlValue | None = None

    @property
    def narrowness(self) -> tuple[bool, bool, bool]:
        return (self.value.scope if self.value else Scope()).narrowness


def limit_in_force(
    applicable: Iterable[ControlValue], day: date, depth_m: float | None, usual: Triggers = Triggers()
) -> Limit:
    """Each amount comes from the narrowest scope that sets it, then the latest start, then the strictest."""
    started = [value for value in applicable if (value.start or date.min) <= day]
    total = _chosen(started, "total")
    rate = _chosen(started, "rate_per_day")
    by_depth = _chosen(started, "depth_percent")
    depth_mm = (depth_m or np.inf) * 1000
    by_depth = by_depth._replace(amount=by_depth.amount * depth_mm / 100)
    least = by_depth if by_depth.amount < total.amount else total
    own_triggers = _own_triggers(total.value, "total", least.amount)
    minimum = _chosen(started, "minimum", stricter=1)
    loss = _chosen(started, "loss_percent")
    return Limit(
        total=_bounds(least, _chosen(started, "heave_total")),
        rate_per_day=_bounds(rate, _chosen(started, "heave_rate_per_day")),
        differential_mm=_chosen(started, "differential_mm").amount,
        tilt_mm_per_m=_chosen(started, "tilt_mm_per_m").amount,
        minimum=minimum.amount if minimum.value else -np.inf,
        maximum=_chosen(started, "maximum").amount,
        loss_percent=loss.amount if loss.value else USUAL_LOSS_PERCENT,
        total_triggers=own_triggers or usual,
        rate_triggers=_own_triggers(rate.value, "rate_per_day", rate.amount) or usual,
        has_own_levels=own_triggers is not None,
    )


def _chosen(values: Sequence[ControlValue], name: str, stricter: int = -1) -> _Chosen:
    """`stricter` is the direction in which an amount becomes stricter."""

    def precedence(value: ControlValue) -> tuple[object, ...]:
        lower_levels = [-(getattr(value, level) or np.inf) for level in LOWER_LEVELS.get(name, ())]
        return value.scope.narrowness, value.start or date.min, stricter * getattr(value, name), lower_levels

    given = [value for value in values if getattr(value, name) is not None]
    if not given:
        return _Chosen()
    best = max(given, key=precedence)
    return _Chosen(getattr(best, name), best)


def _bounds(both_ways: _Chosen, heave: _Chosen) -> Bounds:
    """A wider scope's value for heave never loosens a narrower scope's limit."""
    if heave.value is None or both_ways.narrowness > heave.narrowness:
        return Bounds(both_ways.amount, min(both_ways.amount, heave.amount))
    return Bounds(both_ways.amount, heave.amount)


def _own_triggers(value: ControlValue | None, name: str, red: float) -> Triggers | None:
    amounts = [getattr(value, level, None) for level in LOWER_LEVELS[name]]
    if not any(amounts):
        return None
    yellow, orange = (
        float(share_of(amount, red)) if amount and amount < red else np.inf for amount in amounts
    )
    return Triggers(yellow, orange)
