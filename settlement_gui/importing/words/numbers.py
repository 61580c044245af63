"""Numbers, as people type them."""

import math
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from settlement_gui.importing.words.dates import ISO_MOMENT
from settlement_gui.importing.words.sign_notes import redefines_brackets
from settlement_gui.importing.words.units import is_only_a_unit, unit_in
from settlement_gui.importing.words.vocabulary import folded, pattern, remembered, says

PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_NUMBER = re.compile(r"(\()?([-+±]?) ?((?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?)(-?)(?(1)\)) ?(.*)")
# Excel's guard, or a datum, as in GL-6.5m. GL-6 may be a point.
_LEAD = re.compile(r"^['★]|^(gl|el|rl)\.? ?(?=[-+±]? ?\d+(\.\d+ ?m?|(?<=[-+±]\d) ?m|(?<=[-+±]\d\d) ?m)$)")
_PRIMES = {'"': "inches", "′′": "inches", "”": "inches", "'": "ft", "′": "ft"}
_FLAGS = "*!★ "  # that a figure has passed its limit
_FOOTNOTE = re.compile(r"[\d ][¹²³⁴-⁹①-⑳]")  # which folding would make one more digit
_SPACE_IN_THOUSANDS = re.compile(r"(?<![\d.,])(\d{1,3})[ '’](?=\d{3}(?:[.,]\d+)?(?: ?[a-z]+)?$)")


class TypedNumber(NamedTuple):
    """A number under each convention; NaN where it cannot be read that way. Only "1,234" differs."""

    with_point: float
    with_comma: float
    unit: str

    @property
    def value(self) -> float:
        """With a decimal point, where it can be read both ways."""
        return self.with_comma if math.isnan(self.with_point) else self.with_point


@remembered
def typed_number(text: str) -> TypedNumber | None:
    found = _NUMBER.fullmatch(_SPACE_IN_THOUSANDS.sub(r"\1", _LEAD.sub("", folded(text))))
    if not found or _FOOTNOTE.search(text) or "_" in text:  # which may be a slip for a minus
        return None
    bracket, sign, digits, trailing_minus, rest = found.groups()
    factor = -1 if bracket or trailing_minus or sign == "-" else 1
    rest = _PRIMES.get(rest) or pattern("flagged_number").sub("", rest)
    if rest == "(t)":  # tension, or tonnes
        return None
    if rest and not is_only_a_unit(rest):
        return _tilt(factor, rest) if digits == "1" and not bracket else None
    with_point = factor * _parsed(digits, ".", ",")
    with_comma = factor * _parsed(digits, ",", ".")
    number = TypedNumber(with_point, with_comma, unit_in(rest))
    return None if math.isnan(number.value) else number


@remembered
def may_be_number(text: str) -> bool:
    return typed_number(text) is not None or arrowed_number(text) is not None


def arrowed_number(text: str) -> float | None:
    """A figure whose direction stands beside it, as in ↓5.2 or "5.2 mm down". Up is positive."""
    found = pattern("arrowed").fullmatch(folded(text).rstrip(_FLAGS))
    if not found:
        return None
    return float(found["size"]) * (-1 if says("down", found["before"] or found["after"], "direction") else 1)


def _tilt(factor: int, after_one: str) -> TypedNumber | None:
    """1/500 is 2 mm/m."""
    ratio = pattern("one_in").fullmatch(after_one)
    if not ratio:
        return None
    tilt = factor * 1000 / int(ratio[1])
    return TypedNumber(tilt, tilt, "mm/m")


def _parsed(digits: str, decimal: str, grouping: str) -> float:
    whole = rf"(\d*|[1-9]\d{{0,2}}(\{grouping}\d{{3}})+)"
    if not re.fullmatch(rf"{whole}(\{decimal}\d*)?(e[-+]?\d+)?", digits):
        return math.nan
    return float(digits.replace(grouping, "").replace(decimal, "."))


def numbers_among(texts: Iterable[str]) -> dict[str, float]:
    """Those that are numbers. The others show what "1,234" means, as kN does; otherwise it is left unread."""
    plain: list[str] = []
    typed: dict[str, TypedNumber] = {}
    words: list[str] = []
    for text in texts:
        if PLAIN_NUMBER.fullmatch(text):
            plain.append(text)
        elif ISO_MOMENT.fullmatch(text):
            continue
        elif number := typed_number(text):
            typed[text] = number
        else:
            words.append(text)
    bracketed = [text for text in typed if folded(text).lstrip("'").startswith("(")]
    if bracketed and any(map(redefines_brackets, words)):
        for text in bracketed:
            del typed[text]
    has_commas = any(math.isnan(number.with_point) for number in typed.values())
    every = chain(typed.values(), filter(None, map(typed_number, plain)))
    has_points = any(math.isnan(number.with_comma) for number in every)
    if has_commas and not has_points:  # so 1.234 is over a thousand
        typed |= {text: number for text in plain if (number := typed_number(text))}
    values = dict(zip(plain, map(float, plain), strict=True))
    for text, number in typed.items():
        if not abs(number.with_point - number.with_comma) > 0:
            values[text] = number.value
        elif has_commas and not has_points:
            values[text] = number.with_comma
        elif "." in text or (not has_commas and (has_points or any(map(_is_of_loads, [text, *words])))):
            values[text] = number.with_point
    return values


def _is_of_loads(text: str) -> bool:
    return unit_in(text) in ("kN", "kPa", "psf", "lbf", "kgf", "kip")
