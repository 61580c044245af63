"""Small sites and reports for tests, built from plain lists."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
from openpyxl import Workbook

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.site import Pit, Point, identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project

START = datetime(2021, 6, 1)
PIT = Pit(identity("A", 0), "A")


def moment(days):
    return START + timedelta(days)


def day(days) -> date:
    return moment(days).date()


def point(name, item=Item.GROUND, **fields):
    return Point(identity("A", item, name, 0), PIT.id, item, name, **fields)


def readings(read_point, values):
    """`values` is a list, one a day, or a dict by days since START. None is a covered point."""
    by_day = values if isinstance(values, dict) else dict(enumerate(values))
    status = [Status.BLOCKED if value is None else Status.OK for value in by_day.values()]
    return Readings.of(read_point.id, [moment(days) for days in by_day], list(by_day.values()), status)


def site(series, total=None, rate=None, **fields):
    """A site as of its last reading. `series` maps a Point, or a ground point's name, to its values."""
    series = {point(key) if isinstance(key, str) else key: values for key, values in series.items()}
    items = {member.item for member in series}
    limits = [ControlValue(item, total=total, rate_per_day=rate) for item in items] if total or rate else []
    made = Snapshot(
        {PIT.id: PIT},
        {member.id: member for member in series},
        Readings.joined([readings(*pair) for pair in series.items()]).in_order(),
        control_values=limits,
    )
    return replace(made, **{"replayed_day": made.readings.time.max().item().date(), **fields})


def stored(made, path):
    project = Project.create(path)
    records = [*made.pits.values(), *made.points.values(), *made.control_values]
    records += [entry for entries in made.log.values() for entry in entries]
    project.apply([Edit("Set up", records, batches=[Batch(made.readings)])])
    return project


def contents(made):
    """Everything that a user would call the project's data, in a form that compares."""
    rows = zip(
        *(
            np.nan_to_num(column, nan=-999).tolist() if column.dtype == float else column.tolist()
            for column in made.readings.columns
        ),
        strict=True,
    )
    records = (made.control_values, made.corrections, made.alert_events, made.strut_levels)
    return (
        made.pits,
        made.points,
        list(rows),
        made.log,
        [sorted(map(repr, kind)) for kind in records],
        made.stored,
    )


def workbook(path, rows, sheet="Sheet1"):
    book = Workbook()
    book.active.title = sheet
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def daily_report(folder, days, totals, name=None):
    rows = [
        ["Ground settlement daily report"],
        ["Survey date:", day(days)],
        ["Point", "Total (mm)"],
        *totals.items(),
    ]
    return workbook(folder / (name or f"report {days}.xlsx"), [*rows, ["Negative is down."]])


def history_workbook(path, days=40, pace_mm=0.7):
    """Points by dates. DB1-2 settles steadily, reaching 28 mm on day 40."""
    rng = np.random.default_rng(0)
    rows = [["Point", *(day(n) for n in range(days + 1))]]
    for name, share in (("DB1-1", 0.5), ("DB1-2", 1.0), ("DB1-3", 0.3)):
        rows.append(
            [name, *(-share * pace_mm * np.arange(days + 1) + rng.normal(0, 0.05, days + 1)).round(2)]
        )
    return workbook(path, rows, "Ground settlement")
