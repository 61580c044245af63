"""Today's figures for one row of a form, in the form's own units and signs."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from settlement_gui.domain.items import MM_PER_M
from settlement_gui.domain.readings import Status
from settlement_gui.reporting.content.columns import NOT_READ
from settlement_gui.reporting.entries import FormEntry
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.workbook import Content, Workbook

# Each of these is the reading plus a constant of its row, which may be zero.
RUNNING = (Field.TOTAL, Field.STAGE_TOTAL, Field.LEVEL, Field.WATER_DEPTH)
_PREVIOUS = {Field.PREVIOUS_TOTAL: Field.TOTAL, Field.PREVIOUS_LEVEL: Field.LEVEL}
DAILY = (*RUNNING, *_PREVIOUS, Field.CHANGE, Field.PREVIOUS_CHANGE, Field.RATE)


class ReportedReading(NamedTuple):
    """A point's reading as it was reported, in the item's unit and stored sign."""

    time: datetime | None  # none: the form implies it, and gives no date
    value: float
    change: float | None = None
    rate_per_day: float | None = None
    level_m: float | None = None


def places_of(number: float) -> int:
    """How many decimals it is written with."""
    return len(f"{abs(number):.9f}".rstrip("0").partition(".")[2])


def places_within(tolerance: float) -> int:
    """The fewest decimals to which rounding stays within it."""
    return math.ceil(-math.log10(2 * tolerance))


def survey_of(entry: FormEntry) -> ReportedReading | None:
    if entry.status is not Status.OK or entry.total is None:
        return None
    is_water = entry.point.item.is_limited_by_change
    scale = 1 / MM_PER_M if is_water else 1
    value = (entry.level_m or 0.0) if is_water else entry.total
    change = None if entry.change is None else entry.change * scale
    rate = None if entry.rate_per_day is None else entry.rate_per_day * scale
    return ReportedReading(
        entry.time, value - (entry.correction or 0), change, rate, None if is_water else entry.level_m
    )


class RowFigures:
    """Made before any cell is changed, since it learns from what the form says."""

    def __init__(self, book: Workbook, table: FormTable, row: FormRow) -> None:
        self._table = table
        self._row = row
        self._old = {
            field: number * table.factors[field]
            for field, address in row.cells.items()
            if field in table.factors and (number := book.number(address)) is not None
        }

    def previous(self, held: Sequence[ReportedReading], before: datetime) -> ReportedReading | None:
        """The project's last reading before that time, unless the form itself knows a later one."""
        row = self._row
        known = [survey for survey in held if survey.time and survey.time < before]
        is_news = not known or (known[-1].time or row.time).date() < row.time.date()
        if row.value is not None and row.time.date() < before.date() and is_news:
            return ReportedReading(row.time, row.value, self._old.get(Field.CHANGE))
        if known:
            survey = known[-1]
            if survey.change is None and survey.time and survey.time.date() == row.time.date():
                return survey._replace(change=self._old.get(Field.CHANGE))
            return survey
        if row.value is None and Field.PREVIOUS_TOTAL in self._old and self._table.item.is_total:
            return ReportedReading(None, self._old[Field.PREVIOUS_TOTAL])
        if row.value is not None and row.time.date() == before.date() and Field.CHANGE in self._old:
            return ReportedReading(
                None, row.value - self._old[Field.CHANGE], self._old.get(Field.PREVIOUS_CHANGE)
            )
        return None

    def today(
        self, now: ReportedReading | None, previous: ReportedReading | None, initial_m: float | None
    ) -> dict[Field, Content]:
        """For each daily cell of the row. None is a figure that nothing gives."""
        amounts: dict[Field, float | None] = {field: self._running(field, now) for field in RUNNING}
        amounts |= {field: self._running(own, previous, field) for field, own in _PREVIOUS.items()}
        amounts[Field.PREVIOUS_CHANGE] = previous.change if previous else None
        if now and previous:
            amounts[Field.CHANGE] = now.value - previous.value
            amounts[Field.RATE] = self._rate(now, previous)
        if initial_m is not None and self._table.item.is_total:
            amounts[Field.INITIAL] = initial_m * MM_PER_M
        figures: dict[Field, Content] = {}
        for field in self._row.cells.keys() & {*DAILY, *amounts}:
            amount = amounts.get(field)
            if amount is not None:
                figures[field] = self._figure(field, amount)
            else:
                figures[field] = None if now else NOT_READ
        return figures

    def _figure(self, field: Field, amount: float) -> float:
        """A rate is a quotient, and is cut to a hundredth of the limit's unit. The rest lose nothing."""
        table = self._table
        places = places_within(table.tolerance(field))
        figure = round(amount / table.factors[field], places if field is Field.RATE else places + 2) + 0.0
        return abs(figure) if field in table.unsigned else figure

    def _rate(self, now: ReportedReading, previous: ReportedReading) -> float | None:
        change = now.value - previous.value
        if now.rate_per_day is not None and now.change is not None and abs(now.change - change) < 1e-6:
            return now.rate_per_day
        if now.time and previous.time:
            return change / max((now.time - previous.time) / timedelta(1), 1)
        old_change = self._old.get(Field.CHANGE)  # the same day again, over the interval that the form had
        old_rate = self._old.get(Field.RATE)
        return old_rate * change / old_change if old_change and old_rate is not None else old_rate

    def _running(
        self, field: Field, survey: ReportedReading | None, shown_as: Field | None = None
    ) -> float | None:
        if survey is None:
            return None
        if field is Field.LEVEL and survey.level_m is not None and self._table.item.is_total:
            return survey.level_m * MM_PER_M
        constant = self._constant(field, shown_as)
        return None if constant is None else survey.value + constant

    def _constant(self, field: Field, shown_as: Field | None) -> float | None:
        """What the column adds to the reading: a level's initial value, say. The form's own row shows it."""
        old = self._old
        value = self._row.value
        if value is not None and field in old:
            return old[field] - value
        if value is not None and shown_as in old and shown_as and Field.CHANGE in old:
            return old[shown_as] + old[Field.CHANGE] - value
        is_total = self._table.item.is_total
        if field is (Field.TOTAL if is_total else Field.LEVEL):
            return 0.0
        if field is Field.LEVEL:
            return old.get(Field.INITIAL)
        source = {
            Field.TOTAL: Field.INITIAL,
            Field.STAGE_TOTAL: Field.CARRIED,
            Field.WATER_DEPTH: Field.MOUTH,
        }[field]
        return -old[source] if source in old else None
