"""Reads a table's cells into observations: one for each row and each group of columns."""

from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import LOOSE_FIGURES, Question
from settlement_gui.importing.layout.columns import axes_in_corner
from settlement_gui.importing.layout.figures import by_columns, figures_at, row_units
from settlement_gui.importing.layout.groups import DEEPEST_M, Slot
from settlement_gui.importing.layout.moments import Resolver, at_clocks, group_times, row_times, seconds_of
from settlement_gui.importing.layout.observations import (
    FORMS_REMEMBERED,
    Figures,
    Label,
    Observations,
    nothing,
)
from settlement_gui.importing.layout.row_keys import key_of, subjects_in
from settlement_gui.importing.layout.row_statuses import row_marks
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.layout.usable_rows import Reporter, RowKeys, is_usable_row
from settlement_gui.importing.places import Cells, Flags, Indices
from settlement_gui.importing.words.headings import Heading, heading_of, role_of
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import QUANTITIES, READ, REMARKS, Role
from settlement_gui.importing.words.units import scales

_LEAST_UNREAD = 3


def observe(
    table: SheetTable, whole: Label, day: datetime | None, resolve: Resolver, leave_out: Reporter
) -> Observations:
    """`whole` and `day` fill what the table does not say."""
    groups = table.groups
    rows = RowKeys(subjects_in(table), row_times(table, resolve), _row_depths(table))
    usable = np.flatnonzero(is_usable_row(table, rows, leave_out))
    if Role.QUANTITY in table.keys:
        leads, figures = _by_rows_of_quantities(table, rows, usable, leave_out)
    else:
        leads = usable
        figures = by_columns(table, table.rows[usable])

    heads = [(group.head.name, group.words) for group in groups]
    head_codes = {head: code for code, head in enumerate(dict.fromkeys(heads))}
    labels = _labels(tuple(rows.subjects.values), tuple(head_codes), whole)
    group_codes = np.array([head_codes[head] for head in heads], np.int32)
    group_depths_m = np.abs(np.array([group.head.depth for group in groups], float)).round(6)

    def spread(role: Role, by_row: NDArray[Any], by_group: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_row[leads], len(groups)) if role in table.keys else np.tile(by_group, len(leads))

    has_depths = not (np.isnan(group_depths_m).all() and np.isnan(rows.depth_m).all())
    time = spread(Role.TIME, rows.time, group_times(table, day, resolve))
    if Role.CLOCK in table.keys and Role.TIME not in table.keys:
        clocks = key_of(table, Role.CLOCK, seconds_of).by_row("timedelta64[s]")
        time = at_clocks(time, np.repeat(clocks[leads], len(groups)))
    if any(group.head.clock for group in groups):
        clocks = np.array([seconds_of(group.head.clock) for group in groups], "timedelta64[s]")
        time = at_clocks(time, np.tile(clocks, len(leads)))
    found = Observations(
        labels,
        np.add.outer(rows.subjects.codes[leads] * len(head_codes), group_codes).ravel(),
        time,
        spread(Role.DEPTH, rows.depth_m, group_depths_m) if has_depths else nothing(len(leads) * len(groups)),
        np.repeat(table.rows[leads], len(groups)),
        row_marks(table, table.rows[leads], figures),
        figures,
    )
    found = found[_is_said(found, table.is_tentative)]
    _require_figures(table.sheet, found)
    if len(found) and "" in found.point_names:
        raise Question(
            _("The table does not say which point it is for. Name the sheet after the point."), "marks"
        )
    return found


@lru_cache(maxsize=FORMS_REMEMBERED)
def _labels(
    subjects: tuple[tuple[str, str, str], ...], heads: tuple[tuple[str, str], ...], whole: Label
) -> tuple[Label, ...]:
    return tuple(
        Label(name or head_name or whole.name, pit or whole.pit, item, words)
        for name, pit, item in subjects
        for head_name, words in heads
    )


