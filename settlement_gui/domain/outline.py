"""A pit's wall on plan, and where a place stands in relation to it.

A place is a complex number, easting + i northing, in metres.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Point

if TYPE_CHECKING:
    from settlement_gui.domain.snapshot import Snapshot

Places = NDArray[np.complex128]

# Beyond a corner the way in is towards that corner. Closer than this, as on the capping beam, a point
# moves with the side that it stands on, and a survey error of centimetres would swing that direction.
_ON_THE_WALL_M = 1.0


class WallPositions(NamedTuple):
    """A row for each place."""

    distance_m: Floats  # out from the nearest part of the wall; negative inside the pit
    chainage_m: Floats  # of that part
    inward: Places  # the direction into the pit, of length one


@dataclass(frozen=True)
class Outline(Record, kind="outline", identity=("pit_id",)):
    """Chainage starts at the first corner and runs towards the second, either way round."""

    pit_id: int
    corners_m: tuple[tuple[float, float], ...]  # easting and northing; the last joins the first

    @classmethod
    def through(cls, pit_id: int, corners: Iterable[complex]) -> Self:
        """To the millimetre, and without a corner that repeats the next one."""
        rounded = [(round(float(corner.real), 3), round(float(corner.imag), 3)) for corner in corners]
        following = rounded[1:] + rounded[:1]
        pairs = zip(rounded, following, strict=True)
        return cls(pit_id, tuple(corner for corner, after in pairs if corner != after))

    @property
    def corners(self) -> Places:
        return np.array([complex(*corner) for corner in self.corners_m])

    @property
    def sides(self) -> Places:
        """From each corner to the next."""
        return np.roll(self.corners, -1) - self.corners

    @property
    def perimeter_m(self) -> float:
        return float(np.abs(self.sides).sum())

    def _normals(self) -> Places:
        """Each side's direction into the pit."""
        sides = self.sides
        is_anticlockwise = ((self.corners - self.corners[0]).conj() * sides).imag.sum() > 0
        return sides / np.abs(sides) * (1j if is_anticlockwise else -1j)

    def _corner_chainages_m(self) -> Floats:
        lengths_m = np.abs(self.sides)
        return lengths_m.cumsum() - lengths_m

    def locate(self, places: Places) -> WallPositions:
        sides = self.sides
        from_corners = places[:, None] - self.corners
        shares = np.clip((from_corners / sides).real, 0, 1)
        from_sides = from_corners - shares * sides
        side = np.abs(from_sides).argmin(axis=1)
        rows = np.arange(len(places))
        from_wall = from_sides[rows, side]
        gap_m = np.abs(from_wall)
        # Seen from inside, the corners go once round the compass. Seen from outside, they turn back.
        turns = np.angle(np.roll(from_corners, -1, axis=1) * from_corners.conj()).sum(axis=1)
        outward_sign = np.where(np.abs(turns) > np.pi, -1, 1)
        radial = -outward_sign * from_wall / np.maximum(gap_m, _ON_THE_WALL_M)
        return WallPositions(
            outward_sign * gap_m,
            self._corner_chainages_m()[side] + shares[rows, side] * np.abs(sides[side]),
            np.where(gap_m > _ON_THE_WALL_M, radial, self._normals()[side]),
        )

    def places_at(self, chainage_m: Floats, distance_m: Floats) -> Places:
        """Square to the wall at each chainage."""
        chainage_m = chainage_m % self.perimeter_m
        starts_m = self._corner_chainages_m()
        side = starts_m.searchsorted(chainage_m, "right") - 1
        along = self.sides[side] / np.abs(self.sides[side])
        on_wall = self.corners[side] + along * (chainage_m - starts_m[side])
        return on_wall - self._normals()[side] * distance_m


def place_of(point: Point) -> complex | None:
    """Its coordinates, if it has both."""
    if point.x_m is None or point.y_m is None:
        return None
    return complex(point.x_m, point.y_m)


def outline_of(site: "Snapshot", pit_id: int) -> Outline | None:
    """The one that was stored, never one that is only proposed."""
    return next((outline for outline in site.records(Outline) if outline.pit_id == pit_id), None)


def inward_bearing_deg(outline: Outline, place: complex) -> float:
    """The direction into the pit, clockwise from north."""
    inward = outline.locate(np.array([place])).inward[0]
    return float(np.degrees(np.arctan2(inward.real, inward.imag)) % 360)
