"""A seeded, simulated cut-and-cover site: pits, instruments, works and readings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from settlement_gui.demo.ground import Ground, lagged, trough
from settlement_gui.demo.works import Programme, log_entries, programme
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import DAY, Floats, Readings, Status
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Pit, Point, Soil, StrutLevel, SupportType, identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Weather

START = date(2021, 6, 8)
ROWS_M = (2.0, 5.0, 10.0, 15.0, 20.0)
DAYS_AHEAD = 30  # simulated beyond the site's "today": its plan, and its next reports
_SECTION_SPACING_M = 20
_LIMITS = {  # total, and rate a day
    Item.GROUND: (30, 3),
    Item.BUILDING: (20, 2),
    Item.WALL_TOP_VERTICAL: (20, 3),
    Item.COLUMN: (25, 3),
    Item.WALL_TOP_HORIZONTAL: (30, 3),
    Item.WALL_DEFLECTION: (50, 4),
    Item.STRUT_FORCE: (4000, None),
    Item.WATER_LEVEL: (2000, 500),
}


@dataclass(frozen=True)
class Scale:
    """The first paper's site by default."""

    pits: int = 14
    sections: int = 66
    days: int = 135
    settlement_mm_per_m: float = (
        1.0  # of depth, for the ordinary pits; small, so that the demo has few alerts
    )

    @property
    def today(self) -> date:
        return START + timedelta(self.days - 1)


def simulate(seed: int = 0, scale: Scale = Scale()) -> Snapshot:
    """The whole truth, running DAYS_AHEAD past `scale.today`. Use `as_of` for what the site knows by a day."""
    rng = np.random.default_rng(seed)
    days = scale.days + DAYS_AHEAD
    weather = _weather(rng, days)
    is_missed = (rng.random(days) < 0.03) & (np.arange(days) > 4) & (np.abs(np.arange(days) - scale.days) > 9)
    ground, pace = Ground.drawn(rng), max(1.0, scale.days / 270)
    # The middle pit is deep, beside the building, and still being dug on the site's "today".
    focus, over_dug = scale.pits // 2, scale.pits // 2 - 1
    pits, first_section = [], 1
    for number, sections in enumerate(np.array_split(np.arange(scale.sections), scale.pits)):
        depth_m = (
            15.2
            if number in (focus, over_dug)
            else round(6 + 8.5 * np.sin(np.pi * (number + 0.5) / scale.pits) * rng.uniform(0.8, 1), 1)
        )
        first_day = max(3, round(scale.days * rng.uniform(0.02, 0.88)))
        last_lift_day = {focus: scale.days + 1, over_dug: scale.days - 12}.get(number)
        works = programme(rng, first_day, depth_m, days, pace, last_lift_day)
        pit = _PitSimulation(
            rng, ground, _pit(rng, number + 1, len(sections), depth_m, works), works, weather, is_missed
        )
        greatest_mm = {focus: 43.0, over_dug: 27.5}.get(
            number, depth_m * scale.settlement_mm_per_m * rng.uniform(0.85, 1.15)
        )
        pit.add_ground(
            range(first_section, first_section + len(sections)),
            greatest_mm,
            scale.days - 6 if number == over_dug else None,
        )
        pit.add_instruments(greatest_mm)
        if number == focus:
            pit.add_building(greatest_mm, covered_from=scale.days - 4)
        pits.append(pit)
        first_section += len(sections)
    return Snapshot(
        pits={each.pit.id: each.pit for each in pits},
        points={point.id: point for each in pits for point in sorted(each.points, key=lambda p: p.item.rank)},
        readings=Readings.joined([part for each in pits for part in each.readings]).in_order(),
        log={each.pit.id: log_entries(each.pit, each.works, weather, START) for each in pits},
        control_values=list(_control_values()),
        strut_levels=[level for each in pits for level in each.strut_levels],
        settings=Settings(simulated=True),
    )


def _weather(rng: np.random.Generator, days: int) -> list[Weather]:
    """Spells of a few days."""
    drawn = rng.choice(3, days, p=(0.5, 0.28, 0.22))
    return [
        list(Weather)[code]
        for code in drawn[np.maximum.accumulate(np.arange(days) * (rng.random(days) < 0.55))]
    ]


def _pit(rng: np.random.Generator, number: int, sections: int, depth_m: float, works: Programme) -> Pit:
    name, support = f"Pit {number}", list(SupportType)[int(np.clip((depth_m - 5) // 2, 0, 4))]
    return Pit(
        identity(name, 0),
        name,
        start=START + timedelta(int(np.argmax(works.depth_m > 0))),
        length_m=float(sections * _SECTION_SPACING_M),
        width_m=round(rng.uniform(31.5, 35.9), 1),
        depth_m=float(depth_m),
        grade=1 if depth_m > 10 else 2,
        support_type=support,
        support_stiffness=round(depth_m**2 * rng.uniform(4, 6)),
        support_depth_m=round(depth_m * 1.9, 1),
        soils=tuple(list(Soil)[code] for code in rng.choice(5, 4)),
    )


def _control_values() -> Iterator[ControlValue]:
    for item, (total, rate) in _LIMITS.items():
        value = ControlValue(item, total=total, rate_per_day=rate)
        yield replace(value, differential_mm=15, tilt_mm_per_m=2) if item is Item.BUILDING else value


class _PitSimulation:
    def __init__(
        self,
        rng: np.random.Generator,
        ground: Ground,
        pit: Pit,
        works: Programme,
        weather: list[Weather],
        is_missed: Any,
    ) -> None:
        self.rng, self.ground, self.pit, self.works = rng, ground, pit, works
        self.points: list[Point] = []
        self.readings: list[Readings] = []
        self.strut_levels: list[StrutLevel] = []
        self._days = np.arange(len(weather))
        self._read_days = np.flatnonzero(~is_missed)
        self._depth_m, self._length_m = pit.depth_m or 0, pit.length_m or 0
        self._is_wet = np.array([each is Weather.RAINY for each in weather], float)
        self._progress = ground.progress(rng, works, self._depth_m, self._is_wet)
        self._loop_error_mm = rng.normal(
            0, ground.noise_mm / 2, len(weather)
        )  # shared by the day's levelling loop

    def add_ground(self, sections: range, greatest_mm: float, over_dug_on: int | None) -> None:
        for place, section in enumerate(sections):
            along = (place + 0.5) / len(sections)
            size_mm = greatest_mm * (0.6 + 0.4 * np.sin(np.pi * along)) * self.rng.lognormal(0, 0.05)
            settled_mm = size_mm * self._delayed(1.5 * along) + self.ground.wander(self.rng, len(self._days))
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
        number, progress, middle = self.pit.name.split()[-1], self._progress, self._length_m / 2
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

    def _delayed(self, days: float) -> Floats:
        """The digging front takes time to reach each section."""
        return np.interp(self._days - days, self._days, self._progress)

    def _noise(self, size: float) -> Floats:
        return self.rng.normal(0, size, len(self._days))

    def _add_levelled(self, item: Item, name: str, true_mm: Floats, covered: range, **where: Any) -> None:
        self._add(item, name, true_mm + self._loop_error_mm + self._noise(self.ground.noise_mm), **where)
        read, initial_m = self.readings[-1], round(self.rng.uniform(3.5, 4.8), 5)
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
