"""Where everything stands on the plan, in metres: truly for a pit with an outline, and else schematically."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.outline import Outline, Places, place_of
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS, Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.underlay import Underlay
from settlement_gui.geometry.positions import site_geometry, surveyed_places
from settlement_gui.geometry.rings import coordinates, polygon, rings_of
from settlement_gui.geometry.schematic import PitAxes, Schematic, axes_in_rows, is_taped, schematic

_DRAGGED = "plan/"  # these settings are for the eye alone, and never feed a calculation such as tilt
_CLEARANCE_M = 40.0  # between the surveyed site and the schematic pits below it
TRUE_GROUP = 0
NO_GROUP = -1


class OutlineSource(Enum):
    STORED = auto()
    PROPOSED = auto()
    SCHEMATIC = auto()


@dataclass(frozen=True, eq=False)
class PitShape:
    pit: Pit
    corners: Places
    source: OutlineSource

    @cached_property
    def strong_zone(self) -> list[Places]:
        if not self.pit.depth_m:
            return []
        return rings_of(polygon(self.corners).buffer(STRONG_ZONE_DEPTHS * self.pit.depth_m, quad_segs=4))

    @cached_property
    def middle(self) -> complex:
        """Inside it, whatever its shape."""
        shape = polygon(self.corners)
        spot = shape.centroid if shape.contains(shape.centroid) else shape.representative_point()
        return complex(spot.x, spot.y)


class Spot(NamedTuple):
    point: Point
    place: complex
    group: int  # places of one group are true to each other; NO_GROUP for one that is made up
    inward: complex = 0j  # the direction into its pit, or zero if that is not known


@dataclass(frozen=True, eq=False)
class PlanLayout:
    pits: Sequence[PitShape] = ()
    spots: Sequence[Spot] = ()
    unplaced: Sequence[Point] = ()  # those of a true plan that have no position
    buildings: Mapping[tuple[int, str], Places] = field(default_factory=dict)  # by pit id and name

    @cached_property
    def rows(self) -> dict[int, int]:
        """Of `spots` and the arrays below, by point id."""
        return {spot.point.id: row for row, spot in enumerate(self.spots)}

    @cached_property
    def places(self) -> Places:
        return np.array([spot.place for spot in self.spots], complex)

    @cached_property
    def inward(self) -> Places:
        return np.array([spot.inward for spot in self.spots], complex)

    @cached_property
    def groups(self) -> NDArray[np.int64]:
        return np.array([spot.group for spot in self.spots], np.int64)

    @cached_property
    def pit_ids(self) -> NDArray[np.int64]:
        return np.array([spot.point.pit_id for spot in self.spots], np.int64)

    @cached_property
    def item_ranks(self) -> NDArray[np.int64]:
        return np.array([spot.point.item.rank for spot in self.spots], np.int64)

    @cached_property
    def read_both_ways(self) -> set[int]:
        """The rows of marks that have a vertical and a horizontal series under one name."""
        counts = Counter((spot.point.name, spot.place) for spot in self.spots)
        return {row for row, spot in enumerate(self.spots) if counts[spot.point.name, spot.place] > 1}

    def is_of(self, *items: Item) -> NDArray[np.bool_]:
        return np.isin(self.item_ranks, [item.rank for item in items])

    def is_schematic(self, pit_id: int | None = None) -> bool:
        return any(
            shape.source is OutlineSource.SCHEMATIC for shape in self.pits if pit_id in (None, shape.pit.id)
        )

    def extent(self, pit_id: int | None = None) -> Places:
        """All that a view of one pit, or of the site, must hold."""
        corners = [shape.corners for shape in self.pits if pit_id in (None, shape.pit.id)]
        places = self.places[self.pit_ids == pit_id] if pit_id else self.places
        return np.concatenate([places, *corners])


def placement(thing_id: int, place: complex) -> Setting:
    """Where the user has dragged a point that has no coordinates, or a schematic pit's first corner."""
    return Setting(f"{_DRAGGED}{thing_id}", [round(place.real, 2), round(place.imag, 2)])


def layout_inputs(site: Snapshot) -> object:
    """While these compare equal, the layout stays the same."""
    dragged = {name: value for name, value in site.stored.items() if name.startswith(_DRAGGED)}
    return site.pits, site.points, list(site.records(Outline)), list(site.records(Underlay)), dragged


