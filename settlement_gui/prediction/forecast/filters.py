"""A bank of damped-trend Kalman filters, weighted by how well each has lately forecast."""

from collections import deque
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.errors import RecentErrors, between, weights_by_error
from settlement_gui.prediction.panel import Flags, Groups, Integers

# Survey noise and the daily change of slope, as variances relative to the level's own daily change; then damping.
_SLOPES = ((0.003, 0.99), (0.03, 0.9), (0.03, 0.98), (0.3, 0.85), (0.3, 0.97), (3, 0.85))
_FILTERS = np.array(
    [(noise, 0, 0) for noise in (0, 0.5, 3, 12)]
    + [(noise, slope, damping) for noise in (0, 1) for slope, damping in _SLOPES]
    + [(0, 1, 0.9), (0, 3, 0.93), (0.5, 10, 0.9), (0, 0.3, 0.999), (5, 0.03, 0.999)],
    np.float32,
)
_NOISE, _SLOPE_NOISE, _DAMPING = _FILTERS.T[:, :, None]
_UNKNOWN_VARIANCE = 1e6
_SCORED_LEADS = np.array([1, 3, 7])


@dataclass(frozen=True)
class Weighting:
    sharpness: float  # a filter's weight goes as its recent error to the minus this power
    own_share: float  # of that error, the series' own as against its group's
    memory: float  # the share of past errors kept at each reading
    doubts_reversal: bool = False  # also try each filter with any slope back towards zero left out


def damped_days(damping: Any, lead_days: Any) -> Any:
    """How many days' worth of the present slope lie ahead, if this share of it is kept each day."""
    return damping * (1 - damping**lead_days) / (1 - damping)


class FilterBank:
    """Follows many series at once. A day without a reading only moves the filters on."""

    def __init__(self, groups: Groups, weighting: Weighting) -> None:
        shape = len(_FILTERS), len(groups.of)
        self._weighting = weighting
        self._copies = 2 if weighting.doubts_reversal else 1
        self._level = np.zeros(shape, np.float32)
        self._slope = np.zeros(shape, np.float32)
        self._is_started = np.zeros(len(groups.of), bool)
        # At first nothing is known of the level, and the slope is as usual.
        self._level_variance = np.full(shape, _UNKNOWN_VARIANCE, np.float32)
        self._covariance = np.zeros(shape, np.float32)
        self._slope_variance = self._covariance + _SLOPE_NOISE / (1.001 - _DAMPING**2)
        longest = int(_SCORED_LEADS[-1])
        self._past = deque([self._candidates()] * longest, maxlen=longest)
        self._errors = RecentErrors(groups, weighting.memory)
        count = len(_FILTERS) * self._copies
        self._weights = np.full((len(_SCORED_LEADS), count, shape[1]), 1 / count, np.float32)

    def observe(self, values: Floats, is_read: Flags, speaks: Flags) -> None:
        """Only the series that `speaks` marks have a say in their group's choice of filters."""
        read = np.where(is_read, values, 0).astype(np.float32)
        if is_read.any():
            self._score(read, is_read, speaks)
        self._update(read, is_read)
        self._past.append(self._candidates())

    def predict(self, leads: Integers) -> Floats:
        """Leads by series."""
        level, slope, _is_started = self._past[-1]
        by_scored_lead = np.einsum("lkn,kn->ln", self._weights, level)
        weighted_slopes = (self._weights * slope).reshape(-1, slope.shape[1])
        moves = _slope_days(tuple(leads.tolist()), self._copies) @ weighted_slopes
        return between(_SCORED_LEADS, leads) @ by_scored_lead + moves

    def _candidates(self) -> tuple[NDArray[Any], NDArray[Any], Flags]:
        """Each candidate's level and slope, and which series have been read."""
        if not self._weighting.doubts_reversal:
            return self._level, self._slope, self._is_started
        onward = self._slope * (self._slope * self._level > 0)
        return np.vstack([self._level, self._level]), np.vstack([self._slope, onward]), self._is_started

    def _score(self, read: NDArray[Any], is_read: Flags, speaks: Flags) -> None:
        errors = np.empty_like(self._weights)
        is_known = np.empty((len(errors), 1, len(read)), bool)
        for place, lead in enumerate(_SCORED_LEADS.tolist()):
            level, slope, was_started = self._past[-lead]
            errors[place] = level + slope * _days_ahead(lead, self._copies) - read
            is_known[place] = was_started & is_read
        self._errors.add(np.abs(errors), is_known, speaks)
        recent = self._errors.mean(self._weighting.own_share)
        self._weights = weights_by_error(recent, self._weighting.sharpness)

    def _update(self, read: NDArray[Any], is_read: Flags) -> None:
        """One step of the Kalman filter."""
        slope = _DAMPING * self._slope
        level = self._level + slope
        slope_variance = _DAMPING**2 * self._slope_variance + _SLOPE_NOISE
        kept_covariance = _DAMPING * self._covariance
        covariance = kept_covariance + slope_variance
        level_variance = self._level_variance + kept_covariance + covariance + 1

        precision = is_read / (level_variance + _NOISE)
        correction = precision * (read - level)
        self._level = level + level_variance * correction
        self._slope = slope + covariance * correction
        left = precision * _NOISE + ~is_read  # the share of the level's doubt that today leaves
        self._is_started = self._is_started | is_read
        self._level_variance = level_variance * left
        self._covariance = covariance * left * self._is_started
        learned = precision * covariance**2
        self._slope_variance = np.where(self._is_started, slope_variance - learned, self._slope_variance)


@cache
def _days_ahead(lead: int, copies: int) -> NDArray[Any]:
    return np.tile(damped_days(_DAMPING, lead), (copies, 1))


@cache
def _slope_days(leads: tuple[int, ...], copies: int) -> NDArray[Any]:
    """The matrix from the weighted slopes, by scored lead and candidate, to the movement at each lead."""
    days = np.array([_days_ahead(lead, copies)[:, 0] for lead in leads])
    shares = between(_SCORED_LEADS, np.array(leads))
    return (shares[:, :, None] * days[:, None, :]).reshape(len(leads), -1).astype(np.float32)
