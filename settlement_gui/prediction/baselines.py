"""The two forecasts that need no model, against which every other is shown."""

from collections import deque

import numpy as np

from settlement_gui.domain.readings import Floats


class NoChange:
    def __init__(self, count: int) -> None:
        self._last_mm = np.full(count, np.nan)

    def observe(self, values_mm: Floats) -> None:
        self._last_mm = np.where(np.isnan(values_mm), self._last_mm, values_mm)

    def predict(self, lead_days: int) -> Floats:
        return self._last_mm


class WeekLine:
    """A ruler laid through each point's last reading and the one that stood a week before it."""

    def __init__(self, count: int) -> None:
        self._day = 0
        self._last = np.full((2, count), np.nan)  # each point's last day and value
        self._week: deque[Floats] = deque([self._last], maxlen=7)
        self._rate = np.zeros(count)

    def observe(self, values_mm: Floats) -> None:
        self._day += 1
        is_read = ~np.isnan(values_mm)
        then_day, then_mm = self._week[0]
        self._rate = np.where(
            is_read, np.nan_to_num((values_mm - then_mm) / (self._day - then_day)), self._rate
        )
        self._last = np.where(is_read, [np.full(len(values_mm), self._day), values_mm], self._last)
        self._week.append(self._last)

    def predict(self, lead_days: int) -> Floats:
        return self._last[1] + self._rate * (self._day - self._last[0] + lead_days)
