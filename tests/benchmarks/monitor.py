"""Measured alerts and the register, on simulated sites: seconds of processor time for each kind of refresh."""

import time
from dataclasses import replace

import numpy as np

from settlement_gui.demo.site import simulate
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings
from settlement_gui.workflows.demo import DEMO_SEED
from settlement_gui.workflows.monitor import Monitor
from tests.benchmarks.common import SIZES, heading, show
from tests.sites import START, point, site

ROUNDS = 5
TIGHTENED = 0.25  # of each limit, so that thousands of alerts are open


def with_tight_limits(made):
    values = [replace(value, total=value.total and TIGHTENED * value.total) for value in made.control_values]
    return replace(made, control_values=values)


def prisms(count=100, days=365):
    """Read every half hour."""
    points = [point(f"PR{n}", Item.BUILDING) for n in range(count)]
    times = np.datetime64(START) + np.arange(48 * days) * np.timedelta64(30, "m")
    rng = np.random.default_rng(0)
    series = [
        Readings.of(
            made.id, times, np.linspace(0, rng.uniform(-12, 0), len(times)) + rng.normal(0, 0.2, len(times))
        )
        for made in points
    ]
    return site(dict.fromkeys(points, (0,)), total=10, rate=2, readings=Readings.joined(series).in_order())


def sites():
    for size, scale in SIZES.items():
        made = simulate(DEMO_SEED, scale).as_of(scale.today)
        yield size, made
    yield f"{size}, limits quartered", with_tight_limits(made)
    yield "100 prisms, half-hourly for a year", prisms()


def timed(work, *given):
    start = time.process_time()
    result = work(*given)
    return time.process_time() - start, result


def run(scratch):
    heading("Site", "Open alerts", "Cold start", "A new day", "A day back")
    for name, whole in sites():
        first, *later = whole.reading_days[-1 - ROUNDS :]
        monitor = Monitor()
        cold_s, review = timed(monitor.measure, whole.as_of(first))
        events = list(review.register.news)
        forward_s = []
        for day in later:
            live = replace(whole.as_of(day), alert_events=list(events))
            taken_s, review = timed(monitor.measure, live)
            forward_s.append(taken_s)
            events += review.register.news
        back_s = [timed(monitor.measure, live, day)[0] for day in reversed([first, *later[:-1]])]
        show(name, len(review.register.open), cold_s, float(np.median(forward_s)), float(np.median(back_s)))
