"""The forecaster that keeps its state: it must equal a cold start, and do only the new work."""

import random
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.jobs import Cancelled
from settlement_gui.domain.programme import Activity, Span
from settlement_gui.domain.readings import Status
from settlement_gui.prediction.forecast.default import DefaultTracker
from settlement_gui.workflows.forecasting import Forecaster
from tests.prediction.helpers import quiet_loop, said
from tests.sites import day, site

TINY = Scale(2, 2, 30)


def with_value_changed(made, rng):
    value = made.readings.value.copy()
    value[rng.randrange(len(value))] += rng.choice([0.3, -25])
    return replace(made, readings=replace(made.readings, value=value))


def with_survey_excluded(made, rng):
    is_chosen = made.readings.time == rng.choice(made.readings.time)
    status = np.where(is_chosen, Status.EXCLUDED, made.readings.status).astype(np.int8)
    return replace(made, readings=replace(made.readings, status=status))


def without_first_day(made, rng):
    return replace(made, readings=made.readings[made.readings.time > made.readings.time.min()])


def without_a_point(made, rng):
    gone = rng.choice(list(made.points))
    points = {point_id: point for point_id, point in made.points.items() if point_id != gone}
    return replace(made, points=points, readings=made.readings[made.readings.point_id != gone])


def with_log_changed(made, rng):
    pit_id = rng.choice(list(made.pits))
    rows = list(made.log.get(pit_id, ()))
    for place in rng.sample(range(len(rows)), min(len(rows), 1)):
        rows[place] = replace(rows[place], excavation_depth_m=rng.uniform(0, 9), planned=rng.random() < 0.3)
    return replace(made, log={**made.log, pit_id: rows})


def without_log(made, rng):
    return replace(made, log={})


def with_a_span(made, rng):
    start = TINY.today + timedelta(rng.randint(-20, 5))
    span = Span(rng.choice(list(made.pits)), Activity.DIG, start, start + timedelta(6), 8.0, zone="0-10")
    return replace(made, other_records={Span: [span]})


EDITS = (
    with_value_changed,
    with_survey_excluded,
    without_first_day,
    without_a_point,
    with_log_changed,
    without_log,
    with_a_span,
)


@pytest.mark.parametrize("seed", range(2))
def test_any_edits_undos_steps_and_cancellations_give_a_cold_start(seed):
    rng = random.Random(seed)
    versions = [simulate(seed, TINY)]
    forecaster = Forecaster()
    origin = TINY.today

    def cancel_now_and_then(_share):
        if rng.random() < 0.2:
            raise Cancelled

    for edit in rng.sample([*EDITS, None, None, None, None], 11):
        if edit:
            versions.append(edit(versions[-1], rng))
        elif len(versions) > 1 and rng.random() < 0.5:
            versions.pop()
        origin += timedelta(rng.choice([-6, -1, 0, 1, 1, 3]))
        with suppress(Cancelled):
            forecaster.forecast(versions[-1], origin + timedelta(rng.randint(-2, 2)), cancel_now_and_then)
        cold = Forecaster().forecast(versions[-1].as_of(origin), origin)
        assert said(forecaster.forecast(versions[-1], origin)) == said(cold)


@pytest.fixture
def days_fed(monkeypatch):
    fed = []
    observe = DefaultTracker.observe
    monkeypatch.setattr(DefaultTracker, "observe", lambda *given: fed.append(observe(*given)))
    return fed


def test_a_new_day_or_a_step_back_feeds_only_a_few_days(days_fed):
    made = site(quiet_loop(3, 100))
    forecaster = Forecaster()
    forecaster.forecast(made.as_of(day(98)), day(98))
    costs = []
    for origin in (99, 98, 97):
        days_fed.clear()
        forecaster.forecast(made.as_of(day(origin)), day(origin))
        costs.append(len(days_fed))
    assert costs == [1, 3, 2]


def test_another_plan_feeds_no_day_again(days_fed):
    made = simulate(0, TINY).as_of(TINY.today)
    forecaster = Forecaster()
    before = forecaster.forecast(made, TINY.today)
    days_fed.clear()
    stopped = {
        pit_id: [row if row.day <= TINY.today else replace(row, excavation_depth_m=None) for row in rows]
        for pit_id, rows in made.log.items()
    }
    after = forecaster.forecast(replace(made, log=stopped), TINY.today)
    assert said(after) != said(before)
    assert not days_fed


def test_memory_does_not_grow_with_the_days_asked_for():
    made = site(quiet_loop(60, 70))
    forecaster = Forecaster()
    forecaster.forecast(made, day(20))
    held = []
    tracemalloc.start()
    for origin in range(40, 70):
        forecaster.forecast(made, day(origin))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(held[20:]) < 1.5 * max(held[:10])
