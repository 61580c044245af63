"""The command for buildings."""

from argparse import Namespace

from settlement_gui.cli.arguments import Commands, add_command, day
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.storage.project import Project


def add_commands(commands: Commands) -> None:
    purpose = "Print each building's worst façade and its damage category."
    parser = add_command(commands, "structures", run_structures, purpose)
    parser.add_argument("--as-of", type=day, metavar="DATE", help="replay this day")


def run_structures(given: Namespace) -> None:
    from settlement_gui.workflows import structures

    site = Project(given.project).snapshot()
    if given.as_of:
        site = site.as_of(given.as_of)
    if count := sum(point.item is Item.BUILDING and not point.structure for point in site.points.values()):
        warn(_("Building points that belong to no structure, and are left out: {count}").format(count=count))
    print_table(structures.COLUMNS, structures.building_rows(site))
