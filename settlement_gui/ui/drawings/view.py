"""Shows a drawing, and copies or saves it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QKeySequence,
    QPageLayout,
    QPageSize,
    QPainter,
    QPaintEvent,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from settlement_gui.charts.drawing import Drawing, Sheet, Titled
from settlement_gui.charts.painting import (
    drawing_image,
    drawing_png,
    paint_drawing,
    paint_shapes,
    printing_font,
)
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.reporting.saving import save
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_path, file_name

_PAPER_MM = (277, 190)  # A4 on its side, within its margins
_UNITS_PER_MM = 10  # of the vector files
_TEXT_MM = 2.8
_LOW_PX = 340  # a view lower than this takes smaller text


class DrawingView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(
            minimumHeight=120,
            focusPolicy=Qt.FocusPolicy.StrongFocus,
            contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu,
        )
        self.session = session
        self.drawing: Drawing | None = None
        self.offer(_("Copy the drawing"), self.copy, "Ctrl+C")
        self.offer(_("Save the drawing…"), self.save, "Ctrl+Shift+E")

    def offer(self, text: str, act: Callable[[], object], keys: str = "") -> None:
        action = self.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: act())

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.setAccessibleName(drawing.title if drawing else "")
        self.update()

    def lettering_font(self) -> QFont:
        font = self.font()
        size_px = self.fontInfo().pixelSize()
        font.setPixelSize(size_px - 1 if self.height() < _LOW_PX else size_px + 1)
        return font

    def sheet(self) -> Sheet:
        font = self.lettering_font()
        return Sheet(
            self.width(),
            self.height(),
            font.pixelSize(),
            QFontMetricsF(font).horizontalAdvance,
            theme.is_dark(),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.lettering_font())
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        if self.drawing:
            paint_shapes(painter, self.drawing.shapes(self.sheet()))

    def for_print(self) -> Drawing | None:
        return self.drawing

    def copy(self) -> None:
        if drawing := self.for_print():
            QGuiApplication.clipboard().setImage(drawing_image(Titled(drawing), *_PAPER_MM))
            self.session.informed.emit(_("The drawing is on the clipboard."))

    def save(self) -> None:
        drawing = self.for_print()
        if drawing is None:
            return
        filters = _("PDF, PNG or SVG (*.pdf *.png *.svg)")
        if path := ask_path(
            self, _("Save the drawing…"), filters, file_name(drawing.title) + ".pdf", to_save=True
        ):
            self.session.work(
                _("Exporting"),
                lambda _progress: save_drawing(Titled(drawing), path),
                lambda _none: self.session.informed.emit(_("Saved {path}").format(path=path)),
            )


def menu_button(icon_name: str, tip: str, text: str = "") -> QToolButton:
    button = QToolButton(
        text=text,
        icon=theme.icon(icon_name),
        toolTip=tip,
        accessibleName=tip,
        popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
    )
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setMenu(QMenu(button))
    return button


def save_drawing(drawing: Drawing, path: Path) -> None:
    """As the file's suffix says."""
    writers = {".pdf": _pdf, ".svg": _svg, ".png": lambda drawing: drawing_png(drawing, *_PAPER_MM)}
    if path.suffix.lower() not in writers:
        raise Refusal(_("A drawing is saved as .pdf, .png or .svg."))
    save(path, writers[path.suffix.lower()](drawing))


def _paint_on(device: QPdfWriter | QSvgGenerator, drawing: Drawing) -> None:
    width_mm, height_mm = _PAPER_MM
    with QPainter(device) as painter:
        painter.setFont(printing_font(round(_TEXT_MM * _UNITS_PER_MM)))
        paint_drawing(painter, QRectF(0, 0, width_mm * _UNITS_PER_MM, height_mm * _UNITS_PER_MM), drawing)


def _pdf(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(drawing.title)
    writer.setResolution(round(25.4 * _UNITS_PER_MM))
    paper = QPageSize(QPageSize.PageSizeId.A4)
    margins_mm = QMarginsF(10, 10, 10, 10)
    writer.setPageLayout(
        QPageLayout(paper, QPageLayout.Orientation.Landscape, margins_mm, QPageLayout.Unit.Millimeter)
    )
    _paint_on(writer, drawing)
    return bytes(buffer.data().data())


def _svg(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    size = QSize(*_PAPER_MM) * _UNITS_PER_MM
    writer = QSvgGenerator()
    writer.setOutputDevice(buffer)
    writer.setTitle(drawing.title)
    writer.setDescription("")
    writer.setResolution(round(25.4 * _UNITS_PER_MM))
    writer.setSize(size)
    writer.setViewBox(QRectF(0, 0, size.width(), size.height()))
    _paint_on(writer, drawing)
    return bytes(buffer.data().data())
