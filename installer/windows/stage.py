"""Lays out the folder that both the installer and the portable zip hold."""

import re
import shutil
from pathlib import Path

from installer import qt
from installer.interpreter import copy_standard_library, precompile, python_for
from installer.libraries import binaries_in, left_to_the_system, needed_by
from installer.notices.gather import write_notices
from installer.project import BUILD
from installer.tools import fresh, matching, remove
from installer.wheels import install_wheels, qt_version
from installer.windows.launchers import PYTHON_DLL, SOURCES, compile_launchers

_PART_OF_WINDOWS_10 = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|cabinet|comdlg32|crypt32|d3d9|d3d11|d3d12|dwmapi"
    r"|dwrite|dxgi|gdi32|icuuc|imm32|iphlpapi|kernel32|mpr|mscms|msi|msvcrt|netapi32|ntdll|ole32|oleaut32|psapi"
    r"|rpcrt4|setupapi|shell32|shlwapi|uiautomationcore|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll"
)


def stage() -> Path:
    qt.require_windows_10(qt_version())
    folder = fresh(BUILD / "windows" / "Settlement")
    python = python_for("win-64")
    runtime = folder / "runtime"
    site_packages = runtime / "Lib" / "site-packages"
    _copy_python(python, runtime)
    install_wheels("x86_64-pc-windows-msvc", site_packages)
    # A process keeps the first C++ runtime that it loads, so Qt's older copies must not be found.
    remove(matching(site_packages, ["PySide6/*140*.dll", "shiboken6/*140*.dll"]))
    for library in needed_by(binaries_in(runtime), among=python.glob("Library/bin/*.dll")):
        shutil.copy(library, runtime)
    compile_launchers(folder)
    _require_every_library(folder)
    precompile(runtime / "Lib")
    write_notices(folder, python, site_packages, debian=("nsis-common", "mingw-w64-common"))
    return folder


def _copy_python(python: Path, runtime: Path) -> None:
    for name in ("Lib", "DLLs"):
        copy_standard_library(python / name, runtime / name)
    for name in ("python.exe", "python3.dll", PYTHON_DLL):
        shutil.copy(python / name, runtime)
    shutil.copy(SOURCES / "user_path.py", runtime)
    # With this file Python ignores the registry and the environment, and so any other Python on the laptop.
    (runtime / PYTHON_DLL).with_suffix("._pth").write_text("DLLs\nLib\nLib\\site-packages\n")


def _require_every_library(folder: Path) -> None:
    """Wine has its own copies of many redistributable DLLs, so running there would not show one missing."""
    missing = sorted(name for name in left_to_the_system(folder) if not _PART_OF_WINDOWS_10.fullmatch(name))
    if missing:
        raise SystemExit(f"Neither shipped nor known to be part of Windows: {', '.join(missing)}")
