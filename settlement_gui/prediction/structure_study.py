"""The second paper's validation, on one structure or point: measured against estimated, for each model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from settlement_gui.charts.chart import Chart, Curve, Line, Role
from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.prediction.equivalents import equivalents, greatest
from settlement_gui.prediction.estimating import Pairs
from settlement_gui.prediction.indirect import LEAST_PAIRS, IndirectModel
from settlement_gui.prediction.metrics import mape, mean_absolute_error, r_squared, squared_correlation
from settlement_gui.prediction.neighbours import PitRecord, follow_neighbours
from settlement_gui.prediction.options import Estimator, IndirectSettings, Scaling, Split
from settlement_gui.prediction.panel import carried


def _parts(days: np.ndarray, split: Split) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """In the paper's proportions: 24 to 7 at random, and 80, 23 and 7 in time."""
    if split is Split.RANDOM:
        is_test = np.random.default_rng(0).permutation(len(days)) < round(len(days) * 7 / 31)
        return days[~is_test], {_("Test"): days[is_test]}
    train, test, ahead = np.split(
        days, [round(len(days) * 80 / 110), min(round(len(days) * 103 / 110), len(days) - 2)]
    )
    return train, {_("Test"): test, _("Prediction"): ahead}


def validate(
    site: Snapshot,
    points: Sequence[Point],
    settings: IndirectSettings,
    split: Split,
    progress: Progress = quietly,
) -> Outcome:
    """The target is the greatest settlement of `points`, which are all hidden from every model on the days tested."""
    record = PitRecord.of(site, points[0].pit_id)
    rows = [record.points.index(point) for point in points]
    measured = greatest(record.values[rows])
    measured[measured != greatest(carried(record.values[rows]))] = np.nan  # the worst point was not read
    pairs = Pairs.of(site, record, measured, points[0], settings.scaling)
    days, variables = pairs.usable(len(record.days))
    # Days before the digging began teach nothing but survey noise.
    since_start = days[record.days[days] >= np.datetime64(site.pits[points[0].pit_id].start or date.min)]
    days = since_start if len(since_start) >= 1.5 * LEAST_PAIRS else days
    train, parts = _parts(days, split)
    tested = np.sort(np.concatenate(list(parts.values())))
    model = IndirectModel(pairs.x[train][:, variables], pairs.y[train], settings, progress)

    estimates = {name.label: np.full(len(measured), np.nan) for name in Estimator}
    for name, values in model.predict(pairs.x[tested][:, variables]).items():
        estimates[name.label][tested] = values * pairs.unit_mm
    hidden = record.values.copy()
    hidden[np.ix_(np.array(rows), tested)] = np.nan
    estimates[Estimator.AUTO.label] = greatest(_followed(replace(record, values=hidden), rows, progress))
    estimates[_("No change")] = greatest(carried(hidden[rows]))

    measures = mean_absolute_error, mape, squared_correlation, r_squared
    table_rows: list[Sequence[Value]] = [
        (part, name, *(measure(values[known], measured[known]) for measure in measures))
        for part, chosen in parts.items()
        for name, values in estimates.items()
        if len(known := chosen[~np.isnan(values[chosen])])
    ]
    headings = [
        _("Data set"),
        _("Model"),
        _("Mean error (mm)"),
        _("MAPE (%)"),
        _("R² (the paper's)"),
        _("R² (usual)"),
    ]
    sign, x = site.shown_sign(points[0].item), record.days[tested]
    roles = {name: Role.BASELINE if name == _("No change") else Role.SERIES for name in estimates}
    marks = [Curve(_("Measured"), record.days[days], sign * measured[days], Role.READING)]
    marks += [Curve(name, x, sign * values[tested], roles[name]) for name, values in estimates.items()]
    starts = [
        Line(part, Role.BASELINE, x=record.days[chosen[0]])
        for part, chosen in parts.items()
        if split is Split.IN_TIME
    ]
    charts = [
        Chart(
            _("Measured and estimated"),
            "",
            _("Settlement (mm)"),
            [*marks, *starts],
            time_axis=True,
            y_down=sign < 0,
        )
    ]
    if split is Split.IN_TIME and len(tested) > 3:
        so_far = [tested[:count] for count in range(3, len(tested) + 1)]
        curves = [
            Curve(
                name, x[2:], np.array([squared_correlation(values[each], measured[each]) for each in so_far])
            )
            for name, values in list(estimates.items())[:-1]
        ]
        charts.append(Chart(_("R² against time"), "", _("R² (the paper's)"), curves, time_axis=True))
    return Outcome(
        Table(_("Measured and estimated"), headings, table_rows, 3),
        charts,
        " ".join([_described(model, settings, len(train)), *pairs.notes]),
    )


