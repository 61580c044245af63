"""The real window on simulated sites: seconds for each act, and the longest stall in ms."""

import json
import random
import shutil
import statistics
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

# The window's own process imports nothing early that the product imports late, so most imports here are local.

FIRST_PAINT = """
import os, pathlib, sys
from PySide6.QtCore import QTimer
{}
QTimer.singleShot(0, lambda: (window.grab(), os._exit(0)))
app.exec()
"""
EMPTY = """
import pyqtgraph
app = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.resize(1366, 740)
window.show()
"""
OURS = """
from settlement_gui.ui.shell import Shell
shell = Shell(pathlib.Path(sys.argv[1]))
app = shell.application
window = shell.window
"""
STARTS = 7
SWITCHES = 30
DAILY_PAGES = ("overview", "point", "drawings", "readings", "survey", "works", "buildings")


def run(scratch):
    from tests.benchmarks.common import SIZES, show_columns, simulated_files, timed_python

    home = scratch / "home"

    def start_s(code):
        return min(timed_python("-c", FIRST_PAINT.format(code), home).seconds for _start in range(STARTS))

    print(
        f"The Start page appears in {start_s(OURS):.2f} s, and an empty pyqtgraph window in {start_s(EMPTY):.2f} s."
    )
    columns = {}
    for size in SIZES:
        original, report = simulated_files(scratch, size)
        project = shutil.copy(original, scratch / "window.pitproj")
        driven = timed_python("-m", __name__, project, report, home)
        columns[size] = json.loads(driven.lines[-1]) | {"Peak memory": f"{driven.peak_mb} MB"}
    show_columns("Act", columns)


class Stopwatch:
    """Ticks on the window's thread, so a gap between two ticks is a stall."""

    def __init__(self, window):
        from PySide6.QtCore import Qt, QTimer

        self.window = window
        self.found = {}
        self.ticks_s = []
        self.ticker = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=self.tick)
        self.ticker.start()

    def tick(self):
        self.ticks_s.append(time.perf_counter())

    def settle(self):
        from settlement_gui.ui.self_test import settle

        settle(self.window)

    def act(self, name, action):
        self.ticks_s = [time.perf_counter()]
        action()
        self.settle()
        stall_s = max(later - earlier for earlier, later in pairwise(self.ticks_s))
        self.found[name] = f"{self.ticks_s[-1] - self.ticks_s[0]:.2f} s, {1000 * stall_s:.0f} ms"


def switch_points(watch):
    session = watch.window.session
    points = session.site.settlement_points
    times_ms = []
    for point in points[:: len(points) // SWITCHES]:
        start_s = time.perf_counter()
        session.select([point.id])
        watch.window.repaint()
        times_ms.append(1000 * (time.perf_counter() - start_s))
        watch.settle()
    watch.found["Switch points: median, worst"] = (
        f"{statistics.median(times_ms):.0f} ms, {max(times_ms):.0f} ms"
    )


def redo_while_browsing(watch):
    from PySide6.QtCore import QTimer

    session = watch.window.session
    chance = random.Random(1)

    def browse():
        if not session.is_forecasting:
            return
        if chance.random() < 0.5:
            watch.window.show_page(chance.choice(DAILY_PAGES))
        else:
            session.select([chance.choice(session.site.settlement_points).id])

    hand = QTimer(interval=150, timeout=browse)
    hand.start()
    watch.act("Redo it, browsing pages and points meanwhile", session.redo)
    hand.stop()


def write_pdf(session, path):
    def write(progress):
        from settlement_gui.workflows.reports import write_report

        write_report(
            session.live,
            session.live.last_day,
            session.live.last_day,
            path,
            progress,
            session.monitor.forecaster,
        )

    session.work("", write, print)


def drive(project, report, home):
    from settlement_gui.ui.import_preview.dialog import ImportPreview
    from settlement_gui.ui.shell import Shell

    shell = Shell(home, "en")
    window = shell.window
    session = window.session
    watch = Stopwatch(window)
    for _moment in range(20):  # as long as a user looks at the Start page
        watch.settle()
    watch.act("Open and train", lambda: window.files.open(project))
    watch.act("Preview a day's report", lambda: window.importer.take([report]))
    watch.act("Import it and train", window.findChild(ImportPreview).accept)
    watch.act("Go back a day", lambda: window.as_of.step(-1))
    watch.act("Return to now", lambda: session.replay(None))
    for name in window.pages:
        watch.act(f"Show {name}", partial(window.show_page, name))
    window.show_page("point")
    watch.act("Write the PDF report", lambda: write_pdf(session, home / "report.pdf"))
    switch_points(watch)
    watch.act("Undo the import", session.undo)
    redo_while_browsing(watch)
    assert session.forecasts
    assert not window.attention.notices.texts.get("error")
    print(json.dumps(watch.found))
    watch.ticker.stop()
    shell.close()


if __name__ == "__main__":
    drive(*map(Path, sys.argv[1:]))
