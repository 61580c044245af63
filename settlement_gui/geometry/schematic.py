"""A stand-in layout for a pit that has no outline: a rectangle, with its points in their sections and rows.

Within a pit, places are along its first wall and out from it, so the pit itself lies below zero.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.outline import Places, place_of
from settlement_gui.domain.site import Pit, Point

_STEP_M = 5.0  # between points whose places are not known
_MARGIN_M = 11 + 6.6j  # kept clear beside, and above and below, each pit's points
_ASPECT = 2.6  # width over height, between that of the Overview's plan and that of a page
# What is drawn for a pit whose size is not given.
_LEAST_LENGTH_M = 60.0
_USUAL_WIDTH_M = 25.0
_LONGEST_PIT_M = 200.0  # a greater chainage is that of a route, and does not start at this pit's corner


class PitAxes(NamedTuple):
    """Where a pit's own axes lie on the plan."""

    origin: complex
    along: complex = 1
    out: complex = 1j

    def to_plan(self, places: Places) -> Places:
        return self.origin + self.along * places.real + self.out * places.imag


@dataclass(frozen=True, eq=False)
class Schematic:
    corners: Places
    points: Sequence[Point]
    places: Places

    @property
    def box(self) -> tuple[complex, complex]:
        """Its bottom left corner, and its size."""
        places = np.append(self.corners, self.places)
        low = complex(places.real.min(), places.imag.min()) - _MARGIN_M
        return low, complex(places.real.max(), places.imag.max()) + _MARGIN_M - low

    def fitted_axes(self) -> PitAxes | None:
        """The one that best carries its places onto its points' coordinates, mirrored if need be."""
        pairs = [
            (own, place)
            for point, own in zip(self.points, self.places.tolist(), strict=True)
            if (place := place_of(point)) is not None
        ]
        if len(pairs) < 2:
            return None
        own, surveyed = np.array(pairs).T
        fits = [
            (np.vdot(side - side.mean(), surveyed - surveyed.mean()), side.mean(), out)
            for side, out in ((own, 1j), (own.conj(), -1j))
        ]
        turn, middle, out = max(fits, key=lambda fit: round(abs(fit[0]), 6))
        along = complex(turn / abs(turn)) if abs(turn) else 1 + 0j
        return PitAxes(complex(surveyed.mean() - along * middle), along, along * out)


def is_taped(point: Point) -> bool:
    return point.chainage_m is not None and point.distance_m is not None


def schematic(pit: Pit, points: Sequence[Point]) -> Schematic:
    chainages_m = [point.chainage_m for point in points if point.chainage_m is not None] or [0.0]
    is_from_corner = min(chainages_m) >= 0 and max(chainages_m) <= (pit.length_m or _LONGEST_PIT_M)
    start_m = 0 if is_from_corner else min(chainages_m) - _STEP_M

    sections: dict[str, list[Point]] = defaultdict(list)
    inside = []
    outside = []
    places = {}
    for point in points:
        if point.item is Item.GROUND and point.section:
            sections[point.section].append(point)
        elif not point.item.is_settlement:
            inside.append(point)
        elif is_taped(point):
            places[point] = complex((point.chainage_m or 0) - start_m, point.distance_m or 0)
        else:
            outside.append(point)

    roomy_m = _STEP_M * max(2 * len(sections), 3 * math.sqrt(len(points)))
    length_m = max(pit.length_m or max(_LEAST_LENGTH_M, roomy_m), max(chainages_m) - start_m)
    for column, row in enumerate(sections.values()):
        for number, point in enumerate(row, 1):
            along_m = (column + 0.5) * length_m / len(sections)
            if point.chainage_m is not None:
                along_m = point.chainage_m - start_m
            places[point] = complex(
                along_m, number * _STEP_M if point.distance_m is None else point.distance_m
            )

    # Instruments fill the pit row by row, and other settlement points line its far side.
    per_row = max(1, int(length_m / _STEP_M))
    spare_rows = 2.5  # for the pit's name
    width_m = max(pit.width_m or _USUAL_WIDTH_M, (math.ceil(len(inside) / per_row) + spare_rows) * _STEP_M)
    inside.sort(key=lambda point: point.item.is_force or point.item is Item.COLUMN)
    for members, out_m in ((inside, -_STEP_M), (outside, -width_m - _STEP_M)):
        for number, point in enumerate(members):
            row_number, column = divmod(number, per_row)
            along_m = (column + 0.5) * length_m / min(per_row, len(members))
            places[point] = complex(along_m, out_m - row_number * _STEP_M)
    corners = np.array([0, length_m, complex(length_m, -width_m), complex(0, -width_m)])
    return Schematic(corners, points, np.array([places[point] for point in points], complex))


def axes_in_rows(pits: Sequence[Schematic], top_left: complex) -> Iterator[PitAxes]:
    """Sets them out like words on a page, in as many rows as best fill the plan."""
    boxes = [pit.box for pit in pits]
    if not boxes:
        return
    sizes = np.array([size for _low, size in boxes])

    def room_m(rows: int) -> float:
        return max(math.ceil(len(pits) / rows) * sizes.real.mean(), rows * sizes.imag.max() * _ASPECT)

    per_row = math.ceil(len(pits) / min(range(1, len(pits) + 1), key=room_m))
    corner = top_left
    for first in range(0, len(pits), per_row):
        left = corner
        for low, size in boxes[first : first + per_row]:
            yield PitAxes(left - size.imag * 1j - low)
            left += size.real
        corner -= sizes[first : first + per_row].imag.max() * 1j
