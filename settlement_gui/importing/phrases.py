"""The cells outside a sheet's tables: titles, labels with their values, notes and dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property
from typing import NamedTuple

from settlement_gui.importing.dates import Stamp, clock_of, stamp_of, stamps_in
from settlement_gui.importing.findings import Place
from settlement_gui.importing.sheets import Cell, Sheet
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import (
    Role,
    folded,
    items_in,
    pattern,
    role_of,
    says,
    signs_in,
    unit_in,
)

_LONGEST_TITLE = 80
_MOST_IN_A_ROW = 40
_MOST_ROWS = 20_000
# How surely a date is that of the readings.
ISSUED, UNLABELLED, LABELLED, SURVEYED = 1, 2, 3, 4


class Phrase(NamedTuple):
    place: Place
    cell: Cell
    before: Cell  # the text to its left, or else above it
    after: Cell  # the filled cell to its right

    @property
    def text(self) -> str:
        return self.cell if isinstance(self.cell, str) else ""


class Dated(NamedTuple):
    standing: int
    stamp: Stamp
    place: Place


def phrases_outside(sheet: Sheet, table_rows: set[int]) -> list[Phrase]:
    phrases = []
    for row in sorted(set(sheet.filled.any(axis=1).nonzero()[0].tolist()) - table_rows)[:_MOST_ROWS]:
        entries = sheet.entries(row)
        for i, (column, cell) in enumerate(entries[:_MOST_IN_A_ROW]):
            before, above = entries[i - 1][1] if i else None, sheet.cells[row - 1][column] if row else None
            if (
                not isinstance(before, str)
                and isinstance(above, str)
                and len(above) < 20
                and row - 1 not in table_rows
            ):
                before = above
            phrases.append(
                Phrase((row, column), cell, before, entries[i + 1][1] if i + 1 < len(entries) else None)
            )
    return phrases


@dataclass(frozen=True, eq=False)
class Gap:
    """The phrases between two tables, or above the first or below the last."""

    phrases: Sequence[Phrase]

    @cached_property
    def labelled(self) -> list[tuple[str, Phrase]]:
        """Each label, with its value from the same cell or the next."""
        found = []
        for phrase in self.phrases:
            beside = (
                clean_name(phrase.after)
                if isinstance(phrase.after, str | float) and not re.search("[:：]", str(phrase.after))
                else ""
            )
            for part in re.split(r"\s{2,}|[，,;；]", phrase.text):
                label, _colon, value = (each.strip() for each in part.replace("：", ":").partition(":"))
                if label and (value or beside):
                    found.append((label, phrase._replace(cell=value or beside)))
        return found

    @cached_property
    def titles(self) -> list[Phrase]:
        """What "Item:" labels, and then plain titles from the bottom up."""
        plain = sorted(filter(_is_title, self.phrases), key=lambda phrase: -phrase.place[0])
        return [phrase for label, phrase in self.labelled if says("item_label", label)] + plain[:20]

    @cached_property
    def item_titles(self) -> list[Phrase]:
        return [phrase for phrase in self.titles if items_in(phrase.text)]

    @cached_property
    def units(self) -> list[str]:
        tails = [
            (folded(f"{each.text} {each.after or ''}"), pattern("unit_label").search(folded(each.text)))
            for each in self.phrases
        ]
        return [
            unit
            for text, found in tails
            if found
            for part in re.split("[,;]", text[found.end() :])[:3]
            if (unit := unit_in(part))
        ]

    @cached_property
    def signs(self) -> list[dict[str, int]]:
        return [signs for phrase in self.phrases if (signs := signs_in(phrase.text))]

    @cached_property
    def after_labels(self) -> dict[str, list[str]]:
        """The free text that follows each of these labels."""
        names = "weather_label", "stage_label", "limit_label"
        return {
            name: [text for phrase in self.phrases if phrase.text and (text := _after(phrase, name))]
            for name in names
        }

    @cached_property
    def dates(self) -> list[Dated]:
        """Those of the highest standing, with any time of day that is given apart."""
        found = [(dated, phrase) for phrase in self.phrases for dated in _dates_in(phrase)]
        best = max((dated.standing for dated, _phrase in found), default=0)
        cells: list[Cell] = [phrase.cell for label, phrase in self.labelled if role_of(label) is Role.TIME]
        cells += [each.cell for each in self.phrases if isinstance(each.cell, time)]
        apart = next(filter(None, map(clock_of, cells)), None)

        def timed(dated: Dated, phrase: Phrase) -> Dated:
            clock = (None if isinstance(phrase.after, float) else clock_of(phrase.after)) or apart
            return (
                dated._replace(stamp=replace(dated.stamp, clock=clock))
                if clock and dated.stamp.clock == time()
                else dated
            )

        return [timed(dated, phrase) for dated, phrase in found if dated.standing == best]


def _is_title(phrase: Phrase) -> bool:
    text, before = phrase.text, phrase.before if isinstance(phrase.before, str) else ""
    if not 0 < len(text) <= _LONGEST_TITLE:
        return False
    is_value = (
        says("head_label", before) or says("stage_label", before) or says("not_a_point", before)
    ) and not re.search(r"[:：].", before)
    is_label = says("head_label", text) or says("not_a_point", text) or says("stage_label", text[:6])
    is_pair = re.search(r"\D[:：]", text) and not says("title", re.split("[:：]", text)[0])
    return not (is_value or is_label or is_pair or (signs_in(text) and not items_in(text)))


def _after(phrase: Phrase, label: str) -> str:
    parts = re.split(r"([:：])", phrase.text)
    for i in range(0, len(parts), 2):
        match, has_colon = pattern(label).search(folded(parts[i])), i + 1 < len(parts)
        if match and (has_colon or match.start() == 0):
            own = "".join(parts[i + 2 :]).strip() if has_colon else folded(parts[i])[match.end() :]
            return own or (
                phrase.after if isinstance(phrase.after, str) and not re.search("[:：]", phrase.after) else ""
            )
    return ""


def _dates_in(phrase: Phrase) -> Iterator[Dated]:
    label = (
        folded(phrase.before)
        if isinstance(phrase.before, str) and not re.search(r"\D[:：] ?\S", phrase.before)
        else ""
    )
    stamps = stamps_in(phrase.text)
    if says("stage_label", phrase.text[:8]) or says("stage_label", label) or len(phrase.text) > 200:
        return
    if (
        not stamps
        and (stamp := stamp_of(phrase.cell))
        and (isinstance(phrase.cell, datetime) or says("date_label", label) or not label)
    ):
        stamps = ((stamp, ""),)
    found: list[Dated] = []
    for stamp, lead in stamps:
        if found and re.fullmatch(r" ?([-~至到]+|to) ?", lead):  # a period, which ends with these readings
            found[-1] = found[-1]._replace(stamp=replace(stamp, year=stamp.year or found[-1].stamp.year))
        elif standing := _standing(lead if lead.strip(" :") else label):
            found.append(Dated(standing, stamp, phrase.place))
    yield from found


def _standing(lead: str) -> int:
    """Zero for a decoy, such as the previous survey or a calibration."""
    label = re.split("[:,;]", lead.rstrip(" :"))[-1][-32:]
    if says("date_decoy", label if label.isascii() else label[-10:]) or says("serial_label", lead):
        return 0
    if says("date_of_issue", label):
        return ISSUED
    if says("date_label", label):
        return SURVEYED if says("date_of_reading", label) else LABELLED
    return UNLABELLED
