"""Finds the columns that say what a row is. Their cells count too: a corner may be empty, or name the other axis."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.sheet import BLANK, Cell, Sheet
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.places import Indices, any_in_row
from settlement_gui.importing.words.dates import clock_of, stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.items import is_only_an_item, items_in
from settlement_gui.importing.words.marks import is_mark, status_in
from settlement_gui.importing.words.names import clean_name, code_in, has_digit
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import KEYS, QUANTITIES, READ, Role
from settlement_gui.importing.words.vocabulary import remembered, says

Value = TypeVar("Value")
_MAY_LABEL_QUANTITIES = (None, Role.TIME, Role.ITEM, Role.POINT, Role.VALUE, Role.LABEL)
_OTHER_DATES = ("date_decoy", "date_of_issue", "other_survey")
_SAMPLED_ROWS = 400
_SAMPLED_CELLS = 30
_MOST = 0.6  # of a column's cells, which must pass a test for the column to


@dataclass(frozen=True)
class Body:
    """The rows under a band of headings, as far as the next."""

    sheet: Sheet
    rows: range

    @cached_property
    def _sample(self) -> Indices:
        """The codes of its first rows that have figures."""
        rows = slice(self.rows.start, min(self.rows.stop, self.rows.start + _SAMPLED_ROWS))
        return self.sheet.codes[rows][any_in_row(self.sheet.is_number[rows])]

    def sampled(self, column: Column) -> list[Cell]:
        return self.sheet.decoded(self._sample[:, column.index])

    def holds(self, column: Column, test: Callable[[Cell], object]) -> bool:
        """Whether most of a column's first cells pass, in rows with figures."""
        codes = self._sample[:, column.index]
        cells = self.sheet.decoded(codes[codes != BLANK][:_SAMPLED_CELLS])
        return sum(map(bool, map(test, cells))) > _MOST * len(cells)

    def has_figures(self, column: Column) -> bool:
        return bool(self.sheet.is_number[self.rows.start : self.rows.stop, column.index].any())

    def figures(self, column: Column) -> Floats:
        """Its first ones."""
        numbers = self.sheet.number_of_code[self._sample[:, column.index]]
        return numbers[~np.isnan(numbers)]


@remembered
def is_words(cell: Cell) -> bool:
    return isinstance(cell, str) and not typed_number(cell) and not stamp_of(cell) and not is_mark(cell)


def is_clock(cell: Cell) -> bool:
    return not stamp_of(cell) and clock_of(cell) is not None


@remembered
def is_code(cell: Cell) -> bool:
    return isinstance(cell, str) and is_words(cell) and code_in(cell) == clean_name(cell)


def with_keys(columns: list[Column], body: Body) -> list[Column]:
    has_dates_across = any(column.stamp for column in columns)
    with_figures = (column.index for column in columns if column.stamp or column.role in QUANTITIES)
    first_figures = next(with_figures, body.sheet.width)
    has_times = any(column.role is Role.TIME for column in columns)
    found: list[Column] = []
    taken: set[Role | None] = set()
    for column in columns:
        role = column.role if column.stamp else _role_by_cells(column, body, taken, has_dates_across)
        if role is Role.TIME and column.role in (None, Role.OTHER):
            is_down_the_side = column.index < first_figures and not (column.texts and taken & KEYS)
            is_only_time = not has_times and (
                says("time_heading", column.words) or _points_recur(columns, body)
            )
            is_likely = is_only_time or (column.role is None and is_down_the_side)
            if not is_likely or any(says(words, column.words) for words in _OTHER_DATES):
                role = Role.OTHER  # dates of something else
        found.append(column if role is column.role else replace(column, role=role))
        taken.add(role)
    if Role.POINT in taken:
        return _with_sorting_column(found, body)
    side = _side(found, body, has_dates_across)
    return [side if side and column.index == side.index else column for column in found]


def _points_recur(columns: list[Column], body: Body) -> bool:
    """Then the rows are of several surveys."""
    names = [name for column in columns if column.role is Role.POINT for name in body.sampled(column) if name]
    return 2 * len(set(names)) <= len(names) > 0


def _role_by_cells(
    column: Column, body: Body, taken: set[Role | None], has_dates_across: bool
) -> Role | None:
    role = column.role
    may_label = role in _MAY_LABEL_QUANTITIES or (has_dates_across and role is Role.LEVEL)
    if may_label and not taken & READ and body.holds(column, _names_quantity):
        return Role.QUANTITY
    if role in READ and not body.has_figures(column) and _holds_distinct_codes(column, body):
        return Role.LABEL  # such as "Tilt plate", over TP1 and TP2
    if role in QUANTITIES and not body.has_figures(column) and body.holds(column, stamp_of):
        return Role.OTHER  # such as "Initialised", over dates
    if role is None and Role.TIME in taken and not body.has_figures(column) and body.holds(column, is_clock):
        return Role.CLOCK
    if role is Role.TIME and (Role.TIME in taken or body.holds(column, is_clock)):
        return Role.CLOCK
    if has_dates_across:
        return None if role is Role.TIME else role
    may_be_dates = role in (None, Role.POINT, Role.DEPTH, Role.OTHER) and Role.TIME not in taken
    if may_be_dates and body.holds(column, stamp_of):
        return Role.TIME
    if (
        role is Role.DEPTH
        and Role.TIME in taken
        and 2 * len(body.figures(column)) < len(body.sampled(column))
    ):
        return Role.OTHER  # the sensor's own, which a logger gives once
    may_be_items = role is None and taken & {Role.POINT, Role.LABEL} and Role.ITEM not in taken
    if may_be_items and (body.holds(column, _names_motion) or body.holds(column, _names_item)):
        return Role.ITEM
    if role is None and taken & READ and not body.has_figures(column) and body.holds(column, _names_status):
        return Role.REMARK
    return role


