"""From a workbook to a forecast and an alert, and what the window does when things go wrong."""

import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.looks import looks_of
from settlement_gui.domain.alert import State
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.importing.words import roles
from settlement_gui.storage.project import Project
from settlement_gui.workflows.forecasting import Forecaster
from tests.sites import daily_report, day, history_workbook, point, readings, site, workbook


def pixels_of(view, role):
    """How many pixels of the plot have about the colour of a role."""
    colour = QColor(next(look.colour for mark, look in looks_of(view.chart.marks) if mark.role is role))
    image = view.plot.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    return int((np.abs(pixels - colour.getRgb()[:3]).max(axis=1) < 40).sum())


@pytest.fixture
def imported(user, tmp_path):
    user.drop(history_workbook(tmp_path / "history.xlsx"))
    user.enter()
    for edit, text in zip(user.dialog.rows["ground"], ("30", "3"), strict=False):
        edit.setText(text)
    user.enter()
    return user


def test_from_a_dropped_workbook_to_a_plotted_forecast_and_an_alert(imported, tmp_path):
    user = imported
    alerts = imported.window.alerts
    assert user.session.project.path.parent == tmp_path / "home" / "Settlement projects"
    assert user.window.pages["overview"].ranking.table.rows[0][0] == "DB1-2"
    ((name, reason),) = user.alerts("forecast")
    assert name == "DB1-2"
    assert reason.startswith("Reaches 30 mm about 14 Jul")
    assert [name for name, _reason in user.alerts("measured")] == ["DB1-2"]

    user.select("DB1-1")
    user.click_row(
        alerts.list,
        alerts.list.model().index(
            next(n for n, entry in enumerate(alerts.entries) if entry.reason == reason)
        ),
    )
    page = user.window.tabs.currentWidget()
    assert page.title.text() == "DB1-2"
    assert (
        min(pixels_of(page.history, role) for role in (MarkRole.READING, MarkRole.FORECAST, MarkRole.LIMIT))
        > 30
    )

    user.drop(daily_report(tmp_path, 41, {"DB1-1": -14.4, "DB1-2": -30.1, "DB1-3": -8.6}))
    user.enter()
    assert user.session.assessment.counts[State.RED] == 1
    assert user.alerts("forecast") == []
    assert "DB1-2: 30.1 mm" in user.notices["alarm"]
    user.menu("undo")
    assert len(user.values("DB1-2")) == 41


def test_as_of_shows_the_whole_window_on_an_earlier_day_and_stores_nothing(imported):
    user = imported
    before = imported.session.project.path.read_bytes()
    user.window.as_of.day.value = day(20)
    user.wait()
    assert len(user.values("DB1-2")) == 21
    assert user.alerts("forecast") == []
    assert user.alerts("data") == []
    assert user.window.pages["overview"].counts.of_state[State.NORMAL].text().startswith("3")
    user.menu("later")
    assert user.session.assessment.forecast.origin == day(21)
    user.click("Back to now")
    assert user.alerts("forecast")
    assert user.session.project.path.read_bytes() == before


def test_the_preview_asks_what_the_file_leaves_open_and_remembers_marked_columns(user, tmp_path):
    def report(days, value):
        return workbook(
            tmp_path / f"{days}.xlsx",
            [["Ground settlement"], ["Stud", "Drop"], ["K1", value], ["K2", value / 2]],
        )

    user.drop(report(0, -4))
    preview = user.dialog
    assert not preview.action.isEnabled()
    for column, role in enumerate(("point", "total")):
        preview.grid.setCurrentIndex(preview.model.index(2, column))
        preview.mark(roles.Role(role))
        user.wait()
    assert "No date" in preview.lines.item(0).text()
    preview.corrections.date.setText(str(day(0)))
    preview.corrections.date.editingFinished.emit()
    user.wait()
    assert preview.model.tints[2, 1] == 2
    assert preview.action.isEnabled()
    user.enter()
    user.dialog.reject()
    assert "No control values" in user.notices["limits"]
    user.drop(shutil.move(report(1, -5), tmp_path / f"{day(1)}.xlsx"))
    user.enter()
    assert user.values("K1") == [-4, -5]


