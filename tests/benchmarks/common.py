"""What the benchmarks share: sites, the peer forecaster, timing and printing."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import settlement_gui
from settlement_gui.demo.site import Scale, simulate
from settlement_gui.importing.choices import Choices, Request
from settlement_gui.storage.project import Project
from settlement_gui.workflows.demo import DEMO_SEED, store_site, write_daily_reports
from settlement_gui.workflows.importing import preview

# A child inherits its parent's peak of memory, so a small program starts it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
SIZES = {"demo": Scale(), "x10": Scale(140, 660, 135), "3300x400": Scale(14, 660, 400)}


def show(*cells):
    texts = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def heading(*cells):
    print()
    show(*cells)
    print("|" + "---|" * len(cells))


def show_columns(corner, columns):
    """Each column, under its name, is a dict of cells by the name of their row."""
    heading(corner, *columns)
    for name in next(iter(columns.values())):
        show(name, *(column[name] for column in columns.values()))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def simulated_files(scratch, size):
    """A project of that size, and the next day's report."""
    folder = scratch / size
    if not folder.exists():
        folder.mkdir()
        truth = simulate(DEMO_SEED, SIZES[size])
        today = SIZES[size].today
        store_site(truth.as_of(today), folder / "site.pitproj")
        write_daily_reports(truth, [next(day for day in truth.reading_days if day > today)], folder)
    return folder / "site.pitproj", next(folder.glob("*.xlsx"))


class Timing(NamedTuple):
    seconds: float
    peak_mb: int
    lines: list[str]  # of its output

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak_mb} MB"


def timed_python(*words, **environment):
    """Of a process of its own. Linux only."""
    _compile()
    environment = os.environ | environment
    command = [sys.executable, "-S", "-c", _GO_BETWEEN, sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr[-2000:]
    *lines, last = done.stdout.splitlines()
    taken_s, peak_kb = last.split()
    return Timing(float(taken_s), round(int(peak_kb) / 1024), lines)


def timed_command(*words):
    return timed_python("-m", "settlement_gui.cli", *words, "--language", "en")


@cache
def _compile():
    """As when installed, ours and the peers alike start from compiled bytecode. pip has compiled theirs."""
    compileall.compile_dir(Path(settlement_gui.__file__).parent, quiet=1)


def real_sites(folder: Path):
    """Each CSV file of records as a site of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(folder.glob("*.csv")):
            project = Project.create(Path(scratch) / f"{path.stem}.pitproj")
            project.apply(preview(None, {path: Request(Choices(down_sign=-1))}).edits)
            yield path.stem, project.snapshot()


def auto_ets(history, days):
    """(value, lower, upper) by days, from statsforecast, with gaps bridged by straight lines."""
    from statsforecast.models import AutoETS

    read = np.flatnonzero(~np.isnan(history))
    bridged = np.interp(np.arange(read[0], len(history)), read, history[read])
    if len(bridged) < 8 or np.ptp(bridged) == 0:
        return np.full((3, days), bridged[-1])
    with np.errstate(all="ignore"):
        found = AutoETS().forecast(bridged, days, level=[90])
    return np.array([found["mean"], found["lo-90"], found["hi-90"]])
