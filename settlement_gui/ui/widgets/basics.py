"""Small builders that keep pages short, and users' text plain."""

import html
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, cast

from PySide6.QtCore import QDate, QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCharFormat
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDateEdit,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from settlement_gui.ui.theme import icon

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # with its stretch; None is an empty stretch


def label(text: str = "", style: str = "", wraps: bool = False) -> QLabel:
    """Never read as HTML. `style` names a rule in resources/style.qss."""
    made = QLabel(text, objectName=style, wordWrap=wraps)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


def plain_tip(text: str) -> str:
    return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>' if text else ""


def plain_caption(text: str) -> str:
    """For menus and buttons, where & marks a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], icon_name: str = "", style: str = "") -> QPushButton:
    made = QPushButton(text, objectName=style, autoDefault=False)
    if icon_name:
        made.setIcon(icon(icon_name))
    made.clicked.connect(lambda: action())
    return made


def tool(icon_name: str, tip: str, action: Callable[[], object], colour: str = "") -> QToolButton:
    made = QToolButton(toolTip=tip, accessibleName=tip, icon=icon(icon_name, colour))
    made.clicked.connect(lambda: action())
    return made


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> Any:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for given in parts:
        part, stretch = given if isinstance(given, tuple) else (given, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout, style: str = "") -> QWidget:
    made = QWidget(objectName=style)
    made.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    made.setLayout(layout)
    return made


class Scroller(QScrollArea):
    """Scrolls only on a screen too small for its content's least size.

    Qt's own resizing would give content with any wrapping label its preferred height instead.
    """

    def __init__(self, layout: QLayout) -> None:
        super().__init__(frameShape=QScrollArea.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._content = panel(layout)
        self.setWidget(self._content)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._content.resize(self.viewport().size().expandedTo(self._content.minimumSizeHint()))
        return super().viewportEvent(event)


def split(*parts: tuple[QWidget, int], across: bool = False) -> QSplitter:
    """Widgets with their shares of the space."""
    made = QSplitter(
        Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical,
        childrenCollapsible=False,
        handleWidth=8,
    )
    for widget, _share in parts:
        made.addWidget(widget)
    made.setSizes([1000 * share for _widget, share in parts])
    return made


class Picker(QComboBox):
    """A drop-down of Python values. Qt's own item data would turn an enum into a string."""

    def __init__(
        self,
        options: Iterable[tuple[str, Any]] = (),
        chosen: Any = None,
        picked: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(
            sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents, maxVisibleItems=20, maximumWidth=340
        )
        self._options: list[tuple[str, Any]] = []
        self.offer(options, chosen)
        if picked:
            self.currentIndexChanged.connect(lambda: picked())

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self._options else None

    def choose(self, value: Any) -> None:
        self.offer(self._options, value)

    def offer(self, options: Iterable[tuple[str, Any]], chosen: Any = ...) -> None:
        """Quietly. The choice stays as it was unless one is given."""
        if chosen is ...:
            chosen = self.value
        options = list(options)
        with QSignalBlocker(self):
            if [text for text, _value in options] != [text for text, _value in self._options]:
                self.clear()
                self.addItems([text for text, _value in options])
            self._options = options
            self.setCurrentIndex(
                next((place for place, (_text, value) in enumerate(options) if value == chosen), 0)
            )


def labelled(choices: Iterable[Any]) -> list[tuple[str, Any]]:
    return [(choice.label, choice) for choice in choices]


class DayEdit(QDateEdit):
    def __init__(self, day: date) -> None:
        super().__init__(calendarPopup=True, displayFormat="yyyy-MM-dd", keyboardTracking=False)
        self.value = day
        self._has_moved_on = False
        for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):  # red is for alarms
            self.calendarWidget().setWeekdayTextFormat(weekend, QTextCharFormat())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A full year or month moves on by itself, and the dash typed after it must not skip the next part."""
        if event.text().isdigit() and self.lineEdit().selectedText() == self.text():
            self.setSelectedSection(QDateEdit.Section.YearSection)  # a whole date is being typed over it
        section = self.currentSection()
        is_spare_dash = self._has_moved_on and event.text() in ("-", "/", ".")
        if not is_spare_dash:
            super().keyPressEvent(event)
        self._has_moved_on = event.text().isdigit() and self.currentSection() != section

    def event(self, event: QEvent) -> bool:
        """Undo and redo are the project's, even here."""
        keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and any(map(event.matches, keys))
        ):
            return False
        return super().event(event)

    @property
    def value(self) -> date:
        return cast(date, self.date().toPython())

    @value.setter
    def value(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))
