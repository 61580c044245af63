"""Cuts the columns under one band of headings into the tables that stand side by side."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from settlement_gui.importing.layout.body import Body
from settlement_gui.importing.layout.cells import is_clock, is_code
from settlement_gui.importing.layout.columns import Column, columns_under
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.headings import Heading
from settlement_gui.importing.words.roles import READ, Role


def blocks_in(band: range, body: Body) -> list[range]:
    """Tables side by side."""
    width = body.sheet.width
    columns = columns_under(body.sheet, band, range(width))
    starts = _where_keys_repeat(columns, body) or _after_gaps(columns, body)
    return [range(start, stop) for start, stop in pairwise([0, *starts, width])]


def surveys_in(columns: list[Column], body: Body) -> list[list[Column]]:
    """A point's row may have a date and a reading for each survey. Each such run of columns is a table."""
    dates = [column for column in columns if column.heading.key is Role.TIME and body.holds(column, stamp_of)]
    starts = [columns.index(column) for column in dates if _is_like(column, dates[0])]
    runs = [columns[start:stop] for start, stop in pairwise([*starts, len(columns)])]
    if len(runs) < 2 or not all(any(column.role in READ for column in run) for run in runs):
        return [columns]
    unread = [replace(column, role=Role.OTHER, heading=Heading(key=Role.OTHER)) for column in columns]
    return [
        [*columns[: starts[0]], *unread[starts[0] : start], replace(run[0], role=Role.TIME), *run[1:]]
        for start, run in zip(starts, runs, strict=True)
    ]


def _after_gaps(columns: Sequence[Column], body: Body) -> list[int]:
    """A column of names after an empty one starts a table, whatever it is headed."""
    return [
        column.index
        for gap, column in pairwise(columns)
        if not (gap.texts or gap.stamp or any(body.sampled(gap)))
        and any(map(body.has_figures, columns[: gap.index]))
        and any(map(body.has_figures, columns[column.index :]))
        and (
            body.holds(column, is_code)
            or column.role in (Role.POINT, Role.LABEL)
            or _is_like(column, columns[0])
        )
    ]


def _where_keys_repeat(columns: Sequence[Column], body: Body) -> list[int]:
    for role in (Role.POINT, Role.LABEL, Role.DEPTH, Role.TIME):
        alike = [column for column in columns if column.role is role]
        if role is Role.LABEL:  # of which one table may have several kinds
            alike = [column for column in alike if _is_like(column, alike[0])]
        keys = [column.index for column in alike if not (role is Role.TIME and body.holds(column, is_clock))]
        starts = [
            later - _lead(columns, keys[0], later) for earlier, later in pairwise(keys) if later > earlier + 1
        ]
        if starts or (keys and (role is not Role.LABEL or body.holds(alike[0], is_code))):
            return starts
    return []


def _lead(columns: Sequence[Column], first_key: int, later_key: int) -> int:
    """How many columns before its key a block repeats from the first, as it may a column of serial numbers."""
    count = 0
    while count < first_key and _is_like(columns[first_key - count - 1], columns[later_key - count - 1]):
        count += 1
    return min(count, later_key - first_key - 1)


def _is_like(first: Column, second: Column) -> bool:
    return bool(first.texts) and first.texts[-1:] == second.texts[-1:]
