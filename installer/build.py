"""`python -m installer.build`: writes the packages into dist/."""

import argparse
import platform
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from installer.linux.package import build_linux
from installer.project import BUILD, DIST
from installer.tools import MINGW, megabytes, require
from installer.windows.package import build_windows


class System(NamedTuple):
    build: Callable[[bool], list[Path]]  # takes whether it is a quick trial, and returns what it made
    tools: tuple[str, ...]


_SYSTEMS = {
    "windows": System(build_windows, ("makensis", f"{MINGW}-gcc", "rsvg-convert", "icotool")),
    "linux": System(build_linux, ("dpkg-deb",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installer.build", description="Build the packages.")
    parser.add_argument("--only", choices=_SYSTEMS, help="build for one system")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial; no size limit")
    given = parser.parse_args()
    if platform.system() != "Linux" or platform.machine() != "x86_64":
        raise SystemExit("The packages are built on Debian or Ubuntu, on x86-64.")
    names = [given.only] if given.only else list(_SYSTEMS)
    tools = [tool for name in names for tool in _SYSTEMS[name].tools]
    require("uv", "micromamba", "objdump", *tools)
    BUILD.mkdir(parents=True, exist_ok=True)
    DIST.mkdir(exist_ok=True)
    for name in names:
        print(f"Building for {name.title()}...", flush=True)
        for path in _SYSTEMS[name].build(given.quick):
            print(f"{megabytes(path):7.1f} MB  {path}", flush=True)


if __name__ == "__main__":
    main()
