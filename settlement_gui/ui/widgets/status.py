"""The status bar: whether the forecast is current, and the progress of background work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from settlement_gui.domain.language import _, short_date
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.theme import colours
from settlement_gui.ui.widgets.basics import button, label, panel, row
from settlement_gui.workflows.forecasting import staleness


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.state = label("", "muted")
        self._task = label("", "muted")
        self.bar = QProgressBar(textVisible=False, maximumWidth=140)
        self.cancel = button(_("Cancel"), self._cancel)
        self.resume = button(_("Forecast now"), session.reassess)
        self._simulated = label(_("Simulated data"), "badge")
        for small_button in (self.cancel, self.resume):
            small_button.setStyleSheet("padding: 1px 8px")
        self._progress = panel(row(self._task, self.bar, self.cancel))
        self.message = label()
        self.message.setMinimumWidth(1)
        self._fader = QTimer(self, singleShot=True, interval=15_000)
        self._fader.timeout.connect(self.message.clear)
        self.addWidget(panel(row(self.state, self.resume, (self.message, 1), margin=3, spacing=16)), 1)
        self.addPermanentWidget(self._progress)
        self.addPermanentWidget(self._simulated)
        self.setMinimumHeight(self.fontMetrics().height() + 14)
        self._ticker = QTimer(self, singleShot=True, interval=100)
        self._ticker.timeout.connect(self._refresh)
        session.informed.connect(self.message.setText)
        session.informed.connect(lambda: self._fader.start())
        for changed in (session.activity_changed, session.changed):
            changed.connect(self._refresh)
        self._refresh()

    def _job(self) -> Job | None:
        return next((job for job in self._session.jobs if job.label and not job.is_cancelled), None)

    def _cancel(self) -> None:
        if job := self._job():
            job.cancel()
            self._session.activity_changed.emit()

    def _refresh(self) -> None:
        self._show_job(self._job())
        session = self._session
        stale_text = staleness(session.site)
        self.state.setText(self._forecast_text(stale_text))
        style = f"color: {colours().error}" if stale_text else ""
        if style != self.state.styleSheet():
            self.state.setStyleSheet(style)
        lacks_forecast = session.assessment.day is not None and session.assessment.forecast is None
        self.resume.setVisible(lacks_forecast and not session.is_forecasting)
        self._simulated.setVisible(session.site.settings.simulated)

    def _show_job(self, job: Job | None) -> None:
        self._progress.setVisible(job is not None)
        if not job:
            return
        self._ticker.start()
        self._task.setText(job.label)
        self.bar.setValue(round(job.share * 100))
        self.cancel.setVisible(job.can_cancel)

    def _forecast_text(self, stale_text: str) -> str:
        assessment = self._session.assessment
        if not assessment.day:
            return ""
        if assessment.forecast:
            current_text = _("Forecast is current (readings to {day})")
            return stale_text or current_text.format(day=short_date(assessment.day))
        if self._session.is_forecasting:
            return _("Updating the forecast…")
        return _("There is no current forecast. Measured alerts still hold.")
