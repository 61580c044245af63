"""Revisions of readings, stored as compressed columns. A block holds those of one change, source and span of time."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.addresses import Addresses
from settlement_gui.storage import failures
from settlement_gui.storage.schema import AMONG

WITHDRAWN = -1  # as a status
NO_DEPTH = -1
NO_BLOCK = -1
KEY = ("point", "time", "depth_mm")
CONTENT = ("status", "value", "level_m", "initial_level_m")

# Each column's type, and its value where none is given.
_STORED = {
    "point": ("<i8", 0),
    "time": ("<i8", 0),
    "depth_mm": ("<i8", NO_DEPTH),
    "parent": ("<i8", 0),
    "status": ("i1", WITHDRAWN),
    "value": ("<f8", np.nan),
    "level_m": ("<f8", np.nan),
    "initial_level_m": ("<f8", np.nan),
}
_COLUMNS = _STORED | {"change": ("i8", 0), "block": ("i4", NO_BLOCK), "row": ("i4", 0)}
_BLOCK_ROWS = 20_000  # so that editing one reading of a long import unpacks little
_PLACE = "<i4"  # a cell's row or column
_QUICKEST = 1  # zlib's level


class TimeSpan(NamedTuple):
    """In seconds from 1970 on the site's clock, both ends included."""

    first_s: int = -(2**62)
    last_s: int = 2**62


class Provenance(NamedTuple):
    source: int | None = None
    note: str = ""
    cells: Sequence[str] = ()


class _Packed(msgspec.Struct):
    count: int
    columns: dict[str, bytes]  # a column that is the same throughout holds one value


class _Places(msgspec.Struct):
    row: bytes
    column: bytes


