"""What the key cells say of each row."""

from collections.abc import Callable
from itertools import repeat
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from settlement_gui.importing.files.sheet import BLANK, Cell
from settlement_gui.importing.layout.rows import SIDES
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Indices
from settlement_gui.importing.words.dates import stamps_in
from settlement_gui.importing.words.names import clean_name
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import remembered

Value = TypeVar("Value")


class KeyColumn(NamedTuple, Generic[Value]):
    """A key column as its distinct values, and each row's index into them."""

    values: list[Value]
    codes: Indices

    def by_row(self, dtype: Any) -> NDArray[Any]:
        return np.array(self.values, dtype)[self.codes]


def key_of(table: SheetTable, role: Role, convert: Callable[[Cell], Value]) -> KeyColumn[Value]:
    """The values stand in the order of their first rows."""
    if role not in table.keys:
        return KeyColumn([convert(None)], np.zeros(len(table.rows), np.int32))
    codes = table.sheet.codes[table.rows, table.keys[role]]
    dittos = () if table.is_exact else table.sheet.ditto_codes
    is_repeat = np.isin(codes, dittos) if dittos else np.zeros(len(codes), bool)
    # Whoever merges or leaves out repeats never writes one. Otherwise a blank is an omission.
    if _may_repeat(table, role) and not ((np.diff(codes) == 0) & (codes[1:] != BLANK)).any():
        is_repeat |= codes == BLANK
    if is_repeat.any():
        codes = codes[np.maximum.accumulate(np.where(is_repeat, 0, np.arange(len(codes))))]
    firsts, compact = _compacted(codes)
    return KeyColumn(list(map(convert, table.sheet.decoded(codes[firsts]))), compact)


def _compacted(codes: Indices) -> tuple[Indices, Indices]:
    """The first row of each distinct code, and each row's index among those."""
    lowest = codes.min()
    if codes.max() - lowest > 20 * len(codes):  # too sparse to count in place
        codes = np.unique(codes, return_inverse=True)[1]
    else:
        codes = codes - lowest
    rows = np.arange(len(codes), dtype=np.int32)
    first_row = np.full(codes.max() + 1, len(codes), np.int32)
    np.minimum.at(first_row, codes, rows)
    firsts = np.sort(first_row[first_row < len(codes)])
    index = np.empty_like(first_row)
    index[codes[firsts]] = rows[: len(firsts)]
    return firsts, index[codes]


def _may_repeat(table: SheetTable, role: Role) -> bool:
    """Whether a blank may stand for the cell above."""
    if table.is_exact or role is Role.UNIT:
        return False
    if role is Role.CLOCK:  # only with the date that it goes with
        filled = (table.sheet.filled[table.rows, table.keys.get(key, 0)] for key in (Role.CLOCK, Role.TIME))
        return np.array_equal(*filled)
    has_rows_of_items = role is Role.POINT and table.keys.get(Role.ITEM, -1) > table.keys[role]
    return has_rows_of_items or any(
        other in table.keys for other in (*SIDES, Role.CLOCK) if other is not role
    )


def subjects_in(table: SheetTable) -> KeyColumn[tuple[str, str, str]]:
    """Each row's point, pit and item, in the file's words."""
    convert = _exact_name if table.is_exact else _name
    names = key_of(table, Role.POINT, convert)
    if Role.SET in table.keys:
        names = _joined(key_of(table, Role.SET, _name), names, "-")
    if table.keys.keys().isdisjoint({Role.PIT, Role.ITEM}):
        return KeyColumn(list(zip(names.values, repeat(""), repeat(""))), names.codes)
    pits = key_of(table, Role.PIT, convert)
    items = key_of(table, Role.ITEM, convert)
    for column in [column for column in table.columns if column.role is Role.ITEM][1:]:
        # An instrument's type and the parameter that it measures name the item together.
        items = _joined(
            items,
            key_of(replace(table, keys={**table.keys, Role.ITEM: column.index}), Role.ITEM, convert),
            " ",
        )
    in_pits = names.codes.astype(np.int64) * len(pits.values) + pits.codes
    combined = in_pits * len(items.values) + items.codes
    firsts, codes = _compacted(combined)
    columns = ([key.values[code] for code in key.codes[firsts].tolist()] for key in (names, pits, items))
    return KeyColumn(list(zip(*columns, strict=True)), codes)


def _joined(wider: KeyColumn[str], own: KeyColumn[str], joint: str) -> KeyColumn[str]:
    pairs = zip(wider.by_row(object), own.by_row(object), strict=True)
    texts = [f"{of}{joint}{text}" if of and text else text for of, text in pairs]
    values, codes = np.unique(texts, return_inverse=True)
    return KeyColumn(values.tolist(), codes)


def _exact_name(cell: Cell) -> str:
    return clean_name(cell) if isinstance(cell, str | float) else ""


@remembered
def _name(cell: Cell) -> str:
    """Empty for a formula's zero, for a dash, and for a date: Excel turns the name 1-2 into one."""
    if cell in (0.0, "0") or not any(map(str.isalnum, str(cell))):
        return ""
    if isinstance(cell, str) and not cell.isdigit() and (found := stamps_in(cell)):
        stamp, lead = found[0]
        if not lead and not stamp.year_first:
            return ""
    return _exact_name(cell)
