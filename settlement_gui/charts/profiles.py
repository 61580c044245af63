"""The charts beside a point's history: the trough of its section, or its profile down a hole."""

from collections.abc import Mapping

import numpy as np

from settlement_gui.charts.chart import Band, Chart, Curve, Mark, Role
from settlement_gui.charts.levels import total_lines
from settlement_gui.charts.points import deflection_chart, forecast_label
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import day_of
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
    if not section or len(section.row) < 2:
        return None
    positions = site_geometry(site).positions
    x = np.array(
        [positions[own.id].distance_m if own.id in positions else None for own in section.row], float
    )
    is_placed = not np.isnan(x).any()
    if not is_placed:
        x = np.arange(len(x), dtype=float)
    sign = site.shown_sign(point.item)
    days, values = site.daily(own.id for own in section.row)
    marks: list[Mark] = []
    if len(days):
        marks += [line for line in total_lines(site, point, values[:, -1]) if line.role is Role.LIMIT]
        # While a survey is only partly entered, the last fuller one stays in view.
        counts = (~np.isnan(values)).sum(axis=0)
        fuller = int(np.flatnonzero(2 * counts > counts[-_RECENT_DAYS:].max())[-1])
        for day in sorted({fuller, len(days) - 1}):
            is_read = ~np.isnan(values[:, day])
            role = Role.READING if day == fuller else Role.SERIES
            marks.append(
                Curve(
                    short_date(day_of(days[day]), site.today), x[is_read], sign * values[is_read, day], role
                )
            )
    if ahead := [forecasts[own.id] for own in section.row if own.id in forecasts]:
        places = x[[own.id in forecasts for own in section.row]]
        value, lower, upper = (
            sign * np.array([(own.value[-1], own.lower[-1], own.upper[-1]) for own in ahead]).T
        )
        marks = [
            Band("", places, lower, upper),
            *marks,
            Curve(forecast_label(ahead[0]), places, value, Role.FORECAST),
        ]
    title = _("Section {name}").format(name=section.name)
    if is_placed:
        return Chart(title, _("From the wall (m)"), "mm", marks, y_down=sign < 0)
    names = [own.name.removeprefix(own.section).lstrip("-_. ") for own in section.row]
    return Chart(title, "", "mm", marks, y_down=sign < 0, categories=names)
