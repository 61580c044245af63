"""Adjusting levelling networks, and answering raw files in the real window: seconds of processor time."""

import shutil
import time
import tracemalloc
from datetime import timedelta

import numpy as np

from settlement_gui.demo.site import simulate
from settlement_gui.field.levelling.network import Rises, adjust
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD
from settlement_gui.workflows import surveys
from settlement_gui.workflows.demo import DEMO_SEED
from settlement_gui.workflows.demo_survey import write_raw_day
from settlement_gui.workflows.today import SurveyState
from tests.benchmarks.common import SIZES, heading, show, show_columns, simulated_files
from tests.field.instruments import dini, loop, table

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


def network_row(scratch, side):
    rises = grid(side)
    count = side * side
    rows = zip(rises.start, rises.end, rises.rise_m, np.ones(len(rises.start), int), strict=True)
    path = table(scratch / "network.csv", "from,to,rise_m,set_ups", *rows)
    ours_s, adjusted = timed(lambda: adjust(rises, count, {0: 0}))
    file_s, _levelled = timed(lambda: surveys.level_file(path, {"0": 0}, DEFAULT_STANDARD))
    theirs = "", ""
    if count <= _DENSE_MOST_MARKS:
        dense_s, (height_m, cofactor) = timed(lambda: dense(rises, count))
        assert np.allclose([height_m, cofactor], [adjusted.height_m[1:], adjusted.cofactor[1:]])
        theirs = dense_s, peak_mb(lambda: dense(rises, count))
    return count, ours_s, peak_mb(lambda: adjust(rises, count, {0: 0})), file_s, *theirs


def dini_row(scratch, count):
    """Loops of 50 points, each of which shares a point with the last. One in twenty fails."""
    runs = [
        loop(
            *((f"P{number}", 4 + number % 97 / 100) for number in range(first, first + 51)),
            errors_mm={7: 0.3 if first % 1000 else 20},
        )
        for first in range(0, count, 50)
    ]
    path = dini(scratch / "network.dat", *runs)
    file_s, levelled = timed(lambda: surveys.level_file(path, {}, DEFAULT_STANDARD))
    return count, len(runs), sum(bool(closure.faults) for closure in levelled.closures), file_s


def networks(scratch):
    adjust(grid(3), 9, {0: 0})  # loads SciPy
    heading("Marks", "Adjustment", "Peak MB", "From its file", "Dense inverse", "Peak MB")
    for side in (55, 174):
        show(*network_row(scratch, side))
    heading("Points in a DiNi file", "Lines", "Failed", "Read, checked and adjusted")
    for count in (3000, 30_000):
        show(*dini_row(scratch, count))


def survey_column(window, scratch, size):
    """From the drop or the paste to the answer on the Survey page."""
    from PySide6.QtWidgets import QApplication

    from settlement_gui.ui.self_test import settle

    def answered_s(act):
        page.desk.discard()
        return timed(lambda: (act(), settle(window)))[0]

    def listed(stage=None):
        entries = page.desk.view.entries
        return {entry.point for entry in entries if entry.value is not None and stage in (None, entry.stage)}

    truth = simulate(DEMO_SEED, SIZES[size])
    day = SIZES[size].today + timedelta(1)
    *paths, again = write_raw_day(truth, day, scratch / "raw")
    window.files.open(shutil.copy(simulated_files(scratch, size)[0], scratch / f"field-{size}.pitproj"))
    settle(window)
    window.show_page("survey")
    settle(window)
    page = window.pages["survey"]
    answered_s(lambda: page.take([again], day))
    blundered = listed()
    cells = {"Drop the level's file": answered_s(lambda: page.take(paths[:1], day))}
    levels = [f"{point.name}\t{truth.readings_of(point.id).level_m[0]}" for point in listed()]
    QApplication.clipboard().setText("\n".join(levels))
    cells["Paste those points' levels"] = answered_s(page.paste)
    cells["Points levelled"] = len(listed())
    cells["Drop all five files"] = answered_s(lambda: page.take(paths, day))
    cells["Points read"] = len(listed())
    cells["To measure again"] = len(listed(SurveyState.AGAIN))
    cells["Of them, the one blunder"] = len(listed(SurveyState.AGAIN) & blundered)
    page.desk.discard()
    return cells


def surveys_in_the_window(scratch):
    from settlement_gui.ui.shell import Shell

    shell = Shell(scratch / "home", "en")
    columns = {size: survey_column(shell.window, scratch, size) for size in ("demo", "x10")}
    shell.close()
    show_columns("Simulated day", columns)


def run(scratch):
    networks(scratch)
    surveys_in_the_window(scratch)