def test_a_corrected_sign_of_horizontal_movement_holds_for_the_next_report(user, tmp_path):
    def report(days, value):
        rows = [["Wall top horizontal movement"], ["Point", "Total (mm)"], ["W1", value]]
        return workbook(tmp_path / f"{day(days)}.xlsx", rows)

    user.drop(report(0, -1))
    user.dialog.corrections.sign.setCurrentText("negative is into the pit")
    user.dialog.corrections.sign.activated.emit(user.dialog.corrections.sign.currentIndex())
    user.wait()
    assert "sign reversed" in user.dialog.lines.item(0).text()
    user.enter()
    user.dialog.reject()
    user.drop(report(1, -1.5))
    user.enter()
    assert user.values("W1") == [1, 1.5]


def test_a_watched_folder_imports_a_known_form_and_holds_back_the_rest(user, tmp_path, qtbot):
    folder = tmp_path / "reports"
    folder.mkdir()
    user.drop(daily_report(folder, 0, {"DB1-1": -1, "DB1-2": -2}))
    user.enter()
    user.enter()
    user.window.watcher.watch_folder(folder)
    user.window.watcher.poller.setInterval(30)
    whole = daily_report(tmp_path, 1, {"DB1-1": -1.5, "DB1-2": -2.5}).read_bytes()
    (folder / "~$report 1.xlsx").write_bytes(b"lock")
    (folder / "report 1.xlsx").write_bytes(whole[:900])
    qtbot.waitUntil(lambda: bool(user.window.watcher.waiting))
    (folder / "report 1.xlsx").write_bytes(whole)
    qtbot.waitUntil(lambda: user.values("DB1-1") == [-1, -1.5] and not user.window.watcher.waiting)
    daily_report(folder, 2, {"DB1-1": -1.6, "DB01-2": -2.6})
    qtbot.waitUntil(lambda: "report 2.xlsx" in user.notices.get("waiting", ""))
    user.window.watcher.poller.stop()
    user.wait()
    user.click("Review…")
    user.click("Use the known points")
    user.enter()
    assert user.values("DB1-2") == [-2, -2.5, -2.6]
    assert user.notices["waiting"] == ""


def test_the_next_demo_report_goes_through_the_importer_and_moves_the_forecast(user):
    user.click("Try the demo")
    before = user.session.assessment.forecast
    user.menu("next_day")
    assert "0 revised" in user.dialog.tally.text()
    user.enter()
    after = user.session.assessment.forecast
    assert (after.origin - before.origin).days == 1
    assert not user.notices.get("plan")
    assert any(
        abs(ahead.value[0] - before.points[point_id].value[1]) > 0.1
        for point_id, ahead in after.points.items()
    )
    assert "simulated" in user.window.windowTitle()


def test_failed_training_is_said_and_measured_alerts_go_on(user, monkeypatch, caplog):
    monkeypatch.setattr(Forecaster, "forecast", lambda *given: 1 / 0)
    user.open(site({"P1": [-29, -30, -31]}, total=30))
    assert "Forecasting failed" in user.notices["forecast"]
    assert user.alerts("measured")
    caplog.clear()


def test_training_shows_progress_and_can_be_cancelled(user, monkeypatch, qtbot):
    released = threading.Event()
    forecast = Forecaster.forecast
    monkeypatch.setattr(Forecaster, "forecast", lambda *given: released.wait(20) and forecast(*given))
    monkeypatch.setattr(
        user,
        "wait",
        lambda: qtbot.waitUntil(
            lambda: bool(user.alerts("measured")) and user.window.status.cancel.isVisible(), timeout=20_000
        ),
    )
    user.open(site({"P1": [-27, -28, -29]}, total=30))
    user.window.status.cancel.click()
    released.set()
    monkeypatch.undo()
    user.wait()
    assert not user.session.forecasts
    assert "no current forecast" in user.window.status.state.text()
    user.click("Forecast now")
    assert user.alerts("forecast")


