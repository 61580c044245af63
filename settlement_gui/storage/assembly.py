"""Builds snapshots from the current records and readings."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec
import numpy as np

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction
from settlement_gui.domain.settings import Setting, Settings
from settlement_gui.domain.site import Pit, Point, StrutLevel, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage import kinds, records, removals
from settlement_gui.storage.failures import Inconsistent
from settlement_gui.storage.held import Held, Shelf
from settlement_gui.storage.readings import Current

Named = TypeVar("Named", Pit, Point)


@dataclass(frozen=True, eq=False)
class Layout:
    """The pits and points. Handing out the same objects lets a caller see at once that nothing has changed."""

    shelves: tuple[Shelf, ...] = ()
    orphan_ids: frozenset[int] = frozenset()  # of points that have readings, and no record in use
    pits: Mapping[int, Pit] = field(default_factory=dict)
    points: Mapping[int, Point] = field(default_factory=dict)
    _kept: dict[str, tuple[Shelf, list[Any]]] = field(default_factory=dict)

    def after(self, db: sqlite3.Connection, held: Held, current: Current) -> "Layout":
        shelves = held.shelf(Pit.KIND), held.shelf(Point.KIND)
        point_ids = current.readings.point_id
        read_ids = frozenset(point_ids[np.diff(point_ids, prepend=-1) != 0].tolist())
        orphan_ids = read_ids - {point.id for point in shelves[1].in_use}
        if (shelves, orphan_ids) == (self.shelves, self.orphan_ids):
            return self
        all_points = shelves[1].in_use + _last_held(db, Point, orphan_ids)
        missing_pit_ids = {point.pit_id for point in all_points} - {pit.id for pit in shelves[0].in_use}
        pits = _in_order(shelves[0].in_use + _last_held(db, Pit, missing_pit_ids), lambda pit: ())
        if not missing_pit_ids <= pits.keys():
            raise Inconsistent
        pit_order = {pit_id: place for place, pit_id in enumerate(pits)}
        points = _in_order(all_points, lambda point: (pit_order[point.pit_id], point.item.rank))
        return Layout(shelves, orphan_ids, pits, points)

    def belonging(self, held: Held, kind: str) -> list[Any]:
        """The records of a kind, without those of a pit or point that has gone."""
        shelf = held.shelf(kind)
        if kind not in self._kept or self._kept[kind][0] is not shelf:
            self._kept[kind] = shelf, [record for record in shelf.in_use if self._has_owner_of(record)]
        return self._kept[kind][1]

    def _has_owner_of(self, record: Any) -> bool:
        owned = record.key if isinstance(record, AlertEvent) else record
        pit_id = getattr(owned, "pit_id", None)
        point_id = getattr(owned, "point_id", None)
        return (pit_id is None or pit_id in self.pits) and (point_id is None or point_id in self.points)


def _last_held(db: sqlite3.Connection, kind: type[Named], ids: Iterable[int]) -> list[Named]:
    """Removed pits or points that something still refers to, as after a race of two windows."""
    found = []
    for own_id in sorted(ids):
        key = removals.key_for(kind, own_id)
        history = records.histories(db, "kind = ? AND key = ?", *key).get(key)
        if not history:
            raise Inconsistent
        if record := kinds.decoded(key, records.last_body(history)).record:
            found.append(record)
    return found


def _in_order(things: Sequence[Named], group: Callable[[Named], tuple[int, ...]]) -> dict[int, Named]:
    """By id, sorted by group and name. Should a merge leave two with one name, the second is told apart."""
    seen = set()
    ordered = {}
    for thing in sorted(things, key=lambda thing: (group(thing), natural_order(thing.name), thing.id)):
        while (group(thing), thing.name) in seen:
            thing = replace(thing, name=thing.name + " (2)")
        seen.add((group(thing), thing.name))
        ordered[thing.id] = thing
    return ordered


def assemble(held: Held, layout: Layout, current: Current, attachment: Callable[[str], bytes]) -> Snapshot:
    known = {kind: name for name in held.shelves if (kind := kinds.class_of(name))}
    by_kind = defaultdict(list, {kind: layout.belonging(held, name) for kind, name in known.items()})
    log = defaultdict(list)
    for entry in sorted(by_kind[LogEntry], key=lambda entry: entry.day):
        log[entry.pit_id].append(entry)
    stored = {setting.name: setting.value for setting in by_kind[Setting]}
    current = _of_known_points(current, layout)
    record_conflicts = [
        conflict for name in sorted(held.shelves) for conflict in held.shelves[name].conflicts
    ]
    site = Snapshot(
        pits=layout.pits,
        points=layout.points,
        readings=current.readings,
        log=dict(log),
        control_values=by_kind[ControlValue],
        strut_levels=by_kind[StrutLevel],
        corrections=by_kind[Correction],
        alert_events=by_kind[AlertEvent],
        settings=_settings(stored),
        stored=stored,
        other_records=dict(by_kind),
        attachment=attachment,
        not_understood=sum(len(shelf.not_understood) for shelf in held.shelves.values()),
        conflicts=[*current.conflicts, *record_conflicts],
        overruled=frozenset(current.overruled),
        revision=len(held.changes),
    )
    return site.corrected()


def _of_known_points(current: Current, layout: Layout) -> Current:
    """Without the readings of items that only a newer version knows. They stay in the file."""
    unknown_ids = layout.orphan_ids - layout.points.keys()
    if not unknown_ids:
        return current
    readings = current.readings[~np.isin(current.readings.point_id, list(unknown_ids))]
    conflicts = [conflict for conflict in current.conflicts if conflict.key.point_id not in unknown_ids]
    return replace(current, readings=readings, conflicts=conflicts)


def _settings(stored: Mapping[str, Any]) -> Settings:
    try:
        return msgspec.convert(stored, Settings)
    except msgspec.ValidationError:
        return kinds.understood(
            Settings, {name: msgspec.json.encode(value) for name, value in stored.items()}
        )
