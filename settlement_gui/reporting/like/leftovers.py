"""The earlier day's figures outside the rows of readings: a column's greatest value, or a number in a sentence."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from settlement_gui.reporting.content.columns import NOT_READ
from settlement_gui.reporting.like.figures import places_of
from settlement_gui.reporting.like.form import Field, FormRow, FormTable
from settlement_gui.reporting.like.words import says
from settlement_gui.reporting.like.workbook import Address, Splice, Workbook

_SIGN = r"(?:(?<![\w)])[-+−]|(?<=[^\x00-\x7f])[-+−])?"
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)"
_FRACTION = r"\.\d+(?!\d|\.\d|\s*(?:m(?![A-Za-z])|米))"  # a length in m is a depth
_WHOLE_END = r"(?=\s*(?:mm|[kK]N|[kK]Pa|毫米|$))"  # any other whole number is too like a count
_FIGURE = re.compile(rf"(?<![\d.A-Za-z])(?<![A-Za-z\d]-){_SIGN}{_DIGITS}(?:{_FRACTION}|{_WHOLE_END})")
_PHRASE_END = re.compile(r"[，,。；;\n]|\.\s")
_DEPTH = re.compile(r"(?<![\d.])\d+(?:\.\d+)?(?=\s*(?:m(?![A-Za-z])|米))")
_CLAUSE = re.compile(r"[^。；;\n]+?(?:[。；;\n]|\.\s|$)")
_SUMMED_UP = (Field.TOTAL, Field.CHANGE, Field.RATE, Field.LEVEL, Field.STAGE_TOTAL)
_NAMED_FIELDS = {"rate": Field.RATE, "total": Field.TOTAL}
_NAME_REACH = 3  # columns between a greatest value and its point's name
_MEAN_PLACES = 2
_LEAST_TELLING_SIZE = 3
_LEAST_ROUNDED_WHOLE = 10  # a smaller whole number is taken as exact, since some column would round to it
_EXACT_PLACES = 3
_WORD = re.compile(r"[A-Za-z\d][A-Za-z\d\-_]*")


class OldFigure(NamedTuple):
    value: float
    row: FormRow | None  # a mean or a sum has none


class ColumnChange(NamedTuple):
    """One column's figures before and after."""

    table: FormTable
    field: Field
    old: Sequence[OldFigure]
    new: Sequence[OldFigure]


class _Update(NamedTuple):
    old: OldFigure
    new: OldFigure | None


Statistic = Callable[[Sequence[OldFigure]], OldFigure]


def figures_of(book: Workbook, table: FormTable, field: Field) -> list[OldFigure]:
    numbers = ((book.number(row.cells.get(field)), row) for row in table.rows)
    return [OldFigure(number, row) for number, row in numbers if number is not None]


def _extreme(key: Callable[[float], float]) -> Statistic:
    return lambda figures: max(figures, key=lambda figure: key(figure.value))


def _mean(figures: Sequence[OldFigure]) -> OldFigure:
    return OldFigure(round(fmean(figure.value for figure in figures), _MEAN_PLACES), None)


def _sum(figures: Sequence[OldFigure]) -> OldFigure:
    return OldFigure(round(sum(figure.value for figure in figures), _EXACT_PLACES), None)


_FURTHEST = _extreme(abs)
_LOWEST = _extreme(lambda value: -value)
_HIGHEST = _extreme(lambda value: value)
_NEAREST = _extreme(lambda value: -abs(value))
_GREATEST = (_FURTHEST, _LOWEST, _HIGHEST)


def _statistics_named(label: str) -> Sequence[Statistic]:
    """The likeliest first. A line may name several."""
    named: list[Statistic] = []
    if says("greatest", label):
        named += _GREATEST
    if says("least", label):
        named += [_LOWEST, _NEAREST]
    if says("mean", label):
        named.append(_mean)
    if says("sum", label):
        named.append(_sum)
    return named or _GREATEST


def _update_of(value: float, places: int, label: str, changes: Sequence[ColumnChange]) -> _Update | None:
    """Of the first column of which the value was the greatest, least or mean, with or without its sign."""
    if says("part", label):
        return None
    for change in _likeliest_first(changes, label):
        for statistic in _statistics_named(label):
            old = statistic(change.old)
            if abs(abs(old.value) - abs(value)) > 0.5 * 10**-places + 1e-9:
                continue
            if not change.new:
                return _Update(old, None)
            new = statistic(change.new)
            is_unsigned = old.value * value < 0
            if not is_unsigned:
                return _Update(old, new)
            same_way = [figure for figure in change.new if figure.value * old.value >= 0]
            if not same_way:  # "the greatest settlement" must not become a heave
                return _Update(old, None)
            new = statistic(same_way)
            return _Update(old, new._replace(value=-new.value))
    return None


