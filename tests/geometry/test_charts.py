"""What the Point page's charts show, for every item."""

from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.charts.chart import Bars, Chart, Curve, Line, MarkRole
from settlement_gui.charts.chart_shapes import ChartShapes
from settlement_gui.charts.drawing import DrawingSheet, Strokes, Text
from settlement_gui.charts.levels import total_lines
from settlement_gui.charts.looks import looks_of
from settlement_gui.charts.points import history_chart, rate_chart
from settlement_gui.charts.review import MOST_POINTS
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings
from settlement_gui.workflows.monitor import Monitor
from tests.sites import moment, point, site

SHEET = DrawingSheet(600, 300, 12, lambda text: 7 * len(text))
DAYS = 20


def harm(item):
    """The way in which an item usually moves."""
    return -1 if item.is_settlement or item.is_limited_by_change else 1


@pytest.fixture(scope="module")
def every_item():
    """Each has moved 1 a day to 19, in the unit of its control value of 30, and is forecast."""
    ramp = np.arange(DAYS, dtype=float)
    series = {
        point(item.value, item): harm(item) * ramp / (1000 if item.is_limited_by_change else 1)
        for item in Item
    }
    made = site(series, total=30, rate=2)
    is_down_a_hole = np.isin(made.readings.point_id, [hole.id for hole in series if hole.item.is_by_depth])
    surveys = [
        Readings.of(hole.id, moment(days), np.array([0.5, 1]) * values[days], depth_m=np.array([2.0, 4.0]))
        for hole, values in series.items()
        if hole.item.is_by_depth
        for days in range(DAYS)
    ]
    made = replace(made, readings=Readings.joined([made.readings[~is_down_a_hole], *surveys]).in_order())
    monitor = Monitor()
    review = monitor.forecast(monitor.measure(made, made.today, lambda _share: None), lambda _share: None)
    return review.assessment.site, review.assessment.forecast.points


@pytest.mark.parametrize("item", Item)
def test_every_item_is_plotted_with_its_levels_and_its_forecast(every_item, item):
    made, forecasts = every_item
    plotted = point(item.value, item)
    marks = history_chart(made, plotted, forecasts[plotted.id]).marks
    curves = {mark.role: harm(item) * mark.y for mark in marks if isinstance(mark, Curve)}
    assert curves[MarkRole.READING][-1] == pytest.approx(19)
    assert 19 <= curves[MarkRole.FORECAST][-1] <= 27
    assert [harm(item) * mark.y for mark in marks if isinstance(mark, Line)] == pytest.approx([21, 25.5, 30])
    assert harm(item) * 2 in [mark.y for mark in rate_chart(made, plotted).marks if isinstance(mark, Line)]


def test_a_curve_falls_where_the_axes_say_and_breaks_at_a_gap():
    curve = Curve("", np.arange(5.0), np.array([0, 5, np.nan, 10, 10]))
    strokes = next(iter(ChartShapes(Chart("", "", "", [curve]), SHEET, (0, 4), (0, 10))))
    assert isinstance(strokes, Strokes)
    assert [run.tolist() for run in strokes.lines] == [[300j, 150 + 150j], [450, 600]]


@pytest.mark.parametrize("y", [-0.1, -5, -9.9])
def test_a_control_values_label_stays_on_the_chart(y):
    chart = Chart(
        "", "", "", [Line("Orange", MarkRole.WARNING, y=y + 0.05), Line("Red", MarkRole.LIMIT, y=y)]
    )
    texts = {
        shape.text: shape.place
        for shape in ChartShapes(chart, SHEET, (0, 1), (-10, 0))
        if isinstance(shape, Text)
    }
    assert 6 <= texts["Red"].imag <= SHEET.height - 6


def test_no_two_curves_of_a_full_review_plot_look_alike():
    curves = [Curve("", np.zeros(1), np.zeros(1)) for _number in range(MOST_POINTS)]
    assert len({look for _mark, look in looks_of(curves)}) == MOST_POINTS


def test_a_loggers_bars_are_thinned_without_losing_a_spike():
    rates = np.full(9000, -1.0)
    rates[4321] = -10
    chart = Chart("", "", "", [Bars("", np.arange(9000.0), rates)])
    (ring,) = next(iter(ChartShapes(chart, SHEET, (0, 9000), (-10, 0)))).rings
    assert len(ring) == 4 * SHEET.width
    assert ring.imag.max() == SHEET.height


def test_a_struts_limit_is_drawn_in_compression_though_a_gauge_has_strayed_into_tension():
    strut = point("Z1", Item.STRUT_FORCE)
    made = site({strut: [500, -2000]}, total=9000)
    lines = total_lines(made, strut, made.track(strut.id).value)
    assert [line.y for line in lines if line.role is MarkRole.LIMIT] == [9000]
