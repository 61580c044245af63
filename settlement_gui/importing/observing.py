"""Reads a table's cells into observations: one for each row and each group of columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.importing.dates import Stamp, clock_of, stamp_of
from settlement_gui.importing.findings import Place
from settlement_gui.importing.groups import DEEPEST_M
from settlement_gui.importing.observations import Figures, Indices, Label, Mark, Observations
from settlement_gui.importing.row_keys import Who, key_of, labels_of, who_in
from settlement_gui.importing.sheets import Cell, Flags
from settlement_gui.importing.tables import Table
from settlement_gui.importing.vocabulary import (
    QUANTITIES,
    READ,
    REMARKS,
    UNITS,
    Role,
    main_role,
    remembered,
    role_of,
    says,
    status_in,
    unit_in,
)

Resolver = Callable[[Sequence[Stamp], Place], list[datetime]]
Reporter = Callable[[str, Sequence[Place]], None]


@dataclass(frozen=True, eq=False)
class _Rows:
    """What the key cells say of each row."""

    who: Who
    time: Times
    depth_m: Floats


def observe(
    table: Table, whole: Label, day: datetime | None, resolve: Resolver, leave_out: Reporter
) -> Observations:
    """`whole` and `day` fill what the table does not say."""
    groups, rows = table.groups, _rows(table, resolve)
    usable = np.flatnonzero(_is_usable(table, rows, leave_out))
    leads, rows_by_role = _gathered(table, rows, usable)

    heads = [(group.head.name, group.words) for group in groups]
    head_codes = {head: code for code, head in enumerate(dict.fromkeys(heads))}
    labels = labels_of(rows.who, tuple(head_codes), whole)

    def spread(role: Role, by_row: NDArray[Any], by_group: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_row[leads], len(groups)) if role in table.keys else np.tile(by_group, len(leads))

    found = Observations(
        labels,
        np.add.outer(rows.who.codes[leads] * len(head_codes), [head_codes[head] for head in heads]).ravel(),
        spread(Role.TIME, rows.time, _group_times(table, day, resolve)),
        spread(Role.DEPTH, rows.depth_m, np.abs(np.array([group.head.depth for group in groups], float))),
        {role: _figures(table, role, chosen) for role, chosen in rows_by_role.items()},
    )
    is_said = np.zeros(len(found), bool)
    for role in (READ | REMARKS) & found.figures.keys() if found.has(*READ) else ():
        is_said |= ~np.isnan(found.number(role)) | found.mark(role).astype(bool)
    return found[is_said]


def _rows(table: Table, resolve: Resolver) -> _Rows:
    depth_m = np.full(len(table.rows), np.nan)
    if Role.DEPTH in table.keys:
        depth_m = np.abs(table.sheet.numbers[table.rows, table.keys[Role.DEPTH]])
        depth_m[depth_m > DEEPEST_M] = np.nan
    return _Rows(who_in(table), _row_times(table, resolve), depth_m)


def _times(
    stamps: Sequence[Stamp | None], place: Place, resolve: Resolver, otherwise: datetime | None
) -> Times:
    known = [stamp for stamp in stamps if stamp]
    moments = iter(resolve(known, place) if known else ())
    return np.array([next(moments) if stamp else otherwise for stamp in stamps], "datetime64[s]")


def _group_times(table: Table, day: datetime | None, resolve: Resolver) -> Times:
    first = min(column.index for column in table.groups[0].columns.values())
    return _times([group.head.stamp for group in table.groups], (table.rows[0] - 1, first), resolve, day)


def _row_times(table: Table, resolve: Resolver) -> Times:
    stamps = key_of(table, Role.TIME, lambda cell: stamp_of(cell, bare=True))
    times = _times(stamps.values, (table.rows[0], table.keys.get(Role.TIME, 0)), resolve, None)[stamps.codes]
    if Role.CLOCK not in table.keys:
        return times
    seconds = key_of(table, Role.CLOCK, _seconds).by_row("timedelta64[s]")
    return np.where(np.isnat(seconds), times, times.astype("datetime64[D]") + seconds)


def _seconds(cell: Cell) -> int | None:
    clock = stamp.clock if (stamp := stamp_of(cell)) else clock_of(cell)
    return clock.hour * 3600 + clock.minute * 60 + clock.second if clock else None


def _is_usable(table: Table, rows: _Rows, leave_out: Reporter) -> Flags:
    """Rows whose keys can be read. The figures of the others are listed."""
    is_usable = np.ones(len(table.rows), bool)
    for role, is_bad, reason in (
        (
            Role.POINT,
            rows.who.is_unnamed,
            N_("The row has no point name, or Excel has turned the name into a date."),
        ),
        (Role.TIME, np.isnat(rows.time), N_("The row has no date that can be read.")),
        (Role.DEPTH, np.isnan(rows.depth_m) & (Role.POINT not in table.keys), N_("The row has no depth.")),
    ):
        if role in table.keys and is_bad.any():
            bad_rows, columns = np.array(table.rows)[is_bad & is_usable].tolist(), table.figure_columns
            leave_out(_(reason), [(r, c) for r in bad_rows for c in columns if table.sheet.is_number[r, c]])
            is_usable &= ~is_bad
    return is_usable


def _gathered(table: Table, rows: _Rows, usable: Indices) -> tuple[Indices, dict[Role, Indices]]:
    """The first row of each observation, and the sheet's row (or -1) that holds each of its quantities."""
    if Role.QUANTITY not in table.keys:
        quantities = (role for group in table.groups for role in group.columns if role is not Role.RATE)
        own = dict.fromkeys(quantities, np.array(table.rows)[usable])
        return usable, own | {role: np.full(len(usable), row) for role, row in table.shared_rows.items()}
    roles = key_of(table, Role.QUANTITY, lambda cell: role_of(cell) if isinstance(cell, str) else None)
    gathered: dict[tuple[object, ...], dict[Role, int]] = defaultdict(dict)
    for i in usable.tolist():
        if (role := roles.values[roles.codes[i]]) and role in QUANTITIES | REMARKS:
            gathered[rows.who.codes[i], str(rows.time[i]), str(rows.depth_m[i])].setdefault(role, i)
    return np.array([min(each.values()) for each in gathered.values()], np.int64), {
        role: np.array([table.rows[each[role]] if role in each else -1 for each in gathered.values()])
        for role in {role for each in gathered.values() for role in each}
    }


