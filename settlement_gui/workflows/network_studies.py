"""The daily settlement network's results as tables and charts, each beside "no change"."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Mark, MarkRole, since
from settlement_gui.charts.outcome import Outcome
from settlement_gui.charts.points import forecast_marks, history_chart
from settlement_gui.domain.jobs import Progress, Refusal, part_of
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.options import Model, PaperSettings, Study
from settlement_gui.prediction.panel import Flags
from settlement_gui.prediction.papers.bpnn import training_notes
from settlement_gui.prediction.papers.studies import SVM_SAMPLES, Bench, MethodComparison, Sweep
from settlement_gui.prediction.scoring.backtest import backtest
from settlement_gui.prediction.scoring.metrics import mape, mean_absolute_error, percentage_errors, rmse
from settlement_gui.workflows.accuracy import model_comparison
from settlement_gui.workflows.forecasting import SETTLEMENT_ITEMS, origin_of

_DAYS_SHOWN = 45  # before a forecast
_CLOSE_MM = 2  # the paper counts the errors within this
_ERRORS_SHOWN_PERCENT = 97


def beside_default(site: Snapshot, point: Point, settings: PaperSettings, progress: Progress) -> Outcome:
    """One point's two forecasts."""
    origin = origin_of(site)
    days = site.settings.horizon_days
    default = next(ModelRun().forecasts(site, [origin], days, part_of(progress, 0, 0.5)))
    network = next(ModelRun(Model.BPNN, settings).forecasts(site, [origin], days, part_of(progress, 0.5, 1)))
    for forecast in (network, default):
        if point.id in forecast.skipped:
            raise Refusal(forecast.skipped[point.id])
    own = default.points[point.id]
    rival = network.points[point.id]
    marks = forecast_marks(site, point, rival, Model.BPNN.label, MarkRole.SECOND_FORECAST)
    chart = since(history_chart(site, point, own, marks), np.datetime64(origin) - _DAYS_SHOWN)
    still = np.full(days, site.track(point.id).value[-1])
    values = site.shown_sign(point.item) * np.array([own.value, rival.value, still])
    headings = [_("Date"), *(f"{model.label} (mm)" for model in (Model.AUTO, Model.BPNN, Model.NO_CHANGE))]
    table = Table(Study.FORECAST.label, headings, list(zip(own.days.tolist(), *values.tolist(), strict=True)))
    return Outcome(table, [chart], " ".join([*network.notes, _("Alerts follow the default alone.")]))


def study(site: Snapshot, which: Study, settings: PaperSettings, progress: Progress) -> Outcome:
    if which is Study.REPLAY:
        replay = backtest(site, (Model.AUTO, Model.BPNN, Model.LINE), settings, progress, SETTLEMENT_ITEMS)
        return model_comparison(site, replay.forecasts, (), " ".join(replay.notes))
    bench = Bench(site, settings, progress)
    match which:
        case Study.HIDDEN_SIZE:
            method = _("Sizes from equation 14, by 10-fold cross-validation.")
            outcome = _sweep(bench.hidden_size(), _("Hidden neurons"), method)
        case Study.HIDDEN_SWEEP:
            method = _("Networks trained for each size: {count}.").format(count=settings.seeds)
            outcome = _sweep(bench.hidden_sweep(), _("Hidden neurons"), method)
        case Study.PAST_READINGS:
            outcome = _sweep(bench.past_readings(), _("Past readings"))
        case Study.TRAINING_SIZE:
            outcome = _sweep(bench.training_size(), _("Training samples"))
        case Study.HELD_OUT:
            outcome = _Section(site, bench, bench.held_out()).held_out()
        case Study.INPUT_GROUPS:
            outcome = _Section(site, bench, bench.input_groups()).compared()
        case Study.ZONES:
            outcome = _Section(site, bench, bench.zones()).zones()
        case _:
            method = _("The SVM used at most {count} samples.").format(count=SVM_SAMPLES)
            outcome = _Section(site, bench, bench.learners()).compared(method)
    notes = [outcome.summary, *training_notes(bench.conditions, settings.design)]
    if site.settings.simulated:
        notes.append(_("This site is simulated."))
    return Outcome(replace(outcome.table, title=which.label), outcome.charts, " ".join(notes).strip())


def _sweep(sweep: Sweep, label: str, method: str = "") -> Outcome:
    """The error, and the time to train, against one setting."""
    baseline = sweep.no_change_rmse_mm
    settings, errors, least, greatest, seconds = np.array(sweep.results).T
    marks: list[Mark] = [
        Band("", settings, least, greatest, MarkRole.BASELINE),
        Curve(Model.BPNN.label, settings, errors),
        Line(_("No change"), MarkRole.BASELINE, y=baseline),
    ]
    charts = [
        Chart(label, label, _("RMSE (mm)"), marks),
        Chart(_("Training (s)"), label, "s", [Curve("", settings, seconds)]),
    ]
    best = min(sweep.results, key=lambda result: result.rmse_mm)
    summary = _("Lowest RMSE: {error:.2f} mm, at {best}. No change: {baseline:.2f} mm.").format(
        error=best.rmse_mm, best=best.setting, baseline=baseline
    )
    headings = [label, _("RMSE (mm)"), _("Least"), _("Greatest"), _("Training (s)"), _("No change (mm)")]
    return Outcome(
        Table("", headings, [(*result, baseline) for result in sweep.results], 3),
        charts,
        f"{method} {summary}",
    )


