"""The day's survey, for the crew that is still on site: what is due, what is in, and what to measure again."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from settlement_gui.alerts.due import due_days
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import LONGEST_HORIZON_DAYS, SiteForecast
from settlement_gui.domain.jobs import Cancelled, Progress, counted, part_of, quietly
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import DAY, Readings, Status, end_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Method, Survey
from settlement_gui.field.archive import Archive
from settlement_gui.field.doubts import doubts_about, is_confirmed
from settlement_gui.field.intake import take_files
from settlement_gui.field.levelling.closure import Closure
from settlement_gui.field.observations import method_of
from settlement_gui.field.plausible import plausible_step
from settlement_gui.field.raw import Asked, Raw, RawFinding, Taken
from settlement_gui.field.reduction import CARRIED, Lack, reduce
from settlement_gui.workflows import forecasting
from settlement_gui.workflows.tracing import closures_of

__all__ = ["CARRIED"]

# A forecast's band holds 90% of good readings, so it would send the crew back to one point in ten. With the
# logistic errors that the band stands for, this much wider holds 99%.
_BAND_WIDENING = math.log(199) / math.log(19)


class SurveyState(Enum):
    AGAIN = auto()
    DUE = auto()
    IN = auto()


class PointDay(NamedTuple):
    """One point's day. Values are in the item's unit and stored sign; a hole's is its greatest."""

    point: Point
    pit: str
    stage: SurveyState
    value: float | None = None
    low: float | None = None  # of what was expected
    high: float | None = None
    why: str = ""
    lack: Lack | None = None

    @property
    def severity(self) -> float:
        """How many half-widths of its expected range the value is from the middle. Infinite for a failed check."""
        if self.value is None or self.low is None or self.high is None or self.low <= self.value <= self.high:
            return math.inf
        return abs(2 * self.value - self.low - self.high) / max(self.high - self.low, 1e-9)


class SurveyedLine(NamedTuple):
    file: str
    closure: Closure
    is_kept: bool  # it passes, or is accepted


@dataclass(frozen=True)
class Today:
    day: date
    entries: list[PointDay] = field(default_factory=list)  # in the points' order
    lines: list[SurveyedLine] = field(default_factory=list)
    files: list[tuple[str, Taken]] = field(default_factory=list)  # checked, and not stored yet

    @property
    def takens(self) -> list[Taken]:
        return [taken for _name, taken in self.files]

    @property
    def findings(self) -> list[RawFinding]:
        return [finding for taken in self.takens for finding in taken.findings]

    @property
    def failures(self) -> list[str]:
        """What is not stored unless someone accepts it."""
        return [finding.text for finding in self.findings if finding.option == "accept_reason"]

    @property
    def failed_count(self) -> int:
        return sum(not line.is_kept for line in self.lines)

    @property
    def refused_count(self) -> int:
        """Of the files that give nothing, and that no constant would help."""
        return sum(not (taken.edit or taken.lacks) for taken in self.takens)

    @property
    def is_waiting(self) -> bool:
        """Whether the files have observations that need a constant or a name."""
        return any(taken.lacks or taken.wants_names for taken in self.takens)

    @property
    def edits(self) -> list[Edit]:
        return [taken.edit for taken in self.takens if taken.edit and taken.edit.put]

    @property
    def new_records(self) -> list[Pit | Point]:
        return [record for taken in self.takens for record in taken.new_records]

    @property
    def own_day(self) -> date | None:
        """The last day of the files, if every one has dates of its own."""
        days = [taken.own_day for taken in self.takens]
        return max(filter(None, days)) if days and all(days) else None


def survey_day(site: Snapshot) -> date:
    """A simulated site's clock stands at its last reading, so its next survey is the day after."""
    return site.today + timedelta(1) if site.settings.simulated else site.today


def history_mark(site: Snapshot, day: date) -> tuple[object, ...]:
    """Equal for snapshots that knew the same before that day, and so expect the same of it."""
    is_before = (site.readings.time < np.datetime64(day)) & (site.readings.status == Status.OK)
    return day, int(is_before.sum()), float(site.readings.value[is_before].sum())


def expectation(
    site: Snapshot, day: date, known: SiteForecast | None = None, progress: Progress = quietly
) -> SiteForecast | None:
    """A forecast of that day which has seen none of its readings. The `known` one is used if it is such."""
    origin = max((earlier for earlier in site.reading_days if earlier < day), default=None)
    if origin is None or (day - origin).days > LONGEST_HORIZON_DAYS:
        return None
    days = (day - origin).days
    if known and known.origin == origin and days <= site.settings.horizon_days:
        return known
    try:
        return next(forecasting.forecasts(site, [origin], days, progress=progress))
    except Cancelled:
        raise
    except Exception:  # the other checks go on, and each point is compared with its last reading
        logging.getLogger(__name__).info("Forecasting failed", exc_info=True)
        return None


def today(
    site: Snapshot,
    time: datetime,
    forecast: SiteForecast | None,
    files: Sequence[tuple[str, Sequence[Raw]]] = (),
    asked: Asked = Asked(),
    progress: Progress = quietly,
) -> Today:
    """As it would stand with these files stored. Observations with no date are taken as of `time`."""
    held = Archive(site)
    choices = [replace(asked, likely_date=time)] * len(files)
    takens = take_files(held, [raws for _name, raws in files], choices, part_of(progress, 0, 0.6))
    day = time.date()
    view = Today(day)
    view.files.extend(zip((name for name, _raws in files), takens, strict=True))
    for name, taken in view.files:
        view.lines.extend(
            SurveyedLine(name, closure, not closure.faults or bool(asked.accept_reason))
            for closure in taken.closures
        )
    checked = {raw.digest for _name, raws in files for raw in raws}
    stored = {survey.line_marks: survey for survey in site.records(Survey) if survey.first.date() == day}
    for survey in stored.values():
        if survey.file_digest not in checked:
            view.lines.extend(
                SurveyedLine(survey.file, closure, True) for closure in closures_of(site, survey)
            )
    view.lines.sort(key=lambda line: not line.closure.faults)
    with_files = held.after([Edit("", view.new_records), *view.edits])
    view.entries.extend(_entries(with_files, view, forecast, part_of(progress, 0.6, 1)))
    return view


