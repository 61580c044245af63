"""Which readings a report gives as numbers. These are kept when it is issued."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import numpy as np

from settlement_gui.domain.readings import Readings
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.entries import Entry

_QUOTED_TIMES = ["opening_time", "closing_time", "greatest_time", "fastest_time"]


def quoted_readings(situation: Situation) -> Readings:
    site = situation.site
    brief = situation.brief
    if brief.kind.covers_a_period:
        from settlement_gui.reporting.content.statistics import period_statistics  # pandas is slow to import

        times = period_statistics(site, situation.current_points, brief.first)[_QUOTED_TIMES]
        return _surveys(site, dict(zip(times.index.tolist(), times.to_numpy("datetime64[s]"), strict=True)))
    surveys = {}
    for point_id, entries in situation.entries.items():
        surveys[point_id] = {situation.standings[point_id].time, *_times(entries)}
    return _surveys(site, surveys)


def readings_of_entries(site: Snapshot, entries: Iterable[Entry]) -> Readings:
    surveys: dict[int, set[datetime | None]] = {}
    for entry in entries:
        surveys.setdefault(entry.point.id, set()).update(_times([entry]))
    return _surveys(site, surveys)


def _times(entries: Iterable[Entry]) -> set[datetime | None]:
    """A change rests on the reading before, too."""
    return {time for entry in entries for time in (entry.time, entry.previous_time)}


def _surveys(site: Snapshot, times: Mapping[int, Iterable[object]]) -> Readings:
    """Every depth of each point's surveys at its times."""
    parts = []
    for point_id, own_times in times.items():
        own = site.readings_of(point_id)
        parts.append(own[np.isin(own.time, np.array(list(own_times), "datetime64[s]"))])
    return Readings.joined(parts)
