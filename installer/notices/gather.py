"""Writes the file of notices."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from installer import qt
from installer.notices.crates import crates_in
from installer.notices.qt import qt_notices
from installer.notices.texts import Notice, conda_packages, read, standard_texts, terms_of
from installer.tools import files_in
from installer.wheels import qt_version, third_parties

NOTICES = "THIRD-PARTY-NOTICES.txt"

_LICENCE_FILE = re.compile("^licenses/|LICEN[CS]E|COPYING|AUTHORS|NOTICE")
_RULE = "=" * 80


def write_notices(folder: Path, python: Path, site_packages: Path, debian: Iterable[str] = ()) -> None:
    """`debian` names the build machine's packages whose code ends up in the product."""
    notices = [*_of_python(python), *_of_wheels(site_packages), *qt_notices(qt_version())]
    for name in debian:
        notices.append(Notice(name, read([Path("/usr/share/doc", name, "copyright")])))
    if lacking := [notice.title for notice in notices if not notice.terms]:
        raise SystemExit(f"No licence text was found for {', '.join(lacking)}")
    paragraphs = ["Settlement includes this software, each under the terms below:"]
    paragraphs.append("\n".join(f"  {notice.title}" for notice in notices))
    for notice in notices:
        paragraphs += [f"{_RULE}\n{notice.title}\n{_RULE}", notice.terms]
    (folder / NOTICES).write_text("\n\n".join(paragraphs) + "\n", "utf-8")


def _of_python(prefix: Path) -> Iterator[Notice]:
    for package in conda_packages(prefix):
        if package.name != "pip":  # micromamba adds it unasked, and it is not shipped
            yield Notice(f"{package.name} {package.version} ({package.licence})", package.terms)


def _of_wheels(site_packages: Path) -> Iterator[Notice]:
    for wheel in third_parties(site_packages):
        if wheel.name in qt.WHEELS:
            continue
        title = f"{wheel.name} {wheel.version}"
        names = (str(path.relative_to(wheel.info)) for path in files_in(wheel.info))
        yield Notice(title, read(wheel.info / name for name in names if _LICENCE_FILE.search(name)))
        if crates := list(crates_in(wheel.info)):
            yield Notice(f"Rust crates inside {title}", terms_of(crates, standard_texts()))
