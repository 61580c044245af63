"""The Models page: how good the forecast has been here, with the papers' tools folded away under Research."""

from PySide6.QtWidgets import QLayout, QTabWidget

from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.forecast import IssuedForecast
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.research import ResearchPanel
from settlement_gui.ui.widgets.basics import column, label, panel
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows.accuracy import Accuracy, accuracy


class ModelsPage(Page):
    def build(self) -> QLayout:
        self.sentence = label("", "strong", wraps=True)
        self.comparison = OutcomeView(self.session)
        self.by_item = OutcomeView(self.session)
        self.chances = OutcomeView(self.session)
        self.research = ResearchPanel(self.session)
        self._scored: Snapshot | None = None
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setObjectName("inner")
        self.tabs.tabBar().setDrawBase(False)
        for title, view in (
            (_("Accuracy here"), self.comparison),
            (_("Every item"), self.by_item),
            (_("Chances"), self.chances),
            (_("Research"), self.research),
        ):
            layout = column((view, 1))
            layout.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(panel(layout), title)
        return column(self.sentence, (self.tabs, 1), spacing=4)

    def follow_selection(self) -> None:
        """Scores are for the whole site."""
        if self.isVisible() and self._is_built:
            self.research.follow_selection()

    def refresh(self) -> None:
        self.research.refresh()
        if self._scored is not self.session.site:
            self._scored = self.session.site
            self.session.use_project(lambda project: project.issued_forecasts(), self._score)

    def _score(self, issued: list[IssuedForecast]) -> None:
        site = self.session.site
        found: list[Accuracy] = []

        def replay(progress: Progress) -> Outcome:
            found.append(accuracy(site, issued, progress))
            return found[0].by_model

        def show_the_rest(outcome: Outcome) -> None:
            self.sentence.setText(outcome.headline)
            self.by_item.show_outcome(found[0].by_item)
            self.chances.show_outcome(found[0].chances)

        self.sentence.clear()
        for view in (self.by_item, self.chances):
            view.say(_("This is shown once the site's history has been replayed."))
        self.comparison.run(_("Replaying"), replay, show_the_rest)
