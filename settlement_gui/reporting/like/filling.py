"""Turns an earlier report into today's, and says what is left for the engineer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import verdict, wording, works
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import labelled
from settlement_gui.reporting.entries import Entry
from settlement_gui.reporting.like import formulas, leftovers
from settlement_gui.reporting.like.dates import redated_name
from settlement_gui.reporting.like.figures import DAILY
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.labels import Day, Labels, untouched
from settlement_gui.reporting.like.rows import TableFiller, with_further_columns
from settlement_gui.reporting.like.workbook import MAIN, Address, Content, Workbook, splice_runs

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_MOST_LISTED = 12
_FORMULA_TOLERANCE = 0.0051  # of the limit's unit: a formula may round to a hundredth


@dataclass(frozen=True)
class Filled:
    data: bytes
    old_day: date
    number: str  # of the report, if the form has one
    given: Sequence[tuple[FormRow, Entry | None]]  # what each row must read back as
    notes: Sequence[str]  # what was not filled, and what to look at


def one_day_tables(tables: Sequence[FormTable]) -> list[FormTable]:
    """A history beside the day's form is left alone. A workbook that is only history is no form."""
    daily = [table for table in tables if len(table.days) == 1]
    days_of_points = {(row.point_id, table.day) for table in daily for row in table.rows}
    if not daily or len(days_of_points) > len({point_id for point_id, _day in days_of_points}):
        raise Refusal(_("The form must be one day's report, and this workbook holds several days."))
    return daily


def filled_form(book: Workbook, tables: Sequence[FormTable], situation: Situation) -> Filled:
    return _Filling(book, tables, situation).finish()


