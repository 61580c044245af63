"""The stage (weekly or monthly) and final reports, after GB 50497's 9.0.8 and 9.0.9."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import pandas as pd

from settlement_gui.charts.buildings import damage_table
from settlement_gui.charts.review import report_plots
from settlement_gui.charts.section import worst_section
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import ReportKind, instrument_of, letterhead_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.walk_round import WalkRound, walk_on
from settlement_gui.reporting.content import alarms, common, verdict, wording, works
from settlement_gui.reporting.content.columns import Column, grid_of
from settlement_gui.reporting.content.results import item_results
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.content.statistics import period_statistics
from settlement_gui.reporting.document import (
    Block,
    Document,
    Facts,
    Figure,
    Grid,
    Heading,
    Note,
    Part,
    Passage,
    Signatures,
)

_WEEK_DAYS = 7
_MONTH_DAYS = range(28, 32)
_PLAN_HEIGHT_MM = 150
_SECTION_HEIGHT_MM = 105
_STACKED_HEIGHT_MM = 48


def period_report(situation: Situation, progress: Progress = quietly) -> Document:
    brief = situation.brief
    statistics = period_statistics(
        situation.site, situation.current_points, brief.first, part_of(progress, 0, 0.3)
    )
    read = [point for point in situation.current_points if point.id in statistics.index]
    chapters = {
        _("Project overview"): _overview(situation),
        _("Items, methods and control values"): _methods(situation, read, statistics),
        _("Progress of the works"): _progress(situation),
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


def _overview(situation: Situation) -> Iterator[Block]:
    site = situation.site
    brief = situation.brief
    letterhead = letterhead_of(site)
    yield Heading(_("About the project"))
    if letterhead.overview:
        yield Passage("", letterhead.overview)
    points = situation.current_points
    message = _("This report covers {days}. It gives {items} items at {points} points.")
    days = wording.days_text(brief.first, brief.last)
    yield Passage("", message.format(days=days, items=len(by_item(points)), points=len(points)))
    yield _pits_grid(situation)
    if dormant := alarms.dormant_text(situation):
        yield Note(dormant)
    if letterhead.basis or brief.kind is ReportKind.FINAL:
        yield Heading(_("Basis"))
        yield Passage(
            "", letterhead.basis or _("The monitoring plan, and the control values set out in this report.")
        )
    yield Heading(_("How the site stands"))
    yield verdict.banner(situation)
    yield common.items_grid(situation, _("Each item at its last reading"))


def _pits_grid(situation: Situation) -> Grid:
    columns = [
        Column(_("Pit"), [pit.name for pit in situation.pits]),
        Column(
            _("Number of points"),
            [sum(point.pit_id == pit.id for point in situation.current_points) for pit in situation.pits],
        ),
    ]
    for heading, name in (
        (_("Length (m)"), "length_m"),
        (_("Width (m)"), "width_m"),
        (_("Design depth (m)"), "depth_m"),
        (_("Safety grade"), "grade"),
    ):
        columns.append(Column(heading, [getattr(pit, name) for pit in situation.pits], 1, is_optional=True))
    walls = [pit.support_type.label if pit.support_type else None for pit in situation.pits]
    return grid_of(_("Pits"), [*columns, Column(_("Retaining wall"), walls, is_optional=True)])


def _methods(situation: Situation, read: Sequence[Point], statistics: pd.DataFrame) -> Iterator[Block]:
    rows: list[list[Value]] = []
    levels: list[list[Value]] = []
    for item, points in by_item(read).items():
        own = statistics.loc[[point.id for point in points]]
        instrument = instrument_of(situation.site, item)
        interval_days = own.interval_days.dropna().median() if own.interval_days.notna().any() else None
        rows.append([item.label, len(points), int(own.surveys.max()), interval_days])
        rows[-1] += [
            f"{instrument.model} {instrument.serial}".strip(),
            instrument.calibrated_until,
            instrument.method,
        ]
        levels.append([item.label, "\n".join(wording.trigger_levels(situation, points))])
    headings = [_("Item"), _("Number of points"), _("Surveys"), _("Usual interval (days)")]
    headings += [_("Instrument"), _("Calibration valid until"), _("Method")]
    yield Heading(_("Items, equipment and frequency"))
    yield Grid(_("Items monitored"), headings, rows, decimals=1)
    yield Heading(_("Control values"))
    yield Grid(
        _("Trigger levels on {day}").format(day=situation.brief.last),
        [_("Item"), _("Trigger levels")],
        levels,
    )
    yield from _changed_limits(situation)
    yield Heading(_("Plan of the points"))
    yield common.plan_figure(situation, _PLAN_HEIGHT_MM)


def _changed_limits(situation: Situation) -> Iterator[Block]:
    """Raising a limit to keep digging has preceded collapses, so each change is reported."""
    site = situation.site
    brief = situation.brief
    changed = {
        value
        for point in situation.current_points
        for value in site.control_values_of(point.id)
        if value.start and brief.first <= value.start <= brief.last
    }
    rows = [
        (value.start, value.item.label, value.total, value.rate_per_day, value.source, value.author)
        for value in site.control_values
        if value in changed
    ]
    if rows:
        headings = [_("From"), _("Item"), _("Total"), _("Rate a day"), _("Source"), _("By")]
        yield Grid(
            _("Control values changed in the period"), headings, sorted(rows, key=lambda row: str(row[0])), 1
        )


def _progress(situation: Situation) -> Iterator[Block]:
    site = situation.site
    brief = situation.brief
    grid = works.progress_grid(site, situation.pits, brief.first, brief.last)
    stage = works.work_stage(site, situation.pits, brief.last)
    if stage:
        yield Passage("", _("On {day}: {works}.").format(day=brief.last, works=stage))
    yield grid if grid.rows else Passage("", _("The log records no works for these days."))
    yield Passage("", works.weather_summary(site, brief.first, brief.last))
    yield Heading(_("Walk-rounds"))
    yield from _walk_rounds(situation)


def _walk_rounds(situation: Situation) -> Iterator[Block]:
    site = situation.site
    brief = situation.brief
    walks = [
        walk
        for held in sorted(site.records(WalkRound), key=lambda held: held.day)
        if brief.first <= held.day <= brief.last
        and site.pits[held.pit_id] in situation.pits
        and (walk := walk_on(site, held.pit_id, held.day))
    ]
    rows = [
        (walk.day, site.pits[walk.pit_id].name, walk.inspector, "\n".join(findings))
        for walk in walks
        if (findings := common.walk_findings(walk))
    ]
    if not walks:
        yield Passage("", _("No walk-round is recorded for these days."))
        return
    message = _("Walk-rounds recorded: {count}. Those that found something abnormal: {abnormal}.")
    yield Passage("", message.format(count=len(walks), abnormal=len(rows)))
    if rows:
        yield Grid(
            _("Findings of the walk-rounds"), [_("Date"), _("Pit"), _("Inspected by"), _("Finding")], rows
        )


def _results(situation: Situation, read: Sequence[Point], statistics: pd.DataFrame) -> Iterator[Block]:
    site = situation.site
    for points in by_item(read).values():
        yield from item_results(situation, points, statistics)
    if unread := [point for point in situation.current_points if point.id not in statistics.index]:
        yield Note(
            _("Not read in the period: {points}.").format(points=wording.named_by_item(situation, unread, 30))
        )
    if situation.brief.items:  # what follows draws on every item
        return
    pit_ids = [pit.id for pit in situation.pits]
    damage, notes = damage_table(site, situation.forecasts, pit_ids)
    if damage.rows:
        yield Heading(_("Buildings"))
        yield _grid_from(damage)
        yield from map(Note, notes)
    states = {point.id: situation.state(point) for point in read}
    read_pit_ids = dict.fromkeys(point.pit_id for point in read)
    if sections := list(
        filter(None, (worst_section(site, pit_id, situation.forecasts, states) for pit_id in read_pit_ids))
    ):
        yield Heading(_("Sections through the wall"))
        yield from (Figure(section, _SECTION_HEIGHT_MM) for section in sections)
    for name, charts in report_plots(site, situation.forecasts, pit_ids):
        yield Heading(name)
        yield from (Figure(chart, _STACKED_HEIGHT_MM) for chart in charts)


def _grid_from(table: Table) -> Grid:
    return Grid(table.title, table.headings, table.rows, table.decimals)


def _alarms(situation: Situation, read: Sequence[Point]) -> Iterator[Block]:
    history = alarms.history_grid(situation, read)
    yield Heading(_("Levels reached"))
    yield (
        history if history.rows else Passage("", _("No total or rate reached a trigger level in the period."))
    )
    now = [point for point in situation.by_urgency if situation.state(point) in wording.LEVEL_STATES]
    grids = [
        alarms.alarm_grid(situation, now, _("Points at a trigger level")),
        alarms.open_matters(situation),
    ]
    if filled := [grid for grid in grids if grid.rows]:
        yield Heading(_("Open on {day}").format(day=situation.brief.last))
        yield from filled
    actions = alarms.actions_grid(situation)
    yield Heading(_("Actions taken"))
    yield actions if actions.rows else Passage("", _("No action is recorded."))
    if situation.revised:
        yield alarms.revised_grid(situation.site, situation.revised)


def _forecast(situation: Situation) -> Iterator[Block]:
    site = situation.site
    coming = [
        verdict.what_is_coming(situation),
        works.planned_works(site, situation.pits, situation.brief.last),
    ]
    yield Heading(_("What is coming (a forecast, not a measurement)"))
    yield Passage("", wording.sentences(coming))
    if (outlook := _outlook_grid(situation)).rows:
        yield outlook
    yield Heading(_("How earlier forecasts fared"))
    record = situation.history.forecast_record
    if not record or not record.rows:
        yield Passage("", _("There are too few readings to score a forecast."))
        return
    yield _grid_from(record)
    yield Note(
        _(
            "Each forecast was made again from the readings up to its own day, and compared with what was then read. The works that followed served as its plan."
        )
    )


def _outlook_grid(situation: Situation) -> Grid:
    """For each item, the point that is forecast to move most."""
    rows: list[list[Value]] = []
    for item, points in by_item(situation.current_points).items():
        moves = {
            point: standing.ahead - standing.total
            for point in points
            if (standing := situation.standings[point.id]).ahead is not None and standing.total is not None
        }
        if moves:
            point = max(moves, key=lambda point: abs(moves[point]))
            standing = situation.standings[point.id]
            amounts = (
                situation.shown(point, amount) for amount in (standing.total, standing.ahead, moves[point])
            )
            crossing_count = sum(situation.standings[point.id].crossing is not None for point in points)
            rows.append([f"{item.label} ({item.limit_unit})", situation.name(point)])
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
    return Grid(_("Forecast for {day}").format(day=day), headings, rows, decimals=1)


def _conclusions(situation: Situation) -> Iterator[Block]:
    yield Heading(_("Conclusions"))
    yield Passage("", situation.brief.verdict)
    yield Heading(_("Advice"))
    yield Passage("", situation.brief.advice)
    yield Signatures([_("Project lead"), _("Monitoring firm")])
