"""Installs the project and its pinned wheels for another platform, less what is never loaded."""

import re
from functools import cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

from installer.interpreter import host_python
from installer.libraries import binaries_in, needed_by
from installer.project import BUILD, PINS, ROOT
from installer.tools import files_in, fresh, matching, remove, run

_REQUIREMENTS = PINS / "requirements.txt"
_UNUSED = (
    *(".lock", "bin", "*.dist-info/direct_url.json", "*.dist-info/RECORD", "*.dist-info/sboms"),
    *("**/tests", "**/*.a", "**/*.lib", "**/*.pyi", "**/*.pxd", "**/*.pyx", "**/*.tp"),
    *("numpy/_core/include", "pyqtgraph/examples", "shiboken6/include", "shiboken6/lib"),
)
# pyqtgraph imports the OpenGL modules whether or not it draws with them.
_QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets")
_QT_PLUGINS = (
    *("platforms/*qoffscreen.*", "platforms/*qwindows.*", "platforms/*qxcb.*", "platforms/*qwayland.*"),
    *("imageformats/*qjpeg.*", "imageformats/*qsvg.*", "iconengines/*"),
    # On Linux: typing Chinese, the desktop's own file dialogs, and a frame under Wayland.
    *("platforminputcontexts/*ibus*", "platforminputcontexts/*compose*", "platformthemes/*portal*"),
    *("wayland-shell-integration/*xdg-shell*", "wayland-decoration-client/*bradient*"),
)


def install_wheels(platform: str, target: Path) -> None:
    options = ("--python", host_python(), "--python-platform", platform, "--only-binary", ":all:")
    what = ("--requirements", _REQUIREMENTS, _project_wheel())
    run("uv", "pip", "install", *options, "--link-mode", "copy", "--target", target, *what)
    pins = _REQUIREMENTS.read_text("utf-8").splitlines()
    if unpinned := [pin for pin in map(_pin, third_parties(target)) if pin not in pins]:
        raise SystemExit(f"Add to {_REQUIREMENTS}: {', '.join(unpinned)}")
    remove(matching(target, _UNUSED))
    _trim_qt(target / "PySide6")


def third_parties(site_packages: Path) -> list[Distribution]:
    found = sorted(distributions(path=[str(site_packages)]), key=_pin)
    return [each for each in found if each.name != "settlement-gui"]


def _pin(wheel: Distribution) -> str:
    return f"{re.sub(r'[-_.]+', '-', wheel.name).lower()}=={wheel.version}"


@cache
def _project_wheel() -> Path:
    """uv builds it from a source archive, so a file left in build/ by an earlier wheel cannot slip in."""
    folder = fresh(BUILD / "wheel")
    run("uv", "build", "--python", host_python(), "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def _trim_qt(pyside: Path) -> None:
    modules = matching(pyside, (f"Qt{name}.{kind}" for name in _QT_MODULES for kind in ("pyd", "abi3.so")))
    loaded = modules + matching(pyside, (f"**/plugins/{each}" for each in _QT_PLUGINS))
    kept = {
        *loaded,
        *needed_by(loaded, among=binaries_in(pyside)),
        *matching(pyside, ["*.py", "support/*.py", "**/translations/qtbase_zh_CN.qm"]),
    }
    remove(each for each in files_in(pyside) if each not in kept)
    remove(each for each in pyside.rglob("*") if each.is_dir() and not files_in(each))
