"""How the forecast would have fared over a report's days, beside "no change"."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, SiteForecast
from settlement_gui.domain.jobs import Progress, part_of
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import Brief
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.workflows.forecasting import Forecaster

_MOST_ORIGINS = 12
_FIRST_ORIGIN = 3  # reading days before which there is nothing to forecast from


def replayed(
    live: Snapshot, brief: Brief, read_days: Sequence[date], forecaster: Forecaster, progress: Progress
) -> list[SiteForecast]:
    """From days spread over the period and the week before it. Each forecast knows only its own past."""
    longest = max(TRACKED_HORIZONS_DAYS)
    days = [day for day in read_days[_FIRST_ORIGIN:-1] if day >= brief.first - timedelta(longest)]
    origins = days[:: max(math.ceil(len(days) / _MOST_ORIGINS), 1)]
    site = live.as_of(brief.last)
    forecasts = []
    for done, origin in enumerate(origins):
        step = part_of(progress, done / len(origins), (done + 1) / len(origins))
        forecasts.append(forecaster.forecast_for(site, origin, longest, None, step))
    return forecasts


def forecast_record(situation: Situation, forecasts: Sequence[SiteForecast]) -> Table:
    from settlement_gui.prediction.scoring.backtest import replay_scores  # SciPy is slow to import

    site = situation.site
    reported = replace(site, points={point.id: point for point in situation.current_points})
    rows: list[list[Value]] = []
    for item in by_item(situation.current_points):
        for score in replay_scores(reported, forecasts, [item]):
            errors = [
                round(error) if item.is_force else error for error in (score.error, score.no_change_error)
            ]
            rows.append([f"{item.label} ({item.unit})", score.horizon_days, score.count, *errors])
            rows[-1].append(round(100 * score.in_band))
    headings = [_("Item"), _("Days ahead"), _("Forecasts scored"), _("Mean error"), _("Error of no change")]
    return Table(_("The forecast's record"), [*headings, _("Within the 90% band (%)")], rows)
