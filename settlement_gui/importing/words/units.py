"""The units that a report may use, and their sizes in those that are stored."""

import math
import re
from functools import cache

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.words.names import without_codes
from settlement_gui.importing.words.vocabulary import WORDS, folded, mentions, pattern, remembered, says

UNITS = ("", *WORDS["unit"])  # a cell's unit is kept as an index into these
RATE_UNITS = ("mm/d", "per_day")
GAUGE_UNITS = ("raw", "0.01mm")  # a column in these is a gauge's own reading

_MM_PER = {
    "mm": 1.0,
    "cm": 10.0,
    "m": 1000.0,
    "in": 25.4,
    "ft": 304.8,
    "0.1mm": 0.1,
    "0.01mm": 0.01,
    "μm": 0.001,
}
_KN_PER = {
    "kN": 1.0,
    "MN": 1000.0,
    "t": 9.80665,
    "kip": 4.448222,
    "10kN": 10.0,
    "N": 0.001,
    "kgf": 0.00980665,
    "lbf": 0.004448222,
}
_KPA_PER = {
    "kPa": 1.0,
    "MPa": 1000.0,
    "Pa": 0.001,
    "bar": 100.0,
    "psi": 6.894757,
    "psf": 0.04788026,
    "kg/cm2": 98.0665,
    "t/m2": 9.80665,
}
_MM_PER_M_PER_DEGREE = 1000 * math.pi / 180
SIZES = {
    "mm": _MM_PER,
    "m": {unit: size / 1000 for unit, size in _MM_PER.items()},
    "kN": _KN_PER,
    "kPa": _KPA_PER,
    "mm/m": {
        "mm/m": 1.0,
        "%": 10.0,
        "ratio": 1000.0,
        "deg": _MM_PER_M_PER_DEGREE,
        "arcsec": _MM_PER_M_PER_DEGREE / 3600,
    },
}

_CHOICES = "|".join(f"(?P<u{code}>{words})" for code, words in enumerate(WORDS["unit"].values(), 1))
_UNIT = re.compile(f"(?<![a-z])(?:{_CHOICES})(?![a-z])")
_AMOUNT = re.compile(r"\d(?<!\.1)(?<!\.01) ?[m米](?![a-z/])")
_CONVERSION = re.compile(r"\b1 ?(\S+) ?= ?[\d.]+ ?[^\s),;]+")  # such as 1 t = 9.81 kN
_BRACKETS = re.compile(r"[(\[【].*?[)\]】]")


@remembered
def unit_in(text: str) -> str:
    found = _UNIT.search(folded(text))
    return UNITS[int(found.lastgroup[1:])] if found and found.lastgroup else ""


def column_unit(heading: str) -> str:
    """The M of a point M1 is none, nor that of an amount such as "dug to 4 m"."""
    return unit_in(_AMOUNT.sub("", folded(without_codes(heading))))


def unit_alone(text: str) -> str:
    """In a cell for units, where "in" and "t" are no mere words. One that is not known fits no item."""
    bracketed = f"({folded(text)})"
    is_strange = pattern("strange_unit").fullmatch(bracketed) and not says("empty_mark", text)
    return unit_in(bracketed) or ("raw" if is_strange else "")


@remembered
def without_unit(text: str) -> str:
    """Folded, and without what stands in brackets."""
    return _UNIT.sub("", without_brackets(text)).strip(" /:,*")


def without_brackets(text: str) -> str:
    return _BRACKETS.sub("", folded(text))


@remembered
def unit_mentioned(text: str) -> str:
    """In a title or a name: "Settlement (cm)", or "settlement in inches"."""
    bracketed = (found[0] for found in pattern("unit_mention").finditer(_CONVERSION.sub("", folded(text))))
    unit = next(filter(None, (unit_in(_AMOUNT.sub("", words)) for words in bracketed)), "")
    return "" if unit == "m" and mentions(text, "level") else unit  # which says nothing of the totals


def is_only_a_unit(text: str) -> bool:
    return bool(unit_in(text)) and not without_unit(text)


@cache
def kind_of(unit: str) -> str:
    """Alike for units that convert to each other. Empty for an unknown one."""
    return next((kind for kind, sizes in SIZES.items() if unit in sizes), "")


@cache
def scales(wanted: str, default: str) -> Floats:
    """What turns each of UNITS into the wanted one: NaN where nothing does. No unit stands for the default."""
    return np.array([SIZES[wanted].get(unit or default, np.nan) for unit in UNITS])
