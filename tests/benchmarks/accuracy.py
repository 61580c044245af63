"""Forecast error on real settlement series, beside AutoETS, the BP network and "no change"."""

from settlement_gui.prediction.options import Model
from tests.benchmarks.common import heading, real_sites, show
from tests.benchmarks.replays import Replay, geometric_mean, in_a_cell

LEADS = (1, 3, 7)
PEER = "AutoETS"


def errors_by_method(site):
    replay = Replay(site, site.settlement_points, LEADS, lambda days: days[::3])
    return {model.label: replay.of_model(site, model) for model in Model} | {PEER: replay.of_auto_ets()}


def run(records):
    by_record = {name: errors_by_method(site) for name, site in real_sites(records)}
    means = {
        method: geometric_mean(errors[method].mean for errors in by_record.values())
        for method in next(iter(by_record.values()))
    }
    heading("Mean error (mm), geometric mean", *(f"{lead} d" for lead in LEADS), "Default / this")
    for method, mean in means.items():
        show(method, *mean, in_a_cell(means[Model.AUTO.label] / mean, 3))

    heading("Record", "Default (mm)", "No change (mm)", "In the 90% band", "Interval score / AutoETS's")
    for name, errors in by_record.items():
        ours = errors[Model.AUTO.label]
        cells = (
            ours.mean,
            errors[Model.NO_CHANGE.label].mean,
            ours.in_band,
            ours.interval / errors[PEER].interval,
        )
        show(name, *map(in_a_cell, cells))
