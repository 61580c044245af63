"""Paints a chart for print."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Mark, MarkRole, Spans, axis_values
from settlement_gui.charts.looks import Look, looks_of
from settlement_gui.charts.ticks import DAY_S, date_ticks
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.reporting.document import RULE
from settlement_gui.reporting.layout.canvas import CENTRE, MM, RIGHT, Canvas, Style

PEN_STYLES = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
    "none": Qt.PenStyle.NoPen,
}
_TYPE = Style(7.5, colour="#3d4756")
_LINE = _TYPE.line_height
_GRID_COLOUR = "#e1e5eb"
_CURVE_WIDTH = 0.3 * MM
_SYMBOL_RADIUS = 0.4 * MM
_SWATCH_WIDTH = 5 * MM
_WASH_ALPHA = 45  # of 255, for what lies behind the curves
_MOST_VERTICES = 1200  # of a curve: more than print can tell apart
_MOST_SYMBOLS = 120  # on a curve, beyond which they would merge into a thick line


def paint_chart(canvas: Canvas, box: QRectF, chart: Chart) -> None:
    top = box.top() + _paint_legend(canvas, box, chart)
    foot = (2.6 if chart.x_label else 1.4) * _LINE
    frame = QRectF(QPointF(box.left() + 3.6 * _LINE, top), box.bottomRight() - QPointF(_LINE, foot))
    plot = _Plot(canvas, frame, chart)
    plot.paint_axes(box)
    canvas.save()
    canvas.setClipRect(frame)
    for mark, look in looks_of(chart.marks):
        plot.paint_mark(mark, look)
    canvas.restore()
    plot.label_lines()
    canvas.setBrush(Qt.BrushStyle.NoBrush)
    canvas.setPen(QPen(QColor(RULE), 1.5))
    canvas.drawRect(frame)


def round_ticks(low: float, high: float, most: int) -> Floats:
    """At steps of 1, 2 or 5 times a power of ten."""
    power = 10 ** np.floor(np.log10((high - low) / most))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power * most >= high - low - 1e-9)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def _padded_range(parts: Sequence[Floats], margin: float, least_pad: float) -> tuple[float, float]:
    values = np.concatenate([*parts, []])
    values = values[np.isfinite(values)]
    if not len(values):
        return -least_pad, least_pad
    pad = max(np.ptp(values) * margin, least_pad)
    return values.min() - pad, values.max() + pad


def _ranges(chart: Chart) -> tuple[tuple[float, float], tuple[float, float]]:
    """Of x and of y, taking in every mark but the shading."""
    xs: list[Floats] = []
    ys: list[Floats] = []
    for mark in chart.marks:
        match mark:
            case Curve():
                xs.append(axis_values(mark.x))
                ys.append(mark.y)
            case Band():
                xs.append(axis_values(mark.x))
                ys += [mark.lower, mark.upper]
            case Bars():
                xs.append(axis_values(mark.x))
                ys += [mark.y, np.zeros(1)]
            case Line(y=None):
                xs.append(axis_values([mark.x]))
            case Line():
                ys.append(np.array([mark.y, 0.0]))
    x_range = _padded_range(xs, 0.01, DAY_S / 2) if chart.time_axis else _padded_range(xs, 0.04, 0.5)
    return chart.x_range or x_range, _padded_range(ys, 0.06, 0.1)


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Keeps the highest and lowest of each run of points, so that no spike is lost."""
    if len(x) <= _MOST_VERTICES:
        return x, y
    run = -(-2 * len(x) // _MOST_VERTICES)
    runs = np.pad(y, (0, -len(y) % run), mode="edge").reshape(-1, run)
    starts = np.arange(len(runs)) * run
    kept = np.concatenate([starts + runs.argmin(axis=1), starts + runs.argmax(axis=1), [0, len(x) - 1]])
    kept = np.unique(kept)
    return x[kept], y[kept]


class _Plot:
    """The framed area, and the scales that carry values into it."""

    def __init__(self, canvas: Canvas, frame: QRectF, chart: Chart) -> None:
        self._canvas = canvas
        self._frame = frame
        self._chart = chart
        self._x_range, self._y_range = _ranges(chart)

    def _across(self, x: object) -> Floats:
        low, high = self._x_range
        return self._frame.left() + (axis_values(x) - low) / (high - low) * self._frame.width()

    def _down(self, y: Floats | float) -> Floats:
        low, high = self._y_range
        share = (np.asarray(y) - low) / (high - low)
        return self._frame.top() + (share if self._chart.y_down else 1 - share) * self._frame.height()

    def _places(self, x: object, y: Floats) -> list[QPointF]:
        is_known = np.isfinite(y)
        across, down = _thinned(self._across(x)[is_known], self._down(y)[is_known])
        return list(map(QPointF, across.tolist(), down.tolist()))

    def paint_axes(self, box: QRectF) -> None:
        canvas = self._canvas
        frame = self._frame
        grid = []
        canvas.use(_TYPE)
        for tick in round_ticks(*self._y_range, int(np.clip(frame.height() / (1.7 * _LINE), 3, 12))):
            y = float(self._down(tick))
            grid.append(QLineF(frame.left(), y, frame.right(), y))
            canvas.put(frame.left() - MM, y - _LINE / 2, f"{tick:g}", _TYPE, RIGHT)
        for tick, label in self._x_labels().items():
            x = float(self._across(tick))
            grid.append(QLineF(x, frame.top(), x, frame.bottom()))
            canvas.put(x, frame.bottom() + _LINE / 6, label, _TYPE, CENTRE)
        canvas.put(frame.center().x(), frame.bottom() + 1.3 * _LINE, self._chart.x_label, _TYPE, CENTRE)
        canvas.save()
        canvas.translate(box.left(), frame.center().y())
        canvas.rotate(-90)
        canvas.put(0, 0, self._chart.y_label, _TYPE, CENTRE)
        canvas.restore()
        canvas.rule(grid, _GRID_COLOUR)

    def _x_labels(self) -> dict[float, str]:
        if self._chart.categories:
            return dict(enumerate(self._chart.categories))
        if self._chart.time_axis:
            return date_ticks(*self._x_range, max(int(self._frame.width() / (18 * MM)), 2), has_year=True)
        most = int(np.clip(self._frame.width() / (8 * MM), 3, 10))
        return {tick: f"{tick:g}" for tick in round_ticks(*self._x_range, most)}

    def paint_mark(self, mark: Mark, look: Look) -> None:
        canvas = self._canvas
        canvas.setPen(Qt.PenStyle.NoPen)
        canvas.setBrush(_fill(mark, look))
        match mark:
            case Spans():
                self._paint_spans(mark)
            case Band():
                canvas.drawPolygon(self._places(mark.x, mark.lower) + self._places(mark.x, mark.upper)[::-1])
            case Bars():
                self._paint_bars(mark)
            case Curve():
                self._paint_curve(mark, look)
            case Line():
                canvas.setPen(_pen(look))
                canvas.drawLine(self._line_of(mark))

    def _paint_spans(self, spans: Spans) -> None:
        """Spans that touch are painted as one, or seams would show between them."""
        height = MM if spans.role is MarkRole.RAIN else self._frame.height()
        lefts = self._across(spans.starts)
        rights = self._across(spans.ends)
        is_gap = lefts[1:] > rights[:-1]
        if len(lefts):
            for left, right in zip(lefts[np.r_[True, is_gap]], rights[np.r_[is_gap, True]], strict=True):
                self._canvas.drawRect(QRectF(left, self._frame.top(), right - left, height))

    def _paint_bars(self, bars: Bars) -> None:
        width = bars.width * DAY_S if self._chart.time_axis else bars.width
        half = QPointF(width / np.ptp(self._x_range) * self._frame.width() / 2, 0)
        zero = float(self._down(0))
        for tip in self._places(bars.x, bars.y):
            self._canvas.drawRect(QRectF(QPointF(tip.x(), zero) - half, tip + half).normalized())

    def _paint_curve(self, curve: Curve, look: Look) -> None:
        places = self._places(curve.x, curve.y)
        has_symbols = look.symbol != "none" and (len(places) <= _MOST_SYMBOLS or look.line == "none")
        if has_symbols or len(places) == 1:
            for place in places:
                _paint_symbol(self._canvas, place, look)
        self._canvas.setPen(_pen(look))
        self._canvas.drawPolyline(QPolygonF(places))

    def _line_of(self, line: Line) -> QLineF:
        frame = self._frame
        if line.y is None:
            x = float(self._across(line.x))
            return QLineF(x, frame.bottom(), x, frame.top())
        y = float(self._down(line.y))
        return QLineF(frame.left(), y, frame.right(), y)

    def label_lines(self) -> None:
        """A label that would cover another moves along its line."""
        taken: list[QRectF] = []
        for mark, look in looks_of(self._chart.marks):
            if not isinstance(mark, Line) or not mark.label:
                continue
            style = _TYPE._replace(colour=look.colour)
            start = self._line_of(mark).p1()
            width = self._canvas.ruler.width(mark.label, style)
            left = min(start.x() + MM, self._frame.right() - width - MM)
            has_room_above = start.y() - _LINE >= self._frame.top()
            box = QRectF(left, start.y() - _LINE if has_room_above else start.y(), width, _LINE)
            step = QPointF(0, -_LINE) if mark.y is None else QPointF(2 * MM, 0)
            while any(box.adjusted(-MM, 1, MM, -1).intersects(other) for other in taken):
                box.translate(step)
            taken.append(box)
            self._canvas.write(box.left(), box.top(), mark.label, style)


def _paint_symbol(canvas: Canvas, place: QPointF, look: Look) -> None:
    """Readings, estimates and earlier forecasts never look alike."""
    if look.symbol in ("dot", "none"):
        canvas.setPen(Qt.PenStyle.NoPen)
        canvas.setBrush(QColor(look.colour))
        canvas.drawEllipse(place, _SYMBOL_RADIUS, _SYMBOL_RADIUS)
        return
    canvas.setPen(_pen(look._replace(line="solid")))
    reach = 1.6 * _SYMBOL_RADIUS
    if look.symbol == "cross":
        arms = (QPointF(reach, reach), QPointF(reach, -reach))
        canvas.drawLines([QLineF(place - arm, place + arm) for arm in arms])
    else:
        corners = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 0))
        canvas.drawPolyline(QPolygonF([place + QPointF(*corner) * reach for corner in corners]))


