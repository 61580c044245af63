"""Turns a table's observations into readings: first into a part for each item, then into values and statuses."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.importing.checks import bad_cells, check_step, cross_check
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.forms import Habits
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import Figures, Mark, Observations
from settlement_gui.importing.part import Part
from settlement_gui.importing.quantities import heading_of, with_quantities_named
from settlement_gui.importing.sheets import Flags
from settlement_gui.importing.statuses import statuses
from settlement_gui.importing.totals import initial_values, stated_values, worked_out
from settlement_gui.importing.units import SIZES, scales
from settlement_gui.importing.vocabulary import READ, Role, folded, pattern, says
from settlement_gui.importing.water import datum_shift_m


def parts_of(extract: Extract, items: Mapping[int, Item | None]) -> tuple[list[Part], list[Finding]]:
    """`items` gives each label's. What cannot be a reading of any item is listed."""
    whole = extract.observations
    parts: list[Part] = []
    left_out: list[Finding] = []
    misfits: list[Finding] = []

    def finding(reason: str, seen: Observations, is_of_readings: bool = False) -> Finding:
        places = tuple(place for role in READ if seen.has(role) for place in seen.figures[role].places())
        return Finding(Weight.LEFT_OUT, extract.sheet, reason, places, is_of_readings=is_of_readings)

    for item in dict.fromkeys(items.values()):
        codes = [code for code, each in items.items() if each is item]
        seen = whole if len(codes) == len(items) else whole[np.isin(whole.who, codes)]
        if not item:
            left_out.append(finding(_("This is not an item that the program keeps."), seen))
            continue
        seen = _without_other_measures(item, seen)
        if (is_misfit := _is_in_other_unit(extract, item, seen)).any():
            misfit = seen[is_misfit]
            reason = _("{item} cannot be in {unit}.").format(item=item.label, unit=misfit.main.usual_unit)
            misfits.append(finding(reason, misfit, is_of_readings=True))
            seen = seen[~is_misfit]
        if not seen.has(*READ):
            continue
        part = Part(extract, item, with_quantities_named(extract, item, seen))
        if not part.seen.has(*READ):
            left_out.append(finding(_("These are rates, not readings."), seen))
        elif _is_only_a_change_of_force(part):
            reason = _(
                "These are changes, with no force to add them to. If they are the forces, mark the column as the reading."
            )
            left_out.append(finding(reason, seen, is_of_readings=True))
        else:
            _require_known_unit(part)
            parts.append(part)
    if misfits and not parts:
        raise Question(misfits[0].text, "item", misfits[0].places[:1])
    return parts, left_out + misfits


def _without_other_measures(item: Item, seen: Observations) -> Observations:
    """Beside a tilt in mm/m, a height in m is not a reading at all."""
    units = {role: unit for role in READ if (unit := seen.unit(role))}
    if not any(unit in SIZES[item.unit] for role, unit in units.items() if role is not Role.CHANGE):
        return seen
    for role in (role for role, unit in units.items() if unit not in SIZES[item.unit]):
        seen = seen.renamed(role, Role.OTHER)
    return seen


def _is_in_other_unit(extract: Extract, item: Item, seen: Observations) -> Flags:
    is_other = np.zeros(len(seen), bool)
    for role in () if extract.choices.unit else READ & seen.figures.keys():
        is_other |= np.isnan(scales(item.unit, item.unit)[seen.figures[role].unit])
    return is_other


def _is_only_a_change_of_force(part: Part) -> bool:
    if part.item.unit != "kN" or part.seen.has(Role.LEVEL, Role.INITIAL):
        return False
    return says("bare_change", heading_of(part.extract, part.seen, Role.TOTAL).words)


def _require_known_unit(part: Part) -> None:
    if part.extract.choices.unit or part.seen.unit(part.source) or not part.seen.has(part.source):
        return
    heading = heading_of(part.extract, part.seen, part.source)
    if strange := pattern("strange_unit").search(folded(heading.words)):
        message = _("The unit {unit} is not one that the program knows.")
        raise Question(message.format(unit=strange[0]), "unit", part.cells.places()[:1])


def readings_of(part: Part, where: Readings, history: History, habits: Habits) -> tuple[Readings, Figures]:
    """The readings that stand, with the cell of each. `where` gives each observation's point, time and depth."""
    before, stated = history.before(where), stated_values(part)
    initial_m = part.level_m(Role.INITIAL)
    if part.item is Item.WATER_LEVEL:
        shift_m = datum_shift_m(part, stated, before, habits)
        stated, initial_m = stated + shift_m, initial_values(part) + shift_m
    is_blank = np.isnan(stated) & (part.seen.mark(Role.TOTAL) == Mark.NONE)
    value = np.where(is_blank, worked_out(part, where, history, before, is_blank), stated)
    is_bad = bad_cells(part, value, before)
    value[is_bad] = np.nan
    if not part.seen.is_one_time:  # rows of one table are each other's history too
        before = history.including(replace(where, value=value)[~np.isnan(value)]).before(where)

    status = statuses(part, value, before.value)
    is_kept = ~is_bad & ((status != Status.OK) | ~np.isnan(value))
    part.tell(Weight.LEFT_OUT, _("There is no total, and nothing to work one out from."), ~is_bad & ~is_kept)
    has_value = (status == Status.OK) | (status == Status.EXCLUDED)
    value = np.where(has_value, value.round(6) + 0.0, np.nan)  # adding zero turns -0.0 into 0.0
    if not (part.is_absolute or part.extract.is_export):
        cross_check(part, value, ~np.isnan(stated), before)
    elif not part.extract.is_export:
        check_step(part, value, before)

    level_m = np.where(has_value, part.level_m(Role.LEVEL), np.nan)
    found = replace(
        where, value=value, status=status, level_m=level_m.round(7), initial_level_m=initial_m.round(7)
    )
    return (found, part.cells) if is_kept.all() else (found[is_kept], part.cells[is_kept])
