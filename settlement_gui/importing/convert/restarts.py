"""Finds the points whose totals start again from zero, which would hide the movement that they have had."""

from dataclasses import replace

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Correction, Floats
from settlement_gui.importing.choices import Restart
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.convert.totals import SAME_LEVEL_M, is_said_reset
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.layout.observations import first_known
from settlement_gui.importing.meaning.interpretation import AGREEMENT_MM
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.roles import Role

_LEAST_LOST_MM = 3  # a smaller total may return to zero by survey noise
_LEAST_PLAIN_FALL_MM = 5  # within one table, where totals in whole millimetres often come back from less
_LEAST_WITNESSES = 3
_MOST_LEFT = 0.2  # as a share of a total, that no ground gives back between two surveys


def restarted(conversion: Conversion, value: Floats, previous: Floats) -> Flags:
    """Those that wait for an answer: each such total, and its point's later ones. An answer is applied."""
    table = conversion.table
    is_held = np.zeros(len(value), bool)
    is_start = _is_start(conversion, value, previous)
    if is_start.any():  # unless it was accepted when it came before
        is_start &= ~(np.abs(conversion.known.history.at(conversion.where).value - value) < AGREEMENT_MM)
    is_start |= _is_still_open(conversion, value)
    starts = np.flatnonzero(is_start)
    for row in starts[np.argsort(conversion.where.time[starts], kind="stable")].tolist():
        if is_held[row]:
            continue
        point_id = int(conversion.where.point_id[row])
        is_own = conversion.where.point_id == point_id
        conversion.known.precedents[f"restart/{point_id}"] = None
        if _is_carried(conversion, row, float(previous[row])) or table.extract.choices.restart:
            continue
        is_later = is_own & (conversion.where.time >= conversion.where.time[row]) & ~np.isnan(value)
        is_held |= is_later
        latest = np.flatnonzero(is_later)[conversion.where.time[is_later].argmax()]
        conversion.known.precedents[f"restart/{point_id}"] = [
            str(conversion.where.time[row]),
            float(value[latest]),
        ]
    message = _(
        "The total starts again from zero. Nothing says whether the point's earlier movement is to be added."
    )
    conversion.tell(Weight.HELD_BACK, message, is_held, option="restart")
    return is_held


def _is_start(conversion: Conversion, value: Floats, previous: Floats) -> Flags:
    table = conversion.table
    has_fallen_back = (np.abs(previous) > _LEAST_LOST_MM) & (np.abs(value) < np.abs(previous) / 2)
    is_from_project = previous == conversion.before.value
    initial_m = table.level_m(Role.INITIAL)
    old_initial_m = first_known(table.observations.earlier(initial_m), conversion.before.initial_level_m)
    has_new_initial = np.abs(initial_m - old_initial_m) > SAME_LEVEL_M
    if not (has_fallen_back.any() or has_new_initial.any()):
        return has_fallen_back
    # From a new initial level, a total that the levels give is only the movement since.
    is_since_then = has_new_initial & (np.abs(np.abs(value) - np.abs(table.movement_mm)) <= AGREEMENT_MM)
    has_level_jumped = np.abs(initial_m - old_initial_m) * 1000 > _LEAST_LOST_MM
    is_start = (
        is_since_then
        & has_level_jumped
        & (np.abs(previous) > _LEAST_LOST_MM)
        & (np.abs(value - previous) > _LEAST_LOST_MM)
    )

    is_said_to_have_moved = np.abs(table.stated_previous - previous) <= AGREEMENT_MM
    is_shown_to_have_moved = (
        ~has_new_initial & ~np.isnan(old_initial_m) & (np.abs(value - table.movement_mm) <= AGREEMENT_MM)
    )
    has_fallen_back &= ~is_shown_to_have_moved
    is_start |= has_fallen_back & is_said_reset(table)
    has_fallen_back &= ~is_said_to_have_moved
    is_telling = is_from_project & (np.abs(previous) > _LEAST_LOST_MM) & ~np.isnan(value)
    have_all = has_fallen_back[is_telling].sum() >= max(_LEAST_WITNESSES, 0.9 * is_telling.sum())
    is_start |= has_fallen_back & is_from_project & ((value == 0) | have_all)
    if (has_collapsed := has_fallen_back & is_from_project & _has_collapsed(value, previous)).any():
        last = replace(conversion.where, time=conversion.before.time)
        earlier = conversion.known.history.before(last).value
        is_start |= has_collapsed & ~_has_collapsed(earlier, previous)  # else the last reading was a spike
    is_plain_fall = has_fallen_back & (value == 0) & (np.abs(previous) > _LEAST_PLAIN_FALL_MM)
    is_start |= is_plain_fall & ~_comes_back(conversion, value, previous)
    message = _("The total returns to zero. It was stored as reported.")
    conversion.tell(Weight.WARNING, message, has_fallen_back & (value == 0) & ~is_start)
    return is_start


