"""Which of the plan's pits and points are named, and in what order they get the room."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.drawing import DrawingSheet
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.lettering import ABOVE, AROUND, BELOW, LEFT, RIGHT, Lettering
from settlement_gui.charts.looks import inks
from settlement_gui.charts.plan_figures import PlanFigures
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.layout import OutlineSource, PitShape, PlanLayout
from settlement_gui.geometry.sections import GROUND_ITEMS

_MOST_LEADING = (8, 48)  # points that get a leader, on a small plan and on a large one
_ROOM_FOR_A_LEADER = 20  # in square text sizes
_MOST_FAILURES = 10  # once so many leaders have found no room, the sheet is full
# So that a frame is drawn in time: the points that are given a label, and those that are considered for one.
_MOST_NAMED = 160
_MOST_TRIED = 500
_ROW_SPACING_M = 5.0  # between the points of a section
# As the plan is enlarged until that spacing is so many text sizes, it also names:
_VALUES_QUIET = 0.7  # each inclinometer and the worst of each row, with their values
_NAMES_QUIET = 1.1  # the other points that are not in rows
_NAMES_ROWS = 2.0  # every point of a row
_FEW_POINTS = 40  # so few are all named at any scale
_LEADERS = (1.0, 2.0, 3.4, 5.2)  # their lengths, in text sizes
_QUIET_SCALE = 0.78  # of the text's size
_LARGE_BUILDING = 2  # one this many times as wide as its name has it inside, and a smaller one above
_LARGE_PIT = 8  # one this many times as wide as its name has it written larger


def amount_text(site: Snapshot, item: Item, value: float, names_mm: bool = False) -> str:
    """A movement in the project's sign. Millimetres go without saying, unless asked for."""
    shown = site.shown_sign(item) * value
    figure = f"{shown:z.0f}" if abs(shown) >= 100 or item.is_force else f"{shown:z.1f}"
    return figure if item.unit == "mm" and not names_mm else f"{figure} {item.limit_unit}"


