"""Keeping a tracker's state between forecasts, so that only the days that changed are fed again."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.inputs import Inputs
from settlement_gui.prediction.forecast.tracker import Tracker
from settlement_gui.prediction.forecast.works import Works

# Besides the day asked for, the last two multiples of each of these are kept: at most seven states in all.
# A step back then costs a few days, and an edit of last month a few weeks.
_SPACINGS_DAYS = (4, 24, 120)


class Replay:
    """Each kept state is exactly what feeding that many days from the start would give."""

    def __init__(self) -> None:
        self._layout: object = None
        self._values = np.empty((0, 0))
        self._works: Works | None = None
        self._states: dict[int, Tracker] = {}  # by the number of days fed; never changed once kept

    def tracker_on(
        self, today: int, inputs: Inputs, make: Callable[[], Tracker], progress: Progress
    ) -> Tracker:
        """Fed up to that column of the panel. If `progress` cancels, what was reached is kept."""
        values = inputs.spikes.removed_from(inputs.scaled, today)
        self._forget_after(self._days_unchanged(values, inputs))
        self._layout = _layout_of(inputs)
        self._values = values
        self._works = inputs.works

        count = today + 1
        if count in self._states:
            return self._states[count]
        start = max(self._states, default=0)
        tracker = deepcopy(self._states[start]) if start else make()
        wanted = {(today // spacing - back) * spacing for spacing in _SPACINGS_DAYS for back in (0, 1)}
        self._states = {fed: state for fed, state in self._states.items() if fed in wanted or fed == start}
        for day in range(start, count):
            progress((day - start) / (count - start))
            tracker.observe(values[:, day].copy(), inputs.works)
            if day + 1 in wanted:
                self._keep(day + 1, deepcopy(tracker), wanted)
        self._keep(count, tracker, wanted)
        return tracker

    def _keep(self, fed: int, tracker: Tracker, wanted: set[int]) -> None:
        self._states = {days: state for days, state in self._states.items() if days in wanted} | {
            fed: tracker
        }

    def _forget_after(self, days: int) -> None:
        self._states = {fed: state for fed, state in self._states.items() if fed <= days}

    def _days_unchanged(self, values: Floats, inputs: Inputs) -> int:
        if self._works is None or self._layout != _layout_of(inputs):
            return 0
        days = min(values.shape[1], self._values.shape[1])
        old = self._values[:, :days]
        new = values[:, :days]
        differs = ((old != new) & ~(np.isnan(old) & np.isnan(new))).any(axis=0)
        return min(int(np.append(differs, True).argmax()), inputs.works.first_change(self._works, days))


def _layout_of(inputs: Inputs) -> object:
    """All that a tracker is built from, other than the values and the works of its days."""
    points = [(point.pit_id, point.item, point.distance_m) for point in inputs.panel.points]
    return points, inputs.panel.days[0], inputs.has_works
