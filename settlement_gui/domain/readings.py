"""Readings, held in columns. Times are the site's wall clock, with no zone."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.rates import Timeline
from settlement_gui.domain.record import Record

Floats = NDArray[np.float64]
Times = NDArray[np.datetime64]
DAY = np.timedelta64(1, "D")


class Status(IntEnum):
    """Only OK and EXCLUDED have a value. The numbers are stored in project files."""

    OK = 0
    BLOCKED = 1
    DESTROYED = 2
    NOT_MEASURED = 3
    EXCLUDED = 4
    UNREADABLE = 5  # the report has something there that could not be understood

    @property
    def label(self) -> str:
        return _(_STATUS_LABELS[self])


_STATUS_LABELS = {
    Status.OK: N_("Read"),
    Status.BLOCKED: N_("Covered"),
    Status.DESTROYED: N_("Destroyed"),
    Status.NOT_MEASURED: N_("Not measured"),
    Status.EXCLUDED: N_("Excluded"),
    Status.UNREADABLE: N_("Unreadable"),
}


@dataclass(frozen=True, eq=False)
class Readings:
    """Equal-length columns, a row a reading. NaN stands for "none"."""

    point_id: NDArray[np.int64]
    time: Times  # datetime64[s]
    depth_m: Floats  # only for items that are read by depth
    value: Floats  # in the item's unit and stored sign
    status: NDArray[np.int8]
    level_m: Floats
    initial_level_m: Floats

    @classmethod
    def of(
        cls,
        point_id: ArrayLike = (),
        time: Any = (),
        value: Any = (),
        status: ArrayLike = Status.OK,
        depth_m: Any = np.nan,
        level_m: Any = np.nan,
        initial_level_m: Any = np.nan,
    ) -> Self:
        """Build from sequences, or from single values that are repeated down their column."""
        given = (
            np.asarray(point_id, np.int64),
            np.asarray(time, "datetime64[s]"),
            np.asarray(depth_m, float),
            np.asarray(value, float),
            np.asarray(status, np.int8),
            np.asarray(level_m, float),
            np.asarray(initial_level_m, float),
        )
        shape = np.broadcast(*given).shape or 1
        return cls(*(np.full(shape, column) for column in given))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.columns for part in parts or [cls.of()]), strict=True)))

    @property
    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, name) for name in _COLUMNS]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(*(column[rows] for column in self.columns))

    def in_order(self) -> Self:
        """Sorted by point, time and depth, as a snapshot holds them."""
        return self[np.lexsort((self.depth_m, self.time, self.point_id))]


_COLUMNS = [field.name for field in fields(Readings)]
NO_READINGS = Readings.of()


class Track(NamedTuple):
    """A point's usable values, one for each time, in time order."""

    time: Times
    value: Floats

    def rates_per_day(self) -> Floats:
        """At each reading, the movement over the last 24 hours; NaN at the first.

        Across a longer gap this is the change divided by the days between. 1 mm in 4 hours is not 6 mm a day.
        """
        return Timeline.of_one(self.time).rates_per_day(self.value)


@dataclass(frozen=True)
class Source:
    """Where imported readings came from."""

    file: str  # the name, without its folder
    sheet: str
    digest: str  # SHA-256 of the file


@dataclass(frozen=True)
class Correction(Record, kind="correction", identity=("point_id", "start"), credits=("reason", "author")):
    """An offset to a point's reported values from `start` on. The stored readings stay as reported."""

    point_id: int
    start: datetime
    offset: float
    reason: str
    author: str = ""
    replaces: int | None = None  # the lost point whose total this one carries on


def day_of(time: np.datetime64) -> date:
    return time.astype("datetime64[D]").item()


def end_of(day: date) -> np.datetime64:
    """The last second of a day."""
    return np.datetime64(day, "s") + np.timedelta64(86399, "s")


def time_text(time: datetime) -> str:
    """ISO form, with the clock only where the reading has one."""
    return time.isoformat(" ").removesuffix(" 00:00:00").removesuffix(":00")
