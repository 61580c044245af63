"""The registry of models. A new one is a member of `Model` and a row here, and must pass the contract test."""

from collections.abc import Callable
from dataclasses import dataclass

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress
from settlement_gui.prediction.forecast.baselines import Banded, NoChange, WeekLine
from settlement_gui.prediction.forecast.default import DefaultTracker
from settlement_gui.prediction.forecast.inputs import Inputs
from settlement_gui.prediction.forecast.notes import plan_notes
from settlement_gui.prediction.forecast.tracker import Tracker
from settlement_gui.prediction.options import Model, PaperSettings
from settlement_gui.prediction.papers import bpnn


def _no_notes(*_given: object) -> list[str]:
    return []


@dataclass(frozen=True)
class Entry:
    make: Callable[[Inputs, PaperSettings, Progress], Tracker]  # may refuse, with the reason for every point
    notes: Callable[[Inputs, PaperSettings, int, int], list[str]] = (
        _no_notes  # given today's column and the days
    )
    covers: Callable[[Item], bool] = lambda item: True
    is_refitted: bool = False  # trained afresh on all that is known at each origin, so it keeps no state


def _default(inputs: Inputs, _settings: PaperSettings, _progress: Progress) -> Tracker:
    return DefaultTracker(inputs.panel.points, inputs.has_works)


def _no_change(inputs: Inputs, _settings: PaperSettings, _progress: Progress) -> Tracker:
    return Banded(NoChange(len(inputs.panel.points)), inputs.panel.points)


def _week_line(inputs: Inputs, _settings: PaperSettings, _progress: Progress) -> Tracker:
    return Banded(WeekLine(len(inputs.panel.points)), inputs.panel.points)


MODELS = {
    Model.AUTO: Entry(_default, lambda inputs, _settings, today, days: list(plan_notes(inputs, today, days))),
    Model.BPNN: Entry(bpnn.tracker, bpnn.notes, lambda item: item.is_settlement, is_refitted=True),
    Model.NO_CHANGE: Entry(_no_change),
    Model.LINE: Entry(_week_line),
}
