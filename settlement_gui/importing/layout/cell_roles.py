"""The role that a column's cells give it, where its heading is missing or misleads."""

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.sheet import Cell
from settlement_gui.importing.layout.body import Body
from settlement_gui.importing.layout.cells import is_clock, is_words
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.items import items_in, motions_in, without_item_words
from settlement_gui.importing.words.marks import status_in, way_in
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import QUANTITIES, READ, Role
from settlement_gui.importing.words.units import without_brackets, without_unit
from settlement_gui.importing.words.vocabulary import folded, mentions, remembered, says

_MAY_LABEL_QUANTITIES = (None, Role.TIME, Role.ITEM, Role.POINT, Role.VALUE, Role.LABEL)
_LEAST_COUNTED = 4  # rows, before 1, 2, 3 are taken for their serial numbers
_MOST_SPARE_LETTERS = 2  # beside a word of motion


def role_by_cells(column: Column, body: Body, taken: set[Role | None], has_dates_across: bool) -> Role | None:
    role = column.role
    if column.stamp:
        return Role.DIRECTION if _is_of_directions(column, body) else role
    may_label = role in _MAY_LABEL_QUANTITIES or (has_dates_across and role in (Role.LEVEL, Role.OTHER))
    may_label &= not says("place_heading", column.words)  # such as "Rear elevation"
    has_figures_beside = body.sheet.is_number[body.rows.start : body.rows.stop, column.index + 1 :].any
    if may_label and not taken & READ and _labels_quantities(column, body) and has_figures_beside():
        return Role.QUANTITY
    if role in READ and not body.has_figures(column) and body.holds_distinct_codes(column):
        return Role.LABEL  # such as "Tilt plate", over TP1 and TP2
    if role in QUANTITIES and not body.has_figures(column) and body.holds(column, stamp_of):
        return Role.OTHER if has_dates_across or Role.TIME in taken else Role.TIME  # such as "Reading taken"
    if role in QUANTITIES and not body.has_figures(column) and body.holds(column, _is_a_word):
        return Role.DIRECTION if _is_of_directions(column, body) else Role.OTHER  # such as "Within limit?"
    if role is None and Role.TIME in taken and not body.has_figures(column) and body.holds(column, is_clock):
        return Role.CLOCK
    if role is Role.TIME and (Role.TIME in taken or body.holds(column, is_clock)):
        return Role.CLOCK
    if role is Role.ITEM and body.holds(column, lambda cell: not is_words(cell)):
        return Role.OTHER  # which numbers the rows
    if _is_of_directions(column, body):
        return Role.DIRECTION
    tests = (_names_motion, names_subject) if has_figures_beside() else (_names_item_in_full,)
    if role is None and taken and any(body.holds(column, test) for test in tests):
        return Role.ITEM
    if has_dates_across:
        return None if role is Role.TIME else role
    may_be_dates = role in (None, Role.POINT, Role.LABEL, Role.DEPTH, Role.OTHER) and Role.TIME not in taken
    if may_be_dates and body.holds(column, stamp_of):
        return Role.TIME
    if (
        role is Role.DEPTH
        and Role.TIME in taken
        and 2 * len(body.figures(column)) < len(body.sampled(column))
    ):
        return Role.OTHER  # the sensor's own, which a logger gives once
    if role is None and taken & READ and not body.has_figures(column) and body.holds(column, _names_status):
        return Role.REMARK
    if role is None and not taken and _counts_the_rows(body.figures(column)):
        return Role.OTHER
    return role


def _is_of_directions(column: Column, body: Body) -> bool:
    """Or of signs that have cells of their own."""
    if column.heading.key or body.has_figures(column):
        return False
    cells = set(body.sampled(column)) - {None}
    is_of_signs = "+" in cells and cells <= {"+", "-"}
    names_motions = body.holds(column, _names_motion)
    is_of_items = names_motions and not says("direction_heading", column.words)
    is_headed_so = says("only_direction", column.words) and len(cells) > 1 and not names_motions
    return is_of_signs or is_headed_so or (body.holds(column, way_in) and not is_of_items)


def _counts_the_rows(figures: Floats) -> bool:
    return len(figures) >= _LEAST_COUNTED and figures.tolist() == list(range(1, len(figures) + 1))


def _names_motion(cell: Cell) -> bool:
    if not isinstance(cell, str) or not motions_in(cell):
        return False
    return len(without_item_words(without_unit(cell)).strip()) <= _MOST_SPARE_LETTERS


def _is_a_word(cell: Cell) -> bool:
    """Unlike an error value, or a figure that is mistyped."""
    return is_words(cell) and str(cell)[0].isalpha() and not has_digit(str(cell))


def _names_status(cell: Cell) -> bool:
    return isinstance(cell, str) and status_in(cell) is not None


def names_subject(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(items_in(cell))


def _names_item_in_full(cell: Cell) -> bool:
    """Unlike a place, such as "beside the road"."""
    return names_subject(cell) and (
        says("monitoring", str(cell)) or not without_item_words(folded(str(cell))).strip()
    )


def _labels_quantities(column: Column, body: Body) -> bool:
    """Several items' names make a column of items, and so does one alone."""
    if not body.holds(column, _names_quantity):
        return False
    labels = {str(cell) for cell in body.sampled(column) if _names_quantity(cell)}
    items = {items_in(label) for label in labels} - {()}
    kinds = {(heading.period, heading.quantity, heading.role) for heading in map(heading_of, labels)}
    is_plain = any(role_of(label) is not Role.VALUE or mentions(label, "this") for label in labels)
    has_readings = not QUANTITIES.isdisjoint(map(role_of, labels))
    is_one_reading = is_plain and not items and not READ.isdisjoint(map(role_of, labels))
    return has_readings and len(items) <= 1 and (len(kinds) > 1 or is_one_reading)


@remembered
def _names_quantity(cell: Cell) -> bool:
    """Or one that is not kept, such as a temperature."""
    if not isinstance(cell, str) or has_digit(without_brackets(cell)):
        return False
    heading = heading_of(cell)
    return heading.role in QUANTITIES or (heading.is_set_aside and bool(heading.unit or heading.is_worded))
