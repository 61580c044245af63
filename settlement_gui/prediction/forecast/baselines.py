"""The two forecasts that need no model, against which every other is shown, and the band that any such gets."""

from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.prediction.forecast.bands import Bands
from settlement_gui.prediction.forecast.errors import Pending
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS, LatestSteps, Projection
from settlement_gui.prediction.forecast.works import Works
from settlement_gui.prediction.panel import Flags, Groups, Integers

_WEEK_DAYS = 7


class Predictor(Protocol):
    """A model that gives values alone."""

    def observe(self, values: Floats) -> None: ...

    def predict(self, leads: Integers) -> Floats:
        """Leads by points."""


class Banded:
    """Makes a tracker of a predictor, by giving it a band from its own errors."""

    def __init__(self, predictor: Predictor, points: Sequence[Point], first_day: int = 0) -> None:
        """Days before `first_day` are passed over."""
        loops = Groups([(point.pit_id, point.item) for point in points])
        self._predictor = predictor
        self._days_to_pass = first_day
        self._surveys = LatestSteps(loops)
        self._bands = Bands(loops, Groups([point.item for point in points]))
        self._pending = Pending(CHECKED_LEADS, (2, len(points)))

    def observe(self, values: Floats, works: Works) -> None:
        if self._days_to_pass:
            self._days_to_pass -= 1
            return
        self._surveys.observe(values)
        forecast, moves = self._pending.due().transpose(1, 0, 2)
        self._bands.observe(self._surveys, values - forecast, moves, np.ones(len(values), bool))
        self._predictor.observe(values)
        ahead = self._predictor.predict(CHECKED_LEADS)
        self._pending.add(np.stack([ahead, ahead - self._surveys.last], axis=1))

    def project(self, leads: Integers, works: Works, is_planned: Flags) -> Projection:
        last = self._surveys.last
        return Projection(self._bands.around(last, self._predictor.predict(leads) - last, leads))


class NoChange:
    def __init__(self, count: int) -> None:
        self._last = np.full(count, np.nan)

    def observe(self, values: Floats) -> None:
        self._last = np.where(np.isnan(values), self._last, values)

    def predict(self, leads: Integers) -> Floats:
        return np.tile(self._last, (len(leads), 1))


class WeekLine:
    """A ruler laid through each point's last reading and the one that stood a week before it."""

    def __init__(self, count: int) -> None:
        self._day = 0
        self._last = np.full((2, count), np.nan)  # each point's last day and value
        self._week: deque[Floats] = deque([self._last], maxlen=_WEEK_DAYS)
        self._rate = np.zeros(count)

    def observe(self, values: Floats) -> None:
        self._day += 1
        is_read = ~np.isnan(values)
        then_day, then_value = self._week[0]
        self._rate = np.where(
            is_read, np.nan_to_num((values - then_value) / (self._day - then_day)), self._rate
        )
        self._last = np.where(is_read, [np.full(len(values), self._day), values], self._last)
        self._week.append(self._last)

    def predict(self, leads: Integers) -> Floats:
        last_day, last_value = self._last
        return last_value + self._rate * (self._day - last_day + leads[:, None])
