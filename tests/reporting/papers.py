"""What the tests of reports share: reading each format back, and small sites."""

from dataclasses import replace

import docx
import numpy as np
from openpyxl import load_workbook
from pypdf import PdfReader
from PySide6.QtGui import QImage

from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.domain.site import Pit, identity
from settlement_gui.reporting.document import Beside, Passage, ReportTable
from settlement_gui.workflows import reports
from tests.sites import day, point, site

OTHER_PIT = Pit(identity("B", 0), "B")


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def text_of(path):
    """All the words of a report, in any format."""
    if path.suffix == ".pdf":
        return " ".join(pages(path))
    if path.suffix == ".docx":
        return " ".join(run.text or "" for run in docx.Document(path).element.xpath("//w:t"))
    return " ".join(
        str(cell.value) for sheet in load_workbook(path) for row in sheet for cell in row if cell.value
    )


def pixels(image):
    """Rows by columns by red, green and blue. `image` is a QImage or a picture file's bytes."""
    image = QImage.fromData(image) if isinstance(image, bytes) else image
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def coloured(image, colour):
    """Where the image has that colour."""
    return np.abs(pixels(image) - list(bytes.fromhex(colour[1:]))).sum(axis=2) < 40


def in_other_pit(name, *item):
    return replace(point(name, *item), id=identity("B", name, *item), pit_id=OTHER_PIT.id)


def two_pits(series, **options):
    made = site(series, **options)
    return replace(made, pits={**made.pits, OTHER_PIT.id: OTHER_PIT})


def document(made, kind=ReportKind.DAILY, first=None, **choices):
    last = made.replayed_day
    situation = reports.situation_for(
        made, Brief(kind, last if first is None else day(first), last, **choices)
    )
    return reports.document_of(situation, reports.proposed(situation))


def part(report, name):
    return next(part for part in report.parts if part.name == name)


def grids(part):
    blocks = [block.grid if isinstance(block, Beside) else block for block in part.blocks]
    return [block for block in blocks if isinstance(block, ReportTable)]


def rows(grid):
    return [dict(zip(grid.headings, row, strict=True)) for row in grid.rows]


def passage(part, label):
    return next(
        block.text for block in part.blocks if isinstance(block, Passage) and block.label.startswith(label)
    )
