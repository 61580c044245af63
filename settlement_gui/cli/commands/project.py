"""The commands for a project as a whole."""

from argparse import Namespace
from pathlib import Path

from settlement_gui.cli.arguments import Commands, add_command
from settlement_gui.cli.commands.alarms import print_alerts
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.language import _
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import merge


def add_commands(commands: Commands) -> None:
    purpose = "Write a simulated site's daily reports and project, and print its alerts."
    add_command(commands, "demo", run_demo, purpose, "folder")

    add_command(commands, "export", run_export, "Print the current readings.")

    parser = add_command(commands, "merge", run_merge, "Add to PROJECT what another copy of it has.")
    parser.add_argument("other", type=Path, metavar="OTHER")


def run_demo(given: Namespace) -> None:
    from settlement_gui.workflows.demo import write_demo

    folder: Path = given.folder
    project = write_demo(folder)
    warn(_("This site is simulated. Its project is {path}").format(path=project.path))
    print_alerts(project.snapshot(), [])


def run_export(given: Namespace) -> None:
    from settlement_gui.workflows.export import READING_COLUMNS, reading_rows
    from settlement_gui.workflows.status import newer_records_note

    site = Project(given.project).snapshot()
    print_table(READING_COLUMNS, reading_rows(site))
    if site.not_understood:
        warn(newer_records_note(site))


def run_merge(given: Namespace) -> None:
    receipt = merge(Project(given.project), given.other)
    print(receipt)
    if receipt.after.conflicts:
        words = _(
            "Both values of each conflict are kept, and the more severe is used. Open the project to choose."
        )
        warn(words)
