"""An open project: read it as a snapshot, change it by edits, undo, and merge."""

import secrets
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from settlement_gui.domain.edit import Edit, ReadingKey, ReadingRevision
from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, IssuedForecast
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage import file, readings, records, removals
from settlement_gui.storage.assembly import assemble
from settlement_gui.storage.ledger import Key, oldest_first
from settlement_gui.storage.readings import READINGS, Current
from settlement_gui.storage.records import RECORDS

# Writes rows under the given change id, and returns the keys of the records and of the readings written.
Writer = Callable[[sqlite3.Connection, int], tuple[list[Key], list[Key]]]

# Of two forecasts from one day, the one that knew more is kept.
_KEEP_LATER = (
    "ON CONFLICT DO UPDATE SET (revision, point_ids, bands) = (excluded.revision, excluded.point_ids,"
    " excluded.bands) WHERE (excluded.revision, excluded.bands) > (revision, bands)"
)


class Project:
    """Other programs may use the file at the same time. Use one instance from one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.uuid = file.verify(path)
        self._current, self._records = Current(), records.Held()
        self._seen_changes: set[int] = set()
        self._layout: tuple[Mapping[int, Pit], Mapping[int, Point]] = {}, {}

    @classmethod
    def create(cls, path: Path) -> Self:
        file.create(path)
        return cls(path)

    @classmethod
    def open_or_create(cls, path: Path) -> Self:
        return cls(path) if path.exists() else cls.create(path)

    # Reading

    def differs_from(self, site: Snapshot) -> bool:
        """Whether the file has changed, or been replaced, since that snapshot."""
        with file.transaction(self.path) as db:
            changes = _change_ids(db)
        return len(changes) != site.revision or changes != self._seen_changes

    def snapshot(self) -> Snapshot:
        """Reads again only the span of time that has changed since the last call."""
        with file.transaction(self.path) as db:
            spans = {row[0]: row[1:] for row in db.execute("SELECT id, first_time, last_time FROM changes")}
            if self._seen_changes - spans.keys():  # the file was replaced
                self._current, self._seen_changes = Current(), set()
            times = [
                t for change in spans.keys() - self._seen_changes for t in spans[change] if t is not None
            ]
            if times:
                self._current = self._current.refreshed(db, min(times), max(times))
            self._seen_changes = set(spans)
            site = self._assemble(db, self._current)
        # Handing out the same objects lets a caller see at once that thousands of points are unchanged.
        if (site.pits, site.points) != self._layout:
            self._layout = site.pits, site.points
        return replace(site, pits=self._layout[0], points=self._layout[1])

    def excerpt(self, first: np.datetime64 | None = None, last: np.datetime64 | None = None) -> Snapshot:
        """A snapshot with the readings of one span of time only, or with none."""
        with file.transaction(self.path) as db:
            current = Current()
            if first is not None and last is not None:
                current = current.refreshed(
                    db, *np.array([first, last], "datetime64[s]").astype(int).tolist()
                )
            return self._assemble(db, current)

    def _assemble(self, db: sqlite3.Connection, current: Current) -> Snapshot:
        try:
            self._records = held = self._records.after(db, _change_ids(db))
            return assemble(db, current, held)
        except (msgspec.DecodeError, LookupError) as error:
            raise file.Damaged(self.path) from error

    def reading_revisions(self, key: ReadingKey) -> list[ReadingRevision]:
        with file.transaction(self.path) as db:
            return readings.revisions(db, key)

    def control_value_history(self) -> list[tuple[datetime, ControlValue, bool]]:
        """Each control value that was ever set: when, what, and whether that act withdrew it."""
        kind, found = records.kind_name(ControlValue), []
        with file.transaction(self.path) as db:
            times = dict(db.execute("SELECT id, at FROM changes").fetchall())
            for history in RECORDS.histories(db, "kind = ?", kind).values():
                ordered = oldest_first(history)
                for count, revision in enumerate(ordered, 1):
                    at = datetime.fromisoformat(times[revision.change])
                    found.append((at, records.last_held(kind, ordered[:count]), revision.payload[0] is None))
        return sorted(found, key=lambda each: each[0])

    def source_digests(self) -> set[str]:
        """Of every file that readings were ever taken from, even if that was undone."""
        with file.transaction(self.path) as db:
            return {digest for (digest,) in db.execute("SELECT DISTINCT digest FROM sources")}

    # Changing

    def apply(self, edits: Sequence[Edit], author: str = "", progress: Progress = quietly) -> list[int]:
        """Store all the edits or none. Returns the ids of those that changed anything, for `revert`."""
        return self._commit([(edit.label, partial(_write_edit, edit)) for edit in edits], author, progress)

    def revert(self, changes: Sequence[int], label: str, author: str = "") -> list[int]:
        """Undo changes by appending what they replaced. Reverting the result redoes them."""
        return self._commit(
            [(label, partial(_write_undo, each)) for each in reversed(changes)], author, quietly
        )

    def _commit(self, steps: Sequence[tuple[str, Writer]], author: str, progress: Progress) -> list[int]:
        made = []
        with file.transaction(self.path, write=True) as db:
            for done, (label, write) in enumerate(steps):
                progress(done / len(steps))
                made += _write_change(db, label, author, write)
            if not made:  # leave the file's bytes as they are
                db.execute("ROLLBACK")
                db.execute("BEGIN")
        return made

    def require_copy(self, other: "Project") -> None:
        if other.uuid != self.uuid:
            message = _("{other} is not a copy of {path}: it is a different project.")
            raise Refusal(message.format(other=other.path, path=self.path))

    def merge(self, other: "Project") -> None:
        """Add every revision that the other copy has. The order and repetition of merges make no difference."""
        self.require_copy(other)
        if other.path.samefile(self.path):
            return
        with (
            file.transaction(self.path, write=True, checks_references=True) as db,
            file.transaction(other.path) as theirs,
        ):
            ours = _change_ids(db)
            news = [row for row in theirs.execute("SELECT * FROM changes") if row[0] not in ours]
            db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", news)
            db.executemany(
                "INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)", theirs.execute("SELECT * FROM sources")
            )
            for ledger in (RECORDS, READINGS):
                ledger.copy_changes(theirs, db, [row[0] for row in news])
            db.executemany(
                f"INSERT INTO issued VALUES (?, ?, ?, ?) {_KEEP_LATER}",
                theirs.execute("SELECT * FROM issued"),
            )
            for _round in ("points", "then their pits"):
                for removal, ids in removals.contested(db).items():
                    _write_change(db, _("Take back a removal"), "", partial(removals.take_back, removal, ids))

    def save_copy(self, target: Path) -> None:
        if target.exists() and target.samefile(self.path):
            raise Refusal(_("That is the open project. Choose another name for the copy."))
        file.copy(self.path, target)

    # The track record

    def keep_forecast(self, issued: IssuedForecast, revision: int) -> None:
        packed = np.array(issued.point_ids, "<i8").tobytes(), issued.bands_mm.astype("<f4").tobytes()
        with file.transaction(self.path, write=True) as db:
            if not db.execute(
                "SELECT 1 FROM issued WHERE origin = ? AND bands = ?", (str(issued.origin), packed[1])
            ).fetchone():
                db.execute(
                    f"INSERT INTO issued VALUES (?, ?, ?, ?) {_KEEP_LATER}",
                    (str(issued.origin), revision, *packed),
                )

    def issued_forecasts(self) -> list[IssuedForecast]:
        with file.transaction(self.path) as db:
            return [
                IssuedForecast(
                    date.fromisoformat(origin),
                    np.frombuffer(point_ids, "<i8"),
                    np.frombuffer(bands, "<f4").reshape(-1, len(TRACKED_HORIZONS_DAYS), 3),
                )
                for origin, point_ids, bands in db.execute(
                    "SELECT origin, point_ids, bands FROM issued ORDER BY 1"
                )
            ]


def _change_ids(db: sqlite3.Connection) -> set[int]:
    return {change for (change,) in db.execute("SELECT id FROM changes")}


def _write_change(db: sqlite3.Connection, label: str, author: str, write: Writer) -> list[int]:
    """The new change's id, or none if it changed nothing."""
    change, at = secrets.randbits(62) + 1, datetime.now().isoformat(" ", "seconds")
    db.execute("SAVEPOINT step")
    db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, NULL, NULL)", (change, at, author, label))
    record_keys, reading_keys = write(db, change)
    if reading_keys:
        span = min(reading_keys)[0], max(reading_keys)[0]
        db.execute("UPDATE changes SET first_time = ?, last_time = ? WHERE id = ?", (*span, change))
    if not record_keys and not reading_keys:
        db.execute("ROLLBACK TO step")
    db.execute("RELEASE step")
    return [change] if record_keys or reading_keys else []