@dataclass(frozen=True, eq=False)
class Rows:
    """Revisions in equal-length columns. `block` and `row` lead to each one's provenance."""

    columns: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, count: int = 0, **given: Any) -> "Rows":
        """A single value is repeated down its column, and takes no room."""
        columns = {}
        for name, (kind, blank) in _COLUMNS.items():
            column = np.asarray(given.get(name, blank), kind)
            columns[name] = column if column.shape == (count,) else _repeated(column, count)
        return cls(columns)

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        parts = [part for part in parts if len(part)] or [_NO_ROWS]
        if len(parts) == 1:
            return parts[0]
        return cls({name: _concatenated([part[name] for part in parts]) for name in _COLUMNS})

    def __len__(self) -> int:
        return len(self["time"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def taken(self, chosen: NDArray[Any] | slice) -> "Rows":
        if isinstance(chosen, slice):
            return Rows({name: column[chosen] for name, column in self.columns.items()})
        count = len(self["time"][chosen])
        return Rows.of(
            count,
            **{
                name: column[0] if _is_repeated(column) else column[chosen]
                for name, column in self.columns.items()
            },
        )

    def changed(self, **given: Any) -> "Rows":
        return Rows.of(len(self), **self.columns | given)

    def withdrawn(self) -> "Rows":
        return Rows.of(len(self), **{name: self[name] for name in KEY})

    def in_order(self, names: Sequence[str] = KEY) -> "Rows":
        """Equal rows keep their order."""
        varying = [self[name] for name in reversed(names) if not _is_repeated(self[name])]
        return self.taken(np.lexsort(varying)) if varying else self

    def starts_key(self) -> NDArray[np.bool_]:
        """Whether each row is of another reading than the row before."""
        starts = np.zeros(len(self), bool)
        starts[:1] = True
        for name in KEY:
            starts[1:] |= self[name][1:] != self[name][:-1]
        return starts


def _repeated(value: NDArray[Any], count: int) -> NDArray[Any]:
    """As `np.broadcast_to`, which is slow for the many small blocks of daily reports."""
    return np.ndarray(count, value.dtype, value.reshape(1).tobytes(), strides=(0,))


def _is_repeated(column: NDArray[Any]) -> bool:
    return len(column) > 0 and column.strides == (0,)


def _concatenated(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if all(map(_is_repeated, parts)) and len({part[:1].tobytes() for part in parts}) == 1:
        return _repeated(parts[0][:1], sum(map(len, parts)))
    return np.concatenate(parts)


_NO_ROWS = Rows.of()


def span_of(rows: Rows) -> TimeSpan:
    return TimeSpan(int(rows["time"].min()), int(rows["time"].max()))


def span_written_by(db: sqlite3.Connection, changes: Sequence[int]) -> TimeSpan | None:
    query = f"SELECT min(first_time), max(last_time) FROM blocks WHERE change {AMONG}"
    first_s, last_s = db.execute(query, [json.dumps(changes)]).fetchone()
    return None if first_s is None else TimeSpan(first_s, last_s)


def read(db: sqlite3.Connection, span: TimeSpan = TimeSpan(), point_ids: Sequence[int] | None = None) -> Rows:
    """Every revision within a span of time, of those points or of all."""
    query = (
        "SELECT id, change, readings FROM blocks WHERE last_time >= ? AND first_time <= ? ORDER BY last_time"
    )
    parts = []
    for block, change, packed in db.execute(query, span):
        rows = _unpacked(packed, block=block, change=change)
        is_wanted = (rows["time"] >= span.first_s) & (rows["time"] <= span.last_s)
        if point_ids is not None:
            is_wanted &= np.isin(rows["point"], point_ids)
        parts.append(rows if is_wanted.all() else rows.taken(is_wanted))
    return Rows.joined(parts)


def _unpacked(packed: bytes, **more: int) -> Rows:
    """zlib's checksum catches any damage. Columns that a newer version added are passed over."""
    with failures.parsing():
        block = msgspec.msgpack.decode(zlib.decompress(packed), type=_Packed)
        columns = {name: np.frombuffer(block.columns[name], kind) for name, (kind, _blank) in _STORED.items()}
        return Rows.of(block.count, row=np.arange(block.count), **columns, **more)


def _packed(rows: Rows) -> bytes:
    columns = {}
    for name in _STORED:
        column = rows[name]
        bits = column.view(f"i{column.itemsize}")  # as bits, NaN equals NaN
        is_uniform = _is_repeated(column) or not np.count_nonzero(bits != bits[0])
        columns[name] = (column[:1] if is_uniform else column).tobytes()
    return zlib.compress(msgspec.msgpack.encode(_Packed(len(rows), columns)), _QUICKEST)


def _packed_cells(cells: Sequence[str], chosen: NDArray[Any]) -> bytes:
    """A sheet's cells go as numbers, since naming a logger's million takes seconds."""
    stored: _Places | list[str] = []
    if isinstance(cells, Addresses):
        row = cells.row[chosen].astype(_PLACE)
        column = cells.column[chosen].astype(_PLACE)
        stored = _Places(row.tobytes(), column.tobytes())
    elif cells:
        stored = [str(cells[number]) for number in chosen.tolist()]
    return zlib.compress(msgspec.msgpack.encode(stored), _QUICKEST)


def _unpacked_cells(packed: bytes) -> Sequence[str]:
    with failures.parsing():
        stored = msgspec.msgpack.decode(zlib.decompress(packed), type=_Places | list[str])
        if isinstance(stored, list):
            return stored
        return Addresses(np.frombuffer(stored.row, _PLACE), np.frombuffer(stored.column, _PLACE))


def write(
    db: sqlite3.Connection, change: int, rows: Rows, provenance_of: Callable[[int], Provenance]
) -> bool:
    """`provenance_of` takes a number from the rows' `block` column."""
    rows = rows.in_order(("block", "time"))
    starts = [0, *(np.flatnonzero(np.diff(rows["block"])) + 1).tolist()][: len(rows)]
    for start, stop in pairwise([*starts, len(rows)]):
        block = int(rows["block"][start])
        source, note, cells = Provenance() if block == NO_BLOCK else provenance_of(block)
        for first in range(start, stop, _BLOCK_ROWS):
            part = rows.taken(slice(first, min(first + _BLOCK_ROWS, stop)))
            db.execute(
                "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (change, *span_of(part), source, note, _packed(part), _packed_cells(cells, part["row"])),
            )
    return len(rows) > 0


def provenance(db: sqlite3.Connection, block: int) -> Provenance:
    source, note, cells = db.execute(
        "SELECT source, note, cells FROM blocks WHERE id = ?", [block]
    ).fetchone()
    return Provenance(source, note, _unpacked_cells(cells))


def typed_blocks(db: sqlite3.Connection) -> list[int]:
    """Those that came from no file."""
    return [block for (block,) in db.execute("SELECT id FROM blocks WHERE source IS NULL")]
