"""The Overview's plan: points by state, and nothing else."""

from collections.abc import Mapping

from settlement_gui.charts.site_plan import Layer, Plan
from settlement_gui.domain.alert import State
from settlement_gui.ui.drawings.plan_view import PlanView
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.workflows.plans import Planner


class PlanCard(PlanView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.states: Mapping[int, State] = {}
        self._planner = Planner()
        self._job: Job | None = None
        session.opened.connect(self._clear)

    def _clear(self) -> None:
        if self._job:
            self._job.cancel()
        self.show_plan(Plan())

    def show_states(self, states: Mapping[int, State], pit_id: int | None = None) -> None:
        """Points with no state are hidden."""
        self.states = states
        site = self.session.site
        if self._job:
            self._job.cancel()
        self._job = self.session.work(
            "",
            lambda progress: self._planner.plan(
                site, states, pit_id, Layer.NAMES | Layer.ZONE, None, progress
            ),
            self.show_plan,
        )
