"""A small grid of text for a dialog, typed or pasted as in a spreadsheet and read when the dialog is accepted."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.grids import ACROSS, DISPLAY, EDIT, EDITABLE, Grid, GridModel, Index
from settlement_gui.workflows.entering import number_in


class _TextModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        self.names: Sequence[str] = ()  # of the rows. With none, the grid grows as it is filled
        self.texts: list[list[str]] = []
        self.complain: Callable[[Exception], object] = lambda _refusal: None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        return self.texts[index.row()][index.column()] if role in (DISPLAY, EDIT) else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        labels = self.headings if orientation is ACROSS else self.names
        return labels[section] if role == DISPLAY and section < len(labels) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Pasted rows that start with a row's name go to that row, whatever their order."""
        rows = {name.casefold(): row for row, name in enumerate(self.names)}
        lines = list(enumerate(block, top))
        if all(len(line) > 1 and line[0].strip().casefold() in rows for line in block):
            lines = [(rows[line[0].strip().casefold()], line[1:]) for line in block]
        is_too_long = self.names and lines[-1][0] >= len(self.texts)
        if is_too_long or any(left + len(line) > len(self.headings) for _row, line in lines):
            self.complain(Refusal(_("The pasted cells do not fit here, so none was entered.")))
            return
        while not self.names and len(self.texts) <= lines[-1][0] + 1:
            self.texts.append([""] * len(self.headings))
        for row, line in lines:
            self.texts[row][left : left + len(line)] = [text.strip() for text in line]
        self.reshape(len(self.texts), len(self.headings))

    def as_table(self) -> Callable[[], Table]:
        names = self.names or [""] * len(self.texts)
        rows = [[name, *line] for name, line in zip(names, self.texts, strict=True)]
        return lambda: Table(_("Table"), ["", *self.headings], rows)


class EntryGrid(Grid):
    def __init__(self, session: Session, complain: Callable[[Exception], object]) -> None:
        self._text = _TextModel()
        self._text.complain = complain
        super().__init__(session, self._text, is_editable=True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setMinimumHeight(130)

    def show_texts(self, headings: Sequence[str], names: Sequence[str], texts: list[list[str]]) -> None:
        model = self._text
        model.reshape(0, 0)
        model.headings = headings
        model.names = names
        model.texts = texts
        self.verticalHeader().setVisible(bool(names))
        model.reshape(len(texts), len(headings))
        self.setCurrentIndex(model.index(0, 0))

    @property
    def texts(self) -> list[list[str]]:
        """With the cell that is being typed in."""
        self.finish_typing()
        return self._text.texts


def number_or_none(name: str, text: str) -> float | None:
    try:
        return number_in(text) if text else None
    except Refusal as refusal:
        raise Refusal(_("{label}: {text}").format(label=name, text=refusal)) from None


def number_text(number: float | None) -> str:
    return "" if number is None else f"{number:.12g}"
