"""The alarm register: open alerts gathered into events, what is new among them, and their table."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from settlement_gui.domain.alert import Alert, Kind, Level, OpenAlert, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import _, listed, ngettext
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.monitor import Review

_LEAST_LOOP = 4  # this many points of one pit and item, alerted alike, make one event
_SIGNED_RULES = Rule.TOTAL, Rule.RATE, Rule.SUSTAINED_RATE, Rule.TRIGGER, Rule.ACCELERATION, Rule.UNCONFIRMED
_STEADY_SHARE = 0.002  # of the total's control value a day, below which a point is not moving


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


def level_words(site: Snapshot, alert: Alert) -> str:
    """A forecast or a data flag is never called by the name of a measured level."""
    if alert.key.kind is Kind.MEASURED:
        return site.settings.name_of(alert.level)
    return alert.key.kind.label if alert.key.kind is Kind.FORECAST else alert.key.rule.label


def reason_of(shown: OpenAlert) -> str:
    if not shown.has_eased:
        return shown.alert.reason
    if shown.alert.is_unconfirmed:
        return shown.alert.reason + _(
            " The project does not hold that reading: import it, or close the alarm."
        )
    return shown.alert.reason + _(" It has since eased, and waits to be closed.")


def is_new(review: Review, shown: OpenAlert, seen_at: datetime | None) -> bool:
    """Unacknowledged, and either it began or rose a level on the day shown, or it was raised after `seen_at`."""
    if shown.is_acknowledged:
        return False
    since = shown.alert.since
    # A reading falls overdue by the calendar, and everything else by the last survey.
    day = review.assessment.site.today if shown.alert.key.rule is Rule.OVERDUE else review.assessment.day
    if shown.alert.is_unconfirmed or (since and day and since.date() >= day):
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


def new_and_other_events(review: Review, seen_at: datetime | None) -> tuple[list[Event], list[Event]]:
    site = review.assessment.site
    new: list[OpenAlert] = []
    others: list[OpenAlert] = []
    for shown in review.register.open:
        (new if is_new(review, shown, seen_at) else others).append(shown)
    return events(site, new), events(site, others)


class _Loop(NamedTuple):
    """What the alerts of one event on a loop have in common."""

    pit_id: int
    item: Item
    kind: Kind
    rule: Rule
    has_eased: bool
    level: (
        Level | None
    )  # none for all that began on the last day, which belong together whatever their levels


def _loop(site: Snapshot, shown: OpenAlert) -> _Loop:
    alert = shown.alert
    point_id, kind, rule = alert.key
    point = site.points[point_id]
    is_of_last_day = alert.since is not None and alert.since.date() == site.last_day
    return _Loop(
        point.pit_id, point.item, kind, rule, shown.has_eased, None if is_of_last_day else alert.level
    )


def _group_name(point: Point) -> str:
    return point.structure or point.section


def _title(site: Snapshot, alerts: Sequence[OpenAlert]) -> str:
    points = list(
        {shown.alert.key.point_id: site.points[shown.alert.key.point_id] for shown in alerts}.values()
    )
    if len(points) == 1:
        return points[0].name
    name, *other_names = {_group_name(point) for point in points}
    if name and not other_names:
        return f"{name} · " + ngettext("{n} point", "{n} points", len(points)).format(n=len(points))
    return _("{name} and {count} more").format(name=points[0].name, count=len(points) - 1)


def point_names(site: Snapshot, event: Event) -> str:
    names = {site.points[shown.alert.key.point_id].name for shown in event.alerts}
    return listed(sorted(names, key=natural_order))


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
    if alert.since and alert.since.date() == review.assessment.day:
        return _("Worse") if alert.level_before else _("New")
    standing = review.assessment.standings[alert.key.point_id]
    if standing.doubt:
        return _("Not known")
    if (
        alert.key.rule is Rule.OBSERVED
        or not (standing.total and standing.share)
        or standing.rate_per_day is None
    ):
        return ""
    # Further from zero is worse, except under the rules that guard against a fall.
    growth = standing.rate_per_day / standing.total * standing.share
    if alert.key.rule in (Rule.MINIMUM, Rule.LOSS, Rule.MAXIMUM):
        rise = standing.rate_per_day / abs(standing.total) * standing.share
        growth = rise if alert.key.rule is Rule.MAXIMUM else -rise
    if abs(growth) < _STEADY_SHARE:
        return _("Steady")
    return _("Growing") if growth > 0 else _("Easing")


def age_days(site: Snapshot, shown: OpenAlert) -> int:
    began = shown.alert.since or shown.raising.reading_time
    return max((site.today - began.date()).days, 0)


def register_table(review: Review, shown_events: Sequence[Event], progress: Progress = quietly) -> Table:
    """A row for each event, with the figures of its worst alert."""
    site = review.assessment.site
    rows: list[list[Value]] = []
    for event in counted(shown_events, progress):
        alert = event.worst.alert
        pit, item, _name = site.key_of(alert.key.point_id)
        sign = site.shown_sign(item) if alert.key.rule in _SIGNED_RULES else 1
        action = next((shown.action_taken for shown in event.alerts if shown.action_taken), "")
        rows.append(
            [
                event.title,
                level_words(site, alert),
                None if alert.amount is None else sign * alert.amount,
                alert.trigger,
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
