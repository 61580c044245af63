"""Correcting what the import preview understood."""

from settlement_gui.importing.words.roles import Role
from tests.sites import day, workbook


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
