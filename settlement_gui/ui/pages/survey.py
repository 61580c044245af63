"""The Survey page: drop or paste the day's raw observations, and see what to measure again before leaving the site."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTime, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QHideEvent, QIcon, QKeySequence
from PySide6.QtWidgets import QLayout, QTabBar, QTimeEdit

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs import calibration, survey_remedies
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.dialogs.walk_round import WalkRoundDialog
from settlement_gui.ui.pages import survey_tables
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.survey_desk import Desk, RawFile
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, DayEdit, Picker, button, column, label, panel, row
from settlement_gui.ui.widgets.choosers import ask_paths
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows import receiving
from settlement_gui.workflows.limits import items_without_limits
from settlement_gui.workflows.today import CARRIED, PointDay, SurveyState

_STAGES = (SurveyState.AGAIN, SurveyState.DUE, SurveyState.IN)
_AGAIN_TAB, _DUE_TAB, _IN_TAB, _LINES_TAB, _MESSAGES_TAB = _TABS = range(5)
_LONGEST_DETAIL = 400  # characters: three or four lines
_CELL_PADDING_PX = 16


class SurveyPage(Page):
    wanted = Signal()  # it has something to show
    reports_dropped = Signal(object)  # the paths of files that are for the importer

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAcceptDrops(True)
        self.desk = Desk(session, self)
        self._entries: list[PointDay] = []  # those in the table
        self._counts = [0] * len(_TABS)

    def lack(self) -> str:
        return _("Return to the present to take a survey.") if self.session.as_of else ""

    def build(self) -> QLayout:
        desk = self.desk
        self.day = DayEdit(date.today())
        self.day.setAccessibleName(_("Date of the survey"))
        self.clock = QTimeEdit(
            displayFormat="HH:mm", toolTip=_("Time, if read twice a day"), keyboardTracking=False
        )
        self.clock.setAccessibleName(self.clock.toolTip())
        self.day.dateChanged.connect(self._take_time)
        self.clock.timeChanged.connect(self._take_time)
        self.pit = Picker(picked=self.refresh)
        self.pit.setMaximumWidth(130)
        self.summary = label("", "strong", wraps=True)
        self.store = button(_("Store"), self._store, style="primary")
        self._discard = button(_("Discard"), self._discard_files)
        self.tabs = QTabBar(objectName="inner", expanding=False, drawBase=False)
        for _tab in _TABS:
            self.tabs.addTab("")
        self.tabs.currentChanged.connect(self._show_table)
        self.table = TableView(self.session)
        self.table.setMinimumHeight(90)
        self.table.offer(_("Paste"), self.paste, QKeySequence.StandardKey.Paste)
        self.table.selectionModel().currentRowChanged.connect(self._show_detail)
        self.table.row_opened.connect(self._select_point)
        self.detail = label("", "muted", wraps=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._accept = button(
            _("Accept with a reason…"), partial(survey_remedies.accept_failures, self, desk)
        )
        self._names = button(_("Match names…"), self.match_names)
        self._constants = button(
            _("Constants…"), partial(survey_remedies.give_constants, self, self.session, desk)
        )
        self._carry = button(
            _("Carry totals on…"), partial(survey_remedies.carry_totals_on, self, self.session, desk)
        )
        for control in (self.store, self._discard, self._accept, self._names, self._constants, self._carry):
            control.hide()
        desk.checking.connect(partial(self.store.setEnabled, False))
        desk.checked.connect(self._show)
        actions = (
            button(_("Open files…"), self.choose_files, "open"),
            button(_("Paste"), self.paste),
            button(_("Walk-round…"), self.walk_round),
        )
        return column(
            row(self.day, self.clock, self.pit, STRETCH, *actions, spacing=4),
            panel(row((self.summary, 1), self._discard, self.store, margin=6), "card"),
            row(self._constants, self._names, self._carry, self._accept, STRETCH, spacing=4),
            self.tabs,
            (self.table, 1),
            self.detail,
            spacing=4,
        )

    def refresh(self) -> None:
        pits = self.session.live.pits
        self.pit.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in pits.values())])
        # The chosen pit settles names that several pits use. It never moves a row that names its own.
        self.desk.asked = replace(
            self.desk.asked, likely_pit=pits[self.pit.value].name if self.pit.value else None
        )
        self._show_time()
        self.desk.check()

    def _show_time(self) -> None:
        when = self.desk.time
        with QSignalBlocker(self.day), QSignalBlocker(self.clock):
            self.day.value = when.date()
            self.clock.setTime(QTime(when.hour, when.minute))

    def _take_time(self) -> None:
        clock = self.clock.time()
        self.desk.set_time(datetime.combine(self.day.value, time(clock.hour(), clock.minute())))
        self.desk.check()

    # The view

    def _show(self, is_new: bool) -> None:
        """New files open the most urgent tab, and so does settling all that the open one listed."""
        desk = self.desk
        view = desk.view
        counts = [*(len(self._of_stage(stage)) for stage in _STAGES), len(view.lines)]
        counts.append(len(desk.problems) + sum(finding.weight != "note" for finding in view.findings))
        titles = _("Measure again"), _("Due"), _("In"), _("Lines"), _("Messages")
        for tab in _TABS:
            self.tabs.setTabText(tab, f"{titles[tab]} {counts[tab]}")
        refused_count = len(desk.problems) + view.refused_count
        self.summary.setText(survey_tables.summary(view, counts[_AGAIN_TAB], refused_count))
        tab = self.tabs.currentIndex()
        if is_new or (self._counts[tab] and not counts[tab]):
            urgent = {
                _LINES_TAB: view.failed_count,
                _MESSAGES_TAB: refused_count or view.is_waiting,
                _AGAIN_TAB: counts[_AGAIN_TAB],
                _IN_TAB: len(desk.files),
            }
            self.tabs.setCurrentIndex(next((tab for tab, has_any in urgent.items() if has_any), _DUE_TAB))
        self._counts = counts
        self._show_buttons()
        self._show_time()
        self._show_table()

    def _show_buttons(self) -> None:
        view = self.desk.view
        lacks = {entry.lack for entry in view.entries if entry.lack}
        self.store.setEnabled(bool(view.edits))
        for control in (self.store, self._discard):
            control.setVisible(bool(self.desk.files or self.desk.problems))
        self._accept.setVisible(bool(view.failures))
        self._names.setVisible(any(taken.wants_names for taken in view.takens))
        self._constants.setVisible(bool(lacks))
        self._carry.setVisible(not lacks.isdisjoint(CARRIED))

    def _of_stage(self, stage: SurveyState) -> list[PointDay]:
        pit_id = self.pit.value
        entries = [
            entry
            for entry in self.desk.view.entries
            if entry.stage is stage and pit_id in (None, entry.point.pit_id)
        ]
        return sorted(entries, key=lambda entry: -entry.severity) if stage is SurveyState.AGAIN else entries

    def _show_table(self) -> None:
        tab = self.tabs.currentIndex()
        view = self.desk.view
        self._entries = self._of_stage(_STAGES[tab]) if tab < _LINES_TAB else []
        if tab == _LINES_TAB:
            icons = [_verdict_icon(not line.closure.faults) for line in view.lines]
            self.table.show_table(survey_tables.lines_table(view.lines), icons)
        elif tab == _MESSAGES_TAB:
            self.table.show_table(survey_tables.files_table(view, self.desk.problems))
        else:
            self.table.show_table(survey_tables.entries_table(self.session.live, _STAGES[tab], self._entries))
        self._show_detail()

    def _show_detail(self) -> None:
        """The whole of a remark that its cell cuts short: the current row's, or the first's."""
        model = self.table.model()
        last = model.columnCount() - 1
        text = model.index(max(self.table.currentIndex().row(), 0), last).data() if model.rowCount() else ""
        is_cut = self.fontMetrics().horizontalAdvance(text) > self.table.columnWidth(last) - _CELL_PADDING_PX
        self.detail.setText(text[:_LONGEST_DETAIL])
        self.detail.setVisible(bool(text) and is_cut)

    def _select_point(self, place: int) -> None:
        if self._entries and self._entries[place].point.id in self.session.site.points:
            self.session.select([self._entries[place].point.id])

    def hideEvent(self, event: QHideEvent) -> None:
        if self.desk.files and self.desk.view.edits:
            self.session.informed.emit(_("The Survey page has readings that are not stored yet."))

    # Files

    def choose_files(self) -> None:
        filters = _("Raw readings (*.dat *.gsi *.m5 *.xlsx *.xls *.csv *.txt);;All files (*)")
        self.take(ask_paths(self, _("Open files…"), filters, self.session.preferences.get("import_folder")))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def take(self, paths: Sequence[Path], day: date | None = None) -> None:
        def show(opened: receiving.Opened) -> None:
            if opened.files or opened.problems:
                self._add(opened.files, opened.problems, day)
            if opened.reports:
                self.reports_dropped.emit(opened.reports)

        if paths:
            self.session.preferences.set("import_folder", str(paths[0].parent))
            self.session.work(_("Reading"), partial(receiving.opened, paths), show)

    def paste(self) -> None:
        """Bare figures go to the points in the table, from the selected one down."""
        shown = [self._entries[place].point for place in self.table.shown_rows] if self._entries else []
        selected_rows = self.table.block()[0]
        listed = shown[selected_rows[0] :] if selected_rows else []
        try:
            raws = receiving.pasted(
                self.session.live, QGuiApplication.clipboard().text(), listed, self.pit.value
            )
        except Refusal as refusal:
            self.session.failed.emit(refusal)
        else:
            self._add([(raw.file, [raw]) for raw in raws], [])

    def _add(self, files: Sequence[RawFile], problems: list[str], day: date | None = None) -> None:
        if self.session.as_of:
            self.session.replay(None)
        self.desk.add(files, problems, day)
        self.wanted.emit()
        self.invalidate()

    def _discard_files(self) -> None:
        self.desk.discard()
        self.desk.check()

    def _store(self) -> None:
        site = self.session.live
        read_items = {point.item for point in site.points.values() if len(site.track(point.id).time)}

        def ask_for_new_items_limits() -> None:
            if set(items_without_limits(self.session.live)) - read_items:
                ask_for_missing(self, self.session)

        self.desk.store(ask_for_new_items_limits)

    def match_names(self) -> None:
        self.prepare()
        strangers = dict(stranger for taken in self.desk.view.takens for stranger in taken.strangers)
        calibration.match_names(self, self.session, strangers, self.pit.value)

    def walk_round(self) -> None:
        site = self.session.live
        if not site.pits:
            self.session.failed.emit(Refusal(_("Add a pit first.")))
            return
        self.prepare()
        point = selected_point(self.session)
        pit_id = self.pit.value or (point.pit_id if point else None)
        day = self.desk.time.date() if self.isVisible() else site.today
        WalkRoundDialog(self, self.session, pit_id, day).present(820, 640)


def selected_point(session: Session) -> Point | None:
    return session.live.points.get(session.selected[0]) if session.selected else None


def _verdict_icon(passes: bool) -> QIcon:
    colours = theme.colours()
    return theme.icon("check", colours.accent) if passes else theme.icon("remove", colours.error)
