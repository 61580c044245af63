"""An open project: read it as a snapshot, change it by edits, undo, and merge."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from settlement_gui.domain.edit import Edit, ReadingKey, ReadingRevision
from settlement_gui.domain.forecast import IssuedForecast
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage import (
    backups,
    blocks,
    changes,
    file,
    format_1,
    kinds,
    ledger,
    readings,
    records,
    removals,
    schema,
    track_record,
    writing,
)
from settlement_gui.storage.assembly import Layout, assemble
from settlement_gui.storage.changes import Step
from settlement_gui.storage.failures import AlreadyExists, Inconsistent
from settlement_gui.storage.held import Held
from settlement_gui.storage.readings import Current


class Project:
    """Other programs may use the file at the same time. Use one instance from one thread at a time."""

    def __init__(self, path: Path | str, upgrades: bool = True) -> None:
        """A file of format 1 is upgraded, unless it is read-only or `upgrades` is off. It can be read either way."""
        self.path = Path(path)
        self.uuid = file.verify(self.path)
        self.times_replaced = 0  # by a copy that lacks something that was here
        self._current = Current()
        self._current_changes: frozenset[int] = frozenset()
        self._held = Held()
        self._layout = Layout()
        self._converted: tuple[frozenset[int], bytes] | None = None
        if upgrades:
            with suppress(Refusal):
                self._upgrade()

    @classmethod
    def create(cls, path: Path, replaces: bool = False) -> Self:
        file.create(path, replaces)
        return cls(path)

    @classmethod
    def open_or_create(cls, path: Path) -> Self:
        if not path.exists():
            with suppress(AlreadyExists):
                file.create(path)
        return cls(path)

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with file.transaction(self.path, write=write) as db:
            if schema.uuid_of(db) != self.uuid:
                message = _("{path} has been replaced by a different project. Open it again.")
                raise Refusal(message.format(path=self.path))
            yield db

    def _upgrade(self) -> None:
        with self._transaction() as db:
            is_old = schema.format_of(db) < schema.FORMAT
        if is_old:
            backups.upgrade(self.path)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """The file, or if that is still in format 1 a conversion of it in memory."""
        with self._transaction() as db:
            if schema.format_of(db) == schema.FORMAT:
                yield db
                return
            if not self._converted or self._converted[0] != changes.ids(db):
                with closing(format_1.converted(db)) as converted:
                    self._converted = changes.ids(db), converted.serialize()
            with closing(sqlite3.connect(":memory:")) as converted:
                converted.deserialize(self._converted[1])
                yield converted

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self._upgrade()
        with self._transaction(write=True) as db:
            yield db

    # Reading

    def differs_from(self, site: Snapshot) -> bool:
        """Whether the file has changed, or been replaced, since that snapshot."""
        with self._transaction() as db:
            now = changes.ids(db)
        return len(now) != site.revision or now != self._current_changes

    def snapshot(self) -> Snapshot:
        """Reads again only the span of time that has changed since the last call."""
        with self._reading() as db:
            now = changes.ids(db)
            if not self._current_changes <= now:
                self.times_replaced += 1
                self._current = Current()
                self._current_changes = frozenset()
            if span := blocks.span_written_by(db, list(now - self._current_changes)):
                self._current = self._current.refreshed(db, span)
            self._current_changes = now
            return self._assemble(db, self._current)

    def excerpt(self, first: np.datetime64 | None = None, last: np.datetime64 | None = None) -> Snapshot:
        """A snapshot with the readings of one span of time only, or with none."""
        with self._reading() as db:
            if first is None or last is None:
                return self._assemble(db, Current())
            span = blocks.TimeSpan(int(readings.seconds(first)), int(readings.seconds(last)))
            return self._assemble(db, readings.load(db, span))

    def _assemble(self, db: sqlite3.Connection, current: Current) -> Snapshot:
        held = self._held.after(db, changes.ids(db))
        layout = self._layout.after(db, held, current)
        self._held = held
        self._layout = layout
        return assemble(held, layout, current, partial(_attachment, self.path))

    def reading_revisions(self, key: ReadingKey) -> list[ReadingRevision]:
        with self._reading() as db:
            return readings.revisions(db, key)

    def control_value_history(self) -> list[tuple[datetime, ControlValue, bool]]:
        """Each control value that was ever set: when, what, and whether that act withdrew it."""
        found = []
        with self._reading() as db:
            for key, history in records.histories(db, "kind = ?", ControlValue.KIND).items():
                ordered = ledger.oldest_first(history)
                for count, revision in enumerate(ordered, 1):
                    if value := kinds.decoded(key, records.last_body(ordered[:count])).record:
                        found.append((changes.stamp(db, revision.change).at, value, revision.content is None))
        return sorted(found, key=lambda act: act[0])

    def source_digests(self) -> set[str]:
        """Of every file that readings were ever taken from, even if that was undone."""
        with self._reading() as db:
            return {digest for (digest,) in db.execute("SELECT DISTINCT digest FROM sources")}

    # Changing

    def apply(self, edits: Sequence[Edit], author: str = "", progress: Progress = quietly) -> list[int]:
        """Store all the edits or none. Returns the ids of those that changed anything, for `revert`."""
        present: set[int] = set()
        steps = [Step(edit.label, partial(writing.edit, edit, present)) for edit in edits]
        return self._commit(steps, author, progress)

    def revert(self, undone: Sequence[int], label: str, author: str = "") -> list[int]:
        """Undo changes by appending what they replaced. Reverting the result redoes them."""
        steps = [Step(label, partial(writing.undo, change), change) for change in reversed(undone)]
        return self._commit(steps, author, quietly)

    def _commit(self, steps: Sequence[Step], author: str, progress: Progress) -> list[int]:
        made = []
        with self._writing() as db:
            for done, step in enumerate(steps):
                progress(done / len(steps))
                made += changes.make(db, step, author, self.path)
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
        other._require_whole(self._attached())
        with other._reading() as theirs, self._writing() as db:
            writing.copy_news(theirs, db)
            for _round in ("points", "then their pits"):
                for removal, ids in removals.contested(db).items():
                    step = Step(_("Take back a removal"), partial(removals.take_back, removal, ids))
                    changes.make(db, step, "", self.path)

    def _attached(self) -> set[str]:
        with self._reading() as db:
            return {digest for (digest,) in db.execute("SELECT digest FROM attachments")}

    def _require_whole(self, unneeded_files: set[str]) -> None:
        """Damage in one copy must not get into another."""
        site = self.snapshot()
        for digest in self._attached() - unneeded_files:
            site.attachment(digest)

    def save_copy(self, target: Path) -> None:
        if target.exists() and target.samefile(self.path):
            raise Refusal(_("That is the open project. Choose another name for the copy."))
        file.copy(self.path, target)

    # The track record

    def keep_forecast(self, issued: IssuedForecast, revision: int) -> None:
        with self._writing() as db:
            track_record.keep(db, issued, revision)

    def issued_forecasts(self) -> list[IssuedForecast]:
        with self._reading() as db:
            return track_record.read(db)


def _attachment(path: Path, digest: str) -> bytes:
    with file.transaction(path) as db:
        found = db.execute("SELECT data FROM attachments WHERE digest = ?", [digest]).fetchone()
        if not found or digest_of(found[0]) != digest:
            raise Inconsistent
        return found[0]
