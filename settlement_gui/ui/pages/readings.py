"""The Readings page: type or paste the day's figures, and see where any value came from."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QTimer
from PySide6.QtWidgets import QLayout, QMenu, QPushButton

from settlement_gui.domain.edit import ReadingKey, ReadingRevision
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Table
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs import calibration, corrections
from settlement_gui.ui.dialogs.form import Form, confirm
from settlement_gui.ui.dialogs.trace import show_trace
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.readings_model import Quantity, ReadingsModel, ReadingsSheet
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, plain_tip, row
from settlement_gui.ui.widgets.grids import Grid, TableView
from settlement_gui.workflows import entering, surveys, tracing

_MOST_DOUBTS = 8  # that one question lists
_CELL_PADDING_PX = 18


class _WholeColumns(Grid):
    """Its columns share the width evenly, since half a figure at the edge may be read as a whole one."""

    def updateGeometries(self) -> None:
        super().updateGeometries()
        widest = "-00000.0", Status.DESTROYED.label, Status.UNREADABLE.label
        least_px = max(map(self.fontMetrics().horizontalAdvance, widest)) + _CELL_PADDING_PX
        room_px = max(self.viewport().width(), least_px)
        width_px = room_px // (room_px // least_px)
        if self.horizontalHeader().defaultSectionSize() != width_px:
            self.horizontalHeader().setDefaultSectionSize(width_px)
            super().updateGeometries()


class ReadingsPage(Page):
    def build(self) -> QLayout:
        self.pit = Picker(picked=self._show_sheet)
        self.item = Picker(picked=self._show_sheet)
        self.quantity = Picker(labelled(Quantity), picked=self._show_sheet)
        for picker in (self.pit, self.item):
            picker.setMinimumWidth(80)
        self.model = ReadingsModel()
        self.model.entered.connect(self._store)
        self.model.overflowed.connect(self._refuse_overflow)
        self.grid = _WholeColumns(self.session, self.model, is_editable=True)
        self.grid.setAccessibleName(_("Readings"))
        self.grid.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerItem)
        self.grid.setMinimumHeight(120)
        self.grid.selectionModel().currentChanged.connect(self._show_origin)
        self.revisions = TableView(self.session)
        self.revisions.setFixedHeight(76)
        self.caption = label("", "muted")
        self.caption.setMinimumWidth(1)
        self._trace: tracing.Trace | None = None
        self._raw = button(_("Raw observation…"), self._open_trace)
        self._raw.hide()
        self._new_times: list[datetime] = []
        self.session.opened.connect(self._new_times.clear)
        self._add = button(_("New survey…"), self.ask_new_survey, "add")
        self._correct = QPushButton(_("Correct"))
        self._correct.setMenu(self._corrections_menu())
        return column(
            row(self.pit, self.item, self.quantity, STRETCH, self._add, self._correct, spacing=4),
            (self.grid, 1),
            row((self.caption, 1), self._raw),
            self.revisions,
            spacing=6,
        )

    def _corrections_menu(self) -> QMenu:
        menu = QMenu(self)
        for text, action in (
            (_("Exclude the selected readings…"), lambda: self._exclude(True)),
            (_("Restore the selected readings…"), lambda: self._exclude(False)),
            (_("Correct a benchmark shift…"), self._correct_shift),
            (_("Link a replacement point…"), self._link),
            (_("Constants and initial levels…"), self._edit_constants),
            (_("Corrections in force…"), lambda: corrections.review(self, self.session)),
        ):
            self.grid.addAction(menu.addAction(text, action))
        return menu

    def refresh(self) -> None:
        picked = self.take_pick()
        pits = [(pit.name, pit.id) for pit in self.session.site.pits.values()]
        self.pit.offer(pits, picked.pit_id if picked else ...)
        self._show_sheet(picked.item if picked else None)
        if picked and picked in self._row_points:
            self._go_to(self._row_points.index(picked), len(self.model.sheet.times) - 1)
        for control in (self._add, self._correct):
            control.setEnabled(not self.session.as_of)

    @property
    def _row_points(self) -> list[Point]:
        return [point for point, _depth_m in self.model.sheet.rows]

    def _show_sheet(self, item: Item | None = None) -> None:
        site = self.session.site
        old = self.model.sheet
        key = self._current_key()
        pit_id = self.pit.value  # read once: every call into Qt may have to wait for a worker
        in_pit = [point for point in site.points.values() if point.pit_id == pit_id]
        items = dict.fromkeys(point.item for point in in_pit)
        self.item.offer([(f"{held.label} ({held.unit})", held) for held in items], item or ...)
        item = self.item.value
        points = [point for point in in_pit if point.item is item]
        has_levels = bool(points) and points[0].item.is_vertical
        self.quantity.offer(
            labelled(shown for shown in Quantity if has_levels or shown is not Quantity.LEVEL)
        )
        sheet = ReadingsSheet.of(
            site, points, self.quantity.value, [] if self.session.as_of else self._new_times
        )
        # When a report arrives under someone's hands, the cursor and what they have typed stay with their reading.
        has_moved = (sheet.rows, sheet.times) != (old.rows, old.times)
        typed = self.grid.suspend_typing() if has_moved else None
        self.model.show_sheet(sheet, not self.session.as_of)
        if has_moved:
            kept = sheet.place(key) if key and (typed is not None or self.grid.hasFocus()) else None
            self._go_to(*kept or (0, len(sheet.times) - 1))
            if kept and typed is not None:
                self.grid.resume_typing(typed)
        self._show_origin()

    def _go_to(self, row_at: int, column_at: int) -> None:
        def show_next_column() -> None:
            current = self.grid.currentIndex()
            self.grid.updateGeometries()  # a page that has only just been shown still has its first size
            self.grid.scrollTo(current.siblingAtColumn(current.column() + 1))

        # The view's own call would heed a Ctrl key that is still down, and add to the selection.
        self.grid.selectionModel().setCurrentIndex(
            self.model.index(row_at, column_at), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        QTimer.singleShot(0, self, show_next_column)

    # Entering

    def ask_new_survey(self) -> None:
        def add() -> None:
            self.add_survey(datetime.combine(day.value, time(clock.time().hour(), clock.time().minute())))

        site = self.session.site
        form = Form(self, _("New survey"), _("Add the column"), add)
        day = form.day(_("Date"), site.today + timedelta(1) if site.settings.simulated else site.today)
        clock = form.clock(_("Time, if read twice a day"), time())
        form.present()

    def add_survey(self, when: datetime) -> None:
        self._new_times.append(when)
        self._show_sheet()
        self._go_to(0, list(self.model.sheet.times).index(when))
        self.grid.setFocus()

    def _refuse_overflow(self) -> None:
        self.session.failed.emit(Refusal(_("The pasted cells do not fit here, so none was entered.")))

    def _store(self, entries: list[entering.Entry], initial_levels_m: Mapping[int, float] = {}) -> None:
        def take_back() -> None:
            """The cursor returns to the cell, so that the figure is not typed again for the next point."""
            self._show_sheet()
            if place := self.model.sheet.place(entries[0].key):
                QTimer.singleShot(0, self, lambda: self._go_to(*place))

        def store() -> None:
            self.session.edit(lambda site: surveys.with_recomputed(site, edit))

        are_levels = self.quantity.value is Quantity.LEVEL
        try:
            edit, doubts = entering.entered(self.session.live, entries, are_levels, initial_levels_m)
        except entering.NeedsInitialLevels as need:
            calibration.ask_initial_levels(self, self.session, need, partial(self._store, entries), take_back)
            return
        except Refusal as refusal:
            self.session.failed.emit(refusal)
            take_back()
            return
        if doubts:
            listed = doubts if len(doubts) <= _MOST_DOUBTS else [*doubts[:_MOST_DOUBTS], "…"]
            text = "\n".join([*listed, "", _("Is that right?")])
            confirm(self, _("Check the entry"), text, _("Store it"), store, take_back)
        else:
            store()

    # Correcting

    def _current_key(self) -> ReadingKey | None:
        index = self.grid.currentIndex()
        is_dated = index.isValid() and index.column() < len(self.model.sheet.times)
        return self.model.sheet.key(index.row(), index.column()) if is_dated else None

    def _exclude(self, is_excluded: bool) -> None:
        sheet = self.model.sheet
        dated = (index for index in self.grid.selectedIndexes() if index.column() < len(sheet.times))
        keys = [sheet.key(index.row(), index.column()) for index in dated]
        corrections.exclude(self, self.session, keys, is_excluded)

    def _correct_shift(self) -> None:
        if key := self._current_key():
            points = self._row_points
            corrections.shift(
                self, self.session, points, [points[at] for at in self.grid.block()[0]], key.time
            )

    def _link(self) -> None:
        corrections.link(self, self.session, self._row_points, self._current_key())

    def _edit_constants(self) -> None:
        point = next(iter(self._row_points), None)
        calibration.edit_constants(self, self.session, point)

    # Where a reading came from

    def _show_origin(self) -> None:
        key = self._current_key()
        site = self.session.site
        if key is None or key.point_id not in site.points:
            self.caption.clear()
            self._raw.hide()
            self.revisions.show_table(_revisions_table([], 1))
            return
        point = site.points[key.point_id]
        self._title = f"{point.name}, {time_text(key.time)}"

        def look_up(project: Project) -> tuple[list[ReadingRevision], tracing.Trace | None]:
            return project.reading_revisions(key), tracing.trace(site, key)

        def show(found: tuple[list[ReadingRevision], tracing.Trace | None]) -> None:
            if key != self._current_key():
                return
            revisions, self._trace = found
            self.revisions.show_table(_revisions_table(revisions, site.shown_sign(point.item)))
            self._raw.setVisible(self._trace is not None)
            about = self._trace.summary if self._trace else _("source and revisions, newest first")
            self.caption.setText(_("{label}: {text}").format(label=self._title, text=about))
            self.caption.setToolTip(plain_tip(self.caption.text()))

        self.session.use_project(look_up, show)

    def _open_trace(self) -> None:
        if self._trace:
            show_trace(self, self.session, self._title, self._trace)


def _revisions_table(revisions: list[ReadingRevision], sign: int) -> Table:
    rows = [
        (
            revision.value and sign * revision.value,
            _("Withdrawn") if revision.status is None else revision.status.label,
            _source(revision),
            revision.author,
            revision.at,
            revision.note,
        )
        for revision in reversed(revisions)
    ]
    headings = [_("As reported"), _("Status"), _("Source"), _("By"), _("Stored"), _("Reason")]
    return Table(_("Revisions"), headings, rows, 3)


def _source(revision: ReadingRevision) -> str:
    if revision.source:
        return " › ".join(filter(None, (revision.source.file, revision.source.sheet, revision.cell)))
    return "" if revision.status is None else _("Entered by hand")
