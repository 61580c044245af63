"""Every research control in one place: the two papers' models, their settings and their studies."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QToolButton, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, panel, row
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows import research
from settlement_gui.workflows.forecasting import estimator_of
from settlement_gui.workflows.research import (
    Estimator,
    Experiment,
    IndirectSettings,
    Kernel,
    Output,
    PaperSettings,
    Scaling,
    Split,
    Study,
    Subject,
    Training,
)

_NETWORK_STUDIES = {study for study in Study if study.is_of_network}
_WIDEST_STUDY_PX = 520
_TRAINED_INDIRECTLY = {Study.FILL_GAP, Study.VALIDATION, Study.SIMULATION}


class ResearchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.study = Picker([(_title(study), study) for study in Study], picked=self._change_study)
        self.subject = Picker(picked=self._change_subject)
        for picker, name in ((self.study, _("Study")), (self.subject, _("Run on"))):
            picker.setAccessibleName(name)
            picker.setMinimumWidth(90)
        self.study.setMaximumWidth(_WIDEST_STUDY_PX)
        self.shows_settings = QToolButton(text=_("Settings"), checkable=True)
        self.fills_gaps = QCheckBox(_("Show these estimates on this point's charts"))
        self.fills_gaps.clicked.connect(self._choose_estimator)
        self._import = button(_("Import simulated pairs…"), self._import_pairs, "import")
        self._import.setToolTip(
            _("For a structure that cannot be read: training pairs from a numerical model")
        )
        self.outcome = OutcomeView(session, _("Choose a study, and run it on this project."))

        settings = panel(self._build_settings())
        settings.hide()
        self.shows_settings.toggled.connect(settings.setVisible)
        run = button(_("Run"), self.run, "play")
        self.setLayout(
            column(
                row((self.study, 8), (self.subject, 4), run, self.shows_settings, STRETCH, spacing=4),
                settings,
                row(self.fills_gaps, self._import, STRETCH),
                (self.outcome, 1),
                spacing=4,
            )
        )
        self._change_study()

    def _build_settings(self) -> QGridLayout:
        self.training = Picker(labelled(Training))
        self.hidden = QSpinBox(minimum=1, maximum=50, value=PaperSettings.design.hidden)
        self.past = QSpinBox(minimum=1, maximum=30, value=PaperSettings.past_days)
        self.seeds = QSpinBox(minimum=1, maximum=500, value=PaperSettings.seeds)
        self.sigmoid = Picker([(_("Linear"), False), (_("Sigmoid"), True)])
        self.estimator = Picker(labelled(list(Estimator)[1:]), Estimator.BP_SVM, self._change_subject)
        self.descent = Picker(labelled(Training), IndirectSettings.design.training)
        self.kernel = Picker(labelled(Kernel))
        self.scaling = Picker(labelled(Scaling))
        self.split = Picker(labelled(Split))
        self.output = Picker(labelled(Output))
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(2, 1)
        self._settings: list[tuple[QWidget, QWidget, set[Study]]] = []
        for name, field, studies in (
            (_("Training"), self.training, _NETWORK_STUDIES),
            (_("Hidden neurons"), self.hidden, _NETWORK_STUDIES - {Study.HIDDEN_SIZE, Study.HIDDEN_SWEEP}),
            (_("Past readings"), self.past, _NETWORK_STUDIES - {Study.PAST_READINGS}),
            (_("Networks for each size"), self.seeds, {Study.HIDDEN_SWEEP}),
            (_("Output neuron"), self.sigmoid, _NETWORK_STUDIES),
            (_("Model"), self.estimator, {Study.FILL_GAP}),
            (_("BP training"), self.descent, _TRAINED_INDIRECTLY),
            (_("SVM kernel"), self.kernel, _TRAINED_INDIRECTLY),
            (_("Normalisation"), self.scaling, _TRAINED_INDIRECTLY - {Study.SIMULATION}),
            (_("Split"), self.split, {Study.VALIDATION}),
            (_("Target"), self.output, {Study.VALIDATION}),
        ):
            caption = label(name)
            field.setAccessibleName(name)
            grid.addWidget(caption, len(self._settings), 0)
            grid.addWidget(field, len(self._settings), 1)
            self._settings.append((caption, field, studies))
        return grid

    def refresh(self) -> None:
        site = self._session.site
        subjects = research.subjects(site, self.study.value)
        self.subject.offer([(self._name(subject), subject) for subject in subjects])
        self.subject.setVisible(bool(subjects))
        self._show_choice()

    def follow_selection(self) -> None:
        site = self._session.site
        for point_id in self._session.selected[:1]:
            point = site.points[point_id]
            wanted = Subject(point.name, point.pit_id, (point,))
            if self.study.value in (Study.FORECAST, Study.FILL_GAP) and point.item.is_settlement:
                self.subject.choose(wanted)
                self._show_choice()

    def run(self) -> None:
        site = self._session.site
        experiment = self._experiment()
        self.outcome.run(experiment.study.label, lambda progress: research.run(site, experiment, progress))

    def _name(self, subject: Subject) -> str:
        pit = self._session.site.pits[subject.pit_id].name
        return " · ".join(dict.fromkeys([subject.name, pit]))

    def _experiment(self) -> Experiment:
        design = replace(
            PaperSettings.design,
            hidden=self.hidden.value(),
            training=self.training.value,
            sigmoid_output=self.sigmoid.value,
        )
        indirect_design = replace(IndirectSettings.design, training=self.descent.value)
        return Experiment(
            self.study.value,
            self.subject.value,
            PaperSettings(design, self.past.value(), self.seeds.value()),
            IndirectSettings(self.kernel.value, self.scaling.value, indirect_design),
            self.estimator.value,
            self.split.value,
            self.output.value,
        )

    def _change_study(self) -> None:
        for caption, field, studies in self._settings:
            caption.setVisible(self.study.value in studies)
            field.setVisible(self.study.value in studies)
        self._import.setVisible(self.study.value is Study.SIMULATION)
        self.outcome.clear()
        self.refresh()
        self.follow_selection()

    def _change_subject(self) -> None:
        self.outcome.clear()
        self._show_choice()

    def _show_choice(self) -> None:
        subject = self.subject.value
        is_filling = self.study.value is Study.FILL_GAP and subject is not None
        self.fills_gaps.setVisible(is_filling)
        self.fills_gaps.setEnabled(not self._session.as_of)
        if is_filling:
            self.fills_gaps.setChecked(
                estimator_of(self._session.site, subject.points[0]) is self.estimator.value
            )

    def _choose_estimator(self, is_chosen: bool) -> None:
        estimator = self.estimator.value if is_chosen else Estimator.AUTO
        self._session.edit(research.estimator_chosen(self.subject.value.points[0], estimator))

    def _import_pairs(self) -> None:
        site = self._session.site
        selected = self._session.selected
        pit_id = site.points[selected[0]].pit_id if selected else next(iter(site.pits))
        title = _("Training pairs for a structure beside {pit}").format(pit=site.pits[pit_id].name)
        if path := ask_path(self, title, _("Reports (*.xlsx *.xlsm *.xls *.ods *.csv)")):
            self._session.work(
                _("Reading"), lambda _progress: research.pairs_imported(path, pit_id), self._session.edit
            )


def _title(study: Study) -> str:
    model = _("Neural network") if study.is_of_network else Estimator.BP_SVM.label
    return _("{label}: {text}").format(label=model, text=study.label)
