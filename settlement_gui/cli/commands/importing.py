"""The `import` command."""

from argparse import Namespace
from pathlib import Path

from settlement_gui.cli.arguments import (
    SIGNS,
    Commands,
    add_command,
    add_item,
    moment,
)
from settlement_gui.cli.output import warn
from settlement_gui.domain.items import REPORT_UNITS, Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import BACKUP_INTERVAL, login_name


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
    parser.add_argument("--unit", choices=REPORT_UNITS, metavar="UNIT", help="of the totals or forces")
    parser.add_argument("--date", type=moment, help="of a report that holds one day")
    parser.add_argument(
        "--date-order", choices=("day-first", "month-first"), help="for dates such as 03/04/2021"
    )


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
        (project or Project.open_or_create(given.project)).apply(found.edits, login_name())
    print_receipt(found.proposals)
    if refused := len(paths) - len(found.edits):
        raise Refusal(ngettext("{n} file was refused.", "{n} files were refused.", refused).format(n=refused))


def _back_up(project: Project) -> None:
    try:
        back_up(project.path, BACKUP_INTERVAL)
    except Refusal as refusal:
        warn(str(refusal))
