"""A programme as a table: spans of work, or a site diary to propose them from."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import IN_FORCE, Activity, Span, programme_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry
from settlement_gui.importing.files.opening import read_sheets
from settlement_gui.workflows.diary import activity_in
from settlement_gui.workflows.entering import moment_in, number_in
from settlement_gui.workflows.programme import checked, level_in, spans_changed, zone_in

SPAN_COLUMNS = ("pit", "activity", "start", "end", "depth_m", "level", "zone", "planned")
_HEADINGS = {
    "pit": ("pit", "基坑"),
    "activity": ("activity", "work", "工序", "施工内容"),
    "start": ("start", "startdate", "from", "开始", "开始日期", "开始时间"),
    "end": (
        "end",
        "enddate",
        "to",
        "finish",
        "finishdate",
        "结束",
        "结束日期",
        "结束时间",
        "完成日期",
        "完成时间",
    ),
    "depth_m": ("depthm", "depth", "depth(m)", "深度", "深度(m)", "开挖深度", "开挖深度(m)"),
    "level": ("level", "strutlevel", "道次", "层次"),
    "zone": ("zone", "分区", "区域"),
    "planned": ("planned",),
    "date": ("date", "day", "日期"),
    "text": ("text", "note", "workstage", "工况", "工况描述"),
}
_MOST_TITLE_ROWS = 20
Row = dict[str, str]


def span_rows(site: Snapshot, spans: list[Span]) -> Iterator[tuple[object, ...]]:
    """Under `SPAN_COLUMNS`, in the form that is read back."""
    for span in spans:
        pit = site.pits[span.pit_id].name
        planned = "yes" if span.planned else "no"
        yield pit, span.activity.value, span.start, span.end, span.depth_m, span.level, span.zone, planned


def programme_imported(site: Snapshot, path: Path, pit_id: int | None = None, plan: str = IN_FORCE) -> Edit:
    """Spans join the plan, and a diary's words join the log. `pit_id` serves rows that name no pit."""
    spans = defaultdict(list)
    notes: dict[tuple[int, date], list[str]] = defaultdict(list)
    for number, row in _rows(path):
        try:
            own_pit_id = _pit_id(site, row.get("pit", ""), pit_id)
            if "activity" in row:
                span = checked(site, _span(own_pit_id, row))
                is_unconfirmed = row.get("planned", "").casefold() == "yes"
                spans[own_pit_id].append(replace(span, planned=span.planned or is_unconfirmed))
            elif row["text"]:
                notes[own_pit_id, moment_in(row["date"]).date()].append(row["text"])
        except Refusal as refusal:
            message = _("{file}, row {row}: {problem} Nothing was imported.")
            raise Refusal(message.format(file=path.name, row=number, problem=refusal)) from None
    logged = {(entry.pit_id, entry.day): entry for entries in site.log.values() for entry in entries}
    entries = [
        replace(logged.get(key, LogEntry(*key)), note="; ".join(texts)) for key, texts in notes.items()
    ]
    edits = [
        spans_changed(site, own_pit_id, plan, own, _replaced(site, own, plan))
        for own_pit_id, own in spans.items()
    ]
    return Edit(
        _("Import {file}").format(file=path.name),
        [*entries, *(span for edit in edits for span in edit.put)],
        [span for edit in edits for span in edit.remove],
    )


def _replaced(site: Snapshot, spans: list[Span], plan: str) -> list[Span]:
    """A revised programme replaces what the plan had of each of its activities, from that activity's first day in it."""
    firsts: dict[Activity, date] = {}
    for span in spans:
        firsts[span.activity] = min(span.start, firsts.get(span.activity, date.max))
    return [
        old
        for old in programme_of(site, spans[0].pit_id, plan)
        if old.end >= firsts.get(old.activity, date.max)
    ]


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Each row under the first heading of either kind, with its number."""
    for sheet in read_sheets(path)[0]:
        lines = [
            {column: _text(cell) for column, cell in sheet.entries(row)} for row in range(len(sheet.cells))
        ]
        for top, line in enumerate(lines[:_MOST_TITLE_ROWS]):
            columns = {
                name: column
                for column, text in line.items()
                for name in _HEADINGS
                if _as_heading(text) in _HEADINGS[name]
            }
            if columns.keys() >= {"activity", "start", "end"} or columns.keys() - {"pit"} == {"date", "text"}:
                for number, cells in enumerate(lines[top + 1 :], top + 2):
                    if any(cells.get(column) for column in columns.values()):
                        yield number, {name: cells.get(column, "") for name, column in columns.items()}
                return
    raise Refusal(_("The file needs the columns activity, start and end, or for a diary, date and text."))


def _as_heading(text: str) -> str:
    """Whatever its case, spacing and width of letters."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _text(cell: object) -> str:
    if isinstance(cell, datetime):
        return str(cell.date())
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell).strip()


def _pit_id(site: Snapshot, name: str, otherwise: int | None) -> int:
    if name:
        found = [pit.id for pit in site.pits.values() if pit.name.casefold() == name.casefold()]
    else:
        found = [otherwise] if otherwise else list(site.pits)
    if name and not found:
        raise Refusal(_("The project has no pit {name}.").format(name=name))
    if len(found) != 1:
        raise Refusal(_("Say which pit it is."))
    return found[0]


def _span(pit_id: int, row: Row) -> Span:
    name = row["activity"].lower()
    by_name = {word: activity for activity in Activity for word in (activity.value, activity.label.lower())}
    activity = by_name.get(name.replace(" ", "_")) or by_name.get(name) or activity_in(name)
    if activity is None:
        raise Refusal(
            _("“{text}” is none of {activities}.").format(
                text=row["activity"], activities=", ".join(Activity)
            )
        )
    depth_m = number_in(row["depth_m"]) if row.get("depth_m") else None
    level = level_in(row.get("level", ""))
    start = moment_in(row["start"]).date()
    end = moment_in(row["end"]).date()
    return Span(pit_id, activity, start, end, depth_m, level, zone_in(row.get("zone", "")))
