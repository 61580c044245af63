"""The commands that forecast, estimate and score."""

from argparse import Namespace

from settlement_gui.cli.arguments import (
    Commands,
    add_as_of,
    add_command,
)
from settlement_gui.cli.output import print_table, warn
from settlement_gui.prediction.options import Estimator, Model
from settlement_gui.storage.project import Project
from settlement_gui.workflows import export


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "forecast", run_forecast, "Print the forecast of every settlement point.")
    add_as_of(parser)
    parser.add_argument("--days", type=int, default=7, metavar="N", help="1 to 30; 7 by default")
    parser.add_argument("--model", choices=[model.value for model in Model], default="auto")

    parser = add_command(
        commands,
        "estimate",
        run_estimate,
        "Print an estimate for each day on which a settlement point was missed.",
    )
    parser.add_argument("--model", choices=[model.value for model in Estimator], default="auto")

    add_command(
        commands,
        "backtest",
        run_backtest,
        "Replay the project's history with each model, and print the errors.",
    )


def run_forecast(given: Namespace) -> None:
    from settlement_gui.workflows import forecasting

    project = Project(given.project)
    site = project.snapshot()
    forecasts = list(forecasting.forecasts(site, given.as_of, given.days, given.model))
    for note in dict.fromkeys(note for forecast in forecasts for note in forecast.notes):
        warn(note)
    for point_id, reason in forecasts[-1].skipped.items():
        warn(f"{site.pits[site.points[point_id].pit_id].name} {site.points[point_id].name}: {reason}")
    if not given.as_of:
        if stale := forecasting.staleness(site):
            warn(stale)
        if given.model == "auto":
            forecasting.keep(project, site, forecasts[0])
    print_table(
        export.FORECAST_COLUMNS, (row for each in forecasts for row in export.forecast_rows(site, each))
    )


def run_estimate(given: Namespace) -> None:
    from settlement_gui.prediction.estimating import estimate_gaps

    site = Project(given.project).snapshot()
    estimates, reasons = estimate_gaps(site, Estimator(given.model))
    for reason in reasons:
        warn(reason)
    print_table(export.ESTIMATE_COLUMNS, export.estimate_rows(site, estimates, given.model))


def run_backtest(given: Namespace) -> None:
    from settlement_gui.prediction.backtest import backtest

    result = backtest(Project(given.project).snapshot())
    for note in result.notes:
        warn(note)
    rows = (
        [
            each.model.value,
            each.horizon_days,
            each.count,
            *(round(figure, 3) for figure in (each.error_mm, each.no_change_error_mm, each.in_band)),
        ]
        for each in result.scores
    )
    print_table(("model", "days", "readings", "mae_mm", "no_change_mae_mm", "in_band"), rows)
