"""A chart's marks and axes as pyqtgraph's items."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QPolygonF

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Role, Spans, axis_values
from settlement_gui.charts.looks import Look
from settlement_gui.charts.ticks import DAY_S, date_ticks
from settlement_gui.domain.language import short_date
from settlement_gui.reporting.layout.paper_chart import PEN_STYLES
from settlement_gui.ui import theme

_DATE_PX = 70  # the room that a date needs on an axis
_AXIS_MARGIN_PX = 10  # for the ticks, and a gap under them
_STRIP_PX = 5  # the height of the strip that shows rain
_SYMBOLS = {"dot": "o", "diamond": "d", "cross": "x"}
_FEW_DOTS = 30  # so few are drawn large
_MOST_DOTS = 200  # more would merge into a thick line
_LONG_CURVE = 400  # Qt strokes a wide line slowly, so one with more points than this is drawn thin


class Axis(pg.AxisItem):  # type: ignore[misc]
    """Dates in the site's own clock and the user's language, or plain numbers."""

    is_time = False
    _dates: Mapping[float, str] = {}

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if not self.is_time:
            return super().tickValues(low, high, size)[:2]
        self._dates = date_ticks(low, high, max(int(size / _DATE_PX), 2))
        return [(1, list(self._dates))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._dates[value] if self.is_time else f"{value:g}" for value in values]

    def make_room(self, has_label: bool) -> None:
        """pyqtgraph leaves out any tick's text that does not fit, and Chinese is taller than the window's font."""
        metrics = QFontMetrics(self.font())
        line_px = metrics.boundingRect(QRect(), 0, short_date(date.min)).height()
        self.setHeight(line_px * (2 if has_label else 1) + _AXIS_MARGIN_PX)


class _Shade(NamedTuple):
    spans: list[tuple[float, float]]
    colour: QColor
    is_strip: bool


class Shading(pg.GraphicsObject):  # type: ignore[misc]
    """All of a chart's spans, bands and bars as one item, which is much quicker than an item for each."""

    def __init__(self) -> None:
        super().__init__()
        self.clear()

    def clear(self) -> None:
        self._shades: list[_Shade] = []
        self._bands: list[tuple[QPolygonF, QColor]] = []
        self._bars: list[tuple[list[QRectF], QColor]] = []
        self.update()

    def add(self, chart: Chart, mark: Spans | Band | Bars, look: Look) -> None:
        if isinstance(mark, Spans):
            is_strip = mark.role is Role.RAIN
            spans = list(zip(axis_values(mark.starts).tolist(), axis_values(mark.ends).tolist(), strict=True))
            self._shades.append(_Shade(spans, tint(look.colour, 220 if is_strip else 42), is_strip))
        elif isinstance(mark, Band):
            x = axis_values(mark.x)
            outline = pg.functions.arrayToQPolygonF(
                np.append(x, x[::-1]), np.append(mark.lower, mark.upper[::-1])
            )
            self._bands.append((outline, tint(look.colour, 55)))
        else:
            width = mark.width * (DAY_S if chart.time_axis else 1)
            tips = zip(axis_values(mark.x).tolist(), mark.y.tolist(), strict=True)
            self._bars.append(([QRectF(x - width / 2, 0, width, y) for x, y in tips], tint(look.colour, 200)))

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_rest: object) -> None:
        view = self.boundingRect()
        painter.setPen(Qt.PenStyle.NoPen)
        for spans, colour, is_strip in self._shades:
            height = _STRIP_PX * self.pixelHeight() if is_strip else view.height()
            top = view.top() if self.getViewBox().yInverted() else view.bottom() - height
            painter.setBrush(colour)
            painter.drawRects([QRectF(start, top, end - start, height) for start, end in spans])
        for outline, colour in self._bands:
            painter.setBrush(colour)
            painter.drawPolygon(outline)
        for bars, colour in self._bars:
            painter.setBrush(colour)
            painter.drawRects(bars)


def tint(colour: str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


def _pen(look: Look, width: float) -> QPen:
    pen = QPen(QColor(look.colour), width, PEN_STYLES[look.line])
    pen.setCosmetic(True)
    return pen


def line_item(chart: Chart, mark: Line, look: Look) -> Any:
    """A level's label stands where the curves seldom are: at the start of time, or else far from the wall."""
    options: dict[str, Any] = {"color": look.colour, "fill": tint(theme.colours().surface, 170)}
    if mark.y is None:
        options |= {"position": 0.1 if chart.y_down else 0.9, "anchors": [(0, 0.5), (1, 0.5)]}
    elif chart.time_axis:
        options |= {"position": 0.01, "anchors": [(0, 1), (0, 1)]}
    else:
        options |= {"position": 0.99, "anchors": [(1, 1), (1, 1)]}
    text = mark.label.replace("{", "{{").replace("}", "}}")  # pyqtgraph treats it as a format
    position = float(axis_values(mark.x)) if mark.y is None else mark.y
    angle = 90 if mark.y is None else 0
    return pg.InfiniteLine(position, angle, _pen(look, 1), label=text or None, labelOpts=options)


def curve_items(mark: Curve, look: Look) -> Iterator[Any]:
    x = axis_values(mark.x)
    if not len(x):
        return
    if look.line != "none":
        pen = _pen(look, 1 if len(x) > _LONG_CURVE else 1.6)
        yield pg.PlotCurveItem(x, mark.y, pen=pen, antialias=True, connect="finite")
    symbol = "dot" if len(x) == 1 and look.symbol == "none" else look.symbol
    if symbol == "none" or (symbol == "dot" and len(x) > _MOST_DOTS):
        return
    size_px = 8.0
    if symbol == "dot":
        size_px = 6 if len(x) < _FEW_DOTS else 3.5
    is_hollow = symbol == "diamond"
    yield pg.ScatterPlotItem(
        x,
        mark.y,
        symbol=_SYMBOLS[symbol],
        size=size_px,
        antialias=True,
        pen=pg.mkPen(look.colour) if is_hollow else None,
        brush=pg.mkBrush(theme.colours().surface if is_hollow else look.colour),
    )
