"""Turns an earlier report into today's."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial

from settlement_gui.domain.alert import State
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import verdict, wording, works
from settlement_gui.reporting.content.columns import NOT_READ
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import labelled
from settlement_gui.reporting.entries import FormEntry
from settlement_gui.reporting.like import formulas, leftovers, notes
from settlement_gui.reporting.like.columns import further_columns
from settlement_gui.reporting.like.dates import redated_name
from settlement_gui.reporting.like.figures import DAILY
from settlement_gui.reporting.like.form import Field, FormRow, FormTable, whole_items
from settlement_gui.reporting.like.labels import Day, Labels, untouched
from settlement_gui.reporting.like.rows import TableFiller
from settlement_gui.reporting.like.unexplained import UNKNOWN, Unexplained
from settlement_gui.reporting.like.workbook import Address, Content, Splice, Workbook, splice_runs

# In a row's formulas, each of these may follow those before it.
_IN_ORDER_OF_WORKING = (Field.TIME, Field.PREVIOUS_TIME, Field.INTERVAL, Field.LEVEL, Field.PREVIOUS_LEVEL)


@dataclass(frozen=True)
class Filled:
    data: bytes
    old_day: date
    number: str  # of the report, if the form has one
    given: Sequence[tuple[FormRow, FormEntry | None]]  # what each row must read back as
    left_standing: Sequence[str]  # figures of the earlier day, with which it must not be handed over
    notes: notes.Notes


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
        self._notes = notes.Notes()
        daily = one_day_tables(tables)
        histories = {table.sheet for table in tables} - {table.sheet for table in daily}
        self._notes.add(notes.HISTORIES, sorted(histories))
        worded = {address.sheet for address in book.constants()} - {table.sheet for table in tables}
        self._notes.add(notes.NO_READINGS, sorted(worded))
        in_tables = {address for table in tables for row in table.rows for address in row.cells.values()}
        self._further = []
        for table in daily:
            self._further.append(further_columns(book, table, in_tables))
            in_tables |= self._further[-1].cells
        self._tables = [further.table for further in self._further]
        self._fillers = [TableFiller(book, table, situation) for table in self._tables]
        self._outside = {
            address: value
            for address, value in book.constants().items()
            if address not in in_tables and address.sheet not in histories
        }
        self._unexplained = Unexplained(self._tables, self._outside)

    def finish(self) -> Filled:
        book = self._book
        holes = [hole for table in self._tables for hole in table.holes()]
        columns = [
            (table, field) for table in (*whole_items(self._tables), *self._tables, *holes) for field in DAILY
        ]
        old_figures = [leftovers.figures_of(book, *column) for column in columns]
        self._empty_withdrawn_rows()
        self._write_rows()
        labels = {name: self._labels_of(name) for name in book.sheets}
        for sheet_labels in labels.values():
            sheet_labels.rewrite()
        self._settle_formulas()
        self._write_further_columns()
        changes = [
            leftovers.ColumnChange(*column, old, leftovers.figures_of(book, *column))
            for column, old in zip(columns, old_figures, strict=True)
        ]
        rest = self._rewrite_floating_texts(labels[self._tables[0].sheet], changes)
        for sheet, sheet_labels in labels.items():
            rest |= self._rewrite_summaries(sheet_labels, leftovers.on_sheet_first(changes, sheet))
        self._settle_formulas()  # again, since one may have needed a figure that is now marked
        self._store_results()
        given = [pair for filler in self._fillers for pair in filler.given]
        self._notes.add_points(self._situation, given)
        self._note_labels(list(labels.values()))
        self._rename_sheets()
        numbers = (sheet_labels.number for sheet_labels in labels.values())
        return Filled(
            data=book.to_bytes(),
            old_day=max(table.day for table in self._tables),
            number=next(filter(None, numbers), ""),
            given=given,
            left_standing=list(leftovers.left_standing(rest, changes)),
            notes=self._notes,
        )

    # The tables

    def _empty_withdrawn_rows(self) -> None:
        """A hidden or struck row that a fresh one replaced would otherwise pass for a row of today."""
        names = {row.name for table in self._tables for row in table.rows}
        named = {address[:2] for address, value in self._outside.items() if value in names}
        lines = {
            address[:2]
            for address in self._outside
            if address[:2] in named and self._book.is_withdrawn(address)
        }
        rivals = [address for address in self._outside if address[:2] in lines]
        self._notes.add(notes.WITHDRAWN, rivals)
        for address in rivals:
            self._book.put(address, None)
            del self._outside[address]

    def _write_rows(self) -> None:
        for filler in self._fillers:
            worded = {*filler.table.column(Field.REMARK), *filler.table.column(Field.STATE)}
            for address, content in filler.wanted.items():
                if content is None and address not in worded and self._book.value(address) is not None:
                    self._notes.add(notes.BLANK, [address])
                if isinstance(content, float) and (unit := self._book.unit(address)):
                    content = f"{content:.15g}{unit}"
                self._book.put(address, content)
            self._notes.add(notes.CLEARED, filler.cleared_remarks)

    def _write_further_columns(self) -> None:
        book = self._book
        for further in self._further:
            for derived in further.derived:
                for address, content in derived.figures(book).items():
                    book.put(address, content)
            self._notes.add(notes.UNCHECKED, further.unchecked)
            for address in further.unknown:
                if book.value(address) is not None:
                    self._notes.add(notes.BLANK, [address])
                    book.put(address, None)

    def _settle_formulas(self) -> None:
        """A formula stays if it gives today's figure. One that fails for an unread point is taught to show a stroke."""
        book = self._book
        guarded = set()
        while wrong := list(self._wrong_formulas(formulas.results(book))):
            for address, content, result in wrong:
                if content == NOT_READ and result is None and address not in guarded:
                    formulas.guard_formula(book, address, NOT_READ)
                    guarded.add(address)
                else:
                    formulas.remove_formula(book, address)
                    book.put(address, content)
                    self._notes.add(notes.REPLACED, [address])

    def _wrong_formulas(self, results: dict[Address, Content]) -> Iterator[tuple[Address, Content, Content]]:
        """The first of each row, since the rest may only be following it. Each with what it should and does give."""
        for filler in self._fillers:
            table = filler.table
            rounded = [
                field
                for field in (Field.CHANGE, Field.RATE)
                if formulas.rounds(self._book, table.column(field))
            ]
            for row in table.rows:
                for field in (*_IN_ORDER_OF_WORKING, *DAILY):
                    address = row.cells.get(field)
                    if address not in results or address not in filler.wanted:
                        continue
                    wanted = filler.wanted[address]
                    may_round = field in rounded
                    if not formulas.gives(results[address], wanted, table.tolerance(field), may_round):
                        yield address, wanted, results[address]
                        break

    def _store_results(self) -> None:
        book = self._book
        for address, result in formulas.results(book).items():
            if result is None and formulas.is_from_elsewhere(book, address):
                continue
            book.put(address, result)
            if result is None:
                self._notes.add(notes.UNWORKED, [address])
        formulas.refresh_charts(book)
        formulas.recalculate_on_opening(book)

    # What stands around them

    def _labels_of(self, sheet: str) -> Labels:
        """A sheet with no table, such as a cover, speaks for the whole report."""
        situation = self._situation
        site = situation.site
        day = situation.brief.last
        fillers = [filler for filler in self._fillers if filler.table.sheet == sheet] or self._fillers
        old_day = max(filler.table.day for filler in fillers)
        point_ids = {point_id for filler in fillers for point_id in filler.table.point_ids}
        points = [point for point in situation.current_points if point.id in point_ids]
        pits = [site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in points)]
        times = [entry.time for filler in fillers for _row, entry in filler.given if entry]
        previous_times = Counter(moment for filler in fillers for moment in filler.previous_times)
        previous = max(previous_times, key=previous_times.__getitem__, default=None)
        today = Day(
            old=old_day,
            now=max(times, default=datetime.combine(day, time())),
            previous=previous,
            step=self._surveys_since(old_day, points),
            number=situation.brief.number,
            wording={
                "weather": works.weather_on(site, pits, day),
                "days_between": str((day - previous.date()).days) if previous else "",
                "stage": works.work_stage(situation, pits),
                "verdict": situation.brief.verdict or self._conclusions(points),
                "advice": situation.brief.advice or verdict.drafted_advice(situation, points),
            },
            is_normal=wording.worst_state(situation, points) is State.NORMAL,
        )
        cells = {address: value for address, value in self._outside.items() if address.sheet == sheet}
        return Labels(self._book, today, cells)

    def _conclusions(self, points: Sequence[Point]) -> str:
        groups = by_item(points)
        return wording.sentences(
            labelled(item.label if len(groups) > 1 else "", verdict.item_conclusion(self._situation, group))
            for item, group in groups.items()
        )

    def _surveys_since(self, old_day: date, points: Sequence[Point]) -> int:
        day = self._situation.brief.last
        tracks = (self._situation.site.track(point.id).time for point in points)
        days = {other for times in tracks for other in times.astype("datetime64[D]").tolist()}
        return sum(old_day < other <= day for other in {*days, day})

    def _rewrite_floating_texts(
        self, labels: Labels, changes: Sequence[leftovers.ColumnChange]
    ) -> dict[str, str]:
        """Returns what is left of each."""
        rest: dict[str, str] = {}
        for runs in self._book.floating_texts():
            text = "".join(run.text or "" for run in runs)
            place = f"“{text[:30]}”"
            splices = labels.splices(text)
            splice_runs(runs, splices)
            text = untouched(text, splices)
            rest[place] = self._rewrite_text(text, place, partial(splice_runs, runs), changes)
        return rest

    def _rewrite_summaries(self, labels: Labels, changes: Sequence[leftovers.ColumnChange]) -> dict[str, str]:
        """The cells that no label explained. Returns what is left of them."""
        book = self._book
        updated = leftovers.update_statistics(book, labels.untouched, changes)
        self._notes.add(notes.BLANK, sorted(address for address in updated if book.value(address) is None))
        rest: dict[str, str] = {}
        for address, value in labels.untouched.items():
            if address in updated:
                continue
            if isinstance(value, str):
                rest[str(address)] = self._rewrite_text(
                    value, address, partial(book.splice, address), changes
                )
            elif self._unexplained.is_figure_of_the_day(address, value):
                book.put(address, UNKNOWN)
                self._notes.add(notes.MARKED, [address])
            else:
                self._notes.add(notes.UNCHECKED, [] if value.is_integer() else [address])
                rest[str(address)] = f"{leftovers.words_beside(address, labels.untouched)} {value:.15g}"
        return rest

    def _rewrite_text(
        self,
        text: str,
        place: Address | str,
        write: Callable[[list[Splice]], None],
        changes: Sequence[leftovers.ColumnChange],
    ) -> str:
        """Gives it the day's statistics, and marks what else may be of the earlier day. Returns what is left."""
        if splices := leftovers.sentence_splices(text, changes):
            write(splices)
            self._notes.add(notes.REWORDED, [place])
            text = untouched(text, splices)
        address = place if isinstance(place, Address) else None
        if splices := self._unexplained.splices(text, address):
            write(splices)
            self._notes.add(notes.MARKED, [place])
        elif self._unexplained.has_unchecked_words(text, address):
            self._notes.add(notes.UNCHECKED, [place])
        return untouched(text, splices)

    def _note_labels(self, labels: Sequence[Labels]) -> None:
        for sheet_labels in labels:
            self._notes.add(notes.BLANK, sheet_labels.blanked)
            if not self._situation.brief.verdict:
                self._notes.add(notes.DRAFTED, sheet_labels.verdicts)

    def _rename_sheets(self) -> None:
        for sheet, old_day in {table.sheet: table.day for table in self._tables}.items():
            name = redated_name(sheet, old_day, self._situation.brief.last)
            if name not in self._book.sheets:
                formulas.rename_sheet(self._book, sheet, name)
                self._notes.rename_sheet(sheet, name)
