"""Alerts on what was measured. They never depend on a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np

from settlement_gui.alerts.breaches import Breaches, worst_row
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import Limit
from settlement_gui.domain.readings import Floats, Times, day_of
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Point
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


def _total_rule(point: Point) -> Rule:
    return Rule.TILT if point.item is Item.TILT else Rule.TOTAL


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
        shares = np.nan_to_num([limit.total.share(total), limit.rate_per_day.share(rate)])
        if starts := {value.start for value in site.control_values_of(point.id) if value.start}:
            by_today = shares[:, latest:].copy()
            for start in (date.min, *sorted(starts)):
                then, rows = site.limit(point.id, start), slice(time.searchsorted(np.datetime64(start)), None)
                shares[:, rows] = then.total.share(total[rows]), then.rate_per_day.share(rate[rows])
            shares[:, latest:] = np.fmax(shares[:, latest:], by_today)
        shares = np.nan_to_num(shares)
        is_fast = (
            np.convolve(shares[1] > SUSTAINED_SHARE, np.ones(SUSTAINED_READINGS))[: len(time)]
            if len(time)
            else shares[1]
        )
        by_rule = {
            _total_rule(point): shares[0],
            Rule.RATE: shares[1],
            Rule.SUSTAINED_RATE: 1.0 * (is_fast == SUSTAINED_READINGS),
        }
        return cls(site, point, time, total, rate, by_rule, limit, latest)

    @property
    def is_past_total(self) -> bool:
        return bool(len(self.time) and self.limit.total.share(self.total[-1]) >= 1)

    @property
    def total_shares(self) -> Floats:
        return self.shares[_total_rule(self.point)]

    def worst_of_last_day(self) -> tuple[float, float]:
        """The total and the rate that the alerts go by."""
        of_total, of_rate = (
            worst_row(each, self.latest) for each in (self.total_shares, self.shares[Rule.RATE])
        )
        return float(self.total[of_total]), float(self.rate_per_day[of_rate])

    def holding(self) -> Iterator[Alert]:
        """By the worst reading of the last day, so that a morning's breach outlasts a calm afternoon."""
        for rule, shares in self.shares.items() if len(self.time) else ():
            row = worst_row(shares, self.latest)
            if level := level_of(shares[row], self.site.settings):
                yield self._alert(rule, level, row)

    def breaches(self) -> Iterator[tuple[AlertKey, Breaches]]:
        for rule, shares in self.shares.items():
            if shares.max(initial=0) >= 1:
                key = AlertKey(self.point.id, Kind.MEASURED, rule)
                yield key, Breaches(self.time, shares, partial(self._alert, rule, Level.RED))

    def _alert(self, rule: Rule, level: Level, row: int) -> Alert:
        limits = [
            self.site.limit(self.point.id, day_of(self.time[row])),
            *[self.limit] * (row >= self.latest),
        ]
        total_limit = min(each.total.facing(self.total[row]) for each in limits)
        rate_limit = min(each.rate_per_day.facing(self.rate_per_day[row]) for each in limits)
        item, share, day = (
            self.point.item,
            float(self.shares[rule][row]),
            short_date(day_of(self.time[row]), self.site.today),
        )
        total, rate, unit = self.total[row], self.rate_per_day[row], item.limit_unit
        percent = f"{np.floor(round(share * 100, 6)):.0f}%"
        if rule is Rule.SUSTAINED_RATE:
            message = _(
                "Above 70% of the rate limit of {limit:g} {unit} a day on three readings in a row, to {day}."
            )
            reason = message.format(limit=rate_limit, unit=unit, day=day)
        elif rule is Rule.RATE:
            message = _("{amount} a day on {day}, {percent} of the limit of {limit:g} {unit} a day.")
            reason = message.format(
                amount=amount_text(rate, unit),
                day=day,
                percent=percent,
                limit=rate_limit,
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
                limit=total_limit,
                unit=unit,
            )
        return Alert(
            AlertKey(self.point.id, Kind.MEASURED, rule), level, reason, self.time[row].item(), share
        )
