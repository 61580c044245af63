"""Why a point has no figure, where the rest of its row or a note on the sheet says."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Status
from settlement_gui.importing.files.sheet import Cell
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Figures
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Indices
from settlement_gui.importing.words.marks import status_in
from settlement_gui.importing.words.names import code_in
from settlement_gui.importing.words.roles import AXES, READ, Role
from settlement_gui.importing.words.vocabulary import says

_MOST_SEARCHED_ROWS = 20_000


def row_marks(table: SheetTable, rows: Indices, figures: Mapping[Slot, Figures]) -> NDArray[np.int8]:
    """Where a row is of one point and survey, "destroyed" holds for all of it, in whichever column it stands."""
    marks = np.zeros(len(rows) * len(table.groups), np.int8)
    if table.is_exact or len({group.head for group in table.groups}) != 1:
        return marks
    is_blank = np.ones(len(marks), bool)
    for slot in filter(lambda slot: slot.role in READ, figures):
        is_blank &= np.isnan(figures[slot].number)
    sheet = table.sheet
    columns = [index for index in table.span if index not in table.keys.values()]
    sentences = _sentences_of_notes(table) if is_blank.any() else []
    for place in np.flatnonzero(is_blank).tolist()[:_MOST_SEARCHED_ROWS]:
        row = rows[place // len(table.groups)]
        cells = sheet.decoded(sheet.codes[row, columns])
        if sentences:
            cells += _about(sheet.cell(row, table.keys[Role.POINT]), sentences)
        said = (status_in(sheet.explained.get(cell, cell)) for cell in cells if isinstance(cell, str))
        marks[place] = min((status for status in said if status and status < Status.EXCLUDED), default=0)
    return marks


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
