"""A structure's façades, found from where its points stand, and the damage that their movement suggests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import shapely

from settlement_gui.domain.building import ASSUMED_HEIGHT_M, Building, Category, Construction
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats, day_of
from settlement_gui.domain.site import SHORTEST_BAY_M, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry import damage
from settlement_gui.geometry.positions import site_geometry, surveyed_places
from settlement_gui.geometry.rings import coordinates, corners_of, places_of, shortest_ring

_WALL_WIDTH_M = 1.5  # studs on one wall, on its piers and in its bays, stray this far from a line
# A point that has missed the latest survey still counts, by the last survey that had it, for this long.
_MISSING_DAYS = 30


@dataclass(frozen=True, eq=False)
class Facade:
    points: Sequence[Point]  # from one end to the other
    along_m: Floats

    @property
    def name(self) -> str:
        return f"{self.points[0].name}–{self.points[-1].name}"


@dataclass(frozen=True, eq=False)
class FacadeProfile:
    """A façade on one day. The measures are plain ratios, and those that need three points are None with two."""

    facade: Facade
    day: date
    along_m: Floats  # of the points that were read
    movement_mm: Floats  # up is positive
    tilt: float
    angular_distortion: float | None = None
    span: damage.BeamSpan | None = None  # the one with the greatest deflection ratio
    horizontal_strain: float | None = None  # None: not known, and taken as zero
    strain: float | None = None
    category: Category | None = None
    is_screened: bool = False

    @property
    def deflection_ratio(self) -> float | None:
        return self.span.deflection_ratio if self.span else None

    @property
    def severity(self) -> tuple[float, float]:
        """A sort key: by category and strain, and then by slope.

        A steep façade that cannot be given a category is worse than a negligible one.
        """
        if self.category and self.category is not Category.NEGLIGIBLE:
            return self.category.rank, self.strain or 0
        return (0.5 if self.is_in_doubt else 0), max(self.tilt, self.angular_distortion or 0)

    @property
    def is_in_doubt(self) -> bool:
        """It is steep, and has too few points to show whether it bends."""
        return self.category is None and self.tilt >= damage.SCREEN_SLOPE


def worst_category(profiles: Iterable[FacadeProfile]) -> Category | None:
    """A building's. It is not called negligible while a façade is in doubt."""
    worst_first = sorted(profiles, key=lambda profile: profile.severity, reverse=True)
    return next(
        (profile.category for profile in worst_first if profile.category or profile.is_in_doubt), None
    )


def places_of_points(points: Sequence[Point]) -> dict[Point, complex]:
    """By coordinates, or by chainage and distance from the wall if more of the points have those."""
    taped = {
        point: complex(point.chainage_m, point.distance_m)
        for point in points
        if point.chainage_m is not None and point.distance_m is not None
    }
    return max(surveyed_places(points), taped, key=len)


def facades_of(points: Sequence[Point]) -> list[Facade]:
    """The straight walls around a building's points, re-entrant ones too."""
    placed = places_of_points(points)
    if len(placed) < 2:
        return []
    points = list(placed)
    places = np.array(list(placed.values()))
    hull = places_of(shapely.multipoints(coordinates(places)).convex_hull)
    outer = list(_sides(corners_of(np.array(list(dict.fromkeys(hull))), _WALL_WIDTH_M)))
    inner = [side for side in _sides(corners_of(shortest_ring(places), _WALL_WIDTH_M)) if side not in outer]
    found: dict[frozenset[Point], Facade] = {}
    for start, end in outer + inner:
        facade = _facade_between(start, end, points, places)
        # A short cut between two points inside the hull is no wall.
        if len(facade.points) >= (2 if (start, end) in outer else 3):
            found.setdefault(frozenset(facade.points), facade)
    return [facade for members, facade in found.items() if not any(members < others for others in found)]


def _sides(corners: Places) -> Iterator[tuple[complex, complex]]:
    for start, end in zip(corners, np.roll(corners, -1), strict=True):
        if start != end:
            yield start, end


def _facade_between(start: complex, end: complex, points: Sequence[Point], places: Places) -> Facade:
    length_m = abs(end - start)
    on_wall = (places - start) * length_m / (end - start)  # along the wall, and out from it
    is_on_wall = np.abs(on_wall - np.clip(on_wall.real, 0, length_m)) <= _WALL_WIDTH_M
    rows: list[int] = []
    for row in sorted(np.flatnonzero(is_on_wall).tolist(), key=lambda row: on_wall[row].real):
        if not rows or on_wall[row].real - on_wall[rows[-1]].real >= SHORTEST_BAY_M:
            rows.append(row)
    if rows[0] > rows[-1]:  # so that it reads in the order of the names
        rows.reverse()
    return Facade([points[row] for row in rows], np.abs(on_wall.real[rows] - on_wall.real[rows[0]]))


def run_of(points: Sequence[Point]) -> list[Facade]:
    """A pipeline, road or tunnel as one line, in the order of its points' names."""
    placed = places_of_points(points)
    kept: list[Point] = []
    for point, place in placed.items():
        if not kept or abs(place - placed[kept[-1]]) >= SHORTEST_BAY_M:
            kept.append(point)
    bays_m = np.abs(np.diff([placed[point] for point in kept]))
    return [Facade(kept, np.append(0, bays_m.cumsum()))] if len(kept) > 1 else []


