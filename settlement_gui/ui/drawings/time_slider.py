"""A slider over the days on which anything was read, with a button that plays them through."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui import theme
from settlement_gui.ui.widgets.basics import label, row, tool

_PLAY_MS = 20_000  # for the whole job, within the two paces below
_PACES_MS = (50, 300)  # for a day
_REST_MS = 350
_PAGE_DAYS = 7


class TimeSlider(QWidget):
    moved = Signal(int)  # to this one of the days, at once
    rested = Signal(object)  # on this day

    def __init__(self) -> None:
        super().__init__()
        self._days: Sequence[date] = ()
        self.slider = QSlider(Qt.Orientation.Horizontal, pageStep=_PAGE_DAYS, accessibleName=_("Day"))
        self.play = tool("play", _("Play the job through"), self._toggle)
        self._day = label("", "strong")
        self._day.setMinimumWidth(self.fontMetrics().horizontalAdvance("0000-00-000"))
        self._player = QTimer(self)
        self._player.timeout.connect(self._step)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._come_to_rest)
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderReleased.connect(self._rest.start)
        self.setLayout(row(self.play, (self.slider, 1), self._day, spacing=6))

    @property
    def is_moving(self) -> bool:
        return self._player.isActive() or self.slider.isSliderDown() or self._rest.isActive()

    def show_days(self, days: Sequence[date], day: date | None) -> None:
        """Quietly. With no day, the last."""
        self._days = days
        self.setEnabled(len(days) > 1)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(len(days) - 1, 0))
            self.slider.setValue(bisect_right(days, day or date.max) - 1)
        self._day.setText(str(day or max(days, default="")))

    def stop(self) -> None:
        self._player.stop()
        self._rest.stop()
        self.play.setIcon(theme.icon("play"))

    def hideEvent(self, event: QHideEvent) -> None:
        """It does not play on behind another page."""
        if self.is_moving:
            self.stop()
            self._come_to_rest()

    def _move(self, row: int) -> None:
        self._day.setText(str(self._days[row]))
        self._rest.start()
        self.moved.emit(row)

    def _toggle(self) -> None:
        if self._player.isActive():
            self.stop()
            self._come_to_rest()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        quickest_ms, slowest_ms = _PACES_MS
        self._player.start(min(max(_PLAY_MS // len(self._days), quickest_ms), slowest_ms))
        self.play.setIcon(theme.icon("pause"))

    def _step(self) -> None:
        if self.slider.value() == self.slider.maximum():
            self._toggle()
        else:
            self.slider.setValue(self.slider.value() + 1)

    def _come_to_rest(self) -> None:
        if not self.is_moving and self._days:
            self.rested.emit(self._days[self.slider.value()])
