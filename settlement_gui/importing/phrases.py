"""The cells outside a sheet's tables, and what they say: titles, labels with their values, units and notes."""

import re
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.findings import Place
from settlement_gui.importing.sheets import Cell, Entry, Flags, Sheet
from settlement_gui.importing.sign_notes import Signs, signs_in
from settlement_gui.importing.text import clean_name, is_labelled
from settlement_gui.importing.vocabulary import (
    LIMITS,
    WORDS,
    Role,
    folded,
    items_in,
    motions_in,
    pattern,
    remembered,
    role_of,
    says,
    unit_in,
)

Value = TypeVar("Value")
_LONGEST_TITLE = 80
_LONGEST_LABEL = 20
_MOST_TITLES = 20
_MOST_IN_A_ROW = 200
_MOST_ROWS = 100_000


class Phrase(NamedTuple):
    place: Place
    cell: Cell
    before: str  # the text to its left, or else above it
    after: Cell  # the filled cell to its right

    @property
    def text(self) -> str:
        return self.cell if isinstance(self.cell, str) else ""

    @property
    def beside(self) -> str:
        """The next cell, unless it has a label of its own."""
        text = clean_name(self.after) if isinstance(self.after, str | float) else ""
        return "" if is_labelled(text) else text


class Said(NamedTuple, Generic[Value]):
    place: Place
    value: Value


def phrases_in(sheet: Sheet, chosen: Flags) -> Iterator[Phrase]:
    for row in np.flatnonzero(chosen.any(axis=1))[:_MOST_ROWS].tolist():
        columns = np.flatnonzero(chosen[row])[:_MOST_IN_A_ROW].tolist()
        entries = _with_dates_joined([(column, sheet.cells[row][column]) for column in columns])
        cells = [None, *(cell for _column, cell in entries), None]
        for (column, cell), left, right in zip(entries, cells, cells[2:], strict=False):
            above = sheet.cells[row - 1][column] if row and chosen[row - 1, column] else None
            before = above if isinstance(above, str) and len(above) < _LONGEST_LABEL else ""
            if isinstance(left, str) and not stamp_of(left):
                before = left
            yield Phrase((row, column), cell, before, right)


def _with_dates_joined(entries: list[Entry]) -> list[Entry]:
    """A printed form may give a cell to each of 2021, 年, 6, 月, 14 and 日."""
    for i in reversed(range(len(entries) - 5)):
        if entries[i + 1][1] == WORDS["date"]["year_word"]:
            parts = (
                clean_name(cell) for _column, cell in entries[i : i + 6] if isinstance(cell, str | float)
            )
            entries[i : i + 6] = [(entries[i][0], "".join(parts))]
    return entries


@remembered
def _pairs(text: str) -> list[tuple[str, str]]:
    gaps = r"(?<![:\s□☐☑☒■])\s{2,}(?![\s□☐☑☒■])|[，,;；]"  # tick boxes stand far apart, and are one value
    parts = (part.partition(":") for part in re.split(gaps, text.replace("：", ":")))
    return [(label.strip(), value.strip()) for label, _colon, value in parts if label.strip()]


def labelled(phrases: Sequence[Phrase], role: Role) -> list[Said[str]]:
    """What follows a label such as "Pit:" or "孔号", in the same cell or the next."""
    return [
        Said(phrase.place, value or phrase.beside)
        for phrase in phrases
        for label, value in _pairs(phrase.text)
        if role_of(label) is role and (value or phrase.beside)
    ]


def pits(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return labelled(phrases, Role.PIT)


def points(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return labelled(phrases, Role.POINT)


def titles(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """What "Item:" labels, and then plain titles from the bottom up."""
    plain = sorted(filter(_is_title, phrases), key=lambda phrase: -phrase.place[0])[:_MOST_TITLES]
    found = labelled(phrases, Role.ITEM) + [Said(phrase.place, phrase.text) for phrase in plain]
    return [Said(place, _ticked(text)) for place, text in found]


@remembered
def _ticked(text: str) -> str:
    """Of a printed form's choices, only those that are ticked. A box may stand before its word or after it."""
    if not says("empty_box", text):
        return text
    parts = pattern("box").split(text)
    words, boxes = parts[::2], parts[1::2]
    choices = zip(words[1:] if words[-1].strip() else words, boxes, strict=False)
    return " ".join(word.strip() for word, box in choices if not says("empty_box", box))


def item_titles(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [title for title in titles(phrases) if items_in(title.value)]


def _is_title(phrase: Phrase) -> bool:
    is_value = _is_label(phrase.before) and not re.search(r"[:：].|\d", phrase.before)
    return not is_value and _could_be_title(phrase.text)


@remembered
def _is_label(text: str) -> bool:
    return says("head_label", text) or says("not_a_point", text) or says("stage_label", text[:12])


@remembered
def _could_be_title(text: str) -> bool:
    if not 0 < len(text) <= _LONGEST_TITLE or _is_label(text):
        return False
    if role_of(text) in LIMITS | {Role.OTHER, Role.INITIAL} and not (items_in(text) or says("title", text)):
        return False  # the label of a row of distances or limits
    label = re.split("[:：]", text)[0]
    is_pair = is_labelled(text) and not (says("title", label) or items_in(label) or motions_in(label))
    return not is_pair and not (signs_in(text) and not items_in(text))


def units(phrases: Sequence[Phrase]) -> list[Said[str]]:
    found = []
    for phrase in phrases:
        if label := pattern("unit_label").search(folded(phrase.text)):
            parts = re.split("[,;]", folded(f"{phrase.text} {phrase.beside}")[label.end() :])[:3]
            found += [Said(phrase.place, unit) for unit in map(unit_in, parts) if unit]
    return found


def signs(phrases: Sequence[Phrase]) -> list[Said[Signs]]:
    """A note may run on into the next cell."""
    notes = (
        (each, signs_in(each.text) or signs_in(f"{each.text} {each.beside}".strip()))
        for each in phrases
        if each.text
    )
    return [Said(phrase.place, found) for phrase, found in notes if found]


def notes(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [Said(each.place, f"{each.text} {each.beside}") for each in phrases if says("note", each.text)]


def weathers(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [Said(place, _ticked(text)) for place, text in _following("weather_label", phrases)]


def stages(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return _following("stage_label", phrases)


def limits(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return _following("limit_label", phrases)


def _following(label: str, phrases: Sequence[Phrase]) -> list[Said[str]]:
    """The free text after a label: the rest of its cell, or else the next cell."""
    rests = ((phrase, _rest(label, phrase.text)) for phrase in phrases if says(label, phrase.text))
    return [
        Said(each.place, rest or each.beside) for each, rest in rests if rest or (rest == "" and each.beside)
    ]


def _rest(label: str, text: str) -> str | None:
    parts = re.split(r"([:：])", text)
    for i in range(0, len(parts), 2):
        if match := pattern(label).search(folded(parts[i])):
            if i + 1 < len(parts):
                return "".join(parts[i + 2 :]).strip()
            if match.start() == 0:
                return folded(parts[i])[match.end() :]
    return None
