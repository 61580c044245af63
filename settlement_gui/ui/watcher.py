"""The watched folder in the window: reports saved there are imported unasked, or wait for a look.

The importer is loaded only once a folder is watched, so that the Start page appears sooner.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.importer import Importer
from settlement_gui.ui.session import POLL_MS, Session
from settlement_gui.ui.widgets.basics import label, plain_tip
from settlement_gui.ui.widgets.choosers import ask_folder

if TYPE_CHECKING:
    from settlement_gui.workflows.watching import FolderVisit, FolderWatch

_BADGE_PX = 200


class Watcher(QObject):
    waiting_changed = Signal()  # or the folder, or whether it can be reached

    def __init__(self, window: QMainWindow, session: Session, importer: Importer) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._importer = importer
        self.watch: FolderWatch | None = None
        self.waiting: list[Path] = []  # saved in the watched folder, and in need of a look
        self.is_reachable = True
        self._is_looking = False
        self.badge = label("", "badge")
        self.badge.setParent(window)
        self.badge.hide()
        self.poller = QTimer(self, interval=POLL_MS)
        self.poller.timeout.connect(self._poll)
        session.opened.connect(self._resume_watch)
        importer.imported.connect(self._poll)

    def review(self) -> None:
        self._importer.take(self.waiting)

    @property
    def _watch_setting(self) -> str:
        """A folder is one computer's own, so it is a preference and not part of the project."""
        return f"watch/{self._session.project.uuid if self._session.project else ''}"

    def choose_watched_folder(self) -> None:
        if self.watch:
            self.watch_folder(None)
        elif folder := ask_folder(self._window, _("Watch a folder"), self._importer.last_folder):
            self.watch_folder(folder)
        self.waiting_changed.emit()

    def watch_folder(self, folder: Path | None) -> None:
        self._session.preferences.set(self._watch_setting, str(folder or ""))
        self._resume_watch()

    def _resume_watch(self) -> None:
        folder = self._session.preferences.get(self._watch_setting) if self._session.project else ""
        self.watch = None
        self.waiting = []
        self.is_reachable = True
        self._is_looking = False
        self.poller.stop()
        if self._session.monitor.waiting:
            self._session.monitor.waiting = []
            self._session.reassess()
        if folder:
            from settlement_gui.workflows.watching import FolderWatch

            self.watch = FolderWatch(Path(folder))
            self.poller.start()
            self._poll()
            self._show_badge(self.watch.folder)
        self.badge.setVisible(bool(folder))
        self.waiting_changed.emit()

    def _show_badge(self, folder: Path) -> None:
        text = _("Watching {folder}").format(folder=folder.name or folder)
        self.badge.setText(self.badge.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _BADGE_PX))
        self.badge.setToolTip(plain_tip(str(folder)))
        if self.badge.parent() is self._window:
            self._window.statusBar().addPermanentWidget(self.badge)

    def _poll(self) -> None:
        """It waits for no other work, since a report may hold an alarm."""
        watch = self.watch
        if not watch or self._is_looking:
            return

        def act(look: FolderVisit) -> None:
            if watch is self.watch:
                self._is_looking = False
                self._take(look)

        def fail(error: Exception) -> None:
            self._is_looking = False
            if isinstance(error, Refusal):  # the project's file is busy or away, which the session reports
                watch.try_again()
            else:
                self._session.failed.emit(error)

        self._is_looking = True
        self._session.use_project(watch.look, act, failed=fail)

    def _take(self, look: FolderVisit) -> None:
        session = self._session
        reports = list(look.waiting.values())
        has_changed = list(map(id, reports)) != list(map(id, session.monitor.waiting))
        session.monitor.waiting = reports
        if look.safe:
            self._importer.store(look.safe, False, None, may_ask=False)
        if has_changed:
            session.as_of = None  # as for an import: what has just come in is shown at once
            session.reassess()
        if has_changed or look.is_reachable != self.is_reachable:
            self.waiting = list(look.waiting)
            self.is_reachable = look.is_reachable
            self.waiting_changed.emit()
