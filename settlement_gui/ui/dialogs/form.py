"""The base of the small dialogs: labelled fields, and a refusal shown in place."""

from collections.abc import Callable, Iterable
from datetime import date, time
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTime
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QTimeEdit,
    QWidget,
)

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.widgets.basics import DayEdit, Picker, Scroller, column, label
from settlement_gui.workflows.entering import number_in

Field = TypeVar("Field", bound=QWidget)
_MARGIN_PX = 14
_GAP_PX = 10
_SCROLL_BAR_PX = 16
_LEAST_WIDTH_PX = 440


class NumberEdit(QLineEdit):
    """Blank means "not given", which a spin box cannot say."""

    def __init__(self, value: float | None, is_signed: bool = False) -> None:
        super().__init__("" if value is None else f"{value:.12g}")
        self._is_signed = is_signed

    @property
    def value(self) -> float | None:
        number = number_in(self.text()) if self.text().strip() else None
        if number is not None and number < 0 and not self._is_signed:
            raise Refusal(_("{text} cannot be negative.").format(text=self.text()))
        return number


class Form(QDialog):
    """Show it with `present()`. It closes once `submit` returns, and stays if that raises a Refusal."""

    def __init__(
        self, parent: QWidget, title: str, action: str = "", submit: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window: QWidget = getattr(parent.window(), "_window", parent.window())
        self.submit = submit
        self.fields = dict[str, Any]()
        self.problem = label("", "error", wraps=True)
        self.problem.hide()
        # A button made default with no dialog above it does not stay so.
        self.buttons = QDialogButtonBox(self)
        self.cancel = self.buttons.addButton(
            _("Cancel") if action else _("Close"), QDialogButtonBox.ButtonRole.RejectRole
        )
        self.cancel.setAutoDefault(False)
        if action:
            self.action = self.buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
            self.action.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.body = column()
        self.setLayout(
            column((Scroller(self.body), 1), self.problem, self.buttons, margin=_MARGIN_PX, spacing=_GAP_PX)
        )
        self._rows: QFormLayout | None = None

    def present(self, width: int = 0, height: int = 0) -> None:
        """As large as it needs or is asked to be, but never larger than the window."""
        room = self._window.size()
        width = max(width, self.body.minimumSize().width() + 2 * _MARGIN_PX + _SCROLL_BAR_PX, _LEAST_WIDTH_PX)
        height = height or self._height_for(width)
        self.resize(min(width, room.width() - _GAP_PX), min(height, room.height() - _GAP_PX))
        if self.fields and not self.focusWidget():
            next(iter(self.fields.values())).setFocus()
        self.open()

    def _height_for(self, width: int) -> int:
        if self.body.hasHeightForWidth():
            body_px = self.body.totalHeightForWidth(width - 2 * _MARGIN_PX)
        else:
            body_px = self.body.sizeHint().height()
        return body_px + self.buttons.sizeHint().height() + 2 * (_MARGIN_PX + _GAP_PX)

    def accept(self) -> None:
        if self.attempt(self.submit):
            super().accept()

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except Refusal as refusal:
            self.complain(refusal)
            return False
        self.problem.hide()
        return True

    def complain(self, error: Exception) -> None:
        self.problem.setText(str(error))
        if self.problem.isHidden():
            problem_px = self.problem.heightForWidth(self.width() - 2 * _MARGIN_PX)
            self.resize(self.width(), self.height() + problem_px + _GAP_PX)
        self.problem.show()

    def put(self, part: QWidget | QLayout, stretch: int = 0) -> None:
        """Across the whole width."""
        self._rows = None
        if isinstance(part, QLayout):
            self.body.addLayout(part, stretch)
        else:
            self.body.addWidget(part, stretch)

    def explain(self, text: str, style: str = "muted") -> None:
        self.put(label(text, style, wraps=True))

    def add(self, name: str, field: Field) -> Field:
        if self._rows is None:
            self._rows = QFormLayout(
                fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow, verticalSpacing=6
            )
            self.body.addLayout(self._rows)
        caption = label(name)
        caption.setMinimumHeight(
            self.cancel.sizeHint().height()
        )  # a field's own, so that their texts line up
        self._rows.addRow(caption, field)
        field.setAccessibleName(name)
        self.fields[name] = field
        return field

    def text(self, name: str, value: str = "") -> QLineEdit:
        return self.add(name, QLineEdit(value))

    def passage(self, name: str, value: str = "") -> QPlainTextEdit:
        return self.add(name, QPlainTextEdit(value, tabChangesFocus=True, maximumHeight=110))

    def number(self, name: str, value: float | None, is_signed: bool = False) -> NumberEdit:
        return self.add(name, NumberEdit(value, is_signed))

    def pick(self, name: str, options: Iterable[tuple[str, Any]], chosen: Any) -> Picker:
        picker = self.add(name, Picker(options, chosen))
        picker.setMaximumWidth(2000)
        return picker

    def day(self, name: str, value: date) -> DayEdit:
        return self.add(name, DayEdit(value))

    def clock(self, name: str, value: time) -> QTimeEdit:
        return self.add(name, QTimeEdit(QTime(value.hour, value.minute), displayFormat="HH:mm"))


def confirm(
    parent: QWidget,
    title: str,
    text: str,
    action: str,
    yes: Callable[[], object],
    no: Callable[[], object] = lambda: None,
) -> None:
    """Enter does not say yes, lest a run of typed entries carry on through the question."""
    form = Form(parent, title, action, yes)
    form.explain(text, "")
    form.action.setDefault(False)
    form.action.setAutoDefault(False)
    form.rejected.connect(no)
    form.present()
    form.action.setDefault(False)
    form.cancel.setFocus()
