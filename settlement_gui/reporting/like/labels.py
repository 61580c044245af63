"""Everything of the day that stands around a form's tables: dates, number, weather, work stage and verdict."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from settlement_gui.reporting.issued import counted_on
from settlement_gui.reporting.like.dates import dates_in
from settlement_gui.reporting.like.words import pattern, says
from settlement_gui.reporting.like.workbook import Address, Splice, Workbook, spliced

_WORDED = ("weather", "stage", "verdict", "advice", "days_between", "of_the_day")
_PASSAGES = (
    "stage",
    "verdict",
    "advice",
)  # these run to the end of their cell, and may stand below their label
_NEXT_LABEL = re.compile(r"\s{2,}|\n|[\s，,；;][^\s\d:：，,；;]{2,12}[:：]")
_COUNT = re.compile(
    r"第\s*[(（]?\s*(\d{1,6})\s*[)）]?\s*[次期号]|(?:report|survey)\s+(?:no\.?\s*)?(\d{1,6})\b(?![-/.])", re.I
)
_WEEKDAY = re.compile(r"(?<=星期)[一二三四五六日天]|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b", re.I)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MASK = "\N{OBJECT REPLACEMENT CHARACTER}"
_LABEL_REACH = 4  # how many columns away a label's value may be
_NEARBY_DAYS = 400  # a number so close to the form's date, after a label, is a date


@dataclass(frozen=True)
class Day:
    """What one sheet should say now."""

    old: date
    now: datetime
    previous: datetime | None
    step: int  # how many surveys on from the form's
    number: str  # of the report; blank counts on from the form's
    wording: Mapping[str, str]  # by the label's name; a blank is not known
    is_normal: bool  # every point that the sheet speaks for


class Labels:
    """Rewrites one sheet's cells outside its tables."""

    def __init__(self, book: Workbook, day: Day, cells: Mapping[Address, str | float]) -> None:
        self._book = book
        self._day = day
        self._cells = cells
        self.rewritten: set[Address] = set()
        self.untouched: dict[Address, str | float] = {}  # what is left of the earlier day's cells
        self.blanked: list[Address] = []  # they were of the day, and nothing is known for today
        self.verdicts: list[Address] = []
        self.number = ""

    def rewrite(self) -> None:
        for address, value in self._cells.items():
            if isinstance(value, str):
                for name in (*_WORDED, "number", "count"):
                    is_label = re.fullmatch(rf"\s*(?:{pattern(name).pattern})\s*[:：]?\s*", value, re.I)
                    if is_label and not self._is_serial_number(value, address):
                        self._rewrite_beside(address, name)
        for address, value in self._cells.items():
            if address in self.rewritten:
                continue
            if isinstance(value, float):
                self._rewrite_serial(address, value)
            elif splices := self.splices(value, self._label_before(address), address):
                self._book.splice(address, splices)
                value = untouched(value, splices)
            if isinstance(value, str):
                self._withdraw_judgement(address, value)
            if address not in self.rewritten:
                self.untouched[address] = value

    def _withdraw_judgement(self, address: Address, text: str) -> None:
        """The earlier day's count of alarms never stands, nor its word that all is well unless that is known."""
        is_doubted = not self._day.is_normal
        is_outdated = says("alarm_count", text) or (is_doubted and says("all_clear", text))
        if is_outdated and not says("legend", text):
            self._book.put(address, self._day.wording["verdict"])
            self.verdicts.append(address)
            self.rewritten.add(address)
        elif is_doubted and says("normal", text):
            self._book.put(address, None)
            self.blanked.append(address)
            self.rewritten.add(address)

    def splices(self, text: str, label: str = "", address: Address | None = None) -> list[Splice]:
        """For any text: a cell's, a text box's or a page header's. Of two that overlap, the first found stands."""
        found = [*self._worded(text, address), *self._dated(text, label), *self._counted(text)]
        weather = self._day.wording["weather"]
        for name, new in (("bare_weather", weather), ("bare_reading", "")):
            for bare in pattern(name).finditer(text):
                found.append(Splice(*bare.span(), new))
                self.blanked += [address] if address and not new else []
        kept: list[Splice] = []
        for splice in found:
            if all(splice.end <= other.start or splice.start >= other.end for other in kept):
                kept.append(splice)
        return kept

    def _worded(self, text: str, address: Address | None) -> Iterator[Splice]:
        for name in (*_WORDED, "number", "count"):
            for label in re.finditer(rf"(?:{pattern(name).pattern})\s*[:：][ \t]?", text, re.IGNORECASE):
                if self._is_serial_number(label[0], address):
                    continue
                start = label.end()
                following = None if name in _PASSAGES else _NEXT_LABEL.search(text, start)
                end = following.start() if following else len(text)
                if text[start:end].strip() or (address not in self.rewritten and name in _WORDED):
                    yield Splice(start, end, self._new_value(name, text[start:end], address))

    def _is_serial_number(self, label: str, address: Address | None) -> bool:
        """A bare 编号 that follows an instrument on its line."""
        if not address or not label.strip().startswith("编"):
            return False
        before = (self._book.text(address._replace(column=column)) for column in range(address.column))
        return says("instrument", " ".join(before))

    def _new_value(self, name: str, old: str, address: Address | None) -> str:
        if name == "count":
            return counted_on(old, self._day.step)
        if name == "number":
            dates = self._dated(old, "")
            following = spliced(old, dates) if dates else counted_on(old, self._day.step)
            self.number = self._day.number or following
            return self.number
        new = self._day.wording.get(name, "")
        if address and name in ("verdict", "advice"):
            self.verdicts.append(address)
        elif address and not new and old.strip():
            self.blanked.append(address)
        return new

    def _counted(self, text: str) -> Iterator[Splice]:
        for count in _COUNT.finditer(text):
            group = count.lastindex or 0
            yield Splice(*count.span(group), counted_on(count[group], self._day.step))
        for weekday in _WEEKDAY.finditer(text):
            names = _WEEKDAYS if weekday[0].isascii() else "一二三四五六日"
            yield Splice(*weekday.span(), names[self._day.now.weekday()])

    def _dated(self, text: str, label: str) -> list[Splice]:
        splices = []
        start = 0
        for spelled in sorted(dates_in(text, self._day.old), key=lambda spelled: spelled.match.start()):
            own_label = text[start : spelled.match.start()].strip() or label
            start = spelled.match.end()
            is_changed, moment = self._new_date(spelled.day, re.split(r"\s{2,}", own_label)[-1])
            if is_changed:
                splices += spelled.respelled(moment) if moment else [Splice(*spelled.match.span(), "")]
        return splices

    def _new_date(self, stated: date, label: str) -> tuple[bool, datetime | None]:
        """Whether it changes, and to what. A calibration's date stays, even if it is the form's own."""
        day = self._day
        if says("fixed_date", label):
            return False, None
        if says("previous_date", label):
            return day.previous is not None or day.old != day.now.date(), day.previous
        if stated == day.old:
            return True, day.now
        if says("report_date", label):
            return True, datetime.combine(day.now.date() + (stated - day.old), time())
        return False, None

    def _rewrite_serial(self, address: Address, serial: float) -> None:
        days_away = int(serial) - int(self._book.serial(self._day.old))
        if abs(days_away) <= _NEARBY_DAYS:
            is_changed, moment = self._new_date(
                self._day.old + timedelta(days_away), self._label_before(address)
            )
            if is_changed:
                has_clock = not serial.is_integer()
                shown = moment if has_clock or not moment else moment.date()
                self._book.put(address, self._book.serial(shown) if shown else None)
                self.rewritten.add(address)

    def _label_before(self, address: Address) -> str:
        for column in range(address.column - 1, address.column - 1 - _LABEL_REACH, -1):
            if (value := self._cells.get(address._replace(column=column))) is not None:
                return value if isinstance(value, str) and not re.search(r"\d", value) else ""
        return ""

    def _rewrite_beside(self, label: Address, name: str) -> None:
        """The label has a cell to itself."""
        last = self._book.merged_range(label)[1]
        places = [label._replace(column=last.column + step) for step in range(1, _LABEL_REACH)]
        if name in _PASSAGES:
            places.append(label._replace(row=last.row + 1))
        for address in places:
            value = self._cells.get(address)
            if value is None:
                continue
            if (
                isinstance(value, str)
                and re.match(r"[^\d:：]{2,12}[:：]", value)
                and (name not in _PASSAGES or len(value) < 30)
            ):
                return  # the next label
            old = value if isinstance(value, str) else f"{value:.15g}"
            new = self._new_value(name, old, address)
            self._book.put(
                address, float(new) if isinstance(value, float) and new.isdecimal() else new or None
            )
            self.rewritten |= {label, address}
            return


def untouched(text: str, splices: list[Splice]) -> str:
    """With what is new masked, so that places in it are those of the cell's new text."""
    return spliced(text, [splice._replace(text=MASK * len(splice.text)) for splice in splices])
