"""Fills the rows of one table of a form."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from itertools import zip_longest

from settlement_gui.domain.alert import State
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.entries import FormEntry, entries_of
from settlement_gui.reporting.like.dates import dates_in
from settlement_gui.reporting.like.figures import RowFigures, survey_of
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Content, Workbook, spliced


class TableFiller:
    """Works out what each daily cell of a table should hold. It changes nothing."""

    def __init__(self, book: Workbook, table: FormTable, situation: Situation) -> None:
        self.table = table
        self.wanted: dict[Address, Content] = {}
        self.given: list[
            tuple[FormRow, FormEntry | None]
        ] = []  # each row, with the usable entry that it gives
        self.previous_times: list[datetime] = []
        self.cleared_remarks: list[Address] = []
        self._book = book
        self._situation = situation
        rows = defaultdict(list)
        for row in sorted(table.rows, key=lambda row: row.time):
            rows[row.point_id, row.depth_m].append(row)
        recent = _recent_entries(situation, table)
        for key, own_rows in rows.items():
            self._fill(own_rows, recent[key])

    def _fill(self, rows: list[FormRow], entries: list[FormEntry]) -> None:
        """A point with one row gets the day's last reading, and one with two rows its last two."""
        day = self._situation.brief.last
        held = list(filter(None, map(survey_of, entries)))
        todays = [entry for entry in entries if entry.time.date() == day]
        chosen = (list(filter(survey_of, todays)) or todays)[-len(rows) :]
        for row, entry in zip_longest(rows, chosen):
            figures = RowFigures(self._book, self.table, row)
            now = survey_of(entry) if entry else None
            moment = entry.time if entry else datetime.combine(day, time())
            previous = figures.previous(held, moment)
            previous_time = previous.time if previous else None
            initial_m = entry.initial_level_m if entry else None
            contents = figures.today(now, previous, initial_m)
            contents |= self._words(row, self._status(row, entry))
            contents |= self._times(row, moment, previous_time)
            self.wanted |= {row.cells[field]: content for field, content in contents.items()}
            self.given.append((row, entry if now else None))
            if previous_time:
                self.previous_times.append(previous_time)

    def _status(self, row: FormRow, entry: FormEntry | None) -> Status:
        """A point that was destroyed stays so."""
        if entry:
            return entry.status
        is_destroyed = self._situation.site.last_status(row.point_id) is Status.DESTROYED
        return Status.DESTROYED if is_destroyed else Status.NOT_MEASURED

    def _words(self, row: FormRow, status: Status) -> dict[Field, Content]:
        """Where a form has no column for remarks, why a point was not read stands in place of its reading."""
        typed = self._typed(row, Field.STATE, Field.REMARK)
        if status is Status.OK:
            return {field: self._judgement(row, field) for field in typed}
        if not typed and status is not Status.NOT_MEASURED:
            typed = self._typed(row, Field.LEVEL, Field.TOTAL)
        return dict.fromkeys(typed, status.label)

    def _typed(self, row: FormRow, *fields: Field) -> list[Field]:
        """Those that the row has, and that are no formulas."""
        return [
            field for field in fields if field in row.cells and self._book.formula(row.cells[field]) is None
        ]

    def _judgement(self, row: FormRow, field: Field) -> str | None:
        """The form's own word for normal stays, while the point is."""
        state = self._situation.standings[row.point_id].state
        old = self._book.text(row.cells[field]).strip()
        if state is State.NORMAL and says("normal", old):
            return old
        if state.level or says("normal", old) or (field is Field.STATE and old):
            return self._situation.word(state)
        if old:
            self.cleared_remarks.append(row.cells[field])
        return None

    def _times(
        self, row: FormRow, now: datetime, previous: datetime | None
    ) -> Iterator[tuple[Field, Content]]:
        if Field.TIME in row.cells:
            yield Field.TIME, self._time_like(row, Field.TIME, now)
        if Field.CLOCK in row.cells:
            yield Field.CLOCK, self._clock_like(row, now)
        if Field.PREVIOUS_TIME in row.cells:
            yield Field.PREVIOUS_TIME, self._time_like(row, Field.PREVIOUS_TIME, previous)
        if Field.INTERVAL in row.cells:
            yield Field.INTERVAL, float((now.date() - previous.date()).days) if previous else None

    def _time_like(self, row: FormRow, field: Field, moment: datetime | None) -> Content:
        if not moment:
            return None
        old = self._book.value(row.cells[field])
        if isinstance(old, float):
            return self._book.serial(moment.date() if Field.CLOCK in row.cells else moment)
        if old and (dates := dates_in(old, row.time.date(), is_name=True)):
            return spliced(old, dates[0].respelled(moment))
        return time_text(moment)

    def _clock_like(self, row: FormRow, moment: datetime) -> Content:
        if moment.time() == time():
            return None
        is_serial = isinstance(self._book.value(row.cells[Field.CLOCK]), float)
        return self._book.serial(moment) % 1 if is_serial else f"{moment:%H:%M}"


def _recent_entries(
    situation: Situation, table: FormTable
) -> dict[tuple[int, float | None], list[FormEntry]]:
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
