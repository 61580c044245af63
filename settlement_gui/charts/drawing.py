"""A drawing laid out for one sheet, as plain data: the plan or a section, ready for any painter.

Places are complex numbers, x + iy, in the sheet's own units, with y downward. Colours are "#rrggbb".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from settlement_gui.charts.looks import inks
from settlement_gui.domain.outline import Places

LINE_SPACING = 1.3  # the height of a line of text, as a share of the text's size


class DrawingSheet(NamedTuple):
    """The room that a drawing has: a widget in pixels, or part of a page in points."""

    width: float
    height: float
    text_size: float  # of the font, in the same units
    text_width: Callable[[str], float]  # at that size
    is_dark: bool = False

    @property
    def line_height(self) -> float:
        return self.text_size * LINE_SPACING

    @property
    def hairline(self) -> float:
        """The thinnest line that is drawn. Other widths are multiples of it."""
        return self.text_size / 15


@dataclass(frozen=True, eq=False)
class Area:
    """Closed rings, filled as one path by the non-zero winding rule. A hole runs against its surround."""

    rings: Sequence[Places]
    colour: str
    opacity: float = 1.0
    is_crisp: bool = False  # with no smoothing, which is slow where there are hundreds of upright edges


@dataclass(frozen=True, eq=False)
class Strokes:
    """Open lines. A ring repeats its first place at the end."""

    lines: Sequence[Places]
    colour: str
    width: float  # zero for the thinnest that the device can draw
    is_dashed: bool = False
    is_dotted: bool = False


@dataclass(frozen=True, eq=False)
class Dots:
    places: Places
    colour: str
    diameter: float


@dataclass(frozen=True)
class Text:
    """One line of plain text, centred on its place."""

    text: str
    place: complex
    colour: str
    scale: float = 1.0  # of the sheet's text size


@dataclass(frozen=True, eq=False)
class Picture:
    """A PNG or JPEG file, stretched over the parallelogram of which these are three corners."""

    data: bytes
    top_left: complex
    top_right: complex
    bottom_left: complex
    opacity: float = 1.0


Shape = Area | Strokes | Dots | Text | Picture


class Drawing(Protocol):
    """Whatever can lay itself out on a sheet."""

    @property
    def title(self) -> str: ...

    def shapes(self, sheet: DrawingSheet) -> list[Shape]:
        """In the order of painting. The painter clips them to the sheet."""
        ...


@dataclass(frozen=True)
class Titled:
    """A drawing under its title, for a sheet of its own."""

    drawing: Drawing

    @property
    def title(self) -> str:
        return self.drawing.title

    def shapes(self, sheet: DrawingSheet) -> list[Shape]:
        scale = 1.4
        band = scale * sheet.line_height * 1.3
        beneath = self.drawing.shapes(sheet._replace(height=sheet.height - band))
        ink = inks(sheet.is_dark)
        middle = complex(sheet.text_size + scale * sheet.text_width(self.title), band) / 2
        return [
            *(_moved(shape, band * 1j) for shape in beneath),
            Area([rectangle(0j, complex(sheet.width, band))], ink.paper),
            Text(self.title, middle, ink.text, scale),
        ]


def _moved(shape: Shape, by: complex) -> Shape:
    match shape:
        case Area():
            return replace(shape, rings=[ring + by for ring in shape.rings])
        case Strokes():
            return replace(shape, lines=[places + by for places in shape.lines])
        case Dots():
            return replace(shape, places=shape.places + by)
        case Text():
            return replace(shape, place=shape.place + by)
        case Picture():
            return Picture(
                shape.data, shape.top_left + by, shape.top_right + by, shape.bottom_left + by, shape.opacity
            )


def line(*places: complex) -> Places:
    return np.array(places, complex)


def closed(ring: Places) -> Places:
    return np.append(ring, ring[:1])


def rectangle(corner: complex, opposite: complex) -> Places:
    return line(corner, complex(opposite.real, corner.imag), opposite, complex(corner.real, opposite.imag))
