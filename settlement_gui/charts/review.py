"""The review plot: any points of any items on one time axis, above the dig level."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from settlement_gui.charts.chart import Chart, Curve, Mark, MarkRole, axis_values, extent, since
from settlement_gui.charts.levels import shared_lines
from settlement_gui.charts.points import series_marks
from settlement_gui.charts.ticks import DAY_S
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import depths_dug
from settlement_gui.domain.readings import Times
from settlement_gui.domain.review_plot import ReviewPlot
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

MOST_POINTS = 24  # as many as can be given a look of their own
_MARGIN = 0.015  # of the time axis, at each end


def _axis_of(item: Item) -> tuple[object, ...]:
    """Items that are alike in these share a chart."""
    return item.is_force or item.direction, item.unit, item.is_total


def review_charts(
    site: Snapshot, points: Sequence[Point], forecasts: Mapping[int, Forecast], first_day: date | None = None
) -> list[Chart]:
    """One for each kind of axis, then the dig level if the log has it. They are to be stacked."""
    by_axis = defaultdict(list)
    for point in sorted(points, key=lambda point: point.item.rank):
        by_axis[_axis_of(point.item)].append(point)
    pit_ids = list(dict.fromkeys(point.pit_id for point in points))
    charts = [_chart(site, alike, forecasts, names_pits=len(pit_ids) > 1) for alike in by_axis.values()]
    if first_day:
        charts = [since(chart, np.datetime64(first_day)) for chart in charts]
    times_s = np.concatenate([[], *(extent(chart)[0] for chart in charts)])
    if not len(times_s):
        return charts
    ends = np.array([times_s.min(), times_s.max()]).astype(np.int64).astype("datetime64[s]")
    if dig_marks := [mark for pit_id in pit_ids for mark in _dig_marks(site, pit_id, ends, len(pit_ids) > 1)]:
        charts.append(Chart(_("Dig level"), "", "m", dig_marks, time_axis=True, y_down=True))
    margin_s = max(_MARGIN * float(np.ptp(times_s)), DAY_S / 2)
    first_s, last_s = axis_values(ends).tolist()
    return [replace(chart, x_range=(first_s - margin_s, last_s + margin_s)) for chart in charts]


def _chart(
    site: Snapshot, points: Sequence[Point], forecasts: Mapping[int, Forecast], names_pits: bool
) -> Chart:
    items = list(dict.fromkeys(point.item for point in points))
    sign = site.shown_sign(items[0])
    marks: list[Mark] = []
    for point in points:
        words = [point.name]
        if len(items) > 1:
            words.append(point.item.short_label)
        if names_pits:
            words.append(site.pits[point.pit_id].name)
        marks += series_marks(site, point, " · ".join(words), forecasts.get(point.id))
    marks += shared_lines(site, points)
    title = ", ".join(item.label for item in items)
    if items[0].is_limited_by_change:
        title = _("{item}, change").format(item=title)
    return Chart(title, "", items[0].limit_unit, marks, time_axis=True, y_down=sign < 0)


def _dig_marks(site: Snapshot, pit_id: int, ends: Times, names_pits: bool) -> list[Mark]:
    """Each depth holds until the next. With several pits, each is a series of its own colour."""
    rows = depths_dug(site, pit_id)
    if not rows:
        return []
    first, last = ends.astype("datetime64[D]")
    days = np.arange(first, last + 1)
    latest = np.array([row.day for row in rows], "datetime64[D]").searchsorted(days, "right") - 1
    days = days[latest >= 0]
    latest = latest[latest >= 0]
    depths_m = np.array([row.depth_m for row in rows], float)[latest]
    is_planned = np.array([row.planned for row in rows])[latest]
    done = int(is_planned.argmax()) if is_planned.any() else len(days)
    name = site.pits[pit_id].name if names_pits else ""
    marks: list[Mark] = [
        Curve(name, days[:done], depths_m[:done], MarkRole.SERIES if names_pits else MarkRole.DIG_LEVEL)
    ]
    if done < len(days):
        ahead = slice(max(done - 1, 0), None)
        role = MarkRole.SERIES_FORECAST if names_pits else MarkRole.PLANNED_DIG_LEVEL
        marks.append(Curve("" if names_pits else _("Planned"), days[ahead], depths_m[ahead], role))
    return marks if len(days) else []


def points_of(site: Snapshot, plot: ReviewPlot) -> list[Point]:
    return [site.points[point_id] for point_id in plot.point_ids[:MOST_POINTS] if point_id in site.points]


def report_plots(
    site: Snapshot, forecasts: Mapping[int, Forecast], pit_ids: Collection[int] = ()
) -> list[tuple[str, list[Chart]]]:
    """The saved plots that are marked for reports, with their names. Given pits, only those pits' points."""
    plots = []
    for plot in sorted(site.records(ReviewPlot), key=lambda plot: plot.name):
        points = [point for point in points_of(site, plot) if not pit_ids or point.pit_id in pit_ids]
        if plot.is_in_reports and points:
            plots.append((plot.name, review_charts(site, points, forecasts, plot.first_day)))
    return plots
