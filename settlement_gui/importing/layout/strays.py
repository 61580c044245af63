"""Finds figures that look like readings, though they are in no table that was found."""

from collections.abc import Iterator, Sequence

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.files.sheet import Cell, Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.cells import is_code, is_words
from settlement_gui.importing.layout.row_kinds import NEARBY, is_dates_row, texts_in
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Flags, Place, any_in_row
from settlement_gui.importing.words.dates import heading_stamp, stamp_of
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.names import has_digit, letters_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import mentions, says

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
    named = [table for table in tables if Role.POINT in table.keys]
    strays = [place for table in named for place in _further_rows(table, is_free)]
    if strays := strays or list(_unfound_tables(sheet, tables, is_free)):
        message = _("These rows name points and have figures, but seem to be in no table.")
        raise Question(message, "marks", strays)


def require_no_readings(sheet: Sheet, file_tables: Sequence[SheetTable]) -> None:
    """Of a sheet in which no table was found. It may sum up the points of the file's other sheets."""
    known = _names_in(file_tables)
    for row, column in _run_starts(sheet.is_number):
        above = range(max(row - NEARBY, 0), row)
        is_dated = any(stamp_of(cell) for side, cell in sheet.entries(row) if side < column)
        is_headed = any(_heads_readings(sheet, top, column, is_dated) for top in above)
        beside = texts_in(sheet.entries(row))
        is_aside = any(text in known or says("not_a_point", text) for text in beside)
        is_a_summary = any(says("summary", str(sheet.cell(top, column))) for top in above)
        if is_headed and not (is_aside or is_a_summary):
            message = _("These figures look like readings, but their table was not understood.")
            raise Question(message, "marks", [(row, column)])


def _heads_readings(sheet: Sheet, row: int, column: int, has_dates_down: bool) -> bool:
    """By its words, as one of a row of dates, or as a point's name. A bare "level" may be where a gauge stands."""
    cell = sheet.cell(row, column)
    if heading_stamp(cell):
        return is_dates_row(sheet.entries(row))
    heading = heading_of(str(cell))
    is_plain = mentions(heading.text, "total", "movement", "measure", "water_depth", "this", "now")
    return (heading.role in _OF_READINGS and is_plain) or (has_dates_down and is_code(cell))


def _run_starts(is_figure: Flags) -> list[Place]:
    """Where each run of two figures or more starts."""
    starts = is_figure[1:-1] & is_figure[2:] & ~is_figure[:-2]
    return [(above + 1, column) for above, column in np.argwhere(starts)[:_SAMPLED_ROWS].tolist()]


def _is_of_readings(heading: Cell) -> bool:
    return is_words(heading) and role_of(str(heading)) in _OF_READINGS


def _names_in(tables: Sequence[SheetTable]) -> set[str]:
    return {name for table in tables for name in _names(table)}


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
    starts = [
        (row, column) for row, column in _run_starts(is_free) if _is_of_readings(sheet.cell(row - 1, column))
    ]
    known = _names_in(tables) if starts else set()
    for row, column in starts:
        codes = {side: str(cell) for side, cell in sheet.entries(row) if side < column and is_code(cell)}
        is_new = not any(code in known or says("not_a_point", code) for code in codes.values())
        is_of_benchmarks = any(says("benchmarks", text) for text in texts_in(sheet.entries(row - 1)))
        if codes and is_new and not is_of_benchmarks:
            yield row, max(codes)
