"""One point's line in the day's summary."""

from datetime import date, datetime
from typing import NamedTuple

from settlement_gui.domain.alert import Level, State


class Standing(NamedTuple):
    """Amounts are in the item's limit unit and stored sign. None means "not known", never zero."""

    point_id: int
    state: State
    reason: str  # for the state, with any doubt
    doubt: str = ""  # why the point is not proven: it is stale, partly read, questioned or unlimited
    time: datetime | None = None  # of the last reading
    total: float | None = None  # the worst of the last day, as is the rate
    rate_per_day: float | None = None
    share: float | None = None  # of the total control value

    # From the forecast, which never changes the state.
    ahead: float | None = None  # on the last day of the horizon
    chance: float | None = None  # of passing the total control value by then
    crossing: date | None = None
    forecast_level: Level | None = None  # the highest trigger level that a forecast alert says it will reach
    forecast_reason: str = ""
