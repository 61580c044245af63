"""How every point stands on one day, and the alerts that hold."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property

from settlement_gui.alerts.breaches import Breaches
from settlement_gui.alerts.due import overdue_alerts, passed_over
from settlement_gui.alerts.history import History
from settlement_gui.alerts.measured import (
    LastDay,
    Latest,
    breaches_of,
    judge_last_day,
    kept_levels,
    last_days,
)
from settlement_gui.alerts.observed import observed
from settlement_gui.alerts.predicted import predict
from settlement_gui.alerts.provisional import Stranger, WaitingReport, rival_alerts, waiting_alerts
from settlement_gui.alerts.quality import conflict_alerts, data_alerts, unreadable_alerts
from settlement_gui.alerts.standings import by_urgency, forecast_standings, measured_standings
from settlement_gui.alerts.uneven import Structures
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

    # What the next assessment, and the forecast alerts, start from.
    history: History = field(default_factory=History)
    structures: Structures = field(default_factory=Structures)
    latest: Mapping[int, Latest] = field(default_factory=dict)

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
    earlier = earlier or Assessment(site, day)
    history = earlier.history.of(site, part_of(progress, 0, 0.5))
    structures = earlier.structures.of(site, part_of(progress, 0.5, 0.6))
    monitored = [series for point_id, series in history.series.items() if site.is_monitored(point_id)]
    found, expires = overdue_alerts(site, monitored, site.now)
    last_day = LastDay()
    if monitored:
        stretch = last_days(monitored)
        progress(0.7)
        last_day = judge_last_day(site, history, stretch)
        progress(0.8)
        flags = list(data_alerts(site, stretch))
        found += [*last_day.alerts, *flags, *kept_levels(site, history, flags)]
    found += [
        *structures.holding(site),
        *rival_alerts(site),
        *conflict_alerts(site),
        *unreadable_alerts(site),
    ]
    dangers, danger_breaches = observed(site)
    holding = _worst_of_each([*dangers, *(alert for alert in found if site.is_monitored(alert.key.point_id))])
    unconfirmed, strangers = waiting_alerts(site, waiting, holding)
    alerts = list(_worst_of_each([*holding.values(), *unconfirmed]).values())
    progress(0.9)
    return Assessment(
        site,
        day,
        alerts,
        by_urgency(measured_standings(site, last_day.latest, alerts, passed_over(site, monitored))),
        dict(breaches_of(site, history)) | structures.breaches(site) | danger_breaches,
        strangers,
        waiting,
        datetime.max if site.has_own_clock else expires,
        history=history,
        structures=structures,
        latest=last_day.latest,
    )


def with_forecast(measured: Assessment, forecast: SiteForecast, progress: Progress = quietly) -> Assessment:
    predicted = predict(measured.site, forecast, measured.history.series, measured.latest)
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


def _worst_of_each(alerts: Iterable[Alert]) -> dict[AlertKey, Alert]:
    """Most urgent first."""
    worst: dict[AlertKey, Alert] = {}
    for alert in sorted(alerts, key=urgency):
        worst.setdefault(alert.key, alert)
    return worst
