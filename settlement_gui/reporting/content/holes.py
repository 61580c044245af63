"""The forms of items that are read down a hole: a row for each hole, and then a page for each."""

from collections.abc import Iterator, Sequence
from datetime import time
from itertools import groupby

from settlement_gui.charts.points import deflection_chart
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.columns import (
    Column,
    entry_remark,
    grid_of,
    reading_columns,
    state_column,
)
from settlement_gui.reporting.content.form_frame import (
    form_head,
    form_notes,
    form_part,
    is_automated_day,
    level_tints,
    line_remark,
    naming_columns,
    signatures,
    survey_number,
)
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.verdict import item_conclusion
from settlement_gui.reporting.document import (
    Beside,
    Part,
    Passage,
)


def holes_overview(situation: Situation, item: Item, points: Sequence[Point]) -> Part:
    """A row for each hole, with the depths at which it has moved most and fastest."""
    unit = item.limit_unit
    rows: list[list[Value]] = []
    for point in points:
        usable = [entry for entry in situation.entries[point.id] if entry.status is Status.OK]
        if not usable:
            rows.append(
                [*[None] * 4, line_remark(situation, point, next(iter(situation.entries[point.id]), None))]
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
        *naming_columns(situation, points).values(),
        *figures,
        state_column(situation, points),
        remarks,
    ]
    grid = grid_of("", columns, unprinted=int(len(situation.pits) == 1))
    return form_part(situation, item.label, points, grid, is_form=False)


def hole_parts(situation: Situation, point: Point) -> Iterator[Part]:
    """A page for each survey by hand, or for an automated hole's last."""
    site = situation.site
    day_entries = situation.entries[point.id]
    is_automated = is_automated_day(day_entries)
    surveys = [list(survey) for _time, survey in groupby(day_entries, key=lambda entry: entry.time)]
    limit = site.limit(point.id, situation.brief.last)
    for entries in surveys[-1:] if is_automated else surveys:
        columns = naming_columns(situation, [point] * len(entries)) | reading_columns(
            site, point.item, entries
        )
        totals = [entry.total for entry in entries]
        rates = [entry.rate_per_day for entry in entries]
        columns["total"].tints = level_tints(situation, [limit.total_levels] * len(entries), totals)
        columns["rate"].tints = level_tints(situation, [limit.rate_levels] * len(entries), rates)
        columns["remark"] = Column(
            _("Remarks"), [entry_remark(site, entry) for entry in entries], is_optional=True
        )
        columns.pop("previous_day", None)  # two runs side by side leave no room for it
        grid = grid_of("", columns.values(), unprinted=3 if "time" in columns else 2)
        is_read = any(entry.status is Status.OK and entry.depth_m is not None for entry in entries)
        blocks = [
            form_head(situation, [point], entries),
            Beside(grid, deflection_chart(site, point, situation.forecasts.get(point.id)))
            if is_read
            else grid,
            *form_notes(situation, [point]),
            Passage(_("Analysis and verdict"), item_conclusion(situation, [point])),
            signatures(),
        ]
        clock = "" if entries[0].time.time() == time() else time_text(entries[0].time)
        subtitle = " · ".join(
            filter(None, (situation.pit_name(point), point.name, clock, survey_number(situation, [point])))
        )
        yield Part(
            situation.name(point), wording.form_title(point.item), subtitle, blocks, is_form=not is_automated
        )
