"""The daily settlement network's studies, on the user's own project. Each predicts one day ahead, and gives numbers."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import Design, PaperSettings
from settlement_gui.prediction.panel import Panel, carried
from settlement_gui.prediction.papers.bpnn import MOST_SAMPLES, trained
from settlement_gui.prediction.papers.inputs import InputGroup, Samples, SiteInputs
from settlement_gui.prediction.papers.scaling import MinMax
from settlement_gui.prediction.scoring.metrics import rmse

Case = TypeVar("Case")
SVM_SAMPLES = 4000  # its training time grows as the square of this
_LEAST_SAMPLES = 100
_FOLDS = 10
_TEST_SHARE = 1 / 8  # the paper tests on 2,000 samples of 16,000
_MOST_HIDDEN = 30
_MOST_PAST_DAYS = 9
_TRAINING_SIZES = 14
_ZONE_SAMPLES = 6000


class SweepResult(NamedTuple):
    """One setting of a sweep, over its folds or its seeds."""

    setting: int
    rmse_mm: float
    least_rmse_mm: float
    greatest_rmse_mm: float
    seconds: float  # to train one network


@dataclass(frozen=True, eq=False)
class Sweep:
    results: list[SweepResult]
    no_change_rmse_mm: float


@dataclass(frozen=True, eq=False)
class MethodComparison:
    """What each of several networks or methods predicted for the held-out section."""

    test: Samples
    predicted_mm: dict[str, Floats]
    training_samples: int


def hidden_sizes(inputs: int, outputs: int = 1) -> range:
    """Equation 14: the root of the inputs and outputs, plus 0 to 10."""
    least = round(np.sqrt(inputs + outputs))
    return range(least, least + 11)


class Bench:
    def __init__(self, site: Snapshot, settings: PaperSettings, progress: Progress = quietly) -> None:
        if not site.settlement_points or not site.last_day:
            raise _too_little()
        self._site = site
        self._settings = settings
        self._progress = progress
        self._share = 0.0
        self.panel = Panel.of(site, site.settlement_points, site.last_day)
        self.conditions = SiteInputs.of(site, self.panel, self.panel.days)
        self._samples = self._samples_with(settings.past_days)

    def hidden_size(self) -> Sweep:
        """The sizes of equation 14, by 10-fold cross-validation."""
        samples = self._samples.at_most(MOST_SAMPLES)
        folds = [(samples[train], samples[test]) for train, test in KFold(_FOLDS).split(samples.point)]
        results = []
        for size in self._in_turn(hidden_sizes(self._x(folds[0][1]).shape[1])):
            design = replace(self._settings.design, hidden=size)
            results.append(self._result(size, [(train, test, design) for train, test in folds]))
        return _sweep(results, samples)

    def hidden_sweep(self) -> Sweep:
        """Figure 6: 1 to 30 neurons, each trained from several seeds."""
        train, test = _split(self._samples)
        results = []
        for size in self._in_turn(range(1, _MOST_HIDDEN + 1)):
            designs = [
                replace(self._settings.design, hidden=size, seed=seed) for seed in range(self._settings.seeds)
            ]
            results.append(self._result(size, [(train, test, design) for design in designs]))
        return _sweep(results, test)

    def past_readings(self) -> Sweep:
        both = _split(self._samples_with(_MOST_PAST_DAYS))
        results = []
        for count in self._in_turn(range(1, _MOST_PAST_DAYS + 1)):
            train, test = (replace(samples, past_mm=samples.past_mm[:, :count]) for samples in both)
            results.append(self._result(count, [(train, test, self._settings.design)]))
        return _sweep(results, both[1])

    def training_size(self) -> Sweep:
        """Figure 9."""
        train, test = _split(self._samples)
        step = len(train) // _TRAINING_SIZES
        sizes = self._in_turn(range(step, step * _TRAINING_SIZES + 1, step))
        results = [
            self._result(size, [(train[np.arange(size)], test, self._settings.design)]) for size in sizes
        ]
        return _sweep(results, test)

    def held_out(self) -> MethodComparison:
        """Table 2, and figures 7 and 8."""
        train, test = self._section
        return MethodComparison(test, {_("Neural network"): self._predict(train, test)}, len(train))

    def input_groups(self) -> MethodComparison:
        """Table 3."""
        train, test = self._section
        predicted = {_("All inputs"): self._predict(train, test)}
        for group in self._in_turn(self.conditions.groups):
            name = _("Without: {inputs}").format(inputs=group.label)
            predicted[name] = self._predict(train, test, without=[group])
        return MethodComparison(test, predicted, len(train))

    def zones(self) -> MethodComparison:
        """Table 4 and figure 11."""
        train, test = self._section
        distances_m = np.array([point.distance_m for point in self.panel.points], float)
        depths_m = np.array(
            [self._site.pits[point.pit_id].depth_m or None for point in self.panel.points], float
        )
        reach = (distances_m / depths_m)[train.point]
        is_strong = reach < STRONG_ZONE_DEPTHS
        is_weak = reach >= STRONG_ZONE_DEPTHS
        size = int(min(is_strong.sum(), is_weak.sum(), _ZONE_SAMPLES))
        if size < _LEAST_SAMPLES // 2:
            raise Refusal(
                _(
                    "This study needs each pit's design depth, and points with their distance from the wall on both sides of 0.7 times that depth."
                )
            )
        zones = {_("Strong zone"): is_strong, _("Weak zone"): is_weak, _("Both zones"): is_strong | is_weak}
        predicted = {
            name: self._predict(train[zones[name]].at_most(size), test) for name in self._in_turn([*zones])
        }
        return MethodComparison(test, predicted, size)

    def learners(self) -> MethodComparison:
        train, test = self._section
        scaling = MinMax(self._x(train), train.target_mm)
        x = scaling.inputs(self._x(train))
        y = scaling.target(train.target_mm)
        learners = {
            _("SVM"): (SVR(C=10, gamma=0.02, epsilon=0.01), SVM_SAMPLES),
            _("Random forest"): (RandomForestRegressor(50, min_samples_leaf=5, random_state=0), MOST_SAMPLES),
            _("Decision tree"): (DecisionTreeRegressor(min_samples_leaf=10, random_state=0), MOST_SAMPLES),
        }
        predicted = {_("Neural network"): self._predict(train, test)}
        for name in self._in_turn([*learners]):
            learner, most = learners[name]
            learner.fit(x[:most], y[:most])
            predicted[name] = scaling.restored(learner.predict(scaling.inputs(self._x(test))))
        return MethodComparison(test, predicted, len(train))

    def _samples_with(self, past_days: int) -> Samples:
        """Gaps are filled with the last reading, since a straight line would give away the target."""
        samples = Samples.of(self.panel.values, carried(self.panel.values), past_days)
        if len(samples) < _LEAST_SAMPLES:
            raise _too_little()
        return samples

    @cached_property
    def _section(self) -> tuple[Samples, Samples]:
        """Training samples, and those of the section that has settled most, which the paper holds out."""
        samples = self._samples
        sections = [(point.pit_id, point.item, point.section or point.name) for point in self.panel.points]
        worst = sections[samples.point[np.argmax(np.abs(samples.target_mm))]]
        is_held = np.array([section == worst for section in sections])[samples.point]
        if (~is_held).sum() < _LEAST_SAMPLES // 2:
            raise Refusal(_("This study holds out one section, so it needs readings from others too."))
        return samples[~is_held].at_most(MOST_SAMPLES), samples[is_held]

    def _in_turn(self, cases: Sequence[Case]) -> Iterator[Case]:
        for done, case in enumerate(cases):
            self._share = done / len(cases)
            self._progress(self._share)
            yield case

    def _x(self, samples: Samples, without: Collection[InputGroup] = ()) -> Floats:
        return self.conditions.inputs(samples.point, samples.day, samples.past_mm, without)

    def _predict(
        self,
        train: Samples,
        test: Samples,
        design: Design | None = None,
        without: Collection[InputGroup] = (),
    ) -> Floats:
        x = self._x(train, without)
        network = trained(
            x, train.target_mm, design or self._settings.design, lambda _done: self._progress(self._share)
        )
        return network(self._x(test, without))

    def _result(self, setting: int, runs: Sequence[tuple[Samples, Samples, Design]]) -> SweepResult:
        start = time.perf_counter()
        errors = [rmse(test.target_mm, self._predict(train, test, design)) for train, test, design in runs]
        seconds = (time.perf_counter() - start) / len(runs)
        return SweepResult(setting, float(np.mean(errors)), min(errors), max(errors), seconds)


def _split(samples: Samples) -> tuple[Samples, Samples]:
    """At random, into samples to train on and to test."""
    drawn = samples.at_most(MOST_SAMPLES)
    is_test = np.arange(len(drawn)) < _TEST_SHARE * len(drawn)
    return drawn[~is_test], drawn[is_test]


def _sweep(results: list[SweepResult], test: Samples) -> Sweep:
    return Sweep(results, rmse(test.target_mm, test.past_mm[:, 0]))


def _too_little() -> Refusal:
    message = _("This study needs at least {count} settlement readings that follow earlier ones.")
    return Refusal(message.format(count=_LEAST_SAMPLES))
