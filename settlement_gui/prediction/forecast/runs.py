"""Points that are on the move, whatever the rest of their loop does.

Filters are chosen by the errors of a whole loop over weeks, so they are slow to believe one point that has started
to fail. A run needs no choosing: steps in one direction, each well beyond the survey's noise, will go on.
"""

from typing import NamedTuple

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.departures import fastest
from settlement_gui.prediction.forecast.errors import RecentErrors
from settlement_gui.prediction.forecast.filters import damped_days
from settlement_gui.prediction.forecast.tracker import LatestSteps
from settlement_gui.prediction.panel import Flags, Groups, Integers


class _Run(NamedTuple):
    steps: int
    noises: float  # each step is at least this many times the noise
    kept: float  # the share of its pace that is expected to go on


# One leap may be a blunder, so it is not carried on. But nothing is forecast to come back from it either.
_RUNS = _Run(1, 6, 0.01), _Run(2, 5, 0.6), _Run(3, 3, 1)
_RUN_STEPS = _RUNS[-1].steps
_DAMPING = 0.87  # the share of a run's pace that is kept each day
_FIRST_NOISE = 0.5  # assumed until there are steps to go by
_LEAST_NOISE = 0.02  # about the rounding of a reading
_NOISE_MEMORY = 0.95  # a reading
_PACE_MEMORY = 0.8  # for the pace before the run: about the five steps that precede it
_SPEEDING_UP = 2.0  # a run at this many times the pace before it is an acceleration
_LEAST_SPEEDING = 0.7  # scaled units a day; a lesser gain of pace is not worth an alert
_APART = 4.0  # a run at this many times its loop's mean pace is the point's own
_LEAST_LOOP = 3  # points; of two, neither can be said to have left the other


class Runs:
    def __init__(self, loops: Groups) -> None:
        count = len(loops.of)
        self._loops = loops
        self._rates = np.zeros((_RUN_STEPS, count))  # a day, latest first
        self._steps_seen = np.zeros(count, int)
        self._pace_before = np.zeros(count)
        self._noise = RecentErrors(loops, _NOISE_MEMORY)
        self.usual_noise = np.full(count, _FIRST_NOISE)
        self.full_pace = np.zeros(count)  # of a run of the greatest length
        self.pace = np.zeros(count)  # a day, or zero for a point with no run

    def observe(self, step: Floats, surveys: LatestSteps) -> None:
        has_step = surveys.has_step
        rate = step / surveys.step_days
        self._steps_seen = self._steps_seen + has_step
        leaving = self._steps_seen - _RUN_STEPS  # how many steps have now dropped out of the latest few
        weight = np.maximum(1 - _PACE_MEMORY, 1 / np.maximum(leaving, 1)) * has_step
        self._pace_before = self._pace_before + weight * (self._rates[-1] - self._pace_before)
        self._rates = np.where(has_step, np.vstack([rate, self._rates[:-1]]), self._rates)

        # Noise is how far a step strays from the pace of the two before. The start of a run must not swell it.
        stray = np.abs(rate - self._rates[1:].mean(axis=0))
        self._noise.add(np.minimum(stray, 3 * self.usual_noise), has_step, surveys.speaks)
        self.usual_noise = self._noise.mean(0.5, _FIRST_NOISE, 0.5) + _LEAST_NOISE

        paces = [self._pace_of(run) * ~surveys.is_carried for run in _RUNS]
        self.full_pace = paces[-1]
        self.pace = fastest(*paces)

    def _pace_of(self, run: _Run) -> Floats:
        """From the slowest step of each point's latest, or zero where they do not make such a run."""
        rates = self._rates[: run.steps]
        slowest = rates.min(axis=0).clip(min=0) + rates.max(axis=0).clip(max=0)
        return run.kept * slowest * (np.abs(slowest) > run.noises * self.usual_noise)

    @property
    def latest_pace(self) -> Floats:
        """A day, over the last two steps."""
        return self._rates[:2].mean(axis=0)

    def is_apart(self, surveys: LatestSteps) -> Flags:
        """Running far faster than the others of its loop."""
        loops = self._loops
        others_pace = loops.mean_of_others(np.abs(self._rates.mean(axis=0)), surveys.has_step)
        has_others = loops.sum(surveys.has_step)[loops.of] >= _LEAST_LOOP
        return has_others & (np.abs(self.pace) > _APART * others_pace)

    def accelerations(self) -> Floats:
        """(rate before, rate now) by points. NaN where a point is not speeding up."""
        before = np.maximum(self._pace_before * np.sign(self.full_pace), 0)
        is_faster = np.abs(self.full_pace) > np.maximum(_SPEEDING_UP * before, before + _LEAST_SPEEDING)
        has_before = self._steps_seen > _RUN_STEPS
        return np.where(is_faster & has_before, [self._pace_before, self._rates.mean(axis=0)], np.nan)


def least_moves(pace: Floats, leads: Integers, age_days: Floats) -> Floats:
    """Leads by points: how far each will go at least, if it is on the move at that pace."""
    moves = np.zeros((len(leads), len(pace)))
    moving = np.flatnonzero(pace)
    moves[:, moving] = pace[moving] * damped_days(_DAMPING, leads[:, None] + age_days[moving])
    return moves


def at_least(moves: Floats, least: Floats) -> Floats:
    """The moves, but no shorter than `least` in its direction."""
    return np.where((least - moves) * least > 0, least, moves)
