"""Finds the runs of rows that head a sheet's tables."""

from collections.abc import Iterator

import numpy as np

from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.layout.columns import (
    OF_EVERY_DATE,
    axes_in_corner,
    columns_under,
    is_of_names,
)
from settlement_gui.importing.layout.heading_rows import (
    MOST_FACT_ROWS,
    dates_one_survey,
    has_depths_below,
    heads_depths,
    heads_table,
    last_over_dates,
    names_one_point,
    next_entries,
)
from settlement_gui.importing.layout.row_kinds import (
    is_dates_row,
    is_of_units,
    is_remark_row,
    names_columns,
    texts_in,
)
from settlement_gui.importing.places import Flags, any_in_row
from settlement_gui.importing.words.dates import COMPACT, SERIALS, heading_stamp, stamp_of
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import AXES, QUANTITIES, READ, Role
from settlement_gui.importing.words.units import is_only_a_unit
from settlement_gui.importing.words.vocabulary import remembered, says

_MOST_ROWS_BELOW = 4  # and above the row that a band is found by
_MOST_ROWS_ABOVE = 2
_MOST_STRAY_NUMBERS = 2  # in a row of headings
_LONGEST_GROUP_HEADING = 24


_OF_FACTS = OF_EVERY_DATE | {Role.OTHER, Role.DEPTH}


def heading_bands(sheet: Sheet) -> list[range]:
    """Headings that repeat themselves are the lower part of the band above, if that has no readings of its own."""
    bands: list[range] = []
    for band in _bands(sheet):
        between = range(bands[-1].stop, band.start) if bands else None
        if between is not None and _has_no_readings(sheet, between) and _repeats_itself(sheet, band):
            bands[-1] = range(bands[-1].start, band.stop)
        else:
            bands.append(band)
    return bands


def _has_no_readings(sheet: Sheet, rows: range) -> bool:
    """A few rows whose figures, if any, are each column's limit, depth or initial level."""
    labels = (str(sheet.entries(row)[0][1]) for row in rows if sheet.is_number[row].any())
    return len(rows) <= MOST_FACT_ROWS and all(role_of(label) in _OF_FACTS for label in labels)


def _repeats_itself(sheet: Sheet, band: range) -> bool:
    """Whether two columns of one block are headed alike, so that something higher must tell them apart."""
    headed = [
        column for column in columns_under(sheet, band, range(sheet.width)) if column.texts or column.stamp
    ]
    heads = [(column.texts, column.stamp, column.number) for column in headed]
    if headed and headed[0].role not in QUANTITIES and heads[0] in heads[1:]:
        heads = heads[: heads.index(heads[0], 1)]
    return len(set(heads)) < len(heads)


def _bands(sheet: Sheet) -> Iterator[range]:
    numbers = sheet.number_of_code
    is_serial = (numbers >= SERIALS[0]) & (numbers <= SERIALS[1])
    is_compact = (numbers >= COMPACT[0]) & (numbers <= COMPACT[1])
    has_figures = any_in_row((~np.isnan(numbers) & ~is_serial & ~is_compact)[sheet.codes])
    has_corner = any_in_row(sheet.having(filter(_is_point_heading, sheet.texts)))

    def starts(row: int) -> bool:
        if not has_figures[row]:
            return heads_table(sheet, row) and not (
                row and has_figures[row - 1] and _names_one_more(sheet, row)
            )
        is_beside_stray_number = (
            has_corner[row]
            and names_columns(sheet.entries(row))
            and sheet.is_number[row].sum() <= _MOST_STRAY_NUMBERS
            and not _is_like_the_last(sheet, row)
        )
        return is_beside_stray_number or heads_depths(sheet, row)

    def joins(row: int) -> bool:
        entries = sheet.entries(row)
        if not entries or names_one_point(sheet, row):
            return False
        first = entries[0][1]
        counts_surveys = isinstance(first, str) and says("counter", first)
        return (
            counts_surveys
            or _is_between_dates_and_headings(sheet, row)
            or not (has_figures[row] or is_remark_row(entries))
        )

    end = 0
    is_candidate = any_in_row(sheet.filled) & (~has_figures | has_corner | _may_be_depths(sheet))
    for row in np.flatnonzero(is_candidate).tolist():
        if row < end or not starts(row) or names_one_point(sheet, row):
            continue
        lowest = min(sheet.height - 1, row + _MOST_ROWS_BELOW)
        highest = max(end, row - _MOST_ROWS_ABOVE)
        first = row
        last = row
        while last < lowest and joins(last + 1) and _continues(sheet, row, last + 1):
            last += 1
        if (
            last + 2 < sheet.height
            and not sheet.filled[last + 1].any()
            and is_of_units(sheet.entries(last + 2))
        ):
            last += 2
        last += has_depths_below(sheet, last)
        last = max(last, *(last_over_dates(sheet, names_row) or 0 for names_row in range(row, last + 1)))
        while first > highest and joins(first - 1) and _groups(sheet, range(first, last + 1)):
            first -= 1
        end = last + 1
        yield range(first, end)


