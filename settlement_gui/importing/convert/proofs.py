"""Checks every reading against the table's other columns, and against the project.

The report's total is the signed number, so it stands. What disagrees with it is pointed out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.convert.as_read import rounding, total_sign
from settlement_gui.importing.convert.checks import is_flipped
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.convert.totals import carried_mm
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.layout.observations import first_known
from settlement_gui.importing.meaning.interpretation import AGREEMENT_MM
from settlement_gui.importing.places import Cells
from settlement_gui.importing.words.roles import REMARKS, Role

_MOST_ROUNDING_MM = 1.6  # of three figures in whole millimetres


class CrossCheck(Choice):
    LEVELS = "levels", N_("totals agree with levels in {agreed:,} of {tested:,} rows")
    STAGES = "stages", N_("totals agree with the stages' totals in {agreed:,} of {tested:,} rows")
    SUM = "sum", N_("totals agree with previous totals and changes in {agreed:,} of {tested:,} rows")
    STEPS = "steps", N_("changes agree with levels in {agreed:,} of {tested:,} rows")
    EARLIER = "earlier", N_("totals go on from the readings before in {agreed:,} of {tested:,} rows")
    MOUTH = "mouth", N_("levels agree with depths in {agreed:,} of {tested:,} rows")


class Proof(NamedTuple):
    check: CrossCheck
    agreed: int
    tested: int
    cells: Cells  # those that agreed

    def __str__(self) -> str:
        return self.check.label.format(agreed=self.agreed, tested=self.tested)


class _Test(NamedTuple):
    check: CrossCheck
    roles: tuple[Role, ...]
    error: Floats  # in the item's unit, and NaN where it cannot be made
    warning: str = ""  # where it fails; the others are only listed


def proofs_of(conversion: Conversion, value: Floats, previous: Floats) -> list[Proof]:
    table = conversion.table
    if len(table.figures.keys() - REMARKS) < 2:
        return []
    proofs = []
    tests = _of_totals if table.item.is_total else _of_values
    for check, roles, error, warning in tests(conversion, value, previous):
        is_tested = ~np.isnan(error) & ~np.isnan(value)
        if not is_tested.any():
            continue
        tolerance = rounding(table, *roles, table.source)
        if table.item.is_total:
            tolerance = min(max(tolerance, AGREEMENT_MM), _MOST_ROUNDING_MM)
        agrees = is_tested & (np.abs(error) <= tolerance)
        used = [table.figures[role] for role in roles if table.has(role)]
        disagrees = is_tested & ~agrees
        if warning:
            conversion.tell(Weight.WARNING, _(warning), disagrees)
        for figures in used if disagrees.any() else ():
            if figures is not table.figures[table.source]:
                message = _("These figures do not agree with the rest of their rows.")
                conversion.tell(Weight.NOTE, message, disagrees & ~np.isnan(figures.number), figures)
        cells = Cells.joined(figures.among(agrees) for figures in used)
        proofs.append(Proof(check, int(agrees.sum()), int(is_tested.sum()), cells))
    return proofs


def _of_totals(conversion: Conversion, value: Floats, previous: Floats) -> Iterator[_Test]:
    table = conversion.table

    def signed(role: Role) -> Floats:
        return table.sign * table.amount(role)

    stated = signed(Role.TOTAL)
    change = signed(Role.CHANGE)
    is_plain = ~is_flipped(value, previous)
    if table.has(Role.LEVEL) and table.has(Role.INITIAL):
        own = first_known(signed(Role.STAGE_TOTAL), stated - signed(Role.CARRIED), stated)
        if table.item.is_vertical:
            error = own - table.movement_mm
            if_set_again = error - carried_mm(conversion.before)
            error = np.where(np.abs(if_set_again) <= AGREEMENT_MM, if_set_again, error)
            warning = N_("The total does not agree with the levels. The total was used.")
        else:  # offsets may be measured from either side
            error = np.abs(own) - np.abs(table.movement_mm)
            warning = ""
        roles = (Role.LEVEL, Role.INITIAL, Role.STAGE_TOTAL, Role.CARRIED)
        yield _Test(CrossCheck.LEVELS, roles, np.where(is_plain, error, np.nan), warning)
    if table.has(Role.STAGE_TOTAL) and table.has(Role.CARRIED):
        error = stated - signed(Role.STAGE_TOTAL) - signed(Role.CARRIED)
        yield _Test(CrossCheck.STAGES, (Role.STAGE_TOTAL, Role.CARRIED), error)
    if table.has(Role.PREVIOUS_TOTAL) and table.has(Role.CHANGE) and table.source is not Role.CHANGE:
        warning = N_("The previous total and the change do not add up to the total. The total was used.")
        error = value - signed(Role.PREVIOUS_TOTAL) - change
        yield _Test(CrossCheck.SUM, (Role.PREVIOUS_TOTAL, Role.CHANGE), error, warning)
    if table.has(Role.LEVEL) and table.has(Role.CHANGE):
        error = change - table.step_mm if table.item.is_vertical else np.abs(change) - np.abs(table.step_mm)
        yield _Test(CrossCheck.STEPS, (Role.CHANGE, Role.LEVEL, Role.PREVIOUS_LEVEL), error)
    if table.has(Role.PREVIOUS_TOTAL, Role.CHANGE) and table.has(Role.TOTAL):
        role = Role.PREVIOUS_TOTAL if table.has(Role.PREVIOUS_TOTAL) else Role.CHANGE
        error = first_known(signed(Role.PREVIOUS_TOTAL), stated - change) - previous
        warning = N_(
            "The previous total in this report is not the last one in the project. A report may be missing."
        )
        yield _Test(CrossCheck.EARLIER, (role,), np.where(is_plain, error, np.nan), warning)


def _of_values(conversion: Conversion, value: Floats, previous: Floats) -> Iterator[_Test]:
    """Sizes are compared, since a depth and a fall may each be written with either sign."""
    table = conversion.table
    level = table.amount(Role.LEVEL)
    change = table.amount(Role.CHANGE)
    total = table.amount(Role.TOTAL)
    yield _Test(
        CrossCheck.LEVELS,
        (Role.TOTAL, Role.INITIAL),
        np.abs(total) - np.abs(level - table.amount(Role.INITIAL)),
    )
    step = first_known(level - table.amount(Role.PREVIOUS_LEVEL), value - previous)
    yield _Test(
        CrossCheck.STEPS, (Role.CHANGE, Role.PREVIOUS_LEVEL, Role.LEVEL), np.abs(change) - np.abs(step)
    )
    error = total_sign(table) * (total - table.amount(Role.PREVIOUS_TOTAL) - change)
    yield _Test(CrossCheck.SUM, (Role.TOTAL, Role.PREVIOUS_TOTAL, Role.CHANGE), error)
    error = table.amount(Role.MOUTH) - table.amount(Role.WATER_DEPTH) - level
    yield _Test(CrossCheck.MOUTH, (Role.MOUTH, Role.WATER_DEPTH), error)
