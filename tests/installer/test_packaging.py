"""The build's own guards. The packages themselves are tried by the checks in docs/installing.md."""

import json
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer import qt
from installer.notices.crates import crates_in
from installer.notices.qt import own_licences_in, parts_in
from installer.notices.texts import Part, terms_of
from installer.project import PINS, ROOT
from installer.trial import claims
from installer.wheels import REQUIREMENTS, pinned, qt_version
from installer.windows.user_path import edited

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
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
CRATE = {"name": "linked", "version": "1.0", "purl": "pkg:cargo/x", "licenses": [{"expression": "MIT"}]}


def crates_listed(info, *components):
    (info / "sboms").mkdir()
    (info / "sboms" / "bill.json").write_text(json.dumps({"components": components}))
    return list(crates_in(info))


@pytest.mark.parametrize("requirement", list(map(Requirement, DEPENDENCIES)), ids=str)
def test_every_dependency_has_a_pin_that_it_allows(requirement):
    assert pinned(REQUIREMENTS)[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.parametrize("pins", sorted(PINS.iterdir()), ids=lambda path: path.name)
def test_a_file_of_pins_holds_only_names_and_exact_versions(pins):
    lines = [line for line in pins.read_text("utf-8").splitlines() if not line.startswith("#")]
    assert lines == [f"{name}=={version}" for name, version in pinned(pins).items()]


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
    tool = CRATE | {"name": "tool", "scope": "excluded"}
    assert crates_listed(tmp_path, CRATE | {"author": "A"}, tool) == [Part("linked 1.0", "MIT", "A")]


def test_a_crate_with_no_author_is_credited_by_its_repository(tmp_path):
    links = [{"type": "documentation", "url": "manual"}, {"type": "vcs", "url": "repository"}]
    (crate,) = crates_listed(tmp_path, CRATE | {"externalReferences": links})
    assert crate.credit == "repository"


@pytest.mark.parametrize("path", ["", r"C:\Tools", r"%USERPROFILE%\工具;;C:\Tools\;"])
def test_uninstalling_leaves_the_path_as_it_was(path):
    installed = edited(path, r"C:\Settlement", is_wanted=True)
    assert edited(installed, r"C:\Settlement", is_wanted=False) == path


def test_the_path_holds_the_folder_once_however_it_was_spelled():
    assert edited(r"c:\settlement\;C:\Tools", r"C:\Settlement", is_wanted=True) == r"C:\Tools;C:\Settlement"


def test_a_claim_that_failed_on_the_computer_under_trial_fails_the_check(monkeypatch, capsys):
    monkeypatch.setattr(claims, "_failures", [])
    claims.expect("the readings are kept", 5, 8)
    printed_there = capsys.readouterr().out
    monkeypatch.setattr(claims, "_failures", [])
    claims.relay(printed_there)
    with pytest.raises(SystemExit, match="the readings are kept"):
        claims.conclude()
