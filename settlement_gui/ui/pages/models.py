"""The Models page: how good the forecast has been here, with the papers' tools folded away under Research."""

from functools import cached_property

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
from settlement_gui.workflows.accuracy import Accuracy, accuracy, has_same_scores


class ModelsPage(Page):
    def build(self) -> QLayout:
        self.sentence = label("", "strong", wraps=True)
        self.comparison = OutcomeView(self.session)
        self.by_item = OutcomeView(self.session)
        self.chances = OutcomeView(self.session)
        self._research_tab = column()
        self._forget()
        self.session.opened.connect(self._forget)
        self.comparison.cancelled.connect(self._forget)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setObjectName("inner")
        self.tabs.tabBar().setDrawBase(False)
        for title, layout in (
            (_("Accuracy here"), column((self.comparison, 1))),
            (_("Every item"), column((self.by_item, 1))),
            (_("Chances"), column((self.chances, 1))),
            (_("Research"), self._research_tab),
        ):
            layout.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(panel(layout), title)
        self.tabs.currentChanged.connect(self._show_tab)
        return column(self.sentence, (self.tabs, 1), spacing=4)

    def _forget(self) -> None:
        self._scored: Snapshot | None = None

    @cached_property
    def research(self) -> ResearchPanel:
        """Built when its tab is first shown, which on most sites is never."""
        research = ResearchPanel(self.session)
        self._research_tab.addWidget(research, 1)
        return research

    @property
    def _shows_research(self) -> bool:
        return (
            self.isVisible() and self._is_built and self.tabs.currentWidget().layout() is self._research_tab
        )

    def _show_tab(self) -> None:
        if self._shows_research:
            self.research.refresh()
            self.research.follow_selection()

    def follow_selection(self) -> None:
        """Scores are for the whole site."""
        if self._shows_research:
            self.research.follow_selection()

    def refresh(self) -> None:
        if self._shows_research:
            self.research.refresh()
        site = self.session.site
        if self._scored is None or not has_same_scores(self._scored, site):
            self._scored = site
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
