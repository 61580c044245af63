"""The `report`, `letterhead` and `issued` commands."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from settlement_gui.cli.arguments import Commands, add_command, add_item, day
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.reports import (
    PARTIES,
    Brief,
    IssuedReport,
    ReportKind,
    instrument_of,
    letterhead_of,
)
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import login_name

if TYPE_CHECKING:
    from settlement_gui.workflows.issued import Revised

_LETTERHEAD_TEXTS = (*PARTIES, "overview", "basis")
_INSTRUMENT_TEXTS = ("model", "serial", "calibrated_until", "method")
_ISSUED_HEADINGS = "number,revision,kind,from,to,pits,issued,by,file,sha256,revised"
_REVISED_HEADINGS = "number,revision,pit,point,item,time,depth_m,issued,now"
_WEEK = timedelta(6)  # before a stage report's last day, if it is given no first


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "report", run_report, "Write a report, and record that it was issued.")
    parser.add_argument("--date", type=day, required=True, help="the report's day, or its last")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".pdf, .docx or .xlsx")
    parser.add_argument(
        "--kind", type=str.lower, choices=[kind.value for kind in ReportKind], help="daily by default"
    )
    parser.add_argument(
        "--from", dest="start", type=day, metavar="DATE", help="the first day; implies --kind stage"
    )
    parser.add_argument("--pit", action="append", default=[], metavar="NAME", help="may be repeated")
    add_item(parser, action="append", default=[])
    parser.add_argument(
        "--point", action="append", default=[], metavar="NAME", help="of a notice; may be repeated"
    )
    parser.add_argument(
        "--like", type=Path, metavar="OLD.xlsx", help="an earlier daily report, whose form to fill in"
    )
    parser.add_argument("--number", default="", help="by default it follows the last report's")
    parser.add_argument(
        "--verdict", default="", metavar="TEXT", help="in place of the draft; of a notice, the cause"
    )
    parser.add_argument("--advice", default="", metavar="TEXT", help="in place of the draft")
    parser.add_argument("--to", default="", metavar="TEXT", help="a notice's addressees")
    parser.add_argument("--draft", action="store_true", help="keep no record of it in the project")

    parser = add_command(
        commands, "letterhead", run_letterhead, "Set the parties, logo and instruments of reports."
    )
    parser.add_argument("--logo", type=Path, metavar="FILE", help="a PNG or JPEG picture")
    add_item(parser, action="append", default=[])
    for name in (*_LETTERHEAD_TEXTS, *_INSTRUMENT_TEXTS):
        purpose = "of the instrument of each --item" if name in _INSTRUMENT_TEXTS else None
        parser.add_argument("--" + name.replace("_", "-"), metavar="TEXT", help=purpose)

    parser = add_command(commands, "issued", run_issued, "List the reports that have been issued.")
    parser.add_argument(
        "--revised", action="store_true", help="list their figures that have since been revised"
    )


def run_report(given: Namespace) -> None:
    from settlement_gui.workflows import reports

    project = Project(given.project)
    site = project.snapshot()
    brief = _brief(site, given)
    if brief.kind is ReportKind.FINAL and not given.start:
        brief = reports.whole_job(site, brief)
    if given.like:
        from settlement_gui.workflows.like import write_like

        edit, notes = write_like(site, brief, given.like, given.out, login_name())
        for note in notes:
            warn(note)
    else:
        edit = reports.write_brief(site, brief, given.out, login_name())
    if not given.draft:
        _record(project, edit)


def _brief(site: Snapshot, given: Namespace) -> Brief:
    is_period = given.start not in (None, given.date)
    kind = ReportKind(given.kind or ("stage" if is_period else "daily"))
    if is_period and not kind.covers_a_period:
        raise Refusal(_("--from is for a stage or final report."))
    if given.like and kind is not ReportKind.DAILY:
        raise Refusal(_("--like writes a daily report."))
    if given.point and kind is not ReportKind.NOTICE:
        raise Refusal(_("--point is for --kind notice."))
    first = given.start or (given.date - _WEEK if kind is ReportKind.STAGE else given.date)
    pit_ids = _pit_ids(site, given.pit)
    items = tuple(map(Item, given.item))
    point_ids: list[int] = []
    for name in given.point:
        named = [
            point.id
            for point in site.points.values()
            if point.name == name and point.pit_id in (pit_ids or site.pits) and point.item in (items or Item)
        ]
        if not named:
            raise Refusal(_("There is no point named {name} among those pits and items.").format(name=name))
        point_ids += named
    words = (given.number, given.verdict, given.advice, given.to)
    return Brief(kind, first, given.date, pit_ids, items, tuple(point_ids), *words)


def _pit_ids(site: Snapshot, names: Sequence[str]) -> tuple[int, ...]:
    ids = {pit.name: pit.id for pit in site.pits.values()}
    for name in names:
        if name not in ids:
            raise Refusal(
                _("There is no pit named {name}. The pits are {pits}.").format(
                    name=name, pits=listed(list(ids))
                )
            )
    return tuple(ids[name] for name in dict.fromkeys(names))


def _record(project: Project, edit: Edit) -> None:
    """A read-only project can still be reported on."""
    try:
        project.apply([edit], login_name())
    except Refusal as refusal:
        warn(_("The report was written, but the project has no record of it. {cause}").format(cause=refusal))


def run_letterhead(given: Namespace) -> None:
    from settlement_gui.workflows.issued import letterhead_edit, read_logo

    def texts(names: Sequence[str]) -> dict[str, Any]:
        return {name: getattr(given, name) for name in names if getattr(given, name) is not None}

    instrument_texts = texts(_INSTRUMENT_TEXTS)
    if bool(instrument_texts) != bool(given.item):
        raise Refusal(
            _("Give --item together with its instrument's --model, --serial, --calibrated-until or --method.")
        )
    project = Project(given.project)
    site = project.excerpt()
    letterhead = replace(letterhead_of(site), **texts(_LETTERHEAD_TEXTS))
    instruments = [replace(instrument_of(site, Item(item)), **instrument_texts) for item in given.item]
    logo = read_logo(given.logo) if given.logo else None
    project.apply([letterhead_edit(site, letterhead, instruments, logo)], login_name())


def run_issued(given: Namespace) -> None:
    from settlement_gui.workflows.issued import issued_reports, revised_figures

    site = Project(given.project).snapshot()
    revised = revised_figures(site)
    if given.revised:
        print_table(_REVISED_HEADINGS.split(","), [_revised_row(site, change) for change in revised])
    else:
        counts = Counter(change.report for change in revised)
        rows = [[*_issued_row(site, report), counts[report]] for report in issued_reports(site)]
        print_table(_ISSUED_HEADINGS.split(","), rows)


def _issued_row(site: Snapshot, report: IssuedReport) -> list[str | float | None]:
    brief = report.brief
    pits = " ".join(report.pit_names(site))
    subject = (brief.number, report.revision, brief.kind.value, str(brief.first), str(brief.last), pits)
    return [
        *subject,
        time_text(report.at.replace(microsecond=0)),
        report.author,
        report.file,
        report.file_digest,
    ]


def _revised_row(site: Snapshot, change: "Revised") -> list[str | float | None]:
    """A point that has been removed has no name."""
    names = ["", "", ""]
    if point := site.points.get(change.point_id):
        names = [site.pits[point.pit_id].name, point.name, point.item.value]
    figures = (change.depth_m, change.issued, change.now)
    return [change.report.brief.number, change.report.revision, *names, time_text(change.time), *figures]


def warn_of_revised_figures(project: Project) -> None:
    """For the end of a command that has revised readings."""
    if project.excerpt().records(IssuedReport):
        from settlement_gui.workflows.issued import revised_figures, revised_warning

        if warning := revised_warning(revised_figures(project.snapshot())):
            warn(_("{warning} `settlement issued --revised` lists them.").format(warning=warning))
