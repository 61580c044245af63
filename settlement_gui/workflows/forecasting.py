"""Forecasting a project, and keeping the forecast for the track record.

The models are imported where they are used, since they would slow the window's start and every other command.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from importlib import import_module
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from settlement_gui.alerts.due import LONGEST_INTERVAL_DAYS
from settlement_gui.charts.chart import Mark
from settlement_gui.charts.points import estimated
from settlement_gui.domain.forecast import (
    LONGEST_HORIZON_DAYS,
    TRACKED_HORIZONS_DAYS,
    IssuedForecast,
    SiteForecast,
)
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import IN_FORCE, Span, Trial
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import Estimator, Model
from settlement_gui.storage.project import Project

if TYPE_CHECKING:
    from settlement_gui.prediction.forecast.forecaster import ModelRun

SETTLEMENT_ITEMS = tuple(item for item in Item if item.is_settlement)
ESTIMATOR_SETTING = "estimator/{point_id}"
_REPLAYED_DAYS = 90


class Forecaster:
    """The default forecast of one project, for a caller that asks again and again.

    It keeps the model's state, and goes back only to the earliest day that has changed. Its answer is always exactly
    that of a cold start. Any thread may call it, and a call that is cancelled leaves it sound.
    """

    def __init__(self) -> None:
        self._lock = Lock()

    @cached_property
    def _run(self) -> "ModelRun":
        from settlement_gui.prediction.forecast.forecaster import ModelRun

        return ModelRun()

    def forecast(self, site: Snapshot, origin: date, progress: Progress = quietly) -> SiteForecast:
        """Of every item, to the project's horizon. Nothing read after `origin` is used."""
        return self.forecast_for(site, origin, site.settings.horizon_days, None, progress)

    def forecast_for(
        self, site: Snapshot, origin: date, days: int, trial: Trial | None, progress: Progress = quietly
    ) -> SiteForecast:
        """For any number of days, and perhaps with another plan for one pit."""
        with self._lock:
            return next(self._run.forecasts(site, [origin], days, progress, trial=trial))


def origin_of(site: Snapshot) -> date:
    if not site.last_day:
        raise Refusal(_("The project has no readings yet."))
    return site.last_day


def forecasts(
    site: Snapshot,
    as_of: Sequence[date],
    days: int,
    model: str = "auto",
    progress: Progress = quietly,
    items: Collection[Item] | None = None,
) -> Iterator[SiteForecast]:
    """From each day replayed, in date order, or else from the last reading's day. Settlement, unless `items` says."""
    from settlement_gui.prediction.forecast.forecaster import ModelRun

    if days not in range(1, LONGEST_HORIZON_DAYS + 1):
        raise Refusal(_("A forecast runs for 1 to {days} days.").format(days=LONGEST_HORIZON_DAYS))
    origins = as_of or [origin_of(site)]
    yield from ModelRun(Model(model)).forecasts(site, origins, int(days), progress, items or SETTLEMENT_ITEMS)


def load_models() -> None:
    """Importing them holds the interpreter, so the window has it done while there is nothing to paint."""
    import_module("settlement_gui.prediction.forecast.forecaster")
    import_module("scipy.optimize")


def staleness(site: Snapshot) -> str:
    """Empty while the forecast is current."""
    if not site.last_day or (site.today - site.last_day).days <= 1:
        return ""
    return _("Out of date: the last reading was on {day}, {days:,} days ago.").format(
        day=site.last_day, days=(site.today - site.last_day).days
    )


def is_long_silent(site: Snapshot) -> bool:
    """For longer than any point may go unread, as with the records of a finished job."""
    return site.last_day is not None and (site.today - site.last_day).days > LONGEST_INTERVAL_DAYS


def present_day(site: Snapshot) -> date | None:
    """The day that stands for "now" in the window. Earlier ones can be replayed."""
    return site.today if staleness(site) else site.last_day


def has_same_inputs(old: Snapshot, new: Snapshot) -> bool:
    """Whether a forecast of one is also a forecast of the other."""

    def records(site: Snapshot) -> object:
        spans = [span for span in site.records(Span) if span.plan == IN_FORCE]
        return site.pits, site.points, site.log, spans, site.corrections, site.settings.horizon_days

    pairs = zip(old.readings.columns, new.readings.columns, strict=True)
    return records(old) == records(new) and all(
        before is after or np.array_equal(before, after, equal_nan=True) for before, after in pairs
    )


def keep(project: Project, site: Snapshot, forecast: SiteForecast) -> None:
    """A read-only project goes without a track record, and is still forecast."""
    from settlement_gui.prediction.scoring.backtest import issued

    if any(len(own.value) >= max(TRACKED_HORIZONS_DAYS) for own in forecast.points.values()):
        with suppress(Refusal):
            project.keep_forecast(issued(forecast), site.revision)


def replayed(
    site: Snapshot, except_days: Collection[date], progress: Progress = quietly
) -> list[IssuedForecast]:
    """What the default would have forecast on recent days for which none was kept."""
    from settlement_gui.prediction.scoring.backtest import issued

    days = [day for day in site.reading_days[-_REPLAYED_DAYS:-1] if day not in except_days]
    if not days:
        return []
    made = forecasts(site, days, max(TRACKED_HORIZONS_DAYS), progress=progress, items=tuple(Item))
    return [issued(forecast) for forecast in made if forecast.points]


def estimator_of(site: Snapshot, point: Point) -> Estimator:
    """What fills this point's gaps."""
    chosen = site.stored.get(ESTIMATOR_SETTING.format(point_id=point.id))
    return Estimator(chosen) if chosen in list(Estimator) else Estimator.AUTO


def estimate_marks(site: Snapshot, *points: Point) -> list[Mark]:
    """Estimates for the days that these points missed, ready to draw. Each kind is named once in the legend."""
    from settlement_gui.prediction.estimate.gaps import estimate_gaps

    marks: list[Mark] = []
    for estimator in dict.fromkeys(estimator_of(site, point) for point in points):
        point_ids = {point.id for point in points if estimator_of(site, point) is estimator}
        label = (
            _("Estimate")
            if estimator is Estimator.AUTO
            else _("{model} estimate").format(model=estimator.label)
        )
        for point_id, estimates in estimate_gaps(site, estimator, point_ids)[0].items():
            for mark in estimated(site, site.points[point_id], estimates, label):
                is_named = any(earlier.label == mark.label for earlier in marks)
                marks.append(replace(mark, label="") if is_named else mark)
    return marks
