"""From a file to its sheets."""

import csv
import hashlib
import io
import math
import zipfile
import zlib
from collections import Counter, UserDict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, datetime, time
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from settlement_gui.importing.file_limits import MOST_FILE_MB, limit_archive, limit_cells
from settlement_gui.importing.sheets import Cell, MergeEnds, Sheet
from settlement_gui.importing.vocabulary import says

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
_READ_AHEAD = 3
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252", "cp950"]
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

Contents = tuple[list[Sheet], str]  # with the SHA-256 of the file's bytes


def read_sheets(path: Path) -> Contents:
    return _unpacker(path)()


def read_ahead(paths: Sequence[Path]) -> Iterator[Callable[[], Contents]]:
    """A call for each file's `read_sheets`. The next few are unpacked on another core meanwhile."""

    def start(path: Path) -> Callable[[], Contents]:
        try:
            return pool.submit(_unpacker(path)).result
        except Refusal:
            return partial(read_sheets, path)  # which says why, in its turn

    with ThreadPoolExecutor(1) as pool:
        started = deque(map(start, paths[:_READ_AHEAD]))
        for later in paths[_READ_AHEAD:]:
            yield started.popleft()
            started.append(start(later))
        yield from started


def _unpacker(path: Path) -> Callable[[], Contents]:
    """The short steps are done at once: on another thread, each would wait its turn for the interpreter."""
    data = _bytes_of(path)
    digest, is_text = hashlib.sha256(data).hexdigest(), path.suffix.lower() in TEXT_SUFFIXES
    members: list[str] = []
    if data.startswith(b"PK") and not is_text:
        with _refusing_damage(), zipfile.ZipFile(io.BytesIO(data)) as archive:
            limit_archive(archive)
            members = archive.namelist()

    def unpack() -> Contents:
        with _refusing_damage():
            sheets = [_text_sheet(data)] if is_text else _workbook_sheets(data, "content.xml" in members)
            return list(sheets), digest

    return unpack


def _bytes_of(path: Path) -> bytes:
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
    return data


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


def _workbook_sheets(data: bytes, is_ods: bool) -> Iterator[Sheet]:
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


def _unlikeliness(decoding: "CharsetMatch") -> tuple[bool, int]:
    return not says("common_chinese", str(decoding)[:2000]), _ENCODINGS.index(decoding.encoding)


def _text_sheet(data: bytes) -> Sheet:
    from charset_normalizer import from_bytes  # slow to import, and workbooks never need it

    # Its own ranking is made for prose, and fails on a table of a few words.
    text = min(from_bytes(data, threshold=math.inf, cp_isolation=_ENCODINGS), key=_unlikeliness, default=None)
    if text is None:
        raise Refusal(_("The file is not text in UTF-8, UTF-16, GB18030, Big5 or Windows-1252."))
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
