"""Reads a table of raw observations, by the headings in resources/raw_headings.toml."""

import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.survey import Method
from settlement_gui.field.cells import (
    METRES_BY_UNIT,
    Cell,
    Cells,
    Unclear,
    code_in,
    folded,
    is_date,
    is_labelled,
    items_in,
    numbers_by_text,
    numbers_in,
    status_of,
    unit_in,
    without_unit,
)

_LONGEST_HEADING = 40
_FIGURE = re.compile(r"[-+]?[\d.,]+")
_BRACKETED = re.compile(r"[(\[](.*)[)\]]")
_EACH_BRACKETED = re.compile(r"[(\[](.*?)[)\]]")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d{3}")
_LABELS = {"pit", "point", "item", "time", "remark", "gauge", "line", "from", "to"}  # the rest are figures
_INITIAL_FIELDS = {"level_m": "initial_level_m", "frequency_hz": "zero_hz", "modulus": "zero_modulus"}
_REPEATABLE = ("time", "frequency_hz", "modulus", "remark")  # a date and a clock; a strut's several gauges


class RawForm(Enum):
    """A kind of raw table, as the columns that hold its observations."""

    PROBE = ("a0", "a180")
    FREQUENCY = ("frequency_hz",)
    MODULUS = ("modulus",)
    FIELD_BOOK = ("backsight_m", "foresight_m")
    RISES = ("rise_m",)
    COORDINATES = ("easting_m", "northing_m")
    WATER = ("water_depth_m",)
    LEVEL = ("level_m",)


METHODS = {
    RawForm.PROBE: Method.PROBE,
    RawForm.FREQUENCY: Method.GAUGE,
    RawForm.MODULUS: Method.GAUGE,
    RawForm.COORDINATES: Method.COORDINATES,
    RawForm.WATER: Method.WATER,
    RawForm.LEVEL: Method.LEVEL,
}


class RawColumn(NamedTuple):
    place: int
    heading: str
    gauge: str = ""


