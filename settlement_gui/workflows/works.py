"""Keeping the daily works log."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import IN_FORCE, Span
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, LogEntry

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


def log_saved(site: Snapshot, pit_id: int, log: Log) -> Edit:
    old = site.log.get(pit_id, ())
    days = {entry.day for entry in log}
    return Edit(
        _("Edit the works log"), list(set(log) - set(old)), [entry for entry in old if entry.day not in days]
    )


def unconfirmed(site: Snapshot) -> list[LogEntry | Span]:
    """Planned works whose day has come. They are not trained on until someone says that they happened."""
    last_day = site.last_day or date.min
    fields = *EXCAVATION_FIELDS, *STAGE_FIELDS
    rows = [
        row
        for rows in site.log.values()
        for row in rows
        if row.planned and row.day <= last_day and any(getattr(row, name) is not None for name in fields)
    ]
    spans = [
        span
        for span in site.records(Span)
        if span.planned and span.plan == IN_FORCE and span.start <= last_day
    ]
    return [*rows, *spans]


def confirmed(works: Sequence[LogEntry | Span]) -> Edit:
    return Edit(_("Confirm the works"), [replace(work, planned=False) for work in works])
