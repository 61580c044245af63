"""Everything in a project at one revision. It never changes, so any thread may read it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.corrections import corrected, offsets
from settlement_gui.domain.edit import ReadingConflict, ReadingKey, RecordConflict
from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.domain.limits import ControlValue, Limit, Triggers
from settlement_gui.domain.profiles import Profiles, greatest
from settlement_gui.domain.readings import Correction, Floats, Readings, Status, Times, Track, day_of, end_of
from settlement_gui.domain.record import Record
from settlement_gui.domain.retirement import Retirement
from settlement_gui.domain.schedules import Schedule, Schedules
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Pit, Point, PointKey, StrutLevel, unused_id
from settlement_gui.domain.tracks import Tracks, rows_by_point
from settlement_gui.domain.works import LogEntry

_NO_ROWS = slice(0)
Stored = TypeVar("Stored", bound=Record)


class DailyValues(NamedTuple):
    days: Times  # consecutive, datetime64[D]
    values: Floats  # points by days: each day's last value, NaN where there is none


@dataclass(frozen=True, eq=False)
class Snapshot:
    pits: Mapping[int, Pit] = field(default_factory=dict)  # in natural order
    points: Mapping[int, Point] = field(default_factory=dict)  # by pit, item and natural order
    readings: Readings = field(default_factory=Readings.of)  # by point, time and depth; corrections applied
    log: Mapping[int, Sequence[LogEntry]] = field(default_factory=dict)  # by pit id, in date order
    control_values: Sequence[ControlValue] = ()
    strut_levels: Sequence[StrutLevel] = ()
    corrections: Sequence[Correction] = ()
    alert_events: Sequence[AlertEvent] = ()
    settings: Settings = field(default_factory=Settings)
    stored: Mapping[str, Any] = field(default_factory=dict)  # every Setting, by name
    conflicts: Sequence[ReadingConflict | RecordConflict] = ()
    overruled: frozenset[tuple[ReadingKey, float | None]] = frozenset()  # imported, then typed over
    other_records: Mapping[type[Record], Sequence[Record]] = field(default_factory=dict)  # see `records`
    attachment: Callable[[str], bytes] = dict[str, bytes]().__getitem__  # reads a file by its digest
    not_understood: int = 0  # how many records only a newer version can read
    replayed_day: date | None = None
    revision: int = 0  # grows with every change to the project

    def records(self, kind: type[Stored]) -> Sequence[Stored]:
        """Those of a kind that has no field of its own here."""
        return cast(Sequence[Stored], self.other_records.get(kind, ()))

    # Names

    def key_of(self, point_id: int) -> PointKey:
        point = self.points[point_id]
        return PointKey(self.pits[point.pit_id].name, point.item, point.name)

    @cached_property
    def points_by_key(self) -> dict[PointKey, Point]:
        return {self.key_of(point.id): point for point in self.points.values()}

    def pit_named(self, name: str) -> Pit:
        """The pit of that name, or a new one that is not yet stored."""
        known = next((pit for pit in self.pits.values() if pit.name == name), None)
        return known or Pit(unused_id(self.pits, name), name)

    def point_named(self, key: PointKey) -> Point:
        """The point of that name, or a new one that is not yet stored."""
        known = self.points_by_key.get(key)
        return known or Point(unused_id(self.points, *key), self.pit_named(key.pit).id, key.item, key.name)

    @cached_property
    def settlement_points(self) -> list[Point]:
        return [point for point in self.points.values() if point.item.is_settlement]

    @cached_property
    def structures(self) -> dict[tuple[int, str], list[Point]]:
        """The settlement points of each named structure, by pit id and name."""
        groups = defaultdict(list)
        for point in self.points.values():
            if point.structure and point.item.is_settlement:
                groups[point.pit_id, point.structure].append(point)
        return dict(groups)

    # Which points are still monitored

    @cached_property
    def replaced(self) -> dict[int, int]:
        """Lost points, with their successors. One that is read again after its successor's first reading is not lost."""
        found = {}
        for link in self.corrections:
            if link.replaces and len(new_times := self.track(link.point_id).time):
                is_found_again = (self.track(link.replaces).time[-1:] > new_times[0]).any()
                if not is_found_again:
                    found[link.replaces] = link.point_id
        return found

    @cached_property
    def retirements(self) -> Sequence[Retirement]:
        """Earliest first."""
        return sorted(self.records(Retirement), key=lambda retirement: retirement.start)

    @cached_property
    def _retirements(self) -> dict[int | None, list[Retirement]]:
        """By the id of the pit or the point."""
        found = defaultdict(list)
        for retirement in self.retirements:
            found[retirement.point_id or retirement.pit_id].append(retirement)
        return dict(found)

    def retirement(self, point_id: int, day: date) -> Retirement | None:
        """The one that holds on that day, of the point's own and its pit's."""
        scopes = (point_id, self.points[point_id].pit_id) if self._retirements else ()
        candidates = [retirement for scope in scopes for retirement in self._retirements.get(scope, ())]
        if not candidates:
            return None
        time = self.track(point_id).time
        if day < self.today:  # for today, a reading dated ahead of this computer's clock counts too
            time = time[: time.searchsorted(end_of(day), "right")]
        last_read = day_of(time[-1]) if len(time) else None
        return next((retirement for retirement in candidates if retirement.holds(day, last_read)), None)

    def is_retired(self, point_id: int, day: date) -> bool:
        return self.retirement(point_id, day) is not None

    @cached_property
    def _unmonitored(self) -> set[int]:
        candidates = self.points if self.retirements else ()
        return {point_id for point_id in candidates if self.is_retired(point_id, self.today)}.union(
            self.replaced
        )

    def is_monitored(self, point_id: int) -> bool:
        """Neither retired nor replaced, today."""
        return point_id not in self._unmonitored

    # Readings

    def readings_of(self, point_id: int) -> Readings:
        return self.readings[self._rows.get(point_id, _NO_ROWS)]

    def series(self, point_id: int, depth_m: float | None) -> Readings:
        """The readings of that point and depth, at every time."""
        own = self.readings_of(point_id)
        return own if depth_m is None else own[own.depth_m == depth_m]

    def offsets(self, readings: Readings) -> Floats:
        """What corrections add to each of these readings."""
        return offsets(self.corrections, readings)

    def corrected(self) -> "Snapshot":
        """From a snapshot whose readings are as they were reported."""
        if not self.corrections:
            return self
        current, readings = corrected(self.corrections, self.readings)
        return replace(self, corrections=current, readings=readings)

    def track(self, point_id: int) -> Track:
        """A point's usable values. Down a hole, the greatest over depth at each time."""
        return self._tracks.of_point(point_id)

    def datum(self, point_id: int) -> float:
        """The level from which a change of water level now counts, in m. NaN before the first reading."""
        datums_m = self._datums_m(point_id)
        return float(datums_m[-1]) if len(datums_m) else np.nan

    def _datums_m(self, point_id: int) -> Floats:
        """For each time of the track: the initial level that a report last gave, so that its own total stands.

        Earlier readings take the first that was given. If none ever was, the first reading is the datum.
        """
        own = self.readings_of(point_id)
        stated = own[~np.isnan(own.initial_level_m)]
        time, level_m = self.track(point_id)
        if not len(stated):
            return np.repeat(level_m[:1], len(time))
        return stated.initial_level_m[np.maximum(stated.time.searchsorted(time, "right") - 1, 0)]

    def movement(self, point_id: int) -> Track:
        """What control values apply to: the track, or for water its change in mm from the datum."""
        track = self.track(point_id)
        if self.points[point_id].item.is_limited_by_change:
            return Track(track.time, (track.value - self._datums_m(point_id)) * MM_PER_M)
        return track

    def rates_per_day(self, point_id: int) -> Floats:
        """For each time of `movement`. Down a hole, the fastest at any depth."""
        if self.points[point_id].item.is_by_depth:
            return greatest(Profiles.of(self.readings_of(point_id)).rates_per_day)
        return self.movement(point_id).rates_per_day()

    def last_read(self, point_id: int) -> date | None:
        time = self.track(point_id).time
        return day_of(time[-1]) if len(time) else None

    def last_status(self, point_id: int) -> Status:
        """Of the point's latest entry. A hole counts as read if any depth was."""
        rows = self._rows.get(point_id)
        if rows is None:
            return Status.NOT_MEASURED
        if self.readings.status.item(rows.stop - 1) == Status.OK:
            return Status.OK
        time = self.readings.time[rows]
        return Status(self.readings.status[rows][time == time[-1]].min())

    def daily(self, point_ids: Iterable[int]) -> DailyValues:
        """Tracks on a grid of days, from the first day that any of these points was read to the last."""
        return DailyValues(*self._tracks.daily(list(point_ids)))

    @cached_property
    def reading_days(self) -> list[date]:
        """The days on which anything was read."""
        return self._tracks.days()

    @cached_property
    def last_day(self) -> date | None:
        return self._tracks.last_day()

    @property
    def today(self) -> date:
        """The day by which a reading is overdue and a forecast out of date. A simulated site keeps its own clock."""
        return self.replayed_day or (self.last_day if self.settings.simulated else None) or date.today()

    @property
    def has_own_clock(self) -> bool:
        return self.today != date.today()

    @property
    def now(self) -> datetime:
        """A day that is replayed is seen from its end."""
        return datetime.combine(self.today, datetime.max.time()) if self.has_own_clock else datetime.now()

    def shown_sign(self, item: Item) -> int:
        """Multiply a stored value by this to show it."""
        return -1 if item.is_vertical and self.settings.settlement_positive else 1

    @cached_property
    def _rows(self) -> dict[int, slice]:
        return rows_by_point(self.readings.point_id)

    @cached_property
    def _tracks(self) -> Tracks:
        return Tracks.of(self.readings)

    # Control values

    @cached_property
    def usual_triggers(self) -> Triggers:
        """The project's shares, for a control value that has no levels of its own."""
        return Triggers(self.settings.yellow_share or np.inf, self.settings.orange_share or np.inf)

    @cached_property
    def _schedules(self) -> Schedules:
        return Schedules(self.control_values, self.pits, self.usual_triggers)

    def control_values_of(self, point_id: int) -> list[ControlValue]:
        """Those of every date that bear on a point."""
        return self._schedules.applicable(self.points[point_id])

    def schedule(self, point_id: int) -> Schedule:
        return self._schedules.of_point(self.points[point_id])

    def limit(self, point_id: int, day: date) -> Limit:
        return self.schedule(point_id).on(day)

    def amended(self, value: ControlValue) -> ControlValue:
        """A control value with its blanks filled from the one of the same scope and start that it replaces."""
        return value.over(self._schedules.replaced_by(value) or value)

    # Replay

    def as_of(self, day: date) -> "Snapshot":
        """The project with no reading or observed weather after `day`. Later log rows serve as the plan."""
        log = {
            pit_id: [row if row.day <= day else replace(row, planned=True, weather=None) for row in rows]
            for pit_id, rows in self.log.items()
        }
        # A link holds from the new point's first reading, whenever that turns out to be.
        corrections = [made for made in self.corrections if made.replaces or made.start.date() <= day]
        is_known = self.readings.time <= end_of(day)
        return replace(
            self,
            readings=self.readings if is_known.all() else self.readings[is_known],
            log=log,
            corrections=corrections,
            alert_events=[event for event in self.alert_events if event.reading_time.date() <= day],
            replayed_day=day,
        )
