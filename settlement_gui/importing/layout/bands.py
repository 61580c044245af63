"""Finds the runs of rows that head a sheet's tables."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from settlement_gui.importing.files.sheet import Cell, Entries, Sheet
from settlement_gui.importing.layout.columns import (
    OF_EVERY_DATE,
    axes_in_corner,
    columns_under,
    is_of_names,
    named_in,
)
from settlement_gui.importing.layout.keys import is_clock, is_code, is_words
from settlement_gui.importing.places import Flags, any_in_row
from settlement_gui.importing.words.dates import COMPACT, SERIALS, heading_stamp, stamp_of, stamps_in
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.names import has_digit, is_labelled
from settlement_gui.importing.words.roles import AXES, QUANTITIES, READ, Role
from settlement_gui.importing.words.units import is_only_a_unit, unit_in, without_brackets
from settlement_gui.importing.words.vocabulary import remembered, says

_MOST_ROWS_BELOW = 4  # and above the row that a band is found by
_MOST_ROWS_ABOVE = 2
_MOST_FACT_ROWS = 8
_MOST_STRAY_NUMBERS = 2  # in a row of headings
_NEARBY = 3  # rows or cells, within which a heading's first date stands
_LONGEST_GROUP_HEADING = 24
_LEAST_UNKNOWN_HEADINGS = 4  # a name, and the three columns that any arithmetic needs


_OF_FACTS = OF_EVERY_DATE | {Role.OTHER, Role.DEPTH}
_VALUES_OF_LABELS: dict[Role | None, Callable[[Cell], object]] = {
    Role.TIME: lambda cell: not isinstance(cell, float) and is_clock(cell),
    Role.UNIT: lambda cell: isinstance(cell, str) and is_only_a_unit(cell),
    Role.ITEM: lambda cell: isinstance(cell, str) and items_in(cell),
}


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
    return len(rows) <= _MOST_FACT_ROWS and all(role_of(label) in _OF_FACTS for label in labels)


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
            return _heads_table(sheet, row) and not (
                row and has_figures[row - 1] and _names_one_more(sheet, row)
            )
        is_beside_stray_number = (
            has_corner[row]
            and _names_columns(sheet.entries(row))
            and sheet.is_number[row].sum() <= _MOST_STRAY_NUMBERS
            and not _is_like_the_last(sheet, row)
        )
        return is_beside_stray_number or _heads_depths(sheet, row)

    def joins(row: int) -> bool:
        entries = sheet.entries(row)
        if not entries or _names_one_point(sheet, row):
            return False
        first = entries[0][1]
        counts_surveys = isinstance(first, str) and says("counter", first)
        return (
            counts_surveys
            or _is_between_dates_and_headings(sheet, row)
            or not (has_figures[row] or _is_remark_row(entries))
        )

    end = 0
    is_candidate = any_in_row(sheet.filled) & (~has_figures | has_corner | _may_be_depths(sheet))
    for row in np.flatnonzero(is_candidate).tolist():
        if row < end or not starts(row) or _names_one_point(sheet, row):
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
            and _is_of_units(sheet.entries(last + 2))
        ):
            last += 2
        last += _has_depths_below(sheet, last)
        last = max(last, *(_last_over_dates(sheet, names_row) or 0 for names_row in range(row, last + 1)))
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
    if not (row and _is_dates_row(sheet.entries(row - 1))):
        return False
    label = str(sheet.entries(row)[0][1])
    corner = str(_next_entries(sheet, row)[0][1])
    return (role_of(label) is Role.OTHER or says("stage_label", label)) and role_of(corner) in AXES


@remembered
def _is_point_heading(text: str) -> bool:
    return not has_digit(text) and role_of(text) is Role.POINT


def _may_be_depths(sheet: Sheet) -> Flags:
    """Rows of one unbroken run of figures that move away from zero."""
    sizes = np.abs(sheet.number_of_code).take(sheet.codes.T)  # by column, which is quicker to sum across
    counts = (sizes >= 0).sum(axis=0)
    return (counts >= 2) & ((sizes[1:] > sizes[:-1]).sum(axis=0) + 1 == counts)


def _texts(entries: Entries) -> list[str]:
    return [cell for _column, cell in entries if isinstance(cell, str)]


@remembered
def _roles(entries: Entries) -> list[Role | None]:
    return [role_of(text) for text in _texts(entries) if not stamps_in(text)]


def _is_of_units(entries: Entries) -> bool:
    """A dash may stand for a column that has none."""
    cells = [cell for _column, cell in entries if not says("empty_mark", str(cell).strip("[]()"))]
    return bool(cells) and all(isinstance(cell, str) and is_only_a_unit(cell) for cell in cells)


def _labelled_cells(entries: Entries) -> list[tuple[str, Cell]]:
    """Each text, with the cell after it."""
    pairs = ((label, value) for (_left, label), (_right, value) in pairwise(entries))
    return [(label, value) for label, value in pairs if isinstance(label, str) and not stamps_in(label)]


@remembered
def _names_columns(entries: Entries) -> bool:
    roles = set(_roles(entries))
    has_values = any(re.search(r"[:：].", text) for text in _texts(entries))
    is_dated = roles & AXES == {Role.TIME} and any(
        role_of(label) is Role.TIME and stamp_of(value) for label, value in _labelled_cells(entries)
    )
    return bool(roles & AXES and roles & QUANTITIES) and not has_values and not is_dated


@remembered
def _is_dates_row(entries: Entries) -> bool:
    """Several dates of one standing, unlike "previous survey" beside "this survey"."""
    dated = [cell for _column, cell in entries if len(entries) > 1 and heading_stamp(cell)]
    if len(dated) < 2 or (len(set(dated)) == 1 and is_labelled(str(dated[0]))):  # each page repeats the day
        return False
    leads = {stamps_in(cell)[0][1] if isinstance(cell, str) and stamps_in(cell) else "" for cell in dated}
    labels = {text for text in _texts(entries) if not heading_stamp(text) and says("date_label", text)}
    leading = [label for label, value in _labelled_cells(entries) if heading_stamp(value)]
    for label in (label for label in leading if not heading_stamp(label)):
        is_decoy = says("date_decoy", label) and (len(leading) == len(dated) or not role_of(label))
        if is_labelled(label) or is_decoy:
            labels.add(label)
    if len(leading) == len(dated) and any(says("date_decoy", label) for label in leading):
        return False
    wordings = {re.sub(r"\d", "", without_brackets(lead) if len(dated) > 2 else lead) for lead in leads}
    has_a_run = len(dated) > _NEARBY and not sum(map(bool, leads)) > 1
    return (has_a_run or len(wordings) == 1) and len(labels) <= 1


@remembered
def _is_remark_row(entries: Entries) -> bool:
    """A row of the report's head or foot, such as "Weather: fine" or a date beside its label."""
    if _is_dates_row(entries) or _names_columns(entries):
        return False
    if _has_label_and_value(entries):
        return True
    texts = _texts(entries)
    roles = set(_roles(entries))
    if any(stamp_of(cell) for _column, cell in entries) or any(map(stamps_in, texts)):
        heads_one_date = roles & {Role.POINT, Role.LABEL, Role.DEPTH} and Role.TIME not in roles
        return not heads_one_date or any(map(is_labelled, texts))
    names = [text for text in texts if is_labelled(text) and named_in(text)]
    labels = [text for text in texts if is_labelled(text) or says("head_label", text)]
    label_count = len(labels) - len(names) * (len(names) > 1)
    is_mostly_headings = roles & (AXES | {Role.LABEL}) and label_count * 3 <= len(texts)
    return label_count > 0 and not is_mostly_headings


