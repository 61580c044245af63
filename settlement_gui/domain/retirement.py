"""The end of monitoring (停测, 完工) for a pit or a point."""

from dataclasses import dataclass
from datetime import date

from settlement_gui.domain.record import Record


@dataclass(frozen=True)
class Retirement(
    Record, kind="retirement", identity=("pit_id", "point_id", "start"), credits=("reason", "author")
):
    """Names a pit or a point, and not both."""

    pit_id: int | None
    point_id: int | None
    start: date
    reason: str = ""
    author: str = ""

    def holds(self, day: date, last_read: date | None) -> bool:
        """A final reading on its first day is still judged on that day. A later reading ends it."""
        if last_read is None:
            return self.start <= day
        return last_read <= self.start <= day and last_read < day
