"""Where the texts of licences come from."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from installer.interpreter import host_python
from installer.project import BUILD, PINS
from installer.tools import files_in, fresh, run

_OPERATORS = {"AND", "OR", "WITH"}  # of an SPDX expression
_NOT_PLAIN_TEXT = (".docx", ".rtf")


class Notice(NamedTuple):
    title: str
    terms: str


class Part(NamedTuple):
    """Somebody else's code that is compiled into a library."""

    name: str
    licence: str  # an SPDX expression
    credit: str  # its copyright lines, or failing those its authors and repository


class CondaPackage(NamedTuple):
    name: str
    version: str
    licence: str
    terms: str


def read(paths: Iterable[Path]) -> str:
    return "\n\n".join(path.read_text("utf-8", errors="replace").strip() for path in paths)


def conda_packages(prefix: Path) -> Iterator[CondaPackage]:
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text("utf-8"))
        files = files_in(Path(package["extracted_package_dir"], "info", "licenses"))
        terms = read(path for path in files if path.suffix.lower() not in _NOT_PLAIN_TEXT)
        if package["license"] == "blessing":
            terms = "SQLite is in the public domain."
        yield CondaPackage(package["name"], package["version"], package["license"], terms)


def terms_of(parts: Iterable[Part], texts: Mapping[str, str]) -> str:
    """Each part with its credit, and then once each the licences that they name, from `texts`."""
    paragraphs = []
    licences: set[str] = set()
    for part in parts:
        paragraphs.append(f"{part.name} ({part.licence})\n{part.credit}".strip())
        licences |= set(re.findall(r"[\w.+-]+", part.licence)) - _OPERATORS
    if lacking := sorted(licences - set(texts)):
        raise SystemExit(f"No licence text was found for {', '.join(lacking)}")
    for licence in sorted(licences):
        paragraphs.append(f"--- {licence} ---\n\n{texts[licence]}")
    return "\n\n".join(paragraphs)


@cache
def standard_texts() -> dict[str, str]:
    """By SPDX identifier. Each of ScanCode's files has a header between two rules, and then the text."""
    folder = fresh(BUILD / "licence-texts")
    wanted = ("--no-deps", "--requirements", PINS / "licence-texts.txt")
    run("uv", "pip", "install", "--python", host_python(), "--target", folder, *wanted)
    texts = {}
    for path in folder.glob("licensedcode/data/licenses/*.LICENSE"):
        header, _rule, text = path.read_text("utf-8").partition("\n---\n")
        identifier = re.search(r"^spdx_license_key: (\S+)$", header, re.MULTILINE)
        if identifier and text.strip():
            texts[identifier[1]] = text.strip()
    return texts
