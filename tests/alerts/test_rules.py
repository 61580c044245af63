"""The measured rules, at their boundaries."""

from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.alerts.register import reconcile
from settlement_gui.charts.levels import total_lines
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import StrutLevel
from settlement_gui.workflows.limits import presets
from tests.alerts.judging import P1, STRUT, WELL, assessed, hole_site, levels, standing, state
from tests.sites import PIT, day, moment, point, site


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    ("total", "level"),
    [(20.99, None), (21, "yellow"), (25.49, "yellow"), (25.5, "orange"), (29.99, "orange"), (30, "red")],
)
def test_the_total_at_each_boundary(total, level, sign):
    assert levels(site({"P1": [sign * total]}, total=30)).get("total") == level


@pytest.mark.parametrize(
    ("after", "level"),
    [(-12.19, None), (-12.2, "yellow"), (-12.65, "orange"), (-13.09, "orange"), (-13.1, "red")],
)
def test_the_rate_at_each_boundary(after, level):
    assert levels(site({"P1": [-10.1, after]}, rate=3)).get("rate") == level


@pytest.mark.parametrize(
    ("steps", "level"),
    [([2.11] * 3, "red"), ([2.1] * 3, None), ([2.5, 2.5], None), ([2.5, 2.5, 1, 2.5], None)],
)
def test_three_readings_in_a_row_above_70_percent_of_the_rate(steps, level):
    assert levels(site({"P1": (-np.cumsum([0, *steps])).round(2)}, rate=3)).get("sustained_rate") == level


@pytest.mark.parametrize(
    ("lower", "differential", "tilt"),
    [(-14.99, None, None), (-20.99, "orange", "orange"), (-21, "red", "red")],
)
def test_differential_settlement_and_computed_tilt_at_their_boundaries(lower, differential, tilt):
    corners = [
        point(name, Item.BUILDING, structure="Shop", x_m=x, y_m=y)
        for name, x, y in (("B1", 0, 0), ("B2", 6, 8))
    ]
    limits = [ControlValue(Item.BUILDING, differential_mm=20), ControlValue(Item.TILT, total=2)]
    found = levels(site({corners[0]: [-1], corners[1]: [lower]}, control_values=limits))
    assert found.get("differential") == differential
    assert found.get("tilt") == tilt


@pytest.mark.parametrize(
    ("item", "values", "total", "rule"),
    [
        (Item.TILT, [-2], 2, "tilt"),
        (Item.WATER_LEVEL, [2.3, 1.3], 1000, "total"),
        (Item.STRUT_FORCE, [4000], 4000, "total"),
    ],
)
def test_other_items_at_their_limits(item, values, total, rule):
    assert levels(site({point("X", item): values}, total=total)) == {rule: "red"}
    assert levels(site({point("X", item): values}, total=total * 1.001)) == {rule: "orange"}


def test_wall_deflection_is_judged_at_its_worst_depth_for_each_rule():
    made = hole_site({5: 50, 10: 2}, {5: 50.1, 10: 6}, total=50, rate=4)
    assert levels(made) == {"total": "red", "rate": "red"}


def test_a_dated_limit_and_the_projects_own_levels():
    limits = [ControlValue(Item.GROUND, total=20), ControlValue(Item.GROUND, start=day(2), total=40)]
    made = site({"P1": [-20, -20.5, -36]}, control_values=limits, settings=Settings(orange_share=None))
    assert levels(made.as_of(day(1))) == {"total": "red"}
    assert levels(made) == {"total": "yellow"}


def test_a_spike_is_flagged_and_still_alarmed_after_a_calm_afternoon():
    made = site({"P1": {**{n: -1 - n % 2 / 10 for n in range(10)}, 10.4: -36, 10.6: -1.1}}, total=30, rate=3)
    assert levels(made) == {"total": "red", "rate": "red"}
    assert levels(made, Kind.DATA) == {"spike": "orange"}


def test_raising_a_limit_from_tomorrow_does_not_hide_todays_breach():
    limits = [ControlValue(Item.GROUND, total=30), ControlValue(Item.GROUND, start=day(4), total=50)]
    made = site({"P1": [-28, -29, -30.5, -31]}, control_values=limits, replayed_day=day(4))
    assert standing(made).reason == "31.0 mm on 4 Jun, 103% of the limit of 30 mm."