def _write_edit(edit: Edit, db: sqlite3.Connection, change: int) -> tuple[list[Key], list[Key]]:
    removed_points = [record.id for record in edit.remove if isinstance(record, Point)]
    record_keys = records.write(db, change, edit.put, edit.remove)
    gone = list(removals.removed_points(db)) if edit.batches else []
    if gone and any(np.isin(batch.readings.point_id, gone).any() for batch in edit.batches):
        raise Refusal(_("One of these points has been removed meanwhile, so nothing was stored."))
    return record_keys, readings.write(db, change, edit.batches, removed_points)


def _write_undo(undone: int, db: sqlite3.Connection, change: int) -> tuple[list[Key], list[Key]]:
    span = db.execute("SELECT first_time, last_time FROM changes WHERE id = ?", (undone,)).fetchone()
    of_records = records.changed_by(db, undone)
    of_readings = READINGS.histories(
        db,
        "(time, point) IN (SELECT time, point FROM readings WHERE time BETWEEN ? AND ? AND change = ?)",
        *(span or (None, None)),
        undone,
    )
    reading_keys = READINGS.undo(db, change, undone, of_readings)
    # A point that the change made stays if it has been read since, and so does its pit.
    of_points = {key: of_records.pop(key) for key in list(of_records) if key[0] == removals.POINT}
    read = removals.with_readings(db, list(map(removals.id_in, of_points)))
    record_keys = RECORDS.undo(
        db, change, undone, of_points, {key for key in of_points if removals.id_in(key) in read}
    )
    pits = {(removals.PIT, f"[{pit_id}]") for pit_id in removals.with_points(db)}
    return record_keys + RECORDS.undo(db, change, undone, of_records, pits), reading_keys
