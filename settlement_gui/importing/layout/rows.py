"""Sorts the rows under a band of headings into readings, sections, and the report's foot."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from settlement_gui.importing.files.sheet import Cell, Entries, Sheet
from settlement_gui.importing.layout.cells import is_code, is_words
from settlement_gui.importing.places import any_in_row
from settlement_gui.importing.words.dates import ISO_MOMENT, stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.items import is_of_monitoring, items_in
from settlement_gui.importing.words.marks import is_mark
from settlement_gui.importing.words.names import code_in, has_digit, is_labelled
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import LIMITS, POSITIONS, READ, Role
from settlement_gui.importing.words.units import without_brackets
from settlement_gui.importing.words.vocabulary import mentions, remembered, says

SIDES = (Role.POINT, Role.TIME, Role.DEPTH, Role.QUANTITY)  # a table has at least one of these keys
_OF_SUMMARIES = LIMITS | POSITIONS | {Role.OTHER, Role.TOTAL, Role.CHANGE, Role.RATE}
_LEAST_NUMBERED_COLUMNS = 3
_COMPARED_ROWS = 50


class _Line(Enum):
    """What a row without readings is."""

    UNREAD = auto()  # a point that was not read
    SECTION = auto()  # a new date or item, under the same headings
    ASIDE = auto()
    OTHER_TABLE = auto()


def sections(
    sheet: Sheet, body: range, span: range, keys: Mapping[Role, int], figures: Sequence[int]
) -> Iterator[list[int]]:
    """The rows of each run of readings. `figures` are the columns that may hold them."""
    if body and _numbers_the_columns(sheet, body.start, span):
        body = body[1:]
    side = next(keys[role] for role in SIDES if role in keys)
    has_figures = any_in_row(sheet.is_number[body.start : body.stop, figures])
    unseen = {row for row, column in (*sheet.look.uncalculated, *sheet.struck) if column in figures}
    names = sheet.decoded(sheet.codes[body.start : body.stop, side])
    is_plain_key = _PLAIN_KEYS[next(role for role in SIDES if role in keys)]
    is_plain = has_figures & np.fromiter(map(is_plain_key, names), bool, len(names))  # and surely of readings
    rows: list[int] = []
    is_in_foot = False
    start = body.start
    for place in np.flatnonzero(~is_plain).tolist():
        row = body[place]
        name = names[place]
        is_of_labels = _is_of_labels(sheet.entries(row), span, Role.QUANTITY in keys)
        is_read = bool(has_figures[place]) and not is_of_labels
        is_in_foot &= row == start
        rows += range(start, row)
        start = row + 1
        last_name = sheet.cell(rows[-1], side) if rows and side == keys.get(Role.POINT) else None
        is_unlike = _is_unlike(name, last_name)
        is_odd = is_read and is_unlike and (is_in_foot or not _has_like_figures(sheet, row, rows, span, side))
        if is_odd or (has_figures[place] and is_code(last_name) and _is_numbered_aside(name)):
            is_in_foot = True  # a count, a summary or a further limit
            continue
        if side == keys.get(Role.TIME) and is_words(name):
            name = sheet.entries(row)[0][1]  # the row may be of labels and their values
        if (is_read or row in unseen) and (side == keys.get(Role.QUANTITY) or not _is_foot(name)):
            rows.append(row)
            is_in_foot = False
            continue
        is_in_foot = bool(rows) and (is_in_foot or (is_read and role_of(str(name)) in LIMITS))
        line = _line(sheet.row(row), span, keys, side, figures)
        if line is _Line.OTHER_TABLE:
            start = body.stop
            break
        if line is _Line.UNREAD and not (is_unlike and rows[-1] < row - 1):  # as a key's entries stand apart
            rows.append(row)
        elif line is _Line.SECTION:
            yield rows
            rows = []
            is_in_foot = False
    yield [*rows, *range(start, body.stop)]


@remembered
def _is_plain_name(cell: Cell) -> bool:
    return is_code(cell) and not _is_foot(cell)


@remembered
def _is_plain_date(cell: Cell) -> bool:
    return bool(stamp_of(cell)) and not _is_foot(cell)


def _is_plain_depth(cell: Cell) -> bool:
    return isinstance(cell, float)


_PLAIN_KEYS: dict[Role, Callable[[Cell], bool]] = {
    Role.POINT: _is_plain_name,
    Role.TIME: _is_plain_date,
    Role.DEPTH: _is_plain_depth,
    Role.QUANTITY: _is_plain_name,
}


def _is_of_labels(entries: Entries, span: range, has_labelled_rows: bool) -> bool:
    """Such as "Hole, CX2, Top level, 3.5", which heads the next table."""
    cells = [cell for column, cell in entries if column in span]
    for label, value in pairwise(cells):
        role = role_of(label.rstrip(":：")) if isinstance(label, str) else None
        is_named = role in (Role.POINT, Role.LABEL) and is_code(value) and label is cells[0]
        is_a_limit = role in LIMITS and label is cells[0] and isinstance(value, str)
        is_a_date = role is Role.TIME and stamp_of(value)
        if is_named or ((is_a_limit or is_a_date) and not has_labelled_rows):
            return True
    return False


def _has_like_figures(sheet: Sheet, row: int, others: list[int], span: range, side: int) -> bool:
    """In the same columns as any of the last of these rows has."""
    columns = [column for column in span if column != side]
    own, *theirs = sheet.is_number[np.ix_([row, *others[-_COMPARED_ROWS:]], columns)].tolist()
    return own in theirs


def _is_unlike(name: Cell, last_name: Cell) -> bool:
    """Mere words or a bare number, after a point's numbered name."""
    is_numbered = isinstance(last_name, str) and has_digit(last_name) and not typed_number(last_name)
    is_mere_words = isinstance(name, str) and not has_digit(name) and not is_code(name)
    return is_numbered and (is_mere_words or typed_number(str(name)) is not None)


