"""Which of the text on a sheet is one table's own: its date, pit, titles, unit, sign, weather, works and limits."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct

from settlement_gui.domain.works import Weather
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout import phrases
from settlement_gui.importing.layout.phrases import Phrase, Said, Value, phrases_in
from settlement_gui.importing.layout.stated_dates import Dated, likeliest_dates
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.words.items import (
    WALL_TOP,
    is_of_monitoring,
    items_in,
)
from settlement_gui.importing.words.names import clean_name, code_in
from settlement_gui.importing.words.units import kind_of, unit_mentioned
from settlement_gui.importing.words.vocabulary import first_said, folded, pattern, says

Finder = Callable[[Sequence[Phrase]], list[Said[Value]]]
COVER_ROWS = 60  # of a sheet with no table, that are searched
_LONGEST_WEATHER = 24
_LEAST_ROWS = 2  # of figures, that make a table
_LEAST_HEADINGS = 3  # in a row that heads another table, and is no title


class Gaps:
    """A sheet's phrases above its first table, between its stacked tables, and below the last."""

    def __init__(self, gaps: Sequence[Sequence[Phrase]]) -> None:
        self._gaps = gaps
        self._found: dict[Finder[Any], tuple[list[list[Said[Any]]], list[int]]] = {}

    def __len__(self) -> int:
        return len(self._gaps)

    @property
    def first(self) -> Sequence[Phrase]:
        return self._gaps[0]

    def search(self, find: Finder[Value]) -> tuple[list[list[Said[Value]]], list[int]]:
        """What each gap says, and which of them say anything."""
        if find not in self._found:
            by_gap = [find(gap) for gap in self._gaps]
            self._found[find] = by_gap, [index for index, said in enumerate(by_gap) if said]
        return self._found[find]


