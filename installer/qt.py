"""Which Qt may be shipped, and which parts of it are."""

import re
from pathlib import Path

from installer.libraries import binaries_in, needed_by
from installer.tools import files_in, matching, remove

WHEELS = ("pyside6-essentials", "shiboken6")
LAST_FOR_WINDOWS_10 = (6, 12)

# pyqtgraph imports these through a shim of its own, whether or not it draws with them.
_MODULES_OF_PYQTGRAPH = {"QtCore", "QtGui", "QtWidgets", "QtSvg", "QtOpenGL", "QtOpenGLWidgets"}
_IMPORTED_MODULE = re.compile(r"\bPySide6(?:\.| import )(Qt\w+)")
_PLUGINS = (
    *("platforms/*qoffscreen.*", "platforms/*qwindows.*", "platforms/*qxcb.*", "platforms/*qwayland.*"),
    # Qt reads PNG and BMP without a plugin.
    *("imageformats/*qjpeg.*", "imageformats/*qsvg.*", "iconengines/*"),
    # On Linux: typing Chinese, the desktop's own file dialogs, and a frame under Wayland.
    *("platforminputcontexts/*ibus*", "platforminputcontexts/*compose*", "platformthemes/*portal*"),
    *("wayland-shell-integration/*xdg-shell*", "wayland-decoration-client/*bradient*"),
)
_OTHER_FILES = ("*.py", "support/*.py", "**/translations/qtbase_zh_CN.qm")


def series_of(version: str) -> tuple[int, ...]:
    """(6, 12) for 6.12.1."""
    return tuple(int(number) for number in version.split(".")[:2])


def require_windows_10(version: str) -> None:
    """Wine cannot keep this promise for us: it runs a later Qt as long as it has the functions called."""
    if series_of(version) > LAST_FOR_WINDOWS_10:
        raise SystemExit(f"Qt {version} does not support Windows 10. See docs/installing.md.")


def modules_imported_in(package: Path) -> set[str]:
    sources = (path.read_text("utf-8") for path in package.rglob("*.py"))
    return {module for source in sources for module in _IMPORTED_MODULE.findall(source)}


def trim(site_packages: Path) -> None:
    """Leaves the modules that are imported, the plugins named above, and whatever those link to."""
    pyside = site_packages / "PySide6"
    loaded = matching(pyside, (f"**/plugins/{plugin}" for plugin in _PLUGINS))
    for module in _MODULES_OF_PYQTGRAPH | modules_imported_in(site_packages / "settlement_gui"):
        found = matching(pyside, (f"{module}.pyd", f"{module}.abi3.so"))
        if not found:
            raise SystemExit(f"The project imports {module}, which the pinned PySide6 does not have.")
        loaded += found
    kept = {*loaded, *needed_by(loaded, among=binaries_in(pyside)), *matching(pyside, _OTHER_FILES)}
    remove(path for path in files_in(pyside) if path not in kept)
    remove(path for path in pyside.rglob("*") if path.is_dir() and not files_in(path))
