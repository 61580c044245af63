"""The first paper's studies, run on the user's own project. Each predicts one day ahead, beside "no change"."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from settlement_gui.charts.chart import Bars, Chart, Curve, Line, Mark, Role
from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import STRONG_ZONE_DEPTHS
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.prediction.bpnn import MOST_SAMPLES, trained
from settlement_gui.prediction.metrics import mape, mean_absolute_error, percentage_errors, rmse
from settlement_gui.prediction.network import MinMax
from settlement_gui.prediction.options import PaperSettings, Study
from settlement_gui.prediction.panel import Panel, carried
from settlement_gui.prediction.paper_inputs import Conditions, Group, Samples

Case = TypeVar("Case")
_LEAST_SAMPLES = 100
_FOLDS = 10
_SVM_SAMPLES = 4000  # its training time grows as the square of this


def hidden_sizes(inputs: int, outputs: int = 1) -> range:
    """Equation 14: the root of the inputs and outputs, plus 0 to 10."""
    least = round(np.sqrt(inputs + outputs))
    return range(least, least + 11)


def run_study(site: Snapshot, study: Study, settings: PaperSettings, progress: Progress = quietly) -> Outcome:
    bench = _Bench(site, settings, progress)
    outcome: Outcome = getattr(bench, study.value)()
    notes = [
        outcome.summary,
        _("The network was trained by {method}.").format(method=settings.design.training.label),
    ]
    if missing := [group.label for group in Group if group not in bench.conditions.groups]:
        notes.append(_("Input groups that the project lacks: {groups}.").format(groups=", ".join(missing)))
    if site.settings.simulated:
        notes.append(_("This site is simulated."))
    return Outcome(replace(outcome.table, title=study.label), outcome.charts, " ".join(notes))


class _Bench:
    def __init__(self, site: Snapshot, settings: PaperSettings, progress: Progress) -> None:
        if not site.settlement_points or not site.last_day:
            raise self._too_little()
        self.site, self.settings, self.progress = site, settings, progress
        self.panel, self._share = Panel.of(site, site.last_day), 0.0
        self.conditions = Conditions.of(site, self.panel, self.panel.days)
        self.samples = self._samples(settings.past_days)

    @staticmethod
    def _too_little() -> Refusal:
        return Refusal(
            _("This study needs at least {count} settlement readings that follow earlier ones.").format(
                count=_LEAST_SAMPLES
            )
        )

    def _samples(self, past_days: int) -> Samples:
        """Gaps are filled with the last reading, since a straight line would give away the target."""
        samples = Samples.of(self.panel.values_mm, carried(self.panel.values_mm), past_days)
        if len(samples) < _LEAST_SAMPLES:
            raise self._too_little()
        return samples

    def _each(self, cases: Sequence[Case]) -> Iterator[Case]:
        for done, case in enumerate(cases):
            self._share = done / len(cases)
            self.progress(self._share)
            yield case

    def _x(self, samples: Samples, without: Collection[Group] = ()) -> Floats:
        return self.conditions.inputs(samples.point, samples.day, samples.past_mm, without)

    def _predict(
        self, train: Samples, test: Samples, without: Collection[Group] = (), hidden: int | None = None
    ) -> Floats:
        design = replace(self.settings.design, hidden=hidden or self.settings.design.hidden)
        return trained(
            self._x(train, without), train.target_mm, design, lambda _share: self.progress(self._share)
        )(self._x(test, without))

    @cached_property
    def _column(self) -> tuple[Samples, Samples]:
        """Training samples, and those of the section that has settled most, which the paper holds out."""
        points, samples = self.panel.points, self.samples
        worst = points[samples.point[np.argmax(np.abs(samples.target_mm))]]
        is_held = np.array(
            [
                p is worst
                or bool(
                    worst.section
                    and (p.pit_id, p.item, p.section) == (worst.pit_id, worst.item, worst.section)
                )
                for p in points
            ]
        )
        if (~is_held[samples.point]).sum() < _LEAST_SAMPLES // 2:
            raise Refusal(_("This study holds out one section, so it needs readings from others too."))
        return samples[~is_held[samples.point]], samples[is_held[samples.point]]

    @staticmethod
    def _errors(predicted: Floats, test: Samples) -> tuple[float, float, float]:
        return (
            rmse(predicted, test.target_mm),
            mean_absolute_error(predicted, test.target_mm),
            mape(predicted, test.target_mm),
        )

    def _sweep(self, label: str, rows: list[tuple[int, float, float]], test: Samples) -> Outcome:
        """A curve of RMSE against one setting."""
        baseline = rmse(test.past_mm[:, 0], test.target_mm)
        x, y, _seconds = np.array(rows).T
        marks: list[Mark] = [
            Curve(_("The paper's network"), x, y),
            Line(_("No change"), Role.BASELINE, y=baseline),
        ]
        best = min(rows, key=lambda row: row[1])
        summary = _("Lowest RMSE: {error:.2f} mm, at {best}. No change: {baseline:.2f} mm.").format(
            error=best[1], best=best[0], baseline=baseline
        )
        headings = [label, _("RMSE (mm)"), _("No change (mm)"), _("Training (s)")]
        return Outcome(
            Table("", headings, [(case, error, baseline, seconds) for case, error, seconds in rows], 3),
            [Chart(label, label, _("RMSE (mm)"), marks)],
            summary,
        )

    def _comparison(
        self, label: str, predictions: dict[str, Floats], test: Samples, summary: str = ""
    ) -> Outcome:
        rows = [
            (name, *self._errors(predicted, test))
            for name, predicted in (predictions | {_("No change"): test.past_mm[:, 0]}).items()
        ]
        errors = np.array([row[2] for row in rows])
        marks = [
            Bars("", np.arange(len(rows) - 1), errors[:-1]),
            Bars("", np.array([len(rows) - 1]), errors[-1:], Role.BASELINE),
        ]
        chart = Chart(label, "", _("Mean Ea (mm)"), marks, categories=[row[0] for row in rows])
        names = ", ".join(self.panel.points[row].name for row in np.unique(test.point))
        return Outcome(
            Table("", [label, _("RMSE (mm)"), _("Mean Ea (mm)"), _("Mean Ep (%)")], rows, 3),
            [chart],
            f"{_('Tested on {points}.').format(points=names)} {summary}".strip(),
        )

    def _timed(
        self, case: int, splits: Sequence[tuple[Samples, Samples]], hidden: int | None = None
    ) -> tuple[int, float, float]:
        start = time.perf_counter()
        errors = [rmse(self._predict(train, test, hidden=hidden), test.target_mm) for train, test in splits]
        return case, float(np.mean(errors)), (time.perf_counter() - start) / len(splits)

    def hidden_size(self) -> Outcome:
        samples = self.samples.at_most(MOST_SAMPLES)
        fold = np.arange(len(samples)) % _FOLDS
        splits = [(samples[fold != each], samples[fold == each]) for each in range(_FOLDS)]
        rows = [
            self._timed(size, splits, size)
            for size in self._each(hidden_sizes(self._x(samples[fold == 0]).shape[1]))
        ]
        outcome = self._sweep(_("Hidden neurons"), rows, samples)
        return replace(
            outcome, summary=f"{_('Sizes from equation 14, by 10-fold cross-validation.')} {outcome.summary}"
        )

    def past_readings(self) -> Outcome:
        samples = self._samples(9).at_most(MOST_SAMPLES)
        is_test = np.arange(len(samples)) % 8 == 0
        shortened = (
            replace(samples, past_mm=samples.past_mm[:, :count]) for count in self._each(range(1, 10))
        )
        return self._sweep(
            _("Past readings"),
            [self._timed(each.past_mm.shape[1], [(each[~is_test], each[is_test])]) for each in shortened],
            samples[is_test],
        )

    def training_size(self) -> Outcome:
        samples = self.samples.at_most(16_000)
        step = len(samples) // 16  # the paper's 1,000, where the project has its 16,000
        test = samples[np.arange(14 * step, len(samples))]
        return self._sweep(
            _("Training samples"),
            [
                self._timed(size, [(samples[np.arange(size)], test)])
                for size in self._each(range(step, 15 * step, step))
            ],
            test,
        )

    def held_out(self) -> Outcome:
        train, test = self._column
        predicted, points = self._predict(train.at_most(MOST_SAMPLES), test), self.panel.points
        parts = [(points[row].name, test.point == row) for row in np.unique(test.point)] + [
            (_("All"), test.point >= 0)
        ]
        rows = [
            (
                name,
                *self._errors(predicted[chosen], test[chosen]),
                *self._errors(test.past_mm[chosen, 0], test[chosen]),
            )
            for name, chosen in parts
        ]
        measures = _("RMSE (mm)"), _("Mean Ea (mm)"), _("Mean Ep (%)")
        table = Table(
            "", [_("Point"), *measures, *(f"{_('No change')}: {each}" for each in measures)], rows, 3
        )
        sign, days = self.site.shown_sign(points[test.point[0]].item), self.panel.days[test.day]
        curves = []
        for name, chosen in parts[:-1]:
            curves.append(Curve(name, days[chosen], sign * test.target_mm[chosen]))
            curves.append(Curve("", days[chosen], sign * predicted[chosen], Role.SERIES_FORECAST))
        charts = [
            Chart(
                _("Measured and predicted"), "", _("Settlement (mm)"), curves, time_axis=True, y_down=sign < 0
            )
        ]
        measure: Callable[[Floats, Floats], Floats]
        for label, measure in ((_("Ea (mm)"), lambda a, b: np.abs(a - b)), (_("Ep (%)"), percentage_errors)):
            x = np.linspace(0, np.percentile(np.append(measure(predicted, test.target_mm), 1), 97), 60)
            shares = [
                100 * np.mean(np.append(measure(each, test.target_mm), 0) <= x[:, None], axis=1)
                for each in (predicted, test.past_mm[:, 0])
            ]
            charts.append(
                Chart(
                    _("Distribution of errors"),
                    label,
                    _("Share within (%)"),
                    [
                        Curve(_("The paper's network"), x, shares[0]),
                        Curve(_("No change"), x, shares[1], Role.BASELINE),
                    ],
                )
            )
        within = np.mean(np.abs(predicted - test.target_mm) < 2)
        summary = _("Mean Ea: {error:.2f} mm, with {share:.0%} within 2 mm. No change: {baseline:.2f} mm.")
        return Outcome(table, charts, summary.format(error=rows[-1][2], share=within, baseline=rows[-1][5]))

    def input_groups(self) -> Outcome:
        train, test = self._column
        train = train.at_most(MOST_SAMPLES)
        cases = {_("Nothing"): (), **{group.label: (group,) for group in self.conditions.groups}}
        return self._comparison(
            _("Input left out"),
            {name: self._predict(train, test, cases[name]) for name in self._each(list(cases))},
            test,
        )

    def zones(self) -> Outcome:
        train, test = self._column
        depths = np.array(
            [(point.distance_m, self.site.pits[point.pit_id].depth_m or None) for point in self.panel.points],
            float,
        )
        reach = depths[:, 0] / depths[:, 1]
        is_strong, is_weak = reach < STRONG_ZONE_DEPTHS, reach >= STRONG_ZONE_DEPTHS
        size = min(is_strong[train.point].sum(), is_weak[train.point].sum(), 6000)
        if size < _LEAST_SAMPLES // 2:
            raise Refusal(
                _(
                    "This study needs each pit's design depth, and points with their distance from the wall on both sides of 0.7 times that depth."
                )
            )
        zones = {_("Strong zone"): is_strong, _("Weak zone"): is_weak, _("Both zones"): is_strong | is_weak}
        predictions = {
            name: self._predict(train[zones[name][train.point]].at_most(size), test)
            for name in self._each(list(zones))
        }
        outcome = self._comparison(
            _("Trained on"), predictions, test, _("Each network had {count} samples.").format(count=size)
        )
        tested = {
            name: chosen for name, zone in list(zones.items())[:2] if (chosen := zone[test.point]).any()
        }
        by_zone = [
            [mean_absolute_error(each[chosen], test.target_mm[chosen]) for chosen in tested.values()]
            for each in (*predictions.values(), test.past_mm[:, 0])
        ]
        headings = [*outcome.table.headings, *(f"{name}: {_('Mean Ea (mm)')}" for name in tested)]
        return replace(
            outcome,
            table=Table(
                "",
                headings,
                [(*row, *more) for row, more in zip(outcome.table.rows, by_zone, strict=True)],
                3,
            ),
        )

    def learners(self) -> Outcome:
        from sklearn.ensemble import RandomForestRegressor  # slow to import
        from sklearn.svm import SVR
        from sklearn.tree import DecisionTreeRegressor

        train, test = self._column
        train = train.at_most(MOST_SAMPLES)
        inputs, target = MinMax.of(self._x(train)), MinMax.of(train.target_mm)
        learners = {
            _("SVM"): (SVR(C=10, gamma=0.02, epsilon=0.01), _SVM_SAMPLES),
            _("Random forest"): (RandomForestRegressor(50, min_samples_leaf=5, random_state=0), MOST_SAMPLES),
            _("Decision tree"): (DecisionTreeRegressor(min_samples_leaf=10, random_state=0), MOST_SAMPLES),
        }
        predictions = {_("The paper's network"): self._predict(train, test)}
        for name in self._each(list(learners)):
            learner, most = learners[name]
            learner.fit(inputs.scaled(self._x(train))[:most], target.scaled(train.target_mm)[:most])
            predictions[name] = target.restored(learner.predict(inputs.scaled(self._x(test))))
        return self._comparison(
            _("Method"),
            predictions,
            test,
            _("The SVM used at most {count} samples.").format(count=_SVM_SAMPLES),
        )
