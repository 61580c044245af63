"""When a point is due to be read: by the stage of the works, and by its instrument's own rhythm."""

from calendar import SATURDAY, SUNDAY
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median, median_high, median_low

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.breaches import time_at
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.wording import moment_text
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _, ngettext, short_date
from settlement_gui.domain.rates import DAY_S
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import Pit
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry, Stage

LONGEST_INTERVAL_DAYS = 7  # of a point that has neither a stage nor a settled rhythm to go by
_LONGEST_RHYTHM_DAYS = 35  # monthly, as buildings are read once the digging is over
_RHYTHM_GAPS = 5  # the latest, which show a point's rhythm in days
_SETTLED_GAPS = 2
_WEEKEND = SATURDAY, SUNDAY
_WEEKEND_RHYTHM_DAYS = 2  # a point that is read less often may miss the weekends by chance
_WEEKEND_HABIT_DAYS = 21
_LONG_OVERDUE_TIMES = 3  # its interval, after which the alert is orange

# GB 50497-2019, table 7.0.3: the most days between readings, for safety grades 1 and 2. It has none for grade 3.
_WHILE_DIGGING_DAYS = {1: (3, 2, 1), 2: (3, 2, 1)}  # down to a third, two thirds and all of the design depth
_AFTER_SLAB_DAYS = {1: (1, 3, 5, 7), 2: (2, 3, 7, 10)}
_SLAB_AGES_DAYS = (7, 14, 28)  # up to and including which the first three of those hold
_AFTER_STRIKING_DAYS = 3  # readings stay daily for this long after struts are out

_HOUR_S = 3600
_RHYTHM_READINGS = 48  # enough to take in two nights of an instrument that rests at night
_LEAST_RHYTHM_READINGS = 5
_FREQUENT_GAP_S = 18 * _HOUR_S  # a point that is read more often than this, on average, is due by the hour
_MISSED_READINGS = 3  # one or two missed shots are a passing lorry
_REST_TIMES = 1.5  # its usual longest gap, such as a night
_LEAST_SILENCE_S = 4 * _HOUR_S


def stage_interval_days(pit: Pit, log: Sequence[LogEntry], today: date) -> int | None:
    """The most days between readings, where the log shows the stage. A pit with no grade counts as grade 1."""
    grade = pit.grade or 1
    if grade not in _AFTER_SLAB_DAYS:
        return None
    rows = [row for row in log if row.day <= today]
    if _is_striking(rows, today):
        return 1
    cast_on = next((row.day for row in rows if row.bottom_slab is Stage.FINISHED and not row.planned), None)
    if cast_on:
        age_days = (today - cast_on).days
        return _AFTER_SLAB_DAYS[grade][sum(age_days > days for days in _SLAB_AGES_DAYS)]
    depths_m = [row.excavation_depth_m for row in rows if row.excavation_depth_m is not None]
    if not (depths_m and depths_m[-1] and pit.depth_m):
        return None
    return _WHILE_DIGGING_DAYS[grade][sum(depths_m[-1] > pit.depth_m * thirds / 3 for thirds in (1, 2))]


def _is_striking(rows: Sequence[LogEntry], today: date) -> bool:
    """Whether struts are coming out, or came out in the last three days."""
    stage = None
    finished_on = date.min
    for row in rows:
        if row.brace_removal is Stage.FINISHED and stage is not Stage.FINISHED:
            finished_on = row.day
        stage = row.brace_removal or stage
    return stage is Stage.ONGOING or (today - finished_on).days <= _AFTER_STRIKING_DAYS


def _stage_intervals_days(site: Snapshot) -> dict[int, int | None]:
    return {
        pit.id: stage_interval_days(pit, site.log.get(pit.id, ()), site.today) for pit in site.pits.values()
    }