def test_a_limit_tightened_since_the_last_reading_applies_to_it():
    limits = [ControlValue(Item.GROUND, total=30), ControlValue(Item.GROUND, start=day(2), total=15)]
    assert state(site({"P1": [-15.5, -16]}, control_values=limits, replayed_day=day(2))) == "red"


@pytest.mark.parametrize("item", Item)
def test_every_item_is_limited_and_alarmed(item):
    first, last = (3.0, 2.99) if item.is_limited_by_change else (9.9, 10)
    assert state(site({point("X", item): [first, last]}, total=10)) == "red"
    assert state(site({point("X", item): [first, last]}, total=100)) == "normal"


@pytest.mark.parametrize("item", Item)
@pytest.mark.parametrize("grade", [1, 2, 3])
def test_every_item_has_a_preset_that_names_its_standard(item, grade):
    preset = presets(grade)[item]
    assert "GB 50" in preset.source
    assert all(0 < low <= high for low, high in preset.ranges.values())


def test_a_struts_preset_is_a_share_of_its_levels_capacity():
    strut = replace(STRUT, strut_level=2)
    made = site({strut: [3000]}, strut_levels=[StrutLevel(PIT.id, 2, design_kn=5000)])
    made = replace(made, control_values=list(presets(1)[Item.STRUT_FORCE].suggestions(made)))
    assert made.limit(strut.id, day(0)).total.above == 3000


# Trigger levels


@pytest.mark.parametrize(
    ("total", "expected"),
    [(11.99, "normal"), (12, "yellow"), (17.99, "yellow"), (18, "orange"), (26.99, "orange"), (27, "red")],
)
def test_three_absolute_levels(total, expected):
    limits = [ControlValue(Item.GROUND).with_levels([12, 18, 27])]
    assert state(site({"P1": [-total]}, control_values=limits)) == expected


@pytest.mark.parametrize(("rate", "level"), [(0.99, None), (1, "yellow"), (2, "orange"), (5, "red")])
def test_three_absolute_levels_of_rate(rate, level):
    limits = [ControlValue(Item.GROUND).with_rate_levels([5, 1, 2])]
    assert levels(site({"P1": [0, -rate]}, control_values=limits)).get("rate") == level


def test_with_two_levels_there_is_no_orange():
    limits = [ControlValue(Item.GROUND).with_levels([14, 20])]
    assert state(site({"P1": [-19.9]}, control_values=limits)) == "yellow"


def test_an_alert_names_the_contracts_level():
    limits = [ControlValue(Item.GROUND).with_levels([12, 18, 25])]
    made = site(
        {"P1": [-19]}, control_values=limits, settings=Settings(level_names=("Alert", "Action", "Alarm"))
    )
    assert standing(made).reason == "19.0 mm on 1 Jun, 76% of the limit of 25 mm. Action starts at 18 mm."


def test_every_level_is_drawn_with_its_name_and_colour():
    limits = [ControlValue(Item.GROUND).with_levels([12, 18, 25])]
    made = site(
        {"P1": [-5]}, control_values=limits, settings=Settings(level_names=("Alert", "Action", "Alarm"))
    )
    lines = total_lines(made, P1, np.array([-5.0]))
    assert [(line.label, line.y) for line in lines] == [
        ("Alert 12 mm", -12),
        ("Action 18 mm", -18),
        ("Alarm 25 mm", -25),
    ]
    assert tuple(line.colour for line in lines) == made.settings.level_colours


# Forces and water


@pytest.mark.parametrize(("force", "expected"), [(201, "normal"), (200, "red"), (150, "red")])
def test_a_least_force(force, expected):
    limits = [ControlValue(Item.STRUT_FORCE, total=600, minimum=200)]
    assert state(site({STRUT: [250, 240, force]}, control_values=limits)) == expected


def test_a_strut_that_was_read_before_its_preload_has_breached_nothing():
    made = site(
        {STRUT: [0, 300, 310]}, control_values=[ControlValue(Item.STRUT_FORCE, total=600, minimum=200)]
    )
    assert state(made.as_of(day(0))) == "red"
    assert not assessed(made).breaches


