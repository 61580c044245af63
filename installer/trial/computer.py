"""The user's computer: where things are on it, and how programs are run there."""

import csv
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from installer.project import HERE, ROOT

Row = dict[str, str]

PATIENCE_S = 900  # for one program, on a busy machine

# The installed Python ignores PYTHONPATH, so the folder of the checks is its first argument.
_RUN_MODULE = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1));"
    " runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


class Computer(ABC):
    def __init__(self, drive: Path, project: Path) -> None:
        """Both paths are as this machine sees them. The user's files are under `drive`."""
        self.drive = drive
        self.project = project
        self.work = drive / "日报"
        self._checks = drive / "checks"
        self.work.mkdir()
        shutil.copytree(HERE, self._checks / HERE.name)
        shutil.copy(ROOT / "pyproject.toml", self._checks)

    @abstractmethod
    def terminal(self, *words: str | Path, status: int = 0) -> str:
        """Runs a command as it would be typed, so that the program is found through the PATH."""

    @abstractmethod
    def without_a_screen(self, *words: str | Path) -> str:
        """Runs a command as on a server."""

    @abstractmethod
    def _run_python(self, *words: str | Path) -> str: ...

    def table(self, *words: str | Path) -> list[Row]:
        """The rows that a command prints."""
        return list(csv.DictReader(self.terminal(*words).splitlines()))

    def python(self, module: str, *words: str | Path) -> str:
        """Runs a module of inside/ with the Python that is installed."""
        options = ("-I", "-B", "-Xutf8", "-c", _RUN_MODULE)
        return self._run_python(*options, self._checks, f"installer.trial.inside.{module}", *words)


def output_of(words: Sequence[str | Path], environment: Mapping[str, str], folder: Path, status: int) -> str:
    """What a program printed, once it has ended with `status`."""
    done = subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        cwd=folder,
        env=environment,
        timeout=PATIENCE_S,
    )
    if done.returncode != status:
        command = " ".join(map(str, words))
        raise SystemExit(
            f"FAILED {command} gave {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
        )
    return done.stdout
