"""What the benchmarks share: sites, the peer forecaster, timing and printing."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.importing.choices import Choices, Request
from settlement_gui.storage.project import Project
from settlement_gui.workflows.demo import DEMO_SEED, store_site, write_daily_reports
from settlement_gui.workflows.importing import preview

_BYTECODE = tempfile.TemporaryDirectory()
SIZES = {"demo": Scale(), "x10": Scale(140, 660, 135), "3300x400": Scale(14, 660, 400)}


def show(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def heading(*cells):
    print()
    show(*cells)
    print("|" + "---|" * len(cells))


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


def timed_python(*words, **environment):
    """Seconds, peak memory in MB and output, of a process of its own. Linux only."""
    # A child inherits its parent's peak, so a small go-between starts it.
    between = "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.run(sys.argv[1:], check=True); print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    # As when installed, ours and the peers alike start from compiled bytecode.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": _BYTECODE.name}
    done = subprocess.run(
        [sys.executable, "-S", "-c", between, sys.executable, *map(str, words)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    *lines, last = done.stdout.splitlines()
    taken, peak_kb = last.split()
    return float(taken), round(int(peak_kb) / 1024), lines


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
