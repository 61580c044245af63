"""What every model is to the forecaster: something that is fed one day at a time, and so cannot see its own future.

Trackers work in scaled units, in which an ordinary day's movement of any item is of the order of one, as it is for
settlement in mm. Arrays have the points on their last axis.
"""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from settlement_gui.domain.forecast import LogRecord
from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.works import Works
from settlement_gui.prediction.panel import Flags, Groups, Integers

CHECKED_LEADS = np.array([1, 3, 7, 14, 28])  # days ahead at which forecasts are scored as readings arrive

# How much of each unit an instrument moves in a lively day.
_SCALES = {"mm": 1.0, "m": 0.2, "kN": 100.0, "kPa": 3.0, "mm/m": 0.1}
_CRACK_SCALE_MM = 0.1
_CARRIED_REPEATS = 2  # a value repeated exactly this often may be carried forward
_LEAST_SURVEY_SHARE = 0.4  # of a loop's usual points; fewer do not speak for the loop
_USUAL_COUNT_MEMORY = 0.8  # so that a loop that shrinks for good is soon whole again


def scale_of(item: Item) -> float:
    """How much of the item's unit is one scaled unit."""
    return _CRACK_SCALE_MM if item.direction is Direction.OPENING else _SCALES[item.unit]


@dataclass(frozen=True, eq=False)
class Projection:
    """A tracker's forecast, from the day that it last observed."""

    bands: Floats  # (value, lower, upper) by leads by points
    is_carried: Flags | None = None  # its value is only being repeated, and it may be elsewhere by now
    rates: Floats | None = None  # (before, now) by points, a day; NaN unless it is speeding up
    at_rest: list[Item] = field(default_factory=list)  # items that are forecast no better than "no change"
    missed_day: Integers | None = None  # of its loop's last survey, if the point was not read since; else -1
    at_latest_pace: Floats | float = np.nan  # each point at the last lead, at the pace of its last two steps
    log_records: dict[Item, LogRecord] = field(default_factory=dict)


class Tracker(Protocol):
    def observe(self, values: Floats, works: Works) -> None:
        """The next day's value of each point, NaN where it was not read. It uses the works up to that day."""

    def project(self, leads: Integers, works: Works, is_planned: Flags) -> Projection:
        """`is_planned` marks the points whose works are known for the days ahead."""


class LatestSteps:
    """Each point's latest step between readings, and what that step is worth as evidence."""

    def __init__(self, loops: Groups) -> None:
        count = len(loops.of)
        self.loops = loops
        self.day = -1
        self.last = np.full(count, np.nan)  # each point's last value
        self.age_days = np.zeros(count)  # since its last fresh value
        self.step = np.zeros(count)  # zero unless it has a step today
        self.step_days = np.ones(count)
        self.is_fresh = np.zeros(count, bool)  # read today, and not a value carried forward
        self.has_step = np.zeros(count, bool)  # fresh, and read before
        self.is_carried = np.zeros(count, bool)
        self.is_surveyed = np.zeros(loops.count, bool)  # the loop was read today in earnest
        self.speaks = np.zeros(count, bool)  # fresh, in such a survey
        self.missed_day = np.full(count, -1)  # the last such survey that it missed, until it is read again
        self._repeats = np.zeros(count, int)
        self._usual_count = np.zeros(loops.count)

    def observe(self, values: Floats) -> None:
        self.day += 1
        is_read = ~np.isnan(values)
        self._repeats = np.where(is_read, (self._repeats + 1) * (values == self.last), self._repeats)
        self.is_carried = self._repeats >= _CARRIED_REPEATS
        self.is_fresh = is_read & ~self.is_carried
        self.has_step = self.is_fresh & ~np.isnan(self.last)
        self.step = np.where(self.has_step, values - self.last, 0)
        self.step_days = self.age_days + 1
        self.age_days = np.where(self.is_fresh, 0, self.step_days)
        self.last = np.where(is_read, values, self.last)

        count = self.loops.sum(is_read)
        self.is_surveyed = (count > 0) & (count >= _LEAST_SURVEY_SHARE * self._usual_count)
        fading = np.where(count > 0, _USUAL_COUNT_MEMORY, 1)
        self._usual_count = np.maximum(count, self._usual_count * fading)
        self.speaks = self.is_fresh & self.is_surveyed[self.loops.of]
        missed_day = np.where(self.is_surveyed[self.loops.of], self.day, self.missed_day)
        self.missed_day = np.where(is_read, -1, missed_day)
