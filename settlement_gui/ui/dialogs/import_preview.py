"""The preview of an import: what was understood, what was left out, and the means to correct it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QTabBar,
    QWidget,
)

from settlement_gui.domain.alert import State
from settlement_gui.domain.items import REPORT_UNITS, Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _, ngettext
from settlement_gui.importing.findings import Choices, Finding, Marks, Request, Weight
from settlement_gui.importing.loading import read_sheets
from settlement_gui.importing.proposal import Proposal
from settlement_gui.importing.sheets import Sheet, any_in_row
from settlement_gui.importing.signs import sign_choice
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.units import SIZES
from settlement_gui.importing.vocabulary import Role
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.preview_lines import lines_for
from settlement_gui.ui.dialogs.sheet_model import TINTS, SheetModel, Tint
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import (
    STRETCH,
    Picker,
    button,
    column,
    label,
    labelled,
    panel,
    plain_caption,
    plain_tip,
    row,
    split,
)
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.workflows import importing
from settlement_gui.workflows.entering import moment_in
from settlement_gui.workflows.importing import Preview

_SHAPES = {
    Weight.QUESTION: State.ALARM,
    Weight.LEFT_OUT: State.WARNING,
    Weight.WARNING: State.WATCH,
    Weight.NOTE: State.UNKNOWN,
}
_SIGNS = {
    ("down_sign", -1): N_("negative is down"),
    ("down_sign", 1): N_("positive is down"),
    ("inward_sign", 1): N_("positive is into the pit"),
    ("inward_sign", -1): N_("negative is into the pit"),
    ("load_sign", 1): N_("loads are positive"),
    ("load_sign", -1): N_("loads are negative"),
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
        super().__init__(
            parent, _("Import reports"), _("Import"), lambda: store(self.preview, self.adopts.isChecked())
        )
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
        self.grid = Grid(session, self.model)
        self.grid.horizontalHeader().setDefaultSectionSize(112)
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
        right = panel(column((split((sheet, 7), (self.lines, 2)), 1), self._corrections(), spacing=6))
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

    def _corrections(self) -> Any:
        self.pit, self.date = QLineEdit(placeholderText=_("Pit")), QLineEdit(placeholderText=_("Date"))
        self.pickers = {
            "item": Picker([(_("Item"), None), *labelled(Item)]),
            "unit": Picker(),
            "day_first": Picker([(_("Date order"), None), (_("day first"), True), (_("month first"), False)]),
        }
        for field, picker in self.pickers.items():
            picker.setMinimumWidth(70)
            picker.activated.connect(
                lambda _place, field=field, picker=picker: self.correct(**{field: picker.value})
            )
        self.sign = Picker()
        self.sign.setMinimumWidth(70)
        self.sign.activated.connect(self._correct_sign)
        self.pit.editingFinished.connect(lambda: self.correct(pit=clean_name(self.pit.text()) or None))
        self.date.editingFinished.connect(
            lambda: self.attempt(
                lambda: self.correct(date=moment_in(self.date.text()) if self.date.text().strip() else None)
            )
        )
        self.scope = Picker(
            [
                (_("sheets of this form"), "form"),
                (_("this sheet"), "sheet"),
                (_("this file"), "file"),
                (_("all files"), "all"),
            ],
            "form",
        )
        self.skips = QCheckBox(_("Leave this sheet out"))
        self.skips.clicked.connect(lambda is_checked: self.correct("sheet", skip=is_checked))
        self.matches = button(_("Use the known points"), self._accept_near_misses)
        return column(
            row(label(_("Correct"), "strong"), self.scope, STRETCH, self.matches, self.skips),
            row(self.pit, self.date, *self.pickers.values(), self.sign, spacing=4),
            spacing=4,
        )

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
        menu.addAction(_("Clear the marks"), lambda: self.correct("sheet", marks=None))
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
            State.NORMAL if is_read else State.UNKNOWN,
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
        self._offer_what_fits({table.item for table in tables})
        self.pit.setText(choices.pit or "")
        self.date.setText(str(choices.date.date()) if choices.date else "")
        for field, picker in self.pickers.items():
            picker.choose(getattr(choices, field))
        self.sign.choose(next((each for each in _SIGNS if getattr(choices, each[0]) == each[1]), None))
        self.skips.setChecked(bool(choices.skip))
        self.matches.setVisible(any(each.near_misses for each in proposal.findings))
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

    def correct(self, scope: str = "", **changes: Any) -> None:
        """A date is one report's own, so it never goes to other files, and a pit does not go with a form."""
        scope, before = scope or self.scope.value, dict(self._requests)
        if scope == "form" and changes.keys() & {"date", "pit"}:
            scope = "sheet"
        for path, names in self._sheets_in("file" if scope == "all" and "date" in changes else scope).items():
            request = self._requests[path]
            changed = {name: replace(request.by_sheet.get(name, Choices()), **changes) for name in names}
            self._requests[path] = Request(
                request.choices,
                {name: each for name, each in {**request.by_sheet, **changed}.items() if each != Choices()},
            )
        if self._requests != before:
            self._read_again()

    def _sheets_in(self, scope: str) -> dict[Path, Collection[str]]:
        if scope in ("file", "all"):
            return {
                path: self._proposal(path).sheet_names
                for path in (self._paths if scope == "all" else [self._path])
            }
        found: dict[Path, set[str]] = defaultdict(set, {self._path: {self._sheet_name}})
        tables = [
            (report.path, each.sheet, each.form)
            for report in self.preview.reports
            for each in report.extracts
        ]
        forms = {
            form for *place, form in tables if place == [self._path, self._sheet_name] and scope == "form"
        }
        for path, sheet, form in tables:
            if form in forms:
                found[path].add(sheet)
        return dict(found)

    def _offer_what_fits(self, items: Collection[Item]) -> None:
        """Only the units and signs that these items can have, or all while the item is open."""
        units = [
            unit for unit in REPORT_UNITS if not items or any(unit in SIZES[item.unit] for item in items)
        ]
        signs = [each for each in _SIGNS if not items or each[0] in map(sign_choice, items)]
        self.pickers["unit"].offer([(_("Unit"), None), *zip(units, units, strict=True)])
        self.sign.offer([(_("Sign"), None), *((_(_SIGNS[each]), each) for each in signs)])

    def _correct_sign(self) -> None:
        self.correct(**dict([self.sign.value]) if self.sign.value else dict.fromkeys(dict(_SIGNS.keys())))

    def mark(self, role: Role) -> None:
        index, marks = self.grid.currentIndex(), self._requests[self._path].for_sheet(self._sheet_name).marks
        if not index.isValid():
            return self.complain(
                Refusal(_("Select the first cell of a column's readings, and say what it holds"))
            )
        # A click on the heading means the row below, and one further down means the whole run of rows.
        has_figures = any_in_row(self.model.sheet.is_number)
        first_row = index.row() + int(has_figures[index.row() :].argmax())
        while (
            first_row
            and has_figures[first_row - 1]
            and self.model.sheet.filled[first_row - 1, index.column()]
        ):
            first_row -= 1
        first_row = min(first_row, marks.first_row) if marks else first_row
        return self.correct(
            "sheet", marks=Marks(first_row, {**(marks.roles if marks else {}), index.column(): role})
        )

    def _accept_near_misses(self) -> None:
        self.correct(
            "file",
            same_as={new: old for finding in self._proposal().findings for new, old in finding.near_misses},
        )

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
