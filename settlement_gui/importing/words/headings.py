"""A heading as a period, a quantity and qualifiers, and what these claim that its column holds."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from settlement_gui.importing.words.items import motions_in, without_item_words
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import (
    GAUGE_UNITS,
    RATE_UNITS,
    column_unit,
    kind_of,
    without_unit,
)
from settlement_gui.importing.words.vocabulary import WORDS, folded, mentions, pattern, remembered, says

PLAIN = 6  # the points of a claim that leaves no doubt
DEFINITE = 4  # a heading that claims less for every role says only that it holds a value
_LONGEST_HEADING = 80
_LONGEST_TERM = 12
_NONE = "none"

# Where a heading has several, the first of these holds: "previous total" is a total, and "rate of change" a rate.
_PERIODS = ("whole", "step", "previous", "window", "stage", "initial", "this", "now")
_QUANTITIES = (
    *("limit", "design", "rate", "mouth", "total", "change", "variation"),
    *("level", "water_depth", "movement", "measure", "reading", "value"),
)
_SINCE = {"previous": "step", "initial": "whole"}
_MONITORED = ("movement", "measure", "water_depth")
_VAGUE = (_NONE, "value", "reading", "movement", "measure", "variation")  # a heading above may say more
_DOUBTS = {"foreign": 5, "sideways": 5, "derived": 9}  # the points that each qualifier takes from every claim
_RANKS = {"greater": 2, "lesser": -2, "unworded": -2}  # these count only between columns that claim one role

_FOR_CURRENT = 2
_QUALIFIERS = frozenset({*_DOUBTS, "greater"})

_WITHOUT_UNITS = (Role.TIME, Role.POINT)  # "This time (mm)" and "Target (m)" are no keys
_BRACKETED = re.compile(r"\((.*?)\)")
_BARE_NAME = re.compile(r"[A-Z]{1,3}[ -]?\d{1,3}")
_TERM = re.compile("|".join(f"(?P<{term}>{words})" for term, words in WORDS["term"].items()))


class Heading(Struct, frozen=True, dict=True):
    text: str = ""
    key: Role | None = None  # for one that says what a row is, or that the user has marked
    period: str = _NONE
    quantity: str = _NONE
    qualifiers: frozenset[str] = frozenset()
    unit: str = ""
    is_of_rates: bool = False  # which a limit may be

    @property
    def is_worded(self) -> bool:
        """Whether it says anything of a period or a quantity."""
        return (self.period, self.quantity) != (_NONE, _NONE)

    @property
    def is_set_aside(self) -> bool:
        """Of something else, such as a temperature or a maximum."""
        return not self.qualifiers.isdisjoint({"foreign", "derived"}) or self.unit in GAUGE_UNITS

    @cached_property
    def role(self) -> Role | None:
        """The likeliest by the words alone. It serves to find a table, whose figures then have their say."""
        if self.key:
            return self.key
        if self.is_set_aside:
            return Role.OTHER
        if not self.is_worded:
            return None
        if self.quantity in ("limit", "design"):
            return Role.LIMIT_RATE if self.is_of_rates else Role.LIMIT_TOTAL
        if self.quantity == "rate" or self.unit in RATE_UNITS:
            return Role.RATE
        if self.quantity == "mouth":
            return Role.MOUTH
        claims = self._worded_claims(is_total=True) or self._worded_claims(is_total=False)
        likeliest = max(claims, key=claims.__getitem__, default=Role.VALUE)
        is_of_a_measure = self.quantity in _MONITORED and likeliest is Role.LEVEL
        return Role.VALUE if is_of_a_measure or claims.get(likeliest, 0) < DEFINITE else likeliest

    def claims(self, is_total: bool) -> dict[Role, float]:
        """The points that its words give to each role, for an item of totals or one that is stored as read."""
        if self.key is Role.LEVEL and is_total:  # marked "level or reading", so it may be either
            return {Role.LEVEL: PLAIN, Role.TOTAL: PLAIN / 2}
        if self.key:
            return {self.key: 2 * PLAIN}
        if self.role in (Role.LIMIT_TOTAL, Role.LIMIT_RATE, Role.RATE, Role.MOUTH):
            return {self.role: PLAIN}
        if self.unit in GAUGE_UNITS or (self.is_set_aside and not self.is_worded):
            return {}
        doubt = sum(_DOUBTS.get(qualifier, 0) for qualifier in self.qualifiers)
        return {role: points - doubt for role, points in self._worded_claims(is_total).items()}

    @property
    def rank(self) -> float:
        """Points for or against it, beside another column that claims the same role."""
        is_a_depth = self.quantity == "water_depth"
        qualifiers = self.qualifiers | {"lesser"} if is_a_depth else self.qualifiers
        is_current = self.period in ("this", "now") and self.quantity == "measure"
        return sum(_RANKS.get(qualifier, 0) for qualifier in qualifiers) + _FOR_CURRENT * is_current

    def _worded_claims(self, is_total: bool) -> Mapping[Role, float]:
        table = WORDS["claims"]["of_totals" if is_total else "as_read"]
        entries = [f"{self.period} {self.quantity}", f"{self.period} any", f"any {self.quantity}"]
        if self.quantity == "total":  # which outranks its period: a "daily total" is no change
            entries.remove(f"{self.period} any")
        found: dict[str, float] = next((table[entry] for entry in entries if entry in table), {})
        return {Role(role): points for role, points in found.items()}


@remembered
def heading_of(text: str) -> Heading:
    words = without_unit(text)
    unit = column_unit(text)
    if len(words) > _LONGEST_HEADING:
        return Heading(text, unit=unit)
    key = _key_in(words)
    if key and not (key in _WITHOUT_UNITS and kind_of(unit)):
        return Heading(text, key, unit=unit)
    first, _space, rest = words.partition(" ")
    terms = _terms(words) or (_terms(rest) if has_digit(first) else [])  # which may follow a point's name
    if _BARE_NAME.fullmatch(text):  # the letters of CM 1 or RL-1 are no unit and no level
        return Heading(text, qualifiers=_QUALIFIERS.intersection(terms))
    bracketed = _BRACKETED.findall(folded(text))
    if set(terms).isdisjoint((*_PERIODS, *_QUANTITIES)):
        terms += [term for term in _terms(" ".join(bracketed)) if term not in _QUALIFIERS]
    else:  # as in "Settlement (total)"
        brief = (without_unit(part) for part in bracketed if len(part) <= _LONGEST_TERM)
        terms += [term for part in brief if _TERM.fullmatch(part) for term in _terms(part)]
    periods = [term for term in terms if term in _PERIODS]
    quantities = [term for term in terms if term in _QUANTITIES]
    if not quantities and kind_of(unit) == "mm" and motions_in(text):
        quantities = ["movement"]
    if quantities == ["change"] and not periods and _has_unknown_word(words):
        quantities = ["variation"]  # the word may say since when
    if _compares(terms):
        periods = [_SINCE.get(period, period) for period in periods]
    qualifiers = set(terms) & _QUALIFIERS
    if _names_what_is_monitored_last(terms):
        qualifiers.discard("foreign")
    if says("lesser_heading", text):
        qualifiers.add("lesser")
    if is_foreseen(text):
        qualifiers.add("derived")
    return Heading(
        text,
        period=min(periods, key=_PERIODS.index, default=_NONE),
        quantity=min(quantities, key=_QUANTITIES.index, default=_NONE),
        qualifiers=frozenset(qualifiers),
        unit=unit,
        is_of_rates="rate" in quantities or bool({"step", "this"} & set(periods)) or unit in RATE_UNITS,
    )


@remembered
def role_of(text: str) -> Role | None:
    return heading_of(text).role


@remembered
def is_foreseen(text: str) -> bool:
    """Whether it, or its brackets, say that figures were forecast or estimated."""
    return any(says("not_observed", part) for part in (text, *_BRACKETED.findall(folded(text))))


def _key_in(words: str) -> Role | None:
    """A heading in two languages is a key if each half is."""

    def key_of(part: str) -> Role | None:
        return next((Role(name) for name in WORDS["key"] if pattern(name, "key").search(part)), None)

    chinese = "".join(pattern("chinese").findall(words))
    other = pattern("chinese").sub("", words).strip(" /")
    if chinese and other and key_of(chinese) and key_of(other):
        return key_of(chinese)
    return key_of(words)


def _terms(words: str) -> list[str]:
    return [found.lastgroup for found in _TERM.finditer(words) if found.lastgroup]


def _has_unknown_word(words: str) -> bool:
    return re.search(r"[a-z]{3}", without_item_words(_TERM.sub(" ", words))) is not None


def _compares(terms: Sequence[str]) -> bool:
    """ "Difference, previous" is from the previous survey, where "previous difference" is that survey's own."""
    words = [term for term in terms if term in _PERIODS or term in _QUANTITIES]
    return "total" not in words and words[:2] in (["change", "previous"], ["change", "initial"])


