"""The charts of observation points. Settlement runs downward, whichever sign the project gives it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

import numpy as np

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Mark, Role, Spans
from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, Estimates, Forecast, IssuedForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import DAY, Floats, Status, day_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Stage, Weather, carried_forward


def axis_label(item: Item) -> str:
    if item.is_vertical:
        return _("Vertical movement (mm)")
    return _("Change of water level (mm)") if item is Item.WATER_LEVEL else f"{item.label} ({item.unit})"


def history_chart(
    site: Snapshot, point: Point, forecast: Forecast | None = None, more: Sequence[Mark] = ()
) -> Chart:
    """Readings, forecast and control lines, over the works and the rain."""
    sign, (time, total) = site.shown_sign(point.item), site.movement(point.id)
    readings = site.readings_of(point.id)
    excluded = readings[(readings.status == Status.EXCLUDED) & (point.item is not Item.WATER_LEVEL)]
    last_day = day_of(forecast.days[-1]) if forecast else site.last_day
    marks: list[Mark] = [*works_spans(site, point.pit_id, last_day)] if len(time) and last_day else []
    values, unit = np.concatenate([total, forecast.value if forecast else []]), point.item.limit_unit
    now, then = (
        site.limit(point.id, day).total for day in (site.today, max(last_day or site.today, site.today))
    )
    marks += _limit_lines(now, values, point.item, sign, unit, site.settings.yellow_share)
    if then != now:  # it changes within the forecast
        marks += _limit_lines(then, values, point.item, sign, unit, None)
    if forecast:
        marks += forecast_marks(site, point, forecast, _("Forecast"))
    marks.append(Curve(_("Readings"), time, sign * total, Role.READING))
    if len(excluded):
        marks.append(Curve(_("Excluded"), excluded.time, sign * excluded.value, Role.EXCLUDED))
    return Chart(
        f"{point.name} · {site.pits[point.pit_id].name}",
        "",
        axis_label(point.item),
        [*marks, *more],
        time_axis=True,
        y_down=sign < 0,
    )


def forecast_marks(
    site: Snapshot, point: Point, forecast: Forecast, label: str, role: Role = Role.FORECAST
) -> list[Mark]:
    """Joined to the last reading, unless that is old."""
    sign, (time, total) = site.shown_sign(point.item), site.track(point.id)
    start = slice(-1, None) if day_of(time[-1]) == forecast.origin else slice(0)
    x = np.concatenate([time[start], forecast.days])
    value, lower, upper = (
        sign * np.concatenate([total[start], each])
        for each in (forecast.value, forecast.lower, forecast.upper)
    )
    return [
        Band(_("90% band") if role is Role.FORECAST else "", x, lower, upper, role),
        Curve(label, x, value, role),
    ]


def estimated(site: Snapshot, point: Point, estimates: Estimates, label: str) -> Iterator[Mark]:
    sign, read = site.shown_sign(point.item), site.track(point.id).time
    runs = np.split(
        np.arange(len(estimates.days)), np.flatnonzero(np.diff(read.searchsorted(estimates.days))) + 1
    )
    for number, run in enumerate(runs):
        yield Band(
            "", estimates.days[run], sign * estimates.lower[run], sign * estimates.upper[run], Role.ESTIMATE
        )
        yield Curve("" if number else label, estimates.days[run], sign * estimates.value[run], Role.ESTIMATE)


def earlier_forecasts(
    site: Snapshot, point: Point, issued: Sequence[IssuedForecast], label: str, role: Role
) -> Iterator[Mark]:
    """What was forecast a week before each day."""
    found = [
        (each.origin, each.bands_mm[each.point_ids == point.id, -1, 0])
        for each in issued
        if each.origin < site.today
    ]
    found = [
        (origin + timedelta(TRACKED_HORIZONS_DAYS[-1]), values[0]) for origin, values in found if len(values)
    ]
    if found:
        days, values = zip(*found, strict=True)
        yield Curve(
            label,
            np.array(days, "datetime64[D]"),
            site.shown_sign(point.item) * np.array(values, float),
            role,
        )


def crossing_line(crossing: date) -> Line:
    return Line(short_date(crossing), Role.LIMIT, x=np.datetime64(crossing))


def overlay_chart(
    site: Snapshot, points: Sequence[Point], forecasts: Mapping[int, Forecast], title: str = ""
) -> Chart:
    """Several points of one unit. Each forecast takes the colour of the curve before it."""
    first, marks = points[0], list[Mark]()
    is_one_pit = len({point.pit_id for point in points}) == 1
    for point in points:
        (time, total), sign = site.movement(point.id), site.shown_sign(point.item)
        marks.append(
            Curve(
                point.name if is_one_pit else f"{point.name} · {site.pits[point.pit_id].name}",
                time,
                sign * total,
            )
        )
        if point.id in forecasts:
            marks.append(forecast_marks(site, point, forecasts[point.id], "", Role.SERIES_FORECAST)[1])
    bounds = {site.limit(point.id, site.today).total for point in points}
    if len(bounds) == 1:
        totals = np.concatenate([site.movement(point.id).value for point in points])
        marks += _limit_lines(
            bounds.pop(), totals, first.item, site.shown_sign(first.item), first.item.limit_unit, None
        )
    return Chart(
        title or first.item.label,
        "",
        axis_label(first.item),
        marks,
        time_axis=True,
        y_down=site.shown_sign(first.item) < 0,
    )


def rate_chart(site: Snapshot, point: Point) -> Chart:
    sign, time, rates = site.shown_sign(point.item), site.track(point.id).time, site.rates_per_day(point.id)
    unit = _("{unit}/d").format(unit=point.item.limit_unit)
    known = ~np.isnan(rates)
    width = float(np.clip(np.median(np.diff(time) / DAY), 0.15, 1)) * 0.75 if len(time) > 1 else 0.75
    lines = _limit_lines(
        site.limit(point.id, site.today).rate_per_day, rates[known], point.item, sign, unit, None
    )
    return Chart(
        _("Rate"),
        "",
        unit,
        [*lines, Bars("", time[known], sign * rates[known], Role.READING, width)],
        time_axis=True,
        y_down=sign < 0,
    )


def section_of(site: Snapshot, point: Point) -> list[Point]:
    own = point.pit_id, point.item, point.section
    return (
        [
            each
            for each in site.points.values()
            if (each.pit_id, each.item) == own[:2] and each.section == own[2]
        ]
        if point.section
        else []
    )


def trough_chart(site: Snapshot, section: Sequence[Point], forecasts: Mapping[int, Forecast]) -> Chart:
    """Against distance from the wall, or in the order of the names where distances are unknown."""
    is_placed = all(point.distance_m is not None for point in section)
    section = sorted(section, key=lambda point: point.distance_m or 0) if is_placed else section
    x = (
        np.array([point.distance_m for point in section], float)
        if is_placed
        else np.arange(len(section), dtype=float)
    )
    sign, (days, values) = site.shown_sign(section[0].item), site.daily(point.id for point in section)
    marks: list[Mark] = []
    if len(days):
        marks += _limit_lines(
            site.limit(section[0].id, site.today).total, values[:, -1], section[0].item, sign, "mm", None
        )
        # While a survey is only partly entered, the last fuller one stays in view.
        counts = (~np.isnan(values)).sum(axis=0)
        fuller = int(np.flatnonzero(2 * counts > counts[-30:].max())[-1])
        for day in sorted({fuller, len(days) - 1}):
            is_read, role = ~np.isnan(values[:, day]), Role.READING if day == fuller else Role.SERIES
            marks.append(
                Curve(
                    short_date(day_of(days[day]), site.today), x[is_read], sign * values[is_read, day], role
                )
            )
    if ahead := [
        (place, forecasts[point.id]) for place, point in zip(x, section, strict=True) if point.id in forecasts
    ]:
        places = np.array([place for place, _each in ahead])
        value, lower, upper = (
            sign * np.array([(each.value[-1], each.lower[-1], each.upper[-1]) for _place, each in ahead]).T
        )
        label = _("Forecast for {day}").format(day=short_date(day_of(ahead[0][1].days[-1])))
        marks = [Band("", places, lower, upper), *marks, Curve(label, places, value, Role.FORECAST)]
    names = () if is_placed else [point.name.removeprefix(point.section).lstrip("-_. ") for point in section]
    title = _("Section {name}").format(name=section[0].section)
    return Chart(
        title, _("From the wall (m)") if is_placed else "", "mm", marks, y_down=sign < 0, categories=names
    )


def deflection_chart(site: Snapshot, point: Point) -> Chart:
    """The latest profile, and those of a week and a month before."""
    readings = site.readings_of(point.id)
    readings = readings[(readings.status == Status.OK) & ~np.isnan(readings.depth_m)]
    times, marks = np.unique(readings.time), list[Mark]()
    rows = (
        {max(int(times.searchsorted(times[-1] - back * DAY, "right")) - 1, 0) for back in (30, 7, 0)}
        if len(times)
        else set()
    )
    for row in sorted(rows):
        profile = readings[readings.time == times[row]]
        marks.append(
            Curve(
                short_date(day_of(times[row])),
                profile.value,
                profile.depth_m,
                Role.READING if row == len(times) - 1 else Role.SERIES,
            )
        )
    if (limit := site.limit(point.id, site.today).total).is_set:
        marks.append(Line(f"{limit.above:g} mm", Role.LIMIT, x=limit.above))
    return Chart(
        f"{point.name} · {Item.WALL_DEFLECTION.label}",
        _("Into the pit (mm)"),
        _("Depth (m)"),
        marks,
        y_down=True,
    )


def works_spans(site: Snapshot, pit_id: int, last_day: date) -> Iterator[Spans]:
    """A log row describes the works up to its day's reading, so its span ends on that day."""
    rows = carried_forward([row for row in site.log.get(pit_id, ()) if row.day <= last_day])
    if not rows:
        return
    days = np.array([row.day for row in rows], "datetime64[D]")
    is_digging = np.diff(np.array([row.excavation_depth_m for row in rows], float), prepend=np.nan) > 0
    is_striking = np.array([row.brace_removal is Stage.ONGOING for row in rows])
    is_wet = np.array([row.weather is Weather.RAINY for row in rows])
    for label, role, chosen, starts, ends in (
        (_("Digging"), Role.DIGGING, is_digging, np.roll(days, 1), days),
        (_("Strut removal"), Role.STRIKING, is_striking, days - DAY, np.append(days[1:] - DAY, days[-1])),
        (_("Rain"), Role.RAIN, is_wet, days - DAY, days),
    ):
        if chosen.any():
            yield Spans(label, starts[chosen], ends[chosen], role)


def _limit_lines(
    bounds: Bounds, values: Floats, item: Item, sign: int, unit: str, warning_share: float | None
) -> Iterator[Line]:
    """On the side where the values lie, and on the other if they come near it. Settlement always has its own."""
    low, high = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)
    main = 1 if high > -low and not item.is_settlement else -1
    for side, limit, reach in ((-1, bounds.below, -low), (1, bounds.above, high)):
        if limit < np.inf and (side == main or reach > limit / 2):
            is_cramped = max(high, -low) > 3 * limit  # the lines lie close together, and one label serves
            label = (
                ""
                if is_cramped and side != main
                else _("Limit {limit:g} {unit}").format(limit=limit, unit=unit)
            )
            yield Line(label, Role.LIMIT, y=sign * side * limit)
            if warning_share and not is_cramped:
                yield Line(f"{warning_share:.0%}", Role.WARNING, y=sign * side * limit * warning_share)
