"""The marks that a chart is made of. Each has a role, and whoever draws it gives the role its look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats


class MarkRole(Enum):
    """Readings, estimates and forecasts never look alike."""

    READING = auto()
    FORECAST = auto()
    SECOND_FORECAST = auto()  # under another plan
    ESTIMATE = auto()
    EARLIER_FORECAST = auto()
    REPLAYED_FORECAST = auto()
    EXCLUDED = auto()
    SERIES = auto()  # one of several lines, coloured in turn
    SERIES_FORECAST = auto()  # of the series before it
    BASELINE = auto()  # such as "no change"
    STATION = auto()  # where a point stands along a profile
    LIMIT = auto()
    WARNING = auto()
    DIGGING = auto()
    STRIKING = auto()
    RAIN = auto()
    DIG_LEVEL = auto()
    PLANNED_DIG_LEVEL = auto()


@dataclass(frozen=True, eq=False)
class Curve:
    label: str  # for the legend; empty keeps it out
    x: NDArray[Any]  # floats, or datetime64 on a time axis
    y: Floats
    role: MarkRole = MarkRole.SERIES


@dataclass(frozen=True, eq=False)
class Band:
    label: str
    x: NDArray[Any]
    lower: Floats
    upper: Floats
    role: MarkRole = MarkRole.FORECAST


@dataclass(frozen=True, eq=False)
class Bars:
    label: str
    x: NDArray[Any]
    y: Floats
    role: MarkRole = MarkRole.SERIES
    width: float = 0.8  # in days on a time axis


@dataclass(frozen=True)
class Line:
    """A labelled line across the whole chart, at a `y` or else at an `x`."""

    label: str
    role: MarkRole
    y: float | None = None
    x: np.datetime64 | float | None = None
    colour: str = ""  # in place of its role's, such as the project's own for a trigger level


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of the x axis shaded behind the curves."""

    label: str
    starts: NDArray[Any]
    ends: NDArray[Any]
    role: MarkRole


Mark = Curve | Band | Bars | Line | Spans


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    marks: Sequence[Mark]
    time_axis: bool = False
    y_down: bool = False  # greater values are drawn lower: depth, or settlement shown as positive
    categories: Sequence[str] = ()  # names for x = 0, 1, 2 ...
    x_range: tuple[float, float] | None = None  # as `axis_values`, so that stacked charts share an axis


def since(chart: Chart, first: np.datetime64) -> Chart:
    """A chart over time, without what its curves show before `first`."""
    marks = []
    for mark in chart.marks:
        if isinstance(mark, Curve):
            is_kept = mark.x >= first
            mark = replace(mark, x=mark.x[is_kept], y=mark.y[is_kept])
        marks.append(mark)
    return replace(chart, marks=marks)


def extent(chart: Chart) -> tuple[Floats, Floats]:
    """Every x and every y that must be in view. Bars and level lines bring zero with them."""
    xs: list[Any] = [[]]
    ys: list[Any] = [[]]
    for mark in chart.marks:
        match mark:
            case Line(y=None):
                xs.append(axis_values([mark.x]))
            case Line():
                ys.append([mark.y, 0])
            case Band():
                xs.append(axis_values(mark.x))
                ys += [mark.lower, mark.upper]
            case Bars():
                xs.append(axis_values(mark.x))
                ys += [mark.y, [0]]
            case Curve():
                xs.append(axis_values(mark.x))
                ys.append(mark.y)
    x = np.concatenate(xs)
    y = np.concatenate(ys)
    return x[np.isfinite(x)], y[np.isfinite(y)]


def axis_values(x: Any) -> Floats:
    """Positions along an axis. Times become seconds since 1970, with no zone."""
    array = np.asarray(x)
    return array.astype("datetime64[s]").astype(float) if array.dtype.kind == "M" else array.astype(float)
