"""Lays a report, or plain tables, out as a workbook."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.worksheet import Worksheet

from settlement_gui.charts.chart import Chart, Curve, Line, Role
from settlement_gui.charts.looks import looks_of
from settlement_gui.domain.jobs import Progress, paced, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table, Value
from settlement_gui.reporting.document import Document, Facts, Part, Passage, Signatures

MOST_ROWS = 1_000_000  # a sheet holds 1,048,576
_CHART_ROWS = 22
_FACE = "Arial"
_EDGE = Side("thin", color="9AA3B0")
_BOX = Border(_EDGE, _EDGE, _EDGE, _EDGE)
_WRAPPED = Alignment(wrap_text=True, vertical="center")
_CENTRED = Alignment(wrap_text=True, vertical="center", horizontal="center")


def _cell(sheet: Any, value: Value, style: str | None = None) -> Any:
    """Every cell passes through here, so that users' text never becomes a formula or an error value."""
    if isinstance(value, float):
        value = round(float(value), 9) if np.isfinite(value) else None
    if not style and not isinstance(value, str):
        return value
    cell = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value)
    if isinstance(value, str):
        cell.data_type = "s"
    if style:
        cell.style = style
        if isinstance(value, date):
            cell.number_format = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    return cell


def _workbook(write_only: bool) -> Workbook:
    workbook = Workbook(write_only=write_only)
    for blank in workbook.worksheets:
        workbook.remove(blank)
    workbook.properties.creator = None
    for style in (
        NamedStyle("title", Font(_FACE, size=15, bold=True), alignment=_CENTRED),
        NamedStyle("centred", Font(_FACE, size=10), alignment=_CENTRED),
        NamedStyle("wrapped", Font(_FACE, size=10), alignment=_WRAPPED),
        NamedStyle("label", Font(_FACE, size=11, bold=True)),
        NamedStyle(
            "heading", Font(_FACE, size=10, bold=True), PatternFill("solid", "E9EDF3"), _BOX, _CENTRED
        ),
        NamedStyle("text", Font(_FACE, size=10), border=_BOX, alignment=_WRAPPED),
        *(
            NamedStyle(
                f"number{n}",
                Font(_FACE, size=10),
                border=_BOX,
                alignment=Alignment("right", "center", indent=1),
                number_format=f"{0:.{n}f}",
            )
            for n in range(6)
        ),
    ):
        workbook.add_named_style(style)
    return workbook


def _bytes_of(workbook: Workbook) -> bytes:
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def _sheet_name(name: str) -> str:
    return re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:28].strip() or "Sheet"


def _width(value: Value) -> int:
    text = (
        value
        if isinstance(value, str)
        else ""
        if value is None
        else str(value)[: 19 if isinstance(value, date) else 9]
    )
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _needed_width(table: Table, column: int) -> int:
    return min(max([10, *(_width(row[column]) + 2 for row in table.rows[:500])]), 28)


def tables_workbook(tables: Sequence[Table], progress: Progress = quietly) -> bytes:
    """A sheet for each table, with nothing around it."""
    workbook = _workbook(write_only=True)
    for table in tables:
        for start in range(0, max(len(table.rows), 1), MOST_ROWS):
            sheet = workbook.create_sheet(_sheet_name(table.title))
            sheet.freeze_panes = "A2"
            for column, heading in enumerate(table.headings):
                widest = max(_width(value) for value in (heading, *(row[column] for row in table.rows[:200])))
                sheet.column_dimensions[get_column_letter(column + 1)].width = min(widest + 3, 70)
            sheet.append([_cell(sheet, heading, "heading") for heading in table.headings])
            for done, row in enumerate(table.rows[start : start + MOST_ROWS], start):
                if done % 500 == 0:
                    progress(done / len(table.rows))
                sheet.append([_cell(sheet, value) for value in row])
    return _bytes_of(workbook)


def document_workbook(document: Document, progress: Progress = quietly) -> bytes:
    workbook = _workbook(write_only=False)
    for done, part in enumerate(document.parts):
        progress(done / len(document.parts))
        _PartWriter(workbook.create_sheet(_sheet_name(part.name)), part).write()
    return _bytes_of(workbook)


