"""A document as a workbook: a sheet for each part, which prints on A4."""

import io
import math
from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise
from typing import Any

from xlsxwriter import Workbook

from settlement_gui.charts.chart import Chart
from settlement_gui.domain.jobs import Progress, counted, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Value
from settlement_gui.reporting import document as model
from settlement_gui.reporting.document import (
    FAINT,
    RULE,
    SHADE,
    TEXT_WIDTH_MM,
    Document,
    Part,
    ReportTable,
    labelled,
)
from settlement_gui.reporting.layout.columns import cell_texts, character_width, needed_widths
from settlement_gui.reporting.layout.plain_xlsx import sheet_names, writable
from settlement_gui.reporting.layout.xlsx_chart import ChartSheet, can_be_native

_SHEET_WIDTH = 104  # in digits, about that of the page
_WIDEST_UPRIGHT = 140  # a wider sheet would print too small to read
_CURVE_COLUMN = 48  # beside a table by depth
_CURVE_MM = (88, 170)
_MOST_SHRUNK = 1.6  # pages, up to which a sheet is printed on one
_WIDEST_COLUMN = 34
_LINE_POINTS = 13.5
_ROW_POINTS = 15
_HIGHEST_ROW_POINTS = 409
_PAGE_POINTS = 760  # of rows, with a margin for the scaling to one page wide
_PIXELS_PER_MM = 96 / 25.4
_POINTS_PER_MM = 72 / 25.4
_DIGIT_PIXELS = 7.5
_A4 = 9
_FIXED = 3  # a picture that neither moves nor stretches with the cells

_PLAIN = {"font_name": "Arial", "font_size": 10, "valign": "vcenter", "text_wrap": True}
_BOXED = {"border": 1, "border_color": RULE}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 15, "bold": True, "align": "center"},
    "subtitle": {"align": "center", "font_color": FAINT},
    "label": {"bold": True, "font_size": 11},
    "plain": {},
    "note": {"font_size": 9, "font_color": FAINT},
    "banner": {"bold": True, **_BOXED},
    "heading": {"bold": True, "align": "center", "bg_color": SHADE, **_BOXED},
    "cell": _BOXED,
    "name": {"align": "center", **_BOXED},
}


def document_workbook(document: Document, progress: Progress = quietly) -> bytes:
    buffer = io.BytesIO()
    workbook = _Book(buffer, {"in_memory": True})
    workbook.set_properties({"title": writable(document.title)})
    *names, charts_name = sheet_names([*(part.name for part in document.parts), _("Chart data")])
    sheets = [workbook.add_worksheet(name) for name in names]
    charts = ChartSheet(workbook, charts_name)
    for done, (sheet, part) in enumerate(zip(sheets, document.parts, strict=True)):
        share = part_of(progress, 0.7 * done / len(sheets), 0.7 * (done + 1) / len(sheets))
        _PartWriter(workbook, sheet, part, charts, share).write(document)
    progress(0.7)
    workbook.close()
    return buffer.getvalue()


class _Book(Workbook):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._styles: dict[tuple[str, int | None, str | None], Any] = {}

    def style(self, name: str, decimals: int | None = None, tint: str | None = None) -> Any:
        if (name, decimals, tint) not in self._styles:
            properties = _PLAIN | _STYLES[name]
            if decimals is not None:
                properties |= {"num_format": f"{0:.{decimals}f}", "align": "right", "indent": 1}
            if tint:
                properties |= {"bg_color": tint}
            self._styles[name, decimals, tint] = self.add_format(properties)
        return self._styles[name, decimals, tint]


def _needs(grid: ReportTable) -> list[float]:
    texts = cell_texts(grid, range(len(grid.headings)))
    return [
        min(max(need + 4, 8), _WIDEST_COLUMN) for need in needed_widths(grid.headings, texts, character_width)
    ]


def _shared_widths(tables: Sequence[Sequence[float]]) -> list[float]:
    """Columns with an edge wherever one of the tables needs one, and at each third and quarter."""
    width = max([_SHEET_WIDTH, *map(sum, tables)])
    edges = {
        round(edge / sum(needs) * width)
        for needs in (*tables, [1] * 3, [1] * 4)
        for edge in accumulate(needs)
    }
    return [right - left for left, right in pairwise([0, *sorted(edges)])]


