"""A choice of points to be plotted together, kept under a name."""

from dataclasses import dataclass
from datetime import date

from settlement_gui.domain.record import Record


@dataclass(frozen=True)
class ReviewPlot(Record, kind="review_plot", identity=("name",)):
    name: str
    point_ids: tuple[int, ...] = ()  # a point that has since been removed is passed over
    first_day: date | None = None  # none: from the first reading
    is_in_reports: bool = False
