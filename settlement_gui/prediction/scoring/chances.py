"""Whether the chances of passing a limit mean what they say."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from settlement_gui.domain.forecast import Forecast, SiteForecast
from settlement_gui.domain.items import MM_PER_M
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.panel import Flags, Panel, carried

_EDGES = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1)


class Bin(NamedTuple):
    least: float
    greatest: float
    cases: int
    said: float  # the mean chance given
    happened: float  # the share that came true


@dataclass(frozen=True, eq=False)
class Chances:
    """For each forecast of a point still within its limit: the chance given of passing it, and whether it did."""

    said: Floats
    happened: Flags

    @classmethod
    def of(cls, site: Snapshot, forecasts: Iterable[SiteForecast]) -> "Chances":
        """By each forecast's last day, against the limits in force now. A point must have been read on that day."""
        limits = {point: site.limit(point.id, site.today).total for point in site.points.values()}
        points = [point for point, limit in limits.items() if limit.is_set]
        panel = Panel.of(site, points, site.last_day or site.today)
        moved = panel.values.copy()
        for row, point in enumerate(points):
            if point.item.is_limited_by_change:
                moved[row] = (moved[row] - site.datum(point.id)) * MM_PER_M
        below, above = np.array([limits[point] for point in points]).reshape(-1, 2).T
        shares = Bounds(below, above).share(moved.T).T
        standing = carried(shares)

        said = [np.empty(0)]
        happened: list[Any] = [np.empty(0, bool)]
        for forecast in forecasts:
            rows = [row for row, point in enumerate(points) if point.id in forecast.points]
            own = [forecast.points[points[row].id].movement for row in rows]
            origin = panel.column_of(forecast.origin)
            if not own or origin + len(own[0].value) >= len(panel.days):
                continue
            bands = np.array([(one.value, one.lower, one.upper) for one in own]).transpose(1, 2, 0)
            chances = Forecast(forecast.origin, *bands).chance_past(Bounds(below[rows], above[rows]))
            later = shares[rows, origin + 1 : origin + len(chances) + 1]
            is_case = (standing[rows, origin] < 1) & ~np.isnan(later[:, -1])
            said.append(chances[-1, is_case])
            happened.append((later[is_case] >= 1).any(axis=1))
        return cls(np.concatenate(said), np.concatenate(happened))

    @property
    def brier(self) -> float:
        """The mean squared error of the chances."""
        return float(np.mean((self.said - self.happened) ** 2))

    @property
    def no_change_brier(self) -> float:
        """ "No change" never expects a crossing."""
        return float(self.happened.mean())

    def reliability(self) -> list[Bin]:
        places = np.digitize(self.said, _EDGES[1:-1])
        return [
            Bin(
                least,
                greatest,
                int(chosen.sum()),
                float(self.said[chosen].mean()),
                float(self.happened[chosen].mean()),
            )
            for place, (least, greatest) in enumerate(pairwise(_EDGES))
            if (chosen := places == place).any()
        ]
