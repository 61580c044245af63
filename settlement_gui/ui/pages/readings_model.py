"""The readings of one item as a grid of points by dates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont

from settlement_gui.alerts.measured import levels_by_reading
from settlement_gui.domain.alert import Level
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

_DECIMALS = {"kN": 1, "kPa": 1, "m": 3, "mm/m": 3}  # by unit; two for millimetres
_LEVEL_DECIMALS = 5
_TINT_ALPHA = 60  # of 255: light enough for the figure to be read


class Quantity(Choice):
    TOTAL = "total", N_("Totals")
    LEVEL = "level", N_("Levels (m)")
    CHANGE = "change", N_("Changes")


@dataclass(frozen=True, eq=False)
class ReadingsSheet:
    """A row for each point, or each depth of a hole. Cells are looked up as they are shown."""

    site: Snapshot
    rows: Sequence[tuple[Point, float | None]]
    times: Sequence[datetime]
    quantity: Quantity

    @classmethod
    def of(
        cls, site: Snapshot, points: Sequence[Point], quantity: Quantity, extra_times: Sequence[datetime]
    ) -> "ReadingsSheet":
        rows: list[tuple[Point, float | None]] = []
        schedules = {np.array(extra_times, "datetime64[s]").tobytes()}  # most points share one
        for point in points:
            own = site.readings_of(point.id)
            depths = np.unique(own.depth_m[~np.isnan(own.depth_m)]).tolist() if point.item.is_by_depth else []
            rows += [(point, depth_m) for depth_m in depths or [None]]
            schedules.add(own.time.tobytes())
        times_s = np.unique(np.frombuffer(b"".join(schedules), np.int64))
        return cls(site, rows, times_s.astype("datetime64[s]").tolist(), quantity)

    def series(self, row: int) -> Readings:
        point, depth_m = self.rows[row]
        return self.site.series(point.id, depth_m)

    def cells(self, row: int, quantity: Quantity) -> dict[datetime, tuple[float, Status]]:
        own = self.series(row)
        sign = self.site.shown_sign(self.rows[row][0].item)
        values = own.level_m if quantity is Quantity.LEVEL else sign * own.value
        if quantity is Quantity.CHANGE:
            read = np.flatnonzero(own.status == Status.OK)
            changes = np.full(len(own), np.nan)
            changes[read[1:]] = np.diff(values[read]).round(6)
            values = changes
        cells = zip(values.tolist(), own.status.tolist(), strict=True)
        return dict(zip(own.time.tolist(), cells, strict=True))

    def levels(self, row: int) -> dict[datetime, Level]:
        """The alert level of each reading's rate among the changes, and of its total otherwise."""
        point, depth_m = self.rows[row]
        if depth_m is not None:  # a hole is judged as a whole
            return {}
        return levels_by_reading(self.site, point, of_rate=self.quantity is Quantity.CHANGE)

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
        self.sheet = ReadingsSheet(Snapshot(), (), (), Quantity.TOTAL)
        self.is_editable = False
        self._cells: dict[tuple[int, Quantity], dict[datetime, tuple[float, Status]]] = {}
        self._levels: dict[int, dict[datetime, Level]] = {}
        self._pending: dict[ReadingKey, str] = {}  # typed, and on its way to the file
        self._struck = QFont()
        self._struck.setStrikeOut(True)

    def show_sheet(self, sheet: ReadingsSheet, is_editable: bool) -> None:
        self.sheet = sheet
        self.is_editable = is_editable and sheet.quantity is not Quantity.CHANGE
        self._cells = {}
        self._levels = {}
        self._pending = {}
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
        row = index.row()
        column = index.column()
        sheet = self.sheet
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
            return _text_colour(status)
        if math.isnan(value):
            return Status(status).label if is_dated and status not in (Status.OK, Status.EXCLUDED) else ""
        if role == EDIT:
            return f"{value:z.10g}"
        if is_dated and sheet.quantity is Quantity.LEVEL:
            return f"{value:z.{_LEVEL_DECIMALS}f}"
        return f"{value:z.{_DECIMALS.get(sheet.rows[row][0].item.unit, 2)}f}"

    def _tint(self, row: int, column: int) -> QColor | None:
        if row not in self._levels:
            self._levels[row] = self.sheet.levels(row)
        if not (level := self._levels[row].get(self.sheet.times[column])):
            return None
        colour = QColor(self.sheet.site.settings.colour_of(level))
        colour.setAlpha(_TINT_ALPHA)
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
            below = f"{time:%H:%M}" if time.hour or time.minute else time.year
            return f"{short_date(time)}\n{below}"
        return time_text(time) if role == TIP else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE if self.is_editable and index.column() < len(self.sheet.times) else READ_ONLY

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Pasted rows that start with a point's name go to that point, whatever their order."""
        if not self.is_editable:
            return
        named = {self.sheet.name(row).casefold(): row for row in range(len(self.sheet.rows))}
        if all(len(line) > 1 and line[0].strip().casefold() in named for line in block):
            lines = [(named[line[0].strip().casefold()], line[1:]) for line in block]
        else:
            lines = list(enumerate(block, top))
        if any(
            row >= len(self.sheet.rows) or left + len(line) > len(self.sheet.times) for row, line in lines
        ):
            self.overflowed.emit()
            return
        entries = [
            Entry(self.sheet.key(row, column), text)
            for row, line in lines
            for column, text in enumerate(line, left)
        ]
        self._pending |= dict(entries)
        self.reshape(*self.shape)
        self.entered.emit(entries)

    def as_table(self) -> Callable[[], Table]:
        sheet = self.sheet

        def shown(cell: tuple[float, Status] | None) -> Value:
            if cell is None:
                return None
            value, status = cell
            return value if status == Status.OK else Status(status).label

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


def _text_colour(status: Status) -> QColor | None:
    """An unreadable cell hides a figure that somebody wrote, so it stands out from those that have none."""
    if status == Status.OK:
        return None
    return QColor(theme.colours().error if status == Status.UNREADABLE else theme.colours().muted)
