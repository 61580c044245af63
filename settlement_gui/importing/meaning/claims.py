"""What each column claims to be, by its words and by the size of its figures, before any arithmetic is tried."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from settlement_gui.domain.items import Item
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Figures, Observations, median
from settlement_gui.importing.meaning.extract import Extract
from settlement_gui.importing.words.headings import PLAIN
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.names import without_codes
from settlement_gui.importing.words.roles import QUANTITIES, READ, Role
from settlement_gui.importing.words.sign_notes import signs_in
from settlement_gui.importing.words.units import RATE_UNITS, SIZES, unit_mentioned
from settlement_gui.importing.words.vocabulary import mentions, remembered, says

Claims = dict[Slot, dict[Role, float]]

# Points of evidence, of which a plain heading has six.
_FOR_A_FACT = 2  # between columns that claim one role: a unit, naming the item, being seen
_FOR_OWN_UNIT = 0.1  # which decides only between the same readings in two units
_FOR_SIZE = 3  # for figures that are the size of levels
_AGAINST_SIZE = 4.5  # which undoes a "reading", and not a "level"
MOST_USUAL_TOTAL_MM = 500  # greater figures are levels
_MOST_USUAL_TOTAL_M = 0.3
_MOST_USUAL_STEP_M = 0.003  # between surveys: figures that move less are levels, not millimetres
_MOST_STEP_M = 0.02  # of what a title calls levels


def claims_of(extract: Extract, item: Item, observations: Observations) -> Claims:
    """For the columns that may hold quantities."""
    titled = _titled_role(extract)
    has_titled = any(slot.role is titled for slot in observations.figures)
    is_of_something_else = says("other_quantity", next(filter(_names_a_quantity, extract.titles), ""))
    claims: Claims = {}
    for slot, figures in observations.figures.items():
        is_bare = figures.heading.quantity == "value" and not figures.heading.key  # so the title heads it
        if is_bare and is_of_something_else and not _is_measured(figures, item):
            claims[slot] = {Role.OTHER: PLAIN}
        elif slot.role is Role.VALUE and titled in (Role.CHANGE, Role.RATE) and not has_titled:
            claims[slot] = {titled: PLAIN}
        elif is_bare and (_is_titled_as_growth(extract, item) or _are_no_widths(figures, extract, item)):
            claims[slot] = {Role.TOTAL: PLAIN}
        elif slot.role in QUANTITIES | {None, Role.OTHER}:
            claims[slot] = figures.heading.claims(item.is_total)
    if item.is_total and titled is Role.TOTAL and not has_titled:
        claims |= _of_bare_periods(observations.figures)
    if Slot(Role.PREVIOUS_TOTAL) in claims:  # beside "last week's total", "this week's" is the total so far
        for slot in (slot for slot in claims if observations.figures[slot].heading.period == "window"):
            claims[slot] = replace(observations.figures[slot].heading, period="now").claims(item.is_total)
    if not item.is_total:
        claims |= _of_days_changes(observations.figures)
    _rank_rivals(claims, observations.figures, extract, item)
    if item.is_total:
        _weigh_levels(claims, extract, item, observations, titled is Role.LEVEL)
    return claims


def _of_bare_periods(figures: Mapping[Slot, Figures]) -> Claims:
    """Under a title of totals, "last week" and "this week" are totals, and so is a lone "change"."""
    headings = {slot: own.heading for slot, own in figures.items()}
    bare = {
        slot: heading
        for slot, heading in headings.items()
        if heading.period in ("previous", "this", "now") and heading.quantity in ("none", "movement")
    }
    read = [slot for slot in headings if slot.role in READ]
    if len(read) == 1 and (headings[read[0]].period, headings[read[0]].quantity) == ("none", "change"):
        return {read[0]: {Role.TOTAL: PLAIN}}
    if len(bare) != 2 or len({heading.quantity for heading in bare.values()}) > 1:
        return {}
    return {slot: replace(heading, quantity="total").claims(is_total=True) for slot, heading in bare.items()}


def _of_days_changes(figures: Mapping[Slot, Figures]) -> Claims:
    """ "This tilt" is a change where a far greater "total tilt" stands beside it. Water in metres may be near its datum."""
    total = figures.get(Slot(Role.TOTAL))
    if not total or total.usual_unit == "m" or mentions(total.heading.text, "change", "variation"):
        return {}
    return {
        slot: {Role.CHANGE: PLAIN}
        for slot, own in figures.items()
        if own.heading.period in ("this", "now")
        and own.usual_unit == total.usual_unit
        and 2 * own.size < total.size
    }


def _names_a_quantity(title: str) -> bool:
    return bool(items_in(title)) or says("title", title)


def _is_titled_as_growth(extract: Extract, item: Item) -> bool:
    """Water's or a crack's change since the first survey, and not its level or width."""
    title = extract.item_title
    is_change = (mentions(title, "total") and mentions(title, "change", "variation")) or says(
        "water_drop", title
    )
    return is_change and item in (Item.WATER_LEVEL, Item.CRACK)


def _are_no_widths(figures: Figures, extract: Extract, item: Item) -> bool:
    """A crack's width is never negative, and does not grow as it closes."""
    if item is not Item.CRACK:
        return False
    return bool((figures.known < 0).any()) or signs_in(extract.sign_note).get("closing") == 1


