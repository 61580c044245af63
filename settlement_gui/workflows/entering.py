"""Readings that are typed or pasted into the grid: totals, or levels that are turned into totals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import DAY, Readings, Status
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.dates import moments, stamp_of
from settlement_gui.importing.text import typed_number
from settlement_gui.importing.vocabulary import says, status_in

_IMPLAUSIBLE_PER_DAY = {"mm": 5.0, "m": 1.5, "kN": 1500.0, "mm/m": 1.0}


class Entry(NamedTuple):
    """A cell of the readings grid, as typed: a number, a word such as "covered", or nothing."""

    key: ReadingKey
    text: str


def number_in(text: str) -> float:
    number = typed_number(text)
    readings = {each for each in number[:2] if np.isfinite(each)} if number else set()
    if number and (len(readings) == 1 or ("." in text and readings)):
        return number.with_point if np.isfinite(number.with_point) else number.with_comma
    raise Refusal(_("“{text}” is not clearly a number.").format(text=text))


def moment_in(text: str) -> datetime:
    stamp = stamp_of(text)
    if stamp and not stamp.either_way and (moment := moments([stamp])[0]):
        return moment
    raise Refusal(_("Type the date as 2021-06-14."))


def entered(site: Snapshot, entries: Sequence[Entry], are_levels: bool) -> tuple[Edit, list[str]]:
    """The edit, and a doubt for each entry that should be confirmed before it is stored."""
    if len(set(entries)) > len({entry.key for entry in entries}):
        raise Refusal(_("The pasted rows give one point two values, so none was entered."))
    changed, doubts = [], list[str]()
    reported: dict[
        tuple[int, float | None], Readings
    ] = {}  # each series without corrections, as entered so far
    for key, text in sorted(entries, key=lambda entry: entry.key.time):
        if key.time.date() > date.today():
            raise Refusal(_("The date is in the future."))
        point, series = site.points[key.point_id], (key.point_id, key.depth_m)
        if series not in reported:
            reported[series] = _shifted(site, site.series(*series), -1)
        own = reported[series]
        old = own[own.time == np.datetime64(key.time)]
        if (not text.strip() and not len(old)) or (
            status_in(text) is Status.EXCLUDED and Status.EXCLUDED in old.status
        ):
            continue
        depth_m, initial_m = np.nan if key.depth_m is None else key.depth_m, [*old.initial_level_m, np.nan][0]
        rows = Readings.of(point.id, key.time, np.nan, _status_of(text), depth_m, np.nan, initial_m)
        is_zero = len(old) and old.value[0] == 0 and old.level_m[0] == initial_m
        if rows.status[0] != Status.OK:
            if is_zero and len(_with_new_zero(own, old, initial_m)) > 1:
                message = _("This is the initial level of {point}. Type the right level over it.")
                raise Refusal(message.format(point=point.name))
            if np.isfinite(old.value).any():
                doubts.append(
                    _("{point} would lose its reading of {day}.").format(
                        point=point.name, day=key.time.date()
                    )
                )
        else:
            number = _number_for(point, text)
            if not are_levels:
                total = site.shown_sign(point.item) * number
                rows = _shifted(site, replace(rows, value=np.array([total])), -1)
            elif is_zero:
                rows = _with_new_zero(own, old, number)
                doubts += _rebasing_doubts(point, len(rows) - 1)
            else:
                rows = _from_level(point, own, rows, number)
            doubts += _doubts(site, point, _shifted(site, own, 1), _shifted(site, rows, 1))
        changed.append(rows)
        reported[series] = Readings.joined([own[~np.isin(own.time, rows.time)], rows]).in_order()
    return Edit(_("Enter readings"), batches=[Batch(Readings.joined(changed))]), doubts


def _number_for(point: Point, text: str) -> float:
    try:
        return number_in(text)
    except Refusal as refusal:
        raise Refusal(_("{label}: {text}").format(label=point.name, text=refusal)) from None


def _status_of(text: str) -> Status:
    status = status_in(text)
    is_empty = status is Status.EXCLUDED or (not status and (not text.strip() or says("empty_mark", text)))
    return Status.NOT_MEASURED if is_empty else status or Status.OK


def _shifted(site: Snapshot, readings: Readings, sign: int) -> Readings:
    """With the corrections added, or taken off."""
    return replace(readings, value=(readings.value + sign * site.offsets(readings)).round(6) + 0.0)


def _from_level(point: Point, own: Readings, row: Readings, level_m: float) -> Readings:
    """Tied to the latest reading that has both a level and a total. A point's first level is its zero."""
    tied = own[~np.isnan(own.level_m + own.value)]
    if not len(tied) and (~np.isnan(own.value) & (own.time != row.time[0])).any():
        raise Refusal(
            _("{point} has totals but no level to tie this one to. Enter its total instead.").format(
                point=point.name
            )
        )
    tie = max(int(tied.time.searchsorted(row.time[0], "right")) - 1, 0)
    value, initial_m = (
        (round(tied.value[tie] + (level_m - tied.level_m[tie]) * 1000, 6) + 0.0, tied.initial_level_m[tie])
        if len(tied)
        else (0.0, level_m)
    )
    return Readings.of(row.point_id, row.time, value, Status.OK, row.depth_m, level_m, initial_m)


def _with_new_zero(own: Readings, zero: Readings, level_m: float) -> Readings:
    """The corrected first level, and then the totals that were counted from it."""
    counted = own[
        (own.initial_level_m == zero.level_m[0]) & (own.time != zero.time[0]) & ~np.isnan(own.level_m)
    ]
    totals = (counted.value + (zero.level_m[0] - level_m) * 1000).round(6) + 0.0
    return Readings.joined(
        [
            Readings.of(zero.point_id, zero.time, 0.0, Status.OK, zero.depth_m, level_m, level_m),
            replace(counted, value=totals, initial_level_m=np.full(len(counted), level_m)),
        ]
    )


def _rebasing_doubts(point: Point, count: int) -> Iterator[str]:
    if count:
        yield _("This is the initial level of {point}, so its other totals ({count}) change too.").format(
            point=point.name, count=count
        )


def _doubts(site: Snapshot, point: Point, own: Readings, row: Readings) -> Iterator[str]:
    """Against the reading before, or for a first reading the one after."""
    others = own[(own.status == Status.OK) & ~np.isin(own.time, row.time)]
    if len(others):
        nearest = max(int(others.time.searchsorted(row.time[0])) - 1, 0)
        change, days = (
            row.value[0] - others.value[nearest],
            max(abs(row.time[0] - others.time[nearest]) / DAY, 1),
        )
        if abs(change) > _IMPLAUSIBLE_PER_DAY[point.item.unit] * np.sqrt(days):
            sign, message = (
                site.shown_sign(point.item),
                _(
                    "{point} would go from {old:z.2f} on {day} to {new:z.2f} {unit}, which is more than usual."
                ),
            )
            is_opposite = abs(row.value[0] + others.value[nearest]) < abs(change) / 3
            yield message.format(
                point=point.name,
                old=sign * others.value[nearest],
                new=sign * row.value[0],
                unit=point.item.unit,
                day=others.time[nearest].astype("datetime64[D]"),
            ) + _(" Is the sign right?") * bool(is_opposite)
