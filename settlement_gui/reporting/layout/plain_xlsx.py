"""Bare tables as a workbook, for exports of a million rows and for many small files at once.

XlsxWriter makes the package. The rows are streamed into it, which takes a fifth of the time and little memory.
"""

import io
import math
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.table import Table, Value
from settlement_gui.reporting.document import SHADE
from settlement_gui.reporting.layout.columns import character_width

MOST_ROWS = 1_000_000  # a sheet holds 1,048,576
EXCEL_EPOCH = datetime(1899, 12, 30)
_MOST_NAME_CHARACTERS = 27  # Excel takes 31, which leaves room for a number
# XML has no way to hold these.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ROWS = re.compile(r"<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(r"<dimension [^>]*/>")
_ROWS_AT_ONCE = 500
_COLUMN_LETTERS = [
    first + last for first in ["", *"ABCDEFGHIJKLMNOPQRSTUVWXY"] for last in map(chr, range(65, 91))
]
# Styles are numbered in the order of first use, and the skeleton uses them in this one.
_STYLES = (
    {"bold": True, "bg_color": SHADE},
    {"num_format": "yyyy-mm-dd"},
    {"num_format": "yyyy-mm-dd hh:mm"},
)
_HEADING_STYLE = 1
_DATE_STYLE = 2
_TIME_STYLE = 3


class PlainSheet(NamedTuple):
    table: Table
    above: Sequence[str] = ()  # lines of text
    below: Sequence[str] = ()


class _Outline(NamedTuple):
    name: str
    heading_row: int
    widths: tuple[int, ...]


def writable(text: str) -> str:
    return _UNWRITABLE.sub("", text)


def sheet_names(titles: Sequence[str]) -> list[str]:
    """As Excel allows them: short, unique, and without certain characters."""
    names: list[str] = []
    taken: set[str] = set()
    for title in titles:
        stem = re.sub(r"[\[\]:*?/\\'\s]+", " ", writable(title))[:_MOST_NAME_CHARACTERS].strip() or "Sheet"
        name = stem
        number = 1
        while name.lower() in taken:
            number += 1
            name = f"{stem} {number}"
        names.append(name)
        taken.add(name.lower())
    return names


def serial_number(moment: date) -> float:
    """Days since Excel's epoch."""
    epoch = EXCEL_EPOCH if isinstance(moment, datetime) else EXCEL_EPOCH.date()
    return (moment - epoch) / timedelta(1)


def tables_workbook(tables: Sequence[Table], progress: Progress = quietly) -> bytes:
    """A sheet for each table, with nothing around it."""
    sheets = [
        PlainSheet(Table(table.title, table.headings, table.rows[start : start + MOST_ROWS]))
        for table in tables
        for start in range(0, max(len(table.rows), 1), MOST_ROWS)
    ]
    return plain_workbook(sheets, progress)


def plain_workbook(sheets: Sequence[PlainSheet], progress: Progress = quietly) -> bytes:
    names = sheet_names([sheet.table.title for sheet in sheets])
    outlines = tuple(
        _Outline(name, len(sheet.above), _widths(sheet.table))
        for name, sheet in zip(names, sheets, strict=True)
    )
    places = {f"xl/worksheets/sheet{place + 1}.xml": place for place in range(len(sheets))}
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, text in _skeleton(outlines).items():
            if name not in places:
                package.writestr(name, text)
                continue
            place = places[name]
            before, after = _ROWS.split(_DIMENSION.sub("", text))
            with package.open(name, "w") as part:
                part.write(f"{before}<sheetData>".encode())
                for rows in _rows(
                    sheets[place], part_of(progress, place / len(sheets), (place + 1) / len(sheets))
                ):
                    part.write(rows.encode())
                part.write(f"</sheetData>{after}".encode())
    return buffer.getvalue()


def _widths(table: Table) -> tuple[int, ...]:
    """Judged from the first rows."""

    def needed(value: Value) -> float:
        return character_width(str(value)) if isinstance(value, str | date) else 8

    return tuple(
        int(min(max(map(needed, {heading, *(row[column] for row in table.rows[:100])})) + 3, 70))
        for column, heading in enumerate(table.headings)
    )


@lru_cache(maxsize=16)
def _skeleton(outlines: tuple[_Outline, ...]) -> dict[str, str]:
    """The parts of a workbook that has these sheets and no data."""
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        styles = [workbook.add_format(style) for style in _STYLES]
        for outline in outlines:
            sheet = workbook.add_worksheet(outline.name)
            sheet.freeze_panes(outline.heading_row + 1, 0)
            for column, style in enumerate(styles):
                sheet.write_blank(0, column, None, style)
            for column, width in enumerate(outline.widths):
                sheet.set_column(column, column, width)
    with ZipFile(buffer) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


def _rows(sheet: PlainSheet, progress: Progress) -> Iterator[str]:
    table = sheet.table
    rows = [*([line] for line in sheet.above), table.headings, *table.rows, *([line] for line in sheet.below)]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        progress(start / len(rows))
        xml = []
        for number, row in enumerate(rows[start : start + _ROWS_AT_ONCE], start + 1):
            style = f' s="{_HEADING_STYLE}"' if row is table.headings else ""
            xml.append(f'<row r="{number}">')
            xml += [
                f'<c r="{letter}{number}"{style}{_content(value)}</c>'
                for letter, value in zip(_COLUMN_LETTERS, row, strict=False)
                if value is not None
            ]
            xml.append("</row>")
        yield "".join(xml)


def _content(value: Value) -> str:
    """The rest of a cell's element. Text is always written as text, so it can never be run as a formula."""
    if isinstance(value, float):
        return f"><v>{value:.12g}</v>" if math.isfinite(value) else ">"
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, date):
        return f' s="{_TIME_STYLE if isinstance(value, datetime) else _DATE_STYLE}"><v>{serial_number(value)}</v>'
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    return f"><v>{value}</v>"


@lru_cache(maxsize=8192)
def _text(text: str) -> str:
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(writable(text))}</t></is>'
