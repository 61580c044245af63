"""Removals that a merge must take back, because the other copy went on using what was removed."""

import json
import sqlite3

from settlement_gui.domain.site import Pit, Point
from settlement_gui.storage.ledger import AMONG, NO_PARENT, ancestors, tips
from settlement_gui.storage.readings import READINGS
from settlement_gui.storage.records import RECORDS, decode, kind_name


def contested_removals(db: sqlite3.Connection) -> list[int]:
    """The changes that removed a pit or point which the other copy has since edited, read or added a point to."""
    histories = RECORDS.histories(db, "kind IN (?, ?)", kind_name(Pit), kind_name(Point))
    removals, contested, used_pits = [], set(), set()
    for (kind, key), history in histories.items():
        live = [tip for tip in tips(history) if tip.payload[0] is not None]
        used_pits |= {decode(kind, tip.payload).pit_id for tip in live if kind == kind_name(Point)}
        for removal in set(tips(history)) - set(live):
            if not live:
                removals.append((removal.change, json.loads(key)[0]))
            # Two copies that each made a point of this name, and one of which undid that, do not disagree.
            elif any((ancestors(removal, history) & ancestors(tip, history)) - {NO_PARENT} for tip in live):
                contested.add(removal.change)
    gone = json.dumps([thing_id for _change, thing_id in removals])
    readings = READINGS.histories(db, f"point {AMONG}", gone) if removals else {}
    used = used_pits | {
        point_id for (_time, point_id, _depth), each in readings.items() if READINGS.current(each)
    }
    return sorted(contested | {change for change, thing_id in removals if thing_id in used})
