"""The user's computer: where things are on it, and how programs are run there."""

import csv
from pathlib import Path

from installer.project import ROOT
from installer.wine.prefix import Prefix

Row = dict[str, str]

# That Python ignores PYTHONPATH. The checkout goes last, so that the installed program is the one imported.
_RUN_MODULE = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1));"
    " runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


class Laptop:
    def __init__(self, wine: Prefix) -> None:
        self.wine = wine
        self.home = wine.drive / "基坑 监测" / "程序"
        self.project = self.home / "一号坑.pitproj"  # where an uninstaller could do it most harm
        self.portable = wine.drive / "优盘" / "Settlement"
        self.work = wine.drive / "日报"

    def install(self, setup: Path, status: int = 0) -> None:
        # NSIS wants /D unquoted, and Wine quotes any word that holds a space.
        folder = f"/D={self.wine.windows_path(self.home)}".split(" ")
        self.wine.run(setup, "/S", *folder, status=status)

    def terminal(self, *words: str | Path, status: int = 0) -> str:
        """Runs a command as it would be typed, so that the program is found through the PATH."""
        return self.wine.run("cmd", "/c", *self._spelled(words), status=status)

    def table(self, *words: str | Path) -> list[Row]:
        """The rows that a command prints."""
        return list(csv.DictReader(self.terminal(*words).splitlines()))

    def python(self, module: str, *words: str | Path) -> str:
        """Runs a module of on_windows/ with the Python that is installed."""
        python = self.home / "runtime" / "python.exe"
        start = ("-B", "-Xutf8", "-c", _RUN_MODULE, f"Z:{ROOT}", f"installer.wine.on_windows.{module}")
        return self.wine.run(python, *start, *self._spelled(words))

    def _spelled(self, words: tuple[str | Path, ...]) -> list[str]:
        return [self.wine.windows_path(word) if isinstance(word, Path) else word for word in words]
