"""The View menu."""

from collections.abc import Callable, Mapping
from functools import partial

from settlement_gui.domain.language import _
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.as_of import AsOf


def fill(
    menu: Menu,
    page_titles: Mapping[str, str],
    go_to_page: Callable[[str], None],
    as_of: AsOf,
    go_to_search: Callable[[], None],
    go_to_tree: Callable[[], None],
) -> None:
    for number, (name, title) in enumerate(page_titles.items(), 1):
        menu.add(name, title, partial(go_to_page, name), f"Ctrl+{number}")
    menu.separate()
    menu.add("earlier", _("A day earlier"), partial(as_of.step, -1), "Alt+Left", "back")
    menu.add("later", _("A day later"), partial(as_of.step, 1), "Alt+Right", "forward")
    menu.add("now", _("Back to now"), partial(menu.session.replay, None), "Alt+End")
    menu.separate()
    menu.add("search", _("Search points"), go_to_search, "Ctrl+F", "search")
    menu.add("to_tree", _("Go to the site tree"), go_to_tree, "Ctrl+T")
    menu.add("forecast", _("Forecast now"), menu.session.reassess, "F5")
