"""Every reading that reached a level under one rule, so that no breach goes unraised, in whatever order they came."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from settlement_gui.domain.alert import Alert, AlertEvent, AlertKey, Level, Peaks
from settlement_gui.domain.readings import Floats, Times

WORSE_BY_SHARE = 0.1  # an alarm is raised again each time it grows by this much of its limit
LEVELS = tuple(Level)  # by rank
_EPOCH = datetime(1970, 1, 1)
_ROW, _TIME_S, _RANK, _SHARE, _AMOUNT, _LIMIT, _TRIGGER = range(7)


@lru_cache(maxsize=4096)  # a survey's readings share a few times
def time_at(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def seconds_at(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()


def has_grown(share: float, before: float) -> bool:
    return round(share - before, 9) >= WORSE_BY_SHARE


class Exceedance(NamedTuple):
    """One reading at or past a trigger level."""

    row: float  # its number among the point's readings
    time_s: float
    rank: float
    share: float
    amount: float
    limit: float
    trigger: float

    @property
    def time(self) -> datetime:
        return time_at(self.time_s)

    @property
    def level(self) -> Level:
        return LEVELS[int(self.rank)]

    def alert(self, key: AlertKey, reason: str, unit: str, onset: "Onset | None" = None) -> Alert:
        time = self.time
        since, level_before = onset or (time, None)
        return Alert(
            key,
            self.level,
            reason,
            time,
            self.share,
            amount=self.amount,
            trigger=round(self.trigger, 6),
            unit=unit,
            since=since,
            level_before=level_before,
        )


class Onset(NamedTuple):
    since: datetime  # the first of a run of readings at some level or above
    level_before: Level | None


class Breach(NamedTuple):
    """A run of red readings. It is known by the time of its peak."""

    first: datetime
    peak: Exceedance
    last: datetime


@dataclass(frozen=True, eq=False)
class Exceedances:
    table: Floats  # a row for each, in time order, with the columns of `Exceedance`

    @property
    def rows(self) -> list[int]:
        return self.table[:, _ROW].astype(int).tolist()

    def before(self, row: int) -> Floats:
        return self.table[: self.table[:, _ROW].searchsorted(row)]

    def _at(self, place: int) -> Exceedance:
        return Exceedance(*self.table[place].tolist())

    @cached_property
    def has_red(self) -> bool:
        return bool(self.table[:, _RANK].max() == Level.RED.rank)

    @cached_property
    def _red(self) -> Self:
        return type(self)(self.table[self.table[:, _RANK] == Level.RED.rank])

    def _worst(self, start: int = 0, stop: int | None = None) -> Exceedance | None:
        """The latest of equals."""
        shares = self.table[start:stop, _SHARE]
        return self._at(start + len(shares) - 1 - int(shares[::-1].argmax())) if len(shares) else None

    @cached_property
    def breaches(self) -> list[Breach]:
        red = self._red
        rows = red.table[:, _ROW]
        starts = [0, *(np.flatnonzero(rows[1:] - rows[:-1] > 1) + 1).tolist()]
        return [
            Breach(time_at(red.table[start, _TIME_S]), peak, time_at(red.table[stop - 1, _TIME_S]))
            for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True)
            if (peak := red._worst(start, stop))
        ]

    @cached_property
    def peaks(self) -> Peaks:
        return tuple((breach.peak.time, breach.peak.share) for breach in self.breaches)

    def worst_red(self, first: datetime, limit: float | None = None) -> Exceedance | None:
        """From that time on; and if a limit is given, of those that were held to it."""
        red = self._red
        if limit is not None:
            red = type(self)(red.table[red.table[:, _LIMIT] == limit])
        return red._worst(int(red.table[:, _TIME_S].searchsorted(seconds_at(first))))

    def worst_red_among(self, times: Times) -> Exceedance | None:
        table = self._red.table
        return type(self)(table[np.isin(table[:, _TIME_S], times.view(np.int64))])._worst()

    def steady_before(self, row: int) -> Exceedance | None:
        """The lesser of the two readings before that row, if both reached a level."""
        pair = [Exceedance(*figures) for figures in self.before(row)[-2:].tolist()]
        is_adjoining = [reading.row for reading in pair] == [row - 2, row - 1]
        return min(reversed(pair), key=lambda reading: reading.rank) if is_adjoining else None

    def red_at(self, time: datetime) -> Exceedance | None:
        red = self._red
        place = int(red.table[:, _TIME_S].searchsorted(seconds_at(time)))
        found = red._at(place) if place < len(red.table) else None
        return found if found and found.time == time else None

    def onset(self, reading: Exceedance) -> Onset:
        """Of the run that this reading is in."""
        earlier = self.before(int(reading.row))
        rows = earlier[:, _ROW]
        is_adjoining = rows + np.arange(len(rows), 0, -1) == reading.row
        breaks = np.flatnonzero(~is_adjoining | (earlier[:, _RANK] < reading.rank))
        start = int(breaks[-1]) + 1 if len(breaks) else 0
        since = time_at(earlier[start, _TIME_S]) if start < len(rows) else reading.time
        was_exceeding = start > 0 and is_adjoining[start - 1]
        return Onset(since, LEVELS[int(earlier[start - 1, _RANK])] if was_exceeding else None)


class Breaches(NamedTuple):
    """The red readings under one key, as the register needs them."""

    readings: Exceedances
    worded: Callable[[Exceedance], Alert]

    def still_showing(self, event: AlertEvent) -> Alert | None:
        """The alarm that this event raised, unless its reading or its limit has been changed since."""
        reading = self.readings.red_at(event.reading_time)
        return self.worded(reading) if reading and reading.share == event.share else None

    def unseen(self, turns: Sequence[AlertEvent]) -> tuple[Exceedance | None, bool]:
        """The worst red reading that none of these events knew of, and whether it is a breach of its own."""
        seen_peaks = (peak for turn in turns for peak in ((turn.reading_time, turn.share), *turn.peaks))
        known = dict(sorted(seen_peaks))  # the greatest share that was seen, by time
        seen_until = max((turn.reading_time for turn in turns), default=datetime.min)
        separate = []
        for first, peak, last in self.readings.breaches:
            if not has_grown(peak.share, known.get(peak.time, 0)):
                continue
            is_more_of_a_known_one = peak.time > seen_until and any(first <= time <= last for time in known)
            if not is_more_of_a_known_one:
                separate.append(peak)
        if separate:
            return max(reversed(separate), key=lambda peak: peak.share), True
        if self.readings.breaches[-1].last <= seen_until:
            return None, False
        return self.readings.worst_red(seen_until + timedelta(seconds=1)), False