@dataclass(frozen=True, eq=False)
class RawTable:
    form: RawForm
    cells: Cells
    heading_row: int
    columns: dict[str, list[RawColumn]]  # by field
    hidden_rows: Collection[int] = ()
    claimed_rows: Collection[int] = ()  # by another form, in a table that has the columns of several

    @property
    def rows(self) -> list[int]:
        """Those with an observation, or with the reason for none. From 0."""
        return self._body[0]

    @property
    def titles(self) -> list[Cell]:
        """The texts and dates above the headings."""
        above = self.cells[: self.heading_row]
        return [cell for row in above for cell in row if isinstance(cell, str | datetime)]

    @property
    def titled_items(self) -> list[Item]:
        texts = (cell for cell in self.titles if isinstance(cell, str))
        return [item for text in texts for item in items_in(text) if item]

    def parts(self) -> list["RawTable"]:
        """Its own rows, and then the others under each other form whose columns it has. None is empty."""
        parts = [self]
        claimed = set(self.rows)
        for form in METHODS:
            if form is not self.form and self.columns.keys() >= set(form.value):
                part = replace(self, form=form, claimed_rows=frozenset(claimed))
                claimed.update(part.rows)
                parts.append(part)
        return [part for part in parts if part.rows]

    def require_one(self) -> None:
        """Tables may stand one under another, with the same columns and with their points and dates labelled."""
        place = self.columns[self.form.value[0]][0].place
        fields = _fields_in(self.cells[self.heading_row])
        titles = set(self.titles)
        changed: set[str] = set()  # the fields that titles have spoken of since the last figure
        stated: set[str] = set()
        for row, cells in enumerate(self._decoded[self.heading_row + 1 :], self.heading_row + 2):
            if _is_figure(cells[place]):
                changed = set()
                stated = set()
                continue
            own_fields = _fields_in(cells)
            is_heading = any(set(form.value) <= set(own_fields) for form in METHODS)
            if is_heading and (own_fields != fields or changed - stated - self.columns.keys()):
                message = _("Row {row} starts another table. Put it on a sheet of its own.")
                raise Unclear(message.format(row=row))
            stated.update(_facts_in(cells, is_title=False))
            changed.update(field for cell in set(cells) - titles for field in _fields_titled(cell))

    def has(self, field: str) -> bool:
        return field in self.columns or any(field in facts for facts in self._body[1])

    def column(self, field: str, nth: int = 0) -> list[Cell]:
        """A cell for each of `rows`: from its column, or else from the labelled text above it."""
        columns = self.columns.get(field, [])
        if len(columns) > 1 and field not in _REPEATABLE:
            message = _("Two columns are headed “{heading}”. Put each point's rows under the last one's.")
            raise Unclear(message.format(heading=columns[1].heading))
        if nth < len(columns):
            place = columns[nth].place
            return [self._decoded[row][place] for row in self.rows]
        return [None if nth else facts.get(field) for facts in self._body[1]]

    def filled_down(self, field: str, nth: int = 0) -> list[Cell]:
        """As merged cells read."""
        cells = self.column(field, nth)
        for place in range(1, len(cells)):
            if cells[place] is None and self._body[1][place] is self._body[1][place - 1]:
                cells[place] = cells[place - 1]
        return cells

    def unit(self, field: str) -> str:
        return unit_in(self.columns[field][0].heading) if field in self.columns else ""

    def bracketed(self, field: str) -> str:
        """What its heading has in brackets, in lower case."""
        found = _BRACKETED.search(folded(self.columns[field][0].heading)) if field in self.columns else None
        return found[1].strip() if found else ""

    def numbers(self, field: str, nth: int = 0) -> Floats:
        """In the unit that the field's name ends in, whatever their heading's."""
        if not self.has(field):
            return np.full(len(self.rows), np.nan)
        cells = self.column(field, nth)
        unit = field.rpartition("_")[2]
        if unit in ("m", "mm"):
            return self._lengths(
                cells, self.unit(field) if self.unit(field) in METRES_BY_UNIT else unit, unit
            )
        numbers = numbers_in(cells, self._numbers_by_text)
        if unit == "c" and self.bracketed(field).endswith("f"):
            return (numbers - 32) / 1.8
        return numbers

    def _lengths(self, cells: list[Cell], unit: str, wanted_unit: str) -> Floats:
        """A cell's own unit beats its column's. Metres are read to the millimetre, so 4,497 has a decimal comma."""
        by_text = {}
        for text in {cell for cell in cells if isinstance(cell, str)}:
            number = self._numbers_by_text.get(text, np.nan)
            if unit == "m" and text not in self._numbers_by_text and _DECIMAL_COMMA.fullmatch(text):
                number = float(text.replace(",", "."))
            own_unit = unit if text[-1:].isdigit() else unit_in(text) or unit
            by_text[text] = number * (METRES_BY_UNIT.get(own_unit, np.nan) / METRES_BY_UNIT[unit])
        return numbers_in(cells, by_text) * (METRES_BY_UNIT[unit] / METRES_BY_UNIT[wanted_unit])

    @cached_property
    def _decoded(self) -> Cells:
        """A sheet decodes a row each time that it is asked for one."""
        return list(self.cells)

    @cached_property
    def _numbers_by_text(self) -> dict[Cell, float]:
        places = [column.place for field in self.columns.keys() - _LABELS for column in self.columns[field]]
        facts = {id(facts): facts for facts in self._body[1]}.values()
        stated = [cell for labelled in facts for field, cell in labelled.items() if field not in _LABELS]
        return numbers_by_text(
            [*stated, *(self._decoded[row][place] for row in self.rows for place in places)]
        )

    @cached_property
    def _body(self) -> tuple[list[int], list[dict[str, Cell]]]:
        """The rows, and for each the labelled facts in force. Tables for several holes may stand one under another."""
        fields = (*self.form.value, "intermediate_m", "from")
        places = [column.place for field in fields for column in self.columns.get(field, ())]
        remarks = [column.place for column in self.columns.get("remark", ())]
        point_place = self.columns["point"][0].place if "point" in self.columns else 0
        headings = self.cells[self.heading_row]
        facts: dict[str, Cell] = {}
        rows = []
        row_facts = []
        for row, cells in enumerate(self._decoded):
            first = cells[places[0]]
            if row == self.heading_row or (first is not None and first == headings[places[0]]):
                continue
            if row in self.claimed_rows or _is_summary(cells[0]) or _is_summary(cells[point_place]):
                continue
            if row < self.heading_row or not _is_figure(first):
                if stated := _facts_in(cells, is_title=row < self.heading_row):
                    facts = facts | stated
                if stated or row < self.heading_row or not _has_entry(cells, places, remarks):
                    continue
            rows.append(row)
            row_facts.append(facts)
        return rows, row_facts


