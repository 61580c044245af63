"""The registry of models. A new one is a member of `Model` and a row here, and must pass the contract test."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress
from settlement_gui.prediction.forecast.baselines import Banded, NoChange, WeekLine
from settlement_gui.prediction.forecast.default import DefaultTracker
from settlement_gui.prediction.forecast.inputs import Inputs
from settlement_gui.prediction.forecast.notes import Note, plan_notes
from settlement_gui.prediction.forecast.tracker import Tracker
from settlement_gui.prediction.options import Model, PaperSettings


@dataclass(frozen=True)
class ModelEntry:
    make: Callable[[Inputs, PaperSettings, Progress], Tracker]  # may refuse, with the reason for every point
    # From the origin's place in the calendar, and the days ahead.
    notes: Callable[[Inputs, PaperSettings, int, int], Iterable[Note]] = lambda *_given: ()
    covers: Callable[[Item], bool] = lambda _item: True
    is_refitted: bool = False  # trained afresh for each origin, on what was known by then


def _default() -> ModelEntry:
    return ModelEntry(
        lambda inputs, *_given: DefaultTracker(inputs.panel.points, inputs.has_works),
        lambda inputs, _settings, today, days: plan_notes(inputs, today, days),
    )


def _network() -> ModelEntry:
    from settlement_gui.prediction.papers import bpnn  # SciPy is slow to import

    return ModelEntry(bpnn.tracker, bpnn.notes, lambda item: item.is_settlement, is_refitted=True)


def _no_change() -> ModelEntry:
    return ModelEntry(lambda inputs, *_given: Banded(NoChange(len(inputs.panel.points)), inputs.panel.points))


def _week_line() -> ModelEntry:
    return ModelEntry(lambda inputs, *_given: Banded(WeekLine(len(inputs.panel.points)), inputs.panel.points))


MODELS = {Model.AUTO: _default, Model.BPNN: _network, Model.NO_CHANGE: _no_change, Model.LINE: _week_line}
