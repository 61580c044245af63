"""Where the parts of a section fall on its sheet."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from settlement_gui.charts.drawing import DrawingSheet, Shape, Strokes, line
from settlement_gui.charts.lettering import BELOW, LEFT, RIGHT, Lettering
from settlement_gui.charts.looks import inks
from settlement_gui.charts.symbols import state_symbols
from settlement_gui.charts.wall_section import LatestReading, WallSection
from settlement_gui.domain.alert import State
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats
from settlement_gui.geometry.contours import round_step

_PIT_SHARE = 0.47  # of the width
_TROUGH_SHARE = 0.36  # of the height
_TOE_DEPTHS = 1.5  # times the pit's depth: the least to which a wall of unknown depth is drawn
# So that a shallow pit, or a short row of points, is not drawn huge.
_LEAST_DEPTH_M = 10.0
_LEAST_REACH_M = 20.0
_DECIMALS = {"m": 2, "mm": 1}  # by unit; forces and pressures have none


def ticks(low: float, high: float, room: float, spacing: float) -> Floats:
    """Round values between two, at least `spacing` apart on an axis that is `room` long."""
    step = round_step((high - low) * spacing / max(room, spacing))
    return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0


class SectionLayout:
    def __init__(
        self, sheet: DrawingSheet, cut: WallSection, states: Mapping[int, State], foot: float
    ) -> None:
        self.sheet = sheet
        self.cut = cut
        self._states = states
        self.lettering = Lettering(sheet)

        size = sheet.text_size
        self.left = 3 * size
        self.right = sheet.width - size
        self.wall = self.left + _PIT_SHARE * (self.right - self.left)
        self.ground = max(_TROUGH_SHARE * foot, 7 * size) if cut.trough else 4.5 * size
        self.bottom = max(foot - 1.9 * size, self.ground + size)

        pit = cut.site.pits[cut.section.pit_id]
        floor_m = max(pit.depth_m or 0, cut.dig_depth_m or 0, cut.planned_depth_m or 0)
        probed_m = max((float(shape.depth_m.max()) for shape in cut.shapes), default=0)
        self.toe_m = pit.support_depth_m or max(probed_m, _TOE_DEPTHS * floor_m, _LEAST_DEPTH_M)
        self.depth_m = 1.04 * max(self.toe_m, probed_m, floor_m, cut.water_depth_m or 0)
        self.reach_m = 1.1 * max([_LEAST_REACH_M, *(distance_m for distance_m, _gauge in cut.trough)])

    def y_of(self, depth_m: Any) -> Any:
        return self.ground + depth_m / self.depth_m * (self.bottom - self.ground)

    def x_of(self, distance_m: Floats) -> Floats:
        return self.wall + distance_m / self.reach_m * (self.right - self.wall)

    def across_pit(self, depth_m: float) -> Places:
        return line(self.left, self.wall) + 1j * self.y_of(depth_m)

    def across_ground(self, depth_m: float) -> Places:
        return line(self.wall, self.right) + 1j * self.y_of(depth_m)

    def depth_axis(self) -> Iterator[Shape]:
        muted = inks(self.sheet.is_dark).muted
        size = self.sheet.text_size
        depths_m = ticks(0, self.depth_m, self.bottom - self.ground, 2.2 * size)
        places = self.left + 1j * self.y_of(depths_m)
        spine = line(complex(self.left, self.ground), complex(self.left, self.bottom))
        yield Strokes(
            [spine, *(line(place, place - size / 4) for place in places)], muted, self.sheet.hairline
        )
        for depth_m, place in zip(depths_m, places, strict=True):
            self.lettering.put(f"{depth_m:g}", place, muted, (LEFT,), (size / 3,), is_backed=False)
        self.lettering.put(
            _("Depth (m)"), complex(size / 2, self.ground - 1.5 * size), muted, (RIGHT,), is_backed=False
        )

    def distance_axis(self) -> Iterator[Shape]:
        if not (self.cut.trough and self.cut.has_distances):
            return
        muted = inks(self.sheet.is_dark).muted
        size = self.sheet.text_size
        distances_m = ticks(0, self.reach_m, self.right - self.wall, 3.5 * size)
        places = self.x_of(distances_m) + 1j * self.bottom
        yield Strokes([line(place, place + 0.25j * size) for place in places], muted, self.sheet.hairline)
        for distance_m, place in zip(distances_m, places, strict=True):
            self.lettering.put(f"{distance_m:g}", place, muted, (BELOW,), (size / 3,), is_backed=False)
        start = places[0] + size * (-1 + 0.85j)
        self.lettering.put(_("From the wall (m)"), start, muted, (LEFT,), is_backed=False)

    def state_of(self, gauge: LatestReading) -> State:
        return self._states.get(gauge.point.id, State.CANNOT_ASSESS)

    def symbol(self, gauge: LatestReading, place: complex) -> Iterator[Shape]:
        size = 0.9 * self.sheet.text_size
        self.lettering.keep_clear(line(place), size)
        return state_symbols(
            self.sheet, self.cut.site.settings, self._states.get(gauge.point.id), line(place), size
        )

    def number(self, gauge: LatestReading, value: float) -> str:
        item = gauge.point.item
        return f"{self.cut.site.shown_sign(item) * value:z.{_DECIMALS.get(item.unit, 0)}f}"

    def value_text(self, gauge: LatestReading) -> str:
        """With its forecast in brackets."""
        text = self.number(gauge, gauge.value)
        return f"{text} ({self.number(gauge, gauge.ahead.value[-1])})" if gauge.ahead else text
