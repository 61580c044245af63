"""Every benchmark in one command: python -m tests.benchmarks [NAME ...] [--records FOLDER]

FOLDER holds real series, a CSV file each with the columns that `settlement export` prints. It also holds whole sites, a
folder each of files that `settlement import` reads, with the works log as log.csv.
"""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # for the peers too
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SIMULATED = (
    *("peers", "refresh", "logger", "monitor", "window", "commands", "field", "reports", "drawings"),
    *("plan", "network", "studies", "soak"),
)
ON_RECORDS = ("accuracy", "whole_site", "warning", "estimates", "remeasuring")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SIMULATED + ON_RECORDS))
parser.add_argument("--records", type=Path, metavar="FOLDER")
parser.add_argument(
    "--scratch", type=Path, metavar="FOLDER", help="keep the simulated projects here between runs"
)
given = parser.parse_args()
if set(given.names) & set(ON_RECORDS) and not given.records:
    parser.error("those benchmarks need --records")
print(platform.platform(), f"{os.cpu_count()} cores, Python {platform.python_version()}")
with tempfile.TemporaryDirectory() as temporary:
    scratch = given.scratch or Path(temporary)
    scratch.mkdir(exist_ok=True)
    for name in given.names or SIMULATED + (ON_RECORDS if given.records else ()):
        module = import_module(f"tests.benchmarks.{name}")
        print(f"\n## {name}: {module.__doc__}\n", flush=True)
        module.run(given.records if name in ON_RECORDS else scratch)
