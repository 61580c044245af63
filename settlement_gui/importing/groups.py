"""Gathers a table's columns of figures into groups, each of which gives one observation in every row."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from settlement_gui.domain.language import _
from settlement_gui.importing.columns import Column
from settlement_gui.importing.dates import Stamp
from settlement_gui.importing.findings import Question
from settlement_gui.importing.keys import Body
from settlement_gui.importing.sign_notes import signs_in
from settlement_gui.importing.text import code_in, has_digit
from settlement_gui.importing.units import kind_of
from settlement_gui.importing.vocabulary import (
    LIMITS,
    QUANTITIES,
    READ,
    REMARKS,
    Role,
    items_in,
    main_role,
    motions_in,
    role_of,
    says,
)

DEEPEST_M = 1000


class Head(NamedTuple):
    """What a group's headings say of all its rows."""

    stamp: Stamp | None = None
    name: str = ""
    depth: float | None = None


_NO_HEAD = Head()


@dataclass(eq=False)
class Group:
    """A total with its change, level and remark."""

    head: Head
    columns: dict[Role, Column] = field(default_factory=dict)

    @property
    def words(self) -> str:
        """The headings that may name the item or the sign."""
        texts = (
            text for role, column in self.columns.items() if role in READ for text in _meaningful(column)
        )
        return " ".join(dict.fromkeys(texts))


def _meaningful(column: Column) -> list[str]:
    return [
        text for text in column.texts if role_of(text) or items_in(text) or motions_in(text) or signs_in(text)
    ]


class Grouping(NamedTuple):
    groups: list[Group]
    closing_total: Column | None  # totals after dated columns that do not say what they are


def grouped(columns: Sequence[Column], keys: Collection[Role], body: Body) -> Grouping:
    figures = _with_motions([column for column in columns if _quantity(column) in QUANTITIES | REMARKS])
    heads = _heads(figures, keys, body)
    figures = [
        column for column in figures if column.role or heads[column.index] != _NO_HEAD or _is_force(column)
    ]
    alike: dict[tuple[Head, Hashable], list[Column]] = defaultdict(list)
    for column, subject in zip(figures, _subjects(figures), strict=True):
        alike[heads[column.index], subject].append(column)

    # Beside dated or named columns, those that are neither serve them all, or sum them up.
    is_headed = any(heads[column.index] != _NO_HEAD and _quantity(column) in READ for column in figures)
    groups: list[Group] = []
    loose: list[Column] = []
    for (head, _subject), members in alike.items():
        has_readings = any(_quantity(column) in READ for column in members)
        if head == _NO_HEAD and (is_headed or not has_readings):
            loose += members
        elif has_readings:
            groups += _settled(head, members, body)
    remarks = [column for column in figures if column.role in REMARKS and not is_headed]
    _share([*loose, *remarks], groups, body)
    return Grouping(groups, _closing_total(loose, groups, body))


def _with_motions(columns: list[Column]) -> list[Column]:
    """Beside a total of "settlement", a total of bare "displacement" is horizontal."""
    bare = [each for each in columns if says("bare_displacement", each.words) and not motions_in(each.words)]
    settling = {each.role for each in columns if says("plain_settlement", each.words)}
    if not settling & {each.role for each in bare} & READ:
        return columns
    return [replace(each, texts=("horizontal", *each.texts)) if each in bare else each for each in columns]


def _is_force(column: Column) -> bool:
    """Whatever it is called."""
    return kind_of(column.unit) == "kN"


def _quantity(column: Column) -> Role:
    return column.role or Role.VALUE


def _heads(columns: Sequence[Column], keys: Collection[Role], body: Body) -> dict[int, Head]:
    """Each of a date, a name and a depth comes from the headings only if no key column gives it."""
    dates = {c.stamp for c in columns if c.stamp and c.role in READ | {None} and Role.TIME not in keys}
    only_date = next(iter(dates)) if len(dates) == 1 else None
    names = set() if Role.POINT in keys else _point_names(columns, body)
    if Role.DEPTH in keys and any("180" in name and says("probe_face", name) for name in names):
        names = {name for name in names if has_digit(name) and not says("probe_face", name)}
    has_depths = Role.TIME in keys and Role.DEPTH not in keys and not names
    return {
        column.index: Head(
            column.stamp if column.stamp in dates else only_date if column.role else None,
            column.name if column.name in names else "",
            column.number if has_depths and abs(column.number or 0) <= DEEPEST_M else None,
        )
        for column in columns
    }


