"""Control values: the first asking after an import, and the full list."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import AMOUNTS, ControlValue
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.ui.dialogs.form import Form, NumberEdit
from settlement_gui.ui.dialogs.limit_form import LimitForm, amount_name
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import button, label
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows.limits import Preset, checked, items_without_limits, presets, scope_text

_MAIN_AMOUNTS = "total", "rate_per_day"
_RANGE_WORDS = {
    "total": "{}",
    "depth_percent": N_("or {}% of depth"),
    "rate_per_day": N_("{} a day"),
    "heave_total": N_("heave {}"),
    "tilt_mm_per_m": N_("{} mm/m between points"),
    "capacity_percent": N_("{}% of each strut level's design capacity"),
    "design_percent": N_("{}% of the design value"),
    "prestress_percent": N_("at least {}% of the prestress"),
}


def _ranges_text(preset: Preset) -> str:
    spans = {
        name: f"{low:g}" if low == high else f"{low:g}–{high:g}"
        for name, (low, high) in preset.ranges.items()
    }
    ranges = ", ".join(_(_RANGE_WORDS[name]).format(span) for name, span in spans.items())
    return f"{ranges}  ({preset.source})"


class SuggestedLimits(Form):
    """The standards' values for each item, filled in for the engineer to check and confirm."""

    def __init__(self, parent: QWidget, session: Session, items: Sequence[Item]) -> None:
        super().__init__(parent, _("Control values"), _("Confirm"), self._save)
        self._session = session
        self.explain(
            _(
                "Alerts need control values, which the pit's designer sets. These suggestions are the strict ends of the standard's ranges: check them against the design, and clear any that you do not want."
            ),
            "",
        )
        grades = [pit.grade for pit in session.live.pits.values() if pit.grade]
        self.grade = self.pick(
            _("Safety grade"), [(str(grade), grade) for grade in (1, 2, 3)], min(grades, default=1)
        )
        grid = QGridLayout(horizontalSpacing=10, verticalSpacing=4)
        grid.setColumnStretch(3, 1)
        for column, text in enumerate((_("Item"), _("Total"), _("Rate a day"), _("Range in the standard"))):
            grid.addWidget(label(text, "muted"), 0, column)
        self.rows = {
            item: (NumberEdit(None), NumberEdit(None), label("", "muted", wraps=True)) for item in items
        }
        for place, (item, widgets) in enumerate(self.rows.items(), 1):
            for column, widget in enumerate((label(f"{item.label} ({item.limit_unit})"), *widgets)):
                grid.addWidget(widget, place, column)
            for edit, name in zip(widgets[:2], (_("Total"), _("Rate a day")), strict=True):
                edit.setFixedWidth(80)
                edit.setAccessibleName(f"{item.label}: {name}")
        self.put(grid)
        self.grade.currentIndexChanged.connect(self._suggest)
        self._suggest()

    def _suggest(self) -> None:
        self._presets = presets(self.grade.value)
        for item, (total, rate, about) in self.rows.items():
            preset = self._presets.get(item)
            ranges = preset.ranges if preset else {}
            for edit, name in zip((total, rate), _MAIN_AMOUNTS, strict=True):
                edit.setText(f"{ranges[name][0]:g}" if name in ranges else "")
            about.setText(_ranges_text(preset) if preset else "")

    def _values_of(self, item: Item) -> list[ControlValue]:
        """The whole suggestion, if its figures were left as they were; otherwise only what was typed."""
        total, rate, _about = self.rows[item]
        typed = total.value, rate.value
        if preset := self._presets.get(item):
            offered = tuple(
                preset.ranges[name][0] if name in preset.ranges else None for name in _MAIN_AMOUNTS
            )
            if typed == offered:
                return list(preset.suggestions(self._session.live))
        if typed == (None, None):
            return []
        return [checked(ControlValue(item, total=total.value, rate_per_day=rate.value))]

    def _save(self) -> None:
        site = self._session.live
        author = self._session.preferences.author
        values = [
            site.amended(replace(value, author=author))
            for item in self.rows
            for value in self._values_of(item)
        ]
        self._session.edit(Edit(_("Set control values"), values))


def ask_for_missing(parent: QWidget, session: Session) -> None:
    if items := items_without_limits(session.live):
        SuggestedLimits(parent, session, items).present(760)


def _table(site: Snapshot, title: str, values: Sequence[ControlValue]) -> Table:
    used = {name for value in values for name in AMOUNTS if getattr(value, name) is not None}
    shown = [name for name in AMOUNTS if name in used or name in _MAIN_AMOUNTS]
    rows: list[list[Value]] = [
        [
            f"{value.item.label} ({value.item.limit_unit})",
            scope_text(site, value.scope),
            value.start or _("The start"),
            *(getattr(value, name) for name in shown),
            value.source,
            value.author,
        ]
        for value in values
    ]
    amounts = [amount_name(site.settings, name) for name in shown]
    return Table(title, [_("Item"), _("For"), _("From"), *amounts, _("Source"), _("By")], rows)


class LimitsDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Control values"))
        self._session = session
        self._values: list[ControlValue] = []
        self.explain(
            _(
                "A point's own value comes first, then its structure's or strut level's, its pit's and the site's. To change a limit from a stage on, add a value with a date."
            )
        )
        self.view = TableView(session)
        self.view.row_opened.connect(self._edit)
        self.put(self.view, 1)
        for text, action in (
            (_("Add…"), lambda: LimitForm(self, session).present()),
            (_("Edit…"), self._edit_chosen),
            (_("Withdraw"), self._withdraw),
            (_("Suggestions…"), self._suggest),
            (_("History…"), self._ask_history),
        ):
            self.buttons.addButton(button(text, action), QDialogButtonBox.ButtonRole.ResetRole)
        session.changed.connect(self._refresh)
        self._refresh()

    def _edit(self, place: int) -> None:
        LimitForm(self, self._session, self._values[place]).present()

    def _edit_chosen(self) -> None:
        for place in self.view.chosen_rows[:1]:
            self._edit(place)

    def _withdraw(self) -> None:
        chosen = [self._values[place] for place in self.view.chosen_rows]
        self._session.edit(Edit(_("Withdraw control values"), remove=chosen))

    def _suggest(self) -> None:
        site = self._session.live
        all_items = list(dict.fromkeys(point.item for point in site.points.values()))
        SuggestedLimits(self, self._session, items_without_limits(site) or all_items).present(760)

    def _refresh(self) -> None:
        site = self._session.live
        self._values = sorted(
            site.control_values,
            key=lambda value: (value.item.rank, value.scope.narrowness, str(value.start or "")),
        )
        self.view.show_table(_table(site, _("Control values"), self._values))

    def _ask_history(self) -> None:
        self._session.use_project(lambda project: project.control_value_history(), self._show_history)

    def _show_history(self, history: list[tuple[datetime, ControlValue, bool]]) -> None:
        table = _table(
            self._session.live, _("History of control values"), [value for _at, value, _gone in history]
        )
        rows = [
            [at, _("Withdrawn") if is_gone else _("Set"), *cells]
            for (at, _value, is_gone), cells in zip(history, table.rows, strict=True)
        ]
        dated = Table(table.title, [_("Time"), _("Event"), *table.headings], rows[::-1])
        show_table(self.parentWidget() or self, self._session, dated)
