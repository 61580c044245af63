"""A drawing's key: samples with their meanings, and then notes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from settlement_gui.charts.drawing import Area, DrawingSheet, Shape, Strokes, Text, line, rectangle
from settlement_gui.charts.lettering import SMALL, Lettering
from settlement_gui.charts.looks import inks

COLUMN_WIDTH = 17  # in text sizes, of a key that stands beside its drawing
_CLOSING_MARKS = "，。、；：）…"  # none of these may begin a line


class KeyEntry(NamedTuple):
    text: str
    sample: Callable[[complex], Iterable[Shape]]  # drawn about the place that it is given
    width: float  # of the sample, in the sheet's units


class DrawingKey:
    """It runs in lines along the foot of the sheet, or down a column at its right."""

    def __init__(
        self, sheet: DrawingSheet, entries: Sequence[KeyEntry], notes: Sequence[str], is_beside: bool = False
    ) -> None:
        self._sheet = sheet
        self._is_beside = is_beside
        self._gap = sheet.text_size / 2
        self._width = COLUMN_WIDTH * sheet.text_size if is_beside else sheet.width
        self._samples: list[tuple[KeyEntry, complex]] = []
        self._texts: list[tuple[str, complex, str]] = []  # each with its start and its colour
        self._next = complex(self._gap, self._gap / 2 + sheet.line_height / 2)
        for entry in entries:
            self._add(entry)
        self._end_line()
        for note in notes if is_beside else [" ".join(notes)]:
            if is_beside:
                self._next += 1j * self._gap
            self._write(note, inks(sheet.is_dark).muted)
        self.height = self._next.imag - sheet.line_height / 2 + self._gap / 2 if self._texts else 0

    @property
    def room(self) -> complex:
        """The width and the height that it leaves for the drawing."""
        if self._is_beside:
            return complex(self._sheet.width - self._width, self._sheet.height)
        return complex(self._sheet.width, self._sheet.height - self.height)

    @property
    def _corner(self) -> complex:
        return self.room.real + 0j if self._is_beside else self.room.imag * 1j

    def _end_line(self) -> None:
        if self._next.real > self._gap:
            self._next = complex(self._gap, self._next.imag + self._sheet.line_height)

    def _add(self, entry: KeyEntry) -> None:
        """One too wide for a line has its words above its sample."""
        colour = inks(self._sheet.is_dark).text
        width = entry.width + self._gap + self._sheet.text_width(entry.text) * SMALL
        if self._is_beside or self._next.real + width > self._width - self._gap:
            self._end_line()
        if width > self._width - 2 * self._gap:
            self._next += 0.5j * self._gap
            self._write(entry.text, colour)
        else:
            self._texts.append((entry.text, self._next + entry.width + self._gap, colour))
        self._samples.append((entry, self._next + entry.width / 2))
        self._next += width + 2.4 * self._gap

    def _write(self, text: str, colour: str) -> None:
        """Lines break at a space if there is one near their end. Chinese has none, and breaks anywhere."""
        room = (self._width - 2 * self._gap) / SMALL
        while text:
            count = len(text)
            while count > 1 and (width := self._sheet.text_width(text[:count])) > room:
                count = max(min(int(count * room / width), count - 1), 1)
            space = text.rfind(" ", 0, count + 1)
            if count < len(text) and space > count / 2:
                count = space
            while 1 < count < len(text) and text[count] in _CLOSING_MARKS:
                count -= 1
            self._texts.append((text[:count], self._next, colour))
            self._next += 1j * self._sheet.line_height
            text = text[count:].lstrip()

    def reserve(self, lettering: Lettering) -> None:
        lettering.keep_clear_of_box(self._corner, complex(self._sheet.width, self._sheet.height))

    def shapes(self) -> Iterator[Shape]:
        sheet = self._sheet
        ink = inks(sheet.is_dark)
        corner = self._corner
        yield Area([rectangle(corner, complex(sheet.width, sheet.height))], ink.paper)
        if self._is_beside:
            yield Strokes([line(corner, corner + 1j * sheet.height)], ink.floor, sheet.hairline)
        for entry, middle in self._samples:
            yield from entry.sample(corner + middle)
        for text, start, colour in self._texts:
            yield Text(text, corner + start + sheet.text_width(text) * SMALL / 2, colour, SMALL)


def line_entry(
    sheet: DrawingSheet, text: str, colour: str, width: float, is_dashed: bool = False
) -> KeyEntry:
    half = sheet.text_size

    def sample(middle: complex) -> list[Shape]:
        return [Strokes([line(middle - half, middle + half)], colour, width, is_dashed)]

    return KeyEntry(text, sample, 2 * half)