def _likeliest_first(changes: Sequence[ColumnChange], label: str) -> list[ColumnChange]:
    """A day's change and its rate are often the same figure, and only the words tell them apart."""
    named = next((field for word, field in _NAMED_FIELDS.items() if says(word, label)), None)
    summed_up = [change for change in changes if change.field in _SUMMED_UP and change.old]
    return sorted(summed_up, key=lambda change: named is not None and change.field is not named)


def update_statistics(
    book: Workbook, cells: Mapping[Address, str | float], changes: Sequence[ColumnChange]
) -> set[Address]:
    """A typed greatest, least or mean of a column becomes today's. Returns the cells that were changed."""
    changed = set()
    for address, value in cells.items():
        label = cells.get(address._replace(column=address.column - 1))
        is_a_place = isinstance(label, str) and says("place", label)
        if isinstance(value, float) and address not in changed and not is_a_place:
            changed |= _update_cell(book, address, value, cells, changes)
    return changed


def _update_cell(
    book: Workbook,
    address: Address,
    value: float,
    cells: Mapping[Address, str | float],
    changes: Sequence[ColumnChange],
) -> set[Address]:
    """With the name or the depth beside it. A whole number needs a word for a statistic, or its point's name."""
    line = _line_of(address)
    label = words_beside(address, cells)
    above = [change for change in changes if _is_above(change, address)]
    above.sort(key=lambda change: len(change.old))  # below one hole, that hole's
    anywhere = on_sheet_first(changes, address.sheet)
    candidates = [*above, *anywhere]
    if value.is_integer():
        names = set(_WORD.findall(label))
        candidates = list(above) if says("statistic", label) else []
        if abs(value) >= _LEAST_ROUNDED_WHOLE and _is_called_a_statistic(address, cells):
            candidates += anywhere
        candidates += [change for change in anywhere if _is_held_by(names, value, change)]
    places = places_of(value)
    update = _update_of(value, max(places, _EXACT_PLACES), label, candidates)
    may_be_rounded = places or abs(value) >= _LEAST_ROUNDED_WHOLE
    if not update and may_be_rounded and says("statistic", label):
        update = _update_of(value, places, label, candidates)
    if not update or _is_of_block_or_whole(value, label, above):
        return set()
    old, new = update
    book.put(address, new.value if new else None)
    changed = {address}
    was = _marks_of(old)
    now = _marks_of(new)
    for name, mark in was.items():
        beside = [place for place in line if place != address and cells.get(place) == mark]
        if beside:
            nearest = min(beside, key=lambda place: (abs(place.column - address.column), place.column))
            book.put(nearest, now.get(name))
            changed.add(nearest)
    return changed


def _is_of_block_or_whole(value: float, label: str, above: Sequence[ColumnChange]) -> bool:
    """Below one of an item's blocks it may speak for either, and today they differ."""
    blocks = [change for change in above if not change.table.item.is_by_depth]
    updates = filter(None, (_update_of(value, places_of(value), label, [block]) for block in blocks))
    return len({new.value if new else None for _old, new in updates}) > 1


def _is_called_a_statistic(address: Address, cells: Mapping[Address, str | float]) -> bool:
    """By the cell before it or the one above."""
    neighbours = (address._replace(column=address.column - 1), address._replace(row=address.row - 1))
    labels = [text for place in neighbours if isinstance(text := cells.get(place), str)]
    return any(says("statistic", label) and not says("fixed_column", label) for label in labels)


def _is_held_by(names: Collection[str], value: float, change: ColumnChange) -> bool:
    return any(old.row and old.row.name in names and abs(old.value) == abs(value) for old in change.old)


def _line_of(address: Address) -> list[Address]:
    return [address._replace(column=column) for column in range(address.column + _NAME_REACH + 1)]


def words_beside(address: Address, cells: Mapping[Address, str | float]) -> str:
    return " ".join(text for place in _line_of(address) if isinstance(text := cells.get(place), str))


def _marks_of(figure: OldFigure | None) -> dict[str, str | float]:
    """What says where it was measured."""
    if not figure or not figure.row:
        return {}
    row = figure.row
    return {"name": row.name} if row.depth_m is None else {"name": row.name, "depth": row.depth_m}


def _is_above(change: ColumnChange, address: Address) -> bool:
    own = change.table.column(change.field)
    return any(cell.sheet == address.sheet and cell.column == address.column for cell in own)


def on_sheet_first(changes: Sequence[ColumnChange], sheet: str) -> list[ColumnChange]:
    return sorted(changes, key=lambda change: change.table.sheet != sheet)


