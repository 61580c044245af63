"""The default forecast from readings alone, and what keeps it from reassuring falsely."""

import numpy as np
import pytest
from pytest import approx

from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.profile_ahead import profile_ahead
from settlement_gui.domain.readings import Readings
from settlement_gui.prediction.options import Model
from settlement_gui.prediction.scoring.backtest import backtest, replay_scores
from settlement_gui.prediction.scoring.chances import Chances
from tests.prediction.helpers import P1, forecast, quiet_loop, said
from tests.sites import day, moment, point, site

HOLE = point("CX1", Item.WALL_DEFLECTION)


def failing(series, names, days=5, pace=-2.0):
    count = len(series["P1"])
    return series | {
        name: series[name] + pace * np.maximum(np.arange(count) - count + days + 1, 0) for name in names
    }


def hole_site(profiles):
    """One profile a day, as a dict by depth."""
    rows = [
        (moment(days), depth_m, mm)
        for days, profile in enumerate(profiles)
        for depth_m, mm in profile.items()
    ]
    times, depths_m, values = zip(*rows, strict=True)
    readings = Readings.of(HOLE.id, times, values, depth_m=depths_m)
    return site({HOLE: [0] * len(profiles)}, readings=readings)


@pytest.mark.parametrize(
    "times",
    [np.arange(60), np.arange(0, 60, 0.5), np.arange(0, 140, 7), np.cumsum([1, 3, 1, 6, 2] * 6)],
    ids=["daily", "twice a day", "weekly", "gappy"],
)
@pytest.mark.parametrize("pace_mm", [-0.4, 0.4])
def test_a_steady_pace_is_followed_at_any_interval(times, pace_mm):
    ahead = forecast(site({"P1": {float(time): pace_mm * time for time in times}})).points[P1.id]
    assert ahead.value[-1] - pace_mm * times[-1] == approx(7 * pace_mm, rel=0.1)


@pytest.mark.parametrize("days", [2, 3, 5, 12])
@pytest.mark.parametrize(("count", "names"), [(30, ["P1"]), (2, ["P1"]), (3, ["P0", "P1", "P2"])])
def test_a_failure_after_a_long_calm_is_forecast_to_go_on(days, count, names):
    series = failing(quiet_loop(count, 60), names, days)
    ahead = forecast(site(series)).points[P1.id]
    assert ahead.value[-1] < series["P1"][-1] - (7 if days > 2 else 3)
    assert (np.diff(ahead.value) < 0).all()


@pytest.mark.parametrize(("days", "pace"), [(7, -0.8), (14, -0.5), (7, 0.8)])
@pytest.mark.parametrize(("item", "scale"), [(Item.GROUND, 1), (Item.STRUT_FORCE, 100)])
def test_a_departure_that_no_single_step_shows_is_forecast_to_go_on(days, pace, item, scale):
    series = failing(quiet_loop(20, 60, pace_mm=0, noise_mm=0.2), ["P1"], days, pace)
    result = forecast(site({point(name, item): scale * (20 + values) for name, values in series.items()}))
    moved = result.points[point("P1", item).id].value[-1] / scale - 20 - series["P1"][-1]
    assert moved / (7 * pace) > 0.3


@pytest.mark.parametrize(("days", "pace"), [(3, -1.2), (5, -0.7)])
def test_a_whole_loop_that_sets_off_after_a_long_calm_is_forecast_to_go_on(days, pace):
    calm = quiet_loop(20, 60, pace_mm=0, noise_mm=0.2)
    series = failing(calm, list(calm), days, pace)
    moved = forecast(site(series)).points[P1.id].value[-1] - series["P1"][-1]
    assert moved / (7 * pace) > 0.4


def test_a_failing_point_does_not_drag_its_loop():
    calm = quiet_loop(6, 60)
    neighbour = point("P2").id
    beside_failure = forecast(site(failing(calm, ["P1"], 8))).points[neighbour]
    assert beside_failure.value[-1] == approx(forecast(site(calm)).points[neighbour].value[-1], abs=0.5)


def test_only_the_point_that_speeds_up_is_said_to():
    result = forecast(site(failing(quiet_loop(), ["P1"], 3)))
    found = {point_id: own.acceleration for point_id, own in result.points.items() if own.acceleration}
    assert found == {P1.id: approx((-0.1, -2.1), abs=0.15)}


