"""All that a model is fed, in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from settlement_gui.domain.programme import Activity, Trial
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.forecast.fronts import Fronts, spans_in_force
from settlement_gui.prediction.forecast.spikes import Spikes
from settlement_gui.prediction.forecast.tracker import CHECKED_LEADS, scale_of
from settlement_gui.prediction.forecast.works import Works
from settlement_gui.prediction.panel import Flags, Panel

LONGEST_SILENCE_DAYS = 45  # a point that has gone unread for longer is not forecast


@dataclass(frozen=True, eq=False)
class Inputs:
    site: Snapshot
    panel: Panel
    calendar: Times  # the panel's days, and those that a forecast can reach
    scales: Floats  # of each point's unit to a scaled one
    scaled: Floats
    spikes: Spikes
    fronts: Fronts
    works: Works

    @classmethod
    def of(
        cls,
        site: Snapshot,
        points: Sequence[Point],
        last_day: date,
        days_ahead: int,
        trial: Trial | None = None,
    ) -> "Inputs":
        panel = Panel.of(site, points, last_day)
        calendar = np.arange(panel.days[0], panel.days[-1] + max(days_ahead, int(CHECKED_LEADS[-1])) + 1)
        by_item = {item: scale_of(item) for item in {point.item for point in points}}
        scales = np.array([by_item[point.item] for point in points])
        scaled = panel.values / scales[:, None]
        fronts = Fronts.beside(site, points, calendar, trial, len(panel.days) - 1)
        works = Works.of(fronts.schedules, fronts.of)
        return cls(site, panel, calendar, scales, scaled, Spikes.found_in(scaled), fronts, works)

    @property
    def has_works(self) -> bool:
        """Whether the depth dug is known anywhere. Without it, a log says nothing that a model can use."""
        spans = (span for spans in spans_in_force(self.site).values() for span in spans)
        rows = (row for rows in self.site.log.values() for row in rows)
        return any(span.activity is Activity.DIG for span in spans) or any(
            row.excavation_depth_m is not None for row in rows
        )

    def is_planned(self, origin: date) -> Flags:
        """For each front, whether its digging so far and its works after that day are known."""
        today = min(self.panel.column_of(origin), len(self.panel.days) - 1)
        schedules = self.fronts.schedules
        return np.array(
            [front.last_day > origin and not np.isnan(front.depth_m[today]) for front in schedules]
        )
