"""BP-SVM's validation on one structure, and its use for a structure that is known only from a simulation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point, distance_between_m
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.estimate.gaps import Pairs, control_value
from settlement_gui.prediction.estimate.neighbours import PitRecord, follow_neighbours
from settlement_gui.prediction.options import Estimator, IndirectSettings, Output, Scaling, Split
from settlement_gui.prediction.panel import Integers, carried
from settlement_gui.prediction.papers.equivalents import equivalents, greatest
from settlement_gui.prediction.papers.indirect import LEAST_PAIRS, IndirectModel

# The paper's own proportions: 24 pairs to 7 at random, and 80, 23 and 7 in time.
_RANDOM_TEST_SHARE = 7 / 31
_TRAINING_SHARE = 80 / 110
_TRAINING_AND_TEST_SHARE = 103 / 110


@dataclass(frozen=True, eq=False)
class Validation:
    """Each array is over `days`. `used` and the parts are places among them."""

    days: Times
    measured: Floats
    estimates: dict[Estimator, Floats]
    no_change: Floats
    used: Integers
    parts: dict[str, Integers]  # the days tested, by the name of their set
    model: IndirectModel
    training_pairs: int
    notes: Sequence[str]


@dataclass(frozen=True, eq=False)
class Simulated:
    days: Times
    estimates_mm: dict[Estimator, Floats]
    days_outside: int  # on which an instrument lies outside the range that was simulated
    model: IndirectModel
    training_pairs: int
    notes: Sequence[str]


def validate(
    site: Snapshot,
    points: Sequence[Point],
    settings: IndirectSettings,
    split: Split,
    output: Output = Output.GREATEST,
    progress: Progress = quietly,
) -> Validation:
    """All the structure's `points` are hidden from every model on the days tested."""
    record = PitRecord.of(site, points[0].pit_id)
    rows = [record.points.index(point) for point in points]
    is_from_pairs = output is Output.TILT and points[0].item.is_vertical
    response = _tilt_between(points) if is_from_pairs else greatest
    measured = response(record.values[rows])
    measured[measured != response(carried(record.values[rows]))] = np.nan  # the worst point was not read
    unit = control_value(site, points[0], settings.scaling, is_from_pairs)
    pairs = Pairs.of(site, record, measured, unit, points, settings.scaling)
    days, variables = pairs.usable(len(record.days))
    # Days before the digging began teach nothing but survey noise.
    since_start = days[record.days[days] >= np.datetime64(site.pits[points[0].pit_id].start or date.min)]
    if len(since_start) >= 1.5 * LEAST_PAIRS:
        days = since_start
    train, parts = _parts(days, split)
    tested = np.sort(np.concatenate(list(parts.values())))
    model = IndirectModel(pairs.x[train][:, variables], pairs.y[train], settings, progress)

    hidden = record.values.copy()
    hidden[np.ix_(np.array(rows), tested)] = np.nan
    estimates = {Estimator.AUTO: response(_followed(replace(record, values=hidden), rows, progress))}
    for estimator, values in model.predict(pairs.x[tested][:, variables]).items():
        estimates[estimator] = np.full(len(measured), np.nan)
        estimates[estimator][tested] = values * unit
    no_change = response(carried(hidden[rows]))
    return Validation(
        record.days, measured, estimates, no_change, days, parts, model, len(train), pairs.notes
    )


def _tilt_between(points: Sequence[Point]) -> Callable[[Floats], Floats]:
    """From points by days to the steepest tilt between any two, in mm/m."""
    pairs = [
        (first, second, apart_m)
        for first, second in combinations(range(len(points)), 2)
        if (apart_m := distance_between_m(points[first], points[second]))
    ]
    if not pairs:
        raise Refusal(_("A tilt needs two points of the structure with their positions."))
    firsts, seconds, distances_m = map(np.array, zip(*pairs, strict=True))
    return lambda values: greatest(np.abs(values[firsts] - values[seconds]) / distances_m[:, None])


def _parts(days: Integers, split: Split) -> tuple[Integers, dict[str, Integers]]:
    if split is Split.RANDOM:
        is_test = np.random.default_rng(0).permutation(len(days)) < round(len(days) * _RANDOM_TEST_SHARE)
        return days[~is_test], {_("Test"): days[is_test]}
    test_end = min(round(len(days) * _TRAINING_AND_TEST_SHARE), len(days) - 2)
    train, test, ahead = np.split(days, [round(len(days) * _TRAINING_SHARE), test_end])
    return train, {_("Test"): test, _("Prediction"): ahead}


def _followed(record: PitRecord, rows: Sequence[int], progress: Progress) -> Floats:
    filled = record.values[rows]
    for done, row in enumerate(rows):
        progress(done / len(rows))
        for gap in record.gaps(row):
            found = follow_neighbours(record, row, gap)
            if found is not None:
                filled[done, gap.start : gap.stop] = found[0]
    return filled


def from_simulation(
    site: Snapshot,
    pit_id: int,
    pairs: Mapping[str, Sequence[float]],
    settings: IndirectSettings,
    progress: Progress = quietly,
) -> Simulated:
    """Trained on pairs from a numerical model, and applied to the site's instruments."""
    found = equivalents(site, PitRecord.of(site, pit_id))
    shared = [item for item in found.values if item in pairs]
    if not shared or len(pairs[Item.BUILDING]) < LEAST_PAIRS:
        message = _(
            "Too little data: it takes {count} simulated pairs, with at least one item that this pit reads."
        )
        raise Refusal(message.format(count=LEAST_PAIRS))
    simulated = np.array([pairs[item] for item in shared], float).T
    target_mm = np.array(pairs[Item.BUILDING], float)
    model = IndirectModel(simulated, target_mm, replace(settings, scaling=Scaling.MIN_MAX), progress)

    x = np.array([found.values[item] for item in shared]).T
    is_read = ~np.isnan(x).any(axis=1)
    x = x[is_read]
    is_outside = ((x < simulated.min(axis=0)) | (x > simulated.max(axis=0))).any(axis=1)
    return Simulated(
        found.days[is_read], model.predict(x), int(is_outside.sum()), model, len(simulated), found.notes
    )
