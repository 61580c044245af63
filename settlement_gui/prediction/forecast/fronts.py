"""Which works each point feels. A pit that is dug zone by zone has several fronts, each with its own schedule."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.programme import IN_FORCE, Side, Span, Trial
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.panel import Flags, Groups, Integers
from settlement_gui.prediction.schedule import CodedWorks


@dataclass(frozen=True, eq=False)
class Fronts:
    of: Integers  # each point's
    pit_ids: list[int]
    schedules: list[CodedWorks]

    @classmethod
    def beside(
        cls, site: Snapshot, points: Sequence[Point], days: Times, trial: Trial | None = None, today: int = 0
    ) -> "Fronts":
        spans = spans_in_force(site)
        zones: list[tuple[str, ...]] = [()] * len(points)
        for pit_id in {*spans, *([trial.pit_id] if trial else [])}:
            tried = trial.spans if trial and trial.pit_id == pit_id else ()
            by_zone = {span.zone: span for span in [*spans[pit_id], *tried] if span.zone}
            rows = [row for row, point in enumerate(points) if point.pit_id == pit_id] if by_zone else []
            for zone in sorted(by_zone):
                for row in np.compress(_is_beside(by_zone[zone], [points[row] for row in rows]), rows):
                    zones[row] += (zone,)

        keys = [(point.pit_id, own) for point, own in zip(points, zones, strict=True)]
        schedules = []
        for pit_id, own in dict.fromkeys(keys):
            schedule = CodedWorks.of(site.log.get(pit_id, ()), days, _felt(spans[pit_id], own))
            if trial and trial.pit_id == pit_id:
                schedule = schedule.followed_by(CodedWorks.of((), days, _felt(trial.spans, own)), today)
            schedules.append(schedule)
        return cls(Groups(keys).of, [pit_id for pit_id, _own in dict.fromkeys(keys)], schedules)


def spans_in_force(site: Snapshot) -> Mapping[int, list[Span]]:
    """By pit, with an empty list for any other."""
    by_pit = defaultdict(list)
    for span in site.records(Span):
        if span.plan == IN_FORCE:
            by_pit[span.pit_id].append(span)
    return by_pit


def _felt(spans: Sequence[Span], zones: Sequence[str]) -> list[Span]:
    """Of each stage, the spans in these zones. Where it has none there, or the zones are unknown, all of them."""
    near = {span.stage for span in spans if span.zone in zones}
    return [span for span in spans if not span.zone or span.zone in zones or span.stage not in near]


def _is_beside(span: Span, points: Sequence[Point]) -> Flags:
    """By chainage, or by which half of the pit's points each is in. x runs east, and y north."""
    if span.chainages_m:
        chainages_m = np.array([point.chainage_m for point in points], float)
        return (chainages_m >= span.chainages_m[0]) & (chainages_m <= span.chainages_m[1])
    places_m: Floats = np.array([(point.x_m, point.y_m) for point in points], float).reshape(-1, 2)
    if span.zone not in list(Side) or np.isnan(places_m).any(axis=1).all():
        return np.zeros(len(points), bool)
    bearing = Side(span.zone).rank * 2 * np.pi / len(Side)
    along_m = places_m @ [np.sin(bearing), np.cos(bearing)]
    return along_m >= (np.nanmin(along_m) + np.nanmax(along_m)) / 2
