"""Finds the tables in a sheet.

One idea covers every shape. A figure has a point, a time, perhaps a depth, and a quantity. Each of these
comes from its row's key cells, or from its column's headings, or from the text around the table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.bands import heading_bands
from settlement_gui.importing.columns import Column, columns_under
from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.findings import Marks, Question
from settlement_gui.importing.groups import Group, grouped
from settlement_gui.importing.keys import KEYS, Body, is_clock, is_words, with_keys
from settlement_gui.importing.sheets import Cell, Sheet, any_in_row
from settlement_gui.importing.text import has_digit, is_labelled
from settlement_gui.importing.vocabulary import (
    LIMITS,
    READ,
    REMARKS,
    Role,
    folded,
    is_mark,
    items_in,
    remembered,
    role_of,
    says,
)

SIDES = (Role.POINT, Role.TIME, Role.DEPTH, Role.QUANTITY)  # a table has at least one of these keys
_OF_SUMMARIES = LIMITS | {Role.OTHER, Role.TOTAL, Role.CHANGE, Role.RATE}
_MARKED_HEAD_ROWS = 2
_EXPORT_HEADINGS = {"pit", "point", "item", "time", "value", "unit", "status"}


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    band: range  # its heading rows
    columns: Sequence[Column]
    keys: dict[Role, int]  # the columns that say what a row is
    groups: list[Group]
    closing_total: Column | None
    rows: list[int] = field(default_factory=list)
    shared_rows: dict[Role, int] = field(default_factory=dict)  # initial levels or limits, for every date

    @property
    def span(self) -> range:
        return range(self.columns[0].index, self.columns[-1].index + 1)

    @property
    def figure_columns(self) -> list[int]:
        return [c.index for group in self.groups for role, c in group.columns.items() if role not in REMARKS]

    @property
    def understood(self) -> list[int]:
        """The columns that are read, or are known to be of no use."""
        return sorted({*self.figure_columns, *(column.index for column in self.columns if column.role)})

    @property
    def is_export(self) -> bool:
        """In the product's own format, which needs no interpreting."""
        return {folded(column.words) for column in self.columns} >= _EXPORT_HEADINGS


class _Line(Enum):
    """What a row without readings is."""

    UNREAD = auto()  # a point that was not read
    SECTION = auto()  # a new date or item, under the same headings
    ASIDE = auto()
    OTHER_TABLE = auto()


def find_tables(sheet: Sheet, marks: Marks | None = None) -> list[Table]:
    """Top to bottom, then left to right."""
    if marks:
        return _marked(sheet, marks)
    bands = list(heading_bands(sheet))
    tables: list[Table] = []
    for band, end in zip(bands, [*(later.start for later in bands[1:]), len(sheet.cells)], strict=False):
        body = Body(sheet, range(band.stop, end))
        for span in _blocks(band, body):
            tables += _tables(band, body, with_keys(columns_under(sheet, band, span), body))
    return sorted(tables, key=lambda table: (table.rows[0], table.span.start))


def _marked(sheet: Sheet, marks: Marks) -> list[Table]:
    band, body = range(max(marks.first_row - 1, 0), marks.first_row), range(marks.first_row, len(sheet.cells))
    roles = _completed(sheet, marks)
    found = columns_under(sheet, band, range(sheet.width)) if body else []
    columns = [replace(each, role=roles.get(each.index, Role.OTHER), name="") for each in found]
    # Each column of names has its own readings: those to its right, unless the first readings precede it.
    names = sorted(index for index, role in roles.items() if role is Role.POINT)
    names_lead = not any(role in READ and index < min(names, default=0) for index, role in roles.items())
    cuts = names[1:] if names_lead else [index + 1 for index in names[:-1]]
    blocks = (columns[start:stop] for start, stop in pairwise([0, *cuts, len(columns)]))
    if not (tables := [table for block in blocks for table in _tables(band, Body(sheet, body), block)]):
        raise Question(
            _("Mark both the column of points, dates or depths, and the column of readings."), "marks"
        )
    return tables


def _completed(sheet: Sheet, marks: Marks) -> dict[int, Role]:
    """A key column or a remark that its heading names needs no mark, and one block's marks serve those beside it."""
    above = sheet.cells[max(marks.first_row - _MARKED_HEAD_ROWS, 0) : marks.first_row]
    lowest = (next(filter(None, reversed(cells)), None) for cells in zip(*above, strict=True))
    headings = {index: cell for index, cell in enumerate(lowest) if isinstance(cell, str)}
    unmarked = ({Role.POINT, Role.DEPTH} | REMARKS) - set(marks.roles.values())
    named = {index: role for index, text in headings.items() if (role := role_of(text)) and role in unmarked}
    by_heading = {headings[index]: role for index, role in marks.roles.items() if index in headings}
    mirrored = named | {index: by_heading[text] for index, text in headings.items() if text in by_heading}
    has_blocks = list(mirrored.values()).count(Role.POINT) > 1
    return (mirrored if has_blocks else named) | marks.roles


def _blocks(band: range, body: Body) -> list[range]:
    """Tables side by side: a new one starts wherever the key column comes round again."""
    sheet = body.sheet
    columns = columns_under(sheet, band, range(sheet.width))
    for role in (Role.POINT, Role.LABEL, Role.DEPTH, Role.TIME):
        keys = [
            c.index for c in columns if c.role is role and not (role is Role.TIME and body.holds(c, is_clock))
        ]
        starts = [
            later - _lead(columns, keys[0], later) for earlier, later in pairwise(keys) if later > earlier + 1
        ]
        if starts or (keys and role is not Role.LABEL):
            return [range(start, stop) for start, stop in pairwise([0, *starts, sheet.width])]
    return [range(sheet.width)]


