"""The daily settlement network's six groups of inputs, coded as in its Table 1."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.programme import stored_spans
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Pit
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import STAGE_FIELDS, Stage, Weather
from settlement_gui.prediction.panel import Groups, Integers, Panel
from settlement_gui.prediction.schedule import STAGE_CODES, WEATHER_CODES, CodedWorks


class InputGroup(Choice):
    TIME = "time", N_("Excavation time")
    SUPPORT = "support", N_("Supporting structure")
    STAGE = "stage", N_("Construction stage")
    SOIL = "soil", N_("Soil")
    WEATHER = "weather", N_("Weather")
    PAST = "past", N_("Past readings")


@dataclass(frozen=True, eq=False)
class SiteInputs:
    """Every input but the past readings, for the groups that the project has."""

    by_group: dict[InputGroup, Floats]  # pits by days by inputs
    pit_of: Integers  # each point's row

    @classmethod
    def of(cls, site: Snapshot, panel: Panel, days: Times) -> "SiteInputs":
        pits = [site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in panel.points)]
        schedules = [
            CodedWorks.of(site.log.get(pit.id, ()), days, stored_spans(site, pit.id)) for pit in pits
        ]
        layers = max(len(pit.soils) for pit in pits)

        def steady(rows: list[list[float | None]]) -> Floats:
            return np.repeat(np.array(rows, float)[:, None, :], len(days), axis=1)

        by_group = {
            InputGroup.TIME: np.array(
                [
                    (days - np.datetime64(pit.start or days[0].item())).astype(float)[:, None] + 1
                    for pit in pits
                ]
            ),
            InputGroup.SUPPORT: steady([_support(pit) for pit in pits]),
            InputGroup.STAGE: np.array(
                [np.array(list(schedule.fields.values())).T for schedule in schedules]
            ),
            InputGroup.SOIL: steady(
                [
                    [*(soil.rank + 1 for soil in pit.soils), *[None] * (layers - len(pit.soils))]
                    for pit in pits
                ]
            ),
            InputGroup.WEATHER: np.array([schedule.weather[:, None] for schedule in schedules]),
        }
        blanks = {
            InputGroup.STAGE: [0, 0, 0, *[STAGE_CODES[Stage.NOT_STARTED]] * len(STAGE_FIELDS)],
            InputGroup.WEATHER: [WEATHER_CODES[Weather.FINE]],
        }
        given = {
            group: np.where(np.isnan(values), blanks.get(group, 0), values)
            for group, values in by_group.items()
            if not np.isnan(values).all()
        }
        return cls(given, Groups([point.pit_id for point in panel.points]).of)

    @property
    def groups(self) -> list[InputGroup]:
        return [*self.by_group, InputGroup.PAST]

    def inputs(
        self, points: Integers, days: Integers | int, past_mm: Floats, without: Collection[InputGroup] = ()
    ) -> Floats:
        """A row for each point and day. `past_mm` has that row's earlier readings."""
        parts = [
            values[self.pit_of[points], days]
            for group, values in self.by_group.items()
            if group not in without
        ]
        return np.hstack([*parts, past_mm[:, : 0 if InputGroup.PAST in without else None]])


def _support(pit: Pit) -> list[float | None]:
    return [
        pit.support_type.rank + 1 if pit.support_type else None,
        pit.support_stiffness,
        pit.support_depth_m,
    ]


@dataclass(frozen=True, eq=False)
class Samples:
    """Each is a point on a day, with its value and those of the days before."""

    point: Integers
    day: Integers
    past_mm: Floats  # latest first
    target_mm: Floats

    @classmethod
    def of(cls, targets_mm: Floats, history_mm: Floats, past_days: int) -> "Samples":
        point, day = np.nonzero(~np.isnan(targets_mm[:, past_days:] + history_mm[:, :-past_days]))
        day = day + past_days
        return cls(
            point,
            day,
            history_mm[point[:, None], day[:, None] - np.arange(1, past_days + 1)],
            targets_mm[point, day],
        )

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, chosen: np.ndarray) -> "Samples":
        return Samples(self.point[chosen], self.day[chosen], self.past_mm[chosen], self.target_mm[chosen])

    def at_most(self, count: int) -> "Samples":
        """A seeded draw, in random order."""
        return self[np.random.default_rng(0).permutation(len(self))[:count]]
