"""A few readings do not speak for their whole loop, as when a survey is still being typed in.

The points that have been read follow their readings. The rest wait, on the forecast from before.
"""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.bands import Banded
from settlement_gui.prediction.panel import Panel

_LEAST_SHARE = 0.4  # of the points that are usually read
_MEMORY = 0.8  # so that a loop that shrinks for good is soon whole again
_LONGEST_WAIT_DAYS = 14


class Waiting:
    def __init__(self, panel: Panel, days: int) -> None:
        self._panel, self._loops, self._days = panel, panel.loops, days
        self.surveyed_day = np.zeros(self._loops.count, int)  # when each loop was last read in earnest
        self._usual_count = np.zeros(self._loops.count)
        self._since = np.full(
            len(panel.points), -1
        )  # the day of the forecast that each point waits on, if any
        self._held_mm: dict[int, list[Floats]] = {}

    def before_observing(self, day: int, bands: Sequence[Banded]) -> None:
        is_read, of = ~np.isnan(self._panel.values_mm[:, day]), self._loops.of
        count = self._loops.sum(is_read)
        is_surveyed = (count > 0) & (count >= _LEAST_SHARE * self._usual_count)
        self._usual_count = np.maximum(count, self._usual_count * np.where(count > 0, _MEMORY, 1))
        self.surveyed_day[is_surveyed] = day
        if (starts := (count > 0)[of] & ~is_surveyed[of] & ~is_read & (self._since < 0)).any():
            reach = self._days + min(_LONGEST_WAIT_DAYS, len(self._panel.days) - day)
            self._held_mm[day - 1], self._since[starts] = [each.forecast(reach) for each in bands], day - 1
        self._since[is_read | is_surveyed[of] | (day - self._since > _LONGEST_WAIT_DAYS)] = -1
        self._held_mm = {since: held for since, held in self._held_mm.items() if since in self._since}

    def forecasts(self, today: int, bands: Sequence[Banded]) -> list[Floats]:
        """As `Banded.forecast` gives them, for each."""
        found = [each.forecast(self._days) for each in bands]
        for since, held in self._held_mm.items():
            rows, leads = self._since == since, slice(today - since, today - since + self._days + 1)
            for fresh_mm, held_mm in zip(found, held, strict=True):
                fresh_mm[:, rows] = held_mm[:, rows, leads]
        return found
