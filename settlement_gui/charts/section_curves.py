"""The two exaggerated curves of a section: the ground's trough and the wall's deflection."""

from collections.abc import Iterator, Sequence

import numpy as np

from settlement_gui.charts.chart import Role
from settlement_gui.charts.drawing import Area, Dots, Shape, Strokes, line
from settlement_gui.charts.lettering import ABOVE, AROUND, BELOW, LEFT, RIGHT
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.charts.section_sheet import SectionSheet, ticks
from settlement_gui.charts.wall_section import LatestReading
from settlement_gui.domain.alert import Level
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places

_LEAST_RANGE_MM = 10.0  # so that a survey's noise is not drawn as large movement
_FARTHEST_LIMIT = 3  # times the movement; a control value beyond that would flatten the curve
_DEFLECTION_SHARE = 0.42  # of the pit's width, which leaves the rest for the struts' labels
_FILL_OPACITY = 0.13


def _limit_mm(
    on: SectionSheet, gauges: Sequence[LatestReading], direction: int, greatest_mm: float
) -> float | None:
    """The control value that these points share in that direction, if it is near enough to draw."""
    site = on.cut.site
    limits_mm = {site.limit(gauge.point.id, on.cut.day).total.facing(direction) for gauge in gauges}
    limit_mm = limits_mm.pop()
    return limit_mm if not limits_mm and limit_mm <= _FARTHEST_LIMIT * greatest_mm else None


def _limit_line(on: SectionSheet, ends: Places) -> Shape:
    on.lettering.keep_clear_of_line(ends)
    return Strokes([ends], on.cut.site.settings.colour_of(Level.RED), on.sheet.hairline)


def _curve(on: SectionSheet, places: Places, role: Role) -> Shape:
    on.lettering.keep_clear_of_line(places)
    width = on.sheet.hairline * (1 if role is Role.BASELINE else 2)
    return Strokes([places], role_colour(role, on.sheet.is_dark), width, is_dashed=role is Role.FORECAST)


def trough_shapes(on: SectionSheet) -> Iterator[Shape]:
    """Above the ground that it belongs to, with settlement downward."""
    if not on.cut.trough:
        return
    sheet = on.sheet
    ink = inks(sheet.is_dark)
    size = sheet.text_size
    gauges = [gauge for _distance_m, gauge in on.cut.trough]
    x = on.x_of(np.array([distance_m for distance_m, _gauge in on.cut.trough]))
    now_mm = np.array([gauge.value for gauge in gauges])
    has_forecast = np.array([gauge.ahead is not None for gauge in gauges])
    forecasts = [gauge.ahead for gauge in gauges if gauge.ahead]
    ahead_mm = np.reshape(
        [(ahead.value[-1], ahead.lower[-1], ahead.upper[-1]) for ahead in forecasts], (-1, 3)
    )

    highest_mm = max(now_mm.max(), ahead_mm.max(initial=0))
    lowest_mm = min(now_mm.min(), ahead_mm.min(initial=highest_mm - _LEAST_RANGE_MM), 0)
    limit_mm = _limit_mm(on, gauges, -1, -lowest_mm)
    lowest_mm = min(lowest_mm, -(limit_mm or 0))
    top = 1.8 * size
    per_mm = (on.ground - (3.2 if forecasts else 2.2) * size - top) / (highest_mm - lowest_mm)
    zero = 1j * (top + highest_mm * per_mm)
    up = -1j * per_mm

    sign = on.cut.site.shown_sign(gauges[0].point.item)
    for tick_mm in ticks(lowest_mm, highest_mm, (highest_mm - lowest_mm) * per_mm, 1.3 * size):
        ends = line(on.wall, on.right) + zero + up * tick_mm
        yield Strokes([ends], ink.floor if tick_mm else ink.faint, sheet.hairline)
        on.lettering.put(f"{sign * tick_mm:zg}", ends[0], ink.muted, (LEFT,), (size / 3,), is_backed=False)
    title = f"{gauges[0].point.item.label} (mm)"
    on.lettering.put(title, complex(on.wall, 0.9 * size), ink.text, (RIGHT,), is_backed=False)

    now = x + zero + up * now_mm
    ground = x + 1j * on.ground
    blue = role_colour(Role.READING, sheet.is_dark)
    purple = role_colour(Role.FORECAST, sheet.is_dark)
    yield Area([np.concatenate([now, x[[-1, 0]] + zero])], blue, _FILL_OPACITY)
    if forecasts:
        value, lower, upper = x[has_forecast] + zero + up * ahead_mm.T
        yield Area([np.append(lower, upper[::-1])], purple, _FILL_OPACITY)
        yield _curve(on, value, Role.FORECAST)
    if limit_mm:
        yield _limit_line(on, line(on.wall, on.right) + zero - up * limit_mm)
    yield _curve(on, now, Role.READING)
    yield Dots(now, blue, 0.42 * size)
    for gauge, place in zip(gauges, ground, strict=True):
        yield from on.symbol(gauge, place)
    for row in now_mm.argsort():  # the deepest first, since a crowded row may not have room for all
        gauge = gauges[row]
        gaps = (0.45 * size, 0.9 * size, 1.6 * size)
        on.lettering.put(
            on.number(gauge, gauge.value), now[row], ink.text, (ABOVE, *AROUND), gaps, is_backed=False
        )
        on.lettering.put(
            on.cut.dated(gauge), ground[row], ink.muted, (ABOVE, BELOW), (0.6 * size,), is_backed=False
        )
    for row in now_mm.argsort():
        if ahead := gauges[row].ahead:
            text = f"({on.number(gauges[row], ahead.value[-1])})"
            place = x[row] + zero + up * min(ahead.value[-1], now_mm[row])
            on.lettering.put(text, place, purple, (BELOW, RIGHT + BELOW, LEFT + BELOW), (0.4 * size,))
    if limit_mm:
        red = role_colour(Role.LIMIT, sheet.is_dark)
        ends = line(on.wall, on.right) + zero - up * limit_mm
        on.lettering.put_along(f"{limit_mm:g} mm", ends, red, (RIGHT + ABOVE, RIGHT + BELOW))


