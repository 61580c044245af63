"""Finds the columns that say what a row is. Their cells count too: a corner may be empty, or name the other axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.columns import Column
from settlement_gui.importing.dates import clock_of, stamp_of
from settlement_gui.importing.sheets import Cell, Sheet, any_in_row
from settlement_gui.importing.text import clean_name, code_in, has_digit, typed_number
from settlement_gui.importing.vocabulary import (
    AXES,
    QUANTITIES,
    READ,
    Role,
    is_mark,
    is_only_an_item,
    items_in,
    role_of,
    says,
    status_in,
)

KEYS = AXES | {Role.PIT, Role.SET, Role.ITEM, Role.UNIT, Role.CLOCK, Role.QUANTITY}
_MAY_LABEL_QUANTITIES = (None, Role.TIME, Role.ITEM, Role.POINT, Role.VALUE, Role.LABEL)
_SAMPLED_ROWS, _SAMPLED_CELLS = 400, 30


@dataclass(frozen=True)
class Body:
    """The rows under a band of headings, as far as the next."""

    sheet: Sheet
    rows: range

    @cached_property
    def sample(self) -> list[list[Cell]]:
        """Its first rows that have figures."""
        rows = slice(self.rows.start, min(self.rows.stop, self.rows.start + _SAMPLED_ROWS))
        return list(compress(self.sheet.cells[rows], any_in_row(self.sheet.is_number[rows]).tolist()))

    def holds(self, column: Column, test: Callable[[Cell], object]) -> bool:
        """Whether most of a column's first cells pass, in rows with figures."""
        filled = (cell for row in self.sample if (cell := row[column.index]) is not None)
        passes = list(map(bool, map(test, islice(filled, _SAMPLED_CELLS))))
        return sum(passes) > 0.6 * len(passes)

    def figures(self, column: Column) -> Floats:
        numbers = self.sheet.numbers[self.rows.start : self.rows.stop, column.index]
        return numbers[~np.isnan(numbers)]


def is_words(cell: Cell) -> bool:
    return isinstance(cell, str) and not typed_number(cell) and not stamp_of(cell) and not is_mark(cell)


def is_clock(cell: Cell) -> bool:
    return not stamp_of(cell) and clock_of(cell) is not None


def with_keys(columns: list[Column], body: Body) -> list[Column]:
    has_dates_across = any(column.stamp for column in columns)
    first_figures = next((c.index for c in columns if c.stamp or c.role in QUANTITIES), body.sheet.width)
    found: list[Column] = []
    taken: set[Role | None] = set()
    for column in columns:
        role = column.role if column.stamp else _role_by_cells(column, body, taken, has_dates_across)
        is_down_the_side = column.index < first_figures and (
            says("time_or_count", column.words) or not (column.texts and taken - {None})
        )
        if role is Role.TIME and column.role is None and not is_down_the_side:
            role = Role.OTHER  # dates of something else
        found.append(column if role is column.role else replace(column, role=role))
        taken.add(role)
    if taken & {Role.POINT, Role.DEPTH}:
        return _with_sorting_column(found, body)
    if has_dates_across or Role.LABEL in taken or not taken & {Role.TIME, Role.QUANTITY}:
        side = _unheaded_side(found, body, has_dates_across)
    else:  # the names run across, unless a column is plainly of them
        coded = (column for column in found if column.role is None and body.holds(column, _is_code))
        side = next((replace(column, role=Role.POINT) for column in coded), None)
    return [side if side and column.index == side.index else column for column in found]


def _with_sorting_column(columns: list[Column], body: Body) -> list[Column]:
    """A column before the points' may sort them by item, or into sets that each number their points afresh."""
    roles = [column.role for column in columns]
    if Role.POINT not in roles:
        return columns
    points = columns[roles.index(Role.POINT)]
    for column in reversed(columns[: roles.index(Role.POINT)]):
        if column.role is None and Role.ITEM not in roles and body.holds(column, _names_item):
            role = Role.ITEM
        elif column.role in (None, Role.OTHER, Role.LABEL) and _tells_apart(column, points, columns, body):
            role = Role.SET
        else:
            continue
        return [replace(each, role=role) if each is column else each for each in columns]
    return columns


