"""Adjusting levelling networks, and checking a simulated day's raw files: seconds of processor time."""

import time
import tracemalloc
from datetime import datetime

import numpy as np

from settlement_gui.demo.site import simulate
from settlement_gui.field.levelling.network import Rises, adjust
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD
from settlement_gui.workflows import receiving, surveys, today
from settlement_gui.workflows.demo import DEMO_SEED
from settlement_gui.workflows.demo_survey import write_raw_day
from tests.benchmarks.common import SIZES, heading, show
from tests.field.instruments import table

_DENSE_MOST_MARKS = 5000  # beyond this the whole inverse takes gigabytes


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def peak_mb(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def grid(side):
    """Every mark is levelled to its neighbours, which fills the factor more than any real network does."""
    rng = np.random.default_rng(side)
    marks = np.arange(side * side).reshape(side, side)
    start = np.concatenate([marks[:, :-1].ravel(), marks[:-1].ravel()])
    end = np.concatenate([marks[:, 1:].ravel(), marks[1:].ravel()])
    true_m = rng.uniform(0, 5, side * side)
    rise_m = true_m[end] - true_m[start] + rng.normal(0, 0.0002, len(start))
    return Rises(start, end, rise_m.round(5), np.ones(len(start)))


def dense(rises, count):
    """The textbook's way: form the normal matrix and invert it, with LAPACK."""
    normal = np.zeros((count, count))
    for rows, columns, sign in (
        (rises.start, rises.start, 1),
        (rises.end, rises.end, 1),
        (rises.start, rises.end, -1),
        (rises.end, rises.start, -1),
    ):
        np.add.at(normal, (rows, columns), sign)
    right = np.bincount(rises.end, rises.rise_m, count) - np.bincount(rises.start, rises.rise_m, count)
    inverse = np.linalg.inv(normal[1:, 1:])
    return inverse @ right[1:], np.diag(inverse)


def networks(scratch):
    adjust(grid(3), 9, {0: 0})  # loads SciPy
    heading("Marks", "Adjustment", "Peak MB", "From its file", "Dense inverse", "Peak MB")
    for side in (55, 174):
        rises = grid(side)
        count = side * side
        rows = zip(rises.start, rises.end, rises.rise_m, np.ones(len(rises.start), int), strict=True)
        path = table(scratch / "network.csv", "from,to,rise_m,set_ups", *rows)
        ours_s, adjusted = timed(lambda rises=rises, count=count: adjust(rises, count, {0: 0}))
        file_s, _levelled = timed(lambda path=path: surveys.level_file(path, {"0": 0}, DEFAULT_STANDARD))
        theirs = "", ""
        if count <= _DENSE_MOST_MARKS:
            dense_s, (height_m, cofactor) = timed(lambda rises=rises, count=count: dense(rises, count))
            assert np.allclose([height_m, cofactor], [adjusted.height_m[1:], adjusted.cofactor[1:]])
            theirs = dense_s, peak_mb(lambda rises=rises, count=count: dense(rises, count))
        show(
            count,
            ours_s,
            peak_mb(lambda rises=rises, count=count: adjust(rises, count, {0: 0})),
            file_s,
            *theirs,
        )


def check(site, paths, day, forecast):
    return today.today(site, datetime.fromordinal(day.toordinal()), forecast, receiving.opened(paths).files)


def days(scratch):
    heading("Site", "Points read", "Check", "To measure again", "Of them, the blunder")
    for size in ("demo", "x10"):
        truth = simulate(DEMO_SEED, SIZES[size])
        site = truth.as_of(SIZES[size].today)
        day = next(later for later in truth.reading_days if later > site.today)
        *paths, again = write_raw_day(truth, day, scratch / "raw")
        forecast = today.expectation(site, day)
        taken_s, view = timed(
            lambda site=site, paths=paths, day=day, known=forecast: check(site, paths, day, known)
        )
        blundered = {
            entry.point for entry in check(site, [again], day, forecast).entries if entry.value is not None
        }
        flagged = {entry.point for entry in view.entries if entry.stage is today.Stage.AGAIN}
        read_count = sum(entry.value is not None for entry in view.entries)
        show(size, read_count, taken_s, len(flagged), len(flagged & blundered))


def run(scratch):
    networks(scratch)
    days(scratch)
