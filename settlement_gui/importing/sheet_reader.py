"""Reads one sheet into extracts, and lists whatever in it is left out."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.importing.calendar import Calendar
from settlement_gui.importing.dates import Stamp, stamp_of
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Choices, Finding, Place, Question, Request, Weight
from settlement_gui.importing.forms import Forms, fingerprint, remembered_marks
from settlement_gui.importing.observations import Indices, Label
from settlement_gui.importing.observing import observe
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.sign_notes import Signs, signs_in
from settlement_gui.importing.site_workbook import SiteRows, read_site_sheet, site_heading
from settlement_gui.importing.surroundings import Surroundings
from settlement_gui.importing.tables import Table, find_tables
from settlement_gui.importing.text import clean_name, code_in
from settlement_gui.importing.vocabulary import REMARKS, Role, pattern, says

_MOST_HIGHLIGHTED_ROWS = 2000
_MOST_SEARCHED_REMARKS = 200
_LONGEST_NAME = 16


class FileContext(NamedTuple):
    """What the rest of the file says."""

    name: str
    calendar: Calendar
    covers: Sequence[Surroundings]
    is_one_day: bool  # going by the sheets' names


class SheetReader:
    """Finds the tables when made, since every sheet's must be known before any is dated."""

    def __init__(self, sheet: Sheet, request: Request, forms: Forms, is_wanted: bool) -> None:
        self.sheet = sheet
        self.extracts: list[Extract] = []
        self.site_rows: list[SiteRows] = []
        self.findings: list[Finding] = []
        self.forms_met: dict[str, Choices] = {}
        self._forms, self._choices = forms, request.for_sheet(sheet.name)
        self._is_by_name = bool(request.only_sheets)
        self._is_wanted = is_wanted and not self._choices.skip
        self._left_out: dict[str, list[Place]] = defaultdict(list)
        self._question: Question | None = None
        self._tables: list[Table] = []

        marks = self._choices.marks or remembered_marks(sheet, forms)
        self._site_heading = None if marks else site_heading(sheet)
        if marks and 0 < marks.first_row <= len(sheet.cells) and self._is_wanted:
            self.forms_met[fingerprint(*sheet.cells[marks.first_row - 1])] = Choices(marks=marks)
        corner = (cell for row in sheet.cells[:3] for cell in row[:1] if isinstance(cell, str))
        if marks or not (self._site_heading or any(says("not_readings", text) for text in corner)):
            try:
                self._tables = find_tables(sheet, marks)
            except Question as question:
                self._question = question
        self.surroundings = Surroundings.of_each(sheet, self._tables)

    @property
    def is_cover(self) -> bool:
        return not self._tables and not self._site_heading

    @cached_property
    def whole(self) -> Surroundings:
        return Surroundings.of_cover(self.sheet)

    def read(self, context: FileContext) -> None:
        try:
            if self._site_heading and self._is_wanted:
                resolve = partial(_resolve, context.calendar, self.whole, self._choices)
                self.site_rows.append(
                    read_site_sheet(self.sheet, self._site_heading, resolve, self._leave_out)
                )
            for table, around in zip(self._tables, self.surroundings, strict=True):
                self._read_table(table, around, context)
        except Question as question:
            self._question = question
        self._list_what_is_left()

    def _read_table(self, table: Table, around: Surroundings, context: FileContext) -> None:
        form = _form(table, around)
        choices = self._choices.over(self._forms.get(form, Choices()))
        if choices.skip and not self._is_by_name:
            self._is_wanted = False
        if self._is_wanted or self._choices.skip:
            self.forms_met[form] = Choices(day_first=context.calendar.proven_day_first)

        day, day_place = self._day(table, around, choices, context)
        is_named = Role.POINT in table.keys or any(group.head.name for group in table.groups)
        whole = Label("" if is_named else self._own_name(around, context), around.pit())
        found = observe(
            table, whole, day, partial(_resolve, context.calendar, around, choices), self._leave_out
        )
        if not len(found):
            reason = _(
                "The table has no values. If they are formulas, open the file in Excel and save it again."
            )
            self._leave_out(reason, [(table.rows[0], table.figure_columns[0])])
            return
        heads = [around, *(cover for cover in context.covers if _is_of_day(cover, day))]
        closing = table.closing_total
        extract = Extract(
            sheet=self.sheet.name,
            form=form,
            choices=choices,
            is_wanted=self._is_wanted,
            is_export=table.is_export,
            observations=found,
            columns={column.index: column for column in table.columns},
            titles=[*around.titles, self.sheet.name, context.name],
            notes=around.notes(),
            unit=around.unit(),
            signs=_signs_inside(table) | around.signs(),
            weather=next(filter(None, (head.weather() for head in heads)), None),
            stage=next(filter(None, (head.stage() for head in heads)), ""),
            limits=around.limits(),
            closing_total=self.sheet.numbers[:, closing.index] if closing else None,
            key_places=_key_places(table, day_place),
        )
        self.extracts.append(extract)

    def _day(
        self, table: Table, around: Surroundings, choices: Choices, context: FileContext
    ) -> tuple[datetime | None, Place | None]:
        """The date of a table that has none in its rows or columns."""
        if choices.date or Role.TIME in table.keys or all(group.head.stamp for group in table.groups):
            return choices.date, None
        day, place = context.calendar.date_of(self.sheet, around, choices.day_first)
        named = context.calendar.named_day
        if named and place and named.date() != day.date() and context.is_one_day and len(around.gaps) == 2:
            message = _("The file is named for {named} but is dated {dated}.")
            self._tell(
                Weight.WARNING, message.format(named=named.date(), dated=day.date()), [place], option="date"
            )
        return day, place

    def _own_name(self, around: Surroundings, context: FileContext) -> str:
        """A table of one point, such as an inclinometer, is named for it somewhere."""
        in_title, in_sheet = _name_in_titles(around), _name_in(self.sheet.name)
        nearest = (in_title or in_sheet) if self._has_several_titles else (in_sheet or in_title)
        if name := around.point() or nearest or _name_in(context.name):
            return name
        raise Question(
            _("The table does not say which point it is for. Name the sheet after the point."), "marks"
        )

    @cached_property
    def _has_several_titles(self) -> bool:
        return len(set(map(_name_in_titles, self.surroundings))) > 1

    def _leave_out(self, reason: str, places: Sequence[Place]) -> None:
        if places:
            self._left_out[reason] += places

    def _tell(self, weight: Weight, text: str, places: Sequence[Place] = (), **more: Any) -> None:
        if self._is_wanted:
            self.findings.append(Finding(weight, self.sheet.name, text, tuple(places), **more))

    def _list_what_is_left(self) -> None:
        sheet = self.sheet
        if not sheet.filled.any():
            return
        if not self._is_wanted:
            if not self._is_by_name:
                reason = _("The sheet is hidden.") if sheet.hidden else _("The sheet was set aside.")
                self.findings.append(Finding(Weight.LEFT_OUT, sheet.name, reason))
        elif self._question:
            self.findings.append(self._question.about(sheet.name))
        elif self.is_cover:
            self._tell(Weight.LEFT_OUT, _("No table of readings was found."))
            self.forms_met[fingerprint(sheet.name)] = Choices()  # so that a sheet that is new gets a look
        elif loose := self._loose_figures():
            self._tell(Weight.LEFT_OUT, _("These figures are in no row or column of readings."), loose)
        for reason, places in self._left_out.items():
            self._tell(Weight.LEFT_OUT, reason, places, is_of_readings=True)

    def _loose_figures(self) -> list[Place]:
        is_loose = self.sheet.is_number.copy()
        is_loose[: min((table.band.stop for table in self._tables), default=len(is_loose))] = False
        for table in self._tables:
            is_loose[[*table.band, *table.shared_rows.values()]] = False
            is_loose[np.ix_(table.rows, table.understood)] = False
        return [(row, column) for row, column in np.argwhere(is_loose).tolist()]


