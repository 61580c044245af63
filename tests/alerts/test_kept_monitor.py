"""A monitor that is kept does only the new work, and always agrees with one that starts cold."""

from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.domain.alert import Action
from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.retirement import Retirement
from settlement_gui.domain.settings import Setting
from settlement_gui.workflows import editing
from settlement_gui.workflows.assessing import acted
from settlement_gui.workflows.monitor import Monitor, record
from tests.alerts.judging import HOLE, STRUT, WELL
from tests.sites import day, moment, point, site, stored

GROUND = [point(f"DB1-{n}") for n in range(1, 4)]
HALL = [point(f"J{n}", Item.BUILDING, structure="Hall", x_m=8.0 * n, y_m=0.0) for n in range(3)]
PRISM = point("PR1", Item.PIPELINE)
TILT = point("Q1", Item.TILT)
POINTS = [*GROUND, *HALL, PRISM, TILT, HOLE, STRUT, WELL]
LIMITS = [
    ControlValue(Item.GROUND, rate_per_day=2).with_levels([5, 8, 12]),
    ControlValue(Item.BUILDING, total=15, rate_per_day=2, differential_mm=6, tilt_mm_per_m=1),
    ControlValue(Item.PIPELINE, total=10, rate_per_day=1),
    ControlValue(Item.TILT, total=2),
    ControlValue(Item.WALL_DEFLECTION, total=12, rate_per_day=2),
    ControlValue(Item.STRUT_FORCE, total=4000, minimum=1500),
    ControlValue(Item.WATER_LEVEL, total=1000, rate_per_day=200, minimum=1.5),
]
# From a movement in mm to each item's own kind of value.
SCALES = {
    Item.TILT: (0, 0.1),
    Item.STRUT_FORCE: (3000, 200),
    Item.WATER_LEVEL: (3, 0.1),
    Item.WALL_DEFLECTION: (0, -1),
}


class Job:
    """A site that is read, corrected and edited at random."""

    def __init__(self, path, seed):
        self.rng = np.random.default_rng(seed)
        self.project = stored(
            replace(site({made: [None] for made in POINTS}), control_values=LIMITS, readings=Readings.of()),
            path,
        )
        self.project.apply([Edit("Clock", [Setting("simulated", True)])])
        self.moved_mm = {made: self.rng.normal(-0.2, 1.2, 200).cumsum() for made in POINTS}
        self.days = 0
        self.steps = []
        self.import_days(45)

    def pick(self, things):
        return things[self.rng.integers(len(things))]

    def survey(self, made, days):
        shots = self.pick([1, 6, 8, 8, 8, 12]) if made is PRISM else self.pick([1, 1, 1, 2])
        depths_m = [2, 4, 6][: self.pick([2, 3, 3, 3])] if made is HOLE else [np.nan]
        times = np.repeat([moment(days + shot / shots) for shot in range(shots)], len(depths_m))
        wild_mm = -15 * (self.rng.random(len(times)) < 0.05)
        zero, scale = SCALES.get(made.item, (0, 1))
        values = zero + scale * (self.moved_mm[made][days] + self.rng.normal(0, 0.2, len(times)) + wild_mm)
        status = self.pick([*[Status.OK] * 15, Status.BLOCKED, Status.UNREADABLE])
        return Readings.of(made.id, times, np.nan if status else values.round(3), status, depths_m * shots)

    def store(self, edit):
        self.steps.append(self.project.apply([edit]))

    def store_surveys(self, days, points):
        surveys = [
            self.survey(made, one_day) for made in points for one_day in days if self.rng.random() < 0.9
        ]
        self.store(Edit("Import", batches=[Batch(Readings.joined(surveys))]))

    def import_days(self, count=1):
        self.store_surveys(range(self.days, self.days + count), POINTS)
        self.days += count

    def reissue(self):
        self.store_surveys(
            [self.rng.integers(self.days)], [made for made in POINTS if self.rng.random() < 0.5]
        )

    def exclude(self):
        held = self.project.snapshot()
        made = self.pick([*GROUND, PRISM, STRUT, WELL])
        key = ReadingKey(made.id, self.pick(held.track(made.id).time).item())
        self.store(editing.exclusion(held, [key], True, "Doubted"))

    def shift(self):
        start = moment(int(self.rng.integers(self.days)))
        self.store(editing.benchmark_shift(self.project.snapshot(), HALL[:2], start, 2, "Benchmark", ""))

    def change_a_limit(self):
        old = self.pick(LIMITS[1:])
        start = self.pick([None, day(int(self.rng.integers(self.days + 3)))])
        self.store(Edit("Limit", [replace(old, start=start, total=old.total * self.pick([0.6, 1.4]))]))

    def change_a_setting(self):
        self.store(Edit("Setting", [Setting("yellow_share", self.pick([None, 0.5]))]))

    def retire(self):
        self.store(Edit("Retire", [Retirement(None, self.pick(POINTS).id, day(self.days - 1))]))

    def undo(self):
        if len(self.steps) > 1:
            self.project.revert(self.steps.pop(), "Undo")


