"""The trigger levels that a report states: in columns beside its readings, or in words such as "Alert 12 mm"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from settlement_gui.domain.items import Item
from settlement_gui.importing.layout.observations import Figures
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.words.items import items_in, motion_of, motions_in, without_item_words
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import RATE_UNITS, SIZES, unit_in
from settlement_gui.importing.words.vocabulary import folded, mentions, pattern, remembered

_RESTATED = re.compile(r"(\d ?[a-z]+) ?\([\d./ ]+[a-z.]+\)")  # in another unit: 6 mm (1/4 in.)
_RANK = re.compile(r"(?<=level) [1-3](?= ?[|:=] ?[-+±]?\d)")  # the 2 of "Alert level 2: 25 mm"
_MOST_LEVELS = 3
_MOST_STRAY_LETTERS = 2  # between a label and its amount: more, and the figure is of something else


class Levels(NamedTuple):
    """In the item's limit unit, from the lowest up."""

    totals: tuple[float, ...] = ()
    rates_per_day: tuple[float, ...] = ()
    names: tuple[str, ...] = ()  # of the totals, where each has its own


class _Amount(NamedTuple):
    value: float
    unit: str
    is_rate: bool
    name: str


class _Statement(Struct):
    subject: str  # the words that say what its amounts are for, if any do
    amounts: list[_Amount] = field(default_factory=list)


def levels_in_words(lines: Sequence[str], item: Item, is_only_item: bool, unit: str) -> Levels:
    """Amounts that name no item are for a table's only one. `unit` is that of any amount that gives none."""
    statements = [statement for line in lines for statement in _statements(line)]
    named = [statement for statement in statements if item in items_in(statement.subject)]
    if not named:
        general = (statement for statement in statements if not items_in(statement.subject))
        named = [statement for statement in general if _is_for(statement.subject, item, is_only_item)]
    amounts = [amount for statement in named for amount in statement.amounts]
    sizes = SIZES[item.limit_unit]
    default = "" if item.is_limited_by_change else unit
    sized = [
        amount._replace(value=round(amount.value * sizes[amount.unit or default], 6))
        for amount in amounts
        if (amount.unit or default) in sizes
    ]
    return _levels(sized)


def _is_for(subject: str, item: Item, is_only_item: bool) -> bool:
    motions = motions_in(subject)
    return motion_of(item) in motions if motions else is_only_item


@remembered
def _statements(line: str) -> list[_Statement]:
    words = _RANK.sub("", _RESTATED.sub(r"\1", folded(line)))
    statements = [_Statement("")]
    is_labelled = False
    unit = ""
    start = 0
    for found in pattern("amount").finditer(words):
        lead = words[start : found.start()]
        start = found.end()
        if items_in(lead) or motions_in(lead):
            statements.append(_Statement(lead))
        labels = [*pattern("limit", "term").finditer(lead), *pattern("level_name").finditer(lead)]
        rest = lead[max(label.end() for label in labels) :] if labels else lead
        unit = unit_in(lead) or unit
        is_labelled = (is_labelled or bool(labels)) and _says_nothing_else(rest)
        if not is_labelled or not float(found[1]):
            continue
        is_rate = bool(found[3]) or mentions(lead, "rate") or unit_in(lead) in RATE_UNITS
        names = pattern("level_name").findall(lead) and list(pattern("level_name").finditer(lead))
        own_unit = unit_in(found[2] or "") or ("" if unit in RATE_UNITS else unit)
        statements[-1].amounts.append(
            _Amount(float(found[1]), own_unit, is_rate, names[-1][0] if names else "")
        )
    for statement in statements:  # in "12, 18 and 25 mm" the last unit is that of all
        last_unit = next((amount.unit for amount in reversed(statement.amounts) if amount.unit), "")
        statement.amounts = [amount._replace(unit=amount.unit or last_unit) for amount in statement.amounts]
    return statements


def _says_nothing_else(text: str) -> bool:
    rest = without_item_words(pattern("limit_filler").sub("", re.sub(r"\(.*?\)", "", text)))
    return len(re.sub(r"\W", "", rest)) <= _MOST_STRAY_LETTERS and not re.search(r"[a-z]$", text)


def _levels(amounts: Iterable[_Amount]) -> Levels:
    """More amounts than there are levels are not understood, and so are not offered."""
    amounts = sorted(amounts)
    totals = {amount.value: amount.name for amount in amounts if not amount.is_rate}
    rates = tuple(dict.fromkeys(amount.value for amount in amounts if amount.is_rate))
    if len(totals) > _MOST_LEVELS:
        totals = {}
    names = tuple(name.title() for name in totals.values())
    has_names = len(set(filter(None, names))) == _MOST_LEVELS
    return Levels(tuple(totals), rates if len(rates) <= _MOST_LEVELS else (), names if has_names else ())


def levels_in_columns(table: Interpretation, rows: Sequence[int]) -> Iterator[Levels]:
    """For each of these observations. A design value serves only where no column gives a limit."""
    columns = [figures for figures in table.limits if len(figures.known)]
    if any(figures.heading.quantity != "design" for figures in columns):
        columns = [figures for figures in columns if figures.heading.quantity != "design"]
    names = [
        found[0] if (found := pattern("level_name").search(folded(figures.heading.text))) else ""
        for figures in columns
    ]
    are_rates = [figures.heading.role is Role.LIMIT_RATE for figures in columns]
    values = [(np.abs(figures.number[rows]) * _size(table, figures)).round(6).tolist() for figures in columns]
    known: dict[tuple[float, ...], Levels] = {}
    for row in zip(*values, strict=True) if columns else [()] * len(rows):
        if row not in known:
            amounts = map(_Amount, row, [""] * len(row), are_rates, names)
            known[row] = _levels(amount for amount in amounts if amount.value > 0)
        yield known[row]


def _size(table: Interpretation, figures: Figures) -> float:
    """Of a column's unit, in that of a control value. With none it shares the readings', which water's does not."""
    unit = figures.usual_unit
    if not unit and not table.item.is_limited_by_change:
        unit = table.unit
    return 1 if unit in ("", "mm/d") else SIZES[table.item.limit_unit].get(unit, np.nan)
