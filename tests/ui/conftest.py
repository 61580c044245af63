import gc
import logging
import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog

from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.preferences import Preferences
from settlement_gui.ui.self_test import settle
from settlement_gui.ui.shell import dress
from settlement_gui.ui.window import Window
from settlement_gui.workflows.demo import store_site
from tests.sites import stored


class User:
    """Works the real window with the mouse and keyboard, and waits for it after each act."""

    def __init__(self, qtbot, monkeypatch, folder):
        self.qtbot = qtbot
        self.monkeypatch = monkeypatch
        self.folder = folder
        preferences = Preferences(folder / "home")
        preferences.set("opens_report", "no")
        self.window = Window(preferences)
        self.window.resize(1366, 740)
        self.window.show()
        self.session = self.window.session
        self.notices = self.window.attention.notices.texts

    def wait(self):
        settle(self.window)

    def open(self, site):
        path = self.folder / "site.pitproj"
        project = store_site(site, path) if site.settings.simulated else stored(site, path)
        self.window.files.open(path)
        self.wait()
        return project

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(
            QDropEvent(
                QPointF(),
                Qt.DropAction.CopyAction,
                data,
                Qt.MouseButton.LeftButton,
                Qt.KeyboardModifier.NoModifier,
            )
        )
        self.wait()

    def menu(self, name):
        self.window.menus.actions[name].trigger()
        self.wait()

    def page(self, name):
        self.menu(name)
        return self.window.pages[name]

    @property
    def dialog(self):
        return next((form for form in reversed(self.window.findChildren(Form)) if form.isVisible()), None)

    def fill(self, **by_label):
        for label, value in by_label.items():
            field = self.dialog.fields[label]
            if hasattr(field, "setCurrentText"):
                field.setCurrentText(value)
            elif hasattr(field, "setPlainText"):
                field.setPlainText(value)
            else:
                field.setText(value)

    def enter(self):
        self.qtbot.keyClick(self.dialog, Qt.Key.Key_Return)
        self.wait()

    def click(self, text):
        buttons = (self.dialog or self.window).findChildren(QAbstractButton)
        self.qtbot.mouseClick(
            next(button for button in buttons if button.text() == text and button.isVisible()),
            Qt.MouseButton.LeftButton,
        )
        self.wait()

    def click_row(self, view, index):
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())
        self.wait()

    def type_cell(self, grid, text):
        grid.edit(grid.currentIndex())
        editor = grid.indexWidget(grid.currentIndex())
        self.qtbot.keyClicks(editor, text)
        self.qtbot.keyClick(editor, Qt.Key.Key_Return)
        self.wait()

    def paste(self, grid, text):
        QApplication.clipboard().setText(text)
        grid.paste()
        self.wait()

    def will_choose(self, path):
        self.monkeypatch.setattr(QFileDialog, "exec", lambda dialog: True)
        self.monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: [str(path)])
        return path

    def select(self, name):
        self.session.select(
            [next(point.id for point in self.session.site.points.values() if point.name == name)]
        )
        self.wait()

    def values(self, name):
        site = self.session.site
        return site.track(
            next(point.id for point in site.points.values() if point.name == name)
        ).value.tolist()

    def alerts(self, kind):
        return [
            (entry.title, entry.reason)
            for entry in self.window.alerts.entries
            if entry.alerts and entry.kind == kind
        ]


def still_running(window):
    """The names of the timers that go on after a window has closed."""
    return [
        type(timer.parent()).__name__
        for timer in window.findChildren(QTimer)
        if timer.isActive() and not timer.isSingleShot()
    ]


@pytest.fixture
def user(qapp, qtbot, monkeypatch, tmp_path, caplog, request):
    """A test fails if it logs an error, or leaves a thread, a timer or a widget behind."""
    gc.disable()  # as in the application: a worker must not collect Qt's objects
    gc.freeze()  # so that the collection afterwards looks only at what this test made
    dress(qapp, *getattr(request, "param", ("en", "light")))
    threads = set(threading.enumerate())
    widgets = set(qapp.topLevelWidgets())
    made = User(qtbot, monkeypatch, tmp_path)
    yield made
    made.window.close()
    timers = still_running(made.window)
    made.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    monkeypatch.undo()
    vars(made).clear()
    gc.collect()
    gc.unfreeze()
    gc.enable()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [record.exc_info for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []
    assert timers == []
    assert set(threading.enumerate()) - threads == set()
    assert set(qapp.topLevelWidgets()) - widgets == set()
