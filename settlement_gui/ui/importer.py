"""Importing in the window: from a menu, by dropping files, and from a watched folder.

The importer itself is loaded on first use, so that the Start page appears sooner.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.importing.findings import Request
from settlement_gui.storage.file import SUFFIX
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.session import POLL_MS, Session
from settlement_gui.ui.widgets.choosers import ask_folder, ask_paths, file_name
from settlement_gui.workflows.limits import items_without_limits

if TYPE_CHECKING:
    from settlement_gui.workflows.importing import Preview
    from settlement_gui.workflows.watching import FolderWatch


class Importer(QObject):
    waiting_changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.watch: FolderWatch | None = None
        self.waiting: list[Path] = []  # saved in the watched folder, and in need of a look
        self.poller = QTimer(self, interval=POLL_MS)
        self.poller.timeout.connect(self._poll)
        session.opened.connect(self._resume_watch)

    def choose_files(self) -> None:
        self.take(
            ask_paths(
                self._window,
                _("Import reports"),
                _("Reports (*.xlsx *.xlsm *.xls *.ods *.csv)"),
                self._last_folder,
            )
        )

    def choose_folder(self) -> None:
        if folder := ask_folder(self._window, _("Import a folder"), self._last_folder):
            self.take([folder])

    @property
    def _last_folder(self) -> str:
        return self._session.preferences.get("import_folder")

    def take(self, paths: Sequence[Path], extra_edits: Sequence[Edit] = ()) -> None:
        """Reads them in the background, and shows the preview."""
        from settlement_gui.ui.dialogs.import_preview import ImportPreview
        from settlement_gui.workflows import importing

        if not paths:
            return
        session, project = self._session, self._session.project
        session.preferences.set("import_folder", str(paths[0].parent))

        def read(progress: Progress) -> Preview:
            if not (files := importing.files_in(paths)):
                raise Refusal(_("There is no workbook or CSV file to import."))
            return importing.preview(project, dict.fromkeys(files, Request()), progress)

        def show(preview: Preview) -> None:
            new_path = None if project else self._new_project_path(paths)
            note = _("A new project will be saved as {path}").format(path=new_path) if new_path else ""
            ImportPreview(
                self._window,
                session,
                preview,
                lambda found, adopts: self._store(found, adopts, new_path, extra_edits),
                note,
            ).present(1180, 720)

        session.work(_("Reading"), read, show)

    def take_next_demo_report(self) -> None:
        from settlement_gui.workflows.demo import next_report

        site, project = self._session.live, self._session.project
        if project:
            self._session.work(
                _("Writing the report"),
                lambda _progress: next_report(site, project.path),
                lambda made: self.take([made[0]], [made[1]]),
            )

    def _new_project_path(self, paths: Sequence[Path]) -> Path:
        name = file_name(
            paths[0].absolute().parent.name
            if len(paths) > 1
            else paths[0].name
            if paths[0].is_dir()
            else paths[0].stem
        )
        folder = self._session.preferences.documents / _("Settlement projects")
        return next(
            path
            for n in range(1, 10_000)
            if not (path := folder / f"{name}{f' {n}' if n > 1 else ''}{SUFFIX}").exists()
        )

    def _store(
        self,
        preview: Preview,
        adopts: bool,
        new_path: Path | None,
        extra_edits: Sequence[Edit] = (),
        may_ask: bool = True,
    ) -> None:
        from settlement_gui.workflows import importing

        session = self._session
        edits = [*preview.edits, *extra_edits]
        edits += (
            [Edit(_("Adopt control values"), importing.stated_limits(preview, session.live))]
            if adopts
            else []
        )
        edits += [Edit(_("Project settings"), [Setting("title", new_path.stem)])] if new_path else []
        was_unlimited = items_without_limits(session.live)

        def stored() -> None:
            session.informed.emit(importing.tally(preview.proposals))
            self._wait_for([], without=[proposal.path for proposal in preview.proposals if proposal.edit])
            if may_ask and set(items_without_limits(session.live)) - set(was_unlimited):
                ask_for_missing(self._window, session)

        def store() -> None:
            session.edit(
                *edits, label=edits[0].label if len(preview.edits) == 1 else _("Import reports"), then=stored
            )

        def create(path: Path) -> Project:
            with suppress(OSError):  # creating the file then says what is wrong
                path.parent.mkdir(parents=True, exist_ok=True)
            return Project.create(path)

        session.open(lambda: create(new_path), store) if new_path else store()

    # The watched folder

    @property
    def _watch_setting(self) -> str:
        """A folder is one computer's own, so it is a preference and not part of the project."""
        return f"watch/{self._session.project.uuid if self._session.project else ''}"

    def choose_watched_folder(self) -> None:
        if self.watch:
            self.watch_folder(None)
        elif folder := ask_folder(self._window, _("Watch a folder"), self._last_folder):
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
                self._store(safe, False, None, may_ask=False)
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
