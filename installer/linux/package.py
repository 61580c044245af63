"""Builds the .deb, which holds a Python of its own under /opt."""

import shutil
from pathlib import Path

from installer.interpreter import copy_standard_library, host_python, precompile, python_for
from installer.libraries import binaries_in, needed_by
from installer.notices import write_notices
from installer.project import BUILD, DEB, ICON, PYTHON, VERSION
from installer.tools import fresh, megabytes, run
from installer.wheels import install_wheels

_SOURCES = Path(__file__).parent
_RUNTIME = "opt/settlement"
_COMMANDS = {"settlement": "settlement_gui.cli", "settlement-gui": "settlement_gui.ui.app"}
_DESKTOP_FILES = {
    "applications/settlement.desktop": _SOURCES / "settlement.desktop",
    "icons/hicolor/scalable/apps/settlement.svg": ICON,
    "mime/packages/settlement.xml": _SOURCES / "settlement.xml",
}


def build_linux(quick: bool) -> list[Path]:
    root = fresh(BUILD / "linux")
    python, runtime = python_for("linux-64"), root / _RUNTIME
    library = runtime / "lib" / f"python{PYTHON}"
    copy_standard_library(python / "lib" / library.name, library)
    shutil.copy(host_python(), fresh(runtime / "bin") / "python")
    for each in needed_by(binaries_in(runtime), among=python.glob("lib/*.so*")):
        shutil.copy(each, runtime / "lib")
    install_wheels("x86_64-manylinux_2_34", library / "site-packages")
    precompile(library)
    write_notices(fresh(root / "usr/share/doc/settlement"), python, library / "site-packages")
    _add_commands(fresh(root / "usr/bin"))
    for name, source in _DESKTOP_FILES.items():
        target = root / "usr/share" / name
        shutil.copyfile(source, fresh(target.parent) / target.name)
    control = (_SOURCES / "control").read_text("utf-8")
    control = control.format(version=VERSION, size_kb=round(megabytes(root) * 1e6 / 1024))
    (fresh(root / "DEBIAN") / "control").write_text(control, "utf-8")
    run("chmod", "-R", "u=rwX,go=rX", root)  # whatever the builder's umask
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z1" if quick else "-z12", "--build", root, DEB)
    return [root, DEB]


def _add_commands(folder: Path) -> None:
    for name, module in _COMMANDS.items():
        (folder / name).write_text(f'#!/bin/sh\nexec /{_RUNTIME}/bin/python -I -B -m {module} "$@"\n')
        (folder / name).chmod(0o755)
