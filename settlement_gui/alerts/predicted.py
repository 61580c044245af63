"""Alerts on what is forecast. Each ends once the level that it warns of has been reached."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.measured import Latest
from settlement_gui.alerts.outlook import LIKELY, Outlook
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.wording import amount_text, per_day
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.forecast import Forecast, SiteForecast
from settlement_gui.domain.items import MM_PER_M
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import Bounds, Limit
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.snapshot import Snapshot

# A forecast of the control value is red when it is this likely and this soon.
_VERY_LIKELY = 0.8
_SOON_DAYS = 3
_BRISK_SHARE = 0.5  # of the rate limit, above which speeding up is orange


class Ahead(NamedTuple):
    """What the forecast adds to a point's standing."""

    total: float  # on the last day of the horizon
    chance: float | None
    crossing: date | None


@dataclass(frozen=True, eq=False)
class Predicted:
    alerts: Sequence[Alert] = ()
    ahead: Mapping[int, Ahead] = field(default_factory=dict)


def predict(
    site: Snapshot, forecast: SiteForecast, series: Mapping[int, Series], latest: Mapping[int, Latest]
) -> Predicted:
    """For the points in `latest` that are forecast."""
    point_ids = [point_id for point_id in forecast.points if point_id in latest]
    if not point_ids:
        return Predicted()
    points = _Points(
        site,
        [series[point_id] for point_id in point_ids],
        [latest[point_id] for point_id in point_ids],
        [forecast.points[point_id].movement for point_id in point_ids],
    )
    alerts = [
        *points.totals(),
        *points.next_levels(),
        *points.ranges(),
        *points.rates(),
        *points.accelerations(),
    ]
    return Predicted(alerts, dict(zip(point_ids, points.ahead(), strict=True)))


