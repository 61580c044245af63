"""Everything in a project at one revision. It never changes, so any thread may read it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.alert import AlertEvent
from settlement_gui.domain.edit import ReadingConflict, ReadingKey, RecordConflict
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.limits import AMOUNTS, ControlValue, Limit, limit_in_force
from settlement_gui.domain.readings import Correction, Floats, Readings, Status, Times, Track, day_of, end_of
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.site import Pit, Point, PointKey, StrutLevel, identity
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
        return known or Pit(_unused_id(self.pits, name), name)

    def point_named(self, key: PointKey) -> Point:
        """The point of that name, or a new one that is not yet stored."""
        known = self.points_by_key.get(key)
        return known or Point(_unused_id(self.points, *key), self.pit_named(key.pit).id, key.item, key.name)

    @cached_property
    def settlement_points(self) -> list[Point]:
        return [point for point in self.points.values() if point.item.is_settlement]

    @cached_property
    def structures(self) -> dict[tuple[int, str], list[Point]]:
        """The settlement points of each named structure, by pit id and name."""
        groups = defaultdict(list)
        for point in self.settlement_points:
            if point.structure:
                groups[point.pit_id, point.structure].append(point)
        return dict(groups)

    @cached_property
    def replaced(self) -> set[int]:
        """Lost points whose successors have been read."""
        return {each.replaces for each in self.corrections if each.replaces and self.last_read(each.point_id)}

    # Readings

    def readings_of(self, point_id: int) -> Readings:
        return self.readings[self._rows.get(point_id, _NO_ROWS)]

    def series(self, point_id: int, depth_m: float | None) -> Readings:
        """The readings of that point and depth, at every time."""
        own = self.readings_of(point_id)
        return own if depth_m is None else own[own.depth_m == depth_m]

    def offsets(self, readings: Readings) -> Floats:
        """What corrections add to each of these readings."""
        offsets = np.zeros(len(readings))
        for each in self.corrections:
            offsets[(readings.point_id == each.point_id) & (readings.time >= np.datetime64(each.start))] += (
                each.offset
            )
        return offsets

    def track(self, point_id: int) -> Track:
        """A point's usable values. For wall deflection, the greatest over depth at each time."""
        by_point, time, value = self._usable
        rows = by_point.get(point_id, _NO_ROWS)
        return Track(time[rows], value[rows])

    def datum(self, point_id: int) -> float:
        """The level from which a change of water level counts, in m. NaN before the first reading.

        A report's initial level counts as the first reading, since the project may start later than the site.
        """
        initial_m = self.readings_of(point_id).initial_level_m
        levels_m = np.append(initial_m[~np.isnan(initial_m)], self.track(point_id).value)
        return float(levels_m[0]) if len(levels_m) else np.nan

    def movement(self, point_id: int) -> Track:
        """What control values apply to: the track, or for water its change in mm from the datum."""
        track = self.track(point_id)
        if self.points[point_id].item.is_limited_by_change:
            return Track(track.time, (track.value - self.datum(point_id)) * 1000)
        return track

    def rates_per_day(self, point_id: int) -> Floats:
        """For each time of `movement`. For wall deflection, the fastest at any depth."""
        track = self.movement(point_id)
        if not self.points[point_id].item.is_by_depth:
            return track.rates_per_day()
        readings, fastest = self.readings_of(point_id), np.full(len(track.time), np.nan)
        readings = readings[readings.status == Status.OK]
        depths_m = np.nan_to_num(readings.depth_m, nan=-1)
        for depth_m in np.unique(depths_m):
            time = readings.time[depths_m == depth_m]
            rates, rows = (
                Track(time, readings.value[depths_m == depth_m]).rates_per_day(),
                track.time.searchsorted(time),
            )
            fastest[rows] = np.where(
                np.isnan(rates) | (np.abs(fastest[rows]) > np.abs(rates)), fastest[rows], rates
            )
        return fastest

    def last_status(self, point_id: int) -> Status:
        """Of the point's latest entry. An inclinometer counts as read if any depth was."""
        rows = self._rows.get(point_id, _NO_ROWS)
        time, status = self.readings.time[rows], self.readings.status[rows]
        return (
            Status(min(status[bisect_left(time, time[-1]) :].tolist())) if len(time) else Status.NOT_MEASURED
        )

    def daily(self, point_ids: Iterable[int]) -> DailyValues:
        """Tracks on a grid of days, from the first day that any of these points was read to the last."""
        tracks = [self.track(point_id) for point_id in paced(point_ids)]
        read = [track.time for track in tracks if len(track.time)]
        if not read:
            return DailyValues(np.array([], "datetime64[D]"), np.empty((len(tracks), 0)))
        first = min(time[0] for time in read).astype("datetime64[D]")
        days = np.arange(first, max(time[-1] for time in read).astype("datetime64[D]") + 1)
        values = np.full((len(tracks), len(days)), np.nan)
        for row, track in paced(zip(values, tracks, strict=True)):
            column = (track.time.astype("datetime64[D]") - first).astype(int)
            last_of_day = np.diff(column, append=-1) != 0
            row[column[last_of_day]] = track.value[last_of_day]
        return DailyValues(days, values)

    @cached_property
    def reading_days(self) -> list[date]:
        """The days on which anything was read."""
        days = self.readings.time.astype(np.int64)[self.readings.status == Status.OK] // 86400
        first = days.min(initial=2**62)
        return (first + np.flatnonzero(np.bincount(days - first))).astype("datetime64[D]").tolist()

    @property
    def last_day(self) -> date | None:
        return self.reading_days[-1] if self.reading_days else None

    @property
    def today(self) -> date:
        """The day by which a reading is overdue and a forecast out of date. A simulated site keeps its own clock."""
        return self.replayed_day or (self.last_day if self.settings.simulated else None) or date.today()

    def shown_sign(self, item: Item) -> int:
        """Multiply a stored value by this to show it."""
        return -1 if item.is_vertical and self.settings.settlement_positive else 1

    @cached_property
    def _rows(self) -> dict[int, slice]:
        return _rows_by_point(self.readings.point_id)

    @cached_property
    def _usable(self) -> tuple[dict[int, slice], Times, Floats]:
        """Each track's rows, and their times and values."""
        is_read = self.readings.status == Status.OK
        point_id, time, value = (
            self.readings.point_id[is_read],
            self.readings.time[is_read],
            self.readings.value[is_read],
        )
        is_first = np.ones(len(time), bool)
        is_first[1:] = (point_id[1:] != point_id[:-1]) | (time[1:] != time[:-1])
        if is_first.all():
            return _rows_by_point(point_id), time, value
        firsts = np.flatnonzero(is_first)
        high, low = np.maximum.reduceat(value, firsts), np.minimum.reduceat(value, firsts)
        return _rows_by_point(point_id[firsts]), time[firsts], np.where(high >= -low, high, low)

    # Control values

    def control_values_of(self, point_id: int) -> list[ControlValue]:
        """Those of every date that bear on a point: its own, its pit's and the site's."""
        point = self.points[point_id]
        scopes = (point.item, None, None), (point.item, point.pit_id, None), (point.item, None, point.id)
        return [value for scope in scopes for value in self._control_values.get(scope, ())]

    def limit(self, point_id: int, day: date) -> Limit:
        depth_m = self.pits[self.points[point_id].pit_id].depth_m
        return limit_in_force(self.control_values_of(point_id), day, depth_m)

    def amended(self, value: ControlValue) -> ControlValue:
        """A control value with its blanks filled from the one of the same scope and start that it replaces."""
        same_scope = self._control_values.get((value.item, value.pit_id, value.point_id), ())
        old = next((each for each in same_scope if each.start == value.start), value)
        return replace(
            value, **{name: getattr(old, name) for name in AMOUNTS if getattr(value, name) is None}
        )

    @cached_property
    def _control_values(self) -> dict[tuple[Item, int | None, int | None], list[ControlValue]]:
        by_scope = defaultdict(list)
        for value in self.control_values:
            by_scope[value.item, None if value.point_id else value.pit_id, value.point_id].append(value)
        return by_scope

    # Replay

    def as_of(self, day: date) -> "Snapshot":
        """The project with no reading or observed weather after `day`. Later log rows serve as the plan."""
        log = {
            pit_id: [row if row.day <= day else replace(row, planned=True, weather=None) for row in rows]
            for pit_id, rows in paced(self.log.items())
        }
        return replace(
            self,
            readings=self.readings[self.readings.time <= end_of(day)],
            log=log,
            corrections=[each for each in self.corrections if each.start.date() <= day],
            alert_events=[event for event in self.alert_events if event.reading_time.date() <= day],
            replayed_day=day,
        )

    def last_read(self, point_id: int) -> date | None:
        time = self.track(point_id).time
        return day_of(time[-1]) if len(time) else None


def _rows_by_point(point_ids: NDArray[np.int64]) -> dict[int, slice]:
    """A lookup. Searching the array for each point releases the GIL so often that the window's thread starves."""
    starts = np.flatnonzero(np.diff(point_ids, prepend=-1)).tolist()
    return dict(
        zip(point_ids[starts].tolist(), map(slice, starts, [*starts[1:], len(point_ids)]), strict=False)
    )


def _unused_id(taken: Mapping[int, object], *natural_key: object) -> int:
    """The id that the name gives, unless something that was since renamed still holds it."""
    return next(new for attempt in count() if (new := identity(*natural_key, attempt)) not in taken)
