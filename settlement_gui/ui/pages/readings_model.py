"""The readings of one item as a grid of points by dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont

from settlement_gui.alerts.measured import Measured, level_of
from settlement_gui.domain.alert import Level, Rule
from settlement_gui.domain.choices import Choice
from settlement_gui.domain.edit import ReadingKey
from settlement_gui.domain.language import N_, _, short_date
from settlement_gui.domain.readings import Readings, Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.ui import theme
from settlement_gui.ui.widgets.grids import (
    ACROSS,
    ALIGNMENT,
    BACKGROUND,
    DISPLAY,
    EDIT,
    EDITABLE,
    FONT,
    FOREGROUND,
    READ_ONLY,
    RIGHT,
    TIP,
    GridModel,
    Index,
)
from settlement_gui.workflows.entering import Entry


class Quantity(Choice):
    TOTAL = "total", N_("Totals")
    LEVEL = "level", N_("Levels (m)")
    CHANGE = "change", N_("Changes")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A row for each point, or each depth of an inclinometer. Cells are looked up as they are shown."""

    site: Snapshot
    rows: Sequence[tuple[Point, float | None]]
    times: Sequence[datetime]
    quantity: Quantity

    @classmethod
    def of(
        cls, site: Snapshot, points: Sequence[Point], quantity: Quantity, extra_times: Sequence[datetime]
    ) -> "Sheet":
        rows: list[tuple[Point, float | None]] = []
        times: Any = np.array(extra_times, "datetime64[s]")
        for point in points:
            own = site.readings_of(point.id)
            depths = np.unique(own.depth_m[~np.isnan(own.depth_m)]).tolist()
            rows += [(point, depth_m) for depth_m in depths or [None]]
            times = times if np.array_equal(times, own.time) else np.union1d(times, own.time)
        return cls(site, rows, np.unique(times).tolist(), quantity)

    def series(self, row: int) -> Readings:
        point, depth_m = self.rows[row]
        return self.site.series(point.id, depth_m)

    def cells(self, row: int, quantity: Quantity) -> dict[datetime, tuple[float, Status]]:
        own, sign = self.series(row), self.site.shown_sign(self.rows[row][0].item)
        values = own.level_m if quantity is Quantity.LEVEL else sign * own.value
        if quantity is Quantity.CHANGE:
            read = np.flatnonzero(own.status == Status.OK)
            changes = np.full(len(own), np.nan)
            changes[read[1:]] = np.diff(values[read]).round(6)
            values = changes
        return dict(
            zip(own.time.tolist(), zip(values.tolist(), own.status.tolist(), strict=True), strict=True)
        )

    def levels(self, row: int) -> dict[datetime, Level | None]:
        """The alert level of each reading's rate among the changes, and of its total otherwise."""
        point, depth_m = self.rows[row]
        if depth_m is not None:  # an inclinometer is judged as a whole
            return {}
        measured = Measured.of(self.site, point)
        shares = (
            measured.shares[Rule.RATE] if self.quantity is Quantity.CHANGE else measured.total_shares
        ).tolist()
        return {
            time: level_of(share, self.site.settings)
            for time, share in zip(measured.time.tolist(), shares, strict=True)
        }

    def name(self, row: int) -> str:
        point, depth_m = self.rows[row]
        return point.name if depth_m is None else f"{point.name}  {depth_m:g} m"

    def key(self, row: int, column: int) -> ReadingKey:
        return ReadingKey(self.rows[row][0].id, self.times[column], self.rows[row][1])

    def place(self, key: ReadingKey) -> tuple[int, int] | None:
        rows = [
            row
            for row, (point, depth_m) in enumerate(self.rows)
            if (point.id, depth_m) == (key.point_id, key.depth_m)
        ]
        return (rows[0], self.times.index(key.time)) if rows and key.time in self.times else None


