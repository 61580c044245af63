"""What a section through the wall shows on one day, gathered from the instruments nearest to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from settlement_gui.charts.points import surveys_back
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed, short_date
from settlement_gui.domain.profile_ahead import profile_ahead
from settlement_gui.domain.readings import Floats, day_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.digging import dig_depth_m
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.geometry.sections import REACH_M, Section, nearest
from settlement_gui.geometry.struts import GaugedLevel, strut_levels

_CURRENT_DAYS = 31  # an older reading is not drawn; a younger one that is not of the day is dated
_EARLIER_DAYS = 7  # the wall's shape is also drawn as it was this long before
_WATER_REACH_M = 50.0  # a water table changes more slowly along the wall than its movement does
_DEEPEST_WATER_M = 60.0  # a greater depth shows that the two levels are on different datums
_SPACING_M = 5.0  # between points whose distances from the wall are not known
# These are given as figures beside the drawing.
_LISTED_ITEMS = (
    Item.WALL_TOP_HORIZONTAL,
    Item.WALL_TOP_VERTICAL,
    Item.COLUMN,
    Item.BASE_HEAVE,
    Item.LAYERED_SETTLEMENT,
    Item.PORE_PRESSURE,
    Item.EARTH_PRESSURE,
)


class LatestReading(NamedTuple):
    """A point's latest value and its forecast, in the item's unit and stored sign."""

    point: Point
    day: date
    value: float
    ahead: Forecast | None


class WallShape(NamedTuple):
    day: date
    depth_m: Floats
    deflection_mm: Floats


class Support(NamedTuple):
    level: GaugedLevel
    gauge: LatestReading
    fellows: Sequence[LatestReading] = ()  # the level's others, if it is not known which is nearest


@dataclass(frozen=True, eq=False)
class WallSection:
    site: Snapshot
    section: Section
    day: date
    forecast_day: date | None = None
    dig_depth_m: float | None = None
    planned_depth_m: float | None = None  # on the forecast's day
    trough: Sequence[tuple[float, LatestReading]] = ()  # each with its distance from the wall
    has_distances: bool = True
    hole: LatestReading | None = None
    shapes: Sequence[WallShape] = ()  # the latest last
    supports: Sequence[Support] = ()
    well: LatestReading | None = None
    water_depth_m: float | None = None  # below the ground, if that is known
    others: Sequence[LatestReading] = ()
    notes: list[str] = field(default_factory=list)

    @cached_property
    def shape_ahead(self) -> WallShape | None:
        if not (self.hole and self.hole.ahead and self.forecast_day):
            return None
        profile = profile_ahead(self.site, self.hole.point, self.hole.ahead)
        return WallShape(self.forecast_day, *profile) if profile else None

    def dated(self, gauge: LatestReading) -> str:
        """Its name, with the day of its reading if that is not the section's."""
        if gauge.day == self.day:
            return gauge.point.name
        return f"{gauge.point.name} ({short_date(gauge.day)})"


def wall_section(site: Snapshot, section: Section, forecasts: Mapping[int, Forecast]) -> WallSection:
    instruments = _Instruments(site, section, forecasts)
    forecast = next(iter(forecasts.values()), None)
    forecast_day = day_of(forecast.days[-1]) if forecast else None
    trough, has_distances = instruments.trough()
    hole = instruments.nearest(Item.WALL_DEFLECTION)
    shapes = _wall_shapes(site, hole) if hole else []
    others = [gauge for item in _LISTED_ITEMS if (gauge := instruments.nearest(item))]
    if hole and not shapes:
        others.insert(0, hole)
    well = instruments.nearest(Item.WATER_LEVEL, _WATER_REACH_M)
    dug_m = dig_depth_m(site, section.pit_id, instruments.day)
    if dug_m is None:
        instruments.notes.append(_("The works give no dig level."))
    return WallSection(
        site,
        section,
        instruments.day,
        forecast_day,
        dug_m,
        dig_depth_m(site, section.pit_id, forecast_day, is_planned=True) if forecast_day else None,
        trough,
        has_distances,
        hole,
        shapes,
        [*instruments.supports(Item.STRUT_FORCE), *instruments.supports(Item.ANCHOR_FORCE)],
        well,
        instruments.water_depth_m(well) if well else None,
        others,
        list(dict.fromkeys(instruments.notes)),
    )