def _lead(columns: Sequence[Column], first_key: int, later_key: int) -> int:
    """How many columns before its key a block repeats from the first, as it may a column of serial numbers."""
    count = 0
    while count < first_key and _is_like(columns[first_key - count - 1], columns[later_key - count - 1]):
        count += 1
    return min(count, later_key - first_key - 1)


def _is_like(first: Column, second: Column) -> bool:
    return bool(first.texts) and first.texts[-1:] == second.texts[-1:]


def _tables(band: range, body: Body, columns: list[Column]) -> Iterator[Table]:
    keys = {column.role: column.index for column in reversed(columns) if column.role and column.role in KEYS}
    if keys.keys().isdisjoint(SIDES) or _is_summary(columns, keys):
        return
    groups, closing_total = grouped(columns, keys, body)
    if groups:
        blank = Table(body.sheet, band, columns, keys, groups, closing_total)
        yield from (_with_rows(blank, rows) for rows in _sections(blank, body.rows) if rows)


def _is_summary(columns: Sequence[Column], keys: dict[Role, int]) -> bool:
    """The worst point of each item, repeated from the real tables."""
    return any(says("summary", c.words) for c in columns if c.role is Role.POINT or Role.ITEM in keys)


def _sections(table: Table, body: range) -> Iterator[list[int]]:
    sheet, figures = table.sheet, table.figure_columns
    side = next(table.keys[role] for role in SIDES if role in table.keys)
    has_figures = any_in_row(sheet.is_number[body.start : body.stop, figures]).tolist()
    has_no_foot = Role.QUANTITY in table.keys or table.is_export
    skipped = 1 if body and _numbers_the_columns(table, body.start) else 0
    rows: list[int] = []
    is_in_foot = False
    for row, is_read in zip(body[skipped:], has_figures[skipped:], strict=True):
        name = sheet.cells[row][side]
        # Under a row of limits, further rows with no number in their name are more of the same.
        if is_in_foot and is_read and _is_unlike(name, sheet.cells[rows[-1]][side]):
            continue
        if is_read and (has_no_foot or not _is_foot(name)):
            rows.append(row)
            is_in_foot = False
            continue
        is_in_foot = bool(rows) and (is_in_foot or (is_read and role_of(str(name)) in LIMITS))
        line = _line(table, sheet.cells[row], side, figures)
        if line is _Line.OTHER_TABLE:
            break
        if line is _Line.UNREAD:
            rows.append(row)
        elif line is _Line.SECTION:
            yield rows
            rows, is_in_foot = [], False
    yield rows


def _is_unlike(name: Cell, last_name: Cell) -> bool:
    return is_words(name) and not has_digit(str(name)) and has_digit(str(last_name))


def _with_rows(table: Table, rows: list[int]) -> Table:
    """Above a run of dates may stand each point's initial level or limit."""
    shared: dict[Role, int] = {}
    if Role.TIME in table.keys and Role.POINT not in table.keys:
        for row in range(table.band.start, min(rows[-1], table.band.stop + 3)):
            label = table.sheet.cells[row][table.keys[Role.TIME]]
            if isinstance(label, str) and (role := role_of(label)) and role in LIMITS | {Role.INITIAL}:
                shared[role] = row
    return replace(
        table,
        rows=[row for row in rows if row not in shared.values()] if shared else rows,
        shared_rows=shared,
    )


def _numbers_the_columns(table: Table, row: int) -> bool:
    filled = table.sheet.filled[row, table.span]
    numbers = np.abs(table.sheet.numbers[row, table.span][filled])  # "(1)" reads as -1
    return len(numbers) >= 3 and numbers.tolist() == list(range(1, len(numbers) + 1))


def _line(table: Table, cells: Sequence[Cell], side: int, figures: Sequence[int]) -> _Line:
    filled = [cell for cell in cells[table.span.start : table.span.stop] if cell is not None]
    if not filled:
        return _Line.ASIDE
    is_foot = Role.QUANTITY not in table.keys and (_is_foot(filled[0]) or _is_foot(cells[side]))
    is_unnumbered = is_words(cells[side]) and not has_digit(str(cells[side]))
    word_count = sum(is_words(cells[column]) for column in figures)
    if word_count and says("serial_heading", str(filled[0])):
        return _Line.OTHER_TABLE
    if is_unnumbered and word_count >= 2:
        return _Line.ASIDE if is_foot else _Line.OTHER_TABLE
    if _starts_section(filled, table.keys):
        return _Line.SECTION
    return _Line.UNREAD if len(filled) > 1 and not is_foot else _Line.ASIDE


@remembered
def _is_foot(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return False
    return (
        says("not_a_point", cell)
        or is_labelled(cell)
        or (not has_digit(cell) and role_of(cell) in _OF_SUMMARIES)
    )


def _starts_section(filled: Sequence[Cell], keys: dict[Role, int]) -> bool:
    if any(isinstance(cell, str) and is_mark(cell) for cell in filled):
        return False
    first = filled[0]
    if Role.TIME not in keys and any(map(stamp_of, filled)):
        return (
            bool(stamp_of(first))
            or _is_foot(first)
            or (isinstance(first, str) and role_of(first) is Role.TIME)
        )
    if not isinstance(first, str) or Role.ITEM in keys:
        return False
    label = re.split("[:：]", first)[0]
    is_item_title = len(filled) == 1 and label == first and bool(items_in(first)) and not first[-1].isdigit()
    return is_item_title or role_of(label) in (Role.PIT, Role.POINT, Role.ITEM)
