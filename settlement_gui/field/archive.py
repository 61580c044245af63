"""A project's raw observations and constants, as they stand or as they will once some edits are stored."""

import copy
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from threading import Lock
from typing import Any, Self, TypeVar

import msgspec
import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.outline import Outline
from settlement_gui.domain.readings import Readings, Times
from settlement_gui.domain.record import Record, digest_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Benchmark, Constants, Gauge, MarkName, Method, Reference, Survey
from settlement_gui.field.cells import spelling
from settlement_gui.field.levelling.marks import Book
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD, STANDARDS
from settlement_gui.field.observations import (
    Observations,
    method_of,
    observations_of,
    spans_of,
    standing,
    unpack,
)

Kept = TypeVar("Kept", bound=Record)
STANDARD_SETTING = "field/standard"
_KINDS = (Survey, Constants, Gauge, Reference, Benchmark, MarkName, Outline)


class Archive:
    def __init__(self, site: Snapshot) -> None:
        self.site = site
        self.standard = STANDARDS.get(site.stored.get(STANDARD_SETTING, ""), DEFAULT_STANDARD)
        self.pits = dict(site.pits)
        self.points = dict(site.points)
        self._records: dict[type, dict[Any, Any]] = {
            kind: {_identity(record): record for record in site.records(kind)} for kind in _KINDS
        }
        self._attachments: dict[str, bytes] = {}  # on their way to the project, as are these readings
        self._readings: list[Readings] = []
        self._shelves: dict[Method, list[_Shelf]] = {}
        self._by_point: dict[type, dict[int, list[Any]]] = {}
        self._reported: dict[int, Readings] = {}  # by point id: the site's, shared with later archives
        self._coming: dict[int, Readings] | None = None  # the edits' readings, by point id
        self._stored_surveys = set(site.records(Survey))

    def after(self, edits: Iterable[Edit]) -> Self:
        later = copy.copy(self)
        later.pits = dict(self.pits)
        later.points = dict(self.points)
        later._records = {kind: dict(records) for kind, records in self._records.items()}
        later._attachments = dict(self._attachments)
        later._readings = list(self._readings)
        later._shelves = {}
        later._by_point = {}
        later._coming = None
        for edit in edits:
            later._take(edit)
        return later

    def _take(self, edit: Edit) -> None:
        for record in edit.remove:
            self._records.get(type(record), {}).pop(_identity(record), None)
        for record in edit.put:
            if isinstance(record, Pit):
                self.pits[record.id] = record
            elif isinstance(record, Point):
                self.points[record.id] = record
            elif type(record) in _KINDS:
                self._records[type(record)][_identity(record)] = record
        self._attachments |= {digest_of(data): data for data in edit.attachments}
        self._readings += [batch.readings for batch in edit.batches]

    # Records

    def all(self, kind: type[Kept]) -> list[Kept]:
        return list(self._records[kind].values())

    def one(self, kind: type[Kept], *identity: object) -> Kept | None:
        return self._records[kind].get(identity)

    def of_point(self, kind: type[Kept], point_id: int) -> list[Kept]:
        if kind not in self._by_point:
            by_point = defaultdict(list)
            for record in self._records[kind].values():
                by_point[record.point_id].append(record)
            self._by_point[kind] = by_point
        return self._by_point[kind].get(point_id, [])

    def constants(self, point_id: int) -> Constants:
        return self.one(Constants, point_id) or Constants(point_id)

    @property
    def benchmarks_m(self) -> dict[str, float]:
        """By the spelling of their names."""
        return {spelling(benchmark.name): benchmark.level_m for benchmark in self.all(Benchmark)}

    def surveys(self, method: Method) -> list[Survey]:
        """In the order of storing."""
        surveys = (survey for survey in self.all(Survey) if survey.method is method)
        return sorted(surveys, key=lambda survey: (survey.number, survey.id))

    def attachment(self, digest: str) -> bytes:
        return self._attachments.get(digest) or self.site.attachment(digest)

    def book(self, survey: Survey) -> Book:
        return msgspec.json.decode(zlib.decompress(self.attachment(survey.book_digest)), type=Book)

    # Readings and observations

    def readings(self, point_id: int) -> Readings:
        """As reported: without the corrections."""
        if point_id not in self._reported:
            held = self.site.readings_of(point_id)
            if self.site.corrections:
                held = replace(held, value=(held.value - self.site.offsets(held)).round(6))
            self._reported[point_id] = held
        if self._coming is None:
            every = Readings.joined(self._readings).in_order()
            self._coming = {int(every.point_id[span.start]): every[span] for span in spans_of(every.point_id)}
        held = self._reported[point_id]
        coming = self._coming.get(point_id)
        if coming is None:
            return held
        joined = Readings.joined([held, coming])
        if len(coming) == 1 and not (held.time[-1:] >= coming.time).any():  # the next day's one reading
            return joined
        joined = joined.in_order()
        keys = reading_keys(joined.time, joined.depth_m)
        return joined[np.diff(keys, append=-1) != 0]

    def observations(self, point_id: int) -> Observations:
        """Those in force, in time order."""
        rows = self.every_observation(point_id)
        if len(rows) < 2:
            return rows
        rows = rows.take(np.argsort(rows["time"], kind="stable"))
        time = rows["time"]
        survey_ids = rows["survey_id"]
        repeated = time[1:][(time[1:] == time[:-1]) & (survey_ids[1:] != survey_ids[:-1])]
        if not len(repeated):
            return rows
        parts = [
            rows[~np.isin(time, repeated)],
            *(standing(rows[time == twice]) for twice in np.unique(repeated)),
        ]
        rows = np.concatenate(parts, dtype=rows.dtype)
        return rows.take(np.argsort(rows["time"], kind="stable"))

    def every_observation(self, point_id: int) -> Observations:
        """In the order of storing, with those that a second measurement replaced."""
        method = method_of(self.points[point_id].item)
        if method is None:
            return observations_of(Method.LEVEL)
        if method not in self._shelves:
            self._shelves[method] = self._shelve(method)
        stored, coming = (shelf.of_point(point_id) for shelf in self._shelves[method])
        if len(stored):
            # Every observation has a reading, unless its point was removed and the name is now used again.
            times = np.append(self.site.readings_of(point_id).time, np.datetime64("NaT"))
            has_reading = times[times[:-1].searchsorted(stored["time"])] == stored["time"]
            stored = stored if has_reading.all() else stored[has_reading]
        if len(stored) and len(coming):
            return np.concatenate([stored, coming], dtype=stored.dtype)
        return coming if len(coming) else stored

    def observed(self, survey: Survey) -> set[tuple[int, datetime]]:
        """The points that it read, each with when."""
        return set(unpack(self.attachment(survey.observations_digest))[["point_id", "time"]].tolist())

    def _shelve(self, method: Method) -> list["_Shelf"]:
        """The surveys that are stored as they are, and then the rest."""
        surveys = self.surveys(method)
        is_stored = [survey in self._stored_surveys for survey in surveys]
        count = [*is_stored, False].index(False)
        with _SHELVING:
            kept = _LAST_SHELVES.get(method)
            if kept is None or kept.surveys != surveys[: len(kept.surveys)] or len(kept.surveys) > count:
                kept = _Shelf(method)
            kept = _LAST_SHELVES[method] = kept.with_surveys(surveys[len(kept.surveys) : count], self)
        return [kept, _Shelf(method).with_surveys(surveys[count:], self)]