def measured_profile(site: Snapshot, facade: Facade, building: Building | None) -> FacadeProfile | None:
    """Of one day's survey: the latest, or a recent one with more of the points if that gives the worse result."""
    days, values = site.daily(point.id for point in facade.points)
    counts = np.isfinite(values).sum(axis=0)
    usable = np.flatnonzero(counts >= 2)
    if not len(usable):
        return None
    recent = usable[usable >= usable[-1] - _MISSING_DAYS]
    fullest = recent[counts[recent] == counts[recent].max()][-1]
    profiles = [
        _profile(site, facade, building, day_of(days[column]), values[:, column])
        for column in dict.fromkeys((usable[-1], fullest))
    ]
    return max(profiles, key=lambda profile: profile.severity)


def forecast_profile(
    site: Snapshot, now: FacadeProfile, building: Building | None, forecasts: Mapping[int, Forecast]
) -> FacadeProfile | None:
    """On the forecast's last day. Horizontal strain is taken as it is now.

    None if a point of today's profile has no forecast, since the bend that it shows would seem to go away.
    """
    ahead = [forecasts.get(point.id) for point in now.facade.points]
    movement_mm = np.array([forecast.value[-1] if forecast else np.nan for forecast in ahead])
    if not np.isin(now.along_m, now.facade.along_m[np.isfinite(movement_mm)]).all():
        return None
    day = day_of(next(filter(None, ahead)).days[-1])
    return _profile(site, now.facade, building, day, movement_mm)


def _profile(
    site: Snapshot, facade: Facade, building: Building | None, day: date, values: Floats
) -> FacadeProfile:
    """With no building, as for a pipeline, there is no strain or category."""
    along_m = facade.along_m[np.isfinite(values)]
    movement_mm = values[np.isfinite(values)]
    tilt = abs(damage.tilt(along_m, movement_mm))
    distortion = None
    spans = []
    if len(along_m) >= 3:
        distortion = damage.angular_distortion(along_m, movement_mm)
        spans = list(damage.spans(along_m, movement_mm))
    span = max(spans, key=lambda span: span.deflection_ratio, default=None)
    if building is None:
        return FacadeProfile(facade, day, along_m, movement_mm, tilt, distortion, span)

    stretch = _horizontal_strain(site, facade, building)
    strain = None
    category = None
    if distortion is not None:
        height_m = building.height_m or ASSUMED_HEIGHT_M
        stiffness_ratio = (building.construction or Construction.MASONRY).stiffness_ratio
        strains = [damage.beam_strain(span, height_m, stiffness_ratio, stretch or 0) for span in spans]
        strain = max(*strains, damage.distortion_strain(distortion, stretch or 0))
        category = damage.category_of(strain)
    # The screen looks at settlement alone, so it cannot clear a façade that is known to be stretched.
    is_stretched = damage.category_of(stretch or 0) is not Category.NEGLIGIBLE
    is_screened = damage.passes_screen(along_m, movement_mm) and not is_stretched
    if is_screened:
        category = Category.NEGLIGIBLE
    return FacadeProfile(
        facade, day, along_m, movement_mm, tilt, distortion, span, stretch, strain, category, is_screened
    )


def _horizontal_strain(site: Snapshot, facade: Facade, building: Building) -> float | None:
    """The greater of what was entered and what was measured. Shortening counts as none."""
    strains = list(_measured_stretch(site, facade))
    if building.horizontal_strain_percent is not None:
        strains.append(building.horizontal_strain_percent / 100)
    return max(0, *strains) if strains else None


def _measured_stretch(site: Snapshot, facade: Facade) -> Iterator[float]:
    """From horizontal movement at the façade's outermost marks that have it, on the last day that both were read.

    That movement is towards the pit, so it says nothing of a façade that runs along the wall.
    """
    geometry = site_geometry(site)
    gauges = [
        point for point in geometry.points[facade.points[0].pit_id] if point.item is Item.BUILDING_HORIZONTAL
    ]
    marks = []  # each with its distance from the wall, its place along the façade and its gauge
    for point, along_m in zip(facade.points, facade.along_m, strict=True):
        distance_m = geometry.positions[point.id].distance_m
        for gauge in gauges:
            gap_m = 0 if gauge.name == point.name else geometry.apart_m(point, gauge)
            if distance_m is not None and gap_m is not None and gap_m <= _WALL_WIDTH_M:
                marks.append((distance_m, along_m, gauge.id))
    if not marks:
        return
    near_m, near_along_m, near_id = min(marks)
    far_m, far_along_m, far_id = max(marks)
    length_m = abs(far_along_m - near_along_m)
    values = site.daily([near_id, far_id]).values
    parted_mm = (values[0] - values[1])[np.isfinite(values).all(axis=0)]
    if len(parted_mm) and far_m - near_m > length_m / 2 > 0:
        squareness = min((far_m - near_m) / length_m, 1)  # the cosine of its angle to the movement
        yield float(parted_mm[-1] / MM_PER_M * squareness / length_m)
