import numpy as np
import pytest
import shapely

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.outline import Outline, inward_bearing_deg
from settlement_gui.domain.works import LogEntry
from settlement_gui.geometry.layout import OutlineSource, site_layout
from settlement_gui.geometry.positions import proposed_outline, site_geometry
from settlement_gui.geometry.rings import coordinates, is_simple, polygon, shortest_ring
from settlement_gui.geometry.sections import pit_sections, section_of
from settlement_gui.geometry.struts import strut_levels
from settlement_gui.workflows.underlay import outline_saved
from tests.geometry.pits import CORNERS, ORIGIN, OUTLINE, at, surveyed_site, wall_points, with_records
from tests.sites import PIT, day, point, site


@pytest.mark.parametrize(
    ("place", "distance_m", "chainage_m", "bearing_deg"),
    [
        (30 - 5j, 5, 30, 0),
        (107 + 10j, 7, 110, 270),
        (70 + 43j, 3, 170, 180),  # in the notch
        (30 + 2j, -2, 30, 0),  # inside
        (103 - 4j, 5, 100, 323.13),  # beyond a corner, and so towards it
        (-0.2 + 30j, 0.2, 330, 90),  # on the capping beam
    ],
)
def test_distance_chainage_and_bearing(place, distance_m, chainage_m, bearing_deg):
    found = OUTLINE.locate(np.array([ORIGIN + place]))
    assert found.distance_m[0] == pytest.approx(distance_m)
    assert found.chainage_m[0] == pytest.approx(chainage_m)
    assert inward_bearing_deg(OUTLINE, ORIGIN + place) == pytest.approx(bearing_deg, abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_any_outline_either_way_round_agrees_with_shapely(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(20, 60, 12) * np.exp(1j * np.linspace(0, 2 * np.pi, 12, endpoint=False))
    outline = Outline.through(1, corners[:: 1 if seed % 2 else -1])
    places = rng.uniform(-80, 80, 200) + 1j * rng.uniform(-80, 80, 200)
    shape = polygon(outline.corners)
    spots = shapely.points(coordinates(places))
    found = outline.locate(places)
    sign = np.where(shapely.contains(shape, spots), -1, 1)
    assert found.distance_m == pytest.approx(sign * shapely.distance(shape.exterior, spots))
    feet = outline.places_at(found.chainage_m, np.zeros(len(places)))
    assert np.abs(places - feet) == pytest.approx(np.abs(found.distance_m))
    is_clear = np.abs(found.distance_m) > 1
    assert (outline.locate(places + 0.01 * found.inward).distance_m < found.distance_m + 1e-9)[
        is_clear & (sign > 0)
    ].all()


@pytest.mark.parametrize("seed", range(5))
def test_the_proposed_outline_follows_a_notch_whatever_the_order_of_the_names(seed):
    points = wall_points()
    np.random.default_rng(seed).shuffle(points)
    assert set(proposed_outline(PIT.id, points).corners) == set(CORNERS)


def test_coordinates_typed_as_zero_spoil_neither_the_outline_nor_the_plan():
    stray = point("W99", Item.WALL_TOP_HORIZONTAL, x_m=0, y_m=0)
    layout = site_layout(site(dict.fromkeys([stray, *wall_points()], (0,))))
    assert set(layout.pits[0].corners) == set(CORNERS)
    assert layout.unplaced == [stray]


def test_points_along_one_wall_propose_no_outline():
    points = [at(f"W{n}", Item.WALL_TOP_VERTICAL, complex(10 * n, 1.5 * (n % 2))) for n in range(8)]
    assert proposed_outline(PIT.id, points) is None


@pytest.mark.parametrize("seed", range(10))
def test_the_shortest_ring_takes_in_every_place_and_never_crosses_itself(seed):
    places = np.random.default_rng(seed).uniform(0, 100, (30, 2)) @ [1, 1j]
    ring = shortest_ring(places)
    assert set(ring) == set(places)
    assert is_simple(ring)


@pytest.mark.parametrize("corners", [[], [0, 10], [0, 10, 20], [0, 10 + 10j, 10, 10j]])
def test_an_outline_that_encloses_nothing_or_crosses_itself_is_refused(corners):
    with pytest.raises(Refusal, match="three corners"):
        outline_saved(PIT.id, np.array(corners, complex))


def test_an_entered_distance_stands_and_a_missing_one_follows_from_the_outline(tmp_path):
    taped = at("A", Item.GROUND, 30 - 5j, distance_m=4.6)
    surveyed = at("B", Item.GROUND, 30 - 9j)
    positions = site_geometry(with_records(site({taped: [0], surveyed: [0]}), tmp_path, OUTLINE)).positions
    assert positions[taped.id] == pytest.approx((4.6, 30))
    assert positions[surveyed.id] == pytest.approx((9, 30))


def test_a_taped_point_is_placed_along_a_stored_outline_and_an_unknown_one_is_not(tmp_path):
    taped = point("A", chainage_m=110, distance_m=7)
    layout = site_layout(with_records(site({taped: [0], "B": [0]}), tmp_path, OUTLINE))
    assert layout.pits[0].source is OutlineSource.STORED
    assert list(layout.places) == [ORIGIN + 107 + 10j]
    assert [unplaced.name for unplaced in layout.unplaced] == ["B"]


def names_by_section(made):
    return {section.name: [member.name for member in section.row] for section in pit_sections(made, PIT.id)}


def test_sections_come_from_offsets_and_chainages_when_the_names_give_none():
    places = {"P1": (20, 9), "P2": (20.4, 2), "P3": (19.7, 5), "P4": (45, 2), "P5": (45, 8), "P6": (70, 2)}
    points = [point(name, chainage_m=along_m, distance_m=out_m) for name, (along_m, out_m) in places.items()]
    made = site(dict.fromkeys(points, (0,)))
    assert names_by_section(made) == {"P2–P1": ["P2", "P3", "P1"], "P4–P5": ["P4", "P5"]}
    assert section_of(made, points[5]) is None


def test_names_that_run_along_the_wall_make_no_section():
    points = [
        point(f"DB{out_m}-{n}", chainage_m=20 * n, distance_m=out_m) for out_m in (2, 8) for n in (1, 2)
    ]
    assert list(names_by_section(site(dict.fromkeys(points, (0,))))) == ["DB2-1–DB8-1", "DB2-2–DB8-2"]


def test_named_rows_are_sections_with_or_without_positions():
    assert list(names_by_section(surveyed_site())) == ["DB1", "DB2", "DB3"]
    assert names_by_section(site({"DB1-1": [0], "DB1-2": [0]})) == {"DB1": ["DB1-1", "DB1-2"]}


@pytest.mark.parametrize("form", ["Z{level}-{place}", "Z{place}-{level}"])
def test_a_struts_level_is_the_number_that_rises_with_its_first_reading(form):
    series = {
        point(form.format(level=level, place=place), Item.STRUT_FORCE): {10 * level + place % 2: 900}
        for level in (1, 2)
        for place in (1, 2, 3)
    }
    log = {PIT.id: [LogEntry(PIT.id, day(10 * level), excavation_depth_m=4.0 * level) for level in (1, 2)]}
    levels = strut_levels(site(series, log=log), list(series))
    assert [len(level.gauges) for level in levels] == [3, 3]
    assert [level.depth_m for level in levels] == pytest.approx([3.2, 7.2])
    assert all(level.is_inferred for level in levels)


def test_coordinates_turn_and_mirror_a_schematic_pit_into_place():
    where = {"A": (10, 2), "B": (10, 9), "C": (40, 2)}
    points = [
        point(name, chainage_m=along_m, distance_m=out_m, x_m=100 + out_m, y_m=200 + along_m)
        for name, (along_m, out_m) in where.items()
    ]
    corners = site_layout(site(dict.fromkeys(points, (0,)))).pits[0].corners
    assert corners[:3] == pytest.approx([100 + 200j, 100 + 260j, 75 + 260j])
