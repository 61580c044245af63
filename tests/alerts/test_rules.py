from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.alerts.assessment import assess, with_forecast
from settlement_gui.alerts.due import stage_interval_days
from settlement_gui.alerts.register import reconcile
from settlement_gui.domain.alert import Kind, State
from settlement_gui.domain.forecast import Forecast, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.works import LogEntry, Stage
from settlement_gui.prediction import forecasting
from settlement_gui.workflows.monitor import Monitor
from tests.sites import PIT, day, moment, point, site

P1 = point("P1")


def levels(made, kind=Kind.MEASURED):
    return {
        each.key.rule.value: each.level.value
        for each in assess(made, made.last_day).alerts
        if each.key.kind is kind
    }


def state(made):
    return assess(made, made.last_day).standings[P1.id].state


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
    assert (found.get("differential"), found.get("tilt")) == (differential, tilt)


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
    hole = point("CX1", Item.WALL_DEFLECTION)
    profile = Readings.of(
        hole.id, [moment(n) for n in (0, 0, 1, 1)], [50, 2, 50.1, 6], depth_m=[5, 10, 5, 10]
    )
    assert levels(site({hole: [0]}, total=50, rate=4, readings=profile)) == {"total": "red", "rate": "red"}


def test_a_dated_limit_and_the_projects_own_levels():
    limits = [ControlValue(Item.GROUND, total=20), ControlValue(Item.GROUND, start=day(2), total=40)]
    made = site({"P1": [-20, -20.5, -36]}, control_values=limits, settings=Settings(orange_share=None))
    assert (levels(made.as_of(day(1))), levels(made)) == ({"total": "red"}, {"total": "yellow"})


def test_a_spike_is_flagged_and_still_alarmed_after_a_calm_afternoon():
    made = site({"P1": {**{n: -1 - n % 2 / 10 for n in range(10)}, 10.4: -36, 10.6: -1.1}}, total=30, rate=3)
    assert (levels(made)["total"], levels(made)["rate"], levels(made, Kind.DATA)) == (
        "red",
        "red",
        {"spike": "orange"},
    )


def test_a_whole_loop_moving_together_is_a_shift_and_not_six_spikes():
    noise = np.random.default_rng(0).normal(0, 0.1, (6, 12))
    made = site({f"P{n}": values - 4 * (np.arange(12) == 11) for n, values in enumerate(noise)}, rate=3)
    assert (levels(made, Kind.DATA), levels(made)["rate"]) == ({"loop_shift": "yellow"}, "red")
    assert levels(made.as_of(day(10)), Kind.DATA) == {}


@pytest.mark.parametrize(("repeats", "found"), [(4, {}), (5, {"frozen": "yellow"})])
def test_a_frozen_value(repeats, found):
    made = site({"P1": [-1, -2, *[-3] * repeats]}, total=30)
    assert (levels(made, Kind.DATA), state(made)) == (found, State.CANNOT_ASSESS if found else State.NORMAL)


@pytest.mark.parametrize(
    ("every", "waited", "level"),
    [(1, 1, None), (1, 2, "yellow"), (1, 4, "orange"), (7, 7, None), (7, 8, "yellow")],
)
def test_overdue_by_the_points_own_habit(every, waited, level):
    made = site({"P1": {n * every: -n for n in range(5)}}, total=30).as_of(day(4 * every + waited))
    assert (levels(made, Kind.DATA).get("overdue"), state(made)) == (
        level,
        State.CANNOT_ASSESS if level else State.NORMAL,
    )


@pytest.mark.parametrize(
    ("today", "days"), [(0, 3), (1, 2), (2, 1), (10, 1), (11, 3), (18, 5), (32, 7), (40, 1)]
)
def test_the_interval_for_each_stage(today, days):
    log = [LogEntry(PIT.id, day(n), excavation_depth_m=depth) for n, depth in enumerate((5, 10, 10.1))]
    log += [
        LogEntry(PIT.id, day(3), bottom_slab=Stage.FINISHED),
        LogEntry(PIT.id, day(40), brace_removal=Stage.ONGOING),
    ]
    assert stage_interval_days(replace(PIT, depth_m=15, grade=1), log, day(today)) == days


def test_no_limit_or_no_current_reading_is_never_green():
    assert state(site({"P1": [-1, -2]}, total=30)) is State.NORMAL
    assert state(site({"P1": [-1, -2]})) is state(site({"P1": [-1, None]}, total=30)) is State.CANNOT_ASSESS
    assert state(site({"P1": [-31, None]}, total=30)) is State.RED


