"""Dangers seen on the walk-round. Each is an alarm on the point nearest to it, like any that was measured."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from functools import partial

import numpy as np

from settlement_gui.alerts.breaches import Breaches, Exceedance, Exceedances, seconds_at
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.walk_round import Sighting, dangers, is_standing

Rounds = Mapping[date, Sequence[Sighting]]  # those that saw a danger near one point, oldest first


def observed(site: Snapshot) -> tuple[list[Alert], dict[AlertKey, Breaches]]:
    """The alarms that hold, and every one that there has been."""
    holding = []
    breaches = {}
    for point_id, rounds in _by_point(site).items():
        key = AlertKey(point_id, Kind.MEASURED, Rule.OBSERVED)
        readings = _as_readings(rounds)
        exceedances = Exceedances(np.array(readings))
        breaches[key] = Breaches(exceedances, partial(_alert, site, key, rounds, exceedances))
        if is_standing(site, rounds[max(rounds)][0], _horizon(site)):
            holding.append(breaches[key].worded(readings[-1]))
    return holding, breaches


def _horizon(site: Snapshot) -> date:
    """A round that is dated ahead of this computer's clock still counts."""
    return site.replayed_day or date.max


def _by_point(site: Snapshot) -> dict[int, Rounds]:
    """Retiring a pit ends what was seen before. Neither retiring nor removing a point ends a danger near it."""
    found: dict[int, dict[date, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    ended_on = {
        retirement.pit_id: retirement.start
        for retirement in site.retirements
        if retirement.start <= site.today
    }
    for danger in dangers(site, _horizon(site)):
        if danger.day < ended_on.get(danger.pit_id, date.min):
            continue
        point_id = danger.near_point_id
        if point_id not in site.points:
            point_id = next(
                (point.id for point in site.points.values() if point.pit_id == danger.pit_id), None
            )
        if point_id is not None:
            found[point_id][danger.day].append(danger)
    return dict(found)


def _as_readings(rounds: Rounds) -> list[Exceedance]:
    """A round's share is how many dangers it saw. One that sees something new skips a row, and so starts a breach."""
    readings = []
    row = 0
    seen_before: set[str] = set()
    for day, sightings in rounds.items():
        seen = {sighting.check for sighting in sightings}
        row += 1 if seen <= seen_before else 2
        seen_before = seen
        time_s = seconds_at(datetime.combine(day, time()))
        readings.append(Exceedance(row, time_s, Level.RED.rank, float(len(seen)), len(seen), 1, 1))
    return readings


def _alert(site: Snapshot, key: AlertKey, rounds: Rounds, earlier: Exceedances, reading: Exceedance) -> Alert:
    day = reading.time.date()
    seen = " ".join(sighting.reason.strip() for sighting in rounds[day])
    reason = _("{label}: {text}").format(label=short_date(day, site.today), text=seen)
    return Alert(key, Level.RED, reason, reading.time, reading.share, since=earlier.onset(reading).since)
