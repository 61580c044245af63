"""The dialog: the files at the side, one sheet in view, what is said of it, and the corrections."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QIcon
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
from settlement_gui.domain.language import _, listed, ngettext
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.import_preview.corrections import Corrections
from settlement_gui.ui.import_preview.lines import PreviewLine, lines_for, state_of
from settlement_gui.ui.import_preview.sheet_model import TINTS, SheetModel
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import (
    column,
    label,
    panel,
    plain_caption,
    plain_tip,
    row,
    split,
)
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.workflows import import_account, importing
from settlement_gui.workflows.correcting import (
    MARKABLE,
    CorrectionScope,
    Proposal,
    Role,
    Sheet,
    Weight,
    corrected,
    marking,
    sheets_of,
)
from settlement_gui.workflows.importing import Preview

_COLUMN_WIDTH = 112
_MOST_OFFERS = 3  # of control values, that are spelled out


class ImportPreview(Form):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        preview: Preview,
        store: Callable[[Preview, bool], object],
        note: str = "",
    ) -> None:
        def submit() -> None:
            self.corrections.typed_date()  # a correction that was refused must not be passed over
            store(self.preview, self.adopts.isChecked())

        super().__init__(parent, _("Import reports"), _("Import"), submit)
        self.preview = preview
        self._session = session
        self._requests = {proposal.path: proposal.request for proposal in preview.proposals}
        questions_first = sorted(preview.proposals, key=lambda proposal: proposal.is_whole)
        self._paths = [proposal.path for proposal in questions_first]
        self._sheets: list[Sheet] = []
        self._lines: list[PreviewLine] = []
        self._job: Job | None = None
        self._make_widgets()
        if note:
            self.explain(note)
        self.corrections.made.connect(lambda scope, changes: self.correct(scope, **changes))
        self.files.currentRowChanged.connect(self._show_file)
        self.tabs.currentChanged.connect(self._show_sheet)
        self.lines.currentRowChanged.connect(self._point_at)
        self.finished.connect(self._stop_reading)
        self._show_all()
        # A file with no readings at all, such as a covering letter, is not what the user came to see.
        has_tables = {report.path for report in preview.reports if report.has_tables}
        self.files.setCurrentRow(
            next((place for place, path in enumerate(self._paths) if path in has_tables), 0)
        )
        self.action.setFocus()

    def _make_widgets(self) -> None:
        self.files = QListWidget(textElideMode=Qt.TextElideMode.ElideMiddle)
        self.lines = QListWidget(wordWrap=True)
        for view in (self.files, self.lines):
            view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        names = Counter(path.name for path in self._paths)
        self.files.addItems(
            [
                path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}"
                for path in self._paths
            ]
        )
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that a click completes what is being typed
        self.model = SheetModel()
        self.grid = Grid(self._session, self.model)
        self.grid.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        self.grid.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.corrections = Corrections(self.attempt)
        self.tally = label("", "strong", wraps=True)
        self.adopts = QCheckBox(checked=False)
        swatches = (
            f'<span style="background: {colour}">{"&nbsp;" * 4}</span>&nbsp;{_(text).replace(" ", "&nbsp;")}'
            for colour, text in TINTS.values()
        )
        key = QLabel(" &nbsp; ".join(swatches), objectName="muted", wordWrap=True)
        sheet = panel(column(self.tabs, (self.grid, 1), row((key, 1), self._marking_button()), spacing=4))
        right = panel(column((split((sheet, 7), (self.lines, 3)), 1), self.corrections, spacing=6))
        self.put(split((self.files, 1), (right, 5), across=True), 1)
        self.files.setVisible(len(self._paths) > 1)
        self.put(self.adopts)
        self.put(self.tally)

    def _marking_button(self) -> QPushButton:
        tip = _("Select the first cell of a column's readings, and say what it holds")
        button = QPushButton(_("Mark the selected column"), autoDefault=False, toolTip=tip)
        menu = QMenu(self)
        for role in MARKABLE:
            menu.addAction(role.label, partial(self.mark, role))
        menu.addSeparator()
        menu.addAction(
            _("Clear the marks"), lambda: self.correct(CorrectionScope.SHEET, marks=None, columns=None)
        )
        button.setMenu(menu)
        return button

    # What is shown

    @property
    def _path(self) -> Path:
        return self._paths[max(self.files.currentRow(), 0)]

    @property
    def _proposal(self) -> Proposal:
        return next(proposal for proposal in self.preview.proposals if proposal.path == self._path)

    @property
    def _sheet_name(self) -> str:
        names = self._proposal.sheet_names
        return names[self.tabs.currentIndex()] if 0 <= self.tabs.currentIndex() < len(names) else ""

    def _icon(self, state: State) -> QIcon:
        return theme.state_icon(state, self._session.site.settings)

    def _show_all(self) -> None:
        proposals = self.preview.proposals
        by_path = {proposal.path: proposal for proposal in proposals}
        for place, path in enumerate(self._paths):
            self.files.item(place).setIcon(self._icon(state_of(by_path[path].findings, True)))
            self.files.item(place).setToolTip(plain_tip(str(path)))
        self.tally.setText(
            " ".join([import_account.tally(proposals), *import_account.waiting_in_words(proposals)])
        )
        ready = sum(proposal.edit is not None for proposal in proposals)
        self.action.setText(ngettext("Import {n} file", "Import {n} files", ready).format(n=ready))
        self.action.setEnabled(ready > 0)
        self.action.setDefault(True)  # Qt forgets this while the button is disabled
        stated = importing.stated_limits(self.preview, self._session.live)
        offers = list(dict.fromkeys(map(import_account.levels_in_words, stated)))
        text = _("Adopt the control values that the report states ({values})").format(
            values=listed(offers, _MOST_OFFERS)
        )
        self.adopts.setText(plain_caption(text))
        self.adopts.setToolTip(plain_tip("\n".join(offers)))
        self.adopts.setVisible(bool(stated))

    def _show_file(self) -> None:
        path = self._path
        proposal = self._proposal
        names = list(proposal.sheet_names)
        waiting = (
            finding.sheet
            for finding in proposal.findings
            if finding.weight in (Weight.QUESTION, Weight.HELD_BACK)
        )
        telling = [*waiting, *(table.sheet for table in proposal.tables)]
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in names:
                self.tabs.addTab(plain_caption(name or path.name))
            self.tabs.setCurrentIndex(next((names.index(name) for name in telling if name in names), 0))
        self._sheets = []
        self._show_sheet()

        def show(sheets: list[Sheet]) -> None:
            if self.isVisible() and path == self._path:
                self._sheets = sheets
                self._show_sheet()

        request = self._requests[path]
        loading = self._session.work("", lambda _progress: sheets_of(path, request), show, self.complain)
        self.finished.connect(loading.cancel)

    def _show_sheet(self) -> None:
        proposal = self._proposal
        name = self._sheet_name
        choices = self._requests[self._path].for_sheet(name)
        read = {table.sheet for table in proposal.tables}
        for place, other in enumerate(proposal.sheet_names):
            findings = [finding for finding in proposal.findings if finding.sheet == other]
            self.tabs.setTabIcon(place, self._icon(state_of(findings, other in read)))
        sheet = next((sheet for sheet in self._sheets if sheet.name == name), Sheet.of(name, []))
        self.model.show_sheet(sheet, proposal, choices.marks)
        self.grid.clearSpans()
        for row_at, column_at, width in self.model.spills():
            self.grid.setSpan(row_at, column_at, 1, width)
        tables = [table for table in proposal.tables if table.sheet == name]
        if tables and sheet.height:
            *_above, shown = tables[0].cells.among(slice(4))
            self.grid.scrollTo(self.model.index(*shown))
        near_misses = {new: old for finding in proposal.findings for new, old in finding.near_misses}
        asked = {finding.option for finding in proposal.findings}
        self.corrections.show_choices(
            choices, {table.interpretation.item for table in tables}, near_misses, asked
        )
        self.lines.clear()
        self._lines = lines_for(proposal, name)
        for line in self._lines:
            entry = QListWidgetItem(self._icon(line.state), line.text)
            entry.setToolTip(plain_tip(line.tip))
            self.lines.addItem(entry)

    def _point_at(self, place: int) -> None:
        if 0 <= place < len(self._lines) and (cell := self._lines[place].place):
            self.grid.setCurrentIndex(self.model.index(*cell))

    # Corrections

    def correct(self, scope: CorrectionScope, **changes: Any) -> None:
        requests = corrected(self._requests, self.preview, (self._path, self._sheet_name), scope, **changes)
        if requests != self._requests:
            self._requests = requests
            self._read_again()

    def mark(self, role: Role) -> None:
        index = self.grid.currentIndex()
        if not index.isValid():
            self.complain(Refusal(_("Select the first cell of a column's readings, and say what it holds")))
            return
        choices = self._requests[self._path].for_sheet(self._sheet_name)
        self.correct(
            CorrectionScope.SHEET,
            **marking(choices, self._proposal, self.model.sheet, (index.row(), index.column()), role),
        )

    def _stop_reading(self) -> None:
        if self._job:
            self._job.cancel()

    def _read_again(self) -> None:
        def show(preview: Preview) -> None:
            old = self._proposal
            self.preview = preview
            self._show_all()
            if old.request.choices.encoding != self._proposal.request.choices.encoding:
                self._show_file()
            else:
                self._show_sheet()

        self._stop_reading()
        self.action.setEnabled(False)
        self.problem.hide()
        read = partial(
            importing.preview,
            self._session.project,
            dict(self._requests),
            earlier=self.preview.reports,
            may_split=True,
        )
        self._job = self._session.work(_("Reading"), read, show, self.complain)
