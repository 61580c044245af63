"""The File menu's work on whole projects: new, open, copy, merge, restore and export."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.file import SUFFIX
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.recovery import offer_backups, settle_conflicts
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.workflows.projects import MergeReceipt, merge


class ProjectFiles:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session

    def _ask(self, title: str, name: str = "", to_save: bool = False) -> Path | None:
        project = self._session.project
        folder = self._session.preferences.documents
        if project and not self._session.live.settings.simulated:
            folder = project.path.parent
        suggestion = folder / (name + SUFFIX) if name else folder
        return ask_path(self._window, title, _("Projects (*.pitproj)"), suggestion, to_save)

    def _tell_saved(self, path: Path) -> None:
        self._session.informed.emit(_("Saved {path}").format(path=path))

    def new(self) -> None:
        def create(path: Path) -> Project:
            project = Project.create(path)
            project.apply([Edit(_("Project settings"), [Setting("title", path.stem)])])
            return project

        if path := self._ask(_("New project…"), _("New project"), to_save=True):
            self._session.open(lambda: create(path))

    def choose(self) -> None:
        if path := self._ask(_("Open project…")):
            self.open(path)

    def open(self, path: Path) -> None:
        self._session.open(lambda: Project(path))

    def demo(self) -> None:
        from settlement_gui.workflows.demo import demo_project  # the simulator is slow to import

        if self._session.close_project():
            self._session.open(lambda: demo_project(self._session.preferences.folder / "demo"))

    def save_copy(self) -> None:
        if not self._session.project:
            return
        name = _("{name} copy").format(name=self._session.project.path.stem)
        if path := self._ask(_("Save a copy…"), name, to_save=True):
            self._session.use_project(
                lambda project: project.save_copy(path), lambda _none: self._tell_saved(path), _("Saving")
            )

    def choose_merge(self) -> None:
        if path := self._ask(_("Merge another copy…")):
            self.merge(path)

    def merge(self, path: Path) -> None:
        def show(receipt: MergeReceipt) -> None:
            self._session.informed.emit(str(receipt))
            self._session.take(receipt.after)
            if receipt.after.conflicts:
                settle_conflicts(self._window, self._session)

        self._session.use_project(lambda project: merge(project, path), show, _("Merging"))

    def restore(self) -> None:
        if self._session.project:
            offer_backups(self._window, self._session, self._session.project.path)

    def save_site_workbook(self, is_blank: bool = False) -> None:
        def write(path: Path, progress: Progress) -> None:
            from settlement_gui.workflows.reports import write_tables  # slow to import
            from settlement_gui.workflows.site_workbook import site_tables

            write_tables(site_tables(site), path, progress)

        site = Snapshot() if is_blank else self._session.live
        title = _("Site workbook")
        suggestion = self._session.preferences.documents / f"{title}.xlsx"
        if path := ask_path(self._window, title, _("Excel workbook (*.xlsx)"), suggestion, to_save=True):
            self._session.work(
                _("Exporting"),
                partial(write, path),
                lambda _none: self._tell_saved(path),
            )
