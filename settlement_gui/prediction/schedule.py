"""A pit's works, day by day, from its daily log and its programme of spans."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

import numpy as np

from settlement_gui.domain.programme import Activity, Span, depths_on
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, LogEntry, Stage, Weather
from settlement_gui.prediction.panel import Flags, carried

STAGE_CODES = {stage: code for code, stage in enumerate(Stage)}
WEATHER_CODES = {weather: code for code, weather in enumerate(Weather, 1)}
DEPTH = "excavation_depth_m"
_FIELDS = (*EXCAVATION_FIELDS, *STAGE_FIELDS)
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class CodedWorks:
    """In the codes of the settlement network's inputs, with NaN before anything is known."""

    fields: dict[str, Floats]
    weather: Floats  # on the days that have it; it does not carry forward
    is_planned: Flags  # the day's works are a plan that nobody has confirmed
    last_day: date = date.min  # the last for which anything is said of the works

    @classmethod
    def of(cls, log: Sequence[LogEntry], days: Times, spans: Sequence[Span] = ()) -> "CodedWorks":
        """Spans of an activity take the place of the log's column for it."""
        logged = cls._of_log(log, days)
        if not spans:
            return logged
        by_activity = defaultdict(list)
        is_planned = logged.is_planned.copy()
        for span in spans:
            by_activity[span.activity].append(span)
            is_planned &= ~_is_within(span, days)
        for span in spans:
            is_planned |= _is_within(span, days) & span.planned
        fields = dict(logged.fields)
        for activity, own in by_activity.items():
            if activity is Activity.DIG:
                fields[DEPTH] = depths_on(own, days)
            else:
                fields[activity.value] = _stages(own, days)
        return cls(fields, logged.weather, is_planned, max(logged.last_day, *(span.end for span in spans)))

    @classmethod
    def _of_log(cls, log: Sequence[LogEntry], days: Times) -> "CodedWorks":
        entry_days = np.array([entry.day.toordinal() - _EPOCH for entry in log], "datetime64[D]")
        in_force = np.searchsorted(entry_days, days, "right")  # 0 before the first row
        columns = [[None, *map(attrgetter(name), log)] for name in EXCAVATION_FIELDS]
        columns += [[None, *map(STAGE_CODES.get, map(attrgetter(name), log))] for name in STAGE_FIELDS]
        given = np.array(columns, float)
        weather = np.array([None, *map(WEATHER_CODES.get, map(attrgetter("weather"), log))], float)
        # A row that gives only the weather says nothing about whether the works went to plan.
        says_works = ~np.isnan(given).all(axis=0)
        planned = carried(np.where(says_works, [False, *(entry.planned for entry in log)], np.nan))
        return cls(
            dict(zip(_FIELDS, carried(given)[:, in_force], strict=True)),
            np.where(np.isin(days, entry_days), weather[in_force], np.nan),
            planned[in_force] == 1,
            max(entry_days[says_works[1:]].tolist(), default=date.min),
        )

    @property
    def depth_m(self) -> Floats:
        return self.fields[DEPTH]

    def is_at(self, name: str, stage: Stage) -> Flags:
        return self.fields[name] == STAGE_CODES[stage]

    def followed_by(self, plan: "CodedWorks", today: int) -> "CodedWorks":
        """These works up to a day, and the plan's after it. What has been dug stays dug."""
        is_ahead = np.arange(len(self.weather)) > today
        fields = {name: np.where(is_ahead, plan.fields[name], own) for name, own in self.fields.items()}
        fields[DEPTH] = np.where(is_ahead, np.fmax(plan.depth_m, self.depth_m[today]), self.depth_m)
        for name in STAGE_FIELDS:
            fields[name] = carried(fields[name])
        return CodedWorks(fields, self.weather, self.is_planned | is_ahead, plan.last_day)


def _is_within(span: Span, days: Times) -> Flags:
    return (days >= np.datetime64(span.start)) & (days <= np.datetime64(span.end))


def _stages(spans: Sequence[Span], days: Times) -> Floats:
    is_ongoing = np.any([_is_within(span, days) for span in spans], axis=0)
    has_begun = days >= np.datetime64(min(span.start for span in spans))
    codes = np.where(has_begun, STAGE_CODES[Stage.FINISHED], STAGE_CODES[Stage.NOT_STARTED])
    return np.where(is_ongoing, STAGE_CODES[Stage.ONGOING], codes).astype(float)
