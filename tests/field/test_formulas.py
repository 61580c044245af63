"""Known answers and seeded properties of the arithmetic."""

import numpy as np
import pytest
from pytest import approx

from settlement_gui.field import formulas
from settlement_gui.field.levelling.network import Rises, adjust


def network(rows):
    start, end, rise_m, variance = map(np.array, zip(*rows, strict=True))
    return Rises(start, end, rise_m, variance.astype(float))


def test_a_loop_spreads_its_misclosure_by_weight():
    adjusted = adjust(network([(0, 1, 1.0, 1), (1, 2, 2.0, 2), (2, 0, -2.994, 3)]), 3, {0: 10})
    assert adjusted.height_m == approx([10, 10.999, 12.997])
    assert adjusted.misclosure_mm == approx([6, 6, 6])
    assert adjusted.loop_variance == approx([6, 6, 6])
    assert adjusted.sigma_mm == approx(
        [0, 5**0.5, 3]
    )  # 6 / sqrt(6), times the roots of 1 x 5 / 6 and 3 x 3 / 6


def test_nothing_checks_a_spur_and_nothing_ties_an_island():
    adjusted = adjust(network([(0, 1, 1.0, 1), (1, 0, -1.001, 1), (1, 2, 0.5, 1), (3, 4, 1.0, 1)]), 5, {0: 0})
    assert np.isnan(adjusted.misclosure_mm).tolist() == [False, False, True, True]
    assert np.isnan(adjusted.height_m).tolist() == [False, False, False, True, True]


@pytest.mark.parametrize("seed", range(12))
def test_a_random_network_agrees_with_the_dense_solution(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(4, 120))
    tree = [(int(rng.integers(mark)), mark) for mark in range(1, count)]
    pairs = tree + [tuple(rng.choice(count, 2, replace=False)) for _extra in range(count // 2)]
    true_m = rng.uniform(0, 50, count)
    rises = network(
        [(a, b, true_m[b] - true_m[a] + rng.normal(0, 0.001), rng.uniform(1, 9)) for a, b in pairs]
    )
    held = rng.choice(count, int(rng.integers(1, 4)), replace=False)
    free = np.setdiff1d(np.arange(count), held)
    design = np.eye(count)[rises.end] - np.eye(count)[rises.start]
    inverse = np.linalg.inv(design[:, free].T / rises.variance @ design[:, free])
    observed_m = rises.rise_m - design[:, held] @ true_m[held]
    expected_m = inverse @ (design[:, free].T / rises.variance) @ observed_m
    residual_mm = (observed_m - design[:, free] @ expected_m) * 1000
    unit_variance = (residual_mm**2 / rises.variance).sum() / (len(pairs) - len(free))

    adjusted = adjust(rises, count, {mark: true_m[mark] for mark in held})

    assert adjusted.height_m[free] == approx(expected_m, abs=1e-9)
    assert adjusted.sigma_mm[free] == approx(np.sqrt(unit_variance * np.diag(inverse)))
    without_last = adjust(rises[np.arange(len(pairs) - 1)], count, {mark: true_m[mark] for mark in held})
    by_the_rest_m = without_last.height_m[rises.end[-1]] - without_last.height_m[rises.start[-1]]
    assert adjusted.misclosure_mm[-1] == approx((rises.rise_m[-1] - by_the_rest_m) * 1000, abs=1e-6)


def test_a_probe_step_is_half_the_difference_over_the_constant():
    offsets_mm = formulas.step_offsets_mm(np.array([260.0]), np.array([-240.0]), 25_000, np.array([0.5]))
    assert offsets_mm == approx([5])


def test_each_depth_includes_its_own_step():
    assert formulas.summed_from_toe_mm(np.array([1.0, 2, 4])).tolist() == [7, 6, 4]


def test_uneven_depths_have_their_own_lengths():
    assert formulas.step_lengths_m(np.array([0.5, 1, 2])).tolist() == [0.5, 0.5, 1]


@pytest.mark.parametrize("seed", range(5))
def test_a_hole_is_the_same_from_its_top_as_from_its_toe_and_ignores_the_probes_bias(seed):
    rng = np.random.default_rng(seed)
    counts = rng.normal(0, 300, 40)
    bias = rng.normal(0, 20)
    offsets_mm = formulas.step_offsets_mm(bias + counts, bias - counts, 20_000, np.full(40, 0.5))
    from_toe_mm = formulas.summed_from_toe_mm(offsets_mm)
    assert offsets_mm == approx(counts / 40)
    assert formulas.summed_from_top_mm(offsets_mm, from_toe_mm[0]) == approx(from_toe_mm)
    assert formulas.checksum_departures(bias + counts, bias - counts) == approx(np.zeros(40), abs=1e-9)


def test_a_wires_force_goes_with_the_square_of_its_frequency():
    assert formulas.wire_force_kn(1600, 1500, 0.002) == approx(620)


def test_a_readouts_modulus_is_a_thousandth_of_the_square():
    assert formulas.frequency_hz(np.array([2560.0])) == approx([1600])


def test_a_steel_tube_carries_its_modulus_times_its_area_times_its_strain():
    assert formulas.steel_force_kn(100, 609, 16) == approx(614, abs=0.5)


@pytest.mark.parametrize(
    ("bearing_deg", "expected_mm"), [(0, 4), (90, 3), (180, -4), (270, -3), (36.8699, 5)]
)
def test_movement_is_resolved_along_the_bearing(bearing_deg, expected_mm):
    assert formulas.towards_pit_mm(np.array([0.003]), np.array([0.004]), bearing_deg) == approx([expected_mm])


@pytest.mark.parametrize("seed", range(5))
def test_movement_along_the_wall_counts_for_nothing(seed):
    rng = np.random.default_rng(seed)
    bearing_deg = rng.uniform(0, 360)
    inward = 1j * np.exp(-1j * np.radians(bearing_deg))
    moved_m = inward * (0.007 + 1j * rng.normal(0, 0.05, 9))
    assert formulas.towards_pit_mm(moved_m.real, moved_m.imag, bearing_deg) == approx(np.full(9, 7))
