"""`settlement-gui --self-test`: how a user checks a new laptop."""

import logging
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, system_language, use_language
from settlement_gui.ui.shell import Shell
from settlement_gui.ui.window import Window
from settlement_gui.workflows.importing import Request, preview
from settlement_gui.workflows.reports import write_report

_PATIENCE_S = 600
_LOOK_MS = 10
_CALM_LOOKS = 3  # in a row with no job, since one job's end may start another a moment later


class _Faults(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.found: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.found.append(self.format(record))


def run_self_test(folder: Path, language: str | None) -> int:
    """Works in a folder of its own, so the user's preferences and projects are untouched."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        use_language(language or system_language())
        print(
            _("{path} cannot be written: {cause}").format(path=folder, cause=error.strerror), file=sys.stderr
        )
        return 2
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        shell = Shell(Path(scratch), language)
        faults = _Faults()
        logging.getLogger().addHandler(faults)
        shell.window.session.failed.connect(lambda error: faults.found.append(str(error)))
        try:
            _exercise(shell.window, folder, Path(scratch))
        except (Refusal, OSError) as error:
            faults.found.append(str(error))
        finally:
            shell.close()
    if faults.found:
        print("\n".join(faults.found), file=sys.stderr)
        return 1
    print(_("The self-test passed."))
    return 0


def settle(window: Window) -> None:
    """Runs the event loop until the background has nothing left to do."""
    deadline = time.monotonic() + _PATIENCE_S
    loop = QEventLoop()
    calm = 0
    while calm < _CALM_LOOKS:
        QTimer.singleShot(_LOOK_MS, loop.quit)
        loop.exec()
        calm = 0 if window.session.jobs else calm + 1
        if time.monotonic() > deadline:
            raise Refusal(_("The background work did not finish."))


def _exercise(window: Window, folder: Path, scratch: Path) -> None:
    def save(name: str) -> None:
        settle(window)
        if not window.grab().save(str(folder / f"{name}.png")):
            raise Refusal(_("{path} could not be saved.").format(path=folder / f"{name}.png"))

    session = window.session
    window.resize(1366, 740)
    save("start")
    window.files.demo()
    settle(window)
    site = session.site
    day = session.site.last_day
    if not (day and session.forecasts and session.register.open):
        raise Refusal(session.assessment.failure or _("The demo gave no forecast or no alert."))
    standings = session.assessment.standings.values()
    forecast_to_pass = [standing.point_id for standing in standings if standing.crossing]
    session.select(forecast_to_pass[-1:])
    for name in window.pages:
        window.show_page(name)
        save(name)
    # The parts that no page shows at first: the report writers, the importer, and scikit-learn.
    write_report(site, day, day, scratch / "report.pdf")
    write_report(site, day, day, scratch / "report.xlsx")
    write_report(site, day, day, scratch / "report.docx")
    read_back = preview(session.project, {scratch / "report.xlsx": Request()}).proposals[0]
    if read_back.new_count or len(read_back.revised_to) or not read_back.unchanged_count:
        raise Refusal(_("The daily report did not read back to the same readings."))
    from sklearn.svm import SVR

    SVR().fit([[0], [1]], [0, 1])
