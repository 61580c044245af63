"""The application around the window: language, theme, the error log, and keeping the window responsive."""

import gc
import logging
import sys
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QMessageBox

from settlement_gui.domain.language import use_language
from settlement_gui.ui.attention import LOG_NAME
from settlement_gui.ui.preferences import Preferences
from settlement_gui.ui.theme import apply_theme
from settlement_gui.ui.window import Window

_COLLECT_MS = 250
# A busy worker hands the interpreter back within this time, for each of the window's many short calls.
# Windows waits in whole milliseconds, and would round anything less down to no wait at all.
_SWITCH_S = 0.001 if sys.platform == "win32" else 0.00005


def dress(application: QApplication, language: str, theme: str) -> None:
    """Sets the language, of Qt's own dialogs too, and the theme. Windows made afterwards follow them."""
    use_language(language)
    QLocale.setDefault(QLocale("en_GB" if language == "en" else language))
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if language != "en" and translator.load(f"qtbase_{language}", folder):
        application.installTranslator(translator)
    if application.style().name() not in ("fusion", ""):  # the name is empty once a style sheet wraps it
        application.setStyle("Fusion")
    apply_theme(application, theme)


class Shell:
    def __init__(self, folder: Path | None = None, language: str | None = None) -> None:
        self.application = QApplication(["settlement"])
        self.application.setApplicationName("Settlement")
        self.preferences = Preferences(folder)
        with suppress(OSError):
            self.preferences.folder.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(
            self.preferences.folder / LOG_NAME,
            maxBytes=1_000_000,
            backupCount=1,
            encoding="utf-8",
            delay=True,
        )
        logging.basicConfig(handlers=[log], format="%(asctime)s %(message)s", level=logging.INFO)
        sys.setswitchinterval(_SWITCH_S)
        # The cycle collector must not run in a worker, where it would destroy Qt's objects on the wrong thread.
        gc.disable()
        self._collector = QTimer(interval=_COLLECT_MS)
        self._collector.timeout.connect(self._collect)
        self._collector.start()
        self._collections = 0
        try:
            self._open_window(language or self.preferences.language)
        except Exception as error:  # a program started from a shortcut has no terminal to say so in
            logging.exception("The window could not be opened")
            if sys.stderr is None:
                QMessageBox.critical(None, "Settlement", f"{error}\n\n{log.baseFilename}")
            raise
        sys.excepthook = self._report
        gc.freeze()

    def _open_window(self, language: str) -> None:
        dress(self.application, language, self.preferences.get("theme", "system"))
        self.window = Window(self.preferences)
        self.window.restyle_wanted.connect(lambda: QTimer.singleShot(0, self._restyle))
        self.window.show()

    def _restyle(self) -> None:
        """A new window takes over, at the same page, day and points, and with the same steps to undo."""
        old = self.window
        place = old.session.place
        page_name = old.page_name
        self.application.setQuitOnLastWindowClosed(False)
        old.close()
        old.deleteLater()
        self._open_window(self.preferences.language)
        self.application.setQuitOnLastWindowClosed(True)
        if place:
            self.window.session.resume(place, partial(self.window.show_page, page_name))

    def _collect(self) -> None:
        """The young objects often, so that they are few. The old ones once a minute, at an idle moment."""
        self._collections += 1
        if self._collections * _COLLECT_MS >= 60_000 and not self.window.session.jobs:
            self._collections = 0
        gc.collect(1 if self._collections else 2)

    def _report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.window.close()
        else:
            logging.error("An unexpected error", exc_info=(kind, error, trace))
            self.window.attention.show_error(error)

    def run(self) -> int:
        status = self.application.exec()
        self.close()
        return status

    def close(self) -> None:
        """Destroys the window while Python and Qt are both still whole."""
        self.window.close()
        self._collector.stop()
        sys.excepthook = sys.__excepthook__
        logging.shutdown()
        self.application.shutdown()
