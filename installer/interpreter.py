"""The Python that is shipped, which comes from conda-forge."""

import shutil
from functools import cache
from pathlib import Path

from installer.project import BUILD, PINS, PYTHON
from installer.tools import remove, run

_UNUSED_LIBRARY = (
    *("__pycache__", "config-*", "curses", "distutils", "ensurepip", "idlelib", "lib2to3", "pydoc_data"),
    *("site-packages", "test", "tkinter", "turtle*", "venv"),
    # Extension modules. Most would bring a library of their own, and readline's is under the GPL.
    *("_crypt.*", "_ctypes_test.*", "_curses*", "_test*", "_tkinter.*", "_xx*", "nis.*", "readline.*", "xx*"),
)


def fetch(platform: str, prefix: Path, *packages: str | Path) -> Path:
    """Those packages alone, without what they depend on."""
    remove([prefix])
    prefix.parent.mkdir(parents=True, exist_ok=True)
    channel = ("--override-channels", "--channel", "conda-forge", "--platform", platform)
    run("micromamba", "create", "--yes", "--no-deps", "--prefix", prefix, *channel, *packages)
    return prefix


@cache
def python_for(platform: str) -> Path:
    return fetch(platform, BUILD / f"python-{platform}", "--file", PINS / f"{platform}.txt")


def host_python() -> Path:
    """The pinned version, in a form that runs here whichever Python runs the build."""
    return python_for("linux-64") / "bin" / f"python{PYTHON}"


def copy_standard_library(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(*_UNUSED_LIBRARY))


def precompile(folder: Path) -> None:
    """Unchecked, because installing and unzipping change the times that Python would compare."""
    options = ("-q", "-j0", "--invalidation-mode", "unchecked-hash", "-s", folder)
    run(host_python(), "-I", "-m", "compileall", *options, folder)
