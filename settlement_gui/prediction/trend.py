"""The default forecast from readings alone.

A point's movement is split into its share of what its whole loop does, and what is its own. The first is a
steady signal and the second is mostly survey noise, so each gets its own bank of filters.
"""

from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.filters import FilterBank, Weighting
from settlement_gui.prediction.panel import Groups

_FROZEN_REPEATS = 2  # a value repeated exactly this often is being carried forward, or has stopped
_SHARE_PRIOR_MM2 = 10  # how much movement of the loop it takes to believe that a point's share is not 1


@dataclass(frozen=True)
class Tuning:
    """The `accuracy` benchmark varies these, leaving one record out."""

    loop_sharpness: float = 8
    own_sharpness: float = 60
    loop_memory: float = 0.98


class TrendTracker:
    def __init__(self, loops: Groups, tuning: Tuning = Tuning()) -> None:
        count = len(loops.of)
        self._loops = loops
        self._loop_bank = FilterBank(
            Groups([0] * loops.count),
            Weighting(tuning.loop_sharpness, 0.8, tuning.loop_memory, doubts_heave=True),
        )
        self._own_bank = FilterBank(loops, Weighting(tuning.own_sharpness, 0.2, 0.95))
        self._last_mm = np.full(count, np.nan)
        self._loop_mm = np.zeros(loops.count)  # each loop's mean movement so far
        self._loop_then_mm = np.zeros(count)  # the same, when each point was last read
        self._own_mm = np.zeros(count)
        self._repeats = np.zeros(count, int)
        self._share = np.ones(count)
        self._recent_mm = np.zeros(
            (2, count)
        )  # the point's and the loop's movement over the last few readings
        self._products = np.zeros((2, count))
        self._predicted: dict[int, Floats] = {}

    @property
    def is_frozen(self) -> np.ndarray:
        return self._repeats >= _FROZEN_REPEATS

    def observe(self, values_mm: Floats) -> None:
        self._predicted = {}
        loops, is_read = self._loops, ~np.isnan(values_mm)
        has_step = is_read & ~np.isnan(self._last_mm)
        step_mm = np.where(has_step, values_mm - self._last_mm, 0)
        self._repeats = np.where(
            has_step, np.where(np.abs(step_mm) < 1e-9, self._repeats + 1, 0), self._repeats
        )
        is_live = has_step & ~self.is_frozen
        self._loop_mm = np.where(
            loops.sum(is_live) > 0, loops.mean(self._loop_then_mm + step_mm, is_live), self._loop_mm
        )
        loop_step_mm = has_step * (self._loop_mm[loops.of] - self._loop_then_mm)
        self._own_mm += step_mm - self._share * loop_step_mm
        self._loop_then_mm = np.where(is_read, self._loop_mm[loops.of], self._loop_then_mm)
        self._last_mm = np.where(is_read, values_mm, self._last_mm)
        self._loop_bank.observe(np.where(loops.sum(is_read) > 0, self._loop_mm, np.nan))
        self._own_bank.observe(np.where(is_read, self._own_mm, np.nan), ~self.is_frozen)

        self._recent_mm = np.where(has_step, 0.7 * self._recent_mm + [step_mm, loop_step_mm], self._recent_mm)
        self._products = np.where(
            has_step, 0.97 * self._products + self._recent_mm * self._recent_mm[1], self._products
        )
        self._share = np.clip(
            (self._products[0] + _SHARE_PRIOR_MM2) / (self._products[1] + _SHARE_PRIOR_MM2), 0, 3
        )

    def predict(self, lead_days: int) -> Floats:
        if lead_days not in self._predicted:  # the band and the plan's model ask for the same leads
            loop_mm = self._loop_bank.predict(lead_days)[self._loops.of] - self._loop_then_mm
            own_mm = self._own_bank.predict(lead_days) - self._own_mm
            self._predicted[lead_days] = self._last_mm + np.where(
                self.is_frozen, 0, self._share * loop_mm + own_mm
            )
        return self._predicted[lead_days]
