"""The total of each observation, in mm and the stored sign: as stated, or else worked out."""

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.layout.observations import first_known
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import SIZES

SAME_LEVEL_M = 1e-6
_MOST_MOVEMENT_M = 0.5  # a figure further from the levels is not their initial one
_LEAST_CARRIED_MM = 0.5  # less is rounding


def totals(conversion: Conversion) -> Floats:
    table = conversion.table
    stated = table.sign * table.amount(Role.TOTAL)
    marks = table.mark(Role.TOTAL)
    is_needed = np.isnan(stated) & ((marks == CellMark.NONE) | (marks == CellMark.UNCALCULATED))
    if not is_needed.any():
        return stated
    if not table.runs_on:
        worked_out = first_known(
            _from_initial_levels(conversion, is_needed),
            _from_previous_totals(conversion),
            _from_next_survey(table, stated),
        )
    elif table.has(Role.LEVEL):
        worked_out = _from_levels_alone(conversion)
    else:
        worked_out = _from_changes(conversion)
    message = _("The total is a formula with no stored value, so it was worked out from the other columns.")
    conversion.tell(Weight.WARNING, message, (marks == CellMark.UNCALCULATED) & ~np.isnan(worked_out))
    return np.where(is_needed, worked_out, stated)


def carried_mm(before: Readings) -> Floats:
    """The part of an earlier total that its levels did not show, because the point had been set again."""
    return before.value - (before.level_m - before.initial_level_m) * 1000


def is_said_reset(table: Interpretation) -> Flags:
    return (table.mark(Role.REMARK) == CellMark.RESET) | (table.mark(Role.STATUS) == CellMark.RESET)


def _from_previous_totals(conversion: Conversion) -> Floats:
    """One previous total may start a run of changes."""
    table = conversion.table
    change = table.sign * table.amount(Role.CHANGE)
    value = table.sign * table.amount(Role.PREVIOUS_TOTAL) + change
    if table.has(Role.PREVIOUS_TOTAL) and not table.observations.is_one_time:
        for rows in conversion.series(change):
            running = value[rows[0]] + np.cumsum(change[rows]) - change[rows[0]]
            value[rows] = first_known(value[rows], running)
    return value


def _from_next_survey(table: Interpretation, stated: Floats) -> Floats:
    """The first survey may have a column of levels and none of totals."""
    if not (table.has(Role.TOTAL) and table.has(Role.LEVEL) and table.item.is_vertical):
        return stated
    level_mm = table.level_m(Role.LEVEL) * 1000
    has_no_cell = ~table.figures[Role.TOTAL].exists
    offset_mm = table.observations.later(np.where(has_no_cell, 0, stated - level_mm))
    return np.where(has_no_cell, level_mm + offset_mm, np.nan)


def _from_initial_levels(conversion: Conversion, is_needed: Flags) -> Floats:
    """A point that was set again starts from a new initial level, and its total runs on."""
    table = conversion.table
    before = conversion.before
    initial_m = table.level_m(Role.INITIAL)
    movement_mm = table.movement_mm * (1 if table.item.is_vertical else table.sign)
    if table.has(Role.CARRIED):
        return movement_mm + table.sign * np.nan_to_num(table.amount(Role.CARRIED))
    shift_m = np.abs(initial_m - before.initial_level_m)
    has_jumped = np.abs(table.level_m(Role.LEVEL) - before.level_m) * 1000 > np.abs(movement_mm)
    is_reset = (shift_m > SAME_LEVEL_M) & has_jumped
    was_reset = (shift_m <= SAME_LEVEL_M) & (np.abs(carried_mm(before)) > _LEAST_CARRIED_MM)
    value = movement_mm + np.select([is_reset, was_reset], [before.value, carried_mm(before)], 0)

    previous = table.observations.previous(movement_mm)
    is_reset_here = (previous >= 0) & (np.abs(initial_m - initial_m[previous]) > SAME_LEVEL_M)
    is_reset_here &= np.abs(table.step_mm) > np.abs(movement_mm)
    for rows in conversion.series(movement_mm) if is_reset_here.any() else ():
        carried = np.where(is_reset_here[rows], movement_mm[previous[rows]], 0)
        value[rows] = movement_mm[rows] + value[rows[0]] - movement_mm[rows[0]] + np.cumsum(carried)
    message = _("The initial level has changed, so the point was taken as set again and its total runs on.")
    conversion.tell(Weight.WARNING, message, ((is_reset & (previous < 0)) | is_reset_here) & is_needed)
    return value


def _from_changes(conversion: Conversion) -> Floats:
    change = conversion.table.sign * conversion.table.amount(Role.CHANGE)
    value = np.full(len(change), np.nan)
    for rows in conversion.series(change):
        value[rows] = conversion.before.value[rows[0]] + np.cumsum(change[rows])
    message = _(
        "Only changes are given. They were added to the last total, which is right only if no report is missing."
    )
    conversion.tell(Weight.WARNING, message, ~np.isnan(value))
    return value


def _from_levels_alone(conversion: Conversion) -> Floats:
    """From the point's own initial level; else tied to a level whose total is known; else from the first."""
    table = conversion.table
    history = conversion.known.history
    level_m = table.level_m(Role.LEVEL)
    previous_m = table.level_m(Role.PREVIOUS_LEVEL)
    previous_mm = table.sign * table.amount(Role.PREVIOUS_TOTAL)
    first_m = first_known(previous_m, level_m)
    stated_m = table.extract.initial_level * SIZES["m"][table.unit_of(Role.LEVEL)]
    in_head_m = np.where(np.abs(level_m - stated_m) < _MOST_MOVEMENT_M, stated_m, np.nan)
    initial_m = first_known(in_head_m, conversion.constant("initial_level_m"))
    is_reset = is_said_reset(table)
    neighbours = conversion.before, history.at(conversion.where), history.after(conversion.where)
    value = np.full(len(level_m), np.nan)
    is_first = np.zeros(len(level_m), bool)
    for rows in conversion.series(level_m):
        first = rows[0]
        held = [(readings.value[first], readings.level_m[first]) for readings in neighbours]
        stated = [(0.0, initial_m[first]), (previous_mm[first], previous_m[first])]
        ties = [tie for tie in stated if not np.isnan(tie).any()] + [
            tie for tie in held if not np.isnan(tie[0])
        ]
        is_first[first] = not ties
        start_mm, start_m = ties[0] if ties else (0.0, first_m[first])
        steps_m = np.where(is_reset[rows], 0, np.diff(level_m[rows], prepend=start_m))
        value[rows] = start_mm + np.cumsum(steps_m) * 1000
    message = _("There is no total or initial level, so movement is counted from each point's first level.")
    conversion.tell(Weight.WARNING, message, is_first)
    conversion.tell(
        Weight.WARNING, _("The point was set again, so the jump in its level is not counted."), is_reset
    )
    return value
