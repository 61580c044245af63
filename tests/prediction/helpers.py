"""What the tests of forecasts share."""

import numpy as np

from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.options import Model
from tests.sites import point

P1 = point("P1")


def forecast(made, days=7, model=Model.AUTO, origin=None):
    return next(ModelRun(model).forecasts(made, [origin or made.last_day], days))


def said(result):
    """Everything in a forecast, to the last bit, in a form that compares."""
    points = {
        point_id: (
            own.value.tolist(),
            own.lower.tolist(),
            own.upper.tolist(),
            own.rests_on_estimate,
            own.acceleration,
        )
        for point_id, own in result.points.items()
    }
    return points, result.skipped, result.notes, result.pit_notes, result.item_notes, result.log_records


def quiet_loop(count=12, days=50, pace_mm=0.1, noise_mm=0.15):
    """P0, P1 and so on, settling slowly under survey noise."""
    noise = np.random.default_rng(1).normal(0, noise_mm, (count, days))
    return {f"P{number}": (-pace_mm * np.arange(days) + noise[number]).round(2) for number in range(count)}
