"""A report laid out on pages, for looking at before it is issued."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from settlement_gui.domain.jobs import Progress, part_of
from settlement_gui.domain.reports import Brief
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.document import Document
from settlement_gui.reporting.layout.pages import PAGE_HEIGHT_MM, PAGE_WIDTH_MM, PaperPage, paginate
from settlement_gui.reporting.layout.pdf import page_image
from settlement_gui.workflows.reports import document_of

PAGE_SHAPE = PAGE_HEIGHT_MM / PAGE_WIDTH_MM


@dataclass(frozen=True)
class ReportProof:
    document: Document
    pages: Sequence[PaperPage]

    def image(self, page: int, width_px: int) -> Any:
        """A QImage."""
        return page_image(self.document, self.pages, page, width_px)


def proof_of(situation: Situation, worded: Brief, progress: Progress) -> ReportProof:
    document = document_of(situation, worded, part_of(progress, 0, 0.5))
    return ReportProof(document, paginate(document, part_of(progress, 0.5, 1)))
