"""Forecast alerts on the total, replayed on every reading day with limits of 20, 30 and 40 mm."""

from dataclasses import replace

import numpy as np

from settlement_gui.domain.alert import Kind, Rule
from settlement_gui.domain.limits import ControlValue
from settlement_gui.workflows.monitor import Monitor
from tests.benchmarks.common import heading, real_sites, show


def replay(site, limit_mm):
    """Whether each first crossing was warned of 3 to 14 days ahead, and whether each warning came true within 14."""
    site = replace(
        site,
        control_values=[
            ControlValue(item, total=limit_mm) for item in {point.item for point in site.points.values()}
        ],
    )
    warned_on = {point_id: [] for point_id in site.points}
    for review in Monitor().reviews(site, site.reading_days):
        assessment = review.assessment
        for alert in assessment.alerts:
            if alert.key[1:] == (Kind.FORECAST, Rule.TOTAL):
                warned_on[alert.key.point_id].append(assessment.day)
    warned, came_true = [], []
    for point_id, days in warned_on.items():
        time, value = site.track(point_id)
        over = time[np.abs(value) >= limit_mm].astype("datetime64[D]").tolist()
        warned += [any(3 <= (first - day).days <= 14 for day in days) for first in over[:1]]
        came_true += [any(0 < (later - day).days <= 14 for later in over) for day in days]
    return warned, came_true


def run(records):
    heading(
        "Record",
        "First crossings",
        "Warned 3-14 days ahead",
        "Point-days under an alert",
        "Crossed within 14 days",
    )
    for name, site in real_sites(records):
        warned, came_true = (
            np.concatenate(parts)
            for parts in zip(*(replay(site, limit) for limit in (20, 30, 40)), strict=True)
        )
        show(
            name,
            len(warned),
            f"{warned.sum():.0f} ({warned.mean():.1%})" if len(warned) else "",
            len(came_true),
            f"{came_true.sum():.0f} ({came_true.mean():.1%})" if len(came_true) else "",
        )
