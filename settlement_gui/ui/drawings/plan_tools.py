"""Tools that edit the plan with the mouse: outlines, the drawing's scale, and points' places."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PySide6.QtCore import Qt

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.drawing import Dots, DrawingSheet, Shape, Strokes, closed, line
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.lettering import Lettering
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places, place_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.geometry.layout import OutlineSource, placement
from settlement_gui.ui.drawings.plan_view import ARROW_KEYS, REACH_PX, PlanView, Tool
from settlement_gui.workflows import underlay

_MOST_LABELS = 12  # of the site drawing, that are shown round the pointer
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Editing(Tool):
    """`say` shows what to do next, and `close` puts the tool away."""

    def __init__(self, view: PlanView, say: Callable[[str], object], close: Callable[[], object]) -> None:
        self.view = view
        self.session = view.session
        self.say = say
        self.close = close

    def finish(self) -> None:
        self.close()

    def press(self, key: Qt.Key) -> bool:
        if key in _ENTER:
            self.finish()
        elif key == Qt.Key.Key_Escape:
            self.close()
        return key in (*_ENTER, Qt.Key.Key_Escape)

    @property
    def reach_m(self) -> float:
        return REACH_PX / self.view.frame.scale

    def snapped(self, place: complex) -> complex:
        """To the middle of a labelled symbol on the site drawing, or else to a vertex, if one is within reach."""
        backdrop = self.view.plan.backdrop
        if not (backdrop and backdrop.linework):
            return place
        drawn = backdrop.underlay.from_site(place)
        for places in (backdrop.linework.symbols, backdrop.linework.places):
            if len(places):
                nearest = complex(backdrop.underlay.to_site(places[np.abs(places - drawn).argmin()]))
                if abs(nearest - place) <= self.reach_m:
                    return nearest
        return place

    def drawing_labels(self, sheet: DrawingSheet, frame: Frame) -> list[Shape]:
        """The site drawing's own words near the pointer, which the plan otherwise leaves out."""
        backdrop = self.view.plan.backdrop
        if not (backdrop and backdrop.linework) or self.view.pointer is None:
            return []
        places = backdrop.underlay.to_site(backdrop.linework.label_places)
        lettering = Lettering(sheet)
        for row in np.abs(places - self.view.pointer).argsort()[:_MOST_LABELS]:
            text = backdrop.linework.labels[row].text
            lettering.put(
                text, frame.to_sheet(places[row]), inks(sheet.is_dark).muted, gaps=(sheet.text_size / 3,)
            )
        return lettering.shapes()


def _sketch(sheet: DrawingSheet, places: Places, handles: Places) -> Iterator[Shape]:
    colour = role_colour(MarkRole.READING, sheet.is_dark)
    yield Strokes([places], colour, 2 * sheet.hairline)
    yield Dots(handles, colour, 0.6 * sheet.text_size)
    yield Dots(handles[:1], colour, sheet.text_size)  # where chainage starts


class DrawOutline(Editing):
    """A click adds a corner, after the last or on the side that was clicked. A corner can be dragged."""

    def begin(self, pit: Pit, corners: Sequence[complex] = ()) -> None:
        self._pit = pit
        self._corners = list(corners)
        self._held = len(corners) - 1  # the corner that was last touched
        self._is_adjusting = bool(len(corners))
        if self._is_adjusting:
            self.say(
                _("Drag a corner, or click to add one. Delete removes the last one touched, and Enter saves.")
            )
        else:
            self.say(
                _("Click each corner of {pit} in turn, from where chainage starts. Enter saves.").format(
                    pit=pit.name
                )
            )

    def grab(self, place: complex) -> bool:
        gaps_m = [abs(corner - place) for corner in self._corners]
        if min(gaps_m, default=np.inf) > self.reach_m:
            return False
        self._held = int(np.argmin(gaps_m))
        return True

    def drag(self, place: complex) -> None:
        self._corners[self._held] = self.snapped(place)

    def click(self, place: complex) -> None:
        if self.grab(place):
            if self._held == 0 and len(self._corners) >= 3 and not self._is_adjusting:
                self.finish()
            return
        self._held = len(self._corners)
        if self._is_adjusting and len(self._corners) >= 3:
            corners = np.array(self._corners)
            following = np.roll(corners, -1)
            detours_m = np.abs(place - corners) + np.abs(place - following) - np.abs(following - corners)
            self._held = int(detours_m.argmin()) + 1
        self._corners.insert(self._held, self.snapped(place))

    def press(self, key: Qt.Key) -> bool:
        if key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete) and self._corners:
            del self._corners[self._held]
            self._held = max(self._held - 1, 0)
            return True
        return super().press(key)

    def finish(self) -> None:
        try:
            self.session.edit(underlay.outline_saved(self._pit.id, line(*self._corners)))
        except Refusal as refusal:
            self.say(str(refusal))
        else:
            self.close()

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> Iterator[Shape]:
        corners = line(*self._corners)
        if self._is_adjusting or self.view.pointer is None:
            path = closed(corners)
        else:
            path = np.append(corners, self.view.pointer)
        return _sketch(sheet, frame.to_sheet(path), frame.to_sheet(corners))


