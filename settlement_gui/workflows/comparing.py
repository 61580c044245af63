"""Comparisons for the engineer: one plan against another, and each model against "no change".

The models are imported where they are used, since SciPy and scikit-learn would slow the window's start.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np

from settlement_gui.alerts.outlook import Outlook
from settlement_gui.charts.chart import Role, since
from settlement_gui.charts.outcome import Outcome
from settlement_gui.charts.points import forecast_marks, history_chart
from settlement_gui.domain.jobs import Progress, Refusal, part_of
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.works import LogEntry
from settlement_gui.workflows.forecasting import forecasts
from settlement_gui.workflows.works import with_plan

PLAN_HORIZON_DAYS = 21
_LEAST_TRACKED = 30  # scored readings, before the issued forecasts speak for themselves


def compare_plans(
    site: Snapshot, pit_id: int, second_plan: Sequence[LogEntry], progress: Progress
) -> Outcome:
    """Both forecasts of the pit's most settled point, and every point's crossing date under each."""
    sites = site, with_plan(site, pit_id, second_plan)
    both = [
        next(forecasts(each, [], PLAN_HORIZON_DAYS, progress=part_of(progress, n / 2, (n + 1) / 2)))
        for n, each in enumerate(sites)
    ]
    points = [
        point for point in site.settlement_points if point.pit_id == pit_id and point.id in both[0].points
    ]
    if not points:
        raise Refusal(_("This pit has no point with a forecast."))

    def crossing(point_id: int, plan: int) -> date | None:
        outlook = Outlook.of(site, point_id, both[plan].points[point_id])
        return outlook.crossing if outlook else None

    def is_over(point_id: int) -> bool:
        return bool(site.limit(point_id, site.today).total.share(site.track(point_id).value[-1]) >= 1)

    points.sort(
        key=lambda p: (is_over(p.id), crossing(p.id, 0) or date.max, -abs(both[0].points[p.id].value[-1]))
    )
    rows: list[list[Value]] = []
    for point in points:
        totals = [site.shown_sign(point.item) * float(each.points[point.id].value[-1]) for each in both]
        days = [
            _("Over limit") if is_over(point.id) else day and short_date(day)
            for day in (crossing(point.id, 0), crossing(point.id, 1))
        ]
        rows.append([point.name, *totals, *days])
    headings = [
        _("Point"),
        _("Plan\n(mm)"),
        _("Second\n(mm)"),
        _("Plan:\nreaches limit"),
        _("Second:\nreaches limit"),
    ]
    worst = points[0]
    second = forecast_marks(site, worst, both[1].points[worst.id], _("Second plan"), Role.SECOND_FORECAST)
    chart = since(
        history_chart(site, worst, both[0].points[worst.id], second),
        np.datetime64(both[0].origin) - PLAN_HORIZON_DAYS,
    )
    summary = [_("Totals are for {days} days ahead.").format(days=PLAN_HORIZON_DAYS), *both[1].notes]
    if max(abs(row[1] - row[2]) for row in rows) < 0.05:  # type: ignore[operator]
        summary.append(
            _(
                "The forecasts do not differ: the plans are alike, or the log has not yet shown how the ground responds."
            )
        )
    return Outcome(Table(_("Second plan"), headings, rows, 1), [chart], " ".join(summary))
