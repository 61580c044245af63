"""Every item of a real site out to 28 days, from readings alone and with its works log known in hindsight."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.prediction.forecast import pace, trend, works
from settlement_gui.prediction.scoring.stages import stage_scores
from tests.benchmarks.common import heading, show
from tests.benchmarks.replays import (
    Replay,
    forecasts_by_origin,
    geometric_mean,
    in_a_cell,
    whole_sites,
    without_log,
)

LEADS = (1, 3, 7, 14, 28)
CREEPING = (Item.GROUND, Item.WALL_DEFLECTION, Item.COLUMN, Item.WALL_TOP_VERTICAL)
# The settings that matter most, each moved well to either side of its own value.
OTHER_SETTINGS = [
    *((pace, "_FULL_WEIGHT", weight) for weight in (0.45, 0.85)),
    *((pace, "_MEMORY_DAYS", days) for days in (15, 60)),
    *((works, "WORKLOAD", replace(works.WORKLOAD, lag_days=days)) for days in (1.5, 6)),
    *((works, "WORKLOAD", replace(works.WORKLOAD, open_pit=weight)) for weight in (0.25, 1)),
    *((works, "WORKLOAD", replace(works.WORKLOAD, striking=weight)) for weight in (0.1, 0.4)),
    *((trend, "LOOP_WEIGHTING", replace(trend.LOOP_WEIGHTING, sharpness=power)) for power in (3, 12)),
]


def replays_of(site):
    """By pit and item, from every fourth day of the calendar."""
    loops = defaultdict(list)
    for point in sorted(site.points.values(), key=lambda point: point.item.rank):
        loops[site.pits[point.pit_id].name, point.item].append(point)
    return {
        loop: Replay(site, points, LEADS, lambda days: [day for day in days if day.toordinal() % 4 == 0])
        for loop, points in loops.items()
    }


def errors_of(site, replays):
    origins = {origin for replay in replays.values() for origin in replay.origins}
    forecasts = forecasts_by_origin(site, origins, max(LEADS))
    return {loop: replay.of_forecasts(forecasts) for loop, replay in replays.items()}


def ratio(ours, theirs, items, pits=None):
    """By lead, as a geometric mean over the pits and items."""
    return geometric_mean(
        ours[pit, item].mean / theirs[pit, item].mean
        for pit, item in ours
        if item in items and pit in (pits or [pit])
    )


def with_each_pit_left_out(site, replays, logged, still):
    """Each pit's errors under the settings that do best on the other pits."""
    trials = [logged]
    for setting in OTHER_SETTINGS:
        with patch.object(*setting):
            trials.append(errors_of(site, replays))
    pits = {pit for pit, _item in replays}
    best = {
        pit: min(trials, key=lambda trial: ratio(trial, still, CREEPING, pits - {pit}).prod()) for pit in pits
    }
    return {(pit, item): best[pit][pit, item] for pit, item in replays}


def show_site(name, site):
    replays = replays_of(site)
    still = {loop: replay.of_no_change() for loop, replay in replays.items()}
    peer = {loop: replay.of_auto_ets() for loop, replay in replays.items()}
    alone = errors_of(without_log(site), replays)
    logged = errors_of(site, replays)
    comparisons = {"Alone / no change": (alone, still), "Alone / AutoETS": (alone, peer)}
    if site.log:
        comparisons["With the log / alone"] = logged, alone
    if site.log and len(site.pits) > 1:
        left_out = with_each_pit_left_out(site, replays, logged, still)
        comparisons["The same, with settings from the other pits"] = left_out, alone

    heading(f"{name}: at {', '.join(map(str, LEADS))} days", *comparisons, "In the 90% band")
    for item in dict.fromkeys(item for _pit, item in replays):
        in_band = np.mean([errors.in_band for loop, errors in logged.items() if loop[1] is item], axis=0)
        show(
            item.label,
            *(in_a_cell(ratio(*pair, [item])) for pair in comparisons.values()),
            in_a_cell(in_band),
        )
    show(
        "Ground, walls, columns", *(in_a_cell(ratio(*pair, CREEPING), 3) for pair in comparisons.values()), ""
    )

    if scores := stage_scores(site):
        heading(
            f"{name}: to the end of a stage", "Days", "Readings", "Mean error", "No change", "In the range"
        )
        for item, score in scores.items():
            figures = score.horizon_days, score.count, score.error, score.no_change_error, score.in_band
            show(f"{item.label} ({item.unit})", *figures)


def run(records):
    for name, site in whole_sites(records):
        show_site(name, site)
