"""A bank of damped-trend Kalman filters, weighted by how well each has lately forecast."""

from collections import deque
from dataclasses import dataclass
from functools import cache

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.panel import Groups, Integers

# Survey noise and the daily change of slope, as variances relative to the level's own daily change; then damping.
_FILTERS = np.array(
    [(noise, 0, 0) for noise in (0, 0.5, 3, 12)]
    + [
        (noise, slope, damping)
        for noise in (0, 1)
        for slope, damping in ((0.003, 0.99), (0.03, 0.9), (0.03, 0.98), (0.3, 0.85), (0.3, 0.97), (3, 0.85))
    ]
    + [(0, 1, 0.9), (0, 3, 0.93), (0.5, 10, 0.9), (0, 0.3, 0.999), (5, 0.03, 0.999)]
)
SCORED_LEADS = np.array([1, 3, 7])


@dataclass(frozen=True)
class Weighting:
    sharpness: float  # a filter's weight goes as its recent error to the minus this power
    own_share: float  # of that error, the series' own as against its group's
    memory: float  # the share of past errors kept at each reading
    doubts_heave: bool = False  # also try each filter with any upward slope set to zero


class RecentErrors:
    """Mean absolute errors that fade, for each series and for its group. The last axis is the series."""

    def __init__(self, shape: tuple[int, ...], groups: Groups, memory: float) -> None:
        self._groups, self._memory = groups, memory
        self._sums = [np.zeros((*shape, len(groups.of))), np.zeros((*shape, groups.count))]
        self._counts = [np.zeros(len(groups.of)), np.zeros(groups.count)]

    def add(self, errors: Floats, pooled: np.ndarray | bool = True) -> None:
        """NaN where nothing is known. Only the `pooled` series speak for their group."""
        known = ~np.isnan(errors.reshape(-1, errors.shape[-1])[0])
        own, speaks = np.where(known, errors, 0), known & pooled
        voices = self._groups.sum(speaks)
        news = own, self._groups.sum(own if pooled is True else own * speaks) / np.maximum(voices, 1)
        has_news = known, voices > 0
        for sums, counts, new, has_new in zip(self._sums, self._counts, news, has_news, strict=True):
            fade = np.where(has_new, self._memory, 1)
            sums *= fade
            sums += new
            counts[:] = counts * fade + has_new

    def mean(
        self, own_share: float | Floats, prior: float | Floats = 1.0, prior_weight: float = 1e-6
    ) -> Floats:
        of_group = (self._sums[1] + prior * prior_weight) / (self._counts[1] + prior_weight)
        each = own_share / (self._counts[0] + 1)
        return of_group.take(self._groups.of, axis=-1) * (1 - each * self._counts[0]) + each * self._sums[0]


def weights_by_error(errors: Floats, sharpness: float) -> Floats:
    """Over the first axis, summing to one."""
    log_errors = np.log(errors + 1e-4)
    weights = np.exp(sharpness * (log_errors.min(axis=0) - log_errors))
    return weights / weights.sum(axis=0)


def at_lead(by_lead: Floats, known_leads: Integers, lead: int) -> Floats:
    """Interpolates along the first axis, holding the ends."""
    below, share = divmod(float(np.interp(lead, known_leads, np.arange(len(known_leads)))), 1)
    return (
        (1 - share) * by_lead[int(below)] + share * by_lead[int(below) + 1] if share else by_lead[int(below)]
    )


@cache
def _damped_days(lead: int) -> Floats:
    """For each filter, how many days' worth of its present slope lie ahead."""
    damping = _FILTERS[:, 2:]
    return damping * (1 - damping**lead) / (1 - damping)


class FilterBank:
    """Follows many series at once. A day without a reading only moves the filters on."""

    def __init__(self, groups: Groups, weighting: Weighting) -> None:
        self._weighting = weighting
        self._noise, self._slope_noise, self._damping = _FILTERS.T[:, :, None]
        shape = len(_FILTERS), len(groups.of)
        self._level, self._slope = np.zeros(shape), np.zeros(shape)
        self._is_started = np.zeros(len(groups.of), bool)
        # The covariance of level and slope: nothing is known of the level, and the slope is as usual.
        self._ll, self._ls = np.full(shape, 1e6), np.zeros(shape)
        self._ss = np.broadcast_to(self._slope_noise / (1.001 - self._damping**2), shape).copy()
        self._past: deque[tuple[Floats, Floats]] = deque(maxlen=int(SCORED_LEADS[-1]))
        count = len(_FILTERS) * (1 + weighting.doubts_heave)
        self._errors = [RecentErrors((count,), groups, weighting.memory) for _lead in SCORED_LEADS]
        self._weights = np.full((len(SCORED_LEADS), count, shape[1]), 1 / count)

    def observe(self, values: Floats, pooled: np.ndarray | bool = True) -> None:
        is_read = ~np.isnan(values)
        for place, (lead, errors) in enumerate(zip(SCORED_LEADS, self._errors, strict=True)):
            if lead <= len(self._past) and is_read.any():
                errors.add(np.abs(self._paths(*self._past[-lead], lead) - values), pooled)
                self._weights[place] = weights_by_error(
                    errors.mean(self._weighting.own_share), self._weighting.sharpness
                )
        damping = self._damping
        ss = damping**2 * self._ss + self._slope_noise
        ls = damping * self._ls + ss
        ll = self._ll + 2 * damping * self._ls + ss + 1
        slope = damping * self._slope
        level = self._level + slope
        surprise = np.where(is_read, values - level, 0)
        level_gain, slope_gain = (is_read * each / (ll + self._noise) for each in (ll, ls))
        self._level, self._slope = level + level_gain * surprise, slope + slope_gain * surprise
        started = self._is_started = self._is_started | is_read
        for old, new in (
            (self._ll, ll - level_gain * ll),
            (self._ls, ls - level_gain * ls),
            (self._ss, ss - slope_gain * ls),
        ):
            np.copyto(old, new, where=started)
        self._past.append((np.where(started, self._level, np.nan), self._slope))

    def predict(self, lead: int) -> Floats:
        return np.einsum(
            "kn,kn->n",
            at_lead(self._weights, SCORED_LEADS, lead),
            self._paths(self._level, self._slope, lead),
        )

    def _paths(self, level: Floats, slope: Floats, lead: int) -> Floats:
        move = slope * _damped_days(lead)
        return (
            np.concatenate([level + move, level + np.minimum(move, 0)])
            if self._weighting.doubts_heave
            else level + move
        )
