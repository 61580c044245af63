"""The Buildings page: each structure's façades and likely damage, and its settlement over time."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QLayout, QStackedWidget, QTabBar

from settlement_gui.charts.buildings import (
    FacadeOutlook,
    assumptions,
    building_of,
    categories,
    damage_table,
    facade_outlooks,
    facade_table,
    profile_chart,
    profile_text,
)
from settlement_gui.charts.chart import Chart, Mark
from settlement_gui.charts.review import review_charts
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.table import Table
from settlement_gui.ui.dialogs.site import edit_building
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, panel, row
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.fitted_table import FittedTable
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows import forecasting, structures
from settlement_gui.workflows.structures import Structure

_MOST_CURVES = 8  # as many as there are colours
_MOST_ROWS = 4  # of the façades' table that are in view at once
_DAMAGE_TAB = 0
_SETTLEMENT_TAB = 1
_ALL_TAB = 2
_GIVING_WAY = 2, 1  # of every building's table: the strain, and then the façade


class _Findings(NamedTuple):
    outlooks: list[FacadeOutlook]
    summary: Table
    history: Chart
    every_building: Table
    every_note: list[str]


class BuildingsPage(Page):
    def build(self) -> QLayout:
        session = self.session
        self._outlooks: list[FacadeOutlook] = []  # for each row of the façades' table
        self._jobs: list[Job] = []
        self.structure = Picker(picked=self._show_structure)
        self.structure.setAccessibleName(_("Structure"))
        self.structure.setMinimumWidth(70)
        self.details = button(_("Details…"), self._edit_building)
        self.verdict = label("", "strong", wraps=True)
        self.note = label("", "muted", wraps=True)
        self.facades = FittedTable(session, giving_way=())
        self.facades.row_chosen.connect(self._show_facade)
        self.profile = ChartView(session)
        self.summary = TableView(session)
        self.settlement = ChartView(session, shows_title=False)

        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False, objectName="inner")
        self._bodies = QStackedWidget()
        for title, table, chart in (
            (_("Façades"), self.facades, self.profile),
            (_("Settlement and tilt"), self.summary, self.settlement),
        ):
            self.tabs.addTab(title)
            self._bodies.addWidget(panel(column(table, (chart, 1), spacing=6)))
        self.every_building = FittedTable(session, giving_way=_GIVING_WAY)
        self._every_note = label("", "muted", wraps=True)
        self.tabs.addTab(_("All buildings"))
        self._bodies.addWidget(panel(column((self.every_building, 1), self._every_note, spacing=6)))
        self.tabs.currentChanged.connect(self._show_tab)
        head = row(self.structure, self.tabs, STRETCH, self.details)
        self._words = panel(column(self.verdict, self.note, spacing=4))
        return column(head, self._words, (self._bodies, 1), spacing=4)

    def lack(self) -> str:
        if self.session.site.points and not structures.structures(self.session.site):
            return _("The project has no building or pipeline points.")
        return super().lack()

    def refresh(self) -> None:
        """It goes to the structure of a point that is picked, and otherwise stays where it was."""
        site = self.session.site
        held = self.structure.value
        picked = self.take_pick()
        found = structures.structures(site)
        wanted = [new for new in found if picked in new.points]
        wanted += [new for new in found if held and (new.pit_id, new.name) == (held.pit_id, held.name)]
        options = [(f"{new.name} · {site.pits[new.pit_id].name}", new) for new in found]
        self.structure.offer(options, next(iter(wanted), None))
        self._show_structure()

    def _show_tab(self) -> None:
        self._bodies.setCurrentIndex(self.tabs.currentIndex())
        for of_one in (self.structure, self.details):
            of_one.setEnabled(self.tabs.currentIndex() != _ALL_TAB)
        self._words.setVisible(self.tabs.currentIndex() != _ALL_TAB)

    def _show_structure(self) -> None:
        site = self.session.site
        forecasts = self.session.forecasts
        structure: Structure = self.structure.value
        by_movement = sorted(structure.points, key=lambda point: -abs(site.track(point.id).value[-1:]).sum())
        plotted = [point for point in structure.points if point in by_movement[:_MOST_CURVES]]

        def work_out(_progress: Progress) -> _Findings:
            outlooks = facade_outlooks(site, structure.points, forecasts) if structure.is_named else []
            history = replace(review_charts(site, plotted, forecasts)[0], title=structure.name)
            summary = structures.structure_table(site, structure, forecasts)
            return _Findings(outlooks, summary, history, *damage_table(site, forecasts))

        def show(findings: _Findings) -> None:
            self._show_findings(structure, findings)
            self._jobs.append(
                self.session.work(
                    "", lambda _progress: forecasting.estimate_marks(site, *plotted), self._add_estimates
                )
            )

        for job in self._jobs:
            job.cancel()
        self._jobs = [self.session.work("", work_out, show)]

    def _show_findings(self, structure: Structure, findings: _Findings) -> None:
        site = self.session.site
        had_facades = bool(self._outlooks)
        outlooks = findings.outlooks
        self._outlooks = [outlook for outlook in outlooks for profile in outlook if profile]
        building = building_of(site, structure.points) if structure.is_named else None
        self.details.setVisible(building is not None)
        self.verdict.setText(_verdict(outlooks))
        self.verdict.setVisible(bool(outlooks))
        if building:
            self.note.setText(" ".join(assumptions(building, outlooks)))
        elif not structure.is_named:
            self.note.setText(
                _(
                    "Select a building's points and give them a structure (Ctrl+E), to get its damage category and its alarms on differential settlement and tilt."
                )
            )
        self.note.setVisible(bool(building) or not structure.is_named)

        self.tabs.setTabEnabled(_DAMAGE_TAB, bool(outlooks))
        self.tabs.setTabVisible(_ALL_TAB, len(findings.every_building.rows) > 1)
        self.every_building.show_table(findings.every_building)
        self._every_note.setText(" ".join(findings.every_note))
        if not (outlooks and had_facades) and self.tabs.currentIndex() != _ALL_TAB:
            self.tabs.setCurrentIndex(_DAMAGE_TAB if outlooks else _SETTLEMENT_TAB)
        self.summary.show_table(findings.summary)
        self.summary.fit_height()
        self.settlement.show_chart(findings.history)
        if outlooks:
            self.facades.show_table(facade_table(site, structure.name, outlooks))
            self.facades.fit_height()
            hidden_px = (
                max(len(self._outlooks) - _MOST_ROWS, 0) * self.facades.verticalHeader().defaultSectionSize()
            )
            self.facades.setFixedHeight(self.facades.maximumHeight() - hidden_px)
            self._show_facade(next(iter(self.facades.chosen_rows), 0))

    def _show_facade(self, row_number: int) -> None:
        self.profile.show_chart(profile_chart(self.session.site, self._outlooks[row_number]))

    def _add_estimates(self, marks: list[Mark]) -> None:
        chart = self.settlement.chart
        if marks:
            self.settlement.show_chart(replace(chart, marks=[*chart.marks, *marks]), keeps_view=True)

    def _edit_building(self) -> None:
        edit_building(self, self.session, self.structure.value.points)


def _verdict(outlooks: list[FacadeOutlook]) -> str:
    if not outlooks:
        return ""
    worst = outlooks[0].now
    now, ahead = categories(outlooks)
    sentences = [
        _("Worst is {facade}: {measures}.").format(facade=worst.facade.name, measures=profile_text(worst))
    ]
    if now:
        sentences.insert(0, _("Damage category {category}.").format(category=now.label))
    if ahead:
        day = next(outlook.ahead.day for outlook in outlooks if outlook.ahead)
        message = _("Forecast for {day}: category {category}.")
        sentences.append(message.format(day=short_date(day), category=ahead.label))
    return " ".join(sentences)