def _names_one_more(sheet: Sheet, row: int) -> bool:
    """A point that was not read has its name under the last one's."""
    above = [sheet.cell(row - 1, column) for column, cell in sheet.entries(row) if is_code(cell)]
    return bool(above) and all(map(is_code, above))


def _is_like_the_last(sheet: Sheet, row: int) -> bool:
    """One more row of a table has its figures, and as many cells, where the row above has."""
    above = slice(max(row - 1, 0), row)
    has_as_many = sheet.filled[above].sum() >= sheet.filled[row].sum()
    return bool(has_as_many and (sheet.is_number[above] == sheet.is_number[row]).all())


def _is_between_dates_and_headings(sheet: Sheet, row: int) -> bool:
    """Such as the depth dug on each day."""
    if not (row and is_dates_row(sheet.entries(row - 1))):
        return False
    label = str(sheet.entries(row)[0][1])
    corner = str(next_entries(sheet, row)[0][1])
    return (role_of(label) is Role.OTHER or says("stage_label", label)) and role_of(corner) in AXES


@remembered
def _is_point_heading(text: str) -> bool:
    return not has_digit(text) and role_of(text) is Role.POINT


def _may_be_depths(sheet: Sheet) -> Flags:
    """Rows of one unbroken run of figures that move away from zero."""
    sizes = np.abs(sheet.number_of_code).take(sheet.codes.T)  # by column, which is quicker to sum across
    counts = (sizes >= 0).sum(axis=0)
    return (counts >= 2) & ((sizes[1:] > sizes[:-1]).sum(axis=0) + 1 == counts)


def _continues(sheet: Sheet, top: int, row: int) -> bool:
    """Whether a row without figures is more heading, and not a section's title or a first point that went unread."""
    entries = sheet.entries(row)
    column, first = entries[0]
    corner_column, corner = sheet.entries(top)[0]
    if isinstance(first, str):
        if len(entries) == 1 and column <= corner_column and (items_in(first) or role_of(first) in READ):
            return False
        if role_of(first) or is_only_a_unit(first) or is_of_units(entries) or says("stage_label", first):
            return True
        if len(entries) >= 2 and is_of_names(sheet.entries(top)) and not is_code(first):
            return True
    is_under_a_date = column == corner_column and stamp_of(corner) is not None
    return len(entries) >= 2 and (column > corner_column or is_under_a_date)


def _groups(sheet: Sheet, band: range) -> bool:
    """Whether the row above these headings groups them, and is not a title, a firm's name or a label with its value."""
    row = band.start - 1
    entries = sheet.entries(row)
    if any(says("title", text) for text in texts_in(entries)) or dates_one_survey(sheet, row):
        return False
    column, cell = entries[0]
    if column > sheet.entries(band.start)[0][0]:
        return len(entries) >= 2 or (isinstance(cell, str) and len(cell) < _LONGEST_GROUP_HEADING)
    corner = str(cell)
    is_a_label = (
        heading_of(corner).key
        or says("counter", corner)
        or says("stage_label", corner)
        or axes_in_corner(corner)
    )
    is_one_of_them = is_code(cell) or heading_stamp(cell)
    return len(entries) >= 2 and bool(is_a_label or is_one_of_them or _repeats_itself(sheet, band))
