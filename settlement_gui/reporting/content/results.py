"""The results chapter of a stage or final report: each item's analysis, statistics and curves."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from settlement_gui.charts.chart import Chart, Spans, since
from settlement_gui.charts.points import deflection_chart, overlay_chart, works_spans
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import verdict, wording
from settlement_gui.reporting.content.columns import FormColumn, grid_of, state_column
from settlement_gui.reporting.content.situation import Situation, by_item, by_pit_and_item
from settlement_gui.reporting.document import (
    Block,
    ChartRow,
    Figure,
    Passage,
    ReportTable,
    SectionHeading,
    SmallPrint,
)

_MOST_CURVES = 8  # on one chart, which has that many colours
_LEAD_IN_DAYS = 30  # that a stage's curves show of the time before it
_CURVE_HEIGHT_MM = 68
_PROFILE_HEIGHT_MM = 110
_PROFILES_ACROSS = 3


def item_results(situation: Situation, points: Sequence[Point], statistics: pd.DataFrame) -> Iterator[Block]:
    """`points` are of one item, and were read in the period."""
    item = points[0].item
    own = statistics.loc[[point.id for point in points]]
    yield SectionHeading(item.label)
    yield Passage("", wording.sentences(_analysis(situation, points, own)))
    yield _statistics_grid(situation, points, own)
    notes = [wording.sign_note(situation.site, item)]
    if item.is_by_depth:
        notes.append(_("A hole's total is its greatest at any depth."))
    if any(notes):
        yield SmallPrint(wording.sentences(notes))
    for pit_points in by_pit_and_item(points):
        for group in _chart_groups(pit_points):
            yield Figure(_curves(situation, group), _CURVE_HEIGHT_MM)
    if item.is_by_depth:
        yield from _profiles(situation, points)


def _analysis(situation: Situation, points: Sequence[Point], own: pd.DataFrame) -> Iterator[str]:
    item = points[0].item
    sign = situation.site.shown_sign(item)
    with_the_unread = by_item(situation.current_points)[item]
    yield verdict.item_conclusion(situation, with_the_unread)
    for column, message in (
        ("change", _("Over the period {point} changed most, by {amount}.")),
        ("fastest", _("The greatest rate was {amount}, at {point} on {day}.")),
    ):
        if own[column].notna().any():
            point_id: Any = own[column].abs().idxmax()
            row: Any = own.loc[point_id]
            yield message.format(
                point=situation.name(situation.site.points[point_id]),
                amount=wording.amount_text(item, sign * row[column], is_rate=column == "fastest"),
                day=row.fastest_time.date(),
            )


def _statistics_grid(situation: Situation, points: Sequence[Point], own: pd.DataFrame) -> ReportTable:
    item = points[0].item
    unit = item.limit_unit
    sign = situation.site.shown_sign(item)
    places = wording.decimals(item)

    def amounts(heading: str, name: str, decimals: int = places) -> FormColumn:
        values: list[Value] = [None if np.isnan(value) else sign * value for value in own[name].tolist()]
        return FormColumn(heading.format(unit=unit), values, decimals)

    def days(heading: str, name: str) -> FormColumn:
        return FormColumn(heading, [None if pd.isna(time) else time.date() for time in own[name]])

    columns = [
        FormColumn(_("Pit"), [situation.pit_name(point) for point in points]),
        FormColumn(_("Point"), [point.name for point in points]),
        amounts(_("At the start ({unit})"), "opening"),
        amounts(_("At the end ({unit})"), "closing"),
        days(_("Last read"), "closing_time"),
        amounts(_("Change in the period ({unit})"), "change"),
        amounts(_("Mean rate ({unit}/d)"), "mean_rate", max(places, 1)),
        amounts(_("Greatest ({unit})"), "greatest"),
        amounts(_("Greatest rate ({unit}/d)"), "fastest"),
        days(_("Day of that rate"), "fastest_time"),
        state_column(situation, points),
    ]
    title = _("{item}: statistics").format(item=item.label)
    return grid_of(title, columns, unprinted=situation.unprinted_columns)


def _chart_groups(points: Sequence[Point]) -> Iterator[list[Point]]:
    """Every point is on a chart. The points of a section or a structure stay together."""
    sections = defaultdict(list)
    for point in points:
        sections[point.structure or point.section or point.id].append(point)
    chart_count = math.ceil(len(points) / _MOST_CURVES)
    usual_size = len(points) / chart_count  # so that the last chart is as full as the rest
    group: list[Point] = []
    for section in sections.values():
        if group and (len(group) >= usual_size or len(group) + len(section) > _MOST_CURVES):
            yield group
            group = []
        group += section
        while len(group) > _MOST_CURVES:
            yield group[:_MOST_CURVES]
            group = group[_MOST_CURVES:]
    yield group


def _curves(situation: Situation, points: Sequence[Point]) -> Chart:
    """Over the digging, the strut removal and the rain."""
    site = situation.site
    first = points[0]
    names = first.name
    if len(points) > 1:
        names = _("{first} to {last}").format(first=first.name, last=points[-1].name)
    title = f"{situation.pit_name(first)} · {first.item.label} · {names}"
    chart = overlay_chart(site, points, situation.forecasts, title)
    spans = list(works_spans(site, first.pit_id, situation.brief.last))
    chart = replace(chart, marks=[*spans, *(mark for mark in chart.marks if not isinstance(mark, Spans))])
    return since(chart, np.datetime64(situation.brief.first - timedelta(_LEAD_IN_DAYS)))


def _profiles(situation: Situation, points: Sequence[Point]) -> Iterator[Block]:
    for start in range(0, len(points), _PROFILES_ACROSS):
        row = points[start : start + _PROFILES_ACROSS]
        charts = [
            replace(deflection_chart(situation.site, point), title=situation.name(point)) for point in row
        ]
        title = _("{item} by depth: {points}").format(
            item=row[0].item.label, points=wording.series_of([chart.title for chart in charts])
        )
        yield Figure(ChartRow(title, charts, _PROFILES_ACROSS), _PROFILE_HEIGHT_MM)
