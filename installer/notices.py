"""Gathers the licence of everything that is shipped into one text file."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from installer.tools import files_in
from installer.wheels import third_parties

NOTICES = "THIRD-PARTY-NOTICES.txt"

_QT_WHEELS = ("pyside6_essentials", "shiboken6")
_QT_TERMS = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors. Settlement uses them,
unmodified, under the GNU Lesser General Public License version 3, which follows with the GNU General
Public License that it extends. They are separate shared libraries in the folders PySide6 and shiboken6
under site-packages, where you may replace them with compatible builds of your own.

Their source code: https://download.qt.io/official_releases/
The third-party code inside Qt: https://doc.qt.io/qt-6/licenses-used-in-qt.html"""

Notice = tuple[str, str]  # a title and its terms


def write_notices(folder: Path, python: Path, site_packages: Path, debian: Iterable[str] = ()) -> None:
    """`debian` names the build machine's packages whose code ends up in the product."""
    notices = [
        *_of_conda_packages(python),
        *_of_wheels(site_packages),
        *((name, _read([Path("/usr/share/doc", name, "copyright")])) for name in debian),
    ]
    if lacking := [title for title, terms in notices if not terms]:
        raise SystemExit(f"No licence text was found for {', '.join(lacking)}")
    contents = "\n".join(f"  {title}" for title, _ in notices)
    sections = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{terms}" for title, terms in notices)
    text = "\n\n".join(
        ["Settlement includes this software, each under the terms below:", contents, *sections]
    )
    (folder / NOTICES).write_text(text + "\n", "utf-8")


def _of_conda_packages(prefix: Path) -> Iterator[Notice]:
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text("utf-8"))
        if package["name"] == "pip":  # micromamba adds it unasked, and it is not shipped
            continue
        texts = files_in(Path(package["extracted_package_dir"], "info", "licenses"))
        terms = _read(each for each in texts if each.suffix.lower() not in (".docx", ".rtf"))
        if package["license"] == "blessing":
            terms = "SQLite is in the public domain."
        yield f"{package['name']} {package['version']} ({package['license']})", terms


def _of_wheels(site_packages: Path) -> Iterator[Notice]:
    qt_titles = []
    for wheel in third_parties(site_packages):
        name, title = wheel.name.lower().replace("-", "_"), f"{wheel.name} {wheel.version}"
        if name in _QT_WHEELS:  # these carry the text of the commercial licence alone
            qt_titles.append(title)
        else:
            files = files_in(site_packages / f"{name}-{wheel.version}.dist-info")
            yield title, _read(each for each in files if re.search("LICEN[CS]E|COPYING|AUTHORS", each.name))
    licences = _read(Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3"))
    yield f"Qt, {', '.join(qt_titles)} (LGPL-3.0)", f"{_QT_TERMS}\n\n{licences}"


def _read(paths: Iterable[Path]) -> str:
    return "\n\n".join(each.read_text("utf-8", errors="replace").strip() for each in paths)
