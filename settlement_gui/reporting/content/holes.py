"""The forms of items that are read down a hole: a row for each hole, and then a page for each."""

from collections.abc import Iterator, Sequence
from datetime import time
from itertools import groupby

from settlement_gui.charts.points import deflection_chart
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.columns import (
    FormColumn,
    entry_remark,
    grid_of,
    reading_columns,
    state_column,
)
from settlement_gui.reporting.content.form_frame import (
    doubts_column,
    form_head,
    form_notes,
    form_part,
    form_subtitle,
    is_automated_day,
    level_tint,
    naming_columns,
    signatures,
)
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.verdict import item_conclusion
from settlement_gui.reporting.document import Beside, Block, Part, Passage, ReportTable
from settlement_gui.reporting.entries import FormEntry


def holes_overview(situation: Situation, item: Item, points: Sequence[Point]) -> Part:
    """A row for each hole, with the depths at which it has moved most and fastest."""
    unit = item.limit_unit
    headings = {
        "total": _("Greatest total ({unit})").format(unit=unit),
        "rate_per_day": _("Greatest rate ({unit}/d)").format(unit=unit),
    }
    columns = list(naming_columns(situation, points).values())
    for name, heading in headings.items():
        worst = [_worst_entry(situation, point, name) for point in points]
        amounts = [entry and situation.shown(entry.point, getattr(entry, name)) for entry in worst]
        columns.append(FormColumn(heading, amounts, 2))
        columns.append(FormColumn(_("At depth (m)"), [entry and entry.depth_m for entry in worst], 1))
    columns += [state_column(situation, points), doubts_column(situation, points)]
    grid = grid_of("", columns, unprinted=situation.unprinted_columns)
    return form_part(situation, item.label, points, grid, is_form=False)


def _worst_entry(situation: Situation, point: Point, name: str) -> FormEntry | None:
    known = [entry for entry in situation.usable_entries(point) if getattr(entry, name) is not None]
    return max(known, key=lambda entry: abs(getattr(entry, name)), default=None)


def hole_parts(situation: Situation, point: Point) -> Iterator[Part]:
    """A page for each survey by hand, or for an automated hole's last."""
    day_entries = situation.entries[point.id]
    is_automated = is_automated_day(day_entries)
    surveys = [list(survey) for _time, survey in groupby(day_entries, key=lambda entry: entry.time)]
    for entries in surveys[-1:] if is_automated else surveys:
        table: Block = (grid := _survey_grid(situation, point, entries))
        if any(entry.status is Status.OK and entry.depth_m is not None for entry in entries):
            table = Beside(grid, deflection_chart(situation.site, point, situation.forecasts.get(point.id)))
        blocks = [
            form_head(situation, [point], entries),
            table,
            *form_notes(situation, [point]),
            Passage(_("Analysis and verdict"), item_conclusion(situation, [point])),
            signatures(),
        ]
        clock = "" if entries[0].time.time() == time() else time_text(entries[0].time)
        subtitle = form_subtitle(situation, [point], point.name, clock)
        title = wording.form_title(point.item)
        yield Part(situation.name(point), title, subtitle, blocks, is_form=not is_automated)


def _survey_grid(situation: Situation, point: Point, entries: Sequence[FormEntry]) -> ReportTable:
    site = situation.site
    limit = site.limit(point.id, situation.brief.last)
    columns = naming_columns(situation, [point] * len(entries)) | reading_columns(site, point.item, entries)
    columns["total"].tints = [level_tint(situation, limit.total_levels, entry.total) for entry in entries]
    columns["rate"].tints = [
        level_tint(situation, limit.rate_levels, entry.rate_per_day) for entry in entries
    ]
    remarks = [entry_remark(site, entry) for entry in entries]
    columns["remark"] = FormColumn(_("Remarks"), remarks, is_optional=True)
    columns.pop("previous_day", None)  # two runs side by side leave no room for it
    return grid_of("", columns.values(), unprinted=len(columns.keys() & {"pit", "point", "time"}))
