"""Paints a chart for print."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Role, Spans, axis_values
from settlement_gui.charts.looks import Look, looks_of
from settlement_gui.charts.ticks import DAY_S, date_ticks
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats

FONT_FAMILIES = [
    "Segoe UI",
    "Noto Sans",
    "Microsoft YaHei UI",
    "Microsoft YaHei",
    "Noto Sans CJK SC",
    "SimSun",
    "DejaVu Sans",
]
PEN_STYLES = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
    "none": Qt.PenStyle.NoPen,
}
_FREE = Qt.TextFlag.TextDontClip


def round_ticks(low: float, high: float, count: int, steps: tuple[float, ...] = (1, 2, 5, 10)) -> Floats:
    size = 10 ** np.floor(np.log10((high - low) / count))
    step = next(each * size for each in steps if each * size * count >= high - low - 1e-9)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def _range(parts: list[Floats], margin: float, least: float) -> tuple[float, float]:
    values = np.concatenate([*parts, []])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    pad = max((values.max() - values.min()) * margin, least)
    return values.min() - pad, values.max() + pad


def chart_image(chart: Chart) -> QImage:
    """16 by 9 cm at 300 dots an inch, on white, for pasting into a document."""
    image = QImage(1890, 1063, QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(11811)
    image.setDotsPerMeterY(11811)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QFont(FONT_FAMILIES, 10, QFont.Weight.Bold))
        painter.drawText(QRectF(30, 10, 1830, 70), Qt.AlignmentFlag.AlignVCenter, chart.title)
        painter.setFont(QFont(FONT_FAMILIES, 8))
        paint_chart(painter, QRectF(30, 85, 1830, 960), chart)
    return image


def paint_chart(painter: QPainter, box: QRectF, chart: Chart) -> None:
    """`box` is in units in which the painter's font is about one line of `unit` high."""
    unit = painter.fontMetrics().height()
    top = box.top() + _paint_legend(painter, box, chart, unit)
    plot = QRectF(
        QPointF(box.left() + 3.8 * unit, top),
        box.bottomRight() - QPointF(unit, (2.7 if chart.x_label else 1.6) * unit),
    )
    drawn = [mark for mark in chart.marks if isinstance(mark, Curve | Band | Bars)]
    heights = [
        y for mark in drawn for y in ((mark.lower, mark.upper) if isinstance(mark, Band) else (mark.y,))
    ]
    heights += [
        np.array([mark.y, 0.0]) for mark in chart.marks if isinstance(mark, Line) and mark.y is not None
    ]
    uprights = [
        axis_values([mark.x]) for mark in chart.marks if isinstance(mark, Line) and mark.x is not None
    ]
    heights += [np.zeros(1) for mark in drawn if isinstance(mark, Bars)]
    x_range = _range(
        [*(axis_values(mark.x) for mark in drawn), *uprights], 0.01, DAY_S if chart.time_axis else 0.5
    )
    y_range = _range(heights, 0.08, 0.1)
    y_ends = (plot.top(), plot.bottom()) if chart.y_down else (plot.bottom(), plot.top())

    def across(x: object) -> Floats:
        return np.interp(axis_values(x), x_range, (plot.left(), plot.right()))

    def path(x: object, y: Floats) -> list[QPointF]:
        return [
            QPointF(*each)
            for each in zip(across(x).tolist(), np.interp(y, y_range, y_ends).tolist(), strict=True)
            if each[1] == each[1]
        ]

    def write(x: float, y: float, align: Qt.AlignmentFlag, text: str, colour: str = "#3d4756") -> None:
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(x, y, 0, 0), align | _FREE, text)

    grid = QPen(QColor("#e1e5eb"), unit / 25)
    for tick in round_ticks(*y_range, 6 if plot.height() > 8 * unit else 3):
        y = float(np.interp(tick, y_range, y_ends))
        painter.setPen(grid)
        painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
        write(
            plot.left() - unit / 3,
            y,
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
            f"{tick:g}",
        )
    scale = DAY_S if chart.time_axis else 1
    if chart.time_axis:
        labels = date_ticks(*x_range, 8, has_year=True)
    else:
        labels = {tick: f"{tick:g}" for tick in round_ticks(*x_range, 8)}
    below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
    for tick, label in enumerate(chart.categories) if chart.categories else labels.items():
        write(float(across(tick)), plot.bottom() + unit / 4, below, label)
    write(plot.center().x(), plot.bottom() + 1.4 * unit, below, chart.x_label)
    painter.save()
    painter.translate(box.left() + unit / 2, plot.center().y())
    painter.rotate(-90)
    write(0, 0, Qt.AlignmentFlag.AlignCenter, chart.y_label)
    painter.restore()

    for mark, look in looks_of(chart.marks):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_tint(look, 255 if isinstance(mark, Bars | Curve) or mark.role is Role.RAIN else 45))
        if isinstance(mark, Spans):
            for left, right in zip(across(mark.starts), across(mark.ends), strict=True):
                painter.drawRect(
                    QRectF(
                        left, plot.top(), right - left, unit / 3 if mark.role is Role.RAIN else plot.height()
                    )
                )
        elif isinstance(mark, Band):
            painter.drawPolygon(QPolygonF(path(mark.x, mark.lower) + path(mark.x, mark.upper)[::-1]))
        elif isinstance(mark, Bars):
            half = QPointF(mark.width * scale / (x_range[1] - x_range[0]) * plot.width() / 2, 0)
            for foot, tip in zip(path(mark.x, mark.y * 0), path(mark.x, mark.y), strict=True):
                painter.drawRect(QRectF(foot - half, tip + half).normalized())
        elif isinstance(mark, Curve):
            places = path(mark.x, mark.y)
            for place in places if look.symbol != "none" or len(places) == 1 else ():
                _paint_symbol(painter, place, look, unit)
            painter.setPen(_pen(look, unit))
            painter.drawPolyline(QPolygonF(places))
        else:
            if mark.y is None:
                line = QLineF(x := float(across(mark.x)), plot.bottom(), x, plot.top())
            else:
                line = QLineF(plot.left(), y := float(np.interp(mark.y, y_range, y_ends)), plot.right(), y)
            painter.setPen(_pen(look, unit))
            painter.drawLine(line)
            write(
                min(line.x1() + unit / 3, box.right() - painter.fontMetrics().horizontalAdvance(mark.label)),
                line.y1(),
                Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom,
                mark.label,
                look.colour,
            )
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor("#9aa3b0"), unit / 20))
    painter.drawRect(plot)


