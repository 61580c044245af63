"""Numbers and names, as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from settlement_gui.importing.vocabulary import DASHES, folded, pattern, remembered, unit_in, without_unit

_NUMBER = re.compile(r"(\()?([-+±]?) ?((?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?)(-?)(?(1)\)) ?(.*)")
_CODE = re.compile(r"(?<![A-Za-z\d])[A-Za-z][A-Za-z-]*\d+(?:[-.]\d+)*[A-Za-z]?(?![A-Za-z\d])|\d+-\d+")
_HALF_WIDTH = {
    code: code - 0xFEE0
    for code in range(0xFF01, 0xFF5F)
    if chr(code - 0xFEE0).isalnum() or code in (0xFF0D, 0xFF0E)
}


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
    found = _NUMBER.fullmatch(folded(text).lstrip("'"))
    if not found:
        return None
    bracket, sign, digits, trailing_minus, rest = found.groups()
    rest = pattern("flagged_number").sub("", rest)
    if rest and (not unit_in(rest) or without_unit(rest)):
        if digits != "1" or bracket or not (ratio := pattern("one_in").fullmatch(rest)):
            return None
        tilt = (-1000 if sign == "-" else 1000) / int(ratio[1])
        return TypedNumber(tilt, tilt, "mm/m")
    factor = -1 if bracket or trailing_minus or sign == "-" else 1
    number = TypedNumber(
        factor * _parsed(digits, ".", ","), factor * _parsed(digits, ",", "."), unit_in(rest)
    )
    return None if math.isnan(number.value) else number


def numbers_among(texts: Iterable[str]) -> dict[str, float]:
    """Those that are numbers. The others show what "1,234" means; where they do not, it is left unread."""
    typed = {text: number for text in texts if (number := typed_number(text))}
    has_commas = any(math.isnan(number.with_point) for number in typed.values())
    has_points = any(math.isnan(number.with_comma) for number in typed.values())
    values = {}
    for text, number in typed.items():
        if not abs(number.with_point - number.with_comma) > 0:
            values[text] = number.value
        elif has_commas and not has_points:
            values[text] = number.with_comma
        elif "." in text or (has_points and not has_commas):
            values[text] = number.with_point
    return values


def _parsed(digits: str, decimal: str, grouping: str) -> float:
    whole = rf"(\d*|[1-9]\d{{0,2}}(\{grouping}\d{{3}})+)"
    if not re.fullmatch(rf"{whole}(\{decimal}\d*)?(e[-+]?\d+)?", digits):
        return math.nan
    return float(digits.replace(grouping, "").replace(decimal, "."))


@remembered
def clean_name(cell: str | float) -> str:
    """A name without stray spaces, full-width letters, or the apostrophe that guards it in a CSV file."""
    if not isinstance(cell, str):
        return f"{cell:.10g}"
    name = unicodedata.normalize("NFC", cell).translate(_HALF_WIDTH | DASHES)
    name = " ".join("".join(c for c in name if c in " \t\u3000\xa0" or c.isprintable()).split())
    return re.sub(
        r"^'(?=[=+\-@])| (?=-\S|- \d)|(?<=\S-) |(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])",
        "",
        name.replace(" - ", "-"),
    )


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def code_in(text: str) -> str:
    """What looks like a point's name among other words: CX5 in "CX5测斜孔"."""
    found = _CODE.search(clean_name(text))
    return found[0] if found else ""


def without_codes(text: str) -> str:
    """Keeps the M of a point M1 from being read as metres."""
    return _CODE.sub("x", text)


@remembered
def is_labelled(text: str) -> bool:
    """Whether it has a label's colon, unlike 15:30."""
    return re.search(r"\D[:：]", text) is not None


@remembered
def spelling(name: str) -> str:
    """Alike for names that differ only in letter case, spaces or the kind of dash."""
    return re.sub(r"(?<=\d) (?=\d)", "-", folded(name.replace("_", "-"))).replace(" ", "")


@remembered
def likeness(name: str) -> str:
    """Alike for names that may be slips for each other: DB01-1, DB1.1, DBO1-1, DBl-1."""
    digits = re.sub(r"[oil](?=\d|-|$)|(?<=[\d-])[oil]", lambda m: "0" if m[0] == "o" else "1", spelling(name))
    return "-".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", digits))