class _Filling:
    def __init__(self, book: Workbook, tables: Sequence[FormTable], situation: Situation) -> None:
        self._book = book
        self._situation = situation
        self._notes: list[str] = []
        daily = one_day_tables(tables)
        histories = {table.sheet for table in tables} - {table.sheet for table in daily}
        self._note(
            _("These sheets hold several days, and were left as they were: {places}."), sorted(histories)
        )
        for address, result in formulas.results(book).items():
            if book.value(address) is None:  # the program that saved it stores no results
                book.put(address, result)
        self._in_tables = {
            address for table in tables for row in table.rows for address in row.cells.values()
        }
        self._unknown: list[Address] = []
        self._tables = [self._widened(table) for table in daily]
        self._outside = {
            address: value
            for address, value in book.constants().items()
            if address not in self._in_tables and address.sheet not in histories
        }
        self._fillers = [TableFiller(book, table, situation) for table in self._tables]
        if not any(entry for filler in self._fillers for _row, entry in filler.given):
            raise Refusal(_("None of the form's points was read on {day}.").format(day=situation.brief.last))

    def _note(self, message: str, places: Iterable[object]) -> None:
        if names := list(dict.fromkeys(map(str, places))):
            self._notes.append(message.format(places=wording.series_of(names, _MOST_LISTED)))

    def _widened(self, table: FormTable) -> FormTable:
        table, fixed, unknown = with_further_columns(self._book, table, self._in_tables)
        self._in_tables |= {
            *fixed,
            *unknown,
            *table.column(Field.PREVIOUS_CHANGE),
            *table.column(Field.STATE),
        }
        self._unknown += unknown
        return table

    def finish(self) -> Filled:
        book = self._book
        old = [
            (table, field, leftovers.figures_of(book, table, field))
            for table in self._tables
            for field in DAILY
        ]
        self._write_rows()
        labels = {name: self._labels_of(name) for name in book.sheets}
        for sheet_labels in labels.values():
            sheet_labels.rewrite()
        first = labels[self._tables[0].sheet]
        floating = self._rewrite_floating_texts(first)
        self._settle_formulas()
        changes = [
            leftovers.column_change(book, table, field, figures) for table, field, figures in old if figures
        ]
        self._refuse_leftovers(changes, labels.values(), floating)
        for address, result in formulas.results(book).items():
            book.put(address, result)
        formulas.refresh_charts(book)
        formulas.recalculate_on_opening(book)
        self._rename_sheets()
        self._list_the_rest(labels.values())
        number = next((sheet_labels.number for sheet_labels in labels.values() if sheet_labels.number), "")
        given = [pair for filler in self._fillers for pair in filler.given]
        return Filled(book.to_bytes(), max(table.day for table in self._tables), number, given, self._notes)

    def _write_rows(self) -> None:
        book = self._book
        names = {row.name for table in self._tables for row in table.rows}
        withdrawn = {
            address[:2]
            for address, value in self._outside.items()
            if value in names and book.is_withdrawn(address)
        }
        rivals = [address for address in self._outside if address[:2] in withdrawn]
        self._note(_("Hidden or struck rows of the earlier day were emptied: {places}."), rivals)
        for address in [*rivals, *self._unknown]:
            book.put(address, None)
            self._outside.pop(address, None)
        for filler in self._fillers:
            for address, content in filler.wanted.items():
                book.put(address, content)

    def _labels_of(self, sheet: str) -> Labels:
        """A sheet with no table, such as a cover, speaks for the whole report."""
        situation = self._situation
        site = situation.site
        day = situation.brief.last
        pairs = list(zip(self._tables, self._fillers, strict=True))
        own = [(table, filler) for table, filler in pairs if table.sheet == sheet] or pairs
        old = max(table.day for table, _filler in own)
        point_ids = {row.point_id for table, _filler in own for row in table.rows}
        points = [point for point in situation.current_points if point.id in point_ids]
        pits = [site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in points)]
        times = [entry.time for _table, filler in own for _row, entry in filler.given if entry]
        previous = Counter(moment for _table, filler in own for moment in filler.previous_times).most_common(
            1
        )
        words = {
            "weather": works.weather_on(site, pits, day),
            "stage": works.work_stage(situation, pits),
            "verdict": situation.brief.verdict or self._conclusions(points),
        }
        now = max(times, default=datetime.combine(day, time()))
        today = Day(
            old,
            now,
            previous[0][0] if previous else None,
            self._step(old, points),
            situation.brief.number,
            words,
        )
        return Labels(
            self._book,
            today,
            {address: value for address, value in self._outside.items() if address.sheet == sheet},
        )

    def _conclusions(self, points: Sequence[Point]) -> str:
        groups = by_item(points)
        return wording.sentences(
            labelled(item.label if len(groups) > 1 else "", verdict.item_conclusion(self._situation, group))
            for item, group in groups.items()
        )

    def _step(self, old: date, points: Sequence[Point]) -> int:
        """How many surveys today's is after the form's."""
        day = self._situation.brief.last
        if day < old:
            raise Refusal(
                _("The form is of {old}, which is later than {day}. Choose an earlier report.").format(
                    old=old, day=day
                )
            )
        tracks = (self._situation.site.track(point.id).time for point in points)
        days = {other for times in tracks for other in times.astype("datetime64[D]").tolist()}
        return sum(old < other <= day for other in {*days, day})

    def _rewrite_floating_texts(self, labels: Labels) -> dict[str, str | float]:
        """Text boxes, charts' titles, and page headers and footers. Returns those that no label explained."""
        book = self._book
        groups = [
            list(paragraph.iter(f"{_DRAWING}t"))
            for folder in ("xl/drawings", "xl/charts")
            for tree in book.trees_in(folder)
            for paragraph in tree.iter(f"{_DRAWING}p")
        ]
        groups += [
            [line] for sheet in book.sheets.values() for line in sheet.iterfind(f"{MAIN}headerFooter/*")
        ]
        texts: dict[str, str | float] = {}
        for runs in filter(None, groups):
            text = "".join(run.text or "" for run in runs)
            splices = labels.splices(text)
            splice_runs(runs, splices)
            texts[_("the text “{text}”").format(text=text[:30])] = untouched(text, splices)
        return texts

    def _settle_formulas(self) -> None:
        """A formula stays if it gives today's figure. One that cannot, as for a covered point, gives way to it."""
        book = self._book
        replaced = []
        while wrong := list(self._wrong_formulas(formulas.results(book))):
            for address, content in wrong:
                formulas.remove_formula(book, address)
                book.put(address, content)
                replaced.append(address)
        self._note(
            _("These formulas could not give today's figure, and were replaced by it: {places}."), replaced
        )

    def _wrong_formulas(self, results: dict[Address, Content]) -> Iterator[tuple[Address, Content]]:
        """The first of each row, since the rest may only be following it."""
        for table, filler in zip(self._tables, self._fillers, strict=True):
            tolerance = _FORMULA_TOLERANCE / 1000 if table.item.is_limited_by_change else _FORMULA_TOLERANCE
            for row in table.rows:
                for field in (Field.TIME, Field.LEVEL, Field.PREVIOUS_LEVEL, Field.PREVIOUS_TOTAL, *DAILY):
                    address = row.cells.get(field)
                    if address not in results or address not in filler.wanted:
                        continue
                    wanted = filler.wanted[address]
                    result = results[address]
                    is_unread = not isinstance(wanted, float) and isinstance(result, str)  # its own mark
                    if not is_unread and not formulas.agree(
                        result, wanted, tolerance / abs(table.factors.get(field, 1))
                    ):
                        yield address, wanted
                        break

    def _refuse_leftovers(
        self,
        changes: Sequence[leftovers.ColumnChange],
        labels: Iterable[Labels],
        floating: dict[str, str | float],
    ) -> None:
        rest = {}
        for sheet_labels in labels:
            rest |= sheet_labels.untouched
        updated = leftovers.update_statistics(self._book, rest, changes)
        texts = {str(address): value for address, value in rest.items() if address not in updated}
        if found := [
            f"{place} ({figure})" for place, figure in leftovers.left_standing(texts | floating, changes)
        ]:
            message = _(
                "The report was not written, because figures of the earlier day would be left standing: {places}. "
                "Clear them in a copy of the form, or make them formulas."
            )
            raise Refusal(message.format(places=wording.series_of(found, _MOST_LISTED)))
        decimals = [
            place for place, value in texts.items() if isinstance(value, float) and not value.is_integer()
        ]
        self._note(_("These figures are outside the tables, and were left as they were: {places}."), decimals)

    def _rename_sheets(self) -> None:
        for sheet, old in {table.sheet: table.day for table in self._tables}.items():
            name = redated_name(sheet, old, self._situation.brief.last)
            if name not in self._book.sheets:
                formulas.rename_sheet(self._book, sheet, name)

    def _list_the_rest(self, labels: Iterable[Labels]) -> None:
        situation = self._situation
        book = self._book
        given = [pair for filler in self._fillers for pair in filler.given]
        written = {entry for _row, entry in given if entry}
        point_ids = {row.point_id for row, _entry in given}
        pit_ids = {
            situation.site.points[point_id].pit_id for point_id in point_ids & situation.site.points.keys()
        }
        read = [
            point
            for point in situation.current_points
            if point.pit_id in pit_ids and situation.was_read(point)
        ]
        if new := [point for point in read if point.id not in point_ids]:
            names = wording.named_by_item(situation, new, 10 * _MOST_LISTED)
            self._notes.append(_("Read today, but with no row in the form: {places}.").format(places=names))
        partly = [
            point.name
            for point in read
            if point.id in point_ids
            and any(
                entry.status is Status.OK and entry not in written for entry in situation.entries[point.id]
            )
        ]
        self._note(_("Read at more times or depths than the form has rows for: {places}."), partly)
        self._note(
            _("No reading today, and marked so: {places}."), (row.name for row, entry in given if not entry)
        )
        corrected = (row.name for row, entry in given if entry and entry.correction)
        self._note(_("Given as reported, without the project's correction: {places}."), corrected)
        wanted = [pair for filler in self._fillers for pair in filler.wanted.items()]
        remarks = {address for table in self._tables for address in table.column(Field.REMARK)}
        blanks = [address for address, content in wanted if content is None and address not in remarks]
        blanks += [*self._unknown, *(address for sheet_labels in labels for address in sheet_labels.blanked)]
        self._note(_("The project has nothing for these cells, so they are blank: {places}."), blanks)
        cleared = (address for filler in self._fillers for address in filler.cleared_remarks)
        self._note(_("The earlier day's remarks were cleared: {places}."), cleared)
        if not situation.brief.verdict:
            verdicts = (address for sheet_labels in labels for address in sheet_labels.verdicts)
            self._note(
                _("The verdict is a draft from the data, to be read before signing: {places}."), verdicts
            )
        unworked = [
            address
            for address in book.cells
            if book.formula(address) is not None and book.value(address) is None
        ]
        self._note(_("These formulas have no result until Excel opens the file: {places}."), unworked)