def _paint_symbol(painter: QPainter, place: QPointF, look: Look, unit: float) -> None:
    """Readings, estimates and earlier forecasts never look alike."""
    if look.symbol in ("dot", "none"):
        painter.drawEllipse(place, unit / 9, unit / 9)
        return
    painter.setPen(_pen(look._replace(line="solid"), unit * 0.8))
    if look.symbol == "cross":
        arms = QPointF(unit / 6, unit / 6), QPointF(unit / 6, -unit / 6)
        painter.drawLines([QLineF(place - arm, place + arm) for arm in arms])
    else:
        corners = (1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)
        painter.drawPolyline(QPolygonF([place + QPointF(*corner) * (unit / 5) for corner in corners]))


def _tint(look: Look, alpha: int) -> QColor:
    colour = QColor(look.colour)
    colour.setAlpha(alpha)
    return colour


def _pen(look: Look, unit: float) -> QPen:
    return QPen(QColor(look.colour), unit / 11, PEN_STYLES[look.line])


def _paint_legend(painter: QPainter, box: QRectF, chart: Chart, unit: float) -> float:
    """Returns the height that it took."""
    entries = [
        (mark.label, look, isinstance(mark, Curve))
        for mark, look in looks_of(chart.marks)
        if mark.label and not isinstance(mark, Line)
    ]
    if any(mark.role is Role.SERIES_FORECAST for mark in chart.marks):
        entries.append((_("Forecast"), Look("#3d4756", "dashed"), True))
    x, y = box.left(), box.top() + unit / 2
    for label, look, is_line in entries:
        width = painter.fontMetrics().horizontalAdvance(label) + 2.6 * unit
        if x + width > box.right() and x > box.left():
            x, y = box.left(), y + unit
        if look.line == "none":
            _paint_symbol(painter, QPointF(x + 0.8 * unit, y), look, unit * 1.3)
        else:
            painter.setPen(
                _pen(look, unit * 1.5)
                if is_line
                else QPen(_tint(look, 90), unit / 2, c=Qt.PenCapStyle.FlatCap)
            )
            painter.drawLine(QLineF(x, y, x + 1.3 * unit, y))
        painter.setPen(QColor("#3d4756"))
        painter.drawText(QRectF(x + 1.6 * unit, y, 0, 0), Qt.AlignmentFlag.AlignVCenter | _FREE, label)
        x += width
    return y - box.top() + 0.8 * unit if entries else unit / 3
