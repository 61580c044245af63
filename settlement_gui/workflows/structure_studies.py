"""BP-SVM's results as tables and charts."""

from collections.abc import Mapping, Sequence

import numpy as np

from settlement_gui.charts.chart import Chart, Curve, Line, Mark, MarkRole, since
from settlement_gui.charts.outcome import Outcome
from settlement_gui.charts.points import estimated, history_chart
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.prediction.estimate.gaps import estimate_gaps
from settlement_gui.prediction.estimate.neighbours import PitRecord
from settlement_gui.prediction.options import Estimator, IndirectSettings, Output, Split, Study
from settlement_gui.prediction.papers.equivalents import equivalents
from settlement_gui.prediction.papers.indirect import IndirectModel
from settlement_gui.prediction.papers.structure_study import Validation, from_simulation, validate
from settlement_gui.prediction.scoring.metrics import (
    mape,
    mean_absolute_error,
    r_squared,
    squared_correlation,
)

_DAYS_SHOWN = 30  # before the first gap
_LEAST_FOR_CORRELATION = 3


def gaps_filled(
    site: Snapshot, point: Point, estimator: Estimator, settings: IndirectSettings, progress: Progress
) -> Outcome:
    """One model's estimates for the days that a point missed, beside the default's."""
    found, reasons = estimate_gaps(site, estimator, [point.id], progress, settings)
    if not found:
        raise Refusal(
            reasons[0] if reasons else _("{point} has missed no survey of its pit.").format(point=point.name)
        )
    own = found[point.id]
    sign = site.shown_sign(point.item)
    marks = list(estimated(site, point, own, estimator.label))
    default = np.full(len(own.days), np.nan)
    if others := estimate_gaps(site, Estimator.AUTO, [point.id])[0].get(point.id):
        default[np.isin(own.days, others.days)] = others.value[np.isin(others.days, own.days)]
        marks.append(
            Curve(Estimator.AUTO.label, others.days, sign * others.value, MarkRole.REPLAYED_FORECAST)
        )
    track = site.track(point.id)
    columns = {
        estimator.label: sign * own.value,
        _("From"): np.minimum(sign * own.lower, sign * own.upper),
        _("To"): np.maximum(sign * own.lower, sign * own.upper),
        Estimator.AUTO.label: sign * default,
        _("No change"): sign * track.value[track.time.searchsorted(own.days) - 1],
    }
    chart = since(history_chart(site, point, None, marks), own.days[0] - _DAYS_SHOWN)
    summary = _("In mm, with a 90% band. An estimate is never stored as a reading.")
    return Outcome(_by_day(Study.FILL_GAP.label, own.days, columns), [chart], " ".join([summary, *reasons]))


def validation(
    site: Snapshot,
    points: Sequence[Point],
    settings: IndirectSettings,
    split: Split,
    output: Output,
    progress: Progress,
) -> Outcome:
    found = validate(site, points, settings, split, output, progress)
    is_tilt = output is Output.TILT or not points[0].item.is_vertical
    unit = Item.TILT.unit if is_tilt else "mm"
    sign = 1 if is_tilt else site.shown_sign(points[0].item)
    estimates = {estimator.label: values for estimator, values in found.estimates.items()}
    measures = {
        _("Mean error ({unit})").format(unit=unit): mean_absolute_error,
        _("MAPE (%)"): mape,
        _("R² (the paper's)"): squared_correlation,
        _("R² (usual)"): r_squared,
    }
    rows: list[Sequence[Value]] = [
        (part, name, *(measure(found.measured[known], values[known]) for measure in measures.values()))
        for part, chosen in found.parts.items()
        for name, values in (estimates | {_("No change"): found.no_change}).items()
        if len(known := chosen[~np.isnan(values[chosen])])
    ]

    tested = np.sort(np.concatenate(list(found.parts.values())))
    marks: list[Mark] = [
        Curve(_("Measured"), found.days[found.used], sign * found.measured[found.used], MarkRole.READING)
    ]
    marks += [Curve(name, found.days[tested], sign * values[tested]) for name, values in estimates.items()]
    marks.append(Curve(_("No change"), found.days[tested], sign * found.no_change[tested], MarkRole.BASELINE))
    charts = []
    if split is Split.IN_TIME:
        marks += [
            Line(part, MarkRole.BASELINE, x=found.days[chosen[0]]) for part, chosen in found.parts.items()
        ]
        charts.append(_correlation_over_time(found, tested))
    axis = f"{Item.TILT.label} ({unit})" if is_tilt else _("Settlement (mm)")
    title = Study.VALIDATION.label
    return Outcome(
        Table(title, [_("Data set"), _("Model"), *measures], rows, 3),
        [Chart(title, "", axis, marks, time_axis=True, y_down=sign < 0), *charts],
        " ".join([_described(found.model, settings, found.training_pairs), *found.notes]),
    )


def simulation(
    site: Snapshot,
    pit_id: int,
    pairs: Mapping[str, Sequence[float]],
    settings: IndirectSettings,
    progress: Progress,
) -> Outcome:
    found = from_simulation(site, pit_id, pairs, settings, progress)
    sign = site.shown_sign(Item.BUILDING)
    columns = {estimator.label: sign * values for estimator, values in found.estimates_mm.items()}
    curves = [
        Curve(
            name, found.days, values, MarkRole.ESTIMATE if name == Estimator.BP_SVM.label else MarkRole.SERIES
        )
        for name, values in columns.items()
    ]
    notes = [
        _("Estimated from a numerical simulation; there is no reading to check it against."),
        _described(found.model, settings, found.training_pairs),
    ]
    if found.days_outside:
        message = _("Days on which the instruments lie outside the simulated range: {count}.")
        notes.append(message.format(count=found.days_outside))
    title = _("Estimated settlement")
    chart = Chart(title, "", _("Settlement (mm)"), curves, time_axis=True, y_down=sign < 0)
    return Outcome(_by_day(title, found.days, columns), [chart], " ".join([*notes, *found.notes]))


def variables(site: Snapshot, pit_id: int) -> Outcome:
    found = equivalents(site, PitRecord.of(site, pit_id))
    charts = []
    columns = {}
    for item, values in found.values.items():
        sign = site.shown_sign(item)
        columns[f"{item.short_label}\n({item.unit})"] = sign * values
        curve = Curve("", found.days, sign * values)
        charts.append(Chart(item.label, "", item.unit, [curve], time_axis=True, y_down=sign < 0))
    return Outcome(_by_day(Study.VARIABLES.label, found.days, columns), charts, " ".join(found.notes))


def _by_day(title: str, days: Times, columns: Mapping[str, Floats]) -> Table:
    rows = zip(days.tolist(), *(values.tolist() for values in columns.values()), strict=True)
    return Table(title, [_("Date"), *columns], list(rows))


def _correlation_over_time(found: Validation, tested: np.ndarray) -> Chart:
    so_far = [tested[:count] for count in range(_LEAST_FOR_CORRELATION, len(tested) + 1)]
    days = found.days[tested[_LEAST_FOR_CORRELATION - 1 :]]
    curves = [
        Curve(
            estimator.label,
            days,
            np.array([squared_correlation(found.measured[part], values[part]) for part in so_far]),
        )
        for estimator, values in found.estimates.items()
    ]
    return Chart(_("R² against time"), "", _("R² (the paper's)"), curves, time_axis=True)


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
