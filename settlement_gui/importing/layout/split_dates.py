"""Gives each date a cell of its own, where a sheet has it in parts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from settlement_gui.importing.files.sheet import BLANK, Sheet
from settlement_gui.importing.places import NO_CELLS, Cells
from settlement_gui.importing.words.dates import date_pattern
from settlement_gui.importing.words.names import clean_name, has_digit
from settlement_gui.importing.words.vocabulary import WORDS, folded, says

_PARTS = WORDS["date"]["part_headings"]
_FIRST_HEADINGS = {case(first) for first, *_rest in _PARTS for case in (str.lower, str.title, str.upper)}
_MOST_CELLS = 6  # 2021, 年, 6, 月, 14 and 日
_LEAST_DAYS = 3
_LAST_DAY = 31


class _Joined(NamedTuple):
    row: int
    columns: slice
    text: str


def with_dates_joined(sheet: Sheet) -> Sheet:
    """The whole date stands in the first of its cells."""
    found = [*_in_columns(sheet), *_in_a_line(sheet), *_days_across(sheet)]
    if not found:
        return sheet
    codes = sheet.codes.copy()
    for code, (row, columns, _text) in enumerate(found, len(sheet.distinct)):
        codes[row, columns] = BLANK
        codes[row, columns.start] = code
    return replace(sheet, distinct=[*sheet.distinct, *(joined.text for joined in found)], codes=codes)


def _cells_with(sheet: Sheet, texts: list[str]) -> Cells:
    return Cells.where(sheet.having(texts)) if texts else NO_CELLS


def _in_columns(sheet: Sheet) -> Iterator[_Joined]:
    """Under a heading for each part. A blank year or month is the one above."""
    for top, left in _cells_with(sheet, [text for text in sheet.texts if text in _FIRST_HEADINGS]):
        headings = [folded(str(cell)) for cell in [None, *sheet.row(top)][left:]]
        parts = next((parts for parts in _PARTS if headings[1 : 1 + len(parts)] == parts), None)
        if not parts or headings[0] in _FIRST_HEADINGS or sheet.is_number[top].any():
            continue
        columns = slice(left, left + len(parts))
        yield _Joined(top, columns, "Date")
        year = month = 0
        for row in range(top + 1, sheet.height):
            given = [int(part) if part > 0 else 0 for part in sheet.numbers[row, columns]]
            own_year, own_month, day = [0, *given][-3:]
            year = own_year or year
            month = own_month or month
            if day:
                yield _Joined(row, columns, (f"{year}年" if year else "") + f"{month}月{day}日")


def _in_a_line(sheet: Sheet) -> Iterator[_Joined]:
    """A printed form may give a cell to each part, or to each figure and each word."""
    years = [text for text in sheet.texts if text.rstrip().endswith(_PARTS[0][0])]
    for row, column in _cells_with(sheet, years):
        entries = sheet.entries(row)
        place = next(place for place, entry in enumerate(entries) if entry[0] == column)
        start = place if has_digit(str(entries[place][1])) else max(place - 1, 0)
        text = ""
        for last, cell in entries[start : start + _MOST_CELLS]:
            text += clean_name(cell) if isinstance(cell, str | float) else str(cell)
            if date_pattern("in_cells").fullmatch(text):
                yield _Joined(row, slice(entries[start][0], last + 1), text)
                break


def _days_across(sheet: Sheet) -> Iterator[_Joined]:
    """Bare days of the month, under a heading that calls them dates."""
    for top, left in _cells_with(sheet, [text for text in sheet.texts if says("over_days", text)]):
        below = sheet.numbers[top + 1 : top + 2].ravel()
        days = below[left:][np.logical_and.accumulate(~np.isnan(below[left:]))]
        is_a_run = len(days) >= _LEAST_DAYS and (np.diff(days) > 0).all() and not (days % 1).any()
        is_alone = not sheet.filled[top, left + 1 : left + len(days)].any()
        if is_a_run and is_alone and days[0] >= 1 and days[-1] <= _LAST_DAY:
            for column, day in enumerate(days.tolist(), left):
                yield _Joined(top + 1, slice(column, column + 1), f"{day:.0f}日")
