"""The Edit menu."""

from collections.abc import Callable
from functools import partial

from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.settings import edit_preferences, edit_settings
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.basics import plain_caption


def fill(menu: Menu, restyle: Callable[[], None]) -> None:
    session = menu.session
    undo = menu.add("undo", _("Undo"), session.undo, "Ctrl+Z", "undo")
    redo = menu.add("redo", _("Redo"), session.redo, "Ctrl+Y; Ctrl+Shift+Z", "redo")
    menu.separate()
    menu.add("settings", _("Project settings…"), partial(edit_settings, menu.window, session))
    prefer = partial(edit_preferences, menu.window, session.preferences, restyle)
    menu.add("preferences", _("Preferences…"), prefer, "Ctrl+,", always=True)

    def refresh() -> None:
        for action, text, steps in (
            (undo, _("Undo"), session.undo_steps),
            (redo, _("Redo"), session.redo_steps),
        ):
            action.setEnabled(bool(steps))
            if steps:
                text = _("{label}: {text}").format(label=text, text=plain_caption(steps[-1].label))
            action.setText(text)

    menu.keep_current(refresh)
