"""The Drawings page: the plan, the section through the wall, and the review plot."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QStackedWidget, QTabBar

from settlement_gui.domain.language import _
from settlement_gui.ui.drawings.plan_tab import PlanTab
from settlement_gui.ui.drawings.review_tab import ReviewTab
from settlement_gui.ui.drawings.section_tab import SectionTab
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import column, row


class DrawingsPage(Page):
    point_opened = Signal()

    def build(self) -> QLayout:
        self.plan = PlanTab(self.session)
        self.section = SectionTab(self.session)
        self.review = ReviewTab(self.session)
        self.plan.view.point_opened.connect(self.point_opened)
        self._tabs: list[PlanTab | SectionTab | ReviewTab] = [self.plan, self.section, self.review]

        # Each tab's controls share a line with the tabs, which leaves a small screen room to draw.
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False, objectName="inner")
        self._bodies = QStackedWidget()
        for title, tab in zip((_("Plan"), _("Section"), _("Review plot")), self._tabs, strict=True):
            self.tabs.addTab(title)
            self._bodies.addWidget(tab)
        self.tabs.currentChanged.connect(self.refresh)
        head = row(self.tabs, *((tab.controls, 1) for tab in self._tabs))
        self._show_controls()
        return column(head, (self._bodies, 1), spacing=4)

    def _show_controls(self) -> None:
        self._bodies.setCurrentIndex(self.tabs.currentIndex())
        for tab in self._tabs:
            tab.controls.setHidden(tab is not self._bodies.currentWidget())

    def use_drawing(self, path: Path) -> None:
        """Puts a DXF file or a picture under the plan."""
        self.prepare()
        self.tabs.setCurrentIndex(0)
        self.plan.editor.use_drawing(path)

    def follow_selection(self) -> None:
        """The plan marks the selection by itself."""
        if not self._is_built or self.tabs.currentIndex() or not self.isVisible():
            self.invalidate()

    def take_keyboard(self) -> None:
        if self._is_built:
            self.tabs.setFocus()

    def refresh(self) -> None:
        self._show_controls()
        if point := self.take_pick():
            self.section.follow(point)
        self._tabs[self.tabs.currentIndex()].refresh()
