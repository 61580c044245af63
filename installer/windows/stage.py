"""Lays out the folder that both the installer and the portable zip hold."""

import re
import shutil
from pathlib import Path

from installer.interpreter import copy_standard_library, precompile, python_for
from installer.libraries import binaries_in, left_to_the_system, needed_by
from installer.notices import write_notices
from installer.project import BUILD
from installer.tools import fresh, matching, remove
from installer.wheels import install_wheels
from installer.windows.launchers import PYTHON_DLL, SOURCES, compile_launchers

_PART_OF_WINDOWS_10 = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|cabinet|comdlg32|crypt32|d3d9|d3d11|d3d12|dwmapi"
    r"|dwrite|dxgi|gdi32|icuuc|imm32|iphlpapi|kernel32|mpr|mscms|msi|msvcrt|netapi32|ntdll|ole32|oleaut32|rpcrt4"
    r"|setupapi|shell32|shlwapi|uiautomationcore|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll"
)


def stage() -> Path:
    folder = fresh(BUILD / "windows" / "Settlement")
    python, runtime = python_for("win-64"), folder / "runtime"
    site_packages = runtime / "Lib" / "site-packages"
    for name in ("Lib", "DLLs"):
        copy_standard_library(python / name, runtime / name)
    for each in (
        python / "python.exe",
        python / "python3.dll",
        python / PYTHON_DLL,
        SOURCES / "user_path.py",
    ):
        shutil.copy(each, runtime)
    # With this file Python ignores the registry and the environment, and so any other Python on the laptop.
    (runtime / PYTHON_DLL).with_suffix("._pth").write_text("DLLs\nLib\nLib\\site-packages\n")
    install_wheels("x86_64-pc-windows-msvc", site_packages)
    # A process keeps the first C++ runtime that it loads, so Qt's older copies must not be found.
    remove(matching(site_packages, ["PySide6/*140*.dll", "shiboken6/*140*.dll"]))
    for each in needed_by(binaries_in(runtime), among=python.glob("Library/bin/*.dll")):
        shutil.copy(each, runtime)
    compile_launchers(folder)
    # Wine has its own copies of many redistributable DLLs, so running there would not show one missing.
    if missing := sorted(
        each for each in left_to_the_system(folder) if not _PART_OF_WINDOWS_10.fullmatch(each)
    ):
        raise SystemExit(f"Neither shipped nor known to be part of Windows: {', '.join(missing)}")
    precompile(runtime / "Lib")
    write_notices(folder, python, site_packages, debian=("nsis-common", "mingw-w64-common"))
    return folder
