"""What the text around a table says: its date, pit, item, unit and sign, the weather, the works, the limits."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property
from typing import NamedTuple, TypeVar

from settlement_gui.domain.works import Weather
from settlement_gui.importing.dates import Stamp, clock_of, stamp_of, stamps_in
from settlement_gui.importing.findings import Place
from settlement_gui.importing.sheets import Cell, Sheet
from settlement_gui.importing.tables import Table
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import Role, first_said, folded, pattern, role_of, says, signs_in, unit_in

Found = TypeVar("Found")
_LONGEST_TITLE = 80
_MOST_ROWS = 20_000  # of text outside tables


class Phrase(NamedTuple):
    """A cell outside every table."""

    place: Place
    cell: Cell
    before: Cell  # the filled cell to its left, or else the cell above
    after: Cell  # the filled cell to its right

    @property
    def text(self) -> str:
        return self.cell if isinstance(self.cell, str) else ""


class Dated(NamedTuple):
    standing: int  # how surely this is the date of the readings
    stamp: Stamp
    place: Place


def phrases_outside(sheet: Sheet, tables: Sequence[Table]) -> list[Phrase]:
    inside = {row for table in tables for row in (*table.band, *table.rows)}
    phrases = []
    for row in sorted(set(sheet.filled.any(axis=1).nonzero()[0].tolist()) - inside)[:_MOST_ROWS]:
        entries = sheet.entries(row)
        for i, (column, cell) in enumerate(entries):
            before, above = entries[i - 1][1] if i else None, sheet.cells[row - 1][column] if row else None
            if not isinstance(before, str) and isinstance(above, str) and len(above) < 20:
                before = above
            phrases.append(Phrase((row, column), cell, before, entries[i + 1][1] if i + 1 < len(entries) else None))
    return phrases


@dataclass(frozen=True)
class Surroundings:
    """The phrases of a sheet, in the gaps between its tables, and the gap that lies above one table."""

    gaps: Sequence[Sequence[Phrase]]
    above: int = 0
    span: range = range(0)

    @classmethod
    def of_whole(cls, sheet: Sheet) -> "Surroundings":
        """A sheet with no table, such as a cover."""
        return cls([phrases_outside(sheet, [])])

    @classmethod
    def of_each(cls, sheet: Sheet, tables: Sequence[Table]) -> list["Surroundings"]:
        if not tables:
            return []
        starts = [table.rows[0] for table in tables]
        levels: list[int] = []  # the first row of each tier of tables that stand side by side
        end = -1
        for table in tables:
            if table.rows[0] > end:
                levels.append(table.rows[0])
            end = max(end, table.rows[-1])
        gaps: list[list[Phrase]] = [[] for _gap in range(len(levels) + 1)]
        for phrase in phrases_outside(sheet, tables):
            gaps[sum(start <= phrase.place[0] for start in levels)].append(phrase)
        tiers = (sum(level <= start for level in levels) - 1 for start in starts)
        return [cls(gaps, tier, table.span) for tier, table in zip(tiers, tables, strict=True)]

    def _own(self, find: Callable[[Sequence[Phrase]], list[Found]], heads: bool | None = None) -> list[Found]:
        """Between two stacked tables stands one's foot and the next one's head. The first table shows which is which."""
        heads = bool(find(self.gaps[0])) if heads is None else heads
        gaps = self.gaps[self.above :: -1] if heads else self.gaps[self.above + 1 :]
        return next((found for gap in gaps if (found := find(gap))), [])

    def dates(self) -> list[Dated]:
        """The likeliest dates of the readings. More than one is a question for the user."""
        best = max((each.standing for gap in self.gaps for each in _dates(gap)), default=0)
        found = self._own(lambda gap: [each for each in _dates(gap) if each.standing == best])
        found = [each for each in found if each.place[1] in self.span] or found
        return list({each.stamp: each for each in found}.values())

    @cached_property
    def titles(self) -> list[str]:
        """Texts above the table that may name the item, nearest first."""
        titles = []
        for gap in self.gaps[self.above :: -1]:
            titles += _labelled(gap, lambda label: says("item_label", label))
            plain = [each for each in gap if _is_title(each)]
            titles += [each.text for each in sorted(plain, key=lambda p: (p.place[1] not in self.span, -p.place[0]))]
        return titles

    def label(self, role: Role) -> str:
        """What stands after a label such as "Pit:" or "孔号"."""
        found = self._own(lambda gap: _labelled(gap, lambda label: role_of(label) is role), heads=True)
        return clean_name(found[-1]) if found else ""

    def unit(self) -> str:
        def units(gap: Sequence[Phrase]) -> list[str]:
            tails = [(folded(f"{p.text} {p.after or ''}"), pattern("unit_label").search(folded(p.text))) for p in gap]
            return [unit_in(part) for text, found in tails if found for part in re.split("[,;]", text[found.end() :])[:3]]

        found = [unit for unit in self._own(units) if unit]
        in_title = [unit_in(bracket) for title in self.titles[:2] for bracket in re.findall(r"[(（].{1,6}[)）]", title)]
        return "mm" if "mm" in found else next(filter(None, found + in_title), "")

    def signs(self) -> dict[str, int]:
        def notes(gap: Sequence[Phrase]) -> list[dict[str, int]]:
            return [signs for phrase in gap if (signs := signs_in(phrase.text))]

        return {way: sign for signs in self._own(notes) for way, sign in signs.items()}

    def weather(self) -> Weather | None:
        found = self._own(lambda gap: _after(gap, "weather_label"))
        name = first_said("weather", re.split(r"\s{2,}|温度|气温", found[0])[0][:24]) if found else None
        return Weather(name) if name else None

    def stage(self) -> str:
        return next(iter(self._own(lambda gap: _after(gap, "stage_label"))), "")

    def limits(self) -> tuple[float | None, float | None]:
        """A stated total and rate, as in "控制值：累计30mm，速率3mm/d"."""
        stated = folded(" ".join(self._own(lambda gap: _after(gap, "limit_label"))))
        amounts = re.findall(r"(\d+(?:\.\d+)?) ?(mm ?/ ?(?:d|天)|mm|kn)", stated)
        total, rate = ([float(n) for n, unit in amounts if ("/" in unit) == is_rate] for is_rate in (False, True))
        return max(total, default=None), max(rate, default=None)


def dug_depth_m(stage: str) -> float | None:
    depths = {float(depth) for depth in pattern("dug_depth").findall(folded(stage))}
    return depths.pop() if len(depths) == 1 else None


def _is_title(phrase: Phrase) -> bool:
    is_value = isinstance(phrase.before, str) and (says("head_label", phrase.before) or says("stage_label", phrase.before)) and not re.search(r"[:：].", phrase.before)
    is_label = says("head_label", phrase.text) or says("not_a_point", phrase.text) or says("stage_label", phrase.text[:6])
    is_pair = re.search(r"\D[:：]", phrase.text) and not says("title", re.split("[:：]", phrase.text)[0])
    return 0 < len(phrase.text) <= _LONGEST_TITLE and not (is_value or is_label or is_pair or signs_in(phrase.text))


def _labelled(gap: Sequence[Phrase], is_wanted: Callable[[str], bool]) -> list[str]:
    found = []
    for phrase in gap:
        for part in re.split(r"\s{2,}|[，,;；]", phrase.text):
            label, _colon, value = part.replace("：", ":").partition(":")
            if label and is_wanted(label.strip()) and (value.strip() or phrase.after is not None):
                found.append(value.strip() or (clean_name(phrase.after) if isinstance(phrase.after, str | float) else ""))
    return found


def _after(gap: Sequence[Phrase], label: str) -> list[str]:
    """The text that follows a label, in its own cell or the next."""
    found = []
    for phrase in gap:
        parts = re.split(r"([:：])", phrase.text)
        for i in range(0, len(parts), 2):
            match = pattern(label).search(folded(parts[i]))
            if match and (i + 1 < len(parts) or match.start() == 0):
                own = "".join(parts[i + 2 :]).strip() if i + 1 < len(parts) else folded(parts[i])[match.end() :]
                if value := own or (phrase.after if isinstance(phrase.after, str) and not re.search("[:：]", phrase.after) else ""):
                    found.append(value)
                break
    return found


def _dates(gap: Sequence[Phrase]) -> Iterator[Dated]:
    for phrase in gap:
        label = folded(phrase.before) if isinstance(phrase.before, str) and not stamps_in(phrase.before) else ""
        if phrase.text and stamps_in(phrase.text):
            if says("stage_label", phrase.text[:8]) or says("stage_label", label) or len(phrase.text) > 200:
                continue
            stamps = list(stamps_in(phrase.text))
        elif (stamp := stamp_of(phrase.cell)) and (isinstance(phrase.cell, datetime) or says("date_label", label) or not label):
            stamps = [(stamp, "")]
        else:
            continue
        found: list[Dated] = []
        for stamp, lead in stamps:
            if found and re.fullmatch(r" ?([-~至到]+|to) ?", lead):  # a period, which ends with these readings
                found[-1] = found[-1]._replace(stamp=replace(stamp, year=stamp.year or found[-1].stamp.year))
            elif standing := _standing(lead.strip(" :") or label):
                found.append(Dated(standing, stamp, phrase.place))
        clock = _clock_beside(phrase, gap)
        yield from (each._replace(stamp=replace(each.stamp, clock=clock)) if clock and each.stamp.clock == time() else each for each in found)


def _standing(lead: str) -> int:
    label = re.split("[:,;]", lead.rstrip(" :"))[-1][-32:]
    if says("date_decoy", label if label.isascii() else label[-10:]) or says("serial_label", lead):
        return 0
    if says("date_of_issue", label):
        return 1
    if says("date_label", label):
        return 4 if says("date_of_reading", label) else 3
    return 2


def _clock_beside(phrase: Phrase, gap: Sequence[Phrase]) -> time | None:
    """A time of day given apart from the date: in the next cell, or after a label of its own."""
    if not isinstance(phrase.after, float) and (clock := clock_of(phrase.after)):
        return clock
    labelled = [each for each in gap if isinstance(each.before, str) and role_of(each.before) is Role.TIME]
    texts: list[Cell] = [each.text.replace("：", ":").partition(":")[2].strip() for each in gap if role_of(re.split("[:：]", each.text)[0]) is Role.TIME]
    return next(filter(None, map(clock_of, [*(each.cell for each in labelled), *texts])), None)
