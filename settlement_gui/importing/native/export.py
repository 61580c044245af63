"""The table that `export` prints, which is also the site workbook's Readings sheet."""

import numpy as np
from msgspec.structs import replace

from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.layout.groups import ColumnGroup, Head
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import any_in_row
from settlement_gui.importing.words.headings import Heading
from settlement_gui.importing.words.items import item_named
from settlement_gui.importing.words.roles import KEYS, Role
from settlement_gui.importing.words.vocabulary import folded

_REQUIRED = {"pit": Role.PIT, "point": Role.POINT, "item": Role.ITEM, "time": Role.TIME, "value": Role.VALUE}
_OPTIONAL = {"depth m": Role.DEPTH, "unit": Role.UNIT, "status": Role.STATUS}


def export_table(sheet: Sheet) -> SheetTable | None:
    for row in sheet.worded_rows:
        names = [folded(cell) if isinstance(cell, str) else "" for cell in sheet.row(row)]
        if _REQUIRED.keys() <= set(names):
            return _table(sheet, row, names)
    return None


def _table(sheet: Sheet, top: int, names: list[str]) -> SheetTable | None:
    known = _REQUIRED | _OPTIONAL
    if any(names.count(name) > 1 for name in known):
        return None
    columns = [
        Column(index, Heading(name, known.get(name, Role.OTHER)), known.get(name, Role.OTHER), texts=(name,))
        for index, name in enumerate(names)
    ]
    keys = {column.role: column.index for column in columns if column.role and column.role in KEYS}
    group = ColumnGroup(Head())
    for column in columns:
        if column.role in (Role.VALUE, Role.STATUS):
            group.add(replace(column, texts=()))
    is_heading_again = sheet.codes[top + 1 :, keys[Role.TIME]] == sheet.codes[top, keys[Role.TIME]]
    has_several_cells = any_in_row(
        sheet.filled[top + 1 :, [keys[Role.POINT], keys[Role.TIME], group.main.index]]
    )
    rows = (top + 1 + np.flatnonzero(has_several_cells & ~is_heading_again)).astype(np.int32)
    if not len(rows):
        return None
    items = sheet.decoded(np.flatnonzero(np.bincount(sheet.codes[rows, keys[Role.ITEM]])))
    if "status" not in names and not all(cell is None or item_named(str(cell)) for cell in items):
        return None  # another program's, with the same headings and its own words
    return SheetTable(sheet, range(top, top + 1), columns, keys, [group], rows, is_exact=True)
