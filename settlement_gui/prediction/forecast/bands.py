"""A 90% band around any forecast, sized from that forecast's own past errors."""

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.errors import Pending, RecentErrors, between
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS, LatestSteps
from settlement_gui.prediction.panel import Flags, Groups, Integers

_GROWTH = 0.7  # until the site shows otherwise, error grows as the lead to this power
_FIRST_ERROR = 0.5  # assumed for one day until there are errors to go by
_FIRST_ERROR_COUNT = 0.5  # how many surveys that assumption is worth
_LEAST_ERROR = 0.02  # no band closes altogether, however well the forecast has done
_MEMORY = 0.85  # the share of past errors kept at each reading
_OWN_SHARE = 0.5  # of a point's expected error, as against its loop's
# Errors at long leads arrive late, so those at shorter leads are the fresher sign of a change of pace.
_FRESH_SHARE = 0.15  # of the expected error, from that at one day
_SHORTER_SHARE = 0.5  # of a factor's correction, from the misses at all leads up to its own
_MOVE_SHARE = 0.2  # a forecast of more movement is less sure
_FIRST_FACTOR = 1.6
_MISSES_A_SIDE = 0.05
_FACTOR_RANGE = np.log([0.3, 12])  # so that a long calm, or one long failure, is soon got over
_LEADS = CHECKED_LEADS[:, None]
# Of a factor's logarithm, for a survey in which every point is missed. A correction takes a whole lead to show in the
# misses, so beyond a week the steps are smaller, or the factor would overshoot.
_LEARNING_RATES = 0.15 * np.minimum(7 / _LEADS, 1)


class Bands:
    """Half a band is a factor times the expected error. An item's factors grow on misses, and shrink on hits."""

    def __init__(self, loops: Groups, items: Groups) -> None:
        self._items = items
        self._errors = RecentErrors(loops, _MEMORY)
        sides_by_leads_by_items = 2, len(CHECKED_LEADS), items.count  # below, then above
        self._log_factors = np.full(sides_by_leads_by_items, np.log(_FIRST_FACTOR))
        self._expected = _FIRST_ERROR * _LEADS**_GROWTH * np.ones(len(loops.of))
        self._pending = Pending(CHECKED_LEADS, (4, len(loops.of)))

    def observe(self, surveys: LatestSteps, errors: Floats, moves: Floats, is_issued: Flags) -> None:
        """Both are checked leads by points: today's reading less each forecast of it, and the moves forecast.

        `is_issued` marks the points for which a forecast is given today.
        """
        expected, factor_below, factor_above, age_days = self._pending.due().transpose(1, 0, 2)
        is_known = ~np.isnan(errors + expected)
        errors = np.where(is_known, errors, 0)
        # A forecast from a point last read days earlier was really made over a longer lead.
        sizes = np.where(is_known, np.abs(errors) / (1 + age_days / _LEADS) ** _GROWTH, 0)
        self._errors.add(sizes, is_known & surveys.is_fresh, surveys.speaks)

        spread = expected + _MOVE_SHARE * np.abs(moves)
        is_missed = np.array([-errors > factor_below * spread, errors > factor_above * spread])
        is_counted = is_known & surveys.is_surveyed[surveys.loops.of]
        excess = self._items.mean(is_missed - _MISSES_A_SIDE, is_counted)
        up_to_each_lead = excess.cumsum(axis=1) / np.arange(1, len(_LEADS) + 1)[:, None]
        excess += _SHORTER_SHARE * (up_to_each_lead - excess)
        self._log_factors = np.clip(self._log_factors + _LEARNING_RATES * excess, *_FACTOR_RANGE)

        seen = self._errors.mean(_OWN_SHARE, _FIRST_ERROR * _LEADS**_GROWTH, _FIRST_ERROR_COUNT)
        age_days = surveys.age_days * ~surveys.is_carried
        fresh = seen + _FRESH_SHARE * (seen[0] * _LEADS**_GROWTH - seen) + _LEAST_ERROR
        self._expected = fresh * (1 + age_days / _LEADS) ** _GROWTH
        issued = np.where(is_issued, self._expected, np.nan)
        self._pending.add(
            np.stack([issued, *self._factors(), np.broadcast_to(age_days, issued.shape)], axis=1)
        )

    def around(self, last: Floats, moves: Floats, leads: Integers) -> Floats:
        """(value, lower, upper) by leads by points.

        Past the last checked lead, the side that a point is moving towards grows in proportion to the lead. Movement
        is seldom undone, so the other side grows only as its root.
        """
        shares = between(CHECKED_LEADS, leads)
        beyond = np.maximum(leads / CHECKED_LEADS[-1], 1)[:, None]
        growth = np.where([moves > 0, moves < 0], np.sqrt(beyond), beyond)
        factors = self._factors()
        halves = shares @ (factors * self._expected) * growth + shares @ factors * _MOVE_SHARE * np.abs(moves)
        below, above = np.maximum.accumulate(halves, axis=1)
        value = last + moves
        return np.array([value, value - below, value + above])

    def _factors(self) -> Floats:
        return np.exp(self._log_factors).take(self._items.of, axis=-1)
