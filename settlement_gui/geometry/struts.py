"""A pit's strut levels: which gauges are on each, and how deep it lies."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.readings import day_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.digging import dig_depth_m

_MOST_LEVELS = 15  # a greater number in a name is no level
_LEAST_CORRELATION = 0.5  # between a number and the day of the first reading; a weaker one shows nothing
_CLEARANCE_M = 0.8  # a strut is built about this far above the floor of its lift


class GaugedLevel(NamedTuple):
    number: int | None  # from the top; None for gauges whose level is not known
    gauges: Sequence[Point]
    depth_m: float | None
    design_kn: float | None
    is_inferred: bool  # its gauges or its depth were not entered


def strut_levels(site: Snapshot, gauges: Sequence[Point]) -> list[GaugedLevel]:
    """From the top down, of the gauges of one pit that have been read."""
    first_read = {gauge: day_of(time[0]) for gauge in gauges if len(time := site.track(gauge.id).time)}
    named = _levels_in_names({gauge: day for gauge, day in first_read.items() if not gauge.strut_level})
    by_number = defaultdict(list)
    for gauge in first_read:
        by_number[gauge.strut_level or named.get(gauge)].append(gauge)
    levels = []
    for number in sorted(by_number, key=lambda number: number or np.inf):
        gauged = by_number[number]
        pit_id = gauged[0].pit_id
        entered = next(
            (level for level in site.strut_levels if (level.pit_id, level.number) == (pit_id, number)), None
        )
        depth_m = entered.depth_m if entered else None
        is_inferred = depth_m is None or any(gauge in named for gauge in gauged)
        if number and depth_m is None:
            dug_m = dig_depth_m(site, pit_id, min(first_read[gauge] for gauge in gauged))
            depth_m = None if dug_m is None else max(dug_m - _CLEARANCE_M, 0)
        levels.append(
            GaugedLevel(number, gauged, depth_m, entered.design_kn if entered else None, is_inferred)
        )
    return levels


def _levels_in_names(first_read: dict[Point, date]) -> dict[Point, int]:
    """Z2-5 is on level 2 on one site, and on level 5 on the next.

    Lower struts go in later, so the level is whichever number rises with the day of the first reading.
    """
    numbers = {gauge: re.findall(r"\d{1,9}", gauge.name)[-2:] for gauge in first_read}
    numbers = {gauge: pair for gauge, pair in numbers.items() if len(pair) == 2}
    days = np.array([first_read[gauge].toordinal() for gauge in numbers], float)
    if len(set(days)) < 2:
        return {}
    best: dict[Point, int] = {}
    best_fit = _LEAST_CORRELATION
    for column in np.array(list(numbers.values()), int).T:
        if column.min() >= 1 and column.min() < column.max() <= _MOST_LEVELS:
            fit = np.corrcoef(column, days)[0, 1]
            if fit > best_fit:
                best = dict(zip(numbers, column.tolist(), strict=True))
                best_fit = fit
    return best
