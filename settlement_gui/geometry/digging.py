"""How deep a pit was, or is planned to be, by its works log."""

from collections.abc import Sequence
from datetime import date

from settlement_gui.domain.works import LogEntry


def dig_depth_m(log: Sequence[LogEntry], day: date, is_planned: bool = False) -> float | None:
    """The last depth given by that day. Rows that are only planned count if `is_planned`."""
    rows = (row for row in reversed(log) if row.day <= day and (is_planned or not row.planned))
    return next((row.excavation_depth_m for row in rows if row.excavation_depth_m is not None), None)
