"""The default estimate for a point that missed a reading.

It starts from the point's last reading and follows the points and instruments that have lately moved with it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.panel import carried

LEAST_READINGS = 5
_WINDOW = 60  # readings
_SPANS = (1, 2, 4, 7)  # movements are compared over this many readings
_MEMORIES = (0.7, 0.95)  # one fit to the last few days and one to the last month
_MOST_GUIDES = 15
_GROWTH = 0.6  # error grows as the days elapsed to this power


@dataclass(frozen=True, eq=False)
class PitRecord:
    """Every point of one pit, on the days when any of them was read."""

    points: list[Point]
    days: Times
    values: Floats

    @classmethod
    def of(cls, site: Snapshot, pit_id: int) -> "PitRecord":
        points = [point for point in site.points.values() if point.pit_id == pit_id]
        days, values = site.daily(point.id for point in points)
        is_read = ~np.isnan(values).all(axis=0)
        return cls(points, days[is_read], values[:, is_read])

    @cached_property
    def is_settlement(self) -> np.ndarray:
        return np.array([point.item.is_settlement for point in self.points], bool)

    @cached_property
    def bridged(self) -> Floats:
        """Gaps bridged from the past alone: a settlement point moves with the mean of those that were read."""
        held = carried(self.values)
        steps = np.diff(self.values[self.is_settlement], axis=1, prepend=np.nan)
        is_step = ~np.isnan(steps)
        mean = np.cumsum(np.where(is_step, steps, 0).sum(axis=0) / np.maximum(is_step.sum(axis=0), 1))
        return np.where(self.is_settlement[:, None], carried(self.values - mean) + mean, held)

    def gaps(self, row: int) -> list[range]:
        """Each run of days that a point missed, after its first reading."""
        read = np.flatnonzero(~np.isnan(self.values[row]))
        ends = np.append(read[1:], len(self.days))[: len(read)]
        return [range(read[i] + 1, ends[i]) for i in np.flatnonzero(ends > read + 1)]


def follow_neighbours(record: PitRecord, row: int, gap: range) -> Floats | None:
    """(value, lower, upper) by the gap's days, each from nothing later than itself. None with too little history."""
    read = np.flatnonzero(~np.isnan(record.values[row, : gap.start]))[-_WINDOW:]
    if len(read) < LEAST_READINGS:
        return None
    is_there = ~np.isnan(record.values[:, gap.start]) & ~np.isnan(record.bridged[:, read[-LEAST_READINGS]])
    guides = record.bridged[is_there][:, [*read, *gap]]
    guides -= guides[:, len(read) - 1, None]
    is_settlement = record.is_settlement[is_there]
    is_alike = np.array([point.item is record.points[row].item for point in record.points])[is_there]
    if is_alike.any():  # the mean of its own kind is a steadier guide than any one of them
        mean = np.nan_to_num(guides[is_alike]).mean(axis=0)
        guides, is_settlement = np.vstack([guides, mean]), np.append(is_settlement, True)

    ends = np.concatenate([np.arange(span, len(read)) for span in _SPANS])
    starts = np.concatenate([np.arange(len(read) - span) for span in _SPANS])
    own = record.values[row, read]
    moved, guides_moved = own[ends] - own[starts], np.nan_to_num(guides[:, ends] - guides[:, starts])
    recency = [memory ** (len(read) - 1 - ends) for memory in _MEMORIES]
    fits = [_shares(moved, guides_moved, weights / (ends - starts), is_settlement) for weights in recency]
    shares = np.mean(fits, axis=0)
    move = shares @ guides[:, len(read) :]

    days = record.days.astype(float)
    spans_days, elapsed_days = (
        days[read[ends]] - days[read[starts]],
        days[gap.start : gap.stop] - days[read[-1]],
    )
    missed = moved - shares @ guides_moved
    error = np.average(np.abs(missed) / spans_days**_GROWTH, weights=np.mean(recency, axis=0))
    value = own[-1] + move
    disagreement = np.abs((fits[0] - fits[1]) @ guides[:, len(read) :])
    half = 1.7 * (error * elapsed_days**_GROWTH + disagreement + 0.05 * np.abs(move)) + 0.04
    return np.array([value, value - half, value + half])


def _shares(moved: Floats, guides_moved: Floats, weights: Floats, is_settlement: np.ndarray) -> Floats:
    """Non-negative ridge regression on the likest guides. The less alike they are, the more it leans to no change."""
    own_size, sizes = np.sqrt(moved**2 @ weights) + 1e-9, np.sqrt(guides_moved**2 @ weights) + 1e-9
    likeness = guides_moved @ (weights * moved) / sizes / own_size
    # An instrument may move either way with settlement, so it must be more alike to count.
    rank = np.where(is_settlement, likeness, 1 - (1 - np.abs(likeness)) * 2)
    chosen = [each for each in np.argsort(-rank, kind="stable")[:_MOST_GUIDES] if rank[each] > 0]
    shares = np.zeros(len(guides_moved))
    if chosen:
        scale = (np.sign(likeness) / sizes)[chosen]
        ridge = 0.05 + 1.5 * (1 - rank[chosen] ** 2) ** 2 / rank[chosen] ** 2
        design = np.vstack(
            [(guides_moved[chosen] * scale[:, None] * np.sqrt(weights)).T, np.diag(np.sqrt(ridge))]
        )
        shares[chosen] = (
            scale * nnls(design, np.append(moved * np.sqrt(weights), np.zeros(len(chosen))), maxiter=1000)[0]
        )
    return shares
