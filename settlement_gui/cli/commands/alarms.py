"""The commands for control values, states and alerts. Each imports what it alone needs."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from settlement_gui.cli.arguments import Commands, add_as_of, add_command, add_item, amount, day
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.alert import State
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import LOWER_LEVELS, ControlValue
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import login_name

# The option, the field of ControlValue, and the help.
_AMOUNTS = (
    ("--total", "total", "mm, or the item's unit"),
    ("--rate", "rate_per_day", "the same, a day"),
    ("--heave-total", "heave_total", "where it differs from --total"),
    ("--heave-rate", "heave_rate_per_day", "where it differs from --rate"),
    ("--depth-percent", "depth_percent", "of the pit's design depth; the lesser total applies"),
    ("--differential", "differential_mm", "mm between two points of a structure"),
    ("--tilt", "tilt_mm_per_m", "mm per m between two points of a structure"),
    ("--loss-percent", "loss_percent", "of a force's steady load, at which its loss is red; 75 by default"),
)


def add_commands(commands: Commands) -> None:
    purpose = "Set control values. Without --from, they hold from the first reading on."
    _add_limit_options(add_command(commands, "limits", run_limits, purpose))

    add_as_of(add_command(commands, "status", run_status, "Print the state of every point."))

    parser = add_command(commands, "alerts", run_alerts, "Print the alerts that hold.")
    add_as_of(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--open", action="store_true", help="the alarms that wait to be closed, eased ones too"
    )
    choice.add_argument(
        "--register", action="store_true", help="every open alert, with its trend, age and owner"
    )

    parser = add_command(commands, "retire", run_retire, "End the monitoring of a pit or a point.")
    parser.add_argument("--pit", metavar="NAME", required=True)
    parser.add_argument("--point", metavar="NAME")
    add_item(parser)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--from", dest="start", type=day, metavar="DATE")
    choice.add_argument("--undo", action="store_true", help="take the retirement back")
    parser.add_argument("--reason", default="")


def _add_limit_options(parser: ArgumentParser) -> None:
    add_item(parser, required=True)
    parser.add_argument("--pit", metavar="NAME")
    parser.add_argument("--structure", metavar="NAME", default="")
    parser.add_argument("--strut-level", type=int, metavar="N")
    parser.add_argument("--point", metavar="NAME")
    for option, field, purpose in _AMOUNTS:
        parser.add_argument(option, dest=field, type=amount, metavar="N", help=purpose)
    colours = ("Y", "O", "R")
    parser.add_argument(
        "--levels",
        nargs=3,
        type=_level,
        metavar=colours,
        help="three totals, with - for a level not in use; R is as --total",
    )
    parser.add_argument(
        "--rate-levels", nargs=3, type=_level, metavar=colours, help="the same for rates; R is as --rate"
    )
    parser.add_argument("--names", nargs=3, metavar=colours, help="the project's names for the three levels")
    parser.add_argument(
        "--minimum", type=_signed, metavar="N", help="a least force, or a lowest water level in m"
    )
    parser.add_argument("--maximum", type=_signed, metavar="N", help="a highest water level in m")
    parser.add_argument("--from", dest="start", type=day, metavar="DATE")
    parser.add_argument("--source", default="", help="the drawing or letter that sets them")


def _level(text: str) -> float | None:
    return None if text == "-" else amount(text)


def _signed(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ArgumentTypeError(f"{text!r} is not a number")
    return number


def run_limits(given: Namespace) -> None:
    from settlement_gui.workflows import limits

    project = Project(given.project)
    site = project.excerpt()
    item = Item(given.item)
    names = [*(field for _option, field, _purpose in _AMOUNTS), "minimum", "maximum"]
    amounts = {name: getattr(given, name) for name in names}
    for red, levels in (("total", given.levels), ("rate_per_day", given.rate_levels)):
        if levels and amounts[red] not in (None, levels[-1]):
            raise Refusal(_("The red level is the control value, so give it only once."))
        if levels:
            amounts |= zip((*LOWER_LEVELS[red], red), levels, strict=True)
    value = limits.checked(
        ControlValue(item, start=given.start, **amounts, source=given.source, author=login_name())
    )
    scope = limits.scope_named(site, item, given.pit, given.point, given.structure, given.strut_level)
    value = limits.in_scope(value, scope)
    naming = [Setting("level_names", tuple(name.strip() for name in given.names))] if given.names else []
    project.apply(
        [Edit(_("Set control values"), [limits.checked(site.amended(value)), *naming])], login_name()
    )
    for note in limits.caveats(site, value):
        warn(note)


def _opened(path: Path) -> Snapshot:
    from settlement_gui.workflows.status import newer_records_note

    site = Project(path).snapshot()
    if note := newer_records_note(site):
        warn(note)
    return site


def run_status(given: Namespace) -> None:
    from settlement_gui.workflows.monitor import Monitor, days_or_now
    from settlement_gui.workflows.status import STATUS_COLUMNS, status_rows

    site = _opened(given.project)
    monitor = Monitor()
    assessments = (monitor.measure(site, as_of).assessment for as_of in days_or_now(given.as_of))
    print_table(STATUS_COLUMNS, (row for assessment in assessments for row in status_rows(assessment)))


def run_alerts(given: Namespace) -> None:
    from settlement_gui.workflows import status
    from settlement_gui.workflows.monitor import Monitor, days_or_now

    site = _opened(given.project)
    monitor = Monitor()
    if given.open:  # alarms are measured, and need no forecast
        measured = (monitor.measure(site, as_of) for as_of in days_or_now(given.as_of))
        print_table(
            status.ALERT_COLUMNS, (row for review in measured for row in status.open_alarm_rows(review))
        )
    elif given.register:
        reviews = monitor.reviews(site, given.as_of)
        print_table(
            status.REGISTER_COLUMNS, (row for review in reviews for row in status.register_rows(review))
        )
    else:
        print_alerts(site, given.as_of)


def print_alerts(site: Snapshot, days: Sequence[date]) -> None:
    from settlement_gui.workflows import status
    from settlement_gui.workflows.monitor import Monitor

    rows: list[status.Row] = []
    for review in Monitor().reviews(site, days):
        rows += status.alert_rows(review.assessment)
        if review.assessment.failure:
            warn(review.assessment.failure)
    if count := review.assessment.counts[State.CANNOT_ASSESS]:
        warn(_("Points that cannot be assessed: {count}. `settlement status` says why.").format(count=count))
    print_table(status.ALERT_COLUMNS, rows)


def run_retire(given: Namespace) -> None:
    from settlement_gui.workflows import retiring
    from settlement_gui.workflows.limits import pit_ids_named

    project = Project(given.project)
    site = project.snapshot()
    (pit_id,) = pit_ids_named(site, given.pit)
    is_whole_pit = given.point is None and given.item is None
    pits = [site.pits[pit_id]] if is_whole_pit else []
    points = [
        point
        for point in site.points.values()
        if not is_whole_pit
        and point.pit_id == pit_id
        and given.point in (None, point.name)
        and given.item in (None, point.item)
    ]
    if not pits and not points:
        raise Refusal(_("The pit {pit} has no such point.").format(pit=given.pit))
    if given.undo:
        project.apply([retiring.resumed(site, pits, points)], login_name())
        return
    project.apply([retiring.retired(pits, points, given.start, given.reason, login_name())], login_name())
    if given.point and len(points) > 1:
        items = ", ".join(point.item.label for point in points)
        warn(_("{point} is retired for each of its items: {items}").format(point=given.point, items=items))
    if note := retiring.read_later_note(retiring.last_days(site, pits, points), given.start):
        warn(note)


def send_notices(project: Project) -> list[str]:
    """Assesses the project and tells the site office, if that is set up here. Warns of each failure, and returns them."""
    from settlement_gui.notices.setup import Office

    office = Office(project.uuid, project.path)
    if not office.is_set_up:
        return []

    from settlement_gui.workflows.notifying import review_and_notify

    failures = review_and_notify(project, office)
    for failure in failures:
        warn(failure)
    return failures
