"""Settles a file's dates: the order of their parts, missing years, and the date of a table that has none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path

from settlement_gui.domain.language import _
from settlement_gui.importing.dates import (
    AFTERNOON,
    Month,
    Stamp,
    day_first_in,
    moments,
    month_in,
    stamp_of,
    stamps_in,
)
from settlement_gui.importing.findings import Place, Question
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.stated_dates import Dated, Standing
from settlement_gui.importing.surroundings import Surroundings
from settlement_gui.importing.vocabulary import remembered, says

_LONG_AGO = timedelta(5 * 365)  # a date this old is doubted, if its other reading is more recent
_is_dated_in_figures = remembered(re.compile(r"\d[-/.]\d\d?[-/.]\d").search)


class Calendar:
    """`day_first` is the user's word throughout, for where the file proves nothing."""

    def __init__(
        self,
        path: Path,
        sheets: Sequence[Sheet],
        covers: Sequence[Surroundings],
        heads: Sequence[Surroundings],
    ) -> None:
        """`heads` are those of sheets whose date may stand for the others'."""
        self._path, self._sheets, self._covers, self._heads = path, sheets, covers, heads
        self._names = [path.stem, path.absolute().parent.name]
        self._sheet_days: dict[tuple[Month | None, bool | None], dict[str, datetime]] = {}

    @cached_property
    def proven_day_first(self) -> bool | None:
        """The order that some date anywhere in the file proves, such as 15/06/2021. In Chinese, 21/06/14 proves none."""
        dated = filter(_is_dated_in_figures, chain([self._path.stem], *(each.texts for each in self._sheets)))
        stamps = (stamp for text in dated for stamp, _lead in stamps_in(text))
        return day_first_in(stamp for stamp in stamps if not (stamp.year_first and self._is_chinese))

    @cached_property
    def named_day(self) -> datetime | None:
        """The date in the file's name, where it is complete and plain."""
        stamps = [stamp for stamp, _lead in stamps_in(self._path.stem) if stamp.is_plain]
        return moments(stamps)[0] if len(stamps) == 1 else None

    @cached_property
    def _is_chinese(self) -> bool:
        return any(says("chinese", text) for sheet in self._sheets for text in sheet.texts[:20])

    # Dates that are written out

    def resolve(
        self,
        stamps: Sequence[Stamp],
        around: Surroundings,
        day_first: bool | None,
        place: Place | None = None,
    ) -> list[datetime]:
        """A run of dates from one table."""
        near = None if all(stamp.is_plain for stamp in stamps) else self._month(around)
        return self._resolved(stamps, near, day_first, [place] if place else [])

    def _resolved(
        self,
        stamps: Sequence[Stamp],
        near: Month | None,
        day_first: bool | None,
        places: Sequence[Place] = (),
    ) -> list[datetime]:
        if day_first is None and self._is_year_first([stamp for stamp in stamps if stamp.year_first], near):
            stamps = [stamp.year_first or stamp for stamp in stamps]
        if unsure := next((stamp for stamp in stamps if stamp.either_way), None):
            proofs = day_first_in(stamps), self.proven_day_first, self._order_for(unsure, near), day_first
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

    def _is_year_first(self, stamps: Sequence[Stamp], near: Month | None) -> bool:
        """Whether 21/06/14 is in 2021: by a year that the file names, the tighter run, or else its language."""
        if not stamps:
            return False
        last = {stamp.year for stamp in stamps}
        first = {stamp.year_first.year for stamp in stamps if stamp.year_first}
        if near and (near.year in first) != (near.year in last):
            return near.year in first
        if len(first) != len(last):
            return len(first) < len(last)
        now, (earlier, later) = datetime.now(), moments([stamps[0].year_first or stamps[0], stamps[0]])
        if self._is_chinese and earlier and later and earlier < min(later, now - _LONG_AGO) and later <= now:
            message = _("More than one date could be that of the readings: {dates}.")
            raise Question(message.format(dates=f"{earlier.date()}, {later.date()}"), "day_first")
        return self._is_chinese

    def _order_for(self, stamp: Stamp, near: Month | None) -> bool | None:
        if (named := self.named_day) and {named.month, named.day} == {stamp.month, stamp.day}:
            return named.day == stamp.month
        if stamp.year is None and near and near.month in (stamp.month, stamp.day):
            return near.month == stamp.day
        return False if stamp.year is None and self._is_chinese else None

    def _month(self, around: Surroundings) -> Month | None:
        for stamp in (each.stamp for source in (around, *self._covers) for each in source.dates):
            if stamp.year and stamp.is_plain:
                return Month(stamp.year, stamp.month)
        titles = (title for each in (around, *self._covers) for title in each.titles)
        texts = [title for title in titles if not says("standard_number", title)] + self._names
        return next(filter(None, map(month_in, texts)), None) or self._month_of_sheets

    @cached_property
    def _month_of_sheets(self) -> Month | None:
        return next(filter(None, (month_in(sheet.name) for sheet in self._sheets)), None)

    # The date of a table that has none of its own

    def date_of(
        self, sheet: Sheet, around: Surroundings, day_first: bool | None
    ) -> tuple[datetime, Place | None]:
        """From the text around it, else the sheet's name, else the rest of the file. With the cell, if in the sheet."""
        stated, named = around.dates, self._sheet_day(sheet, around, day_first)
        has_better = named or self._on_cover(Standing.LABELLED)
        if not stated or (stated[0].standing is Standing.ISSUED and has_better):
            return named or self._with_half_day(self._file_day(around, day_first), sheet), None
        moment = self._only(stated, around, day_first)
        if named and named.date() != moment.date():
            message = _("The sheet is named for {named} but is dated {dated}.")
            raise Question(message.format(named=named.date(), dated=moment.date()), "date", [stated[0].place])
        return self._with_half_day(moment, sheet), stated[0].place

    def _file_day(self, around: Surroundings, day_first: bool | None) -> datetime:
        if labelled := self._on_cover(Standing.LABELLED):
            return self._only(labelled, around, day_first)
        for name in self._names:
            if stamps := self._stamps_in_name(name, self._month(around)):
                return self.resolve(stamps[-1:], around, day_first)[0]
        on_other_sheets = [dated for head in self._heads for dated in head.dates]
        if elsewhere := on_other_sheets or self._on_cover(Standing.ISSUED):
            return self._only(elsewhere, around, day_first)
        raise Question(_("No date was found in the sheet, its name or the file's name."), "date")

    def _on_cover(self, least: Standing) -> list[Dated]:
        return [dated for cover in self._covers for dated in cover.dates if dated.standing >= least]

    def _only(self, candidates: Sequence[Dated], around: Surroundings, day_first: bool | None) -> datetime:
        found = {self.resolve([each.stamp], around, day_first, each.place)[0] for each in candidates}
        if len(days := {str(moment.date()) for moment in found}) > 1:
            message = _("More than one date could be that of the readings: {dates}.")
            places = [each.place for each in candidates]
            raise Question(message.format(dates=", ".join(sorted(days))), "date", places)
        return max(found)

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
                each.name: found[0]
                for each in self._sheets
                if (found := self._stamps_in_name(each.name, near))
            }
            try:
                days = self._resolved(list(named.values()), near, day_first)
            except Question:
                if around.dates:
                    return None
                raise
            self._sheet_days[near, day_first] = dict(zip(named, days, strict=True))
        return self._sheet_days[near, day_first].get(sheet.name)

    def _stamps_in_name(self, name: str, near: Month | None) -> list[Stamp]:
        """A bare "6.14" needs a year from elsewhere. "1-2" may be a section, so it must fall in that month too."""
        if found := stamps_in(name):
            return [stamp for stamp, _lead in found]
        stamp = stamp_of(name, bare=True)
        if not stamp or not (near or stamp.year):
            return []
        is_in_month = near and near.month in (stamp.month, stamp.day) and not self.named_day
        return [stamp] if is_in_month or not re.match(r"\d\d?-", name) else []


def _ambiguity(stamp: Stamp) -> str:
    first, second = (f"{each.month:02}-{each.day:02}" for each in (stamp.ordered(True), stamp))
    text = "/".join(f"{part:02}" for part in (stamp.month, stamp.day, stamp.year) if part)
    message = _("The date {text} is ambiguous: the day or the month may come first ({first} or {second}).")
    return message.format(text=text, first=first, second=second)
