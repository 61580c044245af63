"""Numbers and names, as people type them."""

import re
import unicodedata
from typing import NamedTuple

from settlement_gui.importing.vocabulary import DASHES, folded, pattern, remembered, unit_in, without_unit

_NUMBER = re.compile(r"(\()?([-+±]?) ?((?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?)(-?)(?(1)\)) ?(.*)")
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


@remembered
def typed_number(text: str) -> TypedNumber | None:
    found = _NUMBER.fullmatch(folded(text).lstrip("'"))
    if not found:
        return None
    bracket, sign, digits, trailing_minus, rest = found.groups()
    rest = pattern("flagged_number").sub("", rest)
    if rest and (not unit_in(rest) or without_unit(rest)):
        return None
    factor = -1 if bracket or trailing_minus or sign == "-" else 1
    with_point, with_comma = (factor * _parsed(digits, *marks) for marks in (".,", ",."))
    return (
        TypedNumber(with_point, with_comma, unit_in(rest))
        if with_point == with_point or with_comma == with_comma
        else None
    )


def _parsed(digits: str, decimal: str, grouping: str) -> float:
    whole = rf"(\d*|[1-9]\d{{0,2}}(\{grouping}\d{{3}})+)"
    if not re.fullmatch(rf"{whole}(\{decimal}\d*)?(e[-+]?\d+)?", digits):
        return float("nan")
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


@remembered
def spelling(name: str) -> str:
    """Alike for names that differ only in letter case, spaces or the kind of dash."""
    return re.sub(r"(?<=\d) (?=\d)", "-", folded(name.replace("_", "-"))).replace(" ", "")


@remembered
def likeness(name: str) -> str:
    """Alike for names that may be slips for each other: DB01-1, DB1.1, DBO1-1, DBl-1."""
    digits = re.sub(r"[oil](?=\d|-|$)|(?<=[\d-])[oil]", lambda m: "0" if m[0] == "o" else "1", spelling(name))
    return "-".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", digits))
