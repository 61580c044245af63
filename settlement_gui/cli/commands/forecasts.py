"""The commands that forecast, estimate and score."""

from argparse import Namespace

from settlement_gui.cli.arguments import Commands, add_as_of, add_command, add_item
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.prediction.options import Estimator, Model
from settlement_gui.storage.project import Project
from settlement_gui.workflows import export

_ALL = "all"


def add_commands(commands: Commands) -> None:
    purpose = "Print the forecast of every settlement point, or of the items given."
    parser = add_command(commands, "forecast", run_forecast, purpose)
    add_as_of(parser)
    add_item(parser, _ALL, action="append", default=[])
    parser.add_argument("--days", type=int, default=7, metavar="N", help="1 to 30; 7 by default")
    parser.add_argument("--model", choices=[model.value for model in Model], default="auto")

    purpose = "Print an estimate for each day on which a settlement point was missed."
    parser = add_command(commands, "estimate", run_estimate, purpose)
    parser.add_argument("--model", choices=[model.value for model in Estimator], default="auto")

    purpose = "Replay the project's history with each model, and print the errors."
    parser = add_command(commands, "backtest", run_backtest, purpose)
    add_item(parser)
    parser.add_argument(
        "--chances", action="store_true", help="print how often each chance came true instead"
    )


def run_forecast(given: Namespace) -> None:
    from settlement_gui.workflows import forecasting
    from settlement_gui.workflows.status import newer_records_note

    project = Project(given.project)
    site = project.snapshot()
    items = tuple(Item) if _ALL in given.item else tuple(map(Item, given.item))
    forecasts = list(forecasting.forecasts(site, given.as_of, given.days, given.model, items=items))
    latest = forecasts[-1]
    notes = [note for forecast in forecasts for note in forecast.notes]
    notes += [*latest.item_notes.values(), newer_records_note(site)]
    for note in dict.fromkeys(filter(None, notes)):
        warn(note)
    for point_id, reason in latest.skipped.items():
        pit, item, name = site.key_of(point_id)
        warn(f"{pit} {name} ({item.label}): {reason}" if items else f"{pit} {name}: {reason}")
    if not given.as_of:
        if stale := forecasting.staleness(site):
            warn(stale)
        if given.model == Model.AUTO and (not given.item or _ALL in given.item):
            forecasting.keep(project, site, latest)
    rows = (row for forecast in forecasts for row in export.forecast_rows(site, forecast))
    print_table(export.FORECAST_COLUMNS, rows)


def run_estimate(given: Namespace) -> None:
    from settlement_gui.prediction.estimate.gaps import estimate_gaps

    site = Project(given.project).snapshot()
    estimates, reasons = estimate_gaps(site, Estimator(given.model))
    for reason in reasons:
        warn(reason)
    print_table(export.ESTIMATE_COLUMNS, export.estimate_rows(site, estimates, given.model))


def run_backtest(given: Namespace) -> None:
    from settlement_gui.prediction.scoring.backtest import backtest, replay_scores
    from settlement_gui.workflows.accuracy import chances_outcome
    from settlement_gui.workflows.forecasting import SETTLEMENT_ITEMS

    site = Project(given.project).snapshot()
    items = (Item(given.item),) if given.item else SETTLEMENT_ITEMS
    if given.item and not any(point.item in items for point in site.points.values()):
        raise Refusal(_("The project has no point of this item: {item}.").format(item=items[0].label))
    replay = backtest(site, [Model.AUTO] if given.chances else tuple(Model), items=items)
    if given.chances:
        outcome = chances_outcome(site, replay.forecasts[Model.AUTO], " ".join(replay.notes))
        warn(outcome.summary)
        print_table(*outcome.plain_table())
        return
    for note in replay.notes:
        warn(note)
    rows = []
    for model, forecasts in replay.forecasts.items():
        for score in replay_scores(site, forecasts, items):
            figures = (round(figure, 3) for figure in (score.error, score.no_change_error, score.in_band))
            rows.append([model.value, score.horizon_days, score.count, *figures])
    unit = items[0].unit.lower().replace("/", "_per_")
    print_table(("model", "days", "readings", f"mae_{unit}", f"no_change_mae_{unit}", "in_band"), rows)
