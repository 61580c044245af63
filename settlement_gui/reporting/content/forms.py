"""Each item's form, after GB 50497's appendices: every point's reading, change, total and rate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import time
from itertools import groupby
from typing import NamedTuple

import numpy as np

from settlement_gui.charts.points import deflection_chart, overlay_chart
from settlement_gui.domain.alert import Level
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.reports import instrument_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import wording, works
from settlement_gui.reporting.content.columns import (
    Column,
    bare_form,
    entry_remark,
    grid_of,
    reading_columns,
    state_column,
)
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.content.verdict import item_conclusion
from settlement_gui.reporting.document import (
    Beside,
    Block,
    Facts,
    Figure,
    Grid,
    Note,
    Part,
    Passage,
    Signatures,
    labelled,
)
from settlement_gui.reporting.entries import Entry

MOST_SURVEYS_BY_HAND = 4  # in a day. A point read more often is automated, and its day is summed up in a row
_CHARTED_POINTS = 5


def signatures() -> Signatures:
    return Signatures([_("Surveyed by"), _("Calculated by"), _("Checked by"), _("Project lead")])


def form_parts(situation: Situation) -> Iterator[Part]:
    for item, points in by_item(situation.current_points).items():
        pit_ids = {point.pit_id for point in points if situation.entries[point.id]}
        points = [point for point in points if point.pit_id in pit_ids]
        automated = [point for point in points if _is_automated(situation.entries[point.id])]
        by_hand = [point for point in points if not _is_automated(situation.entries[point.id])]
        if item.is_by_depth and points:
            yield _holes_overview(situation, item, points)
            yield from (part for point in points for part in _hole_parts(situation, point))
        elif any(situation.entries[point.id] for point in by_hand):
            yield _part(situation, item.label, by_hand, _readings_grid(situation, by_hand), is_form=True)
        else:
            automated = points
        if automated and not item.is_by_depth:
            name = _("{item}, automated").format(item=item.label)
            yield _part(situation, name, automated, _automated_grid(situation, automated), is_form=False)
        if logged := [point for point in automated if situation.entries[point.id]]:
            yield _every_reading(situation, logged)


def _is_automated(entries: Sequence[Entry]) -> bool:
    return len({entry.time for entry in entries}) > MOST_SURVEYS_BY_HAND


def _part(situation: Situation, name: str, points: Sequence[Point], grid: Grid, is_form: bool) -> Part:
    entries = [entry for point in points for entry in situation.entries[point.id]]
    blocks = [
        _head(situation, points, entries),
        grid,
        *_notes(situation, points),
        *_curves(situation, points),
    ]
    blocks += [Passage(_("Analysis and verdict"), item_conclusion(situation, points)), signatures()]
    return Part(name, wording.form_title(points[0].item), _survey_number(situation, points), blocks, is_form)


def _survey_number(situation: Situation, points: Sequence[Point]) -> str:
    times = np.concatenate([situation.site.track(point.id).time for point in points])
    return _("Survey no. {number}").format(number=len(np.unique(times.astype("datetime64[D]"))))


def _head(situation: Situation, points: Sequence[Point], entries: Sequence[Entry]) -> Facts:
    """A date heads the form only if it holds for every row."""
    site = situation.site
    day = situation.brief.last
    instrument = instrument_of(site, points[0].item)
    pits = [site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in points)]
    previous_days = {entry.previous_time.date() for entry in entries if entry.previous_time}
    if len(previous_days) > 1:
        previous_days.discard(day)  # the earlier of two surveys on one day
    previous = _("Differs by point") if len(previous_days) > 1 else "".join(map(str, previous_days))
    pairs = [
        (_("Project"), wording.project_name(site)),
        (_("Survey date"), str(day)),
        (_("Previous survey date"), previous),
        (_("Instrument model"), instrument.model),
        (_("Instrument no."), instrument.serial),
        (_("Calibration valid until"), instrument.calibrated_until),
        (_("Weather"), works.weather_on(site, pits, day)),
        (_("Work stage"), works.work_stage(site, pits, day)),
    ]
    return Facts(pairs)


def _notes(situation: Situation, points: Sequence[Point]) -> list[Block]:
    levels = wording.trigger_levels(situation, points)
    lines = [
        wording.sign_note(situation.site, points[0].item),
        labelled(_("Trigger levels"), "\n".join(levels)),
    ]
    return [Note(line) for line in lines if line]


def _curves(situation: Situation, points: Sequence[Point]) -> list[Block]:
    def nearness(point: Point) -> tuple[float, float]:
        standing = situation.standings[point.id]
        return standing.share or 0, abs(standing.total or 0)

    charted = sorted(filter(situation.was_read, points), key=nearness, reverse=True)[:_CHARTED_POINTS]
    if not charted:
        return []
    title = _("{item}: the worst points").format(item=points[0].item.label)
    return [Figure(overlay_chart(situation.site, charted, situation.forecasts, title))]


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
    columns = _naming_columns(situation, [line.point for line in lines]) | reading_columns(
        site, item, entries
    )
    if item.is_force:
        columns["since_first"] = _since_first(site, lines)
    columns["total"].tints = _tints(situation, [limit.total_levels for limit in limits], totals)
    columns["rate"].tints = _tints(situation, [limit.rate_levels for limit in limits], rates)
    columns["control"] = Column(
        _("Control value ({unit})").format(unit=item.limit_unit),
        [wording.control_value(limit.total, total) for limit, total in zip(limits, totals, strict=True)],
        decimals=min(wording.decimals(item), 1),
        is_optional=True,
    )
    columns["state"] = state_column(situation, [line.point for line in lines])
    columns["remark"] = Column(_("Remarks"), [_remark(situation, *line) for line in lines])
    return grid_of("", columns.values(), unprinted=int(len(situation.pits) == 1))


def _naming_columns(situation: Situation, points: Sequence[Point]) -> dict[str, Column]:
    return {
        "pit": Column(_("Pit"), [situation.pit_name(point) for point in points]),
        "point": Column(_("Point"), [point.name for point in points]),
    }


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


def _tints(
    situation: Situation, levels: Sequence[Mapping[Level, Bounds]], amounts: Sequence[float | None]
) -> list[str | None]:
    """Of the highest level that each amount has reached."""

    def tint(ladder: Mapping[Level, Bounds], amount: float | None) -> str | None:
        if amount is None:
            return None
        reached = [
            level for level, bounds in ladder.items() if round(abs(amount) / bounds.facing(amount), 9) >= 1
        ]
        return situation.tint(max(reached, key=lambda level: level.rank)) if reached else None

    return list(map(tint, levels, amounts))


def _remark(situation: Situation, point: Point, entry: Entry | None) -> str | None:
    if entry is None:
        return _("No entry since {day}").format(day=situation.last_entered(point))
    return entry_remark(situation.site, entry)


def _automated_grid(situation: Situation, points: Sequence[Point]) -> Grid:
    item = points[0].item
    unit = item.limit_unit
    rows: list[list[Value]] = []
    for point in points:
        usable = [entry for entry in situation.entries[point.id] if entry.status is Status.OK]
        totals = [situation.shown(point, entry.total) or 0.0 for entry in usable]
        if not usable:
            rows.append(
                [0, *[None] * 6, _remark(situation, point, next(iter(situation.entries[point.id]), None))]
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
        *_naming_columns(situation, points).values(),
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


def _holes_overview(situation: Situation, item: Item, points: Sequence[Point]) -> Part:
    """A row for each hole, with the depths at which it has moved most and fastest."""
    unit = item.limit_unit
    rows: list[list[Value]] = []
    for point in points:
        usable = [entry for entry in situation.entries[point.id] if entry.status is Status.OK]
        if not usable:
            rows.append(
                [*[None] * 4, _remark(situation, point, next(iter(situation.entries[point.id]), None))]
            )
            continue
        furthest = max(usable, key=lambda entry: abs(entry.total or 0))
        fastest = max(usable, key=lambda entry: abs(entry.rate_per_day or 0))
        rate = situation.shown(point, fastest.rate_per_day)
        rate_depth_m = None if rate is None else fastest.depth_m
        doubt = situation.standings[point.id].doubt or None
        rows.append([situation.shown(point, furthest.total), furthest.depth_m, rate, rate_depth_m, doubt])
    headings = [
        _("Greatest total ({unit})").format(unit=unit),
        _("At depth (m)"),
        _("Greatest rate ({unit}/d)").format(unit=unit),
        _("At depth (m)"),
        _("Remarks"),
    ]
    *figures, remarks = map(Column, headings, zip(*rows, strict=True), (2, 1, 2, 1, 0))
    columns = [
        *_naming_columns(situation, points).values(),
        *figures,
        state_column(situation, points),
        remarks,
    ]
    grid = grid_of("", columns, unprinted=int(len(situation.pits) == 1))
    return _part(situation, item.label, points, grid, is_form=False)


def _hole_parts(situation: Situation, point: Point) -> Iterator[Part]:
    """A page for each survey by hand, or for an automated hole's last."""
    site = situation.site
    day_entries = situation.entries[point.id]
    is_automated = _is_automated(day_entries)
    surveys = [list(survey) for _time, survey in groupby(day_entries, key=lambda entry: entry.time)]
    limit = site.limit(point.id, situation.brief.last)
    for entries in surveys[-1:] if is_automated else surveys:
        columns = _naming_columns(situation, [point] * len(entries)) | reading_columns(
            site, point.item, entries
        )
        totals = [entry.total for entry in entries]
        rates = [entry.rate_per_day for entry in entries]
        columns["total"].tints = _tints(situation, [limit.total_levels] * len(entries), totals)
        columns["rate"].tints = _tints(situation, [limit.rate_levels] * len(entries), rates)
        columns["remark"] = Column(
            _("Remarks"), [entry_remark(site, entry) for entry in entries], is_optional=True
        )
        columns.pop("previous_day", None)  # two runs side by side leave no room for it
        grid = grid_of("", columns.values(), unprinted=3 if "time" in columns else 2)
        is_read = any(entry.status is Status.OK and entry.depth_m is not None for entry in entries)
        blocks = [
            _head(situation, [point], entries),
            Beside(grid, deflection_chart(site, point)) if is_read else grid,
            *_notes(situation, [point]),
            Passage(_("Analysis and verdict"), item_conclusion(situation, [point])),
            signatures(),
        ]
        clock = "" if entries[0].time.time() == time() else time_text(entries[0].time)
        subtitle = " · ".join(
            filter(None, (situation.pit_name(point), point.name, clock, _survey_number(situation, [point])))
        )
        yield Part(
            situation.name(point), wording.form_title(point.item), subtitle, blocks, is_form=not is_automated
        )
