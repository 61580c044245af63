"""Alerts on what is forecast. They concern the full control value, and end once it is passed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from settlement_gui.alerts.measured import Measured, amount_text
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import Floats, day_of
from settlement_gui.domain.snapshot import Snapshot

# A lesser chance raises an alert only if the forecast is heading there, and is not just a wide band near the limit.
_POSSIBLE, _LIKELY, _VERY_LIKELY = 0.2, 0.5, 0.8
_SOON_DAYS = 3


@dataclass(frozen=True, eq=False)
class Outlook:
    """A forecast against the total control value in force on each of its days."""

    forecast: Forecast
    limit: Bounds
    chance: Floats  # of being past it by each day

    @classmethod
    def of(cls, site: Snapshot, point_id: int, forecast: Forecast) -> "Outlook | None":
        """None where the point has no such control value."""
        origin, days = forecast.origin, len(forecast.value)
        limit = now = site.limit(point_id, origin).total
        if any(value.start and value.start > origin for value in site.control_values_of(point_id)):
            by_day = [site.limit(point_id, origin + timedelta(lead + 1)).total for lead in range(days)]
            limit = Bounds(*np.array(by_day).T)
        if np.isinf(limit).all():
            return None
        time, value = site.track(point_id)
        last_mm = value[time.searchsorted(np.datetime64(origin + timedelta(1))) - 1]
        is_past = now.share(last_mm) >= 1 and np.min(limit.share(last_mm)) >= 1
        return cls(forecast, limit, np.ones(days) if is_past else forecast.chance_past(limit))

    def first_day(self, is_so: Any) -> date | None:
        return self.forecast.origin + timedelta(int(is_so.argmax()) + 1) if is_so.any() else None

    @property
    def crossing(self) -> date | None:
        """The day on which the forecast itself reaches the limit."""
        return self.first_day(self.limit.share(self.forecast.value) >= 1)

    @property
    def is_alarming(self) -> bool:
        value = self.forecast.value
        is_heading_there = self.limit.share(value + np.diff(value, prepend=value[0]))[-1] >= 1  # a day later
        return self.crossing is not None or self.chance[-1] >= (_POSSIBLE if is_heading_there else _LIKELY)

    @property
    def crossing_range(self) -> tuple[date | None, date | None]:
        """When the near and the far edge of the band reach it."""
        edges = np.array([self.limit.share(self.forecast.lower), self.limit.share(self.forecast.upper)]) >= 1
        return self.first_day(edges.any(axis=0)), self.first_day(edges.all(axis=0))


def forecast_alerts(measured: Measured, forecast: Forecast, outlook: Outlook | None) -> Iterator[Alert]:
    point_id, time = measured.point.id, measured.time[-1].item()
    caveat = (
        _(" It rests on an estimate: the point was last read on {day}.").format(day=short_date(time.date()))
        if forecast.rests_on_estimate
        else ""
    )
    if outlook and not measured.is_past_total and outlook.is_alarming:
        chance, last_day = float(outlook.chance[-1]), day_of(forecast.days[-1])
        expected, (earliest, latest) = outlook.crossing or last_day, outlook.crossing_range
        lead = (expected - forecast.origin).days
        limit = np.broadcast_to(outlook.limit.facing(forecast.value[lead - 1]), forecast.value.shape)[
            lead - 1
        ]
        words = {
            "limit": limit,
            "day": short_date(expected),
            "chance": min(chance, 0.99),
            "first": short_date(earliest or expected),
        }
        if not outlook.crossing and earliest in (None, expected):
            reason = _("May reach {limit:g} mm by {day} ({chance:.0%}).").format(**words)
        elif not outlook.crossing:
            reason = _("May reach {limit:g} mm by {day} ({chance:.0%}), on {first} at the earliest.").format(
                **words
            )
        elif (earliest, latest) in ((expected, expected), (expected, None)):
            reason = _("Reaches {limit:g} mm about {day} ({chance:.0%}).").format(**words)
        elif latest:
            reason = _("Reaches {limit:g} mm about {day} ({chance:.0%}), between {first} and {last}.").format(
                **words, last=short_date(latest)
            )
        else:
            reason = _("Reaches {limit:g} mm about {day} ({chance:.0%}), on {first} at the earliest.").format(
                **words
            )
        level = (
            Level.RED
            if chance >= _VERY_LIKELY and lead <= _SOON_DAYS
            else Level.ORANGE
            if chance >= _LIKELY
            else Level.YELLOW
        )
        yield Alert(
            AlertKey(point_id, Kind.FORECAST, Rule.TOTAL), level, reason + caveat, time, chance, expected
        )

    steps = np.diff(forecast.value)
    too_fast = np.flatnonzero(measured.limit.rate_per_day.share(steps) >= 1)
    if len(too_fast) and measured.shares[Rule.RATE][-1] < 1:
        day, step = day_of(forecast.days[too_fast[0] + 1]), steps[too_fast[0]]
        message = _("Moves {amount} a day about {day}, against a limit of {limit:g} mm a day.")
        reason = message.format(
            amount=amount_text(step, "mm"),
            day=short_date(day),
            limit=measured.limit.rate_per_day.facing(step),
        )
        yield Alert(
            AlertKey(point_id, Kind.FORECAST, Rule.RATE), Level.ORANGE, reason + caveat, time, _LIKELY, day
        )
