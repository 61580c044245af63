"""What the reports say of the works and the weather, from the log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby

from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Pit
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry, Stage, Weather, carried_forward
from settlement_gui.reporting.content.wording import clauses
from settlement_gui.reporting.document import Grid, labelled


def built_log(site: Snapshot, pit_id: int, day: date) -> list[LogEntry]:
    return carried_forward([row for row in site.log.get(pit_id, ()) if row.day <= day and not row.planned])


def weather_on(site: Snapshot, pits: Iterable[Pit], day: date) -> str:
    """A neighbouring pit's log serves as well as the pit's own."""
    pit_ids = dict.fromkeys([*(pit.id for pit in pits), *site.log])
    rows = (row for pit_id in pit_ids for row in site.log.get(pit_id, ()) if row.day == day)
    return next((row.weather.label for row in rows if row.weather), "")


def work_stage(site: Snapshot, pits: Sequence[Pit], day: date) -> str:
    """Pits at the same stage are named together."""
    names: dict[str, list[str]] = {}
    for pit in pits:
        if rows := built_log(site, pit.id, day):
            names.setdefault(_stage_text(rows[-1], day), []).append(pit.name)
    names.pop("", None)
    if len(pits) == 1:
        return "".join(names)
    return clauses(labelled(_(", ").join(group), text) for text, group in names.items())


def _stage_text(now: LogEntry, day: date) -> str:
    if now.note and now.day == day:
        return now.note
    if now.roof_slab is Stage.FINISHED:
        return _("roof slab cast")
    words = [_("dug to {depth:g} m").format(depth=now.excavation_depth_m)] if now.excavation_depth_m else []
    words += _under_way(now)
    if words and now.day < day:
        words.append(_("as logged on {day}").format(day=now.day))
    return _(", ").join(words)


def _under_way(row: LogEntry) -> list[str]:
    return [_(label) for name, label in STAGE_FIELDS.items() if getattr(row, name) is Stage.ONGOING]


def planned_works(site: Snapshot, pits: Sequence[Pit], day: date) -> str:
    """The digging and strut removal within the forecast's days, which are what move the ground."""
    horizon = day + timedelta(site.settings.horizon_days)
    plans = []
    for pit in pits:
        rows = carried_forward([row for row in site.log.get(pit.id, ()) if row.day <= horizon])
        ahead = [row for row in rows if row.day > day]
        if not ahead:
            continue
        depth_m = next((row.excavation_depth_m for row in reversed(rows) if row.day <= day), None)
        words = []
        if (ahead[-1].excavation_depth_m or 0) > (depth_m or 0):
            words.append(_("digging to {depth:g} m").format(depth=ahead[-1].excavation_depth_m))
        if striking := [row.day for row in ahead if row.brace_removal is Stage.ONGOING]:
            words.append(_("strut removal from {day}").format(day=short_date(striking[0])))
        if words:
            plans.append(labelled(pit.name if len(pits) > 1 else "", _(", ").join(words)))
    if not plans:
        return ""
    return _("Planned by {day}: {works}.").format(day=short_date(horizon), works=clauses(plans))


def progress_grid(site: Snapshot, pits: Sequence[Pit], first: date, last: date) -> Grid:
    rows = [row for pit in pits for row in _spells(site, pit, first, last)]
    headings = [_("Pit"), _("Work in hand"), _("From"), _("To"), _("Depth dug (m)")]
    return Grid(_("Progress of the works"), headings, rows, decimals=1, unprinted=int(len(pits) == 1))


def _spells(site: Snapshot, pit: Pit, first: date, last: date) -> Iterator[list[Value]]:
    """Runs of days with the same work in hand."""
    log = built_log(site, pit.id, last)
    days = []
    for before, row in zip([*log[:1], *log], log, strict=False):
        is_digging = (row.excavation_depth_m or 0) > (before.excavation_depth_m or 0)
        work = [_("Digging")] if is_digging else []
        if row.day >= first:
            days.append((_(", ").join(work + _under_way(row)), row))
    for work_text, run in groupby(days, key=lambda day: day[0]):
        rows = [row for _work, row in run]
        if work_text:
            yield [pit.name, work_text, rows[0].day, rows[-1].day, rows[-1].excavation_depth_m]


def weather_summary(site: Snapshot, first: date, last: date) -> str:
    by_day = {row.day: row.weather for rows in site.log.values() for row in rows if row.weather}
    counts = Counter(weather for day, weather in by_day.items() if first <= day <= last)
    if not counts:
        return _("The log records no weather for these days.")
    days = _(", ").join(f"{weather.label} {counts[weather]}" for weather in Weather if counts[weather])
    return _("Days of each kind of weather: {days}.").format(days=days)
