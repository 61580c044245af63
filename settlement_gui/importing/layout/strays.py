"""Finds rows that look like a table's own, though it was taken to end before them."""

from collections.abc import Sequence, Set

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.files.sheet import Cell, Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.keys import is_code
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import any_in_row
from settlement_gui.importing.words.names import has_digit, letters_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says

_SAMPLED_ROWS = 5000


def require_no_strays(sheet: Sheet, tables: Sequence[SheetTable]) -> None:
    """A row that names one more point like the table's, with figures in its columns of readings, must be read."""
    tables = [table for table in tables if not table.is_tentative]
    is_free = any_in_row(sheet.is_number)
    for table in tables:
        is_free[table.rows] = False
        is_free[table.band.start : table.band.stop] = False
    for table in tables if is_free.any() else ():
        if Role.POINT not in table.keys:
            continue
        side = table.keys[Role.POINT]
        names = set(map(str, sheet.decoded(sheet.codes[table.rows[:_SAMPLED_ROWS], side])))
        series = set(map(letters_of, names))
        read = [group.main.index for group in table.groups]
        strays = [
            (row, side)
            for row in np.flatnonzero(is_free).tolist()
            if row > table.rows[-1]
            and _is_one_more(sheet.cell(row, side), names, series)
            and sheet.is_number[row, read].any()
        ]
        if strays:
            message = _("These rows name points and have figures, but seem to be in no table.")
            raise Question(message, "marks", strays)


def _is_one_more(cell: Cell, names: Set[str], series: Set[str]) -> bool:
    is_a_name = isinstance(cell, str) and has_digit(cell) and not says("not_a_point", cell)
    return is_a_name and cell not in names and (letters_of(str(cell)) in series or is_code(cell))
