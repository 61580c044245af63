"""How every point stands on one day, and the alerts that hold."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property

from settlement_gui.alerts.breaches import Breaches
from settlement_gui.alerts.conditions import Conditions
from settlement_gui.alerts.due import overdue_alerts, passed_over
from settlement_gui.alerts.observed import observed
from settlement_gui.alerts.predicted import predict
from settlement_gui.alerts.provisional import Stranger, WaitingReport, rival_alerts, waiting_alerts
from settlement_gui.alerts.quality import conflict_alerts
from settlement_gui.alerts.standings import by_urgency, forecast_standings, measured_standings
from settlement_gui.domain.alert import Alert, AlertKey, State
from settlement_gui.domain.forecast import SiteForecast
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing


@dataclass(frozen=True, eq=False)
class Assessment:
    site: Snapshot
    day: date | None  # that of the last reading, or the day replayed
    alerts: Sequence[Alert] = ()  # most urgent first
    standings: Mapping[int, Standing] = field(default_factory=dict)  # of every point, most urgent first
    breaches: Mapping[AlertKey, Breaches] = field(default_factory=dict)
    strangers: Sequence[Stranger] = ()
    waiting: Sequence[WaitingReport] = ()
    expires: datetime = datetime.max  # by then a reading may have fallen overdue
    forecast: SiteForecast | None = None
    failure: str = ""  # why there is no forecast
    conditions: Conditions = field(default_factory=Conditions)  # the next assessment starts from these

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(standing.state for standing in self.standings.values())


def assess(
    site: Snapshot,
    day: date | None,
    progress: Progress = quietly,
    earlier: Assessment | None = None,
    waiting: Sequence[WaitingReport] = (),
) -> Assessment:
    """From the readings alone. An `earlier` assessment, of any day or revision, saves work and changes no result."""
    known = earlier.conditions if earlier else Conditions()
    conditions = known.of(site, part_of(progress, 0, 0.7))
    overdue, expires = overdue_alerts(site, conditions.monitored, site.now)
    progress(0.8)
    dangers, danger_breaches = observed(site)
    disputed = [*rival_alerts(site, conditions), *conflict_alerts(site)]
    holding = _worst_by_key([*dangers, *conditions.alerts, *overdue, *disputed])
    unconfirmed, strangers = waiting_alerts(site, conditions, waiting, holding)
    alerts = list(_worst_by_key([*holding.values(), *unconfirmed]).values())
    left_out = passed_over(site, conditions.monitored)
    progress(0.9)
    return Assessment(
        site,
        day,
        alerts,
        standings=by_urgency(measured_standings(site, conditions.latest, alerts, left_out)),
        breaches={**conditions.breaches, **danger_breaches},
        strangers=strangers,
        waiting=waiting,
        expires=datetime.max if site.has_own_clock else expires,
        conditions=conditions,
    )


def with_forecast(measured: Assessment, forecast: SiteForecast, progress: Progress = quietly) -> Assessment:
    conditions = measured.conditions
    predicted = predict(measured.site, forecast, conditions.history.series, conditions.latest)
    progress(0.6)
    alerts = sorted(predicted.alerts, key=urgency)
    return replace(
        measured,
        forecast=forecast,
        alerts=sorted([*measured.alerts, *alerts], key=urgency),
        standings=by_urgency(forecast_standings(measured.standings.values(), predicted, alerts)),
    )


def urgency(alert: Alert) -> tuple[int, int, float]:
    """A sort key, most urgent first."""
    return alert.key.kind.rank, -alert.level.rank, -alert.share


def _worst_by_key(alerts: Iterable[Alert]) -> dict[AlertKey, Alert]:
    """Most urgent first."""
    worst: dict[AlertKey, Alert] = {}
    for alert in sorted(alerts, key=urgency):
        worst.setdefault(alert.key, alert)
    return worst
