"""A CAD drawing reduced to what the plan uses: lines, and labels that may name points."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
import shapely

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.geometry.rings import coordinates, is_simple, places_of

_MOST_TRIED = 8  # of the lines that pass under a click
_SYMBOL_REACHES = 6  # a ring that is shorter than so many times a click's reach is a symbol, and no wall


@dataclass(frozen=True)
class DrawingLabel:
    text: str
    x: float  # of the symbol that it labels, or of the text itself if there is none
    y: float
    has_symbol: bool

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)


@dataclass(frozen=True, eq=False)
class Linework:
    """In the drawing's own units. It is kept in the project in place of the much larger DXF file."""

    vertices: bytes  # every line's places end to end, as complex128
    counts: tuple[int, ...]  # of each line's vertices
    layers: tuple[int, ...]  # a number for each line's layer
    labels: tuple[DrawingLabel, ...]
    unit_m: float | None  # as the file states it

    @classmethod
    def decoded(cls, data: bytes) -> Self:
        try:
            linework = msgspec.msgpack.decode(data, type=cls)
            is_whole = len(linework.places) == sum(linework.counts) and min(linework.counts) >= 2
        except ValueError:
            is_whole = False
        if not is_whole:
            raise Refusal(_("The site drawing in this project is damaged. Choose it again."))
        return linework

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @property
    def places(self) -> Places:
        return np.frombuffer(self.vertices, "<c16")

    @cached_property
    def label_places(self) -> Places:
        return np.array([label.place for label in self.labels], complex)

    @cached_property
    def symbols(self) -> Places:
        """Those that are labelled."""
        return np.array([label.place for label in self.labels if label.has_symbol], complex)

    @cached_property
    def labels_by_name(self) -> Mapping[str, Sequence[DrawingLabel]]:
        """By `name_key`."""
        found = defaultdict(list)
        for label in self.labels:
            found[name_key(label.text)].append(label)
        return dict(found)

    def ring_near(self, place: complex, reach: float) -> Places | None:
        """The corners of the nearest closed line. Separate lines of one layer count if they meet end to end."""
        owners = np.repeat(np.arange(len(self.counts)), self.counts)
        shapes = shapely.linestrings(coordinates(self.places), indices=owners)
        spot = shapely.Point(place.real, place.imag)
        gaps = shapely.distance(shapes, spot)
        layers = np.array(self.layers)
        near = [row for row in gaps.argsort()[:_MOST_TRIED] if gaps[row] <= reach]
        for row in near:
            shape = shapes[row]
            if not shape.is_closed:
                merged = shapely.line_merge(shapely.multilinestrings(shapes[layers == layers[row]]))
                parts = shapely.get_parts(merged)
                shape = parts[shapely.distance(parts, spot).argmin()]
            if (
                shape.is_closed
                and shape.length > _SYMBOL_REACHES * reach
                and is_simple(places_of(shape)[:-1])
            ):
                return places_of(shape)[:-1]
        return None


def name_key(name: str) -> str:
    """The same for DB01-2, db1_2 and ＤＢ１－２: drawings and reports seldom spell a point alike."""
    parts = re.findall(r"\d+|[^\W\d_]+|'", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts)
