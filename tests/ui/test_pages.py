import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QTextBrowser

from settlement_gui.charts.chart import Role
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.works import Stage
from tests.sites import PIT, day, moment, point, readings, site

THREE = {"DB1-1": [-1, -2, -3], "DB1-2": [-28, -29, -31], "DB1-10": [0, -0.5, -1]}


def test_pits_and_points_are_added_edited_moved_and_removed_with_undo(user, tmp_path):
    user.will_choose(tmp_path / "new.pitproj")
    user.menu("new")
    assert "Drop your daily reports" in user.window.pages["overview"].hint.text()
    for name in ("North", "north", "South"):
        user.dialog or user.menu("add_pit")
        user.fill(**{"Name": name, "Design depth (m)": "12,5", "Soils, top down": "silt, 黏土"})
        user.enter()
    user.menu("add_point")
    user.fill(Name="DB1-1", Pit="North")
    user.enter()
    user.menu("edit")
    user.fill(Pit="South", **{"From the wall (m)": "five"})
    user.enter()
    assert "not clearly a number" in user.dialog.problem.text()
    user.fill(**{"From the wall (m)": "5"})
    user.enter()

    def places():
        return [user.session.site.key_of(each).pit for each in user.session.site.points]

    assert [(pit.name, pit.depth_m, pit.soils) for pit in user.session.site.pits.values()] == [
        (name, 12.5, ("silt", "clay")) for name in ("North", "South")
    ]
    user.menu("remove")
    user.click("Remove")
    seen = [places()]
    for action in ("undo", "undo", "redo"):
        user.menu(action)
        seen.append(places())
    assert seen == [[], ["South"], ["North"], ["South"]]


def test_typing_and_pasting_the_days_readings(user):
    user.open(site(THREE, total=30))
    page = user.page("readings")
    assert [page.model.sheet.name(row) for row in range(3)] == ["DB1-1", "DB1-2", "DB1-10"]
    page.add_survey(moment(3))
    user.type_cell(page.grid, "-3.5")
    assert (page.model.index(0, 4).data(), page.grid.currentIndex().row()) == ("-0.50", 1)
    user.type_cell(page.grid, "-315")
    assert "from -31.00 on 2021-06-03 to -315.00 mm" in " ".join(
        each.text() for each in user.dialog.findChildren(QLabel)
    )
    user.click("Cancel")
    assert (user.values("DB1-2"), page.model.index(1, 3).data()) == (THREE["DB1-2"], "")
    user.paste(page.grid, "DB1-10\tcovered\r\ndb1-2\t-31.5\r\n")
    assert (user.values("DB1-2")[-1], page.model.index(2, 3).data()) == (-31.5, "Covered")
    user.paste(page.grid, "-1\n-2\n-3\n")
    assert "do not fit" in user.notices["error"]

    page.grid.setCurrentIndex(page.model.index(0, 3))
    user.type_cell(page.grid, "-3.6")
    page.grid.setCurrentIndex(page.model.index(0, 3))
    user.wait()
    assert [row[:3] for row in page.revisions.table.rows] == [
        (-3.6, "Read", "Entered by hand"),
        (-3.5, "Read", "Entered by hand"),
    ]


def test_a_refresh_does_not_wipe_the_cell_being_typed(user, qtbot):
    user.open(site(THREE))
    grid = user.page("readings").grid
    grid.edit(grid.currentIndex())
    editor = grid.indexWidget(grid.currentIndex())
    qtbot.keyClicks(editor, "-3.2")
    user.menu("forecast")
    assert editor.text() == "-3.2"


def test_a_corrected_reading_eases_its_alarm_which_is_then_closed_with_a_name(user):
    user.open(site(THREE, total=30))
    page, alerts = user.page("readings"), user.window.alerts
    page.grid.setCurrentIndex(page.model.index(1, 2))
    next(action for action in page.grid.actions() if action.text().startswith("Exclude")).trigger()
    user.fill(Reason="Staff not plumb")
    user.enter()
    assert "waits to be closed" in user.alerts("measured")[0][1]
    user.click_row(alerts.list, alerts.list.model().index(1))
    user.click("Close it")
    user.fill(**{"Your name": "engineer", "Reason": "Measured again"})
    user.click("Close the alert")
    assert user.alerts("measured") == [("DB1-2", "29.0 mm on 2 Jun 2021, 96% of the limit of 30 mm.")]
    user.menu("history")
    assert ("Closed", "engineer", "Measured again") in [
        row[-3:] for row in user.dialog.fields["table"].table.rows
    ]


