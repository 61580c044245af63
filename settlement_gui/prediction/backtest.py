"""How good forecasts have been on this site: replayed for each model, and as they were really issued."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, IssuedForecast, SiteForecast
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.forecasting import forecast_from
from settlement_gui.prediction.options import Model, PaperSettings
from settlement_gui.prediction.panel import carried
from settlement_gui.prediction.plan_notes import last_works_day

_MOST_ORIGINS = 20  # the network is trained again at each
_FIRST_ORIGIN = 20  # reading days, where the project has twice as many


@dataclass(frozen=True)
class Score:
    model: Model
    horizon_days: int
    count: int
    error_mm: float  # mean absolute
    no_change_error_mm: float  # on the same readings
    in_band: float


@dataclass(frozen=True)
class Backtest:
    scores: Sequence[Score]
    notes: Sequence[str]


def issued(forecast: SiteForecast) -> IssuedForecast:
    """The part of a forecast, at least 7 days long, that is kept and scored."""
    bands = np.array([(each.value, each.lower, each.upper) for each in forecast.points.values()], np.float32)
    kept = bands[:, :, np.array(TRACKED_HORIZONS_DAYS) - 1].transpose(0, 2, 1)
    return IssuedForecast(forecast.origin, np.array(list(forecast.points), np.int64), kept)


def scores(site: Snapshot, forecasts: Iterable[IssuedForecast], model: Model = Model.AUTO) -> Iterator[Score]:
    """Against the readings that arrived exactly 1, 3 and 7 days later."""
    point_ids = np.array(sorted(point.id for point in site.settlement_points), np.int64)
    days, values = site.daily(point_ids.tolist())
    if not len(days):
        return
    standing = carried(values)
    cases: list[list[np.ndarray]] = [[] for _horizon in TRACKED_HORIZONS_DAYS]
    for forecast in forecasts:
        origin = int((np.datetime64(forecast.origin) - days[0]).astype(int))
        is_there = np.isin(forecast.point_ids, point_ids)
        rows = point_ids.searchsorted(forecast.point_ids[is_there])
        for place, horizon in enumerate(TRACKED_HORIZONS_DAYS):
            if 0 <= origin < len(days) - horizon:
                cases[place].append(
                    np.column_stack(
                        [
                            values[rows, origin + horizon],
                            standing[rows, origin],
                            forecast.bands_mm[is_there, place],
                        ]
                    )
                )
    for horizon, found in zip(TRACKED_HORIZONS_DAYS, cases, strict=True):
        known = np.vstack([*found, np.empty((0, 5))])
        actual, last, value, lower, upper = known[~np.isnan(known).any(axis=1)].T
        if len(actual):
            errors = (float(np.abs(each - actual).mean()) for each in (value, last))
            yield Score(
                model, horizon, len(actual), *errors, float(((lower <= actual) & (actual <= upper)).mean())
            )  # type: ignore[call-arg]


def backtest(
    site: Snapshot,
    models: Sequence[Model] = tuple(Model),
    paper: PaperSettings = PaperSettings(),
    progress: Progress = quietly,
) -> Backtest:
    """Each model forecasts from the same past days, knowing only what had been read by then."""
    days, values = site.daily(point.id for point in site.settlement_points)
    read_days = days[~np.isnan(values).all(axis=0)].tolist()
    candidates = read_days[max(2, min(_FIRST_ORIGIN, len(read_days) // 2)) : -1]
    if not candidates:
        raise Refusal(
            _("There is too little history to replay: it takes settlement readings on at least 4 days.")
        )
    origins = candidates[:: -(-len(candidates) // _MOST_ORIGINS)]
    found: list[Score] = []
    for done, model in enumerate(models):
        step = part_of(progress, done / len(models), (done + 1) / len(models))
        forecasts = forecast_from(site, origins, max(TRACKED_HORIZONS_DAYS), model, step, paper)
        found += scores(site, [issued(each) for each in forecasts if each.points], model)
    notes = [
        _("Replayed from {count} days between {first} and {last}.").format(
            count=len(origins), first=origins[0], last=origins[-1]
        )
    ]
    if any(last_works_day(site, pit_id) > origins[0] for pit_id in site.pits):
        notes.append(_("Works known in hindsight: the later log served as the plan."))
    if Model.BPNN in models:
        notes.append(_("The network was trained by {method}.").format(method=paper.design.training.label))
    if site.settings.simulated:
        notes.append(_("This site is simulated."))
    return Backtest(found, notes)