@dataclass(frozen=True, eq=False)
class _Points:
    site: Snapshot
    series: Sequence[Series]
    latest: Sequence[Latest]
    forecasts: Sequence[Forecast]  # in the unit of the limit

    @cached_property
    def _stacked(self) -> Forecast:
        """Days by points."""
        bands = np.array([(forecast.value, forecast.lower, forecast.upper) for forecast in self.forecasts])
        value, lower, upper = bands.transpose(1, 2, 0)
        at_latest_pace = np.array([forecast.at_latest_pace for forecast in self.forecasts])
        return Forecast(self.forecasts[0].origin, value, lower, upper, at_latest_pace=at_latest_pace)

    @cached_property
    def _limits(self) -> tuple[list[list[Limit]], list[int]]:
        """Each distinct schedule's limit on each day ahead, and which of them each point has."""
        days = [self._stacked.origin + timedelta(lead + 1) for lead in range(len(self._stacked.value))]
        schedules = {id(series.schedule): series.schedule for series in self.series}
        places = {identity: place for place, identity in enumerate(schedules)}
        by_day = [[schedule.on(day) for day in days] for schedule in schedules.values()]
        return by_day, [places[id(series.schedule)] for series in self.series]

    def _columns(self, pick: Callable[[Limit], tuple[float, float]]) -> tuple[Floats, Floats]:
        """Two tables of days by points."""
        by_day, places = self._limits
        first, second = np.array([list(map(pick, limits)) for limits in by_day])[places].T
        return first, second

    def _limit(self, place: int) -> Limit:
        by_day, places = self._limits
        return by_day[places[place]][0]

    @cached_property
    def _total(self) -> Outlook:
        below, above = self._columns(lambda limit: limit.total)
        return Outlook(self._stacked, -below, above)

    @cached_property
    def _is_short_of_total(self) -> list[bool]:
        has_limit = np.isfinite([self._total.floor, self._total.ceiling]).any(axis=(0, 1))
        return [
            is_set and latest.share < 1
            for is_set, latest in zip(np.ravel(has_limit).tolist(), self.latest, strict=True)
        ]

    def ahead(self) -> Iterator[Ahead]:
        outlook = self._total
        for total, is_short, chance, lead_days in zip(
            self._stacked.value[-1].tolist(),
            self._is_short_of_total,
            outlook.chance[-1].tolist(),
            outlook.lead_days.tolist(),
            strict=True,
        ):
            yield Ahead(total, chance, outlook.day_at(lead_days)) if is_short else Ahead(total, None, None)

    def totals(self) -> Iterator[Alert]:
        for place in np.flatnonzero(self._total.is_alarming & self._is_short_of_total).tolist():
            yield self._reaching(self._total, place, Rule.TOTAL)

    def next_levels(self) -> Iterator[Alert]:
        """Where the lower levels were given as amounts. Each has an action of its own in the contract."""
        levels = {}
        bounds = np.full((2, len(self.series)), np.inf)
        for place, latest in enumerate(self.latest):
            limit = self._limit(place)
            if limit.has_own_levels:
                unreached = (
                    level for level in limit.total_levels if limit.total_triggers[level.rank] > latest.share
                )
                if (level := next(unreached, Level.RED)) is not Level.RED:
                    levels[place] = level
                    bounds[:, place] = limit.total_levels[level]
        below, above = np.broadcast_to(bounds[:, None], (2, *self._stacked.value.shape))
        outlook = Outlook(self._stacked, -below, above)
        for place, level in levels.items():
            if outlook.is_alarming[place]:
                yield self._reaching(outlook, place, Rule.TRIGGER, level)

    def ranges(self) -> Iterator[Alert]:
        """A least force, and water's lowest and highest levels. These are set in the unit of a reading."""
        minimum, maximum = self._columns(lambda limit: (limit.minimum, limit.maximum))
        unlimited = np.full(minimum.shape, np.inf)
        if np.isinf(minimum).all() and np.isinf(maximum).all():
            return
        values = np.array([series.value[-1] for series in self.series])
        totals = np.array([series.total[-1] for series in self.series])
        scales = np.array(
            [MM_PER_M if series.point.item.is_limited_by_change else 1 for series in self.series]
        )
        floor, ceiling = (totals + (level - values) * scales for level in (minimum, maximum))
        for rule, outlook, levels, is_short in (
            (Rule.MINIMUM, Outlook(self._stacked, floor, unlimited), minimum, values > minimum[0]),
            (Rule.MAXIMUM, Outlook(self._stacked, -unlimited, ceiling), maximum, values < maximum[0]),
        ):
            for place in np.flatnonzero(outlook.is_alarming & is_short).tolist():
                yield self._reaching(outlook, place, rule, as_set=levels[:, place])

    def _reaching(
        self,
        outlook: Outlook,
        place: int,
        rule: Rule,
        level: Level | None = None,
        as_set: Floats | None = None,
    ) -> Alert:
        """`as_set` is the level on each day in the unit of a reading, for a rule whose level is set so."""
        item = self.series[place].point.item
        chance = float(outlook.chance[-1, place])
        lead_days = int(outlook.lead_days[place]) or len(outlook.forecast.value)
        amount: float | None = float(outlook.forecast.value[-1, place])
        if as_set is None:
            on_the_day = lead_days - 1, place
            bounds = Bounds(-outlook.floor[on_the_day], outlook.ceiling[on_the_day])
            trigger = float(bounds.facing(outlook.forecast.value[on_the_day]))
            unit = item.limit_unit
        else:
            trigger = float(as_set[lead_days - 1])
            unit = item.unit
            amount = None if item.is_limited_by_change else amount
        target = f"{trigger:g} {unit}"
        if level:
            target = _("{target} ({level})").format(target=target, level=self.site.settings.name_of(level))
        elif as_set is not None:
            words = _("the minimum of {target}") if rule is Rule.MINIMUM else _("the maximum of {target}")
            target = words.format(target=target)
        reason = _reaching_text(outlook, place, lead_days, target)
        level = level or _level_by_likelihood(chance, lead_days)
        return self._alert(place, rule, level, reason, chance, lead_days, amount, trigger, unit)

    def rates(self) -> Iterator[Alert]:
        steps = np.diff(self._stacked.value, axis=0)
        below, above = self._columns(lambda limit: limit.rate_per_day)
        is_too_fast = Bounds(below[1:], above[1:]).share(steps) >= 1  # type: ignore[arg-type]
        for place in np.flatnonzero(is_too_fast.any(axis=0)).tolist():
            bounds = self._limit(place).rate_per_day
            if bounds.share(self.latest[place].rate_per_day) >= 1:
                continue
            first = int(is_too_fast[:, place].argmax())
            step = float(steps[first, place])
            limit = float(Bounds(below[first + 1, place], above[first + 1, place]).facing(step))
            unit = self.series[place].point.item.limit_unit
            lead_days = first + 2  # the first step is from the first day ahead to the second
            reason = _("Moves {amount} a day about {day}, against a limit of {limit:g} {unit} a day.").format(
                amount=amount_text(step, unit),
                day=short_date(self._stacked.origin + timedelta(lead_days)),
                limit=limit,
                unit=unit,
            )
            yield self._alert(
                place, Rule.RATE, Level.ORANGE, reason, LIKELY, lead_days, step, limit, per_day(unit)
            )

    def accelerations(self) -> Iterator[Alert]:
        for place, forecast in enumerate(self.forecasts):
            if rates := forecast.acceleration:
                unit = self.series[place].point.item.limit_unit
                is_brisk = self._limit(place).rate_per_day.share(rates.rate_now) > _BRISK_SHARE
                level = Level.ORANGE if is_brisk else Level.YELLOW
                reason = _("Speeding up: {now} a day, from {before}.").format(
                    now=amount_text(rates.rate_now, unit), before=amount_text(rates.rate_before, unit)
                )
                rate = float(rates.rate_now)
                yield self._alert(
                    place, Rule.ACCELERATION, level, reason, LIKELY, 0, rate, None, per_day(unit)
                )

    def _alert(
        self,
        place: int,
        rule: Rule,
        level: Level,
        reason: str,
        chance: float,
        lead_days: int,
        amount: float | None,
        trigger: float | None,
        unit: str,
    ) -> Alert:
        time = self.latest[place].time
        if self.forecasts[place].rests_on_estimate:
            caveat = _(" It rests on an estimate: the point was last read on {day}.")
            reason += caveat.format(day=short_date(time.date()))
        key = AlertKey(self.series[place].point.id, Kind.FORECAST, rule)
        return Alert(key, level, reason, time, chance, self._total.day_at(lead_days), amount, trigger, unit)


