"""The plan, the section and the review plot, worked with the mouse and the keys."""

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QApplication

from settlement_gui.charts.chart import Curve
from settlement_gui.charts.drawing import Text
from settlement_gui.charts.plan_figures import UNJUDGED
from settlement_gui.charts.review import report_plots
from settlement_gui.charts.site_plan import Layer
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.outline import outline_of, place_of
from settlement_gui.geometry.layout import OutlineSource
from tests.geometry.pits import CORNERS, ORIGIN, dxf, surveyed_site
from tests.sites import PIT, day, point, site

LEFT = Qt.MouseButton.LeftButton
UNSURVEYED = {"DB1-1": [-1, -2], "DB1-2": [-3, -4]}


def opened(user, made, tab=0):
    user.open(made)
    page = user.page("drawings")
    user.qtbot.mouseClick(page.tabs, LEFT, pos=page.tabs.tabRect(tab).center())
    user.wait()
    return page


def pixel(view, place):
    at = view.frame.to_sheet(place)
    return QPoint(round(at.real), round(at.imag))


def click(user, view, *places):
    for place in places:
        user.qtbot.mouseClick(view, LEFT, pos=pixel(view, place))
        user.wait()


def drag(user, view, start, end):
    user.qtbot.mousePress(view, LEFT, pos=start)
    user.qtbot.mouseMove(view, end)
    user.qtbot.mouseRelease(view, LEFT, pos=end)
    user.wait()


def press(user, widget, key):
    user.qtbot.keyClick(widget, key)
    user.wait()


def set_out(user, plan, name):
    plan.editor.actions[name].trigger()
    user.wait()


def texts(view):
    return [shape.text for shape in view.drawing.shapes(view.sheet()) if isinstance(shape, Text)]


def test_the_plan_paints_an_alarm_and_contours_where_they_belong(user):
    plan = opened(user, surveyed_site()).plan
    view = plan.view
    assert "DB2-2  -38.0" in texts(view)
    plan.layers[Layer.NAMES].trigger()
    user.wait()
    image = view.grab().toImage()
    red = user.session.site.settings.colour_of(State.RED)
    assert image.pixelColor(pixel(view, ORIGIN + 40 - 7j)) == QColor(red)
    deep, shallow, bare = (
        image.pixelColor(pixel(view, ORIGIN + place)) for place in (38 - 10j, 23 - 13j, 85 - 12j)
    )
    assert deep.lightness() < shallow.lightness() < bare.lightness()


def test_panning_zooming_selecting_and_opening(user):
    view = opened(user, surveyed_site()).plan.view
    place = ORIGIN + 20 - 7j
    start = pixel(view, place)
    drag(user, view, QPoint(50, 50), QPoint(90, 20))
    assert pixel(view, place) == start + QPoint(40, -30)
    scale = view.frame.scale
    press(user, view, Qt.Key.Key_Minus)
    assert view.frame.scale == pytest.approx(0.8 * scale)
    click(user, view, place)
    assert user.session.selected == [point("DB1-2").id]
    user.qtbot.mouseDClick(view, LEFT, pos=pixel(view, place))
    assert user.window.pages["point"].isVisible()


def test_a_proposed_outline_is_adjusted_saved_and_undone(user):
    plan = opened(user, surveyed_site()).plan
    assert plan.view.plan.layout.pits[0].source is OutlineSource.PROPOSED
    assert outline_of(user.session.site, PIT.id) is None
    set_out(user, plan, "propose")
    drag(user, plan.view, pixel(plan.view, ORIGIN + 100), pixel(plan.view, ORIGIN + 110))
    press(user, plan.view, Qt.Key.Key_Return)
    assert outline_of(user.session.site, PIT.id).corners[1] - ORIGIN == pytest.approx(110, abs=0.3)
    assert plan.view.plan.layout.pits[0].source is OutlineSource.STORED
    user.menu("undo")
    assert outline_of(user.session.site, PIT.id) is None


def test_an_outline_that_crosses_itself_is_not_saved_until_it_is_mended(user):
    plan = opened(user, surveyed_site()).plan
    set_out(user, plan, "draw")
    click(user, plan.view, *(ORIGIN + np.array([0, 60, 60j, 60 + 60j])))
    press(user, plan.view, Qt.Key.Key_Return)
    assert "must not cross" in plan.editor.advice.text()
    press(user, plan.view, Qt.Key.Key_Backspace)
    user.click("Done")
    assert len(outline_of(user.session.site, PIT.id).corners) == 3