def _is_said(found: Observations, is_tentative: bool) -> Flags:
    """Those with a figure or a mark that may be of a reading. A blank is nothing."""
    is_said = found.row_mark != 0
    roles = {slot.role for slot in found.figures}
    if is_tentative or roles & READ:
        for slot, figures in found.figures.items():
            if slot.role in READ | REMARKS or (slot.role in (None, Role.OTHER) and is_tentative):
                is_said |= ~np.isnan(figures.number) | (figures.mark != 0)
    return is_said


def _require_figures(sheet: Sheet, found: Observations) -> None:
    """One mistyped figure is listed. Where most are so, it is their notation that is not known."""
    read = [figures for slot, figures in found.figures.items() if slot.role in READ]
    marked = [figures for figures in read if figures.mark.any()]
    if not marked:
        return
    unread = Cells.joined(figures.among(figures.mark == CellMark.UNREADABLE) for figures in marked)
    texts = map(str, sheet.decoded(sheet.codes[unread.row, unread.column]))
    typed_count = sum(has_digit(text) and not text.startswith("#") for text in texts)  # unlike #DIV/0!
    if typed_count >= _LEAST_UNREAD and typed_count > sum(len(figures.known) for figures in read):
        raise Question(_("Most of the figures are written in a way that cannot be read."), "", unread)


def _row_depths(table: SheetTable) -> Floats:
    if Role.DEPTH not in table.keys:
        return nothing(len(table.rows))
    column = next(column for column in table.columns if column.index == table.keys[Role.DEPTH])
    depths = figures_at(table.sheet, table.rows, [column], [], False)
    is_in_a_corner = len(axes_in_corner(column.words)) > 1  # whose unit may be the readings'
    sizes_m = np.nan_to_num(scales("m", "m"), nan=1)[depths.unit]
    depth_m = np.abs(depths.number) * (1 if is_in_a_corner and depths.usual_unit == "mm" else sizes_m)
    return np.where(depth_m > DEEPEST_M, np.nan, depth_m).round(6)


def _by_rows_of_quantities(
    table: SheetTable, rows: RowKeys, usable: Indices, leave_out: Reporter
) -> tuple[Indices, dict[Slot, Figures]]:
    """The first row of each observation, and its figures, which stand in a row each."""
    labels = key_of(table, Role.QUANTITY, lambda cell: cell if isinstance(cell, str) else "")
    gathered: dict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    unknown: list[int] = []
    for place in usable.tolist():
        label = labels.values[labels.codes[place]]
        role = role_of(label)
        if not role:
            unknown.append(table.rows[place])
        elif role in QUANTITIES | REMARKS:
            key = (rows.subjects.codes[place], str(rows.time[place]), str(rows.depth_m[place]))
            gathered[key].setdefault(label, place)
    mains = [group.main for group in table.groups]
    unread = [
        (row, main.index) for row in unknown for main in mains if table.sheet.is_number[row, main.index]
    ]
    leave_out(_(LOOSE_FIGURES), Cells.of(unread))
    by_slot: dict[Slot, dict[int, int]] = defaultdict(dict)  # the sheet's row, by observation
    headings: dict[Slot, Heading] = {}
    for observation, places in enumerate(gathered.values()):
        roles = [role_of(label) for label in places]
        for turn, (label, place) in enumerate(places.items()):
            slot = Slot(roles[turn], roles[:turn].count(roles[turn]))
            by_slot[slot][observation] = table.rows[place]
            headings.setdefault(slot, heading_of(label))
    figures = {}
    for slot, found in by_slot.items():
        own_rows = np.array([found.get(observation, -1) for observation in range(len(gathered))])
        units = row_units(table, own_rows, slot)
        figures[slot] = figures_at(table.sheet, own_rows, mains, units, slot.role in REMARKS, headings[slot])
    return np.array([min(places.values()) for places in gathered.values()], np.int64), figures