def sentence_splices(text: str, changes: Sequence[ColumnChange]) -> list[Splice]:
    """For "the greatest is 24.7 mm, at 9.5 m": today's figure, with its point or depth."""
    splices: dict[tuple[int, int], str] = {}
    for clause in _CLAUSE.finditer(text):
        if not says("statistic", clause[0]):
            continue
        start = clause.start()
        for figure in _figures_in(text, *clause.span()):
            value = _value_of(figure)
            places = len(figure[0].partition(".")[2])
            is_exact = not places and abs(value) < _LEAST_ROUNDED_WHOLE
            label = text[start : figure.start()]
            update = _update_of(value, _EXACT_PLACES if is_exact else places, label, changes)
            start = figure.end()
            if update:
                sign = "+" if figure[0].startswith("+") else ""
                grouping = "," if "," in figure[0] else ""
                spelling = f"{sign}z{grouping}.{places}f"
                splices[figure.span()] = format(update.new.value, spelling) if update.new else NOT_READ
                splices |= _place_splices(clause, figure, update, splices)
    return [Splice(*span, new) for span, new in splices.items()]


def _value_of(figure: re.Match[str]) -> float:
    return float(figure[0].replace("−", "-").replace(",", ""))


def _figures_in(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Without the whole numbers that their own phrase calls limits."""
    for figure in _FIGURE.finditer(text, start, end):
        before = _PHRASE_END.split(text[start : figure.start()])[-1]
        start = figure.end()
        if "." in figure[0] or not (says("fixed_column", before) or says("limit_after", text[start:end])):
            yield figure


def _place_splices(
    clause: re.Match[str], figure: re.Match[str], update: _Update, taken: Mapping[tuple[int, int], str]
) -> Iterator[tuple[tuple[int, int], str]]:
    """The nearest mention of the earlier day's point, and of its depth."""
    if not (old := update.old.row):
        return
    new = update.new.row if update.new else None
    new_name = new.name if new else NOT_READ
    new_depth = f"{new.depth_m or 0:.1f}" if new else NOT_READ
    name = re.compile(rf"(?<![A-Za-z\d]){re.escape(old.name)}(?![-\d])")
    names = list(name.finditer(clause.string, *clause.span()))
    depths = [
        depth for depth in _DEPTH.finditer(clause.string, *clause.span()) if float(depth[0]) == old.depth_m
    ]
    for mentions, text in ((names, new_name), (depths, new_depth)):
        if spans := [mention.span() for mention in mentions if mention.span() not in taken]:
            yield min(spans, key=lambda span: abs(span[0] - figure.start())), text


def left_standing(texts: Mapping[str, str], changes: Sequence[ColumnChange]) -> Iterator[str]:
    """Each figure that is the earlier day's and not today's, with its place.

    Among hundreds of readings, a limit or a figure of one decimal will match some reading by chance. Such a figure
    counts only if it was a column's greatest, or its text names a point. A whole number needs the name.
    """
    names = {row.name for change in changes for row in change.table.rows}
    readings: set[float] = set()
    extremes: set[float] = set()
    for change in changes:
        readings |= _sizes(change.old) - _sizes(change.new)
        if change.field in _SUMMED_UP:
            extremes |= _extreme_sizes(change.old) - _extreme_sizes(change.new)
    for place, text in texts.items():
        is_of_a_point = _names_a_point(text, names)
        for figure in _figures_in(text, 0, len(text)):
            size = round(abs(_value_of(figure)), 6)
            if places_of(size):
                is_telling = is_of_a_point or (places_of(size) > 1 and not says("fixed_column", text))
                is_stale = size in extremes or (size in readings and is_telling)
            else:
                is_stale = is_of_a_point and size > 0 and size in readings
            if is_stale:
                yield f"{place} ({figure[0]})"


def _names_a_point(text: str, names: Collection[str]) -> bool:
    return any(word in names for word in _WORD.findall(text))


def _sizes(figures: Sequence[OldFigure]) -> set[float]:
    return {round(abs(figure.value), 6) for figure in figures}


def _extreme_sizes(figures: Sequence[OldFigure]) -> set[float]:
    """The greatest of each sign, as it is and rounded. A small one rounds to a figure too common to tell."""
    values = [0.0, *(figure.value for figure in figures)]
    sizes = {round(-min(values), 6), round(max(values), 6)}
    rounded = {round(size, places) for size in sizes for places in (1, 2) if size > _LEAST_TELLING_SIZE}
    return rounded | {size for size in sizes if places_of(size) > 1 or size > _LEAST_TELLING_SIZE}
