"""A forecast set against a level: of one point, or of many at once."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np

from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import Floats, end_of
from settlement_gui.domain.snapshot import Snapshot

# A lesser chance raises an alert only if the forecast is heading there, and is not just a wide band near the level.
POSSIBLE = 0.25
LIKELY = 0.5
# The forecast is carried on this far past its horizon, to see whether it is heading for the level.
_DAYS_BEYOND = 4


@dataclass(frozen=True, eq=False)
class Outlook:
    """Every array runs over the days ahead; and for many points, over the points next."""

    forecast: Forecast  # in the unit of the limit
    floor: Floats  # signed, as is the ceiling; infinite where there is none
    ceiling: Floats
    is_past: Any = False  # already, and on every day ahead

    @classmethod
    def of(cls, site: Snapshot, point_id: int, forecast: Forecast) -> Self | None:
        """Against the total control value in force on each day. None where the point has none."""
        schedule = site.schedule(point_id)
        leads = range(len(forecast.value) + 1) if len(schedule.starts) > 1 else (0, 1)
        below, above = np.array([schedule.on(forecast.origin + timedelta(lead)).total for lead in leads]).T
        if np.isinf(below[1:]).all() and np.isinf(above[1:]).all():
            return None
        time, total = site.movement(point_id)
        last = total[time.searchsorted(end_of(forecast.origin), "right") - 1]
        return cls(forecast.movement, -below[1:], above[1:], Bounds(below, above).share(last).min() >= 1)

    def _is_reached(self, values: Floats) -> Any:
        return (np.round(values - self.floor, 9) <= 0) | (np.round(values - self.ceiling, 9) >= 0)

    @cached_property
    def chance(self) -> Floats:
        """Of being past it by each day."""
        return np.where(self.is_past, 1, self.forecast.chance_past(Bounds(-self.floor, self.ceiling)))  # type: ignore[arg-type]

    @cached_property
    def lead_days(self) -> Any:
        """Until the forecast itself reaches it; 0 if it does not."""
        return _first_lead(self._is_reached(self.forecast.value))

    @property
    def crossing(self) -> date | None:
        """For one point."""
        return self.day_at(int(self.lead_days))

    def day_at(self, lead_days: int) -> date | None:
        return self.forecast.origin + timedelta(lead_days) if lead_days else None

    @cached_property
    def band_leads_days(self) -> tuple[Any, Any]:
        """Until the near edge of the band reaches it, and the far edge."""
        lower = self._is_reached(self.forecast.lower)
        upper = self._is_reached(self.forecast.upper)
        return _first_lead(lower | upper), _first_lead(lower & upper)

    @cached_property
    def is_alarming(self) -> Any:
        value = self.forecast.value
        later = value + _DAYS_BEYOND * np.diff(value, axis=0, prepend=value[:1])
        is_heading_there = self._is_reached(later)[-1] & self._is_reached(self.forecast.at_latest_pace)[-1]
        return (self.lead_days > 0) | (self.chance[-1] >= np.where(is_heading_there, POSSIBLE, LIKELY))


def _first_lead(is_so: Any) -> Any:
    return np.where(is_so.any(axis=0), is_so.argmax(axis=0) + 1, 0)
