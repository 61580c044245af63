"""Where points are heading, from their readings alone.

A point's movement is split into its share of what its whole loop does, and what is its own. The first is a
steady signal and the second is mostly survey noise, so each gets its own bank of filters.
"""

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.filters import FilterBank, Weighting
from settlement_gui.prediction.forecast.tracker import LatestSteps
from settlement_gui.prediction.panel import Flags, Groups, Integers

LOOP_WEIGHTING = Weighting(sharpness=6, own_share=0.8, memory=0.98, doubts_reversal=True)
OWN_WEIGHTING = Weighting(sharpness=60, own_share=0.2, memory=0.95)
_SHARE_PRIOR = 150  # how much squared movement of the loop it takes to believe that a point's share is not 1
_GREATEST_SHARE = 3  # a point that moves more than this many times its loop is moving on its own
_STEP_MEMORY = 0.7  # steps are summed over a few readings before they are compared, to quieten survey noise
_SHARE_MEMORY = 0.99  # a reading
_TOMORROW = np.array([1])


class Trend:
    def __init__(self, loops: Groups, items: Groups) -> None:
        count = len(loops.of)
        item_of_loop = np.zeros(loops.count, int)
        item_of_loop[loops.of] = items.of
        self._loops = loops
        self._loop_bank = FilterBank(Groups(item_of_loop.tolist()), LOOP_WEIGHTING)
        self._own_bank = FilterBank(loops, OWN_WEIGHTING)
        self._loop_then = np.zeros(count)  # the loop's mean movement so far, when each point was last read
        self._own = np.zeros(count)
        self.share = np.ones(count)  # of its loop's movement, that each point makes
        self._recent_steps = np.zeros((2, count))  # the point's and the loop's
        self._products = np.zeros((2, count))

    def observe(self, step: Floats, surveys: LatestSteps, is_apart: Flags) -> None:
        """A point that `is_apart` is going its own way, and says nothing of the rest of its loop."""
        loops = self._loops
        speaks = surveys.speaks & ~is_apart
        is_guide = speaks & surveys.has_step
        has_guides = loops.sum(is_guide) > 0
        loop_now = loops.mean(self._loop_then + step, is_guide)
        if (surveys.is_fresh & ~has_guides[loops.of]).any():
            # As while a survey is being typed in: the loop is taken to be where it was expected.
            loop_now = np.where(has_guides, loop_now, self._loop_bank.predict(_TOMORROW)[0])
        is_loop_read = loops.sum(speaks) > 0
        self._loop_bank.observe(loop_now, is_loop_read, is_loop_read)

        loop_step = np.where(surveys.has_step, loop_now[loops.of] - self._loop_then, 0)
        self._loop_then = np.where(surveys.is_fresh, loop_now[loops.of], self._loop_then)
        self._own = self._own + step - self.share * loop_step
        self._own_bank.observe(self._own, surveys.is_fresh, speaks)
        self._learn_share(step, loop_step, is_guide)

    def moves(self, leads: Integers) -> Floats:
        """Leads by points, from each point's last fresh reading."""
        loop_moves = self._loop_bank.predict(leads)[:, self._loops.of] - self._loop_then
        own_moves = self._own_bank.predict(leads) - self._own
        return self.share * loop_moves + own_moves

    def _learn_share(self, step: Floats, loop_step: Floats, chosen: Flags) -> None:
        recent = _STEP_MEMORY * self._recent_steps + [step, loop_step]
        self._recent_steps = np.where(chosen, recent, self._recent_steps)
        self._products = np.where(chosen, _SHARE_MEMORY * self._products + recent * recent[1], self._products)
        with_loop, of_loop = self._products + _SHARE_PRIOR
        self.share = np.clip(with_loop / of_loop, 0, _GREATEST_SHARE)
