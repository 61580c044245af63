"""The cells outside a sheet's tables, and what they say: titles, labels with their values, units and notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from settlement_gui.importing.files.sheet import Cell, Sheet
from settlement_gui.importing.layout.cells import is_words
from settlement_gui.importing.places import Flags, Place, any_in_row
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.items import is_only_an_item, items_in, motions_in, without_item_words
from settlement_gui.importing.words.names import clean_name, code_in, has_digit, is_labelled
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import LIMITS, POSITIONS, Role
from settlement_gui.importing.words.sign_notes import signs_in
from settlement_gui.importing.words.units import unit_in, unit_mentioned, without_unit
from settlement_gui.importing.words.vocabulary import (
    WIDE_GAP,
    first_said,
    folded,
    mentions,
    pattern,
    remembered,
    says,
)

Value = TypeVar("Value")
LONGEST_TITLE = 80
_LONGEST_ROW_LABEL = 48
_LONGEST_LABEL = 20
_MOST_TITLES = 20
_MOST_IN_A_ROW = 200
_MOST_ROWS = 100_000
_OF_ROWS = LIMITS | POSITIONS | {Role.OTHER, Role.INITIAL, Role.DEPTH}
_PAIR_GAPS = re.compile(
    r"(?<![:\s□☐☑☒■])(?<!^.)\s{2,}(?![\s□☐☑☒■])|[，,;；]"
)  # tick boxes stand far apart, and are one value


class Phrase(NamedTuple):
    place: Place
    cell: Cell
    before: str  # the text to its left, or else above it
    after: Cell  # the filled cell to its right
    opening: Cell = None  # the first of its row

    @property
    def text(self) -> str:
        return self.cell if isinstance(self.cell, str) else ""

    @property
    def beside(self) -> str:
        """The next cell, unless it has a label of its own."""
        text = clean_name(self.after).lstrip(":： ") if isinstance(self.after, str | float) else ""
        return "" if is_labelled(text) else text


class Said(NamedTuple, Generic[Value]):
    place: Place
    value: Value


def phrases_in(sheet: Sheet, chosen: Flags) -> Iterator[Phrase]:
    """Nobody sees a hidden row, which may be left from another day."""
    for row in np.flatnonzero(any_in_row(chosen))[:_MOST_ROWS].tolist():
        if row in sheet.look.hidden_rows:
            continue
        columns = np.flatnonzero(chosen[row])[:_MOST_IN_A_ROW].tolist()
        shown = [column for column in columns if column not in sheet.look.hidden_columns]
        entries = [(column, sheet.cell(row, column)) for column in shown]
        is_under_labels = row and (len(entries) > 1 or chosen[row - 1].sum() == 1)
        cells = [None, *(cell for _column, cell in entries), None]
        for (column, cell), left, right in zip(entries, cells, cells[2:], strict=False):
            above = sheet.cell(row - 1, column) if is_under_labels and chosen[row - 1, column] else None
            before = above if isinstance(above, str) and _labels_below(sheet, row - 1, column) else ""
            is_dated_above = stamp_of(cell) and _labels_a_date(before) and not _labels_a_date(str(left))
            if isinstance(left, str) and not (stamp_of(left) or is_dated_above):
                before = left
            yield Phrase((row, column), cell, before, right, entries[0][1])


def _labels_a_date(text: str) -> bool:
    return (says("date_label", text) or says("date_decoy", text)) and not has_digit(text)


def _labels_below(sheet: Sheet, row: int, column: int) -> bool:
    """Unlike "Project", with the project's name beside it."""
    label, beside, *_rest = [*(cell for left, cell in sheet.entries(row) if left >= column), None]
    has_its_value = says("head_label", str(label)) and is_words(beside) and not _is_label(str(beside))
    return len(str(label)) < _LONGEST_LABEL and not has_its_value


@remembered
def _pairs(text: str) -> list[tuple[str, str]]:
    parts = (part.partition(":") for part in _PAIR_GAPS.split(text.replace("：", ":")))
    return [(label.strip(), value.strip()) for label, _colon, value in parts if label.strip()]


