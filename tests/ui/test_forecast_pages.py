"""The Point, Works and Models pages, through the real window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox

from settlement_gui.charts.chart import Curve, Line, MarkRole
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.programme import Activity, Span, plan_names, programme_of
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.works import LogEntry, Stage
from settlement_gui.ui.pages import models
from settlement_gui.workflows.accuracy import accuracy
from settlement_gui.workflows.demo import store_site
from settlement_gui.workflows.research import Study
from tests.prediction.helpers import quiet_loop
from tests.prediction.test_works import NEXT_LIFT, PAST_LIFTS, dug_site
from tests.sites import PIT, day, moment, point, readings, site

LEFT = Qt.MouseButton.LeftButton


def marks(view, role):
    return [mark for mark in view.chart.marks if mark.role is role]


def open_with_spans(user, made):
    store_site(made, user.folder / "site.pitproj")
    user.window.files.open(user.folder / "site.pitproj")
    user.wait()


def show_tab(user, page, tab):
    page.tabs.setCurrentIndex(tab)
    user.wait()


def test_every_item_is_plotted_with_its_forecast_and_three_levels(user):
    points = [point(item.value, item) for item in Item]
    values = {own: (np.arange(12) / (1000 if own.item is Item.WATER_LEVEL else 1)) for own in points}
    parts = [readings(own, values[own]) for own in points]
    parts = [
        replace(part, depth_m=np.full(12, 5.0)) if own.item.is_by_depth else part
        for own, part in zip(points, parts, strict=True)
    ]
    user.open(site(values, total=20, readings=Readings.joined(parts).in_order()))
    page = user.page("point")
    for own in points:
        user.select(own.name)
        curve = next(mark for mark in marks(page.history, MarkRole.FORECAST) if isinstance(mark, Curve))
        levels = {abs(mark.y) for mark in page.history.chart.marks if isinstance(mark, Line) and mark.y}
        assert 11 <= curve.y[-1] <= 19, own.name
        assert levels == {14, 17, 20}, own.name
        assert f"{own.item.limit_unit} in 7 days" in page.figures.text()
        assert page.beside.isVisible() == own.item.is_by_depth


def test_an_inclinometer_shows_its_profile_ahead_and_the_depth_of_its_peak(user):
    hole = point("CX1", Item.WALL_DEFLECTION)
    rows = [
        (moment(days), depth_m, share * days)
        for days in range(20)
        for depth_m, share in ((2, 0.4), (8, 1.5), (14, 0.6))
    ]
    times, depths_m, values = zip(*rows, strict=True)
    user.open(
        site({hole: [0] * 20}, total=50, readings=Readings.of(hole.id, times, values, depth_m=depths_m))
    )
    page = user.page("point")
    assert "peak at 8 m" in page.figures.text()
    assert marks(page.beside, MarkRole.FORECAST)[0].x == pytest.approx([10.4, 39, 15.6], abs=1)


def test_points_of_different_items_are_shown_together(user):
    user.open(site({"P1": [-1, -2, -3], point("Z1", Item.STRUT_FORCE): [900, 950, 990]}))
    page = user.page("point")
    user.session.select(list(user.session.site.points))
    user.wait()
    assert [chart.y_label for chart in page.several.charts] == ["mm", "kN"]


def test_a_span_is_drawn_on_the_timeline_and_changes_the_forecast(user):
    open_with_spans(
        user, dug_site([*PAST_LIFTS, Span(PIT.id, Activity.ROOF_SLAB, day(90), day(91), planned=True)])
    )
    before = user.session.forecasts[point("P1").id].value[-1]
    timeline = user.page("works").programme.timeline
    bar = timeline.bar_of(Span(PIT.id, Activity.DIG, day(60), day(66)))
    user.qtbot.mousePress(timeline, LEFT, pos=QPoint(int(bar.left()) + 2, 5))
    user.qtbot.mouseMove(timeline, QPoint(int(bar.right()) - 2, 5))
    user.qtbot.mouseRelease(timeline, LEFT, pos=QPoint(int(bar.right()) - 2, 5))
    user.fill(**{"Depth reached (m)": "12", "Lift or strut level": "x"})
    user.enter()
    assert "whole number" in user.dialog.problem.text()
    user.fill(**{"Lift or strut level": "4", "Zone": "北侧"})
    user.enter()
    assert Span(PIT.id, Activity.DIG, day(60), day(66), 12, 4, "north", True) in programme_of(
        user.session.site, PIT.id
    )
    assert user.session.forecasts[point("P1").id].value[-1] < before - 3
    user.menu("undo")
    assert user.session.forecasts[point("P1").id].value[-1] == before


def test_a_named_plan_is_compared_at_the_end_of_a_stage_and_adopted(user):
    open_with_spans(user, dug_site([*PAST_LIFTS, NEXT_LIFT]))
    page = user.page("works")
    page.programme.commands["copy"].trigger()
    user.fill(Name="<b>Slow</b>")
    user.dialog.fields["Pace (%)"].setValue(50)
    user.enter()
    assert plan_names(user.session.site, PIT.id) == [page.programme.plan.value] == ["<b>Slow</b>"]

    show_tab(user, page, 1)
    assert "likely to pass their control value: 4 of 4" in page.ahead.headline.text()
    assert page.ahead.outcome.table.table.headings[3].startswith("<b>Slow</b>")
    assert marks(page.ahead.outcome.charts[0], MarkRole.SECOND_FORECAST)[-1].x[-1] == np.datetime64(day(79))

    show_tab(user, page, 0)
    page.programme.commands["adopt"].trigger()
    user.wait()
    assert programme_of(user.session.site, PIT.id)[-1].end == day(79)


def test_spans_are_proposed_from_the_reports_and_only_those_ticked_are_added(user):
    notes = ["第一层土方开挖", "第一层土方开挖", "第一道支撑施工"]
    log = [LogEntry(PIT.id, day(number), note=note) for number, note in enumerate(notes)]
    user.open(site({"P1": [0, -1, -2]}, log={PIT.id: log}))
    user.page("works").programme.commands["propose"].trigger()
    user.wait()
    user.dialog.findChildren(QCheckBox)[1].setChecked(False)
    user.enter()
    assert programme_of(user.session.site, PIT.id) == [Span(PIT.id, Activity.DIG, day(0), day(1), level=1)]


def test_the_daily_log_takes_typed_and_pasted_values(user):
    user.open(site({"P1": [0, -1, -2]}))
    page = user.page("works")
    show_tab(user, page, 2)
    grid = page.log.grid
    grid.setCurrentIndex(page.log.model.index((day(2) - page.log.model.first).days, 2))
    user.paste(grid, "3.5\tongoing\n4\tfinished")
    rows = [
        (row.excavation_depth_m, row.brace_installation, row.planned) for row in user.session.site.log[PIT.id]
    ]
    assert rows == [(3.5, Stage.ONGOING, False), (4, Stage.FINISHED, True)]


def test_the_models_page_scores_every_item_and_the_chances(user):
    gauge = point("Z1", Item.STRUT_FORCE)
    user.open(site(quiet_loop(4, 45, 0.8) | {gauge: 900 + 5 * np.sin(np.arange(45))}, total=28))
    page = user.page("models")
    assert page.sentence.text().startswith("Replayed here")
    assert [row[0] for row in page.by_item.table.table.rows] == ["Ground settlement (mm)", "Strut force (kN)"]
    assert "Brier score" in page.chances.summary.text()


def test_the_models_page_is_replayed_again_only_when_its_scores_could_change(user, monkeypatch):
    user.open(site(quiet_loop(2, 12), total=28))
    user.page("models")
    replays = []
    monkeypatch.setattr(models, "accuracy", lambda *given: replays.append(given) or accuracy(*given))
    user.session.edit(Edit("Rename", [Setting("title", "Another")]))
    user.wait()
    assert not replays
    user.session.edit(Edit("Dig", [Span(PIT.id, Activity.DIG, day(1), day(4), 3.0)]))
    user.wait()
    assert len(replays) == 1


def test_research_plots_the_network_beside_the_default_and_fills_a_gap(user):
    ground = -0.5 * np.arange(40)
    user.open(site({"G1": ground, point("J1", Item.BUILDING): [*(0.6 * ground[:37]), None, None, None]}))
    user.select("J1")
    page = user.page("models")
    show_tab(user, page, 3)
    research = page.research
    user.click("Run")
    assert [mark.label for mark in marks(research.outcome.charts[0], MarkRole.SECOND_FORECAST)] == [
        "",
        "Neural network",
    ]

    research.study.setCurrentIndex(Study.FILL_GAP.rank)
    user.click("Run")
    assert [row[1] for row in research.outcome.table.table.rows] == pytest.approx(
        [-11.1, -11.4, -11.7], abs=0.8
    )
    research.fills_gaps.click()
    user.wait()
    assert marks(user.page("point").history, MarkRole.ESTIMATE)[-1].label == "BP-SVM estimate"
    assert len(user.values("J1")) == 37
