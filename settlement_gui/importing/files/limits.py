"""How large a report may be. A workbook is measured before it is read, as the reader sets aside every cell first."""

import re
import zipfile

from settlement_gui.domain.addresses import column_numbered
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _

MOST_FILE_MB = 200
MOST_UNPACKED_MB = 400
MOST_CELLS = 15_000_000
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*><[vfi]')
_HEAD_BYTES = 2000  # of a sheet's XML, within which it states its size


def limit_cells(cell_count: int) -> None:
    if cell_count > MOST_CELLS:
        raise Refusal(_("The file spans more than the limit of {count:,} cells.").format(count=MOST_CELLS))


def limit_archive(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_MB * 1e6:
        message = _("The workbook unpacks to more than the limit of {size} MB.")
        raise Refusal(message.format(size=MOST_UNPACKED_MB))
    for name in archive.namelist():
        if name == "content.xml":
            limit_cells(_ods_cell_count(archive.read(name)))
        elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with archive.open(name) as sheet:
                head = sheet.read(_HEAD_BYTES)
                # The stated size includes cells that are only formatted, so it cannot refuse a sheet by itself.
                if _span(_DIMENSION.findall(head)) > MOST_CELLS:
                    limit_cells(_span(_FILLED_CELL.findall(head + sheet.read())))


def _span(addresses: list[tuple[bytes, bytes]]) -> int:
    """The number of cells from A1 to the furthest of these columns and rows."""
    columns = {letters for letters, _row in addresses}
    width = max((column_numbered(letters.decode()) + 1 for letters in columns), default=0)
    return width * max((int(row) for _letters, row in addresses), default=0)


def _ods_cell_count(ods: bytes) -> int:
    """A few bytes can repeat a cell a million times."""

    def repeats(xml: bytes, what: bytes) -> int:
        found = re.search(rb'number-%s-repeated="(\d{1,9})"' % what, xml)
        return int(found[1]) if found else 1

    def filled_in(row: bytes) -> int:
        cells = row.split(b"<table:table-cell")
        return sum(repeats(cell, b"columns") for cell in cells if b"office:value-type" in cell)

    rows = ods.split(b"<table:table-row")
    return sum(repeats(row, b"rows") * filled_in(row) for row in rows if b"-repeated" in row)
