"""Which readings a new survey, a corrected constant or a merge alters.

A reading follows its observations only while it still holds what they gave. One that was typed over, or that a
report replaced, is left alone, and an excluded one stays excluded.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingConflict
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import _, ngettext
from settlement_gui.domain.readings import Readings, Source, Status
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.survey import Benchmark, Constants, Gauge, HoleDatum, Method, Reference, Survey
from settlement_gui.field.archive import Archive, pack_book, reading_keys
from settlement_gui.field.levelling.closure import agreed, level
from settlement_gui.field.levelling.marks import point_key
from settlement_gui.field.observations import Observations, method_of, pack, spans_of, unpack
from settlement_gui.field.reduction import CARRIED, Reduced, has_moved_by, last_totals, reduce

LEVEL_DECIMALS = 6
_CONSTANT_KINDS: tuple[Any, ...] = (Constants, Gauge, Reference, Benchmark)
_SAME_VALUE = 1e-5  # a tenth of the last decimal that is stored
_SAME_LEVEL_M = 1e-8
_ROUNDED_MM = 0.1  # a report's total may differ by this much from what its levels give


@dataclass(frozen=True)
class RevisedPoint:
    """The readings of one point that are to be stored."""

    readings: Readings
    sources: Observations
    is_new: Any  # by reading: the project held none


def revised(
    reduced: Reduced, after: Archive, befores: Sequence[Archive], fresh_ids: Collection[int] = ()
) -> RevisedPoint:
    """What `fresh_ids`, the surveys being added, observed is stored whatever was held."""
    new = reduced.readings
    point_id = int(new.point_id[0])
    stored = after.readings(point_id)
    survey_ids = reduced.sources["survey_id"]
    is_fresh = np.zeros(len(new), bool)
    for survey_id in set(survey_ids.tolist()).intersection(fresh_ids):
        is_fresh |= survey_ids == survey_id
    is_latest = is_fresh.any() and (not len(stored) or stored.time[-1] < new.time[is_fresh][0])
    if is_latest:  # so it alters no other reading
        is_fresh |= new.time >= new.time[is_fresh][0]
        return RevisedPoint(new[is_fresh], reduced.sources[is_fresh], is_fresh[is_fresh])
    held, is_held = _aligned(stored, new)
    is_kept_out = (held.status == Status.EXCLUDED) & ~is_fresh
    new = replace(new, status=np.where(is_kept_out, held.status, new.status))
    would_lose = ~np.isnan(held.value) & np.isnan(new.value)
    is_wanted = ~(is_held & _are_alike(held, new)) & ~would_lose
    is_disputed = _are_disputed(after, new)
    if (is_wanted & ~is_fresh).any():
        follows = is_fresh.copy()
        for before in befores:
            if point_id in before.points:
                old, was_given = _aligned(reduce(before, point_id).readings, new)
                follows |= (was_given == is_held) & _are_alike(old, held)
        is_wanted &= follows & (is_fresh | ~is_disputed)
    if is_disputed.any() and len(befores) > 1:
        # Where each copy only worked one observation out with its own constants, those are all there is to choose.
        are_worked_out = [_are_worked_out(copy, reduced) for copy in befores]
        is_wanted |= is_disputed & ~would_lose & np.all(are_worked_out, axis=0)
    return RevisedPoint(new[is_wanted], reduced.sources[is_wanted], ~is_held[is_wanted])


def _are_worked_out(copy: Archive, merged: Reduced) -> Any:
    """For each of a point's readings, whether that copy holds just what the same survey gave it."""
    point_id = int(merged.readings.point_id[0])
    if point_id not in copy.points:
        return np.zeros(len(merged.readings), bool)
    own = reduce(copy, point_id)
    given, was_given = _aligned(own.readings, merged.readings)
    held, _is_held = _aligned(copy.readings(point_id), merged.readings)
    is_same_survey = np.isin(merged.sources["survey_id"], own.sources["survey_id"])
    return was_given & is_same_survey & _are_alike(given, held) & (held.status == Status.OK)


def _aligned(readings: Readings, like: Readings) -> tuple[Readings, Any]:
    """A row of `readings` for each time and depth of `like`, and whether there is one. Where not, it is blank."""
    keys = np.append(reading_keys(readings.time, readings.depth_m), -1)
    wanted = reading_keys(like.time, like.depth_m)
    places = keys[:-1].searchsorted(wanted)
    is_found = keys[places] == wanted
    blank = Readings.of(0, like.time[0], np.nan, Status.NOT_MEASURED)
    return Readings.joined([readings, blank])[np.where(is_found, places, -1)], is_found


def _are_alike(first: Readings, second: Readings) -> Any:
    are_blank = np.isnan(first.value) & np.isnan(second.value) & (first.status == second.status)
    are_equal = np.abs(first.value - second.value) < _SAME_VALUE
    return (are_blank | are_equal) & ~(np.abs(first.level_m - second.level_m) > _SAME_LEVEL_M)


