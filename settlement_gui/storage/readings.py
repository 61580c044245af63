"""Readings between their blocks and a snapshot's columns."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.edit import Batch, ReadingConflict, ReadingKey, ReadingRevision
from settlement_gui.domain.readings import Readings, Source, Status
from settlement_gui.domain.site import identity
from settlement_gui.storage import blocks, changes, ledger
from settlement_gui.storage.blocks import KEY, NO_DEPTH, WITHDRAWN, Provenance, Rows, TimeSpan
from settlement_gui.storage.ledger import Revision
from settlement_gui.storage.reading_histories import NONE, ReadingHistories

_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Current:
    """The readings that hold now, as they were reported."""

    readings: Readings = field(default_factory=Readings.of)
    conflicts: Sequence[ReadingConflict] = ()
    overruled: Sequence[tuple[ReadingKey, float | None]] = ()  # imported values that someone then typed over

    def refreshed(self, db: sqlite3.Connection, span: TimeSpan) -> "Current":
        """With that span of time read again."""
        fresh = load(db, span)
        if not len(self.readings):
            return fresh

        def is_outside(key: ReadingKey) -> bool:
            return not span.first_s <= seconds(key.time) <= span.last_s

        return Current(
            _spliced(self.readings, fresh.readings, span),
            [*(conflict for conflict in self.conflicts if is_outside(conflict.key)), *fresh.conflicts],
            [*((key, value) for key, value in self.overruled if is_outside(key)), *fresh.overruled],
        )


def _spliced(held: Readings, fresh: Readings, span: TimeSpan) -> Readings:
    time_s = held.time.view(np.int64)
    earlier = np.flatnonzero(time_s < span.first_s)
    later = np.flatnonzero(time_s > span.last_s)
    rows = np.concatenate([earlier, np.arange(len(fresh)) + len(held), later])
    point_ids = np.append(held.point_id, fresh.point_id)
    rows = rows[np.argsort(point_ids[rows], kind="stable")]  # each point's rows are already in time order
    return Readings(
        *(np.append(old, new)[rows] for old, new in zip(held.columns, fresh.columns, strict=True))
    )


def load(
    db: sqlite3.Connection, span: TimeSpan = TimeSpan(), point_ids: Sequence[int] | None = None
) -> Current:
    histories = ReadingHistories(blocks.read(db, span, point_ids))
    rows = histories.rows
    if histories.are_all_first:
        return Current(_as_readings(rows))
    in_use = histories.tips.copy()
    conflicts = []
    for reading in np.flatnonzero(in_use == NONE).tolist():
        # Of conflicting values the larger is used, so that no alarm is lost while they wait for a choice.
        versions = sorted(ledger.versions(histories.history(reading)), key=_severity, reverse=True)
        in_use[reading] = versions[0].place if versions else NONE
        if _disagree(versions):
            rivals = _as_readings(rows.taken(np.array([version.place for version in versions])))
            stamps = tuple(changes.stamp(db, version.change) for version in versions)
            conflicts.append(ReadingConflict(_key_at(rows, versions[0].place), rivals, stamps))
    is_held = (in_use != NONE) & (rows["status"][in_use] != WITHDRAWN)
    is_typed = np.isin(rows["block"], blocks.typed_blocks(db))
    is_overruled = ~is_typed & (is_held & is_typed[in_use])[histories.reading_of]
    overruled = [
        (_key_at(rows, place), _value_at(rows, place)) for place in np.flatnonzero(is_overruled).tolist()
    ]
    return Current(_as_readings(rows.taken(in_use[is_held])), conflicts, overruled)


def write(
    db: sqlite3.Connection, change: int, batches: Sequence[Batch], removed_points: Sequence[int]
) -> bool:
    """Of two batches that give one reading, the later stands."""
    parts = [_as_rows(batch.readings, block=number) for number, batch in enumerate(batches)]
    if removed_points:
        parts.append(_as_rows(load(db, point_ids=removed_points).readings).withdrawn())
    new = Rows.joined(parts).in_order()
    if not len(new):
        return False
    is_last = np.append(new.starts_key()[1:], True)
    if not is_last.all():
        new = new.taken(is_last)
    provenances = [Provenance(_stored_source(db, batch.source), batch.note, batch.cells) for batch in batches]
    held = ReadingHistories(blocks.read(db, blocks.span_of(new), distinct(new["point"])))
    return blocks.write(db, change, held.superseding(change, new), provenances.__getitem__)


def distinct(point_ids: NDArray[np.int64]) -> list[int]:
    """As `np.unique`, which is slow for the few hundred of a daily report."""
    ordered = np.sort(point_ids)
    is_last = np.append(ordered[1:] != ordered[:-1], True)
    return ordered[is_last[: len(ordered)]].tolist()


def undo(db: sqlite3.Connection, change: int, undone: int, withdrawn_of: Sequence[int] | None = None) -> bool:
    """Write what each reading held before `undone`; or, given points, only what it withdrew of theirs."""
    span = blocks.span_written_by(db, [undone])
    if not span:
        return False
    histories = ReadingHistories(blocks.read(db, span, withdrawn_of))
    is_undone = histories.rows["change"] == undone
    if withdrawn_of is not None:
        is_undone &= histories.rows["status"] == WITHDRAWN
    made = histories.undoing(change, undone, np.unique(histories.reading_of[is_undone]))
    return blocks.write(db, change, made, partial(blocks.provenance, db))


def revisions(db: sqlite3.Connection, key: ReadingKey) -> list[ReadingRevision]:
    time_s = int(seconds(key.time))
    rows = blocks.read(db, TimeSpan(time_s, time_s), [key.point_id])
    rows = rows.taken(rows["depth_mm"] == _depths_mm(np.nan if key.depth_m is None else key.depth_m))
    if not len(rows):
        return []
    histories = ReadingHistories(rows)
    return [_traced(db, histories.rows, revision) for revision in ledger.oldest_first(histories.history(0))]


def _traced(db: sqlite3.Connection, rows: Rows, revision: Revision) -> ReadingRevision:
    place = revision.place
    source_id, note, cells = blocks.provenance(db, rows["block"].item(place))
    source = db.execute("SELECT file, sheet, digest FROM sources WHERE id = ?", [source_id]).fetchone()
    stamp = changes.stamp(db, revision.change)
    return ReadingRevision(
        value=_value_at(rows, place),
        status=Status(_known(rows["status"][[place]])[0]) if revision.content else None,
        source=Source(*source) if source else None,
        cell=cells[rows["row"][place]] if cells else "",
        note=note,
        author=stamp.author,
        at=stamp.at,
    )


def _stored_source(db: sqlite3.Connection, source: Source | None) -> int | None:
    if not source:
        return None
    source_id = identity(source.file, source.sheet, source.digest)
    db.execute(
        "INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)",
        (source_id, source.file, source.sheet, source.digest),
    )
    return source_id


def _severity(version: Revision) -> tuple[object, ...]:
    """Of equal values, the one that is known to have moved further from its initial level."""
    status, value, level_m, initial_m = version.content
    moved_m = -1 if None in (value, initial_m) else abs((value if level_m is None else level_m) - initial_m)
    return status == Status.OK, abs(value or 0), moved_m, repr(version.content)


def _disagree(versions: Sequence[Revision]) -> bool:
    """A water level's change counts from its initial level, so that matters as much as its value."""
    values = {version.content[:2] for version in versions}
    initial_levels_m = {version.content[-1] for version in versions} - {None}
    return len(values) > 1 or len(initial_levels_m) > 1


