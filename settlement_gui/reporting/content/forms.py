"""Each item's form, after GB 50497's appendices: every point's reading, change, total and rate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.columns import (
    Column,
    bare_form,
    grid_of,
    reading_columns,
    state_column,
)
from settlement_gui.reporting.content.form_frame import (
    form_part,
    is_automated_day,
    level_tints,
    line_remark,
    naming_columns,
)
from settlement_gui.reporting.content.holes import hole_parts, holes_overview
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import (
    Facts,
    Grid,
    Note,
    Part,
)
from settlement_gui.reporting.entries import Entry


def form_parts(situation: Situation) -> Iterator[Part]:
    for item, points in by_item(situation.current_points).items():
        pit_ids = {point.pit_id for point in points if situation.entries[point.id]}
        points = [point for point in points if point.pit_id in pit_ids]
        automated = [point for point in points if is_automated_day(situation.entries[point.id])]
        by_hand = [point for point in points if not is_automated_day(situation.entries[point.id])]
        if item.is_by_depth and points:
            yield holes_overview(situation, item, points)
            yield from (part for point in points for part in hole_parts(situation, point))
        elif any(situation.entries[point.id] for point in by_hand):
            yield form_part(situation, item.label, by_hand, _readings_grid(situation, by_hand), is_form=True)
        else:
            automated = points
        if automated and not item.is_by_depth:
            name = _("{item}, automated").format(item=item.label)
            yield form_part(situation, name, automated, _automated_grid(situation, automated), is_form=False)
        if logged := [point for point in automated if situation.entries[point.id]]:
            yield _every_reading(situation, logged)


class _Line(NamedTuple):
    """A row of a form. A point that was not read has one with no entry."""

    point: Point
    entry: Entry | None


def _readings_grid(situation: Situation, points: Sequence[Point]) -> Grid:
    site = situation.site
    item = points[0].item
    lines = [_Line(point, entry) for point in points for entry in situation.entries[point.id] or [None]]
    entries = [line.entry for line in lines]
    limits = [site.limit(line.point.id, situation.brief.last) for line in lines]
    totals = [entry and entry.total for entry in entries]
    rates = [entry and entry.rate_per_day for entry in entries]
    columns = naming_columns(situation, [line.point for line in lines]) | reading_columns(site, item, entries)
    if item.is_force:
        columns["since_first"] = _since_first(site, lines)
    columns["total"].tints = level_tints(situation, [limit.total_levels for limit in limits], totals)
    columns["rate"].tints = level_tints(situation, [limit.rate_levels for limit in limits], rates)
    columns["control"] = Column(
        _("Control value ({unit})").format(unit=item.limit_unit),
        [wording.control_value(limit.total, total) for limit, total in zip(limits, totals, strict=True)],
        decimals=min(wording.decimals(item), 1),
        is_optional=True,
    )
    columns["state"] = state_column(situation, [line.point for line in lines])
    columns["remark"] = Column(_("Remarks"), [line_remark(situation, *line) for line in lines])
    return grid_of("", columns.values(), unprinted=int(len(situation.pits) == 1))


def _since_first(site: Snapshot, lines: Sequence[_Line]) -> Column:
    changes = [
        entry.total - float(site.track(point.id).value[0])
        if entry and entry.status is Status.OK and entry.total is not None
        else None
        for point, entry in lines
    ]
    item = lines[0].point.item
    return Column(
        _("Change since first reading ({unit})").format(unit=item.unit), changes, wording.decimals(item)
    )


def _automated_grid(situation: Situation, points: Sequence[Point]) -> Grid:
    item = points[0].item
    unit = item.limit_unit
    rows: list[list[Value]] = []
    for point in points:
        usable = [entry for entry in situation.entries[point.id] if entry.status is Status.OK]
        totals = [situation.shown(point, entry.total) or 0.0 for entry in usable]
        if not usable:
            rows.append(
                [0, *[None] * 6, line_remark(situation, point, next(iter(situation.entries[point.id]), None))]
            )
            continue
        last = usable[-1]
        before = situation.shown(point, usable[0].previous_total)
        change = None if before is None else totals[-1] - before
        rate = situation.shown(point, last.rate_per_day)
        doubt = situation.standings[point.id].doubt or None
        rows.append(
            [len(usable), f"{last.time:%H:%M}", totals[-1], min(totals), max(totals), change, rate, doubt]
        )
    headings = [
        _("Readings in the day"),
        _("Last at"),
        _("Last ({unit})").format(unit=unit),
        _("Lowest ({unit})").format(unit=unit),
        _("Highest ({unit})").format(unit=unit),
        _("Change in the day ({unit})").format(unit=unit),
        _("Rate ({unit}/d)").format(unit=unit),
        _("Remarks"),
    ]
    *figures, remarks = (
        Column(heading, values, wording.decimals(item))
        for heading, values in zip(headings, zip(*rows, strict=True), strict=True)
    )
    columns = [
        *naming_columns(situation, points).values(),
        *figures,
        state_column(situation, points),
        remarks,
    ]
    return grid_of("", columns, unprinted=int(len(situation.pits) == 1))


def _every_reading(situation: Situation, points: Sequence[Point]) -> Part:
    """Too many to print, but a workbook carries them, so that it imports whole."""
    item = points[0].item
    entries = [entry for point in points for entry in situation.entries[point.id]]
    blocks = [Facts([(_("Survey date"), str(situation.brief.last))]), bare_form(situation.site, entries)]
    name = _("{item}, all").format(item=item.label)
    note = Note(wording.sign_note(situation.site, item))
    return Part(name, wording.form_title(item), "", [*blocks, note], is_form=True, is_printed=False)
