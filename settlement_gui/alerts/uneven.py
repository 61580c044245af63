"""Differential settlement and tilt between the points of a structure. Values of different days are never compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.breaches import Breaches
from settlement_gui.alerts.measured import amount_text, level_of
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.items import Item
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
    values_mm: Floats  # points by times: each point's latest value of that day, or NaN

    @classmethod
    def of(cls, site: Snapshot, points: Sequence[Point]) -> "Surveys":
        points = [point for point in points if point.id not in site.replaced and site.last_read(point.id)]
        tracks = [site.track(point.id) for point in points]
        time = np.unique(np.concatenate([np.array([], "datetime64[s]"), *(track.time for track in tracks)]))
        values_mm = np.full((len(points), len(time)), np.nan)
        for row, track in zip(values_mm, tracks, strict=True):
            latest = track.time.searchsorted(time, "right") - 1
            is_same_day = (latest >= 0) & (track.time[latest] >= time.astype("datetime64[D]"))
            row[is_same_day] = track.value[latest[is_same_day]]
        return cls(points, time, values_mm)

    def above(self, rule: Rule, lower: int) -> tuple[Floats, Floats]:
        """How far each point stood above this one at each time; and the same, on each pair's last day only."""
        amounts = self.values_mm - self.values_mm[lower]
        if rule is Rule.TILT:
            apart_m = [distance_between_m(self.points[lower], other) or np.nan for other in self.points]
            amounts /= np.array(apart_m)[:, None]
        amounts[lower] = np.nan
        is_read, days = ~np.isnan(amounts), self.time.astype("datetime64[D]")
        last_days = days[len(days) - 1 - is_read[:, ::-1].argmax(axis=1)]
        amounts[~is_read] = -np.inf
        return amounts, np.where(days == last_days[:, None], amounts, -np.inf)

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
    """The alerts that hold, and every breach. Each is raised on the lower point of the worst pair."""
    starts = [date.min, *sorted({each.start for each in site.control_values if each.start})]
    holding, breaches = list[Alert](), dict[AlertKey, Breaches]()
    for points in site.structures.values():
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

    def holding(self) -> Iterator[Alert]:
        latest = self._shares[1]
        if level := level_of(latest.max(initial=0), self._site.settings):
            row, column = max(np.argwhere(latest == latest.max()).tolist(), key=lambda place: place[1])
            yield self._alert(1, level, row, column)

    def breaches(self) -> Iterator[tuple[AlertKey, Breaches]]:
        shares = self._shares[0]
        worst = np.where(shares == shares.max(axis=0, initial=0), shares, 0)
        for row in np.flatnonzero(worst.max(axis=1, initial=0) >= 1).tolist():
            key = AlertKey(self._surveys.points[row].id, Kind.MEASURED, self._rule)
            yield key, Breaches(self._surveys.time, worst[row], partial(self._alert, 0, Level.RED, row))

    def _alert(self, view: int, level: Level, row: int, column: int) -> Alert:
        surveys, unit = self._surveys, "mm/m" if self._rule is Rule.TILT else "mm"
        amount, lower, higher = surveys.pair(row, surveys.above(self._rule, row)[view], column)
        reason = _(
            "{structure}: {amount} between {lower} and {higher} on {day}, against a limit of {limit:g} {unit}."
        ).format(
            structure=lower.structure,
            amount=amount_text(amount, unit),
            lower=lower.name,
            higher=higher.name,
            day=short_date(day_of(surveys.time[column])),
            limit=self._limits[view, row, column],
            unit=unit,
        )
        key, share = AlertKey(lower.id, Kind.MEASURED, self._rule), float(self._shares[view, row, column])
        return Alert(key, level, reason, surveys.time[column].item(), share)
