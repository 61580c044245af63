"""The measured alerts that hold: each point by the worst reading of its last day."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.breaches import LEVELS, Breaches, Exceedance, seconds_at, time_at
from settlement_gui.alerts.history import LevelHistory, rule_for, table_of
from settlement_gui.alerts.rules import NO_LEVEL, Judged, RowLimits, gauges
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.stretch import Stretch, first_row_needed
from settlement_gui.alerts.wording import measured_alert
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _
from settlement_gui.domain.rates import DAY_S, Rows
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot


class Latest(NamedTuple):
    """The figures that a point's alerts go by."""

    time: datetime  # of the last reading
    total: float
    rate_per_day: float  # NaN at the first reading
    share: float  # of the total control value


class LastDay(NamedTuple):
    alerts: Sequence[Alert]  # measured ones, and flags on single automated shots
    latest: Mapping[int, Latest]


def last_days(points: Sequence[Series]) -> Stretch:
    """Each point's last day, and what the rules need of the days before."""
    starts = []
    for series in points:
        midnight_s = series.time_s.item(-1) // DAY_S * DAY_S
        starts.append(first_row_needed(series, int(series.time_s.searchsorted(midnight_s))))
    return Stretch.of(points, starts)


def judge_last_day(site: Snapshot, history: LevelHistory, stretch: Stretch) -> LastDay:
    """The worst reading counts, so that a morning's breach outlasts a calm afternoon."""
    rows = np.flatnonzero(stretch.is_of_last_day)
    alerts: list[Alert] = []
    worst: dict[Rule, Judged] = {}
    for rule, confirmed, as_read in _judged(site, stretch, rows):
        chosen = _worst_of_each_point(stretch.place[rows], confirmed)
        worst[rule] = confirmed.at(chosen)
        for key, reading in _exceeding(stretch, rule, rows[chosen], worst[rule]):
            earlier = history.exceedances[key.point_id].get(key.rule)
            alerts.append(measured_alert(site, key, reading, earlier.onset(reading) if earlier else None))
        if stretch.is_automated.any():
            chosen = _worst_of_each_point(stretch.place[rows], as_read)
            shots = chosen[as_read.rank[chosen] > worst[rule].rank]
            for key, reading in _exceeding(stretch, rule, rows[shots], as_read.at(shots)):
                alerts.append(_single_shot(site, key, reading))
    figures = zip(
        stretch.timeline.time_s[stretch.timeline.lasts].astype("datetime64[s]").tolist(),
        worst[Rule.TOTAL].amount.tolist(),
        worst[Rule.RATE].amount.tolist(),
        worst[Rule.TOTAL].share.tolist(),
        strict=True,
    )
    latest = {series.point.id: Latest(*own) for series, own in zip(stretch.series, figures, strict=True)}
    return LastDay(alerts, latest)


def _judged(site: Snapshot, stretch: Stretch, rows: Rows) -> Iterator[tuple[Rule, Judged, Judged]]:
    """Each rule at these rows, confirmed and as read: by their own day's limit or by today's, whichever is worse."""
    then = RowLimits.of(stretch)
    today = RowLimits.of(stretch, site.today)
    by_today = {}
    if (then.index[rows] != today.index[rows]).any():
        by_today = {gauge.rule: gauge for gauge in gauges(stretch, today)}
    for gauge in gauges(stretch, then):
        confirmed = gauge.confirmed(stretch).at(rows)
        as_read = gauge.as_read.at(rows)
        if now := by_today.get(gauge.rule):
            confirmed = confirmed.or_worse(now.confirmed(stretch).at(rows))
            as_read = as_read.or_worse(now.as_read.at(rows))
        yield gauge.rule, confirmed, as_read


def _worst_of_each_point(places: Rows, judged: Judged) -> Rows:
    """The latest of equals."""
    order = np.lexsort((judged.share, judged.rank, places))
    return order[np.append(places[1:] != places[:-1], True)]


def _exceeding(
    stretch: Stretch, rule: Rule, rows: Rows, judged: Judged
) -> Iterator[tuple[AlertKey, Exceedance]]:
    is_exceeding = judged.rank > NO_LEVEL
    rows = rows[is_exceeding]
    table = table_of(stretch, rows, judged.at(is_exceeding))
    for place, figures in zip(stretch.place[rows].tolist(), table.tolist(), strict=True):
        point = stretch.series[place].point
        yield AlertKey(point.id, Kind.MEASURED, rule_for(rule, point)), Exceedance(*figures)


def _single_shot(site: Snapshot, key: AlertKey, reading: Exceedance) -> Alert:
    shot = measured_alert(site, key, reading)
    reason = _("One automated reading, not confirmed by another: {reason}").format(reason=shot.reason)
    level = Level.ORANGE if shot.level is Level.RED else Level.YELLOW
    flag = AlertKey(key.point_id, Kind.DATA, Rule.UNCONFIRMED)
    return replace(shot, key=flag, level=level, reason=reason)


def kept_levels(site: Snapshot, history: LevelHistory, flags: Iterable[Alert]) -> Iterator[Alert]:
    """A reading that jumps is not believed at once, so its point keeps the level that it steadily had before."""
    for flag in flags:
        if flag.key.rule in (Rule.SPIKE, Rule.LOOP_SHIFT, Rule.ZEROED):
            series = history.series[flag.key.point_id]
            key = AlertKey(series.point.id, Kind.MEASURED, rule_for(Rule.TOTAL, series.point))
            earlier = history.exceedances[key.point_id].get(key.rule)
            row = int(series.time_s.searchsorted(seconds_at(flag.time)))
            if earlier and (reading := earlier.steady_before(row)):
                yield measured_alert(site, key, reading, earlier.onset(reading))


def breaches_of(site: Snapshot, history: LevelHistory) -> Iterator[tuple[AlertKey, Breaches]]:
    for point_id, by_rule in history.exceedances.items():
        for rule, exceedances in by_rule.items():
            if exceedances.has_red:
                key = AlertKey(point_id, Kind.MEASURED, rule)
                yield key, Breaches(exceedances, partial(measured_alert, site, key))


def levels_by_reading(site: Snapshot, point: Point, of_rate: bool) -> dict[datetime, Level]:
    """The level of each total, or of each rate, as it was read. Readings below every level are left out."""
    if not (series := Series.of(site, point)):
        return {}
    stretch = Stretch.of([series], [0])
    rule = Rule.RATE if of_rate else Rule.TOTAL

    def ranks_by(limits: RowLimits) -> Rows:
        return next(gauge for gauge in gauges(stretch, limits) if gauge.rule is rule).as_read.rank

    then = ranks_by(RowLimits.of(stretch))
    today = ranks_by(RowLimits.of(stretch, site.today))
    ranks = np.where(stretch.is_of_last_day, np.maximum(then, today), then)
    return {time_at(int(series.time_s[row])): LEVELS[ranks[row]] for row in np.flatnonzero(ranks > NO_LEVEL)}
