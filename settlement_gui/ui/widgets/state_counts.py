"""How many points are in each state. Pressing a count shows only those points."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from settlement_gui.domain.alert import State
from settlement_gui.domain.language import _
from settlement_gui.domain.standing import Standing
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_caption, plain_tip, row
from settlement_gui.workflows.forecasting import is_long_silent
from settlement_gui.workflows.ranking import is_forecast_to_rise


class StateCounts(QWidget):
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.of_state = {state: QPushButton(checkable=True, objectName="count") for state in State}
        self.forecast = QPushButton(checkable=True, objectName="count")
        self._buttons = [*self.of_state.values(), self.forecast]
        self._captions: dict[QPushButton, tuple[str, str]] = {}  # the count, and its name
        for made in self._buttons:
            made.toggled.connect(self.toggled)
        self.setLayout(row(*self._buttons, spacing=4))

    def release(self) -> None:
        for made in self._buttons:
            with QSignalBlocker(made):
                made.setChecked(False)

    def chosen(self) -> Callable[[Standing], bool]:
        """A test that a worker may call. With nothing pressed, every point passes."""
        states = {state for state, made in self.of_state.items() if made.isChecked()}
        wants_forecast = self.forecast.isChecked()
        if not states and not wants_forecast:
            return lambda _standing: True
        return lambda standing: standing.state in states or (wants_forecast and is_forecast_to_rise(standing))

    def show_counts(self, session: Session) -> None:
        site = session.site
        counts = session.assessment.counts
        for state, made in self.of_state.items():
            self._captions[made] = str(counts[state]), site.settings.name_of(state)
            made.setIcon(theme.state_icon(state, site.settings))
        retired = self.of_state[State.RETIRED]
        retired.setVisible(counts[State.RETIRED] > 0 or retired.isChecked())
        self._captions[self.forecast] = _forecast_count(session), _("Forecast to rise")
        self.forecast.setIcon(theme.forecast_icon())
        for made, (_count, name) in self._captions.items():
            made.setToolTip(plain_tip(f"{name}: {_('Show only these points')}"))
            made.setAccessibleName(name)
        self._fit()

    def minimumSizeHint(self) -> QSize:
        return QSize(1, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """On a narrow screen, names give way: first those of the counts that matter least."""
        for made, (count, name) in self._captions.items():
            made.setText(plain_caption(f"{count} {name}"))
        quiet = [self.of_state[State.RETIRED], self.of_state[State.NORMAL]]
        empty = [made for made, (count, _name) in self._captions.items() if count == "0"]
        shown = [made for made in self._buttons if not made.isHidden()]
        for made in [*quiet, *empty, *reversed(self._buttons)] if self._captions else ():
            if sum(other.sizeHint().width() + 4 for other in shown) > self.width():
                made.setText(self._captions[made][0])


def _forecast_count(session: Session) -> str:
    """With no current forecast, a zero would read as safe."""
    count = sum(map(is_forecast_to_rise, session.assessment.standings.values()))
    if session.forecasts and (count or not is_long_silent(session.site)):
        return str(count)
    return "…" if session.is_forecasting else "?"
