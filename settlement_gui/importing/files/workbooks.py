"""Spreadsheets: xlsx, xlsm, xlsb and ods through calamine, and xls and WPS's et through xlrd."""

import io
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from settlement_gui.importing.files.limits import limit_cells
from settlement_gui.importing.files.looks import shows_percent
from settlement_gui.importing.files.sheet import Cell, MergeEnds, Sheet, SheetLook
from settlement_gui.importing.places import Place


class _MergeEnds(UserDict[Place, int]):
    """Read on first use, since that takes as long as reading the cells and most tables never ask."""

    def __init__(self, workbook: CalamineWorkbook, sheet: str) -> None:
        self._workbook = workbook
        self._sheet = sheet

    @cached_property
    def data(self) -> dict[Place, int]:  # type: ignore[override]
        with suppress(CalamineError):  # the headings can be read without them
            ranges = self._workbook.get_sheet_by_name(self._sheet, load_merged_cells=True).merged_cell_ranges
            return {start: end[1] for start, end in ranges or ()}
        return {}


def calamine_sheets(
    data: bytes, find_looks: Callable[[], Mapping[str, SheetLook]], has_merges: bool = True
) -> Iterator[Sheet]:
    """They are parsed at once, which leaves the interpreter to other threads, and made as they are asked for."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    parsed = []
    cell_count = 0
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            cells = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            cell_count += (cells.end[0] + 1) * (cells.end[1] + 1) if cells.end else 0
            limit_cells(cell_count)
            parsed.append((cells, about.visible != SheetVisibleEnum.Visible))

    def sheets() -> Iterator[Sheet]:
        looks = find_looks()
        for cells, is_hidden in parsed:
            merge_ends: MergeEnds = _MergeEnds(workbook, cells.name) if has_merges else {}
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
            yield Sheet.of(cells.name, rows, merge_ends, is_hidden, looks.get(cells.name), _cell)

    return sheets()


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | float | datetime | time):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, CellError):
        return value.value
    return float(value) if type(value) is int else str(value)


def xls_sheets(data: bytes) -> list[Sheet]:
    """Each reader opens files that the other rejects, and only xlrd sees hidden and struck cells."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ignore_workbook_corruption=True, logfile=io.StringIO()
        )
    except Exception:  # it raises every kind on a file that it cannot follow
        return list(calamine_sheets(data, dict))
    limit_cells(sum(sheet.nrows * sheet.ncols for sheet in book.sheets()))
    return [_xls_sheet(book, sheet) for sheet in book.sheets()]


def _xls_sheet(book: Any, sheet: Any) -> Sheet:
    look = SheetLook(
        hidden_rows={row for row, about in sheet.rowinfo_map.items() if about.hidden},
        hidden_columns={column for column, about in sheet.colinfo_map.items() if about.hidden},
    )
    struck = {style.xf_index for style in book.xf_list if book.font_list[style.font_index].struck_out}
    formats = {key: about.format_str or "" for key, about in book.format_map.items()}
    percent = {style.xf_index for style in book.xf_list if shows_percent(formats.get(style.format_key, ""))}
    rows = []
    for row, cells in enumerate(sheet.get_rows()):
        rows.append([_xls_cell(cell, book.datemode) for cell in cells])
        look.struck.update((row, column) for column, cell in enumerate(cells) if cell.xf_index in struck)
        look.percentages.update(
            (row, column) for column, cell in enumerate(cells) if cell.xf_index in percent
        )
    merge_ends = {(top, left): right - 1 for top, _bottom, left, right in sheet.merged_cells}
    return Sheet.of(sheet.name, rows, merge_ends, bool(sheet.visibility), look)


def _xls_cell(cell: Any, date_mode: int) -> Cell:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_DATE and cell.value >= 0:
        with suppress(OverflowError):
            moment = xlrd.xldate_as_datetime(cell.value, date_mode)
            return moment.time() if cell.value < 1 else moment
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    return cell.value if isinstance(cell.value, str) else float(cell.value)
