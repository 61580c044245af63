"""The numbers of reports, the figures that each one gave, and which of those have since been revised."""

import io
import re
import zlib
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _, listed, ngettext
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.reports import WORDING, Brief, IssuedReport, ReportKind
from settlement_gui.domain.snapshot import Snapshot

_DATE_SPELLINGS = ("%Y%m%d", "%Y-%m-%d", "%Y.%m.%d", "%y%m%d")
_LAST_DIGITS = re.compile(r"\d{1,9}(?=\D*$)")
_FIGURE = np.dtype([("point_id", "<i8"), ("time", "<M8[s]"), ("depth_m", "<f8"), ("value", "<f8")])
_SAME_WITHIN = 5e-5  # of the reading's unit: finer than any report prints


class Revised(NamedTuple):
    """A reading as a report gave it, and as it stands now. None is no usable value."""

    report: IssuedReport
    point_id: int
    time: datetime
    depth_m: float | None
    issued: float | None
    now: float | None


def issued_reports(site: Snapshot) -> list[IssuedReport]:
    """Oldest first."""
    return sorted(site.records(IssuedReport), key=lambda report: (report.at, report.revision))


def last_issue(site: Snapshot, brief: Brief) -> IssuedReport | None:
    """Of this same report."""
    return next(
        (report for report in reversed(issued_reports(site)) if report.brief.is_same_report(brief)), None
    )


def revision_of(site: Snapshot, brief: Brief, figures: bytes) -> int:
    """It rises when a report goes out again under its number with other figures or words."""
    again = last_issue(site, brief)
    if not again or again.brief.number != brief.number:
        return 0
    has_same_words = all(getattr(again.brief, name) == getattr(brief, name) for name in WORDING)
    return again.revision if has_same_words and again.figures == digest_of(figures) else again.revision + 1


def full_number(number: str, revision: int) -> str:
    return _("{number} rev. {revision}").format(number=number, revision=revision) if revision else number


def next_number(site: Snapshot, brief: Brief) -> str:
    """A reissue keeps its number. A new report follows the last of its kind, in whatever pattern that had."""
    if again := last_issue(site, brief):
        return again.brief.number
    earlier = [report.brief for report in issued_reports(site) if report.brief.kind is brief.kind]
    taken = {other.number for other in earlier}
    number = _first_number(brief)
    if earlier:
        same_pits = [other for other in earlier if set(other.pit_ids) == set(brief.pit_ids)]
        model = (same_pits or earlier)[-1]
        number = following_number(model.number, model.last, brief.last)
    stem = number
    copy = 1
    while number in taken:
        copy += 1
        number = f"{stem}-{copy}" if _redated(stem, brief.last, brief.last) else _next_of(number)
    return number


def following_number(number: str, its_day: date, day: date) -> str:
    """A number that holds its own date takes the new date. Any other counts on by one."""
    return _redated(number, its_day, day) or _next_of(number)


def _redated(number: str, its_day: date, day: date) -> str | None:
    for spelling in _DATE_SPELLINGS:
        before, found, after = number.partition(its_day.strftime(spelling))
        if found:
            return before + day.strftime(spelling) + re.sub(r"^-\d$", "", after)
    return None


def counted_on(number: str, step: int) -> str:
    """Its last digits, at the same width."""
    return _LAST_DIGITS.sub(lambda digits: f"{int(digits[0]) + step:0{len(digits[0])}}", number)


def _next_of(number: str) -> str:
    return counted_on(number, 1) if _LAST_DIGITS.search(number) else f"{number}-2"


def _first_number(brief: Brief) -> str:
    if brief.kind is ReportKind.DAILY:
        return f"{brief.last:%Y%m%d}"
    prefixes = {ReportKind.STAGE: _("SR"), ReportKind.FINAL: _("FR"), ReportKind.NOTICE: _("AN")}
    return f"{prefixes[brief.kind]}-001"


def packed(readings: Readings) -> bytes:
    """The figures of a report, as a file to attach. The same figures always give the same bytes."""
    figures = np.empty(len(readings), _FIGURE)
    figures["point_id"] = readings.point_id
    figures["time"] = readings.time
    figures["depth_m"] = readings.depth_m
    figures["value"] = _usable_values(readings)
    buffer = io.BytesIO()
    np.save(buffer, figures, allow_pickle=False)
    return zlib.compress(buffer.getvalue())


def revised_figures(site: Snapshot) -> list[Revised]:
    """Of each report's latest issue, oldest report first."""
    reports = issued_reports(site)
    latest = {(report.brief.kind, report.brief.number): report for report in reports}
    if not latest:
        return []
    held = site.readings
    point_ids = np.array(sorted(site.points), np.int64)
    held_keys = np.append(_keys(point_ids, held.point_id, held.time, held.depth_m), np.iinfo(np.int64).max)
    order = np.argsort(held_keys, kind="stable")
    held_keys = held_keys[order]
    held_values = np.append(_usable_values(held), np.nan)[order]
    revised = []
    for report in latest.values():
        given = np.load(io.BytesIO(zlib.decompress(site.attachment(report.figures))), allow_pickle=False)
        keys = _keys(point_ids, given["point_id"], given["time"], given["depth_m"])
        rows = held_keys.searchsorted(keys)
        is_held = (held_keys[rows] == keys) & np.isin(given["point_id"], point_ids)
        now = np.where(is_held, held_values[rows], np.nan)
        differs = ~np.isclose(now, given["value"], rtol=0, atol=_SAME_WITHIN, equal_nan=True)
        for (point_id, time, *amounts), value in zip(
            given[differs].tolist(), now[differs].tolist(), strict=True
        ):
            revised.append(Revised(report, point_id, time, *_with_nones([*amounts, value])))
    return revised


def revised_warning(revised: Sequence[Revised]) -> str:
    """Empty while every issued figure stands."""
    if not revised:
        return ""
    numbers = list(dict.fromkeys(change.report.brief.number for change in revised))
    message = ngettext(
        "{n} figure issued in report {numbers} has since been revised.",
        "{n} figures issued in report {numbers} have since been revised.",
        len(revised),
    )
    return message.format(n=len(revised), numbers=listed(numbers, 4))


def _usable_values(readings: Readings) -> NDArray[np.float64]:
    return np.where(readings.status == Status.OK, readings.value, np.nan)


def _keys(
    known_ids: NDArray[np.int64],
    point_ids: NDArray[np.int64],
    times: NDArray[np.datetime64],
    depths_m: NDArray[np.float64],
) -> NDArray[np.int64]:
    """One integer for a point, time and depth: 16 bits for the point's place, 32 for seconds and 15 for cm."""
    depths_cm = np.nan_to_num(depths_m * 100, nan=-1).round().astype(np.int64) + 1
    seconds = times.astype(np.int64) % 2**32
    return known_ids.searchsorted(point_ids) << 47 | seconds << 15 | depths_cm % 2**15


def _with_nones(amounts: Sequence[float]) -> list[float | None]:
    return [None if np.isnan(amount) else amount for amount in amounts]
