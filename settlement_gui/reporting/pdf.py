"""Lays a report out on A4 pages. It paints plain text with QtGui, which works in a worker thread."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPageSize, QPainter, QPdfWriter, QPen

from settlement_gui.charts.chart import Bars, Chart
from settlement_gui.domain.alert import Level, State
from settlement_gui.domain.jobs import Progress, paced, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table
from settlement_gui.reporting.document import Document, Facts, Part, Passage, Signatures
from settlement_gui.reporting.fonts import paper_font, require_fonts, searchable
from settlement_gui.reporting.paper_chart import paint_chart

_DOTS_PER_MM = 10
_WIDTH, _HEIGHT, _MARGIN = 1800, 2640, 150  # of the text area, in dots
_PAD = 9
_LEFT, _RIGHT, _CENTRE = (
    each | Qt.AlignmentFlag.AlignVCenter
    for each in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter)
)
_INK, _FAINT, _RULE, _SHADE = "#14181f", "#5b6575", "#9aa3b0", "#e9edf3"


def document_pdf(document: Document, progress: Progress = quietly) -> bytes:
    require_fonts()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(_DOTS_PER_MM * 25.4))
    writer.setTitle(document.title)
    painter = QPainter(writer)
    try:
        layout = _Layout(painter)
        for done, part in enumerate(document.parts):
            progress(0.5 * done / len(document.parts))
            layout.add(part)
        painter.translate(_MARGIN, _MARGIN)
        for number, page in enumerate(layout.pages, 1):
            progress(0.5 + 0.5 * number / len(layout.pages))
            if number > 1:
                writer.newPage()
            for paint in paced(page):
                paint()
            foot = QRectF(0, _HEIGHT + 30, _WIDTH, 50)
            layout.paint_text(foot.adjusted(0, 0, -300, 0), document.title, _font(7.5), _LEFT, _FAINT)
            layout.paint_text(
                foot,
                _("Page {page} of {pages}").format(page=number, pages=len(layout.pages)),
                _font(7.5),
                _RIGHT,
                _FAINT,
            )
    finally:
        painter.end()
    return searchable(bytes(buffer.data().data()), layout.written)


def _font(points: float, is_bold: bool = False) -> QFont:
    return paper_font(round(points * 25.4 / 72 * _DOTS_PER_MM), is_bold)


class _Layout:
    """Flows blocks down the pages first and paints afterwards, so that each page can give the number of pages."""

    def __init__(self, painter: QPainter) -> None:
        self._painter, self._y = painter, 0
        self.pages: list[list[Callable[[], None]]] = []
        self._body, self._bold, self._small, self._small_bold = (
            _font(9),
            _font(9, True),
            _font(8),
            _font(8, True),
        )
        self._running_title = ""
        self.written: set[str] = set()
        red, orange, yellow = "#fbd5d1", "#fde0c6", "#fdf0bd"
        self._tints = {
            Level.RED.label: red,
            State.RED.label: red,
            Level.ORANGE.label: orange,
            State.ORANGE.label: orange,
            Level.YELLOW.label: yellow,
            State.YELLOW.label: yellow,
        }

    def add(self, part: Part) -> None:
        self._running_title = part.title
        self.pages.append([])
        self._y = 0
        self._paragraph(part.title, _font(15, True), _CENTRE)
        self._paragraph(part.subtitle, self._body, _CENTRE, _FAINT)
        for place, block in enumerate(part.blocks):
            self._y += 22
            match block:
                case Facts(pairs):
                    for start in range(0, len(pairs), 3):
                        texts = [
                            _("{label}: {text}").format(label=label, text=text)
                            for label, text in pairs[start : start + 3]
                        ]
                        self._row(texts, [_WIDTH // 3] * 3, self._small, [_LEFT] * 3, is_ruled=False)
                case Passage(label, text):
                    self._label(label, 60)
                    self._paragraph(text, self._body if label else self._small, _LEFT)
                case Signatures(labels):
                    top = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
                    self._row(
                        labels,
                        [_WIDTH // len(labels)] * len(labels),
                        self._small,
                        [top] * len(labels),
                        least_height=150,
                    )
                case Table():
                    self._table(
                        block, block.title != part.name, room_after=260 if place < len(part.blocks) - 1 else 0
                    )
                case Chart():
                    self._chart(block)

    def paint_text(
        self, box: QRectF, text: str, font: QFont, flags: Qt.AlignmentFlag, colour: str = _INK
    ) -> None:
        self.written.update(text)
        self._painter.setFont(font)
        self._painter.setPen(QColor(colour))
        self._painter.drawText(box, flags | self._wrapping(text, font, box.width()), text)

    def _wrapping(self, text: str, font: QFont, width: float) -> Qt.TextFlag:
        """Between words, unless one word alone is too wide."""
        metrics = QFontMetrics(font)
        is_too_wide = metrics.horizontalAdvance(text) > width and any(
            word.isascii() and metrics.horizontalAdvance(word) > width for word in text.split()
        )
        return Qt.TextFlag.TextWrapAnywhere if is_too_wide else Qt.TextFlag.TextWordWrap

    def _height(self, text: str, font: QFont, width: int) -> int:
        return (
            QFontMetrics(font)
            .boundingRect(QRect(0, 0, width, 0), self._wrapping(text, font, width), text or " ")
            .height()
        )

    def _make_room(self, height: int) -> bool:
        """Turns the page if need be, and says whether it did."""
        if self._y + height <= _HEIGHT:
            return False
        title = _("{title} (continued)").format(title=self._running_title)
        self.pages.append(
            [partial(self.paint_text, QRectF(0, 0, _WIDTH, 60), title, self._bold, _LEFT, _FAINT)]
        )
        self._y = 70
        return True

    def _paragraph(self, text: str, font: QFont, flags: Qt.AlignmentFlag, colour: str = _INK) -> None:
        for line in text.split("\n"):
            for piece in (
                line[start : start + 2000] for start in range(0, len(line) or 1, 2000)
            ):  # less than a page
                height = self._height(piece, font, _WIDTH - 6) + 4
                self._make_room(height)
                self.pages[-1].append(
                    partial(self.paint_text, QRectF(0, self._y, _WIDTH, height), piece, font, flags, colour)
                )
                self._y += height

    def _label(self, label: str, keep_with: int) -> None:
        self._make_room(keep_with + 60 * bool(label))
        if label:
            self._paragraph(label, self._bold, _LEFT)

    def _row_height(self, texts: Sequence[str], widths: Sequence[int], font: QFont) -> int:
        metrics = QFontMetrics(font)
        wrapped = [
            self._height(text, font, width - 2 * _PAD)
            for text, width in zip(texts, widths, strict=False)
            if "\n" in text or metrics.horizontalAdvance(text) > width - 2 * _PAD - 4
        ]
        return max([metrics.height(), *wrapped]) + _PAD

    def _row(
        self,
        texts: Sequence[str],
        widths: Sequence[int],
        font: QFont,
        flags: Sequence[Qt.AlignmentFlag],
        fill: str = "",
        is_ruled: bool = True,
        least_height: int = 0,
    ) -> None:
        height = max(self._row_height(texts, widths, font), least_height)
        self._make_room(height)
        self.pages[-1].append(
            partial(self._paint_row, self._y, height, texts, widths, font, flags, fill, is_ruled)
        )
        self._y += height

    def _paint_row(
        self,
        y: int,
        height: int,
        texts: Sequence[str],
        widths: Sequence[int],
        font: QFont,
        flags: Sequence[Qt.AlignmentFlag],
        fill: str,
        is_ruled: bool,
    ) -> None:
        x = 0
        for text, width, flag in zip(texts, widths, flags, strict=False):
            box = QRectF(x, y, width, height)
            if colour := fill or self._tints.get(text):
                self._painter.fillRect(box, QColor(colour))
            if is_ruled:
                self._painter.setPen(QPen(QColor(_RULE), 1.2))
                self._painter.drawRect(box)
            if text:
                self.paint_text(box.adjusted(_PAD, 0, -_PAD, 0), text, font, flag)
            x += width

    def _table(self, table: Table, is_titled: bool, room_after: int) -> None:
        """Headings repeat on each page. The last rows stay with what follows, so signatures never stand alone."""
        rows = [[table.text(value, column) for column, value in enumerate(row)] for row in paced(table.rows)]
        widths, columns = self._widths(table.headings, rows), range(len(table.headings))
        flags = [
            _RIGHT if any(isinstance(row[column], float) for row in table.rows) else _LEFT
            for column in columns
        ]
        heading = partial(
            self._row,
            [text.replace(" (", "\n(") for text in table.headings],
            widths,
            self._small_bold,
            [_CENTRE] * len(widths),
            _SHADE,
        )
        self._label(table.title if is_titled else "", 200)
        heading()
        for place, row in enumerate(paced(rows)):
            height = self._row_height(row, widths, self._small)
            if self._make_room(3 * height + room_after if place == len(rows) - 3 else height):
                heading()
            self._row(row, widths, self._small, flags)

    def _widths(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
        """Each column gets what its cells need. If that is too much, the widest give way and wrap."""
        body, bold = QFontMetrics(self._small), QFontMetrics(self._small_bold)
        needs = [
            max(
                [
                    *(
                        bold.horizontalAdvance(word[: None if word.isascii() else 4])
                        for word in heading.split()
                    ),
                    *(body.horizontalAdvance(text) for text in {row[column] for row in rows}),
                ]
            )
            + 2 * _PAD
            + 6
            for column, heading in enumerate(headings)
        ]
        cap = max(needs)
        while sum(min(need, cap) for need in needs) > _WIDTH:
            cap = int(cap * 0.97)
        spare = (_WIDTH - sum(min(need, cap) for need in needs)) // len(needs)
        return [min(need, cap) + spare for need in needs]

    def _chart(self, chart: Chart) -> None:
        height = 330 if any(isinstance(mark, Bars) for mark in chart.marks) else 740
        self._label(chart.title, height)
        self.pages[-1].append(partial(self._paint_chart, QRectF(0, self._y, _WIDTH, height), chart))
        self._y += height

    def _paint_chart(self, box: QRectF, chart: Chart) -> None:
        self._painter.setFont(_font(7.5))
        paint_chart(self._painter, box, chart)
