"""The plan on screen: drag to pan, scroll to zoom, click to select. A tool may take over the clicks."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from settlement_gui.charts.drawing import Drawing, DrawingSheet, Shape, line
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.painting import paint_shapes
from settlement_gui.charts.plan_labels import amount_text
from settlement_gui.charts.site_plan import Plan
from settlement_gui.domain.jobs import Progress, counted
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.geometry.layout import PitShape
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.geometry.rings import contains
from settlement_gui.ui.drawings.view import DrawingView
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_tip

REACH_PX = 9  # of a click
_SLIP_PX = 4  # a press that moves less than this is still a click
_KEY_STEP_PX = 40
_KEY_ZOOM = 1.25
_WHEEL_ZOOM = 1.0015  # for each eighth of a degree
_REST_MS = 120  # the backdrop is drawn afresh once the view has been still for this long
_MOST_SELECTED = 20  # that are ringed and named
ARROW_KEYS = {Qt.Key.Key_Left: -1 + 0j, Qt.Key.Key_Right: 1 + 0j, Qt.Key.Key_Up: -1j, Qt.Key.Key_Down: 1j}


class Tool:
    """What the mouse and the keys do while the plan is being edited. Places are on the site."""

    def click(self, place: complex) -> None: ...

    def grab(self, place: complex) -> bool:
        """Whether a drag from here is the tool's. Otherwise it pans."""
        return False

    def drag(self, place: complex) -> None: ...

    def drop(self, place: complex) -> None: ...

    def press(self, key: Qt.Key) -> bool:
        """Whether the key was the tool's."""
        return False

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> Iterable[Shape]:
        return ()


