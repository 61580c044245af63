"""Known answers for the papers' formulas."""

import numpy as np
import pytest
from pytest import approx

from settlement_gui.prediction.options import Design, Kernel, Training
from settlement_gui.prediction.panel import Panel
from settlement_gui.prediction.papers import equivalents
from settlement_gui.prediction.papers.indirect import combination_weights, kernel_matrix
from settlement_gui.prediction.papers.inputs import SiteInputs
from settlement_gui.prediction.papers.network import Network
from settlement_gui.prediction.papers.scaling import MinMax
from settlement_gui.prediction.papers.studies import hidden_sizes
from settlement_gui.prediction.scoring import metrics

NAN = np.nan


def test_the_influence_length_of_the_papers_pit():
    assert equivalents.influence_length_m(16.59, 237.2) == approx(100.39, abs=0.005)


def test_position_weights_follow_the_trough_and_fade_along_the_wall():
    out_m = np.array([0, 0.5, 1, 2, 3, 4, 5]) * 16.59
    assert equivalents.position_weights(out_m, np.zeros(7), 16.59, 237.2) == approx(
        [0.5, 1, 0.7, 0.1, 0.05, 0, 0]
    )
    assert equivalents.position_weights(out_m[1], np.array(100.39), 16.59, 237.2) == approx(
        np.exp(-np.pi), rel=1e-3
    )


def test_equivalent_ground_settlement_leaves_out_points_not_yet_read():
    assert equivalents.weighted_mean(np.array([[-10, -10], [-20, NAN]]), np.array([1, 3.0])) == approx(
        [-17.5, -10]
    )


def test_greatest_deflection_and_wall_top_movement_keep_their_sign():
    assert equivalents.greatest(np.array([[3, -9, NAN], [5, 4, 2]])) == approx([5, -9, 2])


def test_strut_force_weights_each_levels_mean_by_its_control_value():
    forces = np.array([[100.0], [300], [1000]])
    assert equivalents.strut_force(forces, [1, 1, 2], {1: 1000, 2: 3000}) == approx([800])
    assert equivalents.strut_force(forces, [1, 1, 2], {}) == approx([600])


def test_mean_column_movement_and_lowest_water_level():
    values = np.array([[1, 2], [4, NAN]])
    assert equivalents.mean(values).tolist() == [2.5, 2]
    assert equivalents.lowest(values).tolist() == [1, 2]


def test_the_measures_of_error():
    measured = np.array([-10, -20, -40.0])
    predicted = np.array([-12, -22, -42.0])
    assert metrics.rmse(measured, predicted) == 2
    assert metrics.mean_absolute_error(measured, predicted) == 2
    assert metrics.mape(measured, predicted) == approx((20 + 10 + 5) / 3)
    assert metrics.squared_correlation(measured, predicted) == approx(1)  # it ignores the bias
    assert metrics.r_squared(measured, predicted) == approx(1 - 4 / (1400 / 9))


@pytest.mark.parametrize(
    ("errors", "weights"),
    [([[1, 0], [0, 2]], [0.8, 0.2]), ([[1, 1], [-3, -3]], [0.75, 0.25]), ([[1, 1], [2, 2]], [1, 0])],
)
def test_equation_13s_weights(errors, weights):
    assert combination_weights(np.array(errors, float)) == approx(weights)


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (Kernel.LINEAR, 9),
        (Kernel.POLYNOMIAL, 1.9**3),
        (Kernel.RBF, np.exp(-2.5)),
        (Kernel.LAPLACIAN, np.exp(-0.5)),
        (Kernel.SIGMOID, np.tanh(-0.1)),
    ],
)
def test_the_kernels(kernel, expected):
    assert kernel_matrix(kernel, np.array([[1.0, 1]]), np.array([[4.0, 5]]), 0.1)[0, 0] == approx(expected)


def test_min_max_is_fitted_on_the_training_data_only():
    scale = MinMax(np.array([[0, 7], [10, 7.0]]), np.array([1.0, 2]))
    assert scale.inputs(np.array([[0, 7], [20, 9.0]])).tolist() == [[-1, 0], [3, 0]]


def test_equation_14_gives_the_papers_range():
    assert hidden_sizes(21) == range(5, 16)


def test_the_21_inputs_are_coded_as_in_table_1(simulated):
    panel = Panel.of(simulated, simulated.settlement_points, simulated.last_day)
    pit = simulated.pits[panel.points[-1].pit_id]
    entry = next(row for row in simulated.log[pit.id] if row.brace_installation == "ongoing")
    column = (entry.day - panel.days[0].item()).days
    row = SiteInputs.of(simulated, panel, panel.days).inputs(
        np.array([len(panel.points) - 1]), column, np.array([[-3, -2, -1.0]])
    )[0]
    support = ["gravity_wall", "soil_mixing_wall", "bored_pile", "secant_pile", "diaphragm_wall"].index(
        pit.support_type
    ) + 1
    soils = [["silt", "sandy_silt", "clay", "silty_clay", "mucky_clay"].index(soil) + 1 for soil in pit.soils]
    assert row.tolist() == [
        (entry.day - pit.start).days + 1,
        *(support, pit.support_stiffness, pit.support_depth_m),
        *(pit.length_m, pit.width_m, entry.excavation_depth_m, 0, 2, 2, 2, 2, 2),
        *soils,
        {"fine": 1, "overcast": 2, "rainy": 3}[entry.weather],
        *(-3, -2, -1),
    ]


@pytest.mark.parametrize("sigmoid_output", [False, True])
def test_a_step_of_gradient_descent_follows_the_true_gradient(sigmoid_output):
    x = np.array([[0.3, -0.8]])
    y = np.array([0.6])
    network = Network(2, Design(3, Training.GRADIENT_DESCENT, sigmoid_output=sigmoid_output))
    start = network.weights
    slopes = []
    for nudge in np.eye(len(start), dtype=np.float32) * 0.01:
        losses = []
        for sign in (1, -1):
            network.weights = start + sign * nudge
            losses.append((network.predict(x) - y)[0] ** 2 / 2)
        slopes.append((losses[0] - losses[1]) / 0.02)
    network.weights = start
    next(network.epochs(x, y))
    assert network.weights - start == approx(-0.1 * np.array(slopes), abs=1e-4)


@pytest.mark.parametrize(
    ("training", "most"), [(Training.LEVENBERG_MARQUARDT, 0.01), (Training.GRADIENT_DESCENT, 0.15)]
)
def test_the_network_learns_a_curved_surface(training, most):
    x = np.random.default_rng(0).uniform(-1, 1, (700, 2))
    y = np.sin(2 * x[:, 0]) * 0.6 + x[:, 1] ** 2 * 0.4
    network = Network(2, Design(8, training)).fit(x[:500], y[:500])
    assert metrics.rmse(network.predict(x[500:]), y[500:]) < most
