"""The day shown, the page and the selection stay as the user left them."""

import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.settings import Setting
from tests.sites import day, point, readings, site, stored

SETTLING = {"P1": [-n / 10 for n in range(60)], "P2": [-n / 20 for n in range(60)]}


@pytest.fixture
def project(user):
    return user.open(site(SETTLING, total=30))


@pytest.mark.parametrize("typed", ["2021-06-12", "20210612", "2021/6/12"])
def test_a_date_typed_into_as_of_is_shown(user, project, typed):
    field = user.window.as_of.day
    user.window.activateWindow()
    field.setFocus(Qt.FocusReason.TabFocusReason)
    user.qtbot.keyClicks(field, typed)
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.wait()
    assert user.session.as_of == day(11)
    assert field.value == day(11)


def test_a_date_typed_over_the_whole_field_is_shown(user, project):
    field = user.window.as_of.day
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClicks(field, "2021-07-02")
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.wait()
    assert user.session.as_of == day(31)


def test_a_date_is_not_lost_to_the_dates_that_it_passes_through(user, project):
    field = user.window.as_of.day
    field.setFocus(Qt.FocusReason.TabFocusReason)
    user.qtbot.keyClicks(field, "2021-0")
    user.session.reassess()
    user.wait()
    user.qtbot.keyClicks(field, "6-03")
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.wait()
    assert user.session.as_of == day(2)


def test_a_date_before_the_first_reading_shows_the_first_day(user, project):
    field = user.window.as_of.day
    field.setFocus(Qt.FocusReason.TabFocusReason)
    user.qtbot.keyClicks(field, "2019-01-01")
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.wait()
    assert user.session.as_of == day(0)


def test_a_change_that_is_not_of_readings_keeps_the_day(user, project):
    user.session.replay(day(11))
    user.session.edit(Edit("Keep a report's heading", [Setting("title", "Station")]))
    user.wait()
    assert user.session.as_of == day(11)


def test_an_alarm_stored_by_another_program_ends_a_replay(user, project):
    user.session.replay(day(11))
    user.wait()
    project.apply([Edit("Import", batches=[Batch(readings(point("P2"), {60: -31}))])])
    user.session.reload()
    user.wait()
    assert user.session.as_of is None
    assert "P2" in user.notices["alarm"]


RESTYLED = """
import sys
from datetime import date
from pathlib import Path
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.settings import Setting
from settlement_gui.ui.self_test import settle
from settlement_gui.ui.shell import Shell

shell = Shell(Path(sys.argv[1]), "en")
old = shell.window
old.files.open(Path(sys.argv[2]))
settle(old)
old.session.edit(Edit("Name it", [Setting("title", "Station")]))
old.session.select([list(old.session.site.points)[1]])
old.session.replay(date(2021, 6, 12))
old.show_page("readings")
settle(old)
shell.preferences.set("language", "zh_CN")
old.restyle_wanted.emit()
shell.application.processEvents()
window = shell.window
settle(window)
session = window.session
print(window is old, window.page_name, session.as_of, session.site.points[session.selected[0]].name, len(session.undo_steps))
shell.close()
"""


def test_changing_the_language_keeps_the_page_the_day_the_point_and_undo(tmp_path):
    path = stored(site(SETTLING, total=30), tmp_path / "site.pitproj").path
    done = subprocess.run([sys.executable, "-c", RESTYLED, tmp_path, path], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "readings", "2021-06-12", "P2", "1"], done.stderr


def test_undo_during_a_save_takes_back_that_edit_and_not_the_one_before(user):
    user.open(site({"P1": [-1, -2]}, total=30))
    user.session.edit(Edit("Type", batches=[Batch(readings(point("P1"), {2: -35}))]))
    user.wait()
    user.session.edit(Edit("Mistype", batches=[Batch(readings(point("P1"), {3: -999}))]))
    user.menu("undo")
    assert user.values("P1") == [-1, -2, -35]


def test_an_older_copy_put_in_the_files_place_is_announced(user, tmp_path):
    path = user.open(site({"P1": [-1, -2]}, total=30)).path
    older = shutil.copy(path, tmp_path / "older.pitproj")
    user.session.edit(Edit("Type", batches=[Batch(readings(point("P1"), {2: -35}))]))
    user.wait()
    shutil.copyfile(older, path)
    user.session.reload()
    user.wait()
    assert "replaced by another copy" in user.notices["error"]
    assert user.session.undo_steps == []
