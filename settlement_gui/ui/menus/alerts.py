"""The Alerts menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.alert import Action
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.limits import LimitsDialog
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.alerts_panel import AlertsPanel


def fill(menu: Menu, panel: AlertsPanel, reveal: Callable[[QWidget], None]) -> None:
    def edit_limits() -> None:
        LimitsDialog(menu.window, menu.session).present(900, 420)

    limits = menu.add("limits", _("Control values…"), edit_limits, "Ctrl+L", "limits")
    limits.setIconText(_("Control values"))
    menu.separate()
    menu.add("to_alerts", _("Go to the alerts"), partial(reveal, panel.list), "F6")
    actions = [
        menu.add(
            "acknowledge", _("Acknowledge…"), partial(panel.act, Action.ACKNOWLEDGED), "Ctrl+K", "check"
        ),
        menu.add("note", _("Note the action…"), partial(panel.act, Action.NOTED)),
        menu.add("close_alert", _("Close the alert…"), partial(panel.act, Action.CLOSED)),
    ]
    panel.list.addActions(actions)
    menu.add("history", _("Alert history"), panel.show_history, "Ctrl+H", "history")
