"""The names that a spreadsheet gives its cells, such as G7. Rows and columns count from 0."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray


@cache
def column_letters(column: int) -> str:
    leading = column_letters(column // 26 - 1) if column >= 26 else ""
    return leading + chr(ord("A") + column % 26)


def column_numbered(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


@dataclass(frozen=True, eq=False)
class Addresses(Sequence[str]):
    """The names of many cells, each worked out when it is asked for."""

    row: NDArray[np.integer[Any]]
    column: NDArray[np.integer[Any]]

    def __len__(self) -> int:
        return len(self.row)

    def __iter__(self) -> Iterator[str]:
        return map(address, self.row.tolist(), self.column.tolist())

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Addresses": ...
    def __getitem__(self, index: int | slice) -> "str | Addresses":
        if isinstance(index, slice):
            return Addresses(self.row[index], self.column[index])
        return address(self.row.item(index), self.column.item(index))
