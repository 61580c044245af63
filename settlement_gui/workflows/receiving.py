"""What is dropped or pasted on the day's survey, as raw files."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from settlement_gui.domain.jobs import Progress, Refusal, counted, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Method
from settlement_gui.field.cells import spelling
from settlement_gui.field.observations import method_of
from settlement_gui.field.raw import Raw, raw_sheet
from settlement_gui.workflows.surveys import open_raw


class Opened(NamedTuple):
    files: list[tuple[str, list[Raw]]]  # each raw file's name and contents
    reports: list[Path]  # files with a sheet that is no raw table, which the importer reads whole
    problems: list[str]  # with those that cannot be read


def opened(paths: Sequence[Path], progress: Progress = quietly) -> Opened:
    from settlement_gui.workflows.importing import files_in  # which the window's start can do without

    files = []
    reports = []
    problems = []
    for path in counted(files_in(paths), progress):
        other_sheets: list[str] = []
        try:
            raws = open_raw(path, other_sheets)
        except Refusal as refusal:
            problems.append(f"{path.name}: {refusal}")
            continue
        if raws and not other_sheets:
            files.append((path.name, raws))
        else:
            reports.append(path)
    return Opened(files, reports, problems)


_PASTED_COLUMNS: Mapping[Method | None, tuple[str, ...]] = {
    Method.LEVEL: ("level_m",),
    Method.GAUGE: ("frequency_hz",),
    Method.WATER: ("water_depth_m",),
    Method.COORDINATES: ("easting_m", "northing_m"),
    Method.PROBE: ("depth_m", "a0", "a180"),
}


def pasted(site: Snapshot, text: str, listed_points: Sequence[Point], pit_id: int | None) -> list[Raw]:
    """A table with its headings; names with their figures; or bare figures, for `listed_points` in order."""
    name = _("Pasted") + ".txt"
    data = text.encode()
    lines = _lines_of(text)
    width = max(map(len, lines), default=0)
    cells = [[cell or None for cell in line] + [None] * (width - len(line)) for line in lines]
    if not any(map(any, cells)):
        raise Refusal(_("There is nothing to paste."))
    if raw := raw_sheet(name, data, "", cells, is_expected=True):
        return [raw]
    by_name: dict[str, list[Point]] = {}
    for point in site.points.values():
        if pit_id in (None, point.pit_id) and method_of(point.item):
            by_name.setdefault(spelling(point.name), []).append(point)
    tables: dict[Method | None, list[list[str | None]]] = {}
    for point, figures in _with_points(cells, by_name, listed_points):
        columns = _PASTED_COLUMNS.get(method_of(point.item), ())
        if not columns or any(figures[len(columns) :]) or len(figures) < len(columns):
            message = _("The pasted columns do not suit {point}. Paste them with their headings.")
            raise Refusal(message.format(point=point.name))
        table = tables.setdefault(method_of(point.item), [["pit", "point", "item", *columns]])
        table.append([site.pits[point.pit_id].name, point.name, point.item.value, *figures[: len(columns)]])
    # What is kept is the table as it was understood, so that each figure's point is on record.
    found = (raw_sheet(name, _as_text(table), "", table, is_expected=True) for table in tables.values())
    return list(filter(None, found))


def _lines_of(text: str) -> list[list[str]]:
    """A spreadsheet's cells have tabs between them. A message typed on a phone has spaces."""
    if "\t" not in text:
        return [line.split() or [""] for line in text.splitlines()]
    return [
        [cell.strip() for cell in line] for line in csv.reader(io.StringIO(text, newline=None), "excel-tab")
    ]


def _with_points(
    cells: list[list[str | None]], by_name: Mapping[str, list[Point]], listed_points: Sequence[Point]
) -> Iterator[tuple[Point, list[str | None]]]:
    named = [by_name.get(spelling(line[0] or ""), []) for line in cells]
    if len(cells[0]) > 1 and any(named):
        for line, points in zip(cells, named, strict=True):
            if len(points) == 1:
                yield points[0], line[1:]
            elif any(line):
                message = _("{name} is not the name of exactly one point. Choose its pit, or correct it.")
                raise Refusal(message.format(name=line[0] or "?"))
    elif listed_points and method_of(listed_points[0].item) is Method.PROBE:
        yield from ((listed_points[0], line) for line in cells if any(line))
    elif len(cells) <= len(listed_points):
        yield from ((point, line) for point, line in zip(listed_points, cells, strict=False) if any(line))
    else:
        raise Refusal(_("Select the point that the first figure belongs to, or paste the names too."))


def _as_text(table: list[list[str | None]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(table)
    return text.getvalue().encode()