class PlanView(DrawingView):
    point_opened = Signal(object)  # its id
    pit_opened = Signal(object)  # its id, or None for the whole site

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setMouseTracking(True)
        self.offer(_("Show all of it"), self.fit, "Home")
        self.plan = Plan()
        self.tool: Tool | None = None
        self.pointer: complex | None = None  # on the site
        self._chosen_frame: Frame | None = None  # none while the plan is fitted to the view
        self._pressed_at: complex | None = None
        self._has_moved = False
        self._is_tool_dragging = False
        self._backdrop: tuple[QImage, Frame] | None = None
        self._backdrop_job: Job | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._draw_backdrop)
        session.selection_changed.connect(self.update)
        session.opened.connect(self.fit)

    def show_plan(self, plan: Plan) -> None:
        old = self.plan
        self.plan = plan
        if plan.pit_id != old.pit_id:
            self._chosen_frame = None
        if plan.backdrop is not old.backdrop:
            self._backdrop = None
            if self.tool:
                self.show_backdrop()
        self.show_drawing(plan)
        self._view_changed()

    def use(self, tool: Tool | None) -> None:
        """The view holds still under a tool, whatever its edits do to the plan's extent."""
        self.tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        if tool:
            self.look_through(self.frame)
            self.setFocus()
        self.update()

    # The view

    @property
    def frame(self) -> Frame:
        return self._chosen_frame or self.plan.fitted(self.sheet())

    def look_through(self, frame: Frame | None) -> None:
        self._chosen_frame = frame
        self._view_changed()

    def fit(self) -> None:
        self.look_through(None)

    def show_backdrop(self) -> None:
        """Goes to the site drawing if none of it is in view, as when it lies on another grid."""
        if backdrop := self.plan.backdrop:
            places = self.frame.to_sheet(backdrop.extent)
            is_beside = places.real.max() < 0 or places.real.min() > self.width()
            if is_beside or places.imag.max() < 0 or places.imag.min() > self.height():
                self.look_through(
                    Frame.around(backdrop.extent, complex(self.width(), self.height()), REACH_PX)
                )

    def for_print(self) -> Drawing:
        """What is in view."""
        if self._chosen_frame is None:
            return self.plan
        room = self.plan.key(self.sheet()).room
        return replace(self.plan, view=self._chosen_frame.to_site(line(0, room)))

    def _view_changed(self) -> None:
        self.update()
        if self.plan.backdrop:
            self._rest.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._view_changed()

    # Painting

    def paint(self, painter: QPainter) -> None:
        sheet = self.sheet()
        frame = self.frame
        if self._backdrop:
            image, drawn_in = self._backdrop
            size = image.deviceIndependentSize()
            corners = frame.to_sheet(drawn_in.to_site(line(0, complex(size.width(), size.height()))))
            painter.drawImage(QRectF(*(QPointF(corner.real, corner.imag) for corner in corners)), image)
        paint_shapes(painter, self.plan.shapes_in(sheet, frame, self.session.selected[:_MOST_SELECTED]))
        if self.tool:
            paint_shapes(painter, self.tool.shapes(sheet, frame))

    def _draw_backdrop(self) -> None:
        """In a worker, since a CAD drawing may have a hundred thousand lines. Meanwhile the last image is stretched."""
        backdrop = self.plan.backdrop
        sheet = self.sheet()
        frame = self.frame
        ratio = self.devicePixelRatioF()
        size = self.size() * ratio
        if backdrop is None or (
            self._backdrop and self._backdrop[1] == frame and self._backdrop[0].size() == size
        ):
            return

        def draw(progress: Progress) -> QImage:
            image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                paint_shapes(painter, counted(backdrop.shapes(sheet, frame), progress))
            return image

        def show(image: QImage) -> None:
            if self.plan.backdrop is backdrop:
                self._backdrop = image, frame
                self.update()

        if self._backdrop_job:
            self._backdrop_job.cancel()
        self._backdrop_job = self.session.work("", draw, show)

    # What is under the pointer

    def point_at(self, place: complex) -> Point | None:
        """Of several on one mark, the most urgent."""
        gaps_px = np.abs(self.plan.layout.places - place) * self.frame.scale
        rows = np.flatnonzero(self.plan.is_shown & (gaps_px <= REACH_PX))
        if not len(rows):
            return None
        row = rows[np.lexsort((self.plan.figures.marks[rows], gaps_px[rows].round()))[0]]
        return self.plan.layout.spots[row].point

    def pit_at(self, place: complex) -> PitShape | None:
        return next((shape for shape in self.plan.layout.pits if contains(shape.corners, place)), None)

    def _tip(self, point: Point) -> str:
        plan = self.plan
        row = plan.layout.rows[point.id]
        lines = [f"{point.name} · {point.item.label}"]
        values = plan.figures.values
        if values is not None and np.isfinite(values[row]):
            lines.append(amount_text(plan.site, point.item, values[row], names_mm=True))
        standing = self.session.assessment.standings.get(point.id)
        if standing and plan.figures.marks[row] == standing.state.rank and not plan.figures.is_forecast:
            lines += [plan.site.settings.name_of(standing.state), standing.reason]
        distance_m, chainage_m = site_geometry(plan.site).positions[point.id]
        if distance_m is not None and chainage_m is not None:
            message = _("{distance:z.1f} m from the wall, at chainage {chainage:.1f} m")
            lines.append(message.format(distance=distance_m, chainage=chainage_m))
        return "\n".join(filter(None, lines))

    # The mouse and the keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.RightButton:
            return
        self._pressed_at = _position(event)
        self._has_moved = False
        self._is_tool_dragging = bool(self.tool and self.tool.grab(self.frame.to_site(self._pressed_at)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = _position(event)
        self.pointer = self.frame.to_site(at)
        if self._pressed_at is None and self.tool:
            self.update()
        elif self._pressed_at is None:
            point = self.point_at(self.pointer)
            QToolTip.showText(
                event.globalPosition().toPoint(), plain_tip(self._tip(point)) if point else "", self
            )
        elif self._has_moved or abs(at - self._pressed_at) > _SLIP_PX:
            self._has_moved = True
            if self.tool and self._is_tool_dragging:
                self.tool.drag(self.pointer)
                self.update()
            else:
                self.look_through(self.frame.shifted(at - self._pressed_at))
            self._pressed_at = at

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        self._pressed_at = None
        place = self.frame.to_site(_position(event))
        if self._has_moved:
            if self.tool and self._is_tool_dragging:
                self.tool.drop(place)
        elif self.tool:
            self.tool.click(place)
        elif point := self.point_at(place):
            is_added = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            kept = self.session.selected if is_added else []
            self.session.select(list(dict.fromkeys([*kept, point.id])))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = self.frame.to_site(_position(event))
        if self.tool:
            self.tool.press(Qt.Key.Key_Return)
        elif point := self.point_at(place):
            self.session.select([point.id])
            self.point_opened.emit(point.id)
        else:
            shape = self.pit_at(place)
            self.pit_opened.emit(shape.pit.id if shape else None)
            self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look_through(self.frame.zoomed(_WHEEL_ZOOM ** event.angleDelta().y(), _position(event)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows pan, and + and - zoom."""
        key = Qt.Key(event.key())
        if self.tool and self.tool.press(key):
            self.update()
        elif key in ARROW_KEYS:
            self.look_through(self.frame.shifted(-_KEY_STEP_PX * ARROW_KEYS[key]))
        elif event.text() in ("+", "=", "-"):
            factor = 1 / _KEY_ZOOM if event.text() == "-" else _KEY_ZOOM
            self.look_through(self.frame.zoomed(factor, self.frame.middle))
        else:
            super().keyPressEvent(event)


def _position(event: QMouseEvent | QWheelEvent) -> complex:
    return complex(event.position().x(), event.position().y())
