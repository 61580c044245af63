"""Forecasting a project, and keeping the forecast for the track record."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from importlib import import_module

import numpy as np

from settlement_gui.alerts.quality import LONGEST_INTERVAL_DAYS
from settlement_gui.charts.chart import Mark
from settlement_gui.charts.points import estimated
from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, IssuedForecast, SiteForecast
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import Model
from settlement_gui.storage.project import Project

_REPLAYED_DAYS = 90


def origin_of(site: Snapshot) -> date:
    if not site.last_day:
        raise Refusal(_("The project has no readings yet."))
    return site.last_day


def forecasts(
    site: Snapshot, as_of: Sequence[date], days: int, model: str = "auto", progress: Progress = quietly
) -> Iterator[SiteForecast]:
    """From each day replayed, in date order, or else from the last reading's day."""
    from settlement_gui.prediction.forecasting import forecast_from  # SciPy is slow to import

    yield from forecast_from(site, as_of or [origin_of(site)], days, Model(model), progress)


class Forecaster:
    """The default forecast of one project, for a caller that asks again and again."""

    def forecast(self, site: Snapshot, origin: date, progress: Progress = quietly) -> SiteForecast:
        """To the project's horizon. Nothing read after `origin` is used."""
        return next(forecasts(site, [origin], site.settings.horizon_days, progress=progress))


def load_models() -> None:
    """Importing them holds the interpreter, so the window has it done while there is nothing to paint."""
    import_module("settlement_gui.prediction.forecasting")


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
    if (old.points, old.log, old.corrections, old.settings.horizon_days) != (
        new.points,
        new.log,
        new.corrections,
        new.settings.horizon_days,
    ):
        return False
    pairs = zip(old.readings.columns, new.readings.columns, strict=True)
    return all(a is b or np.array_equal(a, b, equal_nan=True) for a, b in pairs)


def keep(project: Project, site: Snapshot, forecast: SiteForecast) -> None:
    """A read-only project goes without a track record, and is still forecast."""
    from settlement_gui.prediction.backtest import issued

    if any(len(each.value) >= max(TRACKED_HORIZONS_DAYS) for each in forecast.points.values()):
        with suppress(Refusal):
            project.keep_forecast(issued(forecast), site.revision)


def replayed(
    site: Snapshot, except_days: Collection[date], progress: Progress = quietly
) -> list[IssuedForecast]:
    """What the default would have forecast on recent days for which none was kept."""
    from settlement_gui.prediction.backtest import issued

    days = [day for day in site.reading_days[-_REPLAYED_DAYS:-1] if day not in except_days]
    return (
        [
            issued(each)
            for each in forecasts(site, days, max(TRACKED_HORIZONS_DAYS), progress=progress)
            if each.points
        ]
        if days
        else []
    )


def estimate_marks(site: Snapshot, *points: Point) -> list[Mark]:
    """The default estimates for the days that these points missed, ready to draw."""
    from settlement_gui.prediction.estimating import estimate_gaps

    estimates, _reasons = estimate_gaps(site, point_ids={point.id for point in points})
    marks = [
        mark
        for point in points
        if point.id in estimates
        for mark in estimated(site, point, estimates[point.id])
    ]
    return [mark if place < 2 else replace(mark, label="") for place, mark in enumerate(marks)]