def _followed(record: PitRecord, rows: Sequence[int], progress: Progress) -> Floats:
    filled = record.values[rows]
    for done, row in enumerate(rows):
        progress(done / len(rows))
        for gap in record.gaps(row):
            found = follow_neighbours(record, row, gap)
            filled[done, gap.start : gap.stop] = np.nan if found is None else found[0]
    return filled


def _described(model: IndirectModel, settings: IndirectSettings, count: int) -> str:
    return _(
        "Trained on {count} pairs. SVM: {kernel}, c = {penalty:g}, γ = {gamma:g}. BP: trained by {method}."
        " BP-SVM weights: {bp:.2f} and {svm:.2f}."
    ).format(
        count=count,
        kernel=settings.kernel.label,
        penalty=model.penalty,
        gamma=model.gamma,
        method=settings.design.training.label,
        bp=model.weights[0],
        svm=model.weights[1],
    )


def from_simulation(
    site: Snapshot,
    pit_id: int,
    pairs: Mapping[str, Sequence[float]],
    settings: IndirectSettings,
    progress: Progress = quietly,
) -> Outcome:
    """For a structure that was never read: trained on pairs from a numerical model, and applied to the site's instruments."""
    found = equivalents(site, PitRecord.of(site, pit_id))
    shared = [item for item in found.values if item in pairs]
    if not shared or len(pairs[Item.BUILDING]) < LEAST_PAIRS:
        raise Refusal(
            _(
                "Too little data: it takes {count} simulated pairs, with at least one item that this pit reads."
            ).format(count=LEAST_PAIRS)
        )
    simulated, x = (
        np.array([pairs[item] for item in shared], float).T,
        np.array([found.values[item] for item in shared]).T,
    )
    model = IndirectModel(
        simulated, np.array(pairs[Item.BUILDING], float), replace(settings, scaling=Scaling.MIN_MAX), progress
    )
    is_read = ~np.isnan(x).any(axis=1)
    sign, days = site.shown_sign(Item.BUILDING), found.days[is_read]
    estimates = {name.label: sign * values for name, values in model.predict(x[is_read]).items()}
    curves = [
        Curve(name, days, values, Role.ESTIMATE if name == Estimator.BP_SVM.label else Role.SERIES)
        for name, values in estimates.items()
    ]
    notes = [
        _("Estimated from a numerical simulation; there is no reading to check it against."),
        _described(model, settings, len(simulated)),
    ]
    if outside := int(
        ((x[is_read] < simulated.min(axis=0)) | (x[is_read] > simulated.max(axis=0))).any(axis=1).sum()
    ):
        notes.append(
            _("Days on which the instruments lie outside the simulated range: {count}.").format(count=outside)
        )
    title = _("Estimated settlement")
    table = Table(
        title,
        [_("Date"), *estimates],
        list(zip(days.tolist(), *(values.tolist() for values in estimates.values()), strict=True)),
    )
    return Outcome(
        table,
        [Chart(title, "", _("Settlement (mm)"), curves, time_axis=True, y_down=sign < 0)],
        " ".join([*notes, *found.notes]),
    )
