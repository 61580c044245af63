"""The fields under the import preview's sheet, where the user corrects what was understood."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from settlement_gui.domain.items import REPORT_UNITS, Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import time_text
from settlement_gui.importing.findings import Choices
from settlement_gui.importing.signs import sign_choice
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.units import SIZES
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, row
from settlement_gui.workflows.correcting import Scope
from settlement_gui.workflows.entering import moment_in

_SIGNS = {
    ("down_sign", -1): N_("negative is down"),
    ("down_sign", 1): N_("positive is down"),
    ("inward_sign", 1): N_("positive is into the pit"),
    ("inward_sign", -1): N_("negative is into the pit"),
    ("load_sign", 1): N_("loads are positive"),
    ("load_sign", -1): N_("loads are negative"),
}


class Corrections(QWidget):
    made = Signal(object, object)  # a Scope, and the fields of Choices that change

    def __init__(self, attempt: Callable[[Callable[[], object]], object]) -> None:
        """`attempt` runs an action, and shows the reason if it is refused."""
        super().__init__()
        self.scope = Picker(labelled(Scope))
        self.pit, self.date = QLineEdit(placeholderText=_("Pit")), QLineEdit(placeholderText=_("Date"))
        self.item, self.unit, self.sign = Picker([(_("Item"), None), *labelled(Item)]), Picker(), Picker()
        self.order = Picker([(_("Date order"), None), (_("day first"), True), (_("month first"), False)])
        self.skips = QCheckBox(_("Leave this sheet out"))
        self._near_misses: dict[str, str] = {}
        self.matches = button(
            _("Use the known points"), lambda: self.made.emit(Scope.FILE, {"same_as": self._near_misses})
        )
        self.pit.editingFinished.connect(lambda: self._correct(pit=clean_name(self.pit.text()) or None))
        self.date.editingFinished.connect(lambda: attempt(lambda: self._correct(date=self.typed_date())))
        self.item.activated.connect(lambda: self._correct(item=self.item.value))
        self.unit.activated.connect(lambda: self._correct(unit=self.unit.value))
        self.order.activated.connect(lambda: self._correct(day_first=self.order.value))
        self.sign.activated.connect(self._correct_sign)
        self.skips.clicked.connect(lambda is_checked: self.made.emit(Scope.SHEET, {"skip": is_checked}))
        pickers = self.item, self.unit, self.sign, self.order
        for picker in pickers:
            picker.setMinimumWidth(70)
        head = row(label(_("Correct"), "strong"), self.scope, STRETCH, self.matches, self.skips)
        self.setLayout(column(head, row(self.pit, self.date, *pickers, spacing=4), spacing=4))

    def show_choices(self, choices: Choices, items: Collection[Item], near_misses: dict[str, str]) -> None:
        """With only the units and signs that the sheet's items can have, or all while its item is open."""
        units = [
            unit for unit in REPORT_UNITS if not items or any(unit in SIZES[item.unit] for item in items)
        ]
        signs = [each for each in _SIGNS if not items or each[0] in map(sign_choice, items)]
        sign = next((each for each in signs if getattr(choices, each[0]) == each[1]), None)
        self.unit.offer([(_("Unit"), None), *zip(units, units, strict=True)], choices.unit)
        self.sign.offer([(_("Sign"), None), *((_(_SIGNS[each]), each) for each in signs)], sign)
        self.item.choose(choices.item)
        self.order.choose(choices.day_first)
        self.pit.setText(choices.pit or "")
        self.date.setText(time_text(choices.date) if choices.date else "")
        self.skips.setChecked(bool(choices.skip))
        self._near_misses = near_misses
        self.matches.setVisible(bool(near_misses))

    def _correct(self, **changes: Any) -> None:
        self.made.emit(self.scope.value, changes)

    def typed_date(self) -> datetime | None:
        """Refuses what is not a date."""
        return moment_in(self.date.text()) if self.date.text().strip() else None

    def _correct_sign(self) -> None:
        self._correct(
            **dict([self.sign.value]) if self.sign.value else {field: None for field, _sign in _SIGNS}
        )
