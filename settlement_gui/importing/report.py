"""Reads one file as far as the file alone allows. The project has its say in `review`."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.works import Weather
from settlement_gui.importing.calendar import Calendar
from settlement_gui.importing.dates import Stamp
from settlement_gui.importing.findings import Choices, Finding, Marks, Place, Question, Request, Weight
from settlement_gui.importing.observations import Label, Observations, observe
from settlement_gui.importing.sheets import Sheet, read_sheets
from settlement_gui.importing.site_workbook import SiteRows, read_site_sheet, site_heading
from settlement_gui.importing.surroundings import Surroundings
from settlement_gui.importing.tables import Table, find_tables
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import Role, folded, says, signs_in

Forms = Mapping[str, Choices]  # what the project remembers, by form


@dataclass(frozen=True, eq=False)
class Extract:
    """One table, with what the file says about it."""

    sheet: str
    form: str
    choices: Choices  # the user's, over those remembered for the form
    is_wanted: bool  # a sheet that was not asked for still tells which pits and totals the file has
    observations: Observations
    titles: Sequence[str]  # texts that may name the item, nearest first
    unit: str
    signs: dict[str, int]
    weather: Weather | None
    stage: str
    limits: tuple[float | None, float | None]
    closing_total: Floats | None  # by sheet row
    key_places: Sequence[Place]  # headings, names and the date, for the preview


@dataclass
class Report:
    path: Path
    request: Request
    digest: str = ""
    saved_at: float = 0
    sheet_names: list[str] = field(default_factory=list)
    extracts: list[Extract] = field(default_factory=list)
    site_rows: list[SiteRows] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cover_signs: dict[str, int] = field(default_factory=dict)
    forms: dict[str, Choices] = field(
        default_factory=dict
    )  # the forms met, with what the file proved of each


def read_report(path: Path, request: Request, forms: Forms, progress: Progress = quietly) -> Report:
    """Never raises for a bad file: the cause is among the findings, as a question."""
    report = Report(path, request)
    try:
        sheets, report.digest = read_sheets(path)
        report.saved_at = path.stat().st_mtime
        report.sheet_names = [sheet.name for sheet in sheets]
        wanted = _wanted(sheets, request)
    except Refusal as refusal:
        report.findings.append(Finding(Weight.QUESTION, "", str(refusal)))
        return report
    readers = [_SheetReader(report, sheet, forms, sheet.name in wanted) for sheet in sheets]
    covers = [reader.whole for reader in readers if not reader.tables and not reader.site_heading]
    report.cover_signs = {way: sign for cover in covers for way, sign in cover.signs().items()}
    calendar = Calendar(path, sheets, covers)
    for done, reader in enumerate(readers):
        progress(done / len(readers))
        reader.read(calendar)
    return report


def _wanted(sheets: Sequence[Sheet], request: Request) -> set[str]:
    names = {folded(sheet.name): sheet.name for sheet in sheets}
    if not request.only_sheets or "" in names:
        return {
            sheet.name for sheet in sheets if request.for_sheet(sheet.name).skip is False or not sheet.hidden
        }
    if wanted := {names[folded(name)] for name in request.only_sheets if folded(name) in names}:
        return wanted
    message = _("There is no sheet {wanted}. The sheets are: {names}.")
    raise Refusal(message.format(wanted=", ".join(request.only_sheets), names=", ".join(names.values())))


def _fingerprint(*texts: object) -> str:
    """Alike from one day's report to the next, so without digits."""
    words = (re.sub(r"[\d\W]+", "", folded(text)) for text in texts if isinstance(text, str))
    return hashlib.sha256("|".join(dict.fromkeys(words)).encode()).hexdigest()[:16]


