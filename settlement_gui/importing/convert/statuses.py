"""Decides whether each point was read. Yesterday's total beside "covered" is no reading; one that has moved is."""

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Status
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import Role

_ROUNDING = 0.005


def said_status(table: Interpretation) -> NDArray[np.int8]:
    """What the remarks, the figures' own cells, or else the rest of the row, say in words."""
    said = table.observations.row_mark * np.isnan(table.number(table.source))
    for role in (Role.CHANGE, Role.LEVEL, table.source, Role.REMARK, Role.STATUS):
        marks = table.mark(role)
        if marks.any():
            highest = CellMark.UNREADABLE if role is Role.STATUS else CellMark.EXCLUDED
            said = np.where((marks > CellMark.NONE) & (marks <= highest), marks, said)
    return said


def statuses(
    conversion: Conversion, said: NDArray[np.int8], value: Floats, previous: Floats
) -> NDArray[np.int8]:
    """OK with no value means that there is nothing to store."""
    table = conversion.table
    is_dashed = _is_dashed(table)
    if not (said.any() or is_dashed.any()):
        return said
    stated_previous = table.sign * table.amount(Role.PREVIOUS_TOTAL)
    shows_movement = (
        ((np.abs(value - stated_previous) > _ROUNDING) & table.item.is_total)
        | (np.abs(table.number(Role.CHANGE)) > 0)
        | (np.abs(table.number(Role.LEVEL) - table.number(Role.PREVIOUS_LEVEL)) > 0)
    )
    has_moved = np.where(np.isnan(previous), shows_movement, np.abs(value - previous) > _ROUNDING)
    has_moved &= value != 0  # a formula gives zero for a point that has no figures

    # A first survey has no change to give, and some firms put a dash down a column that they never use.
    is_at_start = ((value == 0) & (not table.has(Role.LEVEL))) | _holds_for_all_at_its_time(table, is_dashed)
    is_first = is_at_start & np.isnan(previous) & np.isnan(stated_previous)
    lacks_level = table.mark(Role.LEVEL) == CellMark.STROKE
    is_level_unused = _holds_for_all_at_its_time(table, lacks_level) & ~np.isnan(table.number(Role.CHANGE))
    is_excused = is_first | is_level_unused | ~np.isnan(table.number(Role.LEVEL))

    is_said_unread = (said != Status.OK) & (said != Status.EXCLUDED)
    seems_unread = is_said_unread | (is_dashed & ~is_excused)
    is_read = ~np.isnan(value) & (has_moved | ~seems_unread)
    message = _("The point is marked as not read, but its value has moved, so it was kept.")
    conversion.tell(Weight.WARNING, message, is_read & (is_said_unread | (lacks_level & ~is_excused)))
    is_unconfirmed = ~is_read & ~is_said_unread & (np.abs(value) > 0) & np.isnan(previous)
    message = _("The point seems not to have been read, so this total was taken as the previous one.")
    conversion.tell(Weight.LEFT_OUT, message, is_unconfirmed)
    is_excluded = is_read & (said == Status.EXCLUDED) & (not table.extract.is_exact)
    conversion.tell(
        Weight.WARNING,
        _("The report says that this figure is not to be used, so it is excluded."),
        is_excluded,
    )
    if_read = np.where(said == Status.EXCLUDED, said, np.int8(Status.OK))
    if_unread = np.where(is_said_unread, said, is_dashed * np.int8(Status.NOT_MEASURED))
    return np.where(is_read, if_read, if_unread)


def _is_dashed(table: Interpretation) -> Flags:
    """With a "/" for a figure, or with neither the level nor the change that others have."""
    is_dashed = np.zeros(len(table.observations), bool)
    for role in (table.source, Role.LEVEL, Role.CHANGE):
        is_dashed |= table.mark(role) == CellMark.STROKE.value
    if table.has(Role.LEVEL) and table.has(Role.CHANGE):
        change = table.number(Role.CHANGE)
        is_from_formulas = (change == 0) & (table.number(Role.TOTAL) == 0)
        is_blank = np.isnan(table.number(Role.LEVEL)) & (np.isnan(change) | is_from_formulas)
        if is_blank.any():
            is_dashed |= is_blank & ~_holds_for_all_at_its_time(table, is_blank)
    return is_dashed


def _holds_for_all_at_its_time(table: Interpretation, flags: Flags) -> Flags:
    time = table.observations.time
    return ~np.isin(time, time[~flags]) if flags.any() else flags
