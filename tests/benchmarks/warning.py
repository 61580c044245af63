"""Forecast alerts and chances, replayed on every reading day of real series with limits of 20, 30 and 40 mm."""

from dataclasses import replace

import numpy as np

from settlement_gui.domain.alert import Kind, Rule
from settlement_gui.domain.limits import ControlValue
from settlement_gui.prediction.scoring.chances import Chances
from settlement_gui.workflows.monitor import Monitor
from tests.benchmarks.common import heading, real_sites, show

LIMITS_MM = (20, 30, 40)
LEAST_NOTICE_DAYS = 3
LONGEST_NOTICE_DAYS = 14


class Tally:
    def __init__(self):
        self.was_warned = []  # for each point's first crossing
        self.came_true = []  # for each day that a point was under an alert
        self.chances = []

    def add(self, site, limit_mm, assessments):
        alerted_on = {point_id: [] for point_id in site.points}
        for assessment in assessments:
            for alert in assessment.alerts:
                if (alert.key.kind, alert.key.rule) == (Kind.FORECAST, Rule.TOTAL):
                    alerted_on[alert.key.point_id].append(assessment.day)
        for point_id, days in alerted_on.items():
            time, value = site.track(point_id)
            over = time[np.abs(value) >= limit_mm].astype("datetime64[D]").tolist()
            if over:
                self.was_warned.append(any(is_within(day, over[0], LEAST_NOTICE_DAYS) for day in days))
            self.came_true += [any(is_within(day, later, 1) for later in over) for day in days]
        self.chances.append(Chances.of(site, [assessment.forecast for assessment in assessments]))


def is_within(day, later, least_days):
    return least_days <= (later - day).days <= LONGEST_NOTICE_DAYS


def counted(flags):
    return len(flags), f"{sum(flags)} ({np.mean(flags):.1%})" if flags else ""


def run(records):
    heading(
        "Record",
        "First crossings",
        "Warned 3-14 days ahead",
        "Point-days under an alert",
        "Crossed within 14 days",
    )
    overall = Tally()
    for name, site in real_sites(records):
        own = Tally()
        items = {point.item for point in site.points.values()}
        for limit_mm in LIMITS_MM:
            limited = replace(site, control_values=[ControlValue(item, total=limit_mm) for item in items])
            assessments = [review.assessment for review in Monitor().reviews(limited, site.reading_days)]
            for tally in (own, overall):
                tally.add(limited, limit_mm, assessments)
        show(name, *counted(own.was_warned), *counted(own.came_true))
    show("All", *counted(overall.was_warned), *counted(overall.came_true))

    said = np.concatenate([chances.said for chances in overall.chances])
    happened = np.concatenate([chances.happened for chances in overall.chances])
    pooled = Chances(said, happened)
    heading("Chance of crossing within 7 days", "Times given", "Mean chance", "Came true")
    for least, greatest, *figures in pooled.reliability():
        show(f"{least:.0%} to {greatest:.0%}", *figures)
    print(f'\nBrier score {pooled.brier:.4f}, against {pooled.no_change_brier:.4f} for "no change".')
