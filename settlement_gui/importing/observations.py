"""Reads a table into columns of observations, as the file gives them: no unit or sign is applied yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Status, Times
from settlement_gui.importing.dates import Stamp, clock_of, stamp_of
from settlement_gui.importing.findings import Place
from settlement_gui.importing.sheets import Cell
from settlement_gui.importing.tables import Table
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import QUANTITIES, READ, Role, role_of, says, status_in, unit_in

Indices = NDArray[np.int64]
Resolver = Callable[[Sequence[Stamp], Place], list[datetime]]
Reporter = Callable[[str, Sequence[Place]], None]
_DITTO_SHARE = 0.3  # a key column this empty leaves repeats blank; a rarer blank is an omission


class Mark(IntEnum):
    """What a cell holds when it is not a number. The first five are the statuses."""

    NONE = Status.OK
    BLOCKED = Status.BLOCKED
    DESTROYED = Status.DESTROYED
    NOT_MEASURED = Status.NOT_MEASURED
    EXCLUDED = Status.EXCLUDED
    STROKE = 5  # "/" or "-": not measured, or simply nothing to put here
    UNREADABLE = 6


class Label(NamedTuple):
    """Who was observed, in the file's own words."""

    name: str
    pit: str = ""
    item: str = ""
    heading: str = ""


@dataclass(frozen=True, eq=False)
class Figures:
    """One quantity, for each observation."""

    number: Floats
    unit: NDArray[np.str_]
    mark: NDArray[np.int8]
    row: NDArray[np.int32]
    column: NDArray[np.int32]

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    def places(self, chosen: NDArray[Any] | slice = slice(None)) -> list[Place]:
        pairs = zip(self.row[chosen].tolist(), self.column[chosen].tolist(), strict=True)
        return [(row, column) for row, column in pairs if row >= 0 and column >= 0]


@dataclass(frozen=True, eq=False)
class Observations:
    labels: Sequence[Label]
    who: Indices  # into labels
    time: Times
    depth_m: Floats
    figures: dict[Role, Figures]

    def __len__(self) -> int:
        return len(self.who)

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        figures = {role: each[chosen] for role, each in self.figures.items()}
        return type(self)(self.labels, self.who[chosen], self.time[chosen], self.depth_m[chosen], figures)

    @property
    def main(self) -> Figures:
        """The figures that a finding about a whole observation points to."""
        return next(
            self.figures[role]
            for role in (Role.TOTAL, Role.VALUE, Role.LEVEL, Role.CHANGE)
            if role in self.figures
        )

    def number(self, role: Role) -> Floats:
        return self.figures[role].number if role in self.figures else np.full(len(self), np.nan)

    def mark(self, role: Role) -> NDArray[np.int8]:
        return self.figures[role].mark if role in self.figures else np.zeros(len(self), np.int8)

    def renamed(self, old: Role, new: Role) -> Self:
        return replace(
            self, figures={new if role is old else role: each for role, each in self.figures.items()}
        )