class Surroundings(Struct, frozen=True, dict=True):
    """The gaps of a sheet, seen from one table."""

    gaps: Gaps
    above: int = 0  # the gap above the table
    span: range = range(0)

    @classmethod
    def of_cover(cls, sheet: Sheet) -> "Surroundings":
        return cls(Gaps([list(phrases_in(sheet, sheet.filled[:COVER_ROWS]))]))

    @classmethod
    def of_tables(cls, sheet: Sheet, tables: Sequence[SheetTable]) -> list["Surroundings"]:
        if not tables:
            return []
        tiers: list[int] = []  # the first row of each set of tables that stand side by side
        outside = sheet.filled.copy()
        end = -1
        for table in tables:
            if table.rows[0] > end:
                tiers.append(int(table.rows[0]))
            end = max(end, table.rows[-1])
            columns = slice(table.span.start, table.span.stop)
            outside[table.band.start : table.band.stop, columns] = False
            outside[table.rows, columns] = False
        between: list[list[Phrase]] = [[] for _gap in range(len(tiers) + 1)]
        for phrase in phrases_in(sheet, outside):
            between[bisect_right(tiers, phrase.place[0])].append(phrase)
        gaps = Gaps(between)
        return [cls(gaps, bisect_right(tiers, table.rows[0]) - 1, table.span) for table in tables]

    @property
    def is_alone(self) -> bool:
        """With no table above or below it, so that it owns both the head and the foot."""
        return len(self.gaps) == 2

    @property
    def is_untitled(self) -> bool:
        """Below another table, with nothing between them that names an item."""
        return bool(self.above) and not self.gaps.search(phrases.item_titles)[0][self.above]

    def _own(
        self, find: Finder[Value], is_in_head: bool = False, is_adjacent: bool = False
    ) -> list[Said[Value]]:
        """Between two stacked tables stands one's foot and the next one's head. The first table shows which is which."""
        by_gap, telling = self.gaps.search(find)
        count_above = bisect_right(telling, self.above)
        nearest = telling[max(count_above - 1, 0) : count_above]
        if not (is_in_head or by_gap[0]):
            nearest = telling[count_above : count_above + 1]
        if not nearest or (is_adjacent and nearest[0] - self.above not in (0, 1)):
            return []
        return self._on_own_page(by_gap[nearest[0]])

    def _on_own_page(self, found: list[Said[Value]]) -> list[Said[Value]]:
        return [said for said in found if said.place[1] in self.span] or found

    @cached_property
    def dates(self) -> list[Dated]:
        """The likeliest dates of the readings. More than one is a question for the user."""
        found = self._own(likeliest_dates)
        if found and self.is_alone:
            below = self._on_own_page(self.gaps.search(likeliest_dates)[0][1])
            if below and below[0].value.overrules(found[0].value):
                found = below
        return list({dated.stamp: dated for _place, dated in found}.values())

    @cached_property
    def titles(self) -> list[str]:
        """Texts above the table that may name the item, nearest first."""
        by_gap = self.gaps.search(phrases.titles)[0]
        own = by_gap[self.above]
        higher = [*self._own(phrases.item_titles, is_in_head=True), *by_gap[0]]
        found = [*own, *(said for said in higher if not self._is_superseded(said.value))]
        own_rows = {row for (row, column), _text in found if column in self.span}  # each page has its title
        texts = (text for (row, column), text in found if column in self.span or row not in own_rows)
        return list(dict.fromkeys(texts))

    @cached_property
    def descriptions(self) -> list[str]:
        """Its titles and captions: its own, and then those higher on the sheet."""
        own = [
            self._on_own_page(self.gaps.search(find)[0][self.above])
            for find in (phrases.titles, phrases.captions)
        ]
        own_titles = [text for _place, text in own[0] if text in self.titles]
        higher = [
            text for _place, text in self.gaps.search(phrases.captions)[0][0] if not self._is_superseded(text)
        ]
        return list(dict.fromkeys([*own_titles, *(text for _place, text in own[1]), *self.titles, *higher]))

    def naming(self, texts: Sequence[str]) -> list[str]:
        """Those in which a code may be a point's, and is not an instrument's model or number."""
        by_gap = self.gaps.search(phrases.labelled_values)[0]
        values = {text for _place, text in (*by_gap[0], *by_gap[self.above])}
        return [text for text in texts if text not in values]

    def _is_superseded(self, higher: str) -> bool:
        own = self.gaps.search(phrases.titles)[0][self.above] if self.above else []
        return any(_supersedes(text, higher) for _place, text in own)

    def head_texts(self) -> list[str]:
        return [phrase.text for phrase in self.gaps.first if phrase.text]

    def members(self) -> list[str]:
        """What follows a label such as "Instrument No.", which may be the point's name or a probe's."""
        return [
            clean_name(re.split("[(（]", name)[0])
            for _place, name in self._own(phrases.members, is_in_head=True)
        ]

    def initial_level(self) -> float:
        """Of a table's one point, or NaN."""
        return next((level for _place, level in self._own(phrases.initial_levels, is_in_head=True)), math.nan)

    def pit(self) -> str:
        return self._name(phrases.pits)

    def point(self) -> str:
        name = self._name(phrases.points)
        code = code_in(name)
        return (
            code if re.fullmatch(r" ?[(（].{4,}[)）]", name.removeprefix(code)) else name
        )  # without a remark

    def _name(self, find: Finder[str]) -> str:
        found = self._own(find, is_in_head=True)
        return clean_name(found[-1].value) if found else ""

    def unit(self, *names: str) -> str:
        """By a label, else by what a near title, a note on the sign or one of these names mentions."""
        stated = [unit for _place, unit in self._own(phrases.units)]
        texts = [*self.descriptions[:2], self.sign_note(), *names]
        stated.sort(key=lambda unit: unit == "m")  # which is that of any levels
        return "mm" if "mm" in stated else next(filter(None, [*stated, *map(unit_mentioned, texts)]), "")

    def unusual_unit(self) -> str:
        """That any title or note mentions. Metres and millimetres are mentioned of too much else."""
        mentioned = [self.unit(), *map(unit_mentioned, [*self.descriptions, *self.notes()])]
        return next((unit for unit in mentioned if kind_of(unit) and unit not in ("m", "mm")), "")

    def notes(self) -> list[str]:
        return [text for _place, text in self._own(phrases.notes)]

    def sign_note(self) -> str:
        return "。".join(note for _place, note in self._own(phrases.sign_notes))

    def weather(self) -> Weather | None:
        for _place, text in self._own(phrases.weathers, is_adjacent=True):
            words = pattern("temperature").split(folded(re.split(r"\s{2,}", text)[0]))[0]
            if name := first_said("weather", words[:_LONGEST_WEATHER]):
                return Weather(name)
        return None

    def stage(self) -> str:
        return next((text for _place, text in self._own(phrases.stages, is_adjacent=True)), "")

    def limit_lines(self) -> list[str]:
        """Those next to the table."""
        if self.is_alone:
            found = [
                said for gap in self.gaps.search(phrases.limit_lines)[0] for said in self._on_own_page(gap)
            ]
        else:
            found = self._own(phrases.limit_lines, is_adjacent=True)
        return [text for _place, text in found]

    def lines_above(self) -> list[str]:
        """Its titles, after the lines on control values that stand nearer. One with figures of its own is left out."""
        titles, lines, figures = (
            self._on_own_page(self.gaps.search(find)[0][self.above])
            for find in (phrases.titles, phrases.limit_lines, phrases.figures)
        )
        nearest = max((row for (row, _column), text in titles if says("measured_title", text)), default=-1)
        nearer = [text for (row, _column), text in reversed(lines) if row >= nearest]
        figure_rows = sorted({row for (row, _column), _text in figures})
        other_table = figure_rows[-_LEAST_ROWS] if len(figure_rows) >= _LEAST_ROWS else -1
        closed = {text for (row, _column), text in (*titles, *lines) if row < other_table}
        own = [*(text for text in nearer if text.count(" | ") < _LEAST_HEADINGS - 1), *self.descriptions]
        return [text for text in own if text not in closed]

    def all_limit_lines(self) -> list[str]:
        return [text for gap in self.gaps.search(phrases.limit_lines)[0] for _place, text in gap]


def _supersedes(title: str, higher: str) -> bool:
    """Whether a title higher on the sheet is that of another section, and says nothing of this one."""
    theirs = items_in(higher)
    is_of_another_subject = says("unknown_subject", title) and not (
        items_in(title) or says("sentence", title)
    )
    if is_of_another_subject and set(theirs) == WALL_TOP:
        return True
    if theirs and items_in(title) and is_of_monitoring(title) and set(theirs).isdisjoint(items_in(title)):
        return True
    if len(theirs) != 1:
        return False
    if is_of_another_subject or (first_said("instrument", title) and not items_in(title)):
        return True
    if says("plain_settlement", title):
        return theirs[0] is None or not theirs[0].is_total or theirs[0].is_by_depth
    return says("bare_displacement", title) and says("plain_settlement", higher)
