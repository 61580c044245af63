"""What the daily report, the report for a period and an alert's bulletin say."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np

from settlement_gui.charts.points import history_chart, overlay_chart, rate_chart
from settlement_gui.domain.alert import Action, Kind, Level, OpenAlert, Rule, State
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _, listed, short_date
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.works import STAGE_FIELDS, Stage, carried_forward
from settlement_gui.reporting.document import Block, Document, Facts, Part, Passage, Signatures
from settlement_gui.reporting.forms import reading_table, sign_note

HEAD_FIELDS = {
    "organisation": N_("Monitoring firm"),
    "instrument": N_("Instrument model"),
    "instrument_number": N_("Instrument no."),
    "calibration": N_("Calibration valid until"),
}
_CHARTED_POINTS = 5


@dataclass(frozen=True)
class Situation:
    """The site as it stood at the end of a report's last day."""

    site: Snapshot
    first: date
    last: date
    standings: Mapping[int, Standing] = field(default_factory=dict)  # most urgent first
    alerts: Sequence[OpenAlert] = ()
    forecasts: Mapping[int, Forecast] = field(default_factory=dict)
    forecast_notes: Sequence[str] = ()
    verdict: str = ""

    @property
    def by_item(self) -> dict[Item, list[Point]]:
        found: dict[Item, list[Point]] = {item: [] for item in Item}
        for point in self.site.points.values():
            found[point.item].append(point)
        return {item: points for item, points in found.items() if points}


def report(situation: Situation) -> Document:
    is_daily = situation.first == situation.last
    title = _("Daily monitoring report") if is_daily else _("Monitoring report for the period")
    summary: list[Block] = [
        _head(situation),
        Passage(_("Work stage"), works_text(situation.site, situation.last) or "—"),
        _worst_points(situation),
    ]
    summary += [
        Passage(_("Trend prediction (a forecast, not a measurement)"), _trend(situation)),
        Passage(_("Analysis and verdict"), situation.verdict),
    ]
    summary += [
        _alert_table(situation) if situation.alerts else Passage(_("Open alerts"), _("None.")),
        *_closed_alarms(situation),
        _signatures(),
    ]
    parts = [
        Part(_("Summary"), title, _("Summary; not a table of readings"), summary),
        *reading_parts(situation),
    ]
    if charts := list(_charts(situation)):
        parts.append(
            Part(_("Charts"), _("Charts"), _("Dashed lines are forecasts; not a table of readings"), charts)
        )
    return Document(_footer(situation, title), parts)


def reading_parts(situation: Situation) -> Iterator[Part]:
    site, head = situation.site, _head(situation)
    number = _("Survey no. {number}").format(number=sum(day <= situation.last for day in site.reading_days))
    for item, points in situation.by_item.items():
        table = reading_table(site, points, situation.first, situation.last, situation.standings)
        if table.rows:
            notes = [Passage("", note)] if (note := sign_note(site, item)) else []
            yield Part(
                item.label,
                _("{item} report").format(item=item.label),
                number,
                [head, table, *notes, _signatures()],
            )


def bulletin(situation: Situation, opened: OpenAlert) -> Document:
    site, alert = situation.site, opened.alert
    point, title = site.points[alert.key.point_id], _("Alert bulletin")
    standing = situation.standings.get(point.id)
    facts = [
        (_("Project"), _project_name(site)),
        (_("Pit"), site.pits[point.pit_id].name),
        (_("Point"), point.name),
        (_("Item"), point.item.label),
        (_("Alert"), f"{alert.key.kind.label}, {alert.key.rule.label}"),
        (_("Level"), alert.level.label),
        (_("Last reading"), time_text(standing.time) if standing and standing.time else "—"),
    ]
    actions = [
        f"{time_text(each.at)}  {each.action.label}  {each.author}  {each.text if each.author else ''}".strip()
        for each in opened.events[-4:]
    ]
    stage = works_text(site, situation.last, point.pit_id) or "—"
    blocks: list[Block] = [
        Facts(facts),
        Passage(_("Reason"), alert.reason),
        Passage(_("Work stage"), stage),
        history_chart(site, point, situation.forecasts.get(point.id)),
    ]
    blocks += [
        rate_chart(site, point),
        Passage(_("Actions so far"), "\n".join(actions)),
        Signatures([_("Issued by"), _("Checked by"), _("Received by")]),
    ]
    return Document(_footer(situation, title), [Part(title, title, str(situation.last), blocks)])


