import re

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QTextBrowser

from settlement_gui.charts.chart import MarkRole
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from tests.sites import day, moment, point, site

THREE = {"DB1-1": [-1, -2, -3], "DB1-2": [-28, -29, -31], "DB1-10": [0, -0.5, -1]}


def roles(view):
    return {mark.role for mark in view.chart.marks}


def test_pits_and_points_are_added_edited_moved_and_removed_with_undo(user, tmp_path):
    user.will_choose(tmp_path / "new.pitproj")
    user.menu("new")
    assert "Drop your daily reports" in user.window.pages["overview"].hint.text()
    for name in ("North", "north", "South"):  # the second is refused, and its dialog stays open
        if not user.dialog:
            user.menu("add_pit")
        user.fill(**{"Name": name, "Design depth (m)": "12,5", "Soils, top down": "silt, 黏土"})
        user.enter()
    pits = list(user.session.site.pits.values())
    assert [pit.name for pit in pits] == ["North", "South"]
    assert pits[0].depth_m == 12.5
    assert pits[0].soils == ("silt", "clay")

    user.menu("add_point")
    user.fill(Name="DB1-1", Pit="North")
    user.enter()
    user.menu("edit")
    user.fill(Pit="South", **{"From the wall (m)": "five"})
    user.enter()
    assert "not clearly a number" in user.dialog.problem.text()
    user.fill(**{"From the wall (m)": "5"})
    user.enter()
    user.menu("remove")
    user.click("Remove")
    assert not user.session.site.points
    for action, pit_name in (("undo", "South"), ("undo", "North"), ("redo", "South")):
        user.menu(action)
        assert [key.pit for key in user.session.site.points_by_key] == [pit_name]


def test_a_form_keeps_what_was_stored_while_it_was_open(user):
    project = user.open(site(THREE))
    user.select("DB1-1")
    user.menu("edit")
    project.apply([Edit("Survey", [point("DB1-1", x_m=100, y_m=200)])])
    user.fill(Structure="School")
    user.enter()
    assert project.snapshot().points[point("DB1-1").id] == point(
        "DB1-1", x_m=100, y_m=200, structure="School"
    )


def test_several_points_are_given_a_structure_at_once(user):
    user.open(site(THREE))
    user.session.select(list(user.session.site.points)[:2])
    user.menu("edit")
    user.fill(Structure="School")
    user.enter()
    assert [edited.structure for edited in user.session.site.points.values()] == ["School", "School", ""]


def test_a_pit_takes_its_struts_depths_and_its_ground_level(user, tmp_path):
    user.will_choose(tmp_path / "new.pitproj")
    user.menu("new")
    user.menu("add_pit")
    depths = "Struts' depths, top down (m)"
    user.fill(**{"Name": "A", "Struts' design capacities, top down (kN)": "3000，4500", depths: "5, 1,5"})
    user.enter()
    assert "from the top down" in user.dialog.problem.text()
    user.fill(**{depths: "1,5 5", "Ground level (m)": "-0.4"})
    user.enter()
    made = user.session.site
    assert sorted((level.design_kn, level.depth_m) for level in made.strut_levels) == [(3000, 1.5), (4500, 5)]
    assert made.pit_named("A").ground_level_m == -0.4


def test_typing_and_pasting_the_days_readings(user):
    user.open(site(THREE, total=30))
    page = user.page("readings")
    assert [page.model.sheet.name(row) for row in range(3)] == ["DB1-1", "DB1-2", "DB1-10"]
    page.add_survey(moment(3))
    user.type_cell(page.grid, "-3.5")
    assert page.model.index(0, 4).data() == "-0.50"
    assert page.grid.currentIndex().row() == 1

    user.type_cell(page.grid, "-315")
    question = " ".join(label.text() for label in user.dialog.findChildren(QLabel))
    assert "from -31.00 on 2021-06-03 to -315.00 mm" in question
    user.click("Cancel")
    assert user.values("DB1-2") == THREE["DB1-2"]
    assert page.model.index(1, 3).data() == ""

    user.paste(page.grid, "DB1-10\tcovered\r\ndb1-2\t-31.5\r\n")
    assert user.values("DB1-2")[-1] == -31.5
    assert page.model.index(2, 3).data() == "Covered"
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
    page = user.page("readings")
    alerts = user.window.alerts
    page.grid.setCurrentIndex(page.model.index(1, 2))
    next(action for action in page.grid.actions() if action.text().startswith("Exclude")).trigger()
    user.fill(Reason="Staff not plumb")
    user.enter()
    eased = next(row for row, entry in enumerate(alerts.entries) if "waits to be closed" in entry.reason)
    user.click_row(alerts.list, alerts.list.model().index(eased))
    user.click("Close it")
    user.fill(**{"Your name": "engineer", "Reason": "Measured again"})
    user.click("Close the alert")
    assert user.alerts("measured") == [("DB1-2", "29.0 mm on 2 Jun 2021, 96% of the limit of 30 mm.")]
    user.menu("history")
    history = user.dialog.fields["table"].table.rows
    assert ("Closed", "engineer", "Measured again") in [tuple(row[-3:]) for row in history]


