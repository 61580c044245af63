"""Each pit's outline, stored or proposed, and each point's distance from the wall and chainage."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.outline import Outline, place_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.rings import corners_of, is_simple, polygon, shortest_ring

WALL_ITEMS = (Item.WALL_TOP_VERTICAL, Item.WALL_TOP_HORIZONTAL, Item.WALL_DEFLECTION)

_FEWEST_WALL_POINTS = 4
_MOST_WALL_POINTS = 300  # more are thinned out, since the search grows with the cube of their number
_WALL_WIDTH_M = 1.2  # marks on one straight capping beam stray this far from a line
_NARROWEST_PIT_M = 4.0  # points along one wall only enclose a sliver, which is no pit
_FARTHEST_M = 5000.0  # from the middle of a pit's points; coordinates beyond that are a slip, such as 0, 0


class Position(NamedTuple):
    distance_m: float | None  # out from the wall; negative inside the pit
    chainage_m: float | None


@dataclass(frozen=True, eq=False)
class SiteGeometry:
    outlines: Mapping[int, Outline]  # by pit id
    proposed: frozenset[int]  # the pits whose outlines come from their wall-top points, and are not stored
    points: Mapping[int, Sequence[Point]]  # by pit id
    positions: Mapping[int, Position]  # of every point, by its id

    def apart_m(self, first: Point, second: Point) -> float | None:
        """By coordinates, else by position along and out from the wall. None if that is not known."""
        here = place_of(first)
        there = place_of(second)
        if here is None or there is None:
            here = self._along_and_out(first)
            there = self._along_and_out(second)
        return None if here is None or there is None else abs(here - there)

    def _along_and_out(self, point: Point) -> complex | None:
        distance_m, chainage_m = self.positions[point.id]
        return None if chainage_m is None else complex(chainage_m, distance_m or 0)


_known: WeakKeyDictionary[Snapshot, SiteGeometry] = WeakKeyDictionary()


def site_geometry(site: Snapshot) -> SiteGeometry:
    """Worked out once for each snapshot."""
    if site not in _known:
        _known[site] = _worked_out(site)
    return _known[site]


def _worked_out(site: Snapshot) -> SiteGeometry:
    points: dict[int, list[Point]] = defaultdict(list, {pit_id: [] for pit_id in site.pits})
    for point in site.points.values():
        points[point.pit_id].append(point)
    outlines = {outline.pit_id: outline for outline in site.records(Outline) if _is_sound(outline)}
    proposed = set()
    positions: dict[int, Position] = {}
    for pit_id, members in points.items():
        if pit_id not in outlines and (proposal := proposed_outline(pit_id, members)):
            outlines[pit_id] = proposal
            proposed.add(pit_id)
        positions |= _positions(members, outlines.get(pit_id))
    return SiteGeometry(outlines, frozenset(proposed), dict(points), positions)


def _is_sound(outline: Outline) -> bool:
    """One that this program did not write may not be."""
    return bool(np.isfinite(outline.corners).all() and outline.sides.all() and is_simple(outline.corners))


def _positions(points: Sequence[Point], outline: Outline | None) -> dict[int, Position]:
    """A distance that was entered stands, since a tape beats a drawing. Chainages all share the outline's zero."""
    positions = {point.id: Position(point.distance_m, point.chainage_m) for point in points}
    surveyed = surveyed_places(points)
    if outline and surveyed:
        found = outline.locate(np.array(list(surveyed.values())))
        rows = zip(surveyed, found.distance_m.tolist(), found.chainage_m.tolist(), strict=True)
        for point, distance_m, chainage_m in rows:
            entered_m = point.distance_m
            positions[point.id] = Position(distance_m if entered_m is None else entered_m, chainage_m)
    return positions


def surveyed_places(points: Sequence[Point]) -> dict[Point, complex]:
    """The coordinates of one pit's points, without any that lie far from the rest."""
    places = {point: place for point in points if (place := place_of(point)) is not None}
    if not places:
        return {}
    middle = complex(np.sort(list(places.values()))[len(places) // 2])
    return {point: place for point, place in places.items() if abs(place - middle) <= _FARTHEST_M}


def proposed_outline(pit_id: int, points: Sequence[Point]) -> Outline | None:
    """Through the points on a pit's wall that have coordinates. None if they do not enclose a pit."""
    places = (place for point, place in surveyed_places(points).items() if point.item in WALL_ITEMS)
    return _outline_through(pit_id, tuple(dict.fromkeys(places)))


@lru_cache(maxsize=256)
def _outline_through(pit_id: int, places: tuple[complex, ...]) -> Outline | None:
    if len(places) < _FEWEST_WALL_POINTS:
        return None
    step = math.ceil(len(places) / _MOST_WALL_POINTS)
    corners = corners_of(shortest_ring(np.array(places[::step])), _WALL_WIDTH_M)
    if not is_simple(corners) or polygon(corners).buffer(-_NARROWEST_PIT_M / 2).is_empty:
        return None
    if not polygon(corners).exterior.is_ccw:
        corners = corners[::-1]
    nearest_first_point = int(np.abs(corners - places[0]).argmin())
    return Outline.through(pit_id, np.roll(corners, -nearest_first_point))
