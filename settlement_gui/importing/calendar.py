"""Settles a file's dates: the order of day and month, missing years, and the date of a table that has none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import cached_property
from pathlib import Path

from settlement_gui.domain.language import _
from settlement_gui.importing.dates import (
    AFTERNOON,
    Stamp,
    day_first_in,
    moments,
    month_in,
    ordered,
    stamp_of,
    stamps_in,
)
from settlement_gui.importing.findings import Place, Question
from settlement_gui.importing.phrases import ISSUED, LABELLED, Dated
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.surroundings import Surroundings
from settlement_gui.importing.vocabulary import folded, says


class Calendar:
    def __init__(self, path: Path, sheets: Sequence[Sheet], covers: Sequence[Surroundings]) -> None:
        self._path, self._sheets, self._covers = path, sheets, covers
        self._names = [path.stem, path.absolute().parent.name]

    @cached_property
    def proven_day_first(self) -> bool | None:
        """The order that some date anywhere in the file proves, such as 15/06/2021."""
        texts = {cell for sheet in self._sheets for row in sheet.cells for cell in row if type(cell) is str}
        stamps = [
            stamp
            for text in (*texts, self._path.stem)
            if re.search(r"\d[-/.]\d\d?[-/.]\d", text)
            for stamp, _lead in stamps_in(text)
        ]
        return day_first_in(stamps)

    def resolve(
        self, stamps: Sequence[Stamp], around: Surroundings, day_first: bool | None, place: Place | None
    ) -> list[datetime]:
        """A run of dates from one table. `day_first` is the user's word, for where the file proves nothing."""
        places = [place] if place else []
        near = self._month(around) if any(stamp.year is None for stamp in stamps) else None
        if unsure := next((stamp for stamp in stamps if stamp.either_way), None):
            proofs = day_first_in(stamps), self._order_for(unsure, near), day_first
            order = next((proof for proof in proofs if proof is not None), None)
            if order is None:
                first, second = (f"{each.month:02}-{each.day:02}" for each in (ordered(unsure, True), unsure))
                message = _(
                    "The date {text} is ambiguous: the day or the month may come first ({first} or {second})."
                )
                text = "/".join(f"{part:02}" for part in (unsure.month, unsure.day, unsure.year) if part)
                raise Question(message.format(text=text, first=first, second=second), "day_first", places)
            stamps = [ordered(stamp, order) for stamp in stamps]
        resolved = moments(stamps, near)
        if None in resolved:
            raise Question(
                _("A date has no year, and neither the sheet nor the file's name gives one."), "date", places
            )
        return [moment for moment in resolved if moment]

    def date_of(
        self, sheet: Sheet, around: Surroundings, day_first: bool | None
    ) -> tuple[datetime, Place | None]:
        """From the text around a table, else the sheet's name, a cover sheet, or the file's or folder's name."""
        in_sheet = around.dates()
        on_cover = [dated for cover in self._covers for dated in cover.dates() if dated.standing >= LABELLED]
        named = self._sheet_date(sheet, around, day_first)
        if in_sheet and not (in_sheet[0].standing == ISSUED and (named or on_cover)):
            moment = self._only(in_sheet, around, day_first)
            if named and named.date() != moment.date():
                message = _("The sheet is named for {named} but is dated {dated}.")
                raise Question(
                    message.format(named=named.date(), dated=moment.date()), "date", [in_sheet[0].place]
                )
            return self._with_half_day(moment, sheet), in_sheet[0].place
        if named:
            return named, None
        if on_cover:
            return self._with_half_day(self._only(on_cover, around, day_first), sheet), None
        for name in self._names:
            if stamps := [stamp for stamp, _lead in stamps_in(name)] or self._bare(name, around):
                return self._with_half_day(self.resolve(stamps[-1:], around, day_first, None)[0], sheet), None
        raise Question(_("No date was found in the sheet, its name or the file's name."), "date")

    def named_day(self) -> datetime | None:
        """The date in the file's name, where it is complete and plain."""
        stamps = [stamp for stamp, _lead in stamps_in(self._path.stem) if stamp.year and not stamp.either_way]
        return moments(stamps)[0] if len(stamps) == 1 else None

    def _only(self, candidates: Sequence[Dated], around: Surroundings, day_first: bool | None) -> datetime:
        found = {self.resolve([each.stamp], around, day_first, each.place)[0] for each in candidates}
        if len({moment.date() for moment in found}) > 1:
            days = ", ".join(sorted(str(moment.date()) for moment in found))
            message = _("More than one date could be that of the readings: {dates}.")
            raise Question(message.format(dates=days), "date", [each.place for each in candidates])
        return max(found)

    def _with_half_day(self, moment: datetime, sheet: Sheet) -> datetime:
        is_afternoon = moment.time() == time() and says("afternoon", f"{sheet.name} {self._path.stem}")
        return datetime.combine(moment, AFTERNOON) if is_afternoon else moment

    def _sheet_date(self, sheet: Sheet, around: Surroundings, day_first: bool | None) -> datetime | None:
        """Sheets are dated as a run, so that "12.31" is followed by the next year's "1.1"."""
        stamps = {
            each.name: found[0] for each in self._sheets if (found := self._name_stamps(each.name, around))
        }
        if sheet.name not in stamps:
            return None
        try:
            return self.resolve(list(stamps.values()), around, day_first, None)[
                list(stamps).index(sheet.name)
            ]
        except Question:
            if around.dates():
                return None
            raise

    def _name_stamps(self, name: str, around: Surroundings) -> list[Stamp]:
        return [stamp for stamp, _lead in stamps_in(name)] or self._bare(name, around)

    def _bare(self, name: str, around: Surroundings) -> list[Stamp]:
        """ "6.14" or "14日" as a name. "1-2" may be a section, so it counts only in the month that the file names."""
        stamp, day = stamp_of(name, bare=True), re.fullmatch(r"(\d\d?)[日号]", folded(name))
        if not (stamp or day) or not (near := self._month(around)):
            return []
        if day:
            return [Stamp(near[0], near[1], int(day[1]))] if near[1] else []
        assert stamp
        is_dashed = bool(re.match(r"\d\d?-", name))
        return (
            [replace(stamp)]
            if not is_dashed or (near[1] in (stamp.month, stamp.day) and not self.named_day())
            else []
        )

    def _order_for(self, stamp: Stamp, near: tuple[int, int | None] | None) -> bool | None:
        if self.proven_day_first is not None:
            return self.proven_day_first
        named = self.named_day()
        if named and {named.month, named.day} == {stamp.month, stamp.day}:
            return named.day == stamp.month
        if stamp.year is None and near and near[1] in (stamp.month, stamp.day):
            return near[1] == stamp.day
        is_chinese = any(
            re.search(r"[\u4e00-\u9fff]", cell)
            for row in self._sheets[0].cells[:8]
            for cell in row
            if isinstance(cell, str)
        )
        return False if stamp.year is None and is_chinese else None

    def _month(self, around: Surroundings) -> tuple[int, int | None] | None:
        stated = [
            (each.stamp.year, each.stamp.month)
            for each in around.dates()
            if each.stamp.year and not each.stamp.either_way
        ]
        titles = [
            title
            for each in (around, *self._covers)
            for title in each.titles
            if not re.search(r"[A-Z]{2} ?/?T? ?\d", title)
        ]
        texts = [*titles, *self._names, *(sheet.name for sheet in self._sheets)]
        return next(filter(None, [*stated, *map(month_in, texts)]), None)