class _PartWriter:
    """Prints on A4, one page wide. Narrower tables stretch their last column across the sheet."""

    def __init__(self, sheet: Worksheet, part: Part) -> None:
        self._sheet, self._part, self._row, self._charts = sheet, part, 0, 0
        tables = [block for block in part.blocks if isinstance(block, Table)]
        widest = max(tables, key=lambda table: len(table.headings), default=Table("", [""] * 8, []))
        self._widths = [_needed_width(widest, column) for column in range(len(widest.headings))]
        self._widths += [10] * (4 - len(self._widths))
        self._widths = [round(width * max(1, 96 / sum(self._widths))) for width in self._widths]
        self._is_form = len(tables) == 1 and tables[0].title == part.name
        self._data_column = len(self._widths) + 2

    def write(self) -> None:
        sheet = self._sheet
        for column, width in enumerate(self._widths, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.sheet_view.showGridLines = False
        self._spread([self._part.title], "title", height=28)
        self._spread([self._part.subtitle], "centred")
        for block in self._part.blocks:
            match block:
                case Facts(pairs):
                    for start in range(0, len(pairs), 3):
                        self._spread(
                            [
                                _("{label}: {text}").format(label=label, text=text)
                                for label, text in pairs[start : start + 3]
                            ],
                            "wrapped",
                        )
                case Passage(label, text):
                    self._spread(
                        [_("{label}: {text}").format(label=label, text=text) if label else text],
                        "text" if label else "wrapped",
                    )
                case Signatures(labels):
                    self._spread(
                        [_("{label}: {text}").format(label=label, text="") for label in labels],
                        "text",
                        height=42,
                    )
                case Table():
                    self._table(block)
                case Chart():
                    self._chart(block)
        sheet.page_setup.paperSize, sheet.page_setup.fitToHeight = 9, 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
        sheet.print_area = f"A1:{get_column_letter(len(self._widths))}{self._row}"
        sheet.oddFooter.center.text = "&P / &N"  # type: ignore[union-attr]

    def _put(self, column: int, value: Value, style: str | None, row: int = 0) -> None:
        cell = _cell(self._sheet, value, style or "centred")
        cell.row, cell.column = row or self._row, column
        self._sheet._add_cell(cell)  # type: ignore[attr-defined]

    def _line(self, cells: Sequence[tuple[Value, str]], starts: Sequence[int], height: float = 0) -> None:
        """Each cell runs from its start to the next one's. Merged cells do not grow by themselves, so heights are set."""
        self._row += 1
        lines = 1
        for (value, style), start, end in zip(cells, starts, [*starts[1:], len(self._widths)], strict=False):
            self._put(start + 1, value, style)
            if end - start > 1:
                # merge_cells() is many times slower, as it works out the border afresh for each cell.
                self._sheet.merged_cells.ranges.add(CellRange(None, start + 1, self._row, end, self._row))
                for column in range(start + 2, end + 1):
                    self._put(column, None, style)
            if isinstance(value, str) and len(value) > 5:
                room = sum(self._widths[start:end]) / 1.08
                lines = max(lines, sum(math.ceil(max(_width(line), 1) / room) for line in value.split("\n")))
        if lines > 1 or height:
            self._sheet.row_dimensions[self._row].height = min(max(height, 13.5 * lines + 4), 409)

    def _spread(self, texts: Sequence[str], style: str, height: float = 0) -> None:
        self._line(
            [(text, style) for text in texts],
            [len(self._widths) * place // len(texts) for place in range(len(texts))],
            height,
        )

    def _starts(self, table: Table) -> list[int]:
        """Each column takes as many of the sheet's as its text needs and the others can spare."""
        starts, spare = [0], len(self._widths) - len(table.headings)
        for column in range(len(table.headings) - 1):
            needed, end = _needed_width(table, column), starts[-1] + 1
            while spare and sum(self._widths[starts[-1] : end]) < needed:
                end, spare = end + 1, spare - 1
            starts.append(end)
        return starts

    def _table(self, table: Table) -> None:
        starts = self._starts(table)
        if not self._is_form:
            self._spread([table.title], "label", height=24)
        self._line(
            [(heading, "heading") for heading in table.headings], starts, height=30 if self._is_form else 0
        )
        if self._is_form:
            self._sheet.print_title_rows = f"{self._row}:{self._row}"
        for row in paced(table.rows):
            self._line(
                [
                    (value, f"number{table.places(column)}" if isinstance(value, float) else "text")
                    for column, value in enumerate(row)
                ],
                starts,
            )

    def _chart(self, chart: Chart) -> None:
        """A native chart, which stays editable in Word. Its figures lie to the right of the printed area."""
        drawn = ScatterChart()
        drawn.title, drawn.width, drawn.height = ILLEGAL_CHARACTERS_RE.sub("", chart.title), 18, 10
        curves = [mark for mark in chart.marks if isinstance(mark, Curve) and len(mark.x)]
        ends = (
            np.array([min(each.x[0] for each in curves), max(each.x[-1] for each in curves)])
            if curves
            else np.array([])
        )
        label = ""
        for mark, look in looks_of(chart.marks):
            if isinstance(mark, Line) and mark.y is not None:
                mark = Curve(mark.label, ends, np.full(len(ends), mark.y), mark.role)
            if not isinstance(mark, Curve) or not len(mark.x):
                continue
            label = (
                _("{point} forecast").format(point=label) if mark.role is Role.SERIES_FORECAST else mark.label
            )
            column, self._data_column = self._data_column, self._data_column + 2
            self._put(column + 1, label, None, 4)
            for row, (x, y) in enumerate(
                zip(mark.x.astype("datetime64[s]").tolist(), mark.y.round(3).tolist(), strict=True), 5
            ):
                self._sheet.cell(row, column, x).number_format = "mm-dd"
                self._sheet.cell(row, column + 1, y)
            series = Series(
                Reference(self._sheet, column + 1, 4, None, 4 + len(mark.x)),
                Reference(self._sheet, column, 5, None, 4 + len(mark.x)),
                title_from_data=True,
            )
            line = series.graphicalProperties.line
            line.solidFill, line.width, line.dashStyle = (
                look.colour[1:],
                15000,
                "solid" if look.line == "solid" else "dash",
            )
            series.smooth, series.marker.symbol = False, "none"
            drawn.series.append(series)
        drawn.x_axis.number_format, drawn.x_axis.tickLblPos, drawn.x_axis.majorGridlines = (
            "mm-dd",
            "high" if chart.y_down else "low",
            None,
        )
        drawn.y_axis.title, drawn.y_axis.scaling.orientation = (
            chart.y_label,
            "maxMin" if chart.y_down else "minMax",
        )
        drawn.x_axis.delete = drawn.y_axis.delete = drawn.title.overlay = drawn.y_axis.title.overlay = False  # type: ignore[union-attr]
        drawn.legend.position = "b"  # type: ignore[union-attr]
        if len(ends):
            drawn.x_axis.scaling.min, drawn.x_axis.scaling.max = map(
                to_excel, ends.astype("datetime64[s]").tolist()
            )
        if self._charts and self._charts % 2 == 0:  # two to a page, so that no page break cuts one
            self._sheet.row_breaks.append(Break(self._row))
        self._charts += 1
        self._sheet.add_chart(drawn, f"A{self._row + 2}")
        self._row += _CHART_ROWS
