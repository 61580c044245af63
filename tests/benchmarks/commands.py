"""Each command on simulated sites, start-up included: seconds, and peak memory in MB."""

import shutil

from tests.benchmarks.common import SIZES, heading, show, simulated_files, timed_python


def run(scratch):
    found = {}
    timed_python(
        "-c", "import settlement_gui.ui.shell, settlement_gui.prediction.studies, openpyxl"
    )  # compiles them
    for size, scale in SIZES.items():
        original, report = simulated_files(scratch, size)
        project, other = (
            shutil.copy(original, scratch / name) for name in ("office.pitproj", "laptop.pitproj")
        )
        for name, words in {
            "import (a day)": ["import", other, report],
            "merge": ["merge", project, other],
            "limits": ["limits", project, "--item", "ground", "--total", 35],
            "export": ["export", project],
            "forecast": ["forecast", project],
            "forecast --model bpnn": ["forecast", project, "--model", "bpnn"],
            "alerts": ["alerts", project],
            "estimate": ["estimate", project],
            "backtest": ["backtest", project],
            "report (xlsx)": ["report", project, "--date", scale.today, "--out", scratch / "report.xlsx"],
            "report (PDF)": ["report", project, "--date", scale.today, "--out", scratch / "report.pdf"],
        }.items():
            taken, peak_mb, _lines = timed_python("-m", "settlement_gui.cli", *words)
            found.setdefault(name, []).append(f"{taken:.1f} s, {peak_mb} MB")
    heading("Command", *SIZES)
    for name, cells in found.items():
        show(name, *cells)
