"""Alerts on what was measured. They never depend on a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import combinations
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import Limit, limit_in_force
from settlement_gui.domain.readings import Floats, Times, day_of
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Point, distance_between_m
from settlement_gui.domain.snapshot import Snapshot

SUSTAINED_SHARE = 0.7
SUSTAINED_READINGS = 3


def level_of(share: float, settings: Settings) -> Level | None:
    """A level starts on reaching its share of the control value."""
    starts = (Level.RED, 1.0), (Level.ORANGE, settings.orange_share), (Level.YELLOW, settings.yellow_share)
    return next((level for level, start in starts if start is not None and share >= start), None)


def amount_text(value: float, unit: str) -> str:
    """Unsigned, and never rounded up to look as if it had reached a round limit."""
    decimals = 0 if unit == "kN" else 2
    text = f"{np.floor(round(abs(value) * 10**decimals, 6)) / 10**decimals:.{decimals}f}"
    return f"{text.removesuffix('0') if decimals else text} {unit}"


@dataclass(frozen=True, eq=False)
class Measured:
    """One point's readings against the control values of their days. The last day is also held to today's."""

    site: Snapshot
    point: Point
    time: Times
    total: Floats
    rate_per_day: Floats
    shares: dict[Rule, Floats]
    limit: Limit  # today's
    latest: int  # the first reading of the last day

    @classmethod
    def of(cls, site: Snapshot, point: Point) -> "Measured":
        (time, total), rate = site.movement(point.id), site.rates_per_day(point.id)
        latest = int(time.searchsorted(time[-1].astype("datetime64[D]"))) if len(time) else 0
        limit = site.limit(point.id, max(site.today, day_of(time[-1])) if len(time) else site.today)
        shares = np.array([limit.total.share(total), limit.rate_per_day.share(rate)])
        if starts := {value.start for value in site.control_values_of(point.id) if value.start}:
            for start in (date.min, *sorted(starts)):
                then, rows = (
                    site.limit(point.id, start),
                    slice(time.searchsorted(np.datetime64(start)), latest),
                )
                shares[:, rows] = then.total.share(total[rows]), then.rate_per_day.share(rate[rows])
        shares = np.nan_to_num(shares)
        is_fast = (
            np.convolve(shares[1] > SUSTAINED_SHARE, np.ones(SUSTAINED_READINGS))[: len(time)]
            if len(time)
            else shares[1]
        )
        by_rule = {
            Rule.TILT if point.item is Item.TILT else Rule.TOTAL: shares[0],
            Rule.RATE: shares[1],
            Rule.SUSTAINED_RATE: 1.0 * (is_fast == SUSTAINED_READINGS),
        }
        return cls(site, point, time, total, rate, by_rule, limit, latest)

    @property
    def is_past_total(self) -> bool:
        return bool(len(self.time) and self.limit.total.share(self.total[-1]) >= 1)

    def holding(self) -> Iterator[Alert]:
        """By the worst reading of the last day, so that a morning's breach outlasts a calm afternoon."""
        for rule, shares in self.shares.items() if len(self.time) else ():
            row = self._worst(shares, self.latest)
            if level := level_of(shares[row], self.site.settings):
                yield self._alert(rule, row, level, self.limit)

    def breach_since(self, rule: Rule, seen: datetime | None) -> Alert | None:
        """The worst red reading before the last day that came after `seen`."""
        first = int(self.time.searchsorted(np.datetime64(seen), "right")) if seen else 0
        shares = self.shares[rule][: self.latest]
        if first >= len(shares) or shares[row := self._worst(shares, first)] < 1:
            return None
        return self._alert(rule, row, Level.RED, self.site.limit(self.point.id, day_of(self.time[row])))

    @staticmethod
    def _worst(shares: Floats, first: int) -> int:
        """The latest of equals."""
        return len(shares) - 1 - int(shares[first:][::-1].argmax())

    def _alert(self, rule: Rule, row: int, level: Level, limit: Limit) -> Alert:
        item, share, day = self.point.item, float(self.shares[rule][row]), short_date(day_of(self.time[row]))
        total, rate, unit = self.total[row], self.rate_per_day[row], item.limit_unit
        percent = f"{np.floor(round(share * 100, 6)):.0f}%"
        if rule is Rule.SUSTAINED_RATE:
            message = _(
                "Above 70% of the rate limit of {limit:g} {unit} a day on three readings in a row, to {day}."
            )
            reason = message.format(limit=limit.rate_per_day.facing(rate), unit=unit, day=day)
        elif rule is Rule.RATE:
            message = _("{amount} a day on {day}, {percent} of the limit of {limit:g} {unit} a day.")
            reason = message.format(
                amount=amount_text(rate, unit),
                day=day,
                percent=percent,
                limit=limit.rate_per_day.facing(rate),
                unit=unit,
            )
        else:
            if item.is_vertical and total > 0:
                message = _("{amount} of heave on {day}, {percent} of the limit of {limit:g} {unit}.")
            else:
                message = _("{amount} on {day}, {percent} of the limit of {limit:g} {unit}.")
            reason = message.format(
                amount=amount_text(total, unit),
                day=day,
                percent=percent,
                limit=limit.total.facing(total),
                unit=unit,
            )
        return Alert(
            AlertKey(self.point.id, Kind.MEASURED, rule), level, reason, self.time[row].item(), share
        )


