"""A document as a PDF, and its pages as images for the preview."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QImage, QPageSize, QPdfWriter

from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.reporting.document import Document
from settlement_gui.reporting.layout.canvas import MM, Canvas, Ruler
from settlement_gui.reporting.layout.fonts import searchable
from settlement_gui.reporting.layout.pages import (
    PAGE_HEIGHT_MM,
    PAGE_WIDTH_MM,
    PaperPage,
    paginate,
    paint_page,
)
from settlement_gui.reporting.layout.pictures import blank_image


def document_pdf(document: Document, progress: Progress = quietly) -> bytes:
    pages = paginate(document, part_of(progress, 0, 0.3))
    logo = QImage.fromData(document.logo or b"")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(MM * 25.4))
    writer.setTitle(document.title)
    with Canvas(writer) as canvas:
        for place in range(len(pages)):
            progress(0.3 + 0.7 * place / len(pages))
            if place:
                writer.newPage()
            paint_page(canvas, document, pages, place, logo)
    return searchable(bytes(buffer.data().data()), canvas.written)


def page_image(document: Document, pages: Sequence[PaperPage], place: int, width_px: int) -> QImage:
    ruler = Ruler()
    dots_per_mm = width_px / PAGE_WIDTH_MM
    image = blank_image(PAGE_WIDTH_MM, PAGE_HEIGHT_MM, dots_per_mm)
    with Canvas(image, ruler) as canvas:
        canvas.scale(dots_per_mm / MM, dots_per_mm / MM)
        paint_page(canvas, document, pages, place, QImage.fromData(document.logo or b""))
    return image
