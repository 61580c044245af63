"""Paints a drawing with Qt: in the window, on a PDF's page, and into picture files."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import shiboken6
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTransform,
)

from settlement_gui.charts.drawing import Area, Dots, Drawing, DrawingSheet, Picture, Shape, Strokes, Text
from settlement_gui.domain.outline import Places

_SMALLEST_ROUND_DOT = 3.5  # a smaller one looks the same square, which is much quicker


def sheet_for(painter: QPainter, box: QRectF, is_dark: bool = False) -> DrawingSheet:
    font = painter.font()
    size = (
        font.pixelSize() if font.pixelSize() > 0 else font.pointSizeF() * painter.device().logicalDpiY() / 72
    )
    return DrawingSheet(box.width(), box.height(), size, painter.fontMetrics().horizontalAdvance, is_dark)


def paint_drawing(painter: QPainter, box: QRectF, drawing: Drawing, is_dark: bool = False) -> None:
    """In the painter's font, by which lines and symbols are sized too."""
    painter.save()
    painter.translate(box.topLeft())
    painter.setClipRect(QRectF(0, 0, box.width(), box.height()), Qt.ClipOperation.IntersectClip)
    paint_shapes(painter, drawing.shapes(sheet_for(painter, box, is_dark)))
    painter.restore()


def paint_shapes(painter: QPainter, shapes: Iterable[Shape]) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for shape in shapes:
        match shape:
            case Area():
                _paint_area(painter, shape)
            case Strokes():
                _paint_strokes(painter, shape)
            case Dots():
                _paint_dots(painter, shape)
            case Text():
                _paint_text(painter, shape)
            case Picture():
                _paint_picture(painter, shape)


def _polygon(places: Places) -> QPolygonF:
    """Copied in one go: Qt holds a point as two doubles, as NumPy does a complex number."""
    polygon = QPolygonF()
    polygon.resize(len(places))
    if len(places):
        memory = shiboken6.VoidPtr(polygon.data(), len(places) * 16, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory, np.complex128)[:] = places  # type: ignore[call-overload]
    return polygon


def _paint_area(painter: QPainter, area: Area) -> None:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for ring in area.rings:
        path.addPolygon(_polygon(ring))
    colour = QColor(area.colour)
    colour.setAlphaF(area.opacity)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, not area.is_crisp)
    painter.fillPath(path, colour)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_strokes(painter: QPainter, strokes: Strokes) -> None:
    style = Qt.PenStyle.DashLine if strokes.is_dashed else Qt.PenStyle.SolidLine
    if strokes.is_dotted:
        style = Qt.PenStyle.DotLine
    painter.setPen(
        QPen(QColor(strokes.colour), strokes.width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    )
    for places in strokes.lines:
        painter.drawPolyline(_polygon(places))


def _paint_dots(painter: QPainter, dots: Dots) -> None:
    is_round = dots.diameter * painter.deviceTransform().m11() > _SMALLEST_ROUND_DOT
    cap = Qt.PenCapStyle.RoundCap if is_round else Qt.PenCapStyle.SquareCap
    painter.setPen(QPen(QColor(dots.colour), dots.diameter, c=cap))
    painter.drawPoints(_polygon(dots.places))


def _paint_text(painter: QPainter, text: Text) -> None:
    metrics = QFontMetricsF(painter.font(), painter.device())
    painter.save()
    painter.translate(text.place.real, text.place.imag)
    painter.scale(text.scale, text.scale)
    painter.setPen(QColor(text.colour))
    painter.drawText(QPointF(-metrics.horizontalAdvance(text.text) / 2, metrics.capHeight() / 2), text.text)
    painter.restore()


@lru_cache(maxsize=1)
def _decoded(data: bytes) -> QImage:
    return QImage.fromData(data)


def _paint_picture(painter: QPainter, picture: Picture) -> None:
    image = _decoded(picture.data)
    if image.isNull():
        return
    across = (picture.top_right - picture.top_left) / image.width()
    down = (picture.bottom_left - picture.top_left) / image.height()
    corner = picture.top_left
    painter.save()
    painter.setOpacity(picture.opacity)
    painter.setTransform(
        QTransform(across.real, across.imag, down.real, down.imag, corner.real, corner.imag), True
    )
    painter.drawImage(0, 0, image)
    painter.restore()
