"""How simulated ground answers the works. Nothing here is fitted to a real site."""

from dataclasses import dataclass

import numpy as np

from settlement_gui.demo.works import Programme
from settlement_gui.domain.readings import Floats

_LAG_SPREAD = 0.2  # of a pit's lags about the site's, as a logarithm
_RAIN_LAG_DAYS = 2
_WANDER_LAG_DAYS = 5

# What a real log leaves out. A lift is dug from one end to the other, and the log gives only its dates.
_SWEEP_DAYS = 7  # between the first zone of a lift and the last
_DATE_ERROR_DAYS = 2
_EFFECT_SPREAD = 0.3  # of one lift's effect about that of its depth, as a logarithm
_CREEP_SHARE = 0.25  # of the movement, that comes slowly: on through the slab and the striking
_CREEP_DAYS = 45
_DRIFT_SHARE = 0.006  # of the final movement, a day: dewatering, traffic and stockpiles, over the whole pit
_DRIFT_LAG_DAYS = 6
_SIZE_RANGE = (0.6, 1.8)


@dataclass(frozen=True)
class Ground:
    """One site's soil and survey, drawn afresh for each seed."""

    exponent: float  # movement grows with depth to this power
    quick_days: float
    slow_days: float
    slow_share: float
    removal_share: float  # of the final movement, for each day of striking struts
    rain_share: float  # the same, for each wet day
    wander_mm: float  # daily movement of a section that no log explains
    noise_mm: float  # of one levelled reading

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Ground":
        least = cls(1.1, 1.0, 8, 0.2, 0.015, 0.001, 0.015, 0.10)
        greatest = cls(1.8, 3.0, 25, 0.45, 0.035, 0.004, 0.04, 0.22)
        return cls(*rng.uniform(list(vars(least).values()), list(vars(greatest).values())).tolist())

    def wander(self, rng: np.random.Generator, days: int) -> Floats:
        return np.cumsum(lagged(rng.normal(0, self.wander_mm * 3, days), _WANDER_LAG_DAYS))


class PitGround:
    """The share of its final movement that one pit has caused, day by day."""

    def __init__(
        self, rng: np.random.Generator, ground: Ground, works: Programme, depth_m: float, is_wet: Floats
    ) -> None:
        self._ground = ground
        self._quick_days = ground.quick_days * rng.lognormal(0, _LAG_SPREAD)
        self._slow_days = ground.slow_days * rng.lognormal(0, _LAG_SPREAD)
        self._dug = works.depth_m / depth_m
        self._struck = ground.removal_share * np.cumsum(works.active["brace_removal"])
        self._rain = ground.rain_share * lagged(np.cumsum(is_wet * self._dug), _RAIN_LAG_DAYS)
        self._days = np.arange(len(self._dug))

    def progress(self, along: float) -> Floats:
        """At a share of the way along the pit, which the digging takes a day or two to reach."""
        return self._delayed(self._response(self._dug**self._ground.exponent), 1.5 * along)

    def _response(self, load: Floats) -> Floats:
        quick = lagged(load + self._struck, self._quick_days)
        slow = lagged(load + self._struck, self._slow_days)
        return quick + self._ground.slow_share * (slow - quick) + self._rain

    def _delayed(self, values: Floats, days: float) -> Floats:
        return np.interp(self._days - days, self._days, values)


class ZonedPitGround(PitGround):
    """As a real pit is dug: zone by zone, with much that its log does not say."""

    def __init__(
        self, rng: np.random.Generator, ground: Ground, works: Programme, depth_m: float, is_wet: Floats
    ) -> None:
        super().__init__(rng, ground, works, depth_m, is_wet)
        rng = rng.spawn(1)[0]  # a stream of its own, so that a seed gives the same site with an exact log
        steps = np.diff(self._dug**self._ground.exponent, prepend=0)
        lift_of_day = np.cumsum(np.diff(steps > 0, prepend=False) & (steps > 0))
        self._lifts = [np.cumsum(steps * (lift_of_day == lift)) for lift in range(1, lift_of_day[-1] + 1)]
        count = len(self._lifts)
        effects = rng.lognormal(0, _EFFECT_SPREAD, count)
        self._effects = effects / np.mean(effects) if count else effects
        self._late_days = rng.normal(0, _DATE_ERROR_DAYS, count)
        self._sweeps_days = _SWEEP_DAYS * rng.choice([-1, 1], count)
        drift = lagged(rng.normal(0, _DRIFT_SHARE * 3, len(steps)), _DRIFT_LAG_DAYS)
        self._drift = np.cumsum(drift * self._dug)
        self._size = 1.0

    def match_on(self, day: int) -> None:
        """Sizes it so that mid-pit has by that day moved about as far as it would have with an exact log."""
        zoned = self.progress(0.5)[day]
        if zoned > 0:
            self._size = float(np.clip(super().progress(0.5)[day] / zoned, *_SIZE_RANGE))

    def progress(self, along: float) -> Floats:
        load = np.zeros(len(self._days))
        for lift, effect, late, sweep in zip(
            self._lifts, self._effects, self._late_days, self._sweeps_days, strict=True
        ):
            load += effect * self._delayed(lift, late + sweep * (along - 0.5))
        prompt = self._response(load)
        return self._size * np.maximum(
            prompt + _CREEP_SHARE * (lagged(prompt, _CREEP_DAYS) - prompt) + self._drift, 0
        )


def lagged(driver: Floats, days: float) -> Floats:
    """A first-order lag with this time constant."""
    gain = 1 - np.exp(-1 / days)
    return np.convolve(driver, gain * (1 - gain) ** np.arange(len(driver)))[: len(driver)]


def trough(distance_m: float, depth_m: float) -> float:
    """The share of the greatest settlement at a distance from the wall: deepest near half the pit's depth."""
    return float(0.12 + 0.88 * np.exp(-(((distance_m / depth_m - 0.45) / 0.62) ** 2)))
