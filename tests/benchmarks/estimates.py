"""A quarter of the settlement points hidden for 7 days at a time: the default beside BP-SVM and "no change"."""

from dataclasses import replace

import numpy as np

from settlement_gui.domain.jobs import Refusal
from settlement_gui.prediction.estimate.gaps import estimate_gap
from settlement_gui.prediction.estimate.neighbours import PitRecord
from settlement_gui.prediction.options import Estimator
from tests.benchmarks.common import heading, real_sites, show


def cases(site):
    """From the 28th reading day, every 7th. The item with most points is hidden; the others serve as instruments."""
    items, rng = [point.item for point in site.settlement_points], np.random.default_rng(1)
    item = max(items, key=items.count)
    record = PitRecord.of(site, site.settlement_points[0].pit_id)
    rows = [row for row, point in enumerate(record.points) if point.item is item]
    for last in np.flatnonzero(~np.isnan(record.values[rows]).all(axis=0))[27::7]:
        gap, hidden = (
            range(last + 1, record.days.searchsorted(record.days[last] + 7, "right")),
            rng.choice(rows, round(len(rows) / 4), replace=False),
        )
        values = record.values.copy()
        values[hidden, gap.start : gap.stop] = np.nan
        covered = replace(record, values=values)
        for row in hidden:
            if len(gap) and not np.isnan(values[row, last]) and (~np.isnan(values[row, :last])).sum() >= 20:
                both = [
                    estimate_gap(site, covered, row, gap, each) for each in (Estimator.AUTO, Estimator.BP_SVM)
                ]
                yield np.vstack(
                    [record.values[row, gap], *both[0], both[1][0], np.full(len(gap), values[row, last])]
                )


def run(records):
    heading(
        "Record",
        "Default (mm)",
        "BP-SVM (mm)",
        "No change (mm)",
        "Default / BP-SVM",
        "Default / no change",
        "In the 90% band",
    )
    for name, site in real_sites(records):
        try:
            found = np.hstack(list(cases(site)))
        except Refusal as refusal:  # BP-SVM needs instruments
            show(name, refusal)
            continue
        actual, value, lower, upper, paper, last = found[:, ~np.isnan(found[0])]
        ours, theirs, still = (np.abs(each - actual).mean() for each in (value, paper, last))
        show(
            name,
            ours,
            theirs,
            still,
            ours / theirs,
            ours / still,
            f"{np.mean((lower <= actual) & (actual <= upper)):.0%}",
        )
