"""Finds the columns that say what a row is. Their cells count too: a corner may be empty, or name the other axis."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.sheet import BLANK, Cell, Sheet
from settlement_gui.importing.layout.columns import Column, axes_in_corner
from settlement_gui.importing.places import Indices, any_in_row
from settlement_gui.importing.words.dates import clock_of, stamp_of
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.items import items_in, motions_in, without_item_words
from settlement_gui.importing.words.marks import is_ditto, is_mark, status_in, way_in
from settlement_gui.importing.words.names import clean_name, code_in, has_digit
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import KEYS, QUANTITIES, READ, Role
from settlement_gui.importing.words.units import without_brackets, without_unit
from settlement_gui.importing.words.vocabulary import folded, mentions, remembered, says

Value = TypeVar("Value")
_MAY_LABEL_QUANTITIES = (None, Role.TIME, Role.ITEM, Role.POINT, Role.VALUE, Role.LABEL)
_ROW_KEYS = KEYS - {Role.UNIT}
_LEAST_DEPTH_STEP_M = 0.25
_LEAST_COUNTED = 4  # rows, before 1, 2, 3 are taken for their serial numbers
_MOST_SPARE_LETTERS = 2  # beside a word of motion
_SAMPLED_ROWS = 400
_SAMPLED_CELLS = 30
_MOST = 0.6  # of a column's cells, which must pass a test for the column to


class Body(Struct, frozen=True, dict=True):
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
        cells = [cell for cell in cells if not is_ditto(cell)] if self.sheet.ditto_codes else cells
        return sum(map(bool, map(test, cells))) > _MOST * len(cells)

    def has_figures(self, column: Column) -> bool:
        return bool(self.sheet.is_number[self.rows.start : self.rows.stop, column.index].any())

    def tells_apart(self, keys: Sequence[Column]) -> bool:
        """Whether most of its first rows differ in these columns."""
        rows = set(zip(*(carried_on(self._sample[:, key.index].tolist()) for key in keys), strict=True))
        return len(rows) > _MOST * len(self._sample)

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
    return (
        isinstance(cell, str)
        and cell != ""
        and is_words(cell)
        and _closed_up(cell) == code_in(_closed_up(cell))
    )


def _closed_up(name: str) -> str:
    """BSM 1 is a code, as BSM1 is."""
    return re.sub(r"^([A-Z]{1,4}) (?=\d)", r"\1", clean_name(name))


def with_keys(columns: list[Column], body: Body) -> list[Column]:
    has_dates_across = any(column.stamp for column in columns)
    has_plain_totals = any(
        column.role is Role.TOTAL and not (column.stamp or column.name) for column in columns
    )
    found: list[Column] = []
    taken: set[Role | None] = set()
    for column in columns:
        role = column.role if column.stamp else _role_by_cells(column, body, taken, has_dates_across)
        if role is Role.QUANTITY and has_plain_totals and not has_dates_across:
            role = column.role  # its cells only sound like quantities, as "Rear elevation" does
        if (
            role is Role.TIME
            and column.role in QUANTITIES | {None, Role.OTHER, Role.LABEL}
            and not _dates_the_rows(column, columns, body)
        ):
            role = Role.OTHER
        found.append(column if role is column.role else replace(column, role=role))
        taken.add(role)
    found = _with(_corner_over_names(found, body), found)
    if all(column.role is not Role.POINT for column in found):
        found = _with(_side(found, body, has_dates_across), found)
    found = _with(_depths(found, body), found)
    found = _with(_measured_depths(found, body), found)
    return _with_sorting_column(found, body) if any(column.role is Role.POINT for column in found) else found


def _with(key: Column | None, columns: list[Column]) -> list[Column]:
    return [key if key and column.index == key.index else column for column in columns]


def _corner_over_names(columns: list[Column], body: Body) -> Column | None:
    """ "Point" may label the names beside it, and not the column of weekdays below it."""
    corner = next((column for column in columns if column.role is Role.POINT), None)
    is_dated = any(column.role is Role.TIME for column in columns)
    return (
        replace(corner, role=Role.OTHER)
        if corner and is_dated and _has_names_across(columns) and not body.holds(corner, is_code)
        else None
    )


def _has_names_across(columns: list[Column]) -> bool:
    return (
        len({column.name for column in columns if column.role in READ | {None} and is_code(column.name)}) > 1
    )


def _dates_the_rows(dates: Column, columns: list[Column], body: Body) -> bool:
    """Under a heading that is not plain, dates are of the readings if the rows would be alike without them."""
    if any(column.role is Role.TIME and body.holds(column, stamp_of) for column in columns):
        return False
    may_be_figures = dates.texts and body.has_figures(dates) and not says("date_label", dates.words)
    if may_be_figures or is_of_other_dates(dates):
        return False
    names = (column for column in columns if column.role is Role.POINT or body.holds(column, is_code))
    is_worded_so = not dates.texts or says("date_of_reading", dates.words)
    return is_worded_so or not any(body.tells_apart([column]) for column in names)


def is_of_other_dates(column: Column) -> bool:
    return (
        says("date_decoy", column.words)
        or says("date_of_issue", column.words)
        or mentions(column.words, "derived")
    )


def _depths(columns: list[Column], body: Body) -> Column | None:
    """A column of depths under any heading is a key if the rows would be alike without it."""
    keys = [column for column in columns if column.role in _ROW_KEYS]
    deep = [
        column
        for column in columns
        if says("depth", column.words) and not column.stamp and body.has_figures(column)
    ]
    if not deep or any(key.role in (Role.DEPTH, Role.QUANTITY) for key in keys) or body.tells_apart(keys):
        return None
    steps = np.diff(body.figures(deep[0]))
    is_key = (np.abs(steps) >= _LEAST_DEPTH_STEP_M).all() and body.tells_apart([*keys, deep[0]])
    return replace(deep[0], role=Role.DEPTH) if is_key else None


def _measured_depths(columns: list[Column], body: Body) -> Column | None:
    """Depths that barely differ, in rows that are told apart without them, are of water and no key."""
    depths = next((column for column in columns if column.role is Role.DEPTH), None)
    keys = [column for column in columns if column.role in _ROW_KEYS - {Role.DEPTH}]
    if not depths or not any(key.role is Role.TIME for key in keys) or not body.tells_apart(keys):
        return None
    steps = np.abs(np.diff(body.figures(depths)))
    is_measured = len(steps) and 0 < np.median(steps) < _LEAST_DEPTH_STEP_M
    return replace(depths, role=Role.OTHER) if is_measured else None


def _role_by_cells(
    column: Column, body: Body, taken: set[Role | None], has_dates_across: bool
) -> Role | None:
    role = column.role
    may_label = role in _MAY_LABEL_QUANTITIES or (has_dates_across and role in (Role.LEVEL, Role.OTHER))
    may_label &= not says("place_heading", column.words)  # such as "Rear elevation"
    has_figures_beside = body.sheet.is_number[body.rows.start : body.rows.stop, column.index + 1 :].any
    if may_label and not taken & READ and _labels_quantities(column, body) and has_figures_beside():
        return Role.QUANTITY
    if role in READ and not body.has_figures(column) and _holds_distinct_codes(column, body):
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
    tests = (_names_motion, _names_subject) if has_figures_beside() else (_names_item_in_full,)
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
    is_of_items = body.holds(column, _names_motion) and not says("direction_heading", column.words)
    return is_of_signs or (body.holds(column, way_in) and not is_of_items)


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


def _names_subject(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(items_in(cell))


def _names_item_in_full(cell: Cell) -> bool:
    """Unlike a place, such as "beside the road"."""
    return _names_subject(cell) and (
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
    return has_readings and len(items) <= 1 and (len(kinds) > 1 or (is_plain and not items))


@remembered
def _names_quantity(cell: Cell) -> bool:
    """Or one that is not kept, such as a temperature."""
    if not isinstance(cell, str) or has_digit(without_brackets(cell)):
        return False
    heading = heading_of(cell)
    return heading.role in QUANTITIES or (heading.is_set_aside and bool(heading.unit or heading.is_worded))


def _holds_distinct_codes(column: Column, body: Body) -> bool:
    """Unlike the instrument's model, which every row repeats."""
    cells = {body.sheet.cell(row, column.index) for row in body.rows[:_SAMPLED_CELLS]}
    return body.holds(column, is_code) and sum(map(is_code, cells)) > 1


