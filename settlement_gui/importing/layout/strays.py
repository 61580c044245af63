"""Finds rows that look like a table's own, though it was taken to end before them."""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import any_in_row
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.names import has_digit, letters_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says

_SAMPLED_ROWS = 5000


def require_no_strays(sheet: Sheet, tables: Sequence[SheetTable]) -> None:
    """A row that names one more of a table's points, with figures in its columns of readings, must be read."""
    tables = [table for table in tables if not table.is_tentative]
    is_free = any_in_row(sheet.is_number)
    for table in tables:
        is_free[table.rows] = False
        is_free[table.band.start : table.band.stop] = False
    for table in tables if is_free.any() else ():
        if Role.POINT in table.keys and (strays := _strays(table, np.flatnonzero(is_free).tolist())):
            message = _("These rows name points and have figures, but seem to be in no table.")
            raise Question(message, "marks", [(row, table.keys[Role.POINT]) for row in strays])


def _strays(table: SheetTable, free_rows: list[int]) -> list[int]:
    """A name that the table has already may be in a summary of it, unless each row has its own date."""
    sheet = table.sheet
    side = table.keys[Role.POINT]
    names = set(map(str, sheet.decoded(sheet.codes[table.rows[:_SAMPLED_ROWS], side])))
    series = {letters_of(name) for name in names if has_digit(name)} - {""}
    read = [group.main.index for group in table.groups]

    def is_one_more(row: int) -> bool:
        name = str(sheet.cell(row, side))
        is_dated = Role.TIME in table.keys and stamp_of(sheet.cell(row, table.keys[Role.TIME]))
        is_of_the_series = has_digit(name) and letters_of(name) in series and not says("not_a_point", name)
        return bool(is_of_the_series and (is_dated or name not in names) and sheet.is_number[row, read].any())

    return [row for row in free_rows if row > table.rows[-1] and is_one_more(row)]
