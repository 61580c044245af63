"""The commands for control values and alerts."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import date

from settlement_gui.cli.arguments import (
    Commands,
    add_as_of,
    add_command,
    add_item,
    amount,
    day,
)
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import AMOUNTS, ControlValue
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project
from settlement_gui.workflows import export
from settlement_gui.workflows.projects import login_name


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "limits",
        run_limits,
        "Set control values. Without --from, they hold from the first reading on.",
    )
    add_item(parser, required=True)
    parser.add_argument("--pit", metavar="NAME")
    parser.add_argument("--point", metavar="NAME")
    for option, field, purpose in (
        ("--total", "total", "mm, or the item's unit"),
        ("--rate", "rate_per_day", "the same, a day"),
        ("--heave-total", "heave_total", "where it differs from --total"),
        ("--heave-rate", "heave_rate_per_day", "where it differs from --rate"),
        ("--depth-percent", "depth_percent", "of the pit's design depth; the lesser total applies"),
        ("--differential", "differential_mm", "mm between two points of a structure"),
        ("--tilt", "tilt_mm_per_m", "mm per m between two points of a structure"),
    ):
        parser.add_argument(option, dest=field, type=amount, metavar="N", help=purpose)
    parser.add_argument("--from", dest="start", type=day, metavar="DATE")
    parser.add_argument("--source", default="", help="the drawing or letter that sets them")

    add_as_of(add_command(commands, "alerts", run_alerts, "Print the alerts that hold."))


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


def run_alerts(given: Namespace) -> None:
    print_alerts(Project(given.project).snapshot(), given.as_of)


def print_alerts(site: Snapshot, days: Sequence[date]) -> None:
    from settlement_gui.domain.alert import State
    from settlement_gui.workflows.monitor import Monitor

    rows: list[export.Row] = []
    for review in Monitor().reviews(site, days):
        assessment = review.assessment
        rows += export.alert_rows(site, assessment.day, assessment.alerts)
        if assessment.failure:
            warn(assessment.failure)
    if unknown := sum(each.state is State.CANNOT_ASSESS for each in assessment.standings.values()):
        warn(
            _(
                "Points that cannot be assessed, for want of a control value or a current reading: {count}"
            ).format(count=unknown)
        )
    print_table(export.ALERT_COLUMNS, rows)