def deflection_shapes(on: SectionSheet) -> Iterator[Shape]:
    """From the face of the wall into the pit."""
    hole = on.cut.hole
    if not (hole and on.cut.shapes):
        return
    sheet = on.sheet
    ink = inks(sheet.is_dark)
    size = sheet.text_size
    latest = on.cut.shapes[-1]
    ahead = on.cut.shape_ahead
    amounts_mm = np.concatenate([shape.deflection_mm for shape in filter(None, [*on.cut.shapes, ahead])])
    greatest_mm = max(np.abs(amounts_mm).max(), _LEAST_RANGE_MM)
    limit_mm = _limit_mm(on, [hole], 1, greatest_mm)
    greatest_mm = max(greatest_mm, limit_mm or 0)
    room = _DEFLECTION_SHARE * (on.wall - on.left)
    inward = -room / greatest_mm

    axis = complex(on.wall, on.ground - 0.7 * size)
    marks = ticks(0, greatest_mm, room, 2.2 * size)
    tick_lines = [line(place, place + 0.25j * size) for place in axis + inward * marks]
    yield Strokes([line(axis, axis - room), *tick_lines], ink.muted, sheet.hairline)
    for tick_mm in marks:
        on.lettering.put(
            f"{tick_mm:g}", axis + inward * tick_mm, ink.muted, (ABOVE,), (size / 8,), is_backed=False
        )
    title = f"{hole.point.item.label} {on.cut.dated(hole)} (mm)"
    on.lettering.put(title, axis - size * (3 + 2j), ink.text, (LEFT, LEFT + ABOVE), is_backed=False)

    now = on.wall + inward * latest.deflection_mm + 1j * on.y_of(latest.depth_m)
    face = on.wall + 1j * now.imag[[-1, 0]]
    yield Area([np.append(now, face)], role_colour(Role.READING, sheet.is_dark), _FILL_OPACITY)
    if limit_mm:
        limit = on.wall + inward * limit_mm + 1j * line(on.ground, on.bottom)
        yield _limit_line(on, limit)
    for shape, role in ((on.cut.shapes[0], Role.BASELINE), (ahead, Role.FORECAST), (latest, Role.READING)):
        if shape:
            yield _curve(on, on.wall + inward * shape.deflection_mm + 1j * on.y_of(shape.depth_m), role)
    peak = int(np.abs(latest.deflection_mm).argmax())
    yield from on.symbol(hole, now[peak])
    # The label stands behind the wall, where no strut or dig level runs.
    behind = complex(on.wall + size, now[peak].imag)
    yield Strokes([line(now[peak], behind)], ink.muted, sheet.hairline * 0.7)
    text = _("{amount} mm at {depth:g} m").format(amount=on.value_text(hole), depth=latest.depth_m[peak])
    on.lettering.put(
        f"{hole.point.name}  {text}", behind, ink.text, (RIGHT, RIGHT + BELOW), scale=1, is_backed=False
    )
    if limit_mm:
        red = role_colour(Role.LIMIT, sheet.is_dark)
        on.lettering.put(
            f"{limit_mm:g} mm", limit[1] - 0.9j * size, red, (LEFT, RIGHT), (size / 4,), is_backed=False
        )
