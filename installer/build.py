"""`python -m installer.build`: writes the packages into dist/."""

import argparse
import platform

from installer.linux.package import build_linux
from installer.project import BUILD, DIST
from installer.tools import MINGW, megabytes, require
from installer.windows.package import build_windows

_SYSTEMS = {
    "windows": (build_windows, ("makensis", f"{MINGW}-gcc", "rsvg-convert", "icotool")),
    "linux": (build_linux, ("dpkg-deb",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installer.build", description="Build the packages.")
    parser.add_argument("--only", choices=_SYSTEMS, help="build for one system")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial; no size limit")
    given = parser.parse_args()
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise SystemExit("The packages are built on Debian or Ubuntu, on x86-64.")
    chosen = {name: _SYSTEMS[name] for name in ([given.only] if given.only else _SYSTEMS)}
    require("uv", "micromamba", "objdump", *(each for _, programs in chosen.values() for each in programs))
    for folder in (BUILD, DIST):
        folder.mkdir(parents=True, exist_ok=True)
    for name, (build, _) in chosen.items():
        print(f"Building for {name.title()}...", flush=True)
        for path in build(given.quick):
            print(f"{megabytes(path):7.1f} MB  {path}", flush=True)


if __name__ == "__main__":
    main()
