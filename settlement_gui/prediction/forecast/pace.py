"""The plain works model: a loop goes on moving as much for each unit of work as it lately has.

It has one number to learn for each loop, so it serves on a real pit, where a log is only a rough account of the work.
"""

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.tracker import LatestSteps
from settlement_gui.prediction.forecast.works import Works
from settlement_gui.prediction.panel import Groups

_MEMORY_DAYS = 30
_PRIOR_WORK = 0.1  # a day; until there has been more than this, movement is not put down to it
_BUSYNESS_MEMORY_DAYS = 7
_IDLE_WORK = 0.05  # a day; keeps a ratio of two idle spells at one
_FULL_WEIGHT = 0.65  # of the pace against the trend, four weeks ahead and beyond
_FULL_WEIGHT_DAYS = 28
_WEIGHT_GROWTH = 0.6  # before then the weight grows as the lead to this power


class Pace:
    def __init__(self, loops: Groups) -> None:
        count = len(loops.of)
        self._loops = loops
        self._daily = np.zeros((2, count))  # fading means of each point's movement and of the work
        self.work_then = np.zeros(count)  # the running total, when each point was last read
        self.per_work = np.zeros(count)
        self.busyness = np.zeros(count)  # the work of a recent day

    def observe(self, surveys: LatestSteps, works: Works, share: Floats) -> None:
        """`share` is each point's part in its loop's movement."""
        work = works.workload[surveys.day, works.front_of]
        todays_work = work - works.workload[max(surveys.day - 1, 0), works.front_of]
        self.busyness = self.busyness + (todays_work - self.busyness) * -np.expm1(-1 / _BUSYNESS_MEMORY_DAYS)

        is_learnt = surveys.has_step & works.is_as_built[surveys.day, works.front_of]
        news = np.array([surveys.step, work - self.work_then]) / surveys.step_days
        weight = -np.expm1(-surveys.step_days / _MEMORY_DAYS) * is_learnt
        self._daily = self._daily + weight * (news - self._daily)
        self.work_then = np.where(surveys.is_fresh, work, self.work_then)

        is_live = (self._daily[1] > 0) & ~surveys.is_carried & (surveys.age_days < _MEMORY_DAYS)
        loop_moved, loop_worked = self._loops.mean(self._daily, is_live)[:, self._loops.of]
        self.per_work = share * loop_moved / (loop_worked + _PRIOR_WORK)


def paced_moves(
    trend_moves: Floats, per_work: Floats, busyness: Floats, work: Floats, days: Floats
) -> Floats:
    """The trend, eased where less `work` lies in the `days` ahead than of late, blended with the pace."""
    easing = np.sqrt(np.clip((work / days + _IDLE_WORK) / (busyness + _IDLE_WORK), 0, 1))
    weight = _FULL_WEIGHT * np.minimum(days / _FULL_WEIGHT_DAYS, 1) ** _WEIGHT_GROWTH
    return (1 - weight) * easing * trend_moves + weight * per_work * work
