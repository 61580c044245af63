from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.alerts.assessment import with_forecast
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.forecast import Acceleration, Forecast, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.workflows.forecasting import Forecaster
from settlement_gui.workflows.monitor import Monitor
from tests.alerts.judging import P1, STRUT, WELL, assessed
from tests.sites import day, site

LEVELS = ControlValue(Item.GROUND).with_levels([12, 18, 25])


def foreseen(last, step, half_band, of=P1, limit=ControlValue(Item.GROUND, total=30), **fields):
    """The assessment of one point that is forecast to go on in a straight line, and has lately moved a little faster."""
    value = last + step * np.arange(1, 8)
    forecast = replace(
        Forecast(day(0), value, value - half_band, value + half_band, at_latest_pace=last + 9 * step),
        **fields,
    )
    made = site({of: [last]}, control_values=[limit])
    return with_forecast(assessed(made), SiteForecast(day(0), "auto", {of.id: forecast}))


def alerts(assessment):
    return {alert.key.rule.value: alert for alert in assessment.alerts if alert.key.kind is Kind.FORECAST}


def test_a_forecast_alert_gives_the_date_its_range_and_the_chance():
    alert = alerts(foreseen(-27, -1, 1))["total"]
    assert alert.level == "red"
    assert alert.expected_date == day(3)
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
    alert = alerts(foreseen(last_mm, step_mm, half_band_mm)).get("total")
    assert (alert and alert.level) == level


def test_a_forecast_never_changes_the_state():
    standing = foreseen(-27, -1, 1).standings[P1.id]
    assert standing.state == "orange"
    assert standing.forecast_level == "red"


@pytest.mark.parametrize(
    ("last_mm", "level", "target"), [(-10, "yellow", "12 mm"), (-16.5, "orange", "18 mm")]
)
def test_the_next_level_is_forecast(last_mm, level, target):
    (alert,) = alerts(foreseen(last_mm, -0.5, 0.5, limit=LEVELS)).values()
    assert alert.key.rule == "trigger"
    assert alert.level == level
    assert alert.reason.startswith(f"Reaches {target}")


def test_the_control_value_keeps_its_own_rule():
    assert list(alerts(foreseen(-23, -0.5, 0.5, limit=LEVELS))) == ["total"]


def test_levels_that_are_only_shares_are_not_forecast():
    assert alerts(foreseen(-20, -0.5, 0.5)) == {}


def test_a_least_force_is_forecast_in_kilonewtons():
    limit = ControlValue(Item.STRUT_FORCE, total=8000, minimum=1000)
    alert = alerts(foreseen(1200, -50, 20, STRUT, limit))["minimum"]
    assert alert.reason.startswith("Reaches the minimum of 1000 kN about 5 Jun")


def test_water_is_forecast_against_its_change_and_its_level():
    limit = ControlValue(Item.WATER_LEVEL, total=1000, minimum=2.5)
    found = alerts(foreseen(3.0, -0.2, 0.01, WELL, limit, datum_m=3.0))
    assert found["total"].reason.startswith("Reaches 1000 mm about 6 Jun")
    assert found["minimum"].reason.startswith("Reaches the minimum of 2.5 m about 4 Jun")


def test_a_rate_is_forecast():
    alert = alerts(foreseen(-1, -3.5, 1, limit=ControlValue(Item.GROUND, rate_per_day=3)))["rate"]
    assert alert.reason == "Moves 3.5 mm a day about 3 Jun, against a limit of 3 mm a day."


@pytest.mark.parametrize(("rate_limit", "level"), [(None, "yellow"), (5, "yellow"), (3, "orange")])
def test_speeding_up_has_its_own_alert(rate_limit, level):
    limit = ControlValue(Item.GROUND, rate_per_day=rate_limit)
    alert = alerts(foreseen(-5, -0.1, 1, limit=limit, acceleration=Acceleration(-0.1, -2)))["acceleration"]
    assert alert.level == level
    assert alert.reason == "Speeding up: 2.0 mm a day, from 0.1 mm."


def test_measured_alerts_go_on_when_forecasting_fails(monkeypatch):
    monkeypatch.setattr(Forecaster, "forecast", lambda *given: 1 / 0)
    (review,) = Monitor().reviews(site({"P1": [-28, -29, -30, -31]}, total=30), [day(3)])
    assert "Forecasting failed" in review.assessment.failure
    assert review.register.open[0].alert.level == "red"
