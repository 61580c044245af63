"""The fields under the import preview's sheet, where the user corrects what was understood and answers questions."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import time_text
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, labelled, row
from settlement_gui.workflows.correcting import (
    CHOOSABLE_UNITS,
    ENCODINGS,
    SIZES,
    Choices,
    CorrectionScope,
    Restart,
    clean_name,
    sign_choice,
)
from settlement_gui.workflows.entering import moment_in

_SIGNS = {
    ("down_sign", -1): N_("negative is down"),
    ("down_sign", 1): N_("positive is down"),
    ("inward_sign", 1): N_("positive is into the pit"),
    ("inward_sign", -1): N_("negative is into the pit"),
    ("load_sign", 1): N_("loads are positive"),
    ("load_sign", -1): N_("loads are negative"),
}
_NARROWEST_PICKER = 70


class Corrections(QWidget):
    made = Signal(object, object)  # a Scope, and the fields of Choices that change

    def __init__(self, attempt: Callable[[Callable[[], object]], object]) -> None:
        """`attempt` runs an action, and shows the reason if it is refused."""
        super().__init__()
        self._near_misses: dict[str, str] = {}
        self.scope = Picker(labelled(CorrectionScope))
        self.pit = QLineEdit(placeholderText=_("Pit"))
        self.date = QLineEdit(placeholderText=_("Date"))
        self.item = Picker([(_("Item"), None), *labelled(Item)])
        self.unit = Picker()
        self.sign = Picker()
        self.order = Picker([(_("Date order"), None), (_("day first"), True), (_("month first"), False)])
        self.skips = QCheckBox(_("Leave this sheet out"))
        self.matches = button(_("Use the known points"), lambda: self._answer(same_as=self._near_misses))
        # These appear only while they are asked for, or have an answer.
        self.restart = Picker([(_("Figures from a new zero"), None), *labelled(Restart)])
        self.encoding = Picker([(_("Encoding"), None), *((name, code) for code, name in ENCODINGS.items())])
        self.accept_reason = QLineEdit(placeholderText=_("Why the line is accepted"))

        self.pit.editingFinished.connect(lambda: self._correct(pit=clean_name(self.pit.text()) or None))
        self.date.editingFinished.connect(lambda: attempt(lambda: self._correct(date=self.typed_date())))
        self.item.activated.connect(lambda: self._correct(item=self.item.value))
        self.unit.activated.connect(lambda: self._correct(unit=self.unit.value))
        self.order.activated.connect(lambda: self._correct(day_first=self.order.value))
        self.sign.activated.connect(self._correct_sign)
        self.skips.clicked.connect(
            lambda is_checked: self.made.emit(CorrectionScope.SHEET, {"skip": is_checked})
        )
        self.restart.activated.connect(lambda: self._answer(restart=self.restart.value))
        self.encoding.activated.connect(lambda: self._answer(encoding=self.encoding.value))
        self.accept_reason.editingFinished.connect(
            lambda: self._answer(accept_reason=self.accept_reason.text().strip() or None)
        )

        pickers = self.item, self.unit, self.sign, self.order
        for picker in pickers:
            picker.setMinimumWidth(_NARROWEST_PICKER)
        answers = self.restart, self.encoding, self.accept_reason, self.matches
        head = row(label(_("Correct"), "strong"), self.scope, STRETCH, *answers, self.skips)
        self.setLayout(column(head, row(self.pit, self.date, *pickers, spacing=4), spacing=4))

    def show_choices(
        self, choices: Choices, items: Collection[Item], near_misses: dict[str, str], asked: Collection[str]
    ) -> None:
        """With only the units and signs that the sheet's items can have, or all while its item is open."""
        units = [
            unit for unit in CHOOSABLE_UNITS if not items or any(unit in SIZES[item.unit] for item in items)
        ]
        signs = [(field, sign) for field, sign in _SIGNS if not items or field in map(sign_choice, items)]
        chosen_sign = next(((field, sign) for field, sign in signs if getattr(choices, field) == sign), None)
        self.unit.offer([(_("Unit"), None), *zip(units, units, strict=True)], choices.unit)
        self.sign.offer([(_("Sign"), None), *((_(_SIGNS[sign]), sign) for sign in signs)], chosen_sign)
        self.item.choose(choices.item)
        self.order.choose(choices.day_first)
        self.pit.setText(choices.pit or "")
        self.date.setText(time_text(choices.date) if choices.date else "")
        self.skips.setChecked(bool(choices.skip))
        self.restart.choose(choices.restart)
        self.encoding.choose(choices.encoding)
        self.accept_reason.setText(choices.accept_reason or "")
        for name in ("restart", "encoding", "accept_reason"):
            getattr(self, name).setVisible(name in asked or getattr(choices, name) is not None)
        self._near_misses = near_misses
        self.matches.setVisible(bool(near_misses))

    def typed_date(self) -> datetime | None:
        """Refuses what is not a date."""
        return moment_in(self.date.text()) if self.date.text().strip() else None

    def _correct(self, **changes: Any) -> None:
        self.made.emit(self.scope.value, changes)

    def _answer(self, **changes: Any) -> None:
        """A question about one file is answered for that file alone."""
        self.made.emit(CorrectionScope.FILE, changes)

    def _correct_sign(self) -> None:
        if self.sign.value:
            field, sign = self.sign.value
            self._correct(**{field: sign})
        else:
            self._correct(**{field: None for field, _sign in _SIGNS})
