"""Yesterday's figures outside the rows of readings: a table's greatest value, or a number in a sentence."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from settlement_gui.reporting.like.form import Field, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Workbook

# A whole number is too common to tell from a limit or a count, and a length in m is a depth.
_DECIMAL = re.compile(r"(?<![\d.A-Za-z])\d+\.(\d+)(?![\d.]|\s*(?:m\b(?!m)|m(?![A-Za-z])|米))")
_SUMMED_UP = (Field.TOTAL, Field.CHANGE, Field.RATE, Field.LEVEL, Field.STAGE_TOTAL)
_NAME_REACH = 3  # columns between a greatest value and its point's name


class ColumnChange(NamedTuple):
    """One column's figures before and after, by the name of the point."""

    addresses: Sequence[Address]
    old: Mapping[str, float]
    new: Mapping[str, float]
    is_summed_up: bool


def figures_of(book: Workbook, table: FormTable, field: Field) -> dict[str, float]:
    numbers = {
        row.name if row.depth_m is None else f"{row.name} {row.depth_m}": book.number(row.cells.get(field))
        for row in table.rows
    }
    return {name: number for name, number in numbers.items() if number is not None}


def column_change(book: Workbook, table: FormTable, field: Field, old: Mapping[str, float]) -> ColumnChange:
    return ColumnChange(table.column(field), old, figures_of(book, table, field), field in _SUMMED_UP)


class _Statistic(NamedTuple):
    value: float
    name: str  # of its point


def _extreme(key: Callable[[float], float]) -> Callable[[Mapping[str, float]], _Statistic]:
    def statistic(figures: Mapping[str, float]) -> _Statistic:
        name = max(figures, key=lambda name: key(figures[name]))
        return _Statistic(figures[name], name)

    return statistic


def _mean(figures: Mapping[str, float]) -> _Statistic:
    return _Statistic(fmean(figures.values()), "")


_GREATEST = (_extreme(abs), _extreme(lambda value: -value), _extreme(lambda value: value))
_LEAST = (_extreme(lambda value: -value), _extreme(lambda value: -abs(value)))


def _places(number: float) -> int:
    return len(f"{abs(number):.9f}".rstrip("0").partition(".")[2])


def update_statistics(
    book: Workbook, cells: Mapping[Address, str | float], changes: Sequence[ColumnChange]
) -> set[Address]:
    """A typed greatest, least or mean of a column becomes today's. Returns the cells that were changed."""
    changed = set()
    for address, value in cells.items():
        if isinstance(value, str):
            continue
        beside = [
            address._replace(column=address.column + step) for step in range(-address.column, _NAME_REACH + 1)
        ]
        label = " ".join(text for place in beside if isinstance(text := cells.get(place), str))
        if found := _statistic_in(address, value, label, changes):
            old, new = found
            book.put(address, new and new.value)
            changed.add(address)
            names = [
                place
                for place in beside
                if old.name and cells.get(place) == old.name and place not in changed
            ]
            if names:
                nearest = min(names, key=lambda place: abs(place.column - address.column))
                book.put(nearest, new and new.name)
                changed.add(nearest)
    return changed


def _statistic_in(
    address: Address, value: float, label: str, changes: Sequence[ColumnChange]
) -> tuple[_Statistic, _Statistic | None] | None:
    """Its own column's is tried first. A whole number counts only there."""
    kinds: Sequence[Callable[[Mapping[str, float]], _Statistic]] = (
        _LEAST if says("least", label) else _GREATEST
    )
    if says("mean", label):
        kinds = [_mean]

    def is_below(change: ColumnChange) -> bool:
        return any((own.sheet, own.column) == (address.sheet, address.column) for own in change.addresses)

    for change in sorted(
        changes, key=lambda change: (not is_below(change), change.addresses[0].sheet != address.sheet)
    ):
        is_possible = is_below(change) and says("statistic", label) if value.is_integer() else True
        if not change.is_summed_up or not change.old or not is_possible:
            continue
        for kind in kinds:
            old = kind(change.old)
            places = max(_places(value), 2 if kind is _mean else _places(old.value))
            for factor in (1, -1):
                if abs(factor * old.value - value) <= 0.5 * 10**-places:
                    new = kind(change.new) if change.new else None
                    if new:
                        size = new.value if factor == 1 else abs(new.value)
                        new = new._replace(value=round(size, max(places, 2) if kind is _mean else 9))
                    return old, new
    return None


def left_standing(
    texts: Mapping[str, str | float], changes: Sequence[ColumnChange]
) -> Iterator[tuple[str, str]]:
    """The place and figure of each that is yesterday's and not today's. A greatest value counts when rounded, too."""

    def spellings(figures: Mapping[str, float], is_summed_up: bool) -> set[float]:
        sizes = {round(abs(figure), 6) for figure in figures.values()}
        if is_summed_up and figures:
            sizes |= {round(abs(kind(figures).value), places) for kind in _GREATEST for places in (1, 2)}
        return sizes

    stale: set[float] = set()
    for change in changes:
        stale |= spellings(change.old, change.is_summed_up) - spellings(change.new, change.is_summed_up)
    for place, value in texts.items():
        figures = (
            [match[0] for match in _DECIMAL.finditer(value)]
            if isinstance(value, str)
            else [f"{abs(value):.15g}"]
        )
        for figure in figures:
            if not float(figure).is_integer() and round(float(figure), 6) in stale:
                yield place, figure
