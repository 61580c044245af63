"""A report as plain data. The PDF, Word and Excel writers each lay out any of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from settlement_gui.charts.chart import Chart
from settlement_gui.charts.drawing import Drawing
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table

TEXT_WIDTH_MM = 180  # of an A4 page, within its margins
_LONGEST_NAME = 18  # in bytes, so six Chinese characters
INK = "#14181f"
FAINT = "#5b6575"
RULE = "#9aa3b0"
SHADE = "#e9edf3"


@dataclass(frozen=True)
class SectionHeading:
    """Opens a section within a part."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Labelled values, several to a line. A blank one is left to be filled in by hand."""

    pairs: Sequence[tuple[str, str]]
    across: int = 3


@dataclass(frozen=True)
class Banner:
    """The sentence that must not be missed, on a coloured ground."""

    text: str
    colour: str


@dataclass(frozen=True)
class Passage:
    """Each line of the text is a paragraph."""

    label: str
    text: str


@dataclass(frozen=True)
class SmallPrint:
    """Small print."""

    text: str


@dataclass(frozen=True)
class ReportTable(Table):
    """A table of a report. One with no title has no caption."""

    tints: Mapping[tuple[int, int], str] = field(default_factory=dict)  # colours, by row and column
    unprinted: int = 0  # leading columns that repeat the page's head; a workbook keeps them, to be imported

    @property
    def printed_columns(self) -> range:
        return range(self.unprinted, len(self.headings))

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], float | int) for row in self.rows)

    def is_prose(self, column: int) -> bool:
        """Prose is set to the left. Names, dates and single words are centred."""
        return any(
            isinstance(text := row[column], str) and len(text.encode()) > _LONGEST_NAME for row in self.rows
        )


@dataclass(frozen=True)
class ChartRow:
    """Tall charts side by side, each below its own title."""

    title: str
    charts: Sequence[Chart]
    across: int


Picture = Chart | ChartRow | Drawing


@dataclass(frozen=True)
class Figure:
    picture: Picture
    height_mm: float = 62

    @property
    def title(self) -> str:
        return self.picture.title


@dataclass(frozen=True)
class Beside:
    """A table by depth with its curve to the right, on one page."""

    grid: ReportTable
    chart: Chart


class CaptionedPhoto(NamedTuple):
    data: bytes  # a JPEG or PNG file
    caption: str


@dataclass(frozen=True)
class Photos:
    photos: Sequence[CaptionedPhoto]


@dataclass(frozen=True)
class Signatures:
    """Always blank: people sign them."""

    labels: Sequence[str]


Block = (
    SectionHeading
    | Facts
    | Banner
    | Passage
    | SmallPrint
    | ReportTable
    | Figure
    | Beside
    | Photos
    | Signatures
)


@dataclass(frozen=True)
class Part:
    """A sheet of a workbook. On paper it starts a page, or in a book is a chapter."""

    name: str
    title: str
    subtitle: str
    blocks: Sequence[Block]
    is_form: bool = False  # it holds readings, which the importer reads back from a workbook
    is_printed: bool = True  # or else only a workbook has it


@dataclass(frozen=True)
class Document:
    title: str  # at the foot of every page
    parts: Sequence[Part]
    firm: str = ""  # at the head of every page, with the logo and the number
    logo: bytes | None = None
    number: str = ""
    is_book: bool = False  # its first part is a cover, then come contents and numbered chapters

    @property
    def printed_parts(self) -> list[Part]:
        return [part for part in self.parts if part.is_printed]


def labelled(label: str, text: str) -> str:
    return _("{label}: {text}").format(label=label, text=text) if label else text


def pale(colour: str) -> str:
    """A tint of the colour on which black type reads well."""
    strength = 0.28
    channels = [round(255 - (255 - channel) * strength) for channel in bytes.fromhex(colour[1:])]
    return "#" + bytes(channels).hex()
