"""One function for each command. Each imports what it alone needs, so that a scheduled import starts quickly."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from settlement_gui.cli.arguments import SIGNS
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.domain.limits import AMOUNTS, ControlValue
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import Estimator
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project
from settlement_gui.workflows import export
from settlement_gui.workflows.projects import BACKUP_INTERVAL, login_name, merge


def run_import(given: Namespace) -> None:
    from settlement_gui.cli.receipt import print_receipt
    from settlement_gui.importing.findings import Choices, Request
    from settlement_gui.importing.text import clean_name
    from settlement_gui.workflows.importing import files_in, preview

    project = Project(given.project) if given.project.exists() else None
    choices = Choices(
        pit=clean_name(given.pit or "") or None,
        item=given.item and Item(given.item),
        date=given.date,
        unit=given.unit,
        day_first=given.date_order and given.date_order == "day-first",
        down_sign=SIGNS.get(given.down),
        inward_sign=SIGNS.get(given.inward),
        load_sign=SIGNS.get(given.load),
    )
    paths = files_in(given.paths)
    if not paths:
        raise Refusal(_("There is no workbook or CSV file to import."))
    found = preview(project, dict.fromkeys(paths, Request(choices, only_sheets=tuple(given.sheet))))
    if found.edits:
        if project:
            _back_up(project)
        (project or Project.create(given.project)).apply(found.edits, login_name())
    print_receipt(found.proposals)
    if refused := len(paths) - len(found.edits):
        raise Refusal(ngettext("{n} file was refused.", "{n} files were refused.", refused).format(n=refused))


def _back_up(project: Project) -> None:
    try:
        back_up(project.path, BACKUP_INTERVAL)
    except Refusal as refusal:
        warn(str(refusal))


def run_export(given: Namespace) -> None:
    print_table(export.READING_COLUMNS, export.reading_rows(Project(given.project).snapshot()))


def run_limits(given: Namespace) -> None:
    from settlement_gui.workflows.limits import overridden_note, scope_named

    project, item = Project(given.project), Item(given.item)
    site, amounts = project.excerpt(), {name: getattr(given, name) for name in AMOUNTS}
    if not any(amounts.values()):
        raise Refusal(_("Give at least one control value, such as --total 30."))
    scope = scope_named(site, item, given.pit, given.point)
    value = ControlValue(item, *scope, given.start, **amounts, source=given.source, author=login_name())
    project.apply([Edit(_("Set control values"), [site.amended(value)])], login_name())
    if note := overridden_note(site, value):
        warn(note)
    if given.depth_percent and (
        unknown := [pit.name for pit in site.pits.values() if not pit.depth_m and scope[0] in (None, pit.id)]
    ):
        warn(
            _("A share of the depth has no effect until these pits have a design depth: {pits}").format(
                pits=", ".join(unknown)
            )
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


def run_alerts(given: Namespace) -> None:
    _print_alerts(Project(given.project).snapshot(), given.as_of)


def _print_alerts(site: Snapshot, days: Sequence[date]) -> None:
    from settlement_gui.domain.alert import State
    from settlement_gui.workflows.assessing import assessments

    rows: list[export.Row] = []
    for assessment in assessments(site, days):
        rows += export.alert_rows(site, assessment.day, assessment.alerts)
        if assessment.failure:
            warn(assessment.failure)
    if unknown := sum(each.state is State.UNKNOWN for each in assessment.standings.values()):
        warn(
            _(
                "Points that cannot be assessed, for want of a control value or a current reading: {count}"
            ).format(count=unknown)
        )
    print_table(export.ALERT_COLUMNS, rows)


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


def run_report(given: Namespace) -> None:
    from settlement_gui.workflows.reports import write_report

    write_report(Project(given.project).snapshot(), given.start or given.date, given.date, given.out)


def run_merge(given: Namespace) -> None:
    receipt = merge(Project(given.project), given.other)
    print(receipt)
    if receipt.after.conflicts:
        warn(
            _(
                "Both values of each conflict are kept, and the more severe is used. Open the project to choose."
            )
        )


def run_demo(given: Namespace) -> None:
    from settlement_gui.workflows.demo import write_demo

    folder: Path = given.folder
    project = write_demo(folder)
    warn(_("This site is simulated. Its project is {path}").format(path=project.path))
    _print_alerts(project.snapshot(), [])
