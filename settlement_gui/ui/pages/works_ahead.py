"""Where each point of a pit will be at the end of a stage, under each of its plans."""

from PySide6.QtWidgets import QWidget

from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, Picker, column, label, labelled, row
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows.stage_outlook import StageOutlook, StagePlanner, stages_ahead


class StageAheadTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pit_id = 0
        self._start_afresh()
        session.opened.connect(self._start_afresh)
        self.stage = Picker(picked=self._ask)
        self.item = Picker(picked=self._show)
        for picker, name in ((self.stage, _("To the end of")), (self.item, _("Item"))):
            picker.setAccessibleName(name)
            picker.setToolTip(name)
            picker.setMinimumWidth(90)
        self.headline = label("", "strong", wraps=True)
        self.outcome = OutcomeView(session, summary_last=True)
        self.outcome.table.row_chosen.connect(self._chart_row)
        self.setLayout(
            column(row((self.stage, 3), (self.item, 2), STRETCH), self.headline, (self.outcome, 1), spacing=4)
        )

    def _start_afresh(self) -> None:
        self._planner = StagePlanner()
        self._asked: object = None
        self._outlook: StageOutlook | None = None

    def show_pit(self, pit_id: int) -> None:
        site = self._session.site
        self._pit_id = pit_id
        stages = stages_ahead(site, pit_id)
        self.stage.offer(
            [(f"{short_date(stage.end, site.today)} · {stage.label}", stage) for stage in stages]
        )
        self.stage.setVisible(bool(stages))
        self._ask()

    def _ask(self) -> None:
        site = self._session.site
        pit_id = self._pit_id
        stage = self.stage.value
        planner = self._planner
        if self._asked == (site, pit_id, stage):
            return
        self._asked = site, pit_id, stage
        self._outlook = None
        self.headline.clear()
        self.item.hide()
        if stage is None:
            self.outcome.clear()
            self.outcome.say(_("This pit has no stage ahead. Enter its coming works under Programme."))
            return
        found: list[StageOutlook] = []

        def work(progress: Progress) -> Outcome:
            found.append(planner.outlook(site, pit_id, stage, progress))
            return found[0].outcome()

        self.outcome.run(_("Forecasting the stage"), work, lambda outcome: self._take(found[0], outcome))

    def _take(self, outlook: StageOutlook, outcome: Outcome) -> None:
        self._outlook = outlook
        self.item.offer(
            [(_("Every item"), None), *labelled(sorted(outlook.items, key=lambda item: item.rank))]
        )
        self.item.show()
        self.headline.setText(outcome.headline)
        if self.item.value:
            self._show()

    def _show(self, point: Point | None = None) -> None:
        if self._outlook:
            outcome = self._outlook.outcome(self.item.value, point)
            self.headline.setText(outcome.headline)
            self.outcome.show_outcome(outcome)

    def _chart_row(self, place: int) -> None:
        if self._outlook:
            self._show(self._outlook.points_of(self.item.value)[place])
