"""Packs the staged folder as setup.exe and as a zip."""

import shutil
from pathlib import Path, PureWindowsPath

from installer.project import BUILD, PORTABLE, SETUP, VERSION
from installer.tools import files_in, kibibytes, megabytes, run
from installer.windows.launchers import PYTHON_DLL, SOURCES, icon
from installer.windows.stage import stage

_LIMIT_MB = 100  # of the setup, which has to travel to site


def build_windows(quick: bool) -> list[Path]:
    folder = stage()
    setup = BUILD / SETUP.name  # it reaches dist/ only if it is small enough
    _make_setup(folder, setup, quick)
    if not quick and megabytes(setup) > _LIMIT_MB:
        raise SystemExit(f"{setup} is {megabytes(setup):.1f} MB, and the limit is {_LIMIT_MB} MB.")
    shutil.move(setup, SETUP)
    shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", folder.parent, folder.name)
    return [folder, SETUP, PORTABLE]


def _make_setup(folder: Path, setup: Path, quick: bool) -> None:
    removals = setup.with_suffix(".nsh")
    removals.write_text(_removals(folder), "utf-8")
    defines = {
        "FOLDER": folder,
        "ICON": icon(),
        "LONGEST_PATH": max(len(str(path.relative_to(folder))) for path in files_in(folder)),
        "OUTPUT": setup,
        "PYTHON_DLL": PYTHON_DLL,
        "QUICK": int(quick),
        "REMOVALS": removals,
        "SIZE_KB": kibibytes(folder),
        "VERSION": VERSION,
    }
    options = (f"-D{name}={value}" for name, value in defines.items())
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *options, SOURCES / "setup.nsi")


def _removals(folder: Path) -> str:
    """Names each file, and each folder after its contents, so that whatever the user added stays."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        command = "RMDir" if path.is_dir() else "Delete"
        lines.append(f'{command} "$INSTDIR\\{name}"\n')
    return "".join(lines)
