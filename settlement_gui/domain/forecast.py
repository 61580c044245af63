"""Forecasts, and estimates for points that missed a reading. Neither is ever a reading."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import DAY, Floats, Times

LONGEST_HORIZON_DAYS = 30
LONGEST_STAGE_DAYS = 365  # how far off the end of a stage may be, and still be forecast
TRACKED_HORIZONS_DAYS = (1, 3, 7)
_LOG_ODDS_AT_BAND_EDGE = np.log(95 / 5)
_LEAST_LOG_GAIN = 0.03


class Acceleration(NamedTuple):
    """A point's pace has risen for several readings running. Both rates are in the forecast's unit a day."""

    rate_before: float
    rate_now: float


@dataclass(frozen=True, eq=False)
class Forecast:
    """One point on each day after `origin`, in the item's unit and stored sign.

    Each day has one distribution: `value` is its median, and `lower` and `upper` are its 5% and 95% points.
    For an inclinometer it is of the greatest deflection into the pit.
    """

    origin: date
    value: Floats
    lower: Floats
    upper: Floats
    rests_on_estimate: bool = False  # the point has no current reading, so the start is estimated
    acceleration: Acceleration | None = None
    datum_m: float | None = None  # for a level that is limited by its change: what the change is from
    at_latest_pace: Any = np.nan  # where it would be on the last day, at the pace of its last two steps

    @property
    def days(self) -> Times:
        return np.datetime64(self.origin) + np.arange(1, len(self.value) + 1) * DAY

    @property
    def movement(self) -> "Forecast":
        """What control values apply to, as `Snapshot.movement`: itself, or for water its change in mm."""
        if self.datum_m is None:
            return self
        value, lower, upper = (np.array([self.value, self.lower, self.upper]) - self.datum_m) * MM_PER_M
        rates = self.acceleration and Acceleration(*(rate * MM_PER_M for rate in self.acceleration))
        at_latest_pace = (self.at_latest_pace - self.datum_m) * MM_PER_M
        return Forecast(self.origin, value, lower, upper, self.rests_on_estimate, rates, None, at_latest_pace)

    def chance_below(self, level: float | Floats) -> Floats:
        """For each day, the chance of standing below a level.

        Each side of the median is logistic, whose tails are heavier than normal, and is scaled to its half of the band.
        """
        margin = level - self.value
        half_band = np.where(margin < 0, self.value - self.lower, self.upper - self.value)
        return 0.5 + 0.5 * np.tanh(0.5 * _LOG_ODDS_AT_BAND_EDGE * margin / half_band)

    def chance_past(self, limit: Bounds) -> Floats:
        """For each day, the chance that the point has been past its limit by then. Call it on `movement`."""
        on_the_day = self.chance_below(-limit.below) + 1 - self.chance_below(limit.above)
        return np.maximum.accumulate(np.clip(on_the_day, 0, 1))


class LogRecord(NamedTuple):
    """What knowing the works has been worth for one item on this site: mean errors, in the item's unit."""

    lead_days: int
    readings: int
    with_log: float
    readings_alone: float
    no_change: float

    @property
    def gain(self) -> float:
        """The share of the error from readings alone that the log took away."""
        return 1 - self.with_log / self.readings_alone if self.readings_alone else 0.0

    @property
    def has_helped(self) -> bool:
        """By enough to be more than chance, against both the error and the movement that there was to forecast."""
        return self.readings_alone - self.with_log > _LEAST_LOG_GAIN * max(
            self.readings_alone, self.no_change
        )


@dataclass(frozen=True, eq=False)
class SiteForecast:
    """One model's answer for every point."""

    origin: date
    model: str
    points: dict[int, Forecast]
    skipped: dict[int, str] = field(default_factory=dict)  # why a point has no forecast, for the user
    notes: tuple[str, ...] = ()  # what the model assumed or lacked, for the user
    pit_notes: dict[int, list[str]] = field(default_factory=dict)  # those of them that concern each pit
    item_notes: dict[Item, str] = field(default_factory=dict)  # of items that are left at "no change"
    log_records: dict[Item, LogRecord] = field(default_factory=dict)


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


class Profile(NamedTuple):
    """An inclinometer's deflection into the pit, by depth."""

    depth_m: Floats
    value_mm: Floats

    @property
    def peak_depth_m(self) -> float:
        return float(self.depth_m[self.value_mm.argmax()])