def suggested_verdict(standings: Mapping[int, Standing]) -> str:
    """A count for the engineer to start from. It never declares the works safe."""
    counts = Counter(each.state for each in standings.values())
    tally = " · ".join(f"{state.label} {counts[state]}" for state in State if counts[state])
    return _("Points by state. {tally}.").format(tally=tally)


def works_text(site: Snapshot, day: date, only_pit: int | None = None) -> str:
    """The pits where work is under way, from the as-built log."""
    lines = []
    for pit in site.pits.values():
        rows = carried_forward(
            [row for row in site.log.get(pit.id, ()) if row.day <= day and not row.planned]
        )
        if rows and only_pit in (None, pit.id):
            now = rows[-1]
            words = (
                [_("dug to {depth:g} m").format(depth=now.excavation_depth_m)]
                if now.excavation_depth_m
                else []
            )
            words += [_(label) for name, label in STAGE_FIELDS.items() if getattr(now, name) is Stage.ONGOING]
            text = (
                now.note
                if now.note and now.day == day
                else _("roof slab cast")
                if now.roof_slab is Stage.FINISHED
                else ", ".join(words)
            )
            lines += [f"{pit.name}: {text}" if len(site.pits) > 1 else text] if text else []
    return "; ".join(lines)


def _project_name(site: Snapshot) -> str:
    return " ".join(
        filter(None, (site.settings.title, _("(simulated data)") if site.settings.simulated else ""))
    )


def _footer(situation: Situation, title: str) -> str:
    return " · ".join(filter(None, (_project_name(situation.site), title, str(situation.last))))


def _signatures() -> Signatures:
    return Signatures([_("Surveyed by"), _("Calculated by"), _("Checked by"), _("Project lead")])


def _head(situation: Situation) -> Facts:
    site, first, last = situation.site, situation.first, situation.last
    weather = next(
        (row.weather for rows in site.log.values() for row in rows if row.day == last and row.weather), None
    )
    previous = max((day for day in site.reading_days if day < first), default="")
    stored = site.stored.get("report/head", {})
    facts = [
        (_("Project"), _project_name(site)),
        (_("Report no."), f"{last:%Y%m%d}" if first == last else f"{first:%Y%m%d}-{last:%m%d}"),
        (_("Weather"), weather.label if weather and first == last else ""),
        (_("Previous survey date"), str(previous)),
        (
            _("Survey date"),
            str(last) if first == last else _("{first} to {last}").format(first=first, last=last),
        ),
    ]
    return Facts([*facts, *((_(label), str(stored.get(name, ""))) for name, label in HEAD_FIELDS.items())])


class _Extreme(NamedTuple):
    share: float
    size: float
    point_id: int
    value: float
    limit: float | None


def _extremes(situation: Situation, point: Point) -> Iterator[tuple[Rule, _Extreme]]:
    """The point's worst total and rate in the period. A point that was not read in it counts by its last total."""
    site, (time, totals) = situation.site, situation.site.movement(point.id)
    start, limit = (
        int(time.searchsorted(np.datetime64(situation.first))),
        site.limit(point.id, situation.last),
    )
    for rule, values, bounds in (
        (Rule.TOTAL, totals[min(start, len(time) - 1) :], limit.total),
        (Rule.RATE, site.rates_per_day(point.id)[start:], limit.rate_per_day),
    ):
        if len(values := values[~np.isnan(values)]):
            share, size, value = max(
                zip(bounds.share(values).tolist(), np.abs(values).tolist(), values.tolist(), strict=True)
            )
            yield (
                rule,
                _Extreme(share, size, point.id, value, bounds.facing(value) if bounds.is_set else None),
            )


def _worst_points(situation: Situation) -> Table:
    site, rows = situation.site, list[list[Value]]()
    for item, points in situation.by_item.items():
        found = [
            each
            for point in points
            if point.id in situation.standings
            for each in _extremes(situation, point)
        ]
        if found:
            rows.append([f"{item.label} ({item.limit_unit})"])
            for rule in (Rule.TOTAL, Rule.RATE):
                worst = max(
                    (extreme for of, extreme in found if of == rule), default=None, key=lambda each: each[:2]
                )
                rows[-1] += (
                    [_name(site, worst.point_id), site.shown_sign(item) * worst.value, worst.limit]
                    if worst
                    else [None] * 3
                )
    return Table(
        _("Worst points"),
        [
            _("Item"),
            _("Greatest total at"),
            _("Total"),
            _("Limit"),
            _("Greatest rate at"),
            _("Rate a day"),
            _("Limit"),
        ],
        rows,
    )


