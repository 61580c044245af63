"""Finds the tables in a sheet.

One idea covers every shape. A figure has a point, a time, perhaps a depth, and a quantity. Each of these
comes from its row's key cells, or from its column's headings, or from the text around the table.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.dates import clock_of, stamp_of
from settlement_gui.importing.findings import Marks, Question
from settlement_gui.importing.headings import Column, columns_under, heading_bands
from settlement_gui.importing.sheets import Cell, Sheet
from settlement_gui.importing.text import typed_number
from settlement_gui.importing.vocabulary import (
    AXES,
    QUANTITIES,
    READ,
    Role,
    items_in,
    role_of,
    says,
    status_in,
)

_KEYS = AXES | {Role.PIT, Role.ITEM, Role.UNIT, Role.CLOCK, Role.QUANTITY}
_SHARED = (Role.INITIAL, Role.LIMIT_TOTAL, Role.LIMIT_RATE)  # one such column may serve every period


@dataclass
class Group:
    """The columns that give one observation in each row: a total with its change, level and remark."""

    head: Column
    columns: dict[Role, Column] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    band: range  # its heading rows
    span: range  # its columns
    rows: list[int]
    keys: dict[Role, int]  # the columns that say what a row is
    groups: list[Group]
    understood: list[int]  # the columns that were read, or are known to be of no use
    closing_total: int | None = None  # a column of totals after dated columns that do not say what they are


def find_tables(sheet: Sheet, marks: Marks | None = None) -> list[Table]:
    """Top to bottom, then left to right."""
    if marks:
        band = range(max(marks.first_row - 1, 0), marks.first_row)
        found = columns_under(sheet, band, range(sheet.width))
        columns = [replace(each, role=marks.roles.get(each.index, Role.OTHER), name="") for each in found]
        return list(_sections(sheet, band, range(marks.first_row, len(sheet.cells)), columns))
    bands = list(heading_bands(sheet))
    tables: list[Table] = []
    for band, end in zip(bands, [*(later.start for later in bands[1:]), len(sheet.cells)], strict=False):
        body = range(band.stop, end)
        for span in _blocks(sheet, band, body):
            tables += _sections(sheet, band, body, _by_content(sheet, body, columns_under(sheet, band, span)))
    return sorted(tables, key=lambda table: (table.rows[0], table.span.start))


def _blocks(sheet: Sheet, band: range, body: range) -> list[range]:
    """Tables side by side: a new one starts wherever the key column comes round again."""
    columns = columns_under(sheet, band, range(sheet.width))
    used = np.flatnonzero(sheet.filled[band.start : band.stop].any(axis=0))
    for role in (Role.POINT, Role.LABEL, Role.DEPTH, Role.TIME):
        keys = [c.index for c in columns if c.role is role and _share(sheet, body, c.index, clock_of) < 0.5]
        keys = keys[:1] + [b for a, b in pairwise(keys) if b > a + 1]
        if len(keys) > 1:
            starts = [key - (keys[0] - int(used[0])) for key in keys[1:]]
            return [range(a, b) for a, b in pairwise([0, *starts, sheet.width])]
        if keys and role is not Role.LABEL:
            break
    return [range(sheet.width)]


def _share(sheet: Sheet, body: range, column: int, test: Callable[[Cell], object]) -> float:
    """Of a column's first filled cells in rows with figures, the share that pass."""
    rows = slice(body.start, min(body.stop, body.start + 400))
    chosen = np.flatnonzero(sheet.filled[rows, column] & ~np.isnan(sheet.numbers[rows]).all(axis=1))[:30]
    return sum(bool(test(sheet.cells[body.start + row][column])) for row in chosen) / max(len(chosen), 1)


def _is_text(cell: Cell) -> bool:
    return isinstance(cell, str) and not typed_number(cell) and not stamp_of(cell) and not is_mark(cell)


def is_mark(text: str) -> bool:
    return says("empty_mark", text) or status_in(text) is not None


