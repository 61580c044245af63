"""Flows a document down A4 pages, which the PDF and the preview both paint.

Qt's rich text engine would do the flowing, but it holds the interpreter for 300 ms over a table of 330 rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QImage

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.reporting import document as model
from settlement_gui.reporting.document import FAINT, SHADE, TEXT_WIDTH_MM, Document, Part, labelled
from settlement_gui.reporting.layout import canvas as type_styles
from settlement_gui.reporting.layout.canvas import (
    BODY,
    CELL,
    CENTRE,
    LABEL,
    LEFT,
    MM,
    RIGHT,
    SMALL,
    Canvas,
    Ruler,
    Style,
)
from settlement_gui.reporting.layout.numbering import Numbering
from settlement_gui.reporting.layout.paper_table import Row, measured_row, measured_table, paint_rows
from settlement_gui.reporting.layout.pictures import paint_picture

PAGE_WIDTH_MM = 210
PAGE_HEIGHT_MM = 297
_WIDTH = TEXT_WIDTH_MM * MM
_HEIGHT = 260 * MM
_TOP = 21 * MM
_GAP = 2 * MM  # between blocks
_SIGNATURE_HEIGHT = 11 * MM
_PHOTO_HEIGHT = 64 * MM
_LEAST_CURVE_WIDTH = 60 * MM  # beside a table
_MOST_FOOT_BLOCKS = 5
_LEAST_FIGURE_SHARE = 0.6  # of its height, to which a figure may shrink so as to stay on the page
_DEPTH_CELL = Style(7)


@dataclass
class PaperPage:
    title: str  # of its part
    strokes: list[Callable[[Canvas], object]] = field(default_factory=list)


def paginate(document: Document, progress: Progress = quietly) -> list[PaperPage]:
    flow = _Flow(document.is_book)
    parts = document.printed_parts
    for done, part in enumerate(parts):
        if not document.is_book:
            flow.open_form(part)
        elif done == 0:
            flow.open_cover(part)
        else:
            flow.open_chapter(part, starts_page=done == 1)
        for place, block in enumerate(part.blocks):
            progress((done + place / len(part.blocks)) / len(parts))
            flow.add(block, part.blocks[place + 1 : place + 1 + _MOST_FOOT_BLOCKS])
    if document.is_book:
        flow.insert_contents()
    return flow.pages


def paint_page(
    canvas: Canvas, document: Document, pages: Sequence[PaperPage], place: int, logo: QImage
) -> None:
    canvas.save()
    canvas.translate((PAGE_WIDTH_MM * MM - _WIDTH) / 2, _TOP)
    logo_width = canvas.picture(QRectF(0, -12 * MM, 45 * MM, 9 * MM), logo, LEFT)
    firm = canvas.ruler.shortened(document.firm, LABEL, _WIDTH / 2)
    canvas.write(logo_width + 2 * MM if logo_width else 0, -8 * MM, firm, LABEL)
    canvas.write(_WIDTH, -7.5 * MM, document.number, SMALL, RIGHT)
    canvas.rule([QLineF(0, -2.5 * MM, _WIDTH, -2.5 * MM)])
    foot = _HEIGHT + 3 * MM
    canvas.write(0, foot, canvas.ruler.shortened(document.title, SMALL, _WIDTH - 35 * MM), SMALL)
    canvas.write(
        _WIDTH, foot, _("Page {page} of {pages}").format(page=place + 1, pages=len(pages)), SMALL, RIGHT
    )
    for stroke in pages[place].strokes:
        stroke(canvas)
    canvas.restore()


class _Flow:
    """Measures now and paints later, so that each page can give the number of pages."""

    def __init__(self, is_book: bool) -> None:
        self.pages: list[PaperPage] = []
        self._is_book = is_book
        self._ruler = Ruler()
        self._numbering = Numbering(is_book)
        self._contents: list[tuple[str, Style, int]] = []  # each heading, and the place of its page
        self._held: list[tuple[str, Style]] = []  # headings, which wait to stay with what follows them
        self._title = ""
        self._y = 0.0

    # Parts

    def open_form(self, part: Part) -> None:
        self._turn_page(part.title)
        self._text(part.title, type_styles.TITLE, CENTRE)
        self._text(part.subtitle, type_styles.SECTION._replace(is_bold=False), CENTRE)

    def open_cover(self, part: Part) -> None:
        self._turn_page(part.title)
        self._y = 55 * MM
        self._text(part.subtitle, type_styles.TITLE, CENTRE)
        self._y += 6 * MM
        self._text(part.title, type_styles.COVER, CENTRE)
        self._y += 45 * MM

    def open_chapter(self, part: Part, starts_page: bool) -> None:
        self._title = part.title
        if starts_page:
            self._turn_page(part.title)
        self._held.append((self._numbering.chapter(part.title), type_styles.CHAPTER))

    def insert_contents(self) -> None:
        """After the cover. It is flowed twice, since its own length moves every page that it lists."""
        cover, *body = self.pages
        page_count = 0
        for _pass in range(2):
            self.pages = []
            self._turn_page(_("Contents"))
            self._text(_("Contents"), type_styles.TITLE, CENTRE)
            for text, style, place in self._contents:
                self._contents_line(text, style is type_styles.CHAPTER, place + page_count + 1)
            page_count = len(self.pages)
        self.pages = [cover, *self.pages, *body]

    def _contents_line(self, text: str, is_chapter: bool, page_number: int) -> None:
        style = LABEL if is_chapter else BODY
        top = self._take(style.line_height + MM)
        self._draw(lambda canvas: canvas.write(0 if is_chapter else 6 * MM, top, text, style))
        self._draw(lambda canvas: canvas.write(_WIDTH, top, str(page_number), style, RIGHT))

    # Room

    def _turn_page(self, title: str) -> None:
        self._title = title
        self.pages.append(PaperPage(title))
        self._y = 0

    def _make_room(self, height: float) -> None:
        held = self._held
        self._held = []
        if self._y + height + sum(style.line_height + 2 * _GAP for _text, style in held) > _HEIGHT:
            self._turn_page(self._title)
            if not self._is_book:
                self._text(_("{title} (continued)").format(title=self._title), LABEL._replace(colour=FAINT))
                self._y += _GAP
        for text, style in held:
            if style is not LABEL:
                self._contents.append((text, style, len(self.pages) - 1))
                self._y += _GAP
            self._text(text, style)
            self._y += MM / 2

    def _take(self, height: float) -> float:
        """Returns the top of the room taken."""
        self._make_room(height)
        self._y += height
        return self._y - height

    def _draw(self, stroke: Callable[[Canvas], object]) -> None:
        self.pages[-1].strokes.append(stroke)

    def _hold_label(self, text: str) -> None:
        if text:
            self._held.append((text, LABEL))

    # Blocks

    def _foot_height(self, following: Sequence[model.Block]) -> float:
        """Of what follows, if that is only a few lines and the signatures."""
        height = 0.0
        for block in following:
            match block:
                case model.Signatures():
                    return height + _GAP + _SIGNATURE_HEIGHT if height < _HEIGHT / 4 else 0
                case model.Passage(_label, text):
                    line_count = len(self._ruler.lines(text, BODY, _WIDTH))
                    height += 3 * _GAP + (line_count + 1) * BODY.line_height
                case model.SmallPrint(text):
                    height += _GAP + len(self._ruler.lines(text, SMALL, _WIDTH)) * SMALL.line_height
                case _:
                    break
        return 0

    def add(self, block: model.Block, following: Sequence[model.Block]) -> None:
        """A block keeps its end on the page of a foot that follows it, so that signatures never stand alone."""
        below = self._foot_height(following)
        self._y += _GAP
        match block:
            case model.SectionHeading(text):
                self._held.append((self._numbering.section(text), type_styles.SECTION))
            case model.Facts():
                self._facts(block)
            case model.Banner(text, colour):
                row = measured_row(self._ruler, [text], [_WIDTH], type_styles.SECTION, [LEFT], [colour])
                self._rows([_WIDTH], [row._replace(height=row.height + 2 * MM)])
            case model.Passage(label, text):
                self._hold_label(label)
                self._text(text, BODY, below=below)
            case model.SmallPrint(text):
                self._y -= _GAP / 2
                self._text(text, SMALL, below=below)
            case model.ReportTable():
                self._grid(block, below)
            case model.Figure():
                self._figure(block, below)
            case model.Beside():
                self._beside(block, below)
            case model.Photos(photos):
                for start in range(0, len(photos), 2):
                    self._photo_pair(photos[start : start + 2])
            case model.Signatures(labels):
                self._signatures(labels)

    def _text(self, text: str, style: Style, align: float = LEFT, below: float = 0) -> None:
        lines = self._ruler.lines(text, style, _WIDTH)
        for place, line in enumerate(lines, 1):
            self._make_room(style.line_height + (below if place == len(lines) else 0))
            self._line(line, self._take(style.line_height), style, align)

    def _line(self, line: str, top: float, style: Style, align: float) -> None:
        self._draw(lambda canvas: canvas.write(align * _WIDTH, top, line, style, align))

    def _rows(self, widths: Sequence[float], rows: Sequence[Row]) -> None:
        top = self._take(sum(row.height for row in rows))
        self._draw(lambda canvas: paint_rows(canvas, 0, top, widths, rows))

    def _facts(self, facts: model.Facts) -> None:
        is_list = facts.across == 1
        label_width = 45 * MM if is_list else 31 * MM
        widths = [label_width, _WIDTH / facts.across - label_width] * facts.across
        style = BODY if is_list else CELL
        for start in range(0, len(facts.pairs), facts.across):
            texts = [text for pair in facts.pairs[start : start + facts.across] for text in pair]
            # The last value of a short line runs to the margin.
            spans = [*widths[: len(texts) - 1], sum(widths[len(texts) - 1 :])]
            fills = [SHADE, None] * facts.across
            row = measured_row(self._ruler, texts, spans, style, [LEFT] * len(texts), fills)
            self._rows(spans, [row._replace(height=row.height + MM) if is_list else row])

    def _signatures(self, labels: Sequence[str]) -> None:
        widths = [_WIDTH / len(labels)] * len(labels)
        texts = [labelled(label, "") for label in labels]
        row = measured_row(self._ruler, texts, widths, CELL, [LEFT] * len(texts), [None] * len(texts))
        self._rows(widths, [row._replace(height=_SIGNATURE_HEIGHT)])

    def _grid(self, grid: model.ReportTable, below: float) -> None:
        """The headings repeat on each page."""
        widths, heading, rows = measured_table(self._ruler, grid, _WIDTH)
        self._hold_label(self._numbering.caption("Table", grid.title))
        heights = [row.height for row in rows]
        if heights:
            heights[-1] += below
        start = 0
        while start < len(rows):
            self._make_room(
                heading.height + min(sum(heights[start : start + 2]), _HEIGHT / 2 + heights[start])
            )
            room = _HEIGHT - self._y - heading.height - heights[start]
            stop = start + 1
            while stop < len(rows) and heights[stop] <= room:
                room -= heights[stop]
                stop += 1
            self._rows(widths, [heading, *rows[start:stop]])
            start = stop

    def _figure(self, figure: model.Figure, below: float) -> None:
        self._hold_label(self._numbering.caption("Figure", figure.title))
        self._make_room(_LEAST_FIGURE_SHARE * figure.height_mm * MM + below)
        height = min(figure.height_mm * MM, _HEIGHT - self._y - below - 1)
        top = self._take(height)
        self._draw(lambda canvas: paint_picture(canvas, QRectF(0, top, _WIDTH, height), figure.picture))

    def _beside(self, beside: model.Beside, below: float) -> None:
        """A deep hole's table is folded into two runs, and a still deeper one goes on overleaf."""
        room = _HEIGHT - self._y - below
        is_folded = (len(beside.grid.rows) + 4) * (_DEPTH_CELL.line_height + MM / 2) > room
        run_count = 2 if is_folded else 1
        run_width = (_WIDTH - _LEAST_CURVE_WIDTH) / 2 if is_folded else _WIDTH / 2
        widths, heading, rows = measured_table(self._ruler, beside.grid, run_width - MM, _DEPTH_CELL)
        most = max(int((room - heading.height) / max(row.height for row in rows)), 1)
        run_length = min(most, -(-len(rows) // run_count))
        runs = [[heading, *rows[start : start + run_length]] for start in range(0, len(rows), run_length)]
        for first in range(0, len(runs), run_count):
            height = max(sum(row.height for row in runs[first]), min(room, 150 * MM))
            top = self._take(height)
            for place, run in enumerate(runs[first : first + run_count]):
                self._run(place * run_width, top, widths, run)
            if first == 0:
                box = QRectF(run_count * run_width + MM, top, _WIDTH - run_count * run_width, height)
                self._draw(lambda canvas, box=box: paint_picture(canvas, box, beside.chart))  # type: ignore[misc]

    def _run(self, left: float, top: float, widths: Sequence[float], rows: Sequence[Row]) -> None:
        self._draw(lambda canvas: paint_rows(canvas, left, top, widths, rows))

    def _photo_pair(self, photos: Sequence[model.CaptionedPhoto]) -> None:
        width = _WIDTH / 2
        captions = [self._ruler.lines(photo.caption, SMALL, width - 2 * MM)[:4] for photo in photos]
        top = self._take(_PHOTO_HEIGHT + max(map(len, captions)) * SMALL.line_height + _GAP)

        def paint(canvas: Canvas) -> None:
            for place, (photo, lines) in enumerate(zip(photos, captions, strict=True)):
                box = QRectF(place * width + MM, top, width - 2 * MM, _PHOTO_HEIGHT)
                canvas.picture(box, QImage.fromData(photo.data))
                for number, line in enumerate(lines):
                    canvas.write(
                        box.center().x(), box.bottom() + number * SMALL.line_height, line, SMALL, CENTRE
                    )

        self._draw(paint)