def _side(columns: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    """The names or depths down the side, where no heading calls them so."""
    roles = {column.role for column in columns}
    labels = [column for column in columns if column.role is Role.LABEL and not column.stamp]
    spare = [*labels, *(column for column in columns if column.role is None and not column.stamp)]
    keys = [column for column in columns if column.role in _ROW_KEYS]
    if Role.TIME in roles and _has_names_across(
        columns
    ):  # then a code down the side is a benchmark's, or the like
        spare = [
            column for column in spare if _holds_distinct_codes(column, body) and not body.tells_apart(keys)
        ]
        labels = []
    must_have_names = Role.DEPTH not in roles and (
        has_dates_across or labels or not roles & {Role.TIME, Role.QUANTITY}
    )
    names = [column for column in spare if body.holds(column, is_words if must_have_names else is_code)]
    if must_have_names:
        # Beside depths, a magnet's name is no point's.
        has_depths = any(says("depth", column.words) for column in columns)
        others = (
            column
            for column in columns
            if column.role is Role.OTHER and not (has_depths and column.heading.key)
        )
        names += [column for column in others if _holds_distinct_codes(column, body)]

    def likelihood(column: Column) -> tuple[bool, ...]:
        is_headed = column.role is Role.LABEL and not says("place_heading", column.words)
        is_in_corner = Role.POINT in axes_in_corner(column.words)
        is_coded = _holds_distinct_codes(column, body) or (
            is_headed and body.holds(column, lambda cell: has_digit(str(cell)))
        )
        is_apart = body.holds(column, lambda cell: has_digit(str(cell))) and body.tells_apart([column, *keys])
        is_of_members = is_coded and _heads_its_gauges(column, columns, body)
        return (
            is_in_corner or is_of_members,
            is_coded and column.role is not Role.OTHER,
            is_apart,
            is_headed,
            is_coded,
        )

    if not labels and _depths(columns, body):  # mere words beside depths are strata
        names = [column for column in names if _holds_distinct_codes(column, body)]
        must_have_names = False
    if names:
        return replace(max(names, key=likelihood), role=Role.POINT)
    if must_have_names and (Role.TIME not in roles or _are_points(labels, columns, body)):
        return _numbered_side(spare, body, has_dates_across)
    return None


def _heads_its_gauges(names: Column, columns: list[Column], body: Body) -> bool:
    """A strut's name and force may stand once, beside a row for each of its gauges."""
    is_named = [cell is not None for cell in body.sampled(names)]
    readings = (body.sampled(column) for column in columns if column.role in READ)
    has_own_readings = any([cell is not None for cell in cells] == is_named for cells in readings)
    return has_own_readings and 2 * sum(is_named) <= len(is_named)


def _are_points(labels: list[Column], columns: list[Column], body: Body) -> bool:
    """Numbers beside dates name points if they come round again or share one date. Otherwise they count the rows."""
    if not labels:
        return False
    numbers = body.sampled(labels[0])
    dates = body.sampled(next(column for column in columns if column.role is Role.TIME))
    return len(set(numbers)) < len(numbers) or len(set(dates)) == 1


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
        if column.role in (None, Role.OTHER, Role.LABEL) and _tells_apart(column, points, columns, body):
            role = Role.SET
        elif column.role is None and body.holds(column, _names_subject):
            role = Role.ITEM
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
