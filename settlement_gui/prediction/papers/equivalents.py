"""BP-SVM's seven equivalent variables (its section 2.3.1). Each reduces points by days to days."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.estimate.neighbours import PitRecord
from settlement_gui.prediction.panel import carried

VARIABLES = (
    Item.GROUND,
    Item.WALL_DEFLECTION,
    Item.STRUT_FORCE,
    Item.WALL_TOP_VERTICAL,
    Item.WALL_TOP_HORIZONTAL,
    Item.COLUMN,
    Item.WATER_LEVEL,
)


def influence_length_m(depth_m: float, length_m: float) -> float:
    """Equation 5: how far along the wall the deepest point's influence reaches."""
    return float(length_m / 2 * (0.069 * np.log(depth_m / length_m) + 1.03))


def position_weights(out_m: Floats, along_m: Floats, depth_m: float, length_m: float) -> Floats:
    """Equation 4 at the surface, where it is Hsieh and Ou's trough, fading along the wall. Needs a depth above zero."""
    ratio = out_m / depth_m
    trough = np.select(
        [ratio <= 0.5, ratio <= 2, ratio <= 4], [ratio + 0.5, 1.3 - 0.6 * ratio, 0.2 - 0.05 * ratio], 0
    )
    return trough * np.exp(-np.pi * (along_m / influence_length_m(depth_m, length_m)) ** 2)


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    """Over the points that have a value on each day."""
    weights = weights.reshape(len(values), -1) * ~np.isnan(values)
    totals = weights.sum(axis=0)
    return (weights * np.nan_to_num(values)).sum(axis=0) / np.where(totals > 0, totals, np.nan)


def mean(values: Floats) -> Floats:
    return weighted_mean(values, np.ones(len(values)))


def greatest(values: Floats) -> Floats:
    """The largest movement either way, with its sign."""
    return np.take_along_axis(values, np.nan_to_num(np.abs(values), nan=-1).argmax(axis=0)[None], axis=0)[0]


def lowest(values: Floats) -> Floats:
    return np.fmin.reduce(values, axis=0)


def strut_force(
    values: Floats, levels: Sequence[int | None], limits_kn: Mapping[int | None, float]
) -> Floats:
    """The mean of each level, weighted by that level's control value."""
    distinct = list(dict.fromkeys(levels))
    by_level = np.array([mean(values[[own == level for own in levels]]) for level in distinct])
    return weighted_mean(by_level, np.array([limits_kn.get(level, 1.0) for level in distinct]))


@dataclass(frozen=True, eq=False)
class Equivalents:
    days: Times
    values: dict[Item, Floats]  # of the variables that the pit has; NaN before the first reading
    notes: Sequence[str]


def equivalents(
    site: Snapshot, record: PitRecord, without: Collection[Point] = (), by_limits_on: date | None = None
) -> Equivalents:
    """A point that missed a day keeps its last value. With `by_limits_on`, each is first divided by its control value."""
    held = carried(record.values)
    is_usable = np.array([point not in without for point in record.points]) & ~np.isnan(held).all(axis=1)
    if by_limits_on:
        limits = np.array([site.limit(point.id, by_limits_on).total.below for point in record.points])
        is_usable &= limits < np.inf
        held = _movements(site, record.points, held) / limits[:, None]
    found = {}
    notes = []
    for variable in VARIABLES:
        is_own = [
            point.item is variable or (point.item.is_force and variable.is_force) for point in record.points
        ]
        rows = np.flatnonzero(is_usable & is_own)
        if len(rows):
            found[variable], note = _reduced(
                site, record, variable, [record.points[row] for row in rows], held[rows]
            )
            notes += [note] if note else []
    if missing := [variable.label for variable in VARIABLES if variable not in found]:
        message = _("Items that this pit lacks: {items}.")
        if by_limits_on:
            message = _("Left out for want of readings or a control value: {items}.")
        notes.append(message.format(items=", ".join(missing)))
    return Equivalents(record.days, found, notes)


def _movements(site: Snapshot, points: Sequence[Point], values: Floats) -> Floats:
    """In the unit of each point's control value."""
    moved = values.copy()
    for row, point in enumerate(points):
        if point.item.is_limited_by_change:
            moved[row] = (values[row] - site.datum(point.id)) * MM_PER_M
    return moved


def _reduced(
    site: Snapshot, record: PitRecord, variable: Item, points: Sequence[Point], values: Floats
) -> tuple[Floats, str]:
    """One variable from its points, and what had to be assumed."""
    if variable is Item.GROUND:
        weights = _ground_weights(site, record, points)
        if weights is None:
            return mean(values), _(
                "Ground points are weighted equally, because their positions or the pit's depth and length are unknown."
            )
        return weighted_mean(values, weights), ""
    if variable is Item.STRUT_FORCE:
        levels = [point.strut_level for point in points]
        limits_kn = {point.strut_level: site.limit(point.id, site.today).total.above for point in points}
        if None in limits_kn or np.inf in limits_kn.values():
            note = _("Strut levels are weighted equally, because some have no level or control value.")
            return strut_force(values, levels, {}), note
        return strut_force(values, levels, limits_kn), ""
    return {Item.COLUMN: mean, Item.WATER_LEVEL: lowest}.get(variable, greatest)(values), ""


def _ground_weights(site: Snapshot, record: PitRecord, points: Sequence[Point]) -> Floats | None:
    """Points by days. Chainage is counted from the inclinometer that has moved most by each day, else from mid-wall."""
    pit = site.pits[points[0].pit_id]
    out_m, chainage_m = np.array([(point.distance_m, point.chainage_m) for point in points], float).T
    if not pit.depth_m or not pit.length_m or np.isnan(out_m).any():
        return None
    origin_m = np.full(len(record.days), (np.fmin.reduce(chainage_m) + np.fmax.reduce(chainage_m)) / 2)
    holes = [
        row
        for row, point in enumerate(record.points)
        if point.item is Item.WALL_DEFLECTION and point.chainage_m is not None
    ]
    if holes:
        worst = np.nan_to_num(np.abs(carried(record.values[holes]))).argmax(axis=0)
        origin_m = np.array([record.points[row].chainage_m for row in holes], float)[worst]
    weights = position_weights(
        out_m[:, None], np.nan_to_num(chainage_m[:, None] - origin_m), pit.depth_m, pit.length_m
    )
    return weights if weights.any() else None
