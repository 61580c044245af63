"""The Models page: how good the forecast has been here, and the first paper's studies."""

from PySide6.QtWidgets import QCheckBox, QLayout, QSpinBox, QTabWidget

from settlement_gui.domain.forecast import IssuedForecast
from settlement_gui.domain.language import _
from settlement_gui.prediction.options import Design, PaperSettings, Study, Training
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, panel, row
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows import comparing


class ModelsPage(Page):
    def build(self) -> QLayout:
        self.sentence = label("", "heading", wraps=True)
        self.comparison = OutcomeView(self.session)
        self.research = OutcomeView(
            self.session, _("Choose a study from the first paper, and run it on this project.")
        )
        self.study, self.training = Picker(labelled(Study), Study.HELD_OUT), Picker(labelled(Training))
        self.hidden = QSpinBox(minimum=1, maximum=50, value=15, suffix=_(" hidden neurons"))
        self.past = QSpinBox(minimum=1, maximum=30, value=3, suffix=_(" past readings"))
        self.sigmoid = QCheckBox(_("Sigmoid output"))
        self._scored: object = None
        self.tabs = QTabWidget(documentMode=True)
        network = row(
            self.training,
            self.hidden,
            self.past,
            self.sigmoid,
            STRETCH,
        )
        for title, layout in (
            (
                _("Accuracy here"),
                column(
                    row(button(_("Compare with the paper's network"), self.compare, "play"), STRETCH),
                    (self.comparison, 1),
                ),
            ),
            (
                _("Research"),
                column(
                    row(self.study, button(_("Run"), self.run_study, "play"), STRETCH),
                    network,
                    (self.research, 1),
                ),
            ),
        ):
            layout.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(panel(layout), title)
        return column(self.sentence, (self.tabs, 1), spacing=4)

    def follow_selection(self) -> None:
        """Scores are for the whole site."""

    @property
    def _settings(self) -> PaperSettings:
        return PaperSettings(
            Design(self.hidden.value(), self.training.value, sigmoid_output=self.sigmoid.isChecked()),
            self.past.value(),
        )

    def refresh(self) -> None:
        if self._scored is not self.session.site:
            self._scored = self.session.site
            self.compare(with_network=False)

    def compare(self, with_network: bool = True) -> None:
        site, settings = self.session.site, self._settings if with_network else None

        def score(issued: list[IssuedForecast]) -> None:
            self.comparison.run(
                _("Replaying"),
                lambda progress: comparing.accuracy(site, issued, settings, progress),
                self.sentence,
            )

        self.session.use_project(lambda project: project.issued_forecasts(), score)

    def run_study(self) -> None:
        site, study, settings = self.session.site, self.study.value, self._settings
        self.research.run(study.label, lambda progress: comparing.study(site, study, settings, progress))
