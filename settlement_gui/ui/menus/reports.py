"""The Reports menu."""

from functools import partial

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.report import ReportDialog, save_bulletin
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.alerts_panel import AlertsPanel


def fill(menu: Menu, panel: AlertsPanel) -> None:
    def write_daily() -> None:
        ReportDialog(menu.window, menu.session).present(560)

    daily = menu.add("report", _("Daily report…"), write_daily, "Ctrl+R", "report")
    daily.setIconText(_("Daily report"))
    bulletin = menu.add("bulletin", _("Alert bulletin…"), partial(_bulletin, menu, panel), "Ctrl+B")
    panel.list.addAction(bulletin)


def _bulletin(menu: Menu, panel: AlertsPanel) -> None:
    if chosen := panel.chosen():
        save_bulletin(menu.window, menu.session, chosen[0])
    else:
        menu.session.failed.emit(Refusal(_("Select an alert first.")))