@lru_cache(maxsize=2000)
def _is_summary(cell: Cell) -> bool:
    return isinstance(cell, str) and word_pattern("summary").fullmatch(folded(cell)) is not None


def _is_figure(cell: Cell) -> bool:
    """A quick test, which spares most rows the search for labels."""
    return type(cell) is float or (type(cell) is str and _FIGURE.fullmatch(cell) is not None)


def _fields_in(cells: Sequence[Cell]) -> list[str]:
    return [field_of(cell, True)[0] if isinstance(cell, str) else "" for cell in cells]


def _fields_titled(cell: Cell) -> list[str]:
    """Whether a title with no label has a date or a point's name in it."""
    if isinstance(cell, str) and is_labelled(cell):
        return []
    has = {"time": is_date(cell), "point": isinstance(cell, str) and code_in(cell)}
    return [field for field, is_there in has.items() if is_there]


def _has_entry(cells: Sequence[Cell], places: list[int], remarks: list[int]) -> bool:
    """A signature under the table is none, nor is a row of units."""
    entries = [cells[place] for place in places if cells[place] is not None]
    if entries:
        return not all(isinstance(cell, str) and (is_labelled(cell) or is_unit(cell)) for cell in entries)
    return any(status_of(cells[place]) for place in remarks)


def is_unit(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(unit_in(cell)) and not without_unit(cell)


def _facts_in(cells: Sequence[Cell], is_title: bool) -> dict[str, Cell]:
    """Such as 孔号: CX1, in one cell or in two."""
    filled = [cell for cell in cells if cell is not None]
    facts: dict[str, Cell] = {}
    for cell, following in zip(filled, [*filled[1:], None], strict=False):
        if not isinstance(cell, str):
            continue
        for part in re.split(r"\s{2,}|\u3000|\s(?=[^\s\d:：]+[:：])", cell.strip()):
            label, colon, value = part.replace("：", ":").partition(":")
            field = field_of(label, False)[0] if colon or is_title else ""
            if field and field != "remark" and (value.strip() or following is not None):
                facts.setdefault(field, value.strip() or following)
    return facts


@lru_cache(maxsize=2000)
def field_of(heading: str, is_chinese: bool) -> tuple[str, str]:
    """The field that a heading names, if any, and which gauge's it is."""
    field, gauge = _field_by_words(heading, is_chinese)
    if field == "time" or any(field in form.value for form in RawForm):
        for words in _EACH_BRACKETED.findall(folded(heading)):
            if word_pattern("initial").fullmatch(words):
                return _INITIAL_FIELDS.get(field, ""), ""
            if word_pattern("previous").fullmatch(words):
                return "", ""
    return field, gauge


def _field_by_words(heading: str, is_chinese: bool) -> tuple[str, str]:
    if len(heading) > _LONGEST_HEADING:
        return "", ""
    exact = folded(heading).replace(" ", "_")
    if exact in _words()["heading"]:
        return exact, ""
    for group in ("heading", "chinese_heading") if is_chinese else ("heading",):
        for field in _words()[group]:
            pattern = _pattern(group, field)
            if found := pattern.fullmatch(without_unit(heading)) or pattern.fullmatch(folded(heading)):
                is_of_gauge = field in ("frequency_hz", "modulus")
                return field, "".join(filter(None, found.groups())) if is_of_gauge else ""
    return "", ""


def word_pattern(name: str) -> re.Pattern[str]:
    return _pattern("words", name)


@cache
def _words() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("settlement_gui.resources") / "raw_headings.toml").read_text("utf-8"))


@cache
def _pattern(group: str, name: str) -> re.Pattern[str]:
    return re.compile(_words()[group][name])
