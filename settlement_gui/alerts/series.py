"""One point's readings, in the form that the rules take them."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.automated import automated, baseline
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.profiles import Profiles, extremes
from settlement_gui.domain.rates import DAY_S, Timeline
from settlement_gui.domain.readings import Floats, Readings, Status
from settlement_gui.domain.schedules import Schedule
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

Extremes = tuple[Floats, Floats]  # the lowest and the highest at each time

_LOSS_DAYS = 7  # a loss of force is counted against the steady load of this long before
_LOSS_READINGS = 3  # or of this many readings, where they are further apart
_UNLOADED_SHARE = 0.1  # below this share of its best steady load, a strut counts against that for good
_FALSE_ZERO_FROM_MM = 5  # a depth that has moved this far does not return to exactly zero in one survey
# These count at a depth that was never read, too. A dash there may only be a longer hole's row.
_OBSTRUCTIONS = Status.BLOCKED, Status.DESTROYED


@dataclass(frozen=True, eq=False)
class Hole:
    """A point that is read by depth. A depth that a survey missed keeps the value and the rate that it last had."""

    readings: Readings
    time_s: NDArray[np.int64]
    totals: Extremes
    rates: Extremes
    fresh_rates: Extremes  # of the depths that were read
    missed_m: Floats  # the depths that the last survey missed

    @classmethod
    def of(cls, readings: Readings, known: Self | None) -> Self:
        if known and _are_same(known.readings, readings):
            return cls(readings, known.time_s, known.totals, known.rates, known.fresh_rates, known.missed_m)
        profiles = _without_false_zeros(Profiles.of(readings))
        rates = _rates_per_day(profiles)
        is_obstructed = (readings.time == profiles.time[-1]) & np.isin(readings.status, _OBSTRUCTIONS)
        return cls(
            readings,
            profiles.time.view(np.int64),
            extremes(profiles.held(profiles.values)),
            extremes(profiles.held(rates)),
            extremes(rates),
            np.union1d(profiles.depths_m[profiles.is_missed[-1]], readings.depth_m[is_obstructed]),
        )


def _rates_per_day(profiles: Profiles) -> Floats:
    """Times by depths. Those of an in-place inclinometer pass over its bad shots, wherever no reading is missing."""
    timeline = Timeline.of_one(profiles.time)
    is_automated = automated(timeline)
    if not is_automated.any():
        return profiles.rates_per_day
    baselines = baseline(timeline, profiles.values, is_automated)
    rates = np.column_stack(list(map(timeline.rates_per_day, profiles.values.T, baselines.T)))
    return np.where(np.isnan(rates), profiles.rates_per_day, rates)


def _without_false_zeros(profiles: Profiles) -> Profiles:
    """A report's formulas give exactly zero for the depths that the probe did not reach."""
    values = profiles.values
    is_zero = values == 0
    if not is_zero[1:].any():
        return profiles
    rows = np.where(is_zero | np.isnan(values), 0, np.arange(len(values))[:, None])
    last_moved = np.take_along_axis(values, np.maximum.accumulate(rows, axis=0), axis=0)
    is_false = is_zero & (np.abs(last_moved) >= _FALSE_ZERO_FROM_MM)
    return replace(
        profiles, values=np.where(is_false, np.nan, values), is_marked=profiles.is_marked | is_false
    )


def _are_same(old: Readings, new: Readings) -> bool:
    names = "time", "depth_m", "value", "status"
    return all(getattr(old, name).tobytes() == getattr(new, name).tobytes() for name in names)


def _worse_of(both: Extremes, bounds: Bounds) -> Floats:
    low, high = both
    if not bounds.is_set:
        return np.where(high >= -low, high, low)
    return np.where(high / bounds.above >= -low / bounds.below, high, low)


class Series(NamedTuple):
    """A value for each time that the point was read, of which there is at least one."""

    point: Point
    schedule: Schedule
    time_s: NDArray[np.int64]
    total: Floats  # in the unit of the limit
    value: Floats  # in the unit of a reading
    hole: Hole | None = None

    @classmethod
    def of(cls, site: Snapshot, point: Point, known: Self | None = None) -> Self | None:
        """None for a point that has never been read. What `known` has already worked out is not done again."""
        schedule = site.schedule(point.id)
        if point.item.is_by_depth:
            readings = site.readings_of(point.id)
            if not (readings.status == Status.OK).any():
                return None
            hole = Hole.of(readings, known.hole if known else None)
            total = _worse_of(hole.totals, schedule.limits[-1].total)
            return cls(point, schedule, hole.time_s, total, total, hole)
        time, value = site.track(point.id)
        if not len(time):
            return None
        total = site.movement(point.id).value if point.item.is_limited_by_change else value
        return cls(point, schedule, time.view(np.int64), total, value)

    def hole_rates(self, hole: Hole) -> tuple[Floats, Floats]:
        """At the worst depth: with the missed depths, and without them."""
        bounds = self.schedule.limits[-1].rate_per_day
        return _worse_of(hole.rates, bounds), _worse_of(hole.fresh_rates, bounds)

    def steady_load(self) -> tuple[Floats, Floats]:
        """At each reading of a force: the load that a loss is counted against, and the best so far.

        A load is steady once two readings in a row have carried it, so that one wild reading sets no mark.
        """
        timeline = Timeline(self.time_s, np.array([len(self.time_s)]))
        previous = timeline.before(self.value)
        steady = np.nan_to_num(np.fmin(previous, timeline.before(previous)))
        rows = np.arange(len(steady))
        firsts = np.minimum(
            timeline.first_within(_LOSS_DAYS * DAY_S), np.maximum(rows + 1 - _LOSS_READINGS, 0)
        )
        spans = np.column_stack([firsts, rows + 1]).ravel()
        recent = np.maximum.reduceat(np.append(steady, 0), spans)[::2]
        best = np.maximum.accumulate(steady)
        return np.where(self.value < _UNLOADED_SHARE * best, best, recent), best

    def rows_in_common(self, old: Self) -> int:
        """How many of the first rows are judged alike in both."""
        if old.point.item is not self.point.item or old.schedule != self.schedule:
            return 0
        pairs = [(old.time_s, self.time_s), (old.total, self.total)]
        if self.value is not self.total:
            pairs.append((old.value, self.value))
        if self.hole and old.hole:
            pairs += zip(old.hole_rates(old.hole), self.hole_rates(self.hole), strict=True)
        common = min(len(old.time_s), len(self.time_s))
        for before, now in pairs:
            if before[:common].tobytes() != now[:common].tobytes():
                is_different = before[:common].view(np.int64) != now[:common].view(np.int64)
                common = int(is_different.argmax())
        return common
