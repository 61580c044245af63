"""From a file to grids of cells."""

import csv
import hashlib
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.text import typed_number
from settlement_gui.importing.vocabulary import unit_in

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MOST_FILE_MB = 100
MOST_UNPACKED_MB = 400
MOST_CELLS = 15_000_000

Cell = str | float | datetime | time | None


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    cells: list[list[Cell]]  # a rectangle that starts at A1
    merge_ends: dict[tuple[int, int], int]  # the last column of each merged range, by its first cell
    hidden: bool = False

    @property
    def width(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    @cached_property
    def _typed(self) -> tuple[Floats, dict[tuple[int, int], str]]:
        texts = {cell for row in self.cells for cell in row if type(cell) is str}
        typed = {text: number for text in texts if (number := typed_number(text))}
        commas = any(number.with_point != number.with_point for number in typed.values())
        points = any(number.with_comma != number.with_comma for number in typed.values())
        values = {}
        for text, (with_point, with_comma, _unit) in typed.items():
            if with_comma != with_comma or with_point == with_comma:
                values[text] = with_point
            elif with_point != with_point or (commas and not points):
                values[text] = with_comma
            elif "." in text or (points and not commas):
                values[text] = with_point  # otherwise nothing says whether 1,234 is about one or a thousand
        flat = (c if type(c) is float else values.get(c, np.nan) for c in chain.from_iterable(self.cells))  # type: ignore[arg-type]
        numbers = np.fromiter(flat, float, len(self.cells) * self.width).reshape(len(self.cells), self.width)
        numbers[np.isinf(numbers)] = np.nan
        units = {text: unit_in(number.unit) for text, number in typed.items() if number.unit}
        rows = enumerate(self.cells) if units else ()
        return numbers, {
            (r, c): units[cell] for r, row in rows for c, cell in enumerate(row) if cell in units
        }  # type: ignore[index]

    @property
    def numbers(self) -> Floats:
        """Each cell as a number, however it was typed, or NaN."""
        return self._typed[0]

    @property
    def cell_units(self) -> dict[tuple[int, int], str]:
        """Units typed beside a number."""
        return self._typed[1]

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        flat = (cell is not None for cell in chain.from_iterable(self.cells))
        return np.fromiter(flat, bool, self.numbers.size).reshape(self.numbers.shape)

    def entries(self, row: int) -> list[tuple[int, Cell]]:
        """A row's filled cells, with their columns."""
        return [(column, cell) for column, cell in enumerate(self.cells[row]) if cell is not None]


def read_sheets(path: Path) -> tuple[list[Sheet], str]:
    """A file's sheets, and the SHA-256 of its bytes."""
    try:
        if path.stat().st_size > MOST_FILE_MB * 1e6:
            raise Refusal(_("The file is larger than the limit of {size} MB.").format(size=MOST_FILE_MB))
        data = path.read_bytes()
    except PermissionError as error:
        raise Refusal(
            _("The file cannot be opened. If Excel has it open, close it and try again.")
        ) from error
    except OSError as error:
        raise Refusal(_("The file cannot be opened: {cause}").format(cause=error.strerror)) from error
    if not data:
        raise Refusal(_("The file is empty."))
    try:
        sheets = [_text_sheet(data)] if path.suffix.lower() in TEXT_SUFFIXES else list(_workbook_sheets(data))
    except PasswordError as error:
        raise Refusal(_("The workbook has a password. Save a copy without one.")) from error
    except BaseException as error:
        # The reader is written in Rust, and reports some kinds of damage as a panic, which has no importable class.
        damage = (
            CalamineError,
            zipfile.BadZipFile,
            csv.Error,
            ValueError,
            OverflowError,
            NotImplementedError,
            OSError,
        )
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        raise Refusal(
            _("The file is cut off or damaged, or is not a workbook ({cause}).").format(cause=error)
        ) from error
    return sheets, hashlib.sha256(data).hexdigest()


def _workbook_sheets(data: bytes) -> Iterator[Sheet]:
    is_ods = False
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MOST_UNPACKED_MB * 1e6:
            raise Refusal(
                _("The workbook unpacks to more than the limit of {size} MB.").format(size=MOST_UNPACKED_MB)
            )
        is_ods = any(member.filename == "content.xml" for member in members)
    workbook, cell_count = CalamineWorkbook.from_filelike(io.BytesIO(data)), 0
    for about in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
        cell_count += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
        _limit_cells(cell_count)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        cells = [
            [cell if cell is None or type(cell) is float else _cell(cell) for cell in row] for row in rows
        ]
        merge_ends = {} if is_ods else {start: end[1] for start, end in sheet.merged_cell_ranges}
        yield Sheet(about.name, cells, merge_ends, about.visible != SheetVisibleEnum.Visible)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value if value.strip() else None
    if isinstance(value, datetime | time):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, CellError):
        return value.value
    return float(value) if type(value) is int else str(value)


def _text_sheet(data: bytes) -> Sheet:
    from charset_normalizer import from_bytes  # slow to import, and workbooks never need it

    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise Refusal(_("The file is not text in UTF-8, UTF-16, GB18030 or Windows-1252."))
    lines = io.StringIO(str(text).removeprefix("\ufeff"), newline=None)

    def rows(separator: str) -> Iterator[list[str]]:
        lines.seek(0)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def regularity(separator: str) -> int:
        """How many of the first lines it splits into the same number of fields. Titles mislead csv.Sniffer."""
        return max(
            Counter(len(row) for row in islice(rows(separator), 200) if len(row) > 1).values(), default=0
        )

    shared: dict[str, str] = {}  # one object for each distinct text keeps a long file small
    cells: list[list[Cell]] = []
    width = 0
    for row in rows(max("\t;,|", key=regularity)):
        cells.append([shared.setdefault(cell, cell) if cell.strip() else None for cell in row])
        width = max(width, len(row))
        _limit_cells(len(cells) * width)
    for short in cells:
        short += [None] * (width - len(short))
    return Sheet("", cells, {})


def _limit_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise Refusal(_("The file spans more than the limit of {count:,} cells.").format(count=MOST_CELLS))
