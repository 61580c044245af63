"""Each point's state. It is normal only on evidence; anything less is "cannot assess", with its reason."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date

from settlement_gui.alerts.measured import Latest
from settlement_gui.alerts.predicted import Predicted
from settlement_gui.domain.alert import Alert, Kind, Level, Rule, State
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing

# A laptop may be in another zone. A reading that is dated further ahead would hide every one before it.
_CLOCK_SLACK_DAYS = 1
_OF_THE_LIMIT = Rule.TOTAL, Rule.MINIMUM, Rule.MAXIMUM  # forecasts of red, however likely each is


def measured_standings(
    site: Snapshot, latest: Mapping[int, Latest], alerts: Iterable[Alert], passed_over: Collection[int]
) -> Iterator[Standing]:
    """`alerts` are most urgent first. `latest` has the points that are monitored and have been read."""
    by_point = _by_point(alerts)
    today = site.today
    for point_id in site.points:
        own = by_point.get(point_id, ())
        worst = next((alert for alert in own if alert.key.kind is Kind.MEASURED), None)
        figures = latest.get(point_id)
        if figures is None:
            yield _unread(site, point_id, worst, own)
            continue
        time, total, rate, share = figures
        limit = site.limit(point_id, today)
        doubts = [
            *_questions(own),
            *_staleness(site, today, point_id, time.date(), point_id in passed_over, own),
        ]
        is_value_limited = limit.guards(total)
        if not is_value_limited and (math.isnan(rate) or limit.rate_per_day.facing(rate) == math.inf):
            doubts.append(_("No control value is set for the total."))
        if site.not_understood:  # a stricter control value may be among them
            doubts.append(_("The project holds records that only a newer version can read."))
        state, reason, doubt = _verdict(worst, doubts)
        if state is State.NORMAL and not is_value_limited:
            reason = _("Judged by its rate alone: no control value is set for the total.")
        known_rate = None if math.isnan(rate) else rate
        known_share = share if limit.total.facing(total) < math.inf else None
        yield Standing(point_id, state, reason, doubt, time, total, known_rate, known_share)


def _verdict(worst: Alert | None, doubts: Sequence[str]) -> tuple[State, str, str]:
    """The state, its reason, and the doubt in it."""
    doubt = " ".join(doubts)
    if worst:
        return worst.level.state, f"{worst.reason} {doubt}".rstrip(), doubt
    return State.CANNOT_ASSESS if doubts else State.NORMAL, doubt, doubt


def _questions(alerts: Sequence[Alert]) -> list[str]:
    return [
        alert.reason for alert in alerts if alert.key.kind is Kind.DATA and alert.key.rule is not Rule.OVERDUE
    ]


def _staleness(
    site: Snapshot, today: date, point_id: int, last_day: date, is_passed_over: bool, alerts: Sequence[Alert]
) -> Iterator[str]:
    """Why the last reading does not show how the point stands today."""
    status = site.last_status(point_id)
    if overdue := next((alert for alert in alerts if alert.key.rule is Rule.OVERDUE), None):
        yield _("Stale: {reason}").format(reason=overdue.reason)
    elif status not in (Status.OK, Status.UNREADABLE):  # which is a question of its own
        words = _("Stale: no current reading ({status}). Last read on {day}.")
        yield words.format(status=status.label, day=short_date(last_day, today))
    elif is_passed_over and status is Status.OK:
        words = _("Stale: left out of the last survey. Last read on {day}.")
        yield words.format(day=short_date(last_day, today))
    elif (last_day - today).days > _CLOCK_SLACK_DAYS:
        words = _("Its last reading is dated {day}, which by this computer's clock is still to come.")
        yield words.format(day=last_day)


def _unread(site: Snapshot, point_id: int, worst: Alert | None, alerts: Sequence[Alert]) -> Standing:
    """A point that is not monitored, or has never been read. A danger or a waiting report can still alarm it."""
    if site.is_monitored(point_id):
        return Standing(point_id, *_verdict(worst, [*_questions(alerts), _("No reading yet.")]))
    return Standing(point_id, *_verdict(worst, [])) if worst else _retired(site, point_id)


def _retired(site: Snapshot, point_id: int) -> Standing:
    if retirement := site.retirement(point_id, site.today):
        words = _("Retired from {day}. {reason}")
        reason = words.format(day=short_date(retirement.start, site.today), reason=retirement.reason).rstrip()
    else:
        successor = site.points[site.replaced[point_id]]
        reason = _("Replaced by {name}, which carries its total on.").format(name=successor.name)
    time, total = site.movement(point_id)
    if not len(time):
        return Standing(point_id, State.RETIRED, reason)
    return Standing(point_id, State.RETIRED, reason, time=time[-1].item(), total=float(total[-1]))


def forecast_standings(
    standings: Iterable[Standing], predicted: Predicted, alerts: Iterable[Alert]
) -> Iterator[Standing]:
    """`alerts` are the forecast ones, most urgent first."""
    by_point = _by_point(alerts)
    for standing in standings:
        if not (ahead := predicted.ahead.get(standing.point_id)):
            yield standing
            continue
        own = by_point.get(standing.point_id, ())
        reached = [(Level.RED, alert) for alert in own if alert.key.rule in _OF_THE_LIMIT]
        reached += [(alert.level, alert) for alert in own if alert.key.rule is Rule.TRIGGER]
        level, alert = reached[0] if reached else (None, next(iter(own), None))
        yield standing._replace(
            ahead=ahead.total,
            chance=ahead.chance,
            crossing=ahead.crossing,
            forecast_level=level,
            forecast_reason=alert.reason if alert else "",
        )


def by_urgency(standings: Iterable[Standing]) -> dict[int, Standing]:
    """Measured levels first; then what is forecast to reach one; then the rest. The forecast orders each."""
    ranks = {state: min(state.rank, State.CANNOT_ASSESS.rank) for state in State}

    def urgency(standing: Standing) -> tuple[float, ...]:
        if level := standing.forecast_level:
            return ranks[standing.state], -1 - level.rank, -(standing.chance or 0), -(standing.share or 0)
        if (standing.share or 0) >= 1:
            return ranks[standing.state], -1 - len(Level), 0, -(standing.share or 0)
        return ranks[standing.state], 0, standing.state.rank, -(standing.share or 0)

    return {standing.point_id: standing for standing in sorted(standings, key=urgency)}


def _by_point(alerts: Iterable[Alert]) -> dict[int, list[Alert]]:
    found = defaultdict(list)
    for alert in alerts:
        found[alert.key.point_id].append(alert)
    return found
