"""The two exaggerated curves of a section: the ground's trough and the wall's deflection."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.drawing import Area, Dots, Shape, Strokes, line
from settlement_gui.charts.lettering import ABOVE, AROUND, BELOW, LEFT, RIGHT
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.charts.section_layout import SectionLayout, ticks
from settlement_gui.charts.wall_section import LatestReading
from settlement_gui.domain.alert import Level
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places

_LEAST_RANGE_MM = 10.0  # so that a survey's noise is not drawn as large movement
_FARTHEST_LIMIT = 3  # times the movement; a control value beyond that would flatten the curve
_DEFLECTION_SHARE = 0.42  # of the pit's width, which leaves the rest for the struts' labels
_FILL_OPACITY = 0.13


def _limit_mm(
    layout: SectionLayout, gauges: Sequence[LatestReading], direction: int, greatest_mm: float
) -> float | None:
    """The control value that these points share in that direction, if it is near enough to draw."""
    site = layout.cut.site
    limits_mm = {site.limit(gauge.point.id, layout.cut.day).total.facing(direction) for gauge in gauges}
    limit_mm = limits_mm.pop()
    return limit_mm if not limits_mm and limit_mm <= _FARTHEST_LIMIT * greatest_mm else None


def _limit_line(layout: SectionLayout, ends: Places) -> Shape:
    return Strokes([ends], layout.cut.site.settings.colour_of(Level.RED), layout.sheet.hairline)


def _curve(layout: SectionLayout, places: Places, role: MarkRole) -> Shape:
    layout.lettering.keep_clear_of_line(places)
    width = layout.sheet.hairline * (1 if role is MarkRole.BASELINE else 2)
    return Strokes(
        [places], role_colour(role, layout.sheet.is_dark), width, is_dashed=role is MarkRole.FORECAST
    )


class Trough:
    """Above the ground that it belongs to, with settlement downward."""

    def __init__(self, layout: SectionLayout) -> None:
        self._layout = layout
        self._gauges = [gauge for _distance_m, gauge in layout.cut.trough]
        self._x = layout.x_of(np.array([distance_m for distance_m, _gauge in layout.cut.trough]))
        self._now_mm = np.array([gauge.value for gauge in self._gauges])
        forecasts = [gauge.ahead for gauge in self._gauges if gauge.ahead]
        ends_mm = [(ahead.value[-1], ahead.lower[-1], ahead.upper[-1]) for ahead in forecasts]
        self._ahead_mm = np.reshape(ends_mm, (-1, 3))

        amounts_mm = np.append(self._now_mm, self._ahead_mm)
        self._highest_mm = amounts_mm.max(initial=0)
        lowest_mm = amounts_mm.min(initial=min(self._highest_mm - _LEAST_RANGE_MM, 0))
        self._limit_mm = _limit_mm(layout, self._gauges, -1, -lowest_mm)
        self._lowest_mm = min(lowest_mm, -(self._limit_mm or 0))
        # In text sizes: the title stands above it, and the points' names and any forecast figures below.
        self._top = 1.8 * layout.sheet.text_size
        self._height = layout.ground - (3.2 if forecasts else 2.2) * layout.sheet.text_size - self._top

    def _level(self, movement_mm: Any) -> Any:
        """As the imaginary part of a place."""
        share = (self._highest_mm - movement_mm) / (self._highest_mm - self._lowest_mm)
        return 1j * (self._top + share * self._height)

    def _across(self, movement_mm: float) -> Places:
        return line(self._layout.wall, self._layout.right) + self._level(movement_mm)

    def shapes(self) -> Iterator[Shape]:
        layout = self._layout
        yield from self._axis()
        now = self._x + self._level(self._now_mm)
        blue = role_colour(MarkRole.READING, layout.sheet.is_dark)
        yield Area([np.concatenate([now, self._x[[-1, 0]] + self._level(0)])], blue, _FILL_OPACITY)
        if len(self._ahead_mm):
            x = self._x[[gauge.ahead is not None for gauge in self._gauges]]
            value, lower, upper = x + self._level(self._ahead_mm.T)
            yield Area(
                [np.append(lower, upper[::-1])],
                role_colour(MarkRole.FORECAST, layout.sheet.is_dark),
                _FILL_OPACITY,
            )
            yield _curve(layout, value, MarkRole.FORECAST)
        if self._limit_mm:
            yield _limit_line(layout, self._across(-self._limit_mm))
        yield _curve(layout, now, MarkRole.READING)
        yield Dots(now, blue, 0.42 * layout.sheet.text_size)
        for gauge, x in zip(self._gauges, self._x, strict=True):
            yield from layout.symbol(gauge, complex(x, layout.ground))
        self._label(now)

    def _axis(self) -> Iterator[Shape]:
        layout = self._layout
        ink = inks(layout.sheet.is_dark)
        size = layout.sheet.text_size
        item = self._gauges[0].point.item
        for tick_mm in ticks(self._lowest_mm, self._highest_mm, self._height, 1.3 * size):
            ends = self._across(tick_mm)
            yield Strokes([ends], ink.floor if tick_mm else ink.faint, layout.sheet.hairline)
            text = f"{layout.cut.site.shown_sign(item) * tick_mm:zg}"
            layout.lettering.put(text, ends[0], ink.muted, (LEFT,), (size / 3,), is_backed=False)
        layout.lettering.put(
            f"{item.label} (mm)", complex(layout.wall, 0.9 * size), ink.text, (RIGHT,), is_backed=False
        )

    def _label(self, now: Places) -> None:
        """The deepest first, since a crowded row may not have room for all."""
        layout = self._layout
        put = layout.lettering.put
        ink = inks(layout.sheet.is_dark)
        size = layout.sheet.text_size
        deepest_first = [(self._gauges[row], now[row]) for row in self._now_mm.argsort()]
        for gauge, place in deepest_first:
            is_by_limit = bool(
                self._limit_mm and abs(self._level(-self._limit_mm).imag - place.imag) < 2 * size
            )
            gaps = 0.45 * size, 0.9 * size
            put(
                layout.number(gauge, gauge.value),
                place,
                ink.text,
                (ABOVE, *AROUND),
                gaps,
                is_backed=is_by_limit,
            )
            on_ground = complex(place.real, layout.ground)
            put(layout.cut.dated(gauge), on_ground, ink.muted, (ABOVE, BELOW), (0.6 * size,), is_backed=False)
        purple = role_colour(MarkRole.FORECAST, layout.sheet.is_dark)
        for gauge, place in deepest_first:
            if gauge.ahead:
                ahead_mm = gauge.ahead.value[-1]
                lower = place.real + self._level(min(ahead_mm, gauge.value))
                put(
                    f"({layout.number(gauge, ahead_mm)})",
                    lower,
                    purple,
                    (BELOW, RIGHT + BELOW, LEFT + BELOW),
                    (0.4 * size,),
                )
        if self._limit_mm:
            red = role_colour(MarkRole.LIMIT, layout.sheet.is_dark)
            ends = self._across(-self._limit_mm)
            layout.lettering.put_along(f"{self._limit_mm:g} mm", ends, red, (RIGHT + ABOVE, RIGHT + BELOW))


def deflection_shapes(layout: SectionLayout) -> Iterator[Shape]:
    """From the face of the wall into the pit."""
    hole = layout.cut.hole
    if not (hole and layout.cut.shapes):
        return
    sheet = layout.sheet
    ink = inks(sheet.is_dark)
    size = sheet.text_size
    latest = layout.cut.shapes[-1]
    ahead = layout.cut.shape_ahead
    amounts_mm = np.concatenate([shape.deflection_mm for shape in filter(None, [*layout.cut.shapes, ahead])])
    greatest_mm = max(np.abs(amounts_mm).max(), _LEAST_RANGE_MM)
    limit_mm = _limit_mm(layout, [hole], 1, greatest_mm)
    greatest_mm = max(greatest_mm, limit_mm or 0)
    room = _DEFLECTION_SHARE * (layout.wall - layout.left)
    inward = -room / greatest_mm

    axis = complex(layout.wall, layout.ground - 0.7 * size)
    marks = ticks(0, greatest_mm, room, 2.2 * size)
    tick_lines = [line(place, place + 0.25j * size) for place in axis + inward * marks]
    yield Strokes([line(axis, axis - room), *tick_lines], ink.muted, sheet.hairline)
    for tick_mm in marks:
        layout.lettering.put(
            f"{tick_mm:g}", axis + inward * tick_mm, ink.muted, (ABOVE,), (size / 8,), is_backed=False
        )
    title = f"{hole.point.item.label} {layout.cut.dated(hole)} (mm)"
    layout.lettering.put(title, axis - size * (3 + 2j), ink.text, (LEFT, LEFT + ABOVE), is_backed=False)

    now = layout.wall + inward * latest.deflection_mm + 1j * layout.y_of(latest.depth_m)
    face = layout.wall + 1j * now.imag[[-1, 0]]
    yield Area([np.append(now, face)], role_colour(MarkRole.READING, sheet.is_dark), _FILL_OPACITY)
    if limit_mm:
        limit = layout.wall + inward * limit_mm + 1j * line(layout.ground, layout.bottom)
        yield _limit_line(layout, limit)
    for shape, role in (
        (layout.cut.shapes[0], MarkRole.BASELINE),
        (ahead, MarkRole.FORECAST),
        (latest, MarkRole.READING),
    ):
        if shape:
            yield _curve(
                layout, layout.wall + inward * shape.deflection_mm + 1j * layout.y_of(shape.depth_m), role
            )
    peak = int(np.abs(latest.deflection_mm).argmax())
    yield from layout.symbol(hole, now[peak])
    # The label stands behind the wall, where no strut or dig level runs.
    behind = complex(layout.wall + size, now[peak].imag)
    yield Strokes([line(now[peak], behind)], ink.muted, sheet.hairline * 0.7)
    text = _("{amount} mm at {depth:g} m").format(amount=layout.value_text(hole), depth=latest.depth_m[peak])
    layout.lettering.put(
        f"{hole.point.name}  {text}", behind, ink.text, (RIGHT, RIGHT + BELOW), scale=1, is_backed=False
    )
    if limit_mm:
        red = role_colour(MarkRole.LIMIT, sheet.is_dark)
        layout.lettering.put(
            f"{limit_mm:g} mm", limit[1] - 0.9j * size, red, (LEFT, RIGHT), (size / 4,), is_backed=False
        )
