"""How good forecasts to the end of a stage have been, over the stages that this site has finished."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.programme import Activity, Milestone, milestones, programme_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.panel import Panel, carried
from settlement_gui.prediction.scoring.backtest import Score

_LEAST_HISTORY_DAYS = 14
_LEAST_LEAD_DAYS = 3
_LONGEST_LEAD_DAYS = 120
_MOST_STAGES = 24  # the latest, which bounds the time that a large site takes


def stage_scores(site: Snapshot, progress: Progress = quietly) -> dict[Item, Score]:
    """From the eve of each finished stage to its end, and from the eve of each lift to formation level.

    A score's horizon is the mean of those leads. The works are known in hindsight.
    """
    if not site.last_day:
        return {}
    panel = Panel.of(site, list(site.points.values()), site.last_day)
    pit_ids = np.array([point.pit_id for point in panel.points])
    stages = sorted(
        (origin, end, pit_id)
        for pit_id in site.pits
        for origin, end in _finished(panel, pit_ids == pit_id, milestones(programme_of(site, pit_id)))
    )[-_MOST_STAGES:]
    days = max(((end - origin).days for origin, end, _pit_id in stages), default=1)
    standing = carried(panel.values)
    cases = defaultdict(list)
    for forecast in ModelRun().forecasts(site, [origin for origin, _end, _pit_id in stages], days, progress):
        for origin, end, pit_id in stages:
            if origin != forecast.origin:
                continue
            lead = (end - origin).days
            for row in np.flatnonzero(pit_ids == pit_id).tolist():
                if own := forecast.points.get(panel.points[row].id):
                    actual = panel.values[row, panel.column_of(end)]
                    last = standing[row, panel.column_of(origin)]
                    band = own.value[lead - 1], own.lower[lead - 1], own.upper[lead - 1]
                    cases[panel.points[row].item].append((lead, actual, last, *band))
    found = {item: np.array(rows) for item, rows in cases.items()}
    scores = {item: Score.of(round(rows[:, 0].mean()), rows[:, 1:]) for item, rows in found.items()}
    return {item: score for item, score in scores.items() if score}


def _finished(panel: Panel, is_in_pit: np.ndarray, stages: list[Milestone]) -> set[tuple[date, date]]:
    """Pairs of an origin and the last day within the stage on which the pit was read."""
    read_days = panel.days[~np.isnan(panel.values[is_in_pit]).all(axis=0)].tolist()
    lifts = [stage for stage in stages if stage.activity is Activity.DIG]
    wanted = [(stage.start, stage.end) for stage in stages] + [(lift.start, lifts[-1].end) for lift in lifts]
    pairs = set()
    for start, end in wanted:
        if read_days and read_days[0] + timedelta(_LEAST_HISTORY_DAYS) <= start and end <= read_days[-1]:
            origin = start - timedelta(1)
            last_read = max(day for day in read_days if day <= end)
            if _LEAST_LEAD_DAYS <= (last_read - origin).days <= _LONGEST_LEAD_DAYS:
                pairs.add((origin, last_read))
    return pairs
