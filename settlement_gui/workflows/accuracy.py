"""How good the forecast has been on this site, always beside "no change".

The models are imported where they are used, since they would slow the window's start.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from settlement_gui.charts.chart import Chart, Curve, MarkRole
from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.forecast import IssuedForecast, LogRecord, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.prediction.options import Model
from settlement_gui.workflows.forecasting import SETTLEMENT_ITEMS, has_same_inputs

if TYPE_CHECKING:
    from settlement_gui.prediction.scoring.backtest import Score

_LEAST_TRACKED = 30  # scored readings, before the issued forecasts speak for themselves
_EVERYDAY_MODELS = Model.AUTO, Model.LINE  # every score has "no change" beside it


@dataclass(frozen=True)
class Accuracy:
    by_model: Outcome
    by_item: Outcome
    chances: Outcome


def accuracy(site: Snapshot, issued: Sequence[IssuedForecast], progress: Progress = quietly) -> Accuracy:
    """From the track record and one replay."""
    from settlement_gui.prediction.scoring.backtest import backtest

    replay = backtest(site, _EVERYDAY_MODELS, progress=progress)
    default = replay.forecasts[Model.AUTO]
    notes = " ".join(replay.notes)
    return Accuracy(
        model_comparison(site, replay.forecasts, issued, notes),
        _by_item(site, default, notes),
        chances_outcome(site, default, notes),
    )


def has_same_scores(old: Snapshot, new: Snapshot) -> bool:
    """Whether a replay of one is also a replay of the other, as after an alert has been acknowledged."""
    return old.control_values == new.control_values and has_same_inputs(old, new)


def model_comparison(
    site: Snapshot,
    replayed: Mapping[Model, Sequence[SiteForecast]],
    issued: Sequence[IssuedForecast],
    notes: str,
) -> Outcome:
    """On the settlement points, or where there are none, on the first item that the site has."""
    from settlement_gui.prediction.scoring.backtest import replay_scores, scores, too_little_to_replay

    items = SETTLEMENT_ITEMS if site.settlement_points else (next(iter(site.points.values())).item,)
    unit = items[0].unit
    by_model = {model: replay_scores(site, forecasts, items) for model, forecasts in replayed.items()}
    if not by_model[Model.AUTO]:
        raise too_little_to_replay()
    record = list(scores(site, issued, items))
    rows = [(_("Default, as issued"), *_figures(score)) for score in record]
    rows += [(model.label, *_figures(score)) for model, own in by_model.items() for score in own]
    curves = [
        Curve(
            model.label,
            np.array([score.horizon_days for score in own], float),
            np.array([score.error for score in own]),
            MarkRole.READING if model is Model.AUTO else MarkRole.SERIES,
        )
        for model, own in by_model.items()
    ]
    no_change = np.array([score.no_change_error for score in by_model[Model.AUTO]])
    curves.append(Curve(Model.NO_CHANGE.label, curves[0].x, no_change, MarkRole.BASELINE))
    if record and record[-1].count >= _LEAST_TRACKED:
        score = record[-1]
        message = _(
            "Forecasts issued here for day {days} ahead have been out by {error:.2f} {unit} on average, against {baseline:.2f} {unit} for “no change”."
        )
    else:
        score = by_model[Model.AUTO][-1]
        message = _(
            "Replayed here, the forecast for day {days} ahead is out by {error:.2f} {unit} on average, against {baseline:.2f} {unit} for “no change”."
        )
    title = _("Mean error: settlement") if site.settlement_points else items[0].label
    return Outcome(
        Table(_("Accuracy here"), [_("Model"), *_headings()], rows, (0, 0, 0, 2, 2, 0)),
        [Chart(title, _("Days ahead"), unit, curves)],
        notes,
        message.format(days=score.horizon_days, error=score.error, baseline=score.no_change_error, unit=unit),
    )


def log_verdict(item: Item, record: LogRecord | None) -> str:
    """How much the works log has helped so far, in a sentence."""
    if record is None:
        return _("{item}: too little has been read with a log to tell whether it helps.").format(
            item=item.label
        )
    if record.has_helped:
        message = _(
            "{item}: the log has cut the error {days} days ahead by {gain:.0%} so far, from {alone:.2f} to {logged:.2f} {unit} (“no change”: {still:.2f})."
        )
    else:
        message = _(
            "{item}: the log has not helped so far. The error {days} days ahead is {logged:.2f} {unit} with it and {alone:.2f} without (“no change”: {still:.2f})."
        )
    return message.format(
        item=item.label,
        days=record.lead_days,
        gain=record.gain,
        alone=record.readings_alone,
        logged=record.with_log,
        still=record.no_change,
        unit=item.unit,
    )


def _headings() -> list[str]:
    return [
        _("Days\nahead"),
        _("Readings\nscored"),
        _("Mean\nerror"),
        _("No\nchange"),
        _("In the 90%\nband (%)"),
    ]


def _figures(score: "Score") -> tuple[Value, ...]:
    return score.horizon_days, score.count, score.error, score.no_change_error, 100 * score.in_band


def _gain_in_words(record: LogRecord | None) -> str:
    if record is None:
        return ""
    if not record.has_helped:
        return _("None so far")
    return _("{gain:.0%} at {days} days").format(gain=record.gain, days=record.lead_days)


def _by_item(site: Snapshot, forecasts: Sequence[SiteForecast], notes: str) -> Outcome:
    from settlement_gui.prediction.forecast.notes import at_rest_note
    from settlement_gui.prediction.scoring.backtest import issued, scores

    kept = [issued(forecast) for forecast in forecasts if forecast.points]
    rows = []
    for item in sorted({point.item for point in site.points.values()}, key=lambda item: item.rank):
        record = forecasts[-1].log_records.get(item)
        for score in list(scores(site, kept, [item]))[-1:]:
            rows.append((f"{item.label} ({item.unit})", *_figures(score), _gain_in_words(record)))
    headings = [_("Item"), *_headings(), _("Error saved\nby the log")]
    at_rest = forecasts[-1].item_notes
    summary = f"{notes} {at_rest_note(at_rest)}" if at_rest else notes
    return Outcome(Table(_("Every item"), headings, rows, (0, 0, 0, 2, 2, 0, 0)), [], summary)


def chances_outcome(site: Snapshot, forecasts: Sequence[SiteForecast], notes: str) -> Outcome:
    from settlement_gui.prediction.scoring.chances import Chances

    chances = Chances.of(site, forecasts)
    bins = chances.reliability()
    headings = [_("Chance given"), _("Times given"), _("Mean chance (%)"), _("Came true (%)")]
    rows = [
        (f"{own.least:.0%}–{own.greatest:.0%}", own.cases, 100 * own.said, 100 * own.happened) for own in bins
    ]
    table = Table(_("Chances"), headings, rows, (0, 0, 1, 1))
    if not chances.happened.any():
        return Outcome(
            table,
            [],
            _("No point passed its control value in the days replayed, so the chances are untested."),
        )
    marks = [
        Curve(_("Perfect"), np.array([0.0, 100]), np.array([0.0, 100]), MarkRole.BASELINE),
        Curve(
            _("Default"),
            np.array([row[2] for row in rows]),
            np.array([row[3] for row in rows]),
            MarkRole.READING,
        ),
    ]
    summary = _(
        "The chance of passing the control value within 7 days. Times that it came true: {count}. Brier score {score:.4f}, against {baseline:.4f} for “no change”; lower is better."
    ).format(count=chances.happened.sum(), score=chances.brier, baseline=chances.no_change_brier)
    return Outcome(table, [Chart(_("Chances"), headings[2], headings[3], marks)], f"{summary} {notes}")