def _by_content(sheet: Sheet, body: range, columns: list[Column]) -> list[Column]:
    """Key columns are known by what they hold too: a corner may be empty, or name the other axis."""
    dates_across = any(column.stamp for column in columns)
    first_figures = next((c.index for c in columns if c.stamp or c.role in QUANTITIES), sheet.width)
    found: list[Column] = []

    def holds(column: Column, test: Callable[[Cell], object]) -> bool:
        return _share(sheet, body, column.index, test) > 0.6

    for column in columns:
        role, taken = column.role, {each.role for each in found}
        is_side = column.index < first_figures and not column.stamp
        if role in (None, Role.TIME, Role.ITEM, Role.POINT, Role.VALUE, Role.LABEL) and not column.stamp:
            if holds(column, lambda cell: isinstance(cell, str) and _names_quantity(cell)):
                role = Role.QUANTITY
            elif (role is Role.TIME and Role.TIME in taken) or (role is Role.TIME and holds(
                column, lambda cell: not stamp_of(cell) and clock_of(cell) is not None
            )):
                role = Role.CLOCK
            elif role is Role.TIME and dates_across:
                role = None
            elif role is Role.POINT and not dates_across and holds(column, stamp_of):
                role = Role.TIME
            elif role is None and not dates_across and Role.TIME not in taken and holds(column, stamp_of):
                role = Role.TIME if is_side and (not column.words or not taken - {None}) else Role.OTHER
        found.append(replace(column, role=role))

    roles = {column.role for column in found}
    names_across = (
        not dates_across and bool(roles & {Role.TIME, Role.DEPTH, Role.QUANTITY}) and Role.LABEL not in roles
    )
    if Role.POINT in roles or names_across or Role.DEPTH in roles:
        return found
    spare = sorted(
        (c for c in found if c.role in (Role.LABEL, None) and not c.stamp), key=lambda c: c.role is None
    )
    chosen = next((replace(c, role=Role.POINT) for c in spare if holds(c, _is_text)), None)
    if not chosen and spare and Role.TIME not in roles:
        numbers = sheet.numbers[body.start : body.stop, spare[0].index]
        steps = np.diff(numbers[~np.isnan(numbers)])
        if spare[0].role is Role.LABEL:
            chosen = replace(spare[0], role=Role.POINT)
        elif dates_across and len(steps) and ((steps > 0).all() or (steps < 0).all()):
            chosen = replace(spare[0], role=Role.DEPTH)
    return [chosen if chosen and column.index == chosen.index else column for column in found]


def _names_quantity(text: str) -> bool:
    return role_of(text) in QUANTITIES - {Role.VALUE} and not items_in(text) and not re.search(r"\d", text)


def _sections(sheet: Sheet, band: range, body: range, columns: list[Column]) -> Iterator[Table]:
    """A line that gives a new date or item between rows of readings starts a new table under the same headings."""
    keys = {column.role: column.index for column in reversed(columns) if column.role in _KEYS}
    groups, closing_total = _groups(sheet, band, body, columns, keys)
    if not groups or not keys.keys() & (AXES | {Role.QUANTITY}):
        return
    point_heading = next((c.words for c in columns if c.role is Role.POINT), "")
    if says("summary", point_heading) or (
        Role.ITEM in keys and any(says("summary", c.words) for c in columns)
    ):
        return  # the worst point of each item, repeated from the real tables
    span = range(columns[0].index, columns[-1].index + 1)
    figures = [c.index for group in groups for role, c in group.columns.items() if role is not Role.REMARK]
    understood = sorted({*figures, *(column.index for column in columns if column.role)})
    has_figures = (~np.isnan(sheet.numbers[body.start : body.stop, figures])).any(axis=1).tolist()
    side = next(keys[role] for role in (Role.POINT, Role.TIME, Role.DEPTH, Role.QUANTITY) if role in keys)
    rows: list[int] = []
    for row, is_read in zip(body, has_figures, strict=True):
        cells = sheet.cells[row]
        if is_read and not (Role.QUANTITY not in keys and _is_foot([cells[side]])):
            rows.append(row)
            continue
        filled = [cell for cell in cells[span.start : span.stop] if cell is not None]
        if (
            sum(_is_text(cells[c]) for c in figures) >= 2
            and _is_text(cells[side])
            and not re.search(r"\d", str(cells[side]))
        ):
            if not _is_foot(filled):
                break  # the headings of some other table
        elif _starts_section(filled, keys):
            if rows:
                yield Table(sheet, band, span, rows, keys, groups, understood, closing_total)
            rows = []
        elif len(filled) > 1 and not _is_foot(filled):
            rows.append(row)
    if rows:
        yield Table(sheet, band, span, rows, keys, groups, understood, closing_total)


def _is_foot(filled: Sequence[Cell]) -> bool:
    return isinstance(filled[0], str) and (
        says("not_a_point", filled[0]) or bool(re.search(r"\D[:：]", filled[0]))
    )


