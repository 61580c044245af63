"""The alarm register: open alerts gathered into events, what is new among them, and their table."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from settlement_gui.alerts.provisional import not_held
from settlement_gui.domain.alert import Alert, AlertEvent, Kind, Level, OpenAlert, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import N_, _, listed, ngettext
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.monitor import Review

_LEAST_LOOP = 4  # this many points of one pit and item, alerted alike, make one event
_SIGNED_RULES = Rule.TOTAL, Rule.RATE, Rule.SUSTAINED_RATE, Rule.TRIGGER, Rule.ACCELERATION, Rule.UNCONFIRMED
_WORSE_WAYS = {Rule.MINIMUM: -1, Rule.LOSS: -1, Rule.MAXIMUM: 1}  # under any other rule, away from zero
_STEADY_SHARE = 0.002  # of the total's control value a day, below which a point is not moving

# What to do. It is kept out of an alert's reason, which reports print for the client.
_ADVICE = {
    Rule.LOSS: N_("If it has been taken out, retire it."),
    Rule.OVERDUE: N_("Read it, link the point that replaces it, or retire it."),
    Rule.SPIKE: N_("Measure it again."),
    Rule.LOOP_SHIFT: N_("Check the benchmark."),
    Rule.UNREADABLE: N_("Check the cell, and type the value."),
    Rule.ZEROED: N_("Correct its values, or retire it. If the fall is real, close this alert."),
    Rule.UNPAIRED: N_("Read the other point, or retire it."),
}
_UNCONFIRMED_ADVICE = N_("Import the report, or close this alert.")


@dataclass(frozen=True)
class Event:
    """One occurrence on a point, a section, a structure or a loop."""

    title: str
    alerts: Sequence[OpenAlert]  # most urgent first

    @property
    def worst(self) -> OpenAlert:
        return self.alerts[0]

    @property
    def is_acknowledged(self) -> bool:
        return all(shown.is_acknowledged for shown in self.alerts)


def level_words(site: Snapshot, alert: Alert | AlertEvent) -> str:
    """A forecast or a data flag is never called by the name of a measured level."""
    if alert.key.kind is Kind.MEASURED:
        return site.settings.name_of(alert.level)
    return alert.key.kind.label if alert.key.kind is Kind.FORECAST else alert.key.rule.label


def levels_of(review: Review, event: Event) -> str:
    """How an event's points are spread over the levels; or for one point, the rise that its last day brought."""
    name_of = review.assessment.site.settings.name_of
    worst = event.worst.alert
    if worst.key.kind is not Kind.MEASURED or event.worst.has_eased:
        return ""
    levels = {shown.alert.key.point_id: shown.alert.level for shown in reversed(event.alerts)}
    if len(levels) > 1:
        counts = Counter(levels.values())
        return ", ".join(f"{counts[level]} {name_of(level)}" for level in reversed(Level) if counts[level])
    if not _began_on_last_day(review, worst):
        return ""
    if worst.level_before:
        return f"{name_of(worst.level_before)} → {name_of(worst.level)}"
    return _("Newly {level}").format(level=name_of(worst.level))


def _began_on_last_day(review: Review, alert: Alert) -> bool:
    """A reading falls overdue by the calendar, and everything else by the last survey."""
    day = review.assessment.site.today if alert.key.rule is Rule.OVERDUE else review.assessment.day
    return bool(alert.since and day and alert.since.date() >= day)


def reason_of(shown: OpenAlert, is_brief: bool = False) -> str:
    """A brief one leaves out how bad the alert has been, and what to do about it."""
    reason = shown.alert.reason
    if shown.has_eased and shown.alert.is_unconfirmed:
        reason = not_held(reason)
    elif shown.has_eased:
        reason += _(" It has since eased, and waits to be closed.")
    elif shown.at_its_worst and not is_brief:
        reason = _("{now} At its worst: {then}").format(now=reason, then=shown.at_its_worst)
    advice = _UNCONFIRMED_ADVICE if shown.alert.is_unconfirmed else _ADVICE.get(shown.alert.key.rule)
    return f"{reason} {_(advice)}" if advice and not is_brief else reason


def is_new(review: Review, shown: OpenAlert, seen_at: datetime | None) -> bool:
    """Unacknowledged, and either it began or rose a level on the day shown, or it was raised after `seen_at`."""
    if shown.is_acknowledged:
        return False
    if shown.alert.is_unconfirmed or _began_on_last_day(review, shown.alert):
        return True
    return seen_at is not None and shown.raising.at > seen_at


def events(site: Snapshot, alerts: Iterable[OpenAlert]) -> list[Event]:
    """`alerts` are most urgent first, and so are the events.

    Where many points of a loop are alerted alike, that is one event. Otherwise each section or structure has its own.
    """
    loops = [(_loop(site, shown), shown) for shown in alerts]
    sizes = Counter(loop for loop, _shown in loops)
    groups: dict[Hashable, list[OpenAlert]] = defaultdict(list)
    for loop, shown in loops:
        point = site.points[shown.alert.key.point_id]
        if sizes[loop] >= _LEAST_LOOP:
            groups[loop].append(shown)
        else:
            part = _group_name(point) or point.id
            groups[loop.pit_id, loop.item, loop.kind, loop.has_eased, part].append(shown)
    return [Event(_title(site, members), members) for members in groups.values()]


