"""`python -m installer.linux.check`: installs, uses and removes the .deb in a minimal Debian of its own."""

import argparse
import os
import shutil
from pathlib import Path

from installer.libraries import left_to_the_system
from installer.linux.package import RUNTIME
from installer.notices.gather import NOTICES
from installer.project import BUILD, DEB
from installer.tools import fresh, require, run
from installer.trial.chat import LOOPBACK
from installer.trial.claims import conclude, expect
from installer.trial.computer import Computer, output_of
from installer.trial.licences import check_notices
from installer.trial.screen import virtual_screen
from installer.trial.upgrade import OlderProject
from installer.trial.use import do_a_days_work

_RELEASE = "bookworm"  # Debian 12
_USER = "nobody:nogroup"  # root could write to a read-only project
_HOME = "home/engineer"


class Debian(Computer):
    """It has only what the package asks for, so a library that `control` forgets is missed here."""

    def __init__(self, root: Path, display: str) -> None:
        self.root = root
        self._environment = {
            "DISPLAY": display,
            "HOME": f"/{_HOME}",
            "LANG": "C.UTF-8",
            "PATH": "/usr/sbin:/usr/bin",
            "no_proxy": LOOPBACK,
        }
        home = fresh(root / _HOME)
        super().__init__(home, home / "一号坑.pitproj")

    def install(self, package: Path) -> None:
        shutil.copy(package, self.root / "tmp/package.deb")
        self.apt("install", "/tmp/package.deb")

    def apt(self, *words: str) -> None:
        run("chroot", self.root, "apt-get", "--yes", *words)

    def terminal(self, *words: str | Path, status: int = 0) -> str:
        run("chown", "--recursive", _USER, self.drive)  # the check writes its files there as root
        spelled = [f"/{word.relative_to(self.root)}" if isinstance(word, Path) else word for word in words]
        command = ["chroot", f"--userspec={_USER}", str(self.root), *spelled]
        return output_of(command, self._environment, self.drive, status)

    def without_a_screen(self, *words: str | Path) -> str:
        return self.terminal("env", "--unset=DISPLAY", *words)

    def _run_python(self, *words: str | Path) -> str:
        return self.terminal(self.root / RUNTIME / "bin/python", *words)


def _check(debian: Debian, older_package: Path | None) -> None:
    if older_package:
        debian.install(older_package)
        project = OlderProject(debian)
        debian.install(DEB)
        project.check_after_the_upgrade()
    else:
        print("skipped  the upgrade, which needs --older")
        debian.install(DEB)
    check_notices(debian.root / "usr/share/doc/settlement" / NOTICES)
    _check_libraries(debian)
    do_a_days_work(debian)
    debian.apt("remove", "settlement")
    expect("removing the package leaves nothing of the program", not (debian.root / RUNTIME).exists())


def _check_libraries(debian: Debian) -> None:
    """The trial itself loads neither the Wayland plugins nor the input methods."""
    present = debian.terminal("ldconfig", "--print-cache").lower().split()
    missing = left_to_the_system(debian.root / RUNTIME).difference(present)
    expect("the package's dependencies bring every library that it links to", missing, set())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installer.linux.check", description="Try the package.")
    parser.add_argument("--older", type=Path, metavar="DEB", help="the package of 1.0.0, to upgrade from")
    given = parser.parse_args()
    if given.older and not given.older.is_file():
        parser.error(f"there is no file {given.older}")
    if os.geteuid() != 0:
        raise SystemExit("This check needs root, to set up a Debian in a folder.")
    require("debootstrap", "Xvfb")
    if not DEB.exists():
        raise SystemExit("There is nothing to check yet: run `python -m installer.build`.")
    root = fresh(BUILD / "debian")
    run("debootstrap", "--variant=minbase", _RELEASE, root)
    (root / "dev/shm").chmod(0o1777)  # open to all, as on a running system
    with virtual_screen() as display:
        _check(Debian(root, display), given.older)
    conclude()


if __name__ == "__main__":
    main()
