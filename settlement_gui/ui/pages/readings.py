"""The Readings page: type or paste the day's figures, and see where any value came from."""

from datetime import datetime, time, timedelta

from PySide6.QtCore import QItemSelectionModel, QTimer
from PySide6.QtWidgets import QLayout, QMenu, QPushButton

from settlement_gui.domain.edit import ReadingKey, ReadingRevision
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.table import Table
from settlement_gui.ui.dialogs import corrections
from settlement_gui.ui.dialogs.form import Form, confirm
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.readings_model import Quantity, ReadingsModel, Sheet
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, row
from settlement_gui.ui.widgets.grids import Grid, TableView
from settlement_gui.workflows import entering


class _WholeColumns(Grid):
    """Its columns share the width evenly, since half a figure at the edge may be read as a whole one."""

    def updateGeometries(self) -> None:
        super().updateGeometries()
        least_px = max(map(self.fontMetrics().horizontalAdvance, ("-00000.0", Status.DESTROYED.label))) + 18
        room_px, header = max(self.viewport().width(), least_px), self.horizontalHeader()
        if header.defaultSectionSize() != (width_px := room_px // (room_px // least_px)):
            header.setDefaultSectionSize(width_px)
            super().updateGeometries()


class ReadingsPage(Page):
    def build(self) -> QLayout:
        self.pit, self.item = Picker(picked=self._show_sheet), Picker(picked=self._show_sheet)
        self.quantity = Picker(labelled(Quantity), picked=self._show_sheet)
        self.model = ReadingsModel()
        self.grid, self.revisions, self._caption = (
            _WholeColumns(self.session, self.model, is_editable=True),
            TableView(self.session),
            label("", "muted"),
        )
        self.grid.setAccessibleName(_("Readings"))
        self.grid.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerItem)
        self.grid.setMinimumHeight(190)
        self.revisions.setFixedHeight(84)
        self._caption.setMinimumWidth(1)
        self._new_times: list[datetime] = []
        self.model.entered.connect(self._store)
        self.model.overflowed.connect(
            lambda: self.session.failed.emit(
                Refusal(_("The pasted cells do not fit here, so none was entered."))
            )
        )
        self.grid.selectionModel().currentChanged.connect(self._show_revisions)
        self.session.opened.connect(self._new_times.clear)
        menu = QMenu(self)
        for text, action in (
            (
                _("Exclude the selected readings…"),
                lambda: corrections.exclude(self, self.session, self._chosen_keys(), True),
            ),
            (
                _("Restore the selected readings…"),
                lambda: corrections.exclude(self, self.session, self._chosen_keys(), False),
            ),
            (_("Correct a benchmark shift…"), self._correct_shift),
            (
                _("Link a replacement point…"),
                lambda: corrections.link(
                    self,
                    self.session,
                    [point for point, _depth in self.model.sheet.rows],
                    self._current_key(),
                ),
            ),
            (_("Corrections in force…"), lambda: corrections.review(self, self.session)),
        ):
            self.grid.addAction(menu.addAction(text, action))
        self._correct, self._add = (
            QPushButton(_("Correct")),
            button(_("New survey…"), self.ask_new_survey, "add"),
        )
        self._correct.setMenu(menu)
        return column(
            row(self.pit, self.item, self.quantity, STRETCH, self._add, self._correct),
            (self.grid, 1),
            self._caption,
            self.revisions,
            spacing=6,
        )

    def refresh(self) -> None:
        site, point = self.session.site, self.take_pick()
        self.pit.offer([(pit.name, pit.id) for pit in site.pits.values()], point.pit_id if point else ...)
        self._show_sheet(point.item if point else None)
        for place, (each, _depth) in enumerate(self.model.sheet.rows) if point else ():
            if each == point:
                self._go_to(place, len(self.model.sheet.times) - 1)
                break
        for control in (self._add, self._correct):
            control.setEnabled(not self.session.as_of)

    def _show_sheet(self, item: Item | None = None) -> None:
        site, old, key = self.session.site, self.model.sheet, self._current_key()
        in_pit = [point for point in site.points.values() if point.pit_id == self.pit.value]
        self.item.offer(
            [(f"{each.label} ({each.unit})", each) for each in dict.fromkeys(point.item for point in in_pit)],
            item or ...,
        )
        points = [point for point in in_pit if point.item is self.item.value]
        self.quantity.offer(
            labelled(
                each
                for each in Quantity
                if each is not Quantity.LEVEL or (points and points[0].item.is_vertical)
            )
        )
        sheet = Sheet.of(site, points, self.quantity.value, [] if self.session.as_of else self._new_times)
        # When a report arrives under someone's hands, the cursor and what they have typed stay with their reading.
        has_moved = (sheet.rows, sheet.times) != (old.rows, old.times)
        typed = self.grid.suspend_typing() if has_moved else None
        self.model.show_sheet(sheet, not self.session.as_of)
        if has_moved:
            kept = sheet.place(key) if key and (typed is not None or self.grid.hasFocus()) else None
            self._go_to(*kept or (0, len(sheet.times) - 1))
            if kept and typed is not None:
                self.grid.resume_typing(typed)
        self._show_revisions()

    def _go_to(self, row_at: int, column_at: int) -> None:
        # The view's own call would heed a Ctrl key that is still down, and add to the selection.
        self.grid.selectionModel().setCurrentIndex(
            self.model.index(row_at, column_at), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        QTimer.singleShot(
            0,
            self,
            lambda: self.grid.scrollTo(
                self.grid.currentIndex().siblingAtColumn(self.grid.currentIndex().column() + 1)
            ),
        )

    def ask_new_survey(self) -> None:
        site = self.session.site
        form = Form(
            self,
            _("New survey"),
            _("Add the column"),
            lambda: self.add_survey(
                datetime.combine(day.value, time(clock.time().hour(), clock.time().minute()))
            ),
        )
        day = form.day(_("Date"), site.today + timedelta(site.settings.simulated))
        clock = form.clock(_("Time, if read twice a day"), time())
        form.present()

    def add_survey(self, when: datetime) -> None:
        self._new_times.append(when)
        self._show_sheet()
        self._go_to(0, list(self.model.sheet.times).index(when))
        self.grid.setFocus()

    def _store(self, entries: list[entering.Entry]) -> None:
        def take_back() -> None:
            """The cursor returns to the cell, so that the figure is not typed again for the next point."""
            self._show_sheet()
            if place := self.model.sheet.place(entries[0].key):
                QTimer.singleShot(0, self, lambda: self._go_to(*place))

        try:
            edit, doubts = entering.entered(self.session.live, entries, self.quantity.value is Quantity.LEVEL)
        except Refusal as refusal:
            self.session.failed.emit(refusal)
            return take_back()
        if not doubts:
            return self.session.edit(edit)
        text = "\n".join([*doubts[:8], *(["…"] if len(doubts) > 8 else []), "", _("Is that right?")])
        return confirm(
            self, _("Check the entry"), text, _("Store it"), lambda: self.session.edit(edit), take_back
        )

    def _chosen_keys(self) -> list[ReadingKey]:
        sheet = self.model.sheet
        return [
            sheet.key(index.row(), index.column())
            for index in self.grid.selectedIndexes()
            if index.column() < len(sheet.times)
        ]

    def _current_key(self) -> ReadingKey | None:
        index, sheet = self.grid.currentIndex(), self.model.sheet
        return (
            sheet.key(index.row(), index.column())
            if index.isValid() and index.column() < len(sheet.times)
            else None
        )

    def _correct_shift(self) -> None:
        sheet, key = self.model.sheet, self._current_key()
        if key:
            corrections.shift(
                self,
                self.session,
                [point for point, _depth in sheet.rows],
                [sheet.rows[each][0] for each in self.grid.block()[0]],
                key.time,
            )

    def _show_revisions(self) -> None:
        key, site = self._current_key(), self.session.site

        def show(revisions: list[ReadingRevision]) -> None:
            if key == self._current_key():
                sign = site.shown_sign(site.points[key.point_id].item) if key else 1
                rows = [
                    (
                        each.value and sign * each.value,
                        each.status.label if each.status is not None else _("Withdrawn"),
                        _source(each),
                        each.author,
                        each.at,
                        each.note,
                    )
                    for each in reversed(revisions)
                ]
                self.revisions.show_table(
                    Table(
                        _("Revisions"),
                        [_("As reported"), _("Status"), _("Source"), _("By"), _("Stored"), _("Reason")],
                        rows,
                        3,
                    )
                )

        self._caption.setText(
            _("{point}, {time}: source and revisions, newest first").format(
                point=site.points[key.point_id].name, time=time_text(key.time)
            )
            if key
            else ""
        )
        self.session.use_project(lambda project: project.reading_revisions(key), show) if key else show([])


def _source(revision: ReadingRevision) -> str:
    source = revision.source
    return (
        " › ".join(filter(None, (source.file, source.sheet, revision.cell)))
        if source
        else _("Entered by hand")
        if revision.status is not None
        else ""
    )
