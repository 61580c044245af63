"""Append-only tables. Each row is a revision of a key, and names the revision that it replaces.

Offline clocks cannot order two laptops' edits, so these parent links do. Merging is then the union of rows.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from operator import add
from typing import Any, NamedTuple

from settlement_gui.domain.jobs import paced

Key = tuple[Any, ...]
Payload = tuple[Any, ...]  # its first field is None once the key is withdrawn
NO_PARENT = 0
_ROWS_AT_ONCE = 64
AMONG = "IN (SELECT value FROM json_each(?))"  # takes a JSON list


class Revision(NamedTuple):
    change: int
    parent: int
    payload: Payload


History = Sequence[Revision]


@dataclass(frozen=True)
class Ledger:
    table: str
    key_columns: tuple[str, ...]
    content_columns: tuple[str, ...]
    provenance_columns: tuple[str, ...] = ()  # ignored when revisions are compared

    @property
    def withdrawn(self) -> Payload:
        return (None,) * len(self.content_columns + self.provenance_columns)

    def histories(
        self, db: sqlite3.Connection, where: str = "1", *given: object
    ) -> dict[Key, list[Revision]]:
        width = len(self.key_columns)
        found = defaultdict(list)
        for row in paced(db.execute(f"SELECT * FROM {self.table} WHERE {where}", given)):
            found[row[:width]].append(Revision(row[width], row[width + 1], row[width + 2 :]))
        return found

    def current(self, history: History) -> list[Payload]:
        """What a key holds now: nothing, one version, or several that conflict."""
        live = [tip for tip in tips(history) if tip.payload[0] is not None]  # a removal never beats an edit
        if len(live) > 1:
            live = [tip for tip in live if not self._was_corrected(tip, live, history)] or live
        return list({self._content(tip.payload): tip.payload for tip in live}.values())

    def append(
        self,
        db: sqlite3.Connection,
        change: int,
        new: Mapping[Key, Payload],
        histories: Mapping[Key, History],
    ) -> list[Key]:
        """Write what differs from the current version, over every version. Returns the keys written."""
        if not histories:
            self._insert(db, map(add, map(add, new, repeat((change, NO_PARENT))), new.values()))
            return list(new)
        rows, written = [], []
        for key, payload in paced(new.items()):
            history = histories.get(key, ())
            if history and self._holds(history, payload):
                continue
            written.append(key)
            for parent in {tip.change for tip in tips(history)} if history else (NO_PARENT,):
                rows.append((*key, change, parent, *payload))
        self._insert(db, rows)
        return written

    def copy_changes(
        self, source: sqlite3.Connection, target: sqlite3.Connection, changes: list[int]
    ) -> None:
        self._insert(
            target, source.execute(f"SELECT * FROM {self.table} WHERE change {AMONG}", [json.dumps(changes)])
        )

    def undo(
        self,
        db: sqlite3.Connection,
        change: int,
        undone: int,
        histories: Mapping[Key, History],
        needed: Container[Key] = (),
    ) -> list[Key]:
        """Write what each key held before `undone`, a conflict included.

        A key that has since been changed again is left alone, and one that is `needed` is not withdrawn.
        """
        rows, written = [], []
        for key, history in paced(histories.items()):
            made = [revision for revision in history if revision.change == undone]
            if made and self._holds(history, *(revision.payload for revision in made)):
                earlier = ancestors(made[0], history) - {undone}
                held, *rivals = self.current([each for each in history if each.change in earlier]) or [
                    self.withdrawn
                ]
                if held[0] is None and key in needed:
                    continue
                written.append(key)
                rows += [(*key, change, parent, *held) for parent in {tip.change for tip in tips(history)}]
                # Rows of one change differ by parent, and any ancestor serves as one.
                rows += [
                    (*key, change, parent, *rival)
                    for parent, rival in zip(sorted(earlier), rivals, strict=False)
                ]
        self._insert(db, rows)
        return written

    def _insert(self, db: sqlite3.Connection, rows: Iterable[tuple[Any, ...]]) -> None:
        """Many rows to a statement, which is a third quicker than one."""
        row_marks, rows = f"({','.join('?' * (len(self.key_columns) + 2 + len(self.withdrawn)))})", iter(rows)
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            db.execute(
                f"INSERT INTO {self.table} VALUES {','.join([row_marks] * len(some))}", [*chain(*some)]
            )

    def _content(self, payload: Payload) -> Payload:
        return payload[: len(self.content_columns)]

    def _holds(self, history: History, *versions: Payload) -> bool:
        held = {self._content(version) for version in self.current(history)}
        return held == {self._content(version) for version in versions if version[0] is not None}

    def _was_corrected(self, tip: Revision, rivals: History, history: History) -> bool:
        """Whether another copy arrived at this same content on its own, and then changed it."""
        own, content = ancestors(tip, history), self._content(tip.payload)
        alike = {each.change for each in history if self._content(each.payload) == content} - own
        return any(
            alike & ancestors(rival, history) for rival in rivals if self._content(rival.payload) != content
        )


def oldest_first(history: History) -> list[Revision]:
    unique = {revision.change: revision for revision in history}.values()
    return sorted(unique, key=lambda revision: len(ancestors(revision, history)))


def tips(history: History) -> History:
    replaced = {revision.parent for revision in history}
    return [revision for revision in history if revision.change not in replaced]


def ancestors(revision: Revision, history: History) -> set[int]:
    """The changes that a revision descends from, its own included."""
    found: set[int] = set()
    frontier = {revision.change}
    while frontier:
        found |= frontier
        frontier = {each.parent for each in history if each.change in frontier} - found
    return found
