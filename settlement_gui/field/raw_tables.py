"""Finds a table of raw observations in a sheet, by the headings in resources/raw_headings.toml."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.field.cells import Cell, Unclear, folded, numbers_in, status_of, unit_in, without_unit

Cells = Sequence[Sequence[Cell]]  # rows, from A1

MOST_TITLE_ROWS = 12
_MOST_COLUMNS = 40  # a wider table has a column for each date, which no raw table has
_LONGEST_HEADING = 40
_METRES = {"mm": 1e-3, "cm": 1e-2, "0.1mm": 1e-4, "0.01mm": 1e-5}
_REPEATABLE = ("time", "frequency_hz", "modulus", "remark")  # a date and a clock; a strut's several gauges


class Form(Enum):
    """A kind of raw table, as the columns that hold its observations."""

    PROBE = ("a0", "a180")
    FREQUENCY = ("frequency_hz",)
    MODULUS = ("modulus",)
    FIELD_BOOK = ("backsight_m", "foresight_m")
    RISES = ("rise_m",)
    COORDINATES = ("easting_m", "northing_m")
    WATER = ("water_depth_m",)
    LEVEL = ("level_m",)


class Column(NamedTuple):
    place: int
    heading: str
    gauge: str = ""


@dataclass(frozen=True, eq=False)
class RawTable:
    form: Form
    cells: Cells
    heading_row: int
    columns: dict[str, list[Column]]  # by field

    @property
    def rows(self) -> list[int]:
        """Those with an observation, or with the reason for none. From 0."""
        return self._body[0]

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
            return [self.cells[row][place] for row in self.rows]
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

    def numbers(self, field: str, nth: int = 0) -> Floats:
        """Lengths are in metres, whatever their heading's unit."""
        if not self.has(field):
            return np.full(len(self.rows), np.nan)
        scale = _METRES.get(self.unit(field), 1) if field.endswith("_m") else 1
        return numbers_in(self.column(field, nth)) * scale

    @cached_property
    def _body(self) -> tuple[list[int], list[dict[str, Cell]]]:
        """The rows, and for each the labelled facts in force. Tables for several holes may stand one under another."""
        fields = (*self.form.value, "intermediate_m")
        places = [column.place for field in fields for column in self.columns.get(field, ())]
        remarks = [column.place for column in self.columns.get("remark", ())]
        headings = self.cells[self.heading_row]
        facts: dict[str, Cell] = {}
        rows = []
        row_facts = []
        for row, cells in enumerate(self.cells):
            first = cells[places[0]]
            is_plain = type(first) is float or (
                type(first) is str and first[-1:].isdigit() and len(first) < 9
            )
            if row == self.heading_row or (first is not None and first == headings[places[0]]):
                continue
            if row < self.heading_row or not is_plain:
                if stated := _facts_in(cells, is_title=row < self.heading_row):
                    facts = facts | stated
                if stated or row < self.heading_row or not _has_entry(cells, places, remarks):
                    continue
            rows.append(row)
            row_facts.append(facts)
        return rows, row_facts


def _has_entry(cells: Sequence[Cell], places: list[int], remarks: list[int]) -> bool:
    """A signature under the table is none."""
    entries = [cells[place] for place in places if cells[place] is not None]
    if entries:
        return not all(isinstance(cell, str) and re.search(r"\D[:：]", cell) for cell in entries)
    return any(status_of(cells[place]) for place in remarks)


def _facts_in(cells: Sequence[Cell], is_title: bool) -> dict[str, Cell]:
    """Such as 孔号: CX1, in one cell or in two."""
    filled = [cell for cell in cells if cell is not None]
    facts: dict[str, Cell] = {}
    for cell, following in zip(filled, [*filled[1:], None], strict=False):
        if not isinstance(cell, str):
            continue
        for part in re.split(r"\s{2,}|\u3000|\s(?=[^\s\d:：]+[:：])", cell.strip()):
            label, colon, value = part.replace("：", ":").partition(":")
            field = _field_of(label, False)[0] if colon or is_title else ""
            if field and field != "remark" and (value.strip() or following is not None):
                facts.setdefault(field, value.strip() or following)
    return facts


def find_table(cells: Cells, is_expected: bool = False) -> RawTable | None:
    """Unless a raw table `is_expected`, one that may as well be a report is left to the importer."""
    for row, headings in enumerate(cells[:MOST_TITLE_ROWS]):
        texts = {place: cell for place, cell in enumerate(headings[:_MOST_COLUMNS]) if isinstance(cell, str)}
        is_chinese = any(_pattern("words", "chinese").search(text) for text in texts.values())
        columns = defaultdict(list)
        others = []
        for place, text in texts.items():
            field, gauge = _field_of(text, is_chinese)
            if field:
                columns[field].append(Column(place, text, gauge))
            else:
                others.append(text)
        vague = [
            place for place, text in texts.items() if _pattern("words", "vague_point").fullmatch(folded(text))
        ]
        if vague and "point" not in columns:
            columns["point"].append(Column(vague[0], texts[vague[0]]))
        form = next((form for form in Form if columns.keys() >= set(form.value)), None)
        if form and len(columns) > 1:
            table = RawTable(form, cells, row, dict(columns))
            # Headings may take two rows.
            above = [cell for cell in cells[row - 1] if isinstance(cell, str)] if row else []
            is_worked_out = any(map(_is_result, others + (above if len(above) > 2 else [])))
            if _is_raw(table, is_expected) and (form is Form.FIELD_BOOK or not is_worked_out):
                return table
    return None


def _is_raw(table: RawTable, is_expected: bool) -> bool:
    fields = table.columns.keys()
    is_exact = folded(table.columns[table.form.value[0]][0].heading) == folded(table.form.value[0])
    match table.form:
        case Form.PROBE:
            return "depth_m" in fields
        case Form.RISES:
            return fields >= {"from", "to"}
        case Form.COORDINATES:  # with no time, they are the points' positions
            return "point" in fields and (is_expected or "time" in fields)
        case Form.WATER:
            is_bare = fields >= {"pit", "point", "time"} and "collar_level_m" not in fields
            return "point" in fields and (is_expected or is_exact or is_bare)
        case Form.LEVEL:
            is_own = is_exact and "initial_level_m" not in fields
            return "point" in fields and "depth_m" not in fields and (is_expected or is_own)
        case Form.FIELD_BOOK:
            return "point" in fields
    return bool(fields & {"point", "gauge", "time"})


def _is_result(heading: str) -> bool:
    return _pattern("words", "result").search(without_unit(heading)) is not None


@lru_cache(maxsize=2000)
def _field_of(heading: str, is_chinese: bool) -> tuple[str, str]:
    """The field that a heading names, if any, and which gauge's it is."""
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


@cache
def _words() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("settlement_gui.resources") / "raw_headings.toml").read_text("utf-8"))


@cache
def _pattern(group: str, name: str) -> re.Pattern[str]:
    return re.compile(_words()[group][name])
