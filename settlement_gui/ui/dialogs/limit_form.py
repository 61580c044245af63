"""One control value's form."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from settlement_gui.domain.alert import Level
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import LOWER_LEVELS, USUAL_LOSS_PERCENT, ControlValue
from settlement_gui.domain.settings import Settings
from settlement_gui.ui.dialogs.form import Form, NumberEdit
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import DayEdit, label, labelled, panel, row
from settlement_gui.workflows.limits import (
    amounts_for,
    caveats,
    checked,
    in_scope,
    scope_text,
    scopes_of,
)

_NAMES = {
    "total": N_("Total"),
    "rate_per_day": N_("Rate a day"),
    "heave_total": N_("Heave total"),
    "heave_rate_per_day": N_("Heave rate a day"),
    "depth_percent": N_("Share of depth (%)"),
    "differential_mm": N_("Differential (mm)"),
    "tilt_mm_per_m": N_("Tilt (mm/m)"),
    "minimum": N_("Minimum"),
    "maximum": N_("Maximum"),
    "loss_percent": N_("Loss of force (%)"),
}
_AS_READ = "minimum", "maximum"  # signed, and in the unit of a reading


def amount_name(settings: Settings, field: str) -> str:
    for red, lower_levels in LOWER_LEVELS.items():
        if field in lower_levels:
            level = list(Level)[lower_levels.index(field)]
            return f"{_(_NAMES[red])}\n{settings.name_of(level)}"
    return _(_NAMES[field])


class LimitForm(Form):
    def __init__(self, parent: QWidget, session: Session, value: ControlValue | None = None) -> None:
        super().__init__(parent, _("Control value"), _("Save"), self._save)
        self._session = session
        self._edited = value
        site = session.live
        selected = site.points.get(session.selected[0]) if session.selected else None
        self._old = old = value or ControlValue(selected.item if selected else Item.GROUND)
        self._item = self.pick(_("Item"), labelled(Item), old.item)
        self._scope = self.pick(_("For"), [], None)
        self._is_dated = QCheckBox(checked=old.start is not None, accessibleName=_("From"))
        self._start = DayEdit(old.start or site.today)
        self._start.setEnabled(self._is_dated.isChecked())
        self._is_dated.toggled.connect(self._start.setEnabled)
        self.add(_("From"), panel(row(self._is_dated, (self._start, 1))))
        self._amounts: dict[str, NumberEdit] = {}
        names = [label(site.settings.name_of(level), "muted") for level in Level]
        self.add("", panel(row(*((name, 1) for name in names))))
        for field, name in _NAMES.items():
            if field in LOWER_LEVELS:
                self._add_levels(field, _(name))
            else:
                self._amounts[field] = self.number(_(name), getattr(old, field), is_signed=field in _AS_READ)
        self._amounts["loss_percent"].setPlaceholderText(f"{USUAL_LOSS_PERCENT:g}")
        self._source = self.text(_("Source"), old.source)
        self._author = self.text(_("Your name"), session.preferences.author)
        self._item.currentIndexChanged.connect(self._suit_item)
        self._suit_item()

    def _add_levels(self, red: str, name: str) -> None:
        """Three amounts on one row. A blank lower level shows the project's share, which then applies."""
        settings = self._session.live.settings
        fields = (*LOWER_LEVELS[red], red)
        for field, level in zip(fields, Level, strict=True):
            self._amounts[field] = NumberEdit(getattr(self._old, field))
            self._amounts[field].setAccessibleName(f"{name}: {settings.name_of(level)}")
        for field, share in zip(
            LOWER_LEVELS[red], (settings.yellow_share, settings.orange_share), strict=True
        ):
            self._amounts[field].setPlaceholderText(f"{share:.0%}" if share else "")
        self.add(name, panel(row(*((self._amounts[field], 1) for field in fields))))
        self.fields |= {self._amounts[field].accessibleName(): self._amounts[field] for field in fields}
        self.fields[name] = self._amounts[red]

    def _suit_item(self) -> None:
        site = self._session.live
        item = self._item.value
        scopes = scopes_of(site, item)
        if item is self._old.item and self._old.scope not in scopes:  # saving must not widen it unasked
            scopes.append(self._old.scope)
        self._scope.offer([(scope_text(site, scope), scope) for scope in scopes], self._old.scope)
        (rows,) = self.findChildren(QFormLayout)
        for field in _NAMES.keys() - LOWER_LEVELS.keys():
            rows.setRowVisible(self._amounts[field], field in amounts_for(item))
        for field in LOWER_LEVELS:
            self._amounts[field].setPlaceholderText(item.limit_unit)
        for field in _AS_READ:
            self._amounts[field].setPlaceholderText(item.unit)

    def _save(self) -> None:
        site = self._session.live
        item = self._item.value
        given: dict[str, Any] = {field: self._amounts[field].value for field in amounts_for(item)}
        author = self._author.text().strip()
        if all(amount is None for amount in given.values()) or not author:
            raise Refusal(_("Give at least one control value, and your name."))
        start = self._start.value if self._is_dated.isChecked() else None
        new = ControlValue(item, start=start, **given, source=self._source.text().strip(), author=author)
        new = checked(in_scope(new, self._scope.value))
        # Giving an undated value a date adds a change from that day. The value before it stays in force until then.
        edited = self._edited
        removed = [edited] if edited and (new.start is None or edited.start is not None) else []
        self._session.edit(Edit(_("Set control values"), [new if edited else site.amended(new)], removed))
        if notes := caveats(site, new):
            self._session.failed.emit(Refusal("\n".join(notes)))
