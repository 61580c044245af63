"""The menu bar, which holds every action by name."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from settlement_gui.ui import theme
from settlement_gui.ui.session import Session


class Menus(QObject):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self.window = window
        self.session = session
        self.actions: dict[str, QAction] = {}
        self.needing_project: list[QAction] = []
        session.opened.connect(self.enable)

    def new_menu(self, title: str) -> "Menu":
        return Menu(self, self.window.menuBar().addMenu(title))

    def enable(self) -> None:
        for action in self.needing_project:
            action.setEnabled(self.session.project is not None)


@dataclass(frozen=True)
class Menu:
    bar: Menus
    widget: QMenu

    @property
    def window(self) -> QMainWindow:
        return self.bar.window

    @property
    def session(self) -> Session:
        return self.bar.session

    def add(
        self,
        name: str,
        text: str,
        run: Callable[[], object],
        keys: str = "",
        icon: str = "",
        always: bool = False,
    ) -> QAction:
        """Unless `always`, the action is enabled only while a project is open."""
        action = self.widget.addAction(text)
        action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
        if icon:
            action.setIcon(theme.icon(icon))
        action.triggered.connect(lambda: run())
        self.bar.actions[name] = action
        if not always:
            self.bar.needing_project.append(action)
        return action

    def separate(self) -> None:
        self.widget.addSeparator()

    def keep_current(self, refresh: Callable[[], object]) -> None:
        """Calls it now, and whenever the project changes."""
        self.session.opened.connect(refresh)
        self.session.changed.connect(refresh)
        refresh()
