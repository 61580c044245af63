"""What every model in the registry must do."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Cancelled
from settlement_gui.domain.readings import end_of
from settlement_gui.domain.works import Weather
from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.forecast.models import MODELS
from settlement_gui.prediction.options import Model
from tests.prediction.helpers import forecast, quiet_loop, said
from tests.sites import point, site

pytestmark = pytest.mark.parametrize("model", Model)
TINY = Scale(2, 2, 36)
READINGS = st.dictionaries(st.integers(0, 60).map(lambda halves: halves / 2), st.floats(-90, 90), min_size=1)


def test_it_sees_no_later_reading_or_weather(model):
    truth = simulate(2, TINY)
    origin = TINY.today - timedelta(2)
    is_later = truth.readings.time > end_of(origin)
    stormy = {
        pit_id: [replace(row, weather=Weather.RAINY) if row.day > origin else row for row in rows]
        for pit_id, rows in truth.log.items()
    }
    readings = replace(truth.readings, value=truth.readings.value - 50 * is_later)
    other_future = replace(truth, readings=readings, log=stormy)

    origins = [origin - timedelta(9), origin, origin + timedelta(9)]
    among_others = list(ModelRun(model).forecasts(other_future, origins, 7))[1]

    assert among_others.points
    assert said(among_others) == said(forecast(truth.as_of(origin), model=model, origin=origin))


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.lists(READINGS, min_size=1, max_size=3))
def test_any_readings_give_an_ordered_band_that_never_narrows_or_a_reason(model, series):
    made = site({f"P{number}": values for number, values in enumerate(series)})
    result = forecast(made, 30, model)
    assert sorted([*result.points, *result.skipped]) == sorted(made.points)
    for own in result.points.values():
        assert (own.lower < own.value).all()
        assert (own.value < own.upper).all()
        assert np.isfinite(own.upper - own.lower).all()
        assert (np.diff(own.upper - own.lower) > -1e-9).all()


def test_each_item_is_forecast_in_its_own_unit_or_declined(model):
    values = 100 + 0.01 * np.sin(np.arange(20))
    made = site({point(item.value, item): values for item in Item})
    result = forecast(made, model=model)
    assert {made.points[point_id].item for point_id in result.points} == set(
        filter(MODELS[model]().covers, Item)
    )
    assert [own.value[0] for own in result.points.values()] == pytest.approx(
        [100] * len(result.points), abs=0.05
    )


def test_it_can_be_cancelled_and_then_asked_again(model):
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    made = site(quiet_loop(3, 20))
    run = ModelRun(model)
    with pytest.raises(Cancelled):
        next(run.forecasts(made, [made.last_day], 7, cancel))
    assert said(next(run.forecasts(made, [made.last_day], 7))) == said(forecast(made, model=model))
