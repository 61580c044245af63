"""Gathers a table's columns of figures into groups, each of which gives one observation in every row."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from datetime import time
from typing import NamedTuple, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.body import Body, carried_on
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.layout.columns import OF_EVERY_DATE, Column
from settlement_gui.importing.words.dates import WrittenDate
from settlement_gui.importing.words.headings import role_of, stacked
from settlement_gui.importing.words.items import HORIZONTAL, items_in, motion_of, motions_in, turned
from settlement_gui.importing.words.marks import is_mark
from settlement_gui.importing.words.names import code_in, has_digit
from settlement_gui.importing.words.roles import POSITIONS, QUANTITIES, READ, REMARKS, Role
from settlement_gui.importing.words.sign_notes import signs_in
from settlement_gui.importing.words.units import kind_of, without_brackets, without_unit
from settlement_gui.importing.words.vocabulary import folded, pattern, remembered, says

Facet = TypeVar("Facet")
DEEPEST_M = 1000
_ENDS_IN_A_LETTER = re.compile(r"[a-z]{3} [NE]$")  # a place such as "Nave N", and no axis
_LEAST_UNKNOWN_COLUMNS = 3  # that arithmetic could prove anything of


class Slot(NamedTuple):
    """A column's place in its group, which it shares with the like column of every other group."""

    role: Role | None  # the heading's likeliest
    turn: int = 0  # among the group's columns of that role


class Head(NamedTuple):
    """What a group's headings say of all its rows."""

    stamp: WrittenDate | None = None
    name: str = ""
    depth: float | None = None
    clock: time | None = None  # of one of a day's surveys


_NO_HEAD = Head()


class ColumnGroup(Struct, eq=False):
    """A total with its change, level and remark."""

    head: Head
    columns: dict[Slot, Column] = field(default_factory=dict)

    def add(self, column: Column) -> None:
        turn = sum(slot.role is column.role for slot in self.columns)
        self.columns[Slot(column.role, turn)] = column

    def has(self, *roles: Role) -> bool:
        return any(slot.role in roles for slot in self.columns)

    @property
    def main(self) -> Column:
        """The first that may hold readings."""
        return min(self.columns.values(), key=lambda column: column.role not in READ)

    @property
    def words(self) -> str:
        """The headings that may name the item or the sign."""
        read = (column for column in self.columns.values() if column.role in READ)
        return " ".join(dict.fromkeys(text for column in read for text in _meaningful(column.texts)))


@remembered
def _meaningful(texts: tuple[str, ...]) -> list[str]:
    return [text for text in texts if role_of(text) or items_in(text) or motions_in(text) or signs_in(text)]


class Grouping(NamedTuple):
    groups: list[ColumnGroup]
    closing_total: Column | None  # totals after dated columns that do not say what they are


def grouped(columns: Sequence[Column], keys: Collection[Role], body: Body) -> Grouping:
    figures = [column for column in columns if column.role in QUANTITIES | REMARKS | POSITIONS | {None}]
    heads = _heads(figures, keys, body)
    figures += [column for column in columns if _may_be_misjudged(column)]
    figures = [_under_head(column, heads.setdefault(column.index, _NO_HEAD)) for column in figures]
    figures = [
        column for column in figures if column.role in QUANTITIES | REMARKS or body.has_figures(column)
    ]
    figures = _with_motions(sorted(figures, key=lambda column: column.index))
    alike: dict[tuple[Head, Hashable], list[Column]] = defaultdict(list)
    for column, subject in zip(figures, _subjects(figures, Role.DEPTH in keys), strict=True):
        alike[heads[column.index], subject].append(column)

    # Beside dated or named columns, those that are neither serve them all, or sum them up.
    is_headed = any(heads[column.index] != _NO_HEAD and column.role in READ for column in figures)
    has_no_known_readings = all(column.role not in READ for column in figures)
    groups: list[ColumnGroup] = []
    loose: list[Column] = []
    for (head, _subject), members in alike.items():
        has_readings = any(column.role in READ for column in members)
        if has_no_known_readings and head == _NO_HEAD and Role.ITEM not in keys:
            has_readings = _may_hide_readings(members, Role.TIME in keys)
        if head == _NO_HEAD and (is_headed or not has_readings):
            loose += members
        elif has_readings:
            groups += _with_repeats_apart(head, members)
    shared = [column for column in figures if column.role in REMARKS | POSITIONS and not is_headed]
    _share([*loose, *shared], groups, body)
    return Grouping(groups, _closing_total(loose, groups, body))