def observe(
    table: Table, whole: Label, day: datetime | None, resolve: Resolver, leave_out: Reporter
) -> Observations:
    """Each row with each group of columns is one observation. `whole` and `day` fill what the table does not say."""
    keys, groups = table.keys, table.groups
    rows = np.array(table.rows)
    names, name_codes = _key(
        table, Role.POINT, lambda cell: clean_name(cell) if isinstance(cell, str | float) else ""
    )
    pits, pit_codes = _key(table, Role.PIT, _name_text)
    items, item_codes = _key(table, Role.ITEM, _name_text)
    row_times = _row_times(table, resolve)
    row_depths = (
        np.abs(table.sheet.numbers[rows, keys[Role.DEPTH]])
        if Role.DEPTH in keys
        else np.full(len(rows), np.nan)
    )

    usable = np.ones(len(rows), bool)
    for is_bad, role, reason in (
        (
            np.array([not name for name in names])[name_codes],
            Role.POINT,
            _("The row has no point name, or Excel has turned the name into a date."),
        ),
        (np.isnat(row_times), Role.TIME, _("The row has no date that can be read.")),
        (np.isnan(row_depths) & (Role.POINT not in keys), Role.DEPTH, _("The row has no depth.")),
    ):
        if role in keys:
            leave_out(reason, _filled_figures(table, rows[is_bad & usable]))
            usable &= ~is_bad

    triples, who_by_row = np.unique(
        (name_codes * len(pits) + pit_codes) * len(items) + item_codes, return_inverse=True
    )
    row_labels = [
        (names[t // len(items) // len(pits)], pits[t // len(items) % len(pits)], items[t % len(items)])
        for t in triples.tolist()
    ]
    heads = [
        (group.head.name, "" if group.head.stamp and not group.head.role else group.head.words)
        for group in groups
    ]
    head_codes = {head: code for code, head in enumerate(dict.fromkeys(heads))}
    labels = [
        Label(name or head_name or whole.name, pit or whole.pit, item, words)
        for name, pit, item in row_labels
        for head_name, words in head_codes
    ]

    lead_rows, rows_by_role = _row_groups(table, np.flatnonzero(usable), who_by_row, row_times, row_depths)
    dated = [group.head for group in groups if group.head.stamp]
    moments = iter(
        resolve([head.stamp for head in dated if head.stamp], (table.band[-1], dated[0].index))
        if dated
        else ()
    )
    head_times = np.array([next(moments) if group.head.stamp else day for group in groups], "datetime64[s]")
    head_depths = np.abs(np.array([group.head.number for group in groups], float))

    def spread(by_row: NDArray[Any], by_group: NDArray[Any], from_rows: bool) -> NDArray[Any]:
        return np.repeat(by_row[lead_rows], len(groups)) if from_rows else np.tile(by_group, len(lead_rows))

    found = Observations(
        labels,
        (who_by_row[lead_rows, None] * len(head_codes) + [head_codes[head] for head in heads]).ravel(),
        spread(row_times, head_times, Role.TIME in keys),
        spread(row_depths, head_depths, Role.DEPTH in keys),
        {role: _figures(table, role, chosen) for role, chosen in rows_by_role.items()},
    )
    said = [
        ~np.isnan(each.number) | (each.mark != Mark.NONE)
        for role, each in found.figures.items()
        if role in READ | {Role.REMARK}
    ]
    return found[np.any(said, axis=0)] if READ & found.figures.keys() else found[np.zeros(len(found), bool)]


def _name_text(cell: Cell) -> str:
    return clean_name(cell) if isinstance(cell, str | float) else ""


def _key(table: Table, role: Role, convert: Callable[[Cell], Any]) -> tuple[list[Any], Indices]:
    """A key column as its distinct values, and each row's index into them."""
    if role not in table.keys:
        return [convert(None)], np.zeros(len(table.rows), np.int64)
    column, cells, distinct = table.keys[role], table.sheet.cells, dict[Cell, int]({None: 0})
    codes = np.array([distinct.setdefault(cells[row][column], len(distinct)) for row in table.rows])
    is_only_axis = not (table.keys.keys() - {role}) & {
        Role.POINT,
        Role.TIME,
        Role.DEPTH,
        Role.QUANTITY,
        Role.CLOCK,
    }
    if (codes == 0).mean() >= _DITTO_SHARE and not is_only_axis and role not in (Role.UNIT, Role.CLOCK):
        codes = codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]
    return [convert(cell) for cell in distinct], codes


def _row_times(table: Table, resolve: Resolver) -> Times:
    stamps, codes = _key(table, Role.TIME, lambda cell: stamp_of(cell, bare=True))
    known = [stamp for stamp in stamps if stamp]
    moments = iter(resolve(known, (table.rows[0], table.keys[Role.TIME])) if known else ())
    times = np.array([next(moments) if stamp else None for stamp in stamps], "datetime64[s]")[codes]
    clocks, clock_codes = _key(table, Role.CLOCK, clock_of)
    seconds = np.array(
        [clock.hour * 3600 + clock.minute * 60 + clock.second if clock else 0 for clock in clocks]
    )[clock_codes]
    return np.where(seconds > 0, times.astype("datetime64[D]") + seconds.astype("timedelta64[s]"), times)


def _filled_figures(table: Table, rows: Indices) -> list[Place]:
    columns = [
        column.index for group in table.groups for role, column in group.columns.items() if role in READ
    ]
    return [
        (row, column)
        for row in rows.tolist()
        for column in columns
        if not np.isnan(table.sheet.numbers[row, column])
    ]


def _row_groups(
    table: Table, usable: Indices, who: Indices, times: Times, depths: Floats
) -> tuple[Indices, dict[Role, Indices]]:
    """The first row of each observation, and the sheet row (or -1) that holds each of its quantities."""
    rows = np.array(table.rows)
    if Role.QUANTITY not in table.keys:
        return usable, {role: rows[usable] for group in table.groups for role in group.columns}
    roles, codes = _key(table, Role.QUANTITY, lambda cell: role_of(cell) if isinstance(cell, str) else None)
    gathered: dict[tuple[object, ...], dict[Role, int]] = {}
    for i in usable.tolist():
        if roles[codes[i]] in QUANTITIES | {Role.REMARK}:
            gathered.setdefault((who[i], str(times[i]), str(depths[i])), {}).setdefault(roles[codes[i]], i)
    present = {role for each in gathered.values() for role in each}
    leads = np.array([min(each.values()) for each in gathered.values()], np.int64)
    return leads, {
        role: np.array([rows[each[role]] if role in each else -1 for each in gathered.values()])
        for role in present
    }


def _figures(table: Table, role: Role, rows: Indices) -> Figures:
    sheet, by_row = table.sheet, Role.QUANTITY in table.keys
    columns = [group.columns.get(Role.VALUE if by_row else role) for group in table.groups]
    row = np.repeat(rows, len(columns)).astype(np.int32)
    column = np.tile(np.array([each.index if each else -1 for each in columns], np.int32), len(rows))
    exists = (row >= 0) & (column >= 0)
    number = np.where(exists & (role is not Role.REMARK), sheet.numbers[row, column], np.nan)

    unit = np.tile(np.array([each.unit if each else "" for each in columns], "U4"), len(rows))
    for key in (Role.QUANTITY, Role.UNIT):
        if key in table.keys and (key is Role.QUANTITY or role in (Role.TOTAL, Role.VALUE, Role.CHANGE)):
            cells = (sheet.cells[each][table.keys[key]] for each in rows.tolist())
            stated = np.repeat(
                np.array([unit_in(cell) if isinstance(cell, str) else "" for cell in cells], "U4"),
                len(columns),
            )
            unit = np.where(stated != "", stated, unit)
    if sheet.cell_units:
        beside = np.array(
            [sheet.cell_units.get(place, "") for place in zip(row.tolist(), column.tolist(), strict=True)],
            "U4",
        )
        unit = np.where(beside != "", beside, unit)

    mark = np.zeros(len(row), np.int8)
    worded = np.flatnonzero(exists & sheet.filled[row, column] & np.isnan(number))
    mark[worded] = [
        _mark(sheet.cells[r][c], role)
        for r, c in zip(row[worded].tolist(), column[worded].tolist(), strict=True)
    ]
    return Figures(number, unit, mark, row, column)


def _mark(cell: Cell, role: Role) -> int:
    status = status_in(cell) if isinstance(cell, str) else None
    if status or role is Role.REMARK:
        return status or Mark.NONE
    return Mark.STROKE if isinstance(cell, str) and says("empty_mark", cell) else Mark.UNREADABLE
