"""The status bar: whether the forecast is current, and the progress of background work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from settlement_gui.domain.language import _, short_date
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.theme import colours
from settlement_gui.ui.widgets.basics import button, label, panel, row
from settlement_gui.workflows.forecasting import staleness


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.state, self._task = label("", "muted"), label("", "muted")
        self.bar = QProgressBar(textVisible=False, maximumWidth=140)
        self.cancel, self.resume = (
            button(_("Cancel"), self._cancel),
            button(_("Forecast now"), session.reassess),
        )
        self._simulated = label(_("Simulated data"), "badge")
        for each in (self.cancel, self.resume):
            each.setStyleSheet("padding: 1px 8px")
        self._progress = panel(row(self._task, self.bar, self.cancel))
        self.message = label()
        self.message.setMinimumWidth(1)
        self._fader = QTimer(self, singleShot=True, interval=15_000)
        self._fader.timeout.connect(self.message.clear)
        self.addWidget(panel(row(self.state, self.resume, (self.message, 1), margin=3, spacing=16)), 1)
        self.addPermanentWidget(self._progress)
        self.addPermanentWidget(self._simulated)
        self.setMinimumHeight(self.fontMetrics().height() + 14)
        self._ticker = QTimer(self, interval=100)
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
        session, job = self._session, self._job()
        self._progress.setVisible(job is not None)
        if job:
            self._ticker.start()
            self._task.setText(job.label)
            self.bar.setValue(round(job.share * 100))
            self.cancel.setVisible(job.can_cancel)
        else:
            self._ticker.stop()
        day, is_missing = session.assessment.day, session.assessment.forecast is None
        if not day:
            text = ""
        elif is_missing:
            text = (
                _("Updating the forecast…")
                if session.is_forecasting
                else _("There is no current forecast. Measured alerts still hold.")
            )
        else:
            text = staleness(session.site) or _("Forecast is current (readings to {day})").format(
                day=short_date(day)
            )
        self.state.setText(text)
        if (
            style := f"color: {colours().error}" if staleness(session.site) else ""
        ) != self.state.styleSheet():
            self.state.setStyleSheet(style)
        self.resume.setVisible(bool(day) and is_missing and not session.is_forecasting)
        self._simulated.setVisible(session.site.settings.simulated)