def read_columns_of(groups: Sequence[ColumnGroup]) -> list[Column]:
    return [column for group in groups for column in group.columns.values() if column.role in READ]


def figure_columns_of(groups: Sequence[ColumnGroup]) -> list[int]:
    columns = [column for group in groups for column in group.columns.values()]
    known = [column.index for column in columns if column.role in QUANTITIES]
    if any(column.role in READ for column in columns):
        return known
    return [column.index for column in columns if column.role not in REMARKS | POSITIONS]


def _may_be_misjudged(column: Column) -> bool:
    """Set aside for one word of its heading, though others name a quantity."""
    heading = column.heading
    is_worded = heading.quantity == "total" or (heading.is_worded and "foreign" in heading.qualifiers)
    return column.role is Role.OTHER and is_worded


def _may_hide_readings(members: Sequence[Column], is_a_series: bool) -> bool:
    """Of columns whose headings are not known, which their figures may yet explain."""
    unknown = [column for column in members if column.role in (None, Role.OTHER)]
    has_a_unit = any(kind_of(column.heading.unit) and column.heading.unit != "m" for column in unknown)
    term_count = len(members) + is_a_series  # whose previous survey is one more
    has_arithmetic = term_count >= _LEAST_UNKNOWN_COLUMNS and any(not column.role for column in unknown)
    return has_a_unit or has_arithmetic


def _under_head(column: Column, head: Head) -> Column:
    """Under a date, a name or a depth, a column holds values though its heading says no more."""
    if column.role or head == _NO_HEAD:
        return column
    others = (text for text in column.texts if not (head.name and head.name in text))
    worded = stacked(tuple(text for text in others if not _ENDS_IN_A_LETTER.search(text)))
    heading = replace(column.heading, quantity="value", qualifiers=worded.qualifiers)
    return replace(column, role=Role.VALUE, heading=heading)


def _with_motions(columns: list[Column]) -> list[Column]:
    """Beside a total of "settlement", a total of bare "displacement" is horizontal. So is dH, beside dZ."""
    bare = [
        column
        for column in columns
        if says("bare_displacement", column.words) and not motions_in(column.words)
    ]
    settling = {column.role for column in columns if says("plain_settlement", column.words)}
    if not settling & {column.role for column in bare} & READ:
        axes = {
            without_unit(column.words).lstrip("dδ△ "): column for column in columns if column.role in READ
        }
        bare = [axes["h"]] if "h" in axes and not axes.keys().isdisjoint("zv") else []
    return [
        replace(column, texts=(HORIZONTAL, *column.texts)) if column in bare else column for column in columns
    ]


def _heads(columns: Sequence[Column], keys: Collection[Role], body: Body) -> dict[int, Head]:
    """Each of a date, a name and a depth comes from the headings only if no key column gives it."""
    dated = [column for column in columns if column.stamp and column.role in READ | {None}]
    dates = set() if Role.TIME in keys else {column.stamp for column in dated}
    only_date = next(iter(dates)) if len(dates) == 1 else None
    names = set() if Role.POINT in keys else _point_names(columns, body)
    if Role.DEPTH in keys and any(says("probe_face", name) and code_in(name) != "A0" for name in names):
        names = {name for name in names if has_digit(name) and not says("probe_face", name)}
    may_have_depths = Role.TIME in keys or any(column.is_at_depth for column in columns)
    has_depths = may_have_depths and Role.DEPTH not in keys and len(names) <= 1
    has_clocks = Role.CLOCK not in keys and len({column.clock for column in columns} - {None}) > 1
    heads = {}
    for column in columns:
        stamp = column.stamp if column.stamp in dates else None
        if column.role and not stamp:
            stamp = only_date
        if len(dates) > 1 and not stamp and column.role in READ:
            heads[column.index] = _NO_HEAD
            continue
        is_a_depth = has_depths and abs(column.number or 0) <= DEEPEST_M
        name = column.name if column.name in names else ""
        heads[column.index] = Head(
            stamp, name, column.number if is_a_depth else None, column.clock if has_clocks else None
        )
    return heads


