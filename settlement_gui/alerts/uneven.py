"""Differential settlement and tilt between the points of a structure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.breaches import Breaches, worst_row
from settlement_gui.alerts.measured import amount_text, level_of
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import limit_in_force
from settlement_gui.domain.readings import Floats, Times, day_of
from settlement_gui.domain.site import Point, distance_between_m
from settlement_gui.domain.snapshot import Snapshot

RULES = Rule.DIFFERENTIAL, Rule.TILT


class Pair(NamedTuple):
    amount: float  # in mm, or for tilt in mm per m
    lower: Point
    higher: Point


@dataclass(frozen=True, eq=False)
class Surveys:
    points: Sequence[Point]
    time: Times
    values_mm: Floats  # points by times: each point's latest value
    is_of_day: NDArray[np.bool_]  # whether that was read on the same day

    @classmethod
    def of(cls, site: Snapshot, points: Sequence[Point]) -> "Surveys":
        points = [point for point in points if point.id not in site.replaced and site.last_read(point.id)]
        tracks = [site.track(point.id) for point in points]
        time = np.unique(np.concatenate([np.array([], "datetime64[s]"), *(track.time for track in tracks)]))
        values_mm = np.empty((len(points), len(time)))
        is_of_day = np.empty(values_mm.shape, bool)
        for row, track in enumerate(tracks):
            latest = track.time.searchsorted(time, "right") - 1
            values_mm[row] = np.where(latest >= 0, track.value[latest], np.nan)
            is_of_day[row] = (latest >= 0) & (track.time[latest] >= time.astype("datetime64[D]"))
        return cls(points, time, values_mm, is_of_day)

    def compared_at(self, lower: int) -> NDArray[np.int64]:
        """For each point and time, the latest time at which it could be compared with this one, or -1.

        Both must be of one day, unless they are never read on one day.
        """
        is_paired = self.is_of_day & self.is_of_day[lower]
        is_paired |= ~is_paired.any(axis=1, keepdims=True) & (self.is_of_day | self.is_of_day[lower])
        return np.maximum.accumulate(np.where(is_paired, np.arange(len(self.time)), -1), axis=1)

    def above(self, rule: Rule, lower: int) -> tuple[Floats, Floats]:
        """How far each point last stood above this one, at each time; and the same on each pair's last day only."""
        columns = self.compared_at(lower)
        amounts = np.take_along_axis(self.values_mm - self.values_mm[lower], columns, axis=1)
        if rule is Rule.TILT:
            apart_m = [distance_between_m(self.points[lower], other) or np.nan for other in self.points]
            amounts /= np.array(apart_m)[:, None]
        amounts[np.isnan(amounts) | (columns < 0)] = amounts[lower] = -np.inf
        days = self.time.astype("datetime64[D]")
        return amounts, np.where(days == days[columns[:, -1:]], amounts, -np.inf)

    def pair(self, lower: int, amounts: Floats, column: int) -> Pair:
        higher = int(amounts[:, column].argmax())
        return Pair(float(amounts[higher, column]), self.points[lower], self.points[higher])

    def worst(self, rule: Rule) -> Pair | None:
        """Each pair counts as it stood on the last day that both were read."""
        pairs = []
        for lower in range(len(self.points)):
            _all, latest = self.above(rule, lower)
            pairs.append(self.pair(lower, latest, int(latest.max(axis=0).argmax())))
        return max((each for each in pairs if each.amount >= 0), key=lambda each: each.amount, default=None)


def structure_limit(site: Snapshot, rule: Rule, point: Point, day: date) -> float:
    """Tilt that is computed shares the control value of tilt that is read, unless it has its own."""
    own = site.limit(point.id, day)
    if rule is Rule.DIFFERENTIAL or own.tilt_mm_per_m < np.inf:
        return own.differential_mm if rule is Rule.DIFFERENTIAL else own.tilt_mm_per_m
    for_tilt = (
        each
        for each in site.control_values
        if each.item is Item.TILT and not each.point_id and each.pit_id in (None, point.pit_id)
    )
    return limit_in_force(for_tilt, day, None).total.below if point.item is Item.BUILDING else np.inf


