"""Each kind of report: through its command with start-up included, and through the window with its longest stall."""

import json
import shutil
import sys
import time
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

CANCEL_AFTER_S = 1


def run(scratch):
    from tests.benchmarks.common import SIZES, show_columns, simulated_files, timed_command, timed_python

    commands = {}
    acts = {}
    for size, scale in SIZES.items():
        original, next_days_report = simulated_files(scratch, size)
        project = shutil.copy(original, scratch / "reports.pitproj")
        today = scale.today
        timed_command("import", project, next_days_report)
        kinds = {
            "Daily, PDF": (today, "daily.pdf"),
            "Daily, xlsx": (today, "daily.xlsx"),
            "In the firm's form": (today + timedelta(1), "like.xlsx", "--like", next_days_report),
            "Monthly, Word": (today, "month.docx", "--from", today - timedelta(29)),
            "Final, Word": (today, "final.docx", "--kind", "final"),
        }
        has_books = size == "demo"  # nobody binds a book of 3,300 points
        commands[size] = {
            name: timed_command("report", project, "--draft", "--date", day, "--out", scratch / out, *options)
            if has_books or not out.endswith(".docx")
            else ""
            for name, (day, out, *options) in kinds.items()
        }
        driven = timed_python("-m", __name__, project, scratch / "home", int(has_books))
        acts[size] = dict.fromkeys(acts.get("demo", ()), "") | json.loads(driven.lines[-1])
    show_columns("Report by command", commands)
    show_columns("Report in the window", acts)


def issue(watch, name, menu_action, path):
    """Through the real dialog: until its preview shows, and then until the file is written."""
    from settlement_gui.ui.dialogs.report import ReportDialog

    watch.act(f"{name}: preview", menu_action.trigger)
    dialog = next(dialog for dialog in watch.window.findChildren(ReportDialog) if dialog.isVisible())
    assert dialog.preview.proof
    dialog.opens.setChecked(False)
    with patch("settlement_gui.ui.dialogs.report.ask_path", return_value=path):
        watch.act(f"{name}: issue", dialog.accept)
    assert path.stat().st_size


def cancel(watch, menu_action):
    from PySide6.QtWidgets import QApplication

    from settlement_gui.ui.dialogs.report import ReportDialog

    menu_action.trigger()
    deadline_s = time.perf_counter() + CANCEL_AFTER_S
    while time.perf_counter() < deadline_s:
        QApplication.processEvents()
        time.sleep(0.002)
    dialog = next(dialog for dialog in watch.window.findChildren(ReportDialog) if dialog.isVisible())
    assert not dialog.is_settled
    watch.act("Final: cancel", dialog.reject)


def drive(project, home, has_books):
    from settlement_gui.ui.shell import Shell
    from tests.benchmarks.window import Stopwatch

    shell = Shell(home, "en")
    window = shell.window
    watch = Stopwatch(window)
    for _moment in range(20):  # as long as a user looks at the Start page
        watch.settle()
    window.files.open(project)
    watch.settle()
    actions = window.menus.actions
    issue(watch, "Daily PDF", actions["report"], home / "daily.pdf")
    if has_books:
        issue(watch, "Final in Word", actions["final_report"], home / "final.docx")
        cancel(watch, actions["final_report"])
    print(json.dumps(watch.found))
    watch.ticker.stop()
    shell.close()


if __name__ == "__main__":
    drive(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "1")
