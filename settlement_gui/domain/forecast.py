"""Forecasts of settlement, and estimates for points that missed a reading. Neither is ever a reading."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import DAY, Floats, Times

LONGEST_HORIZON_DAYS = 30
TRACKED_HORIZONS_DAYS = (1, 3, 7)


@dataclass(frozen=True, eq=False)
class Forecast:
    """One point on each day after `origin`, in mm, up positive. `lower` and `upper` bound a 90% band."""

    origin: date
    value: Floats
    lower: Floats
    upper: Floats
    rests_on_estimate: bool = False  # the point was covered, so the start is estimated

    @property
    def days(self) -> Times:
        return np.datetime64(self.origin) + np.arange(1, len(self.value) + 1) * DAY

    def chance_past(self, limit: Bounds) -> Floats:
        """For each day, the chance that the point has been past its limit by then.

        Errors are taken as logistic, whose tails are heavier than normal, with each side scaled to the band.
        """

        def beyond(margin: Floats, half_band: Floats) -> Floats:
            return 0.5 - 0.5 * np.tanh(0.5 * np.log(19) * margin / half_band)

        down = beyond(self.value + limit.below, self.value - self.lower)
        up = beyond(limit.above - self.value, self.upper - self.value)
        return np.maximum.accumulate(np.minimum(down + up, 1))


@dataclass(frozen=True, eq=False)
class SiteForecast:
    """One model's answer for every settlement point."""

    origin: date
    model: str
    points: dict[int, Forecast]
    skipped: dict[int, str] = field(default_factory=dict)  # why a point has no forecast, for the user
    notes: tuple[str, ...] = ()  # what the model assumed or lacked, for the user


@dataclass(frozen=True, eq=False)
class Estimates:
    """One point on the days when its pit was read and it was not, in mm, with a 90% band."""

    days: Times  # datetime64[D]
    value: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class IssuedForecast:
    """What the default model said on one day, kept so that it can be scored when the readings arrive."""

    origin: date
    point_ids: NDArray[np.int64]
    bands_mm: NDArray[np.float32]  # points by TRACKED_HORIZONS_DAYS by (value, lower, upper)
