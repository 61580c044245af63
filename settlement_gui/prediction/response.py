"""The default forecast where there is a works log and a plan.

Digging, striking struts and rain each drive settlement through a few lags. The mix of lags is learned for the
whole site, so a pit borrows from those that are further along, and each point learns only its own gain.
What the works do not explain is followed as a trend.
"""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import nnls

from settlement_gui.domain.jobs import paced
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.works import Stage, Weather
from settlement_gui.prediction.filters import SCORED_LEADS, RecentErrors, at_lead, weights_by_error
from settlement_gui.prediction.panel import Groups, Panel, Tracker
from settlement_gui.prediction.schedule import WEATHER_CODES, Schedule
from settlement_gui.prediction.trend import TrendTracker

_LAGS_DAYS = (1, 2, 4, 10, 25)
_RAIN_LAGS_DAYS = (1, 4)
_SMOOTHING = 0.85  # steps are summed over a few readings before fitting, to quieten survey noise
_MEMORY = 0.995
_SHARPNESS = 12
_GAIN_PRIOR_MM2 = 1.5  # how much explained movement it takes to believe a gain over its neighbours'


def _lagged(steps: Floats, days: float) -> Floats:
    keep = np.exp(-1 / days)
    return np.convolve(steps, (1 - keep) * keep ** np.arange(int(days * 12)))[: len(steps)]


def _drivers(schedule: Schedule) -> Floats:
    """Days by drivers, each cumulative and of order one for a 10 m pit. Rain's are last."""
    depth = schedule.depth_m / 10
    digging = [np.nan_to_num(np.diff(depth**power, prepend=np.nan)).clip(0) for power in (1, 2)]
    depth = np.nan_to_num(depth)
    is_struck = np.diff(1 * schedule.is_at("brace_removal", Stage.FINISHED), prepend=1) > 0
    is_striking = schedule.is_at("brace_removal", Stage.ONGOING)
    striking = (is_striking | (is_struck & ~np.roll(is_striking, 1))) * depth / 10
    creep = ~schedule.is_at("bottom_slab", Stage.FINISHED) * depth / 100
    rain = (schedule.weather == WEATHER_CODES[Weather.RAINY]) * depth / 30
    lagged = [_lagged(steps, days) for steps in (*digging, striking) for days in _LAGS_DAYS]
    return np.cumsum([*lagged, creep, *(_lagged(rain, days) for days in _RAIN_LAGS_DAYS)], axis=1).T


class _Gains:
    """Settlement = the point's gain x (the site's mix of drivers), fitted by one alternating step a day."""

    def __init__(self, points: Sequence[Point], loops: Groups, width: int) -> None:
        self._loops, self._rows = (
            loops,
            Groups([(point.item, point.distance_m and round(point.distance_m)) for point in points]),
        )
        self._recent_x, self._recent_y = np.zeros((len(points), width)), np.zeros(len(points))
        self._xx, self._xy = np.zeros((len(points), width, width)), np.zeros((len(points), width))
        self._weight = 1.0
        self.mix, self.gain = np.zeros(width), np.ones(len(points))

    def learn(self, driver_steps: Floats, settled_mm: Floats, chosen: np.ndarray) -> None:
        x = self._recent_x = np.where(
            chosen[:, None], _SMOOTHING * self._recent_x + driver_steps, self._recent_x
        )
        y = self._recent_y = np.where(chosen, _SMOOTHING * self._recent_y + settled_mm, self._recent_y)
        # Giving each new day more weight fades the old ones without touching them.
        self._weight /= _MEMORY
        # Movement that the works cannot explain, such as an over-excavation, counts for less.
        weight = chosen * self._weight / np.maximum(1, np.abs(y - self.gain * (x @ self.mix)) / 2.5)
        weighted = x * weight[:, None]
        self._xx += weighted[:, :, None] * x[:, None, :]
        self._xy += weighted * y[:, None]
        xx, xy = np.tensordot(self.gain**2, self._xx, 1) / self._weight, self.gain @ self._xy / self._weight
        root = np.linalg.cholesky(xx + np.eye(len(xy)) * (2e-3 + 1e-5 * xx.trace() / len(xy)))
        self.mix = nnls(root.T, np.linalg.solve(root, xy), maxiter=1000)[0]

        explained, fitted = self._xx @ self.mix @ self.mix / self._weight, self._xy @ self.mix / self._weight
        # Expect what points at this distance do elsewhere, times what this loop does, until the point shows otherwise.
        prior = np.ones(len(fitted))
        for groups in (self._rows, self._loops):
            prior *= (
                (groups.sum(fitted * prior) + _GAIN_PRIOR_MM2)
                / (groups.sum(explained * prior**2) + _GAIN_PRIOR_MM2)
            )[groups.of]
        self.gain = (fitted + _GAIN_PRIOR_MM2 * prior) / (explained + _GAIN_PRIOR_MM2)


