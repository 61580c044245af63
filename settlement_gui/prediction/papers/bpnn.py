"""The daily settlement network as a forecaster: tomorrow's settlement from the conditions and the last few readings."""

from collections.abc import Callable

import numpy as np

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.baselines import Banded
from settlement_gui.prediction.forecast.inputs import Inputs
from settlement_gui.prediction.forecast.notes import Note
from settlement_gui.prediction.forecast.tracker import Tracker
from settlement_gui.prediction.options import Design, PaperSettings
from settlement_gui.prediction.panel import Integers
from settlement_gui.prediction.papers.inputs import InputGroup, Samples, SiteInputs
from settlement_gui.prediction.papers.network import Network
from settlement_gui.prediction.papers.scaling import MinMax

LEAST_SAMPLES = 10
MOST_SAMPLES = 16_275  # the paper's own count, which bounds the time that a large site takes
_REPLAY_DAYS = 45  # over which the trained network is run again to size its band
Trained = Callable[[Floats], Floats]


def trained(x: Floats, y: Floats, design: Design, progress: Progress = quietly) -> Trained:
    """With min-max scaling fitted to these rows alone."""
    scaling = MinMax(x, y)
    network = Network(x.shape[1], design).fit(scaling.inputs(x), scaling.target(y), progress)
    return lambda rows: scaling.restored(network.predict(scaling.inputs(rows)))


def tracker(inputs: Inputs, settings: PaperSettings, progress: Progress) -> Tracker:
    """Trained on all of the panel."""
    panel = inputs.panel
    samples = _training_samples(inputs, settings.past_days)
    if len(samples) < LEAST_SAMPLES:
        raise Refusal(_("Too little history to train the network."))
    conditions = SiteInputs.of(inputs.site, panel, inputs.calendar)
    x = conditions.inputs(samples.point, samples.day, samples.past_mm)
    network = trained(x, samples.target_mm, settings.design, progress)
    first_day = max(0, len(panel.days) - 1 - _REPLAY_DAYS)
    return Banded(_Stepper(network, conditions, settings.past_days, first_day), panel.points, first_day)


def notes(inputs: Inputs, settings: PaperSettings, _today: int, _days: int) -> list[Note]:
    conditions = SiteInputs.of(inputs.site, inputs.panel, inputs.calendar)
    weather = [_("The days ahead are assumed to be fine.")] if InputGroup.WEATHER in conditions.groups else []
    return [Note(words) for words in (*training_notes(conditions, settings.design), *weather)]


def training_notes(conditions: SiteInputs, design: Design) -> list[str]:
    said = [_("The network was trained by {method}.").format(method=design.training.label)]
    if missing := [group.label for group in InputGroup if group not in conditions.groups]:
        said.append(_("Input groups that the project lacks: {groups}.").format(groups=", ".join(missing)))
    return said


def _training_samples(inputs: Inputs, past_days: int) -> Samples:
    """The network steps one day at a time, so gaps between readings are bridged by straight lines."""
    days = len(inputs.panel.days)
    bridged = inputs.spikes.removed_from(inputs.panel.values, days)
    for row in bridged:
        if len(read := np.flatnonzero(~np.isnan(row))):
            row[:] = np.interp(np.arange(days), read, row[read], np.nan, np.nan)
    is_planned = np.array([schedule.is_planned[:days] for schedule in inputs.fronts.schedules])
    targets = np.where(is_planned[inputs.fronts.of], np.nan, bridged)
    return Samples.of(targets, bridged, past_days).at_most(MOST_SAMPLES)


class _Stepper:
    """Several days ahead, and across missed days, by feeding the network its own output."""

    def __init__(self, network: Trained, conditions: SiteInputs, past_days: int, first_day: int) -> None:
        self._network = network
        self._conditions = conditions
        self._day = first_day - 1
        self._past_mm = np.full((len(conditions.pit_of), past_days), np.nan)  # latest first

    def observe(self, values: Floats) -> None:
        self._day += 1
        past_mm = self._stepped(self._past_mm, self._day)
        past_mm[:, 0] = np.where(np.isnan(values), past_mm[:, 0], values)
        self._past_mm = np.where(np.isnan(past_mm), past_mm[:, :1], past_mm)

    def predict(self, leads: Integers) -> Floats:
        ahead = [self._past_mm]
        for lead in range(1, leads.max() + 1):
            ahead.append(self._stepped(ahead[-1], self._day + lead))
        return np.array([ahead[lead][:, 0] for lead in leads])

    def _stepped(self, past_mm: Floats, day: int) -> Floats:
        next_mm = self._network(self._conditions.inputs(np.arange(len(past_mm)), day, past_mm))
        next_mm[np.isnan(past_mm[:, 0])] = np.nan
        return np.column_stack([next_mm, past_mm[:, :-1]])
