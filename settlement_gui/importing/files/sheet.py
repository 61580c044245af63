"""A sheet as a grid of cells, with what each is as a number, and how it looks."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property
from itertools import chain, count, filterfalse
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.limits import limit_cells
from settlement_gui.importing.places import Flags, Indices, Place, any_in_row
from settlement_gui.importing.words.dates import ISO_MOMENT
from settlement_gui.importing.words.marks import is_ditto, marks_explained_in, status_in
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.numbers import (
    PLAIN_NUMBER,
    arrowed_number,
    may_be_number,
    numbers_among,
    typed_number,
)
from settlement_gui.importing.words.units import UNITS
from settlement_gui.importing.words.vocabulary import says

Cell = str | float | datetime | time | None
Entry = tuple[int, Cell]  # a filled cell, with its column
Entries = tuple[Entry, ...]
MergeEnds = Mapping[Place, int]  # the last column of each merged range, by its first cell
_NUMBER_OR_MOMENT = re.compile(f"{PLAIN_NUMBER.pattern}|{ISO_MOMENT.pattern}")
_PLAIN_NAME = re.compile(r"[A-Z]+-?[0-9]+(?:-[0-9]+)?")
_CELL_TYPES = frozenset(get_args(Cell))
_IS_NUMBER: defaultdict[type, bool] = defaultdict(bool, {float: True, int: True})
_MOST_TITLE_ROWS = 12  # above the headings of the product's own tables
_LONGEST_MARK = 3
BLANK = 0  # the code of an empty cell


@dataclass
class SheetLook:
    """What the eye sees of a sheet besides its values."""

    hidden_rows: set[int] = field(default_factory=set)  # filtered ones too
    hidden_columns: set[int] = field(default_factory=set)
    struck: set[Place] = field(default_factory=set)
    percentages: set[Place] = field(default_factory=set)  # 0.002 that shows as 0.2%
    uncalculated: set[Place] = field(default_factory=set)  # formulas with no stored value


def coding(taken_count: int = 0) -> defaultdict[Any, int]:
    """Gives each distinct value the next code."""
    return defaultdict(count(BLANK + 1 + taken_count).__next__, {None: BLANK})


def _coded(
    cells: NDArray[np.object_], as_cell: Callable[[Any], Cell]
) -> tuple[Floats, list[Cell], NDArray[np.int32]]:
    """The distinct numbers, the other distinct values, and each cell's code among a blank and both of these."""
    is_number = np.frombuffer(bytes(map(_IS_NUMBER.__getitem__, map(type, cells.tolist()))), bool)
    numbers, places = np.unique(cells[is_number].astype(float), return_inverse=True)
    code_of = coding(len(numbers))
    codes = np.empty(len(cells), np.int32)
    codes[is_number] = places + 1
    others = cells[~is_number].tolist()
    if not _CELL_TYPES.issuperset(map(type, others)):
        others = map(as_cell, others)
    codes[~is_number] = np.fromiter(map(code_of.__getitem__, others), np.int32)
    return numbers, list(code_of)[1:], codes


