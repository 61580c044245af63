"""The Works page: each pit's programme and plans, where they lead, and the daily log."""

from PySide6.QtWidgets import QLayout, QTabWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.works_ahead import StageAheadTab
from settlement_gui.ui.pages.works_log import LogTab
from settlement_gui.ui.pages.works_programme import ProgrammeTab
from settlement_gui.ui.widgets.basics import Picker, column


class WorksPage(Page):
    def lack(self) -> str:
        return "" if self.session.site.pits else super().lack()

    def build(self) -> QLayout:
        self.pit = Picker(picked=self._show_tab)
        self.pit.setAccessibleName(_("Pit"))
        self.pit.setMaximumWidth(150)
        self.programme = ProgrammeTab(self.session)
        self.ahead = StageAheadTab(self.session)
        self.log = LogTab(self.session)
        self._tabs = self.programme, self.ahead, self.log
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setObjectName("inner")
        self.tabs.tabBar().setDrawBase(False)
        for tab, title in zip(self._tabs, (_("Programme"), _("Stage ahead"), _("Daily log")), strict=True):
            tab.setContentsMargins(0, 6, 0, 0)
            self.tabs.addTab(tab, title)
        self.tabs.setCornerWidget(self.pit)
        self.tabs.currentChanged.connect(self._show_tab)
        return column((self.tabs, 1))

    def refresh(self) -> None:
        point = self.take_pick()
        self.pit.offer(
            [(pit.name, pit.id) for pit in self.session.site.pits.values()], point.pit_id if point else ...
        )
        self._show_tab()

    def _show_tab(self) -> None:
        self._tabs[self.tabs.currentIndex()].show_pit(self.pit.value)
