"""Imports each invented report under reports/, in two formats, and compares the export.

A case reads:

    === what it shows
    --- file name / sheet name     (a file with no suffix is tried in both)
    rows of cells
    >>> options, if any
    item date: point=value, ...    (all the readings that the project must then hold)
    ! words that standard error must have
    ~ words that the receipt must have
    refused
"""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.importing.files import Grid, expected, grid, readings, save, settlement


@dataclass(frozen=True)
class Case:
    name: str
    files: dict[str, dict[str, Grid]]
    options: list[str]
    outcome: list[str]

    @classmethod
    def parsed(cls, text: str) -> "Case":
        given, outcome = text.split("\n>>>")
        name, *sheets = given.split("\n--- ")
        files: dict[str, dict[str, Grid]] = defaultdict(dict)
        for sheet in sheets:
            place, rows = sheet.split("\n", 1)
            file, _slash, sheet_name = place.partition(" / ")
            files[file][sheet_name or "Sheet1"] = grid(rows)
        options, *lines = outcome.rstrip().split("\n")
        return cls(name, files, options.split(), lines)

    @property
    def suffixes(self) -> list[str]:
        """One format that keeps merged cells, and one whose merges are not read."""
        if all(name.endswith((".xlsx", ".csv")) for name in self.files):
            return [""]
        is_plain = all(list(sheets) == ["Sheet1"] for sheets in self.files.values())
        turn = zlib.crc32(self.name.encode()) % 2
        return [(".xlsx", ".xls")[turn], ".csv" if is_plain else ".ods"]


CASES = [
    Case.parsed(text)
    for path in sorted(Path(__file__).with_name("reports").glob("*.txt"))
    for text in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
]


@pytest.mark.parametrize(
    ("case", "suffix"),
    [pytest.param(case, suffix, id=case.name + suffix) for case in CASES for suffix in case.suffixes],
)
def test_report(case: Case, suffix: str, folder: Path, project: Path) -> None:
    paths = [save(folder / (name + suffix), sheets) for name, sheets in case.files.items()]

    outcome = settlement("import", project, *paths, *case.options)

    assert outcome.status == (2 if "refused" in case.outcome else 0), outcome.err
    values = [line for line in case.outcome if line != "refused" and line[0] not in "!~"]
    assert readings(project) == expected("\n".join(values)), outcome.err
    for words in (line[2:] for line in case.outcome if line.startswith("!")):
        assert words in outcome.err
    for words in (line[2:] for line in case.outcome if line.startswith("~")):
        assert words in outcome.out
