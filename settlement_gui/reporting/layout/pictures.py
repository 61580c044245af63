"""Charts and drawings on a page, and as images for Word, Excel and the clipboard."""

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QImage

from settlement_gui.charts.chart import Chart
from settlement_gui.charts.painting import paint_drawing
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.reporting.document import ChartRow, Picture
from settlement_gui.reporting.layout.canvas import CENTRE, LABEL, MM, SECTION, Canvas, Ruler, Style
from settlement_gui.reporting.layout.paper_chart import paint_chart

_DRAWING_TYPE = Style(7)
_DOCUMENT_DOTS_PER_MM = 8  # about 200 an inch: sharp in print, and a hundred of them still make a small file
_LOGO_HEIGHT_PX = 240
_PNG_QUALITY = 80  # to Qt, a light and quick compression


def paint_picture(canvas: Canvas, box: QRectF, picture: Picture) -> None:
    canvas.save()
    if isinstance(picture, Chart):
        paint_chart(canvas, box, picture)
    elif isinstance(picture, ChartRow):
        width = box.width() / picture.across
        for place, chart in enumerate(picture.charts):
            left = box.left() + place * width
            canvas.write(
                left + width / 2, box.top(), canvas.ruler.shortened(chart.title, LABEL, width), LABEL, CENTRE
            )
            paint_chart(
                canvas,
                QRectF(left, box.top() + LABEL.line_height, width, box.height() - LABEL.line_height),
                chart,
            )
    else:
        canvas.use(_DRAWING_TYPE)
        paint_drawing(canvas, box, picture)
    canvas.restore()


def blank_image(width_mm: float, height_mm: float, dots_per_mm: float) -> QImage:
    image = QImage(round(width_mm * dots_per_mm), round(height_mm * dots_per_mm), QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(round(dots_per_mm * 1000))
    image.setDotsPerMeterY(round(dots_per_mm * 1000))
    image.fill(QColor("white"))
    return image


def picture_png(picture: Picture, width_mm: float, height_mm: float) -> bytes:
    ruler = Ruler()
    image = blank_image(width_mm, height_mm, _DOCUMENT_DOTS_PER_MM)
    with Canvas(image, ruler) as canvas:
        canvas.scale(_DOCUMENT_DOTS_PER_MM / MM, _DOCUMENT_DOTS_PER_MM / MM)
        paint_picture(canvas, QRectF(0, 0, width_mm * MM, height_mm * MM), picture)
    return _png_of(image)


def chart_image(*charts: Chart) -> QImage:
    """One below another, each with its title. It is 16 cm wide at 300 dots an inch, for pasting into a document."""
    ruler = Ruler()
    dots_per_mm = 300 / 25.4
    height_mm = max(90 / len(charts), 55)
    image = blank_image(160, height_mm * len(charts), dots_per_mm)
    with Canvas(image, ruler) as canvas:
        canvas.scale(dots_per_mm / MM, dots_per_mm / MM)
        for chart in charts:
            canvas.write(2 * MM, MM, chart.title, SECTION)
            paint_chart(canvas, QRectF(2 * MM, 7 * MM, 156 * MM, (height_mm - 8) * MM), chart)
            canvas.translate(0, height_mm * MM)
    return image


def logo_png(data: bytes) -> bytes:
    """Any picture as a small PNG, which every writer takes."""
    image = QImage.fromData(data)
    if image.isNull():
        raise Refusal(_("The logo must be a picture, such as a PNG or JPEG file."))
    if image.height() > _LOGO_HEIGHT_PX:
        image = image.scaledToHeight(_LOGO_HEIGHT_PX, Qt.TransformationMode.SmoothTransformation)
    return _png_of(image)


def fitted_size_mm(data: bytes, width_mm: float, height_mm: float) -> tuple[float, float] | None:
    """The largest that a picture can be within that room. None if it is no picture."""
    image = QImage.fromData(data)
    if image.isNull():
        return None
    scale = min(width_mm / image.width(), height_mm / image.height())
    return image.width() * scale, image.height() * scale


def _png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
    return bytes(buffer.data().data())
