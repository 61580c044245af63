"""Forecasts of every point, by any model, from any days."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from settlement_gui.domain.forecast import Acceleration, Forecast, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import Trial
from settlement_gui.domain.readings import end_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.forecast.covered import shifts_to_estimates
from settlement_gui.prediction.forecast.inputs import LONGEST_SILENCE_DAYS, Inputs
from settlement_gui.prediction.forecast.models import MODELS
from settlement_gui.prediction.forecast.notes import at_rest_note, notes_by_pit
from settlement_gui.prediction.forecast.replay import Replay
from settlement_gui.prediction.forecast.tracker import Projection
from settlement_gui.prediction.options import Model, PaperSettings

LEAST_READING_DAYS = 3
# The matrices are small, so more threads would only spin, and make the last digits depend on the machine.
_THREAD_POOLS = ThreadpoolController()


class ModelRun:
    """One model, run again and again on a project as it changes. Its answers never depend on what it was asked before."""

    def __init__(self, model: Model = Model.AUTO, settings: PaperSettings = PaperSettings()) -> None:
        self._model = model
        self._entry = MODELS[model]()
        self._settings = settings
        self._replay = Replay()

    def forecasts(
        self,
        site: Snapshot,
        origins: Iterable[date],
        days: int,
        progress: Progress = quietly,
        items: Collection[Item] = tuple(Item),
        trial: Trial | None = None,
    ) -> Iterator[SiteForecast]:
        """In date order. Each uses no reading or weather after its origin. A trial begins after the last origin."""
        ordered = sorted(set(origins))
        wanted = [point for point in site.points.values() if point.item in items]
        points = [point for point in site.points.values() if self._entry.covers(point.item)]
        inputs = None
        for done, origin in enumerate(ordered):
            if not points or not site.last_day or origin < site.reading_days[0]:
                yield self._without_any(origin, wanted, _too_little())
                continue
            # Long after the last reading, every point has been silent too long, and more days would change nothing.
            latest = site.last_day + timedelta(LONGEST_SILENCE_DAYS + 1)
            if self._entry.is_refitted:
                self._replay = Replay()
                inputs = Inputs.of(site.as_of(origin), points, min(origin, latest), days, trial)
            inputs = inputs or Inputs.of(site, points, min(ordered[-1], latest), days, trial)
            step = part_of(progress, done / len(ordered), (done + 1) / len(ordered))
            try:
                with _THREAD_POOLS.limit(limits=1):
                    forecast = self._forecast(inputs, origin, days, wanted, step)
            except Refusal as refusal:
                forecast = self._without_any(origin, wanted, str(refusal))
            yield forecast

    def _without_any(self, origin: date, points: Iterable[Point], reason: str) -> SiteForecast:
        return SiteForecast(origin, self._model, {}, {point.id: reason for point in points})

    def _forecast(
        self, inputs: Inputs, origin: date, days: int, wanted: list[Point], progress: Progress
    ) -> SiteForecast:
        site = inputs.site
        today = min(inputs.panel.column_of(origin), len(inputs.panel.days) - 1)
        make = partial(self._entry.make, inputs, self._settings, progress)
        tracker = self._replay.tracker_on(today, inputs, make, progress)
        is_planned = inputs.is_planned(origin)[inputs.fronts.of]
        projection = tracker.project(np.arange(days + 1), inputs.works, is_planned)

        reasons = _reasons_for_none(inputs, projection, origin, today)
        row_of = {point.id: row for row, point in enumerate(inputs.panel.points)}
        unsuited = _("This model forecasts settlement only.")
        skipped = {point.id: unsuited for point in wanted if point.id not in row_of}
        skipped |= {point.id: reasons[point.id] for point in wanted if point.id in reasons}
        rows = [row_of[point.id] for point in wanted if point.id not in skipped]
        shifts = shifts_to_estimates(inputs, projection, today, rows, progress)
        bands = np.ascontiguousarray((projection.bands[:, 1:] * inputs.scales).transpose(2, 0, 1))
        for row, shift in shifts.items():
            bands[row] += shift
        accelerations = _accelerations(inputs, projection)
        at_latest_pace = (inputs.scales * projection.at_latest_pace).tolist()

        forecasts = {}
        for row in rows:
            point = inputs.panel.points[row]
            value, lower, upper = bands[row]
            datum_m = site.datum(point.id) if point.item.is_limited_by_change else None
            forecasts[point.id] = Forecast(
                origin,
                value,
                lower,
                upper,
                row in shifts,
                accelerations.get(row),
                datum_m,
                at_latest_pace[row],
            )
        notes = list(self._entry.notes(inputs, self._settings, today, days))
        shown = {point.item for point in wanted}
        return SiteForecast(
            origin,
            self._model,
            forecasts,
            skipped,
            notes=tuple(note.text(site, note.pit_ids) for note in notes),
            pit_notes=notes_by_pit(site, notes),
            item_notes={item: at_rest_note([item]) for item in projection.at_rest if item in shown},
            log_records=projection.log_records,
        )


def _reasons_for_none(inputs: Inputs, projection: Projection, origin: date, today: int) -> dict[int, str]:
    """By point id. Where a point has several, the one given last."""
    site = inputs.site
    is_read = ~np.isnan(inputs.panel.values[:, : today + 1])
    silent = _("Not read for more than {days} days.").format(days=LONGEST_SILENCE_DAYS)
    carried = _(
        "Its value is only being repeated, and may be carried forward. It takes a fresh reading to forecast it."
    )
    reasons: dict[int, str] = {}
    for holds, reason in (
        (np.isnan(projection.bands[0, 0]), silent),
        (projection.is_carried, carried),
        (~is_read[:, -LONGEST_SILENCE_DAYS - 1 :].any(axis=1), silent),
        (is_read.sum(axis=1) < LEAST_READING_DAYS, _too_little()),
    ):
        if holds is not None:
            reasons |= {inputs.panel.points[row].id: reason for row in np.flatnonzero(holds).tolist()}
    for correction in site.corrections:
        if correction.replaces and site.track(correction.point_id).time.searchsorted(end_of(origin), "right"):
            reasons[correction.replaces] = _("Another point carries on its total.")
    return reasons


def _accelerations(inputs: Inputs, projection: Projection) -> dict[int, Acceleration]:
    """By row."""
    if projection.rates is None:
        return {}
    rates = (projection.rates * inputs.scales).T
    return {
        row: Acceleration(*rates[row].tolist()) for row in np.flatnonzero(~np.isnan(rates[:, 0])).tolist()
    }


def _too_little() -> str:
    return _("Too little history to forecast: it takes readings on {days} days.").format(
        days=LEAST_READING_DAYS
    )