def test_a_red_alert_behind_other_windows_notifies_the_desktop(user, monkeypatch):
    notified = []
    monkeypatch.setattr(user.window, "isActiveWindow", lambda: False)
    monkeypatch.setattr(user.window.attention, "notify", notified.append)
    user.open(site(THREE, total=30))
    assert notified == ["DB1-2: 31.0 mm on 3 Jun 2021, 103% of the limit of 30 mm."]


def test_a_dated_control_value_keeps_the_earlier_one_and_its_history(user):
    user.open(site(THREE, total=30))
    user.menu("limits")
    user.dialog.view.selectRow(0)
    user.click("Edit…")
    user.dialog.fields["From"].layout().itemAt(0).widget().click()
    user.fill(Total="40", Source="Letter 12")
    user.enter()
    made = user.session.site
    assert made.limit(point("DB1-2").id, day(2)).total.below == 30
    assert made.limit(point("DB1-2").id, made.today).total.below == 40
    user.click("History…")
    assert len(user.dialog.fields["table"].table.rows) == 2


def test_the_point_page_overlays_hovers_and_copies(user, simulated):
    user.open(simulated)
    page = user.page("point")
    user.select("JGC3")
    page.shows_earlier.click()
    user.wait()
    assert {MarkRole.READING, MarkRole.ESTIMATE, MarkRole.FORECAST, MarkRole.REPLAYED_FORECAST} <= roles(
        page.history
    )
    assert {MarkRole.DIGGING, MarkRole.RAIN} <= roles(page.history)
    page.history.plot.scene().sigMouseMoved.emit(QPointF(300, 100))
    assert "Readings" in page.history.readout.text()
    page.history.copy()
    assert QApplication.clipboard().image().width() > 1500

    user.window.search.setText("dbc5-")
    tree = user.window.tree
    tree.setCurrentIndex(tree.model().index(0, 0, tree.model().index(0, 0)))
    user.wait()
    labels = [mark.label for mark in page.several.charts[0].marks if mark.role is MarkRole.SERIES]
    assert labels == [f"DBC5-{number}" for number in range(1, 6)]


def test_the_buildings_page_gives_a_category_that_follows_the_buildings_details(user, simulated):
    user.open(simulated)
    page = user.page("buildings")
    assert [row[1].endswith("forecast") for row in page.facades.table.rows] == [False, True] * 4
    assert "Forecast for" in page.verdict.text()
    assert "Assumed: Masonry, 10 m high" in page.note.text()
    assert {MarkRole.READING, MarkRole.FORECAST} <= roles(page.profile)
    user.click("Details…")
    user.fill(
        Construction="Frame", **{"Height, foundation to eaves (m)": "18", "Horizontal strain (%)": "0.2"}
    )
    user.enter()
    assert page.verdict.text().startswith("Damage category 3 Moderate")
    assert page.note.text().startswith("Frame, 18 m high")
    page.tabs.setCurrentIndex(1)
    measures = [row[0] for row in page.summary.table.rows]
    assert measures == ["Greatest settlement (mm)", "Differential settlement (mm)", "Tilt (mm/m)"]
    assert MarkRole.ESTIMATE in roles(page.settlement)


def test_the_buildings_page_follows_a_picked_point_and_ranks_every_building(user):
    series = {}
    for structure, middle_mm in (("Hall", -12), ("School", -30)):
        for number, moved_mm in enumerate((-5, middle_mm, -5)):
            stud = point(f"{structure}{number}", Item.BUILDING, structure=structure, x_m=10 * number, y_m=0)
            series[stud] = [moved_mm]
    user.open(site(series))
    page = user.page("buildings")
    user.select("School1")
    assert page.verdict.text().startswith("Damage category 3")
    user.select("Hall1")
    assert page.verdict.text().startswith("Damage category 1")
    assert page.tabs.isTabVisible(2)
    assert [row[0] for row in page.every_building.table.rows] == ["School", "Hall"]


def test_users_text_stays_plain_on_every_page(user):
    markup = "<b>A&B</b>"
    points = [point(name, Item.BUILDING, structure=markup) for name in (markup, "=1+1", "{0}")]
    user.open(site(dict.fromkeys(points, (-29, -30, -31)), total=30))
    user.session.select(list(user.session.site.points))
    for name in user.window.pages:
        user.page(name)
    formats = {label.textFormat() for label in user.window.findChildren(QLabel) if markup in label.text()}
    assert formats == {Qt.TextFormat.PlainText}
    user.page("overview").ranking.copy()
    assert "'=1+1\tA" in QApplication.clipboard().text()
    assert "\t-31.00\t" in QApplication.clipboard().text()


@pytest.mark.parametrize("user", [("en", "light"), ("zh_CN", "light")], indirect=True)
def test_the_guide_has_its_text_and_pictures(user):
    user.menu("guide")
    browser = user.dialog.findChild(QTextBrowser)
    assert len(browser.toPlainText()) > 1000
    pictures = re.findall(r"!\[.*?\]\((.+?)\)", browser.toMarkdown(), re.DOTALL)
    assert [browser.loadResource(0, name).isNull() for name in pictures] == [False] * 4
