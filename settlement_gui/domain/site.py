"""Pits, observation points and strut levels."""

import hashlib
import math
import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import NamedTuple

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record

# The zone of strong influence reaches this share of the pit's depth out from the wall.
STRONG_ZONE_DEPTHS = 0.7
# Between two points that are closer than this, a survey's noise would pass for a slope.
SHORTEST_BAY_M = 0.5


class SupportType(Choice):
    """In the order of their codes, 1 to 5, in the site workbook and the settlement network's inputs."""

    GRAVITY_WALL = "gravity_wall", N_("Gravity wall")
    SOIL_MIXING_WALL = "soil_mixing_wall", N_("Soil mixing wall")
    BORED_PILE = "bored_pile", N_("Bored piles")
    SECANT_PILE = "secant_pile", N_("Secant piles")
    DIAPHRAGM_WALL = "diaphragm_wall", N_("Diaphragm wall")


class Soil(Choice):
    """In the order of their codes, 1 to 5, in the site workbook and the settlement network's inputs."""

    SILT = "silt", N_("Silt")
    SANDY_SILT = "sandy_silt", N_("Sandy silt")
    CLAY = "clay", N_("Clay")
    SILTY_CLAY = "silty_clay", N_("Silty clay")
    MUCKY_CLAY = "mucky_clay", N_("Mucky clay")


class PointKey(NamedTuple):
    """A point as people name it. Sites reuse a name between pits and between items."""

    pit: str
    item: Item
    name: str


@dataclass(frozen=True)
class Pit(Record, kind="pit", identity=("id",)):
    id: int
    name: str
    start: date | None = None
    length_m: float | None = None
    width_m: float | None = None
    depth_m: float | None = None  # design depth, H
    grade: int | None = None
    support_type: SupportType | None = None
    support_stiffness: float | None = None
    support_depth_m: float | None = None
    soils: tuple[Soil, ...] = ()
    ground_level_m: float | None = None  # on the datum of its water levels


@dataclass(frozen=True)
class Point(Record, kind="point", identity=("id",), together=(("x_m", "y_m"),)):
    id: int
    pit_id: int
    item: Item
    name: str
    distance_m: float | None = None  # out from the wall
    chainage_m: float | None = None  # along the wall
    x_m: float | None = None  # easting
    y_m: float | None = None  # northing
    structure: str = ""  # groups the points of one building or pipeline
    strut_level: int | None = None  # counted from the top

    @property
    def section(self) -> str:
        """The row of points that this one stands in: DBC3 for DBC3-2. Empty if the name gives none."""
        found = re.fullmatch(r"(.*\d)\s*[-_–—.]\s*\d+[A-Za-z']?", self.name)
        return found[1] if found else ""


@dataclass(frozen=True)
class StrutLevel(Record, kind="strut_level", identity=("pit_id", "number")):
    pit_id: int
    number: int  # counted from the top
    design_kn: float  # its capacity; the control value is set apart
    depth_m: float | None = None


def distance_between_m(first: Point, second: Point) -> float | None:
    """By coordinates, else by position along and out from the wall. None if unknown, or too close to give a tilt."""
    for names in (("x_m", "y_m"), ("chainage_m", "distance_m")):
        here = [getattr(first, name) for name in names]
        there = [getattr(second, name) for name in names]
        if None not in here + there:
            apart_m = math.dist(here, there)
            return apart_m if apart_m >= SHORTEST_BAY_M else None
    return None


def identity(*natural_key: object) -> int:
    """A 63-bit id that every laptop derives alike. A pit or point keeps its id when renamed or moved."""
    digest = hashlib.blake2b("\0".join(map(str, natural_key)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def unused_id(taken: Container[int], *natural_key: object) -> int:
    """The id that the name gives, unless something that was since renamed still holds it."""
    return next(new for attempt in count() if (new := identity(*natural_key, attempt)) not in taken)


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts DBC2 before DBC10."""
    parts = re.split(r"(\d{1,18})", name)  # every second part is a number
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(parts)]
