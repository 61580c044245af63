"""The site plan: pits, their influence zones, and points by state. Drag to pan, scroll to zoom."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QRegion,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from settlement_gui.charts.plan import Outline, Plan
from settlement_gui.domain.alert import State
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_tip

_REACH_PX = 9
_MOST_NAMES = 16
_KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1j, Qt.Key.Key_Down: -1j}


class PlanView(QWidget):
    point_opened = Signal(object)
    pit_opened = Signal(object)  # its id, or None for the whole site
    placed = Signal(object, object)  # a point's or pit's id, and where it was dropped

    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True, minimumHeight=120, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._session = session
        self.plan, self.states = Plan((), {}, True), dict[int, State]()
        self.drawing: tuple[QImage, QRectF] | None = None  # an image, and the metres that it covers
        self.is_arranging = False
        self.only_pit: int | None = None  # the one to fit in view
        self._centre, self._px_per_m, self._is_fitted = 0j, 1.0, True
        self._ids, self._ranks, self._places = np.zeros(0, np.int64), np.zeros(0, int), np.zeros(0, complex)
        self._pressed: complex | None = None
        self._dragged: int | Outline | None = None
        self._drag_m = 0j

    def start_afresh(self) -> None:
        self.only_pit, self._is_fitted = None, True
        self.arrange(False)

    def arrange(self, is_arranging: bool) -> None:
        self.is_arranging = is_arranging
        self.setCursor(Qt.CursorShape.OpenHandCursor if is_arranging else Qt.CursorShape.ArrowCursor)

    def show_states(self, states: Mapping[int, State]) -> None:
        self.states = {point_id: state for point_id, state in states.items() if point_id in self.plan.places}
        self._ids = np.array(list(self.states), np.int64)
        self._ranks = np.array([state.rank for state in self.states.values()], int)
        self._places = np.array([self.plan.places[point_id] for point_id in self.states], complex)
        self.fit() if self._is_fitted and not self.is_arranging else self.update()

    def bounds(self) -> QRectF:
        """Of the pit in view, or of everything, in metres with y upward."""
        points = self._session.site.points
        outlines = [each for each in self.plan.outlines if self.only_pit in (None, each.pit.id)]
        corners = [corner for outline in outlines for corner in outline.corners(4)]
        in_pit = (
            [point.id for point in points.values() if point.pit_id == self.only_pit]
            if self.only_pit
            else self._ids
        )
        places = np.concatenate([self._places[np.isin(self._ids, in_pit)], corners or [0j]])
        return QRectF(
            QPointF(places.real.min(), places.imag.min()),
            QPointF(places.real.max() + 1, places.imag.max() + 1),
        )

    def fit(self) -> None:
        box = self.bounds().united(self.drawing[1]) if self.drawing and not self.only_pit else self.bounds()
        self._centre, self._is_fitted = complex(box.center().x(), box.center().y()), True
        self._px_per_m = max(
            min((self.width() - 24) / box.width(), (self.height() - 24) / box.height()), 1e-6
        )
        self.update()

    def pixels(self, places: Any) -> Any:
        return np.conj(places - self._centre) * self._px_per_m + complex(self.width(), self.height()) / 2

    def _polygon(self, corners: list[complex]) -> QPolygonF:
        middle = complex(self.width(), self.height()) / 2
        places = ((corner - self._centre).conjugate() * self._px_per_m + middle for corner in corners)
        return QPolygonF([QPointF(each.real, each.imag) for each in places])

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self.drawing:
                image, box = self.drawing
                corners = [complex(box.left(), box.top()), complex(box.right(), box.bottom())]
                painter.setOpacity(0.25 if theme.is_dark() else 0.6)
                painter.drawImage(self._polygon(corners).boundingRect(), image)
                painter.setOpacity(1)
            self._paint_points(painter, self._paint_pits(painter))

    def _paint_pits(self, painter: QPainter) -> QRegion:
        """Returns the room that their names take."""
        colours = theme.colours()
        zone, floor = QColor(colours.accent), QColor(colours.grid)
        zone.setAlpha(22)
        floor.setAlpha(150 if self.drawing else 255)
        zones, walls, names = QPainterPath(), QPainterPath(), []
        for outline in self.plan.outlines:
            shift = self._drag_m if self._dragged is outline else 0
            for path, margin_m in ((zones, outline.strong_zone_m), (walls, 0)):
                path.addPolygon(
                    polygon := self._polygon([corner + shift for corner in outline.corners(margin_m)])
                )
                path.closeSubpath()
            if (box := polygon.boundingRect()).height() > 14:
                names.append(
                    (
                        box,
                        self.fontMetrics().elidedText(
                            outline.pit.name, Qt.TextElideMode.ElideRight, int(box.width())
                        ),
                    )
                )
        zones.setFillRule(Qt.FillRule.WindingFill)
        painter.fillPath(zones, zone)
        painter.setPen(QColor(colours.muted))
        painter.setBrush(floor)
        painter.drawPath(walls)
        taken, foot = QRegion(), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        for box, name in names:
            painter.drawText(box, foot, name)
            taken += painter.boundingRect(box, foot, name).toRect()
        return taken

    def _paint_points(self, painter: QPainter, taken: QRegion) -> None:
        site, colours = self._session.site, theme.colours()
        size = int(
            np.clip(self._px_per_m * 5, 12 if (self._ranks < State.CANNOT_ASSESS.rank).sum() < 40 else 7, 18)
        )
        at = self.pixels(
            self._places
            + self._drag_m * (self._ids == (self._dragged if isinstance(self._dragged, int) else 0))
        )
        is_seen = (np.abs(at.real - self.width() / 2) < self.width() / 2 + 40) & (
            np.abs(at.imag - self.height() / 2) < self.height() / 2 + 20
        )
        # Thousands of quiet points are drawn in one call each, and only the few others as icons.
        for state, colour in ((State.NORMAL, colours.normal), (State.CANNOT_ASSESS, colours.muted)):
            dots = at[is_seen & (self._ranks == state.rank)]
            points = arrayToQPolygonF(dots.real, dots.imag) if len(dots) else QPolygonF()
            width = float(np.clip(self._px_per_m * 3, 2, 8)) * (1.3 if state is State.CANNOT_ASSESS else 1)
            for fill, share in [(colour, 1.0)] + [(colours.surface, 0.55)] * (state is State.CANNOT_ASSESS):
                painter.setPen(
                    QPen(
                        QColor(fill),
                        width * share,
                        c=Qt.PenCapStyle.RoundCap if width > 3 else Qt.PenCapStyle.SquareCap,
                    )
                )
                painter.drawPoints(points)
        for state in reversed(list(State)[: State.CANNOT_ASSESS.rank]):  # the most urgent on top
            sprite = theme.state_icon(state, site.settings).pixmap(size, size)
            for each in at[is_seen & (self._ranks == state.rank)].tolist():
                painter.drawPixmap(QPointF(each.real - size / 2, each.imag - size / 2), sprite)
        self._paint_names(painter, at, is_seen, size, taken)
        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for each in at[np.isin(self._ids, self._session.selected[:20])].tolist():
            painter.drawEllipse(QPointF(each.real, each.imag), size / 2 + 3, size / 2 + 3)

    def _paint_names(self, painter: QPainter, at: Any, is_seen: Any, size: int, taken: QRegion) -> None:
        """The most urgent first, wherever one fits clear of the others. Quiet points are named only close up."""
        points, colours, metrics = self._session.site.points, theme.colours(), self.fontMetrics()
        is_close = self._px_per_m > 6 or (self._px_per_m > 2.5 and len(self._ids) <= 30)
        is_urgent = is_seen & (self._ranks < State.CANNOT_ASSESS.rank)
        # A name may cover the specks of a whole site's normal points, and no other marker.
        markers = at[is_seen & ((self._ranks < State.NORMAL.rank) | (self._px_per_m > 1.3))]

        def is_clear(box: QRect) -> bool:
            offsets = markers - complex(box.x() + box.width() / 2, box.y() + box.height() / 2)
            is_under = (np.abs(offsets.real) < box.width() / 2 + 3) & (
                np.abs(offsets.imag) < box.height() / 2 + 3
            )
            return self.rect().contains(box) and not taken.intersects(box) and not is_under.any()

        rows = (
            np.flatnonzero(is_seen)[: 10 * _MOST_NAMES]
            if is_close
            else np.flatnonzero(is_urgent)[:_MOST_NAMES]
        )
        ground = QColor(colours.surface)
        ground.setAlpha(215)
        for row in rows.tolist():
            if not (point := points.get(int(self._ids[row]))):
                continue
            width, height = metrics.horizontalAdvance(point.name) + 4, metrics.height() - 2
            x, y, gap = int(at[row].real), int(at[row].imag), size // 2 + 3
            corners = (
                (x + gap, y - height // 2),
                (x - gap - width, y - height // 2),
                (x - width // 2, y - gap - height),
                (x - width // 2, y + gap),
            )
            boxes = (QRect(*corner, width, height) for corner in corners)
            if box := next(filter(is_clear, boxes), None):
                taken += box
                painter.fillRect(box, ground)
                painter.setPen(QColor(colours.text if is_urgent[row] else colours.muted))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, point.name)

    def resizeEvent(self, event: Any) -> None:
        if self._is_fitted:
            self.fit()

    def _point_at(self, at: complex) -> int | None:
        distances = np.abs(self.pixels(self._places) - at)
        return int(self._ids[distances.argmin()]) if len(distances) and distances.min() <= _REACH_PX else None

    def _outline_at(self, event: QMouseEvent) -> Outline | None:
        at, rule = event.position(), Qt.FillRule.OddEvenFill
        return next(
            (each for each in self.plan.outlines if self._polygon(each.corners()).containsPoint(at, rule)),
            None,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = _complex(event)
        if point_id := self._point_at(self._pressed):
            self._session.select([point_id])
        if self.is_arranging:
            self._dragged = point_id or self._outline_at(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = _complex(event)
        if self._pressed is None:
            point_id, session = self._point_at(at), self._session
            standing = session.assessment.standings.get(point_id or 0)
            tip = (
                f"{session.site.points[standing.point_id].name}: {standing.state.label}\n{standing.reason}".strip()
                if standing
                else ""
            )
            return QToolTip.showText(event.globalPosition().toPoint(), plain_tip(tip), self)
        moved_m, self._pressed = (at - self._pressed).conjugate() / self._px_per_m, at
        if self._dragged:
            self._drag_m += moved_m
        else:
            self._centre, self._is_fitted = self._centre - moved_m, False
        return self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged and abs(self._drag_m) * self._px_per_m > 2:
            if isinstance(self._dragged, Outline):
                self.placed.emit(self._dragged.pit.id, self._dragged.origin + self._drag_m)
            else:
                self._places[self._ids == self._dragged] += self._drag_m
                self.placed.emit(self._dragged, self.plan.places[self._dragged] + self._drag_m)
        self._pressed, self._dragged, self._drag_m = None, None, 0j

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if point_id := self._point_at(_complex(event)):
            self.point_opened.emit(point_id)
        else:
            outline = self._outline_at(event)
            self.pit_opened.emit(outline.pit.id if outline else None)
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(
            1.0015 ** event.angleDelta().y(), _complex(event) - complex(self.width(), self.height()) / 2
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows pan, or move the selected point while arranging; + and - zoom."""
        step, selected = _KEY_STEPS.get(Qt.Key(event.key())), self._session.selected
        if step and self.is_arranging and selected:
            self.placed.emit(selected[0], self.plan.places[selected[0]] + step)
        elif step:
            self._centre, self._is_fitted = self._centre + 40 * step / self._px_per_m, False
            self.update()
        elif event.text() in ("+", "=", "-"):
            self._zoom(0.8 if event.text() == "-" else 1.25, 0j)
        else:
            super().keyPressEvent(event)

    def _zoom(self, factor: float, about_px: complex) -> None:
        px_per_m = float(np.clip(self._px_per_m * factor, 1e-3, 200))
        self._centre += about_px.conjugate() * (1 / self._px_per_m - 1 / px_per_m)
        self._px_per_m, self._is_fitted = px_per_m, False
        self.update()


def _complex(event: QMouseEvent | QWheelEvent) -> complex:
    return complex(event.position().x(), event.position().y())
