"""Measuring and painting plain text on paper. QtGui does both in any thread."""

from typing import Any, NamedTuple, Self

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPaintDevice,
    QPainter,
    QPen,
    QTextLayout,
    QTextOption,
)

from settlement_gui.reporting.document import FAINT, INK, RULE
from settlement_gui.reporting.layout.fonts import paper_font, require_fonts

MM = 10  # dots, the unit of every length on paper
_DOTS_PER_POINT = MM * 25.4 / 72
_LINE_SPACING = 1.38  # of the type's size; Chinese needs more than Latin
_BASELINE = 1.05  # below the top of a line, likewise
_RULE_WIDTH = 1.2

# Where the text lies about its anchor, as the share of its width that is to the left.
LEFT = 0.0
CENTRE = 0.5
RIGHT = 1.0


class Style(NamedTuple):
    points: float
    is_bold: bool = False
    colour: str = INK

    @property
    def size(self) -> int:
        return round(self.points * _DOTS_PER_POINT)

    @property
    def line_height(self) -> float:
        return self.size * _LINE_SPACING


COVER = Style(22, is_bold=True)
TITLE = Style(15, is_bold=True)
CHAPTER = Style(13, is_bold=True)
SECTION = Style(10.5, is_bold=True)
BODY = Style(9)
LABEL = Style(9, is_bold=True)
CELL = Style(8)
CELL_HEADING = Style(8, is_bold=True)
SMALL = Style(7.5, colour=FAINT)


class Ruler:
    """Measures text. It belongs to the thread that made it."""

    def __init__(self) -> None:
        require_fonts()
        self._fonts: dict[Style, tuple[QFont, QFontMetricsF]] = {}
        self._widths: dict[tuple[str, Style], float] = {}

    def font(self, style: Style) -> QFont:
        if style not in self._fonts:
            font = paper_font(style.size, style.is_bold)
            self._fonts[style] = (font, QFontMetricsF(font))
        return self._fonts[style][0]

    def width(self, text: str, style: Style) -> float:
        if (text, style) not in self._widths:
            self.font(style)
            self._widths[text, style] = self._fonts[style][1].horizontalAdvance(text)
        return self._widths[text, style]

    def lines(self, text: str, style: Style, width: float) -> list[str]:
        """Broken between words, or within one that is too wide by itself."""
        if "\n" in text:
            return [line for paragraph in text.split("\n") for line in self.lines(paragraph, style, width)]
        if self.width(text, style) <= width:
            return [text]
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(text, self.font(style))
        layout.setTextOption(option)
        layout.beginLayout()
        units = text.encode("utf-16-le")  # Qt counts in these
        lines = []
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines

    def shortened(self, text: str, style: Style, width: float) -> str:
        first, *rest = self.lines(text, style, width)
        return first + "…" if rest else first


class Canvas(QPainter):
    """A painter that works in dots, and remembers which characters it has written."""

    def __init__(self, device: QPaintDevice, ruler: Ruler | None = None) -> None:
        super().__init__(device)
        self.ruler = ruler or Ruler()
        self.written: set[str] = set()
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def __enter__(self) -> Self:
        return self

    def drawText(self, *arguments: Any) -> None:  # type: ignore[override]
        self.written.update(arguments[-1])
        super().drawText(*arguments)

    def use(self, style: Style) -> None:
        self.setFont(self.ruler.font(style))
        self.setPen(QColor(style.colour))

    def put(self, x: float, top: float, text: str, style: Style, align: float = LEFT) -> None:
        """One line of text, in the style that is in use."""
        if align:
            x -= align * self.ruler.width(text, style)
        self.drawText(QPointF(x, top + style.size * _BASELINE), text)

    def write(self, x: float, top: float, text: str, style: Style, align: float = LEFT) -> None:
        self.use(style)
        self.put(x, top, text, style, align)

    def rule(self, lines: list[QLineF], colour: str = RULE) -> None:
        self.setPen(QPen(QColor(colour), _RULE_WIDTH))
        self.drawLines(lines)

    def picture(self, box: QRectF, image: QImage, align: float = CENTRE) -> float:
        """As large as the box allows. Returns the width that it took."""
        if image.isNull():
            return 0
        scale = min(box.width() / image.width(), box.height() / image.height())
        width = image.width() * scale
        height = image.height() * scale
        left = box.left() + align * (box.width() - width)
        self.drawImage(QRectF(left, box.center().y() - height / 2, width, height), image)
        return width
