"""The `import` command."""

import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from settlement_gui.cli.arguments import (
    SIGNS,
    Commands,
    add_command,
    add_item,
    moment,
)
from settlement_gui.cli.output import warn
from settlement_gui.domain.addresses import column_numbered
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.importing.choices import CHOOSABLE_UNITS, ENCODINGS, Choices, Request, Restart
from settlement_gui.importing.words.roles import MARKABLE, Role
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import BACKUP_INTERVAL, login_name

_ENCODING_NAMES = {
    re.sub(r"\W|_", "", name.lower()): encoding
    for encoding, label in (*ENCODINGS.items(), ("gb18030", "GBK"), ("gb18030", "GB2312"))
    for name in (encoding, label)
}


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "import", run_import, "Import reports, creating the project, pits and points as needed."
    )
    parser.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="a workbook, a CSV file or a folder"
    )
    parser.add_argument("--pit", metavar="NAME")
    add_item(parser)
    parser.add_argument(
        "--sheet", action="append", default=[], metavar="NAME", help="only this sheet; may be repeated"
    )
    for option, meaning in (
        ("--down", "settlement"),
        ("--inward", "movement into the pit"),
        ("--load", "a strut's compression and an anchor's tension"),
    ):
        parser.add_argument(option, choices=SIGNS, help=f"the sign that the file gives to {meaning}")
    parser.add_argument("--unit", choices=CHOOSABLE_UNITS, metavar="UNIT", help="of the totals or forces")
    parser.add_argument("--date", type=moment, help="of a report that holds one day")
    parser.add_argument(
        "--date-order", choices=("day-first", "month-first"), help="for dates such as 03/04/2021"
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column,
        metavar="LETTER=ROLE",
        help=f"what a column holds, such as E=total; may be repeated. Roles: {', '.join(MARKABLE)}",
    )
    restarts = parser.add_mutually_exclusive_group()
    for option, restart, meaning in (
        ("--carry-on", Restart.CARRY, "add a point's earlier total to figures that start again from zero"),
        ("--as-written", Restart.KEEP, "store such figures as they are"),
    ):
        restarts.add_argument(option, dest="restart", action="store_const", const=restart, help=meaning)
    parser.add_argument("--encoding", type=_encoding, metavar="NAME", help=", ".join(ENCODINGS.values()))
    parser.add_argument("--accept", metavar="REASON", help="store a level line that does not close")


def _column(text: str) -> tuple[int, Role]:
    found = re.fullmatch(r"([a-z]{1,3})=(\w+)", text.strip().lower())
    if not found or found[2] not in MARKABLE:
        raise ArgumentTypeError(f"expected a column's letter and one of: {', '.join(MARKABLE)}")
    return column_numbered(found[1]), Role(found[2])


def _encoding(text: str) -> str:
    wanted = _ENCODING_NAMES.get(re.sub(r"\W|_", "", text.lower()))
    if not wanted:
        raise ArgumentTypeError(f"expected one of: {', '.join(ENCODINGS.values())}")
    return wanted


def run_import(given: Namespace) -> None:
    from settlement_gui.cli.commands.alarms import send_notices

    try:
        _import(given)
    finally:  # a folder that is empty or away is when word must go out that the data has stopped
        if given.project.exists():
            send_notices(Project(given.project))


def _import(given: Namespace) -> None:
    from settlement_gui.cli.commands.reports import warn_of_revised_figures
    from settlement_gui.cli.receipt import print_receipt
    from settlement_gui.workflows import importing
    from settlement_gui.workflows.import_account import passed_over_in_words

    project = Project(given.project) if given.project.exists() else None
    paths = importing.files_in(given.paths)
    if others := importing.passed_over(given.paths):
        warn(passed_over_in_words(others))
    if not paths:
        raise Refusal(_("There is no workbook or CSV file to import."))
    request = Request(_choices(given), only_sheets=tuple(given.sheet))
    found = importing.preview(project, dict.fromkeys(paths, request))
    if found.edits:
        if project:
            _back_up(project)
        project = project or Project.open_or_create(given.project)
        project.apply(found.edits, login_name())
    not_reports = found.not_reports() - set(given.paths) if found.edits else set()
    print_receipt(found.proposals, not_reports)
    if project and any(proposal.edit and proposal.revised_count for proposal in found.proposals):
        warn_of_revised_figures(project)
    reports = [proposal for proposal in found.proposals if proposal.path not in not_reports]
    if refused := sum(proposal.edit is None for proposal in reports):
        raise Refusal(ngettext("{n} file was refused.", "{n} files were refused.", refused).format(n=refused))
    if not all(proposal.is_whole for proposal in reports):
        raise Refusal(_("Some readings were held back. The rest were stored."))


def _choices(given: Namespace) -> Choices:
    from settlement_gui.importing.words.names import clean_name

    return Choices(
        pit=clean_name(given.pit or "") or None,
        item=given.item and Item(given.item),
        date=given.date,
        unit=given.unit,
        day_first=given.date_order and given.date_order == "day-first",
        down_sign=SIGNS.get(given.down),
        inward_sign=SIGNS.get(given.inward),
        load_sign=SIGNS.get(given.load),
        columns=dict(given.column) or None,
        restart=given.restart,
        encoding=given.encoding,
        accept_reason=given.accept,
    )


def _back_up(project: Project) -> None:
    try:
        back_up(project.path, BACKUP_INTERVAL)
    except Refusal as refusal:
        warn(str(refusal))
