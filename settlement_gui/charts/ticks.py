"""Where a date axis has its ticks, and what they say."""

from datetime import date, datetime

import numpy as np

from settlement_gui.domain.language import short_date

DAY_S = 86400
_UNIT_S = {"h": 3600, "D": DAY_S, "M": 2_629_746}  # by NumPy's names; a month is a twelfth of a mean year
_STEPS = [
    *((hours, "h") for hours in (1, 3, 6, 12)),
    *((days, "D") for days in (1, 2, 4, 7, 14)),
    *((months, "M") for months in (1, 2, 3, 6, 12, 24, 60, 240)),
]
_LATEST_S = 1e10  # in 2286, so that a view zoomed far out still holds real dates


def date_ticks(low_s: float, high_s: float, most: int, has_year: bool = False) -> dict[float, str]:
    """Labels by seconds since 1970. The first of each year names it, if asked or if there are several."""
    ends_s = np.clip([low_s, high_s], 0, _LATEST_S)
    fitting = ((size, unit) for size, unit in _STEPS if size * _UNIT_S[unit] * most >= np.ptp(ends_s))
    size, unit = next(fitting, _STEPS[-1])
    first, last = ends_s.astype(np.int64).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(int)
    ticks = (
        np.arange(first // size * size, last + 1, size).astype(f"datetime64[{unit}]").astype("datetime64[s]")
    )
    ticks = ticks[ticks.astype(float) >= ends_s[0]]

    times: list[datetime] = ticks.tolist()
    names_years = has_year or len({time.year for time in times}) > 1
    labels = {}
    year = None
    for seconds, time in zip(ticks.astype(float).tolist(), times, strict=True):
        if time.hour:
            labels[seconds] = f"{time:%H:%M}"
        else:
            # Seen from the end of time, every day is old enough to be given its year.
            labels[seconds] = short_date(time, date.max if names_years and time.year != year else None)
            year = time.year
    return labels
