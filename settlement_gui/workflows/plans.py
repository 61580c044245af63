"""The plan as the window asks for it, again and again: what has not changed is not worked out again."""

from collections.abc import Mapping
from threading import Lock

from settlement_gui.charts.backdrop import Backdrop, backdrop_inputs, site_backdrop, true_extent
from settlement_gui.charts.plan_figures import (
    Playback,
    forecast_figures,
    measured_figures,
    state_figures,
)
from settlement_gui.charts.site_plan import Layer, Plan, left_off_plan
from settlement_gui.domain.alert import State
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.layout import PlanLayout, layout_inputs, site_layout
from settlement_gui.geometry.positions import site_geometry


class Planner:
    """Any worker may call it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._layout: tuple[object, PlanLayout] = None, PlanLayout()
        self._backdrop: tuple[object, Backdrop | None] = None, None

    def _laid_out(self, site: Snapshot, progress: Progress) -> tuple[PlanLayout, Backdrop | None]:
        with self._lock:
            if self._backdrop[0] != (inputs := backdrop_inputs(site)):
                self._backdrop = inputs, None  # so that a damaged one is complained of once
                self._backdrop = inputs, site_backdrop(site)
            if self._layout[0] != (inputs := layout_inputs(site)):
                self._layout = inputs, site_layout(site, true_extent(site, self._backdrop[1]), progress)
            return self._layout[1], self._backdrop[1]

    def plan(
        self,
        site: Snapshot,
        states: Mapping[int, State],
        pit_id: int | None,
        layers: Layer,
        forecasts: Mapping[int, Forecast] | None,
        progress: Progress,
    ) -> Plan:
        """As measured, or as forecast if `forecasts` are given. Points with no state are hidden."""
        layout, backdrop = self._laid_out(site, progress)
        if not layers & (Layer.CONTOURS | Layer.ARROWS | Layer.VALUES):
            figures = state_figures(site, layout, states)
        elif forecasts is None:
            figures = measured_figures(site, layout, states, progress)
        else:
            figures = forecast_figures(layout, states, forecasts)
        plan = Plan(site, layout, figures, pit_id, layers, backdrop, left_off_plan(layout, states))
        # These are kept once worked out, and the window's thread should not be the one to do it.
        site_geometry(site)
        _ready = plan.contours, plan.arrows
        return plan

    def playback(self, site: Snapshot, progress: Progress) -> Playback:
        return Playback(site, self._laid_out(site, progress)[0], progress)
