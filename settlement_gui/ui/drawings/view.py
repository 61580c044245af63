"""Shows a drawing, and copies or saves it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from settlement_gui.charts.drawing import Drawing, DrawingSheet
from settlement_gui.charts.painting import paint_shapes
from settlement_gui.domain.language import _
from settlement_gui.ui import theme
from settlement_gui.ui.drawings.files import drawing_image, save_drawing
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_path, file_name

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

    def sheet(self) -> DrawingSheet:
        font = self.lettering_font()
        return DrawingSheet(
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
            QGuiApplication.clipboard().setImage(drawing_image(drawing))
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
                lambda _progress: save_drawing(drawing, path),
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