def test_a_fast_but_steady_point_is_not_speeding_up():
    assert forecast(site(quiet_loop(pace_mm=2))).points[P1.id].acceleration is None


@pytest.mark.parametrize("spiked", [[48], [47, 48], [30]])
def test_a_spike_that_came_and_went_leaves_no_trace(spiked):
    series = {name: values.tolist() for name, values in quiet_loop().items()}
    with_spike = [value - 20 * (days in spiked) for days, value in enumerate(series["P1"])]
    unread = [None if days in spiked else value for days, value in enumerate(series["P1"])]
    assert said(forecast(site(series | {"P1": with_spike}))) == said(forecast(site(series | {"P1": unread})))


def test_a_leap_that_has_not_come_back_is_believed():
    series = quiet_loop()
    series["P1"][-1] -= 20
    assert forecast(site(series)).points[P1.id].lower[0] < series["P1"][-1]


def test_a_value_carried_forward_beside_moving_neighbours_gets_no_forecast():
    series = quiet_loop(pace_mm=0.8)
    series["P1"][-4:] = series["P1"][-5]
    assert "carried forward" in forecast(site(series)).skipped[P1.id]


def test_values_carried_forward_do_not_slow_the_rest_of_the_loop():
    series = quiet_loop(pace_mm=0.8)
    for number in range(4, 12):
        series[f"P{number}"][-15:] = series[f"P{number}"][-16]
    assert forecast(site(series)).points[P1.id].value[-1] - series["P1"][-1] == approx(-5.6, abs=0.7)


def test_a_coarse_reading_that_honestly_repeats_is_forecast_to_stay():
    prism = point("Q1", Item.WALL_TOP_HORIZONTAL)
    assert forecast(site({prism: [3] * 10 + [4] * 10 + [5] * 10})).points[prism.id].value == approx([5] * 7)


def test_an_item_that_only_wanders_is_left_at_no_change_and_says_so():
    walks = 3000 + np.random.default_rng(0).normal(0, 150, (8, 60)).cumsum(axis=1)
    struts = {point(f"Z{number}", Item.STRUT_FORCE): walk for number, walk in enumerate(walks)}
    result = forecast(site(struts | quiet_loop(days=60)))
    assert list(result.item_notes) == [Item.STRUT_FORCE]
    assert [result.points[strut.id].value[-1] for strut in struts] == approx(walks[:, -1], abs=120)


@pytest.mark.parametrize(
    ("item", "start", "pace"),
    [(Item.STRUT_FORCE, 2000, 60), (Item.WATER_LEVEL, 2, -0.04), (Item.PORE_PRESSURE, 80, 2)],
)
def test_a_gauge_with_a_true_trend_is_followed(item, start, pace):
    gauge = point("G", item)
    values = start + pace * (np.arange(40) + np.random.default_rng(0).normal(0, 0.3, 40))
    assert forecast(site({gauge: values})).points[gauge.id].value[-1] - values[-1] == approx(
        7 * pace, rel=0.3
    )


def test_water_is_forecast_as_a_level_and_judged_by_its_change():
    well = point("W", Item.WATER_LEVEL)
    ahead = forecast(site({well: 2 - 0.04 * np.arange(30)})).points[well.id]
    assert ahead.value[0] == approx(0.8, abs=0.01)
    assert ahead.movement.value[0] == approx(-1200, abs=10)


def test_an_inclinometer_is_forecast_into_the_pit_though_it_leans_further_out():
    made = hole_site([{0: -60.0 - days % 2, 8: 10 + days, 16: 0.0} for days in range(25)])
    assert forecast(made).points[HOLE.id].value[0] == approx(35, abs=0.2)


def test_a_survey_blocked_above_the_bulge_is_no_recovery():
    profiles = [{2: 5 + days / 10, 10: 20 + days} for days in range(25)]
    made = hole_site([*profiles, {2: 7.5}, {2: 7.6}])
    assert forecast(made).points[HOLE.id].value[0] == approx(47, abs=1)


def test_the_peak_of_the_profile_ahead_moves_down_to_where_the_wall_is_moving():
    made = hole_site([{4: 30 + days / 20, 8: 25 + days / 10, 12: 1.2 * days} for days in range(30)])
    ahead = forecast(made, origin=day(29)).points[HOLE.id]
    profile = profile_ahead(made, HOLE, ahead)
    assert profile.peak_depth_m == 12
    assert profile.value_mm.max() == approx(ahead.value[-1])
    assert profile.value_mm[0] == approx(32, abs=1)


