import csv
import io
from datetime import timedelta

import numpy as np
import pytest

from settlement_gui.charts.buildings import assumptions, building_of, damage_table, facade_outlooks, one_in
from settlement_gui.cli import main
from settlement_gui.domain.building import Building, Category, Construction
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.geometry import damage
from settlement_gui.geometry.facades import facades_of
from settlement_gui.workflows.structures import COLUMNS, building_rows, structure_table, structures
from tests.geometry.pits import at, with_records
from tests.sites import PIT, day, point, site, stored

MASONRY = 2.6


def stud(name, place):
    return at(name, Item.BUILDING, place, structure="Hall")


def wall(*movements_mm, spacing_m=10):
    """Each movement is a number, or a list with one for each day."""
    return {
        stud(f"J{n + 1}", n * spacing_m): np.atleast_1d(moved).tolist()
        for n, moved in enumerate(movements_mm)
    }


def worst(made, forecasts=None):
    return facade_outlooks(made, made.structures[PIT.id, "Hall"], forecasts or {})[0]


@pytest.mark.parametrize(
    ("is_hogging", "bending", "diagonal", "governing"),
    [(True, 0.0612, 0.0398, 0.0912), (False, 0.0759, 0.0247, 0.1059)],
)
def test_a_masonry_wall_20_m_long_and_10_m_high_that_deflects_10_mm(is_hogging, bending, diagonal, governing):
    span = damage.BeamSpan(20, 0.010 / 20, is_hogging)
    assert 100 * np.array(damage.beam_strains(span, 10, MASONRY)) == pytest.approx(
        [bending, diagonal], abs=5e-5
    )
    assert 100 * damage.beam_strain(span, 10, MASONRY, 0.0003) == pytest.approx(governing, abs=5e-5)


def test_diagonal_strain_governs_a_frame():
    span = damage.BeamSpan(20, 0.0005, is_hogging=True)
    diagonal = 0.0005 / (1 + 4000 / 75_000)
    expected = 0.35 * 0.0003 + np.sqrt((0.65 * 0.0003) ** 2 + diagonal**2)
    assert damage.beam_strain(span, 10, Construction.FRAME.stiffness_ratio, 0.0003) == pytest.approx(expected)


def test_strain_from_angular_distortion():
    assert damage.distortion_strain(0.0008, 0.0006) == pytest.approx(0.0008)


@pytest.mark.parametrize(
    ("percent", "category"), [(0.049, 0), (0.05, 1), (0.074, 1), (0.075, 2), (0.15, 3), (0.299, 3), (0.3, 4)]
)
def test_categories(percent, category):
    assert damage.category_of(percent / 100).rank == category


def test_a_facade_is_split_at_its_inflection():
    spans = list(damage.spans(np.arange(5) * 10.0, np.array([0, 10, 0, -10, 0.0])))
    assert spans[:2] == [damage.BeamSpan(20, 0.0005, True), damage.BeamSpan(20, 0.0005, False)]


@pytest.mark.parametrize("seed", range(10))
def test_rigid_movement_and_the_direction_of_travel_change_no_distortion(seed):
    rng = np.random.default_rng(seed)
    along_m = rng.uniform(3, 9, 7).cumsum()
    bent_mm = rng.normal(0, 5, 7)

    def measures(along_m, movement_mm):
        ratios = sorted(span.deflection_ratio for span in damage.spans(along_m, movement_mm))
        return [damage.angular_distortion(along_m, movement_mm), *ratios]

    assert measures(along_m, bent_mm - 30 + 2 * along_m) == pytest.approx(measures(along_m, bent_mm))
    assert measures(-along_m[::-1], bent_mm[::-1]) == pytest.approx(measures(along_m, bent_mm))


def test_a_building_that_only_tilts_is_undamaged():
    now = worst(site(wall(-10, -40, -70))).now
    assert now.tilt == pytest.approx(0.003)
    assert now.category is Category.NEGLIGIBLE


def test_two_points_give_a_tilt_and_no_category():
    now = worst(site(wall(-10, -40))).now
    assert now.tilt == pytest.approx(0.003)
    assert now.angular_distortion is None
    assert now.category is None


def test_the_screen_clears_small_movement_unless_it_is_steep_or_stretched(tmp_path):
    assert worst(site(wall(-1, -9, -1))).now.is_screened
    assert worst(site(wall(-1, -9, -1, spacing_m=3))).now.category is Category.SLIGHT
    stretched = with_records(
        site(wall(-1, -9, -1)), tmp_path, Building(PIT.id, "Hall", horizontal_strain_percent=0.1)
    )
    assert worst(stretched).now.category is Category.MODERATE


def test_the_facades_of_an_l_shaped_building_include_its_inner_walls():
    places = [0, 10, 20, 30, 30 + 10j, 20 + 10j, 10 + 10j, 10 + 20j, 10 + 30j, 30j, 20j, 10j]
    points = [stud(f"J{n}", place * np.exp(0.4j)) for n, place in enumerate(places)]
    long_walls = {facade.name for facade in facades_of(points) if len(facade.points) >= 3}
    assert long_walls == {"J0–J3", "J4–J6", "J6–J8", "J0–J9"}


