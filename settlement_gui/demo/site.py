"""A seeded, simulated cut-and-cover site: pits, instruments, works and readings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from settlement_gui.demo.ground import Ground
from settlement_gui.demo.pit import START, PitSimulation
from settlement_gui.demo.works import Programme, log_entries, programme
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Pit, Soil, SupportType, identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Weather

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
    """By default, the size of the site in the daily settlement network's paper."""

    pits: int = 14
    sections: int = 66
    days: int = 135
    settlement_mm_per_m: float = (
        1.0  # of depth, for the ordinary pits; small, so that the demo has few alerts
    )
    has_exact_log: bool = False  # each pit is dug all at once, on the very days that its log gives

    @property
    def today(self) -> date:
        return START + timedelta(self.days - 1)


def simulate(seed: int = 0, scale: Scale = Scale()) -> Snapshot:
    """The whole truth, running DAYS_AHEAD past `scale.today`. Use `as_of` for what the site knows by a day."""
    rng = np.random.default_rng(seed)
    days = scale.days + DAYS_AHEAD
    weather = _weather(rng, days)
    is_missed = (rng.random(days) < 0.03) & (np.arange(days) > 4) & (np.abs(np.arange(days) - scale.days) > 9)
    ground = Ground.drawn(rng)
    pace = max(1.0, scale.days / 270)  # a longer job has longer stages
    # The middle pit is deep, beside the building, and still being dug on the site's "today".
    focus = scale.pits // 2
    over_dug = focus - 1
    pits = []
    first_section = 1
    for number, sections in enumerate(np.array_split(np.arange(scale.sections), scale.pits)):
        depth_m = (
            15.2
            if number in (focus, over_dug)
            else round(6 + 8.5 * np.sin(np.pi * (number + 0.5) / scale.pits) * rng.uniform(0.8, 1), 1)
        )
        first_day = max(3, round(scale.days * rng.uniform(0.02, 0.88)))
        last_lift_day = {focus: scale.days + 1, over_dug: scale.days - 12}.get(number)
        works = programme(rng, first_day, depth_m, days, pace, last_lift_day)
        pit = PitSimulation(
            rng,
            ground,
            _pit(rng, number + 1, len(sections), depth_m, works),
            works,
            weather,
            is_missed,
            scale.has_exact_log,
            scale.days - 1,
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
        pits={made.pit.id: made.pit for made in pits},
        points={point.id: point for made in pits for point in sorted(made.points, key=lambda p: p.item.rank)},
        readings=Readings.joined([part for made in pits for part in made.readings]).in_order(),
        log={made.pit.id: log_entries(made.pit, made.works, weather, START) for made in pits},
        control_values=list(_control_values()),
        strut_levels=[level for made in pits for level in made.strut_levels],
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
    name = f"Pit {number}"
    support = list(SupportType)[int(np.clip((depth_m - 5) // 2, 0, 4))]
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
