"""A typed book of backsights and foresights."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.field.cells import is_blank, names_in, spelling
from settlement_gui.field.levelling.lines import LevelLine, SetUp, Sight
from settlement_gui.field.raw_tables import RawTable

_LONGEST_STAFF_M = 10
_SUM_ROUNDING = 1e-6
_SIGHTS = ("backsight_m", "intermediate_m", "foresight_m")


class _Entry(NamedTuple):
    """What a book says of one mark, in the order of reading: an intermediate sight, a foresight, a backsight."""

    row: int
    line: str
    level_m: float | None
    intermediate: Sight | None
    fore: Sight | None
    back: Sight | None


def read_field_book(table: RawTable, places: Sequence[int]) -> list[LevelLine]:
    """The lines in those of the table's rows. A change point's two sights may share a row or have one each."""
    lines: list[LevelLine] = []
    standing: SetUp | None = None  # the set-up that waits for its foresight
    level_count = 0  # of the marks on the line so far that have a height beside them
    for entry in _entries(table, places):
        if entry.intermediate or entry.fore:
            if standing is None:
                raise Refusal(_("Row {row} has no backsight before it.").format(row=entry.row))
            standing.intermediates += filter(None, [entry.intermediate])
            if entry.fore:
                standing.fores.append(entry.fore)
                standing = None
                # Where the marks between have heights too, they were worked out, and the last would check nothing.
                is_known = not level_count and len(lines[-1].set_ups) > 1
                lines[-1].end_m = entry.level_m if is_known else None
                level_count += entry.level_m is not None
        if entry.back:
            if standing is not None:
                raise _no_foresight(standing)
            if not (lines and _goes_on(lines[-1], entry.back.name, entry.line)):
                lines.append(LevelLine(entry.line or str(len(lines) + 1), start_m=entry.level_m))
                level_count = 0
            standing = SetUp([entry.back])
            lines[-1].set_ups.append(standing)
    if standing is not None:
        raise _no_foresight(standing)
    return lines


def _entries(table: RawTable, places: Sequence[int]) -> Iterator[_Entry]:
    """A book has a row for each mark, or one for each set-up with both its marks."""
    backs_m, intermediates_m, fores_m = _staff_readings_m(table)
    is_by_set_up = table.has("from") and table.has("to")
    back_names = names_in(table.column("from" if is_by_set_up else "point"))
    fore_names = names_in(table.column("to" if is_by_set_up else "point"))
    line_names = names_in(table.filled_down("line"))
    levels_m, back_lengths_m, fore_lengths_m = (
        _optional(table.numbers(field)) for field in ("level_m", "back_length_m", "fore_length_m")
    )
    for at in places:
        row = table.rows[at] + 1
        back = _sight(back_names[at], backs_m[at], row, back_lengths_m[at])
        intermediate = _sight(fore_names[at], intermediates_m[at], row)
        fore = _sight(fore_names[at], fores_m[at], row, fore_lengths_m[at])
        if is_by_set_up:
            yield _Entry(row, line_names[at], None, None, None, back)
            yield _Entry(row, line_names[at], None, intermediate, fore, None)
        else:
            yield _Entry(row, line_names[at], levels_m[at], intermediate, fore, back)


def _sight(name: str, staff_m: float | None, row: int, length_m: float | None = None) -> Sight | None:
    return None if staff_m is None else Sight(name, staff_m, row, length_m)


def _optional(numbers: Floats) -> list[float | None]:
    return [None if math.isnan(number) else number for number in numbers.tolist()]


def _goes_on(line: LevelLine, name: str, line_name: str) -> bool:
    """A line ends where it closes on its start, or where the next backsight is to another mark."""
    last = spelling(line.set_ups[-1].fores[0].name)
    is_closed = last == spelling(line.set_ups[0].backs[0].name)
    return spelling(name) in ("", last) and line_name in ("", line.name) and not is_closed


def _no_foresight(set_up: SetUp) -> Refusal:
    return Refusal(_("The backsight in row {row} has no foresight.").format(row=set_up.backs[0].row))


def _staff_readings_m(table: RawTable) -> list[list[float | None]]:
    """With no unit given, readings that are all longer than any staff are in millimetres."""
    readings = np.array([clear_numbers(table, field) for field in _SIGHTS])
    readings[:, _rows_of_sums(readings[0], readings[-1])] = np.nan
    is_long = np.abs(readings) > _LONGEST_STAFF_M
    if is_long.any() and (table.unit("backsight_m") or (np.abs(readings) <= _LONGEST_STAFF_M).any()):
        row = table.rows[int(is_long.any(axis=0).argmax())] + 1
        raise Refusal(_("The reading in row {row} is longer than any staff.").format(row=row))
    return list(map(_optional, readings / 1000 if is_long.any() else readings))


def _rows_of_sums(backs: Floats, fores: Floats) -> list[int]:
    """A book is checked by summing its backsights and its foresights, under each line or under all of them."""
    sums = []
    above = np.zeros(2)
    count = 0
    for at, sights in enumerate(np.nan_to_num(np.column_stack([backs, fores]))):
        if count > 1 and np.abs(sights - above).max() < _SUM_ROUNDING:
            sums.append(at)
            above = np.zeros(2)
            count = 0
        else:
            above += sights
            count += bool(sights[0])
    return sums


def clear_numbers(table: RawTable, field: str) -> Floats:
    """One misread sight would shift every height after it, so none is passed over."""
    numbers = table.numbers(field)
    cells = table.column(field)
    for at in np.flatnonzero(np.isnan(numbers)).tolist():
        if not is_blank(cells[at]):
            message = _("Row {row}: “{text}” is not clearly a number.")
            raise Refusal(message.format(row=table.rows[at] + 1, text=cells[at]))
    return numbers
