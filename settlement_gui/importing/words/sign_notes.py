"""Reads a note such as "+ is heave, - is settlement"."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import TypeVar

from settlement_gui.importing.words.vocabulary import WORDS, first_said, folded, pattern, remembered

Meaning = TypeVar("Meaning")
Signs = dict[str, int]  # by direction: {"up": 1, "down": -1}


@remembered
def signs_in(note: str) -> Signs:
    words = pattern("aside", "sign").sub("", folded(note))
    if not first_said("direction", words):
        return {}
    marks = {pattern("positive", "sign"): 1, pattern("negative", "sign"): -1}
    symbols = {pattern("plus", "sign"): 1, pattern("minus", "sign"): -1}
    if all(symbol.search(words) for symbol in symbols) or pattern("explained_symbol", "sign").search(words):
        marks |= symbols
    directions = {pattern(way, "direction"): way for way in WORDS["direction"]}
    found: Signs = {}
    for clause in pattern("clause_end", "sign").split(words):
        signs = _in_order(marks, clause)
        ways = _in_order(directions, clause) if signs else []
        if len(ways) >= len(signs):
            # In "settlement: positive is up" the first direction is only the subject.
            found.update(zip(reversed(ways), reversed(signs), strict=False))
    return found


def _in_order(meanings: Mapping[re.Pattern[str], Meaning], clause: str) -> list[Meaning]:
    """What the clause says, from left to right. "Positive (+)" says one thing."""
    said = {found.start(): meaning for words, meaning in meanings.items() for found in words.finditer(clause)}
    return [meaning for meaning, _repeats in groupby(said[start] for start in sorted(said))]
