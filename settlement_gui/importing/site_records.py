"""The records that a file gives besides readings: pits, points, log rows and control values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from settlement_gui.domain.edit import Record
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, day_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry
from settlement_gui.importing.naming import Register
from settlement_gui.importing.site_workbook import SiteRows, SiteSheet
from settlement_gui.importing.surroundings import dug_depth_m
from settlement_gui.importing.values import Part
from settlement_gui.importing.vocabulary import Role

Log = dict[tuple[int, date], LogEntry]


def from_pits_and_points(
    sheets: Sequence[SiteRows], register: Register, site: Snapshot, chosen_pit: str | None
) -> Iterator[Record]:
    """A blank cell leaves what the project already has."""
    for sheet in sheets:
        for row in sheet.rows if sheet.kind is not SiteSheet.LOG else ():
            given = dict(row)
            pit = register.pit(chosen_pit or given["pit"])
            del given["pit"]
            if sheet.kind is SiteSheet.PITS:
                register.pits[pit.id] = replace(pit, **given)
                yield register.pits[pit.id]
                continue
            name, total, rate = (
                given.pop("point"),
                given.pop("total_limit", None),
                given.pop("rate_limit_per_day", None),
            )
            held = [point.item for point in register.named(name) if point.pit_id == pit.id]
            point = register.point(
                pit, given.pop("item", None) or (held[0] if len(held) == 1 else Item.GROUND), name
            )
            register.points[point.id] = replace(point, **given)
            yield register.points[point.id]
            held_limit = site.limit(point.id, date.min) if point.id in site.points else None
            if (total or rate) and (
                not held_limit
                or (total or np.inf, rate or np.inf)
                != (held_limit.total.below, held_limit.rate_per_day.below)
            ):
                yield site.amended(ControlValue(point.item, None, point.id, total=total, rate_per_day=rate))


def from_log_sheets(
    sheets: Sequence[SiteRows], register: Register, log: Log, last_day: date | None, chosen_pit: str | None
) -> Iterator[LogEntry]:
    for sheet in sheets:
        for row in sheet.rows if sheet.kind is SiteSheet.LOG else ():
            given: dict[str, Any] = dict(row)
            named_pit, day = given.pop("pit"), given.pop("date")
            pit_id = register.pit(chosen_pit or named_pit).id
            given.setdefault("planned", day > (last_day or date.today()))
            yield replace(log.get((pit_id, day), LogEntry(pit_id, day)), **given)


def from_report_text(part: Part, readings: Readings, pit_ids: Sequence[int], log: Log) -> Iterator[LogEntry]:
    """The weather and the work stage of a one-day table. With several pits, it is unclear whose stage it is."""
    extract = part.extract
    stage = extract.stage if len(pit_ids) == 1 else ""
    if not (extract.weather or stage) or day_of(readings.time.min()) != (day := day_of(readings.time.max())):
        return
    for pit_id in pit_ids:
        entry = log.get((pit_id, day), LogEntry(pit_id, day))
        entry = replace(entry, weather=extract.weather or entry.weather, note=stage or entry.note)
        if (depth_m := dug_depth_m(stage)) is not None:
            # The report confirms the depth, but not a stage that was only planned for the day.
            is_unconfirmed = entry.planned and any(getattr(entry, name) for name in STAGE_FIELDS)
            entry = replace(entry, excavation_depth_m=depth_m, planned=is_unconfirmed)
        yield entry


def stated_limits(part: Part, point_ids: np.ndarray, pit_of: Mapping[int, int]) -> Iterator[ControlValue]:
    """For each pit where all its points share them, else point by point."""
    in_text = part.extract.limits
    if not any(in_text) and not {Role.LIMIT_TOTAL, Role.LIMIT_RATE} & part.seen.figures.keys():
        return
    by_point: dict[int, tuple[float | None, ...]] = {}
    columns = [np.abs(part.seen.number(role)).tolist() for role in (Role.LIMIT_TOTAL, Role.LIMIT_RATE)]
    for point_id, *cells in zip(point_ids.tolist(), *columns, strict=True):
        amounts = tuple(cell if cell > 0 else text for cell, text in zip(cells, in_text, strict=True))
        if any(amounts):
            by_point[point_id] = amounts
    is_shared = len(set(by_point.values())) == 1
    for scope, (total, rate) in {
        (pit_of[point_id], None) if is_shared else (None, point_id): amounts
        for point_id, amounts in by_point.items()
    }.items():
        yield ControlValue(part.item, *scope, total=total, rate_per_day=rate)
