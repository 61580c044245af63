"""A chart's marks and axes as pyqtgraph's items."""

import html
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from settlement_gui.charts.chart import Chart
from settlement_gui.charts.chart_shapes import ChartShapes
from settlement_gui.charts.drawing import Shape
from settlement_gui.charts.painting import paint_shapes, sheet_for
from settlement_gui.charts.ticks import date_ticks
from settlement_gui.domain.language import short_date
from settlement_gui.ui import theme

_DATE_PX = 70  # the room that a date needs on an axis
_AXIS_MARGIN_PX = 10  # for the ticks, and a gap under them
_Y_AXIS_PX = 58  # the same on every chart, so that stacked ones line up
_GRID_ALPHA = 128  # of 255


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

    def show_label(self, text: str) -> None:
        if self.labelText != html.escape(text):
            self.setLabel(html.escape(text), color=theme.colours().muted)
            self.showLabel(bool(text))

    def make_room(self, has_label: bool) -> None:
        """pyqtgraph leaves out any tick's text that does not fit, and Chinese is taller than the window's font."""
        metrics = QFontMetrics(self.font())
        line_px = metrics.boundingRect(QRect(), 0, short_date(date.min)).height()
        height_px = line_px * (2 if has_label else 1) + _AXIS_MARGIN_PX
        self.setHeight(height_px if self.isVisible() else 0)


class MarksItem(pg.GraphicsObject):  # type: ignore[misc]
    """All that a chart draws within its axes. Adding and removing an item for each mark would be much slower."""

    def __init__(self, box: Any) -> None:
        super().__init__()
        self._box = box
        self._chart = Chart("", "", "", ())
        self._shapes: list[Shape] | None = None
        self.setParentItem(box)
        self.setZValue(-200)  # under the box's other items
        box.sigRangeChanged.connect(self._lay_out_again)
        box.sigResized.connect(self._lay_out_again)

    def show_chart(self, chart: Chart) -> None:
        self._chart = chart
        self._lay_out_again()

    def _lay_out_again(self) -> None:
        self._shapes = None
        self.prepareGeometryChange()
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self._box.rect())

    def paint(self, painter: QPainter, *_rest: object) -> None:
        if self._shapes is None:
            sheet = sheet_for(painter, self.boundingRect(), theme.is_dark())
            self._shapes = list(ChartShapes(self._chart, sheet, *self._box.viewRange()))
        paint_shapes(painter, self._shapes)


class Plot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A box of marks with two axes. pyqtgraph's own PlotWidget is slow to make, for a menu that is not wanted."""

    def __init__(self) -> None:
        super().__init__()
        colours = theme.colours()
        self.setBackground(colours.surface)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.ci.setContentsMargins(1, 1, 1, 1)
        self.ci.setSpacing(0)
        self.box = self.addViewBox(0, 1, enableMenu=False)
        self.box.disableAutoRange()
        self.marks = MarksItem(self.box)
        self.y_axis = Axis("left", linkView=self.box)
        self.x_axis = Axis("bottom", linkView=self.box)
        self.addItem(self.y_axis, 0, 0)
        self.addItem(self.x_axis, 1, 1)
        for axis in (self.y_axis, self.x_axis):
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=int(axis is self.x_axis), tickLength=4, tickTextOffset=4)
        self.y_axis.setWidth(_Y_AXIS_PX)
        self.y_axis.setGrid(_GRID_ALPHA)
        self.y_axis.setZValue(-1000)  # its grid goes under the marks
        self.y_axis.setTickDensity(1.6)

    def show_x(self, span: Sequence[float]) -> None:
        if list(span) != self.box.viewRange()[0]:
            self.box.setXRange(*span, padding=0)
