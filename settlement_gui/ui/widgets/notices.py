"""Messages that stand in place above the pages, each with the action that deals with it."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.widgets.basics import button, column, label, panel, row, tool

Remedy = tuple[str, Callable[[], object]]
_LONGEST_TEXT = 600  # characters, so that a bar cannot push the pages off the screen
_STYLES = "alarm", "caution", "notice"  # most pressing first
_LOW_WINDOW_PX = 600
_MOST_BARS_IF_LOW = 2


class Notices(QWidget):
    def __init__(self, advice_topics: Collection[str]) -> None:
        super().__init__()
        self._advice_topics = advice_topics
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._stack = column(spacing=1)
        self.setLayout(self._stack)
        self.texts: dict[str, str] = {}  # by topic
        self._bars: dict[str, QWidget] = {}
        self._ranks: dict[str, int] = {}  # of each topic's style

    def put(self, topic: str, text: str, remedies: Sequence[Remedy] = (), style: str = "notice") -> None:
        """Replaces the topic's message; empty text removes it. One that was dismissed returns only if its text changes."""
        if self.texts.get(topic, "") == text:
            return
        self._dismiss(topic)
        self.texts[topic] = text
        if text:
            is_alarm = style == "alarm"
            close = tool("remove", _("Dismiss"), lambda: self._dismiss(topic), "white" if is_alarm else "")
            layout = row(
                (label(text[:_LONGEST_TEXT], wraps=True), 1),
                *(button(*remedy) for remedy in remedies),
                close,
                spacing=6,
            )
            layout.setContentsMargins(12, 2, 6, 2)
            self._bars[topic] = panel(layout, style)
            self._ranks[topic] = _STYLES.index(style)
            place = sum(self._ranks[other] <= self._ranks[topic] for other in self._bars) - 1
            self._stack.insertWidget(place, self._bars[topic])
            self._make_room()

    def clear(self) -> None:
        for topic in list(self.texts):
            self.put(topic, "")

    def _dismiss(self, topic: str) -> None:
        if bar := self._bars.pop(topic, None):
            self._stack.removeWidget(bar)
            bar.hide()
            bar.deleteLater()
            self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """In a low window, advice has only the room that the other bars leave."""
        is_low = self.window().height() < _LOW_WINDOW_PX
        advice = [bar for topic, bar in self._bars.items() if topic in self._advice_topics]
        for count, bar in enumerate(advice, len(self._bars) - len(advice) + 1):
            bar.setHidden(is_low and count > _MOST_BARS_IF_LOW)