def _fill(mark: Mark, look: Look) -> QColor:
    colour = QColor(look.colour)
    if isinstance(mark, Band | Spans) and mark.role is not MarkRole.RAIN:
        colour.setAlpha(_WASH_ALPHA)
    return colour


def _pen(look: Look) -> QPen:
    return QPen(QColor(look.colour), _CURVE_WIDTH, PEN_STYLES[look.line])


def _paint_legend(canvas: Canvas, box: QRectF, chart: Chart) -> float:
    """Returns the height that it took."""
    entries = [
        (mark, look) for mark, look in looks_of(chart.marks) if mark.label and not isinstance(mark, Line)
    ]
    if any(mark.role is MarkRole.SERIES_FORECAST for mark in chart.marks):
        entries.append((Curve(_("Forecast"), np.empty(0), np.empty(0)), Look(_TYPE.colour, "dashed")))
    x = box.left()
    top = box.top()
    for mark, look in entries:
        width = _SWATCH_WIDTH + canvas.ruler.width(mark.label, _TYPE) + 4 * MM
        if x + width > box.right() and x > box.left():
            x = box.left()
            top += _LINE
        middle = top + _LINE / 2
        if not isinstance(mark, Curve):
            canvas.fillRect(QRectF(x, middle - MM, _SWATCH_WIDTH, 2 * MM), _fill(mark, look))
        elif look.line == "none":
            _paint_symbol(canvas, QPointF(x + _SWATCH_WIDTH / 2, middle), look)
        else:
            canvas.setPen(_pen(look))
            canvas.drawLine(QLineF(x, middle, x + _SWATCH_WIDTH, middle))
        canvas.write(x + _SWATCH_WIDTH + MM, top, mark.label, _TYPE)
        x += width
    return top - box.top() + (1.3 * _LINE if entries else _LINE / 3)
