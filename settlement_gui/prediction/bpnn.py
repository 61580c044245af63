"""The first paper's forecaster: tomorrow's settlement from the conditions and the last few readings."""

from collections.abc import Callable

import numpy as np

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.network import MinMax, Network
from settlement_gui.prediction.options import Design
from settlement_gui.prediction.panel import Panel
from settlement_gui.prediction.paper_inputs import Conditions, Samples
from settlement_gui.prediction.schedule import Schedule

LEAST_SAMPLES = 10
MOST_SAMPLES = 16_275  # the paper's own count, which bounds the time that a large site takes
Predictor = Callable[[Floats], Floats]


def trained(x: Floats, y: Floats, design: Design, progress: Progress = quietly) -> Predictor:
    """With min-max scaling fitted to these rows alone."""
    inputs, target = MinMax.of(x), MinMax.of(y)
    network = Network(x.shape[1], design).fit(inputs.scaled(x), target.scaled(y), progress)
    return lambda rows: target.restored(network.predict(inputs.scaled(rows)))


def training_samples(panel: Panel, schedules: dict[int, Schedule], past_days: int) -> Samples:
    """The network steps one day at a time, so gaps between readings are bridged by straight lines."""
    bridged = np.full_like(panel.values_mm, np.nan)
    for row, values in zip(bridged, panel.values_mm, strict=True):
        if len(read := np.flatnonzero(~np.isnan(values))):
            row[:] = np.interp(np.arange(len(row)), read, values[read], np.nan, np.nan)
    is_planned = np.array([schedules[point.pit_id].is_planned[: len(panel.days)] for point in panel.points])
    return Samples.of(np.where(is_planned, np.nan, bridged), bridged, past_days).at_most(MOST_SAMPLES)


class NetworkTracker:
    """Several days ahead, and across missed days, by feeding the network its own output."""

    def __init__(self, predictor: Predictor, conditions: Conditions, past_days: int, first_day: int) -> None:
        self._predictor, self._conditions, self._day = predictor, conditions, first_day - 1
        # For each lead so far asked for, from 0: every point's last few values, latest first.
        self._ahead = [np.full((len(conditions.pit_of), past_days), np.nan)]

    def _stepped(self, past_mm: Floats, day: int) -> Floats:
        next_mm = self._predictor(self._conditions.inputs(np.arange(len(past_mm)), day, past_mm))
        return np.hstack([np.where(np.isnan(past_mm[:, 0]), np.nan, next_mm)[:, None], past_mm[:, :-1]])

    def observe(self, values_mm: Floats) -> None:
        self._day += 1
        past_mm = self._stepped(self._ahead[0], self._day)
        past_mm[:, 0] = np.where(np.isnan(values_mm), past_mm[:, 0], values_mm)
        self._ahead = [np.where(np.isnan(past_mm), past_mm[:, :1], past_mm)]

    def predict(self, lead_days: int) -> Floats:
        while len(self._ahead) <= lead_days:
            self._ahead.append(self._stepped(self._ahead[-1], self._day + len(self._ahead)))
        return self._ahead[lead_days][:, 0]
