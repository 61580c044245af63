"""The real window on simulated sites: seconds for each act, and the longest stall in ms."""

import json
import random
import shutil
import statistics
import sys
import time
from pathlib import Path

FIRST_PAINT = "from PySide6.QtCore import QTimer; import os; {}; QTimer.singleShot(0, lambda: (window.grab(), os._exit(0))); app.exec()"
EMPTY = "import pyqtgraph; app = pyqtgraph.mkQApp(); window = pyqtgraph.PlotWidget(); window.resize(1366, 740); window.show()"
OURS = "import sys, pathlib; from settlement_gui.ui.shell import Shell; shell = Shell(pathlib.Path(sys.argv[1])); app, window = shell.application, shell.window"


def run(scratch):
    from tests.benchmarks.common import SIZES, heading, show, simulated_files, timed_python

    empty, ours = (
        min(timed_python("-c", FIRST_PAINT.format(code), scratch / "home")[0] for _round in range(7))
        for code in (EMPTY, OURS)
    )
    print(
        f"The Start page appears in {ours:.2f} s, and an empty pyqtgraph window in {empty:.2f} s: {ours / empty:.2f} times as long."
    )
    found = {}
    for size in SIZES:
        original, report = simulated_files(scratch, size)
        _taken, peak_mb, lines = timed_python(
            "-m", __name__, shutil.copy(original, scratch / "window.pitproj"), report, scratch / "home"
        )
        for name, cell in (json.loads(lines[-1]) | {"Peak memory": f"{peak_mb} MB"}).items():
            found.setdefault(name, []).append(cell)
    heading("Act", *SIZES)
    for name, cells in found.items():
        show(name, *cells)


def drive(project, report, home):
    from PySide6.QtCore import Qt, QTimer

    from settlement_gui.ui.import_preview.dialog import ImportPreview
    from settlement_gui.ui.self_test import settle
    from settlement_gui.ui.shell import Shell
    from settlement_gui.workflows.reports import write_report

    shell = Shell(home, "en")
    found = {}
    ticks = []
    window = shell.window
    session = shell.window.session
    ticker = QTimer(
        interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: ticks.append(time.perf_counter())
    )
    ticker.start()
    for _moment in range(12):  # as long as a user looks at the Start page
        settle(window)

    def act(name, action):
        ticks[:] = [time.perf_counter()]
        action()
        settle(window)
        found[name] = (
            f"{ticks[-1] - ticks[0]:.2f} s, {1000 * max(b - a for a, b in zip(ticks, ticks[1:], strict=False)):.0f} ms"  # noqa: RUF007
        )

    act("Open and train", lambda: window.files.open(project))
    act("Preview a day's report", lambda: window.importer.take([report]))
    act("Import it and train", window.findChild(ImportPreview).accept)
    act("Go back a day", lambda: window.as_of.step(-1))
    act("Return to now", lambda: session.replay(None))
    for name in window.pages:
        act(f"Show {name}", lambda name=name: window.show_page(name))
    day = session.live.last_day
    window.show_page("point")
    act(
        "Write the PDF report",
        lambda: session.work(
            "", lambda progress: write_report(session.live, day, day, home / "report.pdf", progress), print
        ),
    )
    times = []
    for point in session.site.settlement_points[:: len(session.site.settlement_points) // 30]:
        start = time.perf_counter()
        session.select([point.id])
        window.repaint()
        times.append(1000 * (time.perf_counter() - start))
        settle(window)
    found["Switch points: median, worst"] = f"{statistics.median(times):.0f} ms, {max(times):.0f} ms"
    act("Undo the import", session.undo)

    def browse():
        if session.is_forecasting:
            chance.choice([lambda: window.show_page(chance.choice(list(window.pages)[:5])), switch_point])()

    def switch_point():
        session.select([chance.choice(session.site.settlement_points).id])

    chance = random.Random(1)
    hand = QTimer(interval=150, timeout=browse)
    hand.start()
    act("Redo it, browsing pages and points meanwhile", session.redo)
    hand.stop()
    assert session.forecasts
    assert not window.attention.notices.texts.get("error")
    print(json.dumps(found))
    ticker.stop()
    shell.close()


if __name__ == "__main__":
    drive(*map(Path, sys.argv[1:]))
