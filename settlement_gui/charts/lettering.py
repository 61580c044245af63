"""Text on a drawing: labels that keep clear of each other and of the symbols, and the key at its foot."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from settlement_gui.charts.drawing import Area, Shape, Sheet, Strokes, Text, line, rectangle
from settlement_gui.charts.looks import inks
from settlement_gui.domain.outline import Places

SMALL = 0.88  # of the sheet's text size, for labels and notes
RIGHT = 1 + 0j
LEFT = -1 + 0j
ABOVE = -1j
BELOW = 1j
AROUND = (RIGHT, LEFT, ABOVE, BELOW, RIGHT + ABOVE, LEFT + ABOVE, RIGHT + BELOW, LEFT + BELOW)

_CELLS_TO_A_LINE = 8  # how finely the room taken is recorded
_BACKING_OPACITY = 0.8


class Lettering:
    """Places labels in the order that they are asked for, and leaves out any that has no room."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._cell = sheet.line_height / _CELLS_TO_A_LINE
        rows = max(int(sheet.height / self._cell), 1)
        columns = max(int(sheet.width / self._cell), 1)
        self._is_taken = np.zeros((rows, columns), bool)
        self._texts: list[Text] = []
        self._backings: list[Places] = []
        self._leaders: list[Places] = []

    def keep_clear(self, places: Places, diameter: float) -> None:
        """Of symbols of that size."""
        reach = int(diameter / 2 / self._cell)
        steps = np.arange(-reach, reach + 1)
        rows = (places.imag // self._cell).astype(int)[:, None, None] + steps[:, None]
        columns = (places.real // self._cell).astype(int)[:, None, None] + steps
        height, width = self._is_taken.shape
        self._is_taken[rows.clip(0, height - 1), columns.clip(0, width - 1)] = True

    def keep_clear_of_line(self, places: Places) -> None:
        along = np.append(0, np.abs(np.diff(places)).cumsum())
        count = min(int(along[-1] / self._cell), sum(self._is_taken.shape) * 2) + 2
        self.keep_clear(np.interp(np.linspace(0, along[-1], count), along, places), 0)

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
    ) -> bool:
        """On the first side that is free, at the first gap. At a later gap it gets a leader. Side 0 centres it."""
        sheet = self._sheet
        half = complex(sheet.text_width(text) + sheet.text_size / 4, sheet.text_size * 1.1) * scale / 2
        for gap in gaps:
            for side in sides:
                edge = beside + side / (abs(side) or 1) * gap
                middle = edge + complex(side.real * half.real, side.imag * half.imag)
                if self._take(middle - half, middle + half):
                    self._texts.append(Text(text, middle, colour, scale))
                    if is_backed:
                        self._backings.append(rectangle(middle - half, middle + half))
                    if gap != gaps[0]:
                        self._leaders.append(line(beside + (edge - beside) * gaps[0] / gap / 2, edge))
                    return True
        return False

    def _take(self, corner: complex, opposite: complex) -> bool:
        is_inside = min(corner.real, corner.imag) >= 0
        is_inside = is_inside and opposite.real <= self._sheet.width and opposite.imag <= self._sheet.height
        if not is_inside:
            return False
        cells = self._is_taken[self._cells(corner, opposite)]
        if cells.any():
            return False
        cells[:] = True
        return True

    def shapes(self) -> list[Shape]:
        ink = inks(self._sheet.is_dark)
        leaders = Strokes(self._leaders, ink.muted, self._sheet.hairline)
        return [leaders, Area(self._backings, ink.paper, _BACKING_OPACITY), *self._texts]


class KeyEntry(NamedTuple):
    text: str
    sample: Callable[[complex], Iterable[Shape]]  # drawn about the place that it is given
    width: float  # of the sample, in the sheet's units


class Key:
    """Samples with their meanings, then notes, run in lines along the foot of a sheet."""

    def __init__(self, sheet: Sheet, entries: Sequence[KeyEntry], notes: Sequence[str]) -> None:
        self._sheet = sheet
        self._margin = sheet.text_size / 2
        self._entries: list[tuple[KeyEntry, float, int]] = []  # each with its left edge and its line
        left = self._margin
        row = 0
        for entry in entries:
            width = entry.width + self._margin + sheet.text_width(entry.text) * SMALL
            if left > self._margin and left + width > sheet.width - self._margin:
                left = self._margin
                row += 1
            self._entries.append((entry, left, row))
            left += width + sheet.text_size * 1.2
        self._entry_rows = row + 1 if entries else 0
        self._notes = list(self._wrapped(" ".join(notes)))
        rows = self._entry_rows + len(self._notes)
        self.height = rows * sheet.line_height + self._margin if rows else 0

    def _wrapped(self, text: str) -> Iterator[str]:
        """At a space if there is one near the end of the line. Chinese has none, and breaks anywhere."""
        room = (self._sheet.width - 2 * self._margin) / SMALL
        while text:
            count = len(text)
            while count > 1 and (width := self._sheet.text_width(text[:count])) > room:
                count = max(min(int(count * room / width), count - 1), 1)
            space = text.rfind(" ", 0, count + 1)
            if count < len(text) and space > count * 0.7:
                count = space
            yield text[:count]
            text = text[count:].lstrip()

    def shapes(self) -> Iterator[Shape]:
        sheet = self._sheet
        ink = inks(sheet.is_dark)
        top = sheet.height - self.height
        yield Area([rectangle(top * 1j, complex(sheet.width, sheet.height))], ink.paper)
        first_line = top + self._margin / 2 + sheet.line_height / 2
        for entry, left, row in self._entries:
            start = complex(left, first_line + row * sheet.line_height)
            yield from entry.sample(start + entry.width / 2)
            yield self._text_from(start + entry.width + self._margin, entry.text, ink.text)
        for row, note in enumerate(self._notes, self._entry_rows):
            yield self._text_from(
                complex(self._margin, first_line + row * sheet.line_height), note, ink.muted
            )

    def _text_from(self, start: complex, text: str, colour: str) -> Text:
        return Text(text, start + self._sheet.text_width(text) * SMALL / 2, colour, SMALL)


def line_entry(sheet: Sheet, text: str, colour: str, width: float, is_dashed: bool = False) -> KeyEntry:
    half = sheet.text_size

    def sample(middle: complex) -> list[Shape]:
        return [Strokes([line(middle - half, middle + half)], colour, width, is_dashed)]

    return KeyEntry(text, sample, 2 * half)
