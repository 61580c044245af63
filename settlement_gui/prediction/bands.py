"""A 90% band around any tracker's forecast, sized from that tracker's own past errors."""

from collections import deque

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.filters import RecentErrors, at_lead
from settlement_gui.prediction.panel import Groups, Integers, Tracker

CHECKED_LEADS = np.array([1, 3, 7, 14])
_GROWTH = 0.7  # until the site shows otherwise, error grows as the lead to this power
_FIRST_ERROR_MM = 0.5  # assumed for one day until there are errors to go by
_LEAST_ERROR_MM = 0.02
_FRESH_SHARE = 0.25
_MOVE_SHARE = 0.1  # a forecast of more movement is less sure
_FIRST_FACTOR = 1.6
_LEARNING_RATE = 0.12


class Banded:
    """Half a band is a factor times the expected error. Each factor grows on misses and shrinks on hits until 5% miss."""

    def __init__(self, tracker: Tracker, loops: Groups) -> None:
        self._tracker = tracker
        self._errors = [RecentErrors((), loops, 0.85) for _lead in CHECKED_LEADS]
        self._log_factors = np.full((len(CHECKED_LEADS), 2, 1), np.log(_FIRST_FACTOR))  # below, above
        self._past: deque[tuple[Floats, Floats, Integers]] = deque(maxlen=int(CHECKED_LEADS[-1]))
        self._last_mm = np.full(len(loops.of), np.nan)
        self._repeats = np.zeros(len(loops.of), int)
        self._age_days = np.zeros(len(loops.of), np.int64)  # since each point's last reading

    def observe(self, values_mm: Floats) -> None:
        is_read = ~np.isnan(values_mm)
        self._repeats = np.where(
            is_read, np.where(values_mm == self._last_mm, self._repeats + 1, 0), self._repeats
        )
        for place, lead in enumerate(CHECKED_LEADS.tolist()):
            if lead <= len(self._past) and is_read.any():
                forecast_mm, halves_mm, age_days = self._past[-lead]
                error_mm = values_mm - forecast_mm[place]
                # A forecast from a point last read days earlier was really made over a longer lead.
                self._errors[place].add(
                    np.abs(error_mm) / (1 + age_days / lead) ** _GROWTH, self._repeats < 2
                )
                is_known = ~np.isnan(error_mm)
                misses = (np.array([-error_mm, error_mm]) > halves_mm[place])[:, is_known]
                if is_known.any():
                    self._log_factors[place, :, 0] += _LEARNING_RATE * (misses.mean(axis=1) - 0.05)
        self._tracker.observe(values_mm)
        self._last_mm = np.where(is_read, values_mm, self._last_mm)
        self._age_days = np.where(is_read, 0, self._age_days + 1)
        forecast_mm = np.array([self._tracker.predict(lead) for lead in CHECKED_LEADS.tolist()])
        self._past.append((forecast_mm, self._halves(forecast_mm), self._age_days))

    def _halves(self, forecast_mm: Floats) -> Floats:
        """Checked leads by (below, above) by points."""
        leads = CHECKED_LEADS[:, None]
        own_share = np.where(self._repeats >= 2, 0.95, 0.5)
        daily_mm = self._errors[0].mean(own_share, _FIRST_ERROR_MM, 0.5)
        # Errors at long leads arrive late, so yesterday's error is the fresher sign of a change of pace.
        from_daily_mm = daily_mm * leads**_GROWTH
        seen_mm = np.array(
            [
                errors.mean(own_share, _FIRST_ERROR_MM * lead**_GROWTH, 0.5)
                for errors, lead in zip(self._errors, CHECKED_LEADS, strict=True)
            ]
        )
        expected_mm = seen_mm + _FRESH_SHARE * (from_daily_mm - seen_mm) + _LEAST_ERROR_MM
        expected_mm *= (1 + self._age_days / leads) ** _GROWTH
        expected_mm += _MOVE_SHARE * np.nan_to_num(np.abs(forecast_mm - self._last_mm))
        return np.exp(self._log_factors) * expected_mm[:, None]

    def forecast(self, days: int) -> Floats:
        """(value, lower, upper) by points by leads. Lead 0 is where a point is thought to stand now."""
        leads, widest_mm = np.arange(days + 1), np.maximum.accumulate(self._past[-1][1])
        value_mm = np.array([self._tracker.predict(lead) for lead in range(days + 1)])
        halves_mm = np.array([at_lead(widest_mm, CHECKED_LEADS, lead) for lead in range(days + 1)])
        halves_mm *= np.maximum(leads / CHECKED_LEADS[-1], 1)[:, None, None]  # and further out, in proportion
        return np.array([value_mm, value_mm - halves_mm[:, 0], value_mm + halves_mm[:, 1]]).transpose(0, 2, 1)