def _level_by_likelihood(chance: float, lead_days: int) -> Level:
    if chance >= _VERY_LIKELY and lead_days <= _SOON_DAYS:
        return Level.RED
    return Level.ORANGE if chance >= LIKELY else Level.YELLOW


def _reaching_text(outlook: Outlook, place: int, lead_days: int, target: str) -> str:
    near_days, far_days = (int(leads[place]) for leads in outlook.band_leads_days)
    may_be_sooner = 0 < near_days < lead_days
    if not outlook.lead_days[place] and may_be_sooner:
        words = _("May reach {target} by {day} ({chance:.0%}), on {first} at the earliest.")
    elif not outlook.lead_days[place]:
        words = _("May reach {target} by {day} ({chance:.0%}).")
    elif far_days > near_days:
        words = _("Reaches {target} about {day} ({chance:.0%}), between {first} and {last}.")
    elif may_be_sooner:
        words = _("Reaches {target} about {day} ({chance:.0%}), on {first} at the earliest.")
    else:
        words = _("Reaches {target} about {day} ({chance:.0%}).")
    day, first, last = (
        short_date(outlook.forecast.origin + timedelta(days)) for days in (lead_days, near_days, far_days)
    )
    chance = min(float(outlook.chance[-1, place]), 0.99)  # a forecast is never certain
    return words.format(target=target, day=day, first=first, last=last, chance=chance)
