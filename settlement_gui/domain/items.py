"""What is monitored. Each item is one row here, and its words in the importer's vocabulary."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_, _

MM_PER_M = 1000


class Direction(Enum):
    """What a positive stored value means."""

    UP = auto()
    INTO_PIT = auto()
    COMPRESSION = auto()
    TENSION = auto()
    OPENING = auto()
    AS_REPORTED = auto()


@dataclass(frozen=True)
class Measure:
    """A kind of measurement, which several items may share."""

    direction: Direction
    unit: str = "mm"  # of a reading
    is_total: bool = False  # movement since the first survey, and not a value as read
    is_limited_by_change: bool = False  # read in m, and limited in mm of change from its datum
    large_step: float | None = None  # between two readings, in `unit`; a greater one deserves a look
    is_coarse: bool = False  # read so coarsely that values repeat honestly


_VERTICAL = Measure(Direction.UP, is_total=True, large_step=20)
_HORIZONTAL = Measure(Direction.INTO_PIT, is_total=True, large_step=20, is_coarse=True)
_DEFLECTION = Measure(Direction.INTO_PIT, is_total=True, large_step=20)
_COMPRESSION = Measure(Direction.COMPRESSION, "kN")
_TENSION = Measure(Direction.TENSION, "kN")
_WATER = Measure(Direction.UP, "m", is_limited_by_change=True, large_step=2)
_PRESSURE = Measure(Direction.COMPRESSION, "kPa")
_WIDTH = Measure(Direction.OPENING, large_step=1, is_coarse=True)
_TILT = Measure(Direction.AS_REPORTED, "mm/m", is_coarse=True)


class Placing(Enum):
    """Where an item's points stand."""

    SURROUNDINGS = auto()  # on the ground outside the pit, or on what it carries
    WALL = auto()
    IN_PIT = auto()
    BOREHOLE = auto()  # one value to a hole
    DOWN_A_HOLE = auto()  # a value at each depth


class Item(Choice):
    """A row is the stored name, the label, the measure, the placing and perhaps a short label."""

    GROUND = "ground", N_("Ground settlement"), _VERTICAL, Placing.SURROUNDINGS, N_("Ground")
    BUILDING = "building", N_("Building settlement"), _VERTICAL, Placing.SURROUNDINGS, N_("Building")
    PIPELINE = "pipeline", N_("Pipeline settlement"), _VERTICAL, Placing.SURROUNDINGS, N_("Pipeline")
    ROAD = "road", N_("Road settlement"), _VERTICAL, Placing.SURROUNDINGS, N_("Road")
    TUNNEL = "tunnel", N_("Tunnel settlement"), _VERTICAL, Placing.SURROUNDINGS, N_("Tunnel")
    WALL_TOP_VERTICAL = "wall_top_vertical", N_("Wall top, vertical"), _VERTICAL, Placing.WALL
    COLUMN = "column", N_("Column movement"), _VERTICAL, Placing.IN_PIT, N_("Column")
    BASE_HEAVE = "base_heave", N_("Base heave"), _VERTICAL, Placing.IN_PIT
    LAYERED_SETTLEMENT = "layered_settlement", N_("Layered settlement"), _VERTICAL, Placing.DOWN_A_HOLE
    WALL_TOP_HORIZONTAL = "wall_top_horizontal", N_("Wall top, horizontal"), _HORIZONTAL, Placing.WALL
    WALL_DEFLECTION = "wall_deflection", N_("Wall deflection"), _DEFLECTION, Placing.DOWN_A_HOLE
    BUILDING_HORIZONTAL = "building_horizontal", N_("Building, horizontal"), _HORIZONTAL, Placing.SURROUNDINGS
    PIPELINE_HORIZONTAL = "pipeline_horizontal", N_("Pipeline, horizontal"), _HORIZONTAL, Placing.SURROUNDINGS
    STRUT_FORCE = "strut_force", N_("Strut force"), _COMPRESSION, Placing.IN_PIT
    ANCHOR_FORCE = "anchor_force", N_("Anchor force"), _TENSION, Placing.IN_PIT
    WATER_LEVEL = "water_level", N_("Water level"), _WATER, Placing.BOREHOLE
    PORE_PRESSURE = "pore_pressure", N_("Pore pressure"), _PRESSURE, Placing.BOREHOLE
    EARTH_PRESSURE = "earth_pressure", N_("Earth pressure"), _PRESSURE, Placing.WALL
    CRACK = "crack", N_("Crack width"), _WIDTH, Placing.SURROUNDINGS
    TILT = "tilt", N_("Tilt"), _TILT, Placing.SURROUNDINGS

    measure: Measure
    placing: Placing
    _short_label: str

    def __new__(
        cls,
        value: str,
        label: str = "",
        measure: Measure = _VERTICAL,
        placing: Placing = Placing.SURROUNDINGS,
        short_label: str = "",
    ) -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member._label = label
        member._short_label = short_label or label
        member.measure = measure
        member.placing = placing
        return member

    @property
    def short_label(self) -> str:
        return _(self._short_label)

    @property
    def direction(self) -> Direction:
        return self.measure.direction

    @property
    def unit(self) -> str:
        """The unit of a reading."""
        return self.measure.unit

    @property
    def limit_unit(self) -> str:
        """The unit of a control value."""
        return "mm" if self.is_limited_by_change else self.unit

    @property
    def is_total(self) -> bool:
        return self.measure.is_total

    @property
    def is_limited_by_change(self) -> bool:
        return self.measure.is_limited_by_change

    @property
    def large_step(self) -> float | None:
        return self.measure.large_step

    @property
    def is_coarse(self) -> bool:
        return self.measure.is_coarse

    @property
    def is_force(self) -> bool:
        return self.unit == "kN"

    @property
    def is_by_depth(self) -> bool:
        return self.placing is Placing.DOWN_A_HOLE

    @property
    def is_vertical(self) -> bool:
        """Vertical movement, which is shown with the project's chosen sign."""
        return self.measure is _VERTICAL

    @property
    def is_settlement(self) -> bool:
        return self.is_vertical and self.placing is Placing.SURROUNDINGS
