"""Finds the tables in a sheet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from settlement_gui.domain.language import _
from settlement_gui.importing.choices import Marks
from settlement_gui.importing.files.sheet import Cell, Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.bands import heading_bands
from settlement_gui.importing.layout.benchmarks import without_benchmarks
from settlement_gui.importing.layout.blocks import blocks_in, surveys_in
from settlement_gui.importing.layout.body import Body
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.layout.columns import OF_EVERY_DATE, Column, columns_under, is_of_facts
from settlement_gui.importing.layout.groups import ColumnGroup, figure_columns_of, grouped, read_columns_of
from settlement_gui.importing.layout.keys import with_keys
from settlement_gui.importing.layout.rows import SIDES, sections
from settlement_gui.importing.layout.unheaded import (
    require_dates,
    require_headings,
    require_no_further_headings,
)
from settlement_gui.importing.places import Indices
from settlement_gui.importing.words.dates import cut_at_dates
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.roles import KEYS, LIMITS, QUANTITIES, READ, REMARKS, Role
from settlement_gui.importing.words.vocabulary import says

_MARKED_HEAD_ROWS = 2  # above the readings, that are taken as headings
_MOST_SHARED_ROWS = 3  # below the headings


class TableOutline(NamedTuple):
    """Where a table stands, which is kept once its sheet is let go."""

    band: range
    fact_rows: Sequence[int]  # those of the band that are not headings
    rows: Indices
    columns: Sequence[Column]
    keys: Mapping[Role, int]

    @property
    def span(self) -> slice:
        return slice(self.columns[0].index, self.columns[-1].index + 1)


class SheetTable(Struct, frozen=True, eq=False, dict=True):
    sheet: Sheet
    band: range  # its heading rows
    columns: Sequence[Column]
    keys: Mapping[Role, int]  # the columns that say what a row is
    groups: Sequence[ColumnGroup]
    rows: Indices
    closing_total: Column | None = None
    shared_rows: Mapping[int, str] = field(default_factory=dict)  # of initial levels or limits, with labels
    is_exact: bool = False  # in the product's own format, which needs no interpreting

    @property
    def span(self) -> range:
        return range(self.columns[0].index, self.columns[-1].index + 1)

    @cached_property
    def outline(self) -> TableOutline:
        facts = [row for row in self.band if is_of_facts(self.sheet, row, self.band)]
        return TableOutline(self.band, facts, self.rows, self.columns, self.keys)

    @property
    def figure_columns(self) -> list[int]:
        return figure_columns_of(self.groups)

    @property
    def unkeyed_columns(self) -> list[int]:
        """All but those that say what a row is."""
        return [column for column in self.span if column not in self.keys.values()]

    @property
    def is_blank(self) -> bool:
        """Its columns of readings have nothing in them."""
        read = [column.index for column in read_columns_of(self.groups)]
        return not (self.sheet.filled[self.rows][:, read].any() or self.sheet.look.uncalculated)

    @property
    def is_tentative(self) -> bool:
        """No heading says that it has readings."""
        return not any(group.has(*READ) for group in self.groups)


def find_tables(
    sheet: Sheet, marks: Marks | None = None, roles: Mapping[int, Role] | None = None
) -> list[SheetTable]:
    """Top to bottom, then left to right. `marks` lay a table out by hand, and `roles` correct columns of any found."""
    if marks:
        return _marked(sheet, marks)
    bands = list(heading_bands(sheet))
    tables: list[SheetTable] = []
    for band, end in zip(bands, [*(later.start for later in bands[1:]), sheet.height], strict=False):
        body = Body(sheet, range(band.stop, end))
        blocks = [with_keys(columns_under(sheet, band, span), body) for span in blocks_in(band, body)]
        for columns in _corrected(blocks, roles) if roles else blocks:
            for survey in surveys_in(columns, body):
                tables += _tables(band, body, survey)
    return sorted(tables, key=lambda table: (table.rows[0], table.span.start))


def _corrected(blocks: list[list[Column]], roles: Mapping[int, Role]) -> list[list[Column]]:
    """One column's role serves its like in the other blocks, and under the other dates or names."""
    likeness: dict[int, tuple[str, int]] = {}
    for block in blocks:
        met: Counter[object] = Counter()
        for column in filter(lambda column: column.texts, block):
            kind = (column.texts[-1], column.stamp, column.name)
            likeness[column.index] = (column.texts[-1], met[kind])
            met[kind] += 1
    by_likeness = {likeness[index]: role for index, role in roles.items() if index in likeness}
    given = {index: by_likeness[like] for index, like in likeness.items() if like in by_likeness}
    given.update(roles)
    return [
        [_as(column, given[column.index]) if column.index in given else column for column in block]
        for block in blocks
    ]


def _as(column: Column, role: Role) -> Column:
    return replace(column, role=role, heading=replace(column.heading, key=role, qualifiers=frozenset()))


