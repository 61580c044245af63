"""The edits that a user makes by hand. Each function checks the request and returns an Edit to store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingConflict, ReadingKey, RecordConflict
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Correction, Readings, Status
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point, PointKey, StrutLevel
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.words.names import clean_name, spelling


def _checked_name(name: str, taken: Iterable[str]) -> str:
    name = clean_name(name)
    if not name:
        raise Refusal(_("Give it a name."))
    if spelling(name) in map(spelling, taken):
        raise Refusal(_("The name {name} is already in use here.").format(name=name))
    return name


def pit_saved(site: Snapshot, pit: Pit, levels: Sequence[StrutLevel] = ()) -> Edit:
    """A pit with an id that the project does not know is added."""
    name = _checked_name(pit.name, (other.name for other in site.pits.values() if other.id != pit.id))
    pit = replace(pit, name=name, id=pit.id if pit.id in site.pits else site.pit_named(name).id)
    old_levels = [level for level in site.strut_levels if level.pit_id == pit.id]
    new_levels = [replace(level, pit_id=pit.id) for level in levels]
    return Edit(_("Edit pit {name}").format(name=name), [pit, *new_levels], old_levels)


def point_saved(site: Snapshot, point: Point) -> Edit:
    """Adds, edits or moves a point. Its readings and its own control values follow it."""
    rivals = (
        other.name
        for other in site.points.values()
        if (other.pit_id, other.item) == (point.pit_id, point.item) and other.id != point.id
    )
    name = _checked_name(point.name, rivals)
    old = site.points.get(point.id)
    if old and old.item.unit != point.item.unit and len(site.readings_of(old.id)):
        words = _("Its readings are in {unit}, so it cannot become an item with another unit.")
        raise Refusal(words.format(unit=old.item.unit))
    point_id = (old or site.point_named(PointKey(site.pits[point.pit_id].name, point.item, name))).id
    old_limits = [
        value for value in site.control_values if value.point_id == point_id and value.item is not point.item
    ]
    moved_limits = [replace(value, item=point.item) for value in old_limits]
    saved = replace(point, id=point_id, name=name)
    return Edit(_("Edit point {name}").format(name=name), [saved, *moved_limits], old_limits)


def points_moved(site: Snapshot, points: Sequence[Point], pit_id: int) -> Edit:
    taken = {(other.item, spelling(other.name)) for other in site.points.values() if other.pit_id == pit_id}
    moved = [replace(point, pit_id=pit_id) for point in points if point.pit_id != pit_id]
    for point in moved:
        if (point.item, spelling(point.name)) in taken:
            raise Refusal(_("The name {name} is already in use here.").format(name=point.name))
        taken.add((point.item, spelling(point.name)))
    return Edit(_("Move points"), moved)


def removed(site: Snapshot, pits: Sequence[Pit], points: Sequence[Point]) -> Edit:
    """All that belongs to them goes with them, so a later point of the same name inherits nothing."""
    pit_ids = {pit.id for pit in pits}
    in_pits = [point for point in site.points.values() if point.pit_id in pit_ids]
    gone = {point.id: point for point in (*points, *in_pits)}
    # A successor keeps the total that it carries, which can no longer be worked out.
    links = [link for link in site.corrections if link.replaces in gone and link.point_id not in gone]
    return Edit(_("Remove pits and points"), links, [*pits, *gone.values()])


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal(_("Give the reason, or the action taken."))
    return text.strip()


def exclusion(site: Snapshot, keys: Sequence[ReadingKey], is_excluded: bool, reason: str) -> Edit:
    """An excluded reading keeps its value, and is left out of alerts and forecasts."""
    parts = []
    for key in keys:
        own = site.series(key.point_id, key.depth_m)
        parts.append(own[(own.time == np.datetime64(key.time)) & ~np.isnan(own.value)])
    chosen = Readings.joined(parts)
    if not len(chosen):
        raise Refusal(_("Select one or more readings first."))
    status = np.full(len(chosen), Status.EXCLUDED if is_excluded else Status.OK, np.int8)
    as_reported = (chosen.value - site.offsets(chosen)).round(6)
    batch = Batch(replace(chosen, status=status, value=as_reported), note=_reason(reason))
    return Edit(_("Exclude readings") if is_excluded else _("Restore readings"), batches=[batch])


def benchmark_shift(
    site: Snapshot, points: Sequence[Point], start: datetime, offset_mm: float, reason: str, author: str
) -> Edit:
    """`offset_mm`, up positive, is added to these points' values from `start` on."""
    if not offset_mm or not points:
        raise Refusal(_("Give the points, and a correction other than zero."))
    held = {(correction.point_id, correction.start): correction for correction in site.corrections}
    corrections = []
    for point in points:
        old = held.get((point.id, start), Correction(point.id, start, 0, ""))
        # A carried total follows the lost point, so the shift goes beside it and not into it.
        if old.replaces:
            sooner = start - timedelta(seconds=1)
            old = held.get((point.id, sooner), Correction(point.id, sooner, 0, ""))
        reasons = "; ".join(filter(None, (old.reason, _reason(reason))))
        corrections.append(replace(old, offset=old.offset + offset_mm, reason=reasons, author=author))
    return Edit(_("Correct a benchmark shift"), corrections)


def replacement(site: Snapshot, lost: Point, new: Point, reason: str, author: str) -> Edit:
    """The new point starts from zero, so the lost point's last total is added to it.

    It also takes the lost point's control values, structure and position, where it has none of its own.
    """
    track = site.track(lost.id)
    if lost.item.is_by_depth:
        raise Refusal(_("An inclinometer has a total at each depth, so it cannot be linked."))
    has_total = len(track.time) > 0 and not lost.item.is_limited_by_change
    if not has_total or lost.id == new.id or lost.item is not new.item:
        raise Refusal(_("Choose a lost point that has a total, and another point of the same item."))
    links = [correction for correction in site.corrections if correction.replaces]
    if any(link.replaces in (lost.id, new.id) or link.point_id == new.id for link in links):
        raise Refusal(_("One of these points is already linked."))
    new_times = site.readings_of(new.id).time
    start = new_times[0] if len(new_times) else track.time[-1]
    carried = track.value[max(int(track.time.searchsorted(start, "right")) - 1, 0)]
    inherited: dict[str, Any] = {
        name: value for name, value in vars(lost).items() if getattr(new, name) in (None, "")
    }
    records: list[Record] = [replace(new, **inherited)]
    if not any(value.point_id == new.id for value in site.control_values):
        records += [
            replace(value, point_id=new.id) for value in site.control_values if value.point_id == lost.id
        ]
    records.append(Correction(new.id, start.item(), float(carried), _reason(reason), author, lost.id))
    return Edit(_("Link a replacement point"), records)


def settled(conflict: ReadingConflict | RecordConflict, version: int) -> Edit:
    if isinstance(conflict, RecordConflict):
        return Edit(_("Settle a conflict"), [conflict.versions[version]])
    chosen = Batch(conflict.versions[version : version + 1], note=_("Chosen after a merge"))
    return Edit(_("Settle a conflict"), batches=[chosen])
