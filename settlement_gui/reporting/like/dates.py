"""Finds the dates in a text, and writes another date in the same spelling."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

from settlement_gui.reporting.like.workbook import Splice, spliced

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = rf"(?P<name>{'|'.join(month[:3] + f'(?:{month[3:]})?' for month in _MONTHS)})"
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_NUMERALS = "〇一二三四五六七八九"
# From nothing to 39, as in 二十三.
_IN_WORDS = [(tens + units).replace("〇", "") for tens in ("", "十", "二十", "三十") for units in _NUMERALS]
_ROC_EPOCH = 1911  # Taiwan counts its years from the one after
_ORDINAL = r"(?P<ordinal>st|nd|rd|th)?"
_CLOCK = r"(?:[\sT]*(?P<hour>\d{1,2})[:：时時](?P<minute>\d\d)(?![:：\d]*\s*[-~～至]))?"
_SPELLINGS = [
    re.compile(rf"(?<![\d.]){spelling}(?!\d|\.\d){_CLOCK}", re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})\s*[-/.－／．年]\s*(?P<month>\d{1,2})\s*[-/.－／．月]\s*(?P<day>\d{1,2})(?:\s*[日号])?",
        r"(?P<year>[二一][〇○零九][〇○零一二三四五六七八九]{2})年(?P<month>[一-龥]{1,2})月(?P<day>[一-龥]{1,3})日",
        r"(?P<roc_year>1\d\d)\s*[-/.年]\s*(?P<month>\d{1,2})\s*[-/.月]\s*(?P<day>\d{1,2})",
        r"(?P<day>\d{1,2})[-/.](?P<month>\d{1,2})[-/.](?P<year>\d{4}|\d\d)",
        r"(?P<month>\d{1,2})[-/.](?P<day>\d{1,2})[-/.](?P<year>\d{4}|\d\d)",
        r"(?P<year>\d\d)[-/.年](?P<month>\d{1,2})[-/.月](?P<day>\d{1,2})日?",
        rf"(?P<day>\d{{1,2}}){_ORDINAL}[\s-]+{_MONTH}[\s,.-]+(?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}\.?\s+(?P<day>\d{{1,2}}){_ORDINAL},?\s+(?P<year>\d{{4}})",
        r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<month>\d{1,2})\s*月\s*(?P<day>\d{1,2})\s*[日号]",
    )
]
_IN_A_NAME = re.compile(r"(?<![\d.])(?P<month>\d{1,2})[-.月]?(?P<day>\d{1,2})(?![\d.])")


class Spelled(NamedTuple):
    match: re.Match[str]
    day: date

    def respelled(self, moment: datetime) -> list[Splice]:
        """A clock that follows the date is set too."""
        parts = {name: text for name, text in self.match.groupdict().items() if text}
        if parts["day"] in _IN_WORDS:
            year = "".join(_NUMERALS[int(digit)] for digit in str(moment.year))
            words = {"year": year, "month": _IN_WORDS[moment.month], "day": _IN_WORDS[moment.day]}
            return [Splice(*self.match.span(name), text) for name, text in words.items()]
        numbers = [parts[name] for name in ("month", "day") if name in parts]
        is_padded = any(text.startswith(("0", "０")) for text in numbers) or (
            all(len(text) == 2 for text in numbers)
            and "name" not in parts
            and not re.search("[月.]", self.match[0])
        )
        width = 2 if is_padded else 1
        month = _MONTHS[moment.month - 1]
        new = {
            "year": str(moment.year)[-len(parts.get("year", "")) :],
            "roc_year": str(moment.year - _ROC_EPOCH),
            "month": f"{moment.month:0{width}}",
            "day": f"{moment.day:0{width}}",
            "name": month if len(parts.get("name", "")) > 3 else month[:3],
            "ordinal": _ORDINALS.get(moment.day, "th"),
            "hour": f"{moment.hour:02}",
            "minute": f"{moment.minute:02}",
        }
        if parts.get("day", "").isascii():
            return [Splice(*self.match.span(name), new[name]) for name in parts]
        return [Splice(*self.match.span(name), new[name].translate(_FULL_WIDTH)) for name in parts]


def dates_in(text: str, near: date, is_name: bool = False) -> list[Spelled]:
    """Where day and month could be either way round, the reading that lies nearer to `near` is taken."""
    spellings = [*_SPELLINGS, _IN_A_NAME] if is_name else _SPELLINGS
    candidates = sorted(
        (found for spelling in spellings for found in _spelled(spelling, text, near)),
        key=lambda found: (-len(found.match[0]), abs(found.day - near)),
    )
    chosen: list[Spelled] = []
    for found in candidates:
        if all(
            found.match.end() <= other.match.start() or found.match.start() >= other.match.end()
            for other in chosen
        ):
            chosen.append(found)
    return chosen


def redated_name(name: str, old: date, new: date) -> str:
    """Of a file or a sheet."""
    moment = datetime.combine(new, time())
    stated = (found for found in dates_in(name, old, is_name=True) if found.day == old)
    return spliced(name, [splice for found in stated for splice in found.respelled(moment)])


def _spelled(spelling: re.Pattern[str], text: str, near: date) -> Iterator[Spelled]:
    for match in spelling.finditer(text):
        with suppress(ValueError):
            yield Spelled(match, _date_of(match.groupdict(), near))


def _date_of(parts: dict[str, str], near: date) -> date:
    if not parts["day"].isdecimal():
        year = int("".join(str(int(unicodedata.numeric(numeral, 0))) for numeral in parts["year"]))
        return date(year, _IN_WORDS.index(parts["month"]), _IN_WORDS.index(parts["day"]))
    year = _ROC_EPOCH + int(parts["roc_year"]) if "roc_year" in parts else int(parts.get("year", near.year))
    if "name" in parts:
        month = [name[:3] for name in _MONTHS].index(parts["name"][:3].title()) + 1
    else:
        month = int(parts["month"])
    return date(year if year > 99 else 2000 + year, month, int(parts["day"]))
