"""How every point stands on one day, and the alerts that hold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from settlement_gui.alerts.breaches import Breaches
from settlement_gui.alerts.measured import Measured
from settlement_gui.alerts.predicted import Outlook, forecast_alerts
from settlement_gui.alerts.quality import data_alerts
from settlement_gui.alerts.uneven import judge_structures
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule, State
from settlement_gui.domain.edit import ReadingConflict
from settlement_gui.domain.forecast import SiteForecast
from settlement_gui.domain.jobs import Progress, counted, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing

_MEASURED_STATES = {Level.RED: State.RED, Level.ORANGE: State.ORANGE, Level.YELLOW: State.YELLOW}


@dataclass(frozen=True, eq=False)
class Assessment:
    site: Snapshot
    day: date | None  # that of the last reading, or the day replayed
    measured: dict[int, Measured] = field(default_factory=dict)
    breaches: dict[AlertKey, Breaches] = field(default_factory=dict)
    alerts: Sequence[Alert] = ()  # most urgent first
    standings: dict[int, Standing] = field(default_factory=dict)  # most urgent first
    forecast: SiteForecast | None = None
    failure: str = ""  # why there is no forecast

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(standing.state for standing in self.standings.values())


def assess(site: Snapshot, day: date | None, progress: Progress = quietly) -> Assessment:
    """From the readings alone."""
    measured, (found, breaches) = {}, judge_structures(site)
    for point in counted(site.points.values(), part_of(progress, 0, 0.5)):
        if point.id not in site.replaced:
            each = measured[point.id] = Measured.of(site, point)
            found += each.holding()
            breaches.update(each.breaches())
    found += [
        *data_alerts(site, list(measured.values()), part_of(progress, 0.5, 0.8)),
        *_under_rival_values(site),
    ]
    return _summed_up(Assessment(site, day, measured, breaches), found, {}, part_of(progress, 0.8, 1))


def with_forecast(assessment: Assessment, forecast: SiteForecast, progress: Progress = quietly) -> Assessment:
    found, outlooks = list(assessment.alerts), {}
    for point_id, each in counted(forecast.points.items(), part_of(progress, 0, 0.6)):
        if point_id in assessment.measured:
            outlooks[point_id] = Outlook.of(assessment.site, point_id, each)
            found += forecast_alerts(assessment.measured[point_id], each, outlooks[point_id])
    return _summed_up(replace(assessment, forecast=forecast), found, outlooks, part_of(progress, 0.6, 1))


def _under_rival_values(site: Snapshot) -> list[Alert]:
    """While merged copies disagree on a reading, an alarm under either value stands."""
    found: list[Alert] = []
    for conflict in site.conflicts:
        if isinstance(conflict, ReadingConflict):
            own = site.readings_of(conflict.key.point_id)
            is_other = (own.time != conflict.versions.time[0]) | (
                own.depth_m != conflict.versions.depth_m[0]
            ) & (conflict.key.depth_m is not None)
            for row in range(1, len(conflict.versions)):
                rival = conflict.versions[row : row + 1]
                rival = replace(rival, value=rival.value + site.offsets(rival))
                other_site = replace(site, readings=Readings.joined([own[is_other], rival]).in_order())
                found += Measured.of(other_site, site.points[conflict.key.point_id]).holding()
    return found


def urgency(alert: Alert) -> tuple[int, int, float]:
    """A sort key, most urgent first."""
    return alert.key.kind.rank, -alert.level.rank, -alert.share


def _summed_up(
    assessment: Assessment, found: Sequence[Alert], outlooks: dict[int, Outlook | None], progress: Progress
) -> Assessment:
    worst: dict[AlertKey, Alert] = {}
    for alert in sorted(found, key=urgency):
        worst.setdefault(alert.key, alert)
    by_point = defaultdict(list)
    for alert in worst.values():
        by_point[alert.key.point_id].append(alert)
    forecasts = assessment.forecast.points if assessment.forecast else {}
    standings = []
    for point_id, measured in counted(assessment.measured.items(), progress):
        standing, outlook = _standing(measured, by_point[point_id]), outlooks.get(point_id)
        if point_id in forecasts:
            standing = replace(standing, ahead_mm=float(forecasts[point_id].value[-1]))
        if outlook and not measured.is_past_total:
            standing = replace(standing, chance=float(outlook.chance[-1]), crossing=outlook.crossing)
        standings.append(standing)
    standings.sort(
        key=lambda each: (
            each.state.rank,
            -(each.chance or 0) if each.state is State.FORECAST else 0,
            -(each.share or 0),
        )
    )
    return replace(
        assessment, alerts=list(worst.values()), standings={each.point_id: each for each in standings}
    )


def _standing(measured: Measured, alerts: Sequence[Alert]) -> Standing:
    """`alerts` are the point's, most urgent first."""
    point_id = measured.point.id
    if not len(measured.time):
        return Standing(point_id, State.CANNOT_ASSESS, _("No reading yet."))
    verdicts = []
    for alert in alerts:
        if alert.key.kind is not Kind.DATA:
            verdicts.append(
                (
                    State.FORECAST if alert.key.kind is Kind.FORECAST else _MEASURED_STATES[alert.level],
                    alert.reason,
                )
            )
        elif alert.key.rule in (Rule.OVERDUE, Rule.FROZEN):
            verdicts.append((State.CANNOT_ASSESS, alert.reason))
    if (status := measured.site.last_status(point_id)) is not Status.OK:
        verdicts.append((State.CANNOT_ASSESS, _("No current reading: {status}.").format(status=status.label)))
    if not measured.limit.total.is_set:
        verdicts.append((State.CANNOT_ASSESS, _("No control value is set for the total.")))
    state, reason = min(verdicts, key=lambda each: each[0].rank, default=(State.NORMAL, ""))
    total, rate = measured.worst_of_last_day()
    return Standing(
        point_id,
        state,
        reason,
        measured.time[-1].item(),
        total,
        rate if rate == rate else None,
        float(measured.limit.total.share(total)) if measured.limit.total.is_set else None,
    )
