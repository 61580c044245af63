"""The Buildings page: each structure's settlement and tilt, and estimates for points that cannot be read."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QLayout, QTabWidget

from settlement_gui.charts import points as charts
from settlement_gui.charts.chart import Chart, Mark
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.prediction.options import Design, IndirectSettings, Kernel, Scaling, Split, Training
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, panel, row
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows import forecasting, structures
from settlement_gui.workflows.structures import Structure


class BuildingsPage(Page):
    def build(self) -> QLayout:
        session = self.session
        self.structure, self._note = Picker(picked=self._show_structure), label("", "muted", wraps=True)
        self.summary, self.settlement = TableView(session), ChartView(session, shows_title=False)
        self.target, self.split = (
            Picker(picked=self._show_tab),
            Picker(labelled(Split), picked=self._show_tab),
        )
        self.scaling, self.kernel = (
            Picker(labelled(Scaling), picked=self._show_tab),
            Picker(labelled(Kernel), picked=self._show_tab),
        )
        self.training = Picker(labelled(reversed(Training)), picked=self._show_tab)
        options = {
            _("Target"): self.target,
            _("Split"): self.split,
            _("Normalisation"): self.scaling,
            _("SVM kernel"): self.kernel,
            _("BP training"): self.training,
        }
        for name, picker in options.items():
            picker.setToolTip(name)
            picker.setAccessibleName(name)
            picker.setMinimumWidth(60)
        self.validation, self._variables_note = OutcomeView(session), label("", "muted", wraps=True)
        self._variables, self.variable_charts = QGridLayout(), list[ChartView]()
        self.hole, self.deflection = Picker(picked=self._show_tab), ChartView(session)
        self.tabs = QTabWidget(documentMode=True)
        self._shown: object = None
        for title, layout in (
            (_("Settlement and tilt"), column(self.summary, (self.settlement, 1))),
            (
                _("Measured and estimated"),
                column(row(*options.values(), STRETCH, spacing=4), (self.validation, 1)),
            ),
            (_("Equivalent variables"), column(self._variables_note, (self._variables, 1))),
            (_("Wall deflection"), column(row(self.hole, STRETCH), (self.deflection, 1))),
        ):
            layout.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(panel(layout), title)
        self.tabs.currentChanged.connect(self._show_tab)
        pairs = button(_("Import simulated pairs…"), self._import_pairs, "import")
        pairs.setToolTip(_("For a structure that cannot be read: training pairs from a numerical model"))
        return column(row(self.structure, STRETCH, pairs), self._note, (self.tabs, 1), spacing=4)

    def follow_selection(self) -> None:
        """The page keeps to its own choice of structure."""

    def refresh(self) -> None:
        site, held = self.session.site, self.structure.value
        found = structures.structures(site)
        chosen = next((each for each in found if held and each[:2] == held[:2]), None)
        self.structure.offer(
            [(f"{each.name} · {site.pits[each.pit_id].name}", each) for each in found], chosen
        )
        self._show_structure()

    def _show_structure(self) -> None:
        site, structure = self.session.site, self.structure.value
        self.tabs.setVisible(structure is not None)
        if structure is None:
            return self._note.setText(_("The project has no building or pipeline points."))
        self._note.setText(
            ""
            if structure.is_named
            else _(
                "Give these points a structure (Edit > Edit the selection) to get alerts on differential settlement and tilt."
            )
        )
        self._note.setVisible(not structure.is_named)
        self.target.offer(
            [
                (_("Worst point"), structure.points),
                *((point.name, [point]) for point in structure.points),
            ]
        )
        self.hole.offer(
            [
                (point.name, point)
                for point in site.points.values()
                if point.pit_id == structure.pit_id and point.item is Item.WALL_DEFLECTION
            ]
        )
        self.tabs.setTabEnabled(0, bool(structure.points))
        self.tabs.setTabEnabled(3, self.hole.count() > 0)
        return self._show_tab()

    def _show_tab(self) -> None:
        session, site, structure, tab = (
            self.session,
            self.session.site,
            self.structure.value,
            self.tabs.currentIndex(),
        )
        design = Design(11, self.training.value, tolerance=1e-3)
        settings, points, split = (
            IndirectSettings(self.kernel.value, self.scaling.value, design),
            self.target.value,
            self.split.value,
        )
        shown = (
            site,
            structure,
            tab,
            settings,
            points,
            split,
            self.hole.value,
            tab == 0 and bool(session.forecasts),
        )
        if structure is None or shown == self._shown:
            return
        self._shown = shown
        if tab == 0 and structure.points:
            self._show_settlement(structure, shown)
        elif tab == 1:
            self.validation.run(
                _("Training"),
                lambda progress: structures.validation(site, structure, points, settings, split, progress),
            )
        elif tab == 2:
            session.work(
                "",
                lambda _progress: structures.variable_charts(site, structure.pit_id),
                lambda found: self._show_variables(*found) if self._shown is shown else None,
            )
        elif self.hole.value:
            self.deflection.show_chart(charts.deflection_chart(site, self.hole.value))

    def _show_settlement(self, structure: Structure, shown: object) -> None:
        session, site = self.session, self.session.site
        self.summary.show_table(structures.structure_table(site, structure, session.forecasts))
        self.summary.fit_height()
        worst = sorted(structure.points, key=lambda point: -abs(site.track(point.id).value[-1:]).sum())[:8]
        points = [point for point in structure.points if point in worst]
        chart = charts.overlay_chart(site, points, session.forecasts, structure.name)
        self.settlement.show_chart(chart)

        def add(marks: list[Mark]) -> None:
            if self._shown is shown and marks:
                self.settlement.show_chart(replace(chart, marks=[*chart.marks, *marks]), keeps_view=True)

        session.work("", lambda _progress: forecasting.estimate_marks(site, *points), add)

    def _show_variables(self, found: list[Chart], note: str) -> None:
        self._variables_note.setText(note)
        for place in range(len(self.variable_charts), len(found)):
            self.variable_charts.append(ChartView(self.session, least_height=130))
            self._variables.addWidget(self.variable_charts[-1], place // 3, place % 3)
        for place, view in enumerate(self.variable_charts):
            view.setVisible(place < len(found))
            if place < len(found):
                view.show_chart(found[place])

    def _import_pairs(self) -> None:
        site, selected = self.session.site, self.session.selected
        pit_id = site.points[selected[0]].pit_id if selected else next(iter(site.pits))
        title = _("Training pairs for a structure beside {pit}").format(pit=site.pits[pit_id].name)
        if path := ask_path(self, title, _("Reports (*.xlsx *.xlsm *.xls *.ods *.csv)")):
            self.session.work(
                _("Reading"), lambda _progress: structures.pairs_imported(path, pit_id), self.session.edit
            )
