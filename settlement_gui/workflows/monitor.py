"""The monitor: it assesses a project, forecasts it and keeps its alert register.

The window, the commands and the watched folder all call it. One that is kept does only the new work.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from settlement_gui.alerts.assessment import Assessment, assess, with_forecast
from settlement_gui.alerts.provisional import WaitingReport
from settlement_gui.alerts.register import Register, reconcile, with_forecast_cases
from settlement_gui.domain.alert import Action, AlertEvent, Kind, Level
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Cancelled, Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project
from settlement_gui.workflows import forecasting


@dataclass(frozen=True, eq=False)
class Review:
    """How a site stands on one day, and which of its alerts are open."""

    assessment: Assessment = field(default_factory=lambda: Assessment(Snapshot(), None))
    register: Register = field(default_factory=Register)

    @property
    def awaits_forecast(self) -> bool:
        assessment = self.assessment
        return assessment.day is not None and not assessment.forecast and not assessment.failure

    @property
    def has_expired(self) -> bool:
        """Whether a reading may have fallen overdue since."""
        return datetime.now() >= self.assessment.expires

    @property
    def new_alarms(self) -> list[AlertEvent]:
        return [
            event
            for event in self.register.news
            if event.action is Action.RAISED and event.level is Level.RED and event.key.kind is not Kind.DATA
        ]


class Monitor:
    """Serves one project, from one thread at a time."""

    def __init__(self, forecaster: forecasting.Forecaster | None = None) -> None:
        self.waiting: Sequence[WaitingReport] = ()  # in the watched folder; any thread may set it
        self.forecaster = forecaster or forecasting.Forecaster()  # which a report may share
        self._last_measured: Assessment | None = None
        self._last_forecast: Assessment | None = None

    def measure(self, live: Snapshot, as_of: date | None = None, progress: Progress = quietly) -> Review:
        """Measured alerts never wait for a model. A forecast is included only if it is already known."""
        site = live.as_of(as_of) if as_of else live
        waiting = () if as_of else self.waiting
        assessment = assess(
            site, as_of or site.last_day, part_of(progress, 0, 0.7), self._last_measured, waiting
        )
        self._last_measured = assessment
        known = self._last_forecast
        if (
            known
            and known.forecast
            and known.day == assessment.day
            and forecasting.has_same_inputs(known.site, site)
        ):
            assessment = with_forecast(assessment, known.forecast, part_of(progress, 0.7, 0.8))
        return Review(assessment, reconcile(assessment, datetime.now(), part_of(progress, 0.8, 1)))

    def forecast(self, measured: Review, progress: Progress = quietly) -> Review:
        """If forecasting fails, the review says why, and its measured alerts go on."""
        assessment = measured.assessment
        if not assessment.day or not measured.awaits_forecast:
            return measured
        try:
            forecast = self.forecaster.forecast(assessment.site, assessment.day, part_of(progress, 0, 0.9))
            assessment = with_forecast(assessment, forecast, part_of(progress, 0.9, 1))
        except Cancelled:
            raise
        except Exception as error:
            return replace(measured, assessment=replace(assessment, failure=_failure_text(error)))
        self._last_forecast = assessment
        return Review(assessment, with_forecast_cases(measured.register, assessment, datetime.now()))

    def reviews(
        self, live: Snapshot, as_of: Sequence[date] = (), progress: Progress = quietly
    ) -> Iterator[Review]:
        """Measured and forecast: for each day replayed, in date order, or else for now."""
        for day in days_or_now(as_of):
            measured = self.measure(live, day, part_of(progress, 0, 0.2))
            yield self.forecast(measured, part_of(progress, 0.2, 1))


def days_or_now(as_of: Sequence[date]) -> Sequence[date | None]:
    return sorted(set(as_of)) or [None]


def record(project: Project, review: Review) -> list[int]:
    """Stores the forecast, and the alerts that were raised or have ended. Returns the changes made.

    A read-only project stores neither, and still shows its alerts.
    """
    assessment = review.assessment
    if assessment.forecast:
        forecasting.keep(project, assessment.site, assessment.forecast)
    if review.register.news:
        with suppress(Refusal):
            known = {_turn(event) for event in project.excerpt().alert_events}
            news = [event for event in review.register.news if _turn(event) not in known]
            return project.apply([Edit(_("Raise alerts"), news)])
    return []


def _turn(event: AlertEvent) -> tuple[object, ...]:
    """The same for two windows that have each raised an alert."""
    return event.key, event.step, event.action, event.level


def _failure_text(error: BaseException) -> str:
    logging.getLogger(__name__).info("Forecasting failed", exc_info=error)
    cause = str(error) or type(error).__name__
    return _("Forecasting failed ({cause}). Measured alerts still hold.").format(cause=cause)
