"""How deep a pit was on a day, or is planned to be."""

from datetime import date

from settlement_gui.domain.programme import depths_dug
from settlement_gui.domain.snapshot import Snapshot


def dig_depth_m(site: Snapshot, pit_id: int, day: date, is_planned: bool = False) -> float | None:
    """The last depth given by that day. One that is only planned counts if `is_planned`."""
    depths = reversed(depths_dug(site, pit_id))
    reached = (depth for depth in depths if depth.day <= day and (is_planned or not depth.planned))
    return next((depth.depth_m for depth in reached), None)