def _names_one_point(sheet: Sheet, row: int) -> bool:
    """Such as "Hole" beside CX1, among other labels and their values. Over figures, or in a run, names are headings."""
    entries = [*sheet.entries(row), (0, None)]
    for (_left, label), (column, name), (_right, after) in zip(
        entries, entries[1:], entries[2:], strict=False
    ):
        is_one_name = _is_a_name(name) and not _is_a_name(after)
        if is_one_name and isinstance(label, str) and role_of(label) in (Role.POINT, Role.LABEL):
            _column, side = _next_entries(sheet, row)[0]
            is_over_figures = sheet.is_number[row + 1 : row + 2, column].any()
            return not is_over_figures or (is_words(side) and not has_digit(str(side)))
    return False


def _is_a_name(cell: Cell) -> bool:
    if not isinstance(cell, str) or not is_words(cell):
        return False
    return is_code(cell.lstrip(":： ")) or (has_digit(cell) and not role_of(cell) and not unit_in(cell))


def _has_label_and_value(entries: Entries) -> bool:
    """Such as "Time" beside 09:30, or "Units" beside the row's only unit."""
    for label, value in _labelled_cells(entries):
        is_value = _VALUES_OF_LABELS.get(role_of(label))
        if is_value and is_value(value) and sum(bool(is_value(cell)) for _column, cell in entries) == 1:
            return True
    return False