class _Section:
    """Predictions for the points of the section that was held out."""

    def __init__(self, site: Snapshot, bench: Bench, comparison: MethodComparison) -> None:
        test = comparison.test
        self._comparison = comparison
        self._measured = test.target_mm
        self._still = test.past_mm[:, 0]
        self._predicted = comparison.predicted_mm | {_("No change"): self._still}
        self._days = bench.panel.days[test.day]
        self._points = {bench.panel.points[row].name: test.point == row for row in np.unique(test.point)}
        self._sign = site.shown_sign(bench.panel.points[test.point[0]].item)

    def compared(self, method: str = "") -> Outcome:
        errors = np.array(
            [mean_absolute_error(self._measured, values) for values in self._predicted.values()]
        )
        places = np.arange(len(errors))
        marks = [Bars("", places[:-1], errors[:-1]), Bars("", places[-1:], errors[-1:], MarkRole.BASELINE)]
        chart = Chart(_("Mean Ea (mm)"), "", "mm", marks, categories=[*self._predicted])
        tested = _("Tested on {points}.").format(points=", ".join(self._points))
        return Outcome(self._table(), [chart], f"{tested} {method}")

    def held_out(self) -> Outcome:
        predicted = next(iter(self._predicted.values()))
        marks = []
        for name, chosen in self._points.items():
            marks.append(self._curve(name, self._measured, chosen, MarkRole.SERIES))
            marks.append(self._curve("", predicted, chosen, MarkRole.SERIES_FORECAST))
        charts = [
            self._over_time(_("Measured and predicted"), marks),
            self._distribution(_("Ea (mm)"), lambda measured, values: np.abs(values - measured)),
            self._distribution(_("Ep (%)"), percentage_errors),
        ]
        summary = _(
            "Mean Ea: {error:.2f} mm, with {share:.0%} within 2 mm. No change: {baseline:.2f} mm."
        ).format(
            error=mean_absolute_error(self._measured, predicted),
            share=np.mean(np.abs(predicted - self._measured) < _CLOSE_MM),
            baseline=mean_absolute_error(self._measured, self._still),
        )
        return Outcome(self._table(), charts, summary)

    def zones(self) -> Outcome:
        """A chart for each point, as in the paper's figure 11."""
        charts = []
        for name, chosen in self._points.items():
            marks = [self._curve(_("Measured"), self._measured, chosen, MarkRole.READING)]
            for zone, values in self._comparison.predicted_mm.items():
                marks.append(self._curve(zone, values, chosen, MarkRole.SERIES))
            charts.append(self._over_time(name, marks))
        method = _("Each network had {count} samples.").format(count=self._comparison.training_samples)
        return replace(self.compared(method), charts=charts)

    def _table(self) -> Table:
        """Each case's errors at each point and over all, as in the paper's tables 2 to 4."""
        return Table("", [_("Model"), _("Measure"), *self._points, _("All")], list(self._rows()), 2)

    def _rows(self) -> Iterator[tuple[str | float, ...]]:
        parts = [*self._points.values(), np.ones(len(self._measured), bool)]
        measures = {_("Mean Ea (mm)"): mean_absolute_error, _("Mean Ep (%)"): mape, _("RMSE (mm)"): rmse}
        for name, values in self._predicted.items():
            for label, measure in measures.items():
                yield name, label, *(measure(self._measured[chosen], values[chosen]) for chosen in parts)

    def _curve(self, label: str, values: Floats, chosen: Flags, role: MarkRole) -> Curve:
        return Curve(label, self._days[chosen], self._sign * values[chosen], role)

    def _over_time(self, title: str, marks: list[Curve]) -> Chart:
        return Chart(title, "", _("Settlement (mm)"), marks, time_axis=True, y_down=self._sign < 0)

    def _distribution(self, label: str, errors_of: Callable[[Floats, Floats], Floats]) -> Chart:
        errors = {
            name: np.sort(errors_of(self._measured, values)) for name, values in self._predicted.items()
        }
        x = np.linspace(0, np.percentile(np.concatenate([*errors.values(), [1]]), _ERRORS_SHOWN_PERCENT), 60)
        curves = [
            Curve(name, x, 100 * own.searchsorted(x, "right") / max(len(own), 1), role)
            for (name, own), role in zip(errors.items(), (MarkRole.SERIES, MarkRole.BASELINE), strict=True)
        ]
        return Chart(_("Distribution of errors"), label, _("Share within (%)"), curves)
