"""Reads a table's columns of figures, with the unit and the mark of each cell."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from settlement_gui.importing.files.sheet import BLANK, Sheet
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import (
    Figures,
)
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Indices
from settlement_gui.importing.words.headings import Heading, heading_of
from settlement_gui.importing.words.marks import CellMark, mark_of
from settlement_gui.importing.words.roles import READ, REMARKS, Role
from settlement_gui.importing.words.units import UNITS, column_unit, unit_alone
from settlement_gui.importing.words.vocabulary import says

_MOVEMENTS = (Role.TOTAL, Role.CHANGE, Role.PREVIOUS_TOTAL, Role.PREVIOUS_CHANGE)


def by_columns(table: SheetTable, rows: Indices) -> dict[Slot, Figures]:
    slots = dict.fromkeys(slot for group in table.groups for slot in group.columns)
    figures = {}
    for slot in slots:
        columns = [group.columns.get(slot) for group in table.groups]
        has_own_units = table.groups[0].main in columns or slot.role in READ - {Role.LEVEL}
        is_headed_so = slot.role in _MOVEMENTS and all(
            column and column.heading.unit == "mm" for column in columns
        )
        units = row_units(table, rows, slot) if has_own_units else []
        if is_headed_so:  # then metres beside the row are of its levels
            units = [np.where(own == UNITS.index("m"), 0, own) for own in units]
        figures[slot] = figures_at(table.sheet, rows, columns, units, slot.role in REMARKS)
    mains = [group.main for group in table.groups]
    for row, label in table.shared_rows.items():
        heading = heading_of(label)
        slot = Slot(heading.role, sum(other.role is heading.role for other in figures))
        figures[slot] = figures_at(table.sheet, np.full(len(rows), row), mains, [], False, heading)
    return figures


def row_units(table: SheetTable, rows: Indices, slot: Slot) -> list[NDArray[np.int8]]:
    keys = (Role.ITEM, Role.QUANTITY, Role.UNIT)
    return [_column_units(table, key, rows, slot.role in _MOVEMENTS) for key in keys if key in table.keys]


def _column_units(table: SheetTable, key: Role, rows: Indices, is_movement: bool) -> NDArray[np.int8]:
    """The unit that a key column gives to each of these rows. "m / mm" is that of levels, and of their movement."""
    codes = table.sheet.codes[rows, table.keys[key]]
    units = np.zeros(len(table.sheet.distinct), np.int8)
    unit_of = unit_alone if key is Role.UNIT else column_unit
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        cell = table.sheet.distinct[code]
        if isinstance(cell, str):
            pair = ("m", "mm") if says("level_and_movement_units", cell) else ()
            units[code] = UNITS.index(pair[is_movement] if pair else unit_of(cell))
    return units[codes]


def figures_at(
    sheet: Sheet,
    rows: Indices,
    columns: Sequence[Column | None],
    row_units: Sequence[NDArray[np.int8]],
    is_remark: bool,
    row_heading: Heading | None = None,
) -> Figures:
    indices = np.array([[column.index if column else -1 for column in columns]], np.int32)
    row = rows.astype(np.int32).repeat(len(columns))
    column = indices.repeat(len(rows), axis=0).ravel()
    places = row * sheet.width + column
    codes = sheet.codes.take(places, mode="clip")
    is_missing = (row | column) < 0
    codes[is_missing] = BLANK
    number = np.full(len(codes), np.nan) if is_remark else sheet.number_of_code.take(codes)

    # The nearer a unit stands to the figure, the more it counts.
    headings = {column.index: row_heading or column.heading for column in columns if column}
    names = [
        (row_heading and row_heading.unit) or (column and column.heading.unit) or "" for column in columns
    ]
    unit = np.array([list(map(UNITS.index, names))], np.int8).repeat(len(rows), axis=0).ravel()
    cell_units = [] if sheet.unit_of_code is None else [sheet.unit_of_code[codes]]
    for stated in (*(units.repeat(len(columns)) for units in row_units), *cell_units):
        unit = np.where(stated > 0, stated, unit)
    unit[is_missing] = 0

    mark = np.zeros(len(codes), np.int8)
    worded = (codes * np.isnan(number)).nonzero()[0]
    if len(worded):
        marks = np.zeros(len(sheet.distinct), np.int8)
        for code in np.flatnonzero(np.bincount(codes[worded])).tolist():
            cell = sheet.distinct[code]
            marks[code] = mark_of(sheet.explained.get(cell, cell), is_remark)
        mark[worded] = marks[codes[worded]]
    if sheet.arrowed and not is_remark:
        mark[sheet.having(sheet.arrowed).take(places, mode="clip") & ~is_missing] = CellMark.ARROW
    for special, sign in ((sheet.struck, CellMark.STRUCK), (sheet.look.uncalculated, CellMark.UNCALCULATED)):
        if special and not is_remark:
            wanted = [place_row * sheet.width + place_column for place_row, place_column in special]
            mark[np.isin(places, wanted) & ~is_missing] = sign
    return Figures(row, column, number, unit, mark, headings)
