"""The columns of a form that the importer had no use for: which stay, which are worked out, and which are emptied."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from statistics import linear_regression

from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.reporting.content.columns import NOT_READ
from settlement_gui.reporting.like.figures import DAILY, places_of
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Content, Workbook

Column = Mapping[int, Address]  # by the place of the row in its table

_HEADING_ROWS = 3  # the most that a table's heading takes
_WIDEST_HEADING = 5  # in columns; a wider merged cell is a title
_MOST_POINTS_ON_A_LINE = 4  # blocks side by side; more are holes, which have no further columns
_LEAST_TELLING = 3
_MOST_SLACK = 0.02  # of a figure; a formula that magnifies rounding by more proves nothing
_SCALES = (1, -1, 100, -100, 1000, -1000, 0.001, -0.001)  # a sign, a percentage or a change of unit
_OPERATIONS: Sequence[Callable[[float, float], float]] = (
    operator.mul,
    operator.sub,
    operator.add,
    lambda figure, partner: figure / partner if partner else math.nan,
    lambda figure, partner: abs(figure / partner) if partner else math.nan,
    lambda figure, partner: abs(partner) - abs(figure),
    lambda level_m, change_mm: level_m - change_mm / MM_PER_M,
    lambda level_m, change_mm: level_m + change_mm / MM_PER_M,
)


@dataclass(frozen=True)
class Derived:
    """A typed column that follows from a daily one and perhaps one more, as a share of the limit does."""

    cells: Column
    source: Column
    partner: Column | None
    operation: Callable[[float, float], float]
    scale: float
    places: int

    def figures(self, book: Workbook) -> dict[Address, Content]:
        """From the cells as they now stand."""
        figures = {cell: round(self._figure(book, place), self.places) for place, cell in self.cells.items()}
        return {cell: NOT_READ if math.isnan(figure) else figure + 0.0 for cell, figure in figures.items()}

    def holds(self, book: Workbook, source_step: float) -> bool:
        """To the last digit of every figure, allowing that the source may have been rounded since."""
        for place, cell in self.cells.items():
            if (stated := book.number(cell)) is not None:
                figure = self._figure(book, place)
                slack = min(
                    abs(self._figure(book, place, source_step / 2) - figure), _MOST_SLACK * abs(stated)
                )
                if not abs(figure - stated) <= slack + 0.51 * 10**-self.places:
                    return False
        return True

    def _figure(self, book: Workbook, place: int, nudge: float = 0) -> float:
        figure = book.number(self.source.get(place))
        partner = book.number(self.partner.get(place)) if self.partner else 1
        if figure is None or partner is None:
            return math.nan
        return self.scale * self.operation(figure + nudge, partner)


@dataclass
class FurtherColumns:
    table: FormTable  # with the fields that were found among them
    cells: set[Address] = field(default_factory=set)  # all of them
    derived: list[Derived] = field(default_factory=list)
    unknown: list[Address] = field(default_factory=list)  # of the earlier day, and nothing gives today's
    unchecked: list[Address] = field(default_factory=list)  # they stay on the word of their heading alone


def further_columns(book: Workbook, table: FormTable, taken: Collection[Address]) -> FurtherColumns:
    found = FurtherColumns(table)
    fixed = [_cells_of(table, own) for own in (Field.INITIAL, Field.CARRIED, Field.MOUTH)]
    headed_fixed = []  # a heading can mislead, so each is still tried against the day's figures
    changing = []
    further = _lines_across if _runs_across(table) else _columns
    for heading, column in further(book, table, taken):
        found.cells.update(column.values())
        typed = {place: cell for place, cell in column.items() if book.formula(cell) is None}
        values = [value for cell in typed.values() if (value := book.value(cell)) not in (None, "")]
        is_numeric = any(
            book.number(cell) is not None or says("ratio", book.text(cell)) for cell in typed.values()
        )
        is_limit = not table.limit_cells.isdisjoint(column.values())
        if own := _field_of(heading, values):
            found.table = _with_field(found.table, own, column)
        elif _gives_depths(book, table, heading, column):
            fixed.append(typed)
        elif is_numeric and _is_fixed(heading, values, is_limit):
            fixed.append(typed)
            headed_fixed.append(typed)
        elif is_numeric and not says("peak", heading):
            changing.append(typed)
        elif (
            is_numeric
            or says("of_the_day", heading)
            or any(says("direction", str(value)) for value in values)
        ):
            found.unknown += typed.values()
        elif not heading or 2 * len(values) <= len(typed):  # words beside the table, and no column of it
            found.cells.difference_update(typed.values())
        elif not _is_description(heading):
            found.unknown += typed.values()
    for column in changing:
        if derived := _derivation(book, table, column, list(filter(None, fixed))):
            found.derived.append(derived)
        else:
            found.unknown += column.values()
    for column in headed_fixed:
        if _is_proportional(book, table, column):
            found.unknown += column.values()
        elif _looks_measured(book, column) and table.limit_cells.isdisjoint(column.values()):
            found.unchecked += column.values()
    return found


def _field_of(heading: str, values: Sequence[Content]) -> Field | None:
    is_worded = not any(re.search(r"\d", str(value)) for value in values)
    is_judging = any(says("normal", str(value)) or says("alarm_mark", str(value)) for value in values)
    if is_worded and (says("state", heading) or is_judging):
        return Field.STATE
    if says("previous_date", heading) and says("date", heading):
        return Field.PREVIOUS_TIME
    return Field.INTERVAL if says("interval", heading) else None


def _gives_depths(book: Workbook, table: FormTable, heading: str, column: Column) -> bool:
    """An inclinometer's elevations are its depths, said another way."""
    if table.item is Item.WALL_DEFLECTION and says("elevation", heading):
        return True
    return table.item.is_by_depth and all(
        abs(book.number(cell) or 0) == table.rows[place].depth_m for place, cell in column.items()
    )