def _names_motion(cell: Cell) -> bool:
    return isinstance(cell, str) and says("only_a_motion", cell)


def _names_status(cell: Cell) -> bool:
    return isinstance(cell, str) and status_in(cell) is not None


def _names_item(cell: Cell) -> bool:
    return isinstance(cell, str) and is_only_an_item(cell)


@remembered
def _names_quantity(cell: Cell) -> bool:
    if not isinstance(cell, str) or has_digit(cell):
        return False
    return role_of(cell) in QUANTITIES - {Role.VALUE} and not items_in(cell)


def _holds_distinct_codes(column: Column, body: Body) -> bool:
    """Unlike the instrument's model, which every row repeats."""
    cells = {body.sheet.cell(row, column.index) for row in body.rows[:_SAMPLED_CELLS]}
    return body.holds(column, is_code) and sum(map(is_code, cells)) > 1


def _side(columns: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    """The names or depths down the side, where no heading calls them so."""
    roles = {column.role for column in columns}
    labels = [column for column in columns if column.role is Role.LABEL and not column.stamp]
    unknown = [column for column in columns if column.role is None and not column.stamp]
    if Role.DEPTH in roles:
        named = next((column for column in [*labels, *unknown] if body.holds(column, is_code)), None)
    elif has_dates_across or labels or not roles & {Role.TIME, Role.QUANTITY}:
        named = _names_among([*labels, *unknown], body)
        others = (column for column in columns if column.role is Role.OTHER)
        named = named or next((column for column in others if _holds_distinct_codes(column, body)), None)
        if not named and (Role.TIME not in roles or _are_points(labels, columns, body)):
            return _numbered_side([*labels, *unknown], body, has_dates_across)
    else:  # the names run across, unless a column is plainly of them
        named = next((column for column in unknown if body.holds(column, is_code)), None)
    return replace(named, role=Role.POINT) if named else None


def _are_points(labels: list[Column], columns: list[Column], body: Body) -> bool:
    """Numbers beside dates name points if they come round again or share one date. Otherwise they count the rows."""
    if not labels:
        return False
    numbers = body.sampled(labels[0])
    dates = body.sampled(next(column for column in columns if column.role is Role.TIME))
    return len(set(numbers)) < len(numbers) or len(set(dates)) == 1


def _names_among(spare: list[Column], body: Body) -> Column | None:
    """An unknown column or an address names the point only if no column has codes."""
    named = next((column for column in spare if body.holds(column, is_words)), None)
    if named and (not named.role or says("place_heading", named.words)):
        return next((column for column in spare if _holds_distinct_codes(column, body)), named)
    return named


def _numbered_side(spare: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    if not spare:
        return None
    if spare[0].role is Role.LABEL:
        return replace(spare[0], role=Role.POINT)
    steps = np.diff(np.abs(body.figures(spare[0])))
    is_steady = len(steps) and ((steps > 0).all() or (steps < 0).all())
    return replace(spare[0], role=Role.DEPTH) if has_dates_across and is_steady else None


def _with_sorting_column(columns: list[Column], body: Body) -> list[Column]:
    """A column before the points' may sort them by item, or into sets that each number their points afresh."""
    roles = [column.role for column in columns]
    points = columns[roles.index(Role.POINT)]
    for column in reversed(columns[: roles.index(Role.POINT)]):
        if column.role is None and Role.ITEM not in roles and body.holds(column, _names_item):
            role = Role.ITEM
        elif column.role in (None, Role.OTHER, Role.LABEL) and _tells_apart(column, points, columns, body):
            role = Role.SET
        else:
            continue
        return [replace(other, role=role) if other is column else other for other in columns]
    return columns


def _tells_apart(column: Column, points: Column, columns: list[Column], body: Body) -> bool:
    """Whether points' names come round again, and only this column differs between the rounds."""
    others = [other for other in columns if other.role in KEYS and other is not points]
    filled = (carried_on(body.sampled(key)) for key in (column, *others))
    named = zip(body.sampled(points), *filled, strict=True)
    rows = [(of, (name, *keys)) for name, of, *keys in named if name and not says("not_a_point", str(name))]
    firsts = {of: key[0] for of, key in reversed(rows)}
    if says("set_heading", column.words) and rows and all(name in (1, "1") for name in firsts.values()):
        return True  # even on a day when one set alone is read
    if any(other.role in (Role.TIME, Role.QUANTITY) for other in others):
        return False
    repeat_count = len(rows) - len({key for _of, key in rows})
    return repeat_count >= 2 and len(set(rows)) == len(rows) and len(firsts) <= len(rows) / 2


def carried_on(values: Iterable[Value]) -> Iterator[Value]:
    """A blank takes the value before it."""
    last = None
    for value in values:
        last = value or last
        yield last or value
