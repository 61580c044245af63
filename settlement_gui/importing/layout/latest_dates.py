"""Dates a table by the "last reading" that stands beside each of its points."""

import numpy as np

from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.layout.keys import is_of_other_dates
from settlement_gui.importing.layout.stated_dates import Likelihood
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.layout.tables import SheetTable, find_tables
from settlement_gui.importing.words.dates import WrittenDate, stamp_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says


def with_latest_dates(sheet: Sheet, tables: list[SheetTable]) -> list[SheetTable]:
    """Such a column dates the figures, unless the sheet gives another date."""
    undated = (table for table in tables if Role.TIME not in table.keys and not table.groups[0].head.stamp)
    roles = {
        column.index: Role.TIME
        for table in undated
        for column in table.columns
        if _may_date_readings(column) and stamp_of(sheet.cell(table.rows[0], column.index))
    }
    if not roles:
        return tables
    stated = Surroundings.of_tables(sheet, tables)[0].dates
    latest = max(_latest_day(sheet, table, column) for table in tables for column in roles)
    is_only_date = all(
        dated.likelihood is Likelihood.ISSUED or _day_of(dated.stamp) == latest for dated in stated
    )
    return find_tables(sheet, roles=roles) if is_only_date else tables


def _may_date_readings(column: Column) -> bool:
    return says("latest_reading", column.words) or (
        says("date_label", column.words) and not is_of_other_dates(column)
    )


def _latest_day(sheet: Sheet, table: SheetTable, column: int) -> tuple[int, ...]:
    stamps = map(stamp_of, sheet.decoded(np.unique(sheet.codes[table.rows, column])))
    return max(map(_day_of, filter(None, stamps)), default=())


def _day_of(stamp: WrittenDate) -> tuple[int, ...]:
    return stamp.year or 0, stamp.month, stamp.day
