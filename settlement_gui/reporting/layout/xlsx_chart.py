"""Charts as Excel's own, which stay editable when pasted into Word."""

from functools import cached_property
from typing import Any

import numpy as np

from settlement_gui.charts.chart import Chart, Curve, Line, MarkRole, axis_values
from settlement_gui.charts.looks import Look, looks_of
from settlement_gui.charts.ticks import DAY_S
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.reporting.layout.plain_xlsx import writable

_SERIAL_OF_1970 = 25569
_LABEL_ROW = 2
_MOST_VALUES = 20_000  # of one chart; beyond that a picture opens faster
_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "round_dot"}
_SMALL_TYPE = {"size": 8, "bold": False}
_GRID = {"visible": True, "line": {"color": "#e1e5eb"}}


def can_be_native(chart: Chart) -> bool:
    return 0 < sum(len(mark.x) for mark in chart.marks if isinstance(mark, Curve)) <= _MOST_VALUES


class ChartSheet:
    """The last sheet of a workbook, which holds the figures behind its charts."""

    def __init__(self, workbook: Any, name: str) -> None:
        self._workbook = workbook
        self._name = name
        self._column = 0
        self._date_style = workbook.add_format({"num_format": "yyyy-mm-dd"})

    @cached_property
    def _sheet(self) -> Any:
        sheet = self._workbook.add_worksheet(self._name)
        sheet.write_string(0, 0, self._name)
        sheet.write_string(1, 0, _("Not a table of readings"))
        sheet.set_default_row(15)
        sheet.print_area(0, 0, 1, 3)
        return sheet

    def native(self, chart: Chart) -> Any:
        drawn = self._workbook.add_chart({"type": "scatter", "subtype": "straight"})
        curves = [mark for mark in chart.marks if isinstance(mark, Curve) and len(mark.x)]
        xs = np.concatenate([_positions(chart, curve.x) for curve in curves])
        ys = np.concatenate([curve.y for curve in curves])
        x_ends = np.array([xs.min(), xs.max()])
        y_ends = np.array([np.nanmin(ys), np.nanmax(ys)])
        labels: list[str] = []
        for mark, look in looks_of(chart.marks):
            match mark:
                case Curve() if len(mark.x):
                    x = _positions(chart, mark.x)
                    y = mark.y
                case Line(y=None):
                    x = _positions(chart, [mark.x] * 2)
                    y = y_ends
                case Line():
                    x = x_ends
                    y = np.full(2, mark.y)
                case _:
                    continue
            labels.append(mark.label)
            is_forecast = mark.role is MarkRole.SERIES_FORECAST
            name = _("Forecast") if is_forecast else mark.label or "—"
            drawn.add_series(self._series(chart, name, x, y) | _appearance(look))
        unlabelled = [place for place, label in enumerate(labels) if not label]
        drawn.set_legend({"position": "bottom", "font": _SMALL_TYPE, "delete_series": unlabelled})
        drawn.set_title({"none": True})
        x_axis = _axis(chart.x_label) | {"label_position": "high" if chart.y_down else "low"}
        if chart.time_axis:
            x_axis |= {"num_format": "yy-mm-dd", "min": np.floor(x_ends[0]), "max": np.floor(x_ends[1]) + 1}
        drawn.set_x_axis(x_axis)
        drawn.set_y_axis(_axis(chart.y_label) | {"reverse": chart.y_down, "label_position": "low"})
        return drawn

    def _series(self, chart: Chart, name: str, x: Floats, y: Floats) -> dict[str, Any]:
        column = self._column
        self._column += 2
        is_known = np.isfinite(y)
        first = _LABEL_ROW + 1
        last = _LABEL_ROW + max(int(is_known.sum()), 1)
        self._sheet.set_column(column, column + 1, 11)
        self._sheet.write_string(_LABEL_ROW, column + 1, writable(name))
        self._sheet.write_column(
            first, column, x[is_known].tolist(), self._date_style if chart.time_axis else None
        )
        self._sheet.write_column(first, column + 1, y[is_known].round(3).tolist())
        return {
            "name": [self._name, _LABEL_ROW, column + 1],
            "categories": [self._name, first, column, last, column],
            "values": [self._name, first, column + 1, last, column + 1],
        }


def _positions(chart: Chart, x: Any) -> Floats:
    return axis_values(x) / DAY_S + _SERIAL_OF_1970 if chart.time_axis else axis_values(x)


def _axis(label: str) -> dict[str, Any]:
    return {
        "name": writable(label),
        "name_font": _SMALL_TYPE,
        "num_font": _SMALL_TYPE,
        "major_gridlines": _GRID,
    }


def _appearance(look: Look) -> dict[str, Any]:
    if look.line == "none":
        return {"line": {"none": True}, "marker": {"type": "x", "size": 4, "border": {"color": look.colour}}}
    return {"line": {"color": look.colour, "width": 1.25, "dash_type": _DASHES[look.line]}}