def _form(table: Table, around: Surroundings) -> str:
    cells = table.sheet.cells
    first_name = cells[table.rows[0]][table.keys[Role.POINT]] if Role.POINT in table.keys else ""
    headings = (cells[row][column] for row in table.band for column in table.span)
    return fingerprint(table.sheet.name, *around.titles[:1], first_name, *headings)


def _key_places(table: Table, day_place: Place | None) -> Indices:
    """The row and column of each heading, each key cell and the date."""
    corner = table.band.start, table.span.start
    headings = (
        np.argwhere(table.sheet.filled[corner[0] : table.band.stop, corner[1] : table.span.stop]) + corner
    )
    rows = np.array(table.rows[:_MOST_HIGHLIGHTED_ROWS])
    keys = (np.column_stack((rows, np.full_like(rows, column))) for column in table.keys.values())
    return np.vstack([headings, *keys, *([day_place] if day_place else [])])


def _signs_inside(table: Table) -> Signs:
    """A note may stand in a heading, or among the remarks."""
    texts = [text for column in table.columns for text in column.texts]
    for column in (each.index for each in table.columns if each.role in REMARKS):
        written = np.flatnonzero(table.sheet.filled[table.rows, column])[:_MOST_SEARCHED_REMARKS]
        texts += [str(table.sheet.cells[table.rows[each]][column]) for each in written]
    return {way: sign for text in dict.fromkeys(texts) for way, sign in signs_in(text).items()}


def _is_of_day(cover: Surroundings, day: datetime | None) -> bool:
    return day is not None and any(
        (each.stamp.month, each.stamp.day) == (day.month, day.day) for each in cover.dates
    )


def _name_in(text: str) -> str:
    """A point's name in that of a sheet or a file."""
    if hole := pattern("numbered_hole").search(text):
        return clean_name(code_in(text) or hole[0])
    if says("not_a_pit", text) or not code_in(text) or stamp_of(code_in(text), bare=True):
        return ""
    return clean_name(text) if text.isascii() and len(text) < _LONGEST_NAME else code_in(text)


def _name_in_titles(around: Surroundings) -> str:
    titles = (
        title for title in around.titles[:2] if not says("standard_number", title) and not stamp_of(title)
    )
    return next(filter(None, map(code_in, titles)), "")


def _resolve(
    calendar: Calendar, around: Surroundings, choices: Choices, stamps: Sequence[Stamp], place: Place
) -> list[datetime]:
    """A date given by the user settles the one date of a table, and never replaces a run of them."""
    try:
        return calendar.resolve(stamps, around, choices.day_first, place)
    except Question:
        if not choices.date or len({(stamp.month, stamp.day) for stamp in stamps}) > 1:
            raise
        return [datetime.combine(choices.date, stamp.clock) for stamp in stamps]
