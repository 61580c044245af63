"""What the setup and the uninstaller must leave on the laptop."""

from pathlib import Path

from installer.notices.gather import NOTICES
from installer.project import SETUP, VERSION
from installer.tools import files_in
from installer.trial.claims import expect
from installer.trial.licences import check_notices
from installer.trial.readings import TOTALS_MM
from installer.trial.screen import shows_window
from installer.wine.laptop import Laptop

_APPS_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Settlement"
_EXTENSION_KEY = r"Software\Classes\.pitproj"
_COMMAND_KEY = r"Software\Classes\Settlement.Project\shell\open\command"
_UNINSTALLER = "uninstall-settlement.exe"
# Longer than an NSIS string, and with variables that must stay unexpanded.
_LONG_PATH = ";".join(rf"%USERPROFILE%\工具\tool-{number}" for number in range(100))


def install(laptop: Laptop) -> None:
    laptop.install(SETUP)
    differing = {str(path) for path, _size in _contents(laptop.home) ^ _contents(laptop.portable)}
    expect("the installed files are the portable zip's and an uninstaller", differing, {_UNINSTALLER})
    expect("an empty PATH gains the folder", _user_path(laptop), laptop.wine.windows_path(laptop.home))
    _check_registration(laptop)
    check_notices(laptop.home / NOTICES)


def _check_registration(laptop: Laptop) -> None:
    wine = laptop.wine
    home = wine.windows_path(laptop.home)
    entry = wine.user_values(_APPS_KEY)
    expect("Apps shows this version", entry.get("DisplayVersion"), VERSION)
    expect("Apps knows the uninstaller", entry.get("UninstallString"), rf'"{home}\{_UNINSTALLER}"')
    expect("the Start menu has one entry", len(_shortcuts(laptop)), 1)
    # It is read and not followed, because Wine follows a shortcut through the ANSI code page.
    shortcut = _shortcuts(laptop)[0].read_bytes()
    parts = (laptop.home / "settlement-gui.exe").relative_to(wine.drive).parts
    expect("it leads to the program", all(part.encode("utf-16-le") in shortcut for part in parts))
    expect(".pitproj is a project", wine.user_values(_EXTENSION_KEY).get(""), "Settlement.Project")
    command = wine.user_values(_COMMAND_KEY).get("")
    expect("a project is associated with the window", command, rf'"{home}\settlement-gui.exe" "%1"')


def expand_a_wildcard(laptop: Laptop) -> None:
    """Windows' shells leave that to the program."""
    project = laptop.drive / "通配.pitproj"
    laptop.terminal("settlement", "import", project, laptop.work / "七月*")
    expect("a wildcard names both files", len(laptop.table("settlement", "export", project)), len(TOTALS_MM))


def open_a_project(laptop: Laptop) -> None:
    laptop.wine.double_click(laptop.project)
    expect("a project file opens in the window", shows_window(laptop.wine.display, laptop.project.stem))
    runtime = laptop.home / "runtime"
    before = _contents(runtime)
    laptop.install(SETUP, status=2)
    expect("setup stops and leaves a running program whole", _contents(runtime) == before)
    laptop.wine.shut_down()


def install_again(laptop: Laptop) -> None:
    """Wine gives its programs only the start of a long PATH, so after this they must be named in full."""
    path = f"{_LONG_PATH};{_user_path(laptop)}"
    laptop.wine.set_value(r"HKCU\Environment", "Path", "REG_EXPAND_SZ", path)
    laptop.wine.run(SETUP, "/S")  # it finds the folder by itself
    _check_registration(laptop)
    expect("a long PATH stays whole and holds the folder once", _user_path(laptop), path)


def uninstall(laptop: Laptop) -> None:
    project = laptop.project.read_bytes()
    laptop.wine.run(laptop.home / _UNINSTALLER, "/S")
    laptop.wine.wait()  # it goes on in a copy of itself
    left = [path for path in laptop.home.iterdir() if not path.name.startswith(laptop.project.stem)]
    expect("uninstalling removes the program", left, [])
    expect("the project in the program's folder is untouched", laptop.project.read_bytes() == project)
    expect("the shortcut is gone", _shortcuts(laptop), [])
    keys = [key for key in (_APPS_KEY, _EXTENSION_KEY, _COMMAND_KEY) if laptop.wine.user_values(key)]
    expect("the entry in Apps and the association are gone", keys, [])
    expect("the PATH is as it was", _user_path(laptop), _LONG_PATH)


def _contents(folder: Path) -> set[tuple[Path, int]]:
    return {(path.relative_to(folder), path.stat().st_size) for path in files_in(folder)}


def _shortcuts(laptop: Laptop) -> list[Path]:
    return list(laptop.wine.drive.glob("users/*/AppData/Roaming/Microsoft/Windows/Start Menu/**/*.lnk"))


def _user_path(laptop: Laptop) -> str | None:
    return laptop.wine.user_values("Environment").get("Path")