def _as_rows(readings: Readings, **more: int) -> Rows:
    return Rows.of(
        len(readings),
        point=readings.point_id,
        time=seconds(readings.time),
        depth_mm=_depths_mm(_unless_blank(readings.depth_m)),
        status=readings.status,
        value=readings.value,
        level_m=_unless_blank(readings.level_m),
        initial_level_m=_unless_blank(readings.initial_level_m),
        row=np.arange(len(readings), dtype=np.int32),
        **more,
    )


def _unless_blank(column: NDArray[Any]) -> Any:
    return np.nan if np.isnan(column).all() else column


def _as_readings(rows: Rows) -> Readings:
    is_held = rows["status"] != WITHDRAWN
    if not is_held.all():
        rows = rows.taken(is_held)
    return Readings(
        point_id=np.array(rows["point"]),
        time=rows["time"].astype("datetime64[s]"),
        depth_m=np.where(rows["depth_mm"] == NO_DEPTH, np.nan, rows["depth_mm"] / 1000),
        value=np.array(rows["value"]),
        status=_known(rows["status"]),
        level_m=np.array(rows["level_m"]),
        initial_level_m=np.array(rows["initial_level_m"]),
    )


def _known(statuses: NDArray[np.int8]) -> NDArray[np.int8]:
    """A status that only a newer version knows is never taken for a good reading."""
    return np.where(statuses > max(Status), np.int8(Status.UNREADABLE), statuses)


def _key_at(rows: Rows, place: int) -> ReadingKey:
    point_id, time_s, depth_mm = (rows[name].item(place) for name in KEY)
    depth_m = None if depth_mm == NO_DEPTH else depth_mm / 1000
    return ReadingKey(point_id, _EPOCH + timedelta(seconds=time_s), depth_m)


def _value_at(rows: Rows, place: int) -> float | None:
    value = rows["value"].item(place)
    return None if np.isnan(value) else value


def _depths_mm(depths_m: Any) -> NDArray[np.int64]:
    return np.where(np.isnan(depths_m), NO_DEPTH, np.round(depths_m * 1000)).astype(np.int64)


def seconds(time: Any) -> NDArray[np.int64]:
    return np.asarray(time, "datetime64[s]").view(np.int64)
