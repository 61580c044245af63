"""Importing in the window: from a menu, or by dropping files.

The importer itself is loaded on first use, so that the Start page appears sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMetaMethod, QObject, Signal
from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.storage.file import SUFFIX
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_folder, ask_paths, file_name
from settlement_gui.workflows.limits import items_without_limits

if TYPE_CHECKING:
    from settlement_gui.workflows.importing import Preview

_PREVIEW_SIZE = (1180, 720)


class Importer(QObject):
    imported = Signal(object)  # the paths of the files that were stored
    surveyed = Signal(object)  # the paths of files that all hold raw observations, for the Survey page

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session

    def choose_files(self) -> None:
        from settlement_gui.workflows.importing import OCCASIONAL_SUFFIXES, SUFFIXES

        patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, *OCCASIONAL_SUFFIXES))
        kinds = _("Reports ({patterns})").format(patterns=patterns)
        self.take(ask_paths(self._window, _("Import reports"), kinds, self.last_folder))

    def choose_folder(self) -> None:
        if folder := ask_folder(self._window, _("Import a folder"), self.last_folder):
            self.take([folder])

    @property
    def last_folder(self) -> str:
        return self._session.preferences.get("import_folder")

    def take(self, paths: Sequence[Path], extra_edits: Sequence[Edit] = ()) -> None:
        """Reads them in the background, and shows the preview."""
        from settlement_gui.ui.import_preview.dialog import ImportPreview
        from settlement_gui.workflows import importing
        from settlement_gui.workflows.import_account import passed_over_in_words

        if not paths:
            return
        session = self._session
        project = session.project
        session.preferences.set("import_folder", str(paths[0].parent))

        def read(progress: Progress) -> tuple[Preview, list[str]]:
            files = importing.files_in(paths)
            others = importing.passed_over(paths)
            notes = [passed_over_in_words(others)] if others else []
            if not files:
                raise Refusal(" ".join([_("There is no workbook or CSV file to import."), *notes]))
            return importing.preview(
                project, dict.fromkeys(files, importing.Request()), progress, may_split=True
            ), notes

        def show(found: tuple[Preview, list[str]]) -> None:
            preview, notes = found
            new_path = None if project else self._new_project_path(paths)
            if preview.is_all_raw and self.isSignalConnected(QMetaMethod.fromSignal(self.surveyed)):
                self._in_project(
                    new_path, lambda: self.surveyed.emit([report.path for report in preview.reports])
                )
                return
            if new_path:
                notes.append(_("A new project will be saved as {path}").format(path=new_path))

            def store(corrected: Preview, adopts: bool) -> None:
                self.store(corrected, adopts, new_path, extra_edits)

            ImportPreview(self._window, session, preview, store, "\n".join(notes)).present(*_PREVIEW_SIZE)

        session.work(_("Reading"), read, show)

    def take_next_demo_report(self) -> None:
        from settlement_gui.workflows.demo import next_report

        site = self._session.live
        if project := self._session.project:
            self._session.work(
                _("Writing the report"),
                lambda _progress: next_report(site, project.path),
                lambda made: self.take([made[0]], [made[1]]),
            )

    def _new_project_path(self, paths: Sequence[Path]) -> Path:
        """Named for the file, or for the folder of several."""
        first = paths[0].absolute()
        source = first.parent if len(paths) > 1 else first
        name = file_name(source.name if source.is_dir() else source.stem)
        folder = self._session.preferences.documents / _("Settlement projects")
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(path for free in names if not (path := folder / f"{free}{SUFFIX}").exists())

    def store(
        self,
        preview: Preview,
        adopts: bool,
        new_path: Path | None,
        extra_edits: Sequence[Edit] = (),
        may_ask: bool = True,
    ) -> None:
        from settlement_gui.workflows import import_account, importing

        session = self._session
        ready = [proposal.path for proposal in preview.proposals if proposal.edit]
        edits = [*preview.edits, *extra_edits]
        if adopts:
            edits.append(importing.adoption(preview, session.live))
        was_unlimited = items_without_limits(session.live)

        def stored() -> None:
            session.informed.emit(import_account.tally(preview.proposals))
            self.imported.emit(ready)
            if may_ask and set(items_without_limits(session.live)) - set(was_unlimited):
                ask_for_missing(self._window, session)

        def store() -> None:
            session.edit(
                *edits, label=edits[0].label if len(ready) == 1 else _("Import reports"), then=stored
            )

        self._in_project(new_path, store)

    def _in_project(self, new_path: Path | None, then: Callable[[], None]) -> None:
        """In the open one, or in one that is first created there."""

        def create(path: Path) -> Project:
            with suppress(OSError):  # creating the file then says what is wrong
                path.parent.mkdir(parents=True, exist_ok=True)
            project = Project.create(path)
            project.apply([Edit(_("Project settings"), [Setting("title", path.stem)])])
            return project

        if new_path:
            self._session.open(lambda: create(new_path), then)
        else:
            then()
