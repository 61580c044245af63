"""Importing in the window: from a menu, or by dropping files.

The importer itself is loaded on first use, so that the Start page appears sooner.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.importing.findings import Request
from settlement_gui.storage.file import SUFFIX
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_folder, ask_paths, file_name
from settlement_gui.workflows.limits import items_without_limits

if TYPE_CHECKING:
    from settlement_gui.workflows.importing import Preview


class Importer(QObject):
    imported = Signal(object)  # the paths of the files that were stored

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session

    def choose_files(self) -> None:
        self.take(
            ask_paths(
                self._window,
                _("Import reports"),
                _("Reports (*.xlsx *.xlsm *.xls *.ods *.csv)"),
                self.last_folder,
            )
        )

    def choose_folder(self) -> None:
        if folder := ask_folder(self._window, _("Import a folder"), self.last_folder):
            self.take([folder])

    @property
    def last_folder(self) -> str:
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
                lambda found, adopts: self.store(found, adopts, new_path, extra_edits),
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

    def store(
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
            self.imported.emit([proposal.path for proposal in preview.proposals if proposal.edit])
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
