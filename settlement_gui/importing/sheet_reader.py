"""Reads one sheet into extracts, and lists whatever in it is left out."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.choices import Choices, Request
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.forms import Forms, fingerprint, form_of, remembered_marks
from settlement_gui.importing.layout.latest_dates import with_latest_dates
from settlement_gui.importing.layout.observations import Label
from settlement_gui.importing.layout.observing import observe
from settlement_gui.importing.layout.point_names import PointNames
from settlement_gui.importing.layout.strays import require_no_readings, require_no_strays
from settlement_gui.importing.layout.sums import adds_up
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.layout.table_words import (
    date_over_columns,
    item_of_points,
    sign_notes_inside,
    ways_inside,
    words_down_the_side,
)
from settlement_gui.importing.layout.tables import SheetTable, TableOutline, find_tables
from settlement_gui.importing.meaning.calendar import Calendar
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.meaning.legends import Convention, legend_in, limit_lines_in
from settlement_gui.importing.native.export import export_table
from settlement_gui.importing.native.site_workbook import SiteHeading, SiteRows, read_site_sheet, site_heading
from settlement_gui.importing.places import NO_CELLS, Cells, Flags, Place
from settlement_gui.importing.words.dates import WrittenDate
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says

RawFinder = Callable[[Sheet], object]  # gives a sheet's raw observations, if that is what it holds
_CORNER_ROWS = 3  # within which a sheet says that it holds no readings


class FileContext(NamedTuple):
    """What the rest of the file says."""

    name: str
    calendar: Calendar
    covers: Sequence[Surroundings]
    is_one_day: bool  # going by the sheets' names
    tables: Sequence[SheetTable]  # of readings, in any sheet


class SheetNumbers(NamedTuple):
    """Where a sheet has numbers, each of which must be accounted for."""

    is_number: Flags
    outlines: Sequence[TableOutline]
    struck_count: int
    is_read_whole: bool  # as a sheet of the site workbook, or of raw observations


class SheetReader:
    """Finds the tables when made, since every sheet's must be known before any is dated."""

    def __init__(
        self, sheet: Sheet, request: Request, forms: Forms, is_wanted: bool, find_raw: RawFinder
    ) -> None:
        self.sheet = sheet
        self.extracts: list[Extract] = []
        self.site_rows: list[SiteRows] = []
        self.raws: list[object] = []
        self.findings: list[Finding] = []
        self.legend: dict[Item, Convention] = {}
        self.limit_lines: list[str] = []
        self.forms_met: dict[str, Choices] = {}
        self._forms = forms
        self._request = request
        self._choices = request.for_sheet(sheet.name)
        self._is_wanted = is_wanted and not self._choices.skip
        self._question: Question | None = None
        self.tables: list[SheetTable] = []
        self._site_heading: SiteHeading | None = None
        try:
            self._find_tables(find_raw)
        except Question as question:
            self._question = question
        self.surroundings = Surroundings.of_tables(sheet, self.tables)
        self._point_names = PointNames(sheet.name, self.surroundings)

    def _find_tables(self, find_raw: RawFinder) -> None:
        sheet = self.sheet
        if marks := self._choices.marks or remembered_marks(sheet, self._forms):
            if 0 < marks.first_row <= sheet.height and self._is_wanted:
                self.forms_met[fingerprint(*sheet.row(marks.first_row - 1))] = Choices(marks=marks)
            self.tables = find_tables(sheet, marks)
        elif exact := export_table(sheet):
            self.tables = [exact]
        elif raw := self._is_wanted and not self._choices.columns and find_raw(sheet):
            self.raws.append(raw)
        elif heading := site_heading(sheet):
            self._site_heading = heading
        elif not self._says_it_has_no_readings:
            self.tables = self._with_columns_corrected(with_latest_dates(sheet, find_tables(sheet)))
            require_no_strays(sheet, self.tables)

    @property
    def _says_it_has_no_readings(self) -> bool:
        corner = self.sheet.decoded(self.sheet.codes[:_CORNER_ROWS, :1].ravel())
        return any(says("not_readings", str(cell)) for cell in (self.sheet.name, *corner))

    def _with_columns_corrected(self, tables: list[SheetTable]) -> list[SheetTable]:
        """By the user now, or by what the project remembers of the form."""
        columns = self._choices.columns
        if not columns and any(choices.columns for choices in self._forms.values()):
            forms = map(partial(form_of, self._forms), tables, Surroundings.of_tables(self.sheet, tables))
            columns = next(filter(None, (self._forms.get(form, Choices()).columns for form in forms)), None)
        return find_tables(self.sheet, roles=columns) if columns else tables

    @property
    def is_cover(self) -> bool:
        return not (self._site_heading or self.raws) and all(table.is_tentative for table in self.tables)

    @cached_property
    def whole(self) -> Surroundings:
        return Surroundings.of_cover(self.sheet)

    def numbers(self) -> SheetNumbers:
        sheet = self.sheet
        outlines = [table.outline for table in self.tables if self._is_wanted]
        struck_count = sum(isinstance(cell, float) for cell in sheet.struck.values())
        return SheetNumbers(sheet.is_number, outlines, struck_count, bool(self.site_rows or self.raws))

    def read(self, context: FileContext) -> None:
        try:
            if self._site_heading and self._is_wanted:
                resolve = partial(_resolve, context.calendar, self.whole, self._choices)
                self.site_rows.append(
                    read_site_sheet(self.sheet, self._site_heading, resolve, self._leave_out)
                )
            for table, around in zip(self.tables, self.surroundings, strict=True):
                try:
                    self._read_table(table, around, context)
                except Question:
                    if not table.is_tentative:
                        raise
            if self.is_cover and not (self.extracts or self._question or self._says_it_has_no_readings):
                require_no_readings(self.sheet, context.tables)
        except Question as question:
            self._question = question
        if self.is_cover and self._is_wanted:
            self.legend = legend_in(self.sheet)
            self.limit_lines = limit_lines_in(self.sheet) or self.whole.all_limit_lines()
        self._list_what_is_left()

    def _read_table(self, table: SheetTable, around: Surroundings, context: FileContext) -> None:
        form = form_of(self._forms, table, around)
        remembered = self._forms.get(form, Choices())
        choices = self._choices.over(remembered)
        if choices.skip and not self._request.only_sheets:
            self._is_wanted = False
        if self._is_wanted or self._choices.skip:
            self.forms_met[form] = Choices(day_first=context.calendar.proven_day_first)

        try:
            day, date_cell, date_evidence = self._day(table, around, choices, context)
        except Question:
            if table.is_blank:  # a form for the next survey
                return
            raise
        is_named = Role.POINT in table.keys or any(group.head.name for group in table.groups)
        whole = Label("" if is_named else self._point_names.of(around, context.name), around.pit())
        found = observe(
            table, whole, day, partial(_resolve, context.calendar, around, choices), self._leave_out
        )
        if not len(found):
            if not table.is_tentative:
                reason = _(
                    "The table has no values. If they are formulas, open the file in Excel and save it again."
                )
                self._leave_out(reason, Cells.of([(int(table.rows[0]), table.figure_columns[0])]))
            return
        heads = [around, *(cover for cover in context.covers if _is_of_day(cover, day))]
        closing = table.closing_total
        named = (*item_of_points(table, around), *around.descriptions, self.sheet.name, context.name)
        titles = tuple(sorted(named, key=partial(says, "sentence")))  # a remark goes last
        own_item = self._request.by_sheet.get(self.sheet.name, Choices()).item or not self._choices.item
        extract = Extract(
            sheet=self.sheet.name,
            form=form,
            outline=table.outline,
            look=self.sheet.look,
            observations=found,
            choices=choices,
            is_wanted=self._is_wanted,
            is_singled_out=bool(own_item or (self._request.only_sheets and self.sheet.name)),
            is_exact=table.is_exact,
            is_tentative=table.is_tentative,
            is_reissue=any(says("reissue", title) for title in titles),
            titles=() if table.is_exact else titles,
            other_texts=[
                words_down_the_side(table),
                [text for text in around.head_texts() if says("monitoring", text) and around.is_alone],
                [text for cover in context.covers for text in cover.descriptions if says("monitoring", text)],
            ],
            notes=around.notes(),
            unit="" if table.is_exact else self._unit(around, context),
            initial_level=np.nan if is_named else around.initial_level(),
            sign_note="。".join(filter(None, [*sign_notes_inside(table), around.sign_note()])),
            ways=ways_inside(table),
            adds_up=adds_up(table),
            date_cell=date_cell,
            date_evidence=date_evidence,
            weather=next(filter(None, (head.weather() for head in heads)), None),
            stage=next(filter(None, (head.stage() for head in heads)), ""),
            limit_lines=around.limit_lines(),
            lines_above=[*around.lines_above(), self.sheet.name, context.name],
            closing_total=self.sheet.numbers[:, closing.index] if closing else None,
        )
        self.extracts.append(extract)

    def _day(
        self, table: SheetTable, around: Surroundings, choices: Choices, context: FileContext
    ) -> tuple[datetime | None, Place | None, Evidence]:
        """The date of a table that has none in its rows or columns, and the cell of a table's one date."""
        if Role.TIME in table.keys:
            return choices.date, None, Evidence.CELLS
        if all(group.head.stamp for group in table.groups):
            return choices.date, date_over_columns(table), Evidence.HEADING
        if choices.date:
            return choices.date, next((dated.place for dated in around.dates), None), Evidence.USER
        day, place = context.calendar.date_of(self.sheet, around, choices.day_first)
        named = context.calendar.named_near(day)
        if named and place and named.date() != day.date() and context.is_one_day and around.is_alone:
            text = _("The file is named for {named} but is dated {dated}.").format(
                named=named.date(), dated=day.date()
            )
            self._tell(Weight.WARNING, text, Cells.of([place]), option="date")
        return day, place, Evidence.TITLE if place else Evidence.FILE

    def _unit(self, around: Surroundings, context: FileContext) -> str:
        unusual = (head.unusual_unit() for head in (around, *context.covers))
        return around.unit(self.sheet.name, context.name) or next(filter(None, unusual), "")

    def _leave_out(self, reason: str, cells: Cells) -> None:
        if len(cells):
            self._tell(Weight.LEFT_OUT, reason, cells, is_of_readings=True)

    def _tell(self, weight: Weight, text: str, cells: Cells = NO_CELLS, **more: Any) -> None:
        if self._is_wanted:
            self.findings.append(Finding(weight, self.sheet.name, text, cells, **more))

    def _list_what_is_left(self) -> None:
        sheet = self.sheet
        if not sheet.filled.any():
            return
        if not self._is_wanted:
            if not self._request.only_sheets:
                reason = _("The sheet is hidden.") if sheet.is_hidden else _("The sheet was set aside.")
                self.findings.append(Finding(Weight.LEFT_OUT, sheet.name, reason))
        elif self._question:
            self.findings.append(self._question.about(sheet.name))
        elif self.is_cover and not self.extracts:
            self.forms_met[fingerprint(sheet.name)] = Choices()  # so that a sheet that is new gets a look
            if self.legend:
                self._tell(
                    Weight.NOTE, _("This is a legend. Its signs and units serve the files imported with it.")
                )
            else:
                weight = Weight.NOTE if self._says_it_has_no_readings else Weight.LEFT_OUT
                self._tell(weight, _("No table of readings was found."))
        if sheet.struck and self.tables:
            self._tell(Weight.LEFT_OUT, _("This is struck through."), Cells.of(sheet.struck))


def _is_of_day(cover: Surroundings, day: datetime | None) -> bool:
    stamps = (dated.stamp for dated in cover.dates)
    return day is not None and any((stamp.month, stamp.day) == (day.month, day.day) for stamp in stamps)


def _resolve(
    calendar: Calendar, around: Surroundings, choices: Choices, stamps: Sequence[WrittenDate], place: Place
) -> list[datetime]:
    """A date given by the user settles the one date of a table, and never replaces a run of them."""
    try:
        return calendar.resolve(stamps, around, choices.day_first, place)
    except Question:
        if not choices.date or len({(stamp.month, stamp.day) for stamp in stamps}) > 1:
            raise
        return [datetime.combine(choices.date, stamp.clock) for stamp in stamps]
