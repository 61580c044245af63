"""The stage (weekly or monthly) and final reports, after GB 50497's 9.0.8 and 9.0.9."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import pandas as pd

from settlement_gui.charts.buildings import damage_table
from settlement_gui.charts.review import report_plots
from settlement_gui.charts.section import worst_section
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import ReportKind
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Table, Value
from settlement_gui.reporting.content import alarms, common, wording
from settlement_gui.reporting.content.background import methods_chapter, overview_chapter, progress_chapter
from settlement_gui.reporting.content.outlook import what_is_coming
from settlement_gui.reporting.content.results import item_results
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.content.statistics import period_statistics
from settlement_gui.reporting.document import (
    Block,
    Document,
    Facts,
    Figure,
    Part,
    Passage,
    ReportTable,
    SectionHeading,
    Signatures,
    SmallPrint,
)

_WEEK_DAYS = 7
_MONTH_DAYS = range(28, 32)
_SECTION_HEIGHT_MM = 105
_STACKED_HEIGHT_MM = 48


def period_report(situation: Situation, progress: Progress = quietly) -> Document:
    brief = situation.brief
    statistics = period_statistics(
        situation.site, situation.current_points, brief.first, part_of(progress, 0, 0.3)
    )
    read = [point for point in situation.current_points if point.id in statistics.index]
    chapters = {
        _("Project overview"): overview_chapter(situation),
        _("Items, methods and control values"): methods_chapter(situation, read, statistics),
        _("Progress of the works"): progress_chapter(situation),
        _("Monitoring results"): _results(situation, read, statistics),
        _("Alarms and what was done"): _alarms(situation, read),
        _("Forecast and its record"): _forecast(situation),
        _("Conclusions and advice"): _conclusions(situation),
    }
    parts = [_cover(situation)]
    for done, (title, blocks) in enumerate(chapters.items()):
        made = []
        for block in blocks:
            progress(0.3 + 0.7 * done / len(chapters))
            made.append(block)
        parts.append(Part(title, title, "", made))
    return common.headed(situation, _title(situation), parts)


def _title(situation: Situation) -> str:
    brief = situation.brief
    days = (brief.last - brief.first).days + 1
    if brief.kind is ReportKind.STAGE and days == _WEEK_DAYS:
        return _("Weekly monitoring report")
    if brief.kind is ReportKind.STAGE and days in _MONTH_DAYS:
        return _("Monthly monitoring report")
    return brief.kind.label


def _cover(situation: Situation) -> Part:
    brief = situation.brief
    facts = [
        (_("Report no."), brief.number),
        (_("Period"), wording.days_text(brief.first, brief.last)),
        (_("Pit"), common.pits_text(situation)),
        *common.parties(situation),
    ]
    signatures = Signatures([_("Written by"), _("Checked by"), _("Approved by")])
    blocks: list[Block] = [Facts(facts, across=1), signatures]
    return Part(_("Title page"), _title(situation), wording.project_name(situation.site), blocks)


def _results(situation: Situation, read: Sequence[Point], statistics: pd.DataFrame) -> Iterator[Block]:
    site = situation.site
    for points in by_item(read).values():
        yield from item_results(situation, points, statistics)
    if unread := [point for point in situation.current_points if point.id not in statistics.index]:
        yield SmallPrint(
            _("Not read in the period: {points}.").format(points=wording.named_by_item(situation, unread, 30))
        )
    if situation.brief.items:  # what follows draws on every item
        return
    pit_ids = [pit.id for pit in situation.pits]
    damage, notes = damage_table(site, situation.forecasts, pit_ids)
    if damage.rows:
        yield SectionHeading(_("Buildings"))
        yield _grid_from(damage)
        yield from map(SmallPrint, notes)
    states = {point.id: situation.state(point) for point in read}
    read_pit_ids = dict.fromkeys(point.pit_id for point in read)
    drawn = (worst_section(site, pit_id, situation.forecasts, states) for pit_id in read_pit_ids)
    if sections := list(filter(None, drawn)):
        yield SectionHeading(_("Sections through the wall"))
        yield from (Figure(section, _SECTION_HEIGHT_MM) for section in sections)
    for name, charts in report_plots(site, situation.forecasts, pit_ids):
        yield SectionHeading(name)
        yield from (Figure(chart, _STACKED_HEIGHT_MM) for chart in charts)


def _grid_from(table: Table) -> ReportTable:
    return ReportTable(table.title, table.headings, table.rows, table.decimals)


def _alarms(situation: Situation, read: Sequence[Point]) -> Iterator[Block]:
    history = alarms.history_grid(situation, read)
    yield SectionHeading(_("Levels reached"))
    yield (history if history.rows else Passage("", _("No point reached a trigger level in the period.")))
    now = [point for point in situation.by_urgency if situation.state(point) in wording.LEVEL_STATES]
    grids = [
        alarms.alarm_grid(situation, now, _("Points at a trigger level")),
        alarms.open_matters(situation),
    ]
    if filled := [grid for grid in grids if grid.rows]:
        yield SectionHeading(_("Open on {day}").format(day=situation.brief.last))
        yield from filled
    actions = alarms.actions_grid(situation)
    yield SectionHeading(_("Actions taken"))
    yield actions if actions.rows else Passage("", _("No action is recorded."))
    if situation.revised:
        yield alarms.revised_grid(situation.site, situation.revised)


def _forecast(situation: Situation) -> Iterator[Block]:
    yield SectionHeading(_("What is coming (a forecast, not a measurement)"))
    yield Passage("", what_is_coming(situation))
    if (outlook := _outlook_grid(situation)).rows:
        yield outlook
    yield SectionHeading(_("How earlier forecasts fared"))
    record = situation.history.forecast_record
    if not record or not record.rows:
        yield Passage("", _("There are too few readings to score a forecast."))
        return
    yield _grid_from(record)
    yield SmallPrint(
        _(
            "Each forecast was made again from the readings up to its own day, and compared with what was then read. The works that followed served as its plan."
        )
    )


def _outlook_grid(situation: Situation) -> ReportTable:
    """For each item, the point that is forecast to move most."""
    rows: list[list[Value]] = []
    for item, points in by_item(filter(situation.was_read, situation.current_points)).items():
        fresh = list(filter(situation.is_up_to_date, points))
        moves = {
            point: standing.ahead - standing.total
            for point in fresh or points
            if (standing := situation.standings[point.id]).ahead is not None and standing.total is not None
        }
        if moves:
            point = max(moves, key=lambda point: abs(moves[point]))
            standing = situation.standings[point.id]
            amounts = (
                situation.shown(point, amount) for amount in (standing.total, standing.ahead, moves[point])
            )
            crossing_count = sum(situation.standings[point.id].crossing is not None for point in points)
            rows.append([f"{item.label} ({item.limit_unit})", situation.dated_name(point)])
            rows[-1] += [*(wording.figure(item, amount) for amount in amounts), crossing_count]
    day = situation.brief.last + timedelta(situation.site.settings.horizon_days)
    headings = [
        _("Item"),
        _("Moves most"),
        _("Now"),
        _("Forecast"),
        _("Difference"),
        _("Points forecast to reach the control value"),
    ]
    return ReportTable(_("Forecast for {day}").format(day=day), headings, rows, decimals=1)


def _conclusions(situation: Situation) -> Iterator[Block]:
    yield SectionHeading(_("Conclusions"))
    yield Passage("", situation.brief.verdict)
    yield SectionHeading(_("Advice"))
    yield Passage("", situation.brief.advice)
    yield Signatures([_("Project lead"), _("Monitoring firm")])
