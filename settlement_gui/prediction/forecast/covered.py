"""A settlement point that missed its loop's last survey starts from its estimate."""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.jobs import Progress
from settlement_gui.prediction.estimate.neighbours import PitRecord, follow_neighbours
from settlement_gui.prediction.forecast.inputs import Inputs
from settlement_gui.prediction.forecast.tracker import Projection

_DAYS_USED = 150  # enough for the readings that an estimate is fitted to, and the longest silence after them


def shifts_to_estimates(
    inputs: Inputs, projection: Projection, today: int, rows: Sequence[int], progress: Progress
) -> dict[int, float]:
    """By row: what to add to its forecast, which keeps the wider band of an old reading."""
    if projection.missed_day is None:
        return {}
    panel = inputs.panel
    missed_days = projection.missed_day.tolist()
    covered = [row for row in rows if missed_days[row] >= 0 and panel.points[row].item.is_settlement]
    if not covered:
        return {}
    first = max(today - _DAYS_USED, 0)
    values = inputs.spikes.removed_from(panel.values, today)[:, first:]
    pit_ids = np.array([point.pit_id for point in panel.points])
    shifts = {}
    for pit_id in dict.fromkeys(pit_ids[covered].tolist()):
        progress(1)
        in_pit = np.flatnonzero(pit_ids == pit_id)
        points = [panel.points[row] for row in in_pit.tolist()]
        record = PitRecord.on_read_days(points, panel.days[first : today + 1], values[in_pit])
        for row in np.intersect1d(covered, in_pit).tolist():
            place = int(in_pit.searchsorted(row))
            start = len(record.days) - int(np.isnan(record.values[place, ::-1]).argmin())
            stop = int(record.days.searchsorted(panel.days[missed_days[row]], "right"))
            estimate = follow_neighbours(record, place, range(start, stop)) if start < stop else None
            if estimate is not None:
                now, tomorrow = projection.bands[0, :2, row] * inputs.scales[row]
                shifts[row] = estimate[0, -1] + (tomorrow - now) * (today - missed_days[row]) - now
    return shifts
