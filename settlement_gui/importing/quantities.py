"""Settles which quantity a figure is where its heading is vague: under a date, a name, "value" or "this"."""

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.columns import Column
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Question
from settlement_gui.importing.observations import Observations, median
from settlement_gui.importing.part import ABSOLUTE, AGREEMENT_MM, Part
from settlement_gui.importing.vocabulary import Role, says

_TITLE_WORDS = {
    "total_words": Role.TOTAL,
    "level_words": Role.LEVEL,
    "change_words": Role.CHANGE,
    "rate_words": Role.RATE,
}
_MOST_USUAL_TOTAL_MM = 500
_MOST_USUAL_TOTAL_M = 0.3
_MOST_USUAL_STEP_M = 0.003


def with_quantities_named(extract: Extract, item: Item, seen: Observations) -> Observations:
    """Afterwards an absolute item's reading is its LEVEL, and no VALUE is left that could give a reading."""
    if extract.is_export:
        return seen.renamed(Role.VALUE, Role.LEVEL if item in ABSOLUTE else Role.TOTAL)
    if _is_current_level(extract, item, seen):
        seen = seen.renamed(Role.CHANGE, Role.LEVEL)
    titled = _titled_role(extract)
    if titled in (Role.CHANGE, Role.RATE) and not seen.has(titled):
        seen = seen.renamed(Role.VALUE, titled)
    if item in ABSOLUTE:
        return _of_absolute(extract, seen)
    seen = _of_movement(extract, item, seen, titled)
    _check_closing_total(extract, seen)
    return seen


def heading_of(extract: Extract, seen: Observations, role: Role) -> Column:
    return extract.columns[int(seen.figures[role].column.max())] if seen.has(role) else Column(-1)


def _titled_role(extract: Extract) -> Role | None:
    for title in extract.titles:
        for words, role in _TITLE_WORDS.items():
            if says(words, title):
                return role
    return None


def _is_current_level(extract: Extract, item: Item, seen: Observations) -> bool:
    """A bare "本次" is a change, unless it is of a size with the previous or the initial figure."""
    if seen.has(Role.LEVEL) or not heading_of(extract, seen, Role.CHANGE).is_bare:
        return False
    reference = seen.number(Role.PREVIOUS_LEVEL if seen.has(Role.PREVIOUS_LEVEL) else Role.INITIAL)
    share = 0.05 if seen.has(Role.TOTAL) and item not in ABSOLUTE else 0.5
    return median(np.abs(seen.number(Role.CHANGE) - reference)) < share * median(np.abs(reference))


def _of_absolute(extract: Extract, seen: Observations) -> Observations:
    def precedence(role: Role) -> tuple[bool, bool]:
        return not says("lesser_heading", heading_of(extract, seen, role).words), bool(seen.unit(role))

    if says("bare_change", heading_of(extract, seen, Role.VALUE).words) and seen.has(Role.LEVEL, Role.TOTAL):
        return seen.renamed(Role.VALUE, Role.CHANGE)
    if seen.has(Role.VALUE) and (not seen.has(Role.LEVEL) or precedence(Role.VALUE) > precedence(Role.LEVEL)):
        return seen.renamed(Role.VALUE, Role.LEVEL)
    return seen.renamed(Role.VALUE, Role.OTHER)


