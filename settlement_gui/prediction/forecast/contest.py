"""Weighing a few rival forecasts by the errors that each has made on this site."""

from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.forecast.errors import between
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS
from settlement_gui.prediction.panel import Flags, Groups, Integers

_LEAST_ERROR = 1e-3


@dataclass(frozen=True)
class Rules:
    sharpness: (
        Floats | float
    )  # a rival's weight goes as its recent error to the minus this power, by checked lead
    memory: float  # the share of a loop's past errors kept at each of its surveys
    site_share: float  # how much the same item in the site's other pits counts, against the loop's own record
    doubt: float  # surveys that it takes for the errors to count half


class Contest:
    def __init__(self, loops: Groups, items: Groups, priors: Floats, rules: Rules) -> None:
        """`priors` is rivals by points: the weights before anything is known, alike within a loop."""
        item_of_loop = np.zeros(loops.count, int)
        item_of_loop[loops.of] = items.of
        self._loops = loops
        self._items = Groups(item_of_loop.tolist())
        self._rules = rules
        self._priors = loops.sum(priors)
        self._errors = np.zeros((len(CHECKED_LEADS), len(priors), loops.count))
        self._surveys = np.zeros(loops.count)
        self._weights = self._errors + self._priors / self._priors.sum(axis=0)

    def add(self, errors: Floats, is_scored: Flags) -> None:
        """`errors` is checked leads by rivals by points, and `is_scored` checked leads by points."""
        rules = self._rules
        means = self._loops.mean(np.abs(errors), is_scored[:, None])
        has_news = self._loops.sum(is_scored).any(axis=0)
        self._errors = self._errors * np.where(has_news, rules.memory, 1) + means
        self._surveys = self._surveys * np.where(has_news, rules.memory, 1) + has_news

        # Errors at long leads arrive late, so each lead goes by the shorter ones too.
        evidence = self._with_site(self._errors.cumsum(axis=0)) + _LEAST_ERROR
        surveys = self._with_site(self._surveys)
        sharpness = np.reshape(rules.sharpness, (-1, 1, 1)) * surveys / (surveys + rules.doubt)
        weights = self._priors * (evidence.min(axis=1, keepdims=True) / evidence) ** sharpness
        self._weights = weights / weights.sum(axis=1, keepdims=True)

    def weights(self, leads: Integers) -> Floats:
        """Leads by rivals by points."""
        by_loop = between(CHECKED_LEADS, leads) @ self._weights.reshape(len(CHECKED_LEADS), -1)
        return by_loop.reshape(len(leads), -1, self._loops.count).take(self._loops.of, axis=-1)

    def _with_site(self, by_loop: Floats) -> Floats:
        site_mean = self._items.mean(by_loop, self._surveys > 0)
        return by_loop + self._rules.site_share * site_mean.take(self._items.of, axis=-1)
