"""Colours, icons and the shapes that show a point's state."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from settlement_gui.domain.alert import Kind, Level, State
from settlement_gui.domain.settings import Settings

_RESOURCES = files("settlement_gui.resources")


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    border: str
    grid: str
    hover: str
    selected: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    error: str
    caution: str
    forecast: str
    normal: str


# fmt: off
_LIGHT = Colours("#f3f5f8", "#ffffff", "#d9dee7", "#eceff4", "#eaeef5", "#dce9fb", "#1a212c", "#5a6678", "#b3bcca",
                 "#1f5fbf", "#ffffff", "#c4281c", "#fdf1cf", "#7a3fd1", "#2f9e63")
_DARK = Colours("#151920", "#1e242d", "#343d4b", "#2a313c", "#2b3441", "#25405f", "#e4e8ef", "#9ba6b7", "#566174",
                "#6ea8fe", "#0e1724", "#ff8a7f", "#4a3d17", "#b896ff", "#43b97a")
# fmt: on
_SHAPES = {
    State.RED: '<path d="M8 2h8l6 6v8l-6 6H8l-6-6V8z" fill="{0}"/><path d="M12 7v6M12 17v.1" stroke="#fff" stroke-width="2.8" stroke-linecap="round"/>',
    State.FORECAST: '<path d="M3.5 4.5h17L12 20z" fill="{0}" fill-opacity=".3" stroke="{0}" stroke-width="3" stroke-linejoin="round"/>',
    State.ORANGE: '<path d="M2 20.5h20L12 2.5z" fill="{0}"/>',
    State.YELLOW: '<path d="M12 2.5l9.5 9.5-9.5 9.5L2.5 12z" fill="{0}"/>',
    State.CANNOT_ASSESS: '<circle cx="12" cy="12" r="6.5" fill="none" stroke="{0}" stroke-width="2.8"/>',
    State.NORMAL: '<circle cx="12" cy="12" r="5" fill="{0}"/>',
}
_colours = _LIGHT


def colours() -> Colours:
    return _colours


def is_dark() -> bool:
    return _colours is _DARK


def apply_theme(application: QApplication, choice: str) -> None:
    """`choice` is "light", "dark" or "system"."""
    global _colours
    hints = application.styleHints()
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(choice, Qt.ColorScheme.Unknown)
    )
    _colours = (
        _DARK
        if choice == "dark" or (choice == "system" and hints.colorScheme() is Qt.ColorScheme.Dark)
        else _LIGHT
    )
    c, role = _colours, QPalette.ColorRole
    palette = QPalette(QColor(c.surface), QColor(c.window))
    for colour, roles in (
        (c.surface, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.on_accent, (role.HighlightedText,)),
        (c.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.faint))
    application.setPalette(palette)
    application.setStyleSheet(
        Template((_RESOURCES / "style.qss").read_text(encoding="utf-8").partition("\n")[2]).substitute(
            asdict(c)
        )
    )


def _rendered(svg: str, sizes: tuple[int, ...] = (16, 24, 32, 48)) -> QIcon:
    renderer, found = QSvgRenderer(svg.encode()), QIcon()
    for size in sizes:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        found.addPixmap(pixmap)
        found.addPixmap(pixmap, QIcon.Mode.Selected)
    return found


@cache
def _drawn(body: str) -> QIcon:
    return _rendered(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{body}</svg>', (16, 20, 24, 32, 48, 96)
    )


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((_RESOURCES / "icons.toml").read_text(encoding="utf-8"))


def icon(name: str, colour: str = "") -> QIcon:
    return _drawn(
        f'<path d="{_paths()[name]}" fill="none" stroke="{colour or _colours.muted}" stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/>'
    )


def application_icon() -> QIcon:
    return _rendered((_RESOURCES / "application.svg").read_text(encoding="utf-8"), (16, 32, 48, 128, 256))


def level_colour(level: Level, settings: Settings) -> str:
    return QColor(settings.level_colours[level.rank]).name()


def state_icon(state: State, settings: Settings) -> QIcon:
    """A state shows by its shape as well as its colour."""
    levels = {State.RED: Level.RED, State.ORANGE: Level.ORANGE, State.YELLOW: Level.YELLOW}
    others = {
        State.FORECAST: _colours.forecast,
        State.CANNOT_ASSESS: _colours.muted,
        State.NORMAL: _colours.normal,
    }
    return _drawn(_SHAPES[state].format(others.get(state) or level_colour(levels[state], settings)))


def alert_icon(kind: Kind, level: Level, settings: Settings) -> QIcon:
    measured = (State.YELLOW, State.ORANGE, State.RED)[level.rank]
    shape = {Kind.MEASURED: measured, Kind.FORECAST: State.FORECAST, Kind.DATA: State.CANNOT_ASSESS}[kind]
    return _drawn(_SHAPES[shape].format(level_colour(level, settings)))
