"""What every page shares: it redraws only while it shows, and says what to do when it has nothing to show."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLayout, QStackedWidget

from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import Scroller, label
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.grids import Grid

_CONTENT = 1  # its place in the stack, after the hint


class Page(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._is_stale = True
        self._is_built = False
        self.hint = label("", "muted", wraps=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self.addWidget(self.hint)
        # A moment later, so that the tree, the alerts and the page do not add up to one long stall.
        self._soon = QTimer(self, singleShot=True, interval=5)
        self._soon.timeout.connect(self.invalidate)
        session.changed.connect(self._soon.start)
        self._is_pick_new = True
        for signal in (session.opened, session.selection_changed):
            signal.connect(self._note_pick)
        session.selection_changed.connect(self.follow_selection)

    def build(self) -> QLayout:
        """Called once, at an idle moment or when the page first has something to show."""
        raise NotImplementedError

    def prepare(self) -> None:
        if not self._is_built:
            self._is_built = True
            layout = self.build()
            layout.setContentsMargins(10, 8, 10, 8)
            self.addWidget(Scroller(layout))
            self.ensurePolished()

    def refresh(self) -> None:
        raise NotImplementedError

    def take_keyboard(self) -> None:
        """It goes to the first table or chart."""
        for view in (*self.findChildren(Grid), *self.findChildren(ChartView)):
            if view.isVisible():
                view.setFocus()
                return

    def lack(self) -> str:
        """What the user must do before there is anything to show."""
        if self.session.site.points:
            return ""
        return _(
            "There are no points yet. Drop your daily reports on this window, or choose File > Import reports."
        )

    def _note_pick(self) -> None:
        self._is_pick_new = True

    def take_pick(self) -> Point | None:
        """The selected point, once: on opening, and when the user picks one.

        A change in which point is most urgent must not move a grid that someone is typing in.
        """
        if not self._is_pick_new or not self.session.selected:
            return None
        self._is_pick_new = False
        return self.session.site.points[self.session.selected[0]]

    def follow_selection(self) -> None:
        self.invalidate()

    def invalidate(self) -> None:
        self._is_stale = not self.isVisible()
        if self._is_stale:
            return
        self.hint.setText(self.lack())
        if self.hint.text():
            self.setCurrentWidget(self.hint)
        else:
            self.prepare()
            self.setCurrentIndex(_CONTENT)
            self.refresh()

    def showEvent(self, event: Any) -> None:
        if self._is_stale:
            self.invalidate()