class _Instruments:
    def __init__(self, site: Snapshot, section: Section, forecasts: Mapping[int, Forecast]) -> None:
        self._site = site
        self._section = section
        self._forecasts = forecasts
        self._geometry = site_geometry(site)
        self._points = self._geometry.points[section.pit_id]
        self.day = site.replayed_day or site.last_day or site.today
        self.notes: list[str] = []

    def _gauge(self, point: Point) -> LatestReading | None:
        time, value = self._site.track(point.id)
        if not len(time) or day_of(time[-1]) < self.day - timedelta(_CURRENT_DAYS):
            return None
        return LatestReading(point, day_of(time[-1]), float(value[-1]), self._forecasts.get(point.id))

    def _gauges(self, points: Sequence[Point]) -> dict[Point, LatestReading]:
        return {point: gauge for point in points if (gauge := self._gauge(point))}

    def _is_placed(self, point: Point) -> bool:
        return self._geometry.apart_m(self._section.foot, point) is not None

    def nearest(self, item: Item, reach_m: float = REACH_M) -> LatestReading | None:
        """Where positions are not known, a pit's only instrument of a kind is taken, and said to be."""
        gauges = self._gauges([point for point in self._points if point.item is item])
        point = nearest(self._geometry, self._section.foot, list(gauges), reach_m)
        if point is None and len(gauges) == 1 and not any(map(self._is_placed, gauges)):
            point = next(iter(gauges))
            self.notes.append(
                _("An instrument with no position is shown if it is the pit's only one of its kind.")
            )
        if point is None and item is Item.WALL_DEFLECTION:
            self.notes.append(_("No inclinometer with a current reading is known to be near this section."))
        return gauges[point] if point else None

    def trough(self) -> tuple[list[tuple[float, LatestReading]], bool]:
        row = [point for point in self._section.row if point.id not in self._site.replaced]
        distances_m = [self._geometry.positions[point.id].distance_m for point in row]
        known_m = [max(distance_m, 0) for distance_m in distances_m if distance_m is not None]
        has_distances = len(known_m) == len(row)
        if not has_distances:
            known_m = [_SPACING_M * number for number in range(1, len(row) + 1)]
            self.notes.append(
                _("The points' distances from the wall are not known, so they are evenly spaced.")
            )
        gauges = self._gauges(row)
        if missing := [point.name for point in row if point not in gauges]:
            self.notes.append(_("No current reading: {names}.").format(names=listed(missing, 5)))
        return [
            (distance_m, gauges[point])
            for distance_m, point in zip(known_m, row, strict=True)
            if point in gauges
        ], has_distances

    def supports(self, item: Item) -> Iterator[Support]:
        """On each level the nearest gauge, or else the one with the greatest load in the latest survey."""
        for level in strut_levels(self._site, [point for point in self._points if point.item is item]):
            gauges = self._gauges(level.gauges)
            if not gauges:
                continue
            point = nearest(self._geometry, self._section.foot, list(gauges))
            fellows = []
            if point is None:
                fellows = list(gauges.values())
                point = max(gauges, key=lambda point: (gauges[point].day, abs(gauges[point].value)))
                if len(gauges) > 1:
                    self.notes.append(_("Strut loads are each level's greatest in the pit."))
            if level.design_kn and level.depth_m is not None:
                self.notes.append(_("Percentages are of the design capacity."))
            if level.is_inferred and level.depth_m is not None:
                self.notes.append(_("Dashed struts are at inferred depths."))
            yield Support(level, gauges[point], [gauge for gauge in fellows if gauge.point != point])

    def water_depth_m(self, well: LatestReading) -> float | None:
        """Below the ground level entered for the pit, or else below the level surveyed on this section."""
        ground_m = self._site.pits[self._section.pit_id].ground_level_m
        note = ""
        for point in self._section.row:
            levels_m = self._site.readings_of(point.id).level_m
            if ground_m is None and np.isfinite(levels_m).any():
                ground_m = float(levels_m[np.isfinite(levels_m)][-1])
                note = _("The water's depth is from the ground at {name}.").format(name=point.name)
        if ground_m is None or not 0 <= ground_m - well.value <= _DEEPEST_WATER_M:
            self.notes.append(
                _("The water is not to scale, for want of the pit's ground level on its datum.")
            )
            return None
        if note:
            self.notes.append(note)
        return ground_m - well.value


def _wall_shapes(site: Snapshot, hole: LatestReading) -> list[WallShape]:
    """None if the latest report gave only the hole's greatest deflection."""
    surveys = surveys_back(site, hole.point, (_EARLIER_DAYS, 0))
    shapes = [WallShape(day_of(survey.time[0]), survey.depth_m, survey.value) for survey in surveys]
    return shapes if shapes and shapes[-1].day == hole.day else []
