"""What the installed file of third-party notices must hold."""

from pathlib import Path

from installer.trial.claims import expect
from installer.wheels import qt_version


def check_notices(path: Path) -> None:
    notices = path.read_text("utf-8")
    expect("the notices hold the LGPL", "GNU LESSER GENERAL PUBLIC LICENSE" in notices)
    expect("they lead to this Qt's source", f"/{qt_version()}/" in notices)
    expect("they credit the code inside Qt", "BLAKE2" in notices)
    expect("they credit the crates in python-calamine", "\nencoding_rs " in notices)
    expect("they credit the crates in IronCalc", "\nstatrs " in notices)
