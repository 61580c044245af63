"""What corrections add to readings."""

from collections import defaultdict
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

    `reported` is in order of point and time. Merged copies may have made one correction in two ways, or linked one
    point twice. The version that leaves the point furthest from zero is then used, so that no alarm is lost.
    """
    rows = rows_by_point(reported.point_id)
    rivals = defaultdict(list)
    # Links come last and in time order, since a lost point may be shifted, or be a replacement itself.
    for correction in sorted(
        corrections, key=lambda correction: (bool(correction.replaces), correction.start)
    ):
        rivals[correction.point_id, None if correction.replaces else correction.start].append(correction)
    current: list[Correction] = []
    for versions in rivals.values():
        severest, *others = [_carried_on(version, current, reported, rows) for version in versions]
        if others:
            latest = _read(reported, rows, severest.point_id)[-1:]
            total = (latest.value + offsets(current, latest)).sum()
            severest = max(severest, *others, key=lambda version: abs(total + version.offset))
        current.append(severest)
    values = reported.value.copy()
    for correction in current:
        own = rows.get(correction.point_id, slice(0))
        values[own] = (values[own] + offsets([correction], reported[own])).round(_DECIMALS)
    return current, replace(reported, value=values)


def _read(reported: Readings, rows: Mapping[int, slice], point_id: int) -> Readings:
    own = reported[rows.get(point_id, slice(0))]
    return own[own.status == Status.OK]


def _carried_on(
    link: Correction, corrections: Sequence[Correction], reported: Readings, rows: Mapping[int, slice]
) -> Correction:
    """With the lost point's last total before the new one was first read, which a late report may have changed."""
    if not link.replaces:
        return link
    lost = _read(reported, rows, link.replaces)
    new = _read(reported, rows, link.point_id)
    if len(new):
        lost = lost[lost.time <= new.time[0]]
    if not len(lost):
        return link
    total = lost.value[-1] + offsets(corrections, lost[-1:])[0]
    return replace(link, offset=round(float(total), _DECIMALS))
