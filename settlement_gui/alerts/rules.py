"""The measured rules, each applied to every row of a stretch. They never depend on a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from settlement_gui.alerts.automated import Flags
from settlement_gui.alerts.stretch import Stretch
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import Limit, Triggers, share_of
from settlement_gui.domain.rates import DAY_S, Rows, Timeline
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.schedules import Schedule

NO_LEVEL = -1  # a rank below yellow's

# GB 50497: a rate above 70% of its limit three times in a row is an alarm. So is a building that tilts by
# more than 0.0001 of its height a day on three days in a row.
SUSTAINED_SHARE = 0.7
TILT_RATE_MM_PER_M = 0.1
_IN_A_ROW = 3
_SURVEY_SLACK_S = 6 * 3600  # a daily survey is not made at the same hour each day

_LOSS_TRIGGERS = Triggers(orange=round(2 / 3, 9))  # half the load, at the usual limit of three quarters
# A loss counts only from a load worth the name: this share of the control value, or without one this force.
LOADED_SHARE = 0.1
_LOADED_KN = 100

# One reading that leaves no more than this share of a steady value is not believed. A load comes and goes with the
# weather and the pumps, so it must go almost wholly. Movement is seldom undone, and a new mark may be read late.
LOAD_LEFT_SHARE = 0.15
_MOVEMENT_LEFT_SHARE = 0.6
# The fall must be this share of the limit or of a large step: on the real records, noise falls by 5 mm.
_LEAST_FALL_SHARE = 0.4
_LEAST_LOADS = {"kN": _LOADED_KN, "kPa": 10}

_RED_ONLY = Triggers()
_NEVER_RED = Triggers(orange=1, red=np.inf)


class Judged(NamedTuple):
    """One rule at each row."""

    rank: Rows  # of the level reached
    share: Floats
    amount: Floats
    limit: Floats
    trigger: Floats  # where the level reached starts

    def at(self, rows: Any) -> "Judged":
        return Judged(*(column[rows] for column in self))

    def or_worse(self, other: "Judged") -> "Judged":
        is_worse = (other.rank > self.rank) | ((other.rank == self.rank) & (other.share > self.share))
        return Judged(*(np.where(is_worse, theirs, ours) for theirs, ours in zip(other, self, strict=True)))


@dataclass(frozen=True, eq=False)
class RowLimits:
    """The limit that each row of a stretch is held to."""

    limits: Sequence[Limit]
    index: Rows

    @classmethod
    def of(cls, stretch: Stretch, day: date | None = None) -> Self:
        """Those of each row's own day; or of `day`, where that is later."""
        limits: list[Limit] = []
        offsets: dict[int, tuple[int, Schedule]] = {}
        for series in stretch.series:
            if id(series.schedule) not in offsets:
                offsets[id(series.schedule)] = len(limits), series.schedule
                limits += series.schedule.limits
        first_of_schedule = stretch.by_point(offsets[id(series.schedule)][0] for series in stretch.series)
        index = first_of_schedule.copy()
        days = (stretch.timeline.time_s // DAY_S).astype("datetime64[D]")
        if day:
            days = np.maximum(days, np.datetime64(day))
        for offset, schedule in offsets.values():
            if changes := schedule.starts[1:]:
                rows = np.flatnonzero(first_of_schedule == offset)
                index[rows] += np.array(changes, "datetime64[D]").searchsorted(days[rows], "right")
        return cls(limits, index)

    def column(self, pick: Callable[[Limit], Any]) -> Floats:
        """A number for each row, or several columns of them."""
        return np.array(list(map(pick, self.limits)), float).T[..., self.index]

    def any(self, test: Callable[[Limit], bool]) -> bool:
        return any(map(test, self.limits))


Measure = Callable[[Floats], tuple[Floats, Floats]]  # from amounts, to their limits and their shares of them


@dataclass(frozen=True, eq=False)
class Measurement:
    """What a rule measures at each row, and against what."""

    rule: Rule
    amount: Floats
    measure: Measure
    triggers: Any = _RED_ONLY  # three shares, or three columns of them

    def judged(self, amount: Floats) -> Judged:
        limit, share = self.measure(amount)
        share = np.where(np.isnan(share), 0, share)
        rank = np.full(len(share), NO_LEVEL)
        start = np.ones(len(share))
        for level_rank, level_start in enumerate(self.triggers):
            is_reached = share >= level_start
            rank[is_reached] = level_rank
            start = np.where(is_reached, level_start, start)
        return Judged(rank, share, amount, limit, limit * start)

    @cached_property
    def as_read(self) -> Judged:
        return self.judged(self.amount)

    def confirmed(self, stretch: Stretch) -> Judged:
        """An automated reading counts for no more than the one before it, so it takes two to raise a level."""
        if not stretch.is_automated.any():
            return self.as_read
        previous = stretch.timeline.before(self.amount)
        is_unconfirmed = stretch.is_automated & (self.judged(previous).share < self.as_read.share)
        return self.judged(np.where(is_unconfirmed, previous, self.amount))


def _both_ways(below: Floats, above: Floats) -> Measure:
    def measure(amount: Floats) -> tuple[Floats, Floats]:
        limit = np.where(amount > 0, above, below)
        return limit, share_of(np.abs(amount), limit)

    return measure


def _beyond(limit: Floats, side: int, scale: Floats) -> Measure:
    """The share is 1 at the limit, and grows by 1 with each `scale` beyond it."""
    return lambda amount: (limit, np.maximum(1 + share_of(side * (amount - limit), scale), 0))


def _flag(is_so: Flags, limit: Floats) -> Measure:
    return lambda _amount: (limit, is_so.astype(float))


def on_three_days(timeline: Timeline, is_so: Flags) -> Flags:
    """Whether it was so at each row, and at the readings that span the two days before."""
    lasting = is_so.copy()
    for days in range(1, _IN_A_ROW):
        lasting &= is_so[timeline.first_within(days * DAY_S + _SURVEY_SLACK_S)]
    return lasting


def _on_three_readings(timeline: Timeline, is_so: Flags) -> Flags:
    lasting = is_so.copy()
    for rows in range(1, _IN_A_ROW):
        lasting &= timeline.before(is_so.astype(float), rows) == 1
    return lasting


def gauges(stretch: Stretch, limits: RowLimits, is_history: bool = False) -> Iterator[Measurement]:
    """The total and the rate, then whichever other rules apply to any of the points."""
    below, above = limits.column(lambda limit: limit.total)
    triggers = limits.column(lambda limit: limit.total_triggers)
    yield Measurement(Rule.TOTAL, stretch.total, _both_ways(below, above), triggers)
    yield from _rate_gauges(stretch, limits, has_total_limit=below < np.inf)
    yield from _range_gauges(stretch, limits, is_history)
    yield from _loss_gauges(stretch, limits, above)
    if is_history:
        yield _zeroing_gauge(stretch, np.minimum(below, above))


def _range_gauges(stretch: Stretch, limits: RowLimits, is_history: bool) -> Iterator[Measurement]:
    if limits.any(lambda limit: limit.minimum > -np.inf):
        _recent_load, best_load = stretch.steady_loads
        minimum = limits.column(lambda limit: limit.minimum)
        is_least_force = ~np.isnan(best_load) & (minimum > 0)
        scale = np.where(is_least_force, minimum, 1)  # the least force itself, or a metre of water
        # A strut that was read before it was preloaded has not breached anything.
        value = np.where(is_history & (best_load < minimum), np.nan, stretch.value)
        yield Measurement(Rule.MINIMUM, value, _beyond(minimum, -1, scale))
    if limits.any(lambda limit: limit.maximum < np.inf):
        maximum = limits.column(lambda limit: limit.maximum)
        yield Measurement(Rule.MAXIMUM, stretch.value, _beyond(maximum, 1, np.ones(len(maximum))))


def _loss_gauges(stretch: Stretch, limits: RowLimits, total_limit: Floats) -> Iterator[Measurement]:
    recent_load, _best_load = stretch.steady_loads
    if np.isnan(recent_load).all():
        return
    least_kn = np.where(total_limit < np.inf, LOADED_SHARE * total_limit, _LOADED_KN)
    load = np.where(recent_load >= least_kn, recent_load, np.nan)
    lost_percent = np.clip(100 * (1 - stretch.value / load), 0, 100)
    allowed = limits.column(lambda limit: limit.loss_percent)
    yield Measurement(Rule.LOSS, lost_percent, _both_ways(allowed, allowed), _LOSS_TRIGGERS)


def _zeroing_gauge(stretch: Stretch, total_limit: Floats) -> Measurement:
    """The falls towards zero or through it, which `zeroed.py` turns into data alerts."""
    total = np.where(stretch.by_item(changes_sides), np.abs(stretch.total), stretch.total)
    previous = stretch.timeline.before(total)
    side = np.sign(previous)
    earlier = side * stretch.timeline.before(previous)
    size = np.abs(previous)
    steady = np.where(stretch.is_automated, np.minimum(size, earlier), np.fmin(size, earlier))
    left = side * total
    # A strut that fails just after it was preloaded has carried its load for one reading only.
    is_emptied = (size >= LOADED_SHARE * total_limit) & (left < _LOADED_KN) & ~stretch.is_automated
    steady = np.where(is_emptied & stretch.by_item(lambda item: item.is_force), size, steady)
    left_share = stretch.by_item(lambda item: LOAD_LEFT_SHARE if is_load(item) else _MOVEMENT_LEFT_SHARE)
    least_fall = np.minimum(stretch.by_item(_least_fall), _LEAST_FALL_SHARE * total_limit)
    has_fallen = (np.minimum(steady, steady - left) >= least_fall) & (left <= left_share * steady)
    return Measurement(Rule.ZEROED, stretch.total, _flag(has_fallen, total_limit), _NEVER_RED)


def changes_sides(item: Item) -> bool:
    """A hole's worst depth does so honestly, and so does a light strut in the cold. Their size is what falls."""
    return item.is_by_depth or item.is_force


def is_load(item: Item) -> bool:
    """A force or a pressure, which is read afresh each time and carries nothing on."""
    return item.unit in _LEAST_LOADS


def _least_fall(item: Item) -> float:
    """NaN for water, which comes back whenever the pumps stop."""
    if item.is_limited_by_change:
        return np.nan
    return _LEAST_LOADS.get(item.unit) or _LEAST_FALL_SHARE * (item.large_step or np.inf)


def _rate_gauges(stretch: Stretch, limits: RowLimits, has_total_limit: Flags) -> Iterator[Measurement]:
    timeline = stretch.timeline
    rate, fresh_rate = stretch.rates
    measure = _both_ways(*limits.column(lambda limit: limit.rate_per_day))
    yield Measurement(Rule.RATE, rate, measure, limits.column(lambda limit: limit.rate_triggers))

    fresh = Measurement(Rule.RATE, fresh_rate, measure).confirmed(stretch)
    is_fast = fresh.share > SUSTAINED_SHARE
    is_sustained = _on_three_readings(timeline, is_fast)
    if stretch.is_automated.any():  # three hourly rates are all but one and the same
        is_sustained = np.where(stretch.is_automated, on_three_days(timeline, is_fast), is_sustained)
    yield Measurement(Rule.SUSTAINED_RATE, fresh_rate, _flag(is_sustained, fresh.limit))

    is_tilt = stretch.by_item(lambda item: item is Item.TILT) & has_total_limit
    if is_tilt.any():
        tilt_limit = np.full(len(rate), TILT_RATE_MM_PER_M)
        tilting = Measurement(Rule.TILT_RATE, rate, _both_ways(tilt_limit, tilt_limit)).confirmed(stretch)
        share = np.sign(tilting.amount) * tilting.share
        is_tilting = on_three_days(timeline, share > 1) | on_three_days(timeline, share < -1)
        yield Measurement(Rule.TILT_RATE, rate, _flag(is_tilt & is_tilting, tilt_limit))