def _are_disputed(archive: Archive, readings: Readings) -> Any:
    """Two copies' rival readings wait for a person's choice."""
    times = [
        conflict.key.time
        for conflict in archive.site.conflicts
        if isinstance(conflict, ReadingConflict) and conflict.key.point_id == readings.point_id[0]
    ]
    return np.isin(readings.time, np.array(times, "datetime64[s]"))


def reduced_afresh(
    befores: Sequence[Archive], after: Archive, point_ids: Collection[int], progress: Progress = quietly
) -> dict[int, Reduced]:
    """By point. What its observations gave before is no total from a report, so it does not bar a new zero."""
    found = {point_id: reduce(after, point_id) for point_id in counted(point_ids, progress)}
    barred = [point_id for point_id, reduced in found.items() if reduced.lack in CARRIED]
    own = [followed(before, after, point_id) for before in befores for point_id in barred]
    without_own = after.after([Edit("", batches=[Batch(blanked(Readings.joined(own)))])])
    return found | {point_id: reduce(without_own, point_id) for point_id in barred}


def followed(before: Archive, after: Archive, point_id: int) -> Readings:
    """The readings that a point's observations gave, and that it still holds."""
    given = reduce(before, point_id).readings if point_id in before.points else Readings.of()
    return given[_are_alike(_aligned(after.readings(point_id), given)[0], given)] if len(given) else given


def blanked(readings: Readings) -> Readings:
    return Readings.of(readings.point_id, readings.time, np.nan, Status.NOT_MEASURED, readings.depth_m)


def batches_by_survey(
    parts: Sequence[RevisedPoint], archive: Archive, note: str = ""
) -> Iterator[tuple[int, Batch]]:
    """Each with its survey's id, and traced to the rows of that survey's file."""
    if not parts:
        return
    readings = Readings.joined([part.readings for part in parts])
    survey_ids = np.concatenate([part.sources["survey_id"] for part in parts])
    rows = np.concatenate([part.sources["row"] for part in parts])
    order = np.argsort(survey_ids, kind="stable")
    for span in spans_of(survey_ids[order]):
        places = order[span]
        if survey := archive.one(Survey, int(survey_ids[places[0]])):
            source = Source(survey.file, survey.sheet, survey.file_digest)
            cells = list(map(str, rows[places].tolist()))
            yield survey.id, Batch(readings[places], source, cells, note or survey.accepted)


def is_bearing(edits: Sequence[Edit], constants: Sequence[Constants]) -> bool:
    """Whether these edits can alter any reading that was worked out. It needs none of the readings."""
    records = (record for edit in edits for record in (*edit.put, *edit.remove))
    has_record = any(isinstance(record, _CONSTANT_KINDS) for record in records)
    return has_record or bool(_holes_under(edits, constants))


def _holes_under(edits: Sequence[Edit], constants: Sequence[Constants]) -> set[int]:
    """Those whose top these edits survey."""
    return {
        hole.point_id
        for hole in constants
        if hole.datum is HoleDatum.TOP and hole.top_point_id is not None
        if any(
            (batch.readings.point_id == hole.top_point_id).any() for edit in edits for batch in edit.batches
        )
    }


def recomputed(before: Archive, edits: Sequence[Edit], progress: Progress = quietly) -> Edit | None:
    """What must be stored with these edits, for the readings to follow them."""
    after = before.after(edits)
    records = [record for edit in edits for record in (*edit.put, *edit.remove)]
    point_ids = {record.point_id for record in records if isinstance(record, Constants | Gauge | Reference)}
    point_ids |= _holes_under(edits, after.all(Constants))
    has_moved = set(before.all(Benchmark)) != set(after.all(Benchmark))
    return _recomputed([before], after, point_ids, has_moved, progress)


def caught_up(before: Archive, after: Archive) -> Edit | None:
    """After an undoing: surveys that came in meanwhile were worked out with the constants that it took back."""
    changed = {record for kind in _CONSTANT_KINDS for record in set(before.all(kind)) ^ set(after.all(kind))}
    point_ids = {record.point_id for record in changed if not isinstance(record, Benchmark)}
    has_moved = any(isinstance(record, Benchmark) for record in changed)
    return _recomputed([before], after, point_ids, has_moved, quietly) if changed else None


def reconciled(copies: Sequence[Archive], merged: Archive, progress: Progress = quietly) -> Edit | None:
    """After a merge: one copy may have observed with the constants that the other has since corrected."""
    has_moved = any(set(copy.all(Benchmark)) != set(merged.all(Benchmark)) for copy in copies)
    return _recomputed(copies, merged, set(merged.points), has_moved, progress)


