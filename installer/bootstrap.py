"""Sets a checkout up in .venv, on a machine that has only Python, and then runs the demo or the tests.

python installer/bootstrap.py demo | test | check | benchmark [more arguments]
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
# For each task: the extras that it needs, and its commands.
TASKS = {
    "demo": ("", ["settlement-gui --demo"]),
    "test": ("[test]", ["pytest -q -n auto --maxprocesses 4"]),
    "check": ("[check]", ["ruff check .", "ruff format --check .", "mypy", "lint-imports"]),
    "benchmark": ("[benchmark]", ["python -m tests.benchmarks"]),
}
# What Qt's wheels expect a Debian or Ubuntu system to have, and a font for Chinese.
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4"
    " libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core fonts-noto-cjk"
)


def install_system_packages() -> None:
    if not shutil.which("apt-get"):
        return
    trial = subprocess.run(
        ["apt-get", "install", "--simulate", "--no-upgrade", *DEBIAN_PACKAGES.split()],
        capture_output=True,
        text=True,
    )
    if trial.returncode == 0 and "\nInst " not in trial.stdout:
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    print("Installing the system libraries that Qt needs:", DEBIAN_PACKAGES, flush=True)
    for words in (
        ["update", "-qq"],
        ["install", "-qqy", "--no-install-recommends", *DEBIAN_PACKAGES.split()],
    ):
        subprocess.run([*as_root, "apt-get", *words], check=False)  # they may be there under other names


def install_project(extras: str) -> None:
    """Only when pyproject.toml has changed, so that later runs need no network."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = ROOT / ".venv" / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    install_system_packages()
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ROOT / ".venv", with_pip=True)
    subprocess.run(
        [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"],
        cwd=ROOT,
        check=True,
    )
    stamp.write_bytes(wanted)


def main(task: str = "", *more: str) -> int | str | None:
    if task not in TASKS:
        return __doc__
    if sys.version_info < (3, 11):  # noqa: UP036
        return "This needs Python 3.11 or later."
    extras, commands = TASKS[task]
    install_project(extras)
    statuses = []
    for program, *words in map(str.split, commands):
        statuses.append(subprocess.run([PROGRAMS / program, *words, *more], cwd=ROOT).returncode)
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
