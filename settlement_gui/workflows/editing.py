"""The edits that a user makes by hand. Each function checks the request and returns an Edit to store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingConflict, ReadingKey, Record, RecordConflict
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import DAY, Correction, Readings, Status
from settlement_gui.domain.site import Pit, Point, PointKey, StrutLevel
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.dates import moments, stamp_of
from settlement_gui.importing.text import clean_name, spelling, typed_number
from settlement_gui.importing.vocabulary import says, status_in

_IMPLAUSIBLE_PER_DAY = {"mm": 5.0, "m": 1.5, "kN": 1500.0, "mm/m": 1.0}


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
    pit_ids = {pit.id for pit in pits}
    doomed: list[Record] = [
        *pits,
        *{*points, *(point for point in site.points.values() if point.pit_id in pit_ids)},
    ]
    return Edit(_("Remove pits and points"), remove=doomed)


class Entry(NamedTuple):
    """A cell of the readings grid, as typed: a number, a word such as "covered", or nothing."""

    key: ReadingKey
    text: str


def number_in(text: str) -> float:
    number = typed_number(text)
    readings = {each for each in number[:2] if np.isfinite(each)} if number else set()
    if number and (len(readings) == 1 or ("." in text and readings)):
        return number.with_point if np.isfinite(number.with_point) else number.with_comma
    raise Refusal(_("“{text}” is not clearly a number.").format(text=text))


def moment_in(text: str) -> datetime:
    stamp = stamp_of(text)
    if stamp and not stamp.either_way and (moment := moments([stamp])[0]):
        return moment
    raise Refusal(_("Type the date as 2021-06-14."))


def entered(site: Snapshot, entries: Sequence[Entry], are_levels: bool) -> tuple[Edit, list[str]]:
    """The edit, and a doubt for each entry that should be confirmed before it is stored."""
    rows, doubts = [], list[str]()
    for key, text in entries:
        point, own = site.points[key.point_id], _series(site, key)
        if key.time.date() > date.today():
            raise Refusal(_("The date is in the future."))
        status = status_in(text) or (
            Status.NOT_MEASURED if not text.strip() or says("empty_mark", text) else Status.OK
        )
        if not text.strip() and np.datetime64(key.time) not in own.time:
            continue
        row = Readings.of(
            point.id,
            key.time,
            np.nan,
            Status.NOT_MEASURED if status is Status.EXCLUDED else status,
            np.nan if key.depth_m is None else key.depth_m,
        )
        if status is Status.OK:
            row = (
                _from_level(point, own, row, number_in(text))
                if are_levels
                else replace(row, value=np.array([site.shown_sign(point.item) * number_in(text)]))
            )
            doubts += _doubts(site, point, own, row)
        rows.append(replace(row, value=(row.value - site.offsets(row)).round(6) + 0.0))
    return Edit(_("Enter readings"), batches=[Batch(Readings.joined(rows))]), doubts


def _series(site: Snapshot, key: ReadingKey) -> Readings:
    own = site.readings_of(key.point_id)
    return own if key.depth_m is None else own[own.depth_m == key.depth_m]


def _from_level(point: Point, own: Readings, row: Readings, level_m: float) -> Readings:
    """Tied to the latest reading that has both a level and a total. A point's first level is its zero."""
    tied = own[~np.isnan(own.level_m + own.value)]
    if not len(tied) and (~np.isnan(own.value) & (own.time != row.time[0])).any():
        raise Refusal(
            _("{point} has totals but no level to tie this one to. Enter its total instead.").format(
                point=point.name
            )
        )
    tie = max(int(tied.time.searchsorted(row.time[0], "right")) - 1, 0)
    value, initial_m = (
        (tied.value[tie] + (level_m - tied.level_m[tie]) * 1000, tied.initial_level_m[tie])
        if len(tied)
        else (0.0, level_m)
    )
    return Readings.of(row.point_id, row.time, value, Status.OK, row.depth_m, level_m, initial_m)


def _doubts(site: Snapshot, point: Point, own: Readings, row: Readings) -> Iterator[str]:
    earlier = own[(own.status == Status.OK) & (own.time < row.time[0])]
    if len(earlier):
        change, days = row.value[0] - earlier.value[-1], max((row.time[0] - earlier.time[-1]) / DAY, 1)
        if abs(change) > _IMPLAUSIBLE_PER_DAY[point.item.unit] * np.sqrt(days):
            message = _("{point} would change by {change:+.2f} {unit} since {day}.")
            yield message.format(
                point=point.name,
                change=site.shown_sign(point.item) * change,
                unit=point.item.unit,
                day=earlier.time[-1].astype("datetime64[D]"),
            )


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal(_("Give the reason, or the action taken."))
    return text.strip()


def exclusion(site: Snapshot, keys: Sequence[ReadingKey], is_excluded: bool, reason: str) -> Edit:
    """An excluded reading keeps its value, and is left out of alerts and forecasts."""
    chosen = Readings.joined(
        [
            (own := _series(site, key))[(own.time == np.datetime64(key.time)) & ~np.isnan(own.value)]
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
    """The new point starts from zero, so the lost point's last total is added to it."""
    track = site.track(lost.id)
    if lost.id == new.id or lost.item is not new.item or not len(track.time) or lost.item is Item.WATER_LEVEL:
        raise Refusal(_("Choose a lost point that has a total, and another point of the same item."))
    if any(
        each.replaces in (lost.id, new.id) or (each.replaces and each.point_id == new.id)
        for each in site.corrections
    ):
        raise Refusal(_("One of these points is already linked."))
    start = [*site.readings_of(new.id).time[:1].tolist(), track.time[-1].item()][0]
    carried = track.value[max(int(track.time.searchsorted(np.datetime64(start), "right")) - 1, 0)]
    return Edit(
        _("Link a replacement point"),
        [Correction(new.id, start, float(carried), _reason(reason), author, lost.id)],
    )


def settled(conflict: ReadingConflict | RecordConflict, version: int) -> Edit:
    if isinstance(conflict, RecordConflict):
        return Edit(_("Settle a conflict"), [conflict.versions[version]])
    return Edit(
        _("Settle a conflict"),
        batches=[Batch(conflict.versions[version : version + 1], note=_("Chosen after a merge"))],
    )
