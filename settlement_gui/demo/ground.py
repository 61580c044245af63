"""How simulated ground answers the works. Nothing here is fitted to a real site."""

from dataclasses import dataclass

import numpy as np

from settlement_gui.demo.works import Programme
from settlement_gui.domain.readings import Floats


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
        low, high = (
            (1.1, 1.0, 8, 0.2, 0.015, 0.001, 0.015, 0.10),
            (1.8, 3.0, 25, 0.45, 0.035, 0.004, 0.04, 0.22),
        )
        return cls(*rng.uniform(low, high).tolist())

    def progress(
        self, rng: np.random.Generator, works: Programme, design_depth_m: float, is_wet: Floats
    ) -> Floats:
        """The share of its final movement that a pit has caused, day by day. Each pit's lag is its own."""
        dug = works.depth_m / design_depth_m
        load = dug**self.exponent + self.removal_share * np.cumsum(works.active["brace_removal"])
        quick, slow = (
            lagged(load, days * rng.lognormal(0, 0.2)) for days in (self.quick_days, self.slow_days)
        )
        rain = lagged(np.cumsum(is_wet * dug), 2) * self.rain_share
        return (1 - self.slow_share) * quick + self.slow_share * slow + rain

    def wander(self, rng: np.random.Generator, days: int) -> Floats:
        return np.cumsum(lagged(rng.normal(0, self.wander_mm * 3, days), 5))


def lagged(driver: Floats, days: float) -> Floats:
    """A first-order lag with this time constant."""
    gain = 1 - np.exp(-1 / days)
    return np.convolve(driver, gain * (1 - gain) ** np.arange(len(driver)))[: len(driver)]


def trough(distance_m: float, depth_m: float) -> float:
    """The share of the greatest settlement at a distance from the wall: deepest near half the pit's depth."""
    return float(0.12 + 0.88 * np.exp(-(((distance_m / depth_m - 0.45) / 0.62) ** 2)))
