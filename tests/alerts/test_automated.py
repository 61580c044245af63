"""One bad shot of an automated instrument is a question, and two are an alarm."""

import pytest

from settlement_gui.alerts.measured import levels_by_reading
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, Status
from tests.alerts.judging import HOLE, P1, assessed, hourly, levels, noise, state
from tests.sites import day, moment, point, site


def prism(*shots_at):
    """Five days of hourly readings, with a shot of 25 mm at each of these hours."""
    values = noise(120)
    for hour in shots_at:
        values[hour] = -25
    return site({"P1": hourly(values)}, total=10, rate=3)


@pytest.mark.parametrize(
    "shots_at", [[119], [100], [110, 112]], ids=["the last", "earlier today", "two apart"]
)
def test_one_bad_shot_is_a_flag_and_not_green(shots_at):
    made = prism(*shots_at)
    assert state(made) == "cannot_assess"
    assert levels(made, Kind.DATA)["unconfirmed"] == "orange"
    assert not assessed(made).breaches


@pytest.mark.parametrize("hour", [0, 1, 60, 90, 95])
def test_an_earlier_bad_shot_leaves_no_trace_in_the_total_or_the_next_days_rate(hour):
    assert state(prism(hour)) == "normal"
    assert not assessed(prism(hour)).breaches


def test_nor_does_an_in_place_inclinometers():
    times = [moment(hour / 24) for hour in range(120)]
    values = [-25 if hour == 80 else value for hour, value in enumerate(noise(120))]
    shots = Readings.of(HOLE.id, times, values, Status.OK, 8)
    assert state(site({HOLE: [0]}, total=10, rate=3, readings=shots).as_of(day(4))) == "normal"


@pytest.mark.parametrize(("hours", "expected"), [(24, "normal"), (25, "cannot_assess")])
def test_a_logger_that_repeats_itself_for_a_day_has_stuck(hours, expected):
    assert state(site({"P1": hourly([*noise(120 - hours), *[-2.005] * hours])}, total=10)) == expected


def test_the_return_from_two_bad_shots_is_no_fall_to_zero():
    assert state(prism(60, 61)) == "normal"


def test_two_shots_in_a_row_are_an_alarm():
    assert levels(prism(118, 119)) == {"total": "red", "rate": "red"}


def test_a_manual_reading_alarms_at_once_though_it_is_made_twice_a_day():
    values = [*noise(19), -25]
    assert (
        state(site({"P1": {half_day / 2: value for half_day, value in enumerate(values)}}, total=10)) == "red"
    )


@pytest.mark.parametrize("checked_on", [5.4, 6.2, 8])
def test_so_does_a_manual_check_of_a_prism_that_has_failed(checked_on):
    assert state(site({"P1": hourly(noise(120)) | {checked_on: -25}}, total=10)) == "red"


@pytest.mark.parametrize(("days", "level"), [(2, None), (4, "red")])
def test_an_automated_rate_is_sustained_over_days_and_not_hours(days, level):
    made = site({"P1": hourly([0] * 48 + [-0.1 * hour for hour in range(24 * days)])}, rate=3)
    assert levels(made).get("sustained_rate") == level


def test_one_bad_shot_raises_no_differential_alarm():
    corners = [point(name, Item.BUILDING, structure="Hall") for name in ("J1", "J2")]
    series = {corners[0]: hourly([*noise(47), -25]), corners[1]: hourly(noise(48))}
    assert levels(site(series, control_values=[ControlValue(Item.BUILDING, differential_mm=10)])) == {}


def test_each_reading_has_its_level_as_it_was_read():
    assert levels_by_reading(prism(60), P1, of_rate=False) == {moment(2.5): "red"}
