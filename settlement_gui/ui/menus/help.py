"""The Help menu."""

from functools import partial

from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.guide import show_guide
from settlement_gui.ui.menus.bar import Menu


def fill(menu: Menu) -> None:
    menu.add("guide", _("User guide"), partial(show_guide, menu.window), "F1", always=True)
    menu.add("about", _("About"), partial(_about, menu), always=True)


def _about(menu: Menu) -> None:
    from importlib.metadata import version  # slow to import

    form = Form(menu.window, _("About"))
    form.explain(f"{_('Settlement')} {version('settlement-gui')}", "heading")
    form.explain(_("Watches and forecasts the ground around deep excavations."), "")
    form.explain(_("It uses the network only to send the alarm notices that you set up on this computer."))
    form.explain(
        _("Preferences and the error log are in {path}").format(path=menu.session.preferences.folder)
    )
    form.present()
