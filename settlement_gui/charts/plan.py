"""Where pits and points stand on the site plan, in metres. It is schematic where there are no coordinates."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS, Pit, Point
from settlement_gui.domain.snapshot import Snapshot

_PLACED = "plan/"  # dragged positions are for the eye alone, and never feed a calculation such as tilt
_STEP_M = 5.0
_GAP_M = 11.0
_ASPECT = 3.8  # of the space that the window gives the plan
_INSIDE = (Item.STRUT_FORCE, Item.ANCHOR_FORCE, Item.COLUMN)


@dataclass(frozen=True)
class Outline:
    """Positions are complex numbers, x + iy. The pit's own frame runs along its wall and out from it."""

    pit: Pit
    origin: complex
    along: complex  # of length one
    out: complex
    length_m: float
    width_m: float

    def at(self, along_m: float, out_m: float) -> complex:
        return self.origin + self.along * along_m + self.out * out_m

    def corners(self, margin_m: float = 0) -> list[complex]:
        ends, sides = (-margin_m, self.length_m + margin_m), (margin_m, -self.width_m - margin_m)
        return [self.at(ends[i], sides[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]

    @property
    def strong_zone_m(self) -> float:
        return STRONG_ZONE_DEPTHS * (self.pit.depth_m or 0)


@dataclass(frozen=True)
class Plan:
    outlines: Sequence[Outline]
    places: dict[int, complex]  # by point id
    is_schematic: bool


def placement(thing_id: int, place: complex) -> Setting:
    """Where the user has dragged a point, or a pit's corner."""
    return Setting(f"{_PLACED}{thing_id}", [round(place.real, 2), round(place.imag, 2)])


def site_plan(site: Snapshot) -> Plan:
    def dragged(thing_id: int) -> complex | None:
        place = site.stored.get(f"{_PLACED}{thing_id}")
        return complex(*place) if place else None

    by_pit: dict[int, list[Point]] = {pit_id: [] for pit_id in site.pits}
    for point in site.points.values():
        by_pit[point.pit_id].append(point)
    layouts = {pit_id: _own_layout(site.pits[pit_id], points) for pit_id, points in paced(by_pit.items())}
    surveyed = {
        point.id: complex(point.x_m, point.y_m)
        for point in site.points.values()
        if point.x_m is not None and point.y_m is not None
    }
    # Pits without coordinates are set out in rows, below those that have them.
    sizes = {pit_id: _extent(*layout) for pit_id, layout in layouts.items()}
    widths = [(high - low).real for low, high in sizes.values()] or [0.0]
    height_m = max(((high - low).imag for low, high in sizes.values()), default=0)
    rows = min(
        range(1, len(widths) + 1),
        key=lambda n: max(math.ceil(len(widths) / n) * np.mean(widths), n * height_m * _ASPECT),
    )
    row_m = math.ceil(len(widths) / rows) * max(widths)
    left = min((place.real for place in surveyed.values()), default=0)
    x, top, tallest = left, min((place.imag - 4 * _GAP_M for place in surveyed.values()), default=0), 0.0
    outlines, places = [], {}
    for pit_id, (length_m, width_m, own) in paced(layouts.items()):
        frame = _fitted_frame([(own[p.id], surveyed[p.id]) for p in by_pit[pit_id] if p.id in surveyed])
        if frame is None:
            low, high = sizes[pit_id]
            if x > left and x - left + (high - low).real > row_m + 1:
                x, top, tallest = left, top - tallest, 0.0
            frame = complex(x - low.real, top - high.imag), 1 + 0j, 1j
            x, tallest = x + (high - low).real, max(tallest, (high - low).imag)
        origin = dragged(pit_id)
        outline = Outline(
            site.pits[pit_id], frame[0] if origin is None else origin, frame[1], frame[2], length_m, width_m
        )
        outlines.append(outline)
        for point_id, place in own.items():
            moved = dragged(point_id)
            places[point_id] = (
                surveyed.get(point_id, outline.at(place.real, place.imag)) if moved is None else moved
            )
    return Plan(outlines, places, len(surveyed) < len(site.points))


def _own_layout(pit: Pit, points: Sequence[Point]) -> tuple[float, float, dict[int, complex]]:
    """A pit's length and width, and its points along and out from its wall. Ground points stand in their sections."""
    first_m = min((point.chainage_m for point in points if point.chainage_m is not None), default=0)
    last_m = max((point.chainage_m for point in points if point.chainage_m is not None), default=0)
    start_m = 0 if first_m >= 0 and last_m <= (pit.length_m or 200) else first_m - _STEP_M
    sections: dict[tuple[Item, str], list[Point]] = defaultdict(list)
    rows: dict[Item, list[Point]] = defaultdict(list)
    for point in points:
        if point.item is Item.GROUND and point.section:
            sections[point.item, point.section].append(point)
        elif not (point.item.is_settlement and point.chainage_m is not None and point.distance_m is not None):
            rows[point.item].append(point)
    length_m = max(
        pit.length_m or max(60.0, 2 * _STEP_M * len(sections), 3 * np.sqrt(len(points)) * _STEP_M),
        last_m - start_m,
    )
    per_row = max(1, int(length_m / _STEP_M))
    own = {
        p.id: complex(p.chainage_m - start_m, p.distance_m)
        for p in points
        if p.chainage_m is not None and p.distance_m is not None
    }
    for column, members in enumerate(sections.values()):
        for row, point in enumerate(members, 1):
            along_m = (
                (column + 0.5) * length_m / len(sections)
                if point.chainage_m is None
                else point.chainage_m - start_m
            )
            own[point.id] = complex(along_m, row * _STEP_M if point.distance_m is None else point.distance_m)
    # Instruments fill the pit row by row, and other settlement points line its far side.
    inside = [point for item, members in rows.items() if not item.is_settlement for point in members]
    outside = [point for item, members in rows.items() if item.is_settlement for point in members]
    inside.sort(key=lambda point: point.item in _INSIDE)
    width_m = max(pit.width_m or 25.0, (-(-len(inside) // per_row) + 2.5) * _STEP_M)
    for members, out_m in ((inside, -_STEP_M), (outside, -width_m - _STEP_M)):
        for place, point in enumerate(members):
            own[point.id] = complex(
                (place % per_row + 0.5) * length_m / min(per_row, len(members)),
                out_m - place // per_row * _STEP_M,
            )
    return float(length_m), width_m, own


def _extent(length_m: float, width_m: float, own: dict[int, complex]) -> tuple[complex, complex]:
    places = np.array([0, complex(length_m, -width_m), *own.values()])
    margin = complex(_GAP_M, _GAP_M * 0.6)
    return complex(places.real.min(), places.imag.min()) - margin, complex(
        places.real.max(), places.imag.max()
    ) + margin


def _fitted_frame(pairs: Sequence[tuple[complex, complex]]) -> tuple[complex, complex, complex] | None:
    """The origin and axes that best carry a pit's own frame onto surveyed coordinates, mirrored if need be."""
    if len(pairs) < 2:
        return None
    own, surveyed = np.array(pairs).T
    fits = [
        (np.vdot(each - each.mean(), surveyed - surveyed.mean()), each.mean(), out)
        for each, out in ((own, 1j), (own.conj(), -1j))
    ]
    turn, middle, out = max(fits, key=lambda fit: round(abs(fit[0]), 6))
    along = complex(turn / abs(turn)) if abs(turn) else 1 + 0j
    return complex(surveyed.mean() - along * middle), along, along * out
