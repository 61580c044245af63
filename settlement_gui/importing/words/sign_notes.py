"""Reads a note such as "+ is heave, - is settlement"."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TypeVar

from settlement_gui.domain.items import Direction, Item
from settlement_gui.importing.words.items import Items, items_in
from settlement_gui.importing.words.vocabulary import WORDS, first_said, folded, pattern, remembered, says

Meaning = TypeVar("Meaning")
Signs = dict[str, int]  # by direction: {"up": 1, "down": -1}
UNCLEAR = 0  # the sign of a direction that a note speaks of and does not settle
POSITIVE_AND_NEGATIVE = {
    Direction.UP: ("up", "down"),
    Direction.INTO_PIT: ("inward", "outward"),
    Direction.COMPRESSION: ("compression", "tension"),
    Direction.TENSION: ("tension", "compression"),
    Direction.OPENING: ("opening", "closing"),
}
_OPPOSITES = (("up", "down"), ("inward", "outward"))


@remembered
def signs_in(note: str, item: Item | None = None) -> Signs:
    """What it says of the item by name, else of any like it."""
    clauses = list(_clauses(note))
    own = [said for subjects, said in clauses if item in subjects]
    is_water = item is Item.WATER_LEVEL
    alike = [said for subjects, said in clauses if not item or is_water or Item.WATER_LEVEL not in subjects]
    said = {pair for pairs in own or alike for pair in pairs}
    signs = dict(sorted(said))
    for way, opposite in _OPPOSITES if item else ():
        senses = {sign if named == way else -sign for named, sign in said if named in (way, opposite)}
        if len(senses) > 1:
            signs |= {way: UNCLEAR, opposite: UNCLEAR}
    return signs


def sign_for(item: Item, signs: Signs) -> int:
    """What they give to the item's positive direction, or 0 if they do not say."""
    positive, negative = POSITIVE_AND_NEGATIVE[item.direction]
    return signs.get(positive) or -signs.get(negative, 0)


def redefines_brackets(text: str) -> bool:
    """Whether it says that a figure in brackets is anything but negative."""
    if not says("brackets", text, "sign"):
        return False
    sentences = pattern("sentence_end", "sign").split(folded(text))
    clauses = (clause for sentence in sentences for clause in pattern("clause_end", "sign").split(sentence))
    return any(
        says("brackets", part, "sign") and not says("negative_brackets", part, "sign") for part in clauses
    )


@remembered
def explains_a_sign(text: str) -> bool:
    """That negative figures stand in brackets says nothing of which way they run."""
    is_of_brackets = says("negative_brackets", text, "sign") and not first_said("direction", text)
    return says("explanation", text, "sign") and not is_of_brackets


def _clauses(note: str) -> Iterator[tuple[Items, list[tuple[str, int]]]]:
    """Those that give a sign to a direction, each with the items that it speaks of."""
    words = pattern("aside", "sign").sub("", folded(note))
    if not first_said("direction", words):
        return
    marks = {pattern("positive", "sign"): 1, pattern("negative", "sign"): -1}
    symbols = {pattern("plus", "sign"): 1, pattern("minus", "sign"): -1}
    if all(symbol.search(words) for symbol in symbols) or pattern("explained_symbol", "sign").search(words):
        marks |= symbols
    directions = {pattern(way, "direction"): way for way in WORDS["direction"]}
    for sentence in pattern("sentence_end", "sign").split(words):
        subjects: Items = ()
        for clause in pattern("clause_end", "sign").split(sentence):
            has_left_water = Item.WATER_LEVEL in subjects and says("plain_settlement", clause)
            subjects = items_in(clause) or (() if has_left_water else subjects)
            signs = [] if says("remark", clause, "sign") else _in_order(marks, clause)
            is_by_brackets = redefines_brackets(clause) and not says("other_figures", clause, "sign")
            ways = _in_order(directions, clause) if signs or is_by_brackets else []
            _before, *negated = pattern("negation", "sign").split(clause, maxsplit=1)
            is_negated = any(_in_order(marks, rest) or _in_order(directions, rest) for rest in negated)
            is_of_both = len(signs) == 1 and {"inward", "outward"} <= set(ways)
            if ways and (is_by_brackets or is_negated or is_of_both):
                yield subjects, [(way, UNCLEAR) for way in ways]
            elif signs and len(ways) >= len(signs):
                # In "settlement: positive is up" the first direction is only the subject.
                yield subjects, list(zip(reversed(ways), reversed(signs), strict=False))


def _in_order(meanings: Mapping[re.Pattern[str], Meaning], clause: str) -> list[Meaning]:
    """What the clause says, from left to right. "Positive (+)" says one thing."""
    said = {found.start(): meaning for words, meaning in meanings.items() for found in words.finditer(clause)}
    return [meaning for meaning, _repeats in groupby(said[start] for start in sorted(said))]