def site_layout(site: Snapshot, drawn: Sequence[complex] = (), progress: Progress = quietly) -> PlanLayout:
    """Schematic pits stand below what is true, which includes the corners of a site drawing in `drawn`."""
    geometry = site_geometry(site)
    shapes = []
    spots: list[Spot] = []
    schematics = {}
    for pit in counted(site.pits.values(), progress):
        points = geometry.points[pit.id]
        outline = geometry.outlines.get(pit.id)
        is_proposed = pit.id in geometry.proposed
        if outline:
            shapes.append(
                PitShape(
                    pit, outline.corners, OutlineSource.PROPOSED if is_proposed else OutlineSource.STORED
                )
            )
        if outline or _is_mostly_surveyed(points):
            spots += _true_spots(site, points, outline, is_proposed)
        else:
            schematics[pit] = schematic(pit, points)

    taken = np.concatenate([drawn, [spot.place for spot in spots], *(shape.corners for shape in shapes)])
    for group, (pit, axes) in enumerate(_pit_axes(site, schematics, taken).items(), TRUE_GROUP + 1):
        shapes.append(PitShape(pit, axes.to_plan(schematics[pit].corners), OutlineSource.SCHEMATIC))
        spots += _schematic_spots(site, schematics[pit], axes, group)

    by_id = {spot.point.id: spot for spot in spots}
    unplaced = [point for point in site.points.values() if point.id not in by_id]
    return PlanLayout(shapes, spots, unplaced, dict(_footprints(site, by_id)))


def _is_mostly_surveyed(points: Sequence[Point]) -> bool:
    """Then a made-up rectangle among them would mislead. Taped points can still put one in its true place."""
    surveyed = [point for point in points if place_of(point) is not None]
    return 2 * len(surveyed) > len(points) and sum(map(is_taped, surveyed)) < 2


def _dragged(site: Snapshot, thing_id: int) -> complex | None:
    place = site.stored.get(f"{_DRAGGED}{thing_id}")
    return complex(*place) if place else None


def _true_spots(
    site: Snapshot, points: Sequence[Point], outline: Outline | None, is_proposed: bool
) -> list[Spot]:
    """A proposed outline's chainage starts anywhere, so only a stored one can place a taped point."""
    known = surveyed_places(points)
    taped = [point for point in points if point not in known and is_taped(point)]
    if outline and taped and not is_proposed:
        chainages_m, distances_m = np.array(
            [(point.chainage_m, point.distance_m) for point in taped], float
        ).T
        known.update(zip(taped, outline.places_at(chainages_m, distances_m).tolist(), strict=True))
    inward = np.zeros(len(known), complex)
    if outline and known:
        inward = outline.locate(np.array(list(known.values()))).inward
    spots = [
        Spot(point, known[point], TRUE_GROUP, way) for point, way in zip(known, inward.tolist(), strict=True)
    ]
    dragged = {point: _dragged(site, point.id) for point in points if point not in known}
    return spots + [Spot(point, place, NO_GROUP) for point, place in dragged.items() if place is not None]


def _pit_axes(site: Snapshot, schematics: Mapping[Pit, Schematic], taken: Places) -> dict[Pit, PitAxes]:
    fitted = {pit: axes for pit, own in schematics.items() if (axes := own.fitted_axes())}
    taken = np.concatenate([taken, *(axes.to_plan(schematics[pit].places) for pit, axes in fitted.items())])
    top_left = complex(taken.real.min(), taken.imag.min() - _CLEARANCE_M) if len(taken) else 0j
    loose = [pit for pit in schematics if pit not in fitted]
    placed = fitted | dict(
        zip(loose, axes_in_rows([schematics[pit] for pit in loose], top_left), strict=True)
    )
    for pit, axes in placed.items():
        if (origin := _dragged(site, pit.id)) is not None:
            placed[pit] = axes._replace(origin=origin)
    return placed


def _schematic_spots(site: Snapshot, own: Schematic, axes: PitAxes, group: int) -> Iterator[Spot]:
    for point, place in zip(own.points, axes.to_plan(own.places).tolist(), strict=True):
        if (surveyed := place_of(point)) is not None:
            yield Spot(point, surveyed, TRUE_GROUP)
        elif (dragged := _dragged(site, point.id)) is not None:
            yield Spot(point, dragged, NO_GROUP)
        elif point.item.is_settlement:
            yield Spot(point, place, group if is_taped(point) else NO_GROUP)
        else:
            yield Spot(point, place, NO_GROUP)


def _footprints(site: Snapshot, spots: Mapping[int, Spot]) -> Iterator[tuple[tuple[int, str], Places]]:
    for key, points in site.structures.items():
        own = [spots[point.id] for point in points if point.id in spots and point.item is Item.BUILDING]
        places = np.array([spot.place for spot in own if spot.group != NO_GROUP], complex)
        hull = shapely.multipoints(coordinates(places)).convex_hull
        if hull.area:
            yield key, rings_of(hull)[0]
