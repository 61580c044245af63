"""The rows under a band of headings as far as the next, sampled to tell what a column holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import Struct

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.sheet import BLANK, Cell, Sheet
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.places import Indices, any_in_row
from settlement_gui.importing.words.marks import is_ditto

Value = TypeVar("Value")
_SAMPLED_ROWS = 400
_SAMPLED_CELLS = 30
_MOST = 0.6  # of a column's cells, which must pass a test for the column to


class Body(Struct, frozen=True, dict=True):
    sheet: Sheet
    rows: range

    @cached_property
    def _sample(self) -> Indices:
        """The codes of its first rows that have figures."""
        rows = slice(self.rows.start, min(self.rows.stop, self.rows.start + _SAMPLED_ROWS))
        return self.sheet.codes[rows][any_in_row(self.sheet.is_number[rows])]

    def sampled(self, column: Column) -> list[Cell]:
        return self.sheet.decoded(self._sample[:, column.index])

    def holds(self, column: Column, test: Callable[[Cell], object]) -> bool:
        """Whether most of a column's first cells pass, in rows with figures."""
        codes = self._sample[:, column.index]
        cells = self.sheet.decoded(codes[codes != BLANK][:_SAMPLED_CELLS])
        cells = [cell for cell in cells if not is_ditto(cell)] if self.sheet.ditto_codes else cells
        return sum(map(bool, map(test, cells))) > _MOST * len(cells)

    def holds_distinct_codes(self, column: Column) -> bool:
        """Unlike the instrument's model, which every row repeats."""
        cells = {self.sheet.cell(row, column.index) for row in self.rows[:_SAMPLED_CELLS]}
        return self.holds(column, is_code) and sum(map(is_code, cells)) > 1

    def has_figures(self, column: Column) -> bool:
        return bool(self.sheet.is_number[self.rows.start : self.rows.stop, column.index].any())

    def tells_apart(self, keys: Sequence[Column]) -> bool:
        """Whether most of its first rows differ in these columns."""
        rows = set(zip(*(carried_on(self._sample[:, key.index].tolist()) for key in keys), strict=True))
        return len(rows) > _MOST * len(self._sample)

    def figures(self, column: Column) -> Floats:
        """Its first ones."""
        numbers = self.sheet.number_of_code[self._sample[:, column.index]]
        return numbers[~np.isnan(numbers)]


def carried_on(values: Iterable[Value]) -> Iterator[Value]:
    """A blank takes the value before it."""
    last = None
    for value in values:
        last = value or last
        yield last or value