def _point_names(columns: Sequence[Column], body: Body) -> set[str]:
    """Of the headings that the vocabulary does not know, those that name points."""
    named = [
        column
        for column in columns
        if column.name
        and column.clock is None
        and (column.role or column.stamp or body.has_figures(column) or _is_unread_point(column, body))
    ]
    named = [
        column for column in named if not says("benchmarks", column.name + "".join(column.texts[-1:]))
    ] or named
    names = {column.name for column in named}
    dated = {(column.stamp, column.name) for column in named if column.stamp}
    across = [column for column in columns if column.stamp or column.number is not None]
    if len({(column.stamp, column.number) for column in across}) > 1 and not any(
        column in across for column in named
    ):
        return set()  # the columns of dates or depths have the readings
    if dated and len(dated) == len(dict(dated)):  # one for each date, such as "Survey 3" or the weather
        names = {name for _stamp, name in dated}
        return names if len(names) == 1 and code_in(*names) else set()
    numbered = {name for name in names if has_digit(without_brackets(name)) or is_code(name)}
    kinds = {column.texts[1:] for column in named if column.name in numbered} - {()}
    numbered |= {column.name for column in named if column.texts[1:] in kinds}  # headed like those that are
    if any(
        column.heading.quantity == "measure"
        and column.heading.unit
        and column.role in READ
        and not column.name
        for column in columns
    ):
        numbered = {
            column.name
            for column in named
            if column.name in numbered and (column.role or column.heading.unit)
        }  # not its gauges
    has_own_readings = any(column.role in READ and not column.name for column in columns)
    is_only_a_caption = len(names) == 1 and named[0].role is not None
    return numbered if has_own_readings or is_only_a_caption or len(numbered) > 1 else names


def _is_unread_point(column: Column, body: Body) -> bool:
    return is_code(column.name) and body.holds(column, lambda cell: is_mark(str(cell)))


def _subjects(columns: Sequence[Column], has_depths: bool) -> list[Hashable]:
    """What tells two items in one table apart: a wall top's two directions, or settlement beside tilt."""
    words = [column.words if column.role in READ | {Role.INITIAL} else "" for column in columns]
    if has_depths:  # whose elevations say nothing of the way that they move
        words = [pattern("elevation").sub("", folded(text)) for text in words]
    own_motions = [
        () if items_in(text) == (Item.WATER_LEVEL,) else tuple(motions_in(text)[-1:]) for text in words
    ]
    units = [
        kind_of(column.heading.unit) if text else "" for column, text in zip(columns, words, strict=True)
    ]
    items = _carried_right(list(map(items_in, words)))
    for place, motions in enumerate(own_motions):
        moves_so = any(item and motion_of(item) in motions for item in items[place])
        if motions and not moves_so and not items_in(words[place]):
            # "Vertical" beside a building's horizontal movement is the building's, but is not of "convergence".
            moving = (turned(item, motions[0]) for item in items[place] if item and item.is_total)
            items[place] = tuple(filter(None, moving))
    return list(zip(items, _carried_right(own_motions), _carried_right(units), strict=True))


def _carried_right(facets: list[Facet]) -> list[Facet]:
    """A column that says nothing goes with the one before it."""
    start = [facet for facet in facets if facet][:1] or facets[:1]
    return list(carried_on([*start, *facets]))[1:]


def _with_repeats_apart(head: Head, members: Sequence[Column]) -> list[ColumnGroup]:
    """One group, and a further one for each column that repeats a date or a name."""
    groups = [ColumnGroup(head)]
    met: Counter[tuple[str, ...]] = Counter()
    for column in members:
        turn = met[column.texts] if head != _NO_HEAD else 0
        met[column.texts] += 1
        if turn == len(groups):
            groups.append(ColumnGroup(head))
        groups[turn].add(column)
    return [groups[0], *(group for group in groups[1:] if group.has(*READ))]


def _share(columns: Sequence[Column], groups: Sequence[ColumnGroup], body: Body) -> None:
    filled = (group for group in reversed(groups) if any(map(body.has_figures, group.columns.values())))
    latest = next((group.head.stamp for group in filled), None)
    for column in columns:
        if column.role in REMARKS:
            # At the end of a row, it speaks of the latest period, and of no named point in particular.
            served = [group for group in groups if group.head == Head(latest) and not group.has(column.role)]
        elif column.role is Role.PREVIOUS_TOTAL:
            served = list(groups[:1])
        else:
            served = list(groups) if column.role in OF_EVERY_DATE else []
        for group in served:
            if column not in group.columns.values():
                group.add(column)


def _closing_total(loose: Sequence[Column], groups: Sequence[ColumnGroup], body: Body) -> Column | None:
    total = next((column for column in loose if column.role is Role.TOTAL), None)
    if not total or not groups or not groups[0].head.stamp:
        return None
    if any(total.index < column.index for column in groups[0].columns.values() if column.role in READ):
        message = _("It is unclear which date this total belongs to. Merge each date across its columns.")
        raise Question(message, "marks", [(body.rows.start - 1, total.index)])
    if groups[-1].has(Role.TOTAL, Role.VALUE):
        return total
    groups[-1].add(total)
    return None
