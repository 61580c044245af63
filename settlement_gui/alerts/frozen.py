"""Values that repeat for longer than chance explains: a lost point that is carried forward, or a logger that stuck.

A quiet point that is read coarsely repeats itself honestly, so each point is measured against its own habit.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from settlement_gui.alerts.breaches import time_at
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.stretch import Stretch
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.rates import DAY_S, Rows
from settlement_gui.domain.snapshot import Snapshot

_LEAST_READINGS = 5
# The fewest identical readings, and days from the first to the last: a survey's, and a logger's.
_LEAST_RUNS = (_LEAST_READINGS, 4), (24, 1)
_UNLIKELY = 0.002  # the chance of an honest run, below which a run is doubted
_HABIT_STEPS = 30  # before the run, which show how often the point repeats itself
# The chance of a repeat where a point has no habit yet, by the decimals that its loop is read to.
_REPEAT_CHANCE_BY_DECIMALS = {0: 0.9, 1: 0.5}
_FINE_REPEAT_CHANCE = 0.1
_LOOP_STEPS = 3  # that chance weighs as much as this many of the point's own steps


def frozen_alerts(site: Snapshot, stretch: Stretch) -> Iterator[Alert]:
    """`stretch` has the last days of the points."""
    lasts = stretch.timeline.lasts
    is_repeated = stretch.timeline.counts >= _LEAST_READINGS
    for back in range(1, _LEAST_READINGS):
        is_repeated &= stretch.total[np.maximum(lasts - back, 0)] == stretch.total[lasts]
    if not is_repeated.any():
        return
    loops = defaultdict(list)
    for series in stretch.series:
        loops[series.point.pit_id, series.point.item].append(series)
    chances = {}
    for place in np.flatnonzero(is_repeated).tolist():
        series = stretch.series[place]
        if not _can_freeze(series):
            continue
        loop = series.point.pit_id, series.point.item
        if loop not in chances:
            chances[loop] = _repeat_chance(loops[loop])
        if alert := _frozen(site, series, chances[loop]):
            yield alert


def _can_freeze(series: Series) -> bool:
    """A crack or a tilt may stand still for good, and a hole's missed depths are a question of their own."""
    item = series.point.item
    if item.is_coarse and not item.is_total:
        return False
    return not (series.hole and len(series.hole.missed_m))


def _repeat_chance(loop: Sequence[Series]) -> float:
    totals = np.concatenate([series.total[-_LEAST_READINGS:] for series in loop])
    for decimals, chance in _REPEAT_CHANCE_BY_DECIMALS.items():
        if np.allclose(totals, totals.round(decimals), rtol=0, atol=1e-6):
            return chance
    return _FINE_REPEAT_CHANCE


def _frozen(site: Snapshot, series: Series, loop_chance: float) -> Alert | None:
    first = np.flatnonzero(np.append(True, series.total != series.total[-1]))[-1]
    steps = np.diff(series.total[max(first - _HABIT_STEPS, 0) : first + 1])
    chance = ((steps == 0).sum() + _LOOP_STEPS * loop_chance) / (len(steps) + _LOOP_STEPS)
    unlikely_count = 1 + math.ceil(math.log(_UNLIKELY, chance))
    run_s = series.time_s[first:]
    noticed_s = min(_lasted_until_s(run_s, max(count, unlikely_count), days) for count, days in _LEAST_RUNS)
    if noticed_s > run_s[-1]:
        return None
    words = _("Exactly the same value since {day}. It may be a lost point that is being carried forward.")
    reason = words.format(day=short_date(time_at(int(run_s[0])).date(), site.today))
    key = AlertKey(series.point.id, Kind.DATA, Rule.FROZEN)
    return Alert(key, Level.YELLOW, reason, time_at(int(run_s[-1])), since=time_at(noticed_s))


def _lasted_until_s(time_s: Rows, count: int, span_days: int) -> float:
    """When these times came to that many, over that long. Infinity if there are too few."""
    return max(time_s.item(count - 1), time_s.item(0) + span_days * DAY_S) if len(time_s) >= count else np.inf
