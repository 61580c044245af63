"""Settles a file's dates: the order of their parts, missing years, and the date of a table that has none."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from settlement_gui.domain.language import _
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.stated_dates import Dated, Likelihood
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.dates import (
    AFTERNOON,
    Month,
    WrittenDate,
    day_first_in,
    moments,
    month_in,
    order_stated,
    stamp_of,
    stamps_in,
)
from settlement_gui.importing.words.vocabulary import remembered, says

ProjectDays = Callable[[], Sequence[date]]  # those on which anything was read; slow, so asked only in doubt

_LONG_AGO = timedelta(5 * 365)  # a date this old is doubted, if its other reading is more recent
_NEAR_THE_PROJECT = timedelta(180)  # under half a year, so that only one reading of a year can be near
_NEAR_THE_NAME = timedelta(3)
_SHORT_DATE = re.compile(r"(?<![\d.])(?:\d\d(?=\d{4}))?(\d{4}|\d\d?\.\d\d?)(?![\d.])")  # 0603, 240603 or 6.3
_SAMPLED_TEXTS = 20  # of each sheet, which show its language
_is_dated_in_figures = remembered(re.compile(r"\d[-/.]\d\d?[-/.]\d").search)


class Calendar:
    """`day_first` is the user's word throughout, for where the file proves nothing."""

    def __init__(
        self,
        path: Path,
        sheets: Sequence[Sheet],
        covers: Sequence[Surroundings],
        heads: Sequence[Surroundings],
        project_days: ProjectDays,
    ) -> None:
        """`heads` are those of sheets whose date may stand for the others'."""
        self._path = path
        self._sheets = sheets
        self._covers = covers
        self._heads = heads
        self._project_days = project_days
        self._names = [path.stem, path.absolute().parent.name]
        self._sheet_days: dict[tuple[Month | None, bool | None], dict[str, datetime]] = {}

    @cached_property
    def proven_day_first(self) -> bool | None:
        """The order that some date anywhere in the file proves, such as 15/06/2021. 21/06/14 proves none."""
        return day_first_in(stamp for stamp in self._stamps if not stamp.year_first)

    @cached_property
    def _stamps(self) -> list[WrittenDate]:
        texts = chain([self._path.stem], *(sheet.texts for sheet in self._sheets))
        return [stamp for text in filter(_is_dated_in_figures, texts) for stamp, _lead in stamps_in(text)]

    @cached_property
    def _stated_day_first(self) -> bool | None:
        orders = {order_stated(text) for sheet in self._sheets for text in sheet.texts} - {None}
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def named_day(self) -> datetime | None:
        """The date in the file's name, where it is complete and plain."""
        stamps = [stamp for stamp, _lead in stamps_in(self._path.stem) if stamp.is_plain]
        return moments(stamps)[0] if len(stamps) == 1 else None

    def named_near(self, day: datetime) -> datetime | None:
        """Likewise, or in any spelling if it is within days of this one: 0603 may also be a report's number."""
        if self.named_day:
            return self.named_day
        stem = self._path.stem
        stamps = [stamp for stamp, _lead in stamps_in(stem)]
        stamps += filter(None, (stamp_of(part, bare=True) for part in _SHORT_DATE.findall(stem)))
        days = moments(
            [replace(stamp, year=None) for stamp in stamps if stamp.month], Month(day.year, day.month)
        )
        near = [named for named in days if named and abs(named - day) <= _NEAR_THE_NAME]
        return min(near, key=lambda named: abs(named - day), default=None)

    @cached_property
    def _is_chinese(self) -> bool:
        return any(says("chinese", text) for sheet in self._sheets for text in sheet.texts[:_SAMPLED_TEXTS])

    # Dates that are written out

    def resolve(
        self,
        stamps: Sequence[WrittenDate],
        around: Surroundings,
        day_first: bool | None,
        place: Place | None = None,
    ) -> list[datetime]:
        """A run of dates from one table."""
        near = None if all(stamp.is_plain for stamp in stamps) else self._month(around)
        return self._resolved(stamps, near, day_first, [place] if place else [])

    def _resolved(
        self,
        stamps: Sequence[WrittenDate],
        near: Month | None,
        day_first: bool | None,
        places: Sequence[Place] = (),
    ) -> list[datetime]:
        if self._is_year_first([stamp for stamp in stamps if stamp.year_first], near, day_first):
            stamps = [stamp.year_first or stamp for stamp in stamps]
        if unsure := next((stamp for stamp in stamps if stamp.either_way), None):
            proofs = (
                day_first_in(stamps),
                self.proven_day_first,
                self._order_for(unsure, near),
                day_first,
                self._stated_day_first,
                day_first_in(self._stamps) if unsure.year_first else None,  # whose year, too, is last
            )
            order = next((proof for proof in proofs if proof is not None), None)
            if order is None:
                raise Question(_ambiguity(unsure), "day_first", places)
            stamps = [stamp.ordered(order) for stamp in stamps]
        days = [stamp.day for stamp in stamps if not stamp.month]
        if days and near and near.month and days == sorted(days):  # days that fall back are another month's
            stamps = [replace(stamp, month=stamp.month or near.month) for stamp in stamps]
        resolved = [moment for moment in moments(stamps, near) if moment]
        if len(resolved) < len(stamps):
            message = _("A date lacks its year or month, and neither the sheet nor the file's name gives it.")
            raise Question(message, "date", places)
        return resolved

    def _is_year_first(
        self, stamps: Sequence[WrittenDate], near: Month | None, day_first: bool | None
    ) -> bool:
        """Whether 21/06/14 is in 2021: by a year that the file names, the tighter run, the project, or the language."""
        if not stamps or day_first is not None:
            return False
        if_last = {stamp.year for stamp in stamps}
        if_first = {stamp.year_first.year for stamp in stamps if stamp.year_first}
        if near and (near.year in if_first) != (near.year in if_last):
            return near.year in if_first
        if len(if_first) != len(if_last):
            return len(if_first) < len(if_last)
        as_first, as_last = moments([stamps[0].year_first or stamps[0], stamps[0]])
        if not as_first or not as_last or as_first == as_last:
            return self._is_chinese
        if self._is_near_the_project(as_first) != self._is_near_the_project(as_last):
            return self._is_near_the_project(as_first)
        now = datetime.now()
        if self._is_chinese and as_first < min(as_last, now - _LONG_AGO) and as_last <= now:
            message = _("More than one date could be that of the readings: {dates}.")
            raise Question(message.format(dates=f"{as_first.date()}, {as_last.date()}"), "day_first")
        return self._is_chinese

    def _is_near_the_project(self, moment: datetime) -> bool:
        days = self._project_days()
        return bool(days) and days[0] - _NEAR_THE_PROJECT <= moment.date() <= days[-1] + _NEAR_THE_PROJECT

    def _order_for(self, stamp: WrittenDate, near: Month | None) -> bool | None:
        named = self.named_day
        if named and {named.month, named.day} == {stamp.month, stamp.day}:
            return named.day == stamp.month
        if stamp.year is None and near and near.month in (stamp.month, stamp.day):
            return near.month == stamp.day
        return False if stamp.year is None and self._is_chinese else None

    def _month(self, around: Surroundings) -> Month | None:
        sources = (around, *self._covers)
        plain = [dated for source in sources for dated in source.dates if dated.stamp.is_plain]
        titles = [
            title for source in sources for title in source.titles if not says("standard_number", title)
        ]
        others = (text for text in around.head_texts() if _names_a_month(text))
        texts = [*titles, *self._names, *(sheet.name for sheet in self._sheets), *others]
        named = next(filter(None, map(month_in, texts)), None)
        # A month's report is issued in the next.
        if not plain or (plain[0].likelihood is Likelihood.ISSUED and named and named.month):
            return named
        return Month(plain[0].stamp.year or 0, plain[0].stamp.month)

    # The date of a table that has none of its own

    def date_of(
        self, sheet: Sheet, around: Surroundings, day_first: bool | None
    ) -> tuple[datetime, Place | None]:
        """From the text around it, else the sheet's name, else the rest of the file. With the cell, if in the sheet."""
        stated = around.dates
        named = self._sheet_day(sheet, around, day_first)
        has_better = named or self._on_cover(Likelihood.STRANGE)
        if not stated or (stated[0].likelihood is Likelihood.ISSUED and has_better):
            return named or self._with_half_day(self._file_day(around, day_first), sheet), None
        moment = self._only(stated, around, day_first)
        is_its_month = named and (named.month, named.day) == (moment.month, moment.year % 100)  # as Dec-24 is
        if (
            named
            and named.date() != moment.date()
            and not (is_its_month and sheet.name[0].isalpha() and sheet.name.isascii())
        ):
            message = _("The sheet is named for {named} but is dated {dated}.")
            raise Question(message.format(named=named.date(), dated=moment.date()), "date", [stated[0].place])
        return self._with_half_day(moment, sheet), stated[0].place

    def _file_day(self, around: Surroundings, day_first: bool | None) -> datetime:
        if labelled := self._on_cover(Likelihood.STRANGE):
            return self._only_elsewhere(labelled, around, day_first)
        for name in self._names:
            if stamps := self._stamps_in_name(name, self._month(around)):
                return self.resolve(stamps[-1:], around, day_first)[0]
        on_other_sheets = [dated for head in self._heads for dated in head.dates]
        if elsewhere := on_other_sheets or self._on_cover(Likelihood.ISSUED):
            return self._only_elsewhere(elsewhere, around, day_first)
        raise Question(_("No date was found in the sheet, its name or the file's name."), "date")

    def _on_cover(self, least: Likelihood) -> list[Dated]:
        return [dated for cover in self._covers for dated in cover.dates if dated.likelihood >= least]

    def _only(self, candidates: Sequence[Dated], around: Surroundings, day_first: bool | None) -> datetime:
        found = {self.resolve([dated.stamp], around, day_first, dated.place)[0] for dated in candidates}
        days = sorted({str(moment.date()) for moment in found})
        if len(days) > 1:
            message = _("More than one date could be that of the readings: {dates}.")
            raise Question(
                message.format(dates=", ".join(days)), "date", [dated.place for dated in candidates]
            )
        return max(found)

    def _only_elsewhere(
        self, candidates: Sequence[Dated], around: Surroundings, day_first: bool | None
    ) -> datetime:
        try:
            return self._only(candidates, around, day_first)
        except Question as question:  # whose cells are not on this table's sheet
            raise Question(str(question), question.option) from question

    def _with_half_day(self, moment: datetime, sheet: Sheet) -> datetime:
        is_afternoon = moment.time() == time() and says("afternoon", f"{sheet.name} {self._path.stem}")
        return datetime.combine(moment, AFTERNOON) if is_afternoon else moment

    def _sheet_day(self, sheet: Sheet, around: Surroundings, day_first: bool | None) -> datetime | None:
        """Sheets are dated as a run, so that "12.31" is followed by the next year's "1.1"."""
        if not (stamps_in(sheet.name) or stamp_of(sheet.name, bare=True)):
            return None
        near = self._month(around)
        if (near, day_first) not in self._sheet_days:
            named = {
                other.name: found[0]
                for other in self._sheets
                if (found := self._stamps_in_name(other.name, near))
            }
            try:
                days = self._resolved(list(named.values()), near, day_first)
            except Question:
                if around.dates:
                    return None
                raise
            self._sheet_days[near, day_first] = dict(zip(named, days, strict=True))
        return self._sheet_days[near, day_first].get(sheet.name)

    def _stamps_in_name(self, name: str, near: Month | None) -> list[WrittenDate]:
        """A bare "6.14" needs a year from elsewhere. "1-2" may be a section, so it must fall in that month too."""
        if found := stamps_in(name):
            return [stamp for stamp, _lead in found]
        stamp = stamp_of(name, bare=True)
        if not stamp or not (near or stamp.year):
            return []
        is_in_month = near and near.month in (stamp.month, stamp.day) and not self.named_day
        return [stamp] if is_in_month or not re.match(r"\d\d?-", name) else []


def _names_a_month(text: str) -> bool:
    """Or only a year, and as no part of a date, which may be of something else."""
    month = month_in(text)
    return bool(month and (month.month or text.rstrip(")）").endswith(f"{month.year}年"))) and not (
        stamps_in(text) or says("date_decoy", text)
    )


def _ambiguity(stamp: WrittenDate) -> str:
    text = "/".join(f"{part:02}" for part in (stamp.month, stamp.day, stamp.year) if part)
    message = _("The date {text} is ambiguous: the day or the month may come first ({first} or {second}).")
    return message.format(
        text=text, first=f"{stamp.day:02}-{stamp.month:02}", second=f"{stamp.month:02}-{stamp.day:02}"
    )
