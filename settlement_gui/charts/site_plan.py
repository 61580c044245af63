"""The site plan: pits, points by state, contours, arrows and labels, laid out for any sheet."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.backdrop import Backdrop, site_backdrop, true_extent
from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.drawing import Area, DrawingSheet, Shape, Strokes, closed
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.key import DrawingKey, KeyEntry, line_entry
from settlement_gui.charts.lettering import Lettering
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.charts.plan_figures import HIDDEN, UNJUDGED, PlanFigures, measured_figures
from settlement_gui.charts.plan_labels import PlanLabels
from settlement_gui.charts.plan_movement import Arrows, Contours, is_on_sheet, wall_arrows
from settlement_gui.charts.symbols import scale_and_north, state_entry, state_symbols
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed, short_date
from settlement_gui.domain.outline import Places
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.layout import OutlineSource, PlanLayout, site_layout
from settlement_gui.geometry.sections import GROUND_ITEMS

_MARGIN = 2.2  # in text sizes, round a fitted plan, for the labels of its outermost points
_SYMBOL_M = 4.0  # symbols grow with the scale as if they were this wide, between the two sizes below
_SYMBOL_SIZES = (0.45, 0.85)  # in text sizes
_FEW_ALARMS = 40  # so few are drawn large at any scale
_LOW_SHEET = 24  # in text sizes; a lower sheet has room only for the warnings among its notes
_ZONE_OPACITY = 0.07
_RING = np.exp(2j * np.pi * np.linspace(0, 1, 25))


class Layer(Flag):
    CONTOURS = auto()
    ARROWS = auto()
    NAMES = auto()
    VALUES = auto()
    ZONE = auto()
    KEY = auto()


USUAL_LAYERS = ~Layer.ZONE


@dataclass(frozen=True, eq=False)
class Plan:
    site: Snapshot = field(default_factory=Snapshot)
    layout: PlanLayout = field(default_factory=PlanLayout)
    figures: PlanFigures = PlanFigures(np.zeros(0, np.int8))
    pit_id: int | None = None  # the one that is shown; none for the whole site
    layers: Layer = USUAL_LAYERS
    backdrop: Backdrop | None = None
    left_off: Sequence[tuple[Point, State | None]] = ()  # points that would be shown, but have no position
    view: Places | None = None  # what must be in view, if not the whole pit or site

    @property
    def title(self) -> str:
        pit = self.site.pits[self.pit_id].name if self.pit_id else ""
        day = self.figures.day.isoformat() if self.figures.day else ""
        if self.figures.is_forecast and day:
            day = _("Forecast for {day}").format(day=day)
        simulated = _("(simulated data)") if self.site.settings.simulated else ""
        return " · ".join(
            filter(None, [_("Plan"), self.site.settings.title, pit, f"{day} {simulated}".strip()])
        )

    @cached_property
    def _is_of_pit(self) -> NDArray[np.bool_]:
        return self.layout.pit_ids == self.pit_id if self.pit_id else np.ones(len(self.layout.spots), bool)

    @cached_property
    def is_shown(self) -> NDArray[np.bool_]:
        return self._is_of_pit & (self.figures.marks != HIDDEN)

    @cached_property
    def contours(self) -> Contours | None:
        return (
            Contours.of(self.layout, self.figures, self._is_of_pit) if Layer.CONTOURS in self.layers else None
        )

    @cached_property
    def arrows(self) -> list[Arrows]:
        return (
            list(wall_arrows(self.layout, self.figures, self.is_shown)) if Layer.ARROWS in self.layers else []
        )

    @cached_property
    def _warnings(self) -> list[str]:
        """What even the barest plan must say."""
        warnings = []
        if self.figures.is_forecast and self.figures.day:
            warnings.append(_("As forecast for {day}.").format(day=short_date(self.figures.day)))
        elif self.figures.is_forecast:
            warnings.append(_("There is no forecast."))
        if self.figures.is_by_total:
            warnings.append(_("While it plays, points are judged by their totals alone."))
        if self.layout.is_schematic(self.pit_id):
            warnings.append(_("Schematic plan."))
        left_off = [(point, state) for point, state in self.left_off if self.pit_id in (None, point.pit_id)]
        if left_off:
            warnings.append(
                _("Points with no position, and so not shown: {count}.").format(count=len(left_off))
            )
        if urgent := [point.name for point, state in left_off if state and state.level]:
            message = _("Of those, at a trigger level: {count} ({names}).")
            warnings.append(message.format(count=len(urgent), names=listed(urgent, 3)))
        return warnings

    @cached_property
    def notes(self) -> list[str]:
        notes = list(self._warnings)
        if Layer.VALUES in self.layers and Layer.NAMES in self.layers:
            has_both_ways = any(self.is_shown[row] for row in self.layout.read_both_ways)
            both_ways = _("V is vertical, and H into the pit.") if has_both_ways else ""
            notes.append(f"{_('Figures are totals in mm.')} {both_ways}".strip())
        if any(
            shape.source is OutlineSource.PROPOSED and self.pit_id in (None, shape.pit.id)
            for shape in self.layout.pits
        ):
            notes.append(_("A dashed outline is proposed from the wall-top points."))
        return notes

    def key(self, sheet: DrawingSheet) -> DrawingKey:
        if Layer.KEY not in self.layers:
            return DrawingKey(sheet, [], self._warnings)
        marks = set(self.figures.marks[self.is_shown].tolist())
        entries: list[KeyEntry] = [
            state_entry(sheet, self.site.settings, state) for state in State if state.rank in marks
        ]
        if self.contours:
            entries.append(self.contours.key_entry(sheet))
        entries += [arrows.key_entry(sheet) for arrows in self.arrows]
        if Layer.ZONE in self.layers and any(shape.strong_zone for shape in self.layout.pits):
            text = _("Within {share:g} H of the wall").format(share=STRONG_ZONE_DEPTHS)
            entries.append(
                line_entry(sheet, text, role_colour(MarkRole.READING, sheet.is_dark), sheet.hairline, True)
            )
        is_low = sheet.height < _LOW_SHEET * sheet.text_size
        below = DrawingKey(sheet, entries, self._warnings if is_low else self.notes)
        beside = DrawingKey(sheet, entries, self.notes, is_beside=True)
        if beside.height > sheet.height:
            return below
        return max(below, beside, key=lambda key: self._fitted_in(sheet, key.room).scale)

    @cached_property
    def _extent(self) -> Places:
        if self.view is not None:
            return self.view
        places = self.layout.extent(self.pit_id)
        if self.backdrop and (self.layout.is_schematic(self.pit_id) or not len(places)):
            return np.append(places, self.backdrop.extent)
        return places

    def _fitted_in(self, sheet: DrawingSheet, room: complex) -> Frame:
        margin = min(_MARGIN * sheet.text_size, room.imag / 20) if self.view is None else 0
        return Frame.around(self._extent, room, margin)

    def fitted(self, sheet: DrawingSheet) -> Frame:
        return self._fitted_in(sheet, self.key(sheet).room)

    def shapes(self, sheet: DrawingSheet) -> list[Shape]:
        frame = self.fitted(sheet)
        beneath = self.backdrop.shapes(sheet, frame) if self.backdrop else []
        return beneath + self.shapes_in(sheet, frame)

    def shapes_in(self, sheet: DrawingSheet, frame: Frame, selected: Collection[int] = ()) -> list[Shape]:
        """Without the backdrop, which the window keeps as an image."""
        key = self.key(sheet)
        lettering = Lettering(sheet)
        key.reserve(lettering)
        at = frame.to_sheet(self.layout.places)
        is_seen = self.is_shown & is_on_sheet(sheet, at)
        size = float(np.clip(frame.scale * _SYMBOL_M / sheet.text_size, *_SYMBOL_SIZES)) * sheet.text_size
        chosen = [
            row
            for point_id in selected
            if (row := self.layout.rows.get(point_id)) is not None and is_seen[row]
        ]

        shapes: list[Shape] = []
        if self.contours:
            shapes += self.contours.shapes(sheet, frame)
        shapes += self._ground(sheet, frame, lettering)
        for arrows in self.arrows:
            shapes += arrows.shapes(sheet, frame, lettering)
        shapes += self._points(sheet, at, is_seen, size, lettering)
        rings = list(at[chosen, None] + _RING * (size / 2 + sheet.text_size / 3))
        shapes.append(Strokes(rings, role_colour(MarkRole.READING, sheet.is_dark), 2 * sheet.hairline))
        if not self.layout.is_schematic(self.pit_id):
            shapes += scale_and_north(sheet, lettering, key.room, frame.scale)
        labels = PlanLabels(self.site, self.layout, self.figures, sheet, frame, lettering)
        labels.name_pits()
        if Layer.NAMES in self.layers:
            labels.name_points(is_seen, chosen, Layer.VALUES in self.layers)
        return [*shapes, *lettering.shapes(), *key.shapes()]

    def _ground(self, sheet: DrawingSheet, frame: Frame, lettering: Lettering) -> Iterator[Shape]:
        ink = inks(sheet.is_dark)
        opacity = 0.5 if self.backdrop else 1
        if Layer.ZONE in self.layers:
            zones = [frame.to_sheet(ring) for shape in self.layout.pits for ring in shape.strong_zone]
            yield Area(zones, role_colour(MarkRole.READING, sheet.is_dark), _ZONE_OPACITY)
            if Layer.KEY in self.layers:
                yield Strokes(zones, role_colour(MarkRole.READING, sheet.is_dark), sheet.hairline, True)
        footprints = [frame.to_sheet(corners) for corners in self.layout.buildings.values()]
        for footprint in footprints:
            lettering.keep_clear_of_line(footprint)
        yield Area(footprints, ink.building, opacity)
        yield Strokes(footprints, ink.muted, sheet.hairline)
        for shape in self.layout.pits:
            wall = [closed(frame.to_sheet(shape.corners))]
            yield Area(wall, ink.floor, opacity)
            if self.pit_id not in (None, shape.pit.id):
                yield Strokes(
                    wall, ink.faint, sheet.hairline, is_dashed=shape.source is OutlineSource.PROPOSED
                )
            elif shape.source is OutlineSource.SCHEMATIC:
                yield Strokes(wall, ink.muted, sheet.hairline)
            else:
                lettering.keep_clear_of_line(wall[0])
                yield Strokes(
                    wall, ink.wall, 1.8 * sheet.hairline, is_dashed=shape.source is OutlineSource.PROPOSED
                )

    def _points(
        self, sheet: DrawingSheet, at: Places, is_seen: NDArray[np.bool_], size: float, lettering: Lettering
    ) -> Iterator[Shape]:
        """The most urgent on top. A label may cover the specks of a whole site's quiet points, and nothing else."""
        is_crowded = size <= _SYMBOL_SIZES[0] * sheet.text_size
        is_urgent = is_seen & (self.figures.marks <= State.YELLOW.rank)
        urgent_size = _SYMBOL_SIZES[1] * sheet.text_size if is_urgent.sum() <= _FEW_ALARMS else size
        for state in (None, *reversed(State)):
            places = at[is_seen & (self.figures.marks == (state.rank if state else UNJUDGED))]
            own_size = urgent_size if state and state.level else size
            if len(places):
                yield from state_symbols(sheet, self.site.settings, state, places, own_size)
            if state and state.level:
                lettering.keep_clear(places, own_size * 0.9, bars_leaders=True)
            elif not is_crowded:
                lettering.keep_clear(places, own_size / 2)


def left_off_plan(layout: PlanLayout, states: Mapping[int, State]) -> list[tuple[Point, State]]:
    """The most urgent first."""
    found = [
        (point, states[point.id])
        for point in layout.unplaced
        if states.get(point.id, State.RETIRED) is not State.RETIRED
    ]
    return sorted(found, key=lambda pair: pair[1].rank)


def site_plan(
    site: Snapshot,
    states: Mapping[int, State],
    pit_id: int | None = None,
    items: Collection[Item] | None = None,
) -> Plan:
    """For a report, on the snapshot's day. For more pits of one site, `replace(plan, pit_id=...)` is quicker."""
    backdrop = site_backdrop(site)
    layout = site_layout(site, true_extent(site, backdrop))
    if items:
        states = {
            point_id: state for point_id, state in states.items() if site.points[point_id].item in items
        }
    plan = Plan(site, layout, measured_figures(site, layout, states), pit_id, backdrop=backdrop)
    if items and not set(items) & set(GROUND_ITEMS):
        plan = replace(plan, layers=plan.layers & ~Layer.CONTOURS)
    return replace(plan, left_off=left_off_plan(layout, states))
