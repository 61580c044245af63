"""Readings between their ledger and their columns."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.edit import Batch, ReadingConflict, ReadingKey, ReadingRevision
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.readings import Floats, Readings, Source, Status
from settlement_gui.domain.site import identity
from settlement_gui.storage.ledger import AMONG, Key, Ledger, Payload, Revision, oldest_first

READINGS = Ledger(
    "readings",
    ("time", "point", "depth_mm"),
    ("status", "value", "level_m", "initial_level_m"),
    ("source", "cell", "note"),
)
_NO_DEPTH = -1
_ROW = np.dtype(
    [(name, "i8") for name in READINGS.key_columns] + [(name, "f8") for name in READINGS.content_columns]
)


@dataclass(frozen=True)
class Current:
    """The readings that hold now, as they were reported."""

    readings: Readings = field(default_factory=Readings.of)
    conflicts: Sequence[ReadingConflict] = ()
    overruled: Sequence[tuple[ReadingKey, float | None]] = ()  # imported values that someone then typed over

    def refreshed(self, db: sqlite3.Connection, first_s: int, last_s: int) -> "Current":
        """With that span of time read again."""
        fresh = _load(db, first_s, last_s)

        def outside(time: Any) -> Any:
            return (_seconds(time) < first_s) | (_seconds(time) > last_s)

        time_s = _seconds(self.readings.time)
        joined = Readings.joined(
            [self.readings[time_s < first_s], fresh.readings, self.readings[time_s > last_s]]
        )
        return Current(
            joined[np.argsort(joined.point_id, kind="stable")],  # each point's rows are already in time order
            [*(each for each in self.conflicts if outside(each.key.time)), *fresh.conflicts],
            [*(each for each in self.overruled if outside(each[0].time)), *fresh.overruled],
        )


def _load(db: sqlite3.Connection, first_s: int, last_s: int) -> Current:
    span = "FROM readings WHERE time BETWEEN ? AND ?"
    (count,) = db.execute(
        f"SELECT count(*) {span}", (first_s, last_s)
    ).fetchone()  # growing the array would stall
    cursor = db.execute(f"SELECT {','.join(_ROW.names or ())} {span} ORDER BY 1, 2, 3", (first_s, last_s))
    rows = np.fromiter(chain.from_iterable(paced(iter(partial(cursor.fetchmany, 200), []))), _ROW, count)
    # Nearly every key has one revision. Only the others need their history read.
    repeats = np.zeros(len(rows) + 1, bool)
    repeats[1:-1] = np.all([rows[name][1:] == rows[name][:-1] for name in READINGS.key_columns], axis=0)
    firsts = np.flatnonzero(~repeats[:-1] & repeats[1:])
    keys = rows[list(READINGS.key_columns)][firsts].tolist()
    histories = _histories(db, keys)
    conflicts, overruled = [], []
    for row, key in paced(zip(firsts, keys, strict=True)):
        # Of conflicting values the larger is used, so that no alarm is lost while they wait for a choice.
        versions = sorted(READINGS.current(histories[key]), key=_severity, reverse=True)
        rows[row] = (*key, *(versions[0] if versions else READINGS.withdrawn)[:4])
        if len({version[:2] for version in versions}) > 1:
            rivals = np.array([(*key, *version[:4]) for version in versions], _ROW)
            conflicts.append(ReadingConflict(_reading_key(key), _columns(rivals)))
        if versions and versions[0][4] is None:
            imported = [each.payload[1] for each in histories[key] if each.payload[4] is not None]
            overruled += [(_reading_key(key), value) for value in imported]
    return Current(_columns(rows[~repeats[:-1] & ~np.isnan(rows["status"])]), conflicts, overruled)


def write(
    db: sqlite3.Connection, change: int, batches: Iterable[Batch], removed_points: list[int]
) -> list[Key]:
    new: dict[Key, Payload] = {}
    for batch in batches:
        new.update(_rows(batch, _store_source(db, batch.source) if batch.source else None))
    histories = _histories(db, list(new))
    if removed_points:
        doomed = READINGS.histories(db, f"point {AMONG}", json.dumps(removed_points))
        new, histories = new | dict.fromkeys(doomed, READINGS.withdrawn), histories | doomed
    return READINGS.append(db, change, new, histories)


def _store_source(db: sqlite3.Connection, source: Source) -> int:
    fields = source.file, source.sheet, source.digest
    db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)", (source_id := identity(*fields), *fields))
    return source_id


def _rows(batch: Batch, source_id: int | None) -> Iterator[tuple[Key, Payload]]:
    """In the order of the table's key, which is a third quicker to insert."""
    order = np.lexsort((batch.readings.point_id, batch.readings.time))
    readings = batch.readings[order]
    depth_mm = np.where(np.isnan(readings.depth_m), _NO_DEPTH, np.round(readings.depth_m * 1000)).astype(int)
    keys = zip(_seconds(readings.time).tolist(), readings.point_id.tolist(), depth_mm.tolist(), strict=True)
    numbers = map(_nullable, (readings.value, readings.level_m, readings.initial_level_m))
    cells = map(batch.cells.__getitem__, order.tolist()) if batch.cells else repeat(None)
    notes = repeat(batch.note or np.nan)  # NaN is stored as NULL, and binds faster
    payloads = zip(readings.status.tolist(), *numbers, repeat(source_id), cells, notes, strict=False)
    return zip(keys, payloads, strict=True)


