"""The build's own guards. The packages themselves are tried by `python -m installer.wine.check`."""

import json
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer import qt
from installer.notices.crates import crates_in
from installer.notices.qt import own_licences_in, parts_in
from installer.notices.texts import Part, terms_of
from installer.project import ROOT
from installer.wheels import REQUIREMENTS, pinned, qt_version

BILL = """
PackageName: Core
PackageLicenseConcluded: LGPL-3.0-only

PackageName: Core_Attribution_hash
PackageLicenseConcluded: MIT OR LicenseRef-Own
PackageCopyrightText: <text>Copyright A
Copyright B</text>
PackageComment: <text>
    Name: A hash
</text>

PackageName: Test_Attribution_runner
PackageLicenseConcluded: MIT

LicenseID: LicenseRef-Own
ExtractedText: <text>Do as
you like.</text>
"""


def test_every_dependency_has_a_pin_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = pinned(REQUIREMENTS)
    for requirement in map(Requirement, project["dependencies"]):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_pinned_qt_supports_windows_10():
    assert qt.series_of(qt_version()) <= (6, 12)


@pytest.mark.parametrize("version", ["6.13.0", "7.0.0"])
def test_a_later_qt_is_refused(version):
    with pytest.raises(SystemExit, match="Windows 10"):
        qt.require_windows_10(version)


def test_qt_modules_are_found_where_they_are_imported_late(tmp_path):
    (tmp_path / "late.py").write_text("def run():\n    from PySide6.QtPrintSupport import QPrinter\n")
    assert qt.modules_imported_in(tmp_path) == {"QtPrintSupport"}


def test_qts_bill_gives_the_borrowed_parts_that_are_shipped():
    assert list(parts_in(BILL)) == [Part("A hash", "MIT OR LicenseRef-Own", "Copyright A\nCopyright B")]


def test_qts_bill_gives_its_own_licences():
    assert own_licences_in(BILL) == {"LicenseRef-Own": "Do as\nyou like."}


def test_a_licence_with_no_text_stops_the_build():
    with pytest.raises(SystemExit, match=r"for LicenseRef-Own$"):
        terms_of(parts_in(BILL), {"MIT": "Permission is granted."})


def test_crates_that_only_serve_the_build_are_left_out(tmp_path):
    crate = {"version": "1.0", "purl": "pkg:cargo/x", "licenses": [{"expression": "MIT"}], "author": "A"}
    components = [crate | {"name": "linked"}, crate | {"name": "tool", "scope": "excluded"}]
    (tmp_path / "sboms").mkdir()
    (tmp_path / "sboms" / "bill.json").write_text(json.dumps({"components": components}))
    assert list(crates_in(tmp_path)) == [Part("linked 1.0", "MIT", "A")]
