"""How each role looks, so that a chart is the same in the window and on paper."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from settlement_gui.charts.chart import Line, Mark, MarkRole


class Look(NamedTuple):
    colour: str
    line: Literal["solid", "dashed", "dotted", "none"] = "solid"
    symbol: Literal["dot", "diamond", "cross", "none"] = "none"


# Light theme, then dark. The series colours stay clear of the alert colours.
_COLOURS = {
    MarkRole.READING: ("#1f5fbf", "#6ea8fe"),
    MarkRole.FORECAST: ("#7a3fd1", "#b896ff"),
    MarkRole.SECOND_FORECAST: ("#0b8a7a", "#3fd0bc"),
    MarkRole.ESTIMATE: ("#0b8a7a", "#3fd0bc"),
    MarkRole.EARLIER_FORECAST: ("#7a3fd1", "#b896ff"),
    MarkRole.REPLAYED_FORECAST: ("#c2418c", "#f283c0"),
    MarkRole.EXCLUDED: ("#7b8494", "#8d96a7"),
    MarkRole.BASELINE: ("#7b8494", "#8d96a7"),
    MarkRole.STATION: ("#7b8494", "#8d96a7"),
    MarkRole.LIMIT: ("#d92d20", "#ff6b5e"),
    MarkRole.WARNING: ("#b98900", "#e0b341"),
    MarkRole.DIGGING: ("#b07d48", "#c9955f"),
    MarkRole.STRIKING: ("#5d7f5a", "#8fb98b"),
    MarkRole.RAIN: ("#2b9fd9", "#4db8ee"),
    MarkRole.DIG_LEVEL: ("#8a5a2b", "#d9a871"),
    MarkRole.PLANNED_DIG_LEVEL: ("#8a5a2b", "#d9a871"),
}
_SERIES = (
    ("#0b8a7a", "#3fd0bc"),
    ("#c2418c", "#f283c0"),
    ("#2b9fd9", "#7fd0f7"),
    ("#8a6a2f", "#d2b06f"),
    ("#4b57b8", "#9ea7f5"),
    ("#5c940d", "#a3d65c"),
    ("#3d4756", "#d5dae3"),
    ("#a05ad6", "#d0a6f5"),
)
_SERIES_STYLES = Look(""), Look("", "dotted"), Look("", "solid", "dot")  # each time that the colours run out
_STYLES = {
    MarkRole.READING: Look("", "solid", "dot"),
    MarkRole.FORECAST: Look("", "dashed"),
    MarkRole.SERIES_FORECAST: Look("", "dashed"),
    MarkRole.SECOND_FORECAST: Look("", "dashed"),
    MarkRole.ESTIMATE: Look("", "dotted", "diamond"),
    MarkRole.EARLIER_FORECAST: Look("", "none", "cross"),
    MarkRole.REPLAYED_FORECAST: Look("", "none", "cross"),
    MarkRole.EXCLUDED: Look("", "none", "cross"),
    MarkRole.BASELINE: Look("", "dashed"),
    MarkRole.STATION: Look("", "dotted"),
    MarkRole.WARNING: Look("", "dotted"),
    MarkRole.PLANNED_DIG_LEVEL: Look("", "dashed"),
}


def role_colour(role: MarkRole, is_dark: bool) -> str:
    return _COLOURS[role][is_dark]


def looks_of(marks: Sequence[Mark], is_dark: bool = False) -> Iterator[tuple[Mark, Look]]:
    """Each series takes the next colour, and its forecast the same one."""
    series = cycle(style._replace(colour=colours[is_dark]) for style in _SERIES_STYLES for colours in _SERIES)
    latest = Look(_SERIES[0][is_dark])
    for mark in marks:
        if mark.role is MarkRole.SERIES:
            latest = next(series)
        colour = role_colour(mark.role, is_dark) if mark.role in _COLOURS else latest.colour
        if isinstance(mark, Line) and mark.colour:
            colour = mark.colour
        style = latest if mark.role is MarkRole.SERIES else _STYLES.get(mark.role, Look(""))
        yield mark, style._replace(colour=colour)


class Inks(NamedTuple):
    """The colours of the plan and the section."""

    paper: str
    text: str
    muted: str
    faint: str
    wall: str
    floor: str  # inside a pit, on plan
    soil: str
    building: str
    settlement: tuple[str, str]  # contours, from the least to the greatest
    forecast_settlement: tuple[str, str]


_LIGHT_INKS = Inks(
    paper="#ffffff",
    text="#1a212c",
    muted="#5a6678",
    faint="#b3bcca",
    wall="#3d4756",
    floor="#eef0f4",
    soil="#f1e9dc",
    building="#d9dee7",
    settlement=("#e3f0fb", "#2a6cc4"),
    forecast_settlement=("#f0e9fb", "#7a3fd1"),
)
_DARK_INKS = Inks(
    paper="#1e242d",
    text="#e4e8ef",
    muted="#9ba6b7",
    faint="#566174",
    wall="#c3cad6",
    floor="#2a313c",
    soil="#38342f",
    building="#3b4554",
    settlement=("#22344b", "#6ea8fe"),
    forecast_settlement=("#322c4b", "#b896ff"),
)


def inks(is_dark: bool) -> Inks:
    return _DARK_INKS if is_dark else _LIGHT_INKS


def blend(start: str, end: str, share: float) -> str:
    """The colour that share of the way from one to another."""
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(first + share * (last - first)) for first, last in channels).hex()
