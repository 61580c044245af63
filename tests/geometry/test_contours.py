import numpy as np
import pytest

from settlement_gui.geometry.contours import Mesh, contour_levels

GRID = np.array([complex(x, y) for x in range(0, 41, 10) for y in range(0, 41, 10)])


def mesh_of(places, pits=()):
    return Mesh.joining(places, np.zeros(len(places), np.int64), pits)


def area_m2(rings):
    """Holes count against their surrounds."""
    return sum((ring.conj() * np.roll(ring, -1)).imag.sum() / 2 for ring in rings)


@pytest.mark.parametrize(("level", "expected_m2"), [(-np.inf, 1600), (10, 1200), (25, 600), (41, 0)])
def test_contours_of_a_plane_are_straight_and_in_their_place(level, expected_m2):
    assert area_m2(mesh_of(GRID).rings_above(GRID.real, level)) == pytest.approx(expected_m2)


def test_a_low_spot_is_a_hole():
    values = np.where(GRID == 20 + 20j, 0, 10.0)
    areas_m2 = sorted(area_m2([ring]) for ring in mesh_of(GRID).rings_above(values, 5))
    assert areas_m2[0] < 0
    assert areas_m2[1:] == [1600]


def test_nothing_is_drawn_across_a_gap_or_a_pit():
    apart = np.append(GRID, GRID + 80)
    assert area_m2(mesh_of(apart).rings_above(apart.real, -np.inf)) == pytest.approx(3200)
    pit = np.array([11, 19, 19 + 40j, 11 + 40j])
    assert area_m2(mesh_of(GRID, [pit]).rings_above(GRID.real, -np.inf)) == pytest.approx(1200)


@pytest.mark.parametrize("places", [[], [0], [0, 5], [0, 5, 10], [3, 3, 3]])
def test_points_that_span_no_ground_support_no_contours(places):
    places = np.array(places, complex)
    assert mesh_of(places).rings_above(places.real, 0) == []


@pytest.mark.parametrize("seed", range(10))
def test_the_ground_above_and_below_any_level_makes_up_the_whole(seed):
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, 150, (80, 2)) @ [1, 1j]
    values = np.where(rng.random(80) < 0.15, np.nan, rng.normal(size=80))
    mesh = mesh_of(places).among(np.isfinite(values))
    whole_m2 = area_m2(places[mesh.triangles])
    assert area_m2(mesh.rings_above(values, 0.3)) + area_m2(mesh.rings_above(-values, -0.3)) == pytest.approx(
        whole_m2
    )


@pytest.mark.parametrize(
    ("greatest_mm", "levels_mm"), [(0, [1]), (3.4, [1, 2, 3]), (33, [5, 10, 15, 20, 25, 30])]
)
def test_levels_are_round(greatest_mm, levels_mm):
    assert contour_levels(greatest_mm).tolist() == levels_mm
