"""Each structure's movement and likely damage, now and as forecast, in tables and charts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from settlement_gui.charts.chart import Chart, Curve, Mark, Role
from settlement_gui.domain.building import ASSUMED_HEIGHT_M, Building, Construction
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.geometry.damage import SCREEN_MM, SCREEN_SLOPE
from settlement_gui.geometry.facades import Profile, facades_of, forecast_profile, measured_profile, run_of

_STRAIN_DECIMALS = 3
_FLATTEST = 10_000  # a millimetre in ten metres: a finer ratio is lost in a survey's noise


class FacadeOutlook(NamedTuple):
    """One façade."""

    now: Profile
    ahead: Profile | None


def building_of(site: Snapshot, points: Sequence[Point]) -> Building | None:
    """What is known of the building that these points are on. None for a pipeline, road or tunnel."""
    first = points[0]
    if first.item is not Item.BUILDING:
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
    points = [point for point in points if point.id not in site.replaced]
    outlooks = []
    for facade in facades_of(points) if building else run_of(points):
        if now := measured_profile(site, facade, building):
            outlooks.append(FacadeOutlook(now, forecast_profile(site, facade, building, forecasts)))
    return sorted(outlooks, key=lambda outlook: outlook.now.severity, reverse=True)


def one_in(ratio: float | None) -> str:
    """As 1:n, with n rounded down so that it never looks better than it is."""
    if ratio is None:
        return ""
    return f"1:{int(round(1 / ratio, 6))}" if ratio * _FLATTEST > 1 else f"<1:{_FLATTEST}"


def _dated_name(site: Snapshot, profile: Profile) -> str:
    """With the day of its survey, if that is not the site's latest."""
    if profile.day == site.last_day:
        return profile.facade.name
    return f"{profile.facade.name} ({short_date(profile.day, site.today)})"


def _category_text(profile: Profile | None) -> str:
    return profile.category.label if profile and profile.category else ""


def _measures(profile: Profile) -> list[Value]:
    return [
        *map(one_in, (profile.tilt, profile.angular_distortion, profile.deflection_ratio)),
        _category_text(profile),
    ]


def _measure_headings(site: Snapshot) -> list[str]:
    days = _("In {days} days").format(days=site.settings.horizon_days)
    return [_("Tilt"), _("Angular\ndistortion"), _("Deflection\nratio"), _("Damage"), days]


def facade_table(site: Snapshot, title: str, outlooks: Sequence[FacadeOutlook]) -> Table:
    rows: list[list[Value]] = [
        [_dated_name(site, now), *_measures(now), _category_text(ahead)] for now, ahead in outlooks
    ]
    return Table(title, [_("Façade"), *_measure_headings(site)], rows)


def profile_text(profile: Profile) -> str:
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
    marks: list[Mark] = []
    if len(now.along_m) > 2:
        marks.append(Curve(_("Rigid tilt"), now.along_m[ends], sign * now.movement_mm[ends], Role.BASELINE))
    if ahead:
        label = _("Forecast for {day}").format(day=short_date(ahead.day))
        marks.append(Curve(label, ahead.along_m, sign * ahead.movement_mm, Role.FORECAST))
    marks.append(Curve(short_date(now.day, site.today), now.along_m, sign * now.movement_mm, Role.READING))
    along = _("From {name} (m)").format(name=now.facade.points[0].name)
    title = now.facade.name
    if now.strain is not None:
        title += " · " + _("tensile strain {strain:.3%}").format(strain=now.strain)
    return Chart(title, along, _("Vertical (mm)"), marks, y_down=sign < 0)


def damage_table(
    site: Snapshot, forecasts: Mapping[int, Forecast], pit_ids: Collection[int] = ()
) -> tuple[Table, list[str]]:
    """For a report: each building's worst façade, and what the categories rest on. It has no rows if there is none."""
    rows: list[list[Value]] = []
    names_by_note = defaultdict(list)
    for (pit_id, name), points in site.structures.items():
        building = building_of(site, points)
        if building is None or (pit_ids and pit_id not in pit_ids):
            continue
        outlooks = facade_outlooks(site, points, forecasts)
        if outlooks:
            now = outlooks[0].now
            strain_percent = None if now.strain is None else 100 * now.strain
            later = _category_text(worst_ahead(outlooks))
            rows.append([name, _dated_name(site, now), strain_percent, *_measures(now), later])
            for note in assumptions(building, outlooks):
                names_by_note[note].append(name)
    headings = [_("Structure"), _("Façade"), _("Strain\n(%)"), *_measure_headings(site)]
    notes = [
        note if len(names) == len(rows) else _("{label}: {text}").format(label=", ".join(names), text=note)
        for note, names in names_by_note.items()
    ]
    return Table(_("Building damage"), headings, rows, _STRAIN_DECIMALS), notes


def worst_ahead(outlooks: Sequence[FacadeOutlook]) -> Profile | None:
    """It need not be the façade that is worst now."""
    ahead = [outlook.ahead for outlook in outlooks if outlook.ahead]
    return max(ahead, key=lambda profile: profile.severity, default=None)
