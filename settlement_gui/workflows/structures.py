"""Buildings and pipelines: how each stands, now and as forecast."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.measured import last_survey, structure_limit, unevenness
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.importing.training_pairs import read_pairs

_PAIRS = "pairs/"


class Structure(NamedTuple):
    name: str
    pit_id: int
    points: list[Point]
    is_named: bool  # unnamed points may belong to different buildings, so they raise no alert between them


def structures(site: Snapshot) -> list[Structure]:
    loose = defaultdict(list)
    for point in site.settlement_points:
        if not point.structure and point.item is not Item.GROUND:
            loose[point.pit_id, point.item].append(point)
    named = [Structure(name, pit_id, points, True) for (pit_id, name), points in site.structures.items()]
    return named + [Structure(item.label, pit_id, points, False) for (pit_id, item), points in loose.items()]


def structure_table(site: Snapshot, structure: Structure, forecasts: Mapping[int, Forecast]) -> Table:
    sign, points = site.shown_sign(structure.points[0].item), structure.points
    last = {point: float(track.value[-1]) for point in points if len((track := site.track(point.id)).value)}
    ahead = {point: float(forecasts[point.id].value[-1]) for point in points if point.id in forecasts}
    rows: list[list[Value]] = []
    if last:
        worst = max(last, key=lambda point: abs(last[point]))
        limit = site.limit(worst.id, site.today).total.facing(last[worst])
        forecast_mm = sign * max(ahead.values(), key=abs) if ahead else None
        rows.append(
            [
                _("Greatest settlement (mm)"),
                worst.name,
                sign * last[worst],
                forecast_mm,
                limit if limit < np.inf else None,
            ]
        )
    now, then = unevenness(last_survey(site, points)[1]), unevenness(ahead)
    for rule, label in (
        (Rule.DIFFERENTIAL, _("Differential settlement (mm)")),
        (Rule.TILT, _("Tilt (mm/m)")),
    ):
        if rule in now:
            amount, lower, higher = now[rule]
            own_limit = structure_limit(site, rule, lower) if structure.is_named else None
            rows.append(
                [
                    label,
                    f"{lower.name} – {higher.name}",
                    amount,
                    then[rule].amount if rule in then else None,
                    own_limit,
                ]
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


def simulated_structures(site: Snapshot) -> dict[tuple[int, str], dict[str, list[float]]]:
    """Their training pairs, by pit id and name."""
    named = (
        (name.split("/", 2)[1:], pairs) for name, pairs in site.stored.items() if name.startswith(_PAIRS)
    )
    return {(int(pit_id), name): pairs for (pit_id, name), pairs in named if int(pit_id) in site.pits}