class _Shelf:
    """Some surveys' observations, by point and then in the order of storing."""

    def __init__(self, method: Method) -> None:
        self.surveys: list[Survey] = []
        self._rows = observations_of(method)
        self._spans: dict[int, slice] = {}

    def with_surveys(self, surveys: list[Survey], archive: Archive) -> Self:
        if not surveys:
            return self
        parts = [unpack(archive.attachment(survey.observations_digest)) for survey in surveys]
        rows = np.concatenate([self._rows, *parts], dtype=self._rows.dtype)
        fuller = copy.copy(self)
        fuller.surveys = self.surveys + surveys
        fuller._rows = rows.take(np.argsort(rows["point_id"], kind="stable"))
        point_ids = fuller._rows["point_id"]
        fuller._spans = {int(point_ids[span.start]): span for span in spans_of(point_ids)}
        return fuller

    def of_point(self, point_id: int) -> Observations:
        return self._rows[self._spans.get(point_id, slice(0))]


# Kept between snapshots, so that a day's work reads only that day's attachment.
_LAST_SHELVES: dict[Method, _Shelf] = {}
_SHELVING = Lock()


def pack_book(book: Book) -> bytes:
    return zlib.compress(msgspec.json.encode(book), level=1)


def reading_keys(time: Times, depth_m: Any) -> Any:
    """One number for each time and depth, in the order of a point's readings. No hole is a kilometre deep."""
    depth_mm = np.where(np.isnan(depth_m), 999_999, np.round(depth_m * 1000)).astype(np.int64)
    return time.astype(np.int64) * 1_000_000 + depth_mm


def _identity(record: Record) -> tuple[object, ...]:
    return tuple(getattr(record, name) for name in record.IDENTITY)
