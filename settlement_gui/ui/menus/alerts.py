"""The Alerts menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.alert import Action
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs import retirement
from settlement_gui.ui.dialogs.limits import LimitsDialog
from settlement_gui.ui.dialogs.notices import NoticesDialog
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.notifier import Notifier
from settlement_gui.ui.widgets.alerts_panel import AlertsPanel
from settlement_gui.ui.widgets.site_tree import SiteTree


def fill(menu: Menu, panel: AlertsPanel, reveal: Callable[[QWidget], None]) -> None:
    window = menu.window
    (tree,) = panel.window().findChildren(SiteTree)
    (notifier,) = window.findChildren(Notifier)
    session = menu.session

    limits = menu.add(
        "limits",
        _("Control values…"),
        lambda: LimitsDialog(window, session).present(900, 420),
        "Ctrl+L",
        "limits",
    )
    limits.setIconText(_("Control values"))
    menu.separate()

    register = menu.add("register", _("Alarm register…"), panel.show_register, "Ctrl+G")
    menu.add("to_alerts", _("Go to the alerts"), partial(reveal, panel.list), "F6")
    acts = [
        menu.add(
            "acknowledge", _("Acknowledge…"), partial(panel.act, Action.ACKNOWLEDGED), "Ctrl+K", "check"
        ),
        menu.add("note", _("Note the action…"), partial(panel.act, Action.NOTED)),
        menu.add("close_alert", _("Close the alert…"), partial(panel.act, Action.CLOSED)),
    ]
    panel.list.addActions([*acts, register])
    menu.add("history", _("Alert history"), panel.show_history, "Ctrl+H", "history")
    menu.separate()

    tree.addAction(
        menu.add(
            "retire", _("Retire the selection…"), lambda: retirement.retire(window, session, *tree.chosen())
        )
    )
    menu.add("retirements", _("Retirements…"), partial(retirement.review, window, session))
    menu.separate()
    menu.add(
        "notices",
        _("Notices by mail or chat…"),
        lambda: NoticesDialog(window, session, notifier).present(760, 400),
    )
