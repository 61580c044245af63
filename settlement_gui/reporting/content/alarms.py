"""The tables of alarms, of what could not be assessed, of what people did, and of revised figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from settlement_gui.domain.alert import Action, AlertEvent, Kind, Level, Rule, State
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.columns import NOT_READ, FormColumn, grid_of, state_column
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import ReportTable
from settlement_gui.reporting.issued import Revised, full_number

_BY_PEOPLE = (Action.ACKNOWLEDGED, Action.NOTED, Action.CLOSED)
_TOLD_BY_THEIR_NAMES = (Rule.TOTAL, Rule.RATE, Rule.SUSTAINED_RATE, Rule.LOSS)
_MOST_NAMES = 30  # in one cell
_MOST_REVISED_ROWS = 40


def alarm_grid(situation: Situation, points: Sequence[Point], title: str) -> ReportTable:
    """A row for each point, with every rule that it breaks."""
    site = situation.site
    standings = [situation.standings[point.id] for point in points]
    limits = [site.limit(point.id, situation.brief.last) for point in points]
    items = [point.item for point in points]
    totals = [standing.total for standing in standings]
    rates = [standing.rate_per_day for standing in standings]
    total_limits = map(wording.control_value, [limit.total for limit in limits], totals)
    rate_limits = map(wording.control_value, [limit.rate_per_day for limit in limits], rates)
    read_on = [standing.time.date() if standing.time else None for standing in standings]
    is_all_of_the_day = set(read_on) == {situation.brief.last}
    columns = [
        FormColumn(_("Pit"), [situation.pit_name(point) for point in points]),
        FormColumn(_("Item"), [f"{point.item.short_label} ({point.item.limit_unit})" for point in points]),
        FormColumn(_("Point"), [point.name for point in points]),
        state_column(situation, points),
        FormColumn(_("Total"), list(map(wording.figure, items, map(situation.shown, points, totals))), 2),
        FormColumn(_("Control value"), list(map(wording.figure, items, total_limits)), 1),
        FormColumn(_("Rate a day"), list(map(wording.figure, items, map(situation.shown, points, rates))), 2),
        FormColumn(_("Control value"), list(map(wording.figure, items, rate_limits)), 1),
        FormColumn(_("Last read"), [None] * len(points) if is_all_of_the_day else read_on, is_optional=True),
        FormColumn(
            _("At that level since"), [_since(situation, point) for point in points], is_optional=True
        ),
        FormColumn(_("Raised by"), [_rules_text(situation, point) for point in points]),
    ]
    return grid_of(title, columns, unprinted=situation.unprinted_columns)


def _since(situation: Situation, point: Point) -> date | None:
    alerts = [opened.alert for opened in situation.alerts.get(point.id, ()) if not opened.has_eased]
    level = situation.state(point).level
    starts = [
        alert.since
        for alert in alerts
        if alert.since and alert.key.kind is Kind.MEASURED and alert.level is level
    ]
    return min(starts).date() if starts else None


def _rules_text(situation: Situation, point: Point) -> str:
    texts = []
    for opened in situation.alerts.get(point.id, ()):
        alert = opened.alert
        if alert.key.kind is Kind.MEASURED and not opened.has_eased:
            rule = _("{rule} ({level})").format(rule=alert.key.rule.label, level=situation.word(alert.level))
            texts.append(rule if alert.key.rule in _TOLD_BY_THEIR_NAMES else alert.reason)
    return wording.clauses(texts) or situation.standings[point.id].reason


def history_grid(situation: Situation, points: Sequence[Point]) -> ReportTable:
    """From the readings, so it has every breach, whether or not anyone saw it at the time."""
    breaches = [breach for point in points if (breach := breach_of(situation, point))]
    breaches.sort(key=lambda breach: (-breach.level.rank, breach.first))
    points = [breach.point for breach in breaches]
    highest = FormColumn(_("Highest level"), [situation.word(breach.level) for breach in breaches])
    highest.tints = [situation.tint(breach.level) for breach in breaches]
    now = state_column(situation, points)
    now.heading = _("Level at the end")
    columns = [
        FormColumn(_("Pit"), [situation.pit_name(point) for point in points]),
        FormColumn(_("Item"), [point.item.short_label for point in points]),
        FormColumn(_("Point"), [point.name for point in points]),
        highest,
        FormColumn(
            _("Raised by"), [_(", ").join(rule.label for rule in breach.rules) for breach in breaches]
        ),
        FormColumn(_("First on"), [breach.first for breach in breaches]),
        FormColumn(_("Last on"), [breach.last for breach in breaches]),
        now,
    ]
    return grid_of(_("Points that reached a trigger level"), columns, unprinted=situation.unprinted_columns)


class PeriodBreach(NamedTuple):
    """A point's readings at the highest level that it reached."""

    point: Point
    level: Level
    rules: list[Rule]
    first: date
    last: date


