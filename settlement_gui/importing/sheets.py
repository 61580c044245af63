"""From a file to grids of cells."""

import csv
import hashlib
import io
import math
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.text import numbers_among, typed_number
from settlement_gui.importing.vocabulary import UNITS

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MOST_FILE_MB = 100
MOST_UNPACKED_MB = 400
MOST_CELLS = 15_000_000
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    csv.Error,
    ValueError,
    OverflowError,
    NotImplementedError,
    OSError,
)
_FLOAT, _BLANK = 0, 1  # the first two codes of a sheet's cells

Cell = str | float | datetime | time | None
Entry = tuple[int, Cell]  # a filled cell, with its column
Flags = NDArray[np.bool_]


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
    def _coded(self) -> tuple[list[Cell], NDArray[np.int32]]:
        """The distinct cells, and each cell's index among them, so that no text is interpreted twice."""
        codes: dict[Cell, int] = {0.0: _FLOAT, None: _BLANK}
        flat = [
            _FLOAT if type(cell) is float else codes.setdefault(cell, len(codes))
            for cell in chain.from_iterable(self.cells)
        ]
        return list(codes), np.array(flat, np.int32).reshape(len(self.cells), self.width)

    @cached_property
    def texts(self) -> list[str]:
        """Each distinct text."""
        return [cell for cell in self._coded[0] if type(cell) is str]

    def of_texts(self, meaning: Callable[[str], Any], otherwise: Any) -> NDArray[Any]:
        """A grid of what each text means, and of `otherwise` for the other cells."""
        distinct, codes = self._coded
        meanings = [meaning(cell) if type(cell) is str else otherwise for cell in distinct]
        return np.array(meanings, np.asarray(otherwise).dtype)[codes]

    @cached_property
    def numbers(self) -> Floats:
        """Each cell as a number, however it was typed, or NaN."""
        typed = numbers_among(self.texts)
        numbers = self.of_texts(lambda text: typed.get(text, np.nan), np.nan)
        numbers[self._coded[1] == _FLOAT] = [c for c in chain.from_iterable(self.cells) if type(c) is float]
        numbers[np.isinf(numbers)] = np.nan
        return numbers

    @cached_property
    def units(self) -> NDArray[np.int8]:
        """The unit typed beside each number, as an index into UNITS."""
        return self.of_texts(lambda text: UNITS.index(n.unit) if (n := typed_number(text)) else 0, np.int8(0))

    @cached_property
    def is_number(self) -> Flags:
        return ~np.isnan(self.numbers)

    @cached_property
    def filled(self) -> Flags:
        return self._coded[1] != _BLANK

    def entries(self, row: int) -> list[Entry]:
        return [(column, cell) for column, cell in enumerate(self.cells[row]) if cell is not None]


def any_in_row(flags: Flags) -> Flags:
    return np.count_nonzero(flags, axis=1) > 0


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
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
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
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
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

    # Its ranking is made for prose, and takes a table's few UTF-8 signs for another encoding's.
    decodings = from_bytes(data, threshold=math.inf, cp_isolation=_ENCODINGS)
    text = min(decodings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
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
