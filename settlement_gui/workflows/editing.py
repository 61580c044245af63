"""The edits that a user makes by hand. Each function checks the request and returns an Edit to store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingConflict, ReadingKey, RecordConflict
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Correction, Readings, Status
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point, PointKey, StrutLevel
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.text import clean_name, spelling


def _checked_name(name: str, taken: Iterable[str]) -> str:
    name = clean_name(name)
    if not name:
        raise Refusal(_("Give it a name."))
    if spelling(name) in map(spelling, taken):
        raise Refusal(_("The name {name} is already in use here.").format(name=name))
    return name


def pit_saved(site: Snapshot, pit: Pit, levels: Sequence[StrutLevel] = ()) -> Edit:
    """A pit with an id that the project does not know is added."""
    name = _checked_name(pit.name, (each.name for each in site.pits.values() if each.id != pit.id))
    pit = replace(pit, name=name, id=pit.id if pit.id in site.pits else site.pit_named(name).id)
    old_levels = [level for level in site.strut_levels if level.pit_id == pit.id]
    return Edit(
        _("Edit pit {name}").format(name=name),
        [pit, *(replace(level, pit_id=pit.id) for level in levels)],
        old_levels,
    )


def point_saved(site: Snapshot, point: Point) -> Edit:
    """Adds, edits or moves a point. Its readings follow it."""
    rivals = (
        each.name
        for each in site.points.values()
        if (each.pit_id, each.item) == (point.pit_id, point.item) and each.id != point.id
    )
    name, old = _checked_name(point.name, rivals), site.points.get(point.id)
    if old and old.item.unit != point.item.unit and len(site.readings_of(old.id)):
        raise Refusal(
            _("Its readings are in {unit}, so it cannot become an item with another unit.").format(
                unit=old.item.unit
            )
        )
    point_id = (
        old.id if old else site.point_named(PointKey(site.pits[point.pit_id].name, point.item, name)).id
    )
    own_limits = [
        value for value in site.control_values if value.point_id == point_id and value.item is not point.item
    ]
    moved_limits = [replace(value, item=point.item) for value in own_limits]
    return Edit(
        _("Edit point {name}").format(name=name),
        [replace(point, id=point_id, name=name), *moved_limits],
        own_limits,
    )


def points_moved(site: Snapshot, points: Sequence[Point], pit_id: int) -> Edit:
    taken = {(each.item, spelling(each.name)) for each in site.points.values() if each.pit_id == pit_id}
    moved = [replace(point, pit_id=pit_id) for point in points if point.pit_id != pit_id]
    for point in moved:
        if (point.item, spelling(point.name)) in taken:
            raise Refusal(_("The name {name} is already in use here.").format(name=point.name))
        taken.add((point.item, spelling(point.name)))
    return Edit(_("Move points"), moved)


def removed(site: Snapshot, pits: Sequence[Pit], points: Sequence[Point]) -> Edit:
    """With all that belongs to them, which a later point of the same name must not inherit."""
    pit_ids = {pit.id for pit in pits}
    gone = {each.id: each for each in (*points, *(p for p in site.points.values() if p.pit_id in pit_ids))}
    doomed: list[Record] = [*pits, *gone.values()]
    doomed += [each for each in site.corrections if each.point_id in gone]
    doomed += [each for each in site.control_values if each.point_id in gone or each.pit_id in pit_ids]
    doomed += [each for each in site.strut_levels if each.pit_id in pit_ids]
    doomed += [entry for pit_id in pit_ids for entry in site.log.get(pit_id, ())]
    return Edit(_("Remove pits and points"), remove=doomed)


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal(_("Give the reason, or the action taken."))
    return text.strip()


def exclusion(site: Snapshot, keys: Sequence[ReadingKey], is_excluded: bool, reason: str) -> Edit:
    """An excluded reading keeps its value, and is left out of alerts and forecasts."""
    chosen = Readings.joined(
        [
            (own := site.series(key.point_id, key.depth_m))[
                (own.time == np.datetime64(key.time)) & ~np.isnan(own.value)
            ]
            for key in keys
        ]
    )
    if not len(chosen):
        raise Refusal(_("Select one or more readings first."))
    status = np.full(len(chosen), Status.EXCLUDED if is_excluded else Status.OK, np.int8)
    changed = replace(chosen, status=status, value=(chosen.value - site.offsets(chosen)).round(6))
    return Edit(
        _("Exclude readings") if is_excluded else _("Restore readings"),
        batches=[Batch(changed, note=_reason(reason))],
    )


def benchmark_shift(
    site: Snapshot, points: Sequence[Point], start: datetime, offset_mm: float, reason: str, author: str
) -> Edit:
    """`offset_mm`, up positive, is added to these points' values from `start` on."""
    if not offset_mm or not points:
        raise Refusal(_("Give the points, and a correction other than zero."))
    held = {(each.point_id, each.start): each for each in site.corrections}
    corrections = []
    for point in points:
        old = held.get((point.id, start), Correction(point.id, start, 0, ""))
        corrections.append(
            replace(
                old,
                offset=old.offset + offset_mm,
                reason="; ".join(filter(None, (old.reason, _reason(reason)))),
                author=author,
            )
        )
    return Edit(_("Correct a benchmark shift"), corrections)


def replacement(site: Snapshot, lost: Point, new: Point, reason: str, author: str) -> Edit:
    """The new point starts from zero, so the lost point's last total is added to it.

    It also takes the lost point's control values, structure and position, where it has none of its own.
    """
    track = site.track(lost.id)
    if lost.item is Item.WALL_DEFLECTION:
        raise Refusal(_("An inclinometer has a total at each depth, so it cannot be linked."))
    if lost.id == new.id or lost.item is not new.item or not len(track.time) or lost.item is Item.WATER_LEVEL:
        raise Refusal(_("Choose a lost point that has a total, and another point of the same item."))
    if any(
        each.replaces in (lost.id, new.id) or (each.replaces and each.point_id == new.id)
        for each in site.corrections
    ):
        raise Refusal(_("One of these points is already linked."))
    start = [*site.readings_of(new.id).time[:1].tolist(), track.time[-1].item()][0]
    carried = track.value[max(int(track.time.searchsorted(np.datetime64(start), "right")) - 1, 0)]
    inherited: dict[str, Any] = {
        name: value for name, value in vars(lost).items() if getattr(new, name) in (None, "")
    }
    records: list[Record] = [replace(new, **inherited)]
    if not any(each.point_id == new.id for each in site.control_values):
        records += [
            replace(each, point_id=new.id) for each in site.control_values if each.point_id == lost.id
        ]
    records.append(Correction(new.id, start, float(carried), _reason(reason), author, lost.id))
    return Edit(_("Link a replacement point"), records)


def settled(conflict: ReadingConflict | RecordConflict, version: int) -> Edit:
    if isinstance(conflict, RecordConflict):
        return Edit(_("Settle a conflict"), [conflict.versions[version]])
    return Edit(
        _("Settle a conflict"),
        batches=[Batch(conflict.versions[version : version + 1], note=_("Chosen after a merge"))],
    )
