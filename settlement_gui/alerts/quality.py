"""Questions about the data itself. Each keeps a point from being normal, and none hides a measured level."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from settlement_gui.alerts.breaches import time_at
from settlement_gui.alerts.frozen import frozen_alerts
from settlement_gui.alerts.rules import LOADED_SHARE
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.stretch import Stretch
from settlement_gui.alerts.wording import amount_text, moment_text
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.edit import ReadingConflict
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.rates import DAY_S, Rows
from settlement_gui.domain.readings import Floats, Status
from settlement_gui.domain.snapshot import Snapshot

_USUAL_STEPS = 14  # show how far a point usually departs from its pace
_PACE_STEPS = 5  # show that pace
_LEAST_STEPS = 2
_RETURN_SHARE = 0.5  # of a step, which may be left over when it undoes the step before
_SPIKE_TIMES = 8  # the usual departure
_LEAST_SPIKE_MM = 3.0  # below this, a step is within a survey's error
_LEAST_HORIZONTAL_SPIKE_MM = 5.0  # a total station's error is greater than a level's
_OTHER_LEAST_SPIKES_MM = {Item.CRACK: 0.3, Item.WATER_LEVEL: 600.0}
_SPIKE_SHARE_OF_LIMIT = 0.25  # for an item that is not limited in mm, such as a force

_LEAST_LOOP = 5  # points
_LEAST_SHIFT_MM = 1.0
_SHIFT_TIMES = 4  # the usual departure
_ALIKE_SHARE = 0.8  # of a loop's points


def data_alerts(site: Snapshot, stretch: Stretch) -> Iterator[Alert]:
    """`stretch` has the last days of the points."""
    yield from frozen_alerts(site, stretch)
    yield from _jumps(site, stretch)
    yield from _partly_read(site, stretch)


def _flag(point_id: int, rule: Rule, level: Level, reason: str, time: datetime) -> Alert:
    return Alert(AlertKey(point_id, Kind.DATA, rule), level, reason, time, since=time)


def conflict_alerts(site: Snapshot) -> Iterator[Alert]:
    keys = {
        conflict.key.point_id: conflict.key
        for conflict in site.conflicts
        if isinstance(conflict, ReadingConflict) and site.is_monitored(conflict.key.point_id)
    }
    for point_id, key in keys.items():
        words = _("Two copies of the project disagree on the reading of {day}.")
        reason = words.format(day=short_date(key.time.date(), site.today))
        yield _flag(point_id, Rule.CONFLICT, Level.ORANGE, reason, key.time)


def unreadable_alerts(site: Snapshot) -> Iterator[Alert]:
    """A cell of a point's last day that could not be understood may have been a breach."""
    readings = site.readings
    rows = np.flatnonzero(readings.status == Status.UNREADABLE)
    latest = dict(zip(readings.point_id[rows].tolist(), readings.time[rows].tolist(), strict=True))
    for point_id, time in latest.items():
        if time.date() >= (site.last_read(point_id) or time.date()):
            words = _("The report of {day} has something here that could not be read.")
            yield _flag(
                point_id, Rule.UNREADABLE, Level.ORANGE, words.format(day=moment_text(site, time)), time
            )


def _partly_read(site: Snapshot, stretch: Stretch) -> Iterator[Alert]:
    for series in stretch.series:
        if series.hole and len(missed_m := series.hole.missed_m):
            last = time_at(int(series.time_s[-1]))
            depths = "–".join(f"{depth_m:g}" for depth_m in sorted({missed_m[0], missed_m[-1]}))
            words = _("Not read at {depths} m on {day}. Those depths keep the values that they last had.")
            reason = words.format(depths=depths, day=moment_text(site, last))
            yield Alert(AlertKey(series.point.id, Kind.DATA, Rule.PARTIAL), Level.YELLOW, reason, last)