def _point_names(columns: Sequence[Column], body: Body) -> set[str]:
    """Of the headings that the vocabulary does not know, those that name points."""
    named = [c for c in columns if c.name and (c.role or c.stamp or len(body.figures(c)))]
    names = {column.name for column in named}
    dated = {(column.stamp, column.name) for column in named if column.stamp}
    if dated and len(dated) == len(dict(dated)):  # one for each date, such as "Survey 3" or the weather
        return names if len(names) == 1 and code_in(*names) else set()
    numbered = set(filter(has_digit, names))
    has_own_readings = any(column.role in READ and not column.name for column in columns)
    is_only_a_caption = len(names) == 1 and named[0].role is not None
    return numbered if has_own_readings or is_only_a_caption or 2 * len(numbered) > len(names) else names


def _subjects(columns: Sequence[Column]) -> list[tuple[Hashable, ...]]:
    """What tells two items in one table apart: a wall top's two directions, or settlement beside tilt."""
    facets: list[Callable[[Column], Hashable]] = [
        lambda column: items_in(column.words),
        lambda column: tuple(motions_in(column.words)[-1:]),
        lambda column: kind_of(column.unit),
    ]
    said = (
        [facet(column) if column.role in READ | {Role.INITIAL} else None for column in columns]
        for facet in facets
    )
    return list(zip(*map(_carried_right, said), strict=True))


def _carried_right(values: list[Hashable]) -> list[Hashable]:
    """A column that says nothing goes with the one before it."""
    last = next(filter(None, values), None)
    return [last := value or last for value in values]


def _settled(head: Head, members: Sequence[Column], body: Body) -> list[Group]:
    """One group, and a further one for each column that repeats a date or a name."""
    rivals = _by_role(members)
    group = Group(head, {role: max(each, key=_precedence) for role, each in rivals.items()})
    main = main_role(rivals)
    chosen = group.columns[main]
    equals = [
        each for each in rivals[main] if each is not chosen and _precedence(each) == _precedence(chosen)
    ]
    if any(head == _NO_HEAD or _meaningful(each) != _meaningful(chosen) for each in equals):
        message = _("Two columns could hold the readings. Mark the columns in the window's preview.")
        raise Question(message, "marks", [(body.rows.start - 1, each.index) for each in (chosen, *equals)])
    return [group, *(Group(head, {main: each}) for each in equals)]


def _by_role(members: Sequence[Column]) -> dict[Role, list[Column]]:
    """Two vague headings explain each other: "this" beside a change is a level, "change" beside a value a change."""
    found: dict[Role, list[Column]] = defaultdict(list)
    for column in members:
        found[_quantity(column)].append(column)
    changes, values = found.get(Role.CHANGE, []), found.get(Role.VALUE, [])
    if len(changes) > 1 and changes[0].is_bare and Role.LEVEL not in found:
        found[Role.LEVEL].append(changes.pop(0))
    elif _only_second_says_change(changes) and found.keys().isdisjoint({Role.TOTAL, Role.VALUE}):
        found[Role.VALUE].append(changes.pop(0))
    if _only_second_says_change(values):
        found[Role.CHANGE].append(values.pop())
    return found


def _only_second_says_change(columns: Sequence[Column]) -> bool:
    return [says("bare_change", column.words) for column in columns] == [False, True]


def _precedence(column: Column) -> tuple[bool, ...]:
    """A water level goes before its depth, a crack's width before its length, and a force before a gauge's reading."""
    words = column.words
    return (
        bool(column.role),
        not says("lesser_heading", words),
        bool(items_in(words)),
        says("greater_heading", words),
        bool(column.unit),
    )


def _share(columns: Sequence[Column], groups: Sequence[Group], body: Body) -> None:
    filled = (each for each in reversed(groups) if any(len(body.figures(c)) for c in each.columns.values()))
    latest = next((group.head.stamp for group in filled), None)
    for column in columns:
        if column.role in REMARKS:
            # At the end of a row, it speaks of the latest period, and of no named point in particular.
            served = [each for each in groups if each.head == Head(latest)]
        elif column.role is Role.PREVIOUS_TOTAL:
            served = list(groups[:1])
        else:
            served = list(groups) if column.role in LIMITS | {Role.INITIAL} else []
        for group in served:
            group.columns.setdefault(_quantity(column), column)


def _closing_total(loose: Sequence[Column], groups: Sequence[Group], body: Body) -> Column | None:
    total = next((column for column in loose if column.role is Role.TOTAL), None)
    if not total or not groups or not groups[0].head.stamp:
        return None
    if any(total.index < column.index for role, column in groups[0].columns.items() if role in READ):
        message = _("It is unclear which date this total belongs to. Merge each date across its columns.")
        raise Question(message, "marks", [(body.rows.start - 1, total.index)])
    if Role.TOTAL in groups[-1].columns or Role.VALUE in groups[-1].columns:
        return total
    groups[-1].columns[Role.TOTAL] = total
    return None