def _recomputed(
    befores: Sequence[Archive], after: Archive, point_ids: set[int], readjusts: bool, progress: Progress
) -> Edit | None:
    surveys = []
    attachments = []
    for survey in counted(after.surveys(Method.LEVEL) if readjusts else [], progress):
        if found := _readjusted(survey, after):
            surveys.append(found[0])
            attachments += found[1]
            point_ids = point_ids | {point_id for point_id, _time in after.observed(survey)}
    after = after.after([Edit("", surveys, attachments=attachments)])
    parts = []
    levelled = []
    afresh = reduced_afresh(befores, after, point_ids & after.points.keys(), progress)
    for point_id, reduced in afresh.items():
        if len(reduced.readings):
            parts.append(revised(reduced, after, befores))
        levelled += [_from_new_initial(before, after, point_id, reduced) for before in befores]
    note = _("Recomputed")
    batches = [batch for _id, batch in batches_by_survey(parts, after, note)]
    if len(rebased := Readings.joined(levelled)):
        batches.append(Batch(rebased, note=note))
    count = sum(len(batch.readings) for batch in batches)
    label = ngettext("Recompute {n} reading", "Recompute {n} readings", count).format(n=f"{count:,}")
    return Edit(label, surveys, batches=batches, attachments=attachments) if surveys or batches else None


def _readjusted(survey: Survey, archive: Archive) -> tuple[Survey, list[bytes]] | None:
    """With the benchmarks as they now stand. None if it used them so already."""
    if not survey.book_digest:
        return None
    book = archive.book(survey)
    keys = set(book.keys.values())
    now_m = {key: level_m for key, level_m in archive.benchmarks_m.items() if key in keys}
    if now_m.items() <= book.benchmarks_m.items():
        return None
    book = replace(book, benchmarks_m={**book.benchmarks_m, **now_m})
    heights = level(book, archive.standard).heights
    by_row = {(height.row, height.key): height for height in heights}
    by_key: dict[str, list[Any]] = {}
    for height in heights:
        by_key.setdefault(height.key, []).append(height)
    rows = unpack(archive.attachment(survey.observations_digest)).copy()
    for row in rows:
        key = point_key(int(row["point_id"]))
        if row["status"] == Status.OK and key in by_key:
            height = agreed(by_key[key], archive.standard) or by_row.get((row["row"], key), by_key[key][-1])
            row["level_m"] = round(height.height_m, LEVEL_DECIMALS)
            row["sigma_mm"] = height.sigma_mm
    files = [pack(rows), pack_book(book)]
    return replace(survey, observations_digest=digest_of(files[0]), book_digest=digest_of(files[1])), files


def _from_new_initial(before: Archive, after: Archive, point_id: int, reduced: Reduced) -> Readings:
    """Typed or reported levels whose totals were counted from an initial level that is now corrected."""
    new_m = after.constants(point_id).initial_level_m
    old_m = before.constants(point_id).initial_level_m
    if new_m is None or new_m == old_m:
        return Readings.of()
    held = after.readings(point_id)
    held = held[~np.isnan(held.level_m + held.value) & ~np.isin(held.time, reduced.readings.time)]
    is_counted = np.abs((held.level_m - held.initial_level_m) * 1000 - held.value) < _ROUNDED_MM
    if old_m is None and is_counted[-1:].any():
        old_m = held.initial_level_m[-1]
    held = held[is_counted & (held.initial_level_m == old_m) & (held.initial_level_m != new_m)]
    total_mm = ((held.level_m - new_m) * 1000).round(4) + 0.0
    return replace(held, value=total_mm, initial_level_m=np.full(len(held), new_m))


def tied_initial_m(readings: Readings, time: np.datetime64) -> float | None:
    """The initial level that a point's nearest earlier reading with both a level and a total implies."""
    tied = np.flatnonzero(~np.isnan(readings.level_m + readings.value) & (readings.status == Status.OK))
    if not len(tied):
        return None
    at = tied[max(int(readings.time[tied].searchsorted(time, "right")) - 1, 0)]
    implied_m = round(float(readings.level_m[at] - readings.value[at] / 1000), 8)
    stated_m = float(readings.initial_level_m[at])
    return stated_m if abs(implied_m - stated_m) * 1000 < _ROUNDED_MM else implied_m


def carried_on(archive: Archive, point_id: int, may_skip_time: bool = True) -> Constants | Reference | None:
    """What ties a point's first raw survey to the last total that reports gave it, as if it had not moved between.

    None where that survey needs no tie, or where the total is an earlier one and time may not be skipped.
    """
    item = archive.points[point_id].item
    rows = archive.observations(point_id)
    first = rows[rows["status"] == Status.OK][:1]
    if not item.is_total or not len(first) or not has_moved_by(archive, point_id, first["time"][0]):
        return None
    held = archive.readings(point_id)
    time = first["time"][0]
    totals = last_totals(held[held.time <= time] if may_skip_time else held[held.time == time])
    if totals is None:
        return None
    depths_m, totals_mm = totals
    if method_of(item) is Method.LEVEL:
        initial_m = round(float(first["level_m"][0] - totals_mm[0] / 1000), 8)
        return replace(archive.constants(point_id), initial_level_m=initial_m)
    return Reference(point_id, time.item(), tuple(totals_mm.tolist()), tuple(depths_m.tolist()))