def _medians(table: Floats) -> Floats:
    """Of each row, passing over NaN. NumPy's own is slow on many short rows."""
    ordered = np.sort(table, axis=1)
    counts = (~np.isnan(table)).sum(axis=1)
    rows = np.arange(len(table))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def _departures(stretch: Stretch, rows: Rows) -> tuple[Floats, Floats]:
    """How far each of these rows of the last day departs from its point's pace; and for each point, how far is usual."""
    timeline = stretch.timeline
    steps = stretch.total - timeline.before(stretch.total)
    gaps_days = np.diff(timeline.time_s, prepend=0).clip(0) / DAY_S
    first_of_last_day = timeline.lasts + 1 - np.bincount(stretch.place[rows])
    # A point that is new today is compared with its first steps of the day.
    ends = np.maximum(first_of_last_day, np.minimum(timeline.firsts + 1 + _LEAST_STEPS, timeline.lasts))
    earlier = ends[:, None] + np.arange(-_USUAL_STEPS, 0)
    is_own = earlier > timeline.firsts[:, None]
    earlier = earlier.clip(0)
    paces = np.where(is_own, steps[earlier] / np.maximum(gaps_days[earlier], 1), np.nan)
    pace = np.where(is_own.sum(axis=1) >= _LEAST_STEPS, _medians(paces[:, -_PACE_STEPS:]), np.nan)
    # Across a gap of several days a point wanders further, as a random walk does.
    departures = (steps - timeline.spread(pace) * gaps_days) / np.sqrt(np.maximum(gaps_days, 1))
    usual = _medians(np.where(is_own, np.abs(departures[earlier]), np.nan))
    # A reading that comes back to where the point was before a jump is believable.
    with_the_last = departures + timeline.before(departures)
    is_return = np.abs(with_the_last) < np.abs(departures) * _RETURN_SHARE
    return np.where(is_return, with_the_last, departures)[rows], usual


def _loop_shifts(stretch: Stretch, last_departures: Floats, usual: Floats) -> Floats:
    """For each point, how far its whole loop moved together at the last survey; or zero."""
    loops = defaultdict(list)
    last_times_s = stretch.timeline.time_s[stretch.timeline.lasts].tolist()
    for place in np.flatnonzero(~np.isnan(last_departures)).tolist():
        point = stretch.series[place].point
        loops[point.pit_id, point.item, last_times_s[place]].append(place)
    shifts = np.zeros(len(usual))
    for (_pit_id, item, _time_s), places in loops.items():
        if item.is_vertical and len(places) >= _LEAST_LOOP:
            shift = np.median(last_departures[places])
            is_large = abs(shift) >= max(_LEAST_SHIFT_MM, _SHIFT_TIMES * np.median(usual[places]))
            is_alike = np.abs(last_departures[places] - shift) < abs(shift) / 2
            if is_large and is_alike.mean() >= _ALIKE_SHARE:
                shifts[places] = shift
    return shifts


def _least_spike(site: Snapshot, series: Series) -> float:
    item = series.point.item
    if item.limit_unit != "mm":
        return _SPIKE_SHARE_OF_LIMIT * min(series.schedule.on(site.today).total)
    if item.is_total and item.is_coarse:
        return _LEAST_HORIZONTAL_SPIKE_MM
    return _OTHER_LEAST_SPIKES_MM.get(item, _LEAST_SPIKE_MM)


def _is_preloading(site: Snapshot, series: Series, row: int) -> bool:
    """A strut or an anchor takes its first load in one step."""
    if not series.point.item.is_force or series.total[row] < 0:
        return False
    unloaded_kn = LOADED_SHARE * series.schedule.on(site.today).total.above
    return bool(np.abs(series.total[:row]).max() < unloaded_kn)


def _jumps(site: Snapshot, stretch: Stretch) -> Iterator[Alert]:
    """All of a loop moving alike points to its benchmark. One point alone is a spike."""
    rows = np.flatnonzero(stretch.is_of_last_day)
    places = stretch.place[rows]
    departures, usual = _departures(stretch, rows)
    is_last = np.append(places[1:] != places[:-1], True)
    shifts = _loop_shifts(stretch, departures[is_last], usual)
    for place in np.flatnonzero(shifts).tolist():
        series = stretch.series[place]
        last = time_at(int(series.time_s[-1]))
        words = _("The whole loop moved together by about {amount} on {day}. Its benchmark may have moved.")
        reason = words.format(amount=amount_text(shifts[place], "mm"), day=moment_text(site, last))
        yield _flag(series.point.id, Rule.LOOP_SHIFT, Level.YELLOW, reason, last)

    departures[is_last] -= shifts
    sizes = np.abs(departures)
    unusual = np.flatnonzero(sizes >= _SPIKE_TIMES * usual[places])
    greatest = {int(places[found]): found for found in unusual[np.argsort(sizes[unusual], kind="stable")]}
    for place, found in sorted(greatest.items()):
        series = stretch.series[place]
        row = rows[found]
        if sizes[found] >= _least_spike(site, series) and not _is_preloading(site, series, stretch.row[row]):
            time = time_at(int(stretch.timeline.time_s[row]))
            step = amount_text(stretch.total[row] - stretch.total[row - 1], series.point.item.limit_unit)
            words = _("Jumped by {amount} on {day}, far more than usual. It may be a blunder or a failure.")
            reason = words.format(amount=step, day=moment_text(site, time))
            yield _flag(series.point.id, Rule.SPIKE, Level.ORANGE, reason, time)
