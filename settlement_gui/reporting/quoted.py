"""Which readings a report gives as numbers. These are kept when it is issued."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import numpy as np

from settlement_gui.domain.readings import Readings
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.tracks import rows_by_point
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.entries import FormEntry

_QUOTED_TIMES = ["opening_time", "closing_time", "greatest_time", "fastest_time"]


def quoted_readings(situation: Situation) -> Readings:
    site = situation.site
    brief = situation.brief
    if brief.kind.covers_a_period:
        from settlement_gui.reporting.content.statistics import period_statistics  # pandas is slow to import

        times = period_statistics(site, situation.current_points, brief.first)[_QUOTED_TIMES]
        return _surveys(site, dict(zip(times.index.tolist(), times.to_numpy("datetime64[s]"), strict=True)))
    surveys = {
        point.id: {situation.standings[point.id].time, *_times(situation.entries[point.id])}
        for point in situation.current_points
    }
    return _surveys(site, surveys)


def readings_of_entries(site: Snapshot, entries: Iterable[FormEntry]) -> Readings:
    surveys: dict[int, set[datetime | None]] = {}
    for entry in entries:
        surveys.setdefault(entry.point.id, set()).update(_times([entry]))
    return _surveys(site, surveys)


def _times(entries: Iterable[FormEntry]) -> set[datetime | None]:
    """A change rests on the reading before, too."""
    return {time for entry in entries for time in (entry.time, entry.previous_time)}


def _surveys(site: Snapshot, times: Mapping[int, Iterable[object]]) -> Readings:
    """Every depth of each point's surveys at its times."""
    readings = site.readings
    is_quoted = np.zeros(len(readings), bool)
    rows = rows_by_point(readings.point_id)
    for point_id, own_times in times.items():
        own = rows[point_id]
        for time in np.array(list(own_times), "datetime64[s]"):
            is_quoted[own] |= readings.time[own] == time
    return readings[is_quoted]
