"""Comparisons for the engineer: one plan against another, and each model against "no change".

The models are imported where they are used, since SciPy and scikit-learn would slow the window's start.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np

from settlement_gui.alerts.predicted import Outlook
from settlement_gui.charts.chart import Chart, Curve, Role, since
from settlement_gui.charts.outcome import Outcome
from settlement_gui.charts.points import forecast_marks, history_chart
from settlement_gui.domain.forecast import IssuedForecast
from settlement_gui.domain.jobs import Progress, Refusal, part_of
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.works import LogEntry
from settlement_gui.prediction.options import Model, PaperSettings, Study
from settlement_gui.workflows.forecasting import forecasts
from settlement_gui.workflows.works import with_plan

PLAN_HORIZON_DAYS = 21
_LEAST_TRACKED = 30  # scored readings, before the issued forecasts speak for themselves


def compare_plans(
    site: Snapshot, pit_id: int, second_plan: Sequence[LogEntry], progress: Progress
) -> Outcome:
    """Both forecasts of the pit's most settled point, and every point's crossing date under each."""
    sites = site, with_plan(site, pit_id, second_plan)
    both = [
        next(forecasts(each, [], PLAN_HORIZON_DAYS, progress=part_of(progress, n / 2, (n + 1) / 2)))
        for n, each in enumerate(sites)
    ]
    points = [
        point for point in site.settlement_points if point.pit_id == pit_id and point.id in both[0].points
    ]
    if not points:
        raise Refusal(_("This pit has no point with a forecast."))

    def crossing(point_id: int, plan: int) -> date | None:
        outlook = Outlook.of(site, point_id, both[plan].points[point_id])
        return outlook.crossing if outlook else None

    def is_over(point_id: int) -> bool:
        return bool(site.limit(point_id, site.today).total.share(site.track(point_id).value[-1]) >= 1)

    points.sort(
        key=lambda p: (is_over(p.id), crossing(p.id, 0) or date.max, -abs(both[0].points[p.id].value[-1]))
    )
    rows: list[list[Value]] = []
    for point in points:
        totals = [site.shown_sign(point.item) * float(each.points[point.id].value[-1]) for each in both]
        days = [
            _("Over limit") if is_over(point.id) else day and short_date(day)
            for day in (crossing(point.id, 0), crossing(point.id, 1))
        ]
        rows.append([point.name, *totals, *days])
    headings = [
        _("Point"),
        _("Plan\n(mm)"),
        _("Second\n(mm)"),
        _("Plan:\nreaches limit"),
        _("Second:\nreaches limit"),
    ]
    worst = points[0]
    second = forecast_marks(site, worst, both[1].points[worst.id], _("Second plan"), Role.SECOND_FORECAST)
    chart = since(
        history_chart(site, worst, both[0].points[worst.id], second),
        np.datetime64(both[0].origin) - PLAN_HORIZON_DAYS,
    )
    summary = [_("Totals are for {days} days ahead.").format(days=PLAN_HORIZON_DAYS), *both[1].notes]
    if max(abs(row[1] - row[2]) for row in rows) < 0.05:  # type: ignore[operator]
        summary.append(
            _(
                "The forecasts do not differ: the plans are alike, or the log has not yet shown how the ground responds."
            )
        )
    return Outcome(Table(_("Second plan"), headings, rows, 1), [chart], " ".join(summary))


def accuracy(
    site: Snapshot, issued: Sequence[IssuedForecast], network: PaperSettings | None, progress: Progress
) -> Outcome:
    """The track record and a replay, with the paper's network only if its settings are given."""
    from settlement_gui.prediction.backtest import backtest, scores

    models = [model for model in Model if network or model is not Model.BPNN]
    replay, record = backtest(site, models, network or PaperSettings(), progress), list(scores(site, issued))
    if not replay.scores:
        raise Refusal(
            _("There is too little history to replay: it takes settlement readings on at least 4 days.")
        )
    named = [(_("Default, as issued"), score) for score in record] + [
        (score.model.label, score) for score in replay.scores
    ]
    rows = [
        (name, each.horizon_days, each.count, each.error_mm, each.no_change_error_mm, 100 * each.in_band)
        for name, each in named
    ]
    headings = [
        _("Model"),
        _("Days ahead"),
        _("Readings scored"),
        _("Mean error (mm)"),
        _("No change (mm)"),
        _("In the 90% band (%)"),
    ]
    curves = []
    for model in models:
        days, errors = (
            np.array([(each.horizon_days, each.error_mm) for each in replay.scores if each.model is model])
            .reshape(-1, 2)
            .T
        )
        curves.append(
            Curve(
                model.label,
                days,
                errors,
                {Model.AUTO: Role.READING, Model.NO_CHANGE: Role.BASELINE}.get(model, Role.SERIES),
            )
        )
    is_tracked = bool(record) and record[-1].count >= _LEAST_TRACKED
    score = record[-1] if is_tracked else [each for each in replay.scores if each.model is Model.AUTO][-1]
    if is_tracked:
        message = _(
            "Forecasts issued here for day {days} ahead have been out by {error:.2f} mm on average, against {baseline:.2f} mm for “no change”."
        )
    else:
        message = _(
            "Replayed here, the forecast for day {days} ahead is out by {error:.2f} mm on average, against {baseline:.2f} mm for “no change”."
        )
    return Outcome(
        Table(_("Accuracy here"), headings, rows, (0, 0, 0, 2, 2, 0)),
        [Chart(_("Mean error"), _("Days ahead"), "mm", curves)],
        " ".join(replay.notes),
        message.format(days=score.horizon_days, error=score.error_mm, baseline=score.no_change_error_mm),
    )


def study(site: Snapshot, which: Study, settings: PaperSettings, progress: Progress) -> Outcome:
    from settlement_gui.prediction.studies import run_study

    return run_study(site, which, settings, progress)
