"""Accounts for every number in a sheet: as a reading, as a cross-check that agreed, or as listed with a reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import N_, _, listed
from settlement_gui.importing.findings import LOOSE_FIGURES, Finding, Weight
from settlement_gui.importing.layout.tables import TableOutline
from settlement_gui.importing.places import Cells
from settlement_gui.importing.reconcile.proposal import Account, ReadTable
from settlement_gui.importing.sheet_reader import SheetNumbers
from settlement_gui.importing.words.roles import LIMITS, POSITIONS, QUANTITIES, READ, Role


class Fate(IntEnum):
    NO_NUMBER = 0
    OPEN = 1
    KEY = 2  # a date, a depth or a name; or a value of the site workbook
    LISTED = 3
    CHECKED = 4
    READ = 5


def _roles_by_column(outline: TableOutline, tables: Sequence[ReadTable]) -> dict[int, Role]:
    own = (read.interpretation for read in tables if read.interpretation.extract.outline.rows is outline.rows)
    return {
        column: role
        for table in own
        for role, figures in table.figures.items()
        for column in figures.headings
    }


def account_for(
    sheet: str, numbers: SheetNumbers, tables: Sequence[ReadTable], findings: Sequence[Finding]
) -> tuple[Account, list[Finding]]:
    """With a finding for each number that nothing has used or listed yet."""
    fates = np.full(numbers.is_number.shape, Fate.KEY if numbers.is_read_whole else Fate.OPEN, np.int8)
    for outline in numbers.outlines:
        fates[outline.band.start : outline.band.stop, outline.span] = Fate.KEY
        for row in outline.fact_rows:
            fates[row, outline.span] = Fate.OPEN
        for column in outline.keys.values():
            fates[outline.rows, column] = Fate.KEY
    marked = [(finding.cells, Fate.LISTED) for finding in findings if finding.weight is not Weight.WARNING]
    marked += [(proof.cells, Fate.CHECKED) for table in tables for proof in table.proofs]
    marked += [(cells, Fate.READ) for table in tables for cells in table.source_cells]
    for cells, fate in marked:
        fates[cells.row, cells.column] = fate
    fates *= numbers.is_number
    is_listed_whole = not numbers.outlines or any(finding.weight is Weight.QUESTION for finding in findings)
    rest = [] if is_listed_whole else list(_rest(sheet, fates, numbers.outlines, tables))
    counts = [int(np.count_nonzero(fates == fate)) for fate in range(len(Fate))]
    listed_count = counts[Fate.LISTED] + counts[Fate.OPEN] + numbers.struck_count
    return Account(counts[Fate.READ], counts[Fate.CHECKED], counts[Fate.KEY], listed_count), rest


def _rest(
    sheet: str, fates: NDArray[np.int8], outlines: Sequence[TableOutline], tables: Sequence[ReadTable]
) -> Iterator[Finding]:
    is_open = fates == Fate.OPEN.value
    by_reason: dict[tuple[Weight, str], list[tuple[str, Cells]]] = defaultdict(list)
    for outline in outlines if is_open.any() else ():
        roles = _roles_by_column(outline, tables)
        block = is_open[outline.rows, outline.span]
        for place in np.flatnonzero(block.any(axis=0)).tolist():
            column = outline.columns[place]
            rows = outline.rows[block[:, place]]
            heading = " ".join(column.words.split())
            cells = Cells(rows, np.full_like(rows, column.index))
            by_reason[_reason(roles.get(column.index), column.role, bool(heading))].append((heading, cells))
        is_open[outline.rows, outline.span] = False
    for (weight, reason), columns in by_reason.items():
        headings = listed(
            [f"“{heading}”" for heading in dict.fromkeys(heading for heading, _cells in columns)], 4
        )
        yield Finding(
            weight,
            sheet,
            _(reason).format(headings=headings),
            Cells.joined(cells for _heading, cells in columns),
        )
    if is_open.any():
        loose = Cells.where(is_open)
        is_in_head = loose.row < min(outline.band.stop for outline in outlines)
        if is_in_head.any():
            yield Finding(
                Weight.NOTE, sheet, _("These figures are in the report's head."), loose.among(is_in_head)
            )
        if not is_in_head.all():
            yield Finding(Weight.LEFT_OUT, sheet, _(LOOSE_FIGURES), loose.among(~is_in_head))


def _reason(given: Role | None, worded: Role | None, is_headed: bool) -> tuple[Weight, str]:
    """For a column's figures that were neither read nor checked: by the role it was given, else by its heading's."""
    if Role.RATE in (given, worded):
        return Weight.NOTE, N_("Rates are not stored, but worked out from the readings.")
    if worded in LIMITS:
        return Weight.NOTE, N_("These are control values, which are offered and not adopted unasked.")
    if worded in POSITIONS:
        return Weight.NOTE, N_("These are positions, which go to the points that have none.")
    if given in QUANTITIES:
        return Weight.NOTE, N_("These figures had nothing to be checked against.")
    if not is_headed:
        return Weight.LEFT_OUT, LOOSE_FIGURES
    if worded is None:
        return Weight.LEFT_OUT, N_("Neither the heading nor the figures say what this is: {headings}.")
    if worded in READ:
        return Weight.LEFT_OUT, N_("Another column was taken as the reading, and not: {headings}.")
    return Weight.NOTE, N_("These are not readings: {headings}.")
