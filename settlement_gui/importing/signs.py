"""Decides which way a file's figures run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import first_known, median
from settlement_gui.importing.part import Part
from settlement_gui.importing.sign_notes import Signs
from settlement_gui.importing.vocabulary import Role

_POSITIVE_AND_NEGATIVE = {
    **{item: ("up", "down") for item in Item if item.is_vertical},
    Item.WALL_TOP_HORIZONTAL: ("inward", "outward"),
    Item.WALL_DEFLECTION: ("inward", "outward"),
    Item.STRUT_FORCE: ("compression", "tension"),
    Item.ANCHOR_FORCE: ("tension", "compression"),
}
_NEARLY_ALL = 0.9
_ROUNDING_MM, _SMALL_MM, _NOISE_MM = 0.05, 0.5, 2


class FileNotes(NamedTuple):
    on_cover: Signs
    of_tables: Sequence[Signs]


def settle_signs(placed: Mapping[Part, Readings], notes: FileNotes, history: History) -> None:
    """For one file's tables of one item. Those that say nothing themselves share one sign."""
    own = {part: _from_file(part, notes) for part in placed}
    silent = {part: placed[part] for part, sign in own.items() if not sign}
    shown = {sign for part, sign in own.items() if sign and part.seen.has(Role.TOTAL)}
    if silent:
        own |= dict.fromkeys(silent, shown.pop() if len(shown) == 1 else _from_project(silent, history))
    for part, sign in own.items():
        part.sign = sign or 1


def _from_file(part: Part, notes: FileNotes) -> int | None:
    item, extract = part.item, part.extract
    if item.is_vertical and extract.choices.down_sign:
        return -extract.choices.down_sign
    if extract.is_export:
        return 1
    if noted := _noted(item, [extract.signs, notes.on_cover]):
        return noted
    if not item.is_vertical:
        return _noted(item, notes.of_tables) or 1
    if not part.seen.has(Role.TOTAL, Role.CHANGE):
        return 1
    return _from_levels(part) or _noted(item, notes.of_tables)


def _noted(item: Item, notes: Sequence[Signs]) -> int | None:
    """By the first note that speaks of this item."""
    positive, negative = _POSITIVE_AND_NEGATIVE.get(item, ("", ""))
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


def _from_project(placed: Mapping[Part, Readings], history: History) -> int:
    """By the points' other readings, else negative is down. Never by majority: columns really heave."""
    where = Readings.joined(list(placed.values()))
    total = np.concatenate([part.amount(Role.TOTAL) for part in placed])
    nearest = first_known(history.at(where).value, history.before(where).value, history.after(where).value)
    is_nearly_all_positive = (total > 0).sum() >= max(_NEARLY_ALL * (np.abs(total) > 0).sum(), 1)
    is_doubtful = is_nearly_all_positive and next(iter(placed)).item.is_settlement
    sign = _agreeing_sign(total, nearest, _SMALL_MM)
    if sign == -1 and not is_doubtful:  # survey noise changes sign by itself
        sign = _agreeing_sign(total, nearest, _NOISE_MM)
    if not sign and is_doubtful:
        message = _(
            "Nearly all the settlements are positive, and nothing says whether the positive sign means down or up."
        )
        raise Question(message, "down_sign")
    for part in placed:
        if sign == -1:
            part.tell(Weight.NOTE, _("Positive was taken as down, going by these points' earlier readings."))
        elif not sign:
            part.tell(Weight.NOTE, _("The file does not give its sign, so negative was taken as down."))
    return sign or 1


def _agreeing_sign(given: Floats, reference: Floats, least_mm: float) -> int | None:
    """1 or -1 if the figures clearly follow the reference or its opposite."""
    is_telling = np.abs(reference) > least_mm
    same, opposite = (median(np.abs(sign * given - reference)[is_telling]) for sign in (1, -1))
    return 1 if same < opposite / 2 else -1 if opposite < same / 2 else None