def judge_structures(site: Snapshot) -> tuple[list[Alert], dict[AlertKey, Breaches]]:
    """The alerts that hold, and every breach."""
    starts = [date.min, *sorted({each.start for each in site.control_values if each.start})]
    holding, breaches = list[Alert](), dict[AlertKey, Breaches]()
    for points in paced(site.structures.values()):
        surveys = Surveys.of(site, points)
        for rule in RULES:
            judged = _Judged(site, surveys, rule, starts)
            holding += judged.holding()
            breaches |= dict(judged.breaches())
    return holding, breaches


class _Judged:
    """One structure under one rule. As for a single point, a last day is also held to today's limit."""

    def __init__(self, site: Snapshot, surveys: Surveys, rule: Rule, starts: Sequence[date]) -> None:
        self._site, self._surveys, self._rule = site, surveys, rule
        periods = np.array(starts, "datetime64[s]").searchsorted(surveys.time, "right") - 1
        self._limits = np.full((2, *surveys.values_mm.shape), np.inf)  # of each day, and for a last day
        self._shares = np.zeros_like(self._limits)
        for row, point in enumerate(surveys.points):
            limits = np.array([structure_limit(site, rule, point, day) for day in (*starts, site.today)])
            if limits.min() < np.inf:
                self._limits[:, row] = limits[periods], np.minimum(limits[periods], limits[-1])
                amounts = np.max(surveys.above(rule, row), axis=1, initial=0)
                self._shares[:, row] = np.round(amounts / self._limits[:, row], 9)

    @cached_property
    def _owners(self) -> NDArray[np.int64]:
        """At each time, the lower point of the pair that took the structure to its level. It carries the alert."""
        levels = [level_of(share, self._site.settings) for share in self._shares[0].max(axis=0).tolist()]
        starts = [column * (levels[column] is not levels[column - 1]) for column in range(len(levels))]
        return self._shares[0].argmax(axis=0)[np.maximum.accumulate(starts)]

    def _key(self, row: int) -> AlertKey:
        return AlertKey(self._surveys.points[row].id, Kind.MEASURED, self._rule)

    def holding(self) -> Iterator[Alert]:
        latest = self._shares[1].max(axis=0, initial=0)
        if level := level_of(latest.max(initial=0), self._site.settings):
            yield self._alert(1, level, worst_row(latest, 0))

    def breaches(self) -> Iterator[tuple[AlertKey, Breaches]]:
        shares = self._shares[0].max(axis=0, initial=0)
        for row in set(self._owners[shares >= 1].tolist()) if (shares >= 1).any() else ():
            own = np.where(self._owners == row, shares, 0)
            yield self._key(row), Breaches(self._surveys.time, own, partial(self._alert, 0, Level.RED))

    def _alert(self, view: int, level: Level, column: int) -> Alert:
        surveys, unit = self._surveys, "mm/m" if self._rule is Rule.TILT else "mm"
        row = int(self._shares[view, :, column].argmax())
        amount, lower, higher = surveys.pair(row, surveys.above(self._rule, row)[view], column)
        time = surveys.time[surveys.compared_at(row)[surveys.points.index(higher), column]]
        reason = _(
            "{structure}: {amount} between {lower} and {higher} on {day}, against a limit of {limit:g} {unit}."
        ).format(
            structure=lower.structure,
            amount=amount_text(amount, unit),
            lower=lower.name,
            higher=higher.name,
            day=short_date(day_of(time), self._site.today),
            limit=self._limits[view, row, column],
            unit=unit,
        )
        is_own_level = level_of(self._shares[0, :, column].max(), self._site.settings) is level
        key = self._key(self._owners[column] if is_own_level else row)
        return Alert(key, level, reason, time.item(), float(self._shares[view, row, column]))
