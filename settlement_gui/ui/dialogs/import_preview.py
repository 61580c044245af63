"""The preview of an import: what was understood, what was left out, and the means to correct it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QTabBar,
    QWidget,
)

from settlement_gui.domain.alert import State
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _, ngettext
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.loading import read_sheets
from settlement_gui.importing.proposal import Proposal
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.vocabulary import Role
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.preview_corrections import Corrections
from settlement_gui.ui.dialogs.preview_lines import lines_for
from settlement_gui.ui.dialogs.sheet_model import TINTS, SheetModel, Tint
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import (
    STRETCH,
    column,
    label,
    panel,
    plain_caption,
    plain_tip,
    row,
    split,
)
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.workflows import importing
from settlement_gui.workflows.correcting import Scope, corrected, marked
from settlement_gui.workflows.importing import Preview

_SHAPES = {
    Weight.QUESTION: State.RED,
    Weight.LEFT_OUT: State.ORANGE,
    Weight.WARNING: State.YELLOW,
    Weight.NOTE: State.CANNOT_ASSESS,
}
_MARKABLE = (
    Role.POINT,
    Role.TOTAL,
    Role.LEVEL,
    Role.INITIAL,
    Role.CHANGE,
    Role.PREVIOUS_TOTAL,
    Role.TIME,
    Role.DEPTH,
    Role.PIT,
    Role.REMARK,
    Role.OTHER,
)
_KEY = {
    Tint.READ: N_("read"),
    Tint.KEY: N_("headings and names"),
    Tint.DOUBTED: N_("worth a look"),
    Tint.LEFT_OUT: N_("left out"),
}


class ImportPreview(Form):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        preview: Preview,
        store: Callable[[Preview, bool], object],
        destination: str = "",
    ) -> None:
        def submit() -> None:
            self.corrections.typed_date()  # a correction that was refused must not be passed over
            store(self.preview, self.adopts.isChecked())

        super().__init__(parent, _("Import reports"), _("Import"), submit)
        self._session, self.preview = session, preview
        self._requests = {proposal.path: proposal.request for proposal in preview.proposals}
        self._paths = sorted(
            self._requests, key=lambda path: self._proposal(path).edit is not None
        )  # questions first
        self._sheets: list[Sheet] = []
        self._job: Job | None = None
        self.files, self.lines = (
            QListWidget(textElideMode=Qt.TextElideMode.ElideMiddle),
            QListWidget(wordWrap=True),
        )
        for each in (self.files, self.lines):
            each.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        names = Counter(path.name for path in self._paths)
        self.files.addItems(
            [
                path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}"
                for path in self._paths
            ]
        )
        self.tabs, self.model = QTabBar(expanding=False, drawBase=False), SheetModel()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that a click completes what is being typed
        self.grid = Grid(session, self.model)
        self.grid.horizontalHeader().setDefaultSectionSize(112)
        self.corrections = Corrections(self.attempt)
        self.corrections.made.connect(lambda scope, changes: self.correct(scope, **changes))
        self.tally, self.adopts = label("", "strong"), QCheckBox(checked=False)
        self._line_findings: list[Finding | None] = []
        key = QLabel(
            " &nbsp; ".join(
                f'<span style="background: {TINTS[tint]}">&nbsp;&nbsp;&nbsp;&nbsp;</span> {_(text)}'
                for tint, text in _KEY.items()
            ),
            objectName="muted",
        )
        sheet = panel(column(self.tabs, (self.grid, 1), row(key, STRETCH, self._marking_button()), spacing=4))
        right = panel(column((split((sheet, 7), (self.lines, 2)), 1), self.corrections, spacing=6))
        self.put(split((self.files, 1), (right, 5), across=True), 1)
        self.files.setVisible(len(self._paths) > 1)
        self.put(row(self.tally, STRETCH, self.adopts))
        if destination:
            self.explain(destination)
        self.files.currentRowChanged.connect(self._show_file)
        self.tabs.currentChanged.connect(self._show_sheet)
        self.lines.currentRowChanged.connect(self._point_at)
        self.finished.connect(lambda: self._job and self._job.cancel())
        self._show_all()
        has_tables = {report.path for report in preview.reports if report.extracts or report.site_rows}
        # A file with no readings at all, such as a legend, is not what the user came to see.
        self.files.setCurrentRow(
            next((place for place, path in enumerate(self._paths) if path in has_tables), 0)
        )
        self.action.setFocus()

    def _marking_button(self) -> QPushButton:
        made, menu = (
            QPushButton(
                _("Mark the selected column"),
                autoDefault=False,
                toolTip=_("Select the first cell of a column's readings, and say what it holds"),
            ),
            QMenu(self),
        )
        for role in _MARKABLE:
            menu.addAction(role.label, partial(self.mark, role))
        menu.addSeparator()
        menu.addAction(_("Clear the marks"), lambda: self.correct(Scope.SHEET, marks=None))
        made.setMenu(menu)
        return made

    # What is shown

    def _proposal(self, path: Path | None = None) -> Proposal:
        return next(each for each in self.preview.proposals if each.path == (path or self._path))

    @property
    def _path(self) -> Path:
        return self._paths[max(self.files.currentRow(), 0)]

    @property
    def _sheet_name(self) -> str:
        names = self._proposal().sheet_names
        return names[self.tabs.currentIndex()] if 0 <= self.tabs.currentIndex() < len(names) else ""

    def _icon(self, findings: list[Finding], is_read: bool = True) -> Any:
        weights = {
            each.weight
            for each in findings
            if each.weight is not Weight.NOTE and (each.weight is not Weight.LEFT_OUT or each.is_of_readings)
        }
        shape = next(
            (_SHAPES[weight] for weight in Weight if weight in weights),
            State.NORMAL if is_read else State.CANNOT_ASSESS,
        )
        return theme.state_icon(shape, self._session.site.settings)

    def _show_all(self) -> None:
        by_path = {each.path: each for each in self.preview.proposals}
        for place, path in enumerate(self._paths):
            self.files.item(place).setIcon(self._icon(by_path[path].findings))
            self.files.item(place).setToolTip(plain_tip(str(path)))
        ready, waiting = len(self.preview.edits), len(by_path) - len(self.preview.edits)
        held_back = (
            ngettext(
                "{n} file cannot be imported as it stands.",
                "{n} files cannot be imported as they stand.",
                waiting,
            ).format(n=waiting)
            if waiting
            else ""
        )
        self.tally.setText(f"{importing.tally(self.preview.proposals)} {held_back}")
        self.action.setText(ngettext("Import {n} file", "Import {n} files", ready).format(n=ready))
        self.action.setEnabled(ready > 0)
        self.action.setDefault(True)  # Qt forgets this while the button is disabled
        stated = importing.stated_limits(self.preview, self._session.live)
        self.adopts.setVisible(bool(stated))
        amounts = dict.fromkeys(
            " / ".join(f"{amount:g}" for amount in (each.total, each.rate_per_day) if amount)
            for each in stated
        )
        self.adopts.setText(
            _("Adopt the control values that the report states ({values})").format(
                values=", ".join(list(amounts)[:3])
            )
        )

    def _show_file(self) -> None:
        path, proposal = self._path, self._proposal()
        telling = [each.sheet for each in proposal.of_weight(Weight.QUESTION)] + [
            table.sheet for table in proposal.tables
        ]
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in proposal.sheet_names:
                self.tabs.addTab(plain_caption(name or path.name))
            self.tabs.setCurrentIndex(
                next(
                    (
                        list(proposal.sheet_names).index(name)
                        for name in telling
                        if name in proposal.sheet_names
                    ),
                    0,
                )
            )
        self._sheets = []
        self._show_sheet()

        def show(read: tuple[list[Sheet], str]) -> None:
            if self.isVisible() and path == self._path:
                self._sheets = read[0]
                self._show_sheet()

        loading = self._session.work(
            "", lambda _progress: read_sheets(path), show, lambda _error: None
        )  # the findings give the cause
        self.finished.connect(loading.cancel)

    def _show_sheet(self) -> None:
        proposal, name = self._proposal(), self._sheet_name
        choices = self._requests[self._path].for_sheet(name)
        for place, each in enumerate(proposal.sheet_names):
            self.tabs.setTabIcon(
                place,
                self._icon(
                    [f for f in proposal.findings if f.sheet == each],
                    any(table.sheet == each for table in proposal.tables),
                ),
            )
        self.model.show_sheet(
            next((each for each in self._sheets if each.name == name), Sheet(name, [], {})),
            proposal,
            choices.marks,
        )
        self.grid.clearSpans()
        for row_at, column_at, width in self.model.spills():
            self.grid.setSpan(row_at, column_at, 1, width)
        tables = [table for table in proposal.tables if table.sheet == name]
        if tables and len(self.model.sheet.cells):
            self.grid.scrollTo(self.model.index(*tables[0].cells.places(slice(4))[-1]))
        near_misses = {new: old for finding in proposal.findings for new, old in finding.near_misses}
        self.corrections.show_choices(choices, {table.item for table in tables}, near_misses)
        lines = lines_for(proposal, name)
        self.lines.clear()
        self._line_findings = [finding for _text, finding in lines]
        for text, finding in lines:
            self.lines.addItem(
                QListWidgetItem(
                    theme.state_icon(
                        _SHAPES[finding.weight] if finding else State.NORMAL, self._session.site.settings
                    ),
                    text,
                )
            )

    def _point_at(self, line: int) -> None:
        finding = self._line_findings[line] if 0 <= line < len(self._line_findings) else None
        if finding and finding.places and finding.sheet == self._sheet_name:
            self.grid.setCurrentIndex(self.model.index(*finding.places[0]))

    # Corrections

    def correct(self, scope: Scope, **changes: Any) -> None:
        requests = corrected(self._requests, self.preview, (self._path, self._sheet_name), scope, **changes)
        if requests != self._requests:
            self._requests = requests
            self._read_again()

    def mark(self, role: Role) -> None:
        index, marks = self.grid.currentIndex(), self._requests[self._path].for_sheet(self._sheet_name).marks
        if index.isValid():
            self.correct(
                Scope.SHEET, marks=marked(marks, self.model.sheet, (index.row(), index.column()), role)
            )
        else:
            self.complain(Refusal(_("Select the first cell of a column's readings, and say what it holds")))

    def _read_again(self) -> None:
        def show(preview: Preview) -> None:
            self.preview = preview
            self._show_all()
            self._show_sheet()

        if self._job:
            self._job.cancel()
        self.action.setEnabled(False)
        self.problem.hide()
        project, requests, reports = self._session.project, dict(self._requests), self.preview.reports
        self._job = self._session.work(
            _("Reading"),
            lambda progress: importing.preview(project, requests, progress, reports),
            show,
            self.complain,
        )
