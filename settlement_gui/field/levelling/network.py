"""Least-squares adjustment of measured rises, with each height's standard error."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats

Indices = NDArray[np.intp]
_LEAST_REDUNDANCY = 1e-6  # below this it is rounding error, and nothing checks the rise
_MARKS_PER_REPORT = 128


@dataclass(frozen=True)
class Rises:
    """Equal-length columns, a row a measured rise. Marks are numbered from 0."""

    start: Indices
    end: Indices
    rise_m: Floats
    variance: Floats  # in proportion: set-ups, kilometres or mm²

    def __getitem__(self, rows: NDArray[Any]) -> "Rises":
        return Rises(self.start[rows], self.end[rows], self.rise_m[rows], self.variance[rows])


@dataclass(frozen=True)
class Adjustment:
    """NaN stands for a mark that is tied to no held one, and for a rise that nothing checks."""

    height_m: Floats  # by mark
    cofactor: Floats  # by mark: its variance, in the rises' measure
    unit_sigma_mm: float  # of a rise of variance 1, from the residuals
    misclosure_mm: Floats  # by rise: against what all the others make of it. In one loop, the loop's
    loop_variance: Floats  # by rise: of that misclosure. In one loop, the sum round it

    @property
    def sigma_mm(self) -> Floats:
        return np.where(self.cofactor == 0, 0, self.unit_sigma_mm * np.sqrt(self.cofactor))


def groups_of(rises: Rises, mark_count: int) -> Indices:
    """For each mark, the number of the connected part of the network that it is in."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((rises.variance, (rises.start, rises.end)), (mark_count, mark_count))
    return csgraph.connected_components(links, directed=False)[1]


def adjust(
    rises: Rises, mark_count: int, held_m: Mapping[int, float], progress: Progress = quietly
) -> Adjustment:
    from scipy.sparse import coo_array  # slow to import

    height_m = np.full(mark_count, np.nan)
    height_m[list(held_m)] = list(held_m.values())
    is_held = ~np.isnan(height_m)
    groups = groups_of(rises, mark_count)
    is_tied = np.isin(groups, groups[is_held])
    free = np.flatnonzero(is_tied & ~is_held)

    rows = np.tile(np.arange(len(rises.rise_m)), 2)
    signs = np.repeat([-1.0, 1.0], len(rises.rise_m))
    marks = np.concatenate([rises.start, rises.end])
    design = coo_array((signs, (rows, marks)), (len(rises.rise_m), mark_count)).tocsc()
    unexplained_m = rises.rise_m - design @ np.nan_to_num(height_m)
    cofactor = np.where(is_held, 0.0, np.nan)
    shared_cofactor = np.zeros(len(rises.rise_m))
    if len(free):
        weighted = design[:, free].T.multiply(1 / rises.variance).tocsr()
        inverse = _SparseInverse((weighted @ design[:, free]).tocsc(), progress)
        height_m[free] = inverse.solve(weighted @ unexplained_m)
        cofactor[free] = inverse.at(np.arange(len(free)), np.arange(len(free)))
        joins_free = np.isin(rises.start, free) & np.isin(rises.end, free)
        ends = free.searchsorted([rises.start[joins_free], rises.end[joins_free]])
        shared_cofactor[joins_free] = inverse.at(*ends)

    residual_mm = (rises.rise_m - height_m[rises.end] + height_m[rises.start]) * 1000
    rise_cofactor = cofactor[rises.start] + cofactor[rises.end] - 2 * shared_cofactor
    redundancy = 1 - rise_cofactor / rises.variance
    redundancy[redundancy < _LEAST_REDUNDANCY] = np.nan
    spare_count = np.count_nonzero(is_tied[rises.start]) - len(free)
    unit_variance = np.nansum(residual_mm**2 / rises.variance) / spare_count if spare_count else np.nan
    return Adjustment(
        height_m,
        cofactor,
        float(np.sqrt(unit_variance)),
        residual_mm / redundancy,
        rises.variance / redundancy,
    )


class _SparseInverse:
    """The entries of a symmetric matrix's inverse where its factor has entries (Takahashi's equations).

    They include the diagonal and every measured pair of marks. They cost about as much as the factor itself,
    where the whole inverse would take the square of the marks in memory.
    """

    def __init__(self, normal: Any, progress: Progress) -> None:
        from scipy.sparse.linalg import splu

        factors = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        self.solve = factors.solve
        self._place = factors.perm_c
        self._entries = factors.L.copy()
        self._entries.sort_indices()
        self._invert(factors.U.diagonal(), progress)

    def at(self, rows: Indices, columns: Indices) -> Floats:
        if not len(rows):
            return np.zeros(0)
        places = self._place[rows], self._place[columns]
        return np.asarray(self._entries[np.maximum(*places), np.minimum(*places)]).ravel()

    def _invert(self, pivots: Floats, progress: Progress) -> None:
        """Overwrites the factor from the root of its elimination tree down.

        A column's rows are among its parent's, so the block of the inverse that it needs is cut from its parent's.
        """
        rows = self._entries.indices
        values = self._entries.data
        bounds = self._entries.indptr.tolist()
        children = defaultdict(list)
        waiting = []
        for column in range(len(pivots)):
            if bounds[column + 1] - bounds[column] > 1:
                children[int(rows[bounds[column] + 1])].append(column)
            else:
                waiting.append((column, rows[:0], np.zeros((0, 0))))
        for done in range(len(pivots)):
            if done % _MARKS_PER_REPORT == 0:
                progress(done / len(pivots))
            column, parent_rows, parent_block = waiting.pop()
            first = bounds[column]
            below = slice(first + 1, bounds[column + 1])
            among = parent_rows.searchsorted(rows[below])
            inner = parent_block.take(among, 0, mode="clip").take(among, 1, mode="clip")
            edge = -(inner @ values[below])
            values[first] = 1 / pivots[column] - edge @ values[below]
            values[below] = edge
            if column in children:
                whole = slice(first, below.stop)
                block = np.empty((len(edge) + 1, len(edge) + 1))
                block[0] = block[:, 0] = values[whole]
                block[1:, 1:] = inner
                waiting += [(child, rows[whole], block) for child in children[column]]