def labelled(phrases: Sequence[Phrase], role: Role) -> list[Said[str]]:
    """What follows a label such as "Pit:" or "孔号", in the same cell or the next."""
    return [
        Said(phrase.place, value or phrase.beside)
        for phrase in phrases
        for label, value in _pairs(phrase.text)
        if (value or phrase.beside) and role_of(label) is role
    ]


def pits(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return labelled(phrases, Role.PIT)


def points(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """A member's own number is its point's name. An instrument's may be a probe's."""
    of_members = [phrase for phrase in phrases if first_said("instrument", phrase.text.partition(":")[0])]
    coded = [said for said in labelled(of_members, Role.LABEL) if code_in(said.value) == said.value]
    return labelled(phrases, Role.POINT) or coded


def titles(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """What "Item:" labels, and then plain titles from the bottom up."""
    plain = sorted(filter(_is_title, phrases), key=lambda phrase: -phrase.place[0])[:_MOST_TITLES]
    stated = [said for said in labelled(phrases, Role.ITEM) if role_of(said.value) not in LIMITS]
    found = stated + [Said(phrase.place, phrase.text) for phrase in plain]
    return [Said(place, _ticked(text)) for place, text in found]


@remembered
def _ticked(text: str) -> str:
    """Of a printed form's choices, only those that are ticked. A box may stand before its word or after it."""
    if not says("empty_box", text):
        return text
    parts = pattern("box").split(text)
    words = parts[::2]
    choices = zip(words[1:] if words[-1].strip() else words, parts[1::2], strict=False)
    return " ".join(word.strip() for word, box in choices if not says("empty_box", box))


def captions(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """Texts that give the item or the unit, though they look like a label or its value. From the bottom up."""
    candidates = (phrase for phrase in reversed(phrases) if says("monitoring", phrase.text))
    return [
        Said(phrase.place, caption)
        for phrase in candidates
        for caption in (() if _is_title(phrase) else _captions_in(phrase.text))
    ]


@remembered
def _captions_in(text: str) -> list[str]:
    found = []
    for label, value in _pairs(text):
        is_aside = says("not_a_point", label) and not (
            says("summing_title", label) or says("project_name", label)
        )
        if value and not says("monitoring", label):
            is_of_other_facts = role_of(label) not in (None, Role.OTHER) or says("stage_label", label)
            found += [] if is_aside or is_of_other_facts else [value]
        elif not is_aside:
            found.append(f"{label}: {value}" if value else label)
    telling = (text for text in found if items_in(text) or unit_mentioned(text) or _is_only_a_motion(text))
    return [text for text in telling if says("monitoring", text)]


def _is_only_a_motion(text: str) -> bool:
    return len(motions_in(text)) == 1 and not re.search(r"\w{3}", without_item_words(folded(text)))


def initial_levels(phrases: Sequence[Phrase]) -> list[Said[float]]:
    typed = ((place, typed_number(text)) for place, text in labelled(phrases, Role.INITIAL))
    return [Said(place, number.value) for place, number in typed if number]


def figures(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [Said(phrase.place, str(phrase.cell)) for phrase in phrases if typed_number(str(phrase.cell))]


def members(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return labelled(phrases, Role.LABEL)


def labelled_values(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """Those beside a word that says nothing of what is monitored, as in "Logger, CR1000"."""
    beside = (phrase for phrase in phrases if phrase.text and phrase.opening != phrase.cell)
    return [Said(phrase.place, phrase.text) for phrase in beside if _is_a_foreign_label(phrase.before)]


def _is_a_foreign_label(text: str) -> bool:
    is_of_readings = says("monitoring", text) or role_of(text) in (Role.POINT, Role.LABEL, Role.ITEM)
    return 0 < len(text) < _LONGEST_LABEL and not (has_digit(text) or is_of_readings)


def item_titles(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [title for title in titles(phrases) if items_in(title.value)]


def _is_title(phrase: Phrase) -> bool:
    is_value = _is_label(phrase.before) and not re.search(r"[:：].|\d", phrase.before)
    is_value |= pattern("stage_label").fullmatch(folded(str(phrase.opening))) is not None
    labels_a_subject = (
        is_only_an_item(phrase.text) and says("set_heading", phrase.text) and items_in(phrase.beside)
    )
    has_a_figure = phrase.after is not None and typed_number(str(phrase.after))
    labels_figures = has_a_figure and role_of(phrase.text) in (Role.RATE, Role.CHANGE)
    return not (is_value or labels_a_subject or labels_figures) and _could_be_title(phrase.text)


@remembered
def _is_label(text: str) -> bool:
    return says("head_label", text) or says("not_a_point", text) or says("stage_label", text[:12])


@remembered
def _could_be_title(text: str) -> bool:
    lead = re.split(r"[:：(（]| [-–] ", text)[0]  # what follows may explain it at length
    if not text or len(lead) > LONGEST_TITLE or len(text) > 3 * LONGEST_TITLE or _is_label(text):
        return False
    label = re.split("[:：]", text)[0]
    if is_labelled(text) and not (says("title", label) or items_in(label) or motions_in(label)):
        return False
    labels_a_row = len(without_unit(text)) <= _LONGEST_ROW_LABEL and role_of(text) in _OF_ROWS
    if labels_a_row and not (items_in(text) or says("title", text)):  # of distances or limits
        return False
    return not (signs_in(text) and not items_in(text))


def units(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """What follows the label, though it be no unit that is known."""
    found = []
    for phrase in phrases:
        words = folded(WIDE_GAP.sub(";", phrase.text))
        if label := pattern("unit_label").search(words):
            parts = re.split(
                r"[,;。)]|(?<=[a-z]) ?\(|计|为单位|表示",
                folded(f"{words} {phrase.beside}")[label.end() :].lstrip(" :;"),
            )[:3]
            values = [f"({part.strip(' :(')})" for part in parts]
            known = [unit for value in values if (unit := unit_in(value))]
            is_strange = not known and pattern("strange_unit").fullmatch(values[0])
            is_open = is_strange or says("choice_of_units", values[0])
            found += [Said(phrase.place, unit) for unit in (values[:1] if is_open else known)]
    return found


def sign_notes(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """A note may run on into the next cell."""
    found = []
    for phrase in phrases:
        rest = phrase.after if phrase.beside else ""  # as typed: a name loses the space before its dash
        texts = (phrase.text, f"{phrase.text} {rest}") if phrase.text else ()
        if note := next(filter(signs_in, texts), ""):
            found.append(Said(phrase.place, note))
    return found


def notes(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [
        Said(phrase.place, f"{phrase.text} {phrase.beside}")
        for phrase in phrases
        if says("note", phrase.text)
        or says("depth_in_note", phrase.text)
        or says("all_changes", phrase.text)
        or says("explanation", phrase.text, "sign")
    ]


def weathers(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return [Said(place, _ticked(text)) for place, text in _following("weather_label", phrases)]


def stages(phrases: Sequence[Phrase]) -> list[Said[str]]:
    return _following("stage_label", phrases)


def limit_lines(phrases: Sequence[Phrase]) -> list[Said[str]]:
    """Each row that speaks of control values, as one text."""
    found = []
    for _row, in_row in groupby(phrases, key=lambda phrase: phrase.place[0]):
        line = list(in_row)
        if labels := [
            phrase for phrase in line if mentions(phrase.text, "limit") or role_of(phrase.text) in LIMITS
        ]:
            cells = (clean_name(phrase.cell) for phrase in line if isinstance(phrase.cell, str | float))
            found.append(Said(labels[0].place, " | ".join(cells)))
    return found


def _following(label: str, phrases: Sequence[Phrase]) -> list[Said[str]]:
    """The free text after a label: the rest of its cell, or else the next cell."""
    found = []
    for phrase in phrases:
        rest = _rest(label, phrase.text) if says(label, phrase.text) else None
        if rest is not None and (rest or phrase.beside):
            found.append(Said(phrase.place, rest or phrase.beside))
    return found


def _rest(label: str, text: str) -> str | None:
    parts = re.split(r"([:：])", text)
    for place in range(0, len(parts), 2):
        if match := pattern(label).search(folded(parts[place])):
            if place + 1 < len(parts):
                return "".join(parts[place + 2 :]).strip()
            if match.start() == 0:
                return folded(parts[place])[match.end() :]
    return None
