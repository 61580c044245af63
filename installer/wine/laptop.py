"""A Windows laptop under Wine, whose folders have Chinese names and spaces."""

from pathlib import Path

from installer.trial.computer import Computer
from installer.wine.prefix import Prefix


class Laptop(Computer):
    def __init__(self, wine: Prefix) -> None:
        self.wine = wine
        self.home = wine.drive / "基坑 监测" / "程序"
        self.portable = wine.drive / "优盘" / "Settlement"
        super().__init__(wine.drive, self.home / "一号坑.pitproj")  # where an uninstaller could do most harm

    def install(self, setup: Path, status: int = 0) -> None:
        # NSIS wants /D unquoted, and Wine quotes any word that holds a space.
        folder = f"/D={self.wine.windows_path(self.home)}".split(" ")
        self.wine.run(setup, "/S", *folder, status=status)

    def terminal(self, *words: str | Path, status: int = 0) -> str:
        program, *arguments = words
        # cmd would strip the quotes from a path with a space, so a program named in full is run directly.
        start = [program] if isinstance(program, Path) else ["cmd", "/c", program]
        return self.wine.run(*start, *self._spelled(arguments), status=status)

    def without_a_screen(self, *words: str | Path) -> str:
        return self.terminal("set", "QT_QPA_PLATFORM=offscreen&&", *words)

    def _run_python(self, *words: str | Path) -> str:
        return self.terminal(self.home / "runtime" / "python.exe", *words)

    def _spelled(self, words: list[str | Path]) -> list[str]:
        return [self.wine.windows_path(word) if isinstance(word, Path) else word for word in words]
