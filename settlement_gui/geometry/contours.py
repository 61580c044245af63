"""Contours of settlement, drawn only between points that were read.

Neighbouring points are joined into triangles, and the ground is taken as flat across each. A triangle
is dropped if it is too long to trust, or if it crosses a pit. Nothing is smoothed or extrapolated.
"""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats
from settlement_gui.geometry.rings import coordinates, polygon

# Sections stand 20 to 30 m apart. This joins each to the next, and leaves a gap where one is missing.
LONGEST_SIDE_M = 35.0
_WALL_MARGIN_M = 0.5  # a triangle may touch the wall, but not reach this far into the pit
_MOST_LEVELS = 7  # more shades of one colour cannot be told apart
_FINEST_STEP_MM = 1.0  # finer than this, contours would draw the survey's noise

Indices = NDArray[np.int64]


class Mesh:
    def __init__(self, places: Places, triangles: Indices) -> None:
        self.places = places
        self.triangles = triangles  # rows of `places`, each anticlockwise
        self._rim = _rim_of(triangles, len(places))

    @classmethod
    def joining(cls, places: Places, groups: Indices, pits: Sequence[Places]) -> "Mesh":
        """Places of different groups are never joined, and those of a negative group are left out."""
        rows = np.flatnonzero(groups >= 0)
        triangles = rows[_supported_triangles(places[rows], pits)]
        return cls(places, triangles[np.ptp(groups[triangles], axis=1) == 0])

    def among(self, is_known: NDArray[np.bool_]) -> "Mesh":
        """With a hole around each place that has no value."""
        return Mesh(self.places, self.triangles[is_known[self.triangles].all(axis=1)])

    def rings_above(self, values: Floats, level: float) -> list[Places]:
        """Around all the ground whose value is at least `level`. Holes run against their surrounds."""
        count = len(self.places)
        is_above = values >= level

        def on_side(first: Indices, second: Indices) -> Indices:
            """A number for the place where a side passes the level. A corner has that of its side to itself."""
            return np.minimum(first, second) * count + np.maximum(first, second)

        # The level enters and leaves each triangle that it cuts, with the higher ground on its left.
        starts = self.triangles.ravel()
        ends = np.roll(self.triangles, -1, axis=1).ravel()
        falls = is_above[starts] & ~is_above[ends]
        rises = ~is_above[starts] & is_above[ends]
        tails = on_side(starts[falls], ends[falls])
        heads = on_side(starts[rises], ends[rises])

        # The rim of the mesh closes the rings.
        starts, ends = self._rim[is_above[self._rim].any(axis=1)].T
        tails = np.append(tails, on_side(starts, np.where(is_above[starts], starts, ends)))
        heads = np.append(heads, on_side(ends, np.where(is_above[ends], ends, starts)))

        walk, ring_ends = _walked(tails.tolist(), heads.tolist())
        first, second = np.divmod(np.array(walk, np.int64), count)
        rise = np.where(first == second, 1, values[second] - values[first])
        share = np.clip((level - values[first]) / rise, 0, 1)
        along = self.places[first] + share * (self.places[second] - self.places[first])
        return np.split(along, ring_ends)[:-1]


def _walked(tails: list[int], heads: list[int]) -> tuple[list[int], list[int]]:
    """Follows steps from tail to head. Returns the rings end to end, and where each one stops."""
    onward: dict[int, list[int]] = {}
    for tail, head in zip(tails, heads, strict=True):
        onward.setdefault(tail, []).append(head)
    walk: list[int] = []
    ring_ends = []
    for node in tails:
        if onward[node]:
            while onward[node]:
                walk.append(node)
                node = onward[node].pop()
            ring_ends.append(len(walk))
    return walk, ring_ends


def _supported_triangles(places: Places, pits: Sequence[Places]) -> Indices:
    cloud = shapely.multipoints(coordinates(places))
    shapes = shapely.get_parts(shapely.delaunay_triangles(cloud))
    corners = (shapely.get_coordinates(shapes) @ np.array([1, 1j])).reshape(-1, 4)
    is_kept = np.abs(np.diff(corners)).max(axis=1, initial=0) <= LONGEST_SIDE_M
    if pits:
        floors = shapely.buffer([polygon(pit) for pit in pits], -_WALL_MARGIN_M)
        is_kept[shapely.STRtree(shapes).query(floors, "intersects")[1]] = False
    corners = corners[is_kept, :3]
    order = places.argsort()
    triangles = order[places[order].searchsorted(corners)]
    is_clockwise = ((corners[:, 1] - corners[:, 0]).conj() * (corners[:, 2] - corners[:, 0])).imag < 0
    return np.where(is_clockwise[:, None], triangles[:, ::-1], triangles)


def _rim_of(triangles: Indices, count: int) -> Indices:
    """The sides that belong to one triangle only, as pairs of corners."""
    starts = triangles.ravel()
    ends = np.roll(triangles, -1, axis=1).ravel()
    is_shared = np.isin(starts * count + ends, ends * count + starts)
    return np.column_stack([starts, ends])[~is_shared]


def round_step(least: float) -> float:
    """The least of 1, 2, 5, 10, 20 ... (or their tenths) that is at least this."""
    decade = 10.0 ** np.floor(np.log10(least))
    return next(float(factor * decade) for factor in (1, 2, 5, 10) if factor * decade >= least)


def contour_levels(greatest_mm: float) -> Floats:
    """Round levels from one step up to the greatest settlement."""
    step_mm = round_step(max(greatest_mm / (_MOST_LEVELS + 1), _FINEST_STEP_MM))
    return step_mm * np.arange(1, min(max(greatest_mm // step_mm, 1), _MOST_LEVELS) + 1)
