"""A column of cells as numbers, names or times. What one cell's text means is the importer's to say."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Status, Times
from settlement_gui.importing.words.dates import clock_of, day_first_in, moments, stamp_of
from settlement_gui.importing.words.items import item_hinted_by, item_named, items_in
from settlement_gui.importing.words.marks import status_in
from settlement_gui.importing.words.names import clean_name, code_in, is_labelled, likeness, spelling
from settlement_gui.importing.words.numbers import numbers_among
from settlement_gui.importing.words.units import SIZES, unit_in, without_unit
from settlement_gui.importing.words.vocabulary import folded, says

__all__ = [
    "SIZES",
    "code_in",
    "folded",
    "is_labelled",
    "item_hinted_by",
    "item_named",
    "items_in",
    "likeness",
    "spelling",
    "unit_in",
    "without_unit",
]

Cell = str | float | datetime | time | None
Cells = Sequence[Sequence[Cell]]  # rows, from A1

METRES_BY_UNIT = SIZES["m"]
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．", "0123456789.")


class Unclear(Exception):
    """The file leaves something open that must not be guessed. `option` names what would settle it."""

    def __init__(self, text: str, option: str = "") -> None:
        super().__init__(text)
        self.option = option


class SheetCells(NamedTuple):
    name: str
    cells: Cells
    hidden_rows: Collection[int] = ()  # from 0


def sheets_in(path: Path) -> list[SheetCells]:
    """Those that are not hidden."""
    from settlement_gui.importing.files.opening import read_sheets

    shown = (sheet for sheet in read_sheets(path)[0] if not sheet.is_hidden)
    return [SheetCells(sheet.name, sheet.cells, sheet.look.hidden_rows) for sheet in shown]


def numbers_by_text(cells: Iterable[Cell]) -> dict[Any, float]:
    """Of the texts among a table's figures that are clearly numbers. They show one another what 1,234 means."""
    plain = {text: text.translate(_HALF_WIDTH) for text in set(cells) if isinstance(text, str)}
    numbers = numbers_among(set(plain.values()))
    return {text: numbers[form] for text, form in plain.items() if form in numbers}


def numbers_in(cells: Sequence[Cell], by_text: Mapping[Any, float]) -> Floats:
    """NaN where a cell is not clearly a number."""
    numbers = np.array([cell if type(cell) is float else by_text.get(cell, np.nan) for cell in cells], float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def names_in(cells: Sequence[Cell]) -> list[str]:
    names = {cell: clean_name(cell) if isinstance(cell, str | float) else "" for cell in set(cells)}
    return [names[cell] for cell in cells]


def status_of(cell: Cell) -> Status | None:
    """Why nothing was read, if the cell says."""
    status = status_in(cell) if isinstance(cell, str) else None
    return Status.NOT_MEASURED if status is Status.EXCLUDED else status


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and says("empty_mark", cell))


def is_date(cell: Cell) -> bool:
    stamp = stamp_of(cell) if isinstance(cell, str | datetime) else None
    return bool(stamp and stamp.year)


def is_clock_or_blank(cell: Cell) -> bool:
    return is_blank(cell) or clock_of(cell) is not None


def statuses_in(cells: Sequence[Cell], numbers: Floats) -> NDArray[np.int8]:
    statuses = np.full(len(cells), Status.OK, np.int8)
    for place in np.flatnonzero(np.isnan(numbers)).tolist():
        unsaid = Status.NOT_MEASURED if is_blank(cells[place]) else Status.UNREADABLE
        statuses[place] = status_of(cells[place]) or unsaid
    return statuses


def times_in(days: Sequence[Cell], clocks: Sequence[Cell], day_first: bool | None) -> Times:
    """NaT where a cell is not a whole date."""
    stamps = {cell: stamp for cell in dict.fromkeys(days) if (stamp := stamp_of(cell)) and stamp.year}
    order = day_first_in(stamps.values()) if day_first is None else day_first
    for cell, stamp in stamps.items():
        if stamp.year_first or (stamp.either_way and order is None):
            message = _("The date {date} can be read in two ways. Write it as 2021-06-14.")
            raise Unclear(message.format(date=cell), "" if stamp.year_first else "day_first")
    pairs = list(zip(days, clocks, strict=True))
    places = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
    found: list[datetime | None] = []
    for day, clock_cell in places:
        moment = moments([stamps[day].ordered(bool(order))])[0] if day in stamps else None
        clock = clock_of(clock_cell)
        found.append(datetime.combine(moment, clock) if moment and clock else moment)
    return np.array(found, "datetime64[s]")[[places[pair] for pair in pairs]]
