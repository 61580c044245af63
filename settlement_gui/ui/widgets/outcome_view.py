"""Shows the result of a study that runs in the background: a sentence, its charts and its table."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column, label, panel, split
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.grids import TableView

_CHARTS_IN_A_ROW = 2  # more would not fit a small screen


class OutcomeView(QWidget):
    cancelled = Signal()

    def __init__(self, session: Session, invitation: str = "", summary_last: bool = False) -> None:
        super().__init__()
        self._session = session
        self._invitation = invitation
        self._job: Job | None = None
        self.summary = label(invitation, "muted", wraps=True)
        self.table = TableView(session)
        self.table.setMinimumHeight(130)
        self.charts: list[ChartView] = []
        self._chart_grid = QGridLayout()
        self._chart_grid.setContentsMargins(0, 0, 0, 0)
        self._chart_panel = panel(self._chart_grid)
        self._body = split((self._chart_panel, 3), (self.table, 2))
        self._body.hide()
        body = self._body, 100
        self.setLayout(column(body, self.summary, None) if summary_last else column(self.summary, body, None))
        session.opened.connect(self.clear)
        session.activity_changed.connect(self._notice_cancel)

    def clear(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
        self.say(self._invitation)

    def say(self, text: str) -> None:
        """In place of any result."""
        self.summary.setText(text)
        self._body.hide()

    def run(
        self,
        title: str,
        work: Callable[[Progress], Outcome],
        then: Callable[[Outcome], object] = lambda _outcome: None,
    ) -> None:
        def show(outcome: Outcome) -> None:
            self._job = None
            self.show_outcome(outcome)
            then(outcome)

        self.clear()
        self.say(_("Working…"))
        self._job = self._session.work(title, work, show, self._explain)

    def show_outcome(self, outcome: Outcome) -> None:
        self.summary.setText(outcome.summary)
        self._body.show()
        self.table.show_table(outcome.table)
        self._chart_panel.setVisible(bool(outcome.charts))
        while len(self.charts) < len(outcome.charts):
            view = ChartView(self._session, least_height=180)
            self._chart_grid.addWidget(view, *divmod(len(self.charts), _CHARTS_IN_A_ROW))
            self.charts.append(view)
        for place, view in enumerate(self.charts):
            view.setVisible(place < len(outcome.charts))
        for view, chart in zip(self.charts, outcome.charts, strict=False):
            view.show_chart(chart)

    def _explain(self, error: Exception) -> None:
        self.clear()
        if isinstance(error, Refusal):
            self.say(str(error))
        else:
            self._session.failed.emit(error)

    def _notice_cancel(self) -> None:
        if self._job and self._job.is_cancelled:
            self.clear()
            self.cancelled.emit()