class Uneven(NamedTuple):
    """The worst pair of a structure's points."""

    amount: float
    lower: Point
    higher: Point


def unevenness(values_mm: dict[Point, float]) -> dict[Rule, Uneven]:
    """Differential settlement in mm, and tilt in mm per m where the points' positions are known."""
    pairs = list(combinations(sorted(values_mm, key=values_mm.__getitem__), 2))
    differences = [Uneven(values_mm[high] - values_mm[low], low, high) for low, high in pairs]
    tilts = [
        each._replace(amount=each.amount / apart_m)
        for each in differences
        if (apart_m := distance_between_m(each.lower, each.higher))
    ]
    return {
        rule: max(found, key=lambda each: each.amount)
        for rule, found in ((Rule.DIFFERENTIAL, differences), (Rule.TILT, tilts))
        if found
    }


def last_survey(site: Snapshot, points: list[Point]) -> tuple[date | None, dict[Point, float]]:
    """The last day on which two or more of these points were read, since values of different days do not compare."""
    days, values = site.daily(point.id for point in points)
    for column in np.flatnonzero((~np.isnan(values)).sum(axis=0) >= 2)[-1:]:
        return days[column].item(), {
            point: value
            for point, value in zip(points, values[:, column].tolist(), strict=True)
            if value == value
        }
    return None, {}


def structure_limit(site: Snapshot, rule: Rule, point: Point) -> float | None:
    """Tilt that is computed shares the control value of tilt that is read, unless it has its own."""
    own = site.limit(point.id, site.today)
    if rule is Rule.DIFFERENTIAL or own.tilt_mm_per_m:
        return own.differential_mm if rule is Rule.DIFFERENTIAL else own.tilt_mm_per_m
    for_tilt = (
        each
        for each in site.control_values
        if each.item is Item.TILT and not each.point_id and each.pit_id in (None, point.pit_id)
    )
    bounds = limit_in_force(for_tilt, site.today, None).total
    return bounds.below if bounds.is_set and point.item is Item.BUILDING else None


def structure_alerts(site: Snapshot) -> Iterator[Alert]:
    """Each is raised on the lower point of the worst pair."""
    for (_pit_id, name), points in site.structures.items():
        day, values_mm = last_survey(site, points)
        for rule, (amount, lower, higher) in unevenness(values_mm).items():
            limit, unit = structure_limit(site, rule, lower), "mm/m" if rule is Rule.TILT else "mm"
            share = round(amount / limit, 9) if limit else 0
            if day and (level := level_of(share, site.settings)):
                message = _(
                    "{structure}: {amount} between {lower} and {higher} on {day}, against a limit of {limit:g} {unit}."
                )
                reason = message.format(
                    structure=name,
                    amount=amount_text(amount, unit),
                    lower=lower.name,
                    higher=higher.name,
                    day=short_date(day),
                    limit=limit,
                    unit=unit,
                )
                yield Alert(
                    AlertKey(lower.id, Kind.MEASURED, rule),
                    level,
                    reason,
                    datetime.combine(day, datetime.min.time()),
                    share,
                )