def test_a_dxf_gives_the_outline_the_points_and_so_their_distances(user, tmp_path):
    plan = opened(user, site(UNSURVEYED)).plan
    user.page("overview")
    user.drop(dxf(tmp_path / "site.dxf", [("DB1-1", ORIGIN + 30 - 2j), ("DB1-2", ORIGIN + 30 - 9j)]))
    assert plan.view.frame.scale > 1  # though the drawing is on a national grid, and the points are not
    set_out(user, plan, "pick")
    click(user, plan.view, ORIGIN + 50j)
    press(user, plan.view, Qt.Key.Key_Return)
    assert set(outline_of(user.session.site, PIT.id).corners) == set(CORNERS)
    set_out(user, plan, "labels")
    user.enter()
    page = user.page("drawings")
    page.tabs.setCurrentIndex(1)
    user.wait()
    assert [distance_m for distance_m, _gauge in page.section.view.drawing.cut.trough] == pytest.approx(
        [2, 9]
    )


def test_a_damaged_dxf_changes_nothing(user, tmp_path):
    plan = opened(user, site(UNSURVEYED)).plan
    user.will_choose(tmp_path / "site.dxf").write_text("0\nSECTION\n")
    set_out(user, plan, "drawing")
    assert "site.dxf is damaged" in user.notices["error"]
    assert plan.view.plan.backdrop is None


def test_a_picture_is_scaled_by_two_points_before_points_are_placed_on_it(user, tmp_path):
    plan = opened(user, site(UNSURVEYED)).plan
    picture = QImage(400, 200, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.black)
    picture.save(str(user.will_choose(tmp_path / "site.png")))
    set_out(user, plan, "drawing")
    press(user, plan.view, Qt.Key.Key_Escape)
    set_out(user, plan, "place")
    assert "Scale the drawing" in user.notices["error"]

    set_out(user, plan, "scale")
    click(user, plan.view, *plan.view.plan.backdrop.underlay.to_site(np.array([100 + 100j, 300 + 100j])))
    fields = [
        f"{which} point, {axis}"
        for which in ("First", "Second")
        for axis in ("Easting, x (m)", "Northing, y (m)")
    ]
    user.fill(**dict(zip(fields, ("10", "0", "10", "100"), strict=True)))
    user.enter()
    assert plan.view.plan.backdrop.underlay.to_site(200 + 100j) == pytest.approx(10 + 50j, abs=0.5)
    user.qtbot.waitUntil(
        lambda: plan.view.grab().toImage().pixelColor(pixel(plan.view, 100j)).lightness() < 150
    )

    user.select("DB1-2")
    set_out(user, plan, "place")
    click(user, plan.view, 20 + 60j)
    assert place_of(user.session.site.points[point("DB1-2").id]) == pytest.approx(20 + 60j, abs=0.5)


def test_arranging_a_schematic_plan_gives_no_coordinates(user):
    plan = opened(user, site(UNSURVEYED)).plan
    view = plan.view
    set_out(user, plan, "arrange")
    start = pixel(view, view.plan.layout.places[1])
    drag(user, view, start, start + QPoint(40, 20))
    assert pixel(view, view.plan.layout.places[1]) == start + QPoint(40, 20)
    assert user.session.site.points[point("DB1-2").id].x_m is None


def test_the_slider_shows_a_day_at_once_and_then_takes_the_window_there(user):
    plan = opened(user, surveyed_site()).plan
    row = plan.view.plan.layout.rows[point("DB2-2").id]
    user.qtbot.keyClick(plan.time.slider, Qt.Key.Key_PageDown)
    figures = plan.view.plan.figures
    assert figures.day == day(12)
    assert figures.values[row] == pytest.approx(-24)
    assert figures.marks[row] == State.YELLOW.rank
    assert set(figures.marks.tolist()) == {State.YELLOW.rank, UNJUDGED}
    user.qtbot.waitUntil(lambda: user.session.as_of == day(12))
    user.wait()
    assert State.NORMAL.rank in plan.view.plan.figures.marks


