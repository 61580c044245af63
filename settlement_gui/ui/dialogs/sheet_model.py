"""A report's sheet as it was saved, with the cells that were understood highlighted."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from enum import IntEnum
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from settlement_gui.domain.readings import time_text
from settlement_gui.domain.table import Table
from settlement_gui.importing.findings import Marks, Place, Weight, column_letters
from settlement_gui.importing.proposal import Proposal
from settlement_gui.importing.sheets import Cell, Sheet
from settlement_gui.ui.widgets.basics import plain_tip
from settlement_gui.ui.widgets.grids import (
    ACROSS,
    ALIGNMENT,
    BACKGROUND,
    DISPLAY,
    LEFT,
    RIGHT,
    TIP,
    GridModel,
    Index,
)


class Tint(IntEnum):
    NONE = 0
    KEY = 1
    READ = 2
    DOUBTED = 3
    LEFT_OUT = 4


TINTS = {Tint.KEY: "#303b82f6", Tint.READ: "#5022b573", Tint.DOUBTED: "#70f5a623", Tint.LEFT_OUT: "#55ef4444"}


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.8g}"
    return (
        time_text(cell.replace(microsecond=0))
        if isinstance(cell, datetime)
        else ""
        if cell is None
        else " ".join(str(cell).split())
    )


class SheetModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.tints = Sheet("", [], {}), np.zeros((0, 0), np.int8)
        self._marks: Marks | None = None

    def show_sheet(self, sheet: Sheet, proposal: Proposal, marks: Marks | None) -> None:
        self.sheet, self._marks, self.tints = (
            sheet,
            marks,
            np.zeros((len(sheet.cells) + 1, sheet.width + 1), np.int8),
        )

        def tint(
            rows: Any, columns: Any, colour: Tint
        ) -> None:  # clipped, in case the file has changed since it was read
            self.tints[np.clip(rows, -1, len(sheet.cells)), np.clip(columns, -1, sheet.width)] = colour

        def tint_places(places: Iterable[Place], colour: Tint) -> None:
            tint(*np.array(list(places), int).reshape(-1, 2).T, colour)

        for table in (each for each in proposal.tables if each.sheet == sheet.name):
            tint_places(table.key_places, Tint.KEY)
            tint(table.cells.row, table.cells.column, Tint.READ)
        for finding in (each for each in proposal.findings if each.sheet == sheet.name):
            tint_places(finding.places, Tint.DOUBTED if finding.weight is Weight.WARNING else Tint.LEFT_OUT)
        self.reshape(len(sheet.cells), sheet.width)

    def spills(self) -> Iterator[tuple[int, int, int]]:
        """The row, column and width of each long text near the top that runs on over blanks, as it does in Excel."""
        for row in range(min(len(self.sheet.cells), 60)):
            entries = self.sheet.entries(row)
            ends = [column for column, _cell in entries[1:]] + [self.sheet.width]
            for (column, cell), end in zip(entries, ends, strict=False):
                if (
                    isinstance(cell, str)
                    and len(cell) > 8
                    and end - column > 1
                    and np.isnan(self.sheet.numbers[row]).all()
                ):
                    yield row, column, min(end - column, 8)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == BACKGROUND:
            colour = TINTS.get(self.tints[index.row(), index.column()])
            return colour and QColor(colour)
        cell = self.sheet.cells[index.row()][index.column()]
        if role == ALIGNMENT:
            return RIGHT if isinstance(cell, float) else LEFT
        return _text(cell) if role == DISPLAY else plain_tip(_text(cell)) if role == TIP else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role != DISPLAY:
            return None
        if orientation is not ACROSS:
            return (
                f"{section + 1} ▸" if self._marks and self._marks.first_row == section else str(section + 1)
            )
        return (
            f"{column_letters(section)}: {self._marks.roles[section].label}"
            if self._marks and section in self._marks.roles
            else column_letters(section)
        )

    def as_table(self) -> Callable[[], Table]:
        sheet = self.sheet
        return lambda: Table(
            sheet.name,
            [column_letters(each) for each in range(sheet.width)],
            [[cell if isinstance(cell, float) else _text(cell) for cell in row] for row in sheet.cells],
        )
