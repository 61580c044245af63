"""Cells, by their places in a sheet and by the names that a spreadsheet gives them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from settlement_gui.domain.addresses import address

Place = tuple[int, int]  # row and column, from 0
Indices = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
_MOST_RANGES = 40  # that are named one by one


class Cells(Struct, frozen=True, eq=False):
    """Many places, in arrays. The row or the column is -1 where there is no cell."""

    row: Indices
    column: Indices

    @classmethod
    def of(cls, places: Iterable[Place]) -> "Cells":
        rows, columns = np.array(list(places), np.int32).reshape(-1, 2).T
        return cls(rows, columns)

    @classmethod
    def where(cls, grid: Flags) -> "Cells":
        return cls(*np.nonzero(grid))

    @classmethod
    def joined(cls, parts: Iterable["Cells"]) -> "Cells":
        parts = [NO_CELLS, *parts]
        rows = np.concatenate([part.row for part in parts])
        return Cells(rows, np.concatenate([part.column for part in parts]))

    @property
    def exists(self) -> Flags:
        return (self.row | self.column) >= 0

    def among(self, chosen: NDArray[Any] | slice = slice(None)) -> "Cells":
        """The chosen ones that exist."""
        found = Cells(self.row[chosen], self.column[chosen])
        exists = found.exists
        return found if exists.all() else Cells(found.row[exists], found.column[exists])

    def __len__(self) -> int:
        return len(self.row)

    def __iter__(self) -> Iterator[Place]:
        return zip(self.row.tolist(), self.column.tolist(), strict=True)

    def __str__(self) -> str:
        """As a spreadsheet names them, with neighbours joined: "B2:F3, H7"."""
        boxes = sorted(self._boxes())
        names = [
            address(*first) if first == last else f"{address(*first)}:{address(*last)}"
            for first, last in boxes[:_MOST_RANGES]
        ]
        return ", ".join(names) + (" …" if len(boxes) > _MOST_RANGES else "")

    def _boxes(self) -> list[tuple[Place, Place]]:
        """Runs down each column, joined with like runs in the next."""
        if not len(self):
            return []
        stride = int(self.row.max()) + 2  # which leaves a gap between one column's keys and the next's
        keys = np.sort(self.column.astype(np.int64) * stride + self.row)
        breaks = np.flatnonzero(np.diff(keys) > 1)
        starts = keys[np.append(0, breaks + 1)].tolist()
        ends = keys[np.append(breaks, -1)].tolist()
        lefts: dict[tuple[int, int, int], int] = {}  # the first column, by top, bottom and last column
        for start, end in zip(starts, ends, strict=True):
            column, top = divmod(start, stride)
            bottom = end % stride
            lefts[top, bottom, column] = lefts.pop((top, bottom, column - 1), column)
        return [((top, left), (bottom, right)) for (top, bottom, right), left in lefts.items()]


NO_CELLS = Cells.of([])


def any_in_row(flags: Flags) -> Flags:
    return flags @ np.ones(flags.shape[1], bool)  # several times quicker than any() across a few columns
