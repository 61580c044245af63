"""Builds the .deb, which holds a Python of its own under /opt."""

import shutil
from pathlib import Path

from installer.interpreter import copy_standard_library, host_python, precompile, python_for
from installer.libraries import binaries_in, needed_by
from installer.notices.gather import write_notices
from installer.project import BUILD, DEB, ICON, PYTHON, VERSION
from installer.tools import fresh, kibibytes, run
from installer.wheels import install_wheels

RUNTIME = "opt/settlement"

_SOURCES = Path(__file__).parent
_COMMANDS = {"settlement": "settlement_gui.cli", "settlement-gui": "settlement_gui.ui.app"}
_DESKTOP_FILES = {
    "applications/settlement.desktop": _SOURCES / "settlement.desktop",
    "icons/hicolor/scalable/apps/settlement.svg": ICON,
    "mime/packages/settlement.xml": _SOURCES / "settlement.xml",
}
_COMMAND = """\
#!/bin/sh
exec /{runtime}/bin/python -I -B -m {module} "$@"
"""


def build_linux(quick: bool) -> list[Path]:
    root = fresh(BUILD / "linux")
    _add_runtime(root)
    _add_commands(root)
    _add_desktop_files(root)
    control = (_SOURCES / "control").read_text("utf-8").format(version=VERSION, size_kb=kibibytes(root))
    (fresh(root / "DEBIAN") / "control").write_text(control, "utf-8")
    run("chmod", "-R", "u=rwX,go=rX", root)  # whatever the builder's umask
    effort = "-z1" if quick else "-z12"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", effort, "--build", root, DEB)
    return [root, DEB]


def _add_runtime(root: Path) -> None:
    python = python_for("linux-64")
    runtime = root / RUNTIME
    standard_library = runtime / "lib" / f"python{PYTHON}"
    site_packages = standard_library / "site-packages"
    copy_standard_library(python / "lib" / standard_library.name, standard_library)
    shutil.copy(host_python(), fresh(runtime / "bin") / "python")
    for library in needed_by(binaries_in(runtime), among=python.glob("lib/*.so*")):
        shutil.copy(library, runtime / "lib")
    install_wheels("x86_64-manylinux_2_34", site_packages)
    shutil.copy(_SOURCES / "sitecustomize.py", site_packages)
    precompile(standard_library)
    write_notices(fresh(root / "usr/share/doc/settlement"), python, site_packages)


def _add_commands(root: Path) -> None:
    folder = fresh(root / "usr/bin")
    for name, module in _COMMANDS.items():
        (folder / name).write_text(_COMMAND.format(runtime=RUNTIME, module=module))
        (folder / name).chmod(0o755)


def _add_desktop_files(root: Path) -> None:
    for name, source in _DESKTOP_FILES.items():
        target = root / "usr/share" / name
        shutil.copyfile(source, fresh(target.parent) / target.name)
