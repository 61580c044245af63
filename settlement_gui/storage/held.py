"""The records that hold, decoded once and kept from one snapshot to the next."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.edit import RecordConflict, Stamp
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction
from settlement_gui.storage import changes, kinds, records
from settlement_gui.storage.kinds import Key
from settlement_gui.storage.ledger import History


class HeldRecord(NamedTuple):
    versions: tuple[Any, ...]  # more than one is a conflict
    is_whole: bool  # this version of the program understands all of it
    stamps: tuple[Stamp, ...] = ()


@dataclass(frozen=True, eq=False)
class Shelf:
    """The records of one kind. It stays the same object until one of them changes."""

    entries: Mapping[Key, HeldRecord] = field(default_factory=dict)

    @cached_property
    def in_use(self) -> list[Any]:
        """In order of key. Every version of a disputed control value or correction stays, so that the worst applies."""
        found: list[Any] = []
        for key in sorted(self.entries):
            versions = self.entries[key].versions
            found += versions if key.kind in (ControlValue.KIND, Correction.KIND) else versions[:1]
        return found

    @cached_property
    def conflicts(self) -> list[RecordConflict]:
        disputed = sorted(key for key, entry in self.entries.items() if len(entry.versions) > 1)
        entries = [self.entries[key] for key in disputed if key.kind != AlertEvent.KIND]
        return [RecordConflict(entry.versions, entry.stamps) for entry in entries]

    @cached_property
    def not_understood(self) -> list[Key]:
        return [key for key, entry in self.entries.items() if not entry.is_whole]


EMPTY_SHELF = Shelf()


@dataclass(frozen=True)
class Held:
    changes: frozenset[int] = frozenset()
    shelves: Mapping[str, Shelf] = field(default_factory=dict)  # by kind

    def shelf(self, kind: str) -> Shelf:
        return self.shelves.get(kind, EMPTY_SHELF)

    def after(self, db: sqlite3.Connection, now: frozenset[int]) -> "Held":
        """Reads again only the records that the further changes wrote."""
        if now == self.changes:
            return self
        if not self.changes <= now:  # the file was replaced
            return Held().after(db, now)
        histories = records.changed_by(db, *now - self.changes) if self.changes else records.histories(db)
        fresh: dict[str, dict[Key, HeldRecord]] = defaultdict(dict)
        for key, history in histories.items():
            fresh[key.kind][key] = _entry(db, key, history)
        shelves = {kind: Shelf({**self.shelf(kind).entries, **entries}) for kind, entries in fresh.items()}
        return Held(now, {**self.shelves, **shelves})


def _entry(db: sqlite3.Connection, key: Key, history: History) -> HeldRecord:
    versions: list[Any] = []
    made_by = []
    is_whole = True
    for version in records.versions(key, history):
        decoded = kinds.decoded(key, version.content)
        is_whole &= decoded.is_whole
        if decoded.record is not None and decoded.record not in versions:
            versions.append(decoded.record)
            made_by.append(version.change)
    stamps = tuple(changes.stamp(db, change) for change in made_by) if len(versions) > 1 else ()
    return HeldRecord(tuple(versions), is_whole, stamps)