def _entries(
    archive: Archive, view: Today, forecast: SiteForecast | None, progress: Progress
) -> Iterator[PointDay]:
    site = archive.site
    due = due_days(site)
    lacks = {point_id: lack for taken in view.takens for point_id, lack in taken.lacks.items()}
    held_back = {point_id: why for taken in view.takens for point_id, why in taken.held_back.items()}
    first = np.datetime64(view.day, "s")
    last = end_of(view.day)
    sources = [site.readings, *(batch.readings for edit in view.edits for batch in edit.batches)]
    read = {
        point_id
        for readings in sources
        for point_id in np.unique(
            readings.point_id[(readings.time >= first) & (readings.time <= last)]
        ).tolist()
    }
    for point in counted(archive.points.values(), progress):
        entry = PointDay(point, archive.pits[point.pit_id].name, SurveyState.DUE)
        if point.id in read:
            readings = archive.readings(point.id)
            so_far = readings[: readings.time.searchsorted(last, "right")]
            entry = _judged(entry, archive, so_far, view.day, forecast)
        if entry.stage is SurveyState.DUE and point.id in held_back:
            yield entry._replace(stage=SurveyState.AGAIN, why=held_back[point.id])
        elif entry.value is None and point.id in lacks:
            yield entry._replace(stage=SurveyState.DUE, why=lacks[point.id].label, lack=lacks[point.id])
        elif point.id in read:
            yield entry
        elif due.get(point.id, date.max) <= view.day:
            last_read = site.last_read(point.id)
            yield entry._replace(why=_last_read_in_words(last_read, view.day))


def _last_read_in_words(last_read: date | None, day: date) -> str:
    return _("Last read {day}").format(day=short_date(last_read, day)) if last_read else _("Never read")


def _judged(
    entry: PointDay, archive: Archive, readings: Readings, day: date, forecast: SiteForecast | None
) -> PointDay:
    """`readings` end with the day's."""
    point = entry.point
    time = readings.time[-1]
    latest = readings[readings.time.searchsorted(time) :]
    doubts = []
    if (latest.status == Status.UNREADABLE).any() or method_of(point.item) in (Method.PROBE, Method.GAUGE):
        reduced = reduce(archive, point.id)
        doubts = doubts_about(archive, point.id, reduced, time)
        if reduced.lack and np.isnan(latest.value).all():
            return entry._replace(why=reduced.lack.label, lack=reduced.lack)
    value = _greatest(archive.site, latest, point)
    if value is None:
        status = Status(latest.status.min())
        stages = {
            Status.UNREADABLE: SurveyState.AGAIN,
            Status.EXCLUDED: SurveyState.AGAIN,
            Status.NOT_MEASURED: SurveyState.DUE,
        }
        return entry._replace(stage=stages.get(status, SurveyState.IN), why=" ".join(doubts) or status.label)
    low, high, complaint = _expected(archive.site, point, readings, day, forecast)
    remark = _("First reading: nothing to check it against")
    if low is not None and high is not None:
        remark = ""
        if (excess := max(low - value, value - high)) > 0:
            decimals = 2 if excess < 10 else 0
            remark = complaint.format(amount=f"{max(excess, 0.01):.{decimals}f} {point.item.unit}")
            if is_confirmed(archive, point.id, time):
                remark += " " + _("A second measurement confirms it.")
            else:
                doubts.insert(0, remark)
    return PointDay(
        point,
        entry.pit,
        SurveyState.AGAIN if doubts else SurveyState.IN,
        value,
        low,
        high,
        " ".join(doubts) or remark,
    )


def _greatest(site: Snapshot, survey: Readings, point: Point) -> float | None:
    """Of one time's readings, corrected. A wall's is its greatest deflection into the pit, as it is forecast."""
    values = (survey.value + site.offsets(survey))[survey.status == Status.OK]
    if not len(values):
        return None
    return float(values[np.abs(values).argmax()] if point.item.is_vertical else values.max())


def _expected(
    site: Snapshot, point: Point, readings: Readings, day: date, forecast: SiteForecast | None
) -> tuple[float | None, float | None, str]:
    """The least and the most, and what to say of a value outside them."""
    band = forecast.points.get(point.id) if forecast else None
    if band and 0 < (day - band.origin).days <= len(band.value):
        ahead = (day - band.origin).days - 1
        middle = float(band.value[ahead])
        low = middle - _BAND_WIDENING * (middle - float(band.lower[ahead]))
        high = middle + _BAND_WIDENING * (float(band.upper[ahead]) - middle)
        return low, high, _("{amount} outside its forecast band.")
    earlier = readings[(readings.time < np.datetime64(day)) & (readings.status == Status.OK)]
    last = _greatest(site, earlier[earlier.time == earlier.time[-1:]], point)
    if last is None:
        return None, None, ""
    step = plausible_step(point.item, (np.datetime64(day) - earlier.time[-1]) / DAY)
    return last - step, last + step, _("{amount} beyond a usual step from its last reading.")
