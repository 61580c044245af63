"""Decides whether each point was read. Yesterday's total beside "covered" is no reading; one that has moved is."""

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Status
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.observations import Mark, Observations
from settlement_gui.importing.part import Part
from settlement_gui.importing.sheets import Flags
from settlement_gui.importing.vocabulary import Role

_ROUNDING = 0.005


def said_status(part: Part) -> NDArray[np.int8]:
    """What the remarks, or else the figures' own cells, say in words."""
    said = np.zeros(len(part.seen), np.int8)
    for role in (Role.CHANGE, Role.LEVEL, part.source, Role.REMARK, Role.STATUS):
        if (marks := part.seen.mark(role)).any():
            said = np.where((marks > Mark.NONE) & (marks <= Mark.EXCLUDED), marks, said)
    return said


def statuses(part: Part, value: Floats, previous: Floats) -> NDArray[np.int8]:
    """OK with no value means that there is nothing to store."""
    seen, said = part.seen, said_status(part)
    is_struck = _is_struck(part)
    if not (said.any() or is_struck.any()):
        return said
    stated_previous = part.sign * part.amount(Role.PREVIOUS_TOTAL)
    shows_movement = (
        ((np.abs(value - stated_previous) > _ROUNDING) & (not part.is_absolute))
        | (np.abs(seen.number(Role.CHANGE)) > 0)
        | (np.abs(seen.number(Role.LEVEL) - seen.number(Role.PREVIOUS_LEVEL)) > 0)
    )
    # A formula gives zero for a point that has no figures.
    has_moved = (value != 0) & np.where(
        np.isnan(previous), shows_movement, np.abs(value - previous) > _ROUNDING
    )
    # A first survey has no change to give, and some firms strike out a column that they never use.
    is_at_start = (value == 0) & (not seen.has(Role.LEVEL)) | _holds_for_all_at_its_time(seen, is_struck)
    is_first = is_at_start & np.isnan(previous) & np.isnan(stated_previous)
    lacks_level = seen.mark(Role.LEVEL) == Mark.STROKE
    is_level_unused = _holds_for_all_at_its_time(seen, lacks_level) & ~np.isnan(seen.number(Role.CHANGE))
    has_level = ~np.isnan(seen.number(Role.LEVEL))
    is_excused = is_first | is_level_unused | has_level

    is_said_unread = (said != Status.OK) & (said != Status.EXCLUDED)
    seems_unread = is_said_unread | (is_struck & ~is_excused)
    is_read = ~np.isnan(value) & (has_moved | ~seems_unread)
    message = _("The point is marked as not read, but its value has moved, so it was kept.")
    part.tell(Weight.WARNING, message, is_read & (is_said_unread | (lacks_level & ~is_excused)))
    is_unconfirmed = ~is_read & ~is_said_unread & (np.abs(value) > 0) & np.isnan(previous)
    message = _("The point seems not to have been read, so this total was taken as the previous one.")
    part.tell(Weight.LEFT_OUT, message, is_unconfirmed)
    read = np.where(said == Status.EXCLUDED, Status.EXCLUDED, Status.OK)
    unread = np.where(is_said_unread, said, np.where(is_struck, Status.NOT_MEASURED, Status.OK))
    return np.where(is_read, read, unread).astype(np.int8)


def _is_struck(part: Part) -> Flags:
    """With a "/" for a figure, or with neither the level nor the change that others have."""
    seen = part.seen
    is_struck = np.any(
        [seen.mark(role) == Mark.STROKE.value for role in (part.source, Role.LEVEL, Role.CHANGE)], axis=0
    )
    if seen.has(Role.LEVEL) and seen.has(Role.CHANGE):
        is_from_formulas = (seen.number(Role.CHANGE) == 0) & (seen.number(Role.TOTAL) == 0)
        is_blank = np.isnan(seen.number(Role.LEVEL)) & (np.isnan(seen.number(Role.CHANGE)) | is_from_formulas)
        if is_blank.any():
            is_struck |= is_blank & ~_holds_for_all_at_its_time(seen, is_blank)
    return is_struck


def _holds_for_all_at_its_time(seen: Observations, flags: Flags) -> Flags:
    return ~np.isin(seen.time, seen.time[~flags])
