"""A chart's marks and axes as pyqtgraph's items."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF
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
