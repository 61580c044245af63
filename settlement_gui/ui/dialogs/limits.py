"""Control values: the first asking after an import, the full list, and one value's form."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import AMOUNTS, ControlValue
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.ui.dialogs.form import Form, NumberEdit
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import DayEdit, button, label, labelled, panel, row
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows.limits import items_without_limits, overridden_note, presets

_NAMES = dict(
    zip(
        AMOUNTS,
        (
            N_("Total"),
            N_("Rate a day"),
            N_("Heave total"),
            N_("Heave rate a day"),
            N_("Share of depth (%)"),
            N_("Differential (mm)"),
            N_("Tilt (mm/m)"),
        ),
        strict=True,
    )
)


def _positive(edit: NumberEdit) -> float | None:
    if edit.value == 0:
        raise Refusal(_("A control value must be above zero."))
    return edit.value


class SuggestedLimits(Form):
    """The standard's values for each item, filled in for the engineer to check and confirm."""

    def __init__(self, parent: QWidget, session: Session, items: Sequence[Item]) -> None:
        super().__init__(parent, _("Control values"), _("Confirm"), self._save)
        self._session, site = session, session.live
        self.explain(
            _(
                "Alerts need control values, which the pit's designer sets. These suggestions are the strict ends of the standard's ranges: check them against the design, and clear any that you do not want."
            ),
            "",
        )
        grades = [pit.grade for pit in site.pits.values() if pit.grade]
        self.grade = self.pick(
            _("Safety grade"), [(str(each), each) for each in (1, 2, 3)], min(grades, default=1)
        )
        grid = QGridLayout(horizontalSpacing=10, verticalSpacing=4)
        for column, text in enumerate((_("Item"), _("Total"), _("Rate a day"), _("Range in the standard"))):
            grid.addWidget(label(text, "muted"), 0, column)
        self.rows = {item: (NumberEdit(None), NumberEdit(None), label("", "muted")) for item in items}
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
            ranges = self._presets[item].ranges if item in self._presets else {}
            for edit, name in ((total, "total"), (rate, "rate_per_day")):
                edit.setText(f"{ranges[name][0]:g}" if name in ranges else "")
            spans = {
                name: f"{low:g}" if low == high else f"{low:g}–{high:g}"
                for name, (low, high) in ranges.items()
            }
            words = {
                "total": "{}",
                "depth_percent": _("or {}% of depth"),
                "rate_per_day": _("{} a day"),
                "capacity_percent": _("{}% of each strut level's design value"),
            }
            about.setText(
                ", ".join(words[name].format(span) for name, span in spans.items())
                + (f"  ({self._presets[item].source})" if ranges else "")
            )

    def _save(self) -> None:
        site, values = self._session.live, list[ControlValue]()
        for item, (total, rate, _about) in self.rows.items():
            given = ControlValue(item, total=_positive(total), rate_per_day=_positive(rate))
            suggested = list(self._presets[item].suggestions(site)) if item in self._presets else []
            is_as_suggested = all(
                (each.total, each.rate_per_day) == (given.total, given.rate_per_day)
                or (each.point_id and not given.total)
                for each in suggested
            )
            values += (
                suggested
                if suggested and is_as_suggested
                else [given]
                if given.total or given.rate_per_day
                else []
            )
        self._session.edit(
            Edit(
                _("Set control values"),
                [replace(each, author=self._session.preferences.author) for each in values],
            )
        )


def ask_for_missing(parent: QWidget, session: Session) -> None:
    if items := items_without_limits(session.live):
        SuggestedLimits(parent, session, items).present(700)


def _table(site: Snapshot, title: str, values: Sequence[ControlValue]) -> Table:
    shown = [name for name in AMOUNTS if name in AMOUNTS[:2] or any(getattr(each, name) for each in values)]
    rows: list[list[Value]] = []
    for each in values:
        point, pit = site.points.get(each.point_id or 0), site.pits.get(each.pit_id or 0)
        scope = (
            f"{point.name} · {site.pits[point.pit_id].name}"
            if point
            else pit.name
            if pit
            else "?"
            if each.point_id or each.pit_id
            else _("Whole site")
        )
        rows.append(
            [
                f"{each.item.label} ({each.item.limit_unit})",
                scope,
                each.start or _("The start"),
                *(getattr(each, name) for name in shown),
                each.source,
                each.author,
            ]
        )
    return Table(
        title,
        [_("Item"), _("For"), _("From"), *(_(_NAMES[name]) for name in shown), _("Source"), _("By")],
        rows,
    )


class LimitsDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Control values"))
        self._session, self.view = session, TableView(session)
        self._values: list[ControlValue] = []
        self.explain(
            _(
                "A point's own value comes before its pit's, and that before the site's. To change a limit from a stage on, add a value with a date."
            )
        )
        self.put(self.view, 1)
        self.view.row_opened.connect(lambda place: edit_limit(self, session, self._values[place]))
        for text, action in (
            (_("Add…"), lambda: edit_limit(self, session)),
            (
                _("Edit…"),
                self._edit_chosen,
            ),
            (
                _("Withdraw"),
                lambda: session.edit(
                    Edit(
                        _("Withdraw control values"),
                        remove=[self._values[place] for place in self.view.chosen_rows],
                    )
                ),
            ),
            (
                _("Suggestions…"),
                lambda: SuggestedLimits(
                    self,
                    session,
                    items_without_limits(session.live)
                    or list(dict.fromkeys(p.item for p in session.live.points.values())),
                ).present(700),
            ),
            (
                _("History…"),
                lambda: session.use_project(
                    lambda project: project.control_value_history(), self._show_history
                ),
            ),
        ):
            self.buttons.addButton(button(text, action), QDialogButtonBox.ButtonRole.ResetRole)
        session.changed.connect(self._refresh)
        self._refresh()

    def _edit_chosen(self) -> None:
        for place in self.view.chosen_rows[:1]:
            edit_limit(self, self._session, self._values[place])

    def _refresh(self) -> None:
        site = self._session.live
        self._values = sorted(
            site.control_values,
            key=lambda each: (
                each.item.rank,
                bool(each.point_id),
                bool(each.pit_id),
                str(each.start or ""),
            ),
        )
        self.view.show_table(_table(site, _("Control values"), self._values))

    def _show_history(self, history: list[tuple[datetime, ControlValue, bool]]) -> None:
        table = _table(
            self._session.live, _("History of control values"), [value for _at, value, _gone in history]
        )
        rows = [
            [at, _("Withdrawn") if is_gone else _("Set"), *cells]
            for (at, _value, is_gone), cells in zip(history, table.rows, strict=True)
        ]
        show_table(
            self.parentWidget() or self,
            self._session,
            Table(table.title, [_("Time"), _("Event"), *table.headings], rows[::-1]),
        )


def edit_limit(parent: QWidget, session: Session, value: ControlValue | None = None) -> None:
    site = session.live
    old = value or ControlValue(site.points[session.selected[0]].item if session.selected else Item.GROUND)

    def offer_scopes() -> None:
        points = [
            (f"{each.name} · {site.pits[each.pit_id].name}", (None, each.id))
            for each in site.points.values()
            if each.item is item.value
        ]
        scope.offer(
            [
                (_("Whole site"), (None, None)),
                *((pit.name, (pit.id, None)) for pit in site.pits.values()),
                *points,
            ],
            (old.pit_id, old.point_id),
        )
        for name in AMOUNTS[2:]:
            amounts[name].setEnabled(
                item.value.unit == "mm"
                if name == "depth_percent"
                else item.value.is_vertical
                if "heave" in name
                else item.value.is_settlement
            )

    def submit() -> None:
        given: dict[str, Any] = {name: _positive(edit) for name, edit in amounts.items() if edit.isEnabled()}
        if not any(given.values()) or not author.text().strip():
            raise Refusal(_("Give at least one control value, and your name."))
        day = start.value if is_dated.isChecked() else None
        pit_id, point_id = scope.value
        new = ControlValue(
            item.value,
            pit_id,
            point_id,
            day,
            **given,
            source=source.text().strip(),
            author=author.text().strip(),
        )
        # Giving an undated value a date adds a change from that day. The value before it stays in force until then.
        is_moved = value and (new.start is None or value.start is not None)
        session.edit(Edit(_("Set control values"), [new], [value] if value and is_moved else []))
        if note := overridden_note(site, new):
            session.failed.emit(Refusal(note))

    form = Form(parent, _("Control value"), _("Save"), submit)
    item, scope = form.pick(_("Item"), labelled(Item), old.item), form.pick(_("For"), [], None)
    is_dated, start = (
        QCheckBox(checked=old.start is not None, accessibleName=_("From")),
        DayEdit(old.start or site.today),
    )
    start.setEnabled(is_dated.isChecked())
    is_dated.toggled.connect(start.setEnabled)
    form.add(_("From"), panel(row(is_dated, (start, 1))))
    amounts = {name: form.number(_(text), getattr(old, name)) for name, text in _NAMES.items()}
    source, author = form.text(_("Source"), old.source), form.text(_("Your name"), session.preferences.author)
    item.currentIndexChanged.connect(offer_scopes)
    offer_scopes()
    form.present()