class _SheetReader:
    def __init__(self, report: Report, sheet: Sheet, forms: Forms, is_wanted: bool) -> None:
        self._report, self._sheet, self._forms = report, sheet, forms
        self._choices = report.request.for_sheet(sheet.name)
        self._is_wanted = is_wanted and not self._choices.skip
        self._left_out: dict[str, list[Place]] = defaultdict(list)
        self._question: Question | None = None
        marks = self._choices.marks or self._remembered_marks()
        self.site_heading = None if marks else site_heading(sheet)
        self.tables: list[Table] = []
        top = (cell for row in sheet.cells[:3] for cell in row[:1] if isinstance(cell, str))
        is_commentary = not marks and any(says("not_readings", text) for text in top)
        try:
            self.tables = [] if self.site_heading or is_commentary else find_tables(sheet, marks)
        except Question as question:
            self._question = question
        if marks and marks.first_row and self._is_wanted:
            report.forms[_fingerprint(*sheet.cells[marks.first_row - 1])] = Choices(marks=marks)

    @cached_property
    def whole(self) -> Surroundings:
        return Surroundings.of_cover(self._sheet)

    def _remembered_marks(self) -> Marks | None:
        if any(choices.marks for choices in self._forms.values()):
            for row, cells in enumerate(self._sheet.cells[:60]):
                if any(isinstance(cell, str) for cell in cells) and (
                    marks := self._forms.get(_fingerprint(*cells), Choices()).marks
                ):
                    return Marks(row + 1, marks.roles)
        return None

    def read(self, calendar: Calendar) -> None:
        try:
            if self.site_heading and self._is_wanted:
                resolve = partial(self._resolve, calendar, self.whole, self._choices)
                self._report.site_rows.append(
                    read_site_sheet(self._sheet, *self.site_heading, resolve, self._leave_out)
                )
            for table, around in zip(
                self.tables, Surroundings.of_each(self._sheet, self.tables), strict=True
            ):
                self._read_table(table, around, calendar)
        except Question as question:
            self._question = question
        self._list_what_is_left()

    def _read_table(self, table: Table, around: Surroundings, calendar: Calendar) -> None:
        sheet, report = self._sheet, self._report
        headings = [
            cell for row in table.band for cell in sheet.cells[row][table.span.start : table.span.stop]
        ]
        titles = [*around.titles, sheet.name, report.path.stem]
        first_name = sheet.cells[table.rows[0]][table.keys[Role.POINT]] if Role.POINT in table.keys else ""
        form = _fingerprint(sheet.name, *titles[:-2][:1], first_name, *headings)
        choices = self._choices.over(self._forms.get(form, Choices()))
        if choices.skip and not report.request.only_sheets:
            self._is_wanted = False
        if self._is_wanted or self._choices.skip:
            is_spelled_out = any(
                isinstance(cell, str) and re.search(r"(?<![\d-])\d\d?[-/.]\d\d?[-/.]\d\d", cell)
                for row in sheet.cells[: table.rows[0] + 1]
                for cell in row
            )
            report.forms[form] = Choices(day_first=calendar.proven_day_first if is_spelled_out else None)
        key_places = [
            (row, column) for row in table.band for column in table.span if sheet.filled[row, column]
        ]
        key_places += [(row, column) for row in table.rows[:2000] for column in table.keys.values()]

        day = choices.date
        if Role.TIME not in table.keys and not all(group.head.stamp for group in table.groups) and not day:
            day, place = calendar.date_of(sheet, around, choices.day_first)
            key_places += [place] if place else []
            if (
                (named := calendar.named_day())
                and named.date() != day.date()
                and place
                and len(set(map(_fingerprint, report.sheet_names))) == len(report.sheet_names)
                and len(self.tables) < 3
            ):
                message = _("The file is named for {named} but is dated {dated}, which was used.")
                self._tell(Weight.WARNING, message.format(named=named.date(), dated=day.date()), [place])
        name = ""
        if Role.POINT not in table.keys and not any(group.head.name for group in table.groups):
            name = around.label(Role.POINT) or self._own_name()
        resolve = partial(self._resolve, calendar, around, choices)
        found = observe(table, Label(name, around.label(Role.PIT)), day, resolve, self._leave_out)
        if not len(found):
            self._tell(
                Weight.LEFT_OUT,
                _("The table has no values. If they are formulas, open the file in Excel and save it again."),
                key_places[:1],
            )
            return
        signs = {
            way: sign for label in found.labels[:50] for way, sign in signs_in(label.heading).items()
        } | around.signs()
        closing = None if table.closing_total is None else sheet.numbers[:, table.closing_total]
        said = around.unit(), signs, around.weather(), around.stage(), around.limits()
        report.extracts.append(
            Extract(sheet.name, form, choices, self._is_wanted, found, titles, *said, closing, key_places)
        )

    def _resolve(
        self,
        calendar: Calendar,
        around: Surroundings,
        choices: Choices,
        stamps: Sequence[Stamp],
        place: Place,
    ) -> list[datetime]:
        """A date given by the user settles the one date of a table, and never replaces a run of them."""
        try:
            return calendar.resolve(stamps, around, choices.day_first, place)
        except Question:
            if not choices.date or len({(stamp.month, stamp.day) for stamp in stamps}) > 1:
                raise
            return [datetime.combine(choices.date, stamp.clock) for stamp in stamps]

    def _own_name(self) -> str:
        """A sheet of one point, such as an inclinometer, is named for it."""
        for name in (self._sheet.name, self._report.path.stem):
            code = re.search(r"[A-Za-z]+-?\d+(?:-\d+)*", name)
            if name and not says("not_a_pit", name) and code:
                return clean_name(name if name.isascii() and len(name) < 16 else code[0])
        raise Question(
            _("The table does not say which point it is for. Name the sheet after the point."), "marks"
        )

    def _leave_out(self, reason: str, places: Sequence[Place]) -> None:
        if places:
            self._left_out[reason] += places

    def _tell(self, weight: Weight, text: str, places: Sequence[Place] = ()) -> None:
        finding = Finding(weight, self._sheet.name, text, tuple(places))
        if self._is_wanted and finding not in self._report.findings:
            self._report.findings.append(finding)

    def _list_what_is_left(self) -> None:
        sheet = self._sheet
        if not self._is_wanted:
            if not self._report.request.only_sheets and sheet.filled.any():
                reason = _("The sheet is hidden.") if sheet.hidden else _("The sheet was set aside.")
                self._report.findings.append(Finding(Weight.LEFT_OUT, sheet.name, reason))
        elif self._question:
            self._report.findings.append(self._question.about(sheet.name))
        elif self.tables:
            loose = ~np.isnan(sheet.numbers)
            loose[: min(table.band.stop for table in self.tables)] = False
            for table in self.tables:
                loose[table.band.start : table.band.stop] = False
                loose[np.ix_(table.rows, table.understood)] = False
            self._leave_out(
                _("These figures are in no row or column of readings."),
                [(row, column) for row, column in np.argwhere(loose).tolist()],
            )
        elif not self.site_heading and sheet.filled.any():
            self._tell(Weight.LEFT_OUT, _("No table of readings was found."))
        for reason, places in self._left_out.items():
            self._tell(Weight.LEFT_OUT, reason, places)
