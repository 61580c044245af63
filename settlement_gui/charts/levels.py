"""The trigger levels as lines, for any chart of a point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from settlement_gui.charts.chart import Line, MarkRole
from settlement_gui.domain.alert import Level
from settlement_gui.domain.items import MM_PER_M, Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

_CRAMPED_TIMES = 3  # with values this many times the limit, the lines lie too close for a label each


def total_lines(
    site: Snapshot, point: Point, values: Floats, day: date | None = None, across: bool = False
) -> list[Line]:
    """`values` are those drawn, in the limit's unit and the stored sign. `across` suits a profile down a hole."""
    item = point.item
    limit = site.limit(point.id, day or site.today)
    lines = list(_level_lines(site, point, limit.total_levels, values, item.limit_unit))
    for amount, words in (
        (limit.minimum, _("Minimum {amount:g} {unit}")),
        (limit.maximum, _("Maximum {amount:g} {unit}")),
    ):
        drawn_at = (amount - site.datum(point.id)) * MM_PER_M if item.is_limited_by_change else amount
        if np.isfinite(drawn_at):
            label = words.format(amount=amount, unit=item.unit)
            lines.append(Line(label, MarkRole.LIMIT, y=drawn_at, colour=site.settings.colour_of(Level.RED)))
    return [replace(line, x=line.y, y=None) for line in lines] if across else lines


def shared_lines(site: Snapshot, points: Sequence[Point]) -> list[Line]:
    """Those that hold for all of the points, since a line would mislead about any that it does not apply to."""
    totals = np.concatenate([site.movement(point.id).value for point in points])
    first, *others = (total_lines(site, point, totals) for point in points)
    return [line for line in first if all(line in lines for lines in others)]


def rate_lines(site: Snapshot, point: Point, rates: Floats) -> list[Line]:
    """A chart of rates is low, so only the red line is labelled."""
    unit = _("{unit}/d").format(unit=point.item.limit_unit)
    lines = _level_lines(site, point, site.limit(point.id, site.today).rate_levels, rates, unit)
    return [line if line.role is MarkRole.LIMIT else replace(line, label="") for line in lines]


def _main_side(item: Item, reach: Mapping[int, float]) -> int:
    """Settlement and loads always have their own, however far a faulty reading strays the other way."""
    if item.is_settlement:
        return -1
    is_load = item.direction in (Direction.COMPRESSION, Direction.TENSION)
    return 1 if is_load or reach[1] > reach[-1] else -1


def _level_lines(
    site: Snapshot, point: Point, levels: Mapping[Level, Bounds], values: Floats, unit: str
) -> Iterator[Line]:
    """On the side where the values lie, and on the other if they come near it."""
    if not levels:
        return
    reach = {-1: -np.fmin.reduce(values, initial=0), 1: np.fmax.reduce(values, initial=0)}
    main_side = _main_side(point.item, reach)
    lowest = next(iter(levels.values()))
    for side in reach:
        red = levels[Level.RED].facing(side)
        is_near = reach[side] > min(red / 2, lowest.facing(side))
        if red == np.inf or not (side == main_side or is_near):
            continue
        is_cramped = max(reach.values()) > _CRAMPED_TIMES * red
        for level, bounds in levels.items():
            amount = bounds.facing(side)
            is_labelled = not is_cramped or (level is Level.RED and side == main_side)
            yield Line(
                f"{site.settings.name_of(level)} {amount:g} {unit}" if is_labelled else "",
                MarkRole.LIMIT if level is Level.RED else MarkRole.WARNING,
                y=site.shown_sign(point.item) * side * amount,
                colour=site.settings.colour_of(level),
            )
