"""The values of the items that are stored as read, and the initial values that water and cracks change from."""

from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.layout.observations import first_known, median, nothing
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.sign_notes import sign_for
from settlement_gui.importing.words.units import SIZES
from settlement_gui.importing.words.vocabulary import says

_LEAST_DATUM_STEP_M = 0.5


class AsRead(NamedTuple):
    value: Floats
    initial_m: Floats
    is_doubtful: Flags  # the form has changed between a level or a width, and its change alone


def values_as_read(conversion: Conversion) -> AsRead:
    table = conversion.table
    initial = _signed(table, Role.INITIAL)
    total = total_sign(table) * table.amount(Role.TOTAL)
    if table.has(Role.LEVEL):
        value = _signed(table, Role.LEVEL)
    else:
        value = total + initial if table.has(Role.INITIAL) else total
    is_doubtful = np.zeros(len(value), bool)
    if not _changes_from_a_datum(table.item) or table.extract.is_exact:
        return AsRead(value, nothing(len(value)), is_doubtful)

    if table.item is Item.WATER_LEVEL and table.has(Role.LEVEL):
        shift_m = _datum_shift_m(conversion, value)
        value = value + shift_m
        initial = initial + shift_m
    if table.has(Role.LEVEL) and table.has(Role.TOTAL):
        value, initial = _by_own_total(conversion, value, initial, total)
    value, initial, is_doubtful = _in_the_points_terms(conversion, value, initial)
    return AsRead(value, initial * SIZES["m"][table.item.unit], is_doubtful)


def _changes_from_a_datum(item: Item) -> bool:
    """Such an item's report may give its value, its change since the first survey, or both."""
    return item.is_limited_by_change or item.direction is Direction.OPENING


def _signed(table: Interpretation, role: Role) -> Floats:
    """A depth to the water is stored as its negative."""
    return table.amount(role) * (-1 if table.is_depth(role) else table.sign)


def total_sign(table: Interpretation) -> int:
    """Water's total may count a fall as positive: by its levels, its heading or a note. So may a crack's its closing."""
    if table.item is Item.CRACK:
        return sign_for(table.item, table.noted_signs) or 1
    if table.item is not Item.WATER_LEVEL or not table.has(Role.TOTAL):
        return table.sign
    total = table.amount(Role.TOTAL)
    level = _signed(table, Role.LEVEL)
    earlier = table.observations.earlier
    products = (
        total * (level - _signed(table, Role.INITIAL)),
        table.amount(Role.CHANGE) * (level - _signed(table, Role.PREVIOUS_LEVEL)),
        (total - earlier(total)) * (level - earlier(level)),
    )
    shown = next(
        filter(None, (np.nan_to_num(np.sign(median(product[product != 0]))) for product in products)), 0
    )
    words = " ".join((table.heading(Role.TOTAL).text, *table.extract.titles[:1]))
    is_a_drop = says("water_drop", words) and median(total) > 0
    noted = sign_for(table.item, table.noted_signs)
    return int(shown) or (-1 if is_a_drop else noted or 1)


def rounding(table: Interpretation, *roles: Role) -> float:
    """How far figures of these columns may differ by their rounding alone, in the item's unit."""
    steps = (
        table.figures[role].resolution * SIZES[table.item.unit].get(table.unit_of(role), 0)
        for role in roles
        if table.has(role)
    )
    return sum(steps) / 2 + 1e-9


def _by_own_total(
    conversion: Conversion, value: Floats, initial: Floats, total: Floats
) -> tuple[Floats, Floats]:
    """The report's total is the signed number. Water keeps its level, and a crack its initial width."""
    table = conversion.table
    differs = np.abs(value - initial - total) > rounding(table, Role.LEVEL, Role.INITIAL, Role.TOTAL)
    message = _("The total does not agree with the levels. The total was used.")
    conversion.tell(Weight.WARNING, message, differs, table.figures[Role.TOTAL])
    if not table.item.is_limited_by_change:
        return np.where(differs, initial + total, value), first_known(initial, value - total)
    return value, np.where(differs | np.isnan(initial), value - total, initial)


