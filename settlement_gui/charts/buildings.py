"""Each structure's movement and likely damage, now and as forecast, in tables and charts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from settlement_gui.charts.chart import Chart, Curve, Line, Mark, MarkRole
from settlement_gui.domain.building import ASSUMED_HEIGHT_M, Building, Category, Construction
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.geometry.damage import SCREEN_MM, SCREEN_SLOPE
from settlement_gui.geometry.facades import (
    FacadeProfile,
    facades_of,
    forecast_profile,
    measured_profile,
    run_of,
    worst_category,
)

_STRAIN_DECIMALS = 3
_FLATTEST = 10_000  # a millimetre in ten metres: a finer ratio is lost in a survey's noise


class FacadeOutlook(NamedTuple):
    """One façade."""

    now: FacadeProfile
    ahead: FacadeProfile | None


def building_of(site: Snapshot, points: Sequence[Point]) -> Building | None:
    """What is known of the building that these points are on. None for a pipeline, road or tunnel."""
    first = next((point for point in points if point.item is Item.BUILDING), None)
    if first is None:
        return None
    stored = (
        known
        for known in site.records(Building)
        if (known.pit_id, known.name) == (first.pit_id, first.structure)
    )
    return next(stored, Building(first.pit_id, first.structure))


def facade_outlooks(
    site: Snapshot, points: Sequence[Point], forecasts: Mapping[int, Forecast]
) -> list[FacadeOutlook]:
    """Of one named structure, the worst first."""
    building = building_of(site, points)
    item = Item.BUILDING if building else points[0].item  # a ground point may carry a structure's name too
    points = [point for point in points if point.item is item and point.id not in site.replaced]
    outlooks = []
    for facade in facades_of(points) if building else run_of(points):
        if now := measured_profile(site, facade, building):
            outlooks.append(FacadeOutlook(now, forecast_profile(site, now, building, forecasts)))
    return sorted(outlooks, key=lambda outlook: outlook.now.severity, reverse=True)


def one_in(ratio: float | None) -> str:
    """As 1:n, with n rounded down so that it never looks better than it is."""
    if ratio is None:
        return ""
    return f"1:{int(round(1 / ratio, 6))}" if ratio * _FLATTEST > 1 else f"<1:{_FLATTEST}"


def _dated_name(site: Snapshot, profile: FacadeProfile) -> str:
    """With the day of its survey, if that is not the site's latest."""
    if profile.day == site.last_day:
        return profile.facade.name
    return f"{profile.facade.name} ({short_date(profile.day, site.today)})"


def _category_text(category: Category | None) -> str:
    return category.label if category else ""


def _ratios(profile: FacadeProfile) -> list[str]:
    return [one_in(ratio) for ratio in (profile.tilt, profile.angular_distortion, profile.deflection_ratio)]


def _measure_headings() -> list[str]:
    return [_("Tilt"), _("Angular\ndistortion"), _("Deflection\nratio"), _("Damage")]


def facade_table(site: Snapshot, title: str, outlooks: Sequence[FacadeOutlook]) -> Table:
    """Each façade as measured, and under it as forecast."""
    rows: list[list[Value]] = []
    for outlook in outlooks:
        is_building = outlook.now.facade.points[0].item is Item.BUILDING
        for profile in filter(None, outlook):
            day = short_date(profile.day, site.today)
            if profile is outlook.ahead:
                day = _("{day}, forecast").format(day=day)
            damage = _category_text(profile.category) or (_("Needs three points") if is_building else "")
            rows.append([profile.facade.name, day, *_ratios(profile), damage])
    return Table(title, [_("Façade"), _("Day"), *_measure_headings()], rows)


def profile_text(profile: FacadeProfile) -> str:
    """Its measures in a sentence."""
    is_hogging = profile.span and profile.span.is_hogging
    parts = {
        _("tilt {ratio}"): profile.tilt,
        _("angular distortion {ratio}"): profile.angular_distortion,
        _("hogging {ratio}") if is_hogging else _("sagging {ratio}"): profile.deflection_ratio,
    }
    return ", ".join(text.format(ratio=one_in(value)) for text, value in parts.items() if value is not None)


