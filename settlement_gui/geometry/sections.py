"""Sections: rows of points that run out from the wall, found from their names or from where they stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.positions import SiteGeometry, site_geometry

GROUND_ITEMS = (Item.GROUND, Item.ROAD)

_ROW_WIDTH_M = 3.0  # how far along the wall one point of a row may stand from the next
_SHORTEST_ROW_M = 1.0  # from its nearest point to its farthest
# The standards space instruments 20 to 50 m apart along the wall, so one within half of that speaks for a section.
REACH_M = 25.0


@dataclass(frozen=True)
class Section:
    pit_id: int
    name: str
    row: tuple[Point, ...]  # outward from the wall; empty for a section at a lone inclinometer
    foot: Point  # the point nearest the wall


def pit_sections(site: Snapshot, pit_id: int) -> list[Section]:
    """One for each row of ground or road points, and one for each inclinometer that no row is near."""
    geometry = site_geometry(site)
    points = geometry.points[pit_id]
    sections = list(_rows(geometry, [point for point in points if point.item in GROUND_ITEMS]))
    holes = [point for point in points if point.item is Item.WALL_DEFLECTION]
    drawn = {nearest(geometry, section.foot, holes) for section in sections}
    sections.sort(key=lambda section: natural_order(section.name))
    return sections + [Section(pit_id, hole.name, (), hole) for hole in holes if hole not in drawn]


def section_of(site: Snapshot, point: Point) -> Section | None:
    """The row of points of its own item that this one stands in."""
    geometry = site_geometry(site)
    alike = [other for other in geometry.points[point.pit_id] if other.item is point.item]
    return next((section for section in _rows(geometry, alike) if point in section.row), None)


def section_near(site: Snapshot, sections: Sequence[Section], point: Point) -> Section | None:
    """The one that the point is on, or else the nearest within reach."""
    own = next((section for section in sections if point in section.row), None)
    by_foot = {section.foot: section for section in sections}
    foot = nearest(site_geometry(site), point, list(by_foot))
    return own or (by_foot[foot] if foot else None)


def nearest(
    geometry: SiteGeometry, foot: Point, candidates: Sequence[Point], reach_m: float = REACH_M
) -> Point | None:
    """The nearest within reach."""
    if foot in candidates:
        return foot
    gaps_m = {point: geometry.apart_m(foot, point) for point in candidates}
    within = {point: gap_m for point, gap_m in gaps_m.items() if gap_m is not None and gap_m <= reach_m}
    return min(within, key=within.__getitem__, default=None)


def _rows(geometry: SiteGeometry, points: Sequence[Point]) -> Iterator[Section]:
    """Names such as DB3-1 and DB3-2 make a row, unless the positions show them strung along the wall."""
    by_name = defaultdict(list)
    for point in points:
        by_name[point.section].append(point)
    loose = by_name.pop("", [])
    for name, row in by_name.items():
        if len(row) > 1 and not _runs_along_wall(geometry, row):
            yield _section(geometry, row, name)
        else:
            loose += row
    for row in _by_chainage(geometry, loose):
        yield _section(geometry, row, "")


def _runs_along_wall(geometry: SiteGeometry, row: Sequence[Point]) -> bool:
    distances_m = [geometry.positions[point.id].distance_m for point in row]
    length_m = geometry.apart_m(row[0], row[-1])
    if None in distances_m or length_m is None:
        return False
    return bool(np.ptp(np.array(distances_m, float)) < length_m / 2)


def _by_chainage(geometry: SiteGeometry, points: Sequence[Point]) -> Iterator[list[Point]]:
    placed = [point for point in points if None not in geometry.positions[point.id]]
    if not placed:
        return
    distances_m, chainages_m = np.array([geometry.positions[point.id] for point in placed], float).T
    order = chainages_m.argsort()
    breaks = np.flatnonzero(np.diff(chainages_m[order]) > _ROW_WIDTH_M) + 1
    for rows in np.split(order, breaks):
        if np.ptp(distances_m[rows]) >= max(_SHORTEST_ROW_M, np.ptp(chainages_m[rows])):
            yield [placed[row] for row in rows]


def _section(geometry: SiteGeometry, row: Sequence[Point], name: str) -> Section:
    distances_m = {point: geometry.positions[point.id].distance_m for point in row}
    if None not in distances_m.values():
        row = sorted(row, key=lambda point: distances_m[point] or 0)
    return Section(row[0].pit_id, name or f"{row[0].name}–{row[-1].name}", tuple(row), row[0])