def _usual_interval_days(time_s: NDArray[np.int64]) -> int:
    """As often as the point has lately been read. One long gap may be an outage; two in a row are a new rhythm."""
    days = sorted(set((time_s[-_RHYTHM_READINGS:] // DAY_S).tolist()))
    gaps = [later - earlier for earlier, later in pairwise(days[-1 - _RHYTHM_GAPS :])]
    if not gaps:
        return LONGEST_INTERVAL_DAYS
    usual_days = max(median_low(gaps), min(gaps[-2:]))
    if usual_days <= _WEEKEND_RHYTHM_DAYS:
        while _is_day_off(days[-1] + usual_days, days):
            usual_days += 1
    return min(usual_days, _LONGEST_RHYTHM_DAYS if len(gaps) >= _SETTLED_GAPS else LONGEST_INTERVAL_DAYS)


def _is_day_off(day: int, read_days: Sequence[int]) -> bool:
    """A Saturday or a Sunday, where the point went unread on that day of the last weeks. Days count from 1970."""
    if time_at(day * DAY_S).weekday() not in _WEEKEND:
        return False
    weeks_before = range(day - 7, max(read_days[0], day - _WEEKEND_HABIT_DAYS) - 1, -7)
    return bool(weeks_before) and not any(earlier in read_days for earlier in weeks_before)


def _longest_silence_s(time_s: NDArray[np.int64]) -> int | None:
    """For an instrument that is read several times a day. Its longest recent gap may be an outage, and sets no rhythm."""
    gaps = _LEAST_RHYTHM_READINGS - 1
    if len(time_s) <= gaps or time_s[-1] - time_s[-1 - gaps] > gaps * _FREQUENT_GAP_S:
        return None
    gaps_s = sorted(np.diff(time_s[-_RHYTHM_READINGS:]).tolist())
    return round(max(_MISSED_READINGS * median(gaps_s), _REST_TIMES * gaps_s[-2], _LEAST_SILENCE_S))


def _interval_days(time_s: NDArray[np.int64], stage_days: int | None) -> int:
    """An instrument that is read several times a day is due daily, whatever the stage allows."""
    if _longest_silence_s(time_s):
        return 1
    return stage_days or _usual_interval_days(time_s)


def due_days(site: Snapshot) -> dict[int, date]:
    """The day by which each point must next be read. Retired and replaced points are left out."""
    by_stage = _stage_intervals_days(site)
    due = {}
    for point in site.points.values():
        if point.id in site.replaced or site.is_retired(point.id, site.today):
            continue
        time_s = site.track(point.id).time.view(np.int64)
        if not len(time_s):
            due[point.id] = site.today
            continue
        interval_days = _interval_days(time_s, by_stage[point.pit_id])
        due[point.id] = time_at(int(time_s[-1])).date() + timedelta(interval_days)
    return due


def passed_over(site: Snapshot, points: Sequence[Series]) -> set[int]:
    """Those that were due, and that the last survey of their pit and item left out without a word."""
    by_stage = _stage_intervals_days(site)
    loops = defaultdict(list)
    for series in points:
        loops[series.point.pit_id, series.point.item].append((series.time_s.item(-1) // DAY_S, series))
    found = set()
    for (pit_id, _item), loop in loops.items():
        surveyed_on = median_high(last_day for last_day, _series in loop)  # one point read again is no survey
        for last_day, series in loop:
            if last_day >= surveyed_on:
                continue
            # Its own habit counts too, though the stage would allow a longer wait.
            interval_days = min(_interval_days(series.time_s, days) for days in (by_stage[pit_id], None))
            if last_day + interval_days <= surveyed_on:
                found.add(series.point.id)
    return found


def overdue_alerts(site: Snapshot, points: Iterable[Series], now: datetime) -> tuple[list[Alert], datetime]:
    """The alerts, and the moment by which there may be more though nothing else changes."""
    by_stage = _stage_intervals_days(site)
    alerts = []
    next_change = datetime.combine(now.date() + timedelta(1), datetime.min.time())
    for series in points:
        last = time_at(int(series.time_s[-1]))
        alert = _overdue_by_days(site, series, last, by_stage[series.point.pit_id])
        if silence_s := _longest_silence_s(series.time_s):
            due_at = last + timedelta(seconds=silence_s)
            if due_at > now:
                next_change = min(next_change, due_at)
            elif not alert:
                alert = _silent(site, series, last, due_at)
        if alert:
            alerts.append(alert)
    return alerts, next_change


def _overdue_by_days(site: Snapshot, series: Series, last: datetime, stage_days: int | None) -> Alert | None:
    waited_days = (site.today - last.date()).days
    if waited_days <= 1:
        return None
    interval_days = _interval_days(series.time_s, stage_days)
    if waited_days <= interval_days:
        return None
    if site.last_status(series.point.id) is Status.DESTROYED:
        words = _("Destroyed, and last read on {day}.")
    else:
        words = ngettext(
            "Last read on {day}; a reading is due every day.",
            "Last read on {day}; a reading is due every {n} days.",
            interval_days,
        )
    reason = words.format(day=short_date(last.date(), site.today), n=interval_days)
    level = Level.ORANGE if waited_days > _LONG_OVERDUE_TIMES * interval_days else Level.YELLOW
    since = datetime.combine(last.date() + timedelta(interval_days + 1), datetime.min.time())
    return Alert(AlertKey(series.point.id, Kind.DATA, Rule.OVERDUE), level, reason, last, since=since)


def _silent(site: Snapshot, series: Series, last: datetime, due_at: datetime) -> Alert:
    usual_h = median(np.diff(series.time_s[-_RHYTHM_READINGS:]).tolist()) / _HOUR_S
    reason = _("Silent since {time}; it is usually read every {hours:.2g} h.")
    reason = reason.format(time=moment_text(site, last), hours=usual_h)
    return Alert(AlertKey(series.point.id, Kind.DATA, Rule.OVERDUE), Level.YELLOW, reason, last, since=due_at)
