"""The records that a file gives besides readings: pits, points and their positions, log rows and control values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import CONSTANT_COLUMNS, constants_of
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry
from settlement_gui.importing.meaning.extract import Extract
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.meaning.trigger_levels import Levels, levels_in_columns, levels_in_words
from settlement_gui.importing.native.site_workbook import SiteRows, SiteSheet
from settlement_gui.importing.reconcile.roster import Roster
from settlement_gui.importing.words.items import item_hinted_by
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import SIZES
from settlement_gui.importing.words.vocabulary import folded, pattern

Log = dict[tuple[int, date], LogEntry]
_POSITIONS = ({"x_m": Role.EASTING, "y_m": Role.NORTHING}, {"distance_m": Role.DISTANCE})  # each taken whole


def from_pits_and_points(
    sheets: Sequence[SiteRows], roster: Roster, site: Snapshot, chosen_pit: str | None
) -> Iterator[Record]:
    """A blank cell leaves what the project already has."""
    for sheet in sheets:
        for row in sheet.rows if sheet.kind is not SiteSheet.LOG else ():
            given = dict(row)
            named_pit = given.pop("pit")
            pit = roster.pit(chosen_pit or named_pit)
            if sheet.kind is SiteSheet.PITS:
                roster.put(replace(pit, **given))
                yield roster.pits[pit.id]
            else:
                yield from _of_point(given, pit, roster, site)


def _of_point(given: dict[str, Any], pit: Pit, roster: Roster, site: Snapshot) -> Iterator[Record]:
    name = given.pop("point")
    total = given.pop("total_limit", None)
    rate = given.pop("rate_limit_per_day", None)
    constants = {column: given.pop(column) for column in CONSTANT_COLUMNS if column in given}
    held = [point.item for point in roster.named(name) if point.pit_id == pit.id]
    item = given.pop("item", None) or (held[0] if len(held) == 1 else item_hinted_by(name) or Item.GROUND)
    point = replace(roster.point(pit, item, name), **given)
    roster.put(point)
    yield point
    if constants:
        yield replace(constants_of(site, point.id), **constants)
    limit = site.limit(point.id, site.today) if point.id in site.points else None
    is_held = limit and total in (None, limit.total.below) and rate in (None, limit.rate_per_day.below)
    if (total or rate) and not is_held:
        yield site.amended(ControlValue(item, None, point.id, total=total, rate_per_day=rate))


def from_log_sheets(
    sheets: Sequence[SiteRows], roster: Roster, log: Log, last_day: date | None, chosen_pit: str | None
) -> Iterator[LogEntry]:
    for sheet in sheets:
        for row in sheet.rows if sheet.kind is SiteSheet.LOG else ():
            given: dict[str, Any] = dict(row)
            named_pit = given.pop("pit")
            day = given.pop("date")
            pit_id = roster.pit(chosen_pit or named_pit).id
            given.setdefault("planned", day > (last_day or date.today()))
            yield replace(log.get((pit_id, day), LogEntry(pit_id, day)), **given)


def from_report_text(extract: Extract, day: date, pit_ids: Collection[int], log: Log) -> Iterator[LogEntry]:
    """The weather and the work stage of a one-day table. With several pits, it is unclear whose stage it is."""
    weather = extract.weather
    stage = extract.stage if len(pit_ids) == 1 else ""
    if not (weather or stage):
        return
    depths_m = {float(depth) for depth in pattern("dug_depth").findall(folded(stage))}
    for pit_id in pit_ids:
        entry = log.get((pit_id, day), LogEntry(pit_id, day))
        entry = replace(entry, weather=weather or entry.weather, note=stage or entry.note)
        if len(depths_m) == 1:
            # The report confirms the depth, but not a stage that was only planned for the day.
            is_unconfirmed = entry.planned and any(getattr(entry, name) for name in STAGE_FIELDS)
            entry = replace(entry, excavation_depth_m=min(depths_m), planned=is_unconfirmed)
        yield entry


def _first_rows(table: Interpretation, points: Mapping[int, Point]) -> dict[int, int]:
    """The first observation of each of these labels."""
    codes, rows = np.unique(table.observations.label_code, return_index=True)
    return {code: row for code, row in zip(codes.tolist(), rows.tolist(), strict=True) if code in points}


def positioned(table: Interpretation, points: Mapping[int, Point], roster: Roster) -> Iterator[Point]:
    """The points that had no position, with the one that the report gives. `points` are by label."""
    for fields in _POSITIONS:
        if not all(map(table.has, fields.values())):
            continue
        columns = {name: table.figures[role] for name, role in fields.items()}
        for code, row in _first_rows(table, points).items():
            point = roster.points[points[code].id]
            given = {
                name: float(column.number[row]) * SIZES["m"].get(column.usual_unit, 1)
                for name, column in columns.items()
            }
            if all(getattr(point, name) is None and not np.isnan(value) for name, value in given.items()):
                roster.put(replace(point, **given))  # type: ignore[arg-type]
                yield roster.points[point.id]


def stated_levels(
    table: Interpretation,
    points: Mapping[int, Point],
    cover_lines: Sequence[str],
    is_only_item: tuple[bool, bool],
) -> tuple[list[ControlValue], tuple[str, ...]]:
    """For each pit where all its points share them, else point by point; with the levels' names.

    `is_only_item` says whether the table, and then whether the file, has no other item.
    """
    in_words = levels_in_words(table.extract.limit_lines, table.item, is_only_item[0], table.unit)
    if not any(in_words):
        in_words = levels_in_words(cover_lines, table.item, is_only_item[1], table.unit)
    if not any(in_words) and not table.limits:
        return [], ()
    rows = _first_rows(table, points)
    by_point: dict[Point, Levels] = {}
    for code, own in zip(rows, levels_in_columns(table, list(rows.values())), strict=True):
        fuller = max(own, in_words, key=lambda levels: len(levels.totals))
        totals = fuller if set(own.totals) <= set(fuller.totals) else own
        by_point[points[code]] = totals._replace(rates_per_day=own.rates_per_day or in_words.rates_per_day)
    is_shared = len(set(by_point.values())) == 1
    by_scope = {
        (point.pit_id, None) if is_shared else (None, point.id): levels for point, levels in by_point.items()
    }
    values = []
    for (pit_id, point_id), levels in by_scope.items():
        value = ControlValue(table.item, pit_id, point_id)
        if levels.totals:
            value = value.with_levels(levels.totals)
        if levels.rates_per_day:
            value = value.with_rate_levels(levels.rates_per_day)
        if any(levels):
            values.append(value)
    return values, next((levels.names for levels in by_point.values() if levels.names), ())
