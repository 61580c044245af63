"""One pit's works log and plan as a grid, with a row for every day."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.table import Table
from settlement_gui.domain.works import (
    EXCAVATION_FIELDS,
    STAGE_FIELDS,
    LogEntry,
    Stage,
    Weather,
    carried_forward,
)
from settlement_gui.importing.native.site_workbook import log_value
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.ui import theme
from settlement_gui.ui.widgets.basics import Picker
from settlement_gui.ui.widgets.grids import (
    ACROSS,
    ALIGNMENT,
    BACKGROUND,
    DISPLAY,
    EDIT,
    EDITABLE,
    FOREGROUND,
    LEFT,
    READ_ONLY,
    RIGHT,
    GridModel,
    Index,
    TypingDelegate,
)
from settlement_gui.workflows.entering import moment_in

COLUMNS = {
    **EXCAVATION_FIELDS,
    **STAGE_FIELDS,
    "weather": N_("Weather"),
    "planned": N_("Built or planned"),
    "note": N_("Work stage"),
}
_FIELDS = list(COLUMNS)
_OPTIONS: dict[str, Sequence[object]] = {
    **dict.fromkeys(STAGE_FIELDS, (None, *Stage)),
    "weather": (None, *Weather),
    "planned": (False, True),
}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return _("Planned") if value else _("As built")
    if isinstance(value, Choice):
        return value.label
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value)


class WorksModel(GridModel):
    """A value that only carries on from an earlier day is shown faintly."""

    entered = Signal(object)  # a list of (day, field, value)
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.first = date.min
        self.last_built = date.min
        self.is_editable = False
        self._given: dict[date, LogEntry] = {}
        self._in_force: list[LogEntry | None] = []

    def show_log(
        self, log: Sequence[LogEntry], first: date, last: date, last_built: date, is_editable: bool
    ) -> None:
        self.first = first
        self.last_built = last_built
        self.is_editable = is_editable
        self._given = {entry.day: entry for entry in log}
        filled = {entry.day: entry for entry in carried_forward(log)}
        self._in_force = [None]
        for row in range((last - first).days + 1):
            self._in_force.append(filled.get(self.day(row), self._in_force[-1]))
        self.reshape(len(self._in_force) - 1, len(_FIELDS))

    def day(self, row: int) -> date:
        return self.first + timedelta(row)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        row = index.row()
        field = _FIELDS[index.column()]
        if role == ALIGNMENT:
            return RIGHT if field in EXCAVATION_FIELDS else LEFT
        if role == BACKGROUND:
            return QColor(theme.colours().window) if self.day(row) > self.last_built else None
        if role not in (DISPLAY, EDIT, FOREGROUND):
            return None
        given = getattr(self._given.get(self.day(row)), field, None)
        does_carry = field in EXCAVATION_FIELDS or field in STAGE_FIELDS
        held = getattr(self._in_force[row + 1], field, None) if does_carry else given
        if role == FOREGROUND:
            is_news = held is Stage.ONGOING or (
                held is not Stage.NOT_STARTED and held != getattr(self._in_force[row], field, None)
            )
            return QColor(theme.colours().faint) if does_carry and not is_news else None
        if role == EDIT:
            return _text(given)
        return "–" if held is Stage.NOT_STARTED else _text(held)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role != DISPLAY:
            return None
        return (
            _(COLUMNS[_FIELDS[section]]).replace(" ", "\n", 1)
            if orientation is ACROSS
            else str(self.day(section))
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE if self.is_editable else READ_ONLY

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Pasted rows that start with a date go to that day."""
        try:
            if all(len(line) > 1 and stamp_of(line[0]) for line in block):
                days = [moment_in(line[0]).date() for line in block]
                block = [line[1:] for line in block]
            else:
                days = [self.day(top + row) for row in range(len(block))]
            if left + max(map(len, block)) > len(_FIELDS):
                raise Refusal(_("The pasted cells do not fit here, so none was entered."))
            cells = [
                (day, field, text)
                for day, line in zip(days, block, strict=True)
                for field, text in zip(_FIELDS[left:], line, strict=False)
            ]
            values = [
                (day, field, log_value(field, text))
                for day, field, text in cells
                if field != "planned" or text.strip()
            ]
        except Refusal as refusal:
            self.refused.emit(refusal)
        else:
            if self.is_editable:
                self.entered.emit(values)

    def as_table(self) -> Callable[[], Table]:
        rows = [
            [
                day,
                *(
                    value if isinstance(value := getattr(entry, field), float) else _text(value)
                    for field in _FIELDS
                ),
            ]
            for day, entry in self._given.items()
        ]
        return lambda: Table(_("Works"), [_("Date"), *map(_, COLUMNS.values())], rows)


class WorksDelegate(TypingDelegate):
    """Stages, weather and "planned" are picked from a list."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field = _FIELDS[index.column()]
        options = _OPTIONS.get(field, ())
        if not options:
            return super().createEditor(parent, option, index)
        editor = Picker([(_text(option), _text(option)) for option in options], index.data(EDIT))
        editor.setParent(parent)
        editor.activated.connect(lambda: self.commitData.emit(editor))
        editor.activated.connect(
            lambda: self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
        )
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Picker):
            model.setData(index, editor.value)
        else:
            super().setModelData(editor, model, index)
