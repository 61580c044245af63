"""Points that fell back towards zero in one reading: a mark set again, a sign reversed, or a gauge that has died.

Later readings look calm, so unlike a spike this question lasts until the values are corrected or a person closes it.
"""

from collections.abc import Iterator

import numpy as np

from settlement_gui.alerts.breaches import seconds_at, time_at
from settlement_gui.alerts.history import LevelHistory
from settlement_gui.alerts.rules import LOAD_LEFT_SHARE, changes_sides, is_load
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.wording import moment_text
from settlement_gui.domain.alert import Action, Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _
from settlement_gui.domain.rates import DAY_S
from settlement_gui.domain.snapshot import Snapshot

_UNDOING_SHARE = 0.5  # of the fall: a step of this much the other way


def zeroed_alerts(site: Snapshot, history: LevelHistory) -> Iterator[Alert]:
    falls = {
        point_id: by_rule[Rule.ZEROED].rows
        for point_id, by_rule in history.exceedances.items()
        if Rule.ZEROED in by_rule
    }
    answered_s = _answered_until_s(site) if falls else {}
    for point_id, rows in sorted(falls.items()):
        series = history.series[point_id]
        unanswered = (row for row in rows if series.time_s[row] > answered_s.get(point_id, -np.inf))
        if lasting := [row for row in unanswered if not _is_undone(series, row)]:
            yield _alert(site, series, lasting[0])


def _answered_until_s(site: Snapshot) -> dict[int, float]:
    """By point: the last reading that had been seen when this question was closed."""
    closings = [
        event
        for event in site.alert_events
        if event.key.rule is Rule.ZEROED and event.action is Action.CLOSED
    ]
    closings.sort(key=lambda event: event.reading_time)
    return {event.key.point_id: seconds_at(event.reading_time) for event in closings}


def _is_undone(series: Series, row: int) -> bool:
    """Either the fall was a blunder and the point has come back, or it ended a few hours of bad shots."""
    total = np.abs(series.total) if changes_sides(series.point.item) else series.total
    if is_load(series.point.item):
        return bool((total[row:] / total[row - 1] > LOAD_LEFT_SHARE).any())
    first = series.time_s.searchsorted(series.time_s[row] - DAY_S, "right")
    fall = total[row - 1] - total[row]
    return bool((np.diff(total[first:]) / fall >= _UNDOING_SHARE).any())


def _alert(site: Snapshot, series: Series, row: int) -> Alert:
    time = time_at(int(series.time_s[row]))
    words = _("Fell from {before} to {after} on {day}. It may have been set again, or have failed.")
    unit = series.point.item.limit_unit
    before, after = site.shown_sign(series.point.item) * series.total[row - 1 : row + 1]
    reason = words.format(
        before=f"{round(before, 2):zg} {unit}",
        after=f"{round(after, 2):zg} {unit}",
        day=moment_text(site, time),
    )
    return Alert(AlertKey(series.point.id, Kind.DATA, Rule.ZEROED), Level.ORANGE, reason, time, since=time)
