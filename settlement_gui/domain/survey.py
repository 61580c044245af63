"""What a project keeps of work in the field: raw surveys, and the constants that turn them into readings."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record

if TYPE_CHECKING:
    from settlement_gui.domain.snapshot import Snapshot


class Method(Choice):
    LEVEL = "level", N_("Levelling")
    PROBE = "probe", N_("Inclinometer")
    GAUGE = "gauge", N_("Vibrating wire")
    WATER = "water", N_("Water depth")
    COORDINATES = "coordinates", N_("Total station")


class HoleDatum(Choice):
    """The end of an inclinometer's hole from which its steps are summed."""

    TOE = "toe", N_("The toe")
    TOP = "top", N_("The top")


@dataclass(frozen=True)
class Constants(Record, kind="constants", identity=("point_id",), together=(("datum", "top_point_id"),)):
    """What turns one point's raw observations into readings."""

    point_id: int
    initial_level_m: float | None = None
    probe_constant: float | None = None  # counts per unit sine; negative reverses the hole
    gauge_factor_kn: float | None = None  # per Hz²; for a pressure cell, kPa
    zero_hz: float | None = None
    collar_level_m: float | None = None  # of a water pipe's mouth
    inward_bearing_deg: float | None = None  # clockwise from north
    thermal_kn_per_c: float | None = None
    zero_temperature_c: float | None = None
    datum: HoleDatum = HoleDatum.TOE
    top_point_id: int | None = None  # surveys the top of a hole that is summed from there


# Those that the site workbook's Points sheet carries.
CONSTANT_COLUMNS = (
    "initial_level_m",
    "probe_constant",
    "gauge_factor_kn",
    "zero_hz",
    "collar_level_m",
    "inward_bearing_deg",
    "thermal_kn_per_c",
    "zero_temperature_c",
)
NEVER_ZERO = ("probe_constant", "gauge_factor_kn", "zero_hz")


@dataclass(frozen=True)
class Gauge(Record, kind="gauge", identity=("point_id", "name")):
    """One of several gauges on a strut. A blank leaves the point's own constant in force."""

    point_id: int
    name: str
    gauge_factor_kn: float | None = None
    zero_hz: float | None = None
    thermal_kn_per_c: float | None = None
    zero_temperature_c: float | None = None


@dataclass(frozen=True)
class Reference(Record, kind="reference", identity=("point_id", "time")):
    """A survey of a hole or a prism from which later ones are counted, on top of the total so far."""

    point_id: int
    time: datetime
    # The totals so far, where they came from reports and so cannot be worked out again.
    totals_mm: tuple[float, ...] = ()
    depths_m: tuple[float, ...] = ()


@dataclass(frozen=True)
class Benchmark(Record, kind="benchmark", identity=("name",)):
    name: str
    level_m: float


@dataclass(frozen=True)
class MarkName(Record, kind="mark_name", identity=("name",)):
    """What a name typed on an instrument means: a point, a benchmark, or with neither, a turning point."""

    name: str
    point_id: int | None = None
    benchmark: str = ""


@dataclass(frozen=True)
class Survey(Record, kind="survey", identity=("id",), credits=("accepted",)):
    """What one file or sheet brought. The numbers are attachments, so that the record stays small."""

    id: int
    number: int  # in the order of storing: a point that is measured again replaces its earlier observation
    method: Method
    first: datetime
    last: datetime
    file: str  # the name, without its folder
    sheet: str
    file_digest: str  # the raw file, whole
    observations_digest: str
    book_digest: str = ""  # the lines of a levelling, with what their names meant
    line_marks: tuple[
        str, ...
    ] = ()  # a fingerprint of each line, stored or failed: a job keeps old days' lines
    accepted: str = ""  # why lines that failed were stored


_BY_POINT: WeakKeyDictionary[Snapshot, dict[int, Constants]] = WeakKeyDictionary()


def constants_of(site: Snapshot, point_id: int) -> Constants:
    """Blank ones for a point that has none."""
    if site not in _BY_POINT:
        _BY_POINT[site] = {constants.point_id: constants for constants in site.records(Constants)}
    return _BY_POINT[site].get(point_id) or Constants(point_id)
