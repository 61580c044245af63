"""Turns the importer's interpretation of an earlier report into a form that can be filled in."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.choices import Choices
from settlement_gui.importing.convert.as_read import total_sign
from settlement_gui.importing.meaning.directions import PUT_SIGNS
from settlement_gui.importing.meaning.interpretation import LEVELS, Interpretation
from settlement_gui.importing.places import Cells
from settlement_gui.importing.reconcile.proposal import ReadTable
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import SIZES
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Workbook
from settlement_gui.workflows.importing import read_tables

_FIELDS = {
    Role.TOTAL: Field.TOTAL,
    Role.STAGE_TOTAL: Field.STAGE_TOTAL,
    Role.LEVEL: Field.LEVEL,
    Role.WATER_DEPTH: Field.WATER_DEPTH,
    Role.PREVIOUS_TOTAL: Field.PREVIOUS_TOTAL,
    Role.PREVIOUS_LEVEL: Field.PREVIOUS_LEVEL,
    Role.CHANGE: Field.CHANGE,
    Role.PREVIOUS_CHANGE: Field.PREVIOUS_CHANGE,
    Role.RATE: Field.RATE,
    Role.INITIAL: Field.INITIAL,
    Role.CARRIED: Field.CARRIED,
    Role.MOUTH: Field.MOUTH,
}
_KEYS = {Role.POINT: Field.NAME, Role.TIME: Field.TIME, Role.CLOCK: Field.CLOCK}
_NO_NAME = re.compile(r"-?\d+\.\d+|\D+|.+ .+ .+")  # a figure, or a label's words
_WORDED = {Role.REMARK: Field.REMARK, Role.STATUS: Field.STATE}


def form_tables(book: Workbook, path: Path, site: Snapshot, choices: Choices) -> list[FormTable]:
    """`book` is the file at `path`."""
    return [_form_table(book, table, site) for table in read_tables(path, site, choices)]


def _form_table(book: Workbook, table: ReadTable, site: Snapshot) -> FormTable:
    meaning = table.interpretation
    if meaning.is_directed:
        raise Refusal(_(PUT_SIGNS))
    keys = meaning.extract.outline.keys
    key_rows = meaning.observations.row
    columns = {
        field: Cells(key_rows, np.full_like(key_rows, keys.get(role, -1))) for role, field in _KEYS.items()
    }
    fields = _fields_of(meaning)
    worded = {role: field for role, field in _WORDED.items() if meaning.has(role)}
    columns |= {field: meaning.figures[role] for role, field in (fields | worded).items()}
    return FormTable(
        sheet=table.sheet,
        item=meaning.item,
        rows=[row for row in _rows(table, columns) if _is_of_a_point(book, row, site)],
        factors={field: _factor(book, meaning, role) for role, field in fields.items()},
        limit_cells=frozenset(Address(table.sheet, *place) for limits in meaning.limits for place in limits),
        unsigned=frozenset([Field.RATE] if _has_unsigned_rates(meaning) else []),
    )


def _fields_of(meaning: Interpretation) -> dict[Role, Field]:
    """To the importer the parts of a total are alike. Filling them in needs to know which one runs on."""
    fields = {role: field for role, field in _FIELDS.items() if meaning.has(role)}
    for role in (Role.STAGE_TOTAL, Role.CHANGE, Role.RATE):
        if role in fields and says("window", meaning.heading(role).text):  # not since the last survey
            del fields[role]
    if {Role.TOTAL, Role.LEVEL} <= fields.keys():
        for role in _doubtful_roles(meaning):
            fields.pop(role, None)
    if Role.STAGE_TOTAL in fields and says("plain_total", meaning.heading(Role.CARRIED).text):
        fields |= {Role.STAGE_TOTAL: Field.CARRIED, Role.CARRIED: Field.STAGE_TOTAL}
    return fields


def _doubtful_roles(meaning: Interpretation) -> list[Role]:
    """Of a table with both totals and levels. The importer needs only one, and may have misjudged the other."""
    total = meaning.heading(Role.TOTAL).text
    if meaning.item is Item.WALL_DEFLECTION and says("elevation", meaning.heading(Role.LEVEL).text):
        return [Role.LEVEL, Role.PREVIOUS_LEVEL]
    may_be_the_days = not (meaning.item.is_total or meaning.has(Role.CHANGE) or says("total", total))
    return [Role.TOTAL] if may_be_the_days or says("peak", total) else []


def _rows(table: ReadTable, columns: Mapping[Field, Cells]) -> Iterator[FormRow]:
    observations = table.interpretation.observations
    for place, name in enumerate(observations.names):
        cells = {
            field: Address(table.sheet, int(column.row[place]), int(column.column[place]))
            for field, column in columns.items()
            if column.row[place] >= 0 and column.column[place] >= 0
        }
        depth_m = observations.depth_m[place] if table.interpretation.item.is_by_depth else np.nan
        value = table.value[place] if table.is_kept[place] else np.nan
        yield FormRow(
            point_id=int(table.point_id[place]),
            name=name,
            time=observations.time[place].item(),
            depth_m=None if np.isnan(depth_m) else float(depth_m),
            value=None if np.isnan(value) else float(value),
            cells=cells,
        )


def _is_of_a_point(book: Workbook, row: FormRow, site: Snapshot) -> bool:
    """Neither a withdrawn row, nor one with no place for a figure, nor a line of the summary below the table."""
    is_withdrawn = row.value is None and any(
        book.is_withdrawn(cell) for cell in row.cells.values() if cell in book.cells
    )
    is_summary = says("statistic", row.name) and not any(map(str.isdigit, row.name))
    has_no_figures = row.cells.keys().isdisjoint(_FIELDS.values())
    is_no_name = says("statistic", row.name) or _NO_NAME.fullmatch(row.name)
    return not (
        is_withdrawn or is_summary or has_no_figures or (is_no_name and row.point_id not in site.points)
    )


def _has_unsigned_rates(meaning: Interpretation) -> bool:
    rates = meaning.number(Role.RATE)
    return bool((meaning.number(Role.CHANGE)[rates > 0] < 0).any() and not (rates < 0).any())


def _factor(book: Workbook, meaning: Interpretation, role: Role) -> float:
    """What turns a cell of that column into the item's unit and the stored sign."""
    return _sign(meaning, role) * _size(meaning, role) * _shown_share(book, meaning, role)


def _sign(meaning: Interpretation, role: Role) -> int:
    item = meaning.item
    if role not in LEVELS:
        return total_sign(meaning)
    if role is Role.MOUTH or item.is_vertical:
        return 1
    is_depth = role is Role.WATER_DEPTH or (item is Item.WATER_LEVEL and meaning.is_depth(role))
    return -1 if is_depth else meaning.sign


def _size(meaning: Interpretation, role: Role) -> float:
    """A rate that names no unit of length is in that of the changes."""
    sizes = SIZES[meaning.item.unit]
    if role is Role.RATE and meaning.figures[role].usual_unit == "mm/d" and "mm" in sizes:
        return sizes["mm"]
    if role is Role.RATE and meaning.figures[role].usual_unit not in sizes and meaning.has(Role.CHANGE):
        return _size(meaning, Role.CHANGE)
    return sizes.get(meaning.unit_of(role), 1.0)


def _shown_share(book: Workbook, meaning: Interpretation, role: Role) -> float:
    """A cell that is formatted as a percentage shows a hundred times what it holds."""
    figures = meaning.figures[role]
    for (row, column), shown in zip(figures, figures.number.tolist(), strict=True):
        if held := book.number(Address(meaning.sheet, row, column)):
            return 100 if np.isclose(shown, 100 * held) else 1
    return 1