class PickOutline(DrawOutline):
    """Takes a closed line of the site drawing, which can then be adjusted."""

    def begin(self, pit: Pit, corners: Sequence[complex] = ()) -> None:
        super().begin(pit, corners)
        if not len(corners):
            self.say(_("Click the line of {pit}'s wall on the drawing.").format(pit=pit.name))

    def click(self, place: complex) -> None:
        backdrop = self.view.plan.backdrop
        if self._corners or not (backdrop and backdrop.linework):
            super().click(place)
            return
        drawn = backdrop.underlay
        linework = backdrop.linework
        reach = self.reach_m / abs(complex(*drawn.factor_m))
        self.session.work("", lambda _progress: linework.ring_near(drawn.from_site(place), reach), self._take)

    def _take(self, ring: Places | None) -> None:
        backdrop = self.view.plan.backdrop
        if self.view.tool is not self or backdrop is None:
            return
        if ring is None:
            self.say(_("No closed line is there. Click another, or draw the outline instead."))
        else:
            self.begin(self._pit, backdrop.underlay.to_site(ring).tolist())
            self.view.update()


class PickTwoPlaces(Editing):
    def begin(self, picked: Callable[[complex, complex], object]) -> None:
        self._picked = picked
        self._first: complex | None = None
        self.say(_("Click the first known point on the drawing."))

    def click(self, place: complex) -> None:
        if self._first is None:
            self._first = self.snapped(place)
            self.say(_("Click the second, as far from the first as you can."))
        else:
            self.close()
            self._picked(self._first, self.snapped(place))

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> Iterator[Shape]:
        yield from self.drawing_labels(sheet, frame)
        if self._first is not None:
            ends = frame.to_sheet(line(self._first, self.view.pointer or self._first))
            yield from _sketch(sheet, ends, ends[:1])


class PlacePoints(Editing):
    """Gives each of some points the coordinates of the next click."""

    def begin(self, points: Sequence[Point]) -> None:
        self._waiting = list(points)
        self._ask()

    def _ask(self) -> None:
        if not self._waiting:
            self.close()
            return
        point = self._waiting[0]
        message = _("Click where {name} ({item}) stands. Space passes over it. To go: {count}.")
        self.say(message.format(name=point.name, item=point.item.label, count=len(self._waiting)))

    def click(self, place: complex) -> None:
        place = self.snapped(place)
        point_id = self._waiting.pop(0).id
        self.session.edit(lambda site: underlay.points_placed({site.points[point_id]: place}))
        self._ask()

    def press(self, key: Qt.Key) -> bool:
        if key != Qt.Key.Key_Space:
            return super().press(key)
        self._waiting.pop(0)
        self._ask()
        return True

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> list[Shape]:
        return self.drawing_labels(sheet, frame)


class Arrange(Editing):
    """Moves what has no coordinates, for the eye alone."""

    def begin(self) -> None:
        self._held: tuple[int, complex, Places] | None = None  # its id, its anchor and its shape
        self._start = 0j
        self._shift = 0j
        self.say(
            _(
                "Drag a schematic pit, or a point that has no coordinates. No calculation uses where you put it."
            )
        )

    def grab(self, place: complex) -> bool:
        layout = self.view.plan.layout
        point = self.view.point_at(place)
        shape = self.view.pit_at(place)
        self._held = None
        self._start = place
        self._shift = 0j
        if point and place_of(point) is None:
            self.session.select([point.id])
            anchor = layout.spots[layout.rows[point.id]].place
            self._held = point.id, anchor, line(anchor)
        elif shape and shape.source is OutlineSource.SCHEMATIC and not point:
            self._held = shape.pit.id, complex(shape.corners[0]), closed(shape.corners)
        return self._held is not None

    def drag(self, place: complex) -> None:
        self._shift = place - self._start

    def drop(self, place: complex) -> None:
        if self._held:
            self._move(self._held[0], self._held[1] + place - self._start)
        self._held = None

    def press(self, key: Qt.Key) -> bool:
        """Arrows move the selected point by a metre."""
        layout = self.view.plan.layout
        spots = [
            layout.spots[layout.rows[point_id]]
            for point_id in self.session.selected[:1]
            if point_id in layout.rows
        ]
        if key in ARROW_KEYS and spots and place_of(spots[0].point) is None:
            self._move(spots[0].point.id, spots[0].place + ARROW_KEYS[key].conjugate())
            return True
        return super().press(key)

    def _move(self, thing_id: int, place: complex) -> None:
        self.session.edit(Edit(_("Arrange the plan"), [placement(thing_id, place)]))

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> Iterator[Shape]:
        if self._held and self._shift:
            places = frame.to_sheet(self._held[2] + self._shift)
            yield from _sketch(sheet, places, places[:1])
