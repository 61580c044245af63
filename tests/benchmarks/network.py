"""Time to reach MLPRegressor's best validation error, on 14,000 simulated rows of 21 inputs."""

import time

import numpy as np
from sklearn.neural_network import MLPRegressor

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.prediction.options import Design
from settlement_gui.prediction.panel import Panel, carried
from settlement_gui.prediction.papers.inputs import Samples, SiteInputs
from settlement_gui.prediction.papers.network import Network
from settlement_gui.prediction.papers.scaling import MinMax
from settlement_gui.prediction.scoring.metrics import rmse
from tests.benchmarks.common import heading, show

ROWS = 16_000
TRAINING_ROWS = 14_000


def learning_curve(epochs, error_now):
    """Training seconds so far and validation error, after each epoch."""
    found = []
    spent_s = 0.0
    start = time.process_time()
    for _epoch in epochs:
        spent_s += time.process_time() - start
        found.append((spent_s, error_now()))
        start = time.process_time()
    return np.array(found)


def race(seed):
    site = simulate(seed, Scale(settlement_mm_per_m=3)).as_of(Scale().today)
    panel = Panel.of(site, site.settlement_points, site.last_day)
    samples = Samples.of(panel.values, carried(panel.values), 3).at_most(ROWS)
    inputs = SiteInputs.of(site, panel, panel.days).inputs(samples.point, samples.day, samples.past_mm)
    assert inputs.shape == (ROWS, 21)
    train_mm, test_mm = np.split(samples.target_mm, [TRAINING_ROWS])
    scaling = MinMax(inputs[:TRAINING_ROWS], train_mm)
    x, test_x = np.split(scaling.inputs(inputs), [TRAINING_ROWS])
    y = scaling.target(train_mm)

    def error_mm(model):
        return rmse(test_mm, scaling.restored(model.predict(test_x)))

    peer = MLPRegressor(hidden_layer_sizes=(15,), activation="logistic", random_state=seed)
    theirs = learning_curve((peer.partial_fit(x, y) for _epoch in range(200)), lambda: error_mm(peer))
    network = Network(x.shape[1], Design(seed=seed, epochs=60))
    ours = learning_curve(network.epochs(x, y), lambda: error_mm(network))
    their_s, their_mm = theirs[theirs[:, 1].argmin()]
    our_s = next((spent_s for spent_s, error in ours if error <= their_mm), np.inf)
    still_mm = rmse(test_mm, samples.past_mm[TRAINING_ROWS:, 0])
    return still_mm, their_mm, their_s, our_s, round(their_s / our_s), ours[:, 1].min()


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
        show(seed, *race(seed))
