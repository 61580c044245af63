"""Decides which way a file's figures run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.findings import Choices, Question, Weight
from settlement_gui.importing.forms import Habits
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import first_known, median
from settlement_gui.importing.part import Part
from settlement_gui.importing.sign_notes import Signs
from settlement_gui.importing.vocabulary import Role, says

_POSITIVE_AND_NEGATIVE = {
    **{item: ("up", "down") for item in Item if item.is_vertical},
    Item.WALL_TOP_HORIZONTAL: ("inward", "outward"),
    Item.WALL_DEFLECTION: ("inward", "outward"),
    Item.STRUT_FORCE: ("compression", "tension"),
    Item.ANCHOR_FORCE: ("tension", "compression"),
}
_NEARLY_ALL, _LEAST_WITNESSES = 0.9, 3
_ROUNDING_MM, _SMALL_MM, _NOISE_MM = 0.06, 0.5, 2
_PLAIN = {"mm": 5, "kN": 100}  # a reading of this size does not turn into its opposite by itself


class FileNotes(NamedTuple):
    on_cover: Signs
    of_tables: Sequence[Signs]


def settle_signs(placed: Mapping[Part, Readings], notes: FileNotes, history: History, habits: Habits) -> None:
    """For one file's tables of one item. Those that say nothing themselves share one sign.

    What the others say is added to `habits`, for a later report of their form that does not.
    """
    own = {part: _from_file(part, notes) for part in placed}
    silent = {part: placed[part] for part, sign in own.items() if not sign}
    shown = {sign for part, sign in own.items() if sign and part.seen.has(Role.TOTAL)}
    habits |= {_form_of(part): sign for part, sign in own.items() if sign}
    if silent:
        usual = {habits.get(_form_of(part)) for part in silent}
        own |= dict.fromkeys(
            silent,
            _only(shown) or _from_levels_across(silent) or _from_project(silent, history, _only(usual)),
        )
    for part, sign in own.items():
        part.sign = sign or 1


def _form_of(part: Part) -> str:
    return f"{part.extract.form}/{part.item}/{part.pit_id}"


def _only(signs: Collection[int | None]) -> int | None:
    return next(iter(signs)) if len(signs) == 1 else None


def _from_file(part: Part, notes: FileNotes) -> int | None:
    item, extract = part.item, part.extract
    if chosen := _chosen(item, extract.choices):
        return chosen
    if extract.is_export or item not in _POSITIVE_AND_NEGATIVE:
        return 1
    if noted := _noted(item, [extract.signs, notes.on_cover]):
        return noted
    if not item.is_vertical:
        return _noted(item, notes.of_tables)
    if not part.seen.has(Role.TOTAL, Role.CHANGE):
        return 1
    return _from_levels(part) or _noted(item, notes.of_tables)


def sign_choice(item: Item) -> str | None:
    """The field of Choices that gives this item's sign."""
    if item not in _POSITIVE_AND_NEGATIVE:
        return None
    return "down_sign" if item.is_vertical else "load_sign" if item.unit == "kN" else "inward_sign"


def _chosen(item: Item, choices: Choices) -> int | None:
    sign: int | None = getattr(choices, field) if (field := sign_choice(item)) else None
    return -sign if sign and item.is_vertical else sign


def _noted(item: Item, notes: Sequence[Signs]) -> int | None:
    """By the first note that speaks of this item."""
    positive, negative = _POSITIVE_AND_NEGATIVE[item]
    return next(filter(None, (signs.get(positive) or -signs.get(negative, 0) for signs in notes)), None)


def _from_levels(part: Part) -> int | None:
    if not part.seen.has(Role.LEVEL):
        return None
    total = part.amount(Role.TOTAL)
    return (
        _agreeing_sign(total, part.movement_mm, _ROUNDING_MM)
        or _agreeing_sign(part.amount(Role.CHANGE), part.step_mm, _ROUNDING_MM)
        or _agreeing_sign(total - part.seen.neighbours(total)[0], part.step_mm, _ROUNDING_MM)
    )


