"""The default model: the trend of the readings, and what the planned works will add to it."""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.prediction.forecast.bands import Bands
from settlement_gui.prediction.forecast.contest import Contest, Rules
from settlement_gui.prediction.forecast.departures import Departures, fastest
from settlement_gui.prediction.forecast.errors import Pending
from settlement_gui.prediction.forecast.planned import Planned
from settlement_gui.prediction.forecast.runs import Runs, at_least, least_moves
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS, LatestSteps, Projection
from settlement_gui.prediction.forecast.trend import Trend
from settlement_gui.prediction.forecast.works import Works
from settlement_gui.prediction.panel import Flags, Groups, Integers

# The rivals are "no change" and the trend. Ground and structures creep, so their trend is believed from the start.
# A gauge's must prove itself.
CREEPING_PRIORS = (0.07, 1)
WANDERING_PRIORS = (1, 0.1)
# One day ahead the two differ mostly by survey noise, and a blend does better than either.
RULES = Rules(sharpness=np.where(CHECKED_LEADS == 1, 20, 80), memory=0.99, site_share=1, doubt=10)
_AT_REST_SHARE = 0.4  # an item that keeps less of its trend than this is said to be forecast as "no change"
_WEEK = 2  # its place among the checked leads
# In scaled units. A value carried forward may stand as the forecast if the point is likely to be this near it.
_MATERIAL_MOVE = 2.0


class DefaultTracker:
    def __init__(self, points: Sequence[Point], has_works: bool) -> None:
        loops = Groups([(point.pit_id, point.item) for point in points])
        items = Groups([point.item for point in points])
        is_creeping = np.array([point.item.is_total and not point.item.is_coarse for point in points])
        priors = np.where(is_creeping[:, None], CREEPING_PRIORS, WANDERING_PRIORS).T
        self._items = items
        self._surveys = LatestSteps(loops)
        self._runs = Runs(loops)
        self._loop_runs = Runs(loops)  # of each loop's mean, whose noise is far less than one point's
        self._departures = Departures(loops)
        self._trend = Trend(loops, items)
        self._contest = Contest(loops, items, priors, RULES)
        self._bands = Bands(loops, items)
        self._pending = Pending(CHECKED_LEADS, (4, len(points)))
        self._is_unknown = np.zeros(len(points), bool)
        self._planned = Planned(points, loops, items, is_creeping) if has_works else None

    def observe(self, values: Floats, works: Works) -> None:
        surveys = self._surveys
        surveys.observe(values)
        last, trend_then, moves_then, was_live = self._pending.due().transpose(1, 0, 2)
        moved = values - last
        is_scored = ~np.isnan(moved) & (was_live == 1) & surveys.is_surveyed[surveys.loops.of]
        self._contest.add(np.stack([moved, moved - trend_then], axis=1), is_scored)

        self._runs.observe(surveys.step, surveys)
        self._departures.observe(surveys, self._runs.usual_noise)
        is_apart = self._runs.is_apart(surveys)
        loop_step = surveys.loops.mean(surveys.step, surveys.has_step & surveys.speaks & ~is_apart)
        self._loop_runs.observe(loop_step[surveys.loops.of], surveys)
        self._trend.observe(surveys.step, surveys, is_apart)
        trend = self._trend.moves(CHECKED_LEADS)
        belief = self._belief(CHECKED_LEADS)
        self._is_unknown = surveys.is_carried & (np.abs(belief * trend)[_WEEK] > _MATERIAL_MOVE)
        moves = self._moves(belief * trend, CHECKED_LEADS)
        self._bands.observe(surveys, moved - moves_then, moves_then, ~self._is_unknown)
        said = np.broadcast_arrays(surveys.last, trend, moves, ~surveys.is_carried)
        self._pending.add(np.stack(said, axis=1))

        if self._planned:
            self._planned.score(surveys, works, moved, is_scored, ~self._is_unknown)
            self._planned.learn(surveys, works, self._trend.share, is_apart, self._departures.pace)
            self._planned.remember(surveys, works, moves, belief)

    def project(self, leads: Integers, works: Works, is_planned: Flags) -> Projection:
        surveys = self._surveys
        belief = self._belief(leads)
        moves = self._moves(belief * self._trend.moves(leads), leads)
        bands = self._bands.around(surveys.last, moves, leads)
        if self._planned and is_planned.any():
            bands = np.where(is_planned, self._planned.project(surveys, works, moves, belief, leads), bands)
        is_read = ~np.isnan(surveys.last)
        kept = self._items.mean(self._belief(CHECKED_LEADS)[_WEEK], is_read)
        is_at_rest = (kept < _AT_REST_SHARE) & (self._items.sum(is_read) > 0)
        at_rest = [self._items.labels[place] for place in np.flatnonzero(is_at_rest)]
        latest_pace = self._runs.latest_pace * ~surveys.is_carried
        return Projection(
            bands,
            self._is_unknown,
            self._runs.accelerations(),
            at_rest,
            surveys.missed_day,
            surveys.last + latest_pace * (leads[-1] + surveys.age_days),
            self._planned.records() if self._planned else {},
        )

    def _belief(self, leads: Integers) -> Floats:
        """Leads by points: the share of the trend that the site's record supports."""
        return self._contest.weights(leads)[:, 1]

    def _moves(self, believed: Floats, leads: Integers) -> Floats:
        loop_pace = self._trend.share * self._loop_runs.full_pace
        pace = fastest(self._runs.pace, self._departures.pace, loop_pace)
        least = least_moves(pace, leads, self._surveys.age_days)
        return at_least(believed, least) * ~self._surveys.is_carried
