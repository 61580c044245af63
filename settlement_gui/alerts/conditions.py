"""All that a site's readings show, by every rule that needs no clock and no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from settlement_gui.alerts.breaches import Breaches
from settlement_gui.alerts.history import LevelHistory
from settlement_gui.alerts.measured import Latest, breaches_of, judge_last_day, kept_levels, last_days
from settlement_gui.alerts.quality import data_alerts, unreadable_alerts
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.uneven import Structures
from settlement_gui.alerts.zeroed import zeroed_alerts
from settlement_gui.domain.alert import Alert, AlertKey
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Conditions:
    history: LevelHistory = field(default_factory=LevelHistory)
    structures: Structures = field(default_factory=Structures)
    monitored: Sequence[Series] = ()  # the points that have been read, and are neither retired nor replaced
    latest: Mapping[int, Latest] = field(default_factory=dict)  # of those points
    alerts: Sequence[Alert] = ()  # that hold; a key may have several
    breaches: Mapping[AlertKey, Breaches] = field(default_factory=dict)  # through the whole job

    def of(self, site: Snapshot, progress: Progress = quietly) -> Self:
        """Those of that site, of any day or revision. What is known here saves work, and changes no result."""
        history = self.history.of(site, part_of(progress, 0, 0.6))
        structures = self.structures.of(site, part_of(progress, 0.6, 0.7))
        monitored = [series for point_id, series in history.series.items() if site.is_monitored(point_id)]
        alerts = [*structures.holding(site), *unreadable_alerts(site)]
        latest: Mapping[int, Latest] = {}
        if monitored:
            stretch = last_days(monitored)
            progress(0.8)
            of_last_day, latest = judge_last_day(site, history, stretch)
            progress(0.9)
            flags = [*data_alerts(site, stretch), *zeroed_alerts(site, history)]
            alerts += [*of_last_day, *flags, *kept_levels(site, history, flags)]
        alerts = [alert for alert in alerts if site.is_monitored(alert.key.point_id)]
        breaches = dict(breaches_of(site, history)) | structures.breaches(site)
        return type(self)(history, structures, monitored, latest, alerts, breaches)