def new_and_other_events(
    review: Review, seen_at: datetime | None, alerts: Iterable[OpenAlert] | None = None
) -> tuple[list[Event], list[Event]]:
    """Of those alerts, or of all that are open."""
    site = review.assessment.site
    new: list[OpenAlert] = []
    others: list[OpenAlert] = []
    for shown in review.register.open if alerts is None else alerts:
        (new if is_new(review, shown, seen_at) else others).append(shown)
    return events(site, new), events(site, others)


def one_by_one(site: Snapshot, gathered: Iterable[Event]) -> list[Event]:
    alerts = (shown for event in gathered for shown in event.alerts)
    return [Event(_title(site, [shown]), [shown]) for shown in alerts]


class _Loop(NamedTuple):
    """What the alerts of one event on a loop have in common."""

    pit_id: int
    item: Item
    kind: Kind
    rule: Rule
    has_eased: bool
    level: Level | None  # none for all that began on the last day, whatever their levels


def _loop(site: Snapshot, shown: OpenAlert) -> _Loop:
    alert = shown.alert
    point_id, kind, rule = alert.key
    point = site.points[point_id]
    is_of_last_day = alert.since is not None and alert.since.date() == site.last_day
    level = None if is_of_last_day else alert.level
    return _Loop(point.pit_id, point.item, kind, rule, shown.has_eased, level)


def _group_name(point: Point) -> str:
    return point.structure or point.section


def _title(site: Snapshot, alerts: Sequence[OpenAlert]) -> str:
    point_ids = dict.fromkeys(shown.alert.key.point_id for shown in alerts)
    points = [site.points[point_id] for point_id in point_ids]
    if len(points) == 1:
        return points[0].name
    name, *other_names = {_group_name(point) for point in points}
    if name and not other_names:
        return f"{name} · " + ngettext("{n} point", "{n} points", len(points)).format(n=len(points))
    return _("{name} and {count} more").format(name=points[0].name, count=len(points) - 1)


def point_names(site: Snapshot, event: Event, most: int) -> str:
    names = {site.points[shown.alert.key.point_id].name for shown in event.alerts}
    return listed(sorted(names, key=natural_order), most)


def rules_of(event: Event) -> str:
    return ", ".join(dict.fromkeys(shown.alert.key.rule.label for shown in event.alerts))


def trend(review: Review, shown: OpenAlert) -> str:
    """Where the point is going: by its level where that has just risen, and otherwise by its last day's movement."""
    alert = shown.alert
    if alert.is_unconfirmed:
        return _("Unconfirmed")
    if shown.has_eased:
        return _("Eased")
    if alert.key.kind is not Kind.MEASURED:
        return ""
    if _began_on_last_day(review, alert):
        return _("Worse") if alert.level_before else _("New")
    standing = review.assessment.standings[alert.key.point_id]
    if standing.doubt:
        return _("Not known")
    if alert.key.rule is Rule.OBSERVED or standing.total is None or standing.rate_per_day is None:
        return ""
    worse_way = _WORSE_WAYS.get(alert.key.rule, math.copysign(1, standing.total))
    growth = worse_way * standing.rate_per_day
    limit = review.assessment.site.limit(alert.key.point_id, review.assessment.site.today)
    scale = limit.total.facing(standing.total) if standing.share is not None else abs(standing.total)
    if abs(growth) <= _STEADY_SHARE * scale:
        return _("Steady")
    return _("Growing") if growth > 0 else _("Easing")


def age_days(site: Snapshot, shown: OpenAlert) -> int:
    began = shown.alert.since or shown.raising.reading_time
    return max((site.today - began.date()).days, 0)


def _value_and_trigger(site: Snapshot, alert: Alert) -> tuple[float | None, float | None]:
    """In the project's chosen sign, with the trigger on the value's side of zero."""
    if alert.amount is None or alert.key.rule not in _SIGNED_RULES:
        return alert.amount, alert.trigger
    value = site.shown_sign(site.points[alert.key.point_id].item) * alert.amount
    return value, alert.trigger and math.copysign(alert.trigger, value)


def register_table(review: Review, shown_events: Sequence[Event], progress: Progress = quietly) -> Table:
    """A row for each event, with the figures of its worst alert."""
    site = review.assessment.site
    rows: list[list[Value]] = []
    for event in counted(shown_events, progress):
        alert = event.worst.alert
        pit, item, _name = site.key_of(alert.key.point_id)
        action = next((shown.action_taken for shown in event.alerts if shown.action_taken), "")
        rows.append(
            [
                event.title,
                level_words(site, alert),
                *_value_and_trigger(site, alert),
                alert.unit,
                trend(review, event.worst),
                max(age_days(site, shown) for shown in event.alerts),
                ", ".join(dict.fromkeys(shown.owner for shown in event.alerts if shown.owner)),
                action or (_("Acknowledged") if event.is_acknowledged else ""),
                rules_of(event),
                item.short_label,
                pit,
            ]
        )
    headings = [
        _("Point"),
        _("Level"),
        _("Value"),
        _("Trigger"),
        _("Unit"),
        _("Trend"),
        _("Age\n(days)"),
        _("Owner"),
        _("Action taken"),
        _("Rule"),
        _("Item"),
        _("Pit"),
    ]
    return Table(_("Alarm register"), headings, rows)
