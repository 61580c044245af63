"""How each role looks, so that a chart is the same in the window and on paper."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from settlement_gui.charts.chart import Mark, Role


class Look(NamedTuple):
    colour: str
    line: Literal["solid", "dashed", "dotted", "none"] = "solid"
    symbol: Literal["dot", "diamond", "cross", "none"] = "none"


# Light theme, then dark. The series colours stay clear of the alert colours.
_COLOURS = {
    Role.READING: ("#1f5fbf", "#6ea8fe"),
    Role.FORECAST: ("#7a3fd1", "#b896ff"),
    Role.ESTIMATE: ("#0b8a7a", "#3fd0bc"),
    Role.EARLIER_FORECAST: ("#7a3fd1", "#b896ff"),
    Role.REPLAYED_FORECAST: ("#c2418c", "#f283c0"),
    Role.EXCLUDED: ("#7b8494", "#8d96a7"),
    Role.BASELINE: ("#7b8494", "#8d96a7"),
    Role.LIMIT: ("#d92d20", "#ff6b5e"),
    Role.WARNING: ("#b98900", "#e0b341"),
    Role.DIGGING: ("#b07d48", "#c9955f"),
    Role.STRIKING: ("#5d7f5a", "#8fb98b"),
    Role.RAIN: ("#2b9fd9", "#4db8ee"),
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
_STYLES = {
    Role.READING: Look("", "solid", "dot"),
    Role.FORECAST: Look("", "dashed"),
    Role.SERIES_FORECAST: Look("", "dashed"),
    Role.SECOND_FORECAST: Look("", "dashed"),
    Role.ESTIMATE: Look("", "dotted", "diamond"),
    Role.EARLIER_FORECAST: Look("", "none", "cross"),
    Role.REPLAYED_FORECAST: Look("", "none", "cross"),
    Role.EXCLUDED: Look("", "none", "cross"),
    Role.BASELINE: Look("", "dashed"),
    Role.WARNING: Look("", "dotted"),
}


def looks_of(marks: Sequence[Mark], is_dark: bool = False) -> Iterator[tuple[Mark, Look]]:
    series, current = cycle(_SERIES), _SERIES[0]
    for mark in marks:
        current = next(series) if mark.role is Role.SERIES else current
        colours = _SERIES[1] if mark.role is Role.SECOND_FORECAST else _COLOURS.get(mark.role, current)
        yield mark, _STYLES.get(mark.role, Look(""))._replace(colour=colours[is_dark])
