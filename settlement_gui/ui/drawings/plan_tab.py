"""The full plan: contours and arrows, now, as forecast, or played through the job."""

from dataclasses import replace
from datetime import date
from functools import reduce
from operator import or_

import numpy as np
from PySide6.QtWidgets import QWidget

from settlement_gui.charts.plan_figures import HIDDEN, Playback
from settlement_gui.charts.site_plan import USUAL_LAYERS, Layer, Plan
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.ui.drawings.plan_editor import PlanEditor
from settlement_gui.ui.drawings.plan_view import PlanView
from settlement_gui.ui.drawings.time_slider import TimeSlider
from settlement_gui.ui.drawings.view import menu_button
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, Picker, column, panel, row
from settlement_gui.workflows.plans import Planner
from settlement_gui.workflows.ranking import state_ahead


class PlanTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._planner = Planner()
        self._job: Job | None = None
        self._playback: Playback | None = None
        self._playback_of: Snapshot | None = None
        self._playback_job: Job | None = None

        self.view = PlanView(session)
        self.editor = PlanEditor(self.view)
        self.pit = Picker(picked=self.refresh)
        self.item = Picker(picked=self.refresh)
        self.when = Picker(picked=self.refresh)
        for picker, name in ((self.pit, _("Pit")), (self.item, _("Item")), (self.when, _("Day"))):
            picker.setAccessibleName(name)
            picker.setMinimumWidth(70)
        self.time = TimeSlider()
        self.time.moved.connect(self._show_day)
        self.time.rested.connect(self._go_to_day)
        self.view.pit_opened.connect(self._open_pit)
        session.opened.connect(self._start_afresh)

        layers = menu_button("layers", _("What the plan shows"))
        self.layers = {}
        for layer, text in (
            (Layer.CONTOURS, _("Settlement contours")),
            (Layer.ARROWS, _("Arrows for wall movement")),
            (Layer.NAMES, _("Names")),
            (Layer.VALUES, _("Totals")),
            (Layer.ZONE, _("Zone of strong influence")),
        ):
            action = self.layers[layer] = layers.menu().addAction(text)
            action.setCheckable(True)
            action.setChecked(layer in USUAL_LAYERS)
            action.toggled.connect(self.refresh)
        more = menu_button("more", _("Copy or save the drawing"))
        more.menu().addActions(self.view.actions())
        self.controls = panel(row(self.pit, self.item, STRETCH, self.editor.button, layers, more, spacing=4))
        card = panel(column(self.editor.bar, (self.view, 1), margin=2, spacing=0), "card")
        self.setLayout(column((card, 1), row((self.time, 1), self.when), spacing=4))

    def _start_afresh(self) -> None:
        self.time.stop()
        for job in filter(None, (self._job, self._playback_job)):
            job.cancel()
        self._playback = None
        self._playback_of = None
        for picker in (self.pit, self.item, self.when):
            picker.choose(None)
        self.view.show_plan(Plan())

    def _open_pit(self, pit_id: int | None) -> None:
        self.pit.choose(pit_id)
        self.refresh()

    def refresh(self) -> None:
        if self.time.is_moving:
            self._show_day(self.time.slider.value())
            return
        site = self._session.site
        self.pit.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in site.pits.values())])
        self.pit.setVisible(len(site.pits) > 1)
        items = sorted({point.item for point in site.points.values()}, key=lambda item: item.rank)
        self.item.offer([(_("All items"), None), *((item.short_label, item) for item in items)])
        days = _("In {days} days").format(days=site.settings.horizon_days)
        self.when.offer([(_("Measured"), False), (days, True)])
        self.time.show_days(self._session.live.reading_days, self._session.as_of)
        self._show_assessed()
        self._prepare_playback()

    def _chosen_layers(self) -> Layer:
        return reduce(or_, (layer for layer, action in self.layers.items() if action.isChecked()), Layer.KEY)

    def _show_assessed(self) -> None:
        site = self._session.site
        standings = self._session.assessment.standings
        forecasts = self._session.forecasts if self.when.value else None
        item = self.item.value
        pit_id = self.pit.value
        layers = self._chosen_layers()

        def draw(progress: Progress) -> Plan:
            states = {
                point_id: standing.state if forecasts is None else state_ahead(site, standing)
                for point_id, standing in standings.items()
                if item in (None, site.points[point_id].item)
            }
            return self._planner.plan(site, states, pit_id, layers, forecasts, progress)

        if self._job:
            self._job.cancel()
        self._job = self._session.work("", draw, self.view.show_plan)

    # Playing

    def _prepare_playback(self) -> None:
        live = self._session.live
        if live is self._playback_of:
            return

        def keep(playback: Playback) -> None:
            self._playback = playback

        if self._playback_job:
            self._playback_job.cancel()
        self._playback = None
        self._playback_of = live
        self._playback_job = self._session.work(
            "", lambda progress: self._planner.playback(live, progress), keep
        )

    def _show_day(self, row: int) -> None:
        """At once, from the playback. The full assessment follows when the slider rests."""
        playback = self._playback
        if playback is None or playback.layout is not self.view.plan.layout:
            return
        if self._job:
            self._job.cancel()
        self.when.choose(False)
        figures = playback.figures(row)
        if self.item.value:
            marks = np.where(playback.layout.is_of(self.item.value), figures.marks, HIDDEN)
            figures = replace(figures, marks=marks)
        left_off = [(point, None) for point, _state in self.view.plan.left_off]
        layers = self._chosen_layers()
        self.view.show_plan(
            replace(self.view.plan, figures=figures, pit_id=self.pit.value, layers=layers, left_off=left_off)
        )

    def _go_to_day(self, day: date) -> None:
        """The whole window goes with it. The last day is the present."""
        self._session.replay(None if day == self._session.live.last_day else day)
