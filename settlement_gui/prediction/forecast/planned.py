"""The forecast under a plan: two works models and the readings alone, weighed by their errors on this site.

A past forecast is kept as terms that do not depend on the plan, and is worked out when its day comes, with the works as
they were built. So the state owes nothing to the days ahead, and another plan costs only another projection.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.forecast import LogRecord
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.prediction.forecast.bands import Bands
from settlement_gui.prediction.forecast.contest import Contest, Rules
from settlement_gui.prediction.forecast.departures import fastest
from settlement_gui.prediction.forecast.errors import Pending
from settlement_gui.prediction.forecast.pace import Pace, paced_moves
from settlement_gui.prediction.forecast.response import Response
from settlement_gui.prediction.forecast.runs import Runs, at_least, least_moves
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS, LatestSteps, scale_of
from settlement_gui.prediction.forecast.trend import Trend
from settlement_gui.prediction.forecast.works import DRIVER_COUNT, RAIN, Works
from settlement_gui.prediction.panel import Flags, Groups, Integers

# The rivals are the readings alone, the pace and the response. The response has many numbers to learn and extrapolates
# boldly from a short record, so it counts only once its error is about 15% less than the pace's.
CREEPING_PRIORS = (0.01, 1, 1e-5)
WANDERING_PRIORS = (1, 1e-3, 1e-5)
RULES = Rules(sharpness=80, memory=0.95, site_share=3, doubt=0.3)
_LEAST_SCORED_DAYS = 10  # before anything is said of what the log has been worth


class _Terms(NamedTuple):
    """All that a forecast needs but the works ahead. Each is leads by points."""

    alone: Floats  # the move from readings alone
    days: Floats  # from the last reading
    per_work: Floats
    busyness: Floats
    work_then: Floats
    gain: Floats
    rest: Floats  # the response's move, but for its gain times the drivers on the day
    least: Floats  # of a run that the works do not explain
    pace_weight: Floats
    response_weight: Floats


class Planned:
    def __init__(self, points: Sequence[Point], loops: Groups, items: Groups, is_creeping: Flags) -> None:
        priors = np.where(is_creeping[:, None], CREEPING_PRIORS, WANDERING_PRIORS).T
        self._items = items
        self._tally = np.zeros((5, len(CHECKED_LEADS), items.count))  # sums of a `LogRecord`'s figures
        self._pace = Pace(loops)
        self._response = Response(points, loops, items)
        self._rest = Trend(loops, items)  # of what the response leaves unexplained
        self._runs = Runs(loops)
        self._least_pace = np.zeros(len(points))  # of movement that the works do not explain
        self._contest = Contest(loops, items, priors, RULES)
        self._bands = Bands(loops, items)
        self._pending_terms = Pending(CHECKED_LEADS, (len(_Terms._fields), len(points)))
        self._pending_mixes = Pending(CHECKED_LEADS, (items.count, DRIVER_COUNT))

    def score(
        self, surveys: LatestSteps, works: Works, moved: Floats, is_scored: Flags, is_issued: Flags
    ) -> None:
        """Against how far each point has `moved` since the forecasts that fall due today."""
        terms = _Terms(*self._pending_terms.due().transpose(1, 0, 2))
        today = np.full(len(CHECKED_LEADS), surveys.day)
        rivals, moves = self._moves(terms, self._pending_mixes.due(), works, today)
        is_as_built = works.is_as_built[surveys.day, works.front_of]
        self._contest.add(moved[:, None] - rivals, is_scored & is_as_built)
        self._bands.observe(surveys, moved - moves, moves, is_issued)

        is_counted = is_scored & is_as_built
        errors = np.where(is_counted, np.abs([moved - moves, moved - terms.alone, moved]), 0)
        counts = self._items.sum(is_counted)
        self._tally = self._tally + np.array([counts > 0, counts, *self._items.sum(errors)])

    def records(self) -> dict[Item, LogRecord]:
        """For each item, at the longest lead that has been scored often enough to go by."""
        records = {}
        for item, by_lead in zip(self._items.labels, self._tally.T.tolist(), strict=True):
            for lead, (days, count, *errors) in zip(CHECKED_LEADS.tolist(), by_lead, strict=True):
                if days >= _LEAST_SCORED_DAYS:
                    means = (error / count * scale_of(item) for error in errors)
                    records[item] = LogRecord(lead, int(count), *means)
        return records

    def learn(
        self, surveys: LatestSteps, works: Works, share: Floats, is_apart: Flags, departing_pace: Floats
    ) -> None:
        self._pace.observe(surveys, works, share)
        unexplained = self._response.observe(surveys, works)
        self._rest.observe(unexplained, surveys, is_apart)
        # A point that leaves its loop behind is followed whatever the works would explain.
        self._runs.observe(np.where(is_apart, surveys.step, unexplained), surveys)
        self._least_pace = fastest(self._runs.pace, departing_pace)

    def remember(self, surveys: LatestSteps, works: Works, alone: Floats, belief: Floats) -> None:
        self._pending_terms.add(np.stack(self._terms(surveys, works, alone, belief, CHECKED_LEADS), axis=1))
        self._pending_mixes.add(self._mixes(CHECKED_LEADS))

    def project(
        self, surveys: LatestSteps, works: Works, alone: Floats, belief: Floats, leads: Integers
    ) -> Floats:
        """(value, lower, upper) by leads by points."""
        terms = self._terms(surveys, works, alone, belief, leads)
        _rivals, moves = self._moves(terms, self._mixes(leads), works, surveys.day + leads)
        return self._bands.around(surveys.last, moves, leads)

    def _mixes(self, leads: Integers) -> Floats:
        """Leads by items by drivers, without rain, which is not planned."""
        mixes = np.repeat(self._response.mixes[None], len(leads), axis=0)
        mixes[:, :, RAIN] = 0
        return mixes

    def _terms(
        self, surveys: LatestSteps, works: Works, alone: Floats, belief: Floats, leads: Integers
    ) -> _Terms:
        response = self._response
        rain = works.rain_ahead(surveys.day, leads) @ response.mixes[:, RAIN].T
        driven = rain[:, works.front_of, self._items.of] - response.driven_then
        weights = self._contest.weights(leads) * ~surveys.is_carried
        terms = np.broadcast_arrays(
            alone,
            np.maximum(leads[:, None] + surveys.age_days, 1),
            self._pace.per_work * belief,
            self._pace.busyness,
            self._pace.work_then,
            response.gain,
            self._rest.moves(leads) + response.gain * driven,
            least_moves(self._least_pace, leads, surveys.age_days),
            weights[:, 1],
            weights[:, 2],
        )
        return _Terms(*terms)

    def _moves(self, terms: _Terms, mixes: Floats, works: Works, days: Integers) -> tuple[Floats, Floats]:
        """To each of these days: leads by rivals by points, and their blend."""
        work = works.workload[days][:, works.front_of] - terms.work_then
        paced = paced_moves(terms.alone, terms.per_work, terms.busyness, work, terms.days)
        driven = (works.drivers[days] @ mixes.transpose(0, 2, 1))[:, works.front_of, self._items.of]
        responded = terms.rest + terms.gain * driven
        blend = terms.alone + terms.pace_weight * (paced - terms.alone)
        blend += terms.response_weight * (responded - terms.alone)
        return np.stack([terms.alone, paced, responded], axis=1), at_least(blend, terms.least)
