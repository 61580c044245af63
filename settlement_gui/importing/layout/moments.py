"""The time of each of a table's rows, and of each group of its columns."""

from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Times
from settlement_gui.importing.files.sheet import Cell
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.row_keys import key_of
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.dates import WrittenDate, clock_of, stamp_of
from settlement_gui.importing.words.roles import Role

Resolver = Callable[[Sequence[WrittenDate], Place], list[datetime]]
_HALF_DAY = np.timedelta64(12, "h")


def group_times(table: SheetTable, day: datetime | None, resolve: Resolver) -> Times:
    place = (table.band.stop - 1, table.groups[0].main.index)
    return _times([group.head.stamp for group in table.groups], place, resolve, day)


def row_times(table: SheetTable, resolve: Resolver) -> Times:
    stamps = key_of(table, Role.TIME, lambda cell: stamp_of(cell, True))
    place = (int(table.rows[0]), table.keys.get(Role.TIME, 0))
    times = _times(stamps.values, place, resolve, None)[stamps.codes]
    if Role.CLOCK not in table.keys:
        return times
    times = at_clocks(times, key_of(table, Role.CLOCK, seconds_of).by_row("timedelta64[s]"))
    if table.keys.keys().isdisjoint({Role.POINT, Role.DEPTH}):
        _require_dates_after_midnight(table, times)
    return times


def _times(
    stamps: Sequence[WrittenDate | None], place: Place, resolve: Resolver, otherwise: datetime | None
) -> Times:
    known = [stamp for stamp in stamps if stamp]
    moments = iter(resolve(known, place) if known else ())
    return np.array([next(moments) if stamp else otherwise for stamp in stamps], "datetime64[s]")


def _require_dates_after_midnight(table: SheetTable, times: Times) -> None:
    """A night's readings may run on under the evening's date."""
    steps = np.diff(times)
    has_no_date = ~table.sheet.filled[table.rows[1:], table.keys.get(Role.TIME, 0)]
    rows = table.rows[1:][has_no_date & (steps < -_HALF_DAY)]
    if len(rows) and (steps > np.timedelta64(0, "s")).any():
        places = [(row, table.keys[Role.CLOCK]) for row in rows.tolist()]
        raise Question(_("The times pass midnight. Give these rows their own date."), "", places)


def at_clocks(times: Times, seconds: NDArray[np.timedelta64]) -> Times:
    return np.where(np.isnat(seconds), times, times.astype("datetime64[D]") + seconds)


def seconds_of(cell: Cell) -> int | None:
    stamp = stamp_of(cell)
    clock = stamp.clock if stamp else clock_of(cell)
    return clock.hour * 3600 + clock.minute * 60 + clock.second if clock else None
