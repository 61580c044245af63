"""The watched folder in the window: reports saved there are imported unasked, or wait for a look."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from settlement_gui.domain.language import _
from settlement_gui.storage.project import Project
from settlement_gui.ui.importer import Importer
from settlement_gui.ui.session import POLL_MS, Session
from settlement_gui.ui.widgets.choosers import ask_folder

if TYPE_CHECKING:
    from settlement_gui.workflows.importing import Preview
    from settlement_gui.workflows.watching import FolderWatch


class Watcher(QObject):
    waiting_changed = Signal()

    def __init__(self, window: QWidget, session: Session, importer: Importer) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._importer = importer
        self.watch: FolderWatch | None = None
        self.waiting: list[Path] = []  # saved in the watched folder, and in need of a look
        self.poller = QTimer(self, interval=POLL_MS)
        self.poller.timeout.connect(self._poll)
        session.opened.connect(self._resume_watch)
        importer.imported.connect(lambda paths: self._wait_for([], without=paths))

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
        self.watch, self.waiting = None, []
        if folder:
            from settlement_gui.workflows.watching import FolderWatch

            self.watch = FolderWatch(Path(folder))
        self.poller.start() if self.watch else self.poller.stop()
        self.waiting_changed.emit()

    def _poll(self) -> None:
        from settlement_gui.workflows import importing

        watch, session, waiting = self.watch, self._session, self.waiting

        def look(project: Project) -> tuple[list[Path], list[Path], Preview | None]:
            settled = watch.settled_files() if watch else []
            unknown = watch.unknown(settled, project.source_digests()) if watch and settled else []
            gone = [path for path in waiting if not path.exists()]
            return unknown, gone, importing.unattended(project, unknown) if unknown else None

        def act(found: tuple[list[Path], list[Path], Preview | None]) -> None:
            paths, gone, safe = found
            if safe:
                self._importer.store(safe, False, None, may_ask=False)
            if paths or gone:
                self._wait_for(
                    paths, without=[*gone, *(each.path for each in (safe.proposals if safe else ()))]
                )

        if not session.jobs:
            session.use_project(
                look, act, failed=lambda _error: None
            )  # the session's own poll reports a lost file

    def _wait_for(self, paths: Sequence[Path], without: Sequence[Path]) -> None:
        self.waiting = [path for path in dict.fromkeys([*self.waiting, *paths]) if path not in without]
        self.waiting_changed.emit()
