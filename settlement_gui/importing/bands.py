"""Finds the runs of rows that head a sheet's tables."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from settlement_gui.importing.columns import axes_in_corner, label_of_row
from settlement_gui.importing.dates import COMPACT, SERIALS, heading_stamp, stamp_of, stamps_in
from settlement_gui.importing.keys import is_clock
from settlement_gui.importing.sheets import Cell, Entry, Flags, Sheet, any_in_row
from settlement_gui.importing.text import clean_name, code_in, has_digit, is_labelled
from settlement_gui.importing.vocabulary import (
    AXES,
    LIMITS,
    QUANTITIES,
    Role,
    items_in,
    remembered,
    role_of,
    says,
    unit_in,
    without_unit,
)

_MOST_ROWS_BELOW = 4
_MOST_ROWS_ABOVE = 2
_LONGEST_GROUP_HEADING = 24
_VALUES_OF_LABELS: dict[Role | None, Callable[[Cell], object]] = {
    Role.TIME: lambda cell: not isinstance(cell, float) and is_clock(cell),
    Role.UNIT: lambda cell: isinstance(cell, str) and _is_unit(cell),
    Role.ITEM: lambda cell: isinstance(cell, str) and items_in(cell),
}


def heading_bands(sheet: Sheet) -> Iterator[range]:
    numbers = sheet.numbers
    is_date = ((numbers >= SERIALS[0]) & (numbers <= SERIALS[1])) | (
        (numbers >= COMPACT[0]) & (numbers <= COMPACT[1])
    )
    has_figures = any_in_row(sheet.is_number & ~is_date)
    has_corner = any_in_row(sheet.of_texts(_is_point_heading, False))

    def starts(row: int) -> bool:
        if not has_figures[row]:
            return _heads_table(sheet, row)
        is_beside_stray_number = has_corner[row] and _names_columns(sheet.entries(row))
        return is_beside_stray_number or _heads_depths(sheet, row)

    def joins(row: int) -> bool:
        if not (entries := sheet.entries(row)):
            return False
        counts_surveys = isinstance(first := entries[0][1], str) and says("counter", first)
        return counts_surveys or not (has_figures[row] or _is_remark_row(entries))

    end = 0
    is_candidate = any_in_row(sheet.filled) & (~has_figures | has_corner | _rises(sheet))
    for row in np.flatnonzero(is_candidate).tolist():
        if row < end or not starts(row):
            continue
        first, last = row, row
        lowest, highest = min(len(sheet.cells) - 1, row + _MOST_ROWS_BELOW), max(end, row - _MOST_ROWS_ABOVE)
        if has_corner[row] and (below := _headings_below_figures(sheet, row, lowest)):
            last = below
        while last < lowest and joins(last + 1) and _continues(sheet, row, last + 1):
            last += 1
        while first > highest and joins(first - 1) and _groups(sheet, first - 1):
            first -= 1
        end = last + 1
        yield range(first, end)


@remembered
def _is_point_heading(text: str) -> bool:
    return not has_digit(text) and role_of(text) is Role.POINT


def _rises(sheet: Sheet) -> Flags:
    """Rows that may be depths: one unbroken run of figures that move away from zero."""
    counts = sheet.is_number.sum(axis=1)
    return (counts >= 2) & ((np.diff(np.abs(sheet.numbers), axis=1) > 0).sum(axis=1) + 1 == counts)


def _is_unit(text: str) -> bool:
    return bool(unit_in(text)) and not without_unit(text)


def _texts(entries: list[Entry]) -> list[str]:
    return [cell for _column, cell in entries if isinstance(cell, str)]


def _roles(entries: list[Entry]) -> list[Role | None]:
    return [role_of(text) for text in _texts(entries) if not stamps_in(text)]


def _names_columns(entries: list[Entry]) -> bool:
    roles = set(_roles(entries))
    has_values = any(re.search(r"[:：].", text) for text in _texts(entries))
    is_dated = roles & AXES == {Role.TIME} and any(
        isinstance(label, str) and role_of(label) is Role.TIME and stamp_of(value)
        for (_left, label), (_right, value) in pairwise(entries)
    )
    return bool(roles & AXES and roles & QUANTITIES) and not has_values and not is_dated


def _is_dates_row(entries: list[Entry]) -> bool:
    """Several dates of one standing, unlike "previous survey" beside "this survey"."""
    dated = [cell for _column, cell in entries if heading_stamp(cell)]
    if len(set(dated)) == 1 and is_labelled(str(dated[0])):  # each printed page repeats the day
        return False
    leads = {stamps_in(cell)[0][1] if isinstance(cell, str) and stamps_in(cell) else "" for cell in dated}
    labels = {text for text in _texts(entries) if not heading_stamp(text) and says("date_label", text)}
    labels |= {
        label
        for (_left, label), (_right, value) in pairwise(entries)
        if isinstance(label, str)
        and says("date_decoy", label)
        and not role_of(label)
        and heading_stamp(value)
    }
    return len(dated) >= 2 and len({re.sub(r"\d", "", lead) for lead in leads}) == 1 and len(labels) <= 1


def _is_remark_row(entries: list[Entry]) -> bool:
    """A row of the report's head or foot, such as "Weather: fine" or a date beside its label."""
    if _is_dates_row(entries) or _names_columns(entries):
        return False
    if _has_label_and_value(entries):
        return True
    texts, roles = _texts(entries), set(_roles(entries))
    if any(stamp_of(cell) for _column, cell in entries):
        heads_one_date = roles & {Role.POINT, Role.DEPTH} and Role.TIME not in roles
        return not heads_one_date or any(map(is_labelled, texts))
    label_count = sum(is_labelled(text) or says("head_label", text) for text in texts)
    return label_count > 0 and not (roles & AXES and label_count * 3 <= len(texts))


