"""A pit's works log and plan, day by day."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, LogEntry, Stage, Weather
from settlement_gui.prediction.panel import carried

STAGE_CODES = {stage: code for code, stage in enumerate(Stage)}
WEATHER_CODES = {weather: code for code, weather in enumerate(Weather, 1)}


@dataclass(frozen=True, eq=False)
class Schedule:
    """In the first paper's codes, with NaN before anything is known."""

    fields: dict[str, Floats]
    weather: Floats  # on the days that have it; it does not carry forward
    is_planned: NDArray[np.bool_]  # the row in force is a plan that nobody has confirmed

    @classmethod
    def of(cls, log: Sequence[LogEntry], days: Times) -> "Schedule":
        entry_days = np.array([entry.day for entry in log], "datetime64[D]")
        in_force = np.searchsorted(entry_days, days, "right")  # 0 before the first row

        def column(values: Sequence[float | None]) -> Floats:
            return np.array([None, *values], float)

        fields = {name: column([getattr(entry, name) for entry in log]) for name in EXCAVATION_FIELDS}
        fields |= {
            name: column([STAGE_CODES.get(getattr(entry, name)) for entry in log]) for name in STAGE_FIELDS
        }
        weather = column([WEATHER_CODES[entry.weather] if entry.weather else None for entry in log])[in_force]
        # A row that gives only the weather says nothing about whether the works went to plan.
        says_works = ~np.isnan(np.array(list(fields.values()))).all(axis=0)
        planned = carried(np.where(says_works, column([entry.planned for entry in log]), np.nan))
        return cls(
            {name: carried(values)[in_force] for name, values in fields.items()},
            np.where(np.isin(days, entry_days), weather, np.nan),
            planned[in_force] == 1,
        )

    @property
    def depth_m(self) -> Floats:
        return self.fields["excavation_depth_m"]

    def is_at(self, name: str, stage: Stage) -> NDArray[np.bool_]:
        return self.fields[name] == STAGE_CODES[stage]
