"""Each command on simulated sites, start-up included: seconds, and peak memory in MB."""

import shutil

from tests.benchmarks.common import SIZES, show_columns, simulated_files, timed_command

READ_ONLY = (
    "status",
    "alerts",
    "alerts --open",
    "export",
    "forecast",
    "forecast --item all",
    "forecast --model bpnn",
    "structures",
    "estimate",
    "backtest",
)


def timings(scratch, size):
    original, report = simulated_files(scratch, size)
    project = shutil.copy(original, scratch / "office.pitproj")
    laptop = shutil.copy(original, scratch / "laptop.pitproj")
    found = {
        "import (a day)": timed_command("import", laptop, report),
        "merge": timed_command("merge", project, laptop),
        "limits": timed_command("limits", project, "--item", "ground", "--total", 35),
    }
    for line in READ_ONLY:
        command, *options = line.split()
        found[line] = timed_command(command, project, *options)
    return found


def run(scratch):
    show_columns("Command", {size: timings(scratch, size) for size in SIZES})
    shutil.rmtree(scratch / "written demo", ignore_errors=True)
    print(f"\n`settlement demo` takes {timed_command('demo', scratch / 'written demo')}.")