def _figures(table: Table, role: Role, rows: Indices) -> Figures:
    sheet, is_by_row = table.sheet, Role.QUANTITY in table.keys or role in table.shared_rows
    columns = [group.columns.get(main_role(group.columns) if is_by_row else role) for group in table.groups]
    shape = len(rows), len(columns)
    row, column = np.empty((2, *shape), np.int32)
    row[:], column[:] = rows[:, None], [each.index if each else -1 for each in columns]
    exists, at = (row >= 0) & (column >= 0), np.maximum(row * sheet.width + column, 0)
    number = np.where(exists & (role not in REMARKS), sheet.numbers.take(at), np.nan)

    # The nearer a unit stands to the figure, the more it counts.
    unit = np.array([UNITS.index(each.unit) if each else 0 for each in columns], np.int8)
    for stated in (*_row_units(table, role, rows), sheet.units.take(at)):
        unit = np.where(stated > 0, stated, unit)

    mark = np.zeros(shape, np.int8)
    if (is_worded := exists & sheet.filled.take(at) & np.isnan(number)).any():
        places = zip(row[is_worded].tolist(), column[is_worded].tolist(), strict=True)
        mark[is_worded] = [_mark(sheet.cells[r][c], role in REMARKS) for r, c in places]
    return Figures(number.ravel(), (unit * exists).ravel(), mark.ravel(), row.ravel(), column.ravel())


def _row_units(table: Table, role: Role, rows: Indices) -> list[NDArray[np.int8]]:
    """From a row's label, and from a column of units, which speaks of the main figure."""
    keys = [Role.TIME if role in table.shared_rows else Role.QUANTITY]
    if Role.QUANTITY in table.keys or role in (main_role(table.groups[0].columns), Role.CHANGE):
        keys.append(Role.UNIT)
    columns = [table.keys[key] for key in keys if key in table.keys]
    return [
        np.array([_unit(table.sheet.cells[row][c]) for row in rows.tolist()], np.int8)[:, None]
        for c in columns
    ]


@remembered
def _unit(cell: Cell) -> int:
    return UNITS.index(unit_in(cell)) if isinstance(cell, str) else 0


@remembered
def _mark(cell: Cell, is_remark: bool) -> int:
    text = cell if isinstance(cell, str) else ""
    if status := status_in(text):
        return status
    if is_remark:
        return Mark.RESET if says("reset", text) else Mark.NONE
    return Mark.STROKE if says("empty_mark", text) or says("no_figure", text) else Mark.UNREADABLE
