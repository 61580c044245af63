"""The project's settings, and this computer's preferences."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QPushButton, QSpinBox, QWidget

from settlement_gui.domain.alert import Level
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import LONGEST_HORIZON_DAYS
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import LANGUAGES, _
from settlement_gui.domain.settings import Setting
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.preferences import Preferences
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import panel, row


class _ColourButton(QPushButton):
    def __init__(self, text: str, colour: str) -> None:
        super().__init__(text, autoDefault=False)
        self._take(QColor(colour))
        self.clicked.connect(lambda: self._take(QColorDialog.getColor(self.colour, self)))

    def _take(self, colour: QColor) -> None:
        if colour.isValid():
            self.colour, swatch = colour, QPixmap(14, 14)
            swatch.fill(colour)
            self.setIcon(QIcon(swatch))


def edit_settings(parent: QWidget, session: Session) -> None:
    old = session.live.settings

    def submit() -> None:
        shares = [None if edit.value is None else edit.value / 100 for edit in (yellow, orange)]
        given = [0, *(share for share in shares if share is not None), 1]
        if given != sorted(set(given)):
            raise Refusal(_("Yellow must start before orange, and both between 0 and 100%."))
        new = {
            "title": title.text().strip(),
            "settlement_positive": sign.value,
            "horizon_days": horizon.value(),
            "yellow_share": shares[0],
            "orange_share": shares[1],
            "level_colours": tuple(each.colour.name() for each in colours),
        }
        session.edit(
            Edit(
                _("Project settings"),
                [Setting(name, value) for name, value in new.items() if value != getattr(old, name)],
            )
        )

    form = Form(parent, _("Project settings"), _("Save"), submit)
    title = form.text(_("Project name"), old.title)
    sign = form.pick(
        _("Show settlement as"), [(_("Negative"), False), (_("Positive"), True)], old.settlement_positive
    )
    horizon = form.add(
        _("Forecast days"), QSpinBox(minimum=7, maximum=LONGEST_HORIZON_DAYS, value=old.horizon_days)
    )
    yellow, orange = (
        form.number(text, share and share * 100)
        for text, share in (
            (_("Yellow from (% of limit)"), old.yellow_share),
            (_("Orange from (% of limit)"), old.orange_share),
        )
    )
    colours = [_ColourButton(level.label, old.level_colours[level.rank]) for level in Level]
    form.add(_("Colours"), panel(row(*colours)))
    form.explain(_("Red starts at 100%. Leave a level blank to do without it."))
    form.present()


def edit_preferences(parent: QWidget, preferences: Preferences, restyle: Callable[[], object]) -> None:
    def submit() -> None:
        is_restyled = (language.value, theme.value) != (
            preferences.get("language"),
            preferences.get("theme", "system"),
        )
        for name, value in (
            ("author", author.text().strip()),
            ("language", language.value),
            ("theme", theme.value),
        ):
            preferences.set(name, value)
        if is_restyled:
            restyle()

    form = Form(parent, _("Preferences"), _("Save"), submit)
    author = form.text(_("Your name"), preferences.author)
    language = form.pick(
        "Language / 语言",
        [(_("As the system"), ""), *((name, code) for code, name in LANGUAGES.items())],
        preferences.get("language"),
    )
    theme = form.pick(
        _("Theme"),
        [(_("As the system"), "system"), (_("Light"), "light"), (_("Dark"), "dark")],
        preferences.get("theme"),
    )
    form.present()
