"""The project's settings, and this computer's preferences."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QLineEdit, QPushButton, QSpinBox, QWidget

from settlement_gui.domain.alert import Level
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import LONGEST_HORIZON_DAYS
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import LANGUAGES, _
from settlement_gui.domain.settings import Setting
from settlement_gui.ui.dialogs.form import Form, NumberEdit
from settlement_gui.ui.preferences import Preferences
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import panel, row

_SHORTEST_HORIZON_DAYS = 7  # the track record scores forecasts a week ahead
_LONGEST_NAME = 24  # characters: a level's name heads narrow columns


class _ColourButton(QPushButton):
    def __init__(self, text: str, colour: str) -> None:
        super().__init__(text, autoDefault=False)
        self._take(QColor(colour))
        self.clicked.connect(lambda: self._take(QColorDialog.getColor(self.colour, self)))

    def _take(self, colour: QColor) -> None:
        if colour.isValid():
            self.colour = colour
            swatch = QPixmap(14, 14)
            swatch.fill(colour)
            self.setIcon(QIcon(swatch))


def _share(percent: NumberEdit) -> float | None:
    return None if percent.value is None else percent.value / 100


def edit_settings(parent: QWidget, session: Session) -> None:
    old = session.live.settings

    def submit() -> None:
        starts = [0, *(share for share in (_share(yellow), _share(orange)) if share is not None), 1]
        if starts != sorted(set(starts)):
            raise Refusal(_("Yellow must start before orange, and both between 0 and 100%."))
        new = {
            "title": title.text().strip(),
            "settlement_positive": sign.value,
            "horizon_days": horizon.value(),
            "yellow_share": _share(yellow),
            "orange_share": _share(orange),
            "level_colours": tuple(button.colour.name() for button in colours),
            "level_names": tuple(name.text().strip() for name in names),
        }
        changed = [Setting(name, value) for name, value in new.items() if value != getattr(old, name)]
        session.edit(Edit(_("Project settings"), changed))

    form = Form(parent, _("Project settings"), _("Save"), submit)
    title = form.text(_("Project name"), old.title)
    sign = form.pick(
        _("Show settlement as"), [(_("Negative"), False), (_("Positive"), True)], old.settlement_positive
    )
    days = QSpinBox(minimum=_SHORTEST_HORIZON_DAYS, maximum=LONGEST_HORIZON_DAYS, value=old.horizon_days)
    horizon = form.add(_("Forecast days"), days)
    yellow = form.number(_("Yellow from (% of limit)"), old.yellow_share and old.yellow_share * 100)
    orange = form.number(_("Orange from (% of limit)"), old.orange_share and old.orange_share * 100)
    names = [
        QLineEdit(old.level_names[level.rank], placeholderText=level.label, maxLength=_LONGEST_NAME)
        for level in Level
    ]
    form.add(_("Names of the levels"), panel(row(*names)))
    for level, name in zip(Level, names, strict=True):
        name.setAccessibleName(level.label)
        form.fields[level.label] = name
    colours = [_ColourButton(level.label, old.colour_of(level)) for level in Level]
    form.add(_("Colours"), panel(row(*colours)))
    form.explain(_("Red starts at 100%. Leave a level blank to do without it."))
    form.explain(_("A control value that has levels of its own does not use these shares."))
    form.present()


def edit_preferences(parent: QWidget, preferences: Preferences, restyle: Callable[[], object]) -> None:
    def submit() -> None:
        is_new_language = language.value != preferences.get("language")
        is_new_theme = theme.value != preferences.get("theme", "system")
        preferences.set("author", author.text().strip())
        preferences.set("language", language.value)
        preferences.set("theme", theme.value)
        if is_new_language or is_new_theme:
            restyle()

    form = Form(parent, _("Preferences"), _("Save"), submit)
    author = form.text(_("Your name"), preferences.author)
    languages = [(_("As the system"), ""), *((name, code) for code, name in LANGUAGES.items())]
    language = form.pick("Language / 语言", languages, preferences.get("language"))
    themes = [(_("As the system"), "system"), (_("Light"), "light"), (_("Dark"), "dark")]
    theme = form.pick(_("Theme"), themes, preferences.get("theme"))
    form.present()