class ReadingsModel(GridModel):
    """After the dates comes one more column: the change at the last date."""

    entered = Signal(object)  # a list of Entry
    overflowed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.is_editable = Sheet(Snapshot(), (), (), Quantity.TOTAL), False
        self._cells: dict[tuple[int, Quantity], dict[datetime, tuple[float, Status]]] = {}
        self._levels: dict[int, dict[datetime, Level | None]] = {}
        self._pending: dict[ReadingKey, str] = {}  # typed, and on its way to the file
        self._struck, self._bold = QFont(), QFont()
        self._struck.setStrikeOut(True)
        self._bold.setBold(True)

    def show_sheet(self, sheet: Sheet, is_editable: bool) -> None:
        self.sheet, self.is_editable = sheet, is_editable and sheet.quantity is not Quantity.CHANGE
        self._cells, self._levels, self._pending = {}, {}, {}
        self.reshape(len(sheet.rows), len(sheet.times) + bool(sheet.times))

    def _cell(self, row: int, column: int) -> tuple[float, Status] | None:
        times = self.sheet.times
        quantity = self.sheet.quantity if column < len(times) else Quantity.CHANGE
        if (row, quantity) not in self._cells:
            self._cells[row, quantity] = self.sheet.cells(row, quantity)
        return self._cells[row, quantity].get(times[min(column, len(times) - 1)])

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return RIGHT
        row, column, sheet = index.row(), index.column(), self.sheet
        is_dated = column < len(sheet.times)
        if role == BACKGROUND:
            return self._tint(row, column) if is_dated else QColor(theme.colours().window)
        if role not in (DISPLAY, EDIT, FONT, FOREGROUND):
            return None
        if self._pending and is_dated and role in (DISPLAY, EDIT) and sheet.key(row, column) in self._pending:
            return self._pending[sheet.key(row, column)]
        if (cell := self._cell(row, column)) is None:
            return "" if role in (DISPLAY, EDIT) else None
        value, status = cell
        if role == FONT:
            return self._struck if status == Status.EXCLUDED else None
        if role == FOREGROUND:
            return None if status == Status.OK else QColor(theme.colours().muted)
        if value != value:
            return Status(status).label if is_dated and status not in (Status.OK, Status.EXCLUDED) else ""
        if role == EDIT:
            return f"{value:z.10g}"
        places = (
            5
            if is_dated and sheet.quantity is Quantity.LEVEL
            else {"kN": 1, "m": 3, "mm/m": 3}.get(sheet.rows[row][0].item.unit, 2)
        )
        return f"{value:z.{places}f}"

    def _tint(self, row: int, column: int) -> QColor | None:
        if row not in self._levels:
            self._levels[row] = self.sheet.levels(row)
        if not (level := self._levels[row].get(self.sheet.times[column])):
            return None
        colour = QColor(theme.level_colour(level, self.sheet.site.settings))
        colour.setAlpha(60)
        return colour

    def copied(self, row: int, column: int) -> str:
        """The clipboard cannot strike a value out."""
        cell = self._cell(row, column)
        return Status.EXCLUDED.label if cell and cell[1] == Status.EXCLUDED else super().copied(row, column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation is not ACROSS:
            return self.sheet.name(section) if role == DISPLAY and section < len(self.sheet.rows) else None
        if role == ALIGNMENT:
            return RIGHT
        if section >= len(self.sheet.times):
            unit = self.sheet.rows[0][0].item.unit if self.sheet.rows else ""
            return f"{_('Change')}\n({unit})" if role == DISPLAY else None
        time = self.sheet.times[section]
        if role == DISPLAY:
            return (
                f"{short_date(time)}\n{time:%H:%M}"
                if time.hour or time.minute
                else f"{short_date(time)}\n{time.year}"
            )
        return time_text(time) if role == TIP else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE if self.is_editable and index.column() < len(self.sheet.times) else READ_ONLY

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Pasted rows that start with a point's name go to that point, whatever their order."""
        if not self.is_editable:
            return None
        named = {self.sheet.name(row).casefold(): row for row in range(len(self.sheet.rows))}
        if all(len(line) > 1 and line[0].strip().casefold() in named for line in block):
            lines = [(named[line[0].strip().casefold()], line[1:]) for line in block]
        else:
            lines = list(enumerate(block, top))
        if any(
            row >= len(self.sheet.rows) or left + len(line) > len(self.sheet.times) for row, line in lines
        ):
            return self.overflowed.emit()
        entries = [
            Entry(self.sheet.key(row, column), text)
            for row, line in lines
            for column, text in enumerate(line, left)
        ]
        self._pending |= dict(entries)
        self.reshape(*self.shape)
        return self.entered.emit(entries)

    def as_table(self) -> Callable[[], Table]:
        sheet = self.sheet

        def shown(cell: tuple[float, Status] | None) -> Value:
            return None if not cell else cell[0] if cell[1] == Status.OK else Status(cell[1]).label

        def build() -> Table:
            rows = [
                [sheet.name(row), *map(shown, map(sheet.cells(row, sheet.quantity).get, sheet.times))]
                for row in range(len(sheet.rows))
            ]
            return Table(
                f"{sheet.rows[0][0].item.label} {sheet.quantity.label}",
                [_("Point"), *map(time_text, sheet.times)],
                rows,
            )

        return build