def _has_collapsed(value: Floats, previous: Floats) -> Flags:
    return (np.abs(previous) > _LEAST_PLAIN_FALL_MM) & (np.abs(value) < _MOST_LEFT * np.abs(previous))


def rezeroed(conversion: Conversion, value: Floats, previous: Floats) -> Flags:
    """The profiles of a hole that has lost nearly all that it had moved. No one offset can carry a profile on."""
    is_held = np.zeros(len(value), bool)
    is_telling = (np.abs(conversion.before.value) > _LEAST_PLAIN_FALL_MM) & ~np.isnan(value)
    is_telling &= previous == conversion.before.value
    has_collapsed = is_telling & _has_collapsed(value, previous)
    if conversion.table.extract.choices.restart is Restart.KEEP or not has_collapsed.any():
        return is_held
    point_ids = conversion.where.point_id
    is_new = ~(np.abs(conversion.known.history.at(conversion.where).value - value) < AGREEMENT_MM)
    for point_id in np.unique(point_ids[has_collapsed & is_new]):
        is_own = point_ids == point_id
        if has_collapsed[is_own & is_telling].all():
            is_held |= is_own & (conversion.where.time >= conversion.where.time[is_own & has_collapsed].min())
    message = _("The hole's profile starts again from zero. It can only be stored as written.")
    conversion.tell(Weight.HELD_BACK, message, is_held, option="restart")
    return is_held


def check_carried(conversion: Conversion, value: Floats, previous: Floats) -> None:
    """A firm may go back to the whole total, after its restart was carried on."""
    where = conversion.where
    step = value - previous
    rows = np.flatnonzero(np.abs(step) > _LEAST_LOST_MM)
    message = _(
        "This total seems to include the movement that a correction adds. If so, reverse the correction."
    )
    for old in conversion.known.corrections if len(rows) else ():
        own = rows[(where.point_id[rows] == old.point_id) & (where.time[rows] > np.datetime64(old.start))]
        restored = own[np.abs(step[own] - old.offset) < _MOST_LEFT * abs(old.offset)]
        if len(restored):
            conversion.tell(Weight.WARNING, message, np.isin(np.arange(len(step)), restored))


def _comes_back(conversion: Conversion, value: Floats, previous: Floats) -> Flags:
    """Whether the point's next total in the table is nearer to the one before than to zero."""
    later = conversion.table.observations.later(value)
    return np.abs(later - previous) < np.abs(later)


def _is_still_open(conversion: Conversion, value: Floats) -> Flags:
    """Points that an earlier report left waiting, unless their totals have come back to the old ones."""
    precedents = conversion.known.precedents
    is_open = np.zeros(len(value), bool)
    for name in [name for name in precedents if name.startswith("restart/") and precedents[name]]:
        since, last_value = precedents[name]
        is_later = (conversion.where.point_id == int(name.partition("/")[2])) & (
            conversion.where.time >= np.datetime64(since)
        )
        rows = np.flatnonzero(is_later & ~np.isnan(value))
        if len(rows):
            row = rows[conversion.where.time[rows].argmin()]
            is_open[row] = abs(value[row] - last_value) < abs(value[row] - conversion.before.value[row])
            if not is_open[row]:
                precedents[name] = None
    return is_open


def _is_carried(conversion: Conversion, row: int, previous: float) -> bool:
    """Whether a correction carries the earlier total on. One is added if the user has asked for it."""
    point_id = int(conversion.where.point_id[row])
    start = conversion.where.time[row].item()
    since = (
        conversion.before.time[row]
        if previous == conversion.before.value[row]
        else conversion.where.time[row] - 1
    )
    later = [
        old
        for old in conversion.known.corrections
        if old.point_id == point_id and np.datetime64(old.start) > since
    ]
    if any(old.start <= start for old in later):
        return True
    if conversion.table.extract.choices.restart is not Restart.CARRY:
        return False
    conversion.old_corrections += [old for old in later if old.offset == previous]  # made for a later report
    conversion.new_corrections.append(Correction(point_id, start, previous, _("The point was set again")))
    return True
