"""The charts beside a point's history: the trough of its section, or its profile down a hole."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from settlement_gui.charts.chart import Band, Chart, Curve, Mark, MarkRole
from settlement_gui.charts.levels import total_lines
from settlement_gui.charts.points import deflection_chart, forecast_label
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import Floats, day_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.geometry.sections import section_of

_RECENT_DAYS = 30  # within which a fuller survey is looked for


def chart_beside(site: Snapshot, point: Point, forecasts: Mapping[int, Forecast]) -> Chart | None:
    if point.item.is_by_depth:
        chart = deflection_chart(site, point, forecasts.get(point.id))
        return chart if any(isinstance(mark, Curve) for mark in chart.marks) else None
    return trough_chart(site, point, forecasts) if point.item.is_settlement else None


def trough_chart(site: Snapshot, point: Point, forecasts: Mapping[int, Forecast]) -> Chart | None:
    """Against distance from the wall, or in the order of the names where distances are unknown."""
    section = section_of(site, point)
    if not section:
        return None
    positions = site_geometry(site).positions
    distances_m = np.array([positions[member.id].distance_m for member in section.row], float)
    is_placed = not np.isnan(distances_m).any()
    x = distances_m if is_placed else np.arange(len(section.row), dtype=float)
    marks = [*_forecast_marks(site, section.row, x, forecasts), *_measured_marks(site, point, section.row, x)]
    title = _("Section {name}").format(name=section.name)
    y_down = site.shown_sign(point.item) < 0
    if is_placed:
        return Chart(title, _("From the wall (m)"), "mm", marks, y_down=y_down)
    names = [member.name.removeprefix(member.section).lstrip("-_. ") for member in section.row]
    return Chart(title, "", "mm", marks, y_down=y_down, categories=names)


def _measured_marks(site: Snapshot, point: Point, row: Sequence[Point], x: Floats) -> Iterator[Mark]:
    """While a survey is only partly entered, the last fuller one stays in view."""
    days, values = site.daily(member.id for member in row)
    if not len(days):
        return
    yield from (line for line in total_lines(site, point, values[:, -1]) if line.role is MarkRole.LIMIT)
    counts = np.isfinite(values).sum(axis=0)
    fuller = int(np.flatnonzero(2 * counts > counts[-_RECENT_DAYS:].max())[-1])
    for day in sorted({fuller, len(days) - 1}):
        is_read = np.isfinite(values[:, day])
        label = short_date(day_of(days[day]), site.today)
        shown_mm = site.shown_sign(point.item) * values[is_read, day]
        yield Curve(label, x[is_read], shown_mm, MarkRole.READING if day == fuller else MarkRole.SERIES)


def _forecast_marks(
    site: Snapshot, row: Sequence[Point], x: Floats, forecasts: Mapping[int, Forecast]
) -> Iterator[Mark]:
    ahead = [forecasts[member.id] for member in row if member.id in forecasts]
    if not ahead:
        return
    x = x[[member.id in forecasts for member in row]]
    ends_mm = [(forecast.value[-1], forecast.lower[-1], forecast.upper[-1]) for forecast in ahead]
    value, lower, upper = site.shown_sign(row[0].item) * np.array(ends_mm).T
    yield Band("", x, lower, upper)
    yield Curve(forecast_label(ahead[0]), x, value, MarkRole.FORECAST)
