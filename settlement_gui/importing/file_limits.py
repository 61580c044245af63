"""How large a report may be. A workbook is measured before it is read, as the reader sets aside every cell first."""

import re
import zipfile

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _

MOST_FILE_MB = 100
MOST_UNPACKED_MB = 400
MOST_CELLS = 15_000_000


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
                head = sheet.read(2000)
                # The stated size includes cells that are only formatted, so it cannot refuse a sheet by itself.
                if _span(re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', head)) > MOST_CELLS:
                    limit_cells(
                        _span(re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*><[vfi]', head + sheet.read()))
                    )


def _span(addresses: list[tuple[bytes, bytes]]) -> int:
    """The number of cells from A1 to the furthest of these columns and rows."""
    letters = max((column for column, _row in addresses), key=lambda each: (len(each), each), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return columns * max((int(row) for _column, row in addresses), default=0)


def _ods_cell_count(ods: bytes) -> int:
    """A few bytes can repeat a cell a million times."""

    def repeats(xml: bytes, what: bytes) -> int:
        found = re.search(rb'number-%s-repeated="(\d{1,9})"' % what, xml)
        return int(found[1]) if found else 1

    return sum(
        repeats(row, b"rows")
        * sum(
            repeats(cell, b"columns")
            for cell in row.split(b"<table:table-cell")
            if b"office:value-type" in cell
        )
        for row in ods.split(b"<table:table-row")
        if b"-repeated" in row
    )
