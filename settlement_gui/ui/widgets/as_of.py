"""The "as of" control, which shows the whole window as it stood on an earlier day."""

from bisect import bisect_left, bisect_right
from datetime import date

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import DayEdit, label, row, tool
from settlement_gui.workflows.forecasting import present_day


class AsOf(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown = date.today()
        self.day = DayEdit(self._shown)
        self.day.setAccessibleName(_("As of"))
        self.day.dateChanged.connect(lambda: self._go_to(self.day.value))
        self._forward = tool("forward", _("A day later"), lambda: self.step(1))
        self.setLayout(
            row(
                label(_("As of"), "muted"),
                tool("back", _("A day earlier"), lambda: self.step(-1)),
                self.day,
                self._forward,
                spacing=2,
            )
        )
        session.changed.connect(self._refresh)

    def _days(self) -> list[date]:
        """Those with readings, and today if the site has been silent since."""
        live = self._session.live
        return sorted({*live.reading_days, *filter(None, [present_day(live)])})

    def step(self, by: int) -> None:
        """To the next or the previous of those days."""
        if days := self._days():
            place = bisect_right(days, self._shown) if by > 0 else bisect_left(days, self._shown) - 1
            self._go_to(days[min(max(place, 0), len(days) - 1)])

    def _go_to(self, day: date) -> None:
        """The field has no range of its own, since a date passes through others while it is typed."""
        if days := self._days():
            self._show(min(max(day, days[0]), days[-1]))
            self._session.replay(self._shown)

    def _show(self, day: date) -> None:
        self._shown = day
        with QSignalBlocker(self.day):
            self.day.value = day

    def _refresh(self) -> None:
        days = self._days()
        self.setEnabled(bool(days))
        self._forward.setEnabled(self._session.as_of is not None)
        if days and (day := self._session.as_of or days[-1]) != self._shown:  # else leave any typing alone
            self._show(day)
