"""The works as the things that drive movement: digging, an open pit, striking struts, and rain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.works import Stage, Weather
from settlement_gui.prediction.panel import Flags, Integers
from settlement_gui.prediction.schedule import WEATHER_CODES, CodedWorks

_LAGS_DAYS = (1, 2, 4, 10, 25)
_RAIN_LAGS_DAYS = (1, 4)
_RAIN_MEMORY_DAYS = 30
_USUAL_DEPTH_M = 10  # drivers are of order one for a pit of this depth
_USUAL_DIG_M_PER_DAY = 0.25
RAIN = slice(-len(_RAIN_LAGS_DAYS), None)  # among the drivers
DRIVER_COUNT = 3 * len(_LAGS_DAYS) + 1 + len(_RAIN_LAGS_DAYS)


@dataclass(frozen=True)
class Workload:
    """What a day of each kind of work weighs, in a pit of the usual depth."""

    digging: float = 0.5  # at the usual pace
    open_pit: float = 0.5  # soft ground creeps for as long as the formation has no slab
    striking: float = 0.2
    waiting: float = 0.03  # any day at all
    slab_days: float = 15  # a slab is cast bay by bay, and closes the pit over about this long
    lag_days: float = 3


WORKLOAD = Workload()


@dataclass(frozen=True, eq=False)
class Works:
    """For each front, which is a pit or a part of one with its own programme, day by day. All are running totals."""

    front_of: Integers  # each point's
    workload: Floats  # days by fronts: all kinds of work in one measure
    drivers: Floats  # days by fronts by drivers: each kind of work through each of several lags
    is_as_built: Flags  # days by fronts

    @classmethod
    def of(cls, schedules: Sequence[CodedWorks], front_of: Integers) -> "Works":
        depth_m = np.array([schedule.depth_m for schedule in schedules])
        removal = np.array([schedule.fields["brace_removal"] for schedule in schedules])
        slab = np.array([schedule.fields["bottom_slab"] for schedule in schedules])
        is_wet = np.array([schedule.weather == WEATHER_CODES[Weather.RAINY] for schedule in schedules])
        is_planned = np.array([schedule.is_planned for schedule in schedules])

        depth = np.nan_to_num(depth_m) / _USUAL_DEPTH_M
        dug, dug_squared = (
            np.nan_to_num(np.diff((depth_m / _USUAL_DEPTH_M) ** power, prepend=np.nan)).clip(0)
            for power in (1, 2)
        )
        is_striking = removal == Stage.ONGOING.rank
        # A log that goes straight to "finished" gives the striking one day.
        is_struck = np.diff((removal == Stage.FINISHED.rank).astype(int), prepend=1) > 0
        is_striking |= is_struck & ~np.roll(is_striking, 1, axis=1)
        has_no_slab = slab != Stage.FINISHED.rank
        openness = has_no_slab * (
            1 - np.cumsum(slab == Stage.ONGOING.rank, axis=1) / WORKLOAD.slab_days
        ).clip(0)

        daily = (
            WORKLOAD.digging * dug * _USUAL_DEPTH_M / _USUAL_DIG_M_PER_DAY
            + WORKLOAD.open_pit * openness
            + WORKLOAD.striking * is_striking
        )
        workload = _lagged(daily * depth + WORKLOAD.waiting, WORKLOAD.lag_days)
        drivers = [
            *(
                _lagged(steps, lag)
                for steps in (dug, dug_squared, is_striking * depth / 10)
                for lag in _LAGS_DAYS
            ),
            has_no_slab * depth / 100,
            *(_lagged(is_wet * depth / 30, lag) for lag in _RAIN_LAGS_DAYS),
        ]
        return cls(
            front_of,
            workload.cumsum(axis=1).T,
            np.ascontiguousarray(np.cumsum(drivers, axis=2).T),
            (~is_planned & ~np.isnan(depth_m)).T,
        )

    def rain_ahead(self, today: int, leads: Integers) -> Floats:
        """Leads by fronts by rain's drivers. Later weather is never looked at: it rains as over the last month."""
        now = self.drivers[today, :, RAIN]
        earlier = self.drivers[max(today - _RAIN_MEMORY_DAYS, 0), :, RAIN]
        return now + (now - earlier) / _RAIN_MEMORY_DAYS * leads[:, None, None]

    def first_change(self, other: "Works", days: int) -> int:
        """The first of these days on which the two differ, or else `days`."""
        # Each pair of fronts that some point is on. Splitting a pit into zones need not change its past.
        own, others = np.unique([self.front_of, other.front_of], axis=1)
        differs = (self.drivers[:days, own] != other.drivers[:days, others]).any(axis=2)
        differs |= self.workload[:days, own] != other.workload[:days, others]
        differs |= self.is_as_built[:days, own] != other.is_as_built[:days, others]
        return int(np.append(differs.any(axis=1), True).argmax())


def _lagged(steps: Floats, lag_days: float) -> Floats:
    """Through a first-order lag, along the last axis. A day's result depends on no later day, to the last bit."""
    kept = np.exp(-1 / lag_days)
    lagged = (1 - kept) * steps
    shift = 1
    while shift < steps.shape[-1]:  # each pass doubles how far back the sum reaches
        lagged[..., shift:] += kept**shift * lagged[..., :-shift]
        shift *= 2
    return lagged
