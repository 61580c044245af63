"""One simulated pit's points and readings."""

from datetime import date
from typing import Any

import numpy as np

from settlement_gui.demo.ground import Ground, PitGround, ZonedPitGround, lagged, trough
from settlement_gui.demo.works import Programme
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import DAY, Floats, Readings, Status
from settlement_gui.domain.site import Pit, Point, StrutLevel, identity
from settlement_gui.domain.works import Weather

START = date(2021, 6, 8)
ROWS_M = (2.0, 5.0, 10.0, 15.0, 20.0)


class PitSimulation:
    def __init__(
        self,
        rng: np.random.Generator,
        ground: Ground,
        pit: Pit,
        works: Programme,
        weather: list[Weather],
        is_missed: Any,
        has_exact_log: bool,
        today: int,
    ) -> None:
        self.rng = rng
        self.ground = ground
        self.pit = pit
        self.works = works
        self.points: list[Point] = []
        self.readings: list[Readings] = []
        self.strut_levels: list[StrutLevel] = []
        self._days = np.arange(len(weather))
        self._read_days = np.flatnonzero(~is_missed)
        self._depth_m = pit.depth_m or 0
        self._length_m = pit.length_m or 0
        self._is_wet = np.array([sky is Weather.RAINY for sky in weather], float)
        kind = PitGround if has_exact_log else ZonedPitGround
        self._response = kind(rng, ground, works, self._depth_m, self._is_wet)
        if isinstance(self._response, ZonedPitGround):
            self._response.match_on(today)
        self._progress = self._response.progress(along=0 if has_exact_log else 0.5)
        self._loop_error_mm = rng.normal(
            0, ground.noise_mm / 2, len(weather)
        )  # shared by the day's levelling loop

    def add_ground(self, sections: range, greatest_mm: float, over_dug_on: int | None) -> None:
        for place, section in enumerate(sections):
            along = (place + 0.5) / len(sections)
            size_mm = greatest_mm * (0.6 + 0.4 * np.sin(np.pi * along)) * self.rng.lognormal(0, 0.05)
            settled_mm = size_mm * self._response.progress(along) + self.ground.wander(
                self.rng, len(self._days)
            )
            if over_dug_on is not None:  # a lift dug before its strut was in, which no log records
                settled_mm += (
                    7.4
                    * np.exp(-(((along - 0.5) / 0.16) ** 2))
                    * lagged((self._days >= over_dug_on).astype(float), 1.6)
                )
            for row, distance_m in enumerate(ROWS_M, 1):
                share = trough(distance_m, self._depth_m) * self.rng.lognormal(0, 0.05)
                start = int(
                    self.rng.integers(10, len(self._days) * 4)
                )  # about a quarter are covered at some time
                covered = range(start, start + int(self.rng.integers(2, 8)))
                where = {"distance_m": distance_m, "chainage_m": along * self._length_m}
                self._add_levelled(Item.GROUND, f"DBC{section}-{row}", -share * settled_mm, covered, **where)

    def add_building(self, greatest_mm: float, covered_from: int) -> None:
        corners = [(distance_m, along) for distance_m in (16.0, 28.0) for along in (0.35, 0.5, 0.65)]
        for number, (distance_m, along) in enumerate(corners, 1):
            settled_mm = (
                0.8
                * greatest_mm
                * trough(distance_m, self._depth_m)
                * (0.7 + 0.5 * along)
                * lagged(self._progress, 1.5)
            )
            covered = range(covered_from, covered_from + 8) if number == 3 else range(0)
            where = {
                "distance_m": distance_m,
                "chainage_m": along * self._length_m,
                "structure": "Office block",
            }
            self._add_levelled(Item.BUILDING, f"JGC{number}", -settled_mm, covered, **where)

    def add_instruments(self, greatest_mm: float) -> None:
        number = self.pit.name.split()[-1]
        progress = self._progress
        middle = self._length_m / 2
        on_wall = {"distance_m": 0.0, "chainage_m": middle}
        self._add_levelled(
            Item.WALL_TOP_VERTICAL, f"ZQC{number}", 0.2 * greatest_mm * progress, range(0), **on_wall
        )
        self._add_levelled(Item.COLUMN, f"LZC{number}", 0.35 * greatest_mm * progress, range(0))
        self._add(
            Item.WALL_TOP_HORIZONTAL,
            f"ZQS{number}",
            0.4 * greatest_mm * np.sqrt(progress) + self._noise(0.3),
            **on_wall,
        )
        drawdown_m = 0.07 * lagged(self.works.depth_m, 4) - 0.25 * lagged(self._is_wet, 3)
        self._add(
            Item.WATER_LEVEL,
            f"DSW{number}",
            2.5 - drawdown_m + self._noise(0.015),
            distance_m=3.0,
            chainage_m=middle / 2,
        )
        for depth_m in np.arange(0, self._depth_m * 1.8, 3.0):
            bulge = np.exp(
                -(((depth_m - 0.85 * lagged(self.works.depth_m, 3)) / (0.55 * self._depth_m)) ** 2)
            )
            self._add(
                Item.WALL_DEFLECTION,
                f"CX{number}",
                1.05 * greatest_mm * progress * bulge + self._noise(0.15),
                depth_m,
                **on_wall,
            )
        for level, day in enumerate(self.works.strut_days, 1):
            design_kn = 2000.0 + 1000 * level
            self.strut_levels.append(StrutLevel(self.pit.id, level, design_kn, round(3.6 * level - 1, 1)))
            since = progress - progress[min(day, len(progress) - 1)]
            force_kn = np.where(
                self._days >= day, design_kn * (0.2 + 0.28 * np.tanh(3 * since)) + self._noise(25), np.nan
            )
            self._add(Item.STRUT_FORCE, f"ZCL{number}-{level}", force_kn, strut_level=level)

    def _noise(self, size: float) -> Floats:
        return self.rng.normal(0, size, len(self._days))

    def _add_levelled(self, item: Item, name: str, true_mm: Floats, covered: range, **where: Any) -> None:
        self._add(item, name, true_mm + self._loop_error_mm + self._noise(self.ground.noise_mm), **where)
        read = self.readings[-1]
        initial_m = round(self.rng.uniform(3.5, 4.8), 5)
        is_covered = np.isin(self._read_days, covered)
        value = np.where(is_covered, np.nan, read.value)
        status = np.where(is_covered, Status.BLOCKED, Status.OK)
        self.readings[-1] = Readings.of(
            read.point_id, read.time, value, status, np.nan, (initial_m + value / 1000).round(5), initial_m
        )

    def _add(self, item: Item, name: str, values: Floats, depth_m: float = np.nan, **where: Any) -> None:
        point = Point(identity(self.pit.name, item, name, 0), self.pit.id, item, name, **where)
        if point not in self.points[-1:]:
            self.points.append(point)
        days = self._read_days[~np.isnan(values[self._read_days])]
        rounded = values[days].round({"m": 3, "kN": 0}.get(item.unit, 2)) + 0.0
        self.readings.append(
            Readings.of(point.id, np.datetime64(START) + days * DAY, rounded, depth_m=depth_m)
        )