@dataclass(frozen=True)
class PlanLabels:
    site: Snapshot
    layout: PlanLayout
    figures: PlanFigures
    sheet: DrawingSheet
    frame: Frame
    lettering: Lettering

    def name_pits(self) -> None:
        muted = inks(self.sheet.is_dark).muted
        for shape in self.layout.pits:
            self._name_pit(shape, muted)
        for (_pit_id, name), corners in self.layout.buildings.items():
            footprint = self.frame.to_sheet(corners)
            widths = np.ptp(footprint.real) / self.sheet.text_width(name)
            if widths > _LARGE_BUILDING:
                self.lettering.put(name, footprint[:-1].mean(), muted, (0,), is_backed=False)
            elif widths > 1 / _LARGE_BUILDING:
                top = complex(footprint[:-1].real.mean(), footprint.imag.min())
                self.lettering.put(name, top, muted, (ABOVE,), (self.sheet.text_size / 2,), is_backed=False)

    def _name_pit(self, shape: PitShape, colour: str) -> None:
        """Inside it if there is room, and else under it. A schematic pit keeps its far side free for its name."""
        name = shape.pit.name
        corners = self.frame.to_sheet(shape.corners)
        widths = np.ptp(corners.real) / (self.sheet.text_width(name) or 1)
        if widths < 1:
            return
        middle = self.frame.to_sheet(shape.middle)
        scale = 1.4 if widths > _LARGE_PIT and np.ptp(corners.imag) > _LARGE_PIT * self.sheet.text_size else 1
        if shape.source is OutlineSource.SCHEMATIC:
            middle = 0.8 * corners[2:].mean() + 0.2 * corners[:2].mean()
        gaps = (0, self.sheet.line_height)
        if not self.lettering.put(
            name, middle, colour, (0, LEFT, RIGHT, BELOW), gaps, scale, is_backed=False
        ):
            foot = complex(corners.real.min(), corners.imag.max())
            self.lettering.put(
                name, foot, colour, (RIGHT + BELOW,), (self.sheet.text_size / 3,), is_backed=False
            )

    def name_points(self, is_seen: NDArray[np.bool_], selected: Sequence[int], has_values: bool) -> None:
        """The selected ones first, then the most urgent, and then whatever the scale has room for."""
        marks = self.figures.marks
        values = np.full(len(marks), np.nan) if self.figures.values is None else self.figures.values
        spacing = _ROW_SPACING_M * self.frame.scale / self.sheet.text_size
        if is_seen.sum() <= _FEW_POINTS:
            spacing = np.inf
        is_leading = marks <= State.YELLOW.rank
        if has_values and spacing > _VALUES_QUIET:
            is_leading |= np.isfinite(values) & self.layout.is_of(Item.WALL_DEFLECTION, *GROUND_ITEMS)
        urgency = self._urgency(values, is_seen)
        order = np.lexsort((urgency, marks, ~is_leading))
        order = order[is_seen[order] & (is_leading[order] | (spacing > _NAMES_QUIET))]
        rows = self._distinct([*selected, *order[:_MOST_TRIED].tolist()], names_rows=spacing > _NAMES_ROWS)

        most_leading = self._most_leading(is_seen)
        failures = 0
        for number, row in enumerate(rows[:_MOST_NAMED]):
            point = self.layout.spots[row].point
            has_room = number < most_leading and failures < _MOST_FAILURES
            if row in selected or (is_leading[row] and has_room):
                text = self._text(row, values[row] if has_values else np.nan)
                is_pressing = row in selected or urgency[row] == -np.inf
                if not (
                    self._lead_to(row, text) or (is_pressing and self._lead_to(row, text, may_cross=True))
                ):
                    failures += 1
            elif spacing > _NAMES_QUIET:
                self._put_beside(row, point.name)

    def _urgency(self, values: Floats, is_seen: NDArray[np.bool_]) -> Floats:
        """A sort key. Each item's greatest movement comes first, and then the rest by size."""
        if self.figures.urgency is not None:
            return self.figures.urgency
        sizes = np.nan_to_num(np.abs(values)) * is_seen
        greatest = np.zeros(len(Item))
        np.maximum.at(greatest, self.layout.item_ranks, sizes)
        return np.where((sizes > 0) & (sizes == greatest[self.layout.item_ranks]), -np.inf, -sizes)

    def _text(self, row: int, value: float) -> str:
        point = self.layout.spots[row].point
        if np.isnan(value):
            return point.name
        amount = amount_text(self.site, point.item, value)
        if row in self.layout.read_both_ways:
            amount = (_("V {amount}") if point.item.is_vertical else _("H {amount}")).format(amount=amount)
        return f"{point.name}  {amount}"

    def _most_leading(self, is_seen: NDArray[np.bool_]) -> float:
        """A site that is small on its sheet would vanish under many labels."""
        if is_seen.sum() <= _FEW_POINTS:
            return _FEW_POINTS
        places = self.layout.places[is_seen] * self.frame.scale / self.sheet.text_size
        return float(np.clip(np.ptp(places.real) * np.ptp(places.imag) / _ROOM_FOR_A_LEADER, *_MOST_LEADING))

    def _distinct(self, rows: Sequence[int], names_rows: bool) -> list[int]:
        """A mark with a vertical and a horizontal series is named once. From afar, a row's first point speaks for it."""
        firsts: dict[object, int] = {}
        for row in rows:
            point, place, _group, _inward = self.layout.spots[row]
            section = "" if names_rows else point.section
            firsts.setdefault((section, point.pit_id, point.item) if section else (point.name, place), row)
        return list(firsts.values())

    def _sides(self, row: int) -> Sequence[complex]:
        """Away from the pit first, where no arrow runs."""
        inward = self.layout.spots[row].inward  # with north up, which the product below allows for
        return sorted(AROUND, key=lambda side: round((side / abs(side) * inward).real))

    def _lead_to(self, row: int, text: str, may_cross: bool = False) -> bool:
        size = self.sheet.text_size
        place = self.frame.to_sheet(self.layout.spots[row].place)
        gaps = [length * size for length in _LEADERS]
        colour = inks(self.sheet.is_dark).text
        return self.lettering.put(
            text, place, colour, self._sides(row), gaps, leader_from=0.75 * size, may_cross=may_cross
        )

    def _put_beside(self, row: int, text: str) -> None:
        """Right against its symbol, or else on a short leader, lest it seem to name a neighbour."""
        size = self.sheet.text_size
        place = self.frame.to_sheet(self.layout.spots[row].place)
        put = partial(self.lettering.put, text, place, inks(self.sheet.is_dark).wall, self._sides(row))
        if not put([0.45 * size], _QUIET_SCALE, is_backed=False):
            put([_LEADERS[0] * size], _QUIET_SCALE, leader_from=0.75 * size)
