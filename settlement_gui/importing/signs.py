"""Decides which way a file's figures run."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import median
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


def noted_sign(item: Item, notes: Iterable[Signs]) -> int | None:
    """What to multiply by, going by the first note that speaks of this item."""
    positive, negative = _POSITIVE_AND_NEGATIVE.get(item, ("", ""))
    return next(filter(None, (signs.get(positive) or -signs.get(negative, 0) for signs in notes)), None)


def is_nearly_all_positive(parts: Iterable[Part]) -> bool:
    totals = np.concatenate([part.seen.number(Role.TOTAL) for part in parts])
    return bool((totals > 0).sum() >= max(_NEARLY_ALL * (np.abs(totals) > 0).sum(), 1))


def sign_from_file(part: Part, cover_signs: Signs) -> int | None:
    """From the user, a note, or the levels."""
    if part.item.is_vertical and part.extract.choices.down_sign:
        return -part.extract.choices.down_sign
    if part.extract.is_export:
        return 1
    if noted := noted_sign(part.item, (part.extract.signs, cover_signs)):
        return noted
    if not part.item.is_vertical or not part.seen.has(Role.TOTAL, Role.CHANGE):
        return 1
    if not part.seen.has(Role.LEVEL):
        return None
    total = part.amount(Role.TOTAL)
    return (
        _agreeing_sign(total, part.movement_mm, _ROUNDING_MM)
        or _agreeing_sign(part.amount(Role.CHANGE), part.step_mm, _ROUNDING_MM)
        or _agreeing_sign(total - part.seen.neighbours(total)[0], part.step_mm, _ROUNDING_MM)
    )


def sign_from_project(part: Part, where: Readings, history: History, is_all_positive: bool) -> int:
    """By the points' other readings, else negative is down. Never by majority: columns really heave."""
    known = (each.value for each in (history.at(where), history.before(where), history.after(where)))
    nearest = reduce(lambda nearer, farther: np.where(np.isnan(nearer), farther, nearer), known)
    is_doubtful = is_all_positive and part.item.is_settlement
    total = part.amount(Role.TOTAL)
    sign = _agreeing_sign(total, nearest, _SMALL_MM)
    if sign == -1 and not is_doubtful:  # survey noise changes sign by itself
        sign = _agreeing_sign(total, nearest, _NOISE_MM)
    if sign == -1:
        part.tell(Weight.NOTE, _("Positive was taken as down, going by these points' earlier readings."))
    elif not sign and is_doubtful:
        message = _(
            "Nearly all the settlements are positive, and nothing says whether the positive sign means down or up."
        )
        raise Question(message, "down_sign")
    elif not sign:
        part.tell(Weight.NOTE, _("The file does not give its sign, so negative was taken as down."))
    return sign or 1


def _agreeing_sign(given: Floats, reference: Floats, least_mm: float) -> int | None:
    """1 or -1 if the figures clearly follow the reference or its opposite."""
    is_telling = np.abs(reference) > least_mm
    same, opposite = (median(np.abs(sign * given - reference)[is_telling]) for sign in (1, -1))
    return 1 if same < opposite / 2 else -1 if opposite < same / 2 else None
