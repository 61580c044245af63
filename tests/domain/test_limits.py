import numpy as np
import pytest

from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import Bounds, ControlValue, Triggers
from settlement_gui.domain.schedules import limit_in_force
from settlement_gui.domain.site import natural_order
from tests.sites import PIT, day, point, site


def value(**fields):
    return ControlValue(Item.GROUND, **fields)


def test_the_narrowest_scope_then_the_latest_date_gives_each_amount():
    values = [
        value(total=30, rate_per_day=3),
        value(pit_id=1, total=25),
        value(pit_id=1, start=day(10), total=35),
    ]
    assert limit_in_force(values, day(9), None).total == (25, 25)
    assert limit_in_force(values, day(10), None).total == (35, 35)
    assert limit_in_force([*values, value(point_id=2, total=40)], day(10), None).total == (40, 40)
    assert limit_in_force(values, day(10), None).rate_per_day == (3, 3)


@pytest.mark.parametrize(("depth_m", "expected"), [(10, 20), (20, 30), (None, 30)])
def test_the_lesser_of_a_total_and_a_share_of_the_depth_applies(depth_m, expected):
    assert limit_in_force([value(total=30, depth_percent=0.2)], day(0), depth_m).total.below == expected


def test_a_structure_or_strut_level_comes_between_a_point_and_its_pit():
    points = [
        point("A"),
        point("B", structure="Hall"),
        point("C", structure="Hall"),
        point("D", strut_level=2),
    ]
    values = [
        value(pit_id=PIT.id, total=30),
        value(structure="Hall", total=40),
        value(point_id=points[2].id, total=50),
        value(pit_id=PIT.id, strut_level=2, total=60),
        value(pit_id=PIT.id + 1, structure="Hall", total=5),
    ]
    made = site({made: [0] for made in points}, control_values=values)
    assert [made.limit(made_point.id, day(0)).total.below for made_point in points] == [30, 40, 50, 60]


def reds_and_below(limit):
    return [bounds.below for bounds in limit.total_levels.values()]


def test_levels_go_with_the_total_that_they_were_given_with():
    values = [value().with_levels([12, 18, 25]), value(point_id=2, total=10)]
    assert reds_and_below(limit_in_force(values[:1], day(0), None, Triggers(0.7, 0.85))) == [12, 18, 25]
    assert reds_and_below(limit_in_force(values, day(0), None, Triggers(0.7, 0.85))) == [7, 8.5, 10]


def test_a_lesser_total_from_the_depth_leaves_the_levels_below_it_where_they_were():
    assert reds_and_below(
        limit_in_force([value(depth_percent=0.15).with_levels([12, 18, 25])], day(0), 10)
    ) == [12, 15]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (value(rate_per_day=3), (12, 18, 25)),
        (value(total=30), (12, 18, 30)),
        (value(total=15), (None, None, 15)),
        (value().with_levels([10, 20]), (10, None, 20)),
    ],
)
def test_what_an_amendment_keeps_of_the_levels(new, expected):
    amended = new.over(value().with_levels([12, 18, 25]))
    assert (amended.yellow_total, amended.orange_total, amended.total) == expected


def test_heave_has_its_own_limit():
    bounds = limit_in_force([value(total=30, heave_total=10)], day(0), None).total
    assert bounds.share(np.array([-15, 5])).tolist() == [0.5, 0.5]


def test_the_chance_of_passing_agrees_with_the_band():
    forecast = Forecast(day(0), *np.array([[-28.0, -30, -20], [-30, -33, -21], [-27, -29, -19]]))
    assert forecast.chance_past(Bounds(30, 30)) == pytest.approx([0.05, 0.5, 0.5])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({0: 0, 1: -2}, -2),
        ({0: 0, 4: -2}, -0.5),
        ({0: 0, 1 / 6: 0, 1: 0, 7 / 6: -1}, -1),  # 1 mm in 4 hours is not 6 mm a day
        ({0: 0, 1: 0, 1.5: -2, 2: -4}, -4),
    ],
)
def test_the_rate_is_the_movement_over_a_day(values, expected):
    assert site({"P1": values}).rates_per_day(point("P1").id)[-1] == pytest.approx(expected)


def test_names_give_sections_and_sort_naturally():
    assert [point(name).section for name in ("DBC3-2", "350-1", "JGC1", "ZH-Gc01")] == ["DBC3", "350", "", ""]
    assert sorted(["D10-1", "d2-10", "D2-2"], key=natural_order) == ["D2-2", "d2-10", "D10-1"]
