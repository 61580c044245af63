from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settlement_gui.demo.site import simulate
from settlement_gui.domain.readings import end_of
from settlement_gui.domain.works import LogEntry, Weather
from settlement_gui.prediction.backtest import backtest
from settlement_gui.prediction.forecasting import forecast_from
from settlement_gui.prediction.options import Model
from settlement_gui.workflows.works import stretched, with_plan
from tests.conftest import SMALL
from tests.sites import PIT, day, point, site

P1 = point("P1")


def forecast(made, days=7, model=Model.AUTO, origin=None):
    return next(forecast_from(made, [origin or made.last_day], days, model))


def bands(result):
    return {
        point_id: np.round([each.value, each.lower, each.upper], 9).tolist()
        for point_id, each in result.points.items()
    }


@pytest.mark.parametrize("model", Model)
def test_no_forecast_sees_later_readings_or_weather(model):
    truth, origin = simulate(2, SMALL), SMALL.today - timedelta(2)
    is_later = truth.readings.time > end_of(origin)
    stormy = {
        pit: [replace(row, weather=Weather.RAINY) if row.day > origin else row for row in rows]
        for pit, rows in truth.log.items()
    }
    other_future = replace(
        truth, readings=replace(truth.readings, value=truth.readings.value - 50 * is_later), log=stormy
    )
    shared = list(
        forecast_from(other_future, [origin - timedelta(9), origin, origin + timedelta(9)], 7, model)
    )[1]
    assert bands(shared) == bands(forecast(truth.as_of(origin), model=model, origin=origin)) != {}


@pytest.mark.parametrize("model", Model)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.dictionaries(st.integers(0, 80).map(lambda n: n / 2), st.floats(-90, 90), min_size=1),
        min_size=1,
        max_size=3,
    )
)
def test_any_readings_give_an_ordered_finite_band_or_a_reason(model, series):
    made = site({f"P{n}": values for n, values in enumerate(series)})
    result = forecast(made, 30, model)
    assert result.points.keys() | result.skipped.keys() == made.points.keys()
    for each in result.points.values():
        assert (
            (each.lower < each.value).all()
            and (each.value < each.upper).all()
            and np.isfinite(each.upper).all()
        )


@pytest.mark.parametrize(
    "times",
    [np.arange(60), np.arange(0, 60, 0.5), np.arange(0, 140, 7), np.cumsum([1, 3, 1, 6, 2] * 6)],
    ids=["daily", "twice a day", "weekly", "gappy"],
)
@pytest.mark.parametrize("pace_mm", [-0.4, 0.4])
def test_a_steady_pace_is_followed_at_any_interval(times, pace_mm):
    made = site({"P1": {float(time): pace_mm * time for time in times}})
    ahead = forecast(made).points[P1.id]
    assert ahead.value[-1] - pace_mm * times[-1] == pytest.approx(7 * pace_mm, rel=0.1)


def test_bands_widen_with_the_lead(simulated):
    widths = np.array([each.upper - each.lower for each in forecast(simulated, 30).points.values()])
    assert (np.diff(widths) >= -1e-9).all() and (widths[:, -1] > 2 * widths[:, 0]).all()


def test_a_new_point_says_so_and_then_follows_its_neighbours():
    loop = {f"N{n}": -0.5 * np.arange(30) for n in range(3)}
    assert "Too little history" in forecast(site({**loop, "P1": {28: 0, 29: -0.5}})).skipped[P1.id]
    assert forecast(site({**loop, "P1": {27: 0, 28: -0.5, 29: -1}})).points[P1.id].value[-1] == pytest.approx(
        -4.5, abs=0.7
    )


def test_a_covered_point_keeps_a_forecast_that_rests_on_an_estimate():
    ground = -np.cumsum(np.where(np.arange(40) < 35, 0.3 + 0.2 * np.sin(np.arange(40)), 1.5))
    ahead = forecast(
        site({"N1": ground, "N2": 0.5 * ground, "P1": [*(2 * ground[:35]), *[None] * 5]})
    ).points[P1.id]
    assert ahead.rests_on_estimate
    assert ahead.value[0] == pytest.approx(2 * (ground[-1] - 1.5), abs=2.5)


def test_the_default_beats_the_baselines_with_an_honest_band(simulated):
    week = {
        each.model: each
        for each in backtest(simulated, [Model.AUTO, Model.LINE]).scores
        if each.horizon_days == 7
    }
    assert week[Model.AUTO].error_mm < 0.5 * min(
        week[Model.LINE].error_mm, week[Model.AUTO].no_change_error_mm
    )
    assert 0.85 <= week[Model.AUTO].in_band <= 0.97


def test_putting_the_digging_off_slows_the_forecast(simulated):
    pit_id, today = simulated.pit_named("Pit 2").id, simulated.last_day
    worst = min(
        (each for each in simulated.settlement_points if each.pit_id == pit_id),
        key=lambda each: simulated.track(each.id).value[-1],
    )
    paused = with_plan(simulated, pit_id, stretched(simulated.log[pit_id], today, 20, 1))
    as_planned, put_off = (forecast(each, 10).points[worst.id].value[-1] for each in (simulated, paused))
    assert as_planned < put_off - 4


def test_it_says_what_it_assumed_and_when_the_plan_is_beyond_the_sites_experience():
    made = site({"P1": -0.2 * np.arange(20)})
    assert "No plan is entered" in forecast(made).notes[0]
    log = [
        LogEntry(PIT.id, day(n), excavation_depth_m=depth, planned=n > 19)
        for n, depth in ((0, 0), (5, 2), (22, 9), (40, 9))
    ]
    notes = " ".join(forecast(replace(made, log={PIT.id: log})).notes)
    assert "digs deeper" in notes and "digs faster" in notes


def test_the_network_names_its_training_and_the_inputs_it_lacks():
    notes = " ".join(forecast(site({"P1": -0.2 * np.arange(30)}), model=Model.BPNN).notes)
    assert (
        "Levenberg-Marquardt" in notes and "Supporting structure, Construction stage, Soil, Weather" in notes
    )


def test_the_first_reading_of_a_survey_does_not_move_the_other_points():
    noise = np.random.default_rng(0).normal(0, 0.05, (10, 30))
    series = {f"P{n}": (-0.2 * np.arange(30) + noise[n]).tolist() for n in range(10)}
    before = forecast(site(series), 8).points[P1.id]

    after = forecast(site(series | {"P0": [*series["P0"], -10.0]}), 7).points[P1.id]

    assert after.value[-1] == pytest.approx(before.value[-1], abs=0.1)
    assert not after.rests_on_estimate


def test_critical_points_that_alone_are_read_are_followed():
    series = {
        f"P{n}": (-0.1 * np.arange(30) + 0.01 * (-1) ** np.arange(n, 30 + n)).tolist() for n in range(20)
    }
    for name in ("P1", "P2", "P3"):
        series[name] += [-4.6, -6.2, -7.8, -9.4]

    assert forecast(site(series)).points[P1.id].value[-1] < -14
