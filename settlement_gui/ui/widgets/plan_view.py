"""The site plan: pits, their influence zones, and points by state. Drag to pan, scroll to zoom."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from settlement_gui.charts.plan import Outline, Plan
from settlement_gui.domain.alert import State
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_tip

_REACH_PX = 9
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
        self._ids, self._places = list[int](), np.zeros(0, complex)
        self._pressed: complex | None = None
        self._dragged: int | Outline | None = None
        self._drag_m = 0j

    def show_plan(self, plan: Plan, states: Mapping[int, State]) -> None:
        self.plan, self.states = plan, dict(states)
        self._ids = sorted(
            states.keys() & plan.places.keys(), key=lambda point_id: -states[point_id].rank
        )  # the urgent on top
        self._places = np.array([plan.places[point_id] for point_id in self._ids], complex)
        self.fit() if self._is_fitted and not self.is_arranging else self.update()

    def bounds(self) -> QRectF:
        """Of the pit in view, or of everything, in metres with y upward."""
        points = self._session.site.points
        outlines = [each for each in self.plan.outlines if self.only_pit in (None, each.pit.id)]
        corners = [corner for outline in outlines for corner in outline.corners(4)]
        is_shown = np.array(
            [each in points and self.only_pit in (None, points[each].pit_id) for each in self._ids], bool
        )
        places = np.concatenate([self._places[is_shown], corners or [0j]])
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
        return QPolygonF([QPointF(each.real, each.imag) for each in self.pixels(np.array(corners)).tolist()])

    def paintEvent(self, event: Any) -> None:
        colours, site = theme.colours(), self._session.site
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self.drawing:
                image, box = self.drawing
                painter.setOpacity(0.6)
                painter.drawImage(
                    self._polygon(
                        [complex(box.left(), box.top()), complex(box.right(), box.bottom())]
                    ).boundingRect(),
                    image,
                )
                painter.setOpacity(1)
            zone, floor = QColor(colours.accent), QColor(colours.grid)
            zone.setAlpha(22)
            floor.setAlpha(150 if self.drawing else 255)
            for outline in self.plan.outlines:
                shift = self._drag_m if self._dragged is outline else 0
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(zone)
                painter.drawPolygon(
                    self._polygon([corner + shift for corner in outline.corners(outline.strong_zone_m)])
                )
                painter.setPen(QPen(QColor(colours.muted), 1.2))
                painter.setBrush(floor)
                walls = self._polygon([corner + shift for corner in outline.corners()])
                painter.drawPolygon(walls)
                if (box := walls.boundingRect()).height() > 14:
                    name = self.fontMetrics().elidedText(
                        outline.pit.name, Qt.TextElideMode.ElideRight, int(box.width())
                    )
                    painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, name)
            size = int(np.clip(self._px_per_m * 7.5, 9, 22))
            sprites = {
                state: theme.state_icon(state, site.settings).pixmap(
                    *[size if state is State.NORMAL else max(size, 12)] * 2
                )
                for state in State
            }
            halves = {state: sprite.deviceIndependentSize().width() / 2 for state, sprite in sprites.items()}
            is_named = self._px_per_m > 6 or (self._px_per_m > 2.5 and len(self._ids) <= 30)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for point_id, at in zip(self._ids, self.pixels(self._places).tolist(), strict=True):
                at += (self._drag_m * self._px_per_m).conjugate() if self._dragged == point_id else 0
                if -40 < at.real < self.width() + 20 and -20 < at.imag < self.height() + 20:
                    state = self.states[point_id]
                    painter.drawPixmap(
                        QPointF(at.real - halves[state], at.imag - halves[state]), sprites[state]
                    )
                    if is_named and point_id in site.points:
                        painter.drawText(
                            QPointF(at.real + size / 2 + 2, at.imag + 4), site.points[point_id].name
                        )
            painter.setPen(QPen(QColor(colours.accent), 2))
            for at in (
                self.pixels(self.plan.places[each])
                for each in self._session.selected[:20]
                if each in self.plan.places
            ):
                painter.drawEllipse(QPointF(at.real, at.imag), size / 2 + 4, size / 2 + 4)

    def resizeEvent(self, event: Any) -> None:
        if self._is_fitted:
            self.fit()

    def _point_at(self, at: complex) -> int | None:
        distances = np.abs(self.pixels(self._places) - at)
        return self._ids[int(distances.argmin())] if len(distances) and distances.min() <= _REACH_PX else None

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
                self._places[self._ids.index(self._dragged)] += self._drag_m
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