def _heads_table(sheet: Sheet, row: int) -> bool:
    entries = sheet.entries(row)
    if len(entries) == 1:
        return _heads_names(sheet, row) and not _is_remark_row(entries)
    if _is_remark_row(entries):
        return False
    if _is_dates_row(entries):
        return not (
            says("date_decoy", str(entries[0][1]))
            or _has_figures_like_dates(sheet, row)
            or _dates_one_survey(sheet, row)
        )
    roles = _roles(entries)
    has_quantities = sum(role in QUANTITIES for role in roles) >= 2
    has_key = len(entries) >= 2 and not (AXES | {Role.LABEL}).isdisjoint(roles)
    return has_quantities or has_key or _heads_names(sheet, row) or _heads_figures(sheet, row)


def _dates_one_survey(sheet: Sheet, row: int) -> bool:
    """Labelled dates head columns only if the headings below them come round again."""
    entries = sheet.entries(row)
    below = _next_entries(sheet, row)
    labels = [
        label
        for label, value in _labelled_cells(entries)
        if heading_stamp(value) and not heading_stamp(label)
    ]
    has_labels = len(labels) > 1 or any(map(is_labelled, _texts(entries)))
    return (
        _is_dates_row(entries)
        and has_labels
        and _names_columns(below)
        and len(set(_texts(below))) == len(below)
    )


def _has_figures_like_dates(sheet: Sheet, row: int) -> bool:
    """A force may be the size of a serial date. Its row starts with a point's name, or is one of a run of dates."""
    entries = sheet.entries(row)
    column = next(column for column, cell in entries if heading_stamp(cell))
    if not sheet.is_number[row, column]:
        neighbours = [other for other in (row - 1, row + 1) if 0 <= other < sheet.height]
        is_in_a_run = any(stamp_of(sheet.cell(other, column)) for other in neighbours)
        return is_in_a_run and bool(sheet.is_number[row].any())
    first = str(entries[0][1])
    return column == entries[1][0] and not role_of(first) and is_code(first)


def _heads_names(sheet: Sheet, row: int) -> bool:
    """Names across, under an empty or unknown corner, with dates or quantities down the side."""
    if _last_over_dates(sheet, row) is not None:
        return True
    side, below = _next_entries(sheet, row)[0]
    has_corner = sheet.cell(row, side) is not None
    texts = _texts(sheet.entries(row)[1:] if has_corner else sheet.entries(row))
    name_count = sum(has_digit(text) and not stamp_of(text) for text in texts)
    if name_count < (2 if has_corner else 1):
        return False
    return bool(stamp_of(below)) or (isinstance(below, str) and role_of(below) in QUANTITIES)


