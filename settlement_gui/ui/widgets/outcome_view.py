"""Shows the result of a study that runs in the background: a sentence, its charts and its table."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QWidget

from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column, label, panel, row, split
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.grids import TableView


class OutcomeView(QWidget):
    def __init__(self, session: Session, invitation: str = "", across: bool = False) -> None:
        super().__init__()
        self._session, self._invitation = session, invitation
        self._job: Job | None = None
        self.summary, self.table = label(invitation, "muted", wraps=True), TableView(session)
        self.table.setMinimumHeight(130)
        self.charts: list[ChartView] = []
        self._chart_row = row()
        self._body = split((panel(self._chart_row), 3), (self.table, 3 if across else 2), across=across)
        self._body.hide()
        self.setLayout(column(self.summary, (self._body, 100), None))
        session.opened.connect(self.clear)
        session.activity_changed.connect(self._notice_cancel)

    def clear(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
        self.summary.setText(self._invitation)
        self._body.hide()

    def run(self, title: str, work: Callable[[Progress], Outcome], headline: QLabel | None = None) -> None:
        def show(outcome: Outcome) -> None:
            self._show(outcome)
            if headline:
                headline.setText(outcome.headline)

        self.clear()
        if headline:
            headline.clear()
        self.summary.setText(_("Working…"))
        self._job = self._session.work(title, work, show, self._explain)

    def _show(self, outcome: Outcome) -> None:
        self._job = None
        self.summary.setText(outcome.summary)
        self._body.show()
        self.table.show_table(outcome.table)
        while len(self.charts) < len(outcome.charts):
            self.charts.append(ChartView(self._session))
            self._chart_row.addWidget(self.charts[-1], 1 if len(self.charts) > 1 else 2)
        for place, view in enumerate(self.charts):
            view.setVisible(place < len(outcome.charts))
            if place < len(outcome.charts):
                view.show_chart(outcome.charts[place])

    def _explain(self, error: Exception) -> None:
        self.clear()
        self.summary.setText(str(error)) if isinstance(error, Refusal) else self._session.failed.emit(error)

    def _notice_cancel(self) -> None:
        if self._job and self._job.is_cancelled:
            self.clear()
