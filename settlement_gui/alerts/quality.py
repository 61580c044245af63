"""Alerts on the data itself. They flag a reading, and never hide a measured alarm."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from statistics import median

import numpy as np

from settlement_gui.alerts.measured import Measured, amount_text
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.edit import ReadingConflict
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, part_of
from settlement_gui.domain.language import _, ngettext, short_date
from settlement_gui.domain.readings import DAY, Status, day_of
from settlement_gui.domain.site import Pit
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry, Stage

FROZEN_READINGS = 5  # on at least as many days
LEAST_SPIKE_MM = 3.0
LEAST_SHIFT_MM = 1.0
LEAST_LOOP = 5
LONGEST_INTERVAL_DAYS = 7
_USUAL_READINGS = 15
_COARSE = (Item.CRACK, Item.TILT, Item.WALL_TOP_HORIZONTAL)  # read so coarsely that values repeat honestly


def stage_interval_days(pit: Pit, log: Sequence[LogEntry], today: date) -> int | None:
    """The most days between readings that GB 50497 allows a grade 1 pit, where the log shows its stage."""
    rows = [row for row in log if row.day <= today]
    depth_m = next(
        (row.excavation_depth_m for row in reversed(rows) if row.excavation_depth_m is not None), None
    )
    if pit.grade not in (None, 1):
        return None
    if next((row.brace_removal for row in reversed(rows) if row.brace_removal), None) is Stage.ONGOING:
        return 1
    if cast := next((row.day for row in rows if row.bottom_slab is Stage.FINISHED and not row.planned), None):
        return next(days for age, days in ((28, 7), (14, 5), (7, 3), (0, 1)) if (today - cast).days >= age)
    if depth_m and pit.depth_m:
        return 3 if depth_m <= pit.depth_m / 3 else 2 if depth_m <= pit.depth_m * 2 / 3 else 1
    return None


def data_alerts(site: Snapshot, points: Sequence[Measured], progress: Progress) -> Iterator[Alert]:
    intervals = {
        pit.id: stage_interval_days(pit, site.log.get(pit.id, ()), site.today) for pit in site.pits.values()
    }
    loops = defaultdict(list)
    for each in counted(points, part_of(progress, 0, 0.5)):
        if len(each.time):
            yield from _overdue(each, intervals[each.point.pit_id])
            yield from _frozen(each)
            if each.point.item.unit == "mm" and len(each.time) > 3:
                loops[each.point.pit_id, each.point.item, each.time[-1]].append(each)
    for loop in counted(loops.values(), part_of(progress, 0.5, 1)):
        yield from _jumps(loop)
    for conflict in {
        each.key.point_id: each for each in site.conflicts if isinstance(each, ReadingConflict)
    }.values():
        reason = _("Two copies of the project disagree on the reading of {day}.").format(
            day=short_date(conflict.key.time.date())
        )
        yield Alert(
            AlertKey(conflict.key.point_id, Kind.DATA, Rule.CONFLICT), Level.ORANGE, reason, conflict.key.time
        )


def _alert(measured: Measured, rule: Rule, reason: str, level: Level = Level.YELLOW) -> Alert:
    return Alert(AlertKey(measured.point.id, Kind.DATA, rule), level, reason, measured.time[-1].item())


def _overdue(measured: Measured, stage_days: int | None) -> Iterator[Alert]:
    """With no stage to go by, a point is due as often as it has lately been read."""
    days = sorted(set(measured.time[-12:].astype("datetime64[D]").tolist()))
    gaps = [(later - earlier).days for earlier, later in pairwise(days)][-5:]
    due_days = stage_days or (
        min(max(round(median(gaps)), gaps[-1]), LONGEST_INTERVAL_DAYS) if gaps else LONGEST_INTERVAL_DAYS
    )
    waited = (measured.site.today - days[-1]).days
    if waited > due_days:
        last = short_date(days[-1], measured.site.today)
        if measured.site.last_status(measured.point.id) is Status.DESTROYED:
            reason = _("Destroyed, and last read on {day}. Link the point that replaces it.").format(day=last)
        else:
            reason = ngettext(
                "Last read on {day}; a reading is due every day.",
                "Last read on {day}; a reading is due every {n} days.",
                due_days,
            ).format(day=last, n=due_days)
        yield _alert(measured, Rule.OVERDUE, reason, Level.ORANGE if waited > 3 * due_days else Level.YELLOW)


def _frozen(measured: Measured) -> Iterator[Alert]:
    total = measured.total
    if (
        measured.point.item in _COARSE
        or len(total) < FROZEN_READINGS
        or (total[-FROZEN_READINGS:] != total[-1]).any()
    ):
        return
    since = measured.time[np.flatnonzero(np.append(True, total != total[-1]))[-1]]
    if measured.time[-1] - since >= (FROZEN_READINGS - 1) * DAY:
        reason = _(
            "Exactly the same value since {day}. It may be a lost point that is being carried forward."
        )
        yield _alert(measured, Rule.FROZEN, reason.format(day=short_date(day_of(since), measured.site.today)))


def _surprises(measured: Measured) -> tuple[list[float], float]:
    """How far each reading of the last day departs from the point's recent pace, and how far is usual."""
    first = max(0, measured.latest - _USUAL_READINGS)
    steps, gaps = np.diff(measured.total[first:]).tolist(), (np.diff(measured.time[first:]) / DAY).tolist()
    count = max(measured.latest - first - 1, 1)
    pace = median(step / max(gap, 1) for step, gap in zip(steps[:count][-5:], gaps[:count][-5:], strict=True))
    departures = [(step - pace * gap) / max(gap, 1) ** 0.5 for step, gap in zip(steps, gaps, strict=True)]
    return departures[count:], median(map(abs, departures[:count]))


def _jumps(loop: Sequence[Measured]) -> Iterator[Alert]:
    """All of a loop moving alike points to its benchmark. One point alone is a spike."""
    surprises = [_surprises(each) for each in loop]
    lasts = np.array([departures[-1] for departures, _usual in surprises])
    shift = float(np.median(lasts))
    is_large = abs(shift) >= max(LEAST_SHIFT_MM, 4 * median(usual for _departures, usual in surprises))
    is_shifted = (
        loop[0].point.item.is_vertical
        and len(loop) >= LEAST_LOOP
        and is_large
        and np.mean(np.abs(lasts - shift) < abs(shift) / 2) >= 0.8
    )
    for each, (departures, usual) in zip(loop, surprises, strict=True):
        day = short_date(day_of(each.time[-1]), each.site.today)
        if is_shifted:
            message = _("The whole loop moved together by about {amount} on {day}. Check the benchmark.")
            yield _alert(each, Rule.LOOP_SHIFT, message.format(amount=amount_text(shift, "mm"), day=day))
            departures = [*departures[:-1], departures[-1] - shift]
        place = max(range(len(departures)), key=lambda i: abs(departures[i]))
        if abs(departures[place]) >= max(LEAST_SPIKE_MM, 8 * usual):
            step = np.diff(each.total)[place - len(departures)]
            message = _(
                "Jumped by {amount} on {day}, far more than usual. It may be a blunder or a failure: measure it again."
            )
            yield _alert(
                each, Rule.SPIKE, message.format(amount=amount_text(step, "mm"), day=day), Level.ORANGE
            )
