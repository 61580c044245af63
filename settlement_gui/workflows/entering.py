"""Readings that are typed or pasted into the grid: totals, or levels that are turned into totals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import DAY, Readings, Status
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Constants, constants_of
from settlement_gui.field.plausible import plausible_step
from settlement_gui.importing.words.dates import moments, stamp_of
from settlement_gui.importing.words.marks import status_in
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.vocabulary import says


class Entry(NamedTuple):
    """A cell of the readings grid, as typed: a number, a word such as "covered", or nothing."""

    key: ReadingKey
    text: str


class NeedsInitialLevels(Refusal):
    """These points have totals and no level, so a level of theirs cannot be turned into a total."""

    def __init__(self, points: Sequence[Point], carrying_on_m: Sequence[float]) -> None:
        names = listed([point.name for point in points])
        super().__init__(_("Give the initial levels of {points}.").format(points=names))
        self.points = points
        self.carrying_on_m = carrying_on_m  # the initial levels by which none has moved since its last total


def number_in(text: str) -> float:
    number = typed_number(text)
    readings = {value for value in number[:2] if np.isfinite(value)} if number else set()
    if number and (len(readings) == 1 or ("." in text and readings)):
        return number.with_point if np.isfinite(number.with_point) else number.with_comma
    raise Refusal(_("“{text}” is not clearly a number.").format(text=text))


def moment_in(text: str) -> datetime:
    stamp = stamp_of(text)
    if stamp and not stamp.either_way and (moment := moments([stamp])[0]):
        return moment
    raise Refusal(_("Type the date as 2021-06-14."))


def entered(
    site: Snapshot, entries: Sequence[Entry], are_levels: bool, initial_levels_m: Mapping[int, float] = {}
) -> tuple[Edit, list[str]]:
    """The edit, and a doubt for each entry that should be confirmed before it is stored.

    `initial_levels_m` answers `NeedsInitialLevels`, by point id.
    """
    if len(set(entries)) > len({entry.key for entry in entries}):
        raise Refusal(_("The pasted rows give one point two values, so none was entered."))
    if any(entry.key.time.date() > date.today() for entry in entries):
        raise Refusal(_("The date is in the future."))
    keyboard = _Keyboard(site, are_levels)
    for point_id, level_m in initial_levels_m.items():
        keyboard.set_initial_level(point_id, level_m)
    for entry in sorted(entries, key=lambda entry: entry.key.time):
        keyboard.enter(entry)
    if keyboard.untied_m:
        raise NeedsInitialLevels(list(keyboard.untied_m), list(keyboard.untied_m.values()))
    batch = Batch(Readings.joined(keyboard.changed))
    return Edit(_("Enter readings"), list(keyboard.constants.values()), batches=[batch]), keyboard.doubts


class _Keyboard:
    """Takes entries in time order, so that each is counted from, and checked against, those before it."""

    def __init__(self, site: Snapshot, are_levels: bool) -> None:
        self._site = site
        self._are_levels = are_levels
        self._series: dict[tuple[int, float | None], Readings] = {}  # without corrections, as entered so far
        self.changed: list[Readings] = []
        self.constants: dict[int, Constants] = {}
        self.doubts: list[str] = []
        self.untied_m: dict[Point, float] = {}

    def set_initial_level(self, point_id: int, level_m: float) -> None:
        self.constants[point_id] = replace(constants_of(self._site, point_id), initial_level_m=level_m)

    def enter(self, entry: Entry) -> None:
        key, text = entry
        point = self._site.points[key.point_id]
        series = key.point_id, key.depth_m
        if series not in self._series:
            self._series[series] = self._shifted(self._site.series(*series), -1)
        own = self._series[series]
        old = own[own.time == np.datetime64(key.time)]
        is_still_excluded = status_in(text) is Status.EXCLUDED and Status.EXCLUDED in old.status
        if is_still_excluded or not (text.strip() or len(old)):
            return
        initial_m = old.initial_level_m[0] if len(old) else np.nan
        row = Readings.of(point.id, key.time, np.nan, _status_of(text), key.depth_m, np.nan, initial_m)
        if row.status[0] == Status.OK:
            rows = self._read(point, own, old, row, _number_for(point, text))
            self.doubts += filter(None, [self._step_doubt(point, own, rows)])
        else:
            rows = row
            self._doubt_loss(point, own, old)
        self.changed.append(rows)
        self._series[series] = Readings.joined([own[~np.isin(own.time, rows.time)], rows]).in_order()

    def _doubt_loss(self, point: Point, own: Readings, old: Readings) -> None:
        if _is_zero(old) and len(_counted_from(own, old)):
            message = _("This is the initial level of {point}. Type the right level over it.")
            raise Refusal(message.format(point=point.name))
        if np.isfinite(old.value).any():
            message = _("{point} would lose its reading of {day}.")
            self.doubts.append(message.format(point=point.name, day=old.time[0].item().date()))

    def _read(self, point: Point, own: Readings, old: Readings, row: Readings, number: float) -> Readings:
        """The entry's reading, and after it any others that change with it."""
        if not self._are_levels:
            total = self._site.shown_sign(point.item) * number
            return self._shifted(replace(row, value=np.array([total])), -1)
        if _is_zero(old) and own.time[0] == old.time[0]:
            return self._rebased(point, own, old, number)
        total_mm, initial_m = self._from_level(point, own, row.time[0], number)
        return Readings.of(
            point.id, row.time, round(total_mm, 6) + 0.0, Status.OK, row.depth_m, number, initial_m
        )

    def _from_level(
        self, point: Point, own: Readings, time: np.datetime64, level_m: float
    ) -> tuple[float, float]:
        """Its total and its initial level: the point's, else as the latest level with a total has it, else itself."""
        constants = self.constants.get(point.id) or constants_of(self._site, point.id)
        if constants.initial_level_m is not None and not point.item.is_by_depth:
            return (level_m - constants.initial_level_m) * 1000, constants.initial_level_m
        if len(tied := own[~np.isnan(own.level_m + own.value)]):
            tie = max(int(tied.time.searchsorted(time, "right")) - 1, 0)
            return tied.value[tie] + (level_m - tied.level_m[tie]) * 1000, tied.initial_level_m[tie]
        totals = own[own.status == Status.OK]
        if (totals.time != time).any() or totals.value.any():
            if point.item.is_by_depth:
                message = _("{point} has totals but no level to tie this one to. Enter its total instead.")
                raise Refusal(message.format(point=point.name))
            last_mm = totals.value[max(int(totals.time.searchsorted(time, "right")) - 1, 0)]
            self.untied_m.setdefault(point, round(level_m - last_mm / 1000, 6))
        return 0.0, level_m

    def _rebased(self, point: Point, own: Readings, zero: Readings, level_m: float) -> Readings:
        """The corrected first level, and then the totals that were counted from it."""
        counted = _counted_from(own, zero)
        if len(counted):
            message = _("This is the initial level of {point}, so its other totals ({count}) change too.")
            self.doubts.append(message.format(point=point.name, count=len(counted)))
        if not point.item.is_by_depth and own.initial_level_m[~np.isnan(own.level_m)][-1] == zero.level_m[0]:
            self.set_initial_level(point.id, level_m)
        totals_mm = (counted.value + (zero.level_m[0] - level_m) * 1000).round(6) + 0.0
        first = Readings.of(point.id, zero.time, 0.0, Status.OK, zero.depth_m, level_m, level_m)
        others = replace(counted, value=totals_mm, initial_level_m=np.full(len(counted), level_m))
        return Readings.joined([first, others])

    def _step_doubt(self, point: Point, own: Readings, rows: Readings) -> str:
        """Against the reading before, or for a first reading the one after."""
        others = self._shifted(own[(own.status == Status.OK) & ~np.isin(own.time, rows.time)], 1)
        if not len(others):
            return ""
        nearest = max(int(others.time.searchsorted(rows.time[0])) - 1, 0)
        old = others.value[nearest]
        new = self._shifted(rows, 1).value[0]
        if abs(new - old) <= plausible_step(point.item, abs(rows.time[0] - others.time[nearest]) / DAY):
            return ""
        sign = self._site.shown_sign(point.item)
        message = _(
            "{point} would go from {old:z.2f} on {day} to {new:z.2f} {unit}, which is more than usual."
        )
        day = others.time[nearest].item().date()
        text = message.format(point=point.name, old=sign * old, new=sign * new, unit=point.item.unit, day=day)
        is_mirrored = abs(new + old) < abs(new - old) / 3  # far nearer with its sign turned
        return text + _(" Is the sign right?") if is_mirrored else text

    def _shifted(self, readings: Readings, sign: int) -> Readings:
        """With the corrections added, or taken off."""
        return replace(readings, value=(readings.value + sign * self._site.offsets(readings)).round(6) + 0.0)


def _is_zero(reading: Readings) -> bool:
    """Whether it is the survey that gave its point's initial level."""
    return bool(len(reading) and reading.value[0] == 0 and reading.level_m[0] == reading.initial_level_m[0])


def _counted_from(own: Readings, zero: Readings) -> Readings:
    return own[(own.initial_level_m == zero.level_m[0]) & (own.time != zero.time[0]) & ~np.isnan(own.level_m)]


def _number_for(point: Point, text: str) -> float:
    try:
        return number_in(text)
    except Refusal as refusal:
        raise Refusal(_("{label}: {text}").format(label=point.name, text=refusal)) from None


def _status_of(text: str) -> Status:
    status = status_in(text)
    if status is None:
        return Status.OK if text.strip() and not says("empty_mark", text) else Status.NOT_MEASURED
    return Status.NOT_MEASURED if status is Status.EXCLUDED else status