def _marked(sheet: Sheet, marks: Marks) -> list[SheetTable]:
    band = range(max(marks.first_row - 1, 0), marks.first_row)
    body = Body(sheet, range(marks.first_row, sheet.height))
    roles = _completed(sheet, marks) if body.rows else {}
    found = columns_under(sheet, band, range(sheet.width)) if body.rows else []
    columns = [_as(replace(column, name=""), roles.get(column.index, Role.OTHER)) for column in found]
    # Each column of names has its own readings: those to its right, unless the first readings precede it.
    names = sorted(index for index, role in roles.items() if role is Role.POINT)
    names_lead = not any(role in READ and index < min(names, default=0) for index, role in roles.items())
    cuts = names[1:] if names_lead else [index + 1 for index in names[:-1]]
    blocks = (columns[start:stop] for start, stop in pairwise([0, *cuts, len(columns)]))
    tables = [table for block in blocks for table in _tables(band, body, block)]
    if not tables:
        raise Question(
            _("Mark both the column of points, dates or depths, and the column of readings."), "marks"
        )
    return tables


def _completed(sheet: Sheet, marks: Marks) -> dict[int, Role]:
    """A key column or a remark that its heading names needs no mark, and one block's marks serve those beside it."""
    above = map(sheet.row, range(max(marks.first_row - _MARKED_HEAD_ROWS, 0), marks.first_row))
    lowest = (next(filter(None, reversed(cells)), None) for cells in zip(*above, strict=True))
    headings = {index: cell for index, cell in enumerate(lowest) if isinstance(cell, str)}
    unmarked = ({Role.POINT, Role.DEPTH} | REMARKS) - set(marks.roles.values())
    named = {index: role for index, text in headings.items() if (role := role_of(text)) and role in unmarked}
    by_heading = {headings[index]: role for index, role in marks.roles.items() if index in headings}
    mirrored = named | {index: by_heading[text] for index, text in headings.items() if text in by_heading}
    has_blocks = list(mirrored.values()).count(Role.POINT) > 1
    return (mirrored if has_blocks else named) | marks.roles


def _tables(band: range, body: Body, columns: list[Column]) -> Iterator[SheetTable]:
    keys = {column.role: column.index for column in reversed(columns) if column.role and column.role in KEYS}
    if keys.keys().isdisjoint(SIDES) or _is_summary(columns, keys) or body.holds(columns[0], _names_a_limit):
        return
    groups, closing_total = grouped(columns, keys, body)
    if not groups:
        return
    require_no_further_headings(body, keys, groups, columns)
    require_headings(body, groups, columns)
    require_dates(body, columns)
    span = range(columns[0].index, columns[-1].index + 1)
    for rows in filter(None, sections(body.sheet, body.rows, span, keys, figure_columns_of(groups))):
        shared = _shared_rows(body.sheet, band, keys, rows[-1])
        own = [row for row in rows if row not in shared] if shared else rows
        if Role.POINT in keys:
            own = without_benchmarks(body.sheet, own, span, keys[Role.POINT])
        if own:
            yield SheetTable(
                body.sheet, band, columns, keys, groups, np.array(own, np.int32), closing_total, shared
            )


def _names_a_limit(cell: Cell) -> bool:
    return isinstance(cell, str) and role_of(cell) in LIMITS


def _is_summary(columns: Sequence[Column], keys: Mapping[Role, int]) -> bool:
    """The worst point of each item, or the worst depth of each hole, repeated from the real tables. Or the benchmarks' levels."""
    worst = [column for column in columns if says("summary", column.words) and column.role not in LIMITS]
    others = (column for column in columns if column.role in READ or column.stamp or is_code(column.name))
    if (
        says("benchmarks", columns[0].words)
        and sum(column.role in QUANTITIES or bool(column.stamp) for column in columns) == 1
    ):
        return True
    is_all = any(column.heading.quantity == "total" for column in worst) and not any(others)
    return is_all or any(column.role is Role.POINT or Role.ITEM in keys for column in worst)


def _shared_rows(sheet: Sheet, band: range, keys: Mapping[Role, int], last_row: int) -> dict[int, str]:
    """Above a run of dates may stand each point's initial level or limit."""
    if Role.TIME not in keys or Role.POINT in keys:
        return {}
    rows = range(band.start, min(last_row, band.stop + _MOST_SHARED_ROWS))
    labels = {row: sheet.cell(row, keys[Role.TIME]) for row in rows}
    return {
        row: label for row, label in labels.items() if isinstance(label, str) and _is_of_every_date(label)
    }


def _is_of_every_date(label: str) -> bool:
    """By its words besides any date: "1st June 2021" is no first reading."""
    return role_of(" ".join(cut_at_dates(label)[1])) in OF_EVERY_DATE
