"""Reads training pairs from a numerical simulation: a row for each step, and a column for each item."""

from pathlib import Path

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.importing.findings import address
from settlement_gui.importing.sheets import read_sheets
from settlement_gui.importing.site_workbook import item_named
from settlement_gui.importing.vocabulary import unit_in, without_unit

MOST_PAIRS = 2000


def read_pairs(path: Path) -> dict[str, list[float]]:
    """In the stored units and signs. The structure's settlement is the column `building` or `pipeline`."""
    for sheet in read_sheets(path)[0]:
        for top in range(min(len(sheet.cells), 12)):
            headed = {
                column: (item, cell)
                for column, cell in sheet.entries(top)
                if isinstance(cell, str) and (item := item_named(without_unit(cell)))
            }
            columns = {
                Item.BUILDING if item is Item.PIPELINE else item: column
                for column, (item, _cell) in headed.items()
            }
            if Item.BUILDING not in columns or len(columns) < 2:
                continue
            for item, heading in headed.values():
                if unit_in(heading) not in ("", item.unit):
                    raise Refusal(
                        _("{item} cannot be in {unit}.").format(item=item.label, unit=unit_in(heading))
                    )
            chosen = list(columns.values())
            rows = top + 1 + np.flatnonzero(sheet.filled[top + 1 :, chosen].any(axis=1))
            if len(rows) > MOST_PAIRS:
                raise Refusal(_("There are more than the limit of {count} pairs.").format(count=MOST_PAIRS))
            for row, place in np.argwhere(np.isnan(sheet.numbers[np.ix_(rows, chosen)]))[:1]:
                raise Refusal(
                    _("Cell {cell} is not a number.").format(cell=address(int(rows[row]), chosen[place]))
                )
            return {item.value: sheet.numbers[rows, column].tolist() for item, column in columns.items()}
    raise Refusal(
        _(
            "The file needs a column for the building's settlement, and one for each instrument item, such as ground or wall_deflection."
        )
    )
