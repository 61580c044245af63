"""The Survey page: drop or paste the day's raw observations, and see what to measure again before leaving the site."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTime, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QKeySequence
from PySide6.QtWidgets import QLayout, QTabBar, QTimeEdit

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import SiteForecast
from settlement_gui.domain.jobs import Progress, Refusal, part_of
from settlement_gui.domain.language import _, ngettext
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Method
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs import calibration
from settlement_gui.ui.dialogs.form import Form, confirm
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.dialogs.walk_round import WalkRoundDialog
from settlement_gui.ui.pages import survey_tables
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, DayEdit, Picker, button, column, label, panel, row
from settlement_gui.ui.widgets.choosers import ask_paths
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows import calibrating, receiving, surveys
from settlement_gui.workflows.limits import items_without_limits
from settlement_gui.workflows.surveys import Asked, Raw
from settlement_gui.workflows.today import (
    CARRIED,
    Entry,
    Stage,
    Today,
    expectation,
    history_mark,
    survey_day,
    today,
)

if TYPE_CHECKING:
    from settlement_gui.ui.jobs import Job

_STAGES = (Stage.AGAIN, Stage.DUE, Stage.IN)  # the first tabs
_LINES_TAB = 3
_MESSAGES_TAB = 4


class _SortedTable(TableView):
    @property
    def shown_rows(self) -> list[int]:
        """Each row's place in the table as given."""
        return self._rows.order


