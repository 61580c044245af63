"""An inclinometer's profile ahead: the latest one, moved on in the shape of its recent movement."""

import numpy as np

from settlement_gui.domain.forecast import Forecast, Profile
from settlement_gui.domain.items import Direction
from settlement_gui.domain.readings import DAY, Status, end_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

_RECENT_DAYS = 10  # over which the shape of the movement is taken
_STEADYING_MM = 2.0  # of movement in the profile's own shape is added, to outweigh survey noise


def profile_ahead(site: Snapshot, point: Point, forecast: Forecast) -> Profile | None:
    """On the forecast's last day, with its peak at the forecast's value. None for a point with no profile."""
    if point.item.direction is not Direction.INTO_PIT:
        return None
    readings = site.readings_of(point.id)
    is_used = (readings.status == Status.OK) & ~np.isnan(readings.depth_m)
    readings = readings[is_used & (readings.time <= end_of(forecast.origin))]
    if not len(readings):
        return None
    latest = readings[readings.time == readings.time[-1]]
    peak_mm = latest.value.max()
    if len(latest) < 2 or peak_mm <= 0:
        return None
    then = readings.time[
        max(int(readings.time.searchsorted(latest.time[0] - _RECENT_DAYS * DAY, "right")) - 1, 0)
    ]
    earlier = readings[readings.time == then]
    moved_mm = latest.value - np.interp(latest.depth_m, earlier.depth_m, earlier.value)
    shape = moved_mm + _STEADYING_MM * latest.value / peak_mm

    target_mm = forecast.value[-1]
    is_growing = shape > 0
    if target_mm <= peak_mm or not is_growing[latest.value.argmax()]:
        return Profile(latest.depth_m, latest.value * target_mm / peak_mm)
    # As much of the shape as brings the first depth to the forecast peak.
    amount = np.min((target_mm - latest.value[is_growing]) / shape[is_growing])
    return Profile(latest.depth_m, latest.value + amount * shape)
