"""What the key cells say of each row. A form names the same points every day, so that is worked out once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from settlement_gui.importing.dates import stamps_in
from settlement_gui.importing.observations import Indices, Label
from settlement_gui.importing.sheets import Cell, Flags
from settlement_gui.importing.tables import SIDES, Table
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import Role, remembered

Value = TypeVar("Value")
_MOST_FORMS = 32


class Key(NamedTuple, Generic[Value]):
    """A key column as its distinct values, and each row's index into them."""

    values: list[Value]
    codes: Indices

    def by_row(self, dtype: Any) -> NDArray[Any]:
        return np.array(self.values, dtype)[self.codes]


class _Written(NamedTuple):
    cells: tuple[Cell, ...]
    may_repeat: bool  # whether a blank may stand for the cell above

    def key(self, convert: Callable[[Cell], Value]) -> Key[Value]:
        distinct: dict[Cell, int] = {None: 0}
        codes = np.array([distinct.setdefault(cell, len(distinct)) for cell in self.cells])
        # Whoever merges or leaves out repeats never writes one. Otherwise a blank is an omission.
        if self.may_repeat and not ((np.diff(codes) == 0) & (codes[1:] > 0)).any():
            codes = codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]
        return Key(list(map(convert, distinct)), codes)


@dataclass(frozen=True, eq=False)
class Who:
    labels: list[tuple[str, str, str]]  # name, pit and item
    codes: Indices  # each row's index into them
    is_unnamed: Flags  # by row


def key_of(table: Table, role: Role, convert: Callable[[Cell], Value]) -> Key[Value]:
    return _key(_written(table, role), convert, len(table.rows))


def who_in(table: Table) -> Who:
    points, sets, pits, items = (
        _written(table, role) for role in (Role.POINT, Role.SET, Role.PIT, Role.ITEM)
    )
    return _who(points, sets, pits, items, len(table.rows))


@lru_cache(_MOST_FORMS)
def labels_of(who: Who, heads: tuple[tuple[str, str], ...], whole: Label) -> tuple[Label, ...]:
    """Each row's label under each head, which is a name and the words of a heading."""
    return tuple(
        Label(name or head_name or whole.name, pit or whole.pit, item, words)
        for name, pit, item in who.labels
        for head_name, words in heads
    )


def _written(table: Table, role: Role) -> _Written | None:
    if role not in table.keys:
        return None
    column, cells = table.keys[role], table.sheet.cells
    may_repeat = any(other in table.keys for other in (*SIDES, Role.CLOCK) if other is not role)
    may_repeat |= role is Role.POINT and table.keys.get(Role.ITEM, -1) > column
    return _Written(
        tuple([cells[row][column] for row in table.rows]), may_repeat and role not in (Role.UNIT, Role.CLOCK)
    )


def _key(written: _Written | None, convert: Callable[[Cell], Value], count: int) -> Key[Value]:
    return written.key(convert) if written else Key([convert(None)], np.zeros(count, np.int64))


@lru_cache(_MOST_FORMS)
def _who(
    points: _Written | None, sets: _Written | None, pit: _Written | None, item: _Written | None, count: int
) -> Who:
    names, pits, items = (_key(each, _name, count) for each in (points, pit, item))
    if sets:
        names = _within_sets(names, sets.key(_name))
    combined = (names.codes * len(pits.values) + pits.codes) * len(items.values) + items.codes
    _distinct, firsts, codes = np.unique(combined, return_index=True, return_inverse=True)
    labels = list(zip(*(key.by_row(object)[firsts].tolist() for key in (names, pits, items)), strict=True))
    return Who(labels, codes, names.by_row(object) == "")


def _within_sets(names: Key[str], sets: Key[str]) -> Key[str]:
    pairs = zip(sets.by_row(object), names.by_row(object), strict=True)
    values, codes = np.unique(
        [f"{of}-{name}" if of and name else name for of, name in pairs], return_inverse=True
    )
    return Key(values.tolist(), codes)


@remembered
def _name(cell: Cell) -> str:
    """Empty for a formula's zero, and for a date: Excel turns the name 1-2 into one."""
    if cell in (0.0, "0"):
        return ""
    if isinstance(cell, str) and not cell.isdigit() and (found := stamps_in(cell)):
        stamp, lead = found[0]
        if not lead and not stamp.year_first:
            return ""
    return clean_name(cell) if isinstance(cell, str | float) else ""
