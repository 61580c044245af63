"""The Overview: what is wrong today, and what will be this week."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout

from settlement_gui.domain.alert import State
from settlement_gui.domain.jobs import Progress, counted
from settlement_gui.domain.language import _
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table
from settlement_gui.ui import theme
from settlement_gui.ui.drawings.plan_card import PlanCard
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import STRETCH, Picker, column, panel, row, split, tool
from settlement_gui.ui.widgets.fitted_table import FittedTable
from settlement_gui.ui.widgets.state_counts import StateCounts
from settlement_gui.workflows.ranking import is_forecast_to_rise, ranking_table, state_ahead

_LOW_WINDOW_PX = 600  # below this there is no room for both the plan and the list
_LEAST_LIST_PX = 130
_LEAST_LIST_ALONE_PX = 210
_WIDEST_PICKER_PX = 170  # so that a pit's long name cannot widen the page
# The columns that a narrow list does without, first to last: see `ranking_table`.
_GIVING_WAY = 10, 9, 5, 7, 4, 1
_GIVING_WAY_TO_REASONS = 5, 6, 4, 7, 9, 3, 1  # for a list of points that cannot be assessed

Ranking = tuple[list[Standing], Table, dict[int, State]]  # and the states that the plan shows


class OverviewPage(Page):
    point_opened = Signal()

    def build(self) -> QLayout:
        self.counts = StateCounts()
        self.counts.toggled.connect(self._apply_filters)
        self.when = Picker(picked=self._apply_filters)
        self.zoom = Picker(picked=self._apply_filters)
        self.item = Picker(picked=self._apply_filters)
        for picker in (self.zoom, self.item):
            picker.setMaximumWidth(_WIDEST_PICKER_PX)
        self.plan = PlanCard(self.session)
        self.plan.point_opened.connect(self._open)
        self.plan.pit_opened.connect(self._zoom_to)
        self._ranked: list[Standing] = []
        self._job: Job | None = None
        self.ranking = FittedTable(self.session, _GIVING_WAY)
        self.ranking.row_chosen.connect(lambda place: self.session.select([self._ranked[place].point_id]))
        self.ranking.row_opened.connect(lambda place: self._open(self._ranked[place].point_id))
        self.session.opened.connect(self._start_afresh)
        head = row(
            self.when,
            self.zoom,
            self.item,
            STRETCH,
            tool("fit", _("Show all of it"), self.plan.fit),
            spacing=6,
        )
        card = panel(column(head, (self.plan, 1), margin=6, spacing=0), "card")
        self._body = split((card, 5), (self.ranking, 4))
        self._order_by_height()
        return column(self.counts, (self._body, 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_built:
            self._order_by_height()

    def _order_by_height(self) -> None:
        """On a screen too low for both, the list of points comes before the plan."""
        is_low = self.window().height() < _LOW_WINDOW_PX
        self.ranking.setMinimumHeight(_LEAST_LIST_ALONE_PX if is_low else _LEAST_LIST_PX)
        place = 0 if is_low else 1
        if self._body.indexOf(self.ranking) != place:
            self._body.insertWidget(place, self.ranking)

    def _start_afresh(self) -> None:
        """One project's filters must not hide the next one's points."""
        self.counts.release()
        for picker in (self.when, self.zoom, self.item):
            picker.choose(None)
        if self._job:
            self._job.cancel()

    def follow_selection(self) -> None:
        self.update()

    def refresh(self) -> None:
        site = self.session.site
        self.counts.show_counts(self.session)
        self.when.offer(
            [(_("Now"), False), (_("In {days} days").format(days=site.settings.horizon_days), True)]
        )
        self.zoom.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in site.pits.values())])
        self.zoom.setVisible(len(site.pits) > 1)
        items = sorted({point.item for point in site.points.values()}, key=lambda item: item.rank)
        self.item.offer([(_("All items"), None), *((item.short_label, item) for item in items)])
        self.item.setVisible(len(items) > 1)
        self._apply_filters()

    def _zoom_to(self, pit_id: int | None) -> None:
        self.zoom.choose(pit_id)
        self._apply_filters()

    def _filter(self) -> Callable[[Standing], bool]:
        """By the counts that are pressed and the item chosen. A worker may call what it returns."""
        points = self.session.site.points
        item = self.item.value
        is_counted = self.counts.chosen()
        return lambda standing: is_counted(standing) and item in (None, points[standing.point_id].item)

    def _apply_filters(self) -> None:
        site = self.session.site
        standings = self.session.assessment.standings.values()
        is_wanted = self._filter()
        is_ahead = self.when.value
        pit_id = self.zoom.value

        def rank(progress: Progress) -> Ranking:
            wanted = list(filter(is_wanted, standings))
            states = {
                standing.point_id: state_ahead(site, standing) if is_ahead else standing.state
                for standing in counted(wanted, progress)
            }
            ranked = [
                standing for standing in wanted if pit_id in (None, site.points[standing.point_id].pit_id)
            ]
            return ranked, ranking_table(site, ranked, progress), states

        def show(ranking: Ranking) -> None:
            self._ranked, table, states = ranking
            self.plan.show_states(states, pit_id)
            looks = [(standing.state, is_forecast_to_rise(standing)) for standing in self._ranked]
            icons = {look: theme.point_icon(*look, site.settings) for look in set(looks)}
            is_of_doubts = {state for state, _will_rise in icons} == {State.CANNOT_ASSESS}
            self.ranking.giving_way = _GIVING_WAY_TO_REASONS if is_of_doubts else _GIVING_WAY
            self.ranking.show_table(table, [icons[look] for look in looks])

        if self._job:
            self._job.cancel()
        self._job = self.session.work("", rank, show)

    def _open(self, point_id: int) -> None:
        self.session.select([point_id])
        self.point_opened.emit()
