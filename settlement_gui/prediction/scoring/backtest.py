"""How good forecasts have been on this site: replayed for each model, and as they were really issued."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, IssuedForecast, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.options import Model, PaperSettings
from settlement_gui.prediction.panel import Panel, carried

_MOST_ORIGINS = 20  # the network is trained again at each
_FIRST_ORIGIN = 20  # reading days, where the project has twice as many


@dataclass(frozen=True)
class Score:
    """Errors are mean absolute, in the items' unit."""

    horizon_days: int
    count: int
    error: float
    no_change_error: float  # on the same readings
    in_band: float

    @classmethod
    def of(cls, horizon_days: int, cases: Floats) -> "Score | None":
        """`cases` has a row of (actual, last, value, lower, upper) for each. None if no row is whole."""
        actual, last, value, lower, upper = cases[~np.isnan(cases).any(axis=1)].T
        if not len(actual):
            return None
        error = float(np.abs(value - actual).mean())
        no_change_error = float(np.abs(last - actual).mean())
        in_band = float(((lower <= actual) & (actual <= upper)).mean())
        return cls(horizon_days, len(actual), error, no_change_error, in_band)


@dataclass(frozen=True)
class Backtest:
    forecasts: dict[Model, list[SiteForecast]]
    notes: Sequence[str]


def issued(forecast: SiteForecast) -> IssuedForecast:
    """The part of a forecast, at least 7 days long, that is kept and scored."""
    bands = np.array([(own.value, own.lower, own.upper) for own in forecast.points.values()], np.float32)
    kept = bands[:, :, np.array(TRACKED_HORIZONS_DAYS) - 1].transpose(0, 2, 1)
    return IssuedForecast(forecast.origin, np.array(list(forecast.points), np.int64), kept)


def scores(site: Snapshot, forecasts: Iterable[IssuedForecast], items: Collection[Item]) -> Iterator[Score]:
    """Of items that share a unit, against the readings that arrived exactly 1, 3 and 7 days later."""
    points = sorted(
        (point for point in site.points.values() if point.item in items), key=lambda point: point.id
    )
    if not points or not site.last_day:
        return
    panel = Panel.of(site, points, site.last_day)
    point_ids = np.array([point.id for point in points])
    standing = carried(panel.values)
    cases = {horizon: [np.empty((0, 5))] for horizon in TRACKED_HORIZONS_DAYS}
    for forecast in forecasts:
        origin = panel.column_of(forecast.origin)
        is_there = np.isin(forecast.point_ids, point_ids)
        rows = point_ids.searchsorted(forecast.point_ids[is_there])
        for place, horizon in enumerate(TRACKED_HORIZONS_DAYS):
            if 0 <= origin < len(panel.days) - horizon:
                actual = panel.values[rows, origin + horizon]
                bands = forecast.bands_mm[is_there, place]
                cases[horizon].append(np.column_stack([actual, standing[rows, origin], bands]))
    for horizon, found in cases.items():
        if score := Score.of(horizon, np.vstack(found)):
            yield score


def replay_scores(site: Snapshot, forecasts: Iterable[SiteForecast], items: Collection[Item]) -> list[Score]:
    return list(scores(site, [issued(forecast) for forecast in forecasts if forecast.points], items))


def backtest(
    site: Snapshot,
    models: Sequence[Model] = tuple(Model),
    paper: PaperSettings = PaperSettings(),
    progress: Progress = quietly,
    items: Collection[Item] = tuple(Item),
) -> Backtest:
    """Each model forecasts from the same past days, knowing only what had been read by then.

    So that their errors compare, none is given a point that the first model does not forecast on that day.
    """
    origins = _origins(site, items)
    forecasts: dict[Model, list[SiteForecast]] = {}
    for done, model in enumerate(models):
        step = part_of(progress, done / len(models), (done + 1) / len(models))
        made = list(ModelRun(model, paper).forecasts(site, origins, max(TRACKED_HORIZONS_DAYS), step, items))
        forecasts[model] = list(map(_on_the_points_of, forecasts.get(models[0], made), made))
    message = _("Replayed from {count} days between {first} and {last}.")
    notes = [message.format(count=len(origins), first=origins[0], last=origins[-1])]
    if any(forecast.log_records for forecast in forecasts.get(Model.AUTO, ())):
        notes.append(_("Works known in hindsight: the later log served as the plan."))
    if Model.BPNN in models:
        notes.append(_("The network was trained by {method}.").format(method=paper.design.training.label))
    if site.settings.simulated:
        notes.append(_("This site is simulated."))
    return Backtest(forecasts, notes)


def _on_the_points_of(first: SiteForecast, forecast: SiteForecast) -> SiteForecast:
    shared = {point_id: own for point_id, own in forecast.points.items() if point_id in first.points}
    return replace(forecast, points=shared)


def _origins(site: Snapshot, items: Collection[Item]) -> list[date]:
    points = [point for point in site.points.values() if point.item in items]
    panel = Panel.of(site, points, site.last_day or site.today)
    read_days = panel.days[~np.isnan(panel.values).all(axis=0)].tolist()
    candidates = read_days[max(2, min(_FIRST_ORIGIN, len(read_days) // 2)) : -1]
    if not candidates:
        raise too_little_to_replay()
    return candidates[:: -(-len(candidates) // _MOST_ORIGINS)]


def too_little_to_replay() -> Refusal:
    return Refusal(_("There is too little history to replay: it takes readings on at least 4 days."))