class SurveyPage(Page):
    """Files are checked as they arrive, and nothing of them is stored until the user says so."""

    wanted = Signal()  # it has something to show
    reports_dropped = Signal(object)  # the paths of files that are for the importer

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAcceptDrops(True)
        self._job: Job | None = None
        self._start_afresh()
        session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self.view = Today(date.min)
        self._files: list[tuple[str, Sequence[Raw]]] = []
        self._problems: list[str] = []
        self._asked = Asked()
        self._time: datetime | None = None  # of the survey; none until the page first shows
        self._expected: tuple[object, SiteForecast | None] = None, None  # with the history that it rests on
        self._checked: tuple[object, ...] = ()  # what the view was asked for
        self._entries: list[Entry] = []  # those in the table
        self._should_lead = True  # the next view opens at its most urgent tab

    def lack(self) -> str:
        return _("Return to the present to take a survey.") if self.session.as_of else ""

    def build(self) -> QLayout:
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
        self.store = button(_("Store"), self._store, "check", "primary")
        self._discard = button(_("Discard"), self._drop_files)
        self._bar = panel(row((self.summary, 1), self._discard, self.store, margin=6), "card")
        self.tabs = QTabBar(objectName="inner", expanding=False, drawBase=False)
        for _tab in range(_MESSAGES_TAB + 1):
            self.tabs.addTab("")
        self.tabs.currentChanged.connect(self._show_table)
        self.table = _SortedTable(self.session)
        self.table.setMinimumHeight(90)
        self.table.offer(_("Paste"), self.paste, QKeySequence.StandardKey.Paste)
        self.table.selectionModel().currentRowChanged.connect(self._show_detail)
        self.table.row_opened.connect(self._select_point)
        self.detail = label("", "muted", wraps=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedies = {
            "accept": button(_("Accept failed lines…"), self._ask_acceptance),
            "names": button(_("Match names…"), self.match_names),
            "constants": button(_("Constants…"), self._edit_constants),
            "carry": button(_("Carry totals on…"), self._ask_carrying_on),
        }
        actions = (
            button(_("Open files…"), self.choose_files, "open"),
            button(_("Paste"), self.paste),
            button(_("Walk-round…"), self.walk_round),
        )
        return column(
            row(self.day, self.clock, self.pit, STRETCH, *actions, spacing=4),
            self._bar,
            self.tabs,
            (self.table, 1),
            self.detail,
            row(*self.remedies.values(), STRETCH, spacing=4),
            spacing=4,
        )

    # Checking

    def refresh(self) -> None:
        site = self.session.live
        self._time = when = self._time or datetime.combine(survey_day(site), time())
        with QSignalBlocker(self.day), QSignalBlocker(self.clock):
            self.day.value = when.date()
            self.clock.setTime(QTime(when.hour, when.minute))
        self.pit.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in site.pits.values())])
        pit = site.pits[self.pit.value].name if self.pit.value else None
        # The pit that is chosen settles names that several pits use. It never moves a row that names its own.
        asked = replace(self._asked, likely_pit=pit)
        files = list(self._files)
        if self._checked == (site, when, files, asked):
            return
        self._checked = site, when, files, asked
        known = self.session.assessment.forecast
        expected = self._expected

        def check(progress: Progress) -> tuple[tuple[object, SiteForecast | None], Today]:
            mark = history_mark(site, when.date())
            forecast = (
                expected[1]
                if mark == expected[0]
                else expectation(site, when.date(), known, part_of(progress, 0, 0.5))
            )
            return (mark, forecast), today(site, when, forecast, files, asked, part_of(progress, 0.5, 1))

        if self._job:
            self._job.cancel()
        self.store.setEnabled(False)
        self._job = self.session.work(_("Checking") if files else "", check, self._show)

    def _take_time(self) -> None:
        self._time = datetime.combine(
            self.day.value, time(self.clock.time().hour(), self.clock.time().minute())
        )
        self.refresh()

    def _show(self, checked: tuple[tuple[object, SiteForecast | None], Today]) -> None:
        self._expected, self.view = checked
        if self._should_lead and (own_day := self.view.own_day) and own_day != self.view.day:
            self._time = datetime.combine(own_day, time())
            self.refresh()
            return
        counts = [len(self._of_stage(stage)) for stage in _STAGES]
        failed_count = sum(not line.is_kept for line in self.view.lines)
        findings = [finding for _name, taken in self.view.files for finding in taken.findings]
        refused_count = len(self._problems) + sum(not taken.edit for _name, taken in self.view.files)
        message_count = len(self._problems) + sum(finding.weight != "note" for finding in findings)
        titles = _("Measure again"), _("Due"), _("In"), _("Lines"), _("Messages")
        for tab, count in enumerate([*counts, len(self.view.lines), message_count]):
            self.tabs.setTabText(tab, f"{titles[tab]} {count}")
        self.summary.setText(self._summary(counts[0], failed_count, refused_count))
        self.store.setEnabled(bool(self.view.edits))
        for control in (self.store, self._discard):
            control.setVisible(bool(self._files or self._problems))
        if self._should_lead:
            urgent = {
                _LINES_TAB: failed_count,
                _MESSAGES_TAB: refused_count,
                0: counts[0],
                2: len(self._files),
            }
            self.tabs.setCurrentIndex(next((tab for tab, count in urgent.items() if count), 1))
            self._should_lead = False
        self._show_remedies(failed_count)
        self._show_table()

    def _summary(self, again_count: int, failed_count: int, refused_count: int) -> str:
        takens = [taken for _name, taken in self.view.files]
        stored_count = sum(taken.new_count + taken.revised_count for taken in takens)
        counted = (
            (again_count, ngettext("Measure {n} point again.", "Measure {n} points again.", again_count)),
            (failed_count, ngettext("{n} line fails.", "{n} lines fail.", failed_count)),
            (refused_count, ngettext("{n} file was refused.", "{n} files were refused.", refused_count)),
            (
                stored_count,
                ngettext("{n} reading is not stored yet.", "{n} readings are not stored yet.", stored_count),
            ),
        )
        sentences = [text.format(n=f"{count:,}") for count, text in counted if count]
        if takens and not sentences:
            return _("The project has all of this already.")
        return " ".join(sentences) or _(
            "Drop a level's file or a sheet of raw readings here, or paste a column."
        )

    def _of_stage(self, stage: Stage) -> list[Entry]:
        return [
            entry
            for entry in self.view.entries
            if entry.stage is stage and self.pit.value in (None, entry.point.pit_id)
        ]

    def _show_table(self) -> None:
        tab = self.tabs.currentIndex()
        self._entries = self._of_stage(_STAGES[tab]) if tab < _LINES_TAB else []
        if tab == _LINES_TAB:
            icons = [_verdict_icon(not line.closure.faults) for line in self.view.lines]
            self.table.show_table(survey_tables.lines_table(self.view.lines), icons)
        elif tab == _MESSAGES_TAB:
            self.table.show_table(survey_tables.files_table(self.view, self._problems))
        else:
            self.table.show_table(survey_tables.entries_table(self.session.live, _STAGES[tab], self._entries))
        self._show_detail()

    def _show_detail(self) -> None:
        """The whole of a remark that its cell cuts short: the current row's, or the first's."""
        model = self.table.model()
        place = max(self.table.currentIndex().row(), 0)
        text = model.index(place, model.columnCount() - 1).data() if model.rowCount() else ""
        is_cut = (
            self.fontMetrics().horizontalAdvance(text) > self.table.columnWidth(model.columnCount() - 1) - 16
        )
        self.detail.setText(text[:400])
        self.detail.setVisible(bool(text) and is_cut)

    def _show_remedies(self, failed_count: int) -> None:
        lacks = {entry.lack for entry in self.view.entries if entry.lack}
        self.remedies["accept"].setVisible(failed_count > 0)
        self.remedies["names"].setVisible(bool(self._strangers))
        self.remedies["constants"].setVisible(bool(lacks))
        self.remedies["carry"].setVisible(not lacks.isdisjoint(CARRIED))

    def _select_point(self, place: int) -> None:
        if self._entries and self._entries[place].point.id in self.session.site.points:
            self.session.select([self._entries[place].point.id])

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
            self._time = datetime.combine(day, time()) if day else self._time
            if opened.files or opened.problems:
                self._add(opened.files, opened.problems)
            if opened.reports:
                self.reports_dropped.emit(opened.reports)

        if paths:
            self.session.preferences.set("import_folder", str(paths[0].parent))
            self.session.work(_("Reading"), lambda progress: receiving.opened(paths, progress), show)

    def paste(self) -> None:
        """Bare figures go to the points in the table, from the current row down."""
        clipboard = QGuiApplication.clipboard()
        shown = [self._entries[place].point for place in self.table.shown_rows] if self._entries else []
        listed = (
            shown[self.table.currentIndex().row() :] if self.table.selectionModel().hasSelection() else []
        )
        try:
            raws = receiving.pasted(self.session.live, clipboard.text(), listed, self.pit.value)
        except Refusal as refusal:
            self.session.failed.emit(refusal)
        else:
            self._add([(raw.file, [raw]) for raw in raws], [])

    def _add(self, files: Sequence[tuple[str, Sequence[Raw]]], problems: list[str]) -> None:
        digests = {raws[0].digest for _name, raws in files}
        self._files = [*(file for file in self._files if file[1][0].digest not in digests), *files]
        self._problems = problems
        self._asked = replace(self._asked, accept_reason=None)  # it was given for the lines that were seen
        self._should_lead = True
        self._checked = ()
        if self.session.as_of:
            self.session.replay(None)
        self.wanted.emit()
        self.invalidate()

    def _drop_files(self) -> None:
        self._files = []
        self._problems = []
        self._asked = Asked()
        self._checked = ()
        self.invalidate()

    def _store(self) -> None:
        """The files are taken again, in case another program has changed the project since they were checked."""
        files = list(self._files)
        asked = replace(
            self._asked, date=self._time, likely_pit=self.pit.currentText() if self.pit.value else None
        )
        count = sum(taken.new_count + taken.revised_count for _name, taken in self.view.files)
        # A file with something still to settle stays, so that the rest of it can be stored later.
        unsettled = [
            file for file, (_name, taken) in zip(files, self.view.files, strict=True) if not taken.is_whole
        ]

        read_items = {
            point.item for point in self.session.live.points.values() if self.session.live.last_read(point.id)
        }

        def stored() -> None:
            self._files = [file for file in self._files if file in unsettled or file not in files]
            self._problems = []
            self.session.informed.emit(_("Readings stored: {count:,}.").format(count=count))
            if set(items_without_limits(self.session.live)) - read_items:
                ask_for_missing(self, self.session)

        def taken_again(site: Snapshot) -> Edit:
            return surveys.stored_together(site, [raws for _name, raws in files], asked)

        self.store.setEnabled(False)
        self._checked = ()
        self.session.edit(taken_again, then=stored)

    # Remedies

    @property
    def _strangers(self) -> dict[str, Method]:
        return dict(stranger for _name, taken in self.view.files for stranger in taken.strangers)

    def match_names(self) -> None:
        self.prepare()
        calibration.match_names(self, self.session, self._strangers, self.pit.value)

    def _edit_constants(self) -> None:
        """Points that only these files have are added first, since constants belong to points."""
        lacking = next((entry.point for entry in self.view.entries if entry.lack), None)

        def show() -> None:
            calibration.ConstantsDialog(self, self.session, lacking).present(620, 480)

        if new := self.view.new_records:
            self.session.edit(Edit(_("Add points"), new), then=show)
        else:
            show()

    def _ask_acceptance(self) -> None:
        def accept() -> None:
            if not reason.text().strip():
                raise Refusal(_("Give the reason."))
            self._asked = replace(self._asked, accept_reason=reason.text().strip())
            self.refresh()

        form = Form(self, _("Accept failed lines"), _("Accept"), accept)
        for line in [line for line in self.view.lines if not line.is_kept][:8]:
            form.explain(
                _("Line {line}: {text}").format(line=line.closure.line, text=" ".join(line.closure.faults)),
                "",
            )
        form.explain(
            _("Their levels will be stored with your name and this reason. Measuring again is better.")
        )
        reason = form.text(_("Reason"))
        form.present()

    def _ask_carrying_on(self) -> None:
        def carry_on() -> None:
            self._asked = replace(self._asked, carry_on=True)
            if stored := calibrating.totals_carried_on(self.session.live, point_ids):
                calibration.store(self.session, stored)
            self.refresh()

        point_ids = [entry.point.id for entry in self.view.entries if entry.lack in CARRIED]
        text = _(
            "This first raw survey will stand for each point's last reported total, so any movement between the two"
            " is lost. It is better to give the initial level, or to add the raw survey of that report."
        )
        confirm(self, _("Carry totals on"), text, _("Carry on"), carry_on)

    def walk_round(self) -> None:
        site = self.session.live
        if not site.pits:
            self.session.failed.emit(Refusal(_("Add a pit first.")))
            return
        self.prepare()
        point = selected_point(self.session)
        pit_id = self.pit.value or (point.pit_id if point else None)
        day = self._time.date() if self._time and self.isVisible() else site.today
        WalkRoundDialog(self, self.session, pit_id, day).present(820, 640)


def selected_point(session: Session) -> Point | None:
    return session.live.points.get(session.selected[0]) if session.selected else None


def _verdict_icon(passes: bool) -> QIcon:
    return (
        theme.icon("check", theme.colours().normal) if passes else theme.icon("remove", theme.colours().error)
    )
