"""What is still in use, so that an edit, an undo or a merge leaves no reading without its point and limits."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence

from settlement_gui.domain.site import Pit, Point
from settlement_gui.storage import changes, fields, ledger, readings, records
from settlement_gui.storage.kinds import Key
from settlement_gui.storage.ledger import NO_PARENT, History
from settlement_gui.storage.schema import AMONG

_OWNER_FIELDS = ("pit_id", "point_id")


def id_in(key: Key) -> int:
    return json.loads(key.identity)[0]


def key_for(kind: type[Pit | Point], own_id: int) -> Key:
    return Key(kind.KIND, f"[{own_id}]")


def with_readings(db: sqlite3.Connection, point_ids: Sequence[int]) -> set[int]:
    if not point_ids:
        return set()
    return set(readings.load(db, point_ids=point_ids).readings.point_id.tolist())


def with_points(db: sqlite3.Connection) -> set[int]:
    held = records.histories(db, "kind = ?", Point.KIND)
    bodies = (version.content for key, history in held.items() for version in records.versions(key, history))
    return {owner for body in bodies for owner in _owners(body)}


def removed_points(db: sqlite3.Connection) -> set[int]:
    ever_removed = "kind = ? AND key IN (SELECT key FROM records WHERE kind = ? AND body IS NULL)"
    held = records.histories(db, ever_removed, Point.KIND, Point.KIND)
    return {id_in(key) for key, history in held.items() if not ledger.live_tips(history)}


def belongings(db: sqlite3.Connection, ids: Collection[int]) -> list[Key]:
    """The records of these pits and points, of any kind, which a later one of the same name must not inherit.

    A pit's points are not among them, since one that another window has just added must stay.
    """
    if not ids:
        return []
    is_owned = " OR ".join(f"json_extract(body, '$.{name}') {AMONG}" for name in _OWNER_FIELDS)
    ever_owned = f"(kind, key) IN (SELECT kind, key FROM records WHERE kind != ? AND ({is_owned}))"
    held = records.histories(db, ever_owned, Point.KIND, *[json.dumps(list(ids))] * len(_OWNER_FIELDS))
    return [key for key, history in held.items() if not _owners(records.last_body(history)).isdisjoint(ids)]


def _owners(body: str) -> set[int]:
    stored = fields.split(body)
    return {int(stored[name]) for name in _OWNER_FIELDS if stored.get(name, b"").isdigit()}


def contested(db: sqlite3.Connection) -> dict[int, set[int]]:
    """By the change that removed them: the pits and points that another copy has edited, read or added a point to."""
    used = with_points(db) | with_readings(db, list(removed_points(db)))
    found = defaultdict(set)
    for key, history in records.histories(db, "kind IN (?, ?)", Pit.KIND, Point.KIND).items():
        tips = ledger.tips(history)
        live = [tip for tip in tips if tip.content is not None]
        for removal in set(tips) - set(live):
            # Two copies that each made a point of this name, and one of which undid that, do not disagree.
            shared = ledger.ancestors(removal, history) - {NO_PARENT}
            is_edited = any(shared & ledger.ancestors(tip, history) for tip in live)
            if is_edited or (not live and id_in(key) in used):
                found[removal.change].add(id_in(key))
    return found


def take_back(removal: int, ids: Collection[int], db: sqlite3.Connection, change: int) -> bool:
    """Restores these pits and points, with what was removed along with them.

    Where they went because the import that made them was undone, that import's readings and records stay undone.
    """
    withdrawn = {
        key: history
        for key, history in records.changed_by(db, removal).items()
        if _is_withdrawn_by(history, removal)
    }
    own = {key: withdrawn.pop(key) for key in list(withdrawn) if _is_one_of(key, ids)}
    first_act = changes.first_act(db, removal)
    removed = {id_in(key) for key, history in own.items() if _withdraws(history, first_act)}
    for key, history in withdrawn.items():
        if key.kind != Point.KIND and _owners(records.last_body(history)) & removed:
            own[key] = history
    has_records = records.undo(db, change, removal, own)
    has_readings = bool(removed) and readings.undo(db, change, removal, withdrawn_of=list(removed))
    return has_records or has_readings


def _is_one_of(key: Key, ids: Collection[int]) -> bool:
    return key.kind in (Pit.KIND, Point.KIND) and id_in(key) in ids


def _is_withdrawn_by(history: History, change: int) -> bool:
    return _withdraws(ledger.tips(history), change)


def _withdraws(history: History, change: int) -> bool:
    return any(revision.change == change and revision.content is None for revision in history)
