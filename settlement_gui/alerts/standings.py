"""Each point's state. It is normal only on evidence; anything less is "cannot assess", with its reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from settlement_gui.alerts.measured import Latest
from settlement_gui.alerts.predicted import Predicted
from settlement_gui.domain.alert import Alert, Kind, Level, Rule, State
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing

_LEVEL_STATES = {level: level.state for level in Level}
_OF_THE_LIMIT = Rule.TOTAL, Rule.MINIMUM, Rule.MAXIMUM  # forecasts of red, however likely each is


def measured_standings(
    site: Snapshot, latest: Mapping[int, Latest], alerts: Iterable[Alert]
) -> Iterator[Standing]:
    """`alerts` are most urgent first. `latest` has the points that are monitored and have been read."""
    by_point = _by_point(alerts)
    for point_id in site.points:
        own = by_point.get(point_id, ())
        worst = next((alert for alert in own if alert.key.kind is Kind.MEASURED), None)
        if not worst and not site.is_monitored(point_id):
            yield _retired(site, point_id)
            continue
        figures = latest.get(point_id)
        limit = site.limit(point_id, site.today)
        doubt = " ".join(_doubts(site, point_id, figures, limit.bounds_the_value, own))
        if worst:
            state = _LEVEL_STATES[worst.level]
            reason = f"{worst.reason} {doubt}".rstrip()
        else:
            state = State.CANNOT_ASSESS if doubt else State.NORMAL
            reason = doubt
        if figures:
            time, total, rate, share = figures
            known_rate = rate if rate == rate else None
            known_share = share if limit.total.is_set else None
            yield Standing(point_id, state, reason, doubt, time, total, known_rate, known_share)
        else:
            yield Standing(point_id, state, reason, doubt)


def _doubts(
    site: Snapshot, point_id: int, figures: Latest | None, has_limit: bool, alerts: Sequence[Alert]
) -> Iterator[str]:
    """All that stands between a point and proof: a current, whole, believable reading, and a control value."""
    flags = [alert for alert in alerts if alert.key.kind is Kind.DATA]
    for flag in flags:
        yield (
            _("Stale: {reason}").format(reason=flag.reason) if flag.key.rule is Rule.OVERDUE else flag.reason
        )
    if figures is None:
        if site.is_monitored(point_id):
            yield _("No reading yet.")
        return
    status = site.last_status(point_id)
    if status not in (Status.OK, Status.UNREADABLE):  # which has a flag of its own
        words = _("Stale: no current reading ({status}). Last read on {day}.")
        yield words.format(status=status.label, day=short_date(figures.time.date(), site.today))
    if site.not_understood:  # a stricter control value may be among them
        yield _("The project holds records that only a newer version can read.")
    if not has_limit:
        yield _("No control value is set for the total.")


def _retired(site: Snapshot, point_id: int) -> Standing:
    if retirement := site.retirement(point_id, site.today):
        words = _("Retired from {day}. {reason}")
        reason = words.format(day=short_date(retirement.start, site.today), reason=retirement.reason).rstrip()
    else:
        reason = _("Replaced by {name}, which carries its total on.").format(
            name=site.points[site.replaced[point_id]].name
        )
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
