"""The value of each observation in the stored unit and sign: as stated, or else worked out."""

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import Indices, Mark, first_known, median
from settlement_gui.importing.part import Part
from settlement_gui.importing.quantities import heading_of
from settlement_gui.importing.sheets import Flags
from settlement_gui.importing.vocabulary import Role, says
from settlement_gui.importing.water import is_depth

_SAME_LEVEL_M = 1e-6


def stated_values(part: Part) -> Floats:
    if not part.is_absolute:
        return part.sign * part.amount(Role.TOTAL)
    if part.seen.has(Role.LEVEL):
        return _signed(part, Role.LEVEL, part.amount(Role.LEVEL))
    total = part.sign * part.amount(Role.TOTAL)
    heading = heading_of(part.extract, part.seen, Role.TOTAL).words
    if part.item is Item.WATER_LEVEL and says("water_drop", heading) and median(total) > 0:
        total = -total
    return total + initial_values(part) if part.seen.has(Role.INITIAL) else total


def initial_values(part: Part) -> Floats:
    """Of an absolute item."""
    default = part.unit if part.seen.has(Role.LEVEL) else part.item.unit
    return _signed(part, Role.INITIAL, part.converted(Role.INITIAL, part.item.unit, default))


def _signed(part: Part, role: Role, values: Floats) -> Floats:
    """A depth to the water is stored as its negative."""
    return -values if is_depth(part, role, values) else part.sign * values


def carried_mm(before: Readings) -> Floats:
    """The part of an earlier total that its levels did not show, because the point had been set again."""
    return before.value - (before.level_m - before.initial_level_m) * 1000


def worked_out(part: Part, where: Readings, history: History, before: Readings, is_needed: Flags) -> Floats:
    """A total from the levels, else from the previous total and the change."""
    if part.is_absolute or not is_needed.any():
        return np.full(len(where), np.nan)
    if part.runs_on:
        return (
            _from_levels_alone(part, where, history)
            if part.seen.has(Role.LEVEL)
            else _from_changes(part, where, before)
        )
    return first_known(_from_initial_levels(part, before, is_needed), _from_previous_totals(part, where))


def _from_previous_totals(part: Part, where: Readings) -> Floats:
    """One previous total may start a run of changes."""
    change = part.sign * part.amount(Role.CHANGE)
    value = part.sign * part.amount(Role.PREVIOUS_TOTAL) + change
    may_run = part.seen.has(Role.PREVIOUS_TOTAL) and not part.seen.is_one_time
    for rows in _series(where, change) if may_run else ():
        running = value[rows[0]] + np.cumsum(change[rows]) - change[rows[0]]
        value[rows] = first_known(value[rows], running)
    return value


def _from_initial_levels(part: Part, before: Readings, is_needed: Flags) -> Floats:
    """A point that was set again starts from a new initial level, and its total runs on."""
    shift_m = np.abs(part.level_m(Role.INITIAL) - before.initial_level_m)
    has_jumped = np.abs(part.level_m(Role.LEVEL) - before.level_m) * 1000 > np.abs(part.movement_mm)
    is_reset = (shift_m > _SAME_LEVEL_M) & has_jumped
    was_reset = (shift_m <= _SAME_LEVEL_M) & (np.abs(carried_mm(before)) > 0.5)
    message = _("The initial level has changed, so the point was taken as set again and its total runs on.")
    part.tell(Weight.WARNING, message, is_reset & is_needed)
    movement_mm = part.movement_mm * (1 if part.item.is_vertical else part.sign)
    return movement_mm + np.select([is_reset, was_reset], [before.value, carried_mm(before)], 0)


def _series(where: Readings, figures: Floats) -> list[Indices]:
    """The rows that have a figure, for each point and depth, in time order."""
    depth_m = np.nan_to_num(where.depth_m)
    order = np.lexsort((where.time, depth_m, where.point_id))
    order = order[~np.isnan(figures[order])]
    starts = np.flatnonzero((np.diff(where.point_id[order]) != 0) | (np.diff(depth_m[order]) != 0)) + 1
    return np.split(order, starts) if len(order) else []


def _from_changes(part: Part, where: Readings, before: Readings) -> Floats:
    value, change = np.full(len(where), np.nan), part.sign * part.amount(Role.CHANGE)
    for rows in _series(where, change):
        value[rows] = before.value[rows[0]] + np.cumsum(change[rows])
    message = _(
        "Only changes are given. They were added to the last total, which is right only if no report is missing."
    )
    part.tell(Weight.WARNING, message, ~np.isnan(value))
    return value


def _from_levels_alone(part: Part, where: Readings, history: History) -> Floats:
    """Tied to a level whose total the project has, or else counted from the first."""
    level_m, previous_m = part.level_m(Role.LEVEL), part.level_m(Role.PREVIOUS_LEVEL)
    is_reset = (part.seen.mark(Role.REMARK) == Mark.RESET) | (part.seen.mark(Role.STATUS) == Mark.RESET)
    known = history.before(where), history.at(where), history.after(where)
    value, is_first = np.full(len(where), np.nan), np.zeros(len(where), bool)
    for rows in _series(where, level_m):
        first = rows[0]
        ties = [(each.value[first], each.level_m[first]) for each in known if not np.isnan(each.value[first])]
        is_first[first] = not ties
        start_mm, start_m = (
            ties[0] if ties else (0, level_m[first] if np.isnan(previous_m[first]) else previous_m[first])
        )
        steps_m = np.where(is_reset[rows], 0, np.diff(level_m[rows], prepend=start_m))
        value[rows] = start_mm + np.cumsum(steps_m) * 1000
    message = _("There is no total or initial level, so movement is counted from each point's first level.")
    part.tell(Weight.WARNING, message, is_first)
    part.tell(
        Weight.WARNING, _("The point was set again, so the jump in its level is not counted."), is_reset
    )
    return value