def outcome(review):
    """All that a review shows, without the clock's time of its events."""
    assessment = review.assessment
    forecasts = assessment.forecast.points if assessment.forecast else {}
    return {
        "failure": assessment.failure,
        "alerts": assessment.alerts,
        "standings": list(assessment.standings.values()),
        "open": [replace(shown, events=()) for shown in review.register.open],
        "news": [replace(event, at=None) for event in review.register.news],
        "history": {
            (point_id, rule): found.table.tolist()
            for point_id, by_rule in assessment.conditions.history.exceedances.items()
            for rule, found in by_rule.items()
        },
        "forecasts": {
            point_id: np.array([ahead.value, ahead.lower, ahead.upper]).tolist()
            for point_id, ahead in forecasts.items()
        },
    }


def play(job, steps, look):
    kept = Monitor()
    acts = [job.import_days] * 4 + [job.undo] * 2
    acts += [job.reissue, job.exclude, job.shift, job.change_a_limit, job.change_a_setting, job.retire]
    rules = set()
    for _step in range(steps):
        job.pick(acts)()
        live = job.project.snapshot()
        as_of = job.pick([None, None, None, day(job.days - 2), day(int(job.rng.integers(5, job.days)))])
        review = look(kept, live, as_of)
        assert outcome(review) == outcome(look(Monitor(), live, as_of))
        rules.update(shown.alert.key.rule for shown in review.register.open)
        if not as_of:
            record(job.project, review)
            chosen = [shown for shown in review.register.open if job.rng.random() < 0.2]
            job.project.apply([acted(job.project.snapshot(), chosen, Action.CLOSED, "engineer", "Checked")])
    return rules


@pytest.mark.parametrize("seed", range(3))
def test_measured_alerts_after_any_imports_edits_and_undos(tmp_path, seed):
    rules = play(Job(tmp_path / "site.pitproj", seed), 25, Monitor.measure)
    assert len(rules) >= 10


@pytest.mark.parametrize("seed", [3])
def test_and_forecasts_with_their_alerts(tmp_path, seed):
    def look(monitor, live, as_of):
        review = monitor.forecast(monitor.measure(live, as_of))
        assert review.assessment.forecast.points
        return review

    play(Job(tmp_path / "site.pitproj", seed), 10, look)


def test_only_what_changed_is_judged_again():
    made = site({f"P{n}": -0.1 * np.arange(400) for n in range(10)}, total=30)
    monitor = Monitor()

    def rows_judged(days):
        return monitor.measure(made, day(days)).assessment.conditions.history.rows_judged

    assert rows_judged(398) == 3990
    assert rows_judged(399) < 150
    assert rows_judged(399) == 0
    assert rows_judged(398) < 150