def test_a_covered_point_does_not_hide_the_bend_that_it_showed():
    now = worst(site(wall([-5, -5], [-25, None], [-5, -5]))).now
    assert now.day == day(0)
    assert now.category is Category.MODERATE


def test_readings_of_different_days_are_never_mixed():
    now = worst(site(wall([-5, -30], [-5, None], [-5, -30]))).now
    assert now.movement_mm.tolist() == [-30, -30]
    assert now.category is None


def test_horizontal_strain_is_measured_where_the_studs_have_horizontal_readings():
    series = {}
    for name, distance_m, settled_mm, inward_mm in (("J1", 5, -5, 8), ("J2", 15, -15, 5), ("J3", 25, -5, 2)):
        series[point(name, Item.BUILDING, structure="Hall", chainage_m=0, distance_m=distance_m)] = [
            settled_mm
        ]
        series[point(name, Item.BUILDING_HORIZONTAL)] = [inward_mm]
    assert 100 * worst(site(series)).now.strain == pytest.approx(0.1059, abs=5e-5)


def test_the_forecast_has_its_own_category():
    made = site(wall(-5, -11, -5))
    ends_mm = dict(zip(made.points, (-5, -26, -5), strict=True))
    forecasts = {
        point_id: Forecast(day(0), *np.full((3, 7), end_mm, float)) for point_id, end_mm in ends_mm.items()
    }
    now, ahead = worst(made, forecasts)
    assert now.category is Category.NEGLIGIBLE
    assert ahead.category is Category.MODERATE
    assert ahead.day == day(0) + timedelta(7)
    assert damage_table(made, forecasts)[0].rows[0][-1] == "3 Moderate"


def test_a_forecast_that_lacks_the_point_at_the_bend_gives_no_category():
    made = site(wall(-5, -5, -30, -5, -5))
    forecasts = {
        point.id: Forecast(day(0), *np.full((3, 7), -5.0))
        for point in made.points.values()
        if point.name != "J3"
    }
    assert damage_table(made, forecasts)[0].rows[0][-2:] == ["3 Moderate", ""]


@pytest.mark.parametrize(("far_side_mm", "tilt", "category"), [(-30, 0.001, 0), (-50, 0.003, None)])
def test_a_building_that_tilts_across_its_gables_is_reported_by_them(far_side_mm, tilt, category):
    far_side = {stud(f"K{number}", 10 * number + 10j): [far_side_mm] for number in range(3)}
    (row,) = building_rows(site(wall(-20, -20, -20) | far_side))
    printed = dict(zip(COLUMNS, row, strict=True))
    assert printed["tilt"] == pytest.approx(tilt)
    assert printed["category"] == category


def test_a_ground_point_that_carries_a_buildings_name_is_no_part_of_it():
    made = site({at("DB1", Item.GROUND, 5, structure="Hall"): [-90]} | wall(-5, -15, -5))
    (row,) = building_rows(made)
    assert row[:7] == ["Hall", 15, 10, 0, 0.001, 0.0005, 2]


def test_a_category_states_what_it_assumes():
    made = site(wall(-5, -15, -5))
    points = list(made.points.values())
    notes = " ".join(assumptions(building_of(made, points), facade_outlooks(made, points, {})))
    assert "Assumed: Masonry, 10 m high" in notes
    assert "understates damage" in notes


@pytest.mark.parametrize(
    ("ratio", "text"), [(0.002, "1:500"), (1 / 499.9, "1:499"), (0, "<1:10000"), (None, "")]
)
def test_one_in(ratio, text):
    assert one_in(ratio) == text


def test_heave_is_never_the_greatest_settlement():
    made = site(wall(1.88, -1.53, 0))
    assert structure_table(made, structures(made)[0], {}).rows[0][1:3] == ["J2", -1.53]


def test_the_command_prints_ratios_now_and_on_an_earlier_day(tmp_path, capsys):
    path = tmp_path / "site.pitproj"
    stored(site(wall([-1, -4], [-2, -16], [-1, -8])), path)

    def printed(*words):
        assert main(["structures", str(path), *words]) == 0
        return list(csv.reader(io.StringIO(capsys.readouterr().out)))

    headings, row = printed()
    assert (
        ",".join(headings[:7])
        == "structure,settlement_mm,differential_mm,tilt,angular_distortion,deflection_ratio,category"
    )
    assert row[:7] == ["Hall", "16.0", "12.0", "0.0002", "0.001", "0.0005", "2"]
    assert printed("--as-of", str(day(0)))[1][6] == "0"


def test_every_figure_for_now_is_of_the_days_last_survey():
    made = site({stud("J1", 0): {0.4: -36, 0.6: -4}, stud("J2", 10): {0.4: -1, 0.6: -1}})
    assert [row[2] for row in structure_table(made, structures(made)[0], {}).rows] == pytest.approx(
        [-4, 3, 0.3]
    )