def _of_movement(extract: Extract, item: Item, seen: Observations, titled: Role | None) -> Observations:
    is_titled_level = titled is Role.LEVEL
    if seen.has(Role.LEVEL) and not seen.has(Role.TOTAL, Role.INITIAL):
        is_headed_level = says("level_words", heading_of(extract, seen, Role.LEVEL).words)
        is_plainly_so = is_headed_level and seen.unit(Role.LEVEL) != "mm"
        if not (is_plainly_so or _are_levels(extract, seen, Role.LEVEL, is_titled_level)):
            seen = seen.renamed(Role.LEVEL, Role.TOTAL).renamed(Role.PREVIOUS_LEVEL, Role.PREVIOUS_TOTAL)
    if not seen.has(Role.VALUE):
        return seen
    may_be_levels = item.is_vertical and not seen.has(Role.LEVEL)
    if may_be_levels and _are_levels(extract, seen, Role.VALUE, is_titled_level):
        return seen.renamed(Role.VALUE, Role.LEVEL)
    if seen.has(Role.TOTAL):
        is_smaller = _size(seen, Role.VALUE) <= _size(seen, Role.TOTAL)
        return seen.renamed(
            Role.VALUE, Role.CHANGE if is_smaller and not seen.has(Role.CHANGE) else Role.OTHER
        )
    if _is_change_of_the_other(extract, seen):
        return seen.renamed(Role.CHANGE, Role.TOTAL).renamed(Role.VALUE, Role.CHANGE)
    is_change = not seen.has(Role.CHANGE) and _are_steps(Part(extract, item, seen))
    return seen.renamed(Role.VALUE, Role.CHANGE if is_change else Role.TOTAL)


def _size(seen: Observations, role: Role) -> float:
    return median(np.abs(seen.number(role)))


def _is_change_of_the_other(extract: Extract, seen: Observations) -> bool:
    """Beside a smaller "变化量", "本次位移" is the total."""
    is_called_so = [
        says("bare_change", heading_of(extract, seen, role).words) for role in (Role.VALUE, Role.CHANGE)
    ]
    return is_called_so == [True, False] and _size(seen, Role.VALUE) < _size(seen, Role.CHANGE)


def _are_levels(extract: Extract, seen: Observations, role: Role, is_titled_so: bool) -> bool:
    """Levels are too large to be totals in their unit, or move too little to be millimetres."""
    figures = seen.number(role)
    size = _size(seen, role)
    if seen.has(Role.INITIAL):
        return (
            median(np.abs(figures - seen.number(Role.INITIAL))) < min(0.1, size)
            or size > _MOST_USUAL_TOTAL_MM
        )
    if unit := extract.choices.unit or seen.unit(role) or (not is_titled_so and extract.unit):
        return size > {"mm": _MOST_USUAL_TOTAL_MM, "m": _MOST_USUAL_TOTAL_M}.get(unit, np.inf)
    previous = (
        seen.number(Role.PREVIOUS_LEVEL) if seen.has(Role.PREVIOUS_LEVEL) else seen.neighbours(figures)[0]
    )
    steps = np.abs(figures - previous)
    if not np.isnan(step := median(steps[steps > 0])):
        return size > _MOST_USUAL_TOTAL_M and step < (0.02 if is_titled_so else _MOST_USUAL_STEP_M)
    is_finer_than_totals = median(np.abs(figures - figures.round(2))) > 1e-6
    return is_finer_than_totals and (is_titled_so or role is Role.LEVEL) and not (figures < 0).any()


def _are_steps(part: Part) -> bool:
    """Whether "settlement" beside levels is the movement since the previous level, and not since the first."""
    size = np.abs(part.converted(Role.VALUE, "mm", "mm"))
    off_steps, off_totals = (median(np.abs(size - np.abs(each))) for each in (part.step_mm, part.movement_mm))
    return off_steps <= AGREEMENT_MM and not off_totals <= AGREEMENT_MM


def _check_closing_total(extract: Extract, seen: Observations) -> None:
    """Figures under dates are totals only if they end in the column of totals beside them."""
    if extract.closing_total is None or not seen.has(Role.TOTAL, Role.LEVEL) or seen.has(Role.INITIAL):
        return
    last = seen.main[seen.time == seen.time.max()]
    if median(np.abs(extract.closing_total[last.row] - last.number)) > AGREEMENT_MM:
        message = _(
            "The figures under the dates do not end in the total beside them, so it is unclear what they are."
        )
        raise Question(message, "marks", last.places())