class _PartWriter:
    """A form's columns are the sheet's own. Other tables span several narrow columns each."""

    def __init__(self, book: _Book, sheet: Any, part: Part, charts: ChartSheet, progress: Progress) -> None:
        self._book = book
        self._sheet = sheet
        self._part = part
        self._charts = charts
        self._progress = progress
        self._row = 0
        self._points = 0.0  # of all the rows so far
        self._points_at_break = 0.0
        self._page_breaks: list[int] = []
        self._form = next((grid for grid in map(_grid_in, part.blocks) if grid and part.is_form), None)
        if beside := next((block for block in part.blocks if isinstance(block, model.Beside)), None):
            self._widths = [*_needs(beside.grid), _CURVE_COLUMN]
        elif self._form:
            needs = _needs(self._form)
            self._widths = [need * max(1, _SHEET_WIDTH / sum(needs)) for need in needs]
        else:
            self._widths = _shared_widths(
                [_needs(block) for block in part.blocks if isinstance(block, ReportTable)]
            )

    def write(self, document: Document) -> None:
        sheet = self._sheet
        for column, width in enumerate(self._widths):
            sheet.set_column_pixels(column, column, round(width * _DIGIT_PIXELS))
        self._spread([self._part.title], "title", least_points=34)
        warning = "" if self._form else _("Not a table of readings")
        self._spread([" · ".join(filter(None, (self._part.subtitle, warning)))], "subtitle")
        if document.logo:
            self._place_image(document.logo, 0, 0, 30, 11)
        for block in self._part.blocks:
            self._add(block)
        sheet.hide_gridlines(2)
        sheet.set_paper(_A4)
        sheet.set_margins(0.5, 0.5, 0.7, 0.7)
        is_one_page = self._points <= _MOST_SHRUNK * _PAGE_POINTS or _CURVE_COLUMN in self._widths[-1:]
        is_drawn = any(
            isinstance(block, model.Figure | model.Beside | model.Photos) for block in self._part.blocks
        )
        if sum(self._widths) > _WIDEST_UPRIGHT and not is_drawn:
            sheet.set_landscape()
            is_one_page = False
        sheet.fit_to_pages(1, int(is_one_page))
        sheet.set_h_pagebreaks([] if is_one_page else self._page_breaks)
        sheet.print_area(0, 0, self._row - 1, len(self._widths) - 1)
        firm, number = (writable(text)[:100].replace("&", "&&") for text in (document.firm, document.number))
        sheet.set_header(f"&L{firm}&R{number}")
        sheet.set_footer("&C&P / &N")

    def _add(self, block: model.Block) -> None:
        match block:
            case model.SectionHeading(text):
                self._spread([text], "label", least_points=24)
            case model.Facts(pairs, across):
                for start in range(0, len(pairs), across):
                    self._spread([labelled(*pair) for pair in pairs[start : start + across]], "plain")
            case model.Banner(text, colour):
                self._line([text], [self._book.style("banner", tint=colour)], [0], least_points=26)
            case model.Passage(label, text):
                for paragraph in labelled(label, text).split("\n"):
                    self._spread([paragraph], "plain")
            case model.SmallPrint(text):
                self._spread([text], "note")
            case model.Signatures(labels):
                self._spread([labelled(label, "") for label in labels], "cell", least_points=36)
            case ReportTable():
                self._grid(block)
            case model.Figure():
                self._figure(block)
            case model.Beside(grid, chart):
                top = self._row
                self._grid(grid, column_count=len(grid.headings))
                self._draw(chart, top, len(grid.headings), *_CURVE_MM)
                self._row = max(self._row, top + _row_count(_CURVE_MM[1]))
            case model.Photos(photos):
                for photo in photos:
                    self._place_image(photo.data, self._leave_room(64), 0, 90, 64)
                    self._spread([photo.caption], "note")

    def _line(
        self,
        values: Sequence[Value],
        styles: Sequence[Any],
        starts: Sequence[int],
        least_points: float = 0,
        stop: int = 0,
    ) -> None:
        """Each cell runs from its start to the next one's. Merged cells do not grow, so heights are set."""
        line_count = 1
        for value, style, start, end in zip(
            values, styles, starts, [*starts[1:], stop or len(self._widths)], strict=True
        ):
            if end - start > 1:
                self._sheet.merge_range(self._row, start, self._row, end - 1, None, style)
            self._put(start, value, style)
            if isinstance(value, str) and len(value) > 3:
                room = 0.92 * sum(self._widths[start:end])  # wrapping between words wastes some
                needed = sum(math.ceil(max(character_width(line), 1) / room) for line in value.split("\n"))
                line_count = max(line_count, needed)
        points = min(max(least_points, _LINE_POINTS * line_count + 1.5), _HIGHEST_ROW_POINTS)
        if points > _ROW_POINTS:
            self._sheet.set_row(self._row, points)
        self._points += points
        self._row += 1

    def _put(self, column: int, value: Value, style: Any) -> None:
        """Text is always written as text, so it can never be run as a formula."""
        if isinstance(value, str | date):
            self._sheet.write_string(self._row, column, writable(str(value)), style)
        elif value is None or not math.isfinite(value):
            self._sheet.write_blank(self._row, column, None, style)
        else:
            self._sheet.write_number(self._row, column, round(value, 9), style)

    def _spread(self, texts: Sequence[str], style: str, least_points: float = 0) -> None:
        styles = [self._book.style(style)] * len(texts)
        self._line(texts, styles, self._starts([1] * len(texts)), least_points)

    def _starts(self, needs: Sequence[float]) -> list[int]:
        """The sheet's columns shared out in proportion, at least one to each."""
        edges = [sum(self._widths[:column]) for column in range(len(self._widths))]
        starts = [0]
        for place in range(1, len(needs)):
            wanted = sum(needs[:place]) / sum(needs) * sum(self._widths)
            free = range(starts[-1] + 1, len(edges) - len(needs) + place + 1)
            starts.append(min(free, key=lambda column: abs(edges[column] - wanted)))
        return starts

    def _grid(self, grid: ReportTable, column_count: int = 0) -> None:
        """Across the sheet, or in so many of its first columns."""
        if grid.title:
            self._spread([grid.title], "label", least_points=24)
        if grid is self._form:
            self._sheet.repeat_rows(self._row)
        starts = list(range(column_count)) or self._starts(_needs(grid))
        names = ["cell" if grid.is_prose(column) else "name" for column in range(len(starts))]
        self._line(grid.headings, [self._book.style("heading")] * len(starts), starts, 30, column_count)
        for place, row in enumerate(counted(grid.rows, self._progress)):
            styles = [
                self._book.style(
                    names[column],
                    _decimals(grid, column, value),
                    grid.tints.get((place, column)),
                )
                for column, value in enumerate(row)
            ]
            self._line(row, styles, starts, stop=column_count)

    def _leave_room(self, height_mm: float, title: str = "") -> int:
        """Returns the first of the rows left empty. They start a new page rather than be cut."""
        row_count = _row_count(height_mm)
        if self._points - self._points_at_break + (row_count + 2) * _ROW_POINTS > _PAGE_POINTS:
            self._page_breaks.append(self._row)
            self._points_at_break = self._points
        if title:
            self._spread([title], "label", least_points=24)
        self._points += row_count * _ROW_POINTS
        self._row += row_count
        return self._row - row_count

    def _figure(self, figure: model.Figure) -> None:
        self._draw(
            figure.picture,
            self._leave_room(figure.height_mm, figure.title),
            0,
            TEXT_WIDTH_MM,
            figure.height_mm,
        )

    def _draw(self, picture: model.Picture, row: int, column: int, width_mm: float, height_mm: float) -> None:
        if isinstance(picture, Chart) and can_be_native(picture):
            chart = self._charts.native(picture)
            chart.set_size({"width": width_mm * _PIXELS_PER_MM, "height": height_mm * _PIXELS_PER_MM})
            self._sheet.insert_chart(row, column, chart)
        else:
            from settlement_gui.reporting.layout.pictures import picture_png  # needs Qt

            self._place_image(picture_png(picture, width_mm, height_mm), row, column, width_mm, height_mm)

    def _place_image(self, data: bytes, row: int, column: int, width_mm: float, height_mm: float) -> None:
        from xlsxwriter.exceptions import XlsxFileError
        from xlsxwriter.image import Image

        try:
            image = Image(io.BytesIO(data))
        except XlsxFileError:  # it is no picture, and its caption stands alone
            return
        scale = min(width_mm * image.x_dpi / image.width, height_mm * image.y_dpi / image.height) / 25.4
        self._sheet.insert_image(
            row, column, image, {"x_scale": scale, "y_scale": scale, "object_position": _FIXED}
        )


def _decimals(grid: ReportTable, column: int, value: Value) -> int | None:
    """None for text."""
    if isinstance(value, float):
        return grid.places(column)
    return 0 if isinstance(value, int) else None


def _row_count(height_mm: float) -> int:
    return math.ceil(height_mm * _POINTS_PER_MM / _ROW_POINTS) + 1


def _grid_in(block: model.Block) -> ReportTable | None:
    if isinstance(block, model.Beside):
        return block.grid
    return block if isinstance(block, ReportTable) else None
