"""Each item's form, after GB 50497's appendices: every point's reading, change, total and rate."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.columns import (
    FormColumn,
    bare_form,
    grid_of,
    reading_columns,
    state_column,
)
from settlement_gui.reporting.content.form_frame import (
    doubts_column,
    form_part,
    is_automated_day,
    level_tint,
    line_remark,
    naming_columns,
)
from settlement_gui.reporting.content.holes import hole_parts, holes_overview
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import Facts, Part, ReportTable, SmallPrint
from settlement_gui.reporting.entries import FormEntry


def form_parts(situation: Situation) -> Iterator[Part]:
    """An item has a form for the pits in which it was read that day."""
    for item, points in by_item(situation.current_points).items():
        pit_ids = {point.pit_id for point in points if situation.entries[point.id]}
        if not (listed := [point for point in points if point.pit_id in pit_ids]):
            continue
        automated = [point for point in listed if is_automated_day(situation.entries[point.id])]
        if item.is_by_depth:
            yield holes_overview(situation, item, listed)
            yield from (part for point in listed for part in hole_parts(situation, point))
        else:
            yield from _item_forms(situation, listed, automated)
        if automated:
            yield _every_reading(situation, automated)


def _item_forms(situation: Situation, points: Sequence[Point], automated: Sequence[Point]) -> Iterator[Part]:
    """Unread points are listed with those read by hand or, if none was, with the automated ones."""
    item = points[0].item
    automated_ids = {point.id for point in automated}
    by_hand = [point for point in points if point.id not in automated_ids]
    if any(situation.entries[point.id] for point in by_hand):
        yield form_part(situation, item.label, by_hand, _readings_grid(situation, by_hand), is_form=True)
        points = automated
    if points:
        name = _("{item}, automated").format(item=item.label)
        yield form_part(situation, name, points, _automated_grid(situation, points), is_form=False)


class _Line(NamedTuple):
    """A row of a form. A point that was not read has one with no entry."""

    point: Point
    entry: FormEntry | None


def _readings_grid(situation: Situation, points: Sequence[Point]) -> ReportTable:
    site = situation.site
    item = points[0].item
    lines = []
    for point in points:
        lines += [_Line(point, entry) for entry in situation.entries[point.id]] or [_Line(point, None)]
    entries = [line.entry for line in lines]
    limits = [site.limit(line.point.id, situation.brief.last) for line in lines]
    totals = [entry and entry.total for entry in entries]
    rates = [entry and entry.rate_per_day for entry in entries]
    columns = naming_columns(situation, [line.point for line in lines]) | reading_columns(site, item, entries)
    if item.is_force:
        columns["since_first"] = _since_first(site, lines)
    tint = partial(level_tint, situation)
    columns["total"].tints = list(map(tint, [limit.total_levels for limit in limits], totals))
    columns["rate"].tints = list(map(tint, [limit.rate_levels for limit in limits], rates))
    columns["control"] = FormColumn(
        _("Control value ({unit})").format(unit=item.limit_unit),
        [wording.control_value(limit.total, total) for limit, total in zip(limits, totals, strict=True)],
        decimals=min(wording.decimals(item), 1),
        is_optional=True,
    )
    columns["state"] = state_column(situation, [line.point for line in lines])
    columns["remark"] = FormColumn(_("Remarks"), [line_remark(situation, *line) for line in lines])
    return grid_of("", columns.values(), unprinted=situation.unprinted_columns)


def _since_first(site: Snapshot, lines: Sequence[_Line]) -> FormColumn:
    changes = [
        entry.total - float(site.track(point.id).value[0])
        if entry and entry.status is Status.OK and entry.total is not None
        else None
        for point, entry in lines
    ]
    item = lines[0].point.item
    return FormColumn(
        _("Change since first reading ({unit})").format(unit=item.unit), changes, wording.decimals(item)
    )


def _automated_grid(situation: Situation, points: Sequence[Point]) -> ReportTable:
    item = points[0].item
    headings = [
        _("Readings in the day"),
        _("Last at"),
        _("Last ({unit})"),
        _("Lowest ({unit})"),
        _("Highest ({unit})"),
        _("Change in the day ({unit})"),
        _("Rate ({unit}/d)"),
    ]
    rows = [_day_summary(situation, point) for point in points]
    figures = [
        FormColumn(heading.format(unit=item.limit_unit), values, wording.decimals(item))
        for heading, values in zip(headings, zip(*rows, strict=True), strict=True)
    ]
    columns = [*naming_columns(situation, points).values(), *figures]
    columns += [state_column(situation, points), doubts_column(situation, points)]
    return grid_of("", columns, unprinted=situation.unprinted_columns)


def _day_summary(situation: Situation, point: Point) -> list[Value]:
    usable = situation.usable_entries(point)
    if not usable:
        return [0, None, None, None, None, None, None]
    totals = [situation.shown(point, entry.total) or 0.0 for entry in usable]
    before = situation.shown(point, usable[0].previous_total)
    change = None if before is None else totals[-1] - before
    rate = situation.shown(point, usable[-1].rate_per_day)
    return [len(usable), f"{usable[-1].time:%H:%M}", totals[-1], min(totals), max(totals), change, rate]


def _every_reading(situation: Situation, points: Sequence[Point]) -> Part:
    """Too many to print, but a workbook carries them, so that it imports whole."""
    item = points[0].item
    entries = [entry for point in points for entry in situation.entries[point.id]]
    head = Facts([(_("Survey date"), str(situation.brief.last))])
    blocks = (head, bare_form(situation.site, entries), SmallPrint(wording.sign_note(situation.site, item)))
    name = _("{item}, all").format(item=item.label)
    return Part(name, wording.form_title(item), "", blocks, is_form=True, is_printed=False)
