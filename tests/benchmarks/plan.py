"""The gain from a works log and plan, at 7 days, on simulated sites. The works are known in hindsight."""

from dataclasses import replace

import numpy as np

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.prediction.options import Model
from settlement_gui.prediction.panel import Panel
from tests.benchmarks.accuracy import by_model, by_peer, origins_of, scored
from tests.benchmarks.common import heading, show

# No setting was chosen on these seeds. Each draws its own soil, lags and noise.
SITES = {
    101: Scale(6, 12, 135, 1),
    102: Scale(6, 12, 135, 2),
    103: Scale(10, 12, 180, 3),
    104: Scale(3, 12, 120, 4),
    105: Scale(1, 6, 100, 2),
}


def run(scratch):
    heading(
        "Seed",
        "Pits",
        "With the plan (mm)",
        "In band",
        "Readings alone",
        "AutoETS",
        "No change",
        "Plan / AutoETS",
        "Plan / no change",
    )
    ratios = []
    for seed, scale in SITES.items():
        site = simulate(seed, scale).as_of(scale.today)
        panel = Panel.of(site, site.last_day)
        origins = origins_of(panel)[::2]
        cases = (site, Model.AUTO), (replace(site, log={}), Model.AUTO), (site, Model.NO_CHANGE)
        planned, alone, still = (
            scored(panel, origins, by_model(each, panel, origins, model))[:, -1] for each, model in cases
        )
        peer = scored(panel, origins, by_peer(panel, origins))[0, -1]
        ratios.append([planned[0] / peer, planned[0] / still[0]])
        show(seed, scale.pits, planned[0], planned[1], alone[0], peer, still[0], *ratios[-1])
    show("Geometric mean", *[""] * 6, *np.exp(np.log(ratios).mean(axis=0)))
