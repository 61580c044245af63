"""`python -m installer.wine.check`: installs, uses and uninstalls what is in dist/."""

import argparse
import shutil
from pathlib import Path

from installer.project import BUILD, PORTABLE, SETUP
from installer.tools import MINGW, fresh, require
from installer.trial.claims import conclude
from installer.trial.readings import expect_the_readings
from installer.trial.screen import virtual_screen
from installer.trial.upgrade import OlderProject
from installer.trial.use import do_a_days_work
from installer.wine import installation
from installer.wine.laptop import Laptop
from installer.wine.prefix import Prefix


def _install(laptop: Laptop, older_setup: Path | None) -> None:
    if older_setup is None:
        print("skipped  the upgrade, which needs --older")
        installation.install(laptop)
        return
    laptop.install(older_setup.resolve())
    project = OlderProject(laptop)
    installation.install(laptop)
    project.check_after_the_upgrade()


def _remove(laptop: Laptop) -> None:
    installation.install_again(laptop)
    expect_the_readings(laptop, "installing again keeps the project", laptop.home / "settlement.exe")
    installation.uninstall(laptop)
    expect_the_readings(laptop, "the portable copy reads the project", laptop.portable / "settlement.exe")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installer.wine.check", description="Try the packages.")
    parser.add_argument("--older", type=Path, metavar="SETUP", help="the setup of 1.0.0, to upgrade from")
    given = parser.parse_args()
    if given.older and not given.older.is_file():
        parser.error(f"there is no file {given.older}")
    require("wine", "Xvfb", "xdotool", "micromamba", f"{MINGW}-gcc")
    if not (SETUP.exists() and PORTABLE.exists()):
        raise SystemExit("There is nothing to check yet: run `python -m installer.build`.")
    with virtual_screen() as display:
        wine = Prefix(fresh(BUILD / "wine"), display)
        try:
            wine.prepare()
            laptop = Laptop(wine)
            shutil.unpack_archive(PORTABLE, laptop.portable.parent)
            _install(laptop, given.older)
            do_a_days_work(laptop)
            installation.expand_a_wildcard(laptop)
            installation.open_a_project(laptop)
            _remove(laptop)
        finally:
            wine.shut_down()
    conclude()


if __name__ == "__main__":
    main()