def test_playing_runs_to_the_last_day_and_returns_to_the_present(user):
    plan = opened(user, site(UNSURVEYED)).plan
    user.qtbot.mouseClick(plan.time.play, LEFT)
    assert plan.view.plan.figures.day == day(0)
    user.qtbot.waitUntil(lambda: not plan.time.is_moving)
    user.wait()
    assert user.session.as_of is None
    assert plan.view.plan.figures.day == day(1)


def test_the_forecast_plan_says_so_and_has_settled_further(user):
    plan = opened(user, surveyed_site()).plan
    press(user, plan.when, Qt.Key.Key_Down)
    assert f"Forecast for {day(26)}" in plan.view.plan.title
    assert plan.view.plan.figures.values[plan.view.plan.layout.rows[point("DB2-2").id]] < -42


def test_the_plan_is_saved_in_each_format_and_copied(user, tmp_path):
    view = opened(user, surveyed_site()).plan.view
    for suffix in ("pdf", "svg", "png"):
        user.will_choose(tmp_path / f"plan.{suffix}")
        view.save()
        user.wait()
    assert "DB2-2" in PdfReader(tmp_path / "plan.pdf").pages[0].extract_text()
    assert "DB2-2" in (tmp_path / "plan.svg").read_text(encoding="utf-8")
    view.copy()
    assert QApplication.clipboard().image().size() == QImage(tmp_path / "plan.png").size()


def test_the_section_opens_at_the_worst_row_and_follows_the_selection(user):
    section = opened(user, surveyed_site(), tab=1).section
    written = " | ".join(texts(section.view))
    for fact in (
        "Dug to 9.5 m",
        "Z1  1500",
        "CX1  30.0",
        "at 8 m",
        "SW1  -1.50",
        "-38.0",
        "(-5",
        "| 30 mm",
    ):
        assert fact in written
    user.select("DB3-1")
    assert section.section.currentText() == "DB3"
    user.session.replay(day(18))
    user.wait()
    assert "Dug to 9.0 m" in texts(section.view)


def test_a_review_plot_of_several_items_is_kept_for_reports(user):
    review = opened(user, surveyed_site(), tab=2).review
    user.click("Points…")
    listing = user.dialog.fields["points"]
    for name in ("Z1", "SW1"):
        user.dialog.fields["search"].setText(name)
        listing.setCurrentItem(
            next(listing.item(row) for row in range(listing.count()) if not listing.isRowHidden(row))
        )
        user.qtbot.keyClick(listing, Qt.Key.Key_Space)
    user.enter()
    assert [chart.title for chart in review.charts.charts] == [
        "Ground settlement",
        "Strut force",
        "Water level, change",
        "Dig level",
    ]
    review.charts.views[0].plot.show_x([1.623e9, 1.624e9])
    assert review.charts.views[3].plot.box.viewRange()[0] == [1.623e9, 1.624e9]
    user.click("Keep…")
    user.fill(Name="South wall")
    user.enter()
    user.select("DB3-1")
    assert len(review.charts.charts) == 4
    ((name, charts),) = report_plots(user.session.site, {})
    assert name == "South wall"
    assert charts[-1].marks[0].y[-1] == 9.5


def test_every_item_is_on_the_plan_and_in_the_review_plot(user):
    points = [point(item.value, item) for item in Item]
    page = opened(user, site(dict.fromkeys(points, (1, 2))))
    assert page.plan.view.plan.is_shown.sum() == len(Item)
    user.session.select([member.id for member in points])
    page.tabs.setCurrentIndex(2)
    curves = [mark for chart in page.review.charts.charts for mark in chart.marks if isinstance(mark, Curve)]
    assert {curve.label.split(" · ")[0] for curve in curves} - {""} == {item.value for item in Item}


@pytest.mark.parametrize("user", [("zh_CN", "light")], indirect=True)
def test_a_time_axis_has_its_dates_in_chinese(user):
    axis = opened(user, surveyed_site(), tab=2).review.charts.views[-1].plot.x_axis
    image = QImage(10, 10, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        _spine, _ticks, labels = axis.generateDrawSpecs(painter)
    assert len([text for _box, _flags, text in labels if "月" in text]) >= 3