def _heads_figures(sheet: Sheet, row: int) -> bool:
    """Words over a point's name and its figures, though few or none of the words are known."""
    entries = sheet.entries(row)
    has_a_quantity = not QUANTITIES.isdisjoint(_roles(entries))
    least = 2 if has_a_quantity else _LEAST_UNKNOWN_HEADINGS
    if len(entries) < least or row + 1 == sheet.height or is_code(entries[0][1]):
        return False
    if not all(is_words(cell) for _column, cell in entries):
        return False
    columns = [column for column, _cell in entries]
    has_name = any(is_code(sheet.cell(row + 1, column)) for column in columns[:2])
    date_count = sum(bool(stamp_of(sheet.cell(row + 1, column))) for column in columns)
    return has_name and sheet.is_number[row + 1, columns].sum() + date_count >= least - 1


def _heads_depths(sheet: Sheet, row: int) -> bool:
    """Depths across, under an empty corner or one such as "date", with dates down the side."""
    first_entries = _next_entries(sheet, row)[:_NEARBY]
    side = next((column for column, cell in first_entries if stamp_of(cell)), None)
    if side is None or stamp_of(sheet.cell(row, side)):
        return False
    if not sheet.is_number[row + 1 : row + 1 + _NEARBY].any():  # it is the date of a signature
        return False
    corner = sheet.cell(row, side)
    if corner is None:
        is_in_a_run = any(stamp_of(sheet.cell(above, side)) for above in range(max(row - _NEARBY, 0), row))
        return side == first_entries[0][0] and not is_in_a_run
    return isinstance(corner, str) and bool(axes_in_corner(corner))


def _has_depths_below(sheet: Sheet, row: int) -> bool:
    """Whether the next row has only a run of figures, which one heading of depth covers."""
    below = sheet.entries(row + 1) if row + 1 < sheet.height else ()
    if len(below) < _NEARBY or below[0][0] <= sheet.entries(row)[0][0]:
        return False
    columns = [column for column, _cell in below]
    above, *others = (sheet.cell(row, column) for column in columns)
    return says("depth", str(above)) and not any(others) and bool(sheet.is_number[row + 1, columns].all())


def _next_entries(sheet: Sheet, row: int) -> Entries:
    """Of the first of the next few rows that has any."""
    later = map(sheet.entries, range(row + 1, min(row + 1 + _NEARBY, sheet.height)))
    return next(filter(None, later), ((0, None),))


def _last_over_dates(sheet: Sheet, names_row: int) -> int | None:
    """Between a row of points' names and the first date may stand facts of each point, and more headings."""
    entries = sheet.entries(names_row)
    first_name = next(
        (left for (left, name), (_right, later) in pairwise(entries) if is_code(name) and is_code(later)), 0
    )
    for row in range(names_row + 1, min(names_row + 1 + _MOST_FACT_ROWS, sheet.height) if first_name else 0):
        side = [cell for column, cell in sheet.entries(row) if column < first_name]
        if any(map(stamp_of, side)) and len(sheet.entries(row)) > len(side):
            return row - 1
        if not sheet.entries(row) or any(map(is_code, side)):
            break
    return None


def _continues(sheet: Sheet, top: int, row: int) -> bool:
    """Whether a row without figures is more heading, and not a section's title or a first point that went unread."""
    entries = sheet.entries(row)
    column, first = entries[0]
    corner_column, corner = sheet.entries(top)[0]
    if isinstance(first, str):
        if len(entries) == 1 and column <= corner_column and (items_in(first) or role_of(first) in READ):
            return False
        if role_of(first) or is_only_a_unit(first) or _is_of_units(entries):
            return True
        if len(entries) >= 2 and is_of_names(sheet.entries(top)) and not is_code(first):
            return True
    is_under_a_date = column == corner_column and stamp_of(corner) is not None
    return len(entries) >= 2 and (column > corner_column or is_under_a_date)


def _groups(sheet: Sheet, band: range) -> bool:
    """Whether the row above these headings groups them, and is not a title, a firm's name or a label with its value."""
    row = band.start - 1
    entries = sheet.entries(row)
    if any(says("title", text) for text in _texts(entries)) or _dates_one_survey(sheet, row):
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