def test_wrong_files_get_a_message_and_the_open_project_stays(imported, tmp_path):
    user = imported
    before = imported.session.project.path.read_bytes()
    for name in ("notes.pitproj", "notes.xlsx"):
        (tmp_path / name).write_text("Dear all")
        user.drop(tmp_path / name)
    assert "not a project" in user.notices["error"]
    assert "no readings" in user.dialog.lines.item(0).text()
    assert not user.dialog.action.isEnabled()
    assert user.session.project.path.read_bytes() == before


def test_a_damaged_project_is_offered_its_backup(imported):
    user = imported
    path = imported.session.project.path
    user.menu("close")
    path.write_bytes(path.read_bytes()[:5000])
    user.drop(path)
    user.dialog.fields["table"].selectRow(0)
    user.click("Restore")
    assert len(user.values("DB1-2")) == 41


def test_another_programs_change_is_picked_up_and_a_merge_asks_about_its_conflict(user, tmp_path, qtbot):
    path = user.open(site({"P1": [-1, -2]}, total=30)).path
    laptop = Project(shutil.copy(path, user.will_choose(tmp_path / "laptop.pitproj")))
    for project, value in ((Project(path), -3), (laptop, -31)):
        project.apply([Edit("Enter", batches=[Batch(readings(point("P1"), {2: value}))])])
    qtbot.waitUntil(lambda: user.values("P1") == [-1, -2, -3], timeout=20_000)
    user.menu("merge")
    assert user.session.assessment.counts[State.RED] == 1
    user.dialog.fields["table"].selectRow(1)
    user.click("Keep")
    assert user.values("P1") == [-1, -2, -3]
    assert user.notices["conflicts"] == ""


CLOSING = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from settlement_gui.ui.shell import Shell
shell = Shell(Path(sys.argv[1]), "en")
shell.window.files.demo()
def look():
    if any(job.label == "Training" and job.share > 0 for job in shell.window.session.jobs):
        print("closing mid-training")
        timer.stop()
        shell.window.close()
timer = QTimer(interval=1, timeout=look)
timer.start()
sys.exit(shell.run())
"""
FAULTY = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from settlement_gui.ui.shell import Shell
shell = Shell(Path(sys.argv[1]), "en")
QTimer.singleShot(0, lambda: 1 / 0)
QTimer.singleShot(50, lambda: (print(shell.window.attention.notices.texts["error"]), shell.window.close()))
sys.exit(shell.run())
"""


def run(*words, **environment):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, *words], env=bare | environment, capture_output=True, encoding="utf-8", timeout=300
    )


def test_closing_mid_training_exits_cleanly(tmp_path):
    done = run("-c", CLOSING, tmp_path, QT_QPA_PLATFORM="offscreen")
    assert done.returncode == 0
    assert done.stdout.strip() == "closing mid-training"
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "errors.log").exists()


def test_an_unexpected_error_goes_to_the_log_and_a_plain_message(tmp_path):
    assert "Something went wrong" in run("-c", FAULTY, tmp_path, QT_QPA_PLATFORM="offscreen").stdout
    assert "ZeroDivisionError" in (tmp_path / "errors.log").read_text()


def test_the_self_test_needs_no_display(tmp_path):
    done = run("-m", "settlement_gui.ui.app", "--language", "zh_CN", "--self-test", tmp_path, PYTHONUTF8="1")
    assert done.returncode == 0, done.stderr
    assert {path.stem for path in tmp_path.iterdir()} == {
        "start",
        "overview",
        "point",
        "readings",
        "works",
        "buildings",
        "drawings",
        "survey",
        "models",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_points_to_the_demo_command():
    done = run("-m", "settlement_gui.ui.app", "--demo")
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert "settlement demo" in done.stderr