def revisions(db: sqlite3.Connection, key: ReadingKey) -> list[ReadingRevision]:
    depth_mm = _NO_DEPTH if key.depth_m is None else round(key.depth_m * 1000)
    stored_key = (int(_seconds(key.time)), key.point_id, depth_mm)
    found = []
    for revision in oldest_first(_histories(db, [stored_key])[stored_key]):
        status, value, _level_m, _initial_level_m, source_id, cell, note = revision.payload
        at, author = db.execute("SELECT at, author FROM changes WHERE id = ?", (revision.change,)).fetchone()
        source = db.execute("SELECT file, sheet, digest FROM sources WHERE id = ?", (source_id,)).fetchone()
        status, source = None if status is None else Status(status), source and Source(*source)
        found.append(
            ReadingRevision(value, status, source, cell or "", note or "", author, datetime.fromisoformat(at))
        )
    return found


def _histories(db: sqlite3.Connection, keys: Sequence[Key]) -> dict[Key, list[Revision]]:
    """Those of these keys, and perhaps of others that share a time with one and a point with another."""
    times = json.dumps(list(set(map(itemgetter(0), keys))))
    if not db.execute(f"SELECT 1 FROM readings WHERE time {AMONG}", [times]).fetchone():
        return defaultdict(list)  # a new survey
    points = json.dumps(list(set(map(itemgetter(1), keys))))
    return READINGS.histories(db, f"time {AMONG} AND point {AMONG}", times, points)


def _severity(version: Payload) -> tuple[object, ...]:
    return version[0] == Status.OK, abs(version[1] or 0), repr(version[:4])


def _columns(rows: NDArray[Any]) -> Readings:
    depth_m = np.where(rows["depth_mm"] == _NO_DEPTH, np.nan, rows["depth_mm"] / 1000)
    levels = rows["level_m"], rows["initial_level_m"]
    return Readings.of(rows["point"], rows["time"], rows["value"], rows["status"], depth_m, *levels)


def _reading_key(key: Key) -> ReadingKey:
    time_s, point_id, depth_mm = key
    return ReadingKey(
        point_id,
        datetime(1970, 1, 1) + timedelta(seconds=time_s),
        None if depth_mm == _NO_DEPTH else depth_mm / 1000,
    )


def _seconds(time: Any) -> NDArray[np.int64]:
    return np.asarray(time, "datetime64[s]").astype(np.int64)


def _nullable(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]
