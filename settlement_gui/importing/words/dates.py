"""Dates as people write them. What the spelling leaves open stays open until the rest of the file settles it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from string import Template
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.vocabulary import WORDS, folded, remembered, says

SERIALS = (32874, 73050)  # Excel's numbers for 1990 to 2099
COMPACT = (19900101, 20991231)
_MINGUO = (1000101, 1191231)  # likewise, in Taiwan's years
AFTERNOON = time(12)  # where a report says only "afternoon", so that it does not replace the morning's
_END_OF_DAY = time(23, 59)  # for 24:00, so that it stays in the day that it closes
ISO_MOMENT = re.compile(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?")
_DOTTED_CLOCK = re.compile(r"^ (\d\d)\.([0-5]\d)$")  # a time only after its date
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EPOCHS = {"year": 0, "third": 0, "minguo": 1911, "buddhist": -543}  # the last are Taiwan's and Thailand's
_CENTURY = 2000  # of a year in two digits
_LONGEST_TEXT = 1000
_LONGEST_HALF_DAY = 12  # letters, within which "afternoon" follows its date


class WrittenDate(Struct, frozen=True):
    """A date that may lack its year, its month, or the order of its parts."""

    year: int | None
    month: int  # 0 if only the day is given
    day: int
    clock: time = time()
    either_way: bool = False  # the day and month may be swapped
    day_first: bool | None = None  # what this spelling proves about its neighbours
    year_first: "WrittenDate | None" = None  # the other reading of 21/06/14

    @classmethod
    def at(cls, moment: datetime) -> "WrittenDate":
        if moment.microsecond:
            with suppress(OverflowError):
                moment += timedelta(milliseconds=500)  # Excel's fractions of a day fall just short
            moment = moment.replace(microsecond=0)
        return cls(moment.year, moment.month, moment.day, moment.time())

    def at_clock(self, clock: time) -> "WrittenDate":
        return replace(self, clock=clock, year_first=self.year_first and self.year_first.at_clock(clock))

    def ordered(self, day_first: bool) -> "WrittenDate":
        if self.either_way and day_first:
            return replace(self, month=self.day, day=self.month, either_way=False)
        return replace(self, either_way=False)

    @property
    def is_plain(self) -> bool:
        """Complete, and with one reading only."""
        return bool(self.year) and not self.either_way and not self.year_first

    @property
    def is_possible(self) -> bool:
        return any(_in_years(replace(self, month=self.month or 1), [self.year or _CENTURY]))


class Month(NamedTuple):
    year: int
    month: int | None


def _spelled_out(spelling: str) -> str:
    return Template(spelling).substitute(WORDS["date"])


@cache
def date_pattern(name: str) -> re.Pattern[str]:
    return re.compile(_spelled_out(WORDS["date"][name]))


@cache
def _spellings(name: str) -> list[re.Pattern[str]]:
    spellings = map(_spelled_out, WORDS["date"][name])
    return [re.compile(rf"(?<![\d.]){spelling}(?!(?<=\d)\d)") for spelling in spellings]


@remembered
def stamps_in(text: str) -> tuple[tuple[WrittenDate, str], ...]:
    """Each date in a text, with the words that lead up to it."""
    return tuple(zip(*cut_at_dates(text), strict=False))


@remembered
def cut_at_dates(text: str) -> tuple[list[WrittenDate], list[str]]:
    """Its dates, and the words before, between and after them, without the days of the week."""
    if ISO_MOMENT.fullmatch(text):  # a logger writes thousands
        with suppress(ValueError):
            return [WrittenDate.at(datetime.fromisoformat(text))], ["", ""]
    words = date_pattern("in_numerals").sub(_in_digits, folded(text[:_LONGEST_TEXT]))
    weekdays = [found[0][:3] for found in date_pattern("weekday").finditer(words)]
    words = date_pattern("weekday").sub("", words)
    stamps = []
    parts = []
    while has_digit(words):
        matches = filter(None, (spelling.search(words) for spelling in _spellings("anywhere")))
        match = min(matches, key=re.Match.start, default=None)
        if not match:
            break
        if stamp := _stamp(match):
            stamps.append(stamp)
            parts.append(words[: match.start()])
        words = words[match.end() :]
    if len(stamps) == len(weekdays):
        stamps = list(map(_on_weekday, stamps, weekdays))
    return stamps, [*parts, words]


def _on_weekday(stamp: WrittenDate, weekday: str) -> WrittenDate:
    """Only one way round may 03/12/2019 be a Tuesday."""
    if not (stamp.either_way and stamp.year):
        return stamp
    ways = {day_first: stamp.ordered(day_first) for day_first in (True, False)}
    fitting = [
        replace(way, day_first=day_first)
        for day_first, way in ways.items()
        if WORDS["date"]["weekdays"][date(stamp.year, way.month, way.day).weekday()] == weekday
    ]
    return fitting[0] if len(fitting) == 1 else stamp


def _in_digits(numerals: re.Match[str]) -> str:
    """二〇二一 is 2021, and 十四 is 14."""
    digits = "".join(str(WORDS["date"]["numerals"].get(numeral, "+")) for numeral in numerals[0])
    tens, has_ten, ones = digits.partition("+")
    return (tens or "1") + (ones or "0") if has_ten else digits


@remembered
def stamp_of(cell: object, bare: bool = False) -> WrittenDate | None:
    """The date that a cell holds. With `bare`, where a date is expected, "6.14" and "0614" count too."""
    if isinstance(cell, datetime):
        return WrittenDate.at(cell)
    if isinstance(cell, float):
        if SERIALS[0] <= cell <= SERIALS[1]:
            return WrittenDate.at(_EXCEL_EPOCH + timedelta(cell))
        is_compact = COMPACT[0] <= cell <= COMPACT[1] or (bare and _MINGUO[0] <= cell <= _MINGUO[1])
        return stamp_of(f"{cell:.0f}", bare) if is_compact and cell.is_integer() else None
    if not isinstance(cell, str):
        return None
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell.strip()):
        return stamp_of(float(cell.replace(",", ".")))
    if found := stamps_in(cell):
        return found[0][0] if len(found) == 1 else None
    if not bare:
        return None
    matches = (spelling.match(folded(cell)) for spelling in _spellings("where_expected"))
    return next((_stamp(match) for match in matches if match), None)


@remembered
def heading_stamp(cell: object) -> WrittenDate | None:
    """The date over a column, where "6/14" is one too."""
    if not isinstance(cell, str):
        return stamp_of(cell)
    stamps, parts = cut_at_dates(cell)
    if stamps and date_pattern("since").search("@".join(parts)):
        return None
    bare = date_pattern("weekday").sub("", folded(cell)).strip(" ()")
    return stamp_of(bare, True) if date_pattern("as_heading").fullmatch(bare) else stamp_of(cell)


def clock_of(cell: object) -> time | None:
    if isinstance(cell, time):
        return WrittenDate.at(datetime.combine(_EXCEL_EPOCH, cell)).clock
    if isinstance(cell, float) and 0 <= cell < 1:
        return WrittenDate.at(_EXCEL_EPOCH + timedelta(cell)).clock
    return _clock(folded(cell)) if isinstance(cell, str) else None


def _clock(words: str) -> time | None:
    match = date_pattern("clock").match(words)
    if not match:
        if says("afternoon", words[:_LONGEST_HALF_DAY]):
            return AFTERNOON
        return time() if says("morning", words) else None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    half = match[4]
    if hour <= 12 and (half or says("afternoon", match[0])):
        hour = hour % 12 + (0 if half == "a" else 12)
    if (hour, minute) == (24, 0):
        return _END_OF_DAY
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def _stamp(match: re.Match[str]) -> WrittenDate | None:
    following = _DOTTED_CLOCK.sub(r" \1:\2", match.string[match.end() :])
    parts = _parts(match)
    years = (epoch + parts[era] for era, epoch in _EPOCHS.items() if era in parts)
    year = next(years, None)
    if year is not None and year < 100:
        year += _CENTURY
    if "first" in parts:
        readings = [_with_year_last(year, parts["first"], parts["second"])]
    else:
        until = date_pattern("until_day").match(following)  # a period ends with these readings
        readings = [WrittenDate(year, parts.get("month", 0), int(until[1]) if until else parts["day"])]
    if "third" in parts:
        if len(match["third"]) != 2:
            readings = []
        if len(match["first"]) == 2:
            readings.append(WrittenDate(_CENTURY + parts["first"], parts["second"], parts["third"]))
    is_day_alone = parts.keys() == {"day"}
    possible = [reading for reading in readings if reading.is_possible and (reading.month or is_day_alone)]
    if not possible:
        return None
    stamp = replace(possible[0], year_first=possible[1]) if len(possible) > 1 else possible[0]
    leading = date_pattern("leading_clock").search(match.string, 0, match.start())
    return stamp.at_clock(_clock(following) or (leading and _clock(leading[0])) or time())


def _parts(match: re.Match[str]) -> dict[str, int]:
    given = {name: text for name, text in match.groupdict().items() if text}
    if name := given.pop("name", None):
        given["month"] = WORDS["date"]["months"].index(name[:3]) + 1
    return {name: int(text) for name, text in given.items()}


def _with_year_last(year: int | None, first: int, second: int) -> WrittenDate:
    if max(first, second) <= 12:
        return WrittenDate(year, first, second, either_way=first != second)
    month, day = sorted((first, second))
    return WrittenDate(year, month, day, day_first=first > second)


def day_first_in(stamps: Iterable[WrittenDate]) -> bool | None:
    """The order that these dates prove, if they agree on one."""
    proofs = {stamp.day_first for stamp in stamps} - {None}
    return proofs.pop() if len(proofs) == 1 else None


@remembered
def month_in(text: str) -> Month | None:
    """The year, and perhaps the month, that a title or a file's name gives."""
    for stamp, _lead in stamps_in(text):
        if stamp.year and stamp.is_plain:
            return Month(stamp.year, stamp.month)
    found = date_pattern("month").search(folded(text))
    return Month(int(found["year"]), _parts(found).get("month")) if found else None


def moments(stamps: Sequence[WrittenDate], near: Month | None = None) -> list[datetime | None]:
    """A run of dates. One with no year takes the year that puts it nearest to the date before it."""
    found: list[datetime | None] = []
    last = datetime(near.year, near.month or stamps[0].month or 1, 15) if near and stamps else None
    for stamp in stamps:
        if stamp.year:
            moment = next(_in_years(stamp, [stamp.year]), None)
        else:
            moment = _nearest(stamp, last) if last else None
        found.append(moment)
        last = moment or last
    return found


def _nearest(stamp: WrittenDate, anchor: datetime) -> datetime | None:
    possible = _in_years(stamp, range(anchor.year - 1, anchor.year + 2))
    return min(possible, key=lambda moment: abs(moment - anchor), default=None)


def _in_years(stamp: WrittenDate, years: Iterable[int]) -> Iterator[datetime]:
    for year in years:
        try:
            day = date(year, stamp.month, stamp.day)
        except ValueError:
            continue
        yield datetime.combine(day, stamp.clock)


@remembered
def order_stated(text: str) -> bool | None:
    """Whether the day is first, where a heading spells the form out: dd/mm/yyyy."""
    found = date_pattern("order").search(folded(text))
    return bool(found["day_first"]) if found else None
