"""Messages that stand in place above the pages, each with the action that deals with it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.widgets.basics import button, column, label, panel, row, tool

Remedy = tuple[str, Callable[[], object]]
_LONGEST_TEXT = 600  # characters, so that a bar cannot push the pages off the screen


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._stack = column(spacing=1)
        self.setLayout(self._stack)
        self.texts: dict[str, str] = {}  # by topic
        self._bars: dict[str, QWidget] = {}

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
            self._stack.insertWidget(0 if is_alarm else -1, self._bars[topic])

    def is_showing(self, topic: str) -> bool:
        return topic in self._bars

    def clear(self) -> None:
        for topic in list(self.texts):
            self.put(topic, "")

    def _dismiss(self, topic: str) -> None:
        if bar := self._bars.pop(topic, None):
            bar.hide()
            bar.deleteLater()