def assumptions(building: Building, outlooks: Sequence[FacadeOutlook]) -> list[str]:
    """What the categories rest on, to be shown wherever they are."""
    profiles = [outlook.now for outlook in outlooks]
    if not profiles:
        return [_("A damage category needs the points' positions, and two points read on one day.")]
    construction = (building.construction or Construction.MASONRY).label
    height_m = building.height_m or ASSUMED_HEIGHT_M
    is_entered = building.height_m and building.construction
    message = (
        _("{construction}, {height:g} m high.")
        if is_entered
        else _("Assumed: {construction}, {height:g} m high.")
    )
    notes = [message.format(construction=construction, height=height_m)]
    stretches = [profile.horizontal_strain for profile in profiles if profile.horizontal_strain is not None]
    if stretches:
        notes.append(_("Horizontal strain is up to {strain:.3%}.").format(strain=max(stretches)))
    if len(stretches) < len(profiles):
        notes.append(_("Where horizontal strain is not known it is taken as zero, which understates damage."))
    if any(profile.is_screened for profile in profiles):
        message = _("Under {movement:g} mm and a slope of {slope}, damage is taken as negligible.")
        notes.append(message.format(movement=SCREEN_MM, slope=one_in(SCREEN_SLOPE)))
    if any(profile.category is None for profile in profiles):
        notes.append(_("A façade with only two points shows no bending, so it has no category."))
    return notes


def profile_chart(site: Snapshot, outlook: FacadeOutlook) -> Chart:
    now, ahead = outlook
    sign = site.shown_sign(now.facade.points[0].item)
    ends = [0, -1]
    studs = zip(now.facade.points, now.facade.along_m.tolist(), strict=True)
    marks: list[Mark] = [Line(point.name, MarkRole.STATION, x=along_m) for point, along_m in studs]
    if len(now.along_m) > 2:
        marks.append(
            Curve(_("Rigid tilt"), now.along_m[ends], sign * now.movement_mm[ends], MarkRole.BASELINE)
        )
    if ahead:
        label = _("Forecast for {day}").format(day=short_date(ahead.day))
        marks.append(Curve(label, ahead.along_m, sign * ahead.movement_mm, MarkRole.FORECAST))
    marks.append(
        Curve(short_date(now.day, site.today), now.along_m, sign * now.movement_mm, MarkRole.READING)
    )
    along = _("From {name} (m)").format(name=now.facade.points[0].name)
    title = now.facade.name
    if now.strain is not None:
        title += " · " + _("tensile strain {strain:.3%}").format(strain=now.strain)
    return Chart(title, along, _("Vertical (mm)"), marks, y_down=sign < 0)


def damage_table(
    site: Snapshot, forecasts: Mapping[int, Forecast], pit_ids: Collection[int] = ()
) -> tuple[Table, list[str]]:
    """Each building's worst façade, the worst first, and what the categories rest on. It may have no rows."""
    ranked: list[tuple[tuple[float, float], list[Value]]] = []
    names_by_note = defaultdict(list)
    for (pit_id, name), points in site.structures.items():
        building = building_of(site, points)
        if building is None or (pit_ids and pit_id not in pit_ids):
            continue
        outlooks = facade_outlooks(site, points, forecasts)
        if outlooks:
            now = outlooks[0].now
            strain_percent = None if now.strain is None else 100 * now.strain
            labels = map(_category_text, categories(outlooks))
            ranked.append(
                (now.severity, [name, _dated_name(site, now), strain_percent, *_ratios(now), *labels])
            )
            for note in assumptions(building, outlooks):
                names_by_note[note].append(name)
    rows = [row for _severity, row in sorted(ranked, key=lambda pair: pair[0], reverse=True)]
    days = _("In {days} days").format(days=site.settings.horizon_days)
    headings = [_("Structure"), _("Façade"), _("Strain\n(%)"), *_measure_headings(), days]
    notes = [
        note if len(names) == len(rows) else _("{label}: {text}").format(label=", ".join(names), text=note)
        for note, names in names_by_note.items()
    ]
    return Table(_("Building damage"), headings, rows, _STRAIN_DECIMALS), notes


def categories(outlooks: Sequence[FacadeOutlook]) -> tuple[Category | None, Category | None]:
    """The building's, now and as forecast. There is none ahead unless every damaged façade has a forecast."""
    now = worst_category(outlook.now for outlook in outlooks)
    if any(outlook.now.severity[0] > 0 and not outlook.ahead for outlook in outlooks):
        return now, None
    return now, worst_category(outlook.ahead for outlook in outlooks if outlook.ahead)
