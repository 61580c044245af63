"""Each kind of report through its command, start-up included: seconds, and peak memory in MB."""

import shutil
from datetime import timedelta

from tests.benchmarks.common import SIZES, heading, show, simulated_files, timed_python


def run(scratch):
    found = {}
    timed_python("-c", "import settlement_gui.workflows.proof, settlement_gui.workflows.like, pandas, docx")
    for size in ("demo", "x10"):
        original, next_days_report = simulated_files(scratch, size)
        project = shutil.copy(original, scratch / "reports.pitproj")
        today = SIZES[size].today
        timed_python("-m", "settlement_gui.cli", "import", project, next_days_report)
        for name, (day, out, *options) in {
            "Daily, PDF": (today, "daily.pdf"),
            "Daily, xlsx": (today, "daily.xlsx"),
            "In the firm's form": (today + timedelta(1), "like.xlsx", "--like", next_days_report),
            "Monthly, Word": (today, "month.docx", "--from", today - timedelta(29)),
            "Final, Word": (today, "final.docx", "--kind", "final"),
        }.items():
            words = ["report", project, "--date", day, "--out", scratch / out, *options]
            taken, peak_mb, _lines = timed_python("-m", "settlement_gui.cli", *words)
            found.setdefault(name, []).append(f"{taken:.1f} s, {peak_mb} MB")
    heading("Report", "demo", "x10")
    for name, cells in found.items():
        show(name, *cells)
