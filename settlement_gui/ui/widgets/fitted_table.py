"""A table that never scrolls sideways. Where it is too narrow, its least important columns give way."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon

from settlement_gui.domain.table import Table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.grids import TableView

_SAMPLED_CELLS = 20  # of those that are filled, from the top and again from all over: enough to judge a width
_PADDING_PX = 18
_ICON_PX = 22
_LONG_TEXT_PX = 170  # a wider column is cut to this where room is short. Its tooltip has the rest.


class FittedTable(TableView):
    def __init__(self, session: Session, giving_way: Sequence[int]) -> None:
        """`giving_way` lists the columns that may be hidden, the first to go first. Copying and export keep them."""
        self.giving_way = giving_way
        self._natural_px: list[int] = []
        super().__init__(session)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_table(self, table: Table, icons: Sequence[QIcon] = ()) -> None:
        super().show_table(table, icons)
        self._natural_px = [self._width_px(table, column) for column in range(len(table.headings))]
        self._natural_px[0] += _ICON_PX
        self._fit()

    def _width_px(self, table: Table, column: int) -> int:
        values = [row[column] for row in table.rows if row[column]]
        sample = values[:_SAMPLED_CELLS] + values[:: len(values) // _SAMPLED_CELLS + 1]
        cells = (table.text(value, column) for value in sample)
        texts = {*table.headings[column].split("\n"), *cells}
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + _PADDING_PX

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        room_px = self.viewport().width()
        widths_px = {column: min(width, _LONG_TEXT_PX) for column, width in enumerate(self._natural_px)}
        for column in self.giving_way:
            if sum(widths_px.values()) > room_px:
                widths_px.pop(column, None)
        for column in widths_px:
            spare_px = max(room_px - sum(widths_px.values()), 0)
            widths_px[column] = min(self._natural_px[column], widths_px[column] + spare_px)
        scale = room_px / max(sum(widths_px.values()), 1)
        for column in range(len(self._natural_px)):
            self.setColumnHidden(column, column not in widths_px)
            if column in widths_px:
                self.setColumnWidth(column, int(widths_px[column] * scale))
