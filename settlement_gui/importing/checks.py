"""Checks a table's figures against each other and against the project."""

from datetime import date

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Readings, Status, end_of
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.observations import Mark, first_known, median
from settlement_gui.importing.part import AGREEMENT_MM, Part
from settlement_gui.importing.sheets import Flags
from settlement_gui.importing.statuses import said_status
from settlement_gui.importing.totals import carried_mm
from settlement_gui.importing.vocabulary import Role

_EARLIEST = np.datetime64("1980")
_IMPOSSIBLE_MM, _IMPOSSIBLE_OTHERWISE = 2000, 1e6
_JUMP_MM = 20
_LARGE_STEPS = {Item.WATER_LEVEL: 2, Item.CRACK: 1}  # in m and mm


def bad_cells(part: Part, value: Floats, before: Readings) -> Flags:
    """Those that cannot be readings. Each is listed, with the first reason that applies."""
    seen = part.seen
    is_unreadable = (seen.mark(part.source) == Mark.UNREADABLE) & (said_status(part) == Status.OK)
    lacks_level = ~(np.abs(seen.number(Role.LEVEL)) > 0) & (np.abs(part.level_m(Role.INITIAL)) > 0.05)
    is_from_nothing = lacks_level & (np.abs(np.abs(value) - np.abs(part.level_m(Role.INITIAL)) * 1000) < 1)
    is_too_large = np.abs(value) > (_IMPOSSIBLE_MM if part.item.unit == "mm" else _IMPOSSIBLE_OTHERWISE)
    is_bad = np.zeros(len(value), bool)
    for is_so, reason in (
        (is_unreadable, N_("This is an error value, or text that is not clearly a number.")),
        (seen.time < _EARLIEST, N_("The date is too long ago to be right.")),
        (seen.time > end_of(date.today()), N_("The date is in the future.")),
        (is_from_nothing, N_("This total comes from a blank level that was taken as zero.")),
        (_is_level(part, value, before), N_("This looks like a level in a column of millimetres.")),
        (is_too_large, N_("This is too large to be a reading.")),
    ):
        part.tell(Weight.LEFT_OUT, _(reason), is_so & ~is_bad)
        is_bad |= is_so
    return is_bad


def _is_level(part: Part, total: Floats, before: Readings) -> Flags:
    """A figure that is the point's level, or is spelled like one, and is not what anything else suggests."""
    seen = part.seen
    if not part.item.is_vertical or part.unit != "mm" or part.extract.is_export:
        return np.zeros(len(total), bool)
    typed = seen.number(Role.TOTAL)
    is_fine = np.abs(typed - typed.round(2)) > 1e-7
    is_odd = is_fine & (is_fine.sum() <= 0.4 * (~np.isnan(typed)).sum())
    is_copied = typed == seen.number(Role.LEVEL)
    if not (is_odd | is_copied).any():
        return is_copied

    earlier, later = seen.neighbours(total)
    neighbour = np.where(
        np.isnan(earlier) | (np.abs(later - total) < np.abs(earlier - total)), later, earlier
    )
    surprise_mm = np.abs(total - first_known(part.movement_mm, neighbour, before.value))
    is_against_the_rest = np.isnan(surprise_mm) & (total * median(total) < 0)
    own_m = first_known(part.level_m(Role.LEVEL), part.level_m(Role.INITIAL), before.level_m)
    is_own = is_copied | (is_odd & (np.abs(typed - own_m) < 0.2))
    is_spelled_so = is_odd & np.isnan(own_m) & (typed > 0) & (np.abs(typed - typed.round(5)) < 1e-9)
    return (
        (is_own & (surprise_mm > 3))
        | (is_spelled_so & (surprise_mm >= 5))
        | ((is_own | is_spelled_so) & is_against_the_rest)
    )


def cross_check(part: Part, value: Floats, is_stated: Flags, before: Readings) -> None:
    """The report's total is the signed number, so it stands. What disagrees with it is pointed out."""
    previous, change = (part.sign * part.amount(role) for role in (Role.PREVIOUS_TOTAL, Role.CHANGE))
    is_flipped = (np.abs(before.value) > 2) & (np.abs(value + before.value) < np.abs(before.value) / 3)
    is_compared = is_stated & ~is_flipped & ~np.isnan(value)
    off_levels = value - part.movement_mm
    is_off_levels = _differs(off_levels) & ~(np.abs(off_levels - carried_mm(before)) <= AGREEMENT_MM)
    for is_so, warning in (
        (is_flipped, N_("The sign may be flipped: the total is about the opposite of the previous one.")),
        (
            is_compared & is_off_levels & part.item.is_vertical,
            N_("The total does not agree with the levels. The total was used."),
        ),
        (
            _differs(value - previous - change),
            N_("The previous total and the change do not add up to the total. The total was used."),
        ),
        (
            is_compared & _differs(first_known(previous, value - change) - before.value),
            N_(
                "The previous total in this report is not the last one in the project. A report may be missing."
            ),
        ),
        (
            (np.abs(value - before.value) > _JUMP_MM) & ~is_flipped,
            N_("This is a jump of more than 20 mm. It was stored as reported."),
        ),
    ):
        part.tell(Weight.WARNING, _(warning), is_so)


def check_step(part: Part, value: Floats, before: Readings) -> None:
    """Of an item that is stored as read, where a change of form may look like movement."""
    message = _("This is a large step from the last reading. It was stored as reported.")
    part.tell(Weight.WARNING, message, np.abs(value - before.value) > _LARGE_STEPS.get(part.item, np.inf))


def _differs(difference_mm: Floats) -> Flags:
    return np.abs(difference_mm) > AGREEMENT_MM
