"""Time to reach MLPRegressor's best validation error, on 14,000 simulated rows of 21 inputs."""

import time

import numpy as np
from sklearn.neural_network import MLPRegressor

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.prediction.options import Design
from settlement_gui.prediction.panel import Panel, carried
from settlement_gui.prediction.papers.inputs import Conditions, Samples
from settlement_gui.prediction.papers.network import MinMax, Network
from settlement_gui.prediction.scoring.metrics import rmse
from tests.benchmarks.common import heading, show


def curve(epochs, predict, x, y):
    """Training seconds so far and validation error, after each epoch."""
    spent, found, start = 0.0, [], time.perf_counter()
    for _epoch in epochs:
        spent += time.perf_counter() - start
        found.append((spent, rmse(predict(x), y)))
        start = time.perf_counter()
    return np.array(found)


def run(scratch):
    heading(
        "Seed",
        "No change (mm)",
        "MLPRegressor's best (mm)",
        "Its time (s)",
        "Our time to that (s)",
        "Times sooner",
        "Our best (mm)",
    )
    for seed in (11, 12, 13):
        site = simulate(seed, Scale(settlement_mm_per_m=3)).as_of(Scale().today)
        panel = Panel.of(site, site.last_day)
        samples = Samples.of(panel.values_mm, carried(panel.values_mm), 3).at_most(16_000)
        x = Conditions.of(site, panel, panel.days).inputs(samples.point, samples.day, samples.past_mm)
        assert x.shape == (16_000, 21)
        target = MinMax.of(samples.target_mm[:14_000])
        x, y = MinMax.of(x[:14_000]).scaled(x), target.scaled(samples.target_mm)
        train, test = (x[:14_000], y[:14_000]), (x[14_000:], y[14_000:])
        peer, ours = (
            MLPRegressor(hidden_layer_sizes=(15,), activation="logistic", random_state=seed),
            Network(21, Design(seed=seed, epochs=60)),
        )
        theirs = curve((peer.partial_fit(*train) for _epoch in range(200)), peer.predict, *test)
        found = curve(ours.epochs(*train), ours.predict, *test)
        their_s, best = theirs[theirs[:, 1].argmin()]
        our_s = next((spent for spent, error in found if error <= best), np.inf)
        still = rmse(samples.past_mm[14_000:, 0], samples.target_mm[14_000:])
        show(
            seed,
            still,
            best * target.half_range,
            their_s,
            our_s,
            round(their_s / our_s),
            found[:, 1].min() * target.half_range,
        )
