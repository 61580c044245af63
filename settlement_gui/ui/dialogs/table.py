"""A dialog around one table, perhaps with something to do to the selected rows."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import button
from settlement_gui.ui.widgets.grids import TableView


def show_table(
    parent: QWidget,
    session: Session,
    table: Table,
    note: str = "",
    action: str = "",
    act: Callable[[list[int]], object] = lambda rows: None,
    width: int = 620,
) -> None:
    def submit() -> None:
        if not view.chosen_rows:
            raise Refusal(_("Select a row first."))
        act(view.chosen_rows)

    form = Form(parent, table.title, action, submit)
    view = TableView(session)
    if note:
        form.explain(note)
    form.put(view, 1)
    form.fields["table"] = view
    form.buttons.addButton(button(_("Export to Excel…"), view.export), QDialogButtonBox.ButtonRole.ResetRole)
    view.show_table(table)
    form.present(max(110 * len(table.headings), width), min(220 + 26 * len(table.rows), 520))
