"""The parties, the logo and each item's instrument, which head every report."""

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.reports import PARTIES, Instrument, Letterhead, instrument_of, letterhead_of
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, button, label, panel, row
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.workflows.issued import letterhead_edit, read_logo

_INSTRUMENT_FIELDS = {
    "model": N_("Instrument model"),
    "serial": N_("Instrument no."),
    "calibrated_until": N_("Calibration valid until"),
    "method": N_("Method"),
}
_LOGO_HEIGHT_PX = 28


def edit_letterhead(parent: QWidget, session: Session) -> None:
    _LetterheadDialog(parent, session).present(820)


class _LetterheadDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Letterhead"), _("Save"), self._save)
        self._session = session
        site = session.live
        held = letterhead_of(site)
        self._parties = {name: self.text(_(role), getattr(held, name)) for name, role in PARTIES.items()}
        self._logo_digest = held.logo
        self._new_logo: bytes | None = None
        self._logo = label()
        choose = button(_("Choose a picture…"), self._choose_logo)
        self.add(_("Logo"), panel(row(self._logo, choose, button(_("No logo"), self._remove_logo), STRETCH)))
        self._show_logo(site.attachment(held.logo) if held.logo else None)
        self._overview = self.passage(_("About the project"), held.overview)
        self._basis = self.passage(_("Basis"), held.basis)
        for passage in (self._overview, self._basis):
            passage.setMaximumHeight(60)
            passage.setPlaceholderText(_("For stage and final reports"))
        items = {point.item for point in site.points.values()}
        self._instruments: dict[Item, dict[str, QLineEdit]] = {item: {} for item in Item if item in items}
        self._add_instruments()

    def _add_instruments(self) -> None:
        grid = QGridLayout()
        for place, heading in enumerate(_INSTRUMENT_FIELDS.values(), 1):
            grid.addWidget(label(_(heading), "muted"), 0, place)
        for line, (item, fields) in enumerate(self._instruments.items(), 1):
            instrument = instrument_of(self._session.live, item)
            grid.addWidget(label(item.label), line, 0)
            for place, (name, heading) in enumerate(_INSTRUMENT_FIELDS.items(), 1):
                fields[name] = QLineEdit(
                    getattr(instrument, name), accessibleName=f"{item.label}, {_(heading)}"
                )
                self.fields[fields[name].accessibleName()] = fields[name]
                grid.addWidget(fields[name], line, place)
        self.put(grid)

    def _show_logo(self, data: bytes | None) -> None:
        picture = QPixmap()
        if data and picture.loadFromData(data):
            picture = picture.scaledToHeight(_LOGO_HEIGHT_PX)
        self._logo.setPixmap(picture)

    def _choose_logo(self) -> None:
        if path := ask_path(self, _("Logo"), "PNG, JPEG (*.png *.jpg *.jpeg *.bmp)"):
            self._session.work("", lambda _progress: read_logo(path), self._take_logo, self.complain)

    def _take_logo(self, data: bytes) -> None:
        self._new_logo = data
        self._show_logo(data)

    def _remove_logo(self) -> None:
        self._logo_digest = ""
        self._new_logo = None
        self._show_logo(None)

    def _save(self) -> None:
        letterhead = Letterhead(
            **{name: field.text().strip() for name, field in self._parties.items()},
            logo=self._logo_digest,
            overview=self._overview.toPlainText().strip(),
            basis=self._basis.toPlainText().strip(),
        )
        instruments = [
            Instrument(item, **{name: field.text().strip() for name, field in fields.items()})
            for item, fields in self._instruments.items()
        ]
        self._session.edit(letterhead_edit(self._session.live, letterhead, instruments, self._new_logo))
