"""The detailed works model, for a site whose log explains its movement closely.

Digging, striking struts and rain each drive movement through a few lags. The mix of lags is learned for each item over
the whole site, so a pit borrows from those that are further along, and each point learns only its own gain.
"""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.items import Direction
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.prediction.forecast.nonnegative import nonnegative_fits
from settlement_gui.prediction.forecast.tracker import LatestSteps
from settlement_gui.prediction.forecast.works import DRIVER_COUNT, Works
from settlement_gui.prediction.panel import Flags, Groups

_SMOOTHING = 0.85  # steps are summed over a few readings before fitting, to quieten survey noise
_MEMORY = 0.995  # a day
_GAIN_PRIOR = 1.5  # how much squared movement it takes to believe a gain over its neighbours'
_OUTLYING = 2.5  # a misfit beyond this, such as an over-excavation that no log records, counts for less
_RIDGE = 2e-3  # keeps the mix at zero for a driver that has hardly acted
_RELATIVE_RIDGE = 1e-5  # of the drivers' mean square, since neighbouring lags are nearly alike


class Response:
    """Movement = the point's gain x (its item's mix of drivers), fitted by one alternating step a day."""

    def __init__(self, points: Sequence[Point], loops: Groups, items: Groups) -> None:
        count = len(points)
        self._items = items
        distances = Groups([(point.item, point.distance_m and round(point.distance_m)) for point in points])
        self._neighbours = distances, loops
        self._drivers_then = np.zeros((count, DRIVER_COUNT))  # when each point was last read
        self._recent_x = np.zeros((count, DRIVER_COUNT), np.float32)
        self._recent_y = np.zeros(count)
        self._xx = np.zeros((count, DRIVER_COUNT, DRIVER_COUNT), np.float32)
        self._xy = np.zeros((count, DRIVER_COUNT))
        # A mix is never negative, so a gain starts with the sign of the way that digging usually moves the item.
        self._usual_gain = np.array([-1.0 if _sinks(point) else 1.0 for point in points])
        self.mixes = np.zeros((items.count, DRIVER_COUNT))
        self.gain = self._usual_gain

    @property
    def driven_then(self) -> Floats:
        """Each point's mix of the drivers, as they stood at its last reading."""
        return np.einsum("nd,nd->n", self._drivers_then, self.mixes[self._items.of])

    def observe(self, surveys: LatestSteps, works: Works) -> Floats:
        """Gives the part of each point's step that the works leave unexplained."""
        drivers = works.drivers[surveys.day, works.front_of]
        driver_steps = (drivers - self._drivers_then) * surveys.has_step[:, None]
        self._drivers_then = np.where(surveys.is_fresh[:, None], drivers, self._drivers_then)
        chosen = surveys.has_step & works.is_as_built[surveys.day, works.front_of]
        if chosen.any():
            self._add(driver_steps, surveys.step, chosen)
            self._fit(chosen)
        return surveys.step - self.gain * np.einsum("nd,nd->n", driver_steps, self.mixes[self._items.of])

    def _add(self, driver_steps: Floats, step: Floats, chosen: Flags) -> None:
        x = _SMOOTHING * self._recent_x + driver_steps.astype(np.float32)
        x = np.where(chosen[:, None], x, self._recent_x)
        y = np.where(chosen, _SMOOTHING * self._recent_y + step, self._recent_y)
        self._recent_x = x
        self._recent_y = y
        misfit = y - self.gain * np.einsum("nd,nd->n", x, self.mixes[self._items.of])
        weight = chosen / np.maximum(1, np.abs(misfit) / _OUTLYING)
        weighted = x * weight[:, None].astype(np.float32)
        self._xx *= _MEMORY
        self._xx += np.einsum("ni,nj->nij", weighted, x)
        self._xy = _MEMORY * self._xy + weighted * y[:, None]

    def _fit(self, chosen: Flags) -> None:
        gains = np.zeros((self._items.count, len(self.gain)))  # items by points
        gains[self._items.of, np.arange(len(self.gain))] = self.gain
        xx = ((gains**2).astype(np.float32) @ self._xx.reshape(len(self.gain), -1)).astype(float)
        xx = xx.reshape(-1, DRIVER_COUNT, DRIVER_COUNT)
        ridges = _RIDGE + _RELATIVE_RIDGE * xx.trace(axis1=1, axis2=2) / DRIVER_COUNT
        xx += np.eye(DRIVER_COUNT) * ridges[:, None, None]
        xy = gains @ self._xy
        read = np.flatnonzero(self._items.sum(chosen))
        self.mixes = self.mixes.copy()
        self.mixes[read] = nonnegative_fits(xx[read], xy[read], self.mixes[read] > 0)

        mix = self.mixes[self._items.of]
        explained = np.einsum("nd,nd->n", (self._xx @ mix.astype(np.float32)[:, :, None])[:, :, 0], mix)
        fitted = np.einsum("nd,nd->n", self._xy, mix)
        # Expect what points at this distance do elsewhere, times what this loop does, until the point shows otherwise.
        prior = self._usual_gain
        for groups in self._neighbours:
            agreed = groups.sum(fitted * prior) + _GAIN_PRIOR
            expected = groups.sum(explained * prior**2) + _GAIN_PRIOR
            prior = prior * (agreed / expected)[groups.of]
        self.gain = (fitted + _GAIN_PRIOR * prior) / (explained + _GAIN_PRIOR)


def _sinks(point: Point) -> bool:
    """The ground outside a pit and its water go down. Walls and columns rise with the base."""
    item = point.item
    return (
        item.is_settlement
        or item.is_limited_by_change
        or (item.is_by_depth and item.direction is Direction.UP)
    )
