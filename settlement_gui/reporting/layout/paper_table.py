"""A table's rows measured for paper, and painted."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor

from settlement_gui.reporting.document import SHADE, ReportTable
from settlement_gui.reporting.layout.canvas import (
    CELL,
    CELL_HEADING,
    CENTRE,
    LEFT,
    MM,
    RIGHT,
    Canvas,
    Ruler,
    Style,
)
from settlement_gui.reporting.layout.columns import cell_texts, fitted, needed_widths

PAD = 0.9 * MM  # beside a cell's text
_LEADING = 0.5 * MM  # above and below it, together
_MOST_LINES = 50  # of one row, which must fit a page; a longer cell runs on in further rows


class Row(NamedTuple):
    cells: Sequence[Sequence[str]]  # the lines of each
    style: Style
    aligns: Sequence[float]
    fills: Sequence[str | None]
    height: float
    insets: Sequence[float]  # of each cell's text from its edges


class MeasuredTable(NamedTuple):
    widths: Sequence[float]
    heading: Row
    rows: Sequence[Row]


def measured_row(
    ruler: Ruler,
    texts: Sequence[str],
    widths: Sequence[float],
    style: Style,
    aligns: Sequence[float],
    fills: Sequence[str | None],
) -> Row:
    cells = [ruler.lines(text, style, width - 2 * PAD) for text, width in zip(texts, widths, strict=True)]
    return Row(
        cells, style, aligns, fills, max(map(len, cells)) * style.line_height + _LEADING, [PAD] * len(cells)
    )


def measured_table(ruler: Ruler, grid: ReportTable, room: float, style: Style = CELL) -> MeasuredTable:
    columns = grid.printed_columns
    texts = cell_texts(grid, columns)
    headings = [grid.headings[column].replace(" (", "\n(") for column in columns]
    needs = needed_widths(headings, texts, lambda text: ruler.width(text, style))
    widths = fitted([need + 2 * PAD + 1 for need in needs], room)
    bold = CELL_HEADING._replace(points=style.points)
    heading = measured_row(ruler, headings, widths, bold, [CENTRE] * len(widths), [SHADE] * len(widths))
    aligns = []
    insets = []
    for place, column in enumerate(columns):
        if grid.is_numeric(column):  # they line up on the right, in a block below the middle of their heading
            widest = max(ruler.width(row[place], style) for row in texts)
            aligns.append(RIGHT)
            insets.append(max((widths[place] - widest) / 2, PAD))
        else:
            aligns.append(LEFT if grid.is_prose(column) else CENTRE)
            insets.append(PAD)
    rows = []
    for place, row_texts in enumerate(texts):
        fills = [grid.tints.get((place, column)) for column in columns]
        rows += _within_a_page(
            measured_row(ruler, row_texts, widths, style, aligns, fills)._replace(insets=insets)
        )
    return MeasuredTable(widths, heading, rows)


def _within_a_page(row: Row) -> list[Row]:
    line_count = max(map(len, row.cells))
    if line_count <= _MOST_LINES:
        return [row]
    return [
        row._replace(
            cells=[lines[start : start + _MOST_LINES] for lines in row.cells],
            height=min(line_count - start, _MOST_LINES) * row.style.line_height + _LEADING,
        )
        for start in range(0, line_count, _MOST_LINES)
    ]


def paint_rows(canvas: Canvas, left: float, top: float, widths: Sequence[float], rows: Sequence[Row]) -> None:
    edges = [left + sum(widths[:column]) for column in range(len(widths) + 1)]
    rules = [QLineF(left, top, edges[-1], top)]
    y = top
    for row in rows:
        canvas.use(row.style)
        for x, width, lines, align, fill, inset in zip(
            edges, widths, row.cells, row.aligns, row.fills, row.insets, strict=False
        ):
            if fill:
                canvas.fillRect(QRectF(x, y, width, row.height), QColor(fill))
            line_top = y + (row.height - len(lines) * row.style.line_height) / 2
            for line in lines:
                if line:
                    canvas.put(x + inset + align * (width - 2 * inset), line_top, line, row.style, align)
                line_top += row.style.line_height
        y += row.height
        rules.append(QLineF(left, y, edges[-1], y))
    canvas.rule(rules + [QLineF(x, top, x, y) for x in edges])
