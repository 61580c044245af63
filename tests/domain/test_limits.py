import numpy as np
import pytest

from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import Bounds, ControlValue
from settlement_gui.domain.schedules import limit_in_force
from settlement_gui.domain.site import natural_order
from tests.sites import day, point, site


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
