"""What the Readings page shows while readings are typed."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.sites import day, moment, site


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


@pytest.mark.parametrize("typed", ["2021-06-16", "2021-6-16", "20210616"])
def test_a_date_is_typed_as_it_is_shown(user, typed):
    user.open(site({"DB1-1": [-1]}))
    user.page("readings").ask_new_survey()
    field = user.dialog.fields["Date"]
    field.setSelectedSection(field.Section.YearSection)
    user.qtbot.keyClicks(field, typed)
    field.interpretText()
    assert field.value == day(15)
