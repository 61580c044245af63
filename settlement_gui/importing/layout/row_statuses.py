"""Why a point has no figure, where the rest of its row or a note on the sheet says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Status
from settlement_gui.importing.files.sheet import Cell
from settlement_gui.importing.layout.groups import Head, Slot
from settlement_gui.importing.layout.observations import Figures
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Indices
from settlement_gui.importing.words.marks import status_in
from settlement_gui.importing.words.names import code_in
from settlement_gui.importing.words.roles import AXES, READ, Role
from settlement_gui.importing.words.vocabulary import says

_MOST_SEARCHED_ROWS = 20_000


def row_marks(table: SheetTable, rows: Indices, figures: Mapping[Slot, Figures]) -> NDArray[np.int8]:
    """ "Destroyed" holds for a point's survey, in whichever of its columns it stands."""
    groups = table.groups
    marks = np.zeros(len(rows) * len(groups), np.int8)
    read = [own for slot, own in figures.items() if slot.role in READ and len(own.known)]
    is_blank = np.full(len(marks), not read)
    for own in read:
        is_blank |= np.isnan(own.number)
    if table.is_exact or not is_blank.any():
        return marks
    sheet = table.sheet
    columns = _columns_by_head(table)
    sentences = _sentences_of_notes(table) if len(columns) == 1 else []
    for place in np.flatnonzero(is_blank)[:_MOST_SEARCHED_ROWS].tolist():
        row = rows[place // len(groups)]
        cells = sheet.decoded(sheet.codes[row, columns[groups[place % len(groups)].head]])
        if sentences:
            cells += _about(sheet.cell(row, table.keys[Role.POINT]), sentences)
        said = (status_in(sheet.explained.get(cell, cell)) for cell in cells if isinstance(cell, str))
        marks[place] = min((status for status in said if status and status < Status.EXCLUDED), default=0)
    return marks


def _columns_by_head(table: SheetTable) -> dict[Head, list[int]]:
    """Those under each date or name. Where a row is of one point and survey, all of it."""
    heads = {group.head for group in table.groups}
    columns = [column for column in table.columns if column.index not in table.keys.values()]
    if len(heads) == 1:
        return {heads.pop(): [column.index for column in columns]}
    found: dict[Head, list[int]] = {head: [] for head in heads}
    by_head = defaultdict(list)
    for column in columns:
        for stamp, name in {(column.stamp, ""), (None, column.name), (column.stamp, column.name)}:
            by_head[Head(stamp, name)].append(column.index)
    return {head: by_head[head] for head in found}


def _sentences_of_notes(table: SheetTable) -> list[str]:
    """Of a one-day table: in any other, a note does not say which survey it means."""
    if table.keys.keys() & AXES != {Role.POINT}:
        return []
    notes = (text for text in table.sheet.texts if says("note", text))
    return [sentence for note in notes for sentence in re.split(r"[;；。]|\. ", note)]


def _about(name: Cell, sentences: Sequence[str]) -> Iterator[str]:
    """Those that name this point, and no other."""
    naming = (text for text in sentences if isinstance(name, str) and name in text and code_in(text) == name)
    return (text for text in naming if not code_in(text.replace(str(name), "")))
