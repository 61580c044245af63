"""A report's pages, one below another, as the PDF will have them."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.workflows.proof import PAGE_SHAPE, ReportProof

_GAP_PX = 10
_KEPT_PAGES = 8
_DESK = "#7b8494"


class PagePreview(QAbstractScrollArea):
    """Only the pages in view are painted, and in a worker."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumWidth(360)
        self.verticalScrollBar().setSingleStep(40)
        self._session = session
        self.proof: ReportProof | None = None
        self.images: dict[int, QImage] = {}  # by page. One from an earlier proof stays until it is replaced
        self._current: set[int] = set()
        self._job: Job | None = None

    def show_proof(self, proof: ReportProof | None) -> None:
        self.proof = proof
        self._start_over()

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None

    def turn_to(self, page: int) -> None:
        self.verticalScrollBar().setValue(page * self._pitch)

    @property
    def _page_width(self) -> int:
        return self.viewport().width() - 2 * _GAP_PX

    @property
    def _pitch(self) -> int:
        return round(self._page_width * PAGE_SHAPE) + _GAP_PX

    def _start_over(self) -> None:
        self.stop()
        self._current.clear()
        page_count = len(self.proof.pages) if self.proof else 0
        bar = self.verticalScrollBar()
        bar.setRange(0, max(page_count * self._pitch + _GAP_PX - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._start_over()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        page_count = len(self.proof.pages) if self.proof else 0
        in_view = range(
            top // self._pitch, min((top + self.viewport().height()) // self._pitch + 1, page_count)
        )
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(_DESK))
            for page in in_view:
                box = QRect(
                    _GAP_PX, _GAP_PX + page * self._pitch - top, self._page_width, self._pitch - _GAP_PX
                )
                painter.fillRect(box, QColor("white"))
                if page in self.images:
                    painter.drawImage(box, self.images[page])
        wanted = next((page for page in in_view if page not in self._current), None)
        if self.proof and wanted is not None and not self._job:
            proof = self.proof
            width_px = round(self._page_width * self.devicePixelRatioF())
            self._job = self._session.work(
                "", lambda _progress: proof.image(wanted, width_px), partial(self._take, wanted)
            )

    def _take(self, page: int, image: QImage) -> None:
        self._job = None
        self.images[page] = image
        self._current.add(page)
        for distant in sorted(self.images, key=lambda other: abs(other - page))[_KEPT_PAGES:]:
            del self.images[distant]
            self._current.discard(distant)
        self.viewport().update()
