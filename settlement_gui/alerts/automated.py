"""Which readings a logger or a robotic total station made, and values that its bad shots cannot move."""

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.rates import Timeline
from settlement_gui.domain.readings import Floats, Track

Flags = NDArray[np.bool_]

# An instrument is automated where this many readings in a row come within this long. That takes one every four
# hours, day and night, which no crew keeps up.
AUTOMATED_READINGS = 12
_AUTOMATED_SPAN_S = 45 * 3600
_LONE_GAP_S = (
    6 * 3600
)  # a reading with no other this near may be a crew's check of an instrument that is down
BASELINE_READINGS = 5  # their median passes over two bad shots


def automated(timeline: Timeline) -> Flags:
    """Which readings are a logger's or a robotic total station's."""
    gaps = AUTOMATED_READINGS - 1
    time_s = timeline.time_s
    is_dense = time_s[gaps:] - time_s[:-gaps] <= _AUTOMATED_SPAN_S
    run_starts = np.flatnonzero(is_dense)
    run_starts = run_starts[run_starts >= timeline.first_of_row[run_starts + gaps]]
    edges = np.zeros(len(time_s) + 1, np.int8)
    edges[run_starts] += 1
    edges[run_starts + AUTOMATED_READINGS] -= 1
    is_in_run = np.cumsum(edges, dtype=np.int8)[:-1] > 0
    is_near = np.diff(time_s) <= _LONE_GAP_S
    is_near[timeline.lasts[:-1]] = False
    return is_in_run & (np.append(False, is_near) | np.append(is_near, False))


def steadied(track: Track) -> Track:
    """With each automated reading replaced by the median of the last three, which one bad shot cannot move."""
    if len(track.time) < AUTOMATED_READINGS:
        return track
    rows = np.flatnonzero(automated(Timeline.of_one(track.time)))
    values = track.value.copy()
    values[rows] = np.median(track.value[np.maximum(rows - 2, 0)[:, None] + np.arange(3)], axis=1)
    return Track(track.time, values)


def baseline(timeline: Timeline, values: Floats, is_automated: Flags) -> Floats:
    """What a rate is counted from. Yesterday's bad shot must not come back as today's rate."""
    rows = np.flatnonzero(is_automated)
    if not len(rows):
        return values
    first = timeline.first_of_row[rows]
    last = timeline.spread(timeline.lasts)[rows]
    starts = np.clip(rows - BASELINE_READINGS // 2, first, last + 1 - BASELINE_READINGS)
    medians = values.copy()
    medians[rows] = np.median(values[starts[:, None] + np.arange(BASELINE_READINGS)], axis=1)
    return medians
