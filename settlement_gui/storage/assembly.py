"""Builds a snapshot from the current records and readings."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import msgspec
import numpy as np

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.edit import RecordConflict
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction
from settlement_gui.domain.settings import Setting, Settings
from settlement_gui.domain.site import Pit, Point, StrutLevel, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage.readings import Current
from settlement_gui.storage.records import RECORDS, Held, kind_name, last_held

Named = TypeVar("Named", Pit, Point)


def assemble(db: sqlite3.Connection, current: Current, records: Held) -> Snapshot:
    held: dict[type, list[Any]] = defaultdict(list)
    conflicts = []
    for versions in paced(records.versions.values()):
        if versions:
            # Every version of a disputed control value stays, so that the strictest applies.
            held[type(versions[0])] += versions if isinstance(versions[0], ControlValue) else versions[:1]
        if len(versions) > 1 and not isinstance(versions[0], AlertEvent):
            conflicts.append(RecordConflict(tuple(versions)))

    def with_needed(kind: type, needed_ids: Iterable[int]) -> list[Any]:
        """A removed pit or point that something still refers to, as after a race of two windows."""
        name, removed = kind_name(kind), set(needed_ids) - {each.id for each in held[kind]}
        histories = RECORDS.histories(db, "kind = ?", name) if removed else {}
        return held[kind] + [last_held(name, histories[name, f"[{each}]"]) for each in sorted(removed)]

    read_ids = current.readings.point_id
    all_points = with_needed(Point, read_ids[np.diff(read_ids, prepend=-1) != 0].tolist())
    all_pits = with_needed(Pit, (point.pit_id for point in all_points))
    pits = {pit.id: pit for pit in _in_order(all_pits, lambda pit: ())}
    pit_order = {pit_id: place for place, pit_id in enumerate(pits)}
    points = {p.id: p for p in _in_order(all_points, lambda p: (pit_order[p.pit_id], p.item.rank))}

    log = defaultdict(list)
    for entry in paced(sorted(held[LogEntry], key=lambda entry: entry.day)):
        if entry.pit_id in pits:
            log[entry.pit_id].append(entry)
    corrections = [each for each in held[Correction] if each.point_id in points]
    stored = {setting.name: setting.value for setting in held[Setting]}
    scopes = {None, *pits, *points}
    site = Snapshot(
        pits=pits,
        points=points,
        readings=current.readings,
        log=dict(log),
        control_values=[each for each in held[ControlValue] if {each.pit_id, each.point_id} <= scopes],
        strut_levels=[level for level in held[StrutLevel] if level.pit_id in pits],
        corrections=corrections,
        alert_events=[event for event in held[AlertEvent] if event.key.point_id in points],
        settings=msgspec.convert(stored, Settings),
        stored=stored,
        other_records=held,
        conflicts=[*current.conflicts, *conflicts],
        overruled=frozenset(current.overruled),
        revision=len(records.changes),
    )
    if not corrections:
        return site
    corrected = (site.readings.value + site.offsets(site.readings)).round(6)
    return replace(site, readings=replace(site.readings, value=corrected))


def _in_order(things: list[Named], group: Callable[[Named], tuple[int, ...]]) -> Iterator[Named]:
    """Sorted by group and name. Should a merge leave two with one name, the second is told apart."""
    seen = set()
    for thing in sorted(things, key=lambda each: (group(each), natural_order(each.name), each.id)):
        while (group(thing), thing.name) in seen:
            thing = replace(thing, name=thing.name + " (2)")
        seen.add((group(thing), thing.name))
        yield thing
