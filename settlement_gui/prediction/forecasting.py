"""Forecasts of every settlement point, by any model, from any days."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.forecast import LONGEST_HORIZON_DAYS, Forecast, SiteForecast
from settlement_gui.domain.jobs import Progress, Refusal, paced, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, end_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction import bpnn
from settlement_gui.prediction.bands import Banded
from settlement_gui.prediction.baselines import NoChange, WeekLine
from settlement_gui.prediction.neighbours import PitRecord, follow_neighbours
from settlement_gui.prediction.options import Model, PaperSettings
from settlement_gui.prediction.panel import Integers, Panel, Tracker
from settlement_gui.prediction.paper_inputs import Conditions, Group
from settlement_gui.prediction.plan_notes import last_works_day, plan_notes
from settlement_gui.prediction.response import PlanTracker
from settlement_gui.prediction.schedule import Schedule
from settlement_gui.prediction.trend import TrendTracker
from settlement_gui.prediction.waiting import Waiting

LEAST_READING_DAYS = 3
LONGEST_SILENCE_DAYS = 45
_NETWORK_REPLAY_DAYS = 60  # over which the paper's network is run again to size its band


def forecast_from(
    site: Snapshot,
    origins: Iterable[date],
    days: int,
    model: Model = Model.AUTO,
    progress: Progress = quietly,
    paper: PaperSettings = PaperSettings(),
) -> Iterator[SiteForecast]:
    """In date order. Each uses no reading or weather after its origin, and all share one pass through the days."""
    if not 1 <= days <= LONGEST_HORIZON_DAYS:
        raise Refusal(_("A forecast runs for 1 to {days} days.").format(days=LONGEST_HORIZON_DAYS))
    ordered = sorted(set(origins))
    read = [day for point in paced(site.settlement_points) if (day := site.last_read(point.id))]
    if not read:
        yield from (
            SiteForecast(origin, model, {}, {point.id: _too_little() for point in site.settlement_points})
            for origin in ordered
        )
    elif model is Model.BPNN:
        for done, origin in enumerate(ordered):
            yield _Run(site.as_of(origin), origin, days, model).by_network(
                paper, part_of(progress, done / len(ordered), (done + 1) / len(ordered))
            )
    elif ordered:
        yield from _Run(
            site, min(ordered[-1], max(read) + timedelta(LONGEST_SILENCE_DAYS + 1)), days, model
        ).by_trackers(ordered, progress)


def _too_little() -> str:
    return _("Too little history to forecast: it takes readings on {days} days.").format(
        days=LEAST_READING_DAYS
    )


@dataclass
class _Run:
    site: Snapshot
    last_origin: date
    days: int
    model: Model

    @cached_property
    def panel(self) -> Panel:
        return Panel.of(self.site, self.last_origin)

    @cached_property
    def calendar(self) -> NDArray[np.datetime64]:
        """The panel's days, and those that a forecast can reach."""
        return np.arange(self.panel.days[0], self.panel.days[-1] + LONGEST_HORIZON_DAYS + 1)

    @cached_property
    def schedules(self) -> dict[int, Schedule]:
        return {
            pit_id: Schedule.of(self.site.log.get(pit_id, ()), self.calendar)
            for pit_id in paced(dict.fromkeys(point.pit_id for point in self.panel.points))
        }

    def by_trackers(self, origins: Sequence[date], progress: Progress) -> Iterator[SiteForecast]:
        panel, loops = self.panel, self.panel.loops
        makers: dict[Model, Callable[[], Tracker]] = {
            Model.AUTO: lambda: TrendTracker(loops),
            Model.NO_CHANGE: lambda: NoChange(len(panel.points)),
            Model.LINE: lambda: WeekLine(len(panel.points)),
        }
        tracker = makers[self.model]()
        bands = [Banded(tracker, loops)]
        plan_ends = {pit_id: last_works_day(self.site, pit_id) for pit_id in paced(self.schedules)}
        if self.model is Model.AUTO and max(plan_ends.values()) > origins[0]:
            bands.append(Banded(PlanTracker(panel, self.schedules, tracker), loops))
        record_of = cache(partial(PitRecord.of, self.site))
        observed, waiting = 0, Waiting(panel, self.days)
        for origin in origins:
            today = min(int((np.datetime64(origin) - panel.days[0]).astype(int)), len(panel.days) - 1)
            while observed <= today:
                progress(observed / len(panel.days))
                waiting.before_observing(observed, bands)
                for each in bands:
                    each.observe(panel.values_mm[:, observed])
                observed += 1
            if today < 0:
                yield self._result(origin, np.empty(0), today)
                continue
            bands_mm, *planned_mm = waiting.forecasts(today, bands)
            if planned_mm:
                has_plan = np.array([plan_ends[point.pit_id] > origin for point in panel.points])
                bands_mm = np.where(has_plan[:, None], planned_mm[0], bands_mm)
            result = self._result(origin, bands_mm, today)
            if self.model is Model.AUTO:
                self._anchor_covered(result, bands_mm[0], record_of, today, waiting.surveyed_day)
                result = replace(
                    result,
                    notes=tuple(plan_notes(self.site, self.schedules, plan_ends, origin, today, self.days)),
                )
            yield result

    def _anchor_covered(
        self,
        result: SiteForecast,
        paths_mm: Floats,
        record_of: Callable[[int], PitRecord],
        today: int,
        loop_day: Integers,
    ) -> None:
        """A point that missed its loop's last survey starts from its estimate, and keeps the wider band of an old reading."""
        panel, loops = self.panel, self.panel.loops
        last_day = today - np.isnan(panel.values_mm[:, today::-1]).argmin(axis=1)
        last_day[np.isnan(panel.values_mm[np.arange(len(last_day)), last_day])] = -1
        for row in paced(np.flatnonzero(last_day < loop_day[loops.of]).tolist()):
            point = panel.points[row]
            if point.id not in result.points:
                continue
            record = record_of(point.pit_id)
            start, stop = np.searchsorted(
                record.days, panel.days[[last_day[row], loop_day[loops.of[row]]]], "right"
            )
            estimate = follow_neighbours(record, record.points.index(point), range(start, stop))
            if estimate is not None:
                daily_mm = paths_mm[row, 1] - paths_mm[row, 0]
                shift_mm = estimate[0, -1] + daily_mm * (today - loop_day[loops.of[row]]) - paths_mm[row, 0]
                old = result.points[point.id]
                result.points[point.id] = Forecast(
                    old.origin, old.value + shift_mm, old.lower + shift_mm, old.upper + shift_mm, True
                )

    def by_network(self, settings: PaperSettings, progress: Progress) -> SiteForecast:
        panel, origin, design = self.panel, self.last_origin, settings.design
        samples = bpnn.training_samples(panel, self.schedules, settings.past_days)
        if len(samples) < bpnn.LEAST_SAMPLES:
            reason = _("Too little history to train the network.")
            return SiteForecast(origin, self.model, {}, {point.id: reason for point in panel.points})
        conditions = Conditions.of(self.site, panel, self.calendar)
        predictor = bpnn.trained(
            conditions.inputs(samples.point, samples.day, samples.past_mm),
            samples.target_mm,
            design,
            progress,
        )
        first = max(0, len(panel.days) - _NETWORK_REPLAY_DAYS)
        banded = Banded(bpnn.NetworkTracker(predictor, conditions, settings.past_days, first), panel.loops)
        for values_mm in panel.values_mm.T[first:]:
            progress(1)
            banded.observe(values_mm)
        notes = [_("The network was trained by {method}.").format(method=design.training.label)]
        if missing := [group.label for group in Group if group not in conditions.groups]:
            notes.append(
                _("Input groups that the project lacks: {groups}.").format(groups=", ".join(missing))
            )
        if Group.WEATHER in conditions.groups:
            notes.append(_("The days ahead are assumed to be fine."))
        return replace(
            self._result(origin, banded.forecast(self.days), len(panel.days) - 1), notes=tuple(notes)
        )

    def _result(self, origin: date, bands_mm: Floats, today: int) -> SiteForecast:
        is_read = ~np.isnan(self.panel.values_mm[:, : max(today + 1, 0)])
        counts, is_recent = (
            is_read.sum(axis=1).tolist(),
            is_read[:, -LONGEST_SILENCE_DAYS - 1 :].sum(axis=1).tolist(),
        )
        replaced = {
            each.replaces
            for each in self.site.corrections
            if each.replaces and self.site.track(each.point_id).time.searchsorted(end_of(origin), "right")
        }
        points, skipped = {}, {}
        for row, point in enumerate(paced(self.panel.points)):
            if point.id in replaced:
                skipped[point.id] = _("Another point carries on its total.")
            elif counts[row] < LEAST_READING_DAYS:
                skipped[point.id] = _too_little()
            elif not is_recent[row]:
                skipped[point.id] = _("Not read for more than {days} days.").format(days=LONGEST_SILENCE_DAYS)
            else:
                points[point.id] = Forecast(origin, *bands_mm[:, row, 1:])
        return SiteForecast(origin, self.model, points, skipped)
