"""The default estimate for a point that missed a reading.

It starts from the point's last reading and follows the points and instruments that have lately moved with it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.panel import Flags, carried

LEAST_READINGS = 5
_WINDOW = 60  # readings
_SPANS = (1, 2, 4, 7)  # movements are compared over this many readings
_MEMORIES = (0.7, 0.95)  # one fit to the last few days and one to the last month
_MOST_GUIDES = 15
_LEAST_RIDGE = 0.05  # even a perfect guide is shrunk this much
_UNLIKENESS_RIDGE = 1.5  # and a poor one by this times the square of its unexplained share, over its likeness
_TINY = 1e-9  # keeps a series that never moved from dividing by zero

_GROWTH = 0.6  # error grows as the days elapsed to this power
_HALF_BAND_IN_ERRORS = 1.7  # set so that 90% of hidden readings fall within the band
_MOVE_SHARE = 0.05  # an estimate of more movement is less sure
_LEAST_HALF_BAND_MM = 0.04


@dataclass(frozen=True, eq=False)
class PitRecord:
    """Every point of one pit, on the days when any of them was read."""

    points: list[Point]
    days: Times
    values: Floats

    @classmethod
    def of(cls, site: Snapshot, pit_id: int) -> "PitRecord":
        points = [point for point in site.points.values() if point.pit_id == pit_id]
        return cls.on_read_days(points, *site.daily(point.id for point in points))

    @classmethod
    def on_read_days(cls, points: list[Point], days: Times, values: Floats) -> "PitRecord":
        is_read = ~np.isnan(values).all(axis=0)
        return cls(points, days[is_read], values[:, is_read])

    @cached_property
    def is_settlement(self) -> Flags:
        return np.array([point.item.is_settlement for point in self.points], bool)

    @cached_property
    def bridged(self) -> Floats:
        """Gaps bridged from the past alone: a settlement point moves with the mean of those that were read."""
        steps = np.diff(self.values[self.is_settlement], axis=1, prepend=np.nan)
        counts = (~np.isnan(steps)).sum(axis=0)
        mean = np.cumsum(np.nansum(steps, axis=0) / np.maximum(counts, 1))
        followed = np.outer(self.is_settlement, mean)
        return carried(self.values - followed) + followed

    def gaps(self, row: int) -> list[range]:
        """Each run of days that a point missed, after its first reading."""
        read = np.flatnonzero(~np.isnan(self.values[row]))
        ends = np.append(read[1:], len(self.days))[: len(read)]
        return [range(read[place] + 1, ends[place]) for place in np.flatnonzero(ends > read + 1)]


def follow_neighbours(record: PitRecord, row: int, gap: range) -> Floats | None:
    """(value, lower, upper) by the gap's days, each from nothing later than itself. None with too little history."""
    read = np.flatnonzero(~np.isnan(record.values[row, : gap.start]))[-_WINDOW:]
    if len(read) < LEAST_READINGS:
        return None
    guides, is_settlement = _guides(record, row, read, gap)
    guides_in_gap = guides[:, len(read) :]

    ends = np.concatenate([np.arange(span, len(read)) for span in _SPANS])
    starts = np.concatenate([np.arange(len(read) - span) for span in _SPANS])
    own = record.values[row, read]
    moved = own[ends] - own[starts]
    guides_moved = np.nan_to_num(guides[:, ends] - guides[:, starts])
    recency = [memory ** (len(read) - 1 - ends) for memory in _MEMORIES]
    fits = [_shares(moved, guides_moved, weights / (ends - starts), is_settlement) for weights in recency]
    shares = np.mean(fits, axis=0)
    move = shares @ guides_in_gap

    days = record.days.astype(float)
    spans_days = days[read[ends]] - days[read[starts]]
    elapsed_days = days[gap.start : gap.stop] - days[read[-1]]
    missed = moved - shares @ guides_moved
    daily_error = np.average(np.abs(missed) / spans_days**_GROWTH, weights=np.mean(recency, axis=0))
    disagreement = np.abs((fits[0] - fits[1]) @ guides_in_gap)
    error = daily_error * elapsed_days**_GROWTH + disagreement + _MOVE_SHARE * np.abs(move)
    half = _HALF_BAND_IN_ERRORS * error + _LEAST_HALF_BAND_MM
    value = own[-1] + move
    return np.array([value, value - half, value + half])


def _guides(record: PitRecord, row: int, read: np.ndarray, gap: range) -> tuple[Floats, Flags]:
    """What could be followed, on the days read and then on the gap's, from zero at the last reading."""
    is_there = ~np.isnan(record.values[:, gap.start]) & ~np.isnan(record.bridged[:, read[-LEAST_READINGS]])
    guides = record.bridged[:, [*read, *gap]][is_there]
    guides -= guides[:, len(read) - 1, None]
    is_settlement = record.is_settlement[is_there]
    is_alike = np.array([point.item is record.points[row].item for point in record.points])[is_there]
    if not is_alike.any():
        return guides, is_settlement
    # The mean of its own kind is a steadier guide than any one of them.
    mean = np.nan_to_num(guides[is_alike]).mean(axis=0)
    return np.vstack([guides, mean]), np.append(is_settlement, True)


def _shares(moved: Floats, guides_moved: Floats, weights: Floats, is_settlement: Flags) -> Floats:
    """Non-negative ridge regression on the likest guides. The less alike they are, the more it leans to no change."""
    from scipy.optimize import nnls  # slow to import, and only a covered point needs it

    own_size = np.sqrt(moved**2 @ weights) + _TINY
    sizes = np.sqrt(guides_moved**2 @ weights) + _TINY
    likeness = guides_moved @ (weights * moved) / sizes / own_size
    # An instrument may move either way with settlement, so it must be more alike to count.
    rank = np.where(is_settlement, likeness, 2 * np.abs(likeness) - 1)
    likest = np.argsort(-rank, kind="stable")[:_MOST_GUIDES]
    chosen = likest[rank[likest] > 0]
    shares = np.zeros(len(guides_moved))
    if len(chosen):
        scale = (np.sign(likeness) / sizes)[chosen]
        ridge = _LEAST_RIDGE + _UNLIKENESS_RIDGE * (1 - rank[chosen] ** 2) ** 2 / rank[chosen] ** 2
        weighted = (guides_moved[chosen] * scale[:, None] * np.sqrt(weights)).T
        design = np.vstack([weighted, np.diag(np.sqrt(ridge))])
        target = np.append(moved * np.sqrt(weights), np.zeros(len(chosen)))
        shares[chosen] = scale * nnls(design, target, maxiter=1000)[0]
    return shares
