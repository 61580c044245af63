"""What the window must not leave an engineer to misread."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from settlement_gui.charts.ticks import date_ticks
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import use_language
from settlement_gui.importing.words.roles import Role
from tests.sites import day, moment, point, site, stored, workbook

SETTLING = {"DB1-1": -0.1 * np.arange(30), "DB1-2": -0.95 * np.arange(30)}


def ranked(user, heading):
    table = user.window.pages["overview"].ranking.table
    column = [text.replace("\n", " ") for text in table.headings].index(heading)
    return [table.text(row[column], column) for row in table.rows]


def test_old_records_can_be_seen_as_they_stood_on_their_last_day(user):
    user.open(site(SETTLING, total=30))
    assert user.session.assessment.counts[State.CANNOT_ASSESS] == 1
    user.click("Show the site as it stood then")
    assert user.session.as_of == day(29)
    assert user.session.assessment.counts[State.NORMAL] == 1
    assert ranked(user, "Chance (%)") == ["99", "<1"]
    assert ranked(user, "Reaches limit") == [str(day(32)), ""]
    user.menu("later")
    assert user.session.as_of is None


def test_with_no_current_forecast_the_count_is_not_zero(user):
    user.open(site({"DB1-1": [-1]}, total=30))
    assert user.window.pages["overview"].counts.forecast.text().startswith("?")


def test_the_table_shows_the_reading_that_the_alert_goes_by(user):
    user.open(site({"DB1-1": {0: -20, 1.25: -31, 1.75: -29}}, total=30))
    assert ranked(user, "Total") == ["-31.00"]
    assert ranked(user, "Of limit (%)") == ["103"]


def test_the_banner_leads_with_what_holds_now(user):
    user.open(site({"DB1-1": [-1, -40, -2], "DB1-2": [-28, -29, -31]}, total=30))
    assert user.notices["alarm"].startswith("Red: 1 not acknowledged. DB1-2: 31.0 mm")


def test_an_eased_alarm_is_worded_in_the_language_of_the_window(user):
    user.open(site({"DB1-1": [-1, -40, -2]}, total=30))
    try:
        use_language("zh_CN")
        user.session.reassess()
        user.wait()
        assert "2021年6月2日" in user.session.register.open[0].alert.reason
    finally:
        use_language("en")


def test_one_projects_filters_do_not_hide_the_next_ones_points(user, tmp_path):
    user.open(site(SETTLING, total=30))
    user.window.pages["overview"].counts.of_state[State.RED].click()
    user.window.files.open(stored(site(SETTLING, total=30), tmp_path / "next.pitproj").path)
    user.wait()
    assert ranked(user, "Point") == ["DB1-2", "DB1-1"]


def test_the_item_filter(user):
    user.open(site({"DB1-1": [-1], point("W1", Item.WALL_TOP_HORIZONTAL): [1]}))
    user.window.pages["overview"].item.setCurrentText(Item.GROUND.short_label)
    user.wait()
    assert ranked(user, "Point") == ["DB1-1"]


def test_the_cursor_returns_to_an_entry_that_was_taken_back(user):
    user.open(site({"DB1-1": [-13, -13.5], "DB1-2": [-1, -2]}))
    page = user.page("readings")
    page.add_survey(moment(2))
    user.type_cell(page.grid, "13.6")
    assert "Is the sign right?" in " ".join(shown.text() for shown in user.dialog.findChildren(QLabel))
    user.click("Cancel")
    assert page.grid.currentIndex().row() == 0
    assert user.values("DB1-1") == [-13, -13.5]


def test_readings_past_their_limit_are_tinted(user):
    user.open(site({"DB1-1": [-1, -31]}, total=30))
    model = user.page("readings").model
    tints = [model.index(0, column).data(Qt.ItemDataRole.BackgroundRole) for column in (0, 1)]
    assert tints[0] is None
    assert tints[1].red() > 2 * tints[1].green()


def reports(folder, *totals):
    rows = [["Ground settlement"], ["Point", "Drop (mm)", "Total (mm)"]]
    return [
        workbook(folder / f"{day(days)}.xlsx", [*rows, ["A1", 2 * total, total], ["A2", total, total / 2]])
        for days, total in enumerate(totals)
    ]


def test_a_correction_reaches_every_report_of_the_form_and_enter_still_imports(user, tmp_path):
    user.drop(*reports(tmp_path, -2, -3))
    preview = user.dialog
    assert [
        preview.corrections.sign.itemText(place) for place in range(1, preview.corrections.sign.count())
    ] == [
        "negative is down",
        "positive is down",
    ]
    preview.corrections.sign.setCurrentText("positive is down")
    preview.corrections.sign.activated.emit(preview.corrections.sign.currentIndex())
    user.wait()
    user.click_row(preview.files, preview.files.model().index(1, 0))
    user.enter()
    assert user.values("A1") == [2, 3]


def test_marking_one_column_keeps_the_names_and_the_rows_above_the_click(user, tmp_path):
    user.drop(*reports(tmp_path, -2))
    user.dialog.grid.setCurrentIndex(user.dialog.model.index(3, 1))
    user.dialog.mark(Role.TOTAL)
    user.wait()
    user.enter()
    assert user.values("A1") == [-4]
    assert user.values("A2") == [-2]


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("2021-06-14T05", "2021-06-15T01", ["06:00", "12:00", "18:00", "15 Jun"]),
        ("2021-06-14", "2021-06-17", ["14 Jun", "15 Jun", "16 Jun", "17 Jun"]),
        ("2021-10-20", "2022-02-05", ["1 Nov 2021", "1 Dec", "1 Jan 2022", "1 Feb"]),
    ],
)
def test_date_ticks(first, last, labels):
    low_s, high_s = np.array([first, last], "datetime64[s]").astype(float)
    assert list(date_ticks(low_s, high_s, 5).values()) == labels


def test_marks_on_blocks_side_by_side_keep_each_reading_with_its_own_name(user, tmp_path):
    headings = ["Point", "Drop (mm)", "Total (mm)"]
    rows = [["Ground settlement"], headings * 2, ["A1", -1, -10, "B1", -2, -20]]
    user.drop(workbook(tmp_path / f"{day(0)}.xlsx", rows))
    user.dialog.grid.setCurrentIndex(user.dialog.model.index(2, 1))
    user.dialog.mark(Role.TOTAL)
    user.wait()
    user.enter()
    assert user.values("A1") == [-1]
    assert user.values("B1") == [-2]


def test_a_date_that_cannot_be_read_stops_the_import(user, tmp_path):
    user.drop(*reports(tmp_path, -2))
    user.qtbot.keyClicks(user.dialog.corrections.date, "31/31")
    user.enter()
    assert "Type the date" in user.dialog.problem.text()
    assert not user.session.project


@pytest.mark.parametrize("typed", ["2021-06-16", "2021-6-16", "20210616"])
def test_a_date_is_typed_as_it_is_shown(user, typed):
    user.open(site({"DB1-1": [-1]}))
    user.page("readings").ask_new_survey()
    field = user.dialog.fields["Date"]
    field.setSelectedSection(field.Section.YearSection)
    user.qtbot.keyClicks(field, typed)
    field.interpretText()
    assert field.value == day(15)


def test_an_alarm_says_that_its_reading_was_withdrawn(user):
    user.open(site({"DB1-1": [-28, -29]}, total=30))
    page = user.page("readings")
    page.add_survey(moment(2))
    user.type_cell(page.grid, "-31")
    user.menu("undo")
    assert any("has since been changed" in reason for _title, reason in user.alerts("measured"))
