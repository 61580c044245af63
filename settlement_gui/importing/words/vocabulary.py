"""Loads the vocabulary, and tries its patterns on text."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

WORDS: dict[str, Any] = {
    group: entries
    for file in (files("settlement_gui.resources") / "vocabulary").iterdir()
    for group, entries in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
WIDE_GAP = re.compile(r"(?<=\S\S)(?:\s{3,}|\u3000+)(?=\S\S)")  # between two matters on one line
DASHES = dict.fromkeys(map(ord, "−–—―‐‑﹣"), "-")
_FOLDING = str.maketrans(WORDS["traditional"] + "_", WORDS["simplified"] + " ") | DASHES
_MORE_FOLDING = str.maketrans(WORDS["more_traditional"], WORDS["more_simplified"])
_CAMEL_HUMP = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|(?<=[Δ△])(?=[A-Za-z]{3})"
)  # in EarthPressure, and not in kPa
_SPACE_BESIDE_CHINESE = re.compile(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7fδ△]) ")

# One firm's reports say the same things every day, so each text is interpreted once.
remembered = lru_cache(maxsize=50_000)


@remembered
def folded(text: str) -> str:
    """Lower case, half-width and simplified, with single spaces and none beside Chinese."""
    return folded_as_stored(text).translate(_MORE_FOLDING)


def folded_as_stored(text: str) -> str:
    """As projects know a form's words, which must not change."""
    plain = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", text)).lower().translate(_FOLDING)
    return _SPACE_BESIDE_CHINESE.sub("", " ".join(plain.split()))


@cache
def pattern(name: str, group: str = "words") -> re.Pattern[str]:
    return re.compile(WORDS[group][name])


@remembered
def says(name: str, text: str, group: str = "words") -> bool:
    return pattern(name, group).search(folded(text)) is not None


def mentions(text: str, *terms: str) -> bool:
    """Whether it has any of these terms of a heading."""
    return any(says(term, text, "term") for term in terms)


@remembered
def first_said(group: str, text: str) -> str | None:
    """The first entry of a group that the text contains."""
    words = folded(text)
    return next((name for name in WORDS[group] if pattern(name, group).search(words)), None)
