"""Points that fell back to zero in one reading: a mark that was set again, or a gauge that has died.

Later readings look calm, so unlike a spike this question lasts until the values are corrected or a person closes it.
"""

from collections.abc import Iterator

import numpy as np

from settlement_gui.alerts.breaches import seconds_at, time_at
from settlement_gui.alerts.history import History
from settlement_gui.alerts.rules import NEAR_ZERO_SHARE
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.wording import amount_text, moment_text
from settlement_gui.domain.alert import Action, Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _
from settlement_gui.domain.rates import DAY_S
from settlement_gui.domain.snapshot import Snapshot

_UNDOING_SHARE = 0.5  # of the fall: a step of this much the other way


def zeroed_alerts(site: Snapshot, history: History) -> Iterator[Alert]:
    falls = {
        point_id: by_rule[Rule.ZEROED].rows
        for point_id, by_rule in history.exceedances.items()
        if Rule.ZEROED in by_rule
    }
    answered_s = _answered_until_s(site) if falls else {}
    for point_id, rows in falls.items():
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
    """Either the zero was a blunder and the point has come back, or the fall ended a few hours of bad shots."""
    if (
        series.point.item.unit != "mm"
    ):  # a force or a pressure is read afresh each time, and carries nothing on
        return bool((np.abs(series.total[row:]) > NEAR_ZERO_SHARE * abs(series.total[row - 1])).any())
    first = series.time_s.searchsorted(series.time_s[row] - DAY_S, "right")
    steps = np.diff(series.total[first:])
    return bool((steps / series.total[row - 1] >= _UNDOING_SHARE).any())


def _alert(site: Snapshot, series: Series, row: int) -> Alert:
    time = time_at(int(series.time_s[row]))
    words = _(
        "Fell from {amount} to about zero on {day}. If it was set again or has failed, correct its values or retire it. If the fall is real, close this alert."
    )
    amount = amount_text(series.total[row - 1], series.point.item.limit_unit)
    reason = words.format(amount=amount, day=moment_text(site, time))
    return Alert(AlertKey(series.point.id, Kind.DATA, Rule.ZEROED), Level.ORANGE, reason, time, since=time)
