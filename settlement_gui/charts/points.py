"""The charts of one point. Settlement runs downward, whichever sign the project gives it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

import numpy as np

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Mark, MarkRole, Spans
from settlement_gui.charts.levels import rate_lines, shared_lines, total_lines
from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, Estimates, Forecast, IssuedForecast
from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.profile_ahead import profile_ahead
from settlement_gui.domain.programme import Activity, programme_of
from settlement_gui.domain.readings import DAY, Floats, Readings, Status, day_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Weather

_PROFILES_DAYS_BACK = (30, 7, 0)  # from a hole's latest survey
_BAR_SHARE = 0.75  # of the usual time between readings


def axis_label(item: Item) -> str:
    if item.is_vertical:
        return _("Vertical movement (mm)")
    return _("Change of water level (mm)") if item.is_limited_by_change else f"{item.label} ({item.unit})"


def history_chart(
    site: Snapshot, point: Point, forecast: Forecast | None = None, more: Sequence[Mark] = ()
) -> Chart:
    """Readings, forecast and trigger levels, over the works and the rain."""
    sign = site.shown_sign(point.item)
    time, total = site.movement(point.id)
    last_day = day_of(forecast.days[-1]) if forecast else site.last_day
    marks: list[Mark] = []
    if len(time) and last_day:
        marks += works_spans(site, point.pit_id, last_day)
    values = np.concatenate([total, forecast.movement.value if forecast else []])
    lines = total_lines(site, point, values)
    # A limit that changes within the forecast is drawn as it will be, too.
    later_lines = total_lines(site, point, values, max(last_day or site.today, site.today))
    marks += [*lines, *(line for line in later_lines if line.role is MarkRole.LIMIT and line not in lines)]
    if forecast:
        marks += forecast_marks(site, point, forecast, _("Forecast"))
    marks.append(Curve(_("Readings"), time, sign * total, MarkRole.READING))
    readings = site.readings_of(point.id)
    if len(excluded := readings[readings.status == Status.EXCLUDED]):
        marks.append(
            Curve(_("Excluded"), excluded.time, _shown(site, point, excluded.value), MarkRole.EXCLUDED)
        )
    title = f"{point.name} · {site.pits[point.pit_id].name}"
    unit = _("Change (mm)") if point.item.is_limited_by_change else point.item.unit
    return Chart(title, "", unit, [*marks, *more], time_axis=True, y_down=sign < 0)


def forecast_marks(
    site: Snapshot, point: Point, forecast: Forecast, label: str, role: MarkRole = MarkRole.FORECAST
) -> list[Mark]:
    """Its band and its curve, joined to the last reading unless that is old."""
    sign = site.shown_sign(point.item)
    time, total = site.movement(point.id)
    ahead = forecast.movement
    joint = slice(-1, None) if day_of(time[-1]) == forecast.origin else slice(0)
    x = np.concatenate([time[joint], forecast.days])
    value, lower, upper = (
        sign * np.append(total[joint], edge) for edge in (ahead.value, ahead.lower, ahead.upper)
    )
    return [
        Band(_("90% band") if role is MarkRole.FORECAST else "", x, lower, upper, role),
        Curve(label, x, value, role),
    ]


def estimated(site: Snapshot, point: Point, estimates: Estimates, label: str) -> Iterator[Mark]:
    """A band and a curve for each gap."""
    sign = site.shown_sign(point.item)
    gap_of_day = site.track(point.id).time.searchsorted(estimates.days)
    for number, gap in enumerate(np.unique(gap_of_day)):
        is_in_gap = gap_of_day == gap
        days = estimates.days[is_in_gap]
        yield Band(
            "", days, sign * estimates.lower[is_in_gap], sign * estimates.upper[is_in_gap], MarkRole.ESTIMATE
        )
        yield Curve("" if number else label, days, sign * estimates.value[is_in_gap], MarkRole.ESTIMATE)


def earlier_forecasts(
    site: Snapshot, point: Point, issued: Sequence[IssuedForecast], label: str, role: MarkRole
) -> Iterator[Mark]:
    """What was forecast a week before each day."""
    by_day = {
        forecast.origin + timedelta(TRACKED_HORIZONS_DAYS[-1]): value
        for forecast in issued
        if forecast.origin < site.today
        for value in forecast.bands_mm[forecast.point_ids == point.id, -1, 0].tolist()
    }
    if by_day:
        values = _shown(site, point, np.array(list(by_day.values())))
        yield Curve(label, np.array(list(by_day), "datetime64[D]"), values, role)


def crossing_line(crossing: date) -> Line:
    return Line(short_date(crossing), MarkRole.FORECAST, x=np.datetime64(crossing))


def series_marks(site: Snapshot, point: Point, label: str, forecast: Forecast | None) -> list[Mark]:
    """One of several points on a chart. Its forecast takes its colour, and has no band."""
    time, total = site.movement(point.id)
    marks: list[Mark] = [Curve(label, time, site.shown_sign(point.item) * total)]
    if forecast and len(time):
        _band, curve = forecast_marks(site, point, forecast, "", MarkRole.SERIES_FORECAST)
        marks.append(curve)
    return marks


def overlay_chart(
    site: Snapshot, points: Sequence[Point], forecasts: Mapping[int, Forecast], title: str = ""
) -> Chart:
    """Several points of one item, with their control value if they share it."""
    item = points[0].item
    is_one_pit = len({point.pit_id for point in points}) == 1
    marks: list[Mark] = []
    for point in points:
        name = point.name if is_one_pit else f"{point.name} · {site.pits[point.pit_id].name}"
        marks += series_marks(site, point, name, forecasts.get(point.id))
    marks += [line for line in shared_lines(site, points) if line.role is MarkRole.LIMIT]
    return Chart(
        title or item.label, "", axis_label(item), marks, time_axis=True, y_down=site.shown_sign(item) < 0
    )


def rate_chart(site: Snapshot, point: Point) -> Chart:
    sign = site.shown_sign(point.item)
    time = site.track(point.id).time
    rates = site.rates_per_day(point.id)
    is_known = ~np.isnan(rates)
    interval_days = float(np.median(np.diff(time) / DAY)) if len(time) > 1 else 1.0
    width_days = _BAR_SHARE * min(interval_days, 1)
    bars = Bars("", time[is_known], sign * rates[is_known], MarkRole.READING, width_days)
    unit = _("{unit}/d").format(unit=point.item.limit_unit)
    return Chart(
        _("Rate"),
        "",
        unit,
        [*rate_lines(site, point, rates[is_known]), bars],
        time_axis=True,
        y_down=sign < 0,
    )


def surveys_back(site: Snapshot, hole: Point, days_back: Sequence[int]) -> list[Readings]:
    """Its profiles as they stood so many days before its latest, or else its first. Each comes once, in order."""
    readings = site.readings_of(hole.id)
    readings = readings[(readings.status == Status.OK) & ~np.isnan(readings.depth_m)]
    times = np.unique(readings.time)
    if not len(times):
        return []
    latest_by = times.searchsorted(times[-1] - np.array(days_back) * DAY, "right") - 1
    return [readings[readings.time == time] for time in times[np.unique(latest_by.clip(0))]]


def deflection_chart(site: Snapshot, point: Point, forecast: Forecast | None = None) -> Chart:
    """The latest profile, those of a week and a month before, and for an inclinometer the one ahead."""
    sign = site.shown_sign(point.item)
    surveys = surveys_back(site, point, _PROFILES_DAYS_BACK)
    marks: list[Mark] = []
    for survey in surveys:
        role = MarkRole.READING if survey is surveys[-1] else MarkRole.SERIES
        marks.append(
            Curve(short_date(day_of(survey.time[0]), site.today), sign * survey.value, survey.depth_m, role)
        )
    if forecast and (ahead := profile_ahead(site, point, forecast)):
        marks.append(Curve(forecast_label(forecast), ahead.value_mm, ahead.depth_m, MarkRole.FORECAST))
    values = np.concatenate([[], *(survey.value for survey in surveys)])
    marks += [line for line in total_lines(site, point, values, across=True) if line.role is MarkRole.LIMIT]
    axis = _("Vertical movement (mm)") if point.item.is_vertical else _("Into the pit (mm)")
    return Chart(f"{point.name} · {point.item.label}", axis, _("Depth (m)"), marks, y_down=True)


def forecast_label(forecast: Forecast) -> str:
    return _("{day}, forecast").format(day=short_date(day_of(forecast.days[-1])))


def works_spans(site: Snapshot, pit_id: int, last_day: date) -> Iterator[Spans]:
    """A day's works come before its reading, so each stretch starts on the eve of its first day."""
    spans = [span for span in programme_of(site, pit_id) if span.start <= last_day]
    stretches = {
        (activity.label, role): [
            (span.start, min(span.end, last_day)) for span in spans if span.activity is activity
        ]
        for activity, role in ((Activity.DIG, MarkRole.DIGGING), (Activity.BRACE_REMOVAL, MarkRole.STRIKING))
    }
    wet_days = [
        row.day for row in site.log.get(pit_id, ()) if row.weather is Weather.RAINY and row.day <= last_day
    ]
    stretches[_("Rain"), MarkRole.RAIN] = [(day, day) for day in wet_days]
    for (label, role), days in stretches.items():
        if days:
            starts, ends = np.array(days, "datetime64[D]").T
            yield Spans(label, starts - DAY, ends, role)


def _shown(site: Snapshot, point: Point, values: Floats) -> Floats:
    """From the stored unit and sign to the chart's."""
    if point.item.is_limited_by_change:
        return (values - site.datum(point.id)) * MM_PER_M
    return site.shown_sign(point.item) * values
