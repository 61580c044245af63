"""A report's sheet as it was saved, with each cell tinted by what was made of it."""

from collections.abc import Callable, Iterator
from datetime import datetime
from enum import IntEnum
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont

from settlement_gui.domain.language import N_
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.table import Table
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
from settlement_gui.workflows import import_account
from settlement_gui.workflows.correcting import Cell, Cells, Marks, Proposal, Sheet, Weight, column_letters

_SPILLING_ROWS = 60  # at the top, where titles stand
_LONGEST_UNSPILLED = 8  # letters
_WIDEST_SPILL = 8  # columns


class Tint(IntEnum):
    NONE = 0
    KEY = 1
    READ = 2
    DOUBTED = 3
    LEFT_OUT = 4
    CHECKED = 5


TINTS = {
    Tint.READ: ("#7022b573", N_("read")),
    Tint.CHECKED: ("#2422b573", N_("cross-check that agreed")),
    Tint.KEY: ("#303b82f6", N_("headings and names")),
    Tint.DOUBTED: ("#70f5a623", N_("worth a look")),
    Tint.LEFT_OUT: ("#55ef4444", N_("left out")),
}


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.10g}"
    if isinstance(cell, datetime):
        return time_text(cell.replace(microsecond=0))
    return "" if cell is None else " ".join(str(cell).split())


class SheetModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet.of("", [])
        self.tints = np.zeros((0, 0), np.int8)
        self._marks: Marks | None = None
        self._captions: dict[int, tuple[str, str]] = {}

    def show_sheet(self, sheet: Sheet, proposal: Proposal, marks: Marks | None) -> None:
        self.sheet = sheet
        self._marks = marks
        self.tints = np.zeros((sheet.height + 1, sheet.width + 1), np.int8)
        tables = [table for table in proposal.tables if table.sheet == sheet.name]
        self._captions = import_account.column_captions(tables)
        if marks:
            self._captions |= {column: (role.label, "") for column, role in marks.roles.items()}
        for table in tables:
            outline = table.interpretation.extract.outline
            self.tints[outline.band.start : outline.band.stop, outline.span] = Tint.KEY
            for column in outline.keys.values():
                self._tint(Cells(outline.rows, np.full_like(outline.rows, column)), Tint.KEY)
            self._tint(Cells.of(filter(None, [table.interpretation.date_cell])), Tint.KEY)
            for proof in table.proofs:
                self._tint(proof.cells, Tint.CHECKED)
            for cells in (table.cells, *table.source_cells):
                self._tint(cells, Tint.READ)
        for finding in proposal.findings:
            if finding.sheet == sheet.name and finding.weight is not Weight.NOTE:
                self._tint(finding.cells, Tint.DOUBTED if finding.weight is Weight.WARNING else Tint.LEFT_OUT)
        self.reshape(sheet.height, sheet.width)

    def _tint(self, cells: Cells, tint: Tint) -> None:
        """Clipped, in case the file has changed since it was read."""
        rows = np.minimum(cells.row, self.sheet.height)
        self.tints[rows, np.minimum(cells.column, self.sheet.width)] = tint

    def spills(self) -> Iterator[tuple[int, int, int]]:
        """The row, column and width of each long text near the top that runs on over blanks, as it does in Excel."""
        sheet = self.sheet
        for row in range(min(sheet.height, _SPILLING_ROWS)):
            entries = sheet.entries(row)
            if any(isinstance(cell, float) for _column, cell in entries) or self.tints[row].max() > Tint.KEY:
                continue
            ends = [*(column for column, _cell in entries[1:]), sheet.width]
            for (column, cell), end in zip(entries, ends, strict=False):
                if isinstance(cell, str) and len(cell) > _LONGEST_UNSPILLED and end - column > 1:
                    yield row, column, min(end - column, _WIDEST_SPILL)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        place = index.row(), index.column()
        if role == BACKGROUND:
            tint = TINTS.get(self.tints[place])
            return tint and QColor(tint[0])
        if role == Qt.ItemDataRole.FontRole:
            return self._font(*place)
        cell = self.sheet.struck.get(place, self.sheet.cell(*place))
        if role == ALIGNMENT:
            return RIGHT if isinstance(cell, float) else LEFT
        if role == TIP:
            return plain_tip(_text(cell))
        return _text(cell) if role == DISPLAY else None

    def _font(self, row: int, column: int) -> QFont | None:
        """What the workbook hides is in italics."""
        look = self.sheet.look
        is_struck = (row, column) in self.sheet.struck
        is_hidden = row in look.hidden_rows or column in look.hidden_columns
        if not (is_struck or is_hidden):
            return None
        font = QFont()
        font.setStrikeOut(is_struck)
        font.setItalic(is_hidden)
        return font

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation is not ACROSS:
            is_first = self._marks and self._marks.first_row == section
            text = f"{section + 1} ▸" if is_first else str(section + 1)
            return text if role == DISPLAY else None
        caption, grounds = self._captions.get(section, ("", ""))
        if role == TIP:
            return plain_tip(grounds)
        return ": ".join(filter(None, (column_letters(section), caption))) if role == DISPLAY else None

    def as_table(self) -> Callable[[], Table]:
        sheet = self.sheet

        def table() -> Table:
            rows = [[cell if isinstance(cell, float) else _text(cell) for cell in row] for row in sheet.cells]
            return Table(sheet.name, list(map(column_letters, range(sheet.width))), rows)

        return table
