"""Keeping the score of forecasts as their readings arrive."""

from collections import deque
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.panel import Flags, Groups, Integers

_LEAST_ERROR = 1e-4  # keeps a perfect forecast's logarithm finite


class Pending:
    """What was said for each of several leads, held until its day comes."""

    def __init__(self, leads: Integers, shape: tuple[int, ...]) -> None:
        nothing = np.full(shape, np.nan, np.float32)
        self._queues = [deque([nothing] * lead, maxlen=lead) for lead in leads.tolist()]

    def __deepcopy__(self, memo: object) -> "Pending":
        """The arrays are never changed, so copies share them."""
        twin = object.__new__(Pending)
        twin._queues = [queue.copy() for queue in self._queues]
        return twin

    def add(self, by_lead: NDArray[Any]) -> None:
        """Once a day, after `due`."""
        for queue, said in zip(self._queues, by_lead, strict=True):
            queue.append(said.astype(np.float32))

    def due(self) -> NDArray[Any]:
        """By lead, what was said of today. NaN where that was before the first day."""
        return np.array([queue[0] for queue in self._queues])


class RecentErrors:
    """Mean absolute errors that fade, for each series and for its group. The last axis is the series."""

    def __init__(self, groups: Groups, memory: float) -> None:
        """`memory` is the share of past errors kept at each reading."""
        self._groups = groups
        self._memory = np.float32(memory)
        self._own_sum: NDArray[Any] = np.zeros(len(groups.of), np.float32)
        self._own_count: NDArray[Any] = self._own_sum
        self._group_sum: NDArray[Any] = np.zeros(groups.count, np.float32)
        self._group_count: NDArray[Any] = self._group_sum

    def add(self, errors: NDArray[Any], is_known: Flags, speaks: Flags) -> None:
        """Errors must be finite. Only the series that `speaks` marks count for their group."""
        fading = np.where(is_known, self._memory, np.float32(1))
        self._own_sum = self._own_sum * fading + errors * is_known
        self._own_count = self._own_count * fading + is_known

        is_voice = is_known & speaks
        voices = self._groups.sum(is_voice)
        fading = np.where(voices > 0, self._memory, np.float32(1))
        mean = self._groups.sum(errors * is_voice) / np.maximum(voices, 1)
        self._group_sum = self._group_sum * fading + mean
        self._group_count = self._group_count * fading + (voices > 0)

    def mean(self, own_share: float, prior: float | Floats = 1.0, prior_count: float = 1e-6) -> NDArray[Any]:
        """A series with few errors of its own leans further on its group, and a group with few on the prior."""
        of_group = (self._group_sum + prior * prior_count) / (self._group_count + prior_count)
        own_weight = own_share / (self._own_count + 1)
        group_weight = 1 - own_weight * self._own_count
        return of_group.take(self._groups.of, axis=-1) * group_weight + own_weight * self._own_sum


def weights_by_error(errors: NDArray[Any], sharpness: float) -> NDArray[Any]:
    """Each goes as its error to the power of minus `sharpness`. They sum to one over the last axis but one."""
    log_errors = np.log(errors + _LEAST_ERROR)
    exponents = sharpness * (log_errors.min(axis=-2, keepdims=True) - log_errors)
    weights = np.exp(np.maximum(exponents, -40))  # smaller numbers are as good as zero, and slow to work with
    return weights / weights.sum(axis=-2, keepdims=True)


def between(known_leads: Integers, leads: Integers) -> Floats:
    """Leads by known leads: the matrix that interpolates from the one to the other, holding the ends."""
    return _between(tuple(known_leads.tolist()), tuple(leads.tolist()))


@cache
def _between(known_leads: tuple[int, ...], leads: tuple[int, ...]) -> Floats:
    return np.array([np.interp(leads, known_leads, row) for row in np.eye(len(known_leads))]).T
