"""Everything but readings: each record is a dataclass stored as JSON under its natural key."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from typing import Any

import msgspec

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Pit, Point, StrutLevel
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage.ledger import AMONG, History, Key, Ledger, Payload, Revision, oldest_first

RECORDS = Ledger("records", ("kind", "key"), ("body",))

# Each kind's stored name, and the fields that identify one of them.
_KINDS: dict[type, tuple[str, Sequence[str]]] = {
    Pit: ("pit", ["id"]),
    Point: ("point", ["id"]),
    StrutLevel: ("strut_level", ["pit_id", "number"]),
    LogEntry: ("log_entry", ["pit_id", "day"]),
    ControlValue: ("control_value", ["item", "pit_id", "point_id", "start"]),
    Correction: ("correction", ["point_id", "start"]),
    AlertEvent: ("alert_event", ["key", "step", "action", "at", "author"]),
    Setting: ("setting", ["name"]),
}
_ENCODER = msgspec.json.Encoder(enc_hook=lambda number: number.item())  # for NumPy's scalars
_DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    name: msgspec.json.Decoder(kind) for kind, (name, _identity) in _KINDS.items()
}


def kind_name(kind: type) -> str:
    return _KINDS[kind][0]


def decode(kind: str, payload: Payload) -> Any:
    return _DECODERS[kind].decode(payload[0])


def last_held(kind: str, history: History) -> Any:
    """A withdrawn record as it last stood."""
    return decode(kind, [each.payload for each in oldest_first(history) if each.payload[0] is not None][-1])


@dataclass(frozen=True)
class Held:
    """The records that hold after some changes. More than one version of a key is a conflict."""

    changes: frozenset[int] = frozenset()
    versions: Mapping[Key, list[Any]] = field(default_factory=dict)  # in order of key

    def after(self, db: sqlite3.Connection, changes: Set[int]) -> "Held":
        """Reads again only the records that the further changes wrote."""
        if changes == self.changes:
            return self
        is_continued = bool(self.changes) and self.changes <= changes
        histories = changed_by(db, *changes - self.changes) if is_continued else RECORDS.histories(db)
        fresh = {
            key: [decode(key[0], payload) for payload in sorted(RECORDS.current(history))]
            for key, history in paced(histories.items())
        }
        return Held(
            frozenset(changes), dict(sorted({**self.versions, **fresh}.items())) if is_continued else fresh
        )


def changed_by(db: sqlite3.Connection, *changes: int) -> dict[Key, list[Revision]]:
    """The history of each record that these changes wrote."""
    written = f"SELECT kind, key FROM records WHERE change {AMONG}"
    return RECORDS.histories(db, f"(kind, key) IN ({written})", json.dumps(changes))


def write(db: sqlite3.Connection, change: int, put: Iterable[Record], remove: Iterable[Record]) -> list[Key]:
    new = {_key(record): RECORDS.withdrawn for record in remove} | {_key(each): _body(each) for each in put}
    kinds, keys = (json.dumps(list({key[part] for key in new})) for part in (0, 1))
    histories = RECORDS.histories(db, f"kind {AMONG} AND key {AMONG}", kinds, keys)
    known = {key: payload for key, payload in new.items() if key in histories or payload[0] is not None}
    return RECORDS.append(db, change, known, histories)


def _key(record: Record) -> Key:
    kind, identity = _KINDS[type(record)]
    return kind, _ENCODER.encode([getattr(record, name) for name in identity]).decode()


def _body(record: Record) -> Payload:
    """JSON without its blanks. Passing through the decoder checks the types, and spells 30 and 30.0 alike."""
    checked = decode(kind_name(type(record)), (_ENCODER.encode(record),))
    given = {f.name: value for f in fields(checked) if (value := getattr(checked, f.name)) != f.default}
    return (_ENCODER.encode(given).decode(),)
