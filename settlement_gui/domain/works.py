"""The works log: what was built on each day, and what is planned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record


class Stage(Choice):
    """In the order of the daily settlement network's codes, 0 to 2."""

    ONGOING = "ongoing", N_("Ongoing")
    FINISHED = "finished", N_("Finished")
    NOT_STARTED = "not_started", N_("Not started")


class Weather(Choice):
    """In the order of the daily settlement network's codes, 1 to 3."""

    FINE = "fine", N_("Fine")
    OVERCAST = "overcast", N_("Overcast")
    RAINY = "rainy", N_("Rainy")


EXCAVATION_FIELDS = {
    "excavation_length_m": N_("Length dug (m)"),
    "excavation_width_m": N_("Width dug (m)"),
    "excavation_depth_m": N_("Depth dug (m)"),
}
STAGE_FIELDS = {
    "brace_installation": N_("Strut installation"),
    "brace_removal": N_("Strut removal"),
    "foundation_bed": N_("Foundation bed"),
    "bottom_slab": N_("Base slab"),
    "sidewalls": N_("Side walls"),
    "roof_slab": N_("Roof slab"),
}


@dataclass(frozen=True)
class LogEntry(Record, kind="log_entry", identity=("pit_id", "day")):
    """The works up to that day's reading. Each value holds until a later row gives another; weather does not."""

    pit_id: int
    day: date
    excavation_length_m: float | None = None
    excavation_width_m: float | None = None
    excavation_depth_m: float | None = None
    brace_installation: Stage | None = None
    brace_removal: Stage | None = None
    foundation_bed: Stage | None = None
    bottom_slab: Stage | None = None
    sidewalls: Stage | None = None
    roof_slab: Stage | None = None
    weather: Weather | None = None
    planned: bool = False
    note: str = ""  # the work stage in the engineer's words


def carried_forward(log: Sequence[LogEntry]) -> list[LogEntry]:
    """One pit's rows, in date order, with each blank filled from the row before."""
    filled: list[LogEntry] = []
    for entry in log:
        blanks = [name for name in (*EXCAVATION_FIELDS, *STAGE_FIELDS) if getattr(entry, name) is None]
        if filled and blanks:
            entry = replace(entry, **{name: getattr(filled[-1], name) for name in blanks})
        filled.append(entry)
    return filled
