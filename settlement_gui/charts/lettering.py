"""Text on a drawing: labels that keep clear of each other and of the symbols."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.drawing import Area, DrawingSheet, Shape, Strokes, Text, line, rectangle
from settlement_gui.charts.looks import inks
from settlement_gui.domain.outline import Places

SMALL = 0.88  # of the sheet's text size, for labels and notes
RIGHT = 1 + 0j
LEFT = -1 + 0j
ABOVE = -1j
BELOW = 1j
AROUND = (RIGHT, LEFT, ABOVE, BELOW, RIGHT + ABOVE, LEFT + ABOVE, RIGHT + BELOW, LEFT + BELOW)

_CELLS_TO_A_LINE = 8  # how finely the room taken is recorded
_PLACES_ALONG_A_LINE = 16  # that are tried for its label
_BACKING_OPACITY = 0.88


class Lettering:
    """Places labels in the order that they are asked for, and leaves out any that has no room."""

    def __init__(self, sheet: DrawingSheet) -> None:
        self._sheet = sheet
        self._cell = sheet.line_height / _CELLS_TO_A_LINE
        rows = max(int(sheet.height / self._cell), 1)
        columns = max(int(sheet.width / self._cell), 1)
        self._is_taken = np.zeros((rows, columns), bool)
        self._is_written = np.zeros((rows, columns), bool)  # by a label or a leader
        self._bars_leaders = np.zeros((rows, columns), bool)
        self._texts: list[Text] = []
        self._backings: list[Places] = []
        self._leaders: list[Places] = []

    def keep_clear(self, places: Places, diameter: float, bars_leaders: bool = False) -> None:
        """Of symbols of that size. A leader that ran through one might seem to belong to it."""
        reach = int(diameter / 2 / self._cell)
        steps = np.arange(-reach, reach + 1)
        rows = (places.imag // self._cell).astype(int)[:, None, None] + steps[:, None]
        columns = (places.real // self._cell).astype(int)[:, None, None] + steps
        height, width = self._is_taken.shape
        cells = rows.clip(0, height - 1), columns.clip(0, width - 1)
        self._is_taken[cells] = True
        if bars_leaders:
            self._bars_leaders[cells] = True

    def keep_clear_of_line(self, places: Places) -> None:
        self._is_taken[self._cells_under(places)] = True

    def _cells_under(self, places: Places) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A line may run far off the sheet, so it is sampled no more often than would go round it."""
        height, width = self._is_taken.shape
        along = np.append(0, np.abs(np.diff(places)).cumsum())
        count = min(int(along[-1] / self._cell), 2 * (height + width)) + 2
        cells = np.interp(np.arange(count) * along[-1] / (count - 1), along, places) / self._cell
        cells = cells[(cells.real >= 0) & (cells.real < width) & (cells.imag >= 0) & (cells.imag < height)]
        return cells.imag.astype(np.int64), cells.real.astype(np.int64)

    def keep_clear_of_box(self, corner: complex, opposite: complex) -> None:
        """From its top left corner to its bottom right."""
        self._is_taken[self._cells(corner, opposite)] = True

    def _cells(self, corner: complex, opposite: complex) -> tuple[slice, slice]:
        rows = slice(max(int(corner.imag / self._cell), 0), max(int(opposite.imag / self._cell) + 1, 0))
        columns = slice(max(int(corner.real / self._cell), 0), max(int(opposite.real / self._cell) + 1, 0))
        return rows, columns

    def put(
        self,
        text: str,
        beside: complex,
        colour: str,
        sides: Sequence[complex] = AROUND,
        gaps: Sequence[float] = (0,),
        scale: float = SMALL,
        is_backed: bool = True,
        leader_from: float | None = None,
        may_cross: bool = False,
    ) -> bool:
        """On the first side that is free, at the least gap. Side 0 centres it. A leader starts that far out."""
        sheet = self._sheet
        half = complex(sheet.text_width(text) + sheet.text_size / 4, sheet.text_size * 1.1) * scale / 2
        for gap in gaps:
            for side in sides:
                way = side / (abs(side) or 1)
                edge = beside + way * gap
                middle = edge + complex(side.real * half.real, side.imag * half.imag)
                if not self._is_free(middle - half, middle + half):
                    continue
                if leader_from is not None and not self._lead(
                    beside, beside + way * leader_from, edge, may_cross
                ):
                    continue
                cells = self._cells(middle - half, middle + half)
                self._is_taken[cells] = True
                self._is_written[cells] = True
                self._texts.append(Text(text, middle, colour, scale))
                if is_backed:
                    self._backings.append(rectangle(middle - half, middle + half))
                return True
        return False

    def put_along(
        self, text: str, ends: Places, colour: str, sides: Sequence[complex], scale: float = SMALL
    ) -> None:
        """As near to the start of a line as there is room. A side with no rise or fall stands on the line."""
        gap = self._sheet.text_size / 4
        for place in np.linspace(ends[0], ends[1], _PLACES_ALONG_A_LINE, endpoint=False).tolist():
            for side in sides:
                if self.put(text, place + side * gap, colour, (side,), scale=scale, is_backed=not side.imag):
                    return

    def _is_free(self, corner: complex, opposite: complex) -> bool:
        left = int(corner.real // self._cell)
        top = int(corner.imag // self._cell)
        right = int(opposite.real // self._cell)
        bottom = int(opposite.imag // self._cell)
        height, width = self._is_taken.shape
        if left < 0 or top < 0 or right >= width or bottom >= height:
            return False
        return not np.count_nonzero(self._is_taken[top : bottom + 1, left : right + 1])

    def _lead(self, origin: complex, start: complex, end: complex, may_cross: bool) -> bool:
        """Draws a leader, unless it would cross a label, another leader or, without leave, a symbol beyond its own."""
        cells = self._cells_under(line(start, end))
        if self._is_written[cells].any() or (self._bars_leaders[cells].any() and not may_cross):
            return False
        self._is_taken[cells] = True
        self._is_written[cells] = True
        self._leaders.append(line((origin + start) / 2, end))
        return True

    def shapes(self, backing_opacity: float = _BACKING_OPACITY) -> list[Shape]:
        ink = inks(self._sheet.is_dark)
        leaders = Strokes(self._leaders, ink.muted, self._sheet.hairline)
        return [leaders, Area(self._backings, ink.paper, backing_opacity), *self._texts]
