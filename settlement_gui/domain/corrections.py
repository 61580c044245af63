"""What corrections add to readings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from settlement_gui.domain.readings import Correction, Floats, Readings, Status
from settlement_gui.domain.tracks import rows_by_point

_DECIMALS = 6  # far finer than any instrument, and clear of binary fractions


def offsets(corrections: Sequence[Correction], readings: Readings) -> Floats:
    """A replacement point is reported from zero throughout, so all its readings take the carried total."""
    found = np.zeros(len(readings))
    for correction in corrections:
        is_corrected = readings.point_id == correction.point_id
        if not correction.replaces:
            is_corrected &= readings.time >= np.datetime64(correction.start)
        found[is_corrected] += correction.offset
    return found


def corrected(corrections: Sequence[Correction], reported: Readings) -> tuple[list[Correction], Readings]:
    """The corrections, with each carried total brought up to date, and the readings with them applied.

    `reported` is in order of point and time.
    """
    rows = rows_by_point(reported.point_id)
    current = list(corrections)
    links = [place for place, correction in enumerate(current) if correction.replaces]
    for place in sorted(links, key=lambda place: current[place].start):  # a replacement may itself be lost
        current[place] = _carried_on(current[place], current, reported, rows)
    values = reported.value.copy()
    for correction in current:
        own = rows.get(correction.point_id, slice(0))
        values[own] = (values[own] + offsets([correction], reported[own])).round(_DECIMALS)
    return current, replace(reported, value=values)


def _carried_on(
    link: Correction, corrections: Sequence[Correction], reported: Readings, rows: Mapping[int, slice]
) -> Correction:
    """With the lost point's last total before the new one was first read, which a late report may have changed."""

    def read(point_id: int | None) -> Readings:
        own = reported[rows.get(point_id or 0, slice(0))]
        return own[own.status == Status.OK]

    lost = read(link.replaces)
    new = read(link.point_id)
    if len(new):
        lost = lost[lost.time <= new.time[0]]
    if not len(lost):
        return link
    total = lost.value[-1] + offsets(corrections, lost[-1:])[0]
    return replace(link, offset=round(float(total), _DECIMALS))
