"""What the reports say of the works and the weather, from the log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.programme import Activity, Span, depths_dug, programme_of
from settlement_gui.domain.site import Pit
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry, Weather
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.wording import clauses
from settlement_gui.reporting.document import ReportTable, labelled


def weather_on(site: Snapshot, pits: Iterable[Pit], day: date) -> str:
    """A neighbouring pit's log serves as well as the pit's own."""
    pit_ids = dict.fromkeys([*(pit.id for pit in pits), *site.log])
    rows = (row for pit_id in pit_ids for row in site.log.get(pit_id, ()) if row.day == day)
    return next((row.weather.label for row in rows if row.weather), "")


def work_stage(situation: Situation, pits: Sequence[Pit]) -> str:
    """Pits at the same stage are named together."""
    names = defaultdict(list)
    for pit in pits:
        if text := situation.work_stages[pit.id]:
            names[text].append(pit.name)
    if len(pits) == 1:
        return "".join(names)
    return clauses(labelled(_(", ").join(group), text) for text, group in names.items())


def _built_rows(site: Snapshot, pit: Pit, day: date) -> list[LogEntry]:
    return [row for row in site.log.get(pit.id, ()) if row.day <= day and not row.planned]


def _built_spans(site: Snapshot, pit: Pit, day: date) -> list[Span]:
    spans = programme_of(replace(site, log={pit.id: _built_rows(site, pit, day)}), pit.id)
    return [span for span in spans if span.start <= day and not span.planned]


def stage_text(site: Snapshot, pit: Pit, day: date) -> str:
    """Only what has been confirmed."""
    rows = _built_rows(site, pit, day)
    if rows and rows[-1].note and rows[-1].day == day:
        return rows[-1].note
    spans = _built_spans(site, pit, day)
    if any(span.activity is Activity.ROOF_SLAB and span.end < day for span in spans):
        return _("roof slab cast")
    depths = [depth for depth in depths_dug(site, pit.id) if depth.day <= day and not depth.planned]
    known_to = min(max([*(row.day for row in rows[-1:]), *(span.end for span in spans)], default=day), day)
    under_way = list(dict.fromkeys(span.activity for span in spans if span.end >= known_to))
    words = []
    if depths and depths[-1].depth_m:
        message = _("digging, now at {depth:g} m") if Activity.DIG in under_way else _("dug to {depth:g} m")
        words.append(message.format(depth=depths[-1].depth_m))
        under_way = [activity for activity in under_way if activity is not Activity.DIG]
    words += [activity.label.lower() for activity in under_way]
    if words and known_to < day:
        words.append(_("as logged on {day}").format(day=known_to))
    return _(", ").join(words)


def planned_works(site: Snapshot, pits: Sequence[Pit], day: date) -> str:
    """The digging and strut removal within the forecast's days, which are what move the ground."""
    horizon = day + timedelta(site.settings.horizon_days)
    plans = []
    for pit in pits:
        depths = depths_dug(site, pit.id)
        now_m = max((depth.depth_m for depth in depths if depth.day <= day), default=0)
        then_m = max((depth.depth_m for depth in depths if depth.day <= horizon), default=0)
        words = [_("digging to {depth:g} m").format(depth=then_m)] if then_m > now_m else []
        striking = [
            max(span.start, day + timedelta(1))
            for span in programme_of(site, pit.id)
            if span.activity is Activity.BRACE_REMOVAL and span.start <= horizon and span.end > day
        ]
        if striking:
            words.append(_("strut removal from {day}").format(day=short_date(striking[0])))
        if words:
            plans.append(labelled(pit.name if len(pits) > 1 else "", _(", ").join(words)))
    if not plans:
        return ""
    return _("Planned by {day}: {works}.").format(day=short_date(horizon), works=clauses(plans))


def progress_grid(site: Snapshot, pits: Sequence[Pit], first: date, last: date) -> ReportTable:
    rows = [
        (pit.name, span.label, span.start, span.end if span.end < last else _("Under way"))
        for pit in pits
        for span in _built_spans(site, pit, last)
        if span.end >= first
    ]
    headings = [_("Pit"), _("Work in hand"), _("From"), _("To")]
    return ReportTable(_("Progress of the works"), headings, rows, unprinted=int(len(pits) == 1))


def weather_summary(site: Snapshot, first: date, last: date) -> str:
    by_day = {row.day: row.weather for rows in site.log.values() for row in rows if row.weather}
    counts = Counter(weather for day, weather in by_day.items() if first <= day <= last)
    if not counts:
        return _("The log records no weather for these days.")
    days = _(", ").join(f"{weather.label} {counts[weather]}" for weather in Weather if counts[weather])
    return _("Days of each kind of weather: {days}.").format(days=days)
