"""The Site menu: pits and points."""

from functools import partial

from settlement_gui.domain.language import _, listed
from settlement_gui.ui.dialogs import site as site_dialogs
from settlement_gui.ui.dialogs.form import confirm
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.site_tree import SiteTree
from settlement_gui.workflows.editing import removed


def fill(menu: Menu, tree: SiteTree) -> None:
    actions = [
        menu.add("add_pit", _("Add a pit…"), partial(site_dialogs.edit_pit, menu.window, menu.session)),
        menu.add("add_point", _("Add a point…"), partial(_add_point, menu, tree)),
        menu.add("edit", _("Edit the selection…"), partial(_edit_selection, menu, tree), "Ctrl+E", "edit"),
        menu.add("remove", _("Remove the selection…"), partial(_remove_selection, menu, tree)),
    ]
    tree.addActions(actions)


def _add_point(menu: Menu, tree: SiteTree) -> None:
    pits, points = tree.chosen()
    pit_ids = [pit.id for pit in pits] + [point.pit_id for point in points]
    site_dialogs.edit_point(menu.window, menu.session, pit_id=next(iter(pit_ids), None))


def _edit_selection(menu: Menu, tree: SiteTree) -> None:
    pits, points = tree.chosen()
    if pits:
        site_dialogs.edit_pit(menu.window, menu.session, pits[0])
    elif len(points) == 1:
        site_dialogs.edit_point(menu.window, menu.session, points[0])
    elif points:
        site_dialogs.edit_points(menu.window, menu.session, points)


def _remove_selection(menu: Menu, tree: SiteTree) -> None:
    pits, points = tree.chosen()
    names = [pit.name for pit in pits] + [point.name for point in points]
    if not names:
        return
    text = _("Remove {names}, with all their readings? You can undo this.").format(names=listed(names, 8))

    def remove() -> None:
        menu.session.edit(removed(menu.session.live, pits, points))

    confirm(menu.window, _("Remove pits and points"), text, _("Remove"), remove)
