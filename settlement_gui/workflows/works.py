"""Keeping the works log and the plan, and trying another plan."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, LogEntry, Stage, carried_forward

Log = Sequence[LogEntry]


def with_values(
    log: Log, pit_id: int, values: Sequence[tuple[date, str, Any]], last_built: date
) -> list[LogEntry]:
    """The log with these fields set. A new row after `last_built` is a plan, and a row left empty goes."""
    rows = {entry.day: entry for entry in log}
    for day, field, value in values:
        rows[day] = replace(rows.get(day, LogEntry(pit_id, day, planned=day > last_built)), **{field: value})
    return [
        row for _day, row in sorted(rows.items()) if replace(row, planned=False) != LogEntry(pit_id, row.day)
    ]


def range_values(
    log: Log, first: date, last: date, to_depth_m: float | None, activity: str | None
) -> list[tuple[date, str, Any]]:
    """Digging at an even pace to a depth, or an activity that runs through the range and is finished after it."""
    days, values = (
        [first + timedelta(n) for n in range((last - first).days + 1)],
        list[tuple[date, str, Any]](),
    )
    if to_depth_m is not None:
        before = carried_forward([entry for entry in log if entry.day < first])
        start_m = (before[-1].excavation_depth_m if before else None) or 0.0
        values += [] if start_m else [(first - timedelta(1), "excavation_depth_m", 0.0)]
        values += [
            (day, "excavation_depth_m", round(start_m + (to_depth_m - start_m) * n / len(days), 2))
            for n, day in enumerate(days, 1)
        ]
    if activity:
        values += [
            *((day, activity, Stage.ONGOING) for day in days),
            (last + timedelta(1), activity, Stage.FINISHED),
        ]
    return values


def stretched(log: Log, after: date, delay_days: int, pace: float) -> list[LogEntry]:
    """The works after a day, started later and run at a share of their planned pace."""
    past, ahead = (
        [each for each in log if each.day <= after],
        [each for each in carried_forward(log) if each.day > after],
    )
    rows = list(past)
    depth_m = next(
        (each.excavation_depth_m for each in reversed(past) if each.excavation_depth_m is not None), None
    )
    day = after + timedelta(delay_days)
    for entry in ahead:
        target = after + timedelta(delay_days + round((entry.day - after).days / pace))
        if target <= day:  # a faster pace puts several days' work into one
            rows = [each for each in rows if each.day != day or each.day <= after]
            target = max(day, after + timedelta(1))
        for step in (
            range(1, (target - day).days)
            if pace < 1 and depth_m is not None and entry.excavation_depth_m
            else ()
        ):
            between_m = depth_m + (entry.excavation_depth_m - depth_m) * step / (target - day).days  # type: ignore[operator]
            rows.append(
                replace(
                    entry,
                    day=day + timedelta(step),
                    excavation_depth_m=round(between_m, 2),
                    weather=None,
                    planned=True,
                )
            )
        rows.append(replace(entry, day=target, weather=None, planned=True))
        day, depth_m = target, entry.excavation_depth_m
    return rows


def log_saved(site: Snapshot, pit_id: int, log: Log) -> Edit:
    old, days = site.log.get(pit_id, ()), {entry.day for entry in log}
    return Edit(
        _("Edit the works log"), list(set(log) - set(old)), [entry for entry in old if entry.day not in days]
    )


def with_plan(site: Snapshot, pit_id: int, log: Log) -> Snapshot:
    """The site under another plan for one pit. Nothing is stored."""
    return replace(site, log={**site.log, pit_id: log})


def unconfirmed(site: Snapshot) -> list[LogEntry]:
    """Planned rows whose day has passed. They are not trained on until someone says that they happened."""
    last_day, fields = site.last_day or date.min, (*EXCAVATION_FIELDS, *STAGE_FIELDS)
    return [
        row
        for rows in site.log.values()
        for row in rows
        if row.planned and row.day <= last_day and any(getattr(row, name) is not None for name in fields)
    ]


def confirmed(rows: Log) -> Edit:
    return Edit(_("Confirm the works"), [replace(row, planned=False) for row in rows])
