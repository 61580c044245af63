"""A chart's marks as shapes, for the part of it that is in view. The axes are drawn by whoever shows it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, MarkRole, Spans, axis_values
from settlement_gui.charts.drawing import Area, Dots, DrawingSheet, Shape, Strokes, closed, line
from settlement_gui.charts.lettering import ABOVE, BELOW, LEFT, RIGHT, Lettering
from settlement_gui.charts.looks import Look, blend, inks, looks_of
from settlement_gui.charts.ticks import DAY_S
from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats

_SPAN_OPACITY = 0.16
_BAND_OPACITY = 0.22
_BAR_OPACITY = 0.8
_LEGIBILITY = (
    0.2  # a level's label has this much of the text's ink, since a pure yellow or red is hard to read
)
# In pixels.
_RAIN_HEIGHT = 5
_CURVE_WIDTH = 1.6
_LARGE_DOT = 6.0
_SMALL_DOT = 3.6
_SYMBOL_REACH = 3.5
# Counts of points.
_FEW_DOTS = 30  # so few are drawn large
_MOST_DOTS = 200  # more would merge into a thick line
_MOST_WIDE = 1200  # Qt strokes a wide line slowly, so a chart with more points than this has hairlines
_DIAMOND = closed(line(1, 1j, -1, -1j))
_CROSS = line(-1 - 1j, 1 + 1j, 0, 1 - 1j, -1 + 1j)


class ChartShapes:
    def __init__(
        self, chart: Chart, sheet: DrawingSheet, x_range: Sequence[float], y_range: Sequence[float]
    ) -> None:
        self._chart = chart
        self._sheet = sheet
        self._x_range = x_range
        self._y_range = y_range
        self._lettering = Lettering(sheet)
        count = sum(len(mark.x) for mark in chart.marks if isinstance(mark, Curve))
        self._curve_width = _CURVE_WIDTH if count <= _MOST_WIDE else 0

    def __iter__(self) -> Iterator[Shape]:
        """What is shaded comes first, and the labels last."""
        looks = list(looks_of(self._chart.marks, self._sheet.is_dark))
        for mark, look in looks:
            if isinstance(mark, Spans | Band | Bars):
                yield self._shade(mark, look)
        lines = [(mark, look) for mark, look in looks if isinstance(mark, Line)]
        for mark, look in lines:
            yield _stroked([self._ends(mark)], look, 1)
        for mark, look in looks:
            if isinstance(mark, Curve):
                yield from self._curve(mark, look)
        self._label(lines)
        yield from self._lettering.shapes()

    def _across(self, x: Any) -> Floats:
        low, high = self._x_range
        return (axis_values(x) - low) / (high - low) * self._sheet.width

    def _down(self, y: Any) -> Any:
        """As the imaginary part of a place."""
        low, high = self._y_range
        share = (y - low) / (high - low)
        return 1j * self._sheet.height * (share if self._chart.y_down else 1 - share)

    def _shade(self, mark: Spans | Band | Bars, look: Look) -> Area:
        if isinstance(mark, Band):
            x = self._across(mark.x)
            ring = np.append(x + self._down(mark.lower), (x + self._down(mark.upper))[::-1])
            return Area([ring[np.isfinite(ring)]], look.colour, _BAND_OPACITY)
        if isinstance(mark, Bars):
            return Area([self._bars(mark)], look.colour, _BAR_OPACITY, is_crisp=True)
        is_rain = mark.role is MarkRole.RAIN
        if is_rain:
            self._lettering.keep_clear_of_box(0j, complex(self._sheet.width, _RAIN_HEIGHT))
        height = _RAIN_HEIGHT if is_rain else self._sheet.height
        ring = _columns(self._across(mark.starts), self._across(mark.ends), 0j, 1j * height)
        return Area([ring], look.colour, _BAR_OPACITY if is_rain else _SPAN_OPACITY, is_crisp=True)

    def _bars(self, mark: Bars) -> Places:
        """Of a logger's many in one pixel, only the tallest each way is drawn, and none is thinner than the pixel."""
        x = self._across(mark.x)
        y = np.nan_to_num(mark.y)
        tallest_first = np.argsort(-np.abs(y))
        slots = 2 * np.floor(x) + (y > 0)
        rows = tallest_first[np.unique(slots[tallest_first], return_index=True)[1]]
        width = mark.width * (DAY_S if self._chart.time_axis else 1)
        half = max(width / np.ptp(self._x_range) * self._sheet.width, 1) / 2
        rows = rows[(x[rows] > -half) & (x[rows] < self._sheet.width + half)]
        return _columns(x[rows] - half, x[rows] + half, self._down(0), self._down(y[rows]))

    def _curve(self, mark: Curve, look: Look) -> Iterator[Shape]:
        places = self._across(mark.x) + self._down(mark.y)
        runs = [run[np.isfinite(run)] for run in np.split(places, np.flatnonzero(~np.isfinite(places)))]
        in_view = places[np.isfinite(places) & (places.real >= 0) & (places.real <= self._sheet.width)]
        if look.line != "none":
            yield _stroked(runs, look, self._curve_width)
            for run in filter(len, runs):
                self._lettering.keep_clear_of_line(run)
        if look.symbol == "diamond":
            diamonds = list(in_view[:, None] + _SYMBOL_REACH * _DIAMOND)
            yield Area(diamonds, inks(self._sheet.is_dark).paper)
            yield Strokes(diamonds, look.colour, 1)
        elif look.symbol == "cross":
            yield Strokes(list(in_view[:, None] + 0.8 * _SYMBOL_REACH * _CROSS), look.colour, _CURVE_WIDTH)
        elif len(places) == 1 or (look.symbol == "dot" and len(in_view) <= _MOST_DOTS):
            yield Dots(in_view, look.colour, _LARGE_DOT if len(in_view) < _FEW_DOTS else _SMALL_DOT)

    def _ends(self, mark: Line) -> Places:
        if mark.y is None:
            return self._across(mark.x) + line(0, 1j * self._sheet.height)
        return self._down(mark.y) + line(0, self._sheet.width)

    def _label(self, lines: Sequence[tuple[Line, Look]]) -> None:
        """The control values first. Any other label is left out unless it can stand clear of every line."""
        for mark, look in lines:
            if mark.role is MarkRole.LIMIT:
                self._label_line(mark, look)
        for mark, _look in lines:
            self._lettering.keep_clear_of_line(self._ends(mark))
        for mark, look in lines:
            if mark.role is not MarkRole.LIMIT:
                self._label_line(mark, look)

    def _label_line(self, mark: Line, look: Look) -> None:
        """For choice on the side away from zero, since the lower levels lie on the other."""
        if not mark.label:
            return
        sides = [RIGHT + ABOVE, RIGHT + BELOW]
        if mark.y is None:
            sides = [LEFT + BELOW, RIGHT + BELOW]
        elif (mark.y > 0) == self._chart.y_down and mark.role is MarkRole.LIMIT:
            sides.reverse()
        colour = blend(look.colour, inks(self._sheet.is_dark).text, _LEGIBILITY)
        self._lettering.put_along(mark.label, self._ends(mark), colour, sides, scale=1)


def _stroked(lines: Sequence[Places], look: Look, width: float) -> Strokes:
    return Strokes(lines, look.colour, width, look.line == "dashed", look.line == "dotted")


def _columns(lefts: Floats, rights: Floats, foot: complex, tips: Any) -> Places:
    """Rectangles that stand on one line, as a single ring, which is much quicker than a ring for each."""
    return np.column_stack([lefts + foot, lefts + tips, rights + tips, rights + foot]).ravel()
