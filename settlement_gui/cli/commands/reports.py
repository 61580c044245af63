"""The `report` command."""

from argparse import Namespace
from pathlib import Path

from settlement_gui.cli.arguments import (
    Commands,
    add_command,
    day,
)
from settlement_gui.storage.project import Project


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "report", run_report, "Write the daily report, or one for a range of days."
    )
    parser.add_argument("--date", type=day, required=True)
    parser.add_argument(
        "--from", dest="start", type=day, metavar="DATE", help="the first day of a weekly or monthly report"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".xlsx or .pdf")


def run_report(given: Namespace) -> None:
    from settlement_gui.workflows.reports import write_report

    write_report(Project(given.project).snapshot(), given.start or given.date, given.date, given.out)