def _name(site: Snapshot, point_id: int) -> str:
    pit, _item, name = site.key_of(point_id)
    return f"{name} ({pit})" if len(site.pits) > 1 else name


def _alert_table(situation: Situation) -> Table:
    """Data alerts that say the same of many points share a row."""
    names = defaultdict(list)
    for each in situation.alerts:
        alert = each.alert
        reason = alert.reason + (_(" It has since eased, and waits to be closed.") if each.has_eased else "")
        names[
            alert.key.kind.label,
            alert.level.label,
            reason,
            alert.key.point_id if alert.key.kind is not Kind.DATA else 0,
        ].append(_name(situation.site, alert.key.point_id))
    rows = [(listed(points), kind, level, reason) for (kind, level, reason, _id), points in names.items()]
    return Table(_("Open alerts"), [_("Point"), _("Kind"), _("Level"), _("Reason")], rows)


def _closed_alarms(situation: Situation) -> Iterator[Table]:
    """Breaches in the period that someone has since dealt with."""
    rows, raised = {}, {}
    for event in sorted(situation.site.alert_events, key=lambda each: each.step):
        if event.action is Action.RAISED and event.key.kind is Kind.MEASURED and event.level is Level.RED:
            raised[event.key] = event
        elif event.action is Action.CLOSED:
            alarm = raised.pop(event.key, None)
            if alarm and event.reading_time.date() >= situation.first:
                name = _name(situation.site, event.key.point_id)
                rows[alarm] = name, event.key.rule.label, event.author, f"{alarm.text} {event.text}"
    if rows:
        yield Table(
            _("Alarms closed"), [_("Point"), _("Rule"), _("By"), _("Reason or note")], list(rows.values())
        )


def _trend(situation: Situation) -> str:
    site, moves = situation.site, {}
    for point_id, forecast in situation.forecasts.items():
        if (
            (standing := situation.standings.get(point_id))
            and standing.total is not None
            and not forecast.rests_on_estimate
        ):
            moves[point_id] = forecast.value[-1] - site.track(point_id).value[-1]
    if not moves:
        return " ".join([_("No forecast could be made."), *situation.forecast_notes])
    point_id = max(moves, key=lambda each: abs(moves[each]))
    forecast, sign = situation.forecasts[point_id], site.shown_sign(site.points[point_id].item)
    low, high = sorted(sign * edge[-1] for edge in (forecast.lower, forecast.upper))
    message = _(
        "Over the next {days} days {point} is forecast to move most, by {move:+.1f} mm to {value:.1f} mm (90% band {low:.1f} to {high:.1f})."
    )
    lines = [
        message.format(
            days=len(forecast.value),
            point=_name(site, point_id),
            move=sign * moves[point_id],
            value=sign * forecast.value[-1],
            low=low,
            high=high,
        )
    ]
    crossing = [
        f"{_name(site, each.point_id)} {short_date(each.crossing)}"
        for each in situation.standings.values()
        if each.crossing
    ]
    lines.append(
        _("Forecast to reach the control value: {points}.").format(points=", ".join(crossing))
        if crossing
        else _("No further point is forecast to reach its control value.")
    )
    if unlimited := sum(situation.standings[each].share is None for each in moves):
        unjudged = _("Points with no control value for the total, which cannot be judged: {count}.")
        lines[-1:] = [*lines[-1:] * (unlimited < len(moves)), unjudged.format(count=unlimited)]
    return " ".join([*lines, *situation.forecast_notes])


def _charts(situation: Situation) -> Iterator[Block]:
    site = situation.site
    for item in situation.by_item:
        read = [
            each
            for each in situation.standings.values()
            if site.points[each.point_id].item is item and each.total is not None
        ]
        worst = sorted(read, key=lambda each: (each.share or 0, abs(each.total or 0)), reverse=True)[
            :_CHARTED_POINTS
        ]
        if worst:
            yield overlay_chart(
                site,
                [site.points[each.point_id] for each in worst],
                situation.forecasts,
                _("{item}: the worst points").format(item=item.label),
            )
