"""The records that a file gives besides readings: pits, points, log rows and control values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Floats, Times, day_of
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.observations import Indices
from settlement_gui.importing.part import Part
from settlement_gui.importing.register import Register
from settlement_gui.importing.site_workbook import SiteRows, SiteSheet
from settlement_gui.importing.units import SIZES
from settlement_gui.importing.vocabulary import LIMITS, Role, folded, item_hinted_by, pattern

Log = dict[tuple[int, date], LogEntry]


def from_pits_and_points(
    sheets: Sequence[SiteRows], register: Register, site: Snapshot, chosen_pit: str | None
) -> Iterator[Record]:
    """A blank cell leaves what the project already has."""
    for sheet in sheets:
        for row in sheet.rows if sheet.kind is not SiteSheet.LOG else ():
            given = dict(row)
            named_pit = given.pop("pit")
            pit = register.pit(chosen_pit or named_pit)
            if sheet.kind is SiteSheet.PITS:
                register.pits[pit.id] = replace(pit, **given)
                yield register.pits[pit.id]
            else:
                yield from _point_and_limit(given, pit, register, site)


def _point_and_limit(given: dict[str, Any], pit: Pit, register: Register, site: Snapshot) -> Iterator[Record]:
    name, total, rate = (
        given.pop("point"),
        given.pop("total_limit", None),
        given.pop("rate_limit_per_day", None),
    )
    held = [point.item for point in register.named(name) if point.pit_id == pit.id]
    item = given.pop("item", None) or (held[0] if len(held) == 1 else item_hinted_by(name) or Item.GROUND)
    point = replace(register.point(pit, item, name), **given)
    register.points[point.id] = point
    yield point
    limit = site.limit(point.id, site.today) if point.id in site.points else None
    is_held = limit and total in (None, limit.total.below) and rate in (None, limit.rate_per_day.below)
    if (total or rate) and not is_held:
        yield site.amended(ControlValue(item, None, point.id, total=total, rate_per_day=rate))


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


def from_report_text(
    extract: Extract, times: Times, pit_ids: Collection[int], log: Log
) -> Iterator[LogEntry]:
    """The weather and the work stage of a one-day table. With several pits, it is unclear whose stage it is."""
    stage = extract.stage if len(pit_ids) == 1 else ""
    if not (extract.weather or stage) or day_of(times.min()) != (day := day_of(times.max())):
        return
    depths_m = {float(depth) for depth in pattern("dug_depth").findall(folded(stage))}
    for pit_id in pit_ids:
        entry = log.get((pit_id, day), LogEntry(pit_id, day))
        entry = replace(entry, weather=extract.weather or entry.weather, note=stage or entry.note)
        if len(depths_m) == 1:
            # The report confirms the depth, but not a stage that was only planned for the day.
            is_unconfirmed = entry.planned and any(getattr(entry, name) for name in STAGE_FIELDS)
            entry = replace(entry, excavation_depth_m=min(depths_m), planned=is_unconfirmed)
        yield entry


def stated_limits(part: Part, point_ids: Indices, points: Mapping[int, Point]) -> list[ControlValue]:
    """For each pit where all its points share them, else point by point."""
    in_text = part.extract.limits
    if not any(in_text) and LIMITS.isdisjoint(part.seen.figures):
        return []
    by_point: dict[int, tuple[float | None, ...]] = {}
    columns = [_limit_amounts(part, role).tolist() for role in (Role.LIMIT_TOTAL, Role.LIMIT_RATE)]
    for point_id, *cells in zip(point_ids.tolist(), *columns, strict=True):
        amounts = tuple(cell if cell > 0 else text for cell, text in zip(cells, in_text, strict=True))
        if any(amounts):
            by_point[point_id] = amounts
    is_shared = len(set(by_point.values())) == 1
    by_scope = {
        (points[each].pit_id, None) if is_shared else (None, each): by_point[each] for each in by_point
    }
    return [
        ControlValue(part.item, pit_id, point_id, total=total, rate_per_day=rate)
        for (pit_id, point_id), (total, rate) in by_scope.items()
    ]


def _limit_amounts(part: Part, role: Role) -> Floats:
    """In the unit of a control value. A column with no unit shares the readings', which water's does not."""
    wanted, unit = part.item.limit_unit, part.seen.unit(role)
    if not unit and part.item is not Item.WATER_LEVEL:
        unit = part.unit
    size = 1 if unit in ("", "mm/d") else SIZES[wanted].get(unit, np.nan)
    return (np.abs(part.seen.number(role)) * size).round(6)
