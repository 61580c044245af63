"""The Drawings page: the plan, the section through the wall, and the review plot."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QTabBar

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
        for title in (_("Plan"), _("Section"), _("Review plot")):
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self.refresh)
        head = row(self.tabs, *((tab.controls, 1) for tab in self._tabs))
        for tab in self._tabs[1:]:
            tab.hide()
            tab.controls.hide()
        return column(head, *((tab, 1) for tab in self._tabs), spacing=4)

    def _show_tab(self) -> None:
        """The others are hidden and not stacked, so that only this one's height counts on a low screen."""
        for index, tab in enumerate(self._tabs):
            tab.setHidden(index != self.tabs.currentIndex())
            tab.controls.setHidden(index != self.tabs.currentIndex())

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
        self._show_tab()
        if point := self.take_pick():
            self.section.follow(point)
        self._tabs[self.tabs.currentIndex()].refresh()