def test_a_red_alert_behind_other_windows_notifies_the_desktop(user, monkeypatch):
    notified = []
    monkeypatch.setattr(user.window, "isActiveWindow", lambda: False)
    monkeypatch.setattr(user.window.attention, "notify", notified.append)
    user.open(site(THREE, total=30))
    assert notified == ["1 new red alert. DB1-2: 31.0 mm on 3 Jun 2021, 103% of the limit of 30 mm."]


def test_a_dated_control_value_keeps_the_earlier_one_and_its_history(user):
    user.open(site(THREE, total=30))
    user.menu("limits")
    user.dialog.view.selectRow(0)
    user.click("Edit…")
    user.dialog.fields["From"].layout().itemAt(0).widget().click()
    user.fill(Total="40", Source="Letter 12")
    user.enter()
    assert [
        user.session.site.limit(point("DB1-2").id, when).total.below
        for when in (day(2), user.session.site.today)
    ] == [30, 40]
    user.click("History…")
    assert len(user.dialog.fields["table"].table.rows) == 2


def test_the_point_page_overlays_hovers_and_copies(user, simulated):
    user.open(simulated)
    page = user.page("point")
    user.select("JGC3")
    page.shows_earlier.click()
    user.wait()
    roles = {mark.role for mark in page.history.chart.marks}
    assert {
        Role.READING,
        Role.ESTIMATE,
        Role.FORECAST,
        Role.REPLAYED_FORECAST,
        Role.DIGGING,
        Role.RAIN,
    } <= roles
    page.history.plot.scene().sigMouseMoved.emit(QPointF(300, 100))
    assert "Readings" in page.history.readout.text()
    page.history.copy()
    assert QApplication.clipboard().image().width() == 1890
    user.window.search.setText("dbc5-")
    user.window.tree.setCurrentIndex(
        user.window.tree.model().index(0, 0, user.window.tree.model().index(0, 0))
    )
    assert [mark.label for mark in page.history.chart.marks if mark.role is Role.SERIES] == [
        f"DBC5-{n}" for n in range(1, 6)
    ]


def test_the_buildings_page_gives_a_category_that_follows_the_buildings_details(user, simulated):
    user.open(simulated)
    page = user.page("buildings")
    assert len(page.facades.table.rows) == 4
    assert "Forecast for" in page.verdict.text()
    assert "Assumed: Masonry, 10 m high" in page.note.text()
    assert {Role.READING, Role.FORECAST} <= {mark.role for mark in page.profile.chart.marks}
    user.click("Details…")
    user.fill(
        **{"Height, foundation to eaves (m)": "18", "Construction": "Frame", "Horizontal strain (%)": "0.2"}
    )
    user.enter()
    assert page.verdict.text().startswith("Damage category 3 Moderate")
    assert page.note.text().startswith("Frame, 18 m high")
    page.tabs.setCurrentIndex(1)
    measures = [row[0] for row in page.summary.table.rows]
    assert measures == ["Greatest settlement (mm)", "Differential settlement (mm)", "Tilt (mm/m)"]
    assert Role.ESTIMATE in {mark.role for mark in page.settlement.chart.marks}


def test_users_text_stays_plain_on_every_page(user):
    names = "<b>A&B</b>", "=1+1", "{0}"
    user.open(
        site({point(name, Item.BUILDING, structure=names[0]): [-29, -30, -31] for name in names}, total=30)
    )
    user.session.select(list(user.session.site.points))
    for name in user.window.pages:
        user.page(name)
    labels = user.window.findChildren(QLabel)
    assert any(names[0] in each.text() for each in labels)
    assert all(each.textFormat() is Qt.TextFormat.PlainText for each in labels if names[0] in each.text())
    user.page("overview").ranking.copy()
    assert "'=1+1\tA" in QApplication.clipboard().text() and "\t-31.00\t" in QApplication.clipboard().text()


@pytest.mark.parametrize("user", [("zh_CN", "dark"), ("en", "light")], indirect=True)
def test_every_dialog_opens_and_fits_a_small_screen_at_150_percent(user, simulated):
    user.open(simulated)
    user.window.resize(910, 470)
    for name in (
        *user.window.pages,
        "add_pit",
        "add_point",
        "limits",
        "settings",
        "preferences",
        "report",
        "history",
        "restore",
        "about",
        "guide",
    ):
        user.menu(name)
        shown = user.dialog or user.window
        assert shown.width() <= 910 and shown.height() <= 480, name
        if name == "guide":
            browser = shown.findChild(QTextBrowser)
            assert len(browser.toPlainText()) > 1000 and "![" in browser.toMarkdown()
        if user.dialog:
            user.dialog.reject()
