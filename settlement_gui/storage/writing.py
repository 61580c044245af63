"""What an edit, an undo and a merge write."""

import json
import sqlite3

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.storage import changes, kinds, readings, records, removals, track_record
from settlement_gui.storage.schema import AMONG

# Attaching a file again mends one that was damaged.
_ATTACH = "INSERT INTO attachments VALUES (?1, ?2) ON CONFLICT DO UPDATE SET data = ?2 WHERE data != ?2"


def edit(wanted: Edit, present: set[int], db: sqlite3.Connection, change: int) -> bool:
    """`present` gathers the points that this transaction has found to exist, so that each is looked up once."""
    removed = [record for record in wanted.remove if isinstance(record, Pit | Point)]
    removed_keys = [kinds.key_of(kinds.checked(record)) for record in wanted.remove]
    removed_keys += removals.belongings(db, {record.id for record in removed})
    has_records = records.write(db, change, wanted.put, removed_keys)
    if removed:
        present.clear()
    _require_owners(db, wanted, present)
    removed_points = [record.id for record in removed if isinstance(record, Point)]
    has_readings = readings.write(db, change, wanted.batches, removed_points)
    files = [(digest_of(data), data) for data in wanted.attachments]
    has_files = db.executemany(_ATTACH, files).rowcount > 0
    return has_records or has_readings or has_files


def _require_owners(db: sqlite3.Connection, wanted: Edit, present: set[int]) -> None:
    """Another program may have removed a point, or put back a backup that lacks it, since the edit was drawn up."""
    point_ids = (
        set().union(*(readings.distinct(batch.readings.point_id) for batch in wanted.batches)) - present
    )
    pit_ids = {record.pit_id for record in wanted.put if isinstance(record, Point)}
    if not (removals.all_exist(db, Point, point_ids) and removals.all_exist(db, Pit, pit_ids)):
        raise Refusal(_("One of these points has been removed meanwhile, so nothing was stored."))
    present |= point_ids


def undo(undone: int, db: sqlite3.Connection, change: int) -> bool:
    """A point that the change made stays if it has been read since, and so does its pit."""
    has_readings = readings.undo(db, change, undone)
    others = records.changed_by(db, undone)
    points = {key: others.pop(key) for key in list(others) if key.kind == Point.KIND}
    read = removals.with_readings(db, list(map(removals.id_in, points)))
    has_points = records.undo(
        db, change, undone, points, {removals.key_for(Point, point_id) for point_id in read}
    )
    has_pits = any(key.kind == Pit.KIND for key in others)
    used_pits = {removals.key_for(Pit, pit_id) for pit_id in removals.with_points(db)} if has_pits else set()
    has_others = records.undo(db, change, undone, others, used_pits)
    return has_readings or has_points or has_others


def copy_news(theirs: sqlite3.Connection, ours: sqlite3.Connection) -> None:
    """Rows are copied as they stand, so nothing that a newer version wrote is dropped."""
    news = [json.dumps(list(changes.ids(theirs) - changes.ids(ours)))]
    held_files = [json.dumps([digest for (digest,) in ours.execute("SELECT digest FROM attachments")])]
    block_columns = "NULL, change, first_time, last_time, source, note, readings, cells"
    for table, query, given in (
        ("changes", f"SELECT * FROM changes WHERE id {AMONG}", news),
        ("sources", "SELECT * FROM sources", []),
        ("records", f"SELECT * FROM records WHERE change {AMONG}", news),
        ("blocks", f"SELECT {block_columns} FROM blocks WHERE change {AMONG}", news),
        ("attachments", f"SELECT * FROM attachments WHERE digest NOT {AMONG}", held_files),
    ):
        rows = theirs.execute(query, given)
        marks = ", ".join("?" * len(rows.description))
        ours.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)
    track_record.copy(theirs, ours)