@pytest.mark.parametrize(("limit_mm", "chance"), [(38, 0.05), (30, 0.5), (29, 0.95)])
def test_the_chance_at_each_edge_of_a_lopsided_band(limit_mm, chance):
    ahead = Forecast(day(0), *np.array([[-30.0], [-38], [-29]]))
    assert ahead.chance_past(Bounds(limit_mm)) == approx([chance])


def test_chances_are_scored_against_what_happened():
    made = site({"P1": -np.arange(30.0), "P2": -0.1 * np.arange(30)}, total=20.5)
    chances = Chances.of(made, [forecast(made, origin=day(days)) for days in (8, 17, 22, 25)])
    assert chances.happened.tolist() == [False, False, True, False, False]
    assert chances.no_change_brier == approx(0.2)
    assert chances.brier < 0.01


def test_a_new_point_says_so_and_then_follows_its_neighbours():
    loop = {f"N{number}": -0.5 * np.arange(30) for number in range(3)}
    assert "Too little history" in forecast(site({**loop, "P1": {28: 0, 29: -0.5}})).skipped[P1.id]
    ahead = forecast(site({**loop, "P1": {27: 0, 28: -0.5, 29: -1}})).points[P1.id]
    assert ahead.value[-1] == approx(-4.5, abs=0.7)


def test_a_covered_point_keeps_a_forecast_that_rests_on_an_estimate():
    ground = -np.cumsum(np.where(np.arange(40) < 35, 0.3 + 0.2 * np.sin(np.arange(40)), 1.5))
    made = site({"N1": ground, "N2": 0.5 * ground, "P1": [*(2 * ground[:35]), *[None] * 5]})
    ahead = forecast(made).points[P1.id]
    assert ahead.rests_on_estimate
    assert ahead.value[0] == approx(2 * (ground[-1] - 1.5), abs=2.5)


def test_the_first_reading_of_a_survey_does_not_move_the_other_points():
    series = quiet_loop(10, 30, 0.2, 0.05)
    before = forecast(site(series), 8).points[P1.id]
    after = forecast(site(series | {"P0": [*series["P0"], -10.0]}), 7).points[P1.id]
    assert after.value[-1] == approx(before.value[-1], abs=0.1)
    assert not after.rests_on_estimate


def test_critical_points_that_alone_are_read_are_followed():
    series = quiet_loop(20, 30, noise_mm=0.01)
    series |= {name: [*series[name], -4.6, -6.2, -7.8, -9.4] for name in ("P1", "P2", "P3")}
    assert forecast(site(series)).points[P1.id].value[-1] < -14


def test_a_range_for_months_ahead_is_wider_on_the_side_that_the_point_is_moving_towards():
    ahead = forecast(site(quiet_loop(pace_mm=0.5)), 120).points[P1.id]
    assert ahead.value[-1] - ahead.lower[-1] > 1.1 * (ahead.upper[-1] - ahead.value[-1])


def test_models_are_replayed_on_the_same_readings():
    series = quiet_loop(pace_mm=0.8)
    series["P1"][30:] = series["P1"][29]
    made = site(series)
    replay = backtest(made, [Model.AUTO, Model.NO_CHANGE])
    default, still = (replay_scores(made, own, [Item.GROUND])[-1] for own in replay.forecasts.values())
    assert still.error == approx(default.no_change_error)


def test_a_loop_that_only_wanders_is_forecast_about_as_well_as_by_no_change():
    walks = np.random.default_rng(3).normal(0, 0.4, (8, 120)).cumsum(axis=1)
    made = site({f"P{number}": walk + walks[0] for number, walk in enumerate(walks)})
    score = replay_scores(made, backtest(made, [Model.AUTO]).forecasts[Model.AUTO], [Item.GROUND])[-1]
    assert score.error < 1.05 * score.no_change_error


def test_the_default_beats_the_baselines_with_an_honest_band(simulated):
    replay = backtest(simulated, [Model.AUTO, Model.LINE])
    default, line = (replay_scores(simulated, own, [Item.GROUND])[-1] for own in replay.forecasts.values())
    assert default.error < 0.85 * min(line.error, default.no_change_error)
    assert 0.85 <= default.in_band <= 0.97
