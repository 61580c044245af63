"""The notices of Qt and of the code inside it, which the PySide6 wheels' own bills leave out."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from installer.interpreter import fetch
from installer.notices.texts import Notice, Part, conda_packages, read, standard_texts, terms_of
from installer.project import BUILD, PINS
from installer.qt import series_of
from installer.wheels import pinned

_PINS = PINS / "qt-notices.txt"
_QT_PACKAGE = "qt6-main"
_REPOSITORIES = ("qtbase", "qtsvg")  # all that is shipped comes from these
_NEVER_SHIPPED = ("Test", "Platform")  # Qt Test, and the scripts that build Qt

_TERMS = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors. Settlement uses them,
unmodified, under the GNU Lesser General Public License version 3, which follows with the GNU General
Public License that it extends. They are separate shared libraries in the folders PySide6 and shiboken6
under site-packages, where you may replace them with compatible builds of your own.

Qt's source code: https://download.qt.io/archive/qt/{series}/{version}/
PySide6's and Shiboken6's: https://download.qt.io/official_releases/QtForPython/pyside6/PySide6-{version}-src/
Qt's own list of the third-party code inside it: https://doc.qt.io/qt-{series}/licenses-used-in-qt.html"""
_ABOUT_THE_PARTS = """\
This list is from the bill of materials of Qt {version}, and includes parts that only some systems use.
Portions of this software are copyright The FreeType Project (www.freetype.org). All rights reserved.
This software is based in part on the work of the Independent JPEG Group."""
# The bill is of a build for Linux, with the system's PCRE2. These are credited as in Qt's attributions.
_NOT_IN_THE_BILL = (
    Part("D3D12 Memory Allocator", "MIT", "Copyright (c) 2019-2022 Advanced Micro Devices, Inc."),
    Part("Wintab API", "LicenseRef-Lcs-Telegraphics", "Copyright 1991-1998 by LCS/Telegraphics."),
    Part("PCRE2's just-in-time compiler", "BSD-2-Clause", "Copyright Zoltan Herczeg"),
)


def qt_notices(version: str) -> Iterator[Notice]:
    listed_version = pinned(_PINS)[_QT_PACKAGE]
    if series_of(listed_version) != series_of(version):
        raise SystemExit(f"{_PINS} describes Qt {listed_version}, but {version} is shipped.")
    series = ".".join(map(str, series_of(version)))
    terms = _TERMS.format(series=series, version=version)
    licences = read(Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3"))
    yield Notice(f"Qt, PySide6 and Shiboken6 {version} (LGPL-3.0)", f"{terms}\n\n{licences}")

    bill = read(
        _fetched(_QT_PACKAGE) / f"lib/qt6/sbom/{name}-{listed_version}.spdx" for name in _REPOSITORIES
    )
    parts = dict.fromkeys([*parts_in(bill), *_NOT_IN_THE_BILL])
    about = _ABOUT_THE_PARTS.format(version=listed_version)
    texts = standard_texts() | own_licences_in(bill)
    yield Notice("Third-party code inside Qt", f"{about}\n\n{terms_of(parts, texts)}")

    for name in pinned(_PINS):
        if name != _QT_PACKAGE:
            (package,) = conda_packages(_fetched(name))
            in_full = read(_fetched(name).glob("share/doc/*/LICENCE.md"))  # PCRE2's own only points here
            yield Notice(f"{name}, with Qt", in_full or package.terms)


@cache
def _fetched(name: str) -> Path:
    """One at a time, since they need not agree with each other."""
    return fetch("linux-64", BUILD / "qt-notices" / name, f"{name}=={pinned(_PINS)[name]}")


def parts_in(bill: str) -> Iterator[Part]:
    """`bill` is SPDX in its tag-value form, where Qt names each borrowed part MODULE_Attribution_ID."""
    for entry in bill.split("\nPackageName: ")[1:]:
        package = entry.partition("\n")[0]
        if "_Attribution_" in package and not package.startswith(_NEVER_SHIPPED):
            licence = _value_of("PackageLicenseConcluded", entry)
            yield Part(_value_of("    Name", entry), licence, _value_of("PackageCopyrightText", entry))


def own_licences_in(bill: str) -> dict[str, str]:
    """The texts of the licences that SPDX has no identifier for."""
    entries = bill.split("\nLicenseID: ")[1:]
    return {entry.partition("\n")[0]: _value_of("ExtractedText", entry) for entry in entries}


def _value_of(tag: str, entry: str) -> str:
    """A value is the rest of its line, or runs over several between <text> and </text>."""
    found = re.search(rf"^{tag}: (?:<text>(.*?)</text>|([^\n]*))", entry, re.MULTILINE | re.DOTALL)
    if not found:
        raise SystemExit(f"Qt's bill of materials has no {tag.strip()} for {entry.splitlines()[0]}")
    return (found[1] or found[2]).strip()
