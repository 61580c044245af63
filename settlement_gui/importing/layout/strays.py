"""Finds figures that look like readings, though they are in no table that was found."""

from collections.abc import Iterator, Sequence

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.cells import is_code, is_words
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Flags, Place, any_in_row
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.names import has_digit, letters_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says

_SAMPLED_ROWS = 5000
_OF_READINGS = (Role.TOTAL, Role.LEVEL, Role.VALUE)


def require_no_strays(sheet: Sheet, tables: Sequence[SheetTable]) -> None:
    """A point that has a figure under a heading of readings is never left out unasked."""
    tables = [table for table in tables if not table.is_tentative]
    is_free = sheet.is_number.copy()
    for table in tables:
        columns = [*table.keys.values(), *table.figure_columns]
        is_free[table.rows[:, np.newaxis], columns] = False
        is_free[table.band.start : table.band.stop] = False
    if not tables or not is_free.any():
        return
    strays = [
        place for table in tables if Role.POINT in table.keys for place in _further_rows(table, is_free)
    ]
    if strays := strays or list(_unfound_tables(sheet, tables, is_free)):
        message = _("These rows name points and have figures, but seem to be in no table.")
        raise Question(message, "marks", strays)


def _names(table: SheetTable) -> set[str]:
    if Role.POINT not in table.keys:
        return {group.head.name for group in table.groups}
    codes = table.sheet.codes[table.rows[:_SAMPLED_ROWS], table.keys[Role.POINT]]
    return set(map(str, table.sheet.decoded(codes)))


def _further_rows(table: SheetTable, is_free: Flags) -> Iterator[Place]:
    """A name that the table has already may be in a summary of it, unless each row has its own date."""
    sheet = table.sheet
    side = table.keys[Role.POINT]
    read = [group.main.index for group in table.groups]
    rows = [row for row in np.flatnonzero(any_in_row(is_free[:, read])).tolist() if row > table.rows[-1]]
    names = _names(table) if rows else set()
    series = {letters_of(name) for name in names if has_digit(name)} - {""}
    for row in rows:
        name = str(sheet.cell(row, side))
        is_dated = Role.TIME in table.keys and stamp_of(sheet.cell(row, table.keys[Role.TIME]))
        is_of_the_series = has_digit(name) and letters_of(name) in series and not says("not_a_point", name)
        if is_of_the_series and (is_dated or name not in names):
            yield row, side


def _unfound_tables(sheet: Sheet, tables: Sequence[SheetTable], is_free: Flags) -> Iterator[Place]:
    """The first rows under a heading of readings, where they name points that no table has."""
    starts = is_free[1:-1] & is_free[2:] & ~is_free[:-2]
    for top, column in np.argwhere(starts)[:_SAMPLED_ROWS].tolist():
        heading = sheet.cell(top, column)
        if is_words(heading) and role_of(str(heading)) in _OF_READINGS:
            known = {name for table in tables for name in _names(table)}
            codes = [
                (side, str(cell)) for side, cell in sheet.entries(top + 1) if side < column and is_code(cell)
            ]
            is_new = all(code not in known and not says("not_a_point", code) for _side, code in codes)
            if (
                codes
                and is_new
                and not any(says("benchmarks", str(cell)) for _side, cell in sheet.entries(top))
            ):
                yield top + 1, codes[-1][0]
