"""A sheet as a grid of cells, with what each is as a number."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.text import numbers_among, typed_number
from settlement_gui.importing.vocabulary import UNITS

_FLOAT, _BLANK = 0, 1  # the first two codes of a sheet's cells

Cell = str | float | datetime | time | None
Entry = tuple[int, Cell]  # a filled cell, with its column
Flags = NDArray[np.bool_]
MergeEnds = Mapping[tuple[int, int], int]  # the last column of each merged range, by its first cell


class _Coded(NamedTuple):
    """Each cell as an index among the distinct ones, so that no text is interpreted twice."""

    distinct: list[Cell]
    codes: NDArray[np.int32]
    floats: Floats


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    cells: list[list[Cell]]  # a rectangle that starts at A1
    merge_ends: MergeEnds
    hidden: bool = False

    @property
    def width(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    @cached_property
    def _coded(self) -> _Coded:
        shape, size = (len(self.cells), self.width), len(self.cells) * self.width
        cells = list(chain.from_iterable(self.cells))
        flat = np.fromiter(cells, object, size)
        is_float = np.frombuffer(bytes([type(cell) is float for cell in cells]), bool)
        others = flat[~is_float].tolist()
        distinct = list(dict.fromkeys([0.0, None, *others]))
        codes, floats = np.full(size, _FLOAT, np.int32), np.full(size, np.nan)
        codes[~is_float] = list(map(dict(zip(distinct, count())).__getitem__, others))
        floats[is_float] = flat[is_float]
        return _Coded(distinct, codes.reshape(shape), floats.reshape(shape))

    @cached_property
    def texts(self) -> list[str]:
        """Each distinct text."""
        return [cell for cell in self._coded.distinct if type(cell) is str]

    def of_texts(self, meaning: Callable[[str], Any], otherwise: Any) -> NDArray[Any]:
        """A grid of what each text means, and of `otherwise` for the other cells."""
        distinct, codes, _floats = self._coded
        meanings = [meaning(cell) if type(cell) is str else otherwise for cell in distinct]
        return np.array(meanings, np.asarray(otherwise).dtype)[codes]

    @cached_property
    def numbers(self) -> Floats:
        """Each cell as a number, however it was typed, or NaN."""
        numbers = self._coded.floats
        if self._typed:
            numbers = np.fmax(numbers, self.of_texts(lambda text: self._typed.get(text, np.nan), np.nan))
        return np.where(np.isinf(numbers), np.nan, numbers)

    @cached_property
    def _typed(self) -> dict[str, float]:
        return numbers_among(self.texts)

    @cached_property
    def units(self) -> NDArray[np.int8]:
        """The unit typed beside each number, as an index into UNITS."""
        units = {text: UNITS.index(number.unit) for text in self._typed if (number := typed_number(text))}
        if not any(units.values()):
            return np.zeros(self.filled.shape, np.int8)
        return self.of_texts(lambda text: units.get(text, 0), np.int8(0))

    @cached_property
    def is_number(self) -> Flags:
        return ~np.isnan(self.numbers)

    @cached_property
    def filled(self) -> Flags:
        return self._coded.codes != _BLANK

    def entries(self, row: int) -> list[Entry]:
        return [(column, cell) for column, cell in enumerate(self.cells[row]) if cell is not None]


def any_in_row(flags: Flags) -> Flags:
    return flags @ np.ones(flags.shape[1], bool)  # several times quicker than any() across a few columns
