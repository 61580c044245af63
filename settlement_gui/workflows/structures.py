"""Buildings, pipelines, roads and tunnels: how each stands, now and as forecast."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.pairs import Pair, PairedReadings
from settlement_gui.alerts.uneven import structure_limit
from settlement_gui.charts.buildings import assumptions, building_of, categories, facade_outlooks
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value

COLUMNS = (
    "structure",
    "settlement_mm",
    "differential_mm",
    "tilt",
    "angular_distortion",
    "deflection_ratio",
    "category",
    "pit",
    "facade",
    "date",
    "strain",
    "assumptions",
)
_RATIO_DECIMALS = 7


class Structure(NamedTuple):
    name: str
    pit_id: int
    points: list[Point]
    is_named: bool  # unnamed points may belong to different buildings, so nothing is worked out between them


def structures(site: Snapshot) -> list[Structure]:
    loose = defaultdict(list)
    for point in site.settlement_points:
        if not point.structure and point.item is not Item.GROUND:
            loose[point.pit_id, point.item].append(point)
    named = [Structure(name, pit_id, points, True) for (pit_id, name), points in site.structures.items()]
    return named + [Structure(item.label, pit_id, points, False) for (pit_id, item), points in loose.items()]


def _latest_mm(site: Snapshot, points: Sequence[Point]) -> dict[Point, float]:
    tracks = {point: site.track(point.id) for point in points if point.id not in site.replaced}
    return {point: float(track.value[-1]) for point, track in tracks.items() if len(track.value)}


def structure_table(site: Snapshot, structure: Structure, forecasts: Mapping[int, Forecast]) -> Table:
    """What control values apply to."""
    ahead_mm = {
        point: float(forecasts[point.id].value[-1]) for point in structure.points if point.id in forecasts
    }
    rows = [*_extreme_rows(site, structure, ahead_mm), *_pair_rows(site, structure, ahead_mm)]
    days = _("In {days} days").format(days=site.settings.horizon_days)
    return Table(structure.name, [_("Measure"), _("Where"), _("Now"), days, _("Control value")], rows)


def _extreme_rows(
    site: Snapshot, structure: Structure, ahead_mm: Mapping[Point, float]
) -> Iterator[list[Value]]:
    """Settlement and heave are told apart, so that a point that rose is never the greatest settlement."""
    latest_mm = _latest_mm(site, structure.points)
    if not latest_mm:
        return
    sign = site.shown_sign(structure.points[0].item)
    days = {point: site.last_read(point.id) or site.today for point in latest_mm}
    for text, way in ((_("Greatest settlement (mm)"), -1), (_("Greatest heave (mm)"), 1)):
        point = max(latest_mm, key=lambda point: way * latest_mm[point])
        if way * latest_mm[point] <= 0:
            continue
        where = point.name
        if days[point] < max(days.values()):
            where += f" ({short_date(days[point], site.today)})"
        forecast_mm = (
            sign * way * max(0.0, *(way * value for value in ahead_mm.values())) if ahead_mm else None
        )
        limit_mm = site.limit(point.id, site.today).total.facing(way)
        yield [text, where, sign * latest_mm[point], forecast_mm, limit_mm if limit_mm < np.inf else None]


def _latest_pair(surveys: PairedReadings, rule: Rule) -> Pair | None:
    """The worst, with each pair as it was last read. An earlier survey of the same day does not count."""
    pairs = [
        Pair(amount, lower, higher)
        for row, lower in enumerate(surveys.points)
        for higher, amount in zip(
            surveys.points, surveys.compared(rule, row).above[:, -1].tolist(), strict=True
        )
        if amount >= 0
    ]
    return max(pairs, key=lambda pair: pair.amount, default=None)


def _pair_rows(
    site: Snapshot, structure: Structure, ahead_mm: Mapping[Point, float]
) -> Iterator[list[Value]]:
    now = PairedReadings.of(site, structure.points)
    column_mm = np.reshape(list(ahead_mm.values()), (-1, 1))
    then = PairedReadings(list(ahead_mm), np.zeros(1, "datetime64[s]"), column_mm, np.isfinite(column_mm))
    for rule, text in ((Rule.DIFFERENTIAL, _("Differential settlement (mm)")), (Rule.TILT, _("Tilt (mm/m)"))):
        if pair := _latest_pair(now, rule):
            limit = structure_limit(site, rule, pair.lower, site.today)
            later = _latest_pair(then, rule)
            where = f"{pair.lower.name} – {pair.higher.name}"
            shown_limit = limit if structure.is_named and limit < np.inf else None
            yield [text, where, pair.amount, later.amount if later else None, shown_limit]
        elif len(structure.points) > 1 and rule is Rule.TILT:
            yield [text, _("Needs the points' positions"), None, None, None]


def building_rows(site: Snapshot) -> Iterator[list[Value]]:
    """For COLUMNS: each named building's worst façade. Settlement is positive, and what is not known is blank."""
    for (pit_id, name), named in site.structures.items():
        building = building_of(site, named)
        points = [point for point in named if point.item is Item.BUILDING]
        latest_mm = _latest_mm(site, points)
        if building is None or not latest_mm:
            continue
        pair = _latest_pair(PairedReadings.of(site, points), Rule.DIFFERENTIAL)
        outlooks = facade_outlooks(site, points, {})
        row: dict[str, Value] = {
            "structure": name,
            "settlement_mm": round(max(0.0, -min(latest_mm.values())), 2),
            "differential_mm": round(pair.amount, 2) if pair else None,
            "pit": site.pits[pit_id].name,
            "assumptions": " ".join(assumptions(building, outlooks)),
        }
        if outlooks:
            worst = outlooks[0].now
            ratios = {
                "tilt": worst.tilt,
                "angular_distortion": worst.angular_distortion,
                "deflection_ratio": worst.deflection_ratio,
                "strain": worst.strain,
            }
            row |= {
                column: round(ratio, _RATIO_DECIMALS) for column, ratio in ratios.items() if ratio is not None
            }
            row |= {"facade": worst.facade.name, "date": worst.day}
            category, _ahead = categories(outlooks)
            row["category"] = category.rank if category else None
        yield [row.get(column) for column in COLUMNS]
