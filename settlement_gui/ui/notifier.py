"""Sends the site office's notices from the window, in a thread of its own, so that no server can hold anything up."""

import logging
import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from settlement_gui.domain.language import _
from settlement_gui.notices.setup import Office
from settlement_gui.ui.session import Session
from settlement_gui.workflows.monitor import Monitor
from settlement_gui.workflows.notifying import notify, title_of

_RETRY_MS = 60_000  # also how often reminders are looked for
_FINISHED_POLL_MS = 100


class Errand(QObject):
    """One piece of network work at a time. Its thread does not keep the program from closing."""

    finished = Signal(list)  # a sentence for each failure

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self._failures: list[str] = []
        self._poller = QTimer(self, interval=_FINISHED_POLL_MS)
        self._poller.timeout.connect(self._look)

    @property
    def is_busy(self) -> bool:
        return self._thread is not None

    def start(self, work: Callable[[], list[str]]) -> None:
        failures = self._failures = []

        def run() -> None:
            try:
                failures.extend(work())
            except Exception as error:
                logging.getLogger(__name__).exception("Sending a notice failed")
                failures.append(_("No notice was sent: {cause}").format(cause=type(error).__name__))

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()
        self._poller.start()

    def _look(self) -> None:
        if self._thread and not self._thread.is_alive():
            self._thread = None
            self._poller.stop()
            self.finished.emit(self._failures)


class Notifier(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.office: Office | None = None
        self.failures: list[str] = []
        self._is_wanted_again = False
        self.errand = Errand(self)
        self.errand.finished.connect(self._finish)
        self.retrier = QTimer(self, interval=_RETRY_MS)
        self.retrier.timeout.connect(self.send)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._send_unless_replaying)

    def _start_afresh(self) -> None:
        project = self._session.project
        self.office = Office(project.uuid, project.path) if project else None
        self.failures = []
        if project:
            self.retrier.start()
        else:
            self.retrier.stop()

    def _send_unless_replaying(self) -> None:
        if not self._session.as_of:
            self.send()

    def send(self) -> None:
        """Whatever is due. It is always of the project as it is now, though the window may show an earlier day."""
        session = self._session
        office = self.office
        if not (office and session.project and office.is_set_up):
            self._finish([])
            return
        if self.errand.is_busy:
            self._is_wanted_again = True
            return
        live = session.live
        title = title_of(session.project, live)
        shown = session.review
        is_of_now = shown.assessment.day is not None and shown.assessment.site.replayed_day is None
        monitor = Monitor()
        monitor.waiting = session.monitor.waiting
        self.errand.start(lambda: notify(office, title, shown if is_of_now else monitor.measure(live)))

    def _finish(self, failures: list[str]) -> None:
        if failures != self.failures:
            self.failures = failures
            self.changed.emit()
        if self._is_wanted_again and not self.errand.is_busy:
            self._is_wanted_again = False
            self.send()
