"""The points of a structure, compared two by two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.automated import steadied
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point, distance_between_m
from settlement_gui.domain.snapshot import Snapshot


class Pair(NamedTuple):
    amount: float  # in mm, or for tilt in mm per m
    lower: Point
    higher: Point


class Comparison(NamedTuple):
    """One point against each of the others, at each time: all are tables of points by times."""

    above: Floats  # how far the other last stood above it; NaN before they could be compared
    is_mover: NDArray[np.bool_]  # it had then moved further than the other
    is_latest: NDArray[np.bool_]  # the time is on the last day on which the two were compared
    column: NDArray[np.int64]  # when they had last been compared


def comparable(site: Snapshot, points: Sequence[Point]) -> tuple[Point, ...]:
    return tuple(point for point in points if site.is_monitored(point.id) and site.last_read(point.id))


@dataclass(frozen=True, eq=False)
class PairedReadings:
    points: Sequence[Point]
    time: Times
    values_mm: Floats  # points by times: each point's latest value
    is_of_day: NDArray[np.bool_]  # whether that was read on the same day

    @classmethod
    def of(cls, site: Snapshot, points: Sequence[Point]) -> Self:
        points = comparable(site, points)
        tracks = [steadied(site.track(point.id)) for point in points]
        time = np.unique(np.concatenate([np.array([], "datetime64[s]"), *(track.time for track in tracks)]))
        values_mm = np.empty((len(points), len(time)))
        is_of_day = np.empty(values_mm.shape, bool)
        for row, track in enumerate(tracks):
            latest = track.time.searchsorted(time, "right") - 1
            values_mm[row] = np.where(latest >= 0, track.value[latest], np.nan)
            is_of_day[row] = (latest >= 0) & (track.time[latest] >= time.astype("datetime64[D]"))
        return cls(points, time, values_mm, is_of_day)

    def compared(self, rule: Rule, row: int) -> Comparison:
        """Two points are compared on the days when both were read; or at any reading, if there is no such day."""
        is_paired = self.is_of_day & self.is_of_day[row]
        is_paired |= ~is_paired.any(axis=1, keepdims=True) & (self.is_of_day | self.is_of_day[row])
        columns = np.maximum.accumulate(np.where(is_paired, np.arange(len(self.time)), -1), axis=1)
        others_mm = np.take_along_axis(self.values_mm, columns, axis=1)
        own_mm = self.values_mm[row][columns]
        above = np.where(columns >= 0, others_mm - own_mm, np.nan)
        above /= self._divisors(rule, row)[:, None]
        # Of two that have moved equally far, one up and one down, the one that settled.
        is_mover = (np.abs(own_mm) > np.abs(others_mm)) | ((own_mm == -others_mm) & (own_mm < 0))
        days = self.time.astype("datetime64[D]")
        return Comparison(above, is_mover, days == days[columns[:, -1:]], columns)

    def apart_from_unread(self, rule: Rule, row: int) -> Floats:
        """By the latest values, against each point that was not read on this one's last day or since. Else NaN."""
        last_column = np.flatnonzero(self.is_of_day[row])[-1]
        is_unread = ~self.is_of_day[:, last_column:].any(axis=1)
        latest_mm = self.values_mm[:, -1]
        return np.where(is_unread, np.abs(latest_mm - latest_mm[row]) / self._divisors(rule, row), np.nan)

    def _divisors(self, rule: Rule, row: int) -> Floats:
        """What turns a difference from each point into the rule's amount. NaN where there is no such amount."""
        divisors = np.ones(len(self.points))
        if rule is Rule.TILT:
            divisors[:] = [distance_between_m(self.points[row], other) or np.nan for other in self.points]
        divisors[row] = np.nan
        return divisors

    def worst(self, rule: Rule) -> Pair | None:
        """Each pair counts as it stood on the last day that both were read."""
        pairs = []
        for row, lower in enumerate(self.points):
            comparison = self.compared(rule, row)
            amounts = np.fmax.reduce(np.where(comparison.is_latest, comparison.above, np.nan), axis=1)
            pairs += [
                Pair(amount, lower, self.points[other])
                for other, amount in enumerate(amounts.tolist())
                if amount >= 0
            ]
        return max(pairs, key=lambda pair: pair.amount, default=None)
