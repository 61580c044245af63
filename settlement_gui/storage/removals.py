"""What is still in use, so that an edit, an undo or a merge leaves no reading without its point and limits."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.site import Pit, Point
from settlement_gui.storage import changes, failures, ledger, readings, records
from settlement_gui.storage.kinds import Key
from settlement_gui.storage.ledger import NO_PARENT, History
from settlement_gui.storage.schema import AMONG

_OWNER_PATHS = ("pit_id", "point_id", "key[0]")  # the last is the point of an alert


def id_in(key: Key) -> int:
    return json.loads(key.identity)[0]


def key_for(kind: type[Pit | Point], own_id: int) -> Key:
    return Key(kind.KIND, f"[{own_id}]")


def with_readings(db: sqlite3.Connection, point_ids: Sequence[int]) -> set[int]:
    if not point_ids:
        return set()
    return set(readings.load(db, point_ids=point_ids).readings.point_id.tolist())


def with_points(db: sqlite3.Connection) -> set[int]:
    return _owners_of_live(records.histories(db, "kind = ?", Point.KIND))


def removed(db: sqlite3.Connection, kind: type[Pit | Point]) -> set[int]:
    ever_removed = "kind = ?1 AND key IN (SELECT key FROM records WHERE kind = ?1 AND body IS NULL)"
    held = records.histories(db, ever_removed, kind.KIND)
    return {id_in(key) for key, history in held.items() if not ledger.live_tips(history)}


def all_exist(db: sqlite3.Connection, kind: type[Pit | Point], ids: set[int]) -> bool:
    if not ids:
        return True
    keys = "SELECT '[' || value || ']' FROM json_each(?)"
    query = (
        f"SELECT count(DISTINCT key), count(*) - count(body) FROM records WHERE kind = ? AND key IN ({keys})"
    )
    count, withdrawals = db.execute(query, [kind.KIND, json.dumps(list(ids))]).fetchone()
    return count == len(ids) and not (withdrawals and ids & removed(db, kind))


def belongings(db: sqlite3.Connection, ids: Collection[int]) -> list[Key]:
    """The records of these pits and points, of any kind, which a later one of the same name must not inherit.

    A pit's points are not among them, since one that another window has just added must stay.
    """
    held = _ever_owned_by(db, ids)
    return [key for key, history in held.items() if not _owners(records.last_body(history)).isdisjoint(ids)]


def _ever_owned_by(db: sqlite3.Connection, ids: Collection[int]) -> records.Histories:
    if not ids:
        return {}
    is_owned = " OR ".join(f"json_extract(body, '$.{path}') {AMONG}" for path in _OWNER_PATHS)
    ever_owned = f"(kind, key) IN (SELECT kind, key FROM records WHERE kind != ? AND ({is_owned}))"
    return records.histories(db, ever_owned, Point.KIND, *[json.dumps(list(ids))] * len(_OWNER_PATHS))


def _owners(body: str) -> set[int]:
    with failures.parsing():
        stored = json.loads(body)
    alert_key = stored.get("key")
    found = (
        stored.get("pit_id"),
        stored.get("point_id"),
        alert_key[0] if isinstance(alert_key, list) else None,
    )
    return {owner for owner in found if isinstance(owner, int)}


def _with_belongings(db: sqlite3.Connection, ids: Collection[int]) -> set[int]:
    """An alert's history is not counted, since any open window adds to it unasked."""
    held = {key: history for key, history in _ever_owned_by(db, ids).items() if key.kind != AlertEvent.KIND}
    return _owners_of_live(held)


def _owners_of_live(held: records.Histories) -> set[int]:
    bodies = (version.content for key, history in held.items() for version in records.versions(key, history))
    return {owner for body in bodies for owner in _owners(body)}


def contested(db: sqlite3.Connection) -> dict[int, set[int]]:
    """By the change that removed them: the pits and points that another copy has edited, read or added anything to."""
    gone_points = removed(db, Point)
    used = with_points(db) | with_readings(db, list(gone_points))
    used |= _with_belongings(db, gone_points | removed(db, Pit))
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
    deleted = {id_in(key) for key, history in own.items() if _withdraws(history, first_act)}
    for key, history in withdrawn.items():
        if key.kind != Point.KIND and _owners(records.last_body(history)) & deleted:
            own[key] = history
    has_records = records.undo(db, change, removal, own)
    has_readings = bool(deleted) and readings.undo(db, change, removal, withdrawn_of=list(deleted))
    return has_records or has_readings


def _is_one_of(key: Key, ids: Collection[int]) -> bool:
    return key.kind in (Pit.KIND, Point.KIND) and id_in(key) in ids


def _is_withdrawn_by(history: History, change: int) -> bool:
    return _withdraws(ledger.tips(history), change)


def _withdraws(history: History, change: int) -> bool:
    return any(revision.change == change and revision.content is None for revision in history)
