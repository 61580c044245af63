"""The opening chapters of a stage or final report: the project, the methods, and the works."""

from collections.abc import Iterator, Sequence

import pandas as pd

from settlement_gui.domain.language import _
from settlement_gui.domain.reports import ReportKind, instrument_of, letterhead_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Value
from settlement_gui.domain.walk_round import WalkRound, walk_on
from settlement_gui.reporting.content import alarms, common, verdict, wording, works
from settlement_gui.reporting.content.columns import FormColumn, grid_of
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import (
    Block,
    Passage,
    ReportTable,
    SectionHeading,
    SmallPrint,
)

_PLAN_HEIGHT_MM = 150


def overview_chapter(situation: Situation) -> Iterator[Block]:
    site = situation.site
    brief = situation.brief
    letterhead = letterhead_of(site)
    yield SectionHeading(_("About the project"))
    if letterhead.overview:
        yield Passage("", letterhead.overview)
    points = situation.current_points
    message = _("This report covers {days}. It gives {items} items at {points} points.")
    days = wording.days_text(brief.first, brief.last)
    yield Passage("", message.format(days=days, items=len(by_item(points)), points=len(points)))
    yield _pits_grid(situation)
    if dormant := alarms.dormant_text(situation):
        yield SmallPrint(dormant)
    if letterhead.basis or brief.kind is ReportKind.FINAL:
        yield SectionHeading(_("Basis"))
        yield Passage(
            "", letterhead.basis or _("The monitoring plan, and the control values set out in this report.")
        )
    yield SectionHeading(_("How the site stands"))
    yield verdict.banner(situation)
    yield common.items_grid(situation, _("Each item at its last reading"))


def _pits_grid(situation: Situation) -> ReportTable:
    columns = [
        FormColumn(_("Pit"), [pit.name for pit in situation.pits]),
        FormColumn(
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
        columns.append(
            FormColumn(heading, [getattr(pit, name) for pit in situation.pits], 1, is_optional=True)
        )
    walls = [pit.support_type.label if pit.support_type else None for pit in situation.pits]
    return grid_of(_("Pits"), [*columns, FormColumn(_("Retaining wall"), walls, is_optional=True)])


def methods_chapter(situation: Situation, read: Sequence[Point], statistics: pd.DataFrame) -> Iterator[Block]:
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
    yield SectionHeading(_("Items, equipment and frequency"))
    yield ReportTable(_("Items monitored"), headings, rows, decimals=1)
    yield SectionHeading(_("Control values"))
    yield ReportTable(
        _("Trigger levels on {day}").format(day=situation.brief.last),
        [_("Item"), _("Trigger levels")],
        levels,
    )
    yield from _changed_limits(situation)
    yield SectionHeading(_("Plan of the points"))
    yield from common.plan_figures(situation, _PLAN_HEIGHT_MM)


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
        yield ReportTable(
            _("Control values changed in the period"), headings, sorted(rows, key=lambda row: str(row[0])), 1
        )


def progress_chapter(situation: Situation) -> Iterator[Block]:
    site = situation.site
    brief = situation.brief
    grid = works.progress_grid(site, situation.pits, brief.first, brief.last)
    stage = works.work_stage(situation, situation.pits)
    if stage:
        yield Passage("", _("On {day}: {works}.").format(day=brief.last, works=stage))
    yield grid if grid.rows else Passage("", _("The log records no works for these days."))
    yield Passage("", works.weather_summary(site, brief.first, brief.last))
    yield SectionHeading(_("Walk-rounds"))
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
        yield ReportTable(
            _("Findings of the walk-rounds"), [_("Date"), _("Pit"), _("Inspected by"), _("Finding")], rows
        )
