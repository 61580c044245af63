"""Interprets a table: one `Interpretation` for each item in it, with every decision made but the sign."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Observations
from settlement_gui.importing.meaning.claims import claims_of, likeliest
from settlement_gui.importing.meaning.directions import with_directions
from settlement_gui.importing.meaning.doubts import (
    is_only_a_change_of_load,
    require_closing_total,
    require_direction,
    require_readings,
)
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.meaning.interpretation import Grounds, Interpretation
from settlement_gui.importing.meaning.items import ItemChoice
from settlement_gui.importing.meaning.legends import Convention, Legend
from settlement_gui.importing.meaning.roles import Roles, roles_of
from settlement_gui.importing.meaning.scoring import Scorer
from settlement_gui.importing.meaning.units import with_units
from settlement_gui.importing.places import Cells, Flags
from settlement_gui.importing.words.roles import LIMITS, POSITIONS, READ, REMARKS, Role
from settlement_gui.importing.words.units import SIZES, scales

HeldFinder = Callable[[Extract, Item, Observations], Floats]
_BY_WORDS_ALONE = REMARKS | POSITIONS | {Role.RATE, Role.MOUTH}


def interpret(
    extract: Extract, items: Mapping[ItemChoice, Sequence[int]], legend: Legend, held: HeldFinder
) -> tuple[list[Interpretation], list[Finding]]:
    """`items` gives the labels of each. What cannot be a reading of any item is listed."""
    whole = extract.observations
    tables: list[Interpretation] = []
    left_out: list[Finding] = []
    misfits: list[Finding] = []
    misfit_names: set[str] = set()

    def finding(reason: str, observations: Observations, is_of_readings: bool = False) -> Finding:
        read = (figures for slot, figures in observations.figures.items() if slot.role in READ)
        cells = Cells.joined(figures.among() for figures in read)
        return Finding(Weight.LEFT_OUT, extract.sheet, reason, cells, is_of_readings=is_of_readings)

    for item, evidence in {choice.item: choice.evidence for choice in items}.items():
        codes = list(chain.from_iterable(own for choice, own in items.items() if choice.item is item))
        is_whole = len(codes) == len(whole.roll.labels)
        observations = whole if is_whole else whole[np.isin(whole.label_code, codes)]
        if not item:
            left_out.append(finding(_("This is not an item that the program keeps."), observations))
            continue
        observations = _without_other_measures(item, observations)
        is_misfit = _is_in_other_unit(extract, item, observations)
        if is_misfit.any():
            misfit = observations[is_misfit]
            unit = next(figures.usual_unit for slot, figures in misfit.figures.items() if slot.role in READ)
            misfits.append(
                finding(_("{item} cannot be in {unit}.").format(item=item.label, unit=unit), misfit, True)
            )
            misfit_names.update(misfit.point_names)
            observations = observations[~is_misfit]
        if not len(observations):
            continue
        table = _with_roles(extract, item, evidence, observations, held)
        if not table:
            left_out.append(finding(_("These are rates or other figures, not readings."), observations))
        elif is_only_a_change_of_load(table):
            reason = _(
                "These are changes, with no force to add them to. If they are the forces, mark the column as the reading."
            )
            left_out.append(finding(reason, observations, True))
        else:
            require_closing_total(table)
            require_readings(table)
            require_direction(table)
            tables.append(with_units(with_directions(table), legend.get(item, Convention()).unit))
    is_lost = misfit_names and (
        not tables or misfit_names - {name for table in tables for name in table.observations.point_names}
    )
    if is_lost and len(whole) > 1:  # one alone is a label's value, such as a gauge's level
        raise Question(misfits[0].text, "item", misfits[0].cells.among(slice(1)))
    return tables, left_out + misfits


def _without_other_measures(item: Item, observations: Observations) -> Observations:
    """Beside a tilt in mm/m, a height in m is not a reading at all."""
    is_misfit = np.isnan(scales(item.unit, item.unit))
    fits = {
        slot: figures.usual_unit in SIZES[item.unit] or not is_misfit[figures.unit[figures.unit > 0]].all()
        for slot, figures in observations.figures.items()
        if figures.usual_unit
    }
    has_readings = any(fits[slot] for slot in fits if slot.role in READ - {Role.CHANGE})
    roles = READ | {None, Role.OTHER} if has_readings else {None, Role.OTHER}
    kept = observations.without([slot for slot in fits if slot.role in roles and not fits[slot]])
    if kept is observations or not has_readings:
        return kept
    return kept[
        np.any([figures.exists for slot, figures in kept.figures.items() if slot.role in READ], axis=0)
    ]


def _is_in_other_unit(extract: Extract, item: Item, observations: Observations) -> Flags:
    is_other = np.zeros(len(observations), bool)
    is_misfit = np.isnan(scales(item.unit, item.unit))
    for slot, figures in observations.figures.items():
        if slot.role in READ and not extract.choices.unit:
            is_other |= is_misfit[figures.unit]
    return is_other


def _with_roles(
    extract: Extract, item: Item, evidence: Evidence, observations: Observations, held: HeldFinder
) -> Interpretation | None:
    by_words = {slot: slot.role for slot in observations.figures}
    roles: Roles | None
    if extract.is_exact:
        role = Role.TOTAL if item.is_total else Role.LEVEL
        roles = Roles({role: Slot(Role.VALUE)}, {role: [Evidence.FORMAT]})
    else:
        claims = claims_of(extract, item, observations)
        by_words |= {slot: likeliest(own) for slot, own in claims.items()}
        scorer = Scorer(extract, item, observations, claims, partial(held, extract, item))
        roles = roles_of(scorer, extract.outline.band.stop - 1)
    if not roles:
        return None
    slots = {role: slot for slot, role in reversed(by_words.items()) if role and role in _BY_WORDS_ALONE}
    grounds = Grounds(evidence, {role: [Evidence.HEADING] for role in slots} | dict(roles.evidence))
    slots |= roles.slots
    spare = [slot for slot in observations.figures if slot not in slots.values()]
    return Interpretation(
        extract,
        item,
        observations,
        figures={role: observations.figures[slot] for role, slot in slots.items()},
        limits=[observations.figures[slot] for slot in spare if slot.role in LIMITS],
        unused=[observations.figures[slot] for slot in spare if slot.role not in LIMITS],
        grounds=grounds,
    )
