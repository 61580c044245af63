"""The symbols of the plan and the section. A state shows by its shape as well as its colour."""

from collections.abc import Iterator

import numpy as np

from settlement_gui.charts.drawing import Area, Dots, DrawingSheet, Shape, Strokes, Text, line
from settlement_gui.charts.key import KeyEntry
from settlement_gui.charts.lettering import SMALL, Lettering
from settlement_gui.charts.looks import inks
from settlement_gui.domain.alert import State
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.domain.settings import Settings
from settlement_gui.geometry.contours import round_step

# Each about one across, with y downward.
_CORNERS = {
    State.RED: 0.52 * np.exp(1j * np.pi * (np.arange(8) + 0.5) / 4),
    State.ORANGE: line(-0.58j, 0.58 + 0.44j, -0.58 + 0.44j),
    State.YELLOW: line(-0.56j, 0.56, 0.56j, -0.56),
}
_DOT_SHARE = 0.55  # of a symbol's size, for a point that needs no attention
_RIM_SHARE = 1.3  # the paper shows round each symbol, so that it stands out from the contours
_MOST_RIMMED = 400  # more than these merge into a mass anyway
_ARROW_HEAD = line(0, -1 + 0.42j, -1 - 0.42j)


def state_symbols(
    sheet: DrawingSheet, settings: Settings, state: State | None, places: Places, size: float
) -> Iterator[Shape]:
    """With no state, a plain grey dot."""
    ink = inks(sheet.is_dark)
    if state in _CORNERS and len(places) <= _MOST_RIMMED:
        yield Area(list(places[:, None] + _CORNERS[state] * size * _RIM_SHARE), ink.paper)
        yield Area(list(places[:, None] + _CORNERS[state] * size), settings.colour_of(state))
    elif state in _CORNERS:
        yield Dots(places, settings.colour_of(state), size * 0.8)
    elif state is State.CANNOT_ASSESS:
        yield Dots(places, ink.muted, size * _DOT_SHARE * 1.25)
        yield Dots(places, ink.paper, size * _DOT_SHARE * 0.7)
    elif state is State.RETIRED:
        yield Dots(places, ink.faint, size * _DOT_SHARE * 0.8)
    else:
        yield Dots(places, settings.colour_of(state) if state else ink.muted, size * _DOT_SHARE)


def state_entry(sheet: DrawingSheet, settings: Settings, state: State) -> KeyEntry:
    size = sheet.text_size * 0.85
    return KeyEntry(
        settings.name_of(state),
        lambda middle: state_symbols(sheet, settings, state, line(middle), size),
        size,
    )


def arrows(sheet: DrawingSheet, tails: Places, lengths: Places, colour: str) -> list[Shape]:
    """One too short to show its head is left out."""
    head = sheet.text_size * 0.45
    is_shown = np.abs(lengths) >= head / 2
    tails = tails[is_shown]
    lengths = lengths[is_shown]
    heads = lengths / np.abs(lengths) * np.minimum(head, np.abs(lengths))
    tips = tails + lengths
    return [
        Strokes(list(np.column_stack([tails, tips - heads * 0.9])), colour, sheet.hairline * 1.5),
        Area(list(tips[:, None] + heads[:, None] * _ARROW_HEAD), colour),
    ]


def scale_and_north(
    sheet: DrawingSheet, lettering: Lettering, room: complex, scale: float
) -> Iterator[Shape]:
    """A scale bar at the bottom left of the plan, and the north arrow at its top right."""
    ink = inks(sheet.is_dark)
    size = sheet.text_size
    length_m = round_step(3 * size / scale)
    start = complex(size * 0.7, room.imag - size * 0.7)
    end = start + length_m * scale
    tick = -0.3j * size
    yield Strokes([line(start + tick, start, end, end + tick)], ink.text, sheet.hairline * 1.2)
    yield Text(f"{length_m:g} m", (start + end) / 2 - 0.75j * size, ink.text, SMALL)
    lettering.keep_clear_of_box(start - 1.4j * size, end + 0.2j * size)
    tip = complex(room.real - 1.2 * size, 1.6 * size)
    yield Area([tip + size * line(0, 0.4 + 1.5j, 1.15j, -0.4 + 1.5j)], ink.text)
    yield Text(_("N"), tip - 0.7j * size, ink.text)
    lettering.keep_clear_of_box(tip - size * (0.6 + 1.4j), tip + size * (0.6 + 1.6j))
