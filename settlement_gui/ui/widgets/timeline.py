"""A programme's spans as bars on a time axis, a lane for each activity."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.looks import role_colour
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.programme import Activity, Span
from settlement_gui.ui import theme
from settlement_gui.ui.widgets.basics import plain_tip

_GAP_PX = 3
_MARGIN_DAYS = 5
_LEAST_DAYS_AHEAD = 30  # room to draw the next stage in
_TICK_DAYS = (7, 14, 28, 56, 112, 224, 448, 896)
_ROLES = {Activity.DIG: MarkRole.DIGGING, Activity.BRACE_REMOVAL: MarkRole.STRIKING}
_PLANNED_ALPHA = 70
_BUILT_ALPHA = 190


class ProgrammeTimeline(QWidget):
    """Click a bar to choose it, and double-click to edit it. Drag along an empty lane to draw a new one."""

    chosen = Signal(object)  # a Span
    opened = Signal(object)
    drawn = Signal(object, object, object)  # an Activity, and the first and last days

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Programme"))
        self._spans: Sequence[Span] = ()
        self._today = self._first = self._last = date.today()
        self._dragged: Span | None = None
        self.current: Span | None = None
        self.setFixedHeight(self._lane_px * (len(Activity) + 1))

    def show_spans(self, spans: Sequence[Span], today: date) -> None:
        self._spans = spans
        self._today = today
        self._first = min([today, *(span.start for span in spans)]) - timedelta(_MARGIN_DAYS)
        self._last = max([today + timedelta(_LEAST_DAYS_AHEAD), *(span.end for span in spans)]) + timedelta(
            _MARGIN_DAYS
        )
        self.mark(self.current if self.current in spans else None)

    def mark(self, span: Span | None) -> None:
        self.current = span
        self.update()

    def bar_of(self, span: Span) -> QRectF:
        """Spans that run at the same time, as in two zones, share their lane's height."""
        beside = [
            other
            for other in self._spans
            if other.activity is span.activity and other.start <= span.end and span.start <= other.end
        ]
        height = (self._lane_px - _GAP_PX) / max(len(beside), 1)
        top = span.activity.rank * self._lane_px + height * (beside.index(span) if span in beside else 0)
        left = self._x(span.start)
        return QRectF(left, top, max(self._x(span.end + timedelta(1)) - left, 2), height)

    def paintEvent(self, _event: Any) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for activity in Activity:
                top = activity.rank * self._lane_px
                painter.fillRect(
                    QRectF(self._left_px, top, self.width(), self._lane_px - _GAP_PX), QColor(colours.grid)
                )
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    QRectF(0, top, self._left_px, self._lane_px - _GAP_PX),
                    Qt.AlignmentFlag.AlignVCenter,
                    activity.label,
                )
            self._paint_dates(painter)
            for span in [*self._spans, *filter(None, [self._dragged])]:
                self._paint_bar(painter, span)
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            x = self._x(self._today + timedelta(1))
            painter.drawLine(QPointF(x, 0), QPointF(x, len(Activity) * self._lane_px))

    def _paint_dates(self, painter: QPainter) -> None:
        label_px = self.fontMetrics().horizontalAdvance(short_date(self._first, date.min)) + 4 * _GAP_PX
        step = next((days for days in _TICK_DAYS if days * self._day_px >= label_px), _TICK_DAYS[-1])
        baseline = self.height() - self.fontMetrics().descent() - 1
        for offset in range((self._today - self._first).days % step, (self._last - self._first).days, step):
            day = self._first + timedelta(offset)
            text = short_date(day, self._today)
            half_px = self.fontMetrics().horizontalAdvance(text) / 2
            if self._x(day) + half_px < self.width():
                painter.drawText(QPointF(self._x(day) - half_px, baseline), text)

    def _paint_bar(self, painter: QPainter, span: Span) -> None:
        bar = self.bar_of(span)
        text_colour = QColor(theme.colours().text)
        colour = QColor(role_colour(_ROLES.get(span.activity, MarkRole.BASELINE), theme.is_dark()))
        style = Qt.PenStyle.DashLine if span.planned else Qt.PenStyle.SolidLine
        painter.setPen(QPen(text_colour, 2) if span == self.current else QPen(colour, 1, style))
        colour.setAlpha(_PLANNED_ALPHA if span.planned else _BUILT_ALPHA)
        painter.setBrush(colour)
        painter.drawRoundedRect(bar, 2, 2)
        caption = f"{span.depth_m or span.level:g}" if span.depth_m or span.level else ""
        metrics = self.fontMetrics()
        if metrics.horizontalAdvance(caption) < bar.width() and metrics.ascent() < bar.height():
            painter.setPen(text_colour)
            painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, caption)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        lane = int(place.y() // self._lane_px)
        if span := self._span_at(place):
            self.mark(span)
            self.chosen.emit(span)
        elif place.x() >= self._left_px and lane < len(Activity):
            day = self._day_at(place.x())
            self._dragged = Span(0, list(Activity)[lane], day, day, planned=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if span := self._dragged:
            end = max(self._day_at(event.position().x()), span.start)
            self._dragged = Span(0, span.activity, span.start, end, planned=True)
            self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        span = self._dragged
        self._dragged = None
        self.update()
        if span and span.days > 1:
            self.drawn.emit(span.activity, span.start, span.end)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if span := self._span_at(event.position()):
            self.opened.emit(span)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            span = self._span_at(QPointF(event.pos()))
            text = (
                f"{span.label}\n{span.start} – {span.end}" if span else _("Drag along a lane to add a span.")
            )
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)

    @property
    def _lane_px(self) -> int:
        return self.fontMetrics().height() + _GAP_PX

    @property
    def _left_px(self) -> int:
        return (
            max(self.fontMetrics().horizontalAdvance(activity.label) for activity in Activity) + 3 * _GAP_PX
        )

    @property
    def _day_px(self) -> float:
        return max(self.width() - self._left_px, 1) / ((self._last - self._first).days + 1)

    def _x(self, day: date) -> float:
        return self._left_px + (day - self._first).days * self._day_px

    def _day_at(self, x: float) -> date:
        return min(self._first + timedelta(int((x - self._left_px) / self._day_px)), self._last)

    def _span_at(self, place: QPointF) -> Span | None:
        return next(
            (span for span in self._spans if self.bar_of(span).adjusted(-2, 0, 2, 0).contains(place)), None
        )
