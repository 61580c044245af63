"""Fills the rows of one table of a form."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import zip_longest

from settlement_gui.domain.alert import State
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.entries import Entry, entries_of
from settlement_gui.reporting.like.dates import dates_in
from settlement_gui.reporting.like.figures import RowFigures, survey_of
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Content, Workbook, spliced

_HEADING_ROWS = 3  # the most that a table's heading takes
_LEAST_RATE_PLACES = 2


def with_further_columns(
    book: Workbook, table: FormTable, taken: set[Address]
) -> tuple[FormTable, list[Address], list[Address]]:
    """The table with the columns that the importer had no use for, then its fixed cells and its unknown figures."""
    by_line = {_line_of(row): row for row in table.rows}
    if len({line for line, _start in by_line}) * 4 < len(table.rows):
        return table, [], []  # points run across the sheet
    top = min(line for line, _start in by_line)
    starts = sorted({start for _line, start in by_line})
    headings: dict[int, str] = {}
    added: dict[int, dict[Field, Address]] = defaultdict(dict)
    fixed = []
    unknown = []
    for address in book.cells:
        if address.sheet != table.sheet or address in taken:
            continue
        start = max((start for start in starts if start <= address.column), default=starts[0])
        if not (row := by_line.get((address.row, start))):
            continue
        if address.column not in headings:
            headings[address.column] = _heading(book, address._replace(row=top))
        heading = headings[address.column]
        if says("previous_change", heading) and not says("total", heading):
            added[id(row)][Field.PREVIOUS_CHANGE] = address
        elif says("state", heading) and book.number(address) is None:
            added[id(row)][Field.STATE] = address
        elif (
            book.number(address) is None or book.formula(address) is not None or says("fixed_column", heading)
        ):
            fixed.append(address)
        else:
            unknown.append(address)
    rows = [replace(row, cells={**added[id(row)], **row.cells}) for row in table.rows]
    factors = dict(table.factors)
    factors.setdefault(Field.PREVIOUS_CHANGE, factors.get(Field.CHANGE, factors.get(Field.TOTAL, 1)))
    return replace(table, rows=rows, factors=factors), fixed, unknown


def _line_of(row: FormRow) -> tuple[int, int]:
    """The sheet's row, and the column at which this block of it starts."""
    line = max(address.row for address in row.cells.values())
    return line, min(address.column for address in row.cells.values() if address.row == line)


def _heading(book: Workbook, first_figure: Address) -> str:
    """A title merged across the whole table is no part of it."""
    texts = []
    for row in range(first_figure.row - 1, max(first_figure.row - 1 - _HEADING_ROWS, -1), -1):
        first, last = book.merged_range(first_figure._replace(row=row))
        text = book.text(first)
        if last.column - first.column > _HEADING_ROWS + 2 or (texts and ("：" in text or ":" in text)):
            break
        texts.append(text)
    return " ".join(dict.fromkeys(reversed(texts))).strip()


def _recent_entries(situation: Situation, table: FormTable) -> dict[tuple[int, float | None], list[Entry]]:
    """By point and depth, from the reading before today's."""
    site = situation.site
    day = situation.brief.last
    points = [site.points[point_id] for point_id in table.point_ids if point_id in site.points]
    todays = (entry for point in points for entry in situation.entries.get(point.id, ()))
    before = [entry.previous_time.date() for entry in todays if entry.previous_time]
    before += filter(None, (site.last_read(point.id) for point in points))
    recent = defaultdict(list)
    for entries in entries_of(site, points, min(before, default=day), day).values():
        for entry in entries:
            recent[entry.point.id, entry.depth_m].append(entry)
    return recent


class TableFiller:
    def __init__(self, book: Workbook, table: FormTable, situation: Situation) -> None:
        self._book = book
        self._table = table
        self._situation = situation
        self.wanted: dict[Address, Content] = {}
        self.given: list[
            tuple[FormRow, Entry | None]
        ] = []  # each row, and the usable entry that it should now give
        self.previous_times: list[datetime] = []
        self.cleared_remarks: list[Address] = []
        self._history = _recent_entries(situation, table)
        rows = defaultdict(list)
        for row in table.rows:
            rows[row.point_id, row.depth_m].append(row)
        for same in rows.values():
            self._fill(sorted(same, key=lambda row: row.time))

    def _fill(self, rows: list[FormRow]) -> None:
        """A point with one row gets the day's last reading, and one with two rows its last two."""
        day = self._situation.brief.last
        entries = self._history[rows[0].point_id, rows[0].depth_m]
        held = list(filter(None, map(survey_of, entries)))
        todays = [entry for entry in entries if entry.time.date() == day]
        chosen: list[Entry | None] = [
            *([entry for entry in todays if survey_of(entry)] or todays)[-len(rows) :]
        ]
        for row, entry in zip_longest(rows, chosen):
            figures = RowFigures(self._book, self._table, row)
            now = survey_of(entry) if entry else None
            moment = entry.time if entry else datetime.combine(day, time())
            previous = figures.previous(held, moment)
            if previous and previous.time:
                self.previous_times.append(previous.time)
            for field, figure in figures.today(
                now, previous, entry.initial_level_m if entry else None
            ).items():
                self.wanted[row.cells[field]] = self._rounded(field, figure)
            self.wanted |= dict(self._words(row, entry, moment))
            self.given.append((row, entry if now else None))

    def _rounded(self, field: Field, figure: Content) -> Content:
        """A rate is a quotient, and is cut to a hundredth of the limit's unit."""
        if field is not Field.RATE or not isinstance(figure, float):
            return figure
        item = self._table.item
        per_figure = abs(self._table.factors[field]) * (1000 if item.is_limited_by_change else 1)
        return round(figure, _LEAST_RATE_PLACES + round(math.log10(per_figure)))

    def _words(
        self, row: FormRow, entry: Entry | None, moment: datetime
    ) -> Iterator[tuple[Address, Content]]:
        book = self._book
        standing = self._situation.standings.get(row.point_id)
        status = entry.status if entry else Status.NOT_MEASURED
        for field in (Field.STATE, Field.REMARK):
            if not (address := row.cells.get(field)) or book.formula(address) is not None:
                continue
            old = book.text(address).strip()
            is_state = field is Field.STATE or says("normal", old)
            if status is not Status.OK:
                yield address, status.label
            elif standing and is_state and standing.state is State.NORMAL and says("normal", old):
                yield address, old
            elif standing and (is_state or standing.state.level):
                yield address, self._situation.word(standing.state)
            else:
                self.cleared_remarks += [address] if old else []
                yield address, None
        if address := row.cells.get(Field.TIME):
            yield address, self._time_like(address, row, moment)

    def _time_like(self, address: Address, row: FormRow, moment: datetime) -> Content:
        old = self._book.value(address)
        if isinstance(old, float):
            return self._book.serial(moment)
        splices = [
            splice for found in dates_in(old or "", row.time.date())[:1] for splice in found.respelled(moment)
        ]
        return spliced(old, splices) if old and splices else time_text(moment)
