"""The columns of a form that the importer had no use for: which stay, which are worked out, and which are emptied."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from settlement_gui.reporting.content.columns import NOT_READ
from settlement_gui.reporting.like.figures import DAILY, places_of
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Content, Workbook

Column = Mapping[int, Address]  # by the place of the row in its table

_HEADING_ROWS = 3  # the most that a table's heading takes
_WIDEST_HEADING = 5  # in columns; a wider merged cell is a title
_MOST_POINTS_ON_A_LINE = 4  # blocks side by side; with more, the points run across the sheet
_ROUNDED_SOURCE = 0.01  # how far a figure may be out for being worked from one that was then rounded
_SCALES = (1, -1, 100, -100, 1000, -1000, 0.001, -0.001)  # a sign, a percentage or a change of unit
_OPERATIONS: Sequence[Callable[[float, float], float]] = (
    operator.truediv,
    operator.mul,
    operator.sub,
    operator.add,
    lambda figure, partner: abs(figure / partner),
    lambda figure, partner: abs(partner) - abs(figure),
)


@dataclass(frozen=True)
class Derived:
    """A typed column that follows from a daily one and perhaps a fixed one, as a share of the limit does."""

    cells: Column
    source: Column
    partner: Column | None
    operation: Callable[[float, float], float]
    scale: float
    places: int

    def figures(self, book: Workbook) -> dict[Address, Content]:
        """From the cells as they now stand."""
        figures: dict[Address, Content] = {}
        for place, address in self.cells.items():
            figure = book.number(self.source.get(place))
            partner = book.number(self.partner.get(place)) if self.partner else 1
            if figure is None or not partner:
                figures[address] = NOT_READ
            else:
                figures[address] = round(self.scale * self.operation(figure, partner), self.places) + 0.0
        return figures


@dataclass
class FurtherColumns:
    table: FormTable  # with the fields that were found among them
    cells: set[Address] = field(default_factory=set)  # all of them
    derived: list[Derived] = field(default_factory=list)
    unknown: list[Address] = field(default_factory=list)  # of the earlier day, and nothing gives today's


def further_columns(book: Workbook, table: FormTable, taken: Collection[Address]) -> FurtherColumns:
    found = FurtherColumns(table)
    fixed = [_cells_of(table, own) for own in (Field.INITIAL, Field.CARRIED, Field.MOUTH)]
    changing = []
    for heading, column in _columns(book, table, taken):
        found.cells.update(column.values())
        typed = {place: cell for place, cell in column.items() if book.formula(cell) is None}
        values = [value for cell in typed.values() if (value := book.value(cell)) not in (None, "")]
        is_numeric = any(book.number(cell) is not None for cell in typed.values())
        is_limit = not table.limit_cells.isdisjoint(column.values())
        if own := _field_of(heading, values):
            found.table = _with_field(found.table, own, column)
        elif is_numeric and _is_fixed(heading, values, is_limit):
            fixed.append(typed)
        elif is_numeric:
            changing.append(typed)
        elif says("of_the_day", heading) or any(says("direction", str(value)) for value in values):
            found.unknown += typed.values()
    for column in changing:
        if derived := _derivation(book, table, column, list(filter(None, fixed))):
            found.derived.append(derived)
        else:
            found.unknown += column.values()
    return found


def _field_of(heading: str, values: Sequence[Content]) -> Field | None:
    is_worded = all(isinstance(value, str) for value in values)
    if is_worded and (says("state", heading) or any(says("normal", str(value)) for value in values)):
        return Field.STATE
    if says("previous_date", heading) and says("date", heading):
        return Field.PREVIOUS_TIME
    return Field.INTERVAL if says("interval", heading) else None


def _is_fixed(heading: str, values: Sequence[Content], is_limit: bool) -> bool:
    """By its heading, or by being the same for every point."""
    if says("of_the_day", heading) or says("share", heading):
        return False
    is_alike = len(values) > 2 and len(set(values)) == 1
    return is_limit or is_alike or says("fixed_column", heading) or says("fixed_date", heading)


def _with_field(table: FormTable, own: Field, column: Column) -> FormTable:
    rows = list(table.rows)
    for place, address in column.items():
        rows[place] = replace(rows[place], cells={own: address, **rows[place].cells})
    return replace(table, rows=rows)


def _cells_of(table: FormTable, own: Field) -> Column:
    return {place: row.cells[own] for place, row in enumerate(table.rows) if own in row.cells}


def _derivation(
    book: Workbook, table: FormTable, column: Column, partners: Sequence[Column]
) -> Derived | None:
    """The first that gives every figure of the column, to its last digit."""
    stated = {cell: number for cell in column.values() if (number := book.number(cell)) is not None}
    if len(set(stated.values())) < 2:
        return None
    places = max(map(places_of, stated.values()))
    sources = filter(None, (_cells_of(table, own) for own in DAILY))
    sample = dict([(place, cell) for place, cell in column.items() if stated.get(cell)][:1])

    def gives(derived: Derived) -> bool:
        pairs = ((figure, stated[cell]) for cell, figure in derived.figures(book).items() if cell in stated)
        return all(
            isinstance(figure, float)
            and math.isclose(figure, number, rel_tol=_ROUNDED_SOURCE, abs_tol=10**-places / 2)
            for figure, number in pairs
        )

    for source, partner, operation, scale in product(sources, [None, *partners], _OPERATIONS, _SCALES):
        derived = Derived(column, source, partner, operation, scale, places)
        if gives(replace(derived, cells=sample)) and gives(derived):
            return derived
    return None


def _columns(book: Workbook, table: FormTable, taken: Collection[Address]) -> Iterator[tuple[str, Column]]:
    """Each with its heading."""
    places = {_line_of(row): place for place, row in enumerate(table.rows)}
    lines = {line for line, _start in places}
    if len(lines) * _MOST_POINTS_ON_A_LINE < len(table.rows):
        return
    starts = sorted({start for _line, start in places})
    columns: dict[int, dict[int, Address]] = defaultdict(dict)
    for address in book.cells:
        if address.sheet == table.sheet and address.row in lines and address not in taken:
            start = max((start for start in starts if start <= address.column), default=starts[0])
            if (address.row, start) in places:
                columns[address.column][places[address.row, start]] = address
    for number, column in columns.items():
        yield _heading(book, Address(table.sheet, min(lines), number)), column


def _line_of(row: FormRow) -> tuple[int, int]:
    """The sheet's row, and the column at which this block of it starts."""
    line = max(address.row for address in row.cells.values())
    return line, min(address.column for address in row.cells.values() if address.row == line)


def _heading(book: Workbook, first_figure: Address) -> str:
    """A title merged across the whole table is no part of it, nor is a labelled fact above it."""
    texts: list[str] = []
    for row in range(first_figure.row - 1, max(first_figure.row - 1 - _HEADING_ROWS, -1), -1):
        first, last = book.merged_range(first_figure._replace(row=row))
        text = book.text(first)
        if last.column - first.column > _WIDEST_HEADING or (any(texts) and ("：" in text or ":" in text)):
            break
        texts.append(text)
    return " ".join(dict.fromkeys(reversed(texts))).strip()
