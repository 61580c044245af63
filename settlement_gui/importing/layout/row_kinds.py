"""What a row of words and dates is by itself: headings, dates, units, or a label with its value."""

import re
from collections.abc import Callable
from itertools import pairwise

from settlement_gui.importing.files.sheet import Cell, Entries
from settlement_gui.importing.layout.cells import is_clock
from settlement_gui.importing.layout.columns import (
    named_in,
)
from settlement_gui.importing.words.dates import heading_stamp, stamp_of, stamps_in
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.names import is_labelled
from settlement_gui.importing.words.roles import AXES, LIMITS, QUANTITIES, READ, Role
from settlement_gui.importing.words.units import is_only_a_unit, without_brackets
from settlement_gui.importing.words.vocabulary import remembered, says

NEARBY = 3  # rows or cells, within which a heading's first date stands
_VALUES_OF_LABELS: dict[Role | None, Callable[[Cell], object]] = {
    Role.TIME: lambda cell: not isinstance(cell, float) and is_clock(cell),
    Role.UNIT: lambda cell: isinstance(cell, str) and is_only_a_unit(cell),
    Role.ITEM: lambda cell: isinstance(cell, str) and items_in(cell),
}


def texts_in(entries: Entries) -> list[str]:
    return [cell for _column, cell in entries if isinstance(cell, str)]


@remembered
def roles_in(entries: Entries) -> list[Role | None]:
    return [role_of(text) for text in texts_in(entries) if not stamps_in(text)]


def is_of_units(entries: Entries) -> bool:
    """A dash may stand for a column that has none."""
    cells = [cell for _column, cell in entries if not says("empty_mark", str(cell).strip("[]()"))]
    return bool(cells) and all(isinstance(cell, str) and is_only_a_unit(cell) for cell in cells)


def labelled_cells(entries: Entries) -> list[tuple[str, Cell]]:
    """Each text, with the cell after it."""
    pairs = ((label, value) for (_left, label), (_right, value) in pairwise(entries))
    return [(label, value) for label, value in pairs if isinstance(label, str) and not stamps_in(label)]


@remembered
def names_columns(entries: Entries) -> bool:
    roles = set(roles_in(entries))
    has_values = any(re.search(r"[:：].", text) for text in texts_in(entries))
    is_dated = roles & AXES == {Role.TIME} and any(
        role_of(label) is Role.TIME and stamp_of(value) for label, value in labelled_cells(entries)
    )
    return bool(roles & AXES and roles & QUANTITIES) and not has_values and not is_dated


@remembered
def is_dates_row(entries: Entries) -> bool:
    """Several dates of one standing, unlike "previous survey" beside "this survey"."""
    dated = [cell for _column, cell in entries if len(entries) > 1 and heading_stamp(cell)]
    if len(dated) < 2 or (len(set(dated)) == 1 and is_labelled(str(dated[0]))):  # each page repeats the day
        return False
    leads = {stamps_in(cell)[0][1] if isinstance(cell, str) and stamps_in(cell) else "" for cell in dated}
    labels = {text for text in texts_in(entries) if not heading_stamp(text) and says("date_label", text)}
    leading = [label for label, value in labelled_cells(entries) if heading_stamp(value)]
    for label in (label for label in leading if not heading_stamp(label)):
        is_decoy = says("date_decoy", label) and (len(leading) == len(dated) or not role_of(label))
        if is_labelled(label) or is_decoy:
            labels.add(label)
    if len(leading) == len(dated) and any(says("date_decoy", label) for label in leading):
        return False
    wordings = {re.sub(r"\d", "", without_brackets(lead) if len(dated) > 2 else lead) for lead in leads}
    has_a_run = len(dated) > NEARBY and not sum(map(bool, leads)) > 1
    return (has_a_run or len(wordings) == 1) and len(labels) <= 1


@remembered
def is_remark_row(entries: Entries) -> bool:
    """A row of the report's head or foot, such as "Weather: fine" or a date beside its label."""
    if is_dates_row(entries) or names_columns(entries):
        return False
    if _has_label_and_value(entries) and sum(role in READ for role in roles_in(entries)) < 2:
        return True
    texts = texts_in(entries)
    roles = set(roles_in(entries))
    if roles and roles <= LIMITS and all(says("states_a_limit", text) for text in texts):
        return True
    if any(stamp_of(cell) for _column, cell in entries) or any(map(stamps_in, texts)):
        heads_one_date = roles & {Role.POINT, Role.LABEL, Role.DEPTH} and Role.TIME not in roles
        return not heads_one_date or any(map(is_labelled, texts))
    names = [text for text in texts if is_labelled(text) and named_in(text)]
    labels = [text for text in texts if is_labelled(text) or says("head_label", text)]
    label_count = len(labels) - len(names) * (len(names) > 1)
    is_mostly_headings = roles & (AXES | {Role.LABEL}) and label_count * 3 <= len(texts)
    return label_count > 0 and not is_mostly_headings


def _has_label_and_value(entries: Entries) -> bool:
    """Such as "Time" beside 09:30, or "Units" beside the row's only unit."""
    for label, value in labelled_cells(entries):
        is_value = _VALUES_OF_LABELS.get(role_of(label))
        if is_value and is_value(value) and sum(bool(is_value(cell)) for _column, cell in entries) == 1:
            return True
    return False
