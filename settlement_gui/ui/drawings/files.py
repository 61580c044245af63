"""A drawing under its title on an A4 sheet of its own: as a PDF, a PNG or an SVG file."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from settlement_gui.charts.drawing import Drawing, Text, Titled
from settlement_gui.charts.painting import paint_shapes, sheet_for
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.reporting.layout.fonts import paper_font, searchable
from settlement_gui.reporting.saving import save

_DOTS_PER_INCH = 300
_DOTS_PER_MM = _DOTS_PER_INCH / 25.4
_MARGIN_MM = 10
_SIZE = QSize(297 - 2 * _MARGIN_MM, 210 - 2 * _MARGIN_MM) * _DOTS_PER_MM
_TEXT_MM = 2.8


def save_drawing(drawing: Drawing, path: Path) -> None:
    """As the file's suffix says."""
    writers = {".pdf": _pdf, ".svg": _svg, ".png": _png}
    if path.suffix.lower() not in writers:
        raise Refusal(_("A drawing is saved as .pdf, .png or .svg."))
    save(path, writers[path.suffix.lower()](drawing))


def _paint_on(device: QPaintDevice, drawing: Drawing) -> str:
    """Returns all that it wrote."""
    box = QRectF(0, 0, _SIZE.width(), _SIZE.height())
    with QPainter(device) as painter:
        painter.setFont(paper_font(round(_TEXT_MM * _DOTS_PER_MM)))
        painter.setClipRect(box)
        shapes = Titled(drawing).shapes(sheet_for(painter, box))
        paint_shapes(painter, shapes)
    return "".join(shape.text for shape in shapes if isinstance(shape, Text))


def drawing_image(drawing: Drawing) -> QImage:
    image = QImage(_SIZE, QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(round(_DOTS_PER_MM * 1000))
    image.setDotsPerMeterY(round(_DOTS_PER_MM * 1000))
    image.fill(Qt.GlobalColor.white)
    _paint_on(image, drawing)
    return image


def _png(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    drawing_image(drawing).save(buffer, "PNG")
    return bytes(buffer.data().data())


def _pdf(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(drawing.title)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    writer.setPageMargins(QMarginsF(1, 1, 1, 1) * _MARGIN_MM, QPageLayout.Unit.Millimeter)
    written = _paint_on(writer, drawing)
    return searchable(bytes(buffer.data().data()), set(written))


def _svg(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    writer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    writer.setOutputDevice(buffer)
    writer.setTitle(drawing.title)
    writer.setDescription("")
    writer.setResolution(_DOTS_PER_INCH)
    writer.setSize(_SIZE)
    writer.setViewBox(QRectF(0, 0, _SIZE.width(), _SIZE.height()))
    _paint_on(writer, drawing)
    return bytes(buffer.data().data())
