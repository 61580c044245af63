"""What the plan shows at each point: on one day, as forecast, or on any day of the job."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.alert import State
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.readings import DAY, Floats, day_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.contours import Mesh
from settlement_gui.geometry.layout import NO_GROUP, PlanLayout
from settlement_gui.geometry.sections import GROUND_ITEMS

# Besides each state's rank.
HIDDEN = -1
UNJUDGED = len(State)  # below its levels on a day that has not been assessed, which is not to say normal

# A reading stands for the plan's day if it is this near to its pit's latest survey of that item,
_SURVEY_DAYS = 3
# and that survey is no older than the longest interval in use.
_CURRENT_DAYS = 31

Marks = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class PlanFigures:
    """A row for each of a layout's spots."""

    marks: Marks
    day: date | None = None
    values: Floats | None = None  # as `Snapshot.movement`; NaN where there is no current one
    peaks: Floats | None = None  # what the contours' and arrows' scales must hold
    mesh: Mesh | None = None
    is_forecast: bool = False
    is_by_total: bool = False  # the marks come from totals, and not from a full assessment
    urgency: Floats | None = None  # with no values to go by, the lowest are named first


def _marks_of(layout: PlanLayout, states: Mapping[int, State]) -> Marks:
    """A point with no state is hidden."""
    ranks = {state: state.rank for state in State} | {None: HIDDEN}
    return np.array([ranks[states.get(point_id)] for point_id in layout.rows], np.int8)


def state_figures(site: Snapshot, layout: PlanLayout, states: Mapping[int, State]) -> PlanFigures:
    """With no values. `states` has the most urgent point first."""
    places = {point_id: place for place, point_id in enumerate(states)}
    urgency = np.array([places.get(point_id, np.inf) for point_id in layout.rows], float)
    return PlanFigures(_marks_of(layout, states), site.replayed_day or site.last_day, urgency=urgency)


def measured_figures(
    site: Snapshot, layout: PlanLayout, states: Mapping[int, State], progress: Progress = quietly
) -> PlanFigures:
    day = site.replayed_day or site.last_day
    values = np.full(len(layout.spots), np.nan)
    ages_days = np.full(len(layout.spots), np.inf)
    for point_id, row in counted(layout.rows.items(), progress):
        time, value = site.movement(point_id)
        if day and len(time) and states.get(point_id) is not State.RETIRED:
            values[row] = value[-1]
            ages_days[row] = (day - day_of(time[-1])).days
    values[~_is_current(_surveys(layout), ages_days)] = np.nan
    return PlanFigures(_marks_of(layout, states), day, values, values, _mesh(layout, values))


def forecast_figures(
    layout: PlanLayout, states: Mapping[int, State], forecasts: Mapping[int, Forecast]
) -> PlanFigures:
    """On the forecast's last day."""
    values = np.full(len(layout.spots), np.nan)
    for point_id, row in layout.rows.items():
        if point_id in forecasts:
            values[row] = forecasts[point_id].movement.value[-1]
    day = next((day_of(forecast.days[-1]) for forecast in forecasts.values()), None)
    return PlanFigures(
        _marks_of(layout, states), day, values, values, _mesh(layout, values), is_forecast=True
    )


def _surveys(layout: PlanLayout) -> NDArray[np.int64]:
    """A number for each spot, shared by those of one pit and item."""
    numbers: dict[object, int] = {}
    keys = ((spot.point.pit_id, spot.point.item) for spot in layout.spots)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _is_current(surveys: NDArray[np.int64], ages_days: Floats) -> NDArray[np.bool_]:
    latest_days = np.full(len(surveys), np.inf)
    np.minimum.at(latest_days, surveys, ages_days)
    return (ages_days <= latest_days[surveys] + _SURVEY_DAYS) & (ages_days <= _CURRENT_DAYS)


def _mesh(layout: PlanLayout, values: Floats) -> Mesh:
    is_ground = layout.is_of(*GROUND_ITEMS) & np.isfinite(values)
    groups = np.where(is_ground, layout.groups, NO_GROUP)
    return Mesh.joining(layout.places, groups, [shape.corners for shape in layout.pits])


class Playback:
    """Every day of the job, worked out beforehand so that it can be played. Points are judged by their totals alone."""

    def __init__(self, site: Snapshot, layout: PlanLayout, progress: Progress = quietly) -> None:
        self.layout = layout
        self.days = site.reading_days
        days = np.array(self.days, "datetime64[D]")
        shape = len(days), len(layout.spots)
        self._values = np.full(shape, np.nan, np.float32)
        self._ages_days = np.full(shape, np.inf, np.float32)
        self._marks = np.full(shape, HIDDEN, np.int8)
        for point_id, column in counted(layout.rows.items(), progress):
            time, value = site.movement(point_id)
            if not len(time):
                continue
            read_on = time.astype("datetime64[D]")
            latest = read_on.searchsorted(days, "right") - 1
            first = int(latest.searchsorted(0))
            totals = value[latest[first:]]
            self._values[first:, column] = totals
            self._ages_days[first:, column] = (days - read_on[latest])[first:] / DAY
            self._marks[first:, column] = _marks_by_total(site, point_id, days[first:], totals)
        self._surveys = _surveys(layout)
        lowest = np.fmin.reduce(self._values, initial=np.nan)
        highest = np.fmax.reduce(self._values, initial=np.nan)
        self._peaks = np.array(np.where(highest > -lowest, highest, lowest), float)
        self._mesh = _mesh(layout, self._peaks)

    def figures(self, row: int) -> PlanFigures:
        """On that one of `days`."""
        ages_days = self._ages_days[row].astype(float)
        values = np.where(_is_current(self._surveys, ages_days), self._values[row], np.nan).astype(float)
        mesh = self._mesh.among(np.isfinite(values))
        return PlanFigures(self._marks[row], self.days[row], values, self._peaks, mesh, is_by_total=True)


def _marks_by_total(site: Snapshot, point_id: int, days: NDArray[np.datetime64], totals: Floats) -> Marks:
    marks = np.full(len(days), UNJUDGED, np.int8)
    starts = sorted({date.min, *(value.start for value in site.control_values_of(point_id) if value.start)})
    for start in starts:
        first = int(days.searchsorted(np.datetime64(start)))
        marks[first:] = UNJUDGED
        for level, bounds in site.limit(point_id, start).total_levels.items():
            reached = np.where(bounds.share(totals[first:]) >= 1, level.state.rank, UNJUDGED)
            marks[first:] = np.minimum(marks[first:], reached)
    if len(days) and site.is_retired(point_id, day_of(days[-1])):
        marks[[site.is_retired(point_id, day) for day in days.tolist()]] = State.RETIRED.rank
    return marks
