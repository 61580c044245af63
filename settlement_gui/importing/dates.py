"""Dates as people write them. What the spelling leaves open stays open until the rest of the file settles it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from settlement_gui.importing.vocabulary import folded, remembered, says

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(rf"(?<![\d.]){spelling}(?!\d)")
    for spelling in (
        rf"{_YEAR} ?[-/.年 ] ?(?P<month>\d\d?) ?[-/.月 ] ?(?P<day>\d\d?)[日号]?",
        r"(?P<year>\d\d)年(?P<month>\d\d?)月(?P<day>\d\d?)[日号]?",
        rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)",
        rf"{_DAY}(?: of)?[- /]?{_NAME}(?:[-, /]*(?P<year>(?:19|20)?\d\d)(?![:\d]))?",
        rf"{_NAME} ?{_DAY}(?:,? {_YEAR})?",
        rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        r"(?P<month>\d\d?)月(?P<day>\d\d?)[日号]?",
    )
]
_BARE = re.compile(r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)(?!\d)|(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)")
_CLOCK = re.compile(
    r"[ t,(]*(?:at )?(?:[上下]午|[早晚]上)?(\d\d?)(?:[:时点](\d\d)?分?(?::(\d\d))?|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?"
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
SERIALS = (32874, 73050)  # 1990 to 2099
AFTERNOON = time(12)  # where a report says only "afternoon", so that it does not replace the morning's


@dataclass(frozen=True)
class Stamp:
    """A date that may lack its year, or the order of its day and month."""

    year: int | None
    month: int
    day: int
    clock: time = time()
    either_way: bool = False  # the day and month may be swapped
    day_first: bool | None = None  # what this spelling proves about its neighbours

    @classmethod
    def at(cls, moment: datetime) -> "Stamp":
        moment += timedelta(milliseconds=500)  # Excel's fractions of a day fall just short
        return cls(moment.year, moment.month, moment.day, moment.time().replace(microsecond=0))


@remembered
def stamps_in(text: str) -> tuple[tuple[Stamp, str], ...]:
    """Each date in a text, with the words that lead up to it."""
    words, found = folded(text), []
    while matches := [match for spelling in _SPELLINGS if (match := spelling.search(words))]:
        match = min(matches, key=lambda each: each.start())
        lead, words = words[: match.start()], words[match.end() :]
        if stamp := _stamp(match, words):
            found.append((stamp, lead))
    return tuple(found)


@remembered
def stamp_of(cell: object, bare: bool = False) -> Stamp | None:
    """The date that a cell holds. With `bare`, where a date is expected, "6.14" and "0614" count too."""
    if isinstance(cell, datetime):
        return Stamp.at(cell)
    if isinstance(cell, float):
        if SERIALS[0] <= cell <= SERIALS[1]:
            return Stamp.at(_EXCEL_EPOCH + timedelta(cell))
        return stamp_of(f"{cell:.0f}") if 19900101 <= cell <= 20991231 and cell.is_integer() else None
    if not isinstance(cell, str):
        return None
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell.strip()):
        return stamp_of(float(cell.replace(",", ".")))
    if len(found := stamps_in(cell)) == 1:
        return found[0][0]
    match = _BARE.match(folded(cell)) if bare else None
    return _stamp(match, match.string[match.end() :]) if match else None


def clock_of(cell: object) -> time | None:
    if isinstance(cell, time):
        return Stamp.at(datetime.combine(_EXCEL_EPOCH, cell)).clock
    if isinstance(cell, float) and 0 <= cell < 1:
        return Stamp.at(_EXCEL_EPOCH + timedelta(cell)).clock
    return _clock(folded(cell)) if isinstance(cell, str) else None


def _clock(words: str) -> time | None:
    match = _CLOCK.match(words)
    if not match:
        if says("afternoon", words[:12]):
            return AFTERNOON
        return time() if re.match(r"[ (]*(上午|早上|a\.?m\b|morning)", words) else None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if hour <= 12 and (match[4] or says("afternoon", match[0])):
        hour = hour % 12 + (0 if match[4] == "a" else 12)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def _stamp(match: re.Match[str], following: str) -> Stamp | None:
    parts = {name: text for name, text in match.groupdict().items() if text}
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0) if "year" in parts else None
    clock = _clock(following) or time()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        month, day = (second, first) if first > 12 else (first, second)
        proof = None if max(first, second) <= 12 else first > 12
        stamp = Stamp(year, month, day, clock, either_way=proof is None and first != second, day_first=proof)
    else:
        month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
        stamp = Stamp(year, month, int(parts["day"]), clock)
    return stamp if any(_in_years(stamp, [year or 2000])) else None


def day_first_in(stamps: Iterable[Stamp]) -> bool | None:
    """The order that these dates prove, if they agree on one."""
    proofs = {stamp.day_first for stamp in stamps} - {None}
    return proofs.pop() if len(proofs) == 1 else None


def month_in(text: str) -> tuple[int, int | None] | None:
    """The year, and perhaps the month, that a title or a file's name gives."""
    if full := [stamp for stamp, _lead in stamps_in(text) if stamp.year and not stamp.either_way]:
        return full[0].year or 0, full[0].month
    found = re.search(
        rf"(?:{_NAME} )?(?<![\d.]){_YEAR}(?:[-.年 ]?(?P<month>1[0-2]|0?[1-9]))?(?!\d)", folded(text)
    )
    if not found:
        return None
    return int(found["year"]), _MONTHS.index(found["name"][:3]) + 1 if found["name"] else int(
        found["month"] or 0
    ) or None


def ordered(stamp: Stamp, day_first: bool) -> Stamp:
    swapped = stamp.either_way and day_first
    return (
        replace(stamp, month=stamp.day, day=stamp.month, either_way=False)
        if swapped
        else replace(stamp, either_way=False)
    )


def moments(stamps: Sequence[Stamp], near: tuple[int, int | None] | None = None) -> list[datetime | None]:
    """A run of dates. One with no year takes the year that puts it nearest to the date before it."""
    found: list[datetime | None] = []
    last = None
    for stamp in stamps:
        if last is None and near:
            last = datetime(near[0], near[1] or stamp.month, 15)
        years = [stamp.year] if stamp.year else [last.year + step for step in (-1, 0, 1)] if last else []
        anchor = last or datetime.min
        moment = min(_in_years(stamp, years), key=lambda each: abs(each - anchor), default=None)
        found.append(moment)
        last = moment or last
    return found


def _in_years(stamp: Stamp, years: Iterable[int]) -> Iterator[datetime]:
    for year in years:
        with suppress(ValueError):
            yield datetime.combine(date(year, stamp.month, stamp.day), stamp.clock)
