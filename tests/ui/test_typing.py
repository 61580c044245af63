"""What is typed into the readings grid reaches the reading that it was meant for."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings, Status
from tests.sites import moment, point, readings, site

FLAT = {"P1": [-5] * 4, "P2": [-4] * 4, "P3": [-4] * 4}


def begin_typing(user, row, text):
    grid = user.page("readings").grid
    grid.setCurrentIndex(grid.model().index(row, 3))
    grid.edit(grid.currentIndex())
    user.qtbot.keyClicks(grid.indexWidget(grid.currentIndex()), text)
    return grid


def test_the_cursor_stays_when_another_point_becomes_the_most_urgent(user):
    user.open(site({"G1": [-9.8, -10], "G2": [-3, -3], point("B1", Item.BUILDING): [-9, -9.5]}, total=30))
    page = user.page("readings")
    page.add_survey(moment(2))
    for text in ("-9.4", "-3.1"):
        user.type_cell(page.grid, text)
    assert [user.values(name)[-1] for name in ("G1", "G2", "B1")] == [-9.4, -3.1, -9.5]


def test_a_report_that_arrives_meanwhile_does_not_move_what_is_being_typed(user):
    project = user.open(site(FLAT, total=30))
    grid = begin_typing(user, 2, "-4.5")
    project.apply([Edit("Import", [point("P0")], batches=[Batch(readings(point("P0"), {-1: 0, 4: -5}))])])
    user.session.reload()
    user.wait()
    grid.finish_typing()
    user.wait()
    assert [user.values(name) for name in ("P0", "P2", "P3")] == [[0, -5], [-4] * 4, [-4, -4, -4, -4.5]]


def test_closing_the_project_stores_the_cell_being_typed(user):
    project = user.open(site(FLAT, total=30))
    begin_typing(user, 0, "-5.5")
    user.menu("close")
    assert user.session.project is None
    assert project.snapshot().track(point("P1").id).value[-1] == -5.5


@pytest.mark.parametrize("leave", [lambda user: user.menu("close"), lambda user: user.window.close()])
def test_a_doubtful_cell_is_asked_about_before_leaving(user, leave):
    user.open(site(FLAT, total=30))
    begin_typing(user, 0, "-35.5")
    leave(user)
    user.click("Store it")
    assert user.values("P1")[-1] == -35.5


def test_an_inclinometer_that_began_covered_shows_every_depth_and_an_exclusion_is_copied_as_one(user):
    pipe = point("CX1", Item.WALL_DEFLECTION)
    made = site({pipe: [None]}, total=30)
    profile = Readings.of(pipe.id, moment(1), [1, 35, 2], [Status.OK, Status.EXCLUDED, Status.OK], [1, 2, 3])
    user.open(replace(made, readings=Readings.joined([made.readings, profile])))
    grid = user.page("readings").grid
    grid.selectColumn(1)
    grid.copy()
    assert QApplication.clipboard().text().split() == ["1.00", "Excluded", "2.00"]
