"""What is still in use, so that an edit, an undo or a merge leaves no reading without its point and limits."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping

from settlement_gui.domain.site import Pit, Point
from settlement_gui.storage.ledger import AMONG, NO_PARENT, History, Key, ancestors, tips
from settlement_gui.storage.readings import READINGS
from settlement_gui.storage.records import RECORDS, changed_by, decode, kind_name

POINT, PIT = kind_name(Point), kind_name(Pit)


def id_in(key: Key) -> int:
    return json.loads(key[1])[0]


def with_readings(db: sqlite3.Connection, point_ids: list[int]) -> set[int]:
    histories = READINGS.histories(db, f"point {AMONG}", json.dumps(point_ids)) if point_ids else {}
    return {point_id for (_time, point_id, _depth), each in histories.items() if READINGS.current(each)}


def with_points(db: sqlite3.Connection) -> set[int]:
    histories = RECORDS.histories(db, "kind = ?", POINT).values()
    return {decode(POINT, version).pit_id for each in histories for version in RECORDS.current(each)}


def removed_points(db: sqlite3.Connection) -> set[int]:
    ever_removed = "kind = ? AND key IN (SELECT key FROM records WHERE kind = ? AND body IS NULL)"
    histories = RECORDS.histories(db, ever_removed, POINT, POINT)
    return {id_in(key) for key, each in histories.items() if not RECORDS.current(each)}


def contested(db: sqlite3.Connection) -> dict[int, set[int]]:
    """By the change that removed them: the pits and points that another copy has edited, read or added a point to."""
    used, found = with_points(db) | with_readings(db, list(removed_points(db))), defaultdict(set)
    for key, history in RECORDS.histories(db, "kind IN (?, ?)", PIT, POINT).items():
        live = [tip for tip in tips(history) if tip.payload[0] is not None]
        for removal in set(tips(history)) - set(live):
            # Two copies that each made a point of this name, and one of which undid that, do not disagree.
            is_edited = any(
                (ancestors(removal, history) & ancestors(tip, history)) - {NO_PARENT} for tip in live
            )
            if is_edited or (not live and id_in(key) in used):
                found[removal.change].add(id_in(key))
    return found


def take_back(
    removal: int, ids: Collection[int], db: sqlite3.Connection, change: int
) -> tuple[list[Key], list[Key]]:
    """Restores what was withdrawn with these pits and points, and nothing else that the same change did."""

    def withdrawn(histories: Mapping[Key, History]) -> dict[Key, History]:
        return {
            key: history
            for key, history in histories.items()
            if any(tip.change == removal and tip.payload[0] is None for tip in tips(history))
        }

    records = withdrawn(changed_by(db, removal))
    own_records = {
        key: each
        for key, each in records.items()
        if any(part in ids for part in json.loads(key[1]) if isinstance(part, int))
    }
    readings = withdrawn(READINGS.histories(db, f"point {AMONG}", json.dumps(list(ids))))
    return RECORDS.undo(db, change, removal, own_records), READINGS.undo(db, change, removal, readings)
