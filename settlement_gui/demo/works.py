"""The construction sequence of a simulated pit."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Pit
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry, Stage, Weather


@dataclass(frozen=True)
class Programme:
    """Day by day: the depth dug, and which activities are under way."""

    depth_m: Floats
    active: dict[str, NDArray[np.bool_]]
    last_day: dict[str, int]  # of each activity, which may lie beyond the simulated days
    strut_days: list[int]  # when each level starts to carry load

    def stage(self, name: str, day: int) -> Stage:
        if self.active[name][day]:
            return Stage.ONGOING
        return (
            Stage.FINISHED
            if day > self.last_day[name] or self.active[name][:day].any()
            else Stage.NOT_STARTED
        )


def programme(
    rng: np.random.Generator,
    first_day: int,
    depth_m: float,
    days: int,
    pace: float,
    last_lift_day: int | None = None,
) -> Programme:
    """Dig a lift and strut it, down to the base; then cast upwards, striking the struts in two goes.

    Given `last_lift_day`, the works start earlier or later than `first_day`, so as to reach that lift then.
    """
    dug = np.zeros(days)
    active = {name: np.zeros(days, bool) for name in STAGE_FIELDS}
    last_day = {}
    strut_days = []
    day = first_day

    def lasting(least: int, most: int) -> int:
        return max(1, round(int(rng.integers(least, most + 1)) * pace))

    def take(count: int, activity: str = "") -> slice:
        nonlocal day
        start = day
        day += count
        if activity:
            active[activity][start:day] = True
            last_day[activity] = day - 1
        return slice(start, day)

    lifts = [(lasting(3, 6), lasting(4, 8), lasting(1, 6)) for _lift in range(max(2, round(depth_m / 3.6)))]
    if last_lift_day is not None:
        day = max(3, last_lift_day - sum(map(sum, lifts[:-1])))
    for number, (digging, strutting, waiting) in enumerate(lifts, 1):
        dug[take(digging)] = depth_m / len(lifts) / digging
        if number < len(lifts):
            take(strutting, "brace_installation")
            strut_days.append(day)
            take(waiting)
    for least, most, activity in (
        (2, 4, "foundation_bed"),
        (7, 11, "bottom_slab"),
        (4, 9, ""),
        (2, 3, "brace_removal"),
        (10, 15, "sidewalls"),
        (2, 3, "brace_removal"),
        (9, 14, "roof_slab"),
    ):
        take(lasting(least, most), activity)
    return Programme(np.cumsum(dug).round(2), active, last_day, strut_days)


def log_entries(pit: Pit, works: Programme, weather: list[Weather], start: date) -> list[LogEntry]:
    return [
        LogEntry(
            pit.id,
            start + timedelta(day),
            pit.length_m if depth_m else 0.0,
            pit.width_m if depth_m else 0.0,
            float(depth_m),
            weather=weather[day],
            **{name: works.stage(name, day) for name in STAGE_FIELDS},  # type: ignore[arg-type]
        )
        for day, depth_m in enumerate(works.depth_m)
    ]
