"""A cold forecast, a new day and a step back, beside refitting AutoETS, on simulated sites. Every item is forecast."""

import time
from datetime import timedelta

from settlement_gui.demo.site import simulate
from settlement_gui.prediction.panel import Panel
from settlement_gui.workflows.forecasting import Forecaster, load_models
from tests.benchmarks.common import SIZES, auto_ets, heading, show

ROUNDS = {"demo": 7, "x10": 2, "3300x400": 2}


def cpu_seconds(work, *given):
    start = time.process_time()
    work(*given)
    return time.process_time() - start


def one_round(yesterday, today):
    """Seconds for a cold start, a new day, and a step back."""
    forecaster = Forecaster()
    return [cpu_seconds(forecaster.forecast, site, site.last_day) for site in (yesterday, today, yesterday)]


def refit(values):
    return [auto_ets(row, 7) for row in values]


def run(scratch, sizes=tuple(ROUNDS)):
    load_models()
    heading(
        "Site",
        "Series",
        "Cold (s)",
        "New day (s)",
        "Step back (s)",
        "AutoETS (s)",
        "Cold: times as fast",
        "New day: times as fast",
    )
    for size in sizes:
        truth = simulate(22, SIZES[size])
        today = truth.as_of(SIZES[size].today)
        yesterday = truth.as_of(today.last_day - timedelta(1))
        points = [point for point in today.points.values() if today.last_read(point.id)]
        values = Panel.of(today, points, today.last_day).values
        ours = []
        theirs = []
        for _round in range(ROUNDS[size]):
            ours.append(one_round(yesterday, today))
            theirs += [cpu_seconds(refit, values)] if size == "demo" else []
        cold, new_day, step_back = map(min, zip(*ours, strict=True))
        peer = [min(theirs), min(theirs) / cold, min(theirs) / new_day] if theirs else [""] * 3
        show(size, len(points), cold, new_day, step_back, *peer)