@pytest.mark.parametrize(
    ("forces", "level"),
    [
        ([2800, 2804, 1500], None),
        ([2800, 2804, 1400], "orange"),
        ([2800, 2804, 700], "red"),
        ([2800, 2804, 2000, 1200, 600], "red"),
        ([2800, 2804, *[3, 5] * 15], "red"),
        ([2800, 9000, 2800], None),
        ([300, 320, 10], None),
    ],
    ids=[
        "under half",
        "half",
        "three quarters",
        "in steps",
        "a month on",
        "after a wild reading",
        "barely loaded",
    ],
)
def test_a_loss_of_force(forces, level):
    assert levels(site({STRUT: forces}, total=8000)).get("loss") == level


@pytest.mark.parametrize(
    ("level_m", "found"), [(-3.49, {}), (-3.5, {"minimum": "red"}), (-3, {"maximum": "red"})]
)
def test_water_is_limited_by_its_level(level_m, found):
    made = site(
        {WELL: [-3.2, level_m]}, control_values=[ControlValue(Item.WATER_LEVEL, minimum=-3.5, maximum=-3)]
    )
    assert levels(made) == found
    assert state(made) == ("red" if found else "normal")


def test_each_water_reading_counts_from_the_datum_that_its_report_gave():
    levels_m = Readings.of(
        WELL.id, [moment(days) for days in range(3)], [1.8, 1.7, 1.6], initial_level_m=[2, 3, np.nan]
    )
    made = site({WELL: [0]}, readings=levels_m)
    assert made.movement(WELL.id).value == pytest.approx([-200, -1300, -1400])


# Structures

HALL = [
    point(name, Item.BUILDING, structure="Hall", x_m=10.0 * place, y_m=0.0)
    for place, name in enumerate(["J1", "J2", "J3"])
]
DIFFERENTIAL = [ControlValue(Item.BUILDING, total=100, differential_mm=10)]


@pytest.mark.parametrize(
    ("lowest", "holds"),
    [({0: -2, 1: -15, 2: None}, True), ({0: -2, 2: -14, 2.5: -3}, True), ({0: -2, 1: -14, 2: -3}, False)],
    ids=["covered on the last day", "calm in the afternoon", "on an earlier day"],
)
def test_no_differential_breach_is_missed(lowest, holds):
    series = {HALL[0]: lowest, HALL[1]: dict.fromkeys(lowest, -1), HALL[2]: dict.fromkeys(lowest, -2)}
    register = reconcile(assessed(site(series, control_values=DIFFERENTIAL)), moment(3))
    (opened,) = [shown for shown in register.open if shown.alert.is_alarm]
    assert opened.alert.key.point_id == HALL[0].id
    assert opened.has_eased is not holds


@pytest.mark.parametrize("second_mm", [-10.5, 10.5], ids=["settles", "heaves"])
def test_each_point_that_moves_away_from_the_rest_has_its_own_alert(second_mm):
    made = site(dict(zip(HALL, ([-11], [0], [second_mm]), strict=True)), control_values=DIFFERENTIAL)
    assert [state(made, corner) for corner in HALL] == ["red", "normal", "red"]


@pytest.mark.parametrize(("now_mm", "expected"), [(-7.9, "normal"), (-8, "cannot_assess")])
def test_a_point_that_moves_away_from_one_that_is_no_longer_read(now_mm, expected):
    made = site({HALL[0]: {0: -1, 20: now_mm}, HALL[1]: {0: -1}}, control_values=DIFFERENTIAL)
    assert state(made) == expected


def test_points_that_are_never_read_on_one_day_are_still_compared():
    made = site({HALL[0]: {0: 0, 2: 0}, HALL[1]: {1: -25}}, control_values=DIFFERENTIAL)
    assert levels(made) == {"differential": "red"}


TILT_STEPS = [([0.11] * 3, "red"), ([0.1] * 3, None), ([0.15, 0.15], None), ([0.15, -0.15, 0.15], None)]


@pytest.mark.parametrize(("steps", "level"), TILT_STEPS)
def test_a_tilt_that_grows_by_a_ten_thousandth_on_three_days(steps, level):
    made = site({point("Q1", Item.TILT): np.cumsum([0, *steps]).round(3)}, total=2)
    assert levels(made).get("tilt_rate") == level


@pytest.mark.parametrize(("steps", "level"), TILT_STEPS)
def test_the_same_for_a_tilt_that_is_computed(steps, level):
    settling = (-10 * np.cumsum([0.2, *steps])).round(3)
    made = site({HALL[0]: settling, HALL[1]: 0 * settling}, control_values=[ControlValue(Item.TILT, total=2)])
    assert levels(made).get("tilt_rate") == level
