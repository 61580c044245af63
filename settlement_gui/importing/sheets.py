"""From a file to grids of cells."""

import csv
import hashlib
import io
import math
import zipfile
import zlib
from collections import Counter, UserDict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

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
from settlement_gui.importing.file_limits import MOST_FILE_MB, limit_archive, limit_cells
from settlement_gui.importing.text import numbers_among, typed_number
from settlement_gui.importing.vocabulary import UNITS

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
_READ_AHEAD = 3
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    csv.Error,
    EOFError,
    ValueError,
    OverflowError,
    RuntimeError,
    OSError,
)
_FLOAT, _BLANK = 0, 1  # the first two codes of a sheet's cells

Cell = str | float | datetime | time | None
Entry = tuple[int, Cell]  # a filled cell, with its column
Flags = NDArray[np.bool_]
MergeEnds = Mapping[tuple[int, int], int]  # the last column of each merged range, by its first cell


class _Coded(NamedTuple):
    """Each cell as an index among the distinct ones, so that no text is interpreted twice."""

    distinct: list[Cell]
    codes: NDArray[np.int32]
    floats: Floats


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    cells: list[list[Cell]]  # a rectangle that starts at A1
    merge_ends: MergeEnds
    hidden: bool = False

    @property
    def width(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    @cached_property
    def _coded(self) -> _Coded:
        shape, size = (len(self.cells), self.width), len(self.cells) * self.width
        flat = np.fromiter(chain.from_iterable(self.cells), object, size)
        is_float = np.fromiter(map(isinstance, chain.from_iterable(self.cells), repeat(float)), bool, size)
        others = flat[~is_float].tolist()
        distinct = list(dict.fromkeys([0.0, None, *others]))
        codes, floats = np.full(size, _FLOAT, np.int32), np.full(size, np.nan)
        codes[~is_float] = list(map(dict(zip(distinct, count())).__getitem__, others))
        floats[is_float] = flat[is_float]
        return _Coded(distinct, codes.reshape(shape), floats.reshape(shape))

    @cached_property
    def texts(self) -> list[str]:
        """Each distinct text."""
        return [cell for cell in self._coded.distinct if type(cell) is str]

    def of_texts(self, meaning: Callable[[str], Any], otherwise: Any) -> NDArray[Any]:
        """A grid of what each text means, and of `otherwise` for the other cells."""
        distinct, codes, _floats = self._coded
        meanings = [meaning(cell) if type(cell) is str else otherwise for cell in distinct]
        return np.array(meanings, np.asarray(otherwise).dtype)[codes]

    @cached_property
    def numbers(self) -> Floats:
        """Each cell as a number, however it was typed, or NaN."""
        numbers = self._coded.floats
        if self._typed:
            numbers = np.fmax(numbers, self.of_texts(lambda text: self._typed.get(text, np.nan), np.nan))
        return np.where(np.isinf(numbers), np.nan, numbers)

    @cached_property
    def _typed(self) -> dict[str, float]:
        return numbers_among(self.texts)

    @cached_property
    def units(self) -> NDArray[np.int8]:
        """The unit typed beside each number, as an index into UNITS."""
        units = {text: UNITS.index(number.unit) for text in self._typed if (number := typed_number(text))}
        if not any(units.values()):
            return np.zeros(self.filled.shape, np.int8)
        return self.of_texts(lambda text: units.get(text, 0), np.int8(0))

    @cached_property
    def is_number(self) -> Flags:
        return ~np.isnan(self.numbers)

    @cached_property
    def filled(self) -> Flags:
        return self._coded.codes != _BLANK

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
    with _refusing_damage():
        sheets = [_text_sheet(data)] if path.suffix.lower() in TEXT_SUFFIXES else list(_workbook_sheets(data))
    return sheets, hashlib.sha256(data).hexdigest()


def read_ahead(paths: Sequence[Path]) -> Iterator[Callable[[], tuple[list[Sheet], str]]]:
    """A call for each file's `read_sheets`. The next few are unpacked on another core meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        started = deque(pool.submit(read_sheets, path) for path in paths[:_READ_AHEAD])
        for later in paths[_READ_AHEAD:]:
            yield started.popleft().result
            started.append(pool.submit(read_sheets, later))
        while started:
            yield started.popleft().result


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise Refusal(_("The workbook has a password. Save a copy without one.")) from error
    except BaseException as error:
        # The reader is written in Rust, and reports some kinds of damage as a panic, which has no importable class.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        message = _("The file is cut off or damaged, or is not a workbook ({cause}).")
        raise Refusal(message.format(cause=error)) from error


class _MergeEnds(UserDict[tuple[int, int], int]):
    """Read on first use, since that takes as long as reading the cells and most tables never ask."""

    def __init__(self, workbook: CalamineWorkbook, sheet: str) -> None:
        self._workbook, self._sheet = workbook, sheet

    @cached_property
    def data(self) -> dict[tuple[int, int], int]:  # type: ignore[override]
        with _refusing_damage():
            ranges = self._workbook.get_sheet_by_name(self._sheet, load_merged_cells=True).merged_cell_ranges
        return {start: end[1] for start, end in ranges or ()}


def _workbook_sheets(data: bytes) -> Iterator[Sheet]:
    is_ods = False
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        limit_archive(archive)
        is_ods = "content.xml" in archive.namelist()
    workbook, cell_count = CalamineWorkbook.from_filelike(io.BytesIO(data)), 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        cell_count += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
        limit_cells(cell_count)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        cells = [
            [cell if cell is None or type(cell) is float else _cell(cell) for cell in row] for row in rows
        ]
        merge_ends: MergeEnds = {} if is_ods else _MergeEnds(workbook, about.name)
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

    # Its own ranking is made for prose and fails on a table with few words, so the first that fits is taken.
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
        limit_cells(len(cells) * width)
    for short in cells:
        short += [None] * (width - len(short))
    return Sheet("", cells, {})