def _names_what_is_monitored_last(terms: Sequence[str]) -> bool:
    """The last noun is the subject: "excavation settlement" is a settlement, and "settlement date" is not."""
    nouns = [term for term in terms if term in _MONITORED or term == "foreign"]
    return bool(nouns) and nouns[-1] != "foreign"


@remembered
def stacked(texts: tuple[str, ...]) -> Heading:
    """The heading that these make from the top down. The lowest holds, and those above fill what it leaves open."""
    headings = [heading_of(text) for text in texts]
    unit = next((heading.unit for heading in reversed(headings) if heading.unit), "")
    telling = [heading for heading in headings if heading.role or "sideways" in heading.qualifiers]
    if len(telling) > 1 and telling[-1].key is Role.UNIT:  # it labels a row of units
        telling.pop()
    found = telling.pop() if telling else Heading()
    for above in reversed(telling):
        found = _under(above, found)
    if not found.role and kind_of(unit) in ("kN", "kPa"):  # a force, whatever it is called
        found = replace(found, quantity="measure", qualifiers=frozenset({"unworded"}))
    if any(says("lesser_heading", text) for text in texts):
        found = replace(found, qualifiers=found.qualifiers | {"lesser"})
    return replace(found, text=" ".join(texts), unit=unit)


def _under(above: Heading, below: Heading) -> Heading:
    if below.key is Role.TIME and mentions(above.text, "previous", "initial", "derived"):
        return replace(below, key=Role.OTHER)
    if below.key or above.key or below.is_set_aside:
        return below
    is_earlier = above.period in ("previous", "initial") and below.period == _NONE
    is_open = below.quantity in _VAGUE and above.quantity != _NONE and below.period != "step"
    quantity = below.quantity
    if above.quantity in ("limit", "design"):
        quantity = above.quantity
    elif is_open:
        quantity = min({above.quantity, below.quantity} - {_NONE}, key=_QUANTITIES.index)
    passed_down = above.qualifiers - {"foreign"} if below.quantity != _NONE else above.qualifiers
    return replace(
        below,
        period=above.period if is_earlier or below.period == _NONE else below.period,
        quantity=quantity,
        qualifiers=below.qualifiers | passed_down,
        is_of_rates=below.is_of_rates or above.is_of_rates or below.quantity == "change",
    )