def _names_item(cell: Cell) -> bool:
    return isinstance(cell, str) and is_only_an_item(cell)


def _tells_apart(column: Column, points: Column, columns: list[Column], body: Body) -> bool:
    """Whether points' names come round again, and only this column differs between the rounds."""
    others = [each for each in columns if each.role in KEYS and each is not points]
    filled = (_filled_down(each, body) for each in (column, *others))
    named = zip((row[points.index] for row in body.sample), *filled, strict=True)
    rows = [(of, (name, *keys)) for name, of, *keys in named if name and not says("not_a_point", str(name))]
    firsts = {of: key[0] for of, key in reversed(rows)}
    if says("set_heading", column.words) and rows and all(name in (1, "1") for name in firsts.values()):
        return True  # even on a day when one set alone is read
    if any(each.role in (Role.TIME, Role.QUANTITY) for each in others):
        return False
    repeat_count = len(rows) - len({key for _of, key in rows})
    return repeat_count >= 2 and len(set(rows)) == len(rows) and len(firsts) <= len(rows) / 2


def _filled_down(column: Column, body: Body) -> list[Cell]:
    last: Cell = None
    return [last := row[column.index] or last for row in body.sample]


def _role_by_cells(
    column: Column, body: Body, taken: set[Role | None], has_dates_across: bool
) -> Role | None:
    role = column.role
    may_label = role in _MAY_LABEL_QUANTITIES or (has_dates_across and role is Role.LEVEL)
    if may_label and not taken & READ and body.holds(column, _names_quantity):
        return Role.QUANTITY
    if role in READ and not len(body.figures(column)) and _holds_distinct_codes(column, body):
        return Role.LABEL  # such as "Tilt plate", over TP1 and TP2
    if role is Role.TIME and (Role.TIME in taken or body.holds(column, is_clock)):
        return Role.CLOCK
    if has_dates_across:
        return None if role is Role.TIME else role
    if role in (None, Role.POINT, Role.DEPTH) and Role.TIME not in taken and body.holds(column, stamp_of):
        return Role.TIME
    if role is None and Role.POINT in taken and Role.ITEM not in taken and body.holds(column, _names_motion):
        return Role.ITEM
    if role is None and taken & READ and not len(body.figures(column)) and body.holds(column, _names_status):
        return Role.REMARK
    return role


def _names_motion(cell: Cell) -> bool:
    return isinstance(cell, str) and says("only_a_motion", cell)


def _names_status(cell: Cell) -> bool:
    return isinstance(cell, str) and status_in(cell) is not None


def _is_code(cell: Cell) -> bool:
    return isinstance(cell, str) and is_words(cell) and code_in(cell) == clean_name(cell)


def _holds_distinct_codes(column: Column, body: Body) -> bool:
    """Unlike the instrument's model, which every row repeats."""
    cells = {body.sheet.cells[row][column.index] for row in body.rows[:_SAMPLED_CELLS]}
    return body.holds(column, _is_code) and sum(map(_is_code, cells)) > 1


def _names_quantity(cell: Cell) -> bool:
    if not isinstance(cell, str) or has_digit(cell):
        return False
    return role_of(cell) in QUANTITIES - {Role.VALUE} and not items_in(cell)


def _unheaded_side(columns: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    """The names or depths down the side, where no heading calls them so."""
    spare = sorted(
        (c for c in columns if c.role in (Role.LABEL, None) and not c.stamp), key=lambda c: c.role is None
    )
    if named := next((column for column in spare if body.holds(column, is_words)), None):
        # An unknown column or an address names the point only if no column has codes.
        if not named.role or says("place_heading", named.words):
            named = next((column for column in spare if _holds_distinct_codes(column, body)), named)
        return replace(named, role=Role.POINT)
    if not spare or any(column.role is Role.TIME for column in columns):
        return None
    if spare[0].role is Role.LABEL:
        return replace(spare[0], role=Role.POINT)
    steps = np.diff(np.abs(body.figures(spare[0])))
    is_steady = len(steps) and ((steps > 0).all() or (steps < 0).all())
    return replace(spare[0], role=Role.DEPTH) if has_dates_across and is_steady else None