def _starts_section(filled: Sequence[Cell], keys: dict[Role, int]) -> bool:
    if not filled or any(isinstance(cell, str) and is_mark(cell) for cell in filled):
        return False
    first = filled[0]
    if Role.TIME not in keys and any(stamp_of(cell) for cell in filled):
        return (
            stamp_of(first) is not None
            or _is_foot(filled)
            or (isinstance(first, str) and role_of(first) is Role.TIME)
        )
    if not isinstance(first, str) or Role.ITEM in keys:
        return False
    label = re.split("[:：]", first)[0]
    return role_of(label) in (Role.PIT, Role.POINT) or (
        len(filled) == 1 and label == first and bool(items_in(first)) and not re.search(r"\d$", first)
    )


def _groups(
    sheet: Sheet, band: range, body: range, columns: list[Column], keys: dict[Role, int]
) -> tuple[list[Group], int | None]:
    dates = {column.stamp for column in columns if column.stamp and column.role in READ | {None}}
    by_head: dict[tuple[object, ...], Group] = {}
    loose: list[Column] = []
    for column in columns:
        if column.role not in QUANTITIES | {None, Role.REMARK}:
            continue
        stamp = (
            None
            if Role.TIME in keys
            else column.stamp or (next(iter(dates)) if len(dates) == 1 and column.role else None)
        )
        number = column.number if column.number is not None else _depth_in(column.name)
        across = Role.POINT not in keys and not (stamp and len(dates) > 1 and column.role is None)
        head = replace(
            column, stamp=stamp, name=column.name if across and number is None else "", number=None
        )
        if Role.TIME in keys and Role.DEPTH not in keys and number is not None:
            head = replace(head, number=number)
        if column.role is None and not (head.stamp or head.name or head.number is not None):
            continue
        if (
            column.role is None
            and head.name
            and np.isnan(sheet.numbers[body.start : body.stop, column.index]).all()
        ):
            continue
        if dates and not stamp and Role.TIME not in keys:
            loose.append(column)
            continue
        role = column.role or Role.VALUE
        # Two items may share one table, as a wall top's vertical and horizontal movement do.
        motion = next((way for way in ("水平", "horizontal") if way in column.words.lower()), "")
        identity = (
            head.stamp,
            head.name,
            head.number,
            motion,
            items_in(column.words.split("\n")[0]) if "\n" in column.words else (),
        )
        group = by_head.setdefault(identity, Group(head))
        if role in group.columns and role in READ:
            if role is Role.TOTAL and not head.stamp and not head.name:
                places = [(band[-1], group.columns[role].index), (band[-1], column.index)]
                raise Question(
                    _("Two columns could be the total. Mark the columns in the window's preview."),
                    "marks",
                    places,
                )
            if (
                role is Role.CHANGE and len(group.columns[role].words) <= 6
            ):  # a bare "本次" beside a real change
                group.columns[Role.LEVEL] = group.columns.pop(role)
            else:
                group = by_head.setdefault((*identity, column.index), Group(head))
        group.columns.setdefault(role, column)
    groups = [group for group in by_head.values() if READ & group.columns.keys()]
    loose += [
        column
        for group in by_head.values()
        if group not in groups and not group.head.stamp and not group.head.name
        for column in group.columns.values()
    ]
    # Columns without a name of their own beside named ones sum the points up.
    if any(group.head.name for group in groups):
        groups = [group for group in groups if group.head.name]
    closing_total = None
    for column in loose:
        if column.role is Role.TOTAL and groups:
            if column.index < groups[0].head.index or any(
                Role.TOTAL in g.columns and column.index < g.columns[Role.TOTAL].index for g in groups[:1]
            ):
                raise Question(
                    _("It is unclear which date this total belongs to. Merge each date across its columns."),
                    "marks",
                    [(band[-1], column.index)],
                )
            closing_total = column.index
        elif column.role in _SHARED or column.role is Role.REMARK:
            # A remark at the end of a row speaks of the latest period.
            for group in groups[-1:] if column.role is Role.REMARK and dates else groups:
                group.columns.setdefault(column.role, column)
    return groups, closing_total


def _depth_in(name: str) -> float | None:
    number = typed_number(name) if name else None
    return (
        number.with_point
        if number and number.unit in ("", "m") and number.with_point == number.with_point
        else None
    )
