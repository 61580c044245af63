"""Writes grids of cells as the files that monitoring firms send, and imports them as a user would."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlwt

from settlement_gui.cli import main

Cell = str | float | datetime | time | None
Grid = list[list[Cell]]
Key = tuple[str, str, str, str, float | None]  # pit, item, point, time, depth
NO_PIT = "Unnamed pit"
LEFT = "<"  # a cell that is merged with that neighbour
ABOVE = "^"


def grid(text: str) -> Grid:
    """A row a line, with `|` between cells. A leading apostrophe keeps a cell as text, as in Excel."""
    return [[_cell(cell.strip()) for cell in line.split("|")] for line in text.strip("\n").split("\n")]


def _cell(text: str) -> Cell:
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        return float(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", text):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"\d\d:\d\d", text):
        return time.fromisoformat(text)
    return text.removeprefix("'").replace("\\n", "\n") or None


def save(path: Path, sheets: Mapping[str, Grid] | str) -> Path:
    """In the format that the suffix names. Plain text stands for one sheet."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = {".xls": _save_xls, ".ods": _save_ods, ".csv": _save_csv}.get(path.suffix, _save_xlsx)
    writer(path, {"Sheet1": grid(sheets)} if isinstance(sheets, str) else sheets)
    return path


def _unmerged(rows: Grid) -> Grid:
    return [[None if cell in (LEFT, ABOVE) else cell for cell in row] for row in rows]


def _merges(rows: Grid) -> Iterator[tuple[int, int, int, int]]:
    """The first and last row, and the first and last column, of each merged range."""
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            bottom = top
            right = left
            while row[right + 1 : right + 2] == [LEFT]:
                right += 1
            while bottom + 1 < len(rows) and rows[bottom + 1][left : left + 1] == [ABOVE]:
                bottom += 1
            if cell not in (LEFT, ABOVE) and (bottom, right) != (top, left):
                yield top, bottom, left, right


def _save_xlsx(path: Path, sheets: Mapping[str, Grid]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in _unmerged(rows):
            sheet.append(row)
        for top, bottom, left, right in _merges(rows):
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def _save_xls(path: Path, sheets: Mapping[str, Grid]) -> None:
    book = xlwt.Workbook()
    styles = {datetime: xlwt.easyxf("", "yyyy-mm-dd hh:mm"), time: xlwt.easyxf("", "hh:mm")}
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for r, row in enumerate(_unmerged(rows)):
            for c, cell in enumerate(row):
                sheet.write(r, c, cell, styles.get(type(cell), xlwt.Style.default_style))
        sheet.merged_ranges.extend(_merges(rows))
    book.save(str(path))


def _save_ods(path: Path, sheets: Mapping[str, Grid]) -> None:
    def element(cell: Cell) -> str:
        if isinstance(cell, str):
            lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in cell.split("\n"))
            return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'
        if isinstance(cell, datetime):
            return f'<table:table-cell office:value-type="date" office:date-value="{cell.isoformat()}"/>'
        if isinstance(cell, time):
            return f'<table:table-cell office:value-type="time" office:time-value="{cell:PT%HH%MM%SS}"/>'
        return (
            "<table:table-cell/>"
            if cell is None
            else f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        )

    tables = "".join(
        f"<table:table table:name={quoteattr(name)}>"
        + "".join(
            f"<table:table-row>{''.join(map(element, row))}</table:table-row>" for row in _unmerged(rows)
        )
        + "</table:table>"
        for name, rows in sheets.items()
    )
    save_ods_content(path, tables)


def save_ods_content(path: Path, tables: str, styles: str = "") -> None:
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )


def _save_csv(path: Path, sheets: Mapping[str, Grid]) -> None:
    (rows,) = sheets.values()
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [f"{cell:.12g}" if isinstance(cell, float) else cell for cell in row] for row in _unmerged(rows)
        )


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


def settlement(*words: object) -> Outcome:
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([*map(str, words), "--language", "en"])
    return Outcome(status, out.getvalue(), err.getvalue())


def readings(project: Path) -> dict[Key, float | str]:
    """What the project holds: each value, or the status of a point that was not read."""
    rows = csv.DictReader(io.StringIO(settlement("export", project).out))
    return {
        (
            row["pit"],
            row["item"],
            row["point"],
            row["time"],
            float(row["depth_m"]) if row["depth_m"] else None,
        ): (round(float(row["value"]), 4) if row["value"] else row["status"])
        for row in rows
    }


def expected(text: str) -> dict[Key, float | str]:
    """From lines such as `ground 2021-06-14: DB1=-5.2, North/DB2=blocked, CX1@0.5=3`."""
    found: dict[Key, float | str] = {}
    for line in text.strip().splitlines():
        head, entries = line.strip().split(": ")
        item, when = head.split(" ", 1)
        for entry in entries.split(", "):
            pit, point, depth, value = re.fullmatch(r"(?:(.+)/)?(.+?)(?:@(.+))?=(.+)", entry).groups()
            key = pit or NO_PIT, item, point, when, depth and float(depth)
            found[key] = value if value[0].isalpha() else float(value)
    return found
