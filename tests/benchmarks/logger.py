"""Importing a simulated year of 100 points read half-hourly: seconds, and peak memory in MB."""

import numpy as np
import pandas as pd

from tests.benchmarks.common import heading, show, timed_command

POINTS = 100
READINGS_EACH = 48 * 365


def write_files(scratch):
    times = pd.date_range("2024-01-01", periods=READINGS_EACH, freq="30min").strftime("%Y-%m-%d %H:%M")
    steps_mm = np.random.default_rng(5).normal(-0.001, 0.02, (READINGS_EACH, POINTS))
    names = [f"PR{number}" for number in range(1, POINTS + 1)]
    wide = pd.DataFrame(steps_mm.cumsum(axis=0).round(2), pd.Index(times, name="time"), names)
    long = wide.reset_index().melt("time", var_name="point").assign(pit="A", item="building")
    paths = {
        "A row for each reading": scratch / "long.csv",
        "A column for each point": scratch / "Building settlement.csv",
    }
    long[["pit", "point", "item", "time", "value"]].to_csv(paths["A row for each reading"], index=False)
    wide.to_csv(paths["A column for each point"])
    return paths


def run(scratch):
    heading("Layout", "Import", "Import again", "status")
    for layout, path in write_files(scratch).items():
        project = scratch / "logger.pitproj"
        project.unlink(missing_ok=True)
        cells = []
        for words in (["import", project, path], ["import", project, path], ["status", project]):
            cells.append(timed_command(*words))
        assert f"{POINTS * READINGS_EACH:,} new" in cells[0].lines[-1]
        assert f"{POINTS * READINGS_EACH:,} unchanged" in cells[1].lines[-1]
        show(layout, *cells)
