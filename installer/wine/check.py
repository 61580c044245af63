"""`python -m installer.wine.check`: installs, uses, upgrades and uninstalls what is in dist/."""

import csv
import shutil
from pathlib import Path

from installer.notices import NOTICES
from installer.project import BUILD, PORTABLE, SETUP, VERSION
from installer.tools import MINGW, files_in, fresh, require
from installer.windows.package import make_setup
from installer.wine.prefix import Prefix, virtual_screen

_SCRATCH = BUILD / "wine"
_PAGES = ("start", "overview", "point", "readings", "works", "buildings", "models")
_APPS_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Settlement"
_CLASS_KEYS = (r"Software\Classes\.pitproj", r"Software\Classes\Settlement.Project\shell\open\command")
_UNINSTALLER = "uninstall-settlement.exe"
_STALE = Path("runtime/Lib/site-packages/retired/module.py")
# Longer than an NSIS string, and with variables that must stay unexpanded.
_LONG_PATH = ";".join(rf"%USERPROFILE%\工具\tool-{number}" for number in range(100))
_READINGS = (
    "pit,point,item,time,value\n一号坑,DB1,ground,2021-07-01,-1.5\n一号坑,DB1,ground,2021-07-02,-2.25\n"
)


def expect(claim: str, found: object, wanted: object = True) -> None:
    if found != wanted:
        raise SystemExit(f"FAILED {claim}\n  found:  {found!r}\n  wanted: {wanted!r}")
    print(f"ok  {claim}", flush=True)


def _contents(folder: Path) -> set[tuple[Path, int]]:
    return {(each.relative_to(folder), each.stat().st_size) for each in files_in(folder)}


