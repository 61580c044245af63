"""A change to a project: the unit of storing, of undo and of the audit trail."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from settlement_gui.domain.readings import Readings, Source, Status
from settlement_gui.domain.record import Record


@dataclass(frozen=True)
class Batch:
    """Readings from one place: a sheet, or the keyboard."""

    readings: Readings
    source: Source | None = None  # none: typed in the window
    cells: Sequence[str] = ()  # each reading's address in the sheet, such as G7
    note: str = ""  # the engineer's reason


@dataclass(frozen=True)
class Edit:
    """What equals the stored value is passed over. Removing a pit or point removes all that belongs to it."""

    label: str
    put: Sequence[Record] = ()
    remove: Sequence[Record] = ()
    batches: Sequence[Batch] = ()
    attachments: Sequence[bytes] = ()  # files that the records refer to by `digest_of`


class ReadingKey(NamedTuple):
    point_id: int
    time: datetime
    depth_m: float | None = None


class Stamp(NamedTuple):
    """Where, by whom and when a change was made."""

    copy: str  # the computer and the file's name; empty for a change stored in format 1
    author: str
    at: datetime


@dataclass(frozen=True)
class ReadingRevision:
    """One version of a reading, with where it came from."""

    value: float | None
    status: Status | None  # none: withdrawn
    source: Source | None
    cell: str
    note: str
    author: str
    at: datetime


@dataclass(frozen=True)
class ReadingConflict:
    """Merged copies disagree. The first version is in use until someone chooses."""

    key: ReadingKey
    versions: Readings
    stamps: tuple[Stamp, ...] = ()  # one for each version


@dataclass(frozen=True)
class RecordConflict:
    """The versions differ only in the fields that both copies changed."""

    versions: tuple[Record, ...]
    stamps: tuple[Stamp, ...] = ()
