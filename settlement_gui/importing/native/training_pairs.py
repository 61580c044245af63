"""Reads training pairs from a numerical simulation: a row for each step, and a column for each item."""

from pathlib import Path

import numpy as np

from settlement_gui.domain.addresses import address
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.importing.files.opening import read_sheets
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.words.items import item_named
from settlement_gui.importing.words.units import unit_in, without_unit

MOST_PAIRS = 2000


def read_pairs(path: Path) -> dict[str, list[float]]:
    """In the stored units and signs. The structure's settlement is the column `building` or `pipeline`."""
    for sheet in read_sheets(path).sheets:
        for top in sheet.worded_rows:
            columns = _item_columns(sheet, top)
            if Item.BUILDING in columns and len(columns) >= 2:
                return _pairs(sheet, top, columns)
    message = _(
        "The file needs a column for the building's settlement, and one for each instrument item, such as ground or wall_deflection."
    )
    raise Refusal(message)


def _item_columns(sheet: Sheet, row: int) -> dict[Item, int]:
    return {
        Item.BUILDING if item is Item.PIPELINE else item: column
        for column, cell in sheet.entries(row)
        if isinstance(cell, str) and (item := item_named(without_unit(cell)))
    }


def _pairs(sheet: Sheet, top: int, columns: dict[Item, int]) -> dict[str, list[float]]:
    for item, column in columns.items():
        unit = unit_in(str(sheet.cell(top, column)))
        if unit not in ("", item.unit):
            raise Refusal(_("{item} cannot be in {unit}.").format(item=item.label, unit=unit))
    chosen = list(columns.values())
    rows = top + 1 + np.flatnonzero(sheet.filled[top + 1 :, chosen].any(axis=1))
    if len(rows) > MOST_PAIRS:
        raise Refusal(_("There are more than the limit of {count} pairs.").format(count=MOST_PAIRS))
    if gaps := np.argwhere(~sheet.is_number[rows][:, chosen]).tolist():
        row, place = gaps[0]
        raise Refusal(_("Cell {cell} is not a number.").format(cell=address(int(rows[row]), chosen[place])))
    return {item.value: sheet.numbers[rows, column].tolist() for item, column in columns.items()}