def _in_the_points_terms(
    conversion: Conversion, value: Floats, initial: Floats
) -> tuple[Floats, Floats, Flags]:
    """A point's series holds levels or widths, or else changes alone. It never passes silently from one to the other."""
    table = conversion.table
    precedents = conversion.known.precedents
    point_ids, codes = np.unique(conversion.where.point_id, return_inverse=True)
    names = [f"growth/{point_id}" for point_id in point_ids.tolist()]
    was_growth = np.array([precedents.get(name, np.nan) for name in names], float)[codes]
    is_growth = not table.has(Role.LEVEL, Role.INITIAL)
    has_history = ~np.isnan(conversion.before.value)
    if is_growth:
        held_initial = conversion.before.initial_level_m / SIZES["m"][table.item.unit]
        previous = first_known(
            table.amount(Role.PREVIOUS_TOTAL), table.amount(Role.TOTAL) - table.amount(Role.CHANGE)
        )
        continues = np.abs(total_sign(table) * previous - conversion.before.value) <= rounding(
            table, Role.TOTAL, Role.CHANGE
        )
        is_usual = (was_growth == 1) | continues | (np.isnan(was_growth) & conversion.known.is_known_form)
        is_tied = ~np.isnan(held_initial) & (was_growth != 1)
        is_doubtful = has_history & ~is_tied & ~is_usual
        value = np.where(is_tied, value + held_initial, value)
        initial = np.where(is_tied, held_initial, np.nan)
        is_now_growth = ~is_tied
    else:
        is_tied = (was_growth == 1) & has_history & ~np.isnan(initial)
        is_doubtful = (was_growth == 1) & has_history & ~is_tied
        value = np.where(is_tied, value - initial, value)
        initial = np.where(is_tied, np.nan, initial)
        is_now_growth = is_tied
    conversion.tell(
        Weight.NOTE, _("The figures were put in the same terms as these points' earlier readings."), is_tied
    )
    if table.extract.choices.restart:
        is_doubtful = np.zeros(len(value), bool)
    is_doubtful &= ~np.isnan(value)
    last_terms = dict(zip(codes.tolist(), (is_now_growth != is_doubtful).tolist(), strict=True))
    for code, now_growth in last_terms.items():
        if is_growth or names[code] in precedents:
            precedents[names[code]] = int(now_growth)
    return value, initial, is_doubtful


# Water is reported as a level, or as a depth below the pipe's mouth. A point's series must keep to one of them.


def _datum_shift_m(conversion: Conversion, stated_m: Floats) -> Floats:
    """What brings each point to the datum of its last reading, after a form gains or loses a column.

    It is decided once, when a point is first met in a form, so that a real fall is never taken for a change of datum.
    """
    table = conversion.table
    precedents = conversion.known.precedents
    other_m = _in_other_datum(conversion, stated_m)
    step_m = np.abs(stated_m - conversion.before.value)
    other_step_m = np.abs(other_m - conversion.before.value)
    is_nearer = (step_m > _LEAST_DATUM_STEP_M) & (other_step_m < step_m)
    is_plainly_nearer = is_nearer & (2 * other_step_m < step_m)
    has_collar = ~np.isnan(conversion.constant("collar_level_m")) & table.is_depth(Role.LEVEL)
    is_shift = (is_nearer & is_plainly_nearer.any()) | (has_collar & np.isnan(conversion.before.value))

    is_shifted = np.zeros(len(stated_m), bool)
    is_new = np.zeros(len(stated_m), bool)
    for rows in conversion.series(stated_m):
        name = f"{table.extract.form}/datum/{conversion.where.point_id[rows[0]]}"
        is_new[rows] = name not in precedents
        is_shifted[rows] = precedents.setdefault(name, int(is_shift[rows[0]]))
    message = _("The water was counted from the same datum as these points' earlier readings.")
    is_a_change = (is_new & is_shifted & ~has_collar).any()
    conversion.tell(Weight.WARNING if is_a_change else Weight.NOTE, message, is_shifted)
    return np.where(is_shifted, other_m - stated_m, 0)


def _in_other_datum(conversion: Conversion, stated_m: Floats) -> Floats:
    table = conversion.table
    mouth_m = first_known(table.converted(Role.MOUTH, "m"), conversion.constant("collar_level_m"))
    if table.is_depth(Role.LEVEL):
        return stated_m + mouth_m
    return first_known(-table.converted(Role.WATER_DEPTH, "m"), stated_m - mouth_m)