def _from_levels_across(placed: Mapping[Part, Readings]) -> int | None:
    """By how the levels and the totals move from one of a file's tables to the next."""
    if len(placed) < 2 or not all(part.item.is_vertical and part.seen.has(Role.LEVEL) for part in placed):
        return None
    given = Readings.joined(
        [
            replace(where, value=part.amount(Role.TOTAL), level_m=part.level_m(Role.LEVEL))
            for part, where in placed.items()
        ]
    )
    before = History().including(given).before(given)
    return _agreeing_sign(given.value - before.value, (given.level_m - before.level_m) * 1000, _ROUNDING_MM)


def _from_project(placed: Mapping[Part, Readings], history: History, usual: int | None) -> int:
    """By the points' other readings and the form's usual sign, else as written. Never by majority: columns heave."""
    where, item = Readings.joined(list(placed.values())), next(iter(placed)).item
    given = np.concatenate([part.amount(part.source if part.is_absolute else Role.TOTAL) for part in placed])
    stated_previous, change = (
        np.concatenate([part.amount(role) for part in placed]) for role in (Role.PREVIOUS_TOTAL, Role.CHANGE)
    )
    before = history.before(where).value
    nearest = first_known(history.at(where).value, before, history.after(where).value)
    is_nearly_all_positive = (given > 0).sum() >= max(_NEARLY_ALL * (np.abs(given) > 0).sum(), 1)
    is_doubtful = is_nearly_all_positive and item.is_settlement
    sign = (
        _matching_sign(first_known(stated_previous, given - change), before)
        or _plain_sign(given, nearest, _PLAIN[item.unit])
        or usual
    )
    if not sign and item.is_vertical:
        sign = _agreeing_sign(given, nearest, _SMALL_MM)
        if sign == -1 and not is_doubtful:  # survey noise changes sign by itself, and a wall top may heave
            sign = _agreeing_sign(given, nearest, _NOISE_MM) if item.is_settlement else None
    if not sign and is_doubtful:
        message = _(
            "Nearly all the settlements are positive, and nothing says whether the positive sign means down or up."
        )
        raise Question(message, "down_sign")
    for part in placed:
        _explain(part, sign)
    return sign or 1


def _explain(part: Part, sign: int | None) -> None:
    if sign == -1 and part.item.is_vertical:
        part.tell(Weight.NOTE, _("Positive was taken as down, going by these points' earlier readings."))
    elif sign == -1:
        part.tell(Weight.NOTE, _("The sign was reversed, going by these points' earlier readings."))
    elif not sign and not part.extract.signs and any(map(_speaks_of_signs, part.extract.notes)):
        part.tell(
            Weight.WARNING, _("A note on the sign was not understood, so the figures stand as written.")
        )
    elif not sign and part.item.is_vertical:
        part.tell(Weight.NOTE, _("The file does not give its sign, so negative was taken as down."))


def _speaks_of_signs(note: str) -> bool:
    return says("explanation", note, "sign")


def _plain_sign(given: Floats, held: Floats, least: float) -> int | None:
    """A flip takes several large readings, and must fit the whole table closely."""
    sign = _agreeing_sign(given, held, least)
    fits = median(np.abs(given + held)) < median(np.abs(held)) / 3
    return None if sign == -1 and not (fits and (np.abs(held) > least).sum() >= _LEAST_WITNESSES) else sign


def _matching_sign(previous: Floats, held: Floats) -> int | None:
    """1 or -1 if the report's previous totals are the project's last ones, or their opposites."""
    is_telling = np.abs(held) > _SMALL_MM
    fits = (sign for sign in (1, -1) if median(np.abs(sign * previous - held)[is_telling]) <= _ROUNDING_MM)
    return next(fits, None)


def _agreeing_sign(given: Floats, reference: Floats, least_mm: float) -> int | None:
    """1 or -1 if the figures clearly follow the reference or its opposite."""
    is_telling = np.abs(reference) > least_mm
    same, opposite = (median(np.abs(sign * given - reference)[is_telling]) for sign in (1, -1))
    return 1 if same < opposite / 2 else -1 if opposite < same / 2 else None
