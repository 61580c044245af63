"""What the text around a table says: its date, pit, item, unit and sign, the weather, the works, the limits."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from settlement_gui.domain.works import Weather
from settlement_gui.importing.phrases import Dated, Gap, Phrase, phrases_outside
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.tables import Table
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import Role, first_said, folded, pattern, role_of, unit_in

Found = TypeVar("Found")
_COVER_ROWS = 60


@dataclass(frozen=True)
class Surroundings:
    """The gaps between a sheet's tables, seen from one table."""

    gaps: Sequence[Gap]
    above: int = 0  # the gap above the table
    span: range = range(0)

    @classmethod
    def of_cover(cls, sheet: Sheet) -> "Surroundings":
        return cls([Gap(phrases_outside(sheet, set(range(_COVER_ROWS, len(sheet.cells)))))])

    @classmethod
    def of_each(cls, sheet: Sheet, tables: Sequence[Table]) -> list["Surroundings"]:
        tiers: list[int] = []  # the first row of each set of tables that stand side by side
        end = -1
        for table in tables:
            tiers += [table.rows[0]] if table.rows[0] > end else []
            end = max(end, table.rows[-1])
        found: list[list[Phrase]] = [[] for _gap in range(len(tiers) + 1)]
        for phrase in (
            phrases_outside(sheet, {row for table in tables for row in (*table.band, *table.rows)})
            if tables
            else ()
        ):
            found[bisect_right(tiers, phrase.place[0])].append(phrase)
        gaps = [Gap(phrases) for phrases in found]
        return [cls(gaps, bisect_right(tiers, table.rows[0]) - 1, table.span) for table in tables]

    def _own(self, find: Callable[[Gap], list[Found]], is_in_head: bool = False) -> list[Found]:
        """Between two stacked tables stands one's foot and the next one's head. The first table shows which is which."""
        gaps = (
            self.gaps[self.above :: -1] if is_in_head or find(self.gaps[0]) else self.gaps[self.above + 1 :]
        )
        return next(filter(None, map(find, gaps)), [])

    def dates(self) -> list[Dated]:
        """The likeliest dates of the readings. More than one is a question for the user."""
        found = self._own(lambda gap: gap.dates)
        below = self.gaps[min(self.above + 1, len(self.gaps) - 1)].dates
        if len(self.gaps) == 2 and found and below and below[0].standing > found[0].standing:
            found = below
        found = [each for each in found if each.place[1] in self.span] or found
        return list({each.stamp: each for each in found}.values())

    @cached_property
    def titles(self) -> list[str]:
        """Texts above the table that may name the item, nearest first."""
        nearest = self._own(lambda gap: gap.item_titles, is_in_head=True)
        phrases = [*self.gaps[self.above].titles, *nearest, *self.gaps[0].titles]
        own_rows = {
            each.place[0] for each in phrases if each.place[1] in self.span
        }  # pages side by side each have a title
        return list(
            dict.fromkeys(
                each.text for each in phrases if each.place[1] in self.span or each.place[0] not in own_rows
            )
        )

    def label(self, role: Role) -> str:
        """What stands after a label such as "Pit:" or "孔号"."""
        found = self._own(
            lambda gap: [each for label, each in gap.labelled if role_of(label) is role], is_in_head=True
        )
        return (
            clean_name(([each for each in found if each.place[1] in self.span] or found)[-1].text)
            if found
            else ""
        )

    def unit(self) -> str:
        found = self._own(lambda gap: gap.units)
        in_title = [
            unit_in(bracket)
            for title in self.titles[:2]
            for bracket in re.findall(r"[(（].{1,6}[)）]", title)
        ]
        return "mm" if "mm" in found else next(filter(None, found + in_title), "")

    def signs(self) -> dict[str, int]:
        return {way: sign for signs in self._own(lambda gap: gap.signs) for way, sign in signs.items()}

    def _after(self, label: str) -> list[str]:
        return self._own(lambda gap: gap.after_labels[label])

    def weather(self) -> Weather | None:
        found = self._after("weather_label")
        name = first_said("weather", re.split(r"\s{2,}|温度|气温", found[0])[0][:24]) if found else None
        return Weather(name) if name else None

    def stage(self) -> str:
        return next(iter(self._after("stage_label")), "")

    def limits(self) -> tuple[float | None, float | None]:
        """A stated total and rate, as in "控制值：累计30mm，速率3mm/d"."""
        amounts = re.findall(
            r"(\d+(?:\.\d+)?) ?(mm ?/ ?(?:d|天)|mm|kn)", folded(" ".join(self._after("limit_label")))
        )
        total, rate = (
            [float(n) for n, unit in amounts if ("/" in unit) == is_rate] for is_rate in (False, True)
        )
        return max(total, default=None), max(rate, default=None)


def dug_depth_m(stage: str) -> float | None:
    depths = {float(depth) for depth in pattern("dug_depth").findall(folded(stage))}
    return depths.pop() if len(depths) == 1 else None