def _has_label_and_value(entries: list[Entry]) -> bool:
    """Such as "Time" beside 09:30, or "Units" beside the row's only unit."""
    cells = [cell for _column, cell in entries]
    for label, value in pairwise(cells):
        is_value = _VALUES_OF_LABELS.get(role_of(label)) if isinstance(label, str) else None
        if is_value and is_value(value) and sum(bool(is_value(cell)) for cell in cells) == 1:
            return True
    return False


def _heads_table(sheet: Sheet, row: int) -> bool:
    entries = sheet.entries(row)
    if _is_remark_row(entries):
        return False
    roles = _roles(entries)
    if _is_dates_row(entries) and _has_figures_like_dates(sheet, row):
        return False
    if _is_dates_row(entries) or sum(role in QUANTITIES for role in roles) >= 2:
        return True
    return (len(entries) >= 2 and not (AXES | {Role.LABEL}).isdisjoint(roles)) or _heads_names(sheet, row)


def _has_figures_like_dates(sheet: Sheet, row: int) -> bool:
    """A force may be the size of a serial date. Its row starts with a point's name, or is one of a run of dates."""
    entries = sheet.entries(row)
    column = next(column for column, cell in entries if heading_stamp(cell))
    if not sheet.is_number[row, column]:
        neighbours = [*sheet.cells[max(row - 1, 0) : row], *sheet.cells[row + 1 : row + 2]]
        return bool(sheet.is_number[row].any()) and any(stamp_of(cells[column]) for cells in neighbours)
    first = str(entries[0][1])
    return column == entries[1][0] and not role_of(first) and code_in(first) == clean_name(first)


def _heads_names(sheet: Sheet, row: int) -> bool:
    """Names across, under an empty or unknown corner, with dates or quantities down the side."""
    side, below = _next_entry(sheet, row)
    if not (stamp_of(below) or (isinstance(below, str) and role_of(below) in QUANTITIES)):
        return False
    names = [text for text in _texts(sheet.entries(row)[bool(sheet.cells[row][side]) :]) if has_digit(text)]
    return sum(not stamp_of(name) for name in names) >= (1 if sheet.cells[row][side] is None else 2)


def _heads_depths(sheet: Sheet, row: int) -> bool:
    """Depths across, under an empty corner or one such as "date", with dates down the side."""
    side, below = _next_entry(sheet, row)
    corner = sheet.cells[row][side]
    if not stamp_of(below) or stamp_of(corner):
        return False
    if corner is None:
        return not any(stamp_of(above[side]) for above in sheet.cells[max(row - 3, 0) : row])
    return isinstance(corner, str) and bool(axes_in_corner(corner))


def _next_entry(sheet: Sheet, row: int) -> Entry:
    """The first filled cell in the next few rows."""
    later = (sheet.entries(each) for each in range(row + 1, min(row + 4, len(sheet.cells))))
    return next(filter(None, later), [(0, None)])[0]


def _headings_below_figures(sheet: Sheet, names_row: int, lowest: int) -> int | None:
    """Under a row of names may come each point's initial level or limit, and only then the row of headings."""
    for row in range(names_row + 1, lowest + 1):
        label, has_figures = label_of_row(sheet, row), sheet.is_number[row].any()
        if label not in LIMITS | {Role.INITIAL, Role.OTHER} or not has_figures:
            is_heading = label is Role.TIME and _names_columns(sheet.entries(row)) and not has_figures
            return row if is_heading and row > names_row + 1 else None
    return None


def _continues(sheet: Sheet, top: int, row: int) -> bool:
    """Whether a row without figures is more heading, and not a section's title or a first point that went unread."""
    entries = sheet.entries(row)
    (column, first), (corner_column, corner) = entries[0], sheet.entries(top)[0]
    if isinstance(first, str):
        if len(entries) == 1 and column <= corner_column and items_in(first):
            return False
        if role_of(first) or _is_unit(first):
            return True
    is_under_a_date = column == corner_column and stamp_of(corner) is not None
    return len(entries) >= 2 and (column > corner_column or is_under_a_date)


def _groups(sheet: Sheet, row: int) -> bool:
    """Whether a row above the headings groups them, and is not a title."""
    entries = sheet.entries(row)
    if any(says("title", text) for text in _texts(entries)):
        return False
    column, cell = entries[0]
    is_indented = column > sheet.entries(row + 1)[0][0]
    return len(entries) >= 2 or (is_indented and isinstance(cell, str) and len(cell) < _LONGEST_GROUP_HEADING)