def _is_measured(figures: Figures, item: Item) -> bool:
    """A force in kN is one, though its title speaks of the gauge's frequency."""
    return not item.is_total and figures.usual_unit in SIZES[item.unit]


def likeliest(claims: Mapping[Role, float]) -> Role | None:
    return max(claims, key=claims.__getitem__, default=None)


def _titled_role(extract: Extract) -> Role | None:
    if extract.adds_up or any(says("all_changes", note) for note in extract.notes):
        return Role.CHANGE
    return next(filter(None, map(_role_in_title, extract.titles)), None) or (
        Role.TOTAL if says("all_totals", extract.sign_note) else None
    )


@remembered
def _role_in_title(title: str) -> Role | None:
    if mentions(title, "total", "whole"):
        return Role.TOTAL
    if mentions(title, "level"):
        return Role.LEVEL
    if says("change_words", title):
        return Role.CHANGE
    return Role.RATE if mentions(title, "rate") or unit_mentioned(title) in RATE_UNITS else None


def _rank_rivals(claims: Claims, figures: Mapping[Slot, Figures], extract: Extract, item: Item) -> None:
    """A water level goes before its depth, a crack's width before its length, and a force before a gauge's reading."""
    roles = {slot: likeliest(own) for slot, own in claims.items() if own and max(own.values()) > 0}
    for role in set(roles.values()):
        ranks = {slot: _rank(figures[slot], extract, item) for slot in roles if roles[slot] is role}
        for slot, rank in ranks.items():
            behind = max(ranks.values()) - rank
            claims[slot] = {
                claimed: max(points - behind, min(points, 1)) if claimed is role else points
                for claimed, points in claims[slot].items()
            }


def _rank(figures: Figures, extract: Extract, item: Item) -> float:
    is_seen = not extract.look.hidden_columns or figures.column.max() not in extract.look.hidden_columns
    facts = [bool(figures.usual_unit), bool(items_in(figures.heading.text)), is_seen, is_seen]
    is_filled = len(figures.known) > 0
    for_unit = _FOR_OWN_UNIT * (figures.usual_unit == item.unit)
    return figures.heading.rank + _FOR_A_FACT * sum(facts) + PLAIN * is_filled + for_unit


def _weigh_levels(
    claims: Claims, extract: Extract, item: Item, observations: Observations, is_titled: bool
) -> None:
    """Where no initial level stands beside them, only their size tells levels from totals."""
    has_initial = any(own.get(Role.INITIAL, 0) > 0 for own in claims.values())
    has_total = any(own.get(Role.TOTAL, 0) >= PLAIN for own in claims.values())
    for slot, own in claims.items():
        figures = observations.figures[slot]
        if slot.role is Role.VALUE and item.is_vertical:
            own.setdefault(Role.LEVEL, 0)
        elif slot.role is Role.VALUE:
            own.pop(Role.LEVEL, None)
        is_settled = Role.LEVEL not in own or has_initial or (has_total and own[Role.LEVEL] >= PLAIN)
        if is_settled or not len(figures.known):
            continue
        if _are_levels(figures, extract, observations, is_titled, slot.role is Role.LEVEL):
            own[Role.LEVEL] = max(own[Role.LEVEL] + _FOR_SIZE, PLAIN - 1)
            own.pop(Role.TOTAL, None)
        else:
            own[Role.LEVEL] -= _AGAINST_SIZE


def _are_levels(
    figures: Figures, extract: Extract, observations: Observations, is_titled: bool, is_headed: bool
) -> bool:
    """Levels are too large to be totals in their unit, or move too little to be millimetres."""
    words = without_codes(figures.heading.text)
    is_so_called = mentions(words, "level") and not mentions(words, "movement")
    if is_so_called and figures.usual_unit != "mm":
        return True
    noted_unit = "" if is_titled else extract.unit
    if unit := extract.choices.unit or figures.usual_unit or noted_unit:
        return figures.size > {"mm": MOST_USUAL_TOTAL_MM, "m": _MOST_USUAL_TOTAL_M}.get(unit, np.inf)
    beside = observations.figures.get(Slot(Role.PREVIOUS_LEVEL))
    steps = np.abs(figures.number - (beside.number if beside else observations.earlier(figures.number)))
    step = median(steps[steps > 0])
    if not np.isnan(step):
        most_step_m = _MOST_STEP_M if is_titled else _MOST_USUAL_STEP_M
        return figures.size > _MOST_USUAL_TOTAL_M and step < most_step_m
    is_finer_than_totals = median(np.abs(figures.known - figures.known.round(2))) > 1e-6
    return is_finer_than_totals and (is_titled or is_headed) and not (figures.known < 0).any()
