"""Compiles the programs that the user starts, and their icon."""

import re
from functools import cache
from pathlib import Path

from installer.project import BUILD, ICON, PYTHON, VERSION
from installer.tools import MINGW, fresh, run

SOURCES = Path(__file__).parent
PYTHON_DLL = f"python{PYTHON.replace('.', '')}.dll"

# A terminal prefers .com to .exe, so there `settlement-gui --self-test` waits, prints and gives its status.
_LAUNCHERS = {
    "settlement.exe": ("settlement_gui.cli", "-mconsole"),
    "settlement-gui.com": ("settlement_gui.ui.app", "-mconsole"),
    "settlement-gui.exe": ("settlement_gui.ui.app", "-mwindows"),
}
_ICON_SIZES_PX = ("16", "24", "32", "48", "64", "256")


@cache
def icon() -> Path:
    scratch = fresh(BUILD / "icon")
    for size in _ICON_SIZES_PX:
        run("rsvg-convert", "--width", size, "--output", f"{size}.png", ICON, cwd=scratch)
    pictures = (f"--raw={size}.png" for size in _ICON_SIZES_PX)
    run("icotool", "--create", "--output", "settlement.ico", *pictures, cwd=scratch)
    return scratch / "settlement.ico"


def compile_launchers(folder: Path) -> None:
    scratch = fresh(BUILD / "launchers")
    numbers = ",".join(re.findall(r"\d+", VERSION)[:3])
    (scratch / "version.h").write_text(f'#define VERSION "{VERSION}"\n#define VERSION_NUMBERS {numbers}\n')
    includes = (f"-I{include}" for include in (scratch, icon().parent, SOURCES))
    run(f"{MINGW}-windres", *includes, SOURCES / "launcher.rc", scratch / "resources.o")
    for name, (module, subsystem) in _LAUNCHERS.items():
        options = ("-Os", "-s", "-Wall", "-Werror", "-municode", subsystem)
        defines = (f'-DMODULE=L"{module}"', f'-DPYTHON_DLL=L"{PYTHON_DLL}"')
        sources = (SOURCES / "launcher.c", scratch / "resources.o")
        run(f"{MINGW}-gcc", *options, *defines, *sources, "-o", folder / name)
