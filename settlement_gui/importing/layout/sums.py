"""Tells a table of each survey's changes by the sums that stand beside it."""

from itertools import permutations

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.layout.observations import median
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.words.roles import Role

_NEAR = 0.05  # as a share of a usual figure
_SAMPLED = 50  # points
_MOST_SUMS = 6  # columns beside the dates, or rows below them
_LEAST_FIGURES = 6  # that could not add up by chance


def adds_up(table: SheetTable) -> bool:
    """Whether each point's dated figures add up to another column, or to the difference between two."""
    dated, others = _by_point(table)
    if dated.size < _LEAST_FIGURES or dated.shape[1] < 2:
        return False
    sums = np.nansum(dated, axis=1)
    near = _NEAR * np.nan_to_num(median(np.abs(dated).ravel()))
    if np.allclose(sums, dated[:, -1], rtol=0, atol=near):  # which totals that start from zero do too
        return False
    stated = [*others.T, *(later - earlier for later, earlier in permutations(others.T, 2))]
    return any(np.allclose(sums, figures, rtol=0, atol=near) for figures in stated)


def _by_point(table: SheetTable) -> tuple[Floats, Floats]:
    """Its figures under the dates, and the others, with a row for each point."""
    sheet = table.sheet
    mains = [group.main.index for group in table.groups if group.main.role is Role.VALUE]
    if Role.TIME in table.keys and Role.POINT not in table.keys:
        below = sheet.codes[table.rows[-1] + 1 :][:_MOST_SUMS]
        codes = sheet.codes[table.rows][:, mains].T, below[:, mains].T
    else:
        mains = mains if all(group.head.stamp for group in table.groups) else []
        others = [column.index for column in table.columns if not column.stamp]
        rows = sheet.codes[table.rows[:_SAMPLED]]
        codes = rows[:, mains], rows[:, others[-_MOST_SUMS:]]
    return sheet.number_of_code[codes[0][:_SAMPLED]], sheet.number_of_code[codes[1][:_SAMPLED]]
