"""The table of records: everything but readings and files."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache, partial

from settlement_gui.domain.record import Record
from settlement_gui.storage import fields, kinds, ledger
from settlement_gui.storage.kinds import Key
from settlement_gui.storage.ledger import History, Revision, Versions
from settlement_gui.storage.schema import AMONG

Histories = dict[Key, list[Revision]]


def histories(db: sqlite3.Connection, where: str = "1", *given: object) -> Histories:
    found = defaultdict(list)
    for kind, identity, change, parent, body in db.execute(f"SELECT * FROM records WHERE {where}", given):
        found[Key(kind, identity)].append(Revision(change, parent, body))
    return dict(found)


def changed_by(db: sqlite3.Connection, *changes: int) -> Histories:
    """The history of each record that these changes wrote."""
    written = f"SELECT kind, key FROM records WHERE change {AMONG}"
    return histories(db, f"(kind, key) IN ({written})", json.dumps(changes))


@cache
def versions_of(kind: str) -> Versions:
    return partial(fields.versions, kind=kinds.class_of(kind) or Record)


def versions(key: Key, history: History) -> list[Revision]:
    """In the same order in every copy. The first is in use until a conflict is settled."""
    if len(history) == 1:
        return [] if history[0].content is None else list(history)
    return sorted(versions_of(key.kind)(history), key=lambda version: version.content)


def last_body(history: History) -> str:
    """Of a record as it last stood, though it may have been withdrawn."""
    return [revision.content for revision in ledger.oldest_first(history) if revision.content is not None][-1]


def write(db: sqlite3.Connection, change: int, put: Iterable[Record], remove: Iterable[Key]) -> bool:
    wanted: dict[Key, Record | None] = dict.fromkeys(remove)
    wanted |= {kinds.key_of(record): record for record in map(kinds.checked, put)}
    named = (
        "(kind, key) IN (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
    )
    held = histories(db, named, json.dumps(list(wanted)))
    made = {}
    for key, record in wanted.items():
        history = held.get(key, [])
        made[key] = ledger.superseding(
            history, change, _as_stored(key, record, history), versions_of(key.kind)
        )
    return insert(db, made)


def _as_stored(key: Key, record: Record | None, history: History) -> list[Revision]:
    if record is None:
        return []
    bodies = [version.content for version in versions(key, history)]
    # Of a conflict's versions, the one that is being chosen supplies the fields that are not understood.
    chosen = [body for body in bodies if len(bodies) > 1 and kinds.decoded(key, body).record == record]
    replaced = next(iter(chosen + bodies), None)
    return [ledger.holding(kinds.encoded(record, replaced))]


def undo(
    db: sqlite3.Connection, change: int, undone: int, held: Mapping[Key, History], needed: Container[Key] = ()
) -> bool:
    """Write what each record held before `undone`. One that is `needed` is not withdrawn."""
    made = {}
    for key, history in held.items():
        earlier = fields.undone(history, undone, kinds.class_of(key.kind) or Record)
        if earlier or (earlier is not None and key not in needed):
            made[key] = ledger.superseding(history, change, earlier, versions_of(key.kind))
    return insert(db, made)


def insert(db: sqlite3.Connection, made: Mapping[Key, Sequence[Revision]]) -> bool:
    rows = [(*key, *revision[:3]) for key, revisions in made.items() for revision in revisions]
    db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?)", rows)
    return bool(rows)
