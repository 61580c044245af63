"""A year of daily imports into one open window: resident memory should grow only by the readings."""

import shutil
import sys
from pathlib import Path

import psutil

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.workflows.demo import store_site, write_daily_reports
from tests.benchmarks.common import heading, timed_python

YEAR = Scale(pits=2, sections=8, days=380)


def run(scratch):
    shutil.rmtree(scratch / "soak", ignore_errors=True)
    (scratch / "soak").mkdir()
    heading("Imports", "Readings", "Memory (MB)", "Widgets")
    print("\n".join(timed_python("-m", __name__, scratch / "soak")[2]))


def drive(folder):
    from PySide6.QtCore import QEvent

    from settlement_gui.ui.import_preview.dialog import ImportPreview
    from settlement_gui.ui.self_test import settle
    from settlement_gui.ui.shell import Shell
    from tests.benchmarks.common import show

    truth = simulate(31, YEAR)
    shell = Shell(folder, "en")
    window = shell.window
    days = truth.reading_days[10:375]
    window.files.open(store_site(truth.as_of(truth.reading_days[9]), folder / "site.pitproj").path)
    settle(window)
    for count, day in enumerate(days, 1):
        window.show_page(("overview", "point", "readings", "works", "buildings")[count % 5])
        window.importer.take(write_daily_reports(truth, [day], folder))
        settle(window)
        window.findChild(ImportPreview).accept()
        settle(window)
        shell.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert window.session.assessment.forecast.origin == day
        if count % 73 == 0 or count == 10:
            show(
                count,
                len(window.session.live.readings),
                psutil.Process().memory_info().rss // 2**20,
                len(shell.application.allWidgets()),
            )
    assert not (folder / "errors.log").exists()
    shell.close()


if __name__ == "__main__":
    drive(Path(sys.argv[1]))