def breach_of(situation: Situation, point: Point) -> PeriodBreach | None:
    """Totals and rates are judged at every reading. Any other rule counts on the days that its alert names."""
    history = situation.history
    breaches = [(level, Rule.TOTAL, time) for time, level in history.total_levels.get(point.id, {}).items()]
    breaches += [(level, Rule.RATE, time) for time, level in history.rate_levels.get(point.id, {}).items()]
    for opened in situation.alerts.get(point.id, ()):
        alert = opened.alert
        if alert.key.kind is Kind.MEASURED and alert.key.rule not in (Rule.TOTAL, Rule.RATE):
            breaches += [(alert.level, alert.key.rule, time) for time in (alert.since, alert.time) if time]
    reached = [
        (level, rule, time.date()) for level, rule, time in breaches if time.date() >= situation.brief.first
    ]
    if not reached:
        return None
    highest = max({level for level, _rule, _day in reached}, key=lambda level: level.rank)
    rules = list(dict.fromkeys(rule for level, rule, _day in reached if level is highest))
    days = {day for level, _rule, day in reached if level is highest}
    return PeriodBreach(point, highest, rules, min(days), max(days))


def open_matters(situation: Situation) -> ReportTable:
    """What is not a level today and still needs someone. Points of which the same is said share a row."""
    groups: dict[str, list[Point]] = defaultdict(list)
    for point in situation.current_points:
        for matter in dict.fromkeys(_matters(situation, point)):
            groups[matter].append(point)
    rows = [
        (wording.named_by_item(situation, points, _MOST_NAMES), matter) for matter, points in groups.items()
    ]
    return ReportTable(_("Other open matters"), [_("Points concerned"), _("Matter")], rows)


def _matters(situation: Situation, point: Point) -> Iterator[str]:
    standing = situation.standings[point.id]
    if standing.state is State.CANNOT_ASSESS:
        yield f"{situation.word(standing.state)} · {standing.reason}"
    for opened in situation.alerts.get(point.id, ()):
        alert = opened.alert
        if opened.has_eased:
            yield _("An earlier alarm has eased, and waits to be closed.")
        elif alert.key.kind is Kind.DATA and standing.state is not State.CANNOT_ASSESS:
            yield _("Data to check: {rule}.").format(rule=alert.key.rule.label)


def dormant_text(situation: Situation) -> str:
    """Points that nobody reads any more, and nobody has retired."""
    texts = []
    for pit_id in dict.fromkeys(point.pit_id for point in situation.dormant_points):
        points = [point for point in situation.dormant_points if point.pit_id == pit_id]
        items = wording.series_of([item.label for item in by_item(points)], 2)
        at_a_level = [point for point in points if situation.state(point) in wording.LEVEL_STATES]
        message = _("{count} in all, none read since {day}")
        if at_a_level:
            message = _("{count} in all, none read since {day}; last known as {tally}")
        detail = message.format(
            count=len(points),
            day=max(situation.last_entered(point) or date.min for point in points),
            tally=wording.tally(situation, at_a_level),
        )
        texts.append(f"{situation.pit_name(points[0])} {items} ({detail})")
    if not texts:
        return ""
    return _("Points left out, as they are no longer read: {groups}.").format(groups=wording.clauses(texts))


def actions_grid(situation: Situation) -> ReportTable:
    """What was done in the report's days, and about any alert that is still open."""
    points = {point.id: point for point in situation.current_points}
    of_open_alerts = {
        event for alerts in situation.alerts.values() for opened in alerts for event in opened.events
    }

    def is_reported(event: AlertEvent) -> bool:
        days = (event.at.date(), event.reading_time.date())
        is_recent = any(situation.brief.first <= day <= situation.brief.last for day in days)
        return (
            event.action in _BY_PEOPLE
            and event.key.point_id in points
            and (is_recent or event in of_open_alerts)
        )

    groups: dict[tuple[str, ...], dict[Point, None]] = defaultdict(dict)
    for event in sorted(filter(is_reported, situation.site.alert_events), key=lambda event: event.at):
        when = time_text(event.at.replace(second=0))
        groups[when, event.action.label, event.author, event.text][points[event.key.point_id]] = None
    rows = [
        (when, wording.named_by_item(situation, group, _MOST_NAMES), action, author, text)
        for (when, action, author, text), group in groups.items()
    ]
    return ReportTable(
        _("Actions taken"), [_("Time"), _("Points concerned"), _("Event"), _("By"), _("Reason or note")], rows
    )


def revised_grid(
    site: Snapshot, revised: Sequence[Revised], most: int | None = _MOST_REVISED_ROWS
) -> ReportTable:
    title = _("Figures revised since they were issued")
    if most and len(revised) > most:
        title = _("{title} (the last {most} of {count})").format(title=title, most=most, count=len(revised))
        revised = revised[-most:]
    headings = [_("Report no."), _("Pit"), _("Item"), _("Point"), _("Survey time"), _("As issued"), _("Now")]
    return ReportTable(title, headings, [_revised_row(site, change) for change in revised])


def _revised_row(site: Snapshot, change: Revised) -> list[Value]:
    number = full_number(change.report.brief.number, change.report.revision)
    point = site.points.get(change.point_id)
    sign = site.shown_sign(point.item) if point else 1
    figures = [NOT_READ if value is None else f"{sign * value:z.6g}" for value in (change.issued, change.now)]
    if not point:
        return [number, None, None, _("(removed)"), change.time, *figures]
    name = point.name if change.depth_m is None else f"{point.name}, {change.depth_m:g} m"
    item = f"{point.item.short_label} ({point.item.unit})"
    return [number, site.pits[point.pit_id].name, item, name, change.time, *figures]