class Trial:
    def __init__(self, wine: Prefix) -> None:
        self.wine = wine
        self.home = wine.drive / "基坑 监测" / "程序"
        self.project = self.home / "一号坑.pitproj"
        self.portable = wine.drive / "优盘" / "Settlement"

    def run(self) -> None:
        shutil.unpack_archive(PORTABLE, self.portable.parent)
        self.install_over_an_older_version()
        self.check_registration()
        expect("an empty PATH gains the folder", self.user_path(), self.wine.windows_path(self.home))
        self.use_the_commands()
        self.self_test()
        self.open_from_windows()
        self.install_again()
        self.uninstall()
        self.expect_the_readings("the portable copy reads the project", self.portable / "settlement.exe")

    def install(self, setup: Path, status: int = 0) -> None:
        # NSIS wants /D unquoted, and Wine quotes any word that holds a space.
        self.wine.run(setup, "/S", *f"/D={self.wine.windows_path(self.home)}".split(" "), status=status)

    def install_over_an_older_version(self) -> None:
        older = _SCRATCH / "older"
        (fresh(older / _STALE.parent) / _STALE.name).write_text("# Only the older version has this.\n")
        make_setup(older, older.with_suffix(".exe"), "0.0.1", quick=True)
        self.install(older.with_suffix(".exe"))
        expect("an older version installs its file", (self.home / _STALE).exists())
        self.install(SETUP)
        expect("the upgrade removes the stale file and its folder", not (self.home / _STALE.parent).exists())
        differing = {path.name for path, _ in _contents(self.home) ^ _contents(self.portable)}
        expect("the installed files are the portable zip's and an uninstaller", differing, {_UNINSTALLER})
        notices = (self.home / NOTICES).read_text("utf-8")
        expect("the notices hold the LGPL", "GNU LESSER GENERAL PUBLIC LICENSE" in notices)

    def check_registration(self) -> None:
        home, entry = self.wine.windows_path(self.home), self.wine.user_values(_APPS_KEY)
        expect("Apps shows this version", entry.get("DisplayVersion"), VERSION)
        expect("Apps knows the uninstaller", entry.get("UninstallString"), rf'"{home}\{_UNINSTALLER}"')
        expect("the Start menu has one entry", len(self.shortcuts()), 1)
        # It is read and not followed, because Wine follows a shortcut through the ANSI code page.
        shortcut, target = self.shortcuts()[0].read_bytes(), self.home / "settlement-gui.exe"
        parts = target.relative_to(self.wine.drive).parts
        expect("it leads to the program", all(each.encode("utf-16-le") in shortcut for each in parts))
        association = [self.wine.user_values(key).get("") for key in _CLASS_KEYS]
        expect(
            ".pitproj is associated",
            association,
            ["Settlement.Project", rf'"{home}\settlement-gui.exe" "%1"'],
        )

    def use_the_commands(self) -> None:
        (fresh(self.wine.drive / "日报") / "七月 沉降.csv").write_text(_READINGS, "gb18030")
        self.wine.run(
            "cmd", "/c", "settlement", "import", self.wine.windows_path(self.project), r"日报\*.csv"
        )
        self.expect_the_readings("`settlement` imports and exports Chinese names", "cmd", "/c", "settlement")
        self.wine.run("cmd", "/c", "settlement", "export", "没有.pitproj", status=2)
        report = ("report", self.wine.windows_path(self.project), "--date", "2021-07-02", "--out", "日报.pdf")
        self.wine.run("cmd", "/c", "set", "QT_QPA_PLATFORM=offscreen&&", "settlement", *report)
        expect("a PDF is written offscreen", (self.wine.drive / "日报.pdf").read_bytes()[:5], b"%PDF-")

    def self_test(self) -> None:
        for language in ("en", "zh_CN"):
            pictures = self.wine.drive / "自检" / language
            options = ("--language", language, "--self-test", self.wine.windows_path(pictures))
            said = self.wine.run("cmd", "/c", "settlement-gui", *options)
            expect(f"the self-test ({language}) exits 0 and says so", bool(said.strip()))
            saved = {each.stem for each in pictures.glob("*.png") if each.read_bytes().startswith(b"\x89PNG")}
            expect(f"no page is missing from {pictures}", set(_PAGES) - saved, set())

    def open_from_windows(self) -> None:
        self.wine.double_click(self.project)
        expect("a project file opens in the window", self.wine.shows_window(self.project.stem))
        before = _contents(self.home / "runtime")
        self.install(SETUP, status=2)
        expect("setup stops and leaves a running program whole", _contents(self.home / "runtime") == before)
        self.wine.shut_down()

    def install_again(self) -> None:
        # Only now, because Wine gives its programs no more than the start of a long PATH.
        path = f"{_LONG_PATH};{self.user_path()}"
        self.wine.set_value(r"HKCU\Environment", "Path", "REG_EXPAND_SZ", path)
        self.wine.run(SETUP, "/S")  # it finds the folder by itself
        self.check_registration()
        expect("a long PATH stays whole and holds the folder once", self.user_path(), path)
        self.expect_the_readings("installing again keeps the project", self.home / "settlement.exe")

    def uninstall(self) -> None:
        project = self.project.read_bytes()
        self.wine.run(self.home / _UNINSTALLER, "/S")
        self.wine.wait()  # it goes on in a copy of itself
        left = [each for each in self.home.iterdir() if not each.name.startswith(self.project.stem)]
        expect("uninstalling removes the program", left, [])
        expect("the project in the program's folder is untouched", self.project.read_bytes() == project)
        expect("the shortcut is gone", self.shortcuts(), [])
        keys = [key for key in (_APPS_KEY, *_CLASS_KEYS) if self.wine.user_values(key)]
        expect("the entry in Apps and the association are gone", keys, [])
        expect("the PATH is as it was", self.user_path(), _LONG_PATH)

    def expect_the_readings(self, claim: str, *command: str | Path) -> None:
        printed = self.wine.run(*command, "export", self.wine.windows_path(self.project))
        rows = [(row["pit"], float(row["value"])) for row in csv.DictReader(printed.splitlines())]
        expect(claim, rows, [("一号坑", -1.5), ("一号坑", -2.25)])

    def shortcuts(self) -> list[Path]:
        return list(self.wine.drive.glob("users/*/AppData/Roaming/Microsoft/Windows/Start Menu/**/*.lnk"))

    def user_path(self) -> str | None:
        return self.wine.user_values("Environment").get("Path")


def main() -> None:
    require("wine", "Xvfb", "xdotool", "micromamba", "makensis", "rsvg-convert", "icotool", f"{MINGW}-gcc")
    if not (SETUP.exists() and PORTABLE.exists()):
        raise SystemExit("There is nothing to check yet: run `python -m installer.build`.")
    with virtual_screen() as display:
        wine = Prefix(fresh(_SCRATCH), display)
        try:
            wine.prepare()
            Trial(wine).run()
        finally:
            wine.shut_down()


if __name__ == "__main__":
    main()
