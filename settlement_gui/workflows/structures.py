"""Buildings and pipelines: how each stands, now and as forecast."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.uneven import Surveys, structure_limit
from settlement_gui.charts.chart import Chart, Curve
from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import day_of
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.importing.training_pairs import read_pairs
from settlement_gui.prediction.options import IndirectSettings, Split

_PAIRS = "pairs/"


class Structure(NamedTuple):
    name: str
    pit_id: int
    points: list[Point]  # none, for one that is known only from a numerical simulation
    is_named: bool  # unnamed points may belong to different buildings, so they raise no alert between them


def structures(site: Snapshot) -> list[Structure]:
    loose = defaultdict(list)
    for point in site.settlement_points:
        if not point.structure and point.item is not Item.GROUND:
            loose[point.pit_id, point.item].append(point)
    named = [Structure(name, pit_id, points, True) for (pit_id, name), points in site.structures.items()]
    simulated = (name.split("/", 2)[1:] for name in site.stored if name.startswith(_PAIRS))
    named += [
        Structure(name, int(pit_id), [], True) for pit_id, name in simulated if int(pit_id) in site.pits
    ]
    return named + [Structure(item.label, pit_id, points, False) for (pit_id, item), points in loose.items()]


def structure_table(site: Snapshot, structure: Structure, forecasts: Mapping[int, Forecast]) -> Table:
    sign, points = site.shown_sign(structure.points[0].item), structure.points
    last = {point: float(track.value[-1]) for point in points if len((track := site.track(point.id)).value)}
    ahead = {point: float(forecasts[point.id].value[-1]) for point in points if point.id in forecasts}
    rows: list[list[Value]] = []
    if last:
        worst = max(last, key=lambda point: abs(last[point]))
        limit = site.limit(worst.id, site.today).total.facing(last[worst])
        read_on, *days = (day_of(site.track(point.id).time[-1]) for point in (worst, *last))
        forecast_mm = sign * max(ahead.values(), key=abs) if ahead else None
        rows.append(
            [
                _("Greatest settlement (mm)"),
                worst.name if read_on == max(days) else f"{worst.name} ({short_date(read_on, site.today)})",
                sign * last[worst],
                forecast_mm,
                limit if limit < np.inf else None,
            ]
        )
    now = Surveys.of(site, points)
    ahead_mm = np.reshape(list(ahead.values()), (-1, 1))
    then = Surveys(list(ahead), np.zeros(1, "datetime64[s]"), ahead_mm, np.isfinite(ahead_mm))
    for rule, label in (
        (Rule.DIFFERENTIAL, _("Differential settlement (mm)")),
        (Rule.TILT, _("Tilt (mm/m)")),
    ):
        if worst_pair := now.worst(rule):
            amount, lower, higher = worst_pair
            limit, later = structure_limit(site, rule, lower, site.today), then.worst(rule)
            shown_limit = limit if structure.is_named and limit < np.inf else None
            rows.append(
                [label, f"{lower.name} – {higher.name}", amount, later.amount if later else None, shown_limit]
            )
        elif len(points) > 1 and rule is Rule.TILT:
            rows.append([label, _("Needs the points' positions"), None, None, None])
    ahead_label = _("In {days} days").format(days=site.settings.horizon_days)
    return Table(structure.name, [_("Measure"), _("Where"), _("Now"), ahead_label, _("Limit")], rows)


def pairs_imported(path: Path, pit_id: int) -> Edit:
    """Training pairs from a numerical model, for a structure that cannot be read. It is named after the file."""
    return Edit(
        _("Import {file}").format(file=path.name),
        [Setting(f"{_PAIRS}{pit_id}/{path.stem}", read_pairs(path))],
    )


def validation(
    site: Snapshot,
    structure: Structure,
    points: Sequence[Point],
    settings: IndirectSettings,
    split: Split,
    progress: Progress,
) -> Outcome:
    from settlement_gui.prediction.structure_study import from_simulation, validate  # SciPy is slow to import

    if structure.points:
        return validate(site, points, settings, split, progress)
    return from_simulation(
        site,
        structure.pit_id,
        site.stored[f"{_PAIRS}{structure.pit_id}/{structure.name}"],
        settings,
        progress,
    )


def variable_charts(site: Snapshot, pit_id: int) -> tuple[list[Chart], str]:
    """A chart of each equivalent variable, and a note on what is missing or assumed."""
    from settlement_gui.prediction.equivalents import equivalents
    from settlement_gui.prediction.neighbours import PitRecord

    found = equivalents(site, PitRecord.of(site, pit_id))
    charts = [
        Chart(
            item.label,
            "",
            item.unit,
            [Curve("", found.days, site.shown_sign(item) * values)],
            time_axis=True,
            y_down=site.shown_sign(item) < 0,
        )
        for item, values in found.values.items()
    ]
    return charts, " ".join(found.notes)
