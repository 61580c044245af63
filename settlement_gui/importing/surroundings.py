"""What the text around a table says: its date, pit, item, unit and sign, the weather, the works, the limits."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from settlement_gui.domain.items import Item
from settlement_gui.domain.works import Weather
from settlement_gui.importing import phrases
from settlement_gui.importing.phrases import Phrase, Said, Value, phrases_in
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.sign_notes import Signs
from settlement_gui.importing.stated_dates import Dated, likeliest_dates
from settlement_gui.importing.tables import Table
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import first_said, folded, items_in, pattern, says, unit_in

Finder = Callable[[Sequence[Phrase]], list[Said[Value]]]
_COVER_ROWS = 60


class Gaps:
    """A sheet's phrases above its first table, between its stacked tables, and below the last."""

    def __init__(self, gaps: Sequence[Sequence[Phrase]]) -> None:
        self._gaps = gaps
        self._found: dict[Finder[Any], tuple[list[list[Said[Any]]], list[int]]] = {}

    def __len__(self) -> int:
        return len(self._gaps)

    def search(self, find: Finder[Value]) -> tuple[list[list[Said[Value]]], list[int]]:
        """What each gap says, and which of them say anything."""
        if find not in self._found:
            said = [find(gap) for gap in self._gaps]
            self._found[find] = said, [index for index, each in enumerate(said) if each]
        return self._found[find]


@dataclass(frozen=True)
class Surroundings:
    """The gaps of a sheet, seen from one table."""

    gaps: Gaps
    above: int = 0  # the gap above the table
    span: range = range(0)

    @classmethod
    def of_cover(cls, sheet: Sheet) -> "Surroundings":
        return cls(Gaps([list(phrases_in(sheet, sheet.filled[:_COVER_ROWS]))]))

    @classmethod
    def of_each(cls, sheet: Sheet, tables: Sequence[Table]) -> list["Surroundings"]:
        if not tables:
            return []
        tiers: list[int] = []  # the first row of each set of tables that stand side by side
        outside, end = sheet.filled.copy(), -1
        for table in tables:
            if table.rows[0] > end:
                tiers.append(table.rows[0])
            end = max(end, table.rows[-1])
            outside[[*table.band, *table.rows], table.span.start : table.span.stop] = False
        between: list[list[Phrase]] = [[] for _gap in range(len(tiers) + 1)]
        for phrase in phrases_in(sheet, outside):
            between[bisect_right(tiers, phrase.place[0])].append(phrase)
        gaps = Gaps(between)
        return [cls(gaps, bisect_right(tiers, table.rows[0]) - 1, table.span) for table in tables]

    def _own(
        self, find: Finder[Value], is_in_head: bool = False, is_adjacent: bool = False
    ) -> list[Said[Value]]:
        """Between two stacked tables stands one's foot and the next one's head. The first table shows which is which."""
        said, telling = self.gaps.search(find)
        count_above = bisect_right(telling, self.above)
        nearest = telling[max(count_above - 1, 0) : count_above]
        if not (is_in_head or said[0]):
            nearest = telling[count_above : count_above + 1]
        if not nearest or (is_adjacent and nearest[0] - self.above not in (0, 1)):
            return []
        return self._on_own_page(said[nearest[0]])

    def _on_own_page(self, said: list[Said[Value]]) -> list[Said[Value]]:
        return [each for each in said if each.place[1] in self.span] or said

    @cached_property
    def dates(self) -> list[Dated]:
        """The likeliest dates of the readings. More than one is a question for the user."""
        found = self._own(likeliest_dates)
        if found and len(self.gaps) == 2:  # a lone table owns both its head and its foot
            below = self._on_own_page(self.gaps.search(likeliest_dates)[0][1])
            found = below if below and below[0].value.overrules(found[0].value) else found
        return list({dated.stamp: dated for _place, dated in found}.values())

    @cached_property
    def titles(self) -> list[str]:
        """Texts above the table that may name the item, nearest first."""
        said = self.gaps.search(phrases.titles)[0]
        own, higher = said[self.above], [*self._own(phrases.item_titles, is_in_head=True), *said[0]]
        if self.above:
            higher = [
                each for each in higher if not any(_supersedes(text, each.value) for _place, text in own)
            ]
        found = [*own, *higher]
        own_rows = {row for (row, column), _text in found if column in self.span}  # each page has its title
        return list(
            dict.fromkeys(text for (row, col), text in found if col in self.span or row not in own_rows)
        )

    def pit(self) -> str:
        return self._name(phrases.pits)

    def point(self) -> str:
        return self._name(phrases.points)

    def _name(self, find: Finder[str]) -> str:
        found = self._own(find, is_in_head=True)
        return clean_name(found[-1].value) if found else ""

    def unit(self) -> str:
        stated = [unit for _place, unit in self._own(phrases.units)]
        brackets = [each for title in self.titles[:2] for each in re.findall(r"[(（].{1,6}[)）]", title)]
        return "mm" if "mm" in stated else next(filter(None, [*stated, *map(unit_in, brackets)]), "")

    def notes(self) -> list[str]:
        return [text for _place, text in self._own(phrases.notes)]

    def signs(self) -> Signs:
        return {way: sign for _place, signs in self._own(phrases.signs) for way, sign in signs.items()}

    def weather(self) -> Weather | None:
        for _place, text in self._own(phrases.weathers, is_adjacent=True):
            words = pattern("temperature").split(folded(re.split(r"\s{2,}", text)[0]))[0]
            if name := first_said("weather", words[:24]):
                return Weather(name)
        return None

    def stage(self) -> str:
        return next((text for _place, text in self._own(phrases.stages, is_adjacent=True)), "")

    def limits(self) -> tuple[float | None, float | None]:
        """A stated total and rate, as in "控制值：累计30mm，速率3mm/d"."""
        amounts = pattern("amount").findall(
            folded(" ".join(text for _place, text in self._own(phrases.limits)))
        )
        totals = [float(amount) * (10 if unit == "cm" else 1) for amount, unit in amounts if "/" not in unit]
        rates = [float(amount) for amount, unit in amounts if "/" in unit]
        return max(totals, default=None), max(rates, default=None)


def _supersedes(title: str, higher: str) -> bool:
    """Whether a title higher on the sheet is that of another section, and says nothing of this one."""
    if len(theirs := items_in(higher)) != 1:
        return False
    can_move = theirs[0] is not None and (theirs[0].is_vertical or theirs[0] is Item.WALL_TOP_HORIZONTAL)
    if says("plain_settlement", title):
        return not can_move
    return says("bare_displacement", title) and says("plain_settlement", higher)
