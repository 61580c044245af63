"""Installs the project and its pinned wheels for another platform, less what is never loaded."""

import re
from functools import cache
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from installer import qt
from installer.interpreter import host_python
from installer.project import BUILD, PINS, ROOT
from installer.tools import fresh, matching, remove, run

REQUIREMENTS = PINS / "requirements.txt"

# Everything else stays, so plugins that are found at run time and a library's data files need no list.
_UNUSED = (
    *(".lock", "bin", "share", "*.dist-info/direct_url.json", "*.dist-info/RECORD", "**/tests"),
    # For compilers and type checkers.
    *("**/*.a", "**/*.c", "**/*.h", "**/*.lib", "**/*.pxd", "**/*.pxi", "**/*.pyi", "**/*.pyx", "**/*.tp"),
    *("lxml/includes", "numpy/_core/include", "shiboken6/include", "shiboken6/lib"),
    "pyqtgraph/examples",
    *("PIL/_avif.*", "pillow.libs/libavif*"),  # the largest of Pillow's codecs, for a format that is not read
)


class Wheel(NamedTuple):
    name: str  # as it is pinned: in lower case, with hyphens
    version: str
    info: Path  # its .dist-info folder

    @property
    def pin(self) -> str:
        return f"{self.name}=={self.version}"


def pinned(pins: Path) -> dict[str, str]:
    """Each version in a file of pins, by name."""
    return dict(re.findall(r"^([\w-]+)==(\S+)$", pins.read_text("utf-8"), re.MULTILINE))


def qt_version() -> str:
    return pinned(REQUIREMENTS)[qt.WHEELS[0]]


def install_wheels(platform: str, target: Path) -> None:
    options = ("--python", host_python(), "--python-platform", platform, "--only-binary", ":all:")
    wanted = ("--requirements", REQUIREMENTS, _project_wheel())
    run("uv", "pip", "install", *options, "--link-mode", "copy", "--target", target, *wanted)
    versions = pinned(REQUIREMENTS)
    unpinned = [wheel.pin for wheel in third_parties(target) if wheel.name not in versions]
    if unpinned:
        raise SystemExit(f"Add to {REQUIREMENTS}: {', '.join(unpinned)}")
    remove(matching(target, _UNUSED))
    qt.trim(target)


def third_parties(site_packages: Path) -> list[Wheel]:
    wheels = sorted(_wheel_at(info) for info in site_packages.glob("*.dist-info"))
    return [wheel for wheel in wheels if wheel.name != "settlement-gui"]


def _wheel_at(info: Path) -> Wheel:
    distribution = Distribution.at(info)
    name = re.sub(r"[-_.]+", "-", distribution.name).lower()
    return Wheel(name, distribution.version, info)


@cache
def _project_wheel() -> Path:
    """uv builds it from a source archive, so a file left in build/ by an earlier wheel cannot slip in."""
    folder = fresh(BUILD / "wheel")
    run("uv", "build", "--python", host_python(), "--out-dir", folder, ROOT)
    wheel = next(folder.glob("*.whl"))
    _require_every_module(wheel)
    return wheel


def _require_every_module(wheel: Path) -> None:
    """A checkout runs a package that pyproject.toml does not list, but the wheel leaves it out."""
    with ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    modules = {str(path.relative_to(ROOT)) for path in (ROOT / "settlement_gui").rglob("*.py")}
    if missing := sorted(modules - packed):
        raise SystemExit(f"List their packages in pyproject.toml: {', '.join(missing)}")
