"""On real settlement records: how many readings "measure again" lists, and how many added blunders it would catch."""

from datetime import datetime

import numpy as np

from settlement_gui.workflows import forecasting
from settlement_gui.workflows.today import today
from tests.benchmarks.common import heading, real_sites, show

BLUNDERS_MM = (2, 5)
_DAYS = 40  # of each site, spread evenly after its first twenty surveys


def shares(views):
    """Of the readings as they were reported, and then with each blunder added, up and down."""
    judged = [entry for view in views for entry in view.entries if None not in (entry.value, entry.low)]
    value, low, high = np.array([(entry.value, entry.low, entry.high) for entry in judged]).T
    listed = [
        np.mean([(value + error < low) | (value + error > high) for error in (size, -size)])
        for size in (0, *BLUNDERS_MM)
    ]
    return len(judged), *(f"{share:.1%}" for share in listed)


def run(records):
    heading("Site", "Against", "Readings", "Listed", *(f"{size} mm blunders caught" for size in BLUNDERS_MM))
    for name, site in real_sites(records):
        days = site.reading_days
        places = np.unique(np.linspace(20, len(days) - 1, _DAYS).astype(int)).tolist()
        origins = [days[place - 1] for place in places]
        forecasts = list(forecasting.forecasts(site, origins, 7))
        for label, known in (("Forecast", forecasts), ("No change, ±5 mm", [None] * len(places))):
            views = [
                today(site.as_of(days[place]), datetime.fromordinal(days[place].toordinal()), forecast)
                for place, forecast in zip(places, known, strict=True)
            ]
            show(name, label, *shares(views))
