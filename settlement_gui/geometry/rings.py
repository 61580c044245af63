"""Closed lines through scattered places: a pit's wall from the points on it, or a building's from its own."""

import numpy as np
import shapely

from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats

_SAME_PLACE_M = 0.05  # two instruments on one mark
_LEAST_GAIN_M = 1e-6  # so that rounding cannot keep a search going


def coordinates(places: Places) -> Floats:
    """As shapely takes them."""
    return np.column_stack([places.real, places.imag])


def places_of(shape: shapely.Geometry) -> Places:
    return shapely.get_coordinates(shape) @ np.array([1, 1j])


def rings_of(area: shapely.Geometry) -> list[Places]:
    """Surrounds run anticlockwise, and holes clockwise."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    if not len(rings):
        return []
    return np.split(places_of(rings), shapely.get_num_coordinates(rings).cumsum()[:-1])


def polygon(corners: Places) -> shapely.Polygon:
    return shapely.Polygon(coordinates(corners))


def contains(corners: Places, place: complex) -> bool:
    return bool(shapely.contains_xy(polygon(corners), place.real, place.imag))


def is_simple(corners: Places) -> bool:
    """Whether they enclose an area, with no side crossing another."""
    return len(corners) >= 3 and polygon(corners).is_valid


def shortest_ring(places: Places) -> Places:
    """The places in the order of a short round trip, whatever their names. It follows re-entrant corners."""
    _cells, firsts = np.unique(np.round(places / _SAME_PLACE_M), return_index=True)
    places = places[firsts]
    hull = np.array(list(dict.fromkeys(places_of(shapely.multipoints(coordinates(places)).convex_hull))))
    return _untangled(_with_inserted(hull, places[~np.isin(places, hull)]))


def _with_inserted(ring: Places, waiting: Places) -> Places:
    """Takes in the place that costs the least detour, until none is left."""
    while len(waiting):
        following = np.roll(ring, -1)
        detours_m = np.abs(waiting[:, None] - ring) + np.abs(waiting[:, None] - following)
        detours_m -= np.abs(following - ring)
        taken, side = divmod(int(detours_m.argmin()), len(ring))
        ring = np.insert(ring, side + 1, waiting[taken])
        waiting = np.delete(waiting, taken)
    return ring


def _untangled(ring: Places) -> Places:
    """Reverses any stretch that shortens the ring (the 2-opt rule), which leaves no two sides crossing."""
    while True:
        following = np.roll(ring, -1)
        lengths_m = np.abs(following - ring)
        swapped_m = np.abs(ring[:, None] - ring) + np.abs(following[:, None] - following)
        gains_m = np.triu(lengths_m[:, None] + lengths_m - swapped_m, 2)
        first, last = divmod(int(gains_m.argmax()), len(ring))
        if gains_m[first, last] < _LEAST_GAIN_M:
            return ring
        ring = np.concatenate([ring[: first + 1], ring[last:first:-1], ring[last + 1 :]])


def corners_of(ring: Places, tolerance_m: float) -> Places:
    """Without the places that lie on a straight run."""
    if len(ring) < 3:
        return ring
    farthest = int(np.abs(ring - ring.mean()).argmax())  # surely a corner, and the ends are always kept
    ring = np.roll(ring, -farthest)
    run = shapely.LineString(coordinates(np.append(ring, ring[0])))
    return places_of(run.simplify(tolerance_m, preserve_topology=False))[:-1]