class PlanTracker:
    """Blended with the forecast from readings alone, by the errors that each has made on this site."""

    def __init__(self, panel: Panel, schedules: Mapping[int, Schedule], from_readings: Tracker) -> None:
        """`from_readings` is fed by its owner, before this tracker, each day."""
        self._pit_of = Groups([point.pit_id for point in panel.points]).of
        in_order = [schedules[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in panel.points)]
        self._drivers = np.array(
            [_drivers(schedule) for schedule in paced(in_order)]
        )  # pits by days by drivers
        self._is_as_built = np.array([~each.is_planned & ~np.isnan(each.depth_m) for each in in_order])
        loops = panel.loops
        self._gains = _Gains(panel.points, loops, self._drivers.shape[2])
        self._from_readings, self._rest = from_readings, TrendTracker(loops)
        self._day = -1
        self._last_mm, self._rest_mm = np.full(len(self._pit_of), np.nan), np.zeros(len(self._pit_of))
        self._drivers_then = np.zeros_like(self._drivers[self._pit_of, 0])
        self._past: deque[Floats] = deque(maxlen=int(SCORED_LEADS[-1]))
        self._errors = [RecentErrors((2,), loops, 0.97) for _lead in SCORED_LEADS]
        self._site_errors = [RecentErrors((2,), Groups([0] * len(loops.of)), 0.97) for _lead in SCORED_LEADS]

    def observe(self, values_mm: Floats) -> None:
        self._day += 1
        for place, lead in enumerate(SCORED_LEADS):
            if lead <= len(self._past):
                for errors in (self._errors[place], self._site_errors[place]):
                    errors.add(np.abs(self._past[-lead][:, place] - values_mm))
        is_read, drivers = ~np.isnan(values_mm), self._drivers[self._pit_of, self._day]
        has_step = is_read & ~np.isnan(self._last_mm)
        step_mm, driver_steps = (
            np.where(has_step, values_mm - self._last_mm, 0),
            (drivers - self._drivers_then) * has_step[:, None],
        )
        chosen = has_step & self._is_as_built[self._pit_of, self._day] & (step_mm != 0)
        if chosen.any():
            self._gains.learn(driver_steps, -step_mm, chosen)
        self._rest_mm += step_mm + self._gains.gain * (driver_steps @ self._gains.mix)
        self._rest.observe(np.where(is_read, self._rest_mm, np.nan))
        self._last_mm = np.where(is_read, values_mm, self._last_mm)
        self._drivers_then = np.where(is_read[:, None], drivers, self._drivers_then)
        self._past.append(np.stack([self._both(lead) for lead in SCORED_LEADS.tolist()], axis=1))
        errors_mm = [
            loop.mean(0) + site.mean(0) for loop, site in zip(self._errors, self._site_errors, strict=True)
        ]
        self._trust = np.array([weights_by_error(each, _SHARPNESS)[0] for each in errors_mm])

    def predict(self, lead_days: int) -> Floats:
        with_plan, without = self._both(lead_days)
        return without + at_lead(self._trust, SCORED_LEADS, lead_days) * (with_plan - without)

    def _both(self, lead: int) -> Floats:
        ahead = self._drivers[:, self._day + lead].copy()
        # Later weather is never looked at: rain is taken to go on as over the last month.
        rain = slice(-len(_RAIN_LAGS_DAYS), None)
        now, earlier = (self._drivers[:, day, rain] for day in (self._day, max(self._day - 30, 0)))
        ahead[:, rain] = now + (now - earlier) / 30 * lead
        mix = self._gains.mix
        settling_mm = self._gains.gain * ((ahead @ mix)[self._pit_of] - self._drivers_then @ mix)
        with_plan = self._last_mm - settling_mm + self._rest.predict(lead) - self._rest_mm
        return np.array([with_plan, self._from_readings.predict(lead)])
