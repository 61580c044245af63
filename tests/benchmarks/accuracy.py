"""Forecast error on real records, beside AutoETS, the paper's network and "no change"."""

from dataclasses import replace
from itertools import product

import numpy as np

from settlement_gui.prediction.forecast.forecaster import forecast_from
from settlement_gui.prediction.forecast.trend import TrendTracker, Tuning
from settlement_gui.prediction.options import Model
from settlement_gui.prediction.panel import Panel
from tests.benchmarks.common import auto_ets, heading, real_sites, show

LEADS = np.array([1, 3, 7])


def origins_of(panel):
    """Every third reading day from the 21st."""
    return np.flatnonzero(~np.isnan(panel.values_mm).all(axis=0))[20::3]


def by_model(site, panel, origins, model):
    """Origins by points by (value, lower, upper) by leads. A missing forecast counts as "no change"."""
    found = np.repeat(panel.values_mm[:, origins].T[:, :, None, None], 3, 2).repeat(3, 3)
    for place, forecast in enumerate(forecast_from(site, panel.days[origins].tolist(), 7, model)):
        for row, point in enumerate(panel.points):
            if each := forecast.points.get(point.id):
                found[place, row] = np.array([each.value, each.lower, each.upper])[:, LEADS - 1]
    return found


def by_peer(panel, origins):
    blank = np.full((3, 3), np.nan)
    return np.array(
        [
            [
                blank if np.isnan(row[at]) else auto_ets(row[: at + 1], 7)[:, LEADS - 1]
                for row in panel.values_mm
            ]
            for at in origins
        ]
    )


def scored(panel, origins, found):
    """Mean absolute error, share in the band, and Winkler's interval score, at each lead."""
    padded = np.pad(panel.values_mm, ((0, 0), (0, 7)), constant_values=np.nan)
    actual = padded[:, origins[:, None] + LEADS].transpose(1, 0, 2) + 0 * padded[:, origins].T[:, :, None]
    value, lower, upper = found.transpose(2, 0, 1, 3)
    miss = np.maximum(np.maximum(lower - actual, actual - upper), 0)
    return np.nanmean(
        [np.abs(value - actual), (miss == 0) + 0 * actual, upper - lower + 20 * miss], axis=(1, 2)
    )


def tuned_error(panel, origins, tuning):
    tracker, paths = TrendTracker(panel.loops, tuning), []
    for values_mm in panel.values_mm.T:
        tracker.observe(values_mm)
        paths.append(np.array([tracker.predict(lead) for lead in LEADS]).T)
    return scored(panel, origins, np.repeat(np.array(paths)[origins, :, None], 3, 2))[0]


def geometric_mean(values):
    return np.exp(np.mean(np.log(list(values)), axis=0))


def run(records):
    tunings = [
        replace(Tuning(), loop_sharpness=a, own_sharpness=b, loop_memory=c)
        for a, b, c in product((4, 8, 16), (20, 60), (0.9, 0.98))
    ]
    scores, tuned = {}, {}
    for name, site in real_sites(records):
        panel = Panel.of(site, site.last_day)
        origins = origins_of(panel)
        scores[name] = {
            model.label: scored(panel, origins, by_model(site, panel, origins, model)) for model in Model
        }
        scores[name]["AutoETS"] = scored(panel, origins, by_peer(panel, origins))
        tuned[name] = {tuning: tuned_error(panel, origins, tuning) for tuning in tunings}
    heading("Mean error (mm), geometric mean", *(f"{lead} d" for lead in LEADS), "Default / this")
    ours = geometric_mean(each["Default"][0] for each in scores.values())
    for method in next(iter(scores.values())):
        theirs = geometric_mean(each[method][0] for each in scores.values())
        show(method, *theirs, " ".join(f"{ratio:.3f}" for ratio in ours / theirs))
    held_out = []
    for name in tuned if len(tuned) > 1 else ():
        best = min(
            tunings,
            key=lambda tuning: geometric_mean(
                tuned[other][tuning] for other in tuned if other != name
            ).prod(),
        )
        held_out.append(tuned[name][best])
    if held_out:
        show("Default, tuned without the record scored", *geometric_mean(held_out), "")
    heading("Record", "Default (mm)", "No change (mm)", "In the 90% band", "Interval score / AutoETS's")
    for name, each in scores.items():
        cells = (
            each["Default"][0],
            each["No change"][0],
            each["Default"][1],
            each["Default"][2] / each["AutoETS"][2],
        )
        show(name, *(" ".join(f"{figure:.2f}" for figure in cell) for cell in cells))
    show(
        "All",
        "",
        "",
        *(
            " ".join(f"{figure:.2f}" for figure in geometric_mean(cells))
            for cells in (
                [each["Default"][1] for each in scores.values()],
                [each["Default"][2] / each["AutoETS"][2] for each in scores.values()],
            )
        ),
    )