@dataclass(frozen=True, eq=False)
class Sheet:
    """Each cell is a code among the distinct ones, so that no text is kept or interpreted twice."""

    name: str
    distinct: list[Cell]
    codes: NDArray[np.int32]  # a rectangle that starts at A1
    merge_ends: MergeEnds = field(default_factory=dict)
    is_hidden: bool = False
    look: SheetLook = field(default_factory=SheetLook)
    struck: Mapping[Place, Cell] = field(default_factory=dict)  # these read as blank
    stored_numbers: Floats = field(
        default_factory=lambda: np.zeros(0)
    )  # the first distinct cells after the blank
    file_key: Mapping[Cell, str] = field(default_factory=dict)  # what other sheets say that marks stand for

    @classmethod
    def of(
        cls,
        name: str,
        rows: Sequence[Sequence[Any]],
        merge_ends: MergeEnds | None = None,
        is_hidden: bool = False,
        look: SheetLook | None = None,
        as_cell: Callable[[Any], Cell] = lambda value: value,
    ) -> "Sheet":
        """From rows of any length. `as_cell` turns a reader's own values into cells."""
        look = look or SheetLook()
        height = max([len(rows), *(row + 1 for row, _column in look.uncalculated)])
        lengths = set(map(len, rows))
        width = max([0, *lengths, *(column + 1 for _row, column in look.uncalculated)])
        limit_cells(height * width)
        is_ragged = lengths != {width}
        grid = [[*row, *[None] * (width - len(row))] for row in rows] if is_ragged else list(rows)
        grid += [[None] * width] * (height - len(rows))
        struck = {}
        for row, column in look.struck | look.percentages:
            if row < height and column < width and (cell := as_cell(grid[row][column])) is not None:
                if type(cell) is float and (row, column) in look.percentages:
                    cell = f"{cell * 100:.10g}%"
                if (row, column) in look.struck:
                    struck[row, column] = cell
                    cell = None
                grid[row] = [*grid[row][:column], cell, *grid[row][column + 1 :]]
        numbers, others, codes = _coded(
            np.fromiter(chain.from_iterable(grid), object, height * width), as_cell
        )
        sheet = cls(
            name,
            [None, *numbers.tolist(), *others],
            codes.reshape(height, width),
            {} if merge_ends is None else merge_ends,
            is_hidden,
            look,
            struck,
            numbers,
        )
        return sheet.with_spaces_blank()

    def with_spaces_blank(self) -> "Sheet":
        """So is a colon that has a cell of its own, between a label and its value."""
        spaces = [text for text in self.texts if text.strip() in ("", ":", "：")]
        return replace(self, codes=np.where(self.having(spaces), BLANK, self.codes)) if spaces else self

    @property
    def height(self) -> int:
        return self.codes.shape[0]

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    def cell(self, row: int, column: int) -> Cell:
        return self.distinct[self.codes.item(row, column)]

    def row(self, row: int) -> list[Cell]:
        return self.decoded(self.codes[row])

    def decoded(self, codes: Indices) -> list[Cell]:
        return list(map(self.distinct.__getitem__, codes.tolist()))

    def entries(self, row: int) -> Entries:
        if row not in self._entries:
            self._entries[row] = tuple([entry for entry in enumerate(self.row(row)) if entry[1] is not None])
        return self._entries[row]

    @cached_property
    def _entries(self) -> dict[int, Entries]:
        return {}

    @cached_property
    def worded_rows(self) -> list[int]:
        """The rows near the top that have two texts or more, as a row of headings has."""
        is_text = self._marking(self._text_of_code)
        return np.flatnonzero(is_text[self.codes[:_MOST_TITLE_ROWS]].sum(axis=1) > 1).tolist()

    @property
    def cells(self) -> Sequence[list[Cell]]:
        """Every row, each made when it is asked for."""
        return _Rows(self)

    @cached_property
    def texts(self) -> list[str]:
        """Each distinct text, but for plain names, numbers and dates, of which there may be thousands."""
        return list(filterfalse(_NUMBER_OR_MOMENT.fullmatch, self._text_of_code.values()))

    @cached_property
    def _text_of_code(self) -> dict[int, str]:
        start = len(self.stored_numbers) + 1
        is_name = _PLAIN_NAME.fullmatch
        others = enumerate(self.distinct[start:], start)
        return {code: cell for code, cell in others if type(cell) is str and not is_name(cell)}

    def _marking(self, codes: Iterable[int]) -> Flags:
        is_marked = np.zeros(len(self.distinct), bool)
        is_marked[list(codes)] = True
        return is_marked

    def having(self, texts: Iterable[str]) -> Flags:
        """The cells that hold any of these of its texts."""
        wanted = set(texts)
        return self._marking(code for code, text in self._text_of_code.items() if text in wanted)[self.codes]

    @cached_property
    def ditto_codes(self) -> list[int]:
        return list(map(self.distinct.index, filter(is_ditto, self.texts)))

    @cached_property
    def _worded_numbers(self) -> list[str]:
        return list(filter(may_be_number, self.texts))

    @cached_property
    def arrowed(self) -> dict[str, float]:
        """An arrow after a figure may be its trend, unless the sheet says that it is its direction."""
        found = {
            text: number for text in self._worded_numbers if (number := arrowed_number(text)) is not None
        }
        if found and not any(says("arrow_explained", text) for text in self.texts):
            return {text: number for text, number in found.items() if not says("arrow_at_end", text)}
        return found

    @cached_property
    def explained(self) -> dict[Cell, str]:
        """What the sheet's own key says that each mark stands for, as in "OBS = obstructed"."""
        own: dict[Cell, str] = {
            mark: meaning for text in self.texts for mark, meaning in marks_explained_in(text)
        }
        return {**self.file_key, **self._key_in_columns, **own}

    @cached_property
    def _key_in_columns(self) -> dict[Cell, str]:
        """Each mark has a row, with nothing but its meaning beside it."""
        meanings = [text for text in self.texts if len(text) > _LONGEST_MARK and status_in(text)]
        if not meanings:
            return {}
        is_entry = any_in_row(self.having(meanings)) & (self.filled.sum(axis=1) == 2)
        pairs = (
            [str(cell) for _column, cell in self.entries(row)] for row in np.flatnonzero(is_entry).tolist()
        )
        return {
            mark: meaning for mark, meaning in pairs if len(mark) <= _LONGEST_MARK and not has_digit(mark)
        }

    @cached_property
    def number_of_code(self) -> Floats:
        """Each distinct cell as a number, however it was typed, or NaN."""
        numbers = np.full(len(self.distinct), math.nan)
        numbers[1 : len(self.stored_numbers) + 1] = self.stored_numbers
        if len(self.texts) < len(self._text_of_code) or self._worded_numbers:
            typed = numbers_among(self._text_of_code.values()) | self.arrowed
            numbers[list(self._text_of_code)] = [
                typed.get(text, math.nan) for text in self._text_of_code.values()
            ]
        numbers[np.isinf(numbers)] = math.nan
        return numbers

    @cached_property
    def unit_of_code(self) -> NDArray[np.int8] | None:
        """The unit typed beside each distinct number, as an index into UNITS. None if no number has one."""
        typed = {text: typed_number(text) for text in self._worded_numbers}
        units: Mapping[Any, int] = {
            text: UNITS.index(number.unit) for text, number in typed.items() if number and number.unit
        }
        return np.array([units.get(cell, 0) for cell in self.distinct], np.int8) if units else None

    @cached_property
    def numbers(self) -> Floats:
        return self.number_of_code[self.codes]

    @cached_property
    def is_number(self) -> Flags:
        return (~np.isnan(self.number_of_code))[self.codes]

    @cached_property
    def filled(self) -> Flags:
        return self.codes != BLANK


@dataclass(frozen=True)
class _Rows(Sequence[list[Cell]]):
    sheet: Sheet

    def __len__(self) -> int:
        return self.sheet.height

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return list(map(self.sheet.row, range(len(self))[rows]))
        return self.sheet.row(rows)
