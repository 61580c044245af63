import pytest
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QColor, QImage


@pytest.fixture
def picture():
    """A PNG file of one colour."""
    image = QImage(120, 60, QImage.Format.Format_RGB32)
    image.fill(QColor("#00a050"))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())
