"""How the forecast would have fared over a report's days, beside "no change"."""

from dataclasses import replace
from datetime import timedelta

from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table, Value
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.workflows import forecasting

_MOST_ORIGINS = 12
_FIRST_ORIGIN = 3  # reading days before which there is nothing to forecast from


def forecast_record(situation: Situation, progress: Progress) -> Table:
    """Replayed from days spread over the period and the week before it, each knowing only its own past."""
    from settlement_gui.prediction.scoring.backtest import replay_scores  # SciPy is slow to import

    site = situation.site
    items = list(by_item(situation.current_points))
    longest = max(TRACKED_HORIZONS_DAYS)
    days = [
        day
        for day in site.reading_days[_FIRST_ORIGIN:-1]
        if day >= situation.brief.first - timedelta(longest)
    ]
    origins = days[:: -(-len(days) // _MOST_ORIGINS)] if days else []
    forecasts = (
        list(forecasting.forecasts(site, origins, longest, progress=progress, items=items)) if origins else []
    )
    reported = replace(site, points={point.id: point for point in situation.current_points})
    rows: list[list[Value]] = []
    for item in items:
        for score in replay_scores(reported, forecasts, [item]):
            errors = [
                round(error) if item.is_force else error for error in (score.error, score.no_change_error)
            ]
            rows.append([f"{item.label} ({item.unit})", score.horizon_days, score.count, *errors])
            rows[-1].append(round(100 * score.in_band))
    headings = [_("Item"), _("Days ahead"), _("Forecasts scored"), _("Mean error"), _("Error of “no change”")]
    return Table(_("The forecast's record"), [*headings, _("Within the 90% band (%)")], rows)
