"""One point's line in the day's summary."""

from dataclasses import dataclass
from datetime import date, datetime

from settlement_gui.domain.alert import State


@dataclass(frozen=True)
class Standing:
    """Amounts are in the item's limit unit and stored sign. None means "not known", never zero."""

    point_id: int
    state: State
    reason: str
    time: datetime | None = None  # of the last reading
    total: float | None = None  # the worst of the last day, as is the rate
    rate_per_day: float | None = None
    share: float | None = None  # of the total control value
    ahead_mm: float | None = None  # forecast for the last day of the horizon
    chance: float | None = None  # of passing the total control value by then
    crossing: date | None = None
