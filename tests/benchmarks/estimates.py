"""A quarter of a real pit's points hidden for 7 days at a time: the default beside BP-SVM and "no change"."""

from dataclasses import replace

import numpy as np

from settlement_gui.prediction.estimate.gaps import estimate_gap
from settlement_gui.prediction.estimate.neighbours import PitRecord
from settlement_gui.prediction.options import Estimator
from tests.benchmarks.common import heading, show
from tests.benchmarks.replays import whole_sites

HIDDEN_DAYS = 7
LEAST_READINGS = 20


def cases(site, record):
    """From the 28th reading day, every 7th. The settlement item with most points is hidden.

    Each is (reading, estimate, lower, upper, BP-SVM's estimate, last reading) by the days of a gap.
    """
    rng = np.random.default_rng(1)
    items = [point.item for point in record.points if point.item.is_settlement]
    item = max(items, key=items.count)
    rows = [row for row, point in enumerate(record.points) if point.item is item]
    for last in np.flatnonzero(~np.isnan(record.values[rows]).all(axis=0))[27::7]:
        gap = range(last + 1, record.days.searchsorted(record.days[last] + HIDDEN_DAYS, "right"))
        hidden = rng.choice(rows, round(len(rows) / 4), replace=False)
        values = record.values.copy()
        values[hidden, gap.start : gap.stop] = np.nan
        covered = replace(record, values=values)
        for row in hidden:
            is_read = ~np.isnan(values[row])
            if len(gap) and is_read[last] and is_read[:last].sum() >= LEAST_READINGS:
                ours = estimate_gap(site, covered, row, gap, Estimator.AUTO)
                paper = estimate_gap(site, covered, row, gap, Estimator.BP_SVM)[0]
                yield np.vstack([record.values[row, gap], *ours, paper, np.full(len(gap), values[row, last])])


def run(records):
    heading("Pit", "Default (mm)", "BP-SVM (mm)", "No change (mm)", "In the 90% band")
    for name, site in whole_sites(records):
        for pit in site.pits.values():
            found = np.hstack(list(cases(site, PitRecord.of(site, pit.id))))
            actual, value, lower, upper, paper, last = found[:, ~np.isnan(found[0])]
            errors_mm = [np.abs(estimate - actual).mean() for estimate in (value, paper, last)]
            show(f"{name}: {pit.name}", *errors_mm, f"{np.mean((lower <= actual) & (actual <= upper)):.0%}")