def _is_numbered_aside(name: Cell) -> bool:
    """Such as "Alert level 1" or "7-day change"."""
    if not isinstance(name, str) or is_code(name) or code_in(name):
        return False
    return says("numbered_aside", name) or role_of(name) in _OF_SUMMARIES - POSITIONS - {Role.OTHER}


def _numbers_the_columns(sheet: Sheet, row: int, span: range) -> bool:
    codes = sheet.codes[row, span.start : span.stop][sheet.filled[row, span.start : span.stop]]
    numbers = np.abs(sheet.number_of_code[codes])  # "(1)" reads as -1
    return len(numbers) >= _LEAST_NUMBERED_COLUMNS and numbers.tolist() == list(range(1, len(numbers) + 1))


def _line(
    cells: Sequence[Cell], span: range, keys: Mapping[Role, int], side: int, figures: Sequence[int]
) -> _Line:
    filled = [cell for cell in cells[span.start : span.stop] if cell is not None]
    if not filled:
        return _Line.ASIDE
    is_foot = _is_foot(cells[side]) if Role.QUANTITY in keys else _is_foot(filled[0]) or _is_foot(cells[side])
    is_foot &= side != keys.get(Role.QUANTITY)
    is_unnumbered = is_words(cells[side]) and not has_digit(str(cells[side]))
    word_count = sum(is_words(cells[column]) for column in figures)
    if word_count and says("other", str(filled[0]), "key"):
        return _Line.OTHER_TABLE
    if is_unnumbered and word_count >= 2:
        return _Line.ASIDE if is_foot else _Line.OTHER_TABLE
    if _starts_section(filled, keys):
        return _Line.SECTION
    has_no_date = side == keys.get(Role.TIME) and is_words(cells[side])
    is_a_signature = is_unnumbered and word_count and not any(is_mark(str(cell)) for cell in filled)
    is_aside = is_foot or has_no_date or is_a_signature
    return _Line.UNREAD if len(filled) > 1 and not is_aside else _Line.ASIDE


@remembered
def _is_foot(cell: Cell) -> bool:
    if not isinstance(cell, str) or ISO_MOMENT.fullmatch(cell):
        return False
    if is_code(cell) and not says("benchmarks", cell):  # such as MIN-2
        return False
    is_unnumbered = not has_digit(without_brackets(cell))
    is_a_summary = is_unnumbered and (role_of(cell) in _OF_SUMMARIES or says("summary", cell))
    is_worked_out = mentions(cell, "derived")  # such as "Differential P1-P2"
    return is_a_summary or is_worked_out or says("not_a_point", cell) or is_labelled(cell)


def _starts_section(filled: Sequence[Cell], keys: Mapping[Role, int]) -> bool:
    if any(isinstance(cell, str) and is_mark(cell) for cell in filled):
        return False
    first = filled[0]
    if Role.TIME not in keys and any(map(stamp_of, filled)) and _figure_count(filled) <= 1:
        labels_a_date = any(role_of(re.split("[:：]", str(cell))[0]) is Role.TIME for cell in filled)
        return labels_a_date or _is_foot(first) or not (is_code(first) or isinstance(first, float))
    if not isinstance(first, str) or Role.ITEM in keys:
        return False
    label = re.split("[:：]", first)[0]
    is_worded = says("unknown_subject", first) or (
        role_of(first) in READ and not says("not_a_point", first) and not says("summary", first)
    )
    names_a_subject = bool(items_in(first) and is_of_monitoring(first)) or (
        is_worded and not says("sentence", first)
    )
    is_item_title = len(filled) == 1 and label == first and names_a_subject and not first[-1].isdigit()
    return is_item_title or role_of(label) in (Role.PIT, Role.POINT, Role.LABEL, Role.ITEM)


def _figure_count(cells: Sequence[Cell]) -> int:
    """Among other figures, one that is the size of a serial date is a gauge's number or its frequency."""
    figures = [cell for cell in cells if typed_number(str(cell))]
    return len(figures) if any(map(stamp_of, figures)) else 0