def _is_description(heading: str) -> bool:
    return any(says(name, heading) for name in ("description", "fixed_column", "fixed_date", "lasting"))


def _is_fixed(heading: str, values: Sequence[Content], is_limit: bool) -> bool:
    """By its heading, since the day's rainfall, like a limit, is the same for every point."""
    if any(says(name, heading) for name in ("of_the_day", "share", "moving", "peak")):
        return False
    if says("varying", heading) and len(set(values)) >= _LEAST_TELLING:
        return False
    return is_limit or says("fixed_column", heading) or says("fixed_date", heading)


def _looks_measured(book: Workbook, column: Column) -> bool:
    figures = {figure for cell in column.values() if (figure := book.number(cell)) is not None}
    return len(figures) >= _LEAST_TELLING and any(map(places_of, figures))


def _is_proportional(book: Workbook, table: FormTable, column: Column) -> bool:
    """Whether it lies on a straight line against a daily column, as a head of water does against a pressure."""
    if not _looks_measured(book, column):
        return False
    for own in DAILY:
        source = _cells_of(table, own)
        pairs = [(book.number(source.get(place)), book.number(cell)) for place, cell in column.items()]
        known = [(daily, figure) for daily, figure in pairs if daily is not None and figure is not None]
        if len({daily for daily, _figure in known}) > _LEAST_TELLING:
            dailies, figures = zip(*known, strict=True)
            line = linear_regression(dailies, figures)
            step = 10 ** -max(map(places_of, figures))
            misses = (abs(line.slope * daily + line.intercept - figure) for daily, figure in known)
            if max(misses) <= min(step, _MOST_SLACK * (max(figures) - min(figures))):
                return True
    return False


def _with_field(table: FormTable, own: Field, column: Column) -> FormTable:
    rows = list(table.rows)
    for place, address in column.items():
        rows[place] = replace(rows[place], cells={own: address, **rows[place].cells})
    return replace(table, rows=rows)


def _cells_of(table: FormTable, own: Field) -> Column:
    return {place: row.cells[own] for place, row in enumerate(table.rows) if own in row.cells}


def _derivation(book: Workbook, table: FormTable, column: Column, fixed: Sequence[Column]) -> Derived | None:
    """The simplest that holds. Too few different figures could fit one by chance."""
    stated = {number for cell in column.values() if (number := book.number(cell)) is not None}
    if len(stated) < _LEAST_TELLING:
        return None
    places = max(map(places_of, stated))
    daily = [cells for own in DAILY if (cells := _cells_of(table, own))]
    for partner, source in product([None, *fixed, *daily], daily):
        source_places = max(places_of(book.number(cell) or 0) for cell in source.values())
        for operation, scale in product(_OPERATIONS if partner else [operator.mul], _SCALES):
            derived = Derived(column, source, partner, operation, scale, places)
            if derived.holds(book, 10**-source_places):
                return derived
    return None


def _columns(book: Workbook, table: FormTable, taken: Collection[Address]) -> Iterator[tuple[str, Column]]:
    """Each with its heading."""
    places = {_line_of(row): place for place, row in enumerate(table.rows)}
    lines = {line for line, _start in places}
    if len(lines) * _MOST_POINTS_ON_A_LINE < len(table.rows):
        return
    starts = sorted({start for _line, start in places})
    numbers = {
        address.column for address in book.cells if address.sheet == table.sheet and address.row in lines
    }
    for number in sorted(numbers):
        own_start = max((start for start in starts if start <= number), default=starts[0])
        cells = {
            place: Address(table.sheet, line, number)
            for (line, start), place in places.items()
            if start == own_start
        }
        if column := {place: cell for place, cell in cells.items() if cell not in taken}:
            yield _heading(book, Address(table.sheet, min(lines), number)), column


def _runs_across(table: FormTable) -> bool:
    """Each point has a column of the sheet to itself."""
    owners = {(cell.column, place) for place, row in enumerate(table.rows) for cell in row.cells.values()}
    return 1 < len(table.rows) == len(owners) == len({column for column, _place in owners})


def _lines_across(
    book: Workbook, table: FormTable, taken: Collection[Address]
) -> Iterator[tuple[str, Column]]:
    """Each with its heading. They end at the first line below the table that most points have nothing in."""
    tops = [min(row.cells.values()) for row in table.rows]
    bottom = max(cell.row for row in table.rows for cell in row.cells.values())
    first = min(tops)
    for line in count(first.row):
        cells = {place: top._replace(row=line) for place, top in enumerate(tops)}
        filled = [cell for cell in cells.values() if book.value(cell) not in (None, "")]
        if line > bottom and (2 * len(filled) <= len(cells) or any(cell in taken for cell in filled)):
            return
        if column := {place: cell for place, cell in cells.items() if cell not in taken}:
            before = (Address(table.sheet, line, number) for number in range(first.column))
            yield " ".join(map(book.text, before)).strip(), column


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
