"""The user guide, offline."""

from importlib.resources import files

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTextBrowser, QWidget

from settlement_gui.domain.language import _, current_language
from settlement_gui.ui.dialogs.form import Form

_FOLDER = "settlement_gui.guide"
_MARGIN_PX = 16
_SURROUND_PX = 80  # the dialog's margins and the page's, and a scroll bar


class _Guide(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """A picture, reduced to fit the dialog."""
        picture = QImage.fromData(files(_FOLDER).joinpath(QUrl(name).fileName()).read_bytes())
        width_px = min(picture.width(), self.window().width() - _SURROUND_PX)
        ratio = self.devicePixelRatioF()
        fitted = picture.scaledToWidth(int(width_px * ratio), Qt.TransformationMode.SmoothTransformation)
        fitted.setDevicePixelRatio(ratio)
        return fitted


def show_guide(parent: QWidget) -> None:
    form = Form(parent, _("User guide"))
    guide = _Guide(openLinks=False)
    guide.document().setDocumentMargin(_MARGIN_PX)
    form.put(guide, 1)
    form.present(1000, 900)
    guide.setMarkdown(files(_FOLDER).joinpath(f"{current_language()}.md").read_text(encoding="utf-8"))
