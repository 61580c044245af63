"""The site plan: pits, points by state, contours, arrows and labels, laid out for any sheet."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.backdrop import Backdrop, site_backdrop
from settlement_gui.charts.chart import Role
from settlement_gui.charts.drawing import Area, Shape, Sheet, Strokes, closed
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.lettering import AROUND, Key, KeyEntry, Lettering, line_entry
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.charts.plan_figures import HIDDEN, UNJUDGED, Figures, measured_figures
from settlement_gui.charts.plan_movement import Arrows, Contours, is_on_sheet
from settlement_gui.charts.symbols import scale_and_north, state_entry, state_symbols
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.outline import Places
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.layout import Layout, PitShape, Source, site_layout
from settlement_gui.geometry.sections import GROUND_ITEMS

_MARGIN = 2.2  # in text sizes, round a fitted plan, for the labels of its outermost points
_SYMBOL_M = 4.0  # symbols grow with the scale as if they were this wide, between the two sizes below
_SYMBOL_SIZES = (0.45, 0.95)  # in text sizes
_FEW_ALARMS = 40  # so few are drawn large at any scale
_MOST_LABELS = 120
_ROOM_FOR_A_NAME = (
    40  # in square text sizes of sheet for each point in view; with less, quiet points go unnamed
)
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
    layout: Layout = field(default_factory=Layout)
    figures: Figures = Figures(np.zeros(0, np.int8))
    pit_id: int | None = None  # the one that is shown; none for the whole site
    layers: Layer = USUAL_LAYERS
    backdrop: Backdrop | None = None
    left_off: Sequence[tuple[Point, State | None]] = ()  # points that would be shown, but have no position
    view: Places | None = None  # what must be in view, if not the whole pit or site

    @property
    def title(self) -> str:
        subject = self.site.pits[self.pit_id].name if self.pit_id else self.site.settings.title
        day = self.figures.day.isoformat() if self.figures.day else ""
        if self.figures.is_forecast and day:
            day = _("Forecast for {day}").format(day=day)
        simulated = _("(simulated data)") if self.site.settings.simulated else ""
        return " · ".join(filter(None, [_("Plan"), subject, f"{day} {simulated}".strip()]))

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
    def arrows(self) -> Arrows | None:
        return Arrows.of(self.layout, self.figures, self.is_shown) if Layer.ARROWS in self.layers else None

    @cached_property
    def _warnings(self) -> list[str]:
        """What even the barest plan must say."""
        warnings = [_("Schematic plan.")] if self.layout.is_schematic(self.pit_id) else []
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
        if any(
            shape.source is Source.PROPOSED and self.pit_id in (None, shape.pit.id)
            for shape in self.layout.pits
        ):
            notes.append(_("A dashed outline is proposed from the wall-top points."))
        if self.figures.is_by_total:
            notes.append(_("While it plays, points are judged by their totals alone."))
        return notes

    def key(self, sheet: Sheet) -> Key:
        if Layer.KEY not in self.layers:
            return Key(sheet, [], self._warnings)
        marks = set(self.figures.marks[self.is_shown].tolist())
        entries: list[KeyEntry] = [
            state_entry(sheet, self.site.settings, state) for state in State if state.rank in marks
        ]
        if self.contours:
            entries.append(self.contours.key_entry(sheet))
        if self.arrows:
            entries += self.arrows.key_entries(sheet)
        if Layer.ZONE in self.layers and any(shape.strong_zone for shape in self.layout.pits):
            text = _("Within {share:g} H of the wall").format(share=STRONG_ZONE_DEPTHS)
            entries.append(
                line_entry(sheet, text, role_colour(Role.READING, sheet.is_dark), sheet.hairline, True)
            )
        return Key(sheet, entries, self.notes)

    def fitted(self, sheet: Sheet) -> Frame:
        places = self.layout.extent(self.pit_id) if self.view is None else self.view
        is_unmapped = self.layout.is_schematic(self.pit_id) and self.view is None
        if self.backdrop and (is_unmapped or not len(places)):
            places = np.append(places, self.backdrop.extent)
        margin = _MARGIN * sheet.text_size if self.view is None else 0
        size = complex(sheet.width, sheet.height - self.key(sheet).height)
        return Frame.around(places, size, min(margin, size.imag / 16))

    def shapes(self, sheet: Sheet) -> list[Shape]:
        frame = self.fitted(sheet)
        beneath = self.backdrop.shapes(sheet, frame) if self.backdrop else []
        return beneath + self.shapes_in(sheet, frame)

    def shapes_in(self, sheet: Sheet, frame: Frame, selected: Collection[int] = ()) -> list[Shape]:
        """Without the backdrop, which the window keeps as an image."""
        key = self.key(sheet)
        foot = sheet.height - key.height
        lettering = Lettering(sheet)
        lettering.keep_clear_of_box(foot * 1j, complex(sheet.width, sheet.height))
        at = frame.to_sheet(self.layout.places)
        is_seen = self.is_shown & is_on_sheet(sheet, at)
        size = self._symbol_size(sheet, frame, is_seen)
        chosen = [
            row
            for point_id in selected
            if (row := self.layout.rows.get(point_id)) is not None and is_seen[row]
        ]

        shapes: list[Shape] = []
        if self.contours:
            shapes += self.contours.shapes(sheet, frame)
        shapes += self._ground(sheet, frame)
        if self.arrows:
            shapes += self.arrows.shapes(sheet, frame, lettering)
        shapes += self._points(sheet, at, is_seen, size, lettering)
        rings = list(at[chosen, None] + _RING * (size / 2 + sheet.text_size / 3))
        shapes.append(Strokes(rings, role_colour(Role.READING, sheet.is_dark), 2 * sheet.hairline))
        if not self.layout.is_schematic(self.pit_id):
            shapes += scale_and_north(sheet, lettering, foot, frame.scale, has_north=True)
        self._name_pits(sheet, frame, lettering)
        if Layer.NAMES in self.layers:
            self._name_points(sheet, at, is_seen, chosen, size, lettering)
        return [*shapes, *lettering.shapes(), *key.shapes()]

    def _ground(self, sheet: Sheet, frame: Frame) -> Iterator[Shape]:
        ink = inks(sheet.is_dark)
        opacity = 0.5 if self.backdrop else 1
        if Layer.ZONE in self.layers:
            zones = [frame.to_sheet(ring) for shape in self.layout.pits for ring in shape.strong_zone]
            yield Area(zones, role_colour(Role.READING, sheet.is_dark), _ZONE_OPACITY)
            if Layer.KEY in self.layers:
                yield Strokes(zones, role_colour(Role.READING, sheet.is_dark), sheet.hairline, True)
        footprints = [frame.to_sheet(corners) for corners in self.layout.buildings.values()]
        yield Area(footprints, ink.building, opacity)
        yield Strokes(footprints, ink.muted, sheet.hairline)
        for source in Source:
            walls = [
                closed(frame.to_sheet(shape.corners)) for shape in self.layout.pits if shape.source is source
            ]
            yield Area(walls, ink.floor, opacity)
            if source is Source.SCHEMATIC:
                yield Strokes(walls, ink.muted, sheet.hairline)
            else:
                yield Strokes(walls, ink.wall, 2 * sheet.hairline, is_dashed=source is Source.PROPOSED)

    def _symbol_size(self, sheet: Sheet, frame: Frame, is_seen: NDArray[np.bool_]) -> float:
        least, greatest = np.multiply(_SYMBOL_SIZES, sheet.text_size)
        return float(np.clip(frame.scale * _SYMBOL_M, least, greatest))

    def _points(
        self, sheet: Sheet, at: Places, is_seen: NDArray[np.bool_], size: float, lettering: Lettering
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
                lettering.keep_clear(places, own_size)
            elif not is_crowded:
                lettering.keep_clear(places, own_size / 2)

    def _name_pits(self, sheet: Sheet, frame: Frame, lettering: Lettering) -> None:
        ink = inks(sheet.is_dark)
        for shape in self.layout.pits:
            width = np.ptp(shape.corners.real) * frame.scale
            needed = sheet.text_width(shape.pit.name)
            if width > needed:
                scale = 1.4 if width > 8 * needed and shape.source is not Source.SCHEMATIC else 1
                spots = (frame.to_sheet(spot) for spot in _name_spots(shape))
                any(
                    lettering.put(shape.pit.name, spot, ink.muted, (0, *AROUND), scale=scale, is_backed=False)
                    for spot in spots
                )
        for (_pit_id, name), corners in self.layout.buildings.items():
            if np.ptp(corners.real) * frame.scale > sheet.text_width(name) / 2:
                lettering.put(
                    name, frame.to_sheet(corners[:-1].mean()), ink.muted, (0, *AROUND), is_backed=False
                )

    def _name_points(
        self,
        sheet: Sheet,
        at: Places,
        is_seen: NDArray[np.bool_],
        chosen: list[int],
        size: float,
        lettering: Lettering,
    ) -> None:
        """The selected ones first, then the most urgent. Quiet points are named only where there is room for most."""
        ink = inks(sheet.is_dark)
        marks = self.figures.marks
        is_roomy = sheet.width * sheet.height / sheet.text_size**2 > _ROOM_FOR_A_NAME * is_seen.sum() / 4
        is_roomy = is_roomy and size > _SYMBOL_SIZES[0] * sheet.text_size
        is_urgent = marks <= State.YELLOW.rank
        rows = np.flatnonzero(is_seen if is_roomy else is_seen & is_urgent)
        amounts = (
            np.zeros(len(marks))
            if self.figures.values is None
            else np.nan_to_num(np.abs(self.figures.values))
        )
        rows = rows[np.lexsort((-amounts[rows], marks[rows]))]
        named = set()
        for row in [*chosen, *rows[:_MOST_LABELS].tolist()]:
            spot = self.layout.spots[row]
            if (spot.point.name, spot.place) in named:  # the vertical and the horizontal of one mark
                continue
            named.add((spot.point.name, spot.place))
            is_prominent = bool(is_urgent[row]) or row in chosen
            gap = max(size, sheet.text_size * 0.9 * is_prominent) / 2 + sheet.text_size / 4
            gaps = (gap, gap + sheet.line_height) if is_prominent else (gap,)
            text = self._label(row) if is_prominent else spot.point.name
            lettering.put(
                text, at[row], ink.text if is_prominent else ink.muted, gaps=gaps, is_backed=is_prominent
            )

    def _label(self, row: int) -> str:
        point = self.layout.spots[row].point
        values = self.figures.values
        if Layer.VALUES not in self.layers or values is None or np.isnan(values[row]):
            return point.name
        return f"{point.name} {amount_text(self.site, point.item, values[row])}"


def amount_text(site: Snapshot, item: Item, value: float, names_mm: bool = False) -> str:
    """A movement in the project's sign. Millimetres go without saying, unless asked for."""
    shown = site.shown_sign(item) * value
    figure = f"{shown:z.0f}" if abs(shown) >= 100 or item.is_force else f"{shown:z.1f}"
    return figure if item.unit == "mm" and not names_mm else f"{figure} {item.limit_unit}"


def _name_spots(shape: PitShape) -> list[complex]:
    """Where a pit's name may stand, best first. A schematic pit keeps its far side free for it."""
    if shape.source is Source.SCHEMATIC:
        return [0.75 * shape.corners[2:].mean() + 0.25 * shape.corners[:2].mean()]
    return [shape.middle, *(shape.middle + (shape.corners[:8] - shape.middle) / 8)]


def left_off_plan(layout: Layout, states: Mapping[int, State]) -> list[tuple[Point, State]]:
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
    layout = site_layout(site)
    if items:
        states = {
            point_id: state for point_id, state in states.items() if site.points[point_id].item in items
        }
    plan = Plan(site, layout, measured_figures(site, layout, states), pit_id, backdrop=site_backdrop(site))
    if items and not set(items) & set(GROUND_ITEMS):
        plan = replace(plan, layers=plan.layers & ~Layer.CONTOURS)
    return replace(plan, left_off=left_off_plan(layout, states))
