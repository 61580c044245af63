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

from settlement_gui.domain.alert import Kind, Level, OpenAlert, State
from settlement_gui.domain.settings import FORECAST_COLOUR, Settings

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


_LIGHT = Colours(
    window="#f3f5f8",
    surface="#ffffff",
    border="#d9dee7",
    grid="#eceff4",
    hover="#eaeef5",
    selected="#dce9fb",
    text="#1a212c",
    muted="#5a6678",
    faint="#b3bcca",
    accent="#1f5fbf",
    on_accent="#ffffff",
    error="#c4281c",
    caution="#fdf1cf",
    forecast=FORECAST_COLOUR,
)
_DARK = Colours(
    window="#151920",
    surface="#1e242d",
    border="#343d4b",
    grid="#2a313c",
    hover="#2b3441",
    selected="#25405f",
    text="#e4e8ef",
    muted="#9ba6b7",
    faint="#566174",
    accent="#6ea8fe",
    on_accent="#0e1724",
    error="#ff8a7f",
    caution="#4a3d17",
    forecast="#b896ff",  # the same purple, light enough to read on a dark ground
)

# SVG on a 24 by 24 grid, with {0} for the colour.
_OCTAGON = "M8 2h8l6 6v8l-6 6H8l-6-6V8z"
_SHAPES = {
    State.RED: f'<path d="{_OCTAGON}" fill="{{0}}"/><path d="M12 7v6M12 17v.1" stroke="#fff" stroke-width="2.8" stroke-linecap="round"/>',
    State.ORANGE: '<path d="M2 20.5h20L12 2.5z" fill="{0}"/>',
    State.YELLOW: '<path d="M12 2.5l9.5 9.5-9.5 9.5L2.5 12z" fill="{0}"/>',
    State.CANNOT_ASSESS: '<circle cx="12" cy="12" r="6.5" fill="none" stroke="{0}" stroke-width="2.8"/>',
    State.NORMAL: '<circle cx="12" cy="12" r="5" fill="{0}"/>',
    State.RETIRED: '<path d="M6 12h12" stroke="{0}" stroke-width="3.4" stroke-linecap="round"/>',
}
_FORECAST_SHAPE = '<path d="M3.5 4.5h17L12 20z" fill="{0}" fill-opacity=".3" stroke="{0}" stroke-width="3" stroke-linejoin="round"/>'
_EASED_SHAPE = f'<path d="{_OCTAGON}" transform="translate(1.2 1.2) scale(.9)" fill="none" stroke="{{0}}" stroke-width="2.6"/>'

_colours = _LIGHT


def colours() -> Colours:
    return _colours


def is_dark() -> bool:
    return _colours is _DARK


def apply_theme(application: QApplication, choice: str) -> None:
    """`choice` is "light", "dark" or "system"."""
    global _colours
    hints = application.styleHints()
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))
    scheme = schemes.get(choice) or hints.colorScheme()
    _colours = _DARK if scheme is Qt.ColorScheme.Dark else _LIGHT
    application.setPalette(_palette(_colours))
    _comment, _newline, rules = (_RESOURCES / "style.qss").read_text(encoding="utf-8").partition("\n")
    application.setStyleSheet(Template(rules).substitute(asdict(_colours)))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    texts = role.Text, role.WindowText, role.ButtonText
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for colour, roles in (
        (chosen.surface, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.text, (*texts, role.ToolTipText)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
        (chosen.muted, (role.PlaceholderText,)),
    ):
        for painted in roles:
            palette.setColor(painted, QColor(colour))
    for painted in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, painted, QColor(chosen.faint))
    return palette


def _rendered(svg: str, sizes: tuple[int, ...]) -> QIcon:
    renderer = QSvgRenderer(svg.encode())
    found = QIcon()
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
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{body}</svg>'
    return _rendered(svg, (16, 20, 24, 32, 48, 96))


@cache
def _coloured(shape: str, colour: str) -> QIcon:
    """A colour may come from a project, so it passes through Qt before it enters the SVG."""
    return _drawn(shape.format(QColor(colour).name()))


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((_RESOURCES / "icons.toml").read_text(encoding="utf-8"))


def icon(name: str, colour: str = "") -> QIcon:
    stroke = f'stroke="{colour or _colours.muted}" stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"'
    return _drawn(f'<path d="{_paths()[name]}" fill="none" {stroke}/>')


def application_icon() -> QIcon:
    return _rendered((_RESOURCES / "application.svg").read_text(encoding="utf-8"), (16, 32, 48, 128, 256))


def state_icon(state: State, settings: Settings) -> QIcon:
    """A state shows by its shape as well as its colour."""
    return _coloured(_SHAPES[state], settings.colour_of(state))


def forecast_icon() -> QIcon:
    return _coloured(_FORECAST_SHAPE, _colours.forecast)


def open_alert_icon(shown: OpenAlert, settings: Settings) -> QIcon:
    """That of the state which the alert gives its point. An alarm that has eased is hollow."""
    alert = shown.alert
    if alert.key.kind is Kind.FORECAST:
        return forecast_icon()
    if alert.key.kind is Kind.DATA:
        return state_icon(State.CANNOT_ASSESS, settings)
    if shown.has_eased:
        return _coloured(_EASED_SHAPE, settings.colour_of(Level.RED))
    return state_icon(alert.level.state, settings)


def point_icon(state: State, is_forecast_to_rise: bool, settings: Settings) -> QIcon:
    """A forecast shows only on a point that is otherwise normal, and so hides nothing."""
    return forecast_icon() if state is State.NORMAL and is_forecast_to_rise else state_icon(state, settings)
