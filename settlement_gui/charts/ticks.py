"""Where a date axis has its ticks, and what they say."""

from datetime import date, datetime

import numpy as np

from settlement_gui.domain.language import short_date

DAY_S = 86400
_STEPS = [(1, "h"), (3, "h"), (6, "h"), (12, "h"), (1, "D"), (2, "D"), (4, "D"), (7, "D"), (14, "D")]
_STEPS += [(months, "M") for months in (1, 2, 3, 6, 12, 24, 60, 240)]
_SECONDS = {"h": 3600, "D": DAY_S, "M": 2_629_746}
_LATEST_S = 1e10


def date_ticks(low_s: float, high_s: float, most: int, has_year: bool = False) -> dict[float, str]:
    """Labels by seconds since 1970. The first of each year names it, if asked or if there are several."""
    low_s, high_s = np.clip([low_s, high_s], 0, _LATEST_S)
    size, unit = next(
        (each for each in _STEPS if each[0] * _SECONDS[each[1]] * most >= high_s - low_s), _STEPS[-1]
    )
    first, last = (
        np.array([low_s, high_s], np.int64).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(int)
    )
    seconds = (
        np.arange(first // size * size, last + 1, size)
        .astype(f"datetime64[{unit}]")
        .astype("datetime64[s]")
        .astype(int)
    )
    seconds = seconds[seconds >= low_s]
    times: list[datetime] = seconds.astype("datetime64[s]").tolist()
    has_year, labels = has_year or len({time.year for time in times}) > 1, []
    for place, time in enumerate(times):
        starts_year = has_year and (place == 0 or time.year != times[place - 1].year)
        labels.append(f"{time:%H:%M}" if time.hour else short_date(time, date.max if starts_year else None))
    return dict(zip(map(float, seconds), labels, strict=True))
