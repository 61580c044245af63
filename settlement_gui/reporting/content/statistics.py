"""Each point's figures over the days of a stage or final report."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.readings import DAY
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot


def period_statistics(
    site: Snapshot, points: Sequence[Point], first: date, progress: Progress = quietly
) -> pd.DataFrame:
    """A row for each point that was read from `first` on, by id, in the item's limit unit and the stored sign.

    The period opens with the last reading before it or, where there is none, with its own first.
    """
    readings = _readings_frame(site, points, progress)
    is_within = readings.time >= np.datetime64(first)
    within = readings[is_within]
    by_point = within.groupby("point_id")
    rated = within.dropna(subset="rate")

    def rows(positions: pd.Series) -> pd.DataFrame:
        return readings.loc[positions.to_numpy()].set_index("point_id")

    closing = rows(by_point.time.idxmax())
    before = readings[~is_within].groupby("point_id").time.idxmax()
    opening = rows(before.combine_first(by_point.time.idxmin()).loc[closing.index].astype(int))
    greatest = rows(within.total.abs().groupby(within.point_id).idxmax())
    fastest = rows(rated.rate.abs().groupby(rated.point_id).idxmax())
    days = _in_days(closing.time - opening.time)
    change = (closing.total - opening.total).where(days > 0)
    return pd.DataFrame(
        {
            "surveys": by_point.size(),
            "interval_days": _in_days(by_point.time.diff()).groupby(within.point_id).median(),
            "opening": opening.total,
            "opening_time": opening.time,
            "closing": closing.total,
            "closing_time": closing.time,
            "change": change,
            "mean_rate": change / days.clip(lower=1),
            "greatest": greatest.total,
            "greatest_time": greatest.time,
            "fastest": fastest.rate,
            "fastest_time": fastest.time,
        }
    )


def _in_days(spans: pd.Series) -> pd.Series:
    return pd.Series(spans.to_numpy() / DAY, spans.index)


def _readings_frame(site: Snapshot, points: Sequence[Point], progress: Progress) -> pd.DataFrame:
    tracks = [site.movement(point.id) for point in points]
    columns = {
        "point_id": np.repeat([point.id for point in points], [len(track.time) for track in tracks]),
        "time": np.concatenate([track.time for track in tracks]),
        "total": np.concatenate([track.value for track in tracks]),
        "rate": np.concatenate([site.rates_per_day(point.id) for point in counted(points, progress)]),
    }
    return pd.DataFrame(columns)