def forecast_alert(last_mm, step_mm, half_band_mm):
    made, value = site({"P1": [last_mm]}, total=30), last_mm + step_mm * np.arange(1, 8)
    forecast = SiteForecast(
        day(0), "auto", {P1.id: Forecast(day(0), value, value - half_band_mm, value + half_band_mm)}
    )
    return next(
        (
            each
            for each in with_forecast(assess(made, day(0)), forecast).alerts
            if each.key.kind is Kind.FORECAST
        ),
        None,
    )


def test_a_forecast_alert_gives_the_date_its_range_and_the_chance():
    alert = forecast_alert(-27, -1, 1)
    assert (alert.level, alert.expected_date) == ("red", day(3))
    assert alert.reason == "Reaches 30 mm about 4 Jun (99%), between 3 Jun and 5 Jun."


@pytest.mark.parametrize(
    ("last_mm", "step_mm", "half_band_mm", "level"),
    [
        (-23, -1, 50, "orange"),  # the forecast itself reaches it, however unsure
        (-22.5, -1, 3, "yellow"),  # just short, and heading there
        (-29, 0, 4, None),  # only a wide band near the limit
        (-15, -1, 3, None),
        (-30, -1, 1, None),  # passed, so it is a measured alarm
    ],
)
def test_when_a_forecast_alert_is_raised(last_mm, step_mm, half_band_mm, level):
    assert getattr(forecast_alert(last_mm, step_mm, half_band_mm), "level", None) == level


def test_measured_alerts_go_on_when_forecasting_fails(monkeypatch):
    monkeypatch.setattr(forecasting, "TrendTracker", lambda loops: 1 / 0)
    reviews = Monitor().reviews(site({"P1": [-28, -29, -30, -31]}, total=30), [day(2), day(3)])
    found = [review.assessment for review in reviews]
    assert [(each.alerts[0].level, "Forecasting failed" in each.failure) for each in found] == [
        ("red", True)
    ] * 2


def test_raising_a_limit_from_tomorrow_does_not_hide_todays_breach():
    limits = [ControlValue(Item.GROUND, total=30), ControlValue(Item.GROUND, start=day(4), total=50)]
    made = site({"P1": [-28, -29, -30.5, -31]}, control_values=limits, replayed_day=day(4))
    alerts = with_forecast(assess(made, day(3)), next(forecasting.forecast_from(made, [day(3)], 7))).alerts
    assert [each.reason for each in alerts if each.key.kind is not Kind.DATA] == [
        "31.0 mm on 4 Jun, 103% of the limit of 30 mm."
    ]


def test_a_rate_limit_alone_does_not_make_a_point_green():
    assert state(site({"P1": [-80.5, -81]}, rate=3)) is State.CANNOT_ASSESS


def test_a_sites_heave_limit_does_not_loosen_a_points_own_total():
    limits = [
        ControlValue(Item.GROUND, total=15, heave_total=20),
        ControlValue(Item.GROUND, None, P1.id, total=10),
    ]
    made = site({"P1": [15], "P2": [15]}, control_values=limits)
    assert [made.limit(each, day(0)).total.above for each in made.points] == [10, 20]


@pytest.mark.parametrize(
    ("lowest", "holds"),
    [({0: -2, 1: -15, 2: None}, True), ({0: -2, 2: -14, 2.5: -3}, True), ({0: -2, 1: -14, 2: -3}, False)],
    ids=["covered on the last day", "calm in the afternoon", "on an earlier day"],
)
def test_no_differential_breach_is_missed(lowest, holds):
    hall = [point(name, Item.BUILDING, structure="Hall") for name in ("J1", "J2", "J3")]
    series = {hall[0]: lowest, hall[1]: dict.fromkeys(lowest, -1), hall[2]: dict.fromkeys(lowest, -2)}
    made = site(series, control_values=[ControlValue(Item.BUILDING, differential_mm=10)])
    (opened,) = [
        each
        for each in reconcile(assess(made, day(2)), moment(3)).open
        if each.alert.key.kind is Kind.MEASURED
    ]
    assert (opened.alert.level, opened.alert.key.point_id, opened.has_eased) == ("red", hall[0].id, not holds)


def test_points_that_are_never_read_on_one_day_are_still_compared():
    hall = [point(name, Item.BUILDING, structure="Hall") for name in ("J1", "J2")]
    limits = [ControlValue(Item.BUILDING, differential_mm=10)]
    assert levels(site({hall[0]: {0: 0, 2: 0}, hall[1]: {1: -25}}, control_values=limits)) == {
        "differential": "red"
    }
