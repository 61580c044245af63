"""Points that are leaving their loop behind, too slowly for any one step to show it."""

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.tracker import LatestSteps
from settlement_gui.prediction.panel import Groups

_SPANS_STEPS = 6, 12
_LATEST_STEPS = 3  # a departure goes on no faster than these did, so it ends when the point stops
_TIMES_THE_OTHERS = 2  # a point must outpace the rest of its loop by this factor,
_NOISES = 3  # and then by this many times the noise of a mean of its steps


class Departures:
    def __init__(self, loops: Groups) -> None:
        count = len(loops.of)
        self._loops = loops
        self._rates = np.zeros((max(_SPANS_STEPS), count))  # a day, latest first
        self.pace = np.zeros(count)  # a day, or zero for a point that keeps with its loop

    def observe(self, surveys: LatestSteps, step_noise: Floats) -> None:
        rate = surveys.step / surveys.step_days
        self._rates = np.where(surveys.has_step, np.vstack([rate, self._rates[:-1]]), self._rates)
        paces = [self._pace_over(steps, surveys, step_noise) for steps in _SPANS_STEPS]
        self.pace = fastest(*paces) * ~surveys.is_carried

    def _pace_over(self, steps: int, surveys: LatestSteps, step_noise: Floats) -> Floats:
        """The greatest step is left out, since one leap is no departure."""
        rates = self._rates[:steps]
        total = rates.sum(axis=0)
        way = np.sign(total)
        pace = (way * total - (way * rates).max(axis=0)) / (steps - 1)
        others_pace = way * self._loops.mean_of_others(total / steps, ~surveys.is_carried & (total != 0))
        least = _TIMES_THE_OTHERS * others_pace.clip(min=0) + _NOISES * step_noise / np.sqrt(steps)
        latest_pace = way * rates[:_LATEST_STEPS].mean(axis=0)
        return way * latest_pace.clip(0, pace) * (pace > least)


def fastest(*paces: Floats) -> Floats:
    """For each point, with its sign. Paces in opposite directions cancel."""
    return np.max(paces, axis=0).clip(min=0) + np.min(paces, axis=0).clip(max=0)
